//! Python functions that draw a body's grasps and placements.

use std::sync::{Arc, Mutex};

use numpy::PyArray1;
use pyo3::prelude::*;
use tampr::{Body, Pose};

use crate::convert::Rigid;

/// The exception that one of a scene's samplers has raised, until the call that planned takes it. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    /// Gives a body the samplers that its description has.
    pub(crate) fn with_samplers(&self, mut body: Body, description: &Bound<PyAny>) -> PyResult<Body> {
        if let Some(sampler) = description.getattr("grasp_sampler")?.extract::<Option<Py<PyAny>>>()? {
            let raised = self.clone();
            body = body.grasp_sampler(move |numbers| {
                raised.draw(|py| sampler.bind(py).call1((PyArray1::from_slice(py, &numbers),)))
            });
        }
        if let Some(sampler) = description.getattr("placement_sampler")?.extract::<Option<Py<PyAny>>>()? {
            let raised = self.clone();
            body = body.placement_sampler(move |region, numbers| {
                raised.draw(|py| sampler.bind(py).call1((region, PyArray1::from_slice(py, &numbers))))
            });
        }
        Ok(body)
    }

    pub(crate) fn is_set(&self) -> bool {
        self.0.lock().is_ok_and(|slot| slot.is_some())
    }

    /// Raises the exception, if there is one.
    pub(crate) fn take(&self) -> PyResult<()> {
        self.0.lock().ok().and_then(|mut slot| slot.take()).map_or(Ok(()), Err)
    }

    fn draw(&self, call: impl for<'py> FnOnce(Python<'py>) -> PyResult<Bound<'py, PyAny>>) -> Option<Pose> {
        let drawn = (!self.is_set()).then(|| Python::try_attach(|py| call(py)?.extract::<Option<Rigid>>()))??;
        drawn.map_err(|error| self.0.lock().map(|mut slot| *slot = Some(error))).ok()?.map(|pose| pose.0)
    }
}
