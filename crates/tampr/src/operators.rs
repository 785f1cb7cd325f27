//! Learning operators by exploring, and planning with skills. This needs the cargo feature `learn`.
//!
//! ```no_run
//! use tampr::operators::{Explorer, load_simulator};
//!
//! let mut simulator = load_simulator("domain.pddl", &["problem.pddl"])?;
//! let mut explorer = Explorer::new(simulator.vocabulary())?.seed(7);
//! for _ in 0..100 {
//!     explorer.step(&mut simulator)?;
//! }
//! print!("{}", explorer.learner().model());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::path::Path;

pub use tampr_operators::{
    Curve, Demonstration, Error, Execution, Explorer, Fault, LearnedPolicy, LearnedSkill, Learner, Lesson, Model,
    PddlSimulator, Policy, Simulator, Skills, Step, Strategy, Turn, Vocabulary,
};

use crate::InputError;
use crate::pddl::read;

/// Reads a PDDL or PPDDL domain file, and problem files for it.
pub fn load_simulator(domain: impl AsRef<Path>, problems: &[impl AsRef<Path>]) -> Result<PddlSimulator, InputError> {
    let mut simulator = read(domain.as_ref(), PddlSimulator::new)?;
    problems.iter().try_for_each(|file| read(file.as_ref(), |text| simulator.add_problem(text)))?;
    Ok(simulator)
}

/// Shows a learner the transitions in a log file.
pub fn load_log(learner: &mut Learner, file: impl AsRef<Path>) -> Result<(), InputError> {
    read(file.as_ref(), |text| learner.read_log(text))
}
