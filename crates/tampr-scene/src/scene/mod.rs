//! A robot, its surroundings and a goal.

mod builder;
mod draft;
mod exemption;
mod file;
mod floors;
mod formula;
mod furniture;
mod language;
mod measured;
mod mjcf;
mod model;
mod start;
mod stroke;
mod uncertainty;
mod validation;
mod wording;

pub use builder::SceneBuilder;
pub use exemption::{Exemption, ExemptionKind, POSE_DEGREES, POSE_GRACE};
pub use formula::{Atom, Formula, Rule};
pub use furniture::Furniture;
pub use measured::{Adjustment, Measured, Tolerance};
pub use model::Scene;
pub use stroke::{Site, Stroke};
pub use uncertainty::{Camera, Uncertainty};
