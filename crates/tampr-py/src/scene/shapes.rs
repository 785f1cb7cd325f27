//! The shapes that are costly to index, and so are made once and shared between bodies.

use std::path::PathBuf;

use numpy::{PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyType;
use tampr::PointCloud as Cloud;

use crate::convert::{Matrix, Recipe, class, matrix, recipe};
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
        let array = copied("triangles", triangles, &[3, 3])?;
        let triangles = array.as_slice()?.as_chunks().0.as_chunks().0.iter().copied();
        let inner = cls.py().detach(|| tampr::Mesh::new(triangles)).map_err(input)?;
        Ok(Self { inner, recipe: recipe(cls, (array.as_any(),))? })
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

    /// The convex hull of an array of shape (points, 3), grown by `margin` along each axis.
    #[classmethod]
    #[pyo3(signature = (points, margin = 0.0))]
    fn hull(cls: &Bound<PyType>, points: &Bound<PyAny>, margin: f64) -> PyResult<Self> {
        let array = copied("points", points, &[3])?;
        let points = array.as_slice()?.as_chunks().0.iter().copied();
        let inner = cls.py().detach(|| tampr::Mesh::hull(points, margin)).map_err(input)?;
        Ok(Self { inner, recipe: recipe(&cls.getattr("hull")?, (array.as_any(), margin))? })
    }

    fn __reduce__(&self) -> &Recipe {
        &self.recipe
    }
}

/// A small ball about each of many points, from an array of shape (points, 3). Points that are not finite are left out.
/// A scene also leaves out each ball that comes within `margin` of the robot, another body or a region's surface.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct PointCloud {
    pub(crate) inner: tampr::PointCloud,
    recipe: Recipe,
}

#[pymethods]
impl PointCloud {
    #[new]
    #[classmethod]
    #[pyo3(signature = (points, radius = Cloud::DEFAULT_RADIUS, margin = Cloud::DEFAULT_MARGIN))]
    fn new(cls: &Bound<PyType>, points: &Bound<PyAny>, radius: f64, margin: f64) -> PyResult<Self> {
        let array = copied("points", points, &[3])?;
        let points = array.as_slice()?.as_chunks().0.iter().copied();
        let inner = cls.py().detach(|| Cloud::new(points, radius)?.margin(margin)).map_err(input)?;
        Ok(Self { inner, recipe: recipe(cls, (array.as_any(), radius, margin))? })
    }

    /// Reads a PLY or PCD file.
    #[classmethod]
    #[pyo3(signature = (file, radius = Cloud::DEFAULT_RADIUS, margin = Cloud::DEFAULT_MARGIN))]
    fn load(cls: &Bound<PyType>, file: PathBuf, radius: f64, margin: f64) -> PyResult<Self> {
        let inner = cls.py().detach(|| Cloud::load(&file, radius)?.margin(margin)).map_err(input)?;
        Ok(Self { inner, recipe: recipe(&cls.getattr("load")?, (std::path::absolute(file)?, radius, margin))? })
    }

    /// The cloud of a depth image, which is an array of shape (rows, columns) or a PNG file of 16 bits. It is in the
    /// camera's optical frame: x points right, y down and z ahead. Without a `scale`, whole numbers are millimetres and
    /// others are metres. `range` is the nearest and the furthest depth that count.
    #[classmethod]
    #[pyo3(signature = (
        depth, fx, fy, cx, cy, scale = None, range = None, radius = Cloud::DEFAULT_RADIUS, margin = Cloud::DEFAULT_MARGIN
    ))]
    #[allow(clippy::too_many_arguments)]
    fn from_depth(
        cls: &Bound<PyType>,
        depth: &Bound<PyAny>,
        fx: f64,
        fy: f64,
        cx: f64,
        cy: f64,
        scale: Option<f64>,
        range: Option<[f64; 2]>,
        radius: f64,
        margin: f64,
    ) -> PyResult<Self> {
        let (py, camera) = (cls.py(), tampr::DepthCamera::new(fx, fy, cx, cy));
        let camera = range.map_or(camera, |[nearest, furthest]| camera.range(nearest, furthest));
        let (cloud, kept, scale) = if let Ok(file) = depth.extract::<PathBuf>() {
            let camera = scale.map_or(camera, |scale| camera.scale(scale));
            (py.detach(|| camera.load(&file, radius)), std::path::absolute(file)?.into_pyobject(py)?, scale)
        } else {
            let given = class(py, "numpy", "asarray")?.call1((depth,))?;
            let is_whole = ["i", "u"].contains(&&*given.getattr("dtype")?.getattr("kind")?.extract::<String>()?);
            let (scale, shape) = (scale.unwrap_or(if is_whole { 0.001 } else { 1.0 }), given.getattr("shape")?);
            let misshapen = |_| argument(format!("`depth` must have the shape (rows, columns), but has {shape}"));
            let (_, width): (usize, usize) = shape.extract().map_err(misshapen)?;
            let array = copied("depth", &given, &[width])?;
            let depths = array.as_slice()?;
            (py.detach(|| camera.scale(scale).cloud(depths, width, radius)), array.as_any().clone(), Some(scale))
        };
        let inner = cloud.and_then(|cloud| cloud.margin(margin)).map_err(input)?;
        Ok(Self {
            inner,
            recipe: recipe(&cls.getattr("from_depth")?, (kept, fx, fy, cx, cy, scale, range, radius, margin))?,
        })
    }

    /// Its points, in its own frame.
    #[getter]
    fn points<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        matrix(py, self.inner.points(), 3)
    }

    fn __reduce__(&self) -> &Recipe {
        &self.recipe
    }
}

/// A copy of an array whose items have the shape `item`, in the order of rows, for a pickle to hold.
fn copied<'py>(name: &str, given: &Bound<'py, PyAny>, item: &[usize]) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
    let copy = class(given.py(), "numpy", "asarray")?.call1((given,))?.call_method1("astype", ("float64", "C"))?;
    let array = copy.cast::<PyArrayDyn<f64>>()?;
    if array.shape().get(1..) != Some(item) {
        let (expected, found) = (", 3".repeat(item.len()), copy.getattr("shape")?);
        return Err(argument(format!("`{name}` must have the shape (n{expected}), but has {found}")));
    }
    Ok(array.try_readonly()?)
}
