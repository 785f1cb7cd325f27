//! The actions that every robot has, one module for each.

mod custom;
mod drive;
mod operate;
mod pick;
mod place;
mod present;
mod push;
mod reach;
mod rule;
mod turn;
mod wording;

use std::sync::Arc;

pub(crate) use pick::picking;

use crate::{Action, Actions, Samplers};

impl Default for Actions {
    fn default() -> Self {
        Self::with_samplers(&Samplers::new())
    }
}

impl Actions {
    /// The built-in actions. Those of the scene's own domain that have a sampler move the robot as that says.
    pub fn with_samplers(samplers: &Samplers) -> Self {
        // Of two actions that serve one aim, the search prefers the earlier.
        let actions: [Arc<dyn Action>; 8] = [
            Arc::new(pick::Pick),
            Arc::new(push::Push),
            Arc::new(place::Place),
            Arc::new(present::Present),
            Arc::new(drive::Drive),
            Arc::new(reach::Reach),
            Arc::new(operate::Operate),
            Arc::new(rule::OwnRule(samplers.clone())),
        ];
        Self::new(actions)
    }
}
