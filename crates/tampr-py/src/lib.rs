//! `tampr._native`, the compiled part of the Python package. It converts arguments, results and errors, and knows
//! nothing of how to plan.
//!
//! Each entry of `FEATURES` is a submodule, with a stub of the same name in `python/tampr/_native`. The modules beside
//! that folder give them their public names. `error`, `interrupt` and `convert` serve them all.

mod acting;
mod command;
mod contexts;
mod convert;
mod description;
mod error;
mod experience;
mod generate;
mod interrupt;
mod motion;
mod operators;
mod pddl;
mod physics;
mod planning;
mod practice;
mod scene;
mod streams;
mod sweep;

use pyo3::prelude::*;

type Register = fn(&Bound<'_, PyModule>) -> PyResult<()>;

const FEATURES: &[(&str, Register)] = &[
    ("acting", acting::register),
    ("command", command::register),
    ("contexts", contexts::register),
    ("experience", experience::register),
    ("generate", generate::register),
    ("motion", motion::register),
    ("pddl", pddl::register),
    ("operators", operators::register),
    ("physics", physics::register),
    ("planning", planning::register),
    ("scene", scene::register),
    ("streams", streams::register),
    ("sweep", sweep::register),
];

#[pymodule]
fn _native(root: &Bound<'_, PyModule>) -> PyResult<()> {
    root.add("__version__", env!("CARGO_PKG_VERSION"))?;
    // An extension is no package, so `import` and `pickle` find its submodules only if they are listed here.
    let imported = root.py().import("sys")?.getattr("modules")?;
    for (name, register) in FEATURES {
        let module = PyModule::new(root.py(), &format!("tampr._native.{name}"))?;
        register(&module)?;
        imported.set_item(module.name()?, &module)?;
        root.setattr(name, module)?;
    }
    Ok(())
}
