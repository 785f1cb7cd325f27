//! Rust's errors as the exceptions in `tampr/_errors.py`, with the same messages.

use std::path::Path;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use tampr::InputError;

/// An exception of the class `name` in `tampr._errors`, whose attributes `describe` sets.
pub(crate) fn exception(
    name: &str,
    message: impl ToString,
    describe: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<()>,
) -> PyErr {
    Python::attach(|py| {
        let instance = py.import("tampr._errors")?.getattr(name)?.call1((message.to_string(),))?;
        describe(&instance)?;
        Ok(PyErr::from_value(instance))
    })
    .unwrap_or_else(|failure| failure)
}

/// A `tampr.InputError`.
pub(crate) fn input(error: InputError) -> PyErr {
    exception("InputError", &error, |instance| {
        instance.setattr("message", error.message())?;
        instance.setattr("file", error.file())?;
        instance.setattr("line", error.line())
    })
}

/// A `tampr.InputError` about an argument, which has no file or line.
pub(crate) fn argument(message: impl Into<String>) -> PyErr {
    input(InputError::new(message))
}

/// Writes a whole file, or raises the `OSError` that `open` would.
pub(crate) fn save(file: &Path, text: &str) -> PyResult<()> {
    tampr::write_atomically(file, text).map_err(|error| unwritable(file, error))
}

/// The `OSError` that `open` or `write` would raise.
pub(crate) fn unwritable(file: &Path, error: std::io::Error) -> PyErr {
    match error.raw_os_error() {
        Some(code) if cfg!(unix) => PyOSError::new_err((code, error.kind().to_string(), file.as_os_str().to_owned())),
        _ => std::io::Error::new(error.kind(), format!("{}: cannot be written: {error}", file.display())).into(),
    }
}

/// Says that `name` is no known `kind` of thing, and lists those that are.
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> PyErr {
    argument(format!("there is no {kind} `{name}`; expected one of `{}`", Vec::from_iter(known).join("`, `")))
}
