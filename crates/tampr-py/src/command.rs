//! The `tampr` command.

use std::ffi::OsString;

use pyo3::prelude::*;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(run, module)?)
}

/// Runs a command line and returns its exit status. `launcher` is the start of a line that runs the command again.
#[pyfunction]
fn run(py: Python<'_>, line: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
    py.detach(|| tampr_cli::run_hosted(line, &launcher))
}
