//! The shapes that are costly to index, and so are made once and shared between bodies.

use std::path::PathBuf;

use numpy::{PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::convert::{Recipe, class, recipe};
use crate::error::{argument, input};

/// A triangle mesh, which may be concave, from an array of shape (triangles, 3, 3).
#[pyclass(module = "tampr", frozen)]
pub(crate) struct Mesh {
    pub(crate) inner: tampr::Mesh,
    recipe: Recipe,
}

#[pymethods]
impl Mesh {
    #[new]
    #[classmethod]
    fn new(cls: &Bound<PyType>, triangles: &Bound<PyAny>) -> PyResult<Self> {
        let (array, values) = copied("triangles", triangles, &[3, 3])?;
        let triangles = values.as_chunks().0.as_chunks().0.iter().copied();
        let inner = cls.py().detach(|| tampr::Mesh::new(triangles)).map_err(input)?;
        Ok(Self { inner, recipe: recipe(cls, (array,))? })
    }

    /// Reads an STL, OBJ, COLLADA, glTF, GLB or PLY file, and scales it along each axis.
    /// With no `scale`, a scene refuses a mesh that is absurdly large for its robot.
    #[classmethod]
    #[pyo3(signature = (file, scale = None))]
    fn load(cls: &Bound<PyType>, file: PathBuf, scale: Option<[f64; 3]>) -> PyResult<Self> {
        let read = || scale.map_or_else(|| tampr::Mesh::open(&file), |scale| tampr::Mesh::load(&file, scale));
        let inner = cls.py().detach(read).map_err(input)?;
        Ok(Self { inner, recipe: recipe(&cls.getattr("load")?, (std::path::absolute(file)?, scale))? })
    }

    fn __reduce__(&self) -> &Recipe {
        &self.recipe
    }
}

/// A small ball about each of many points, from an array of shape (points, 3). Points that are not finite are left out.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct PointCloud {
    pub(crate) inner: tampr::PointCloud,
    recipe: Recipe,
}

#[pymethods]
impl PointCloud {
    #[new]
    #[classmethod]
    #[pyo3(signature = (points, radius = tampr::PointCloud::DEFAULT_RADIUS))]
    fn new(cls: &Bound<PyType>, points: &Bound<PyAny>, radius: f64) -> PyResult<Self> {
        let (array, values) = copied("points", points, &[3])?;
        let points = values.as_chunks().0.iter().copied();
        let inner = cls.py().detach(|| tampr::PointCloud::new(points, radius)).map_err(input)?;
        Ok(Self { inner, recipe: recipe(cls, (array, radius))? })
    }

    /// Reads a PLY or PCD file.
    #[classmethod]
    #[pyo3(signature = (file, radius = tampr::PointCloud::DEFAULT_RADIUS))]
    fn load(cls: &Bound<PyType>, file: PathBuf, radius: f64) -> PyResult<Self> {
        let inner = cls.py().detach(|| tampr::PointCloud::load(&file, radius)).map_err(input)?;
        Ok(Self { inner, recipe: recipe(&cls.getattr("load")?, (std::path::absolute(file)?, radius))? })
    }

    fn __reduce__(&self) -> &Recipe {
        &self.recipe
    }
}

/// A copy of an array whose items have the shape `item`, for a pickle to hold, and its values in the order of rows.
fn copied<'py>(name: &str, given: &Bound<'py, PyAny>, item: &[usize]) -> PyResult<(Bound<'py, PyAny>, Vec<f64>)> {
    let copy = class(given.py(), "numpy", "asarray")?.call1((given, "float64"))?.call_method0("copy")?;
    let array = copy.cast::<PyArrayDyn<f64>>()?;
    if array.shape().get(1..) != Some(item) {
        let (expected, found) = (", 3".repeat(item.len()), copy.getattr("shape")?);
        return Err(argument(format!("`{name}` must have the shape (n{expected}), but has {found}")));
    }
    let values = array.to_vec()?;
    Ok((copy, values))
}
