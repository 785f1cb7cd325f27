//! The replay page, on its own or inside a notebook.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::error::save;

/// A web page that shows a scene and replays a plan in 3D. Jupyter shows it in place.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct Replay(pub(crate) tampr_view::Page);

#[pymethods]
impl Replay {
    /// The whole page. It loads nothing else.
    #[getter]
    fn html(&self) -> &str {
        &self.0.html
    }

    /// What could not be shown as the robot's files ask.
    #[getter]
    fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Writes the page.
    fn save(&self, file: PathBuf) -> PyResult<()> {
        save(&file, &self.0.html)
    }

    /// The frame keeps the page's styles, keys and scripts away from the notebook's.
    pub(crate) fn _repr_html_(&self) -> String {
        let style = "width: 100%; height: 560px; border: 0";
        maud::html! { iframe title="Replay" sandbox="allow-scripts" style=(style) srcdoc=(self.0.html) {} }
            .into_string()
    }
}
