//! Acting under uncertainty: an [`Executive`] observes a [`World`], updates its belief, plans and takes one step, until
//! the goal holds. Implement `World` for your own robot, or use the [`Simulation`].
//!
//! ```
//! use tampr::acting::{Ending, Executive, Simulation};
//!
//! let scene = tampr::Scene::load("../../scenes/hidden.toml")?;
//! let mut world = Simulation::new(&scene, 3)?;
//! let episode = Executive::new(&scene)?.seed(3).run(&mut world);
//! assert!(matches!(episode.ending, Ending::Done) && world.is_success());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use tampr_belief::{
    Chronicle, Decision, Detection, Ending, Entry, Episode, Executive, Guess, Mishap, News, Observation, Outcomes,
    Particle, Simulation, Turn, World, WorldError,
};
pub use tampr_scene::{Camera, Uncertainty};
