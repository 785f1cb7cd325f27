//! Random scenes, and the built-in robots' files.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tampr_bench::generate::{FAMILIES, Family, Recipe};

use crate::convert::class;
use crate::description::built_in;
use crate::error::{argument, input, unknown};
use crate::scene::Scene;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(generate, module)?)?;
    module.add_function(wrap_pyfunction!(families, module)?)?;
    module.add_function(wrap_pyfunction!(builtin_urdf, module)?)
}

/// A random scene of one of the `families`. The same seed gives the same scene.
///
/// `turn` rotates it about the vertical. `robot` is a TOML file whose `[robot]` table replaces the built-in robot, and
/// the scene's `text` then names that robot's files relative to `folder`.
#[pyfunction]
#[pyo3(signature = (family, size = None, seed = 0, *, turn = 0.0, robot = None, folder = PathBuf::from(".")))]
fn generate(
    py: Python<'_>,
    family: &str,
    size: Option<usize>,
    seed: u64,
    turn: f64,
    robot: Option<PathBuf>,
    folder: PathBuf,
) -> PyResult<Scene> {
    let family = Family::named(family).ok_or_else(|| unknown("family", family, FAMILIES.iter().map(|it| it.name)))?;
    if !turn.is_finite() {
        return Err(argument(format!("`turn` must be finite, but is {turn}")));
    }
    let mut recipe = Recipe::new(family, size.unwrap_or(family.suite[1]), seed);
    (recipe.turn, recipe.robot) = (turn, robot);
    let generated = py.detach(|| recipe.write(&folder)).map_err(input)?;
    Scene::parse(&py.get_type::<Scene>(), &generated.scene, folder)
}

/// The kinds of problem that `generate` makes, by name.
#[pyfunction]
fn families(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let (named, record, range) =
        (PyDict::new(py), class(py, "tampr._records", "Family")?, class(py, "builtins", "range")?);
    for Family { name, summary, counts, sizes, .. } in &FAMILIES {
        named.set_item(name, record.call1((summary, counts, range.call1((sizes.start(), sizes.end() + 1))?))?)?;
    }
    Ok(named)
}

/// The text of a built-in robot's URDF, for a simulator or another planner.
#[pyfunction]
fn builtin_urdf(name: &str) -> PyResult<&'static str> {
    Ok(built_in(name)?.urdf)
}
