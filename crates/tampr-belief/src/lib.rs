//! Acting under uncertainty: observe, update a belief, plan, take one step, and again.
//!
//! - `world` is all that passes between the [`Executive`] and a robot. The executive knows no world but through it.
//! - `setting` plans and checks steps in a scene whose bodies may be anywhere. It knows nothing of chances.
//! - `sight` casts rays to say what the cameras see.
//! - `belief` keeps a pose for each body that has been found, and particles for each that has not.
//! - `risk` weighs the chance that a step collides, under the whole belief.
//! - `planning` chooses looks, sketches a plan as though they will succeed, and follows that sketch while it can.
//! - `executive` decides on each step, `episode` runs the loop, and `chronicle` is its record.
//! - `simulation` is a world with a hidden truth. Only `outcomes` may use it, to learn how steps and looks turn out.
//!
//! ```
//! use tampr_belief::{Ending, Executive, Simulation};
//!
//! let scene = tampr_scene::Scene::load("../../scenes/hidden.toml")?;
//! let mut world = Simulation::new(&scene, 1)?;
//! let episode = Executive::new(&scene)?.run(&mut world);
//! assert!(matches!(episode.ending, Ending::Done) && world.is_success());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod belief;
mod chronicle;
mod episode;
mod executive;
mod outcomes;
mod planning;
mod risk;
pub mod setting;
mod sight;
mod simulation;
mod world;

pub use belief::{Guess, News};
pub use chronicle::{Chronicle, Entry, Particle};
pub use episode::{Episode, Turn};
pub use executive::{Decision, Ending, Executive};
pub use outcomes::Outcomes;
pub use simulation::{Mishap, Simulation};
pub use world::{Detection, Observation, World, WorldError};
