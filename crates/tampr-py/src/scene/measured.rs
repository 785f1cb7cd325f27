//! Poses as perception gives them, changes to a scene, and what was adjusted in one.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use tampr::{Adjustment, Changes, Pose, SceneBuilder, Tolerance};
use tampr_robot::math::rpy;

use crate::convert::{Rigid, class};
use crate::description::{self, field};
use crate::error::{argument, input};

type Object<'py> = Bound<'py, PyAny>;

/// The position and the angles of a pose that has at most one kind of rotation.
pub(super) fn resolve(
    [position, angles]: [[f64; 3]; 2],
    [xyzw, wxyz]: [Option<[f64; 4]>; 2],
    matrix: Option<Pose>,
) -> PyResult<[[f64; 3]; 2]> {
    let pose = match (angles == [0.0; 3], xyzw, wxyz, matrix) {
        (_, None, None, None) => return Ok([position, angles]),
        (true, Some(quaternion), None, None) => tampr::pose_xyzw(position, quaternion).map_err(input)?,
        (true, None, Some(quaternion), None) => tampr::pose_wxyz(position, quaternion).map_err(input)?,
        (true, None, None, Some(pose)) if position == [0.0; 3] => pose,
        _ => return Err(argument("a pose is a `matrix`, or a `position` with one of `rpy`, `xyzw` and `wxyz`")),
    };
    Ok([pose.translation.into(), rpy(&pose)])
}

/// The position and the angles that a description gives, in any of the ways.
pub(crate) fn placement(description: &Object) -> PyResult<[[f64; 3]; 2]> {
    let numbers = |key| field::<Option<[f64; 3]>>(description, key).map(Option::unwrap_or_default);
    let matrix = field::<Option<Rigid>>(description, "matrix")?.map(|it| it.0);
    resolve([numbers("position")?, numbers("rpy")?], [field(description, "xyzw")?, field(description, "wxyz")?], matrix)
}

/// Whether a description has a quaternion or a matrix.
pub(crate) fn is_turned(description: &Object) -> PyResult<bool> {
    ["xyzw", "wxyz", "matrix"].into_iter().try_fold(false, |any, key| Ok(any || !description.getattr(key)?.is_none()))
}

/// Tells a builder of the relative poses and the tolerance in a scene's contents.
pub(crate) fn measuring(mut builder: SceneBuilder, contents: &Object) -> PyResult<SceneBuilder> {
    for key in ["fixed", "movable", "jointed", "furniture", "regions"] {
        for entry in field::<Vec<Object>>(contents, key)? {
            if let Some(other) = field::<Option<String>>(&entry, "relative_to")? {
                builder = builder.relative_to(field::<String>(&entry, "name")?, other);
            }
        }
    }
    for (pose, other) in field::<BTreeMap<String, String>>(contents, "relative_to")? {
        builder = builder.relative_to(pose, other);
    }
    let tolerance = contents.getattr("tolerance")?;
    Ok(builder.tolerance(Tolerance { distance: field(&tolerance, "distance")?, angle: field(&tolerance, "angle")? }))
}

pub(super) fn changes(given: &Object) -> PyResult<Changes> {
    let mut changes = Changes::new();
    for (name, Rigid(pose)) in field::<BTreeMap<String, _>>(given, "poses")? {
        changes = changes.pose(name, pose);
    }
    for (key, set) in ["joints", "velocities"].into_iter().zip([Changes::joint, Changes::velocity]) {
        changes =
            field::<BTreeMap<String, f64>>(given, key)?.into_iter().fold(changes, |it, (name, to)| set(it, name, to));
    }
    for (key, add) in ["released", "without"].into_iter().zip([Changes::released, Changes::without]) {
        changes = field::<Vec<String>>(given, key)?.into_iter().fold(changes, add);
    }
    Ok(description::bodies(&field::<Vec<_>>(given, "fixed")?)?.into_iter().fold(changes, Changes::fixed))
}

pub(crate) fn adjustments<'py>(py: Python<'py>, adjustments: &[Adjustment]) -> PyResult<Vec<Object<'py>>> {
    let record = class(py, "tampr._records", "Adjustment")?;
    adjustments.iter().map(|it| record.call1((&it.name, &it.message, it.position, it.rpy, it.size, it.value))).collect()
}
