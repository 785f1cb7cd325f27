//! The actions that every robot has, one module for each.

mod drive;
mod operate;
mod pick;
mod place;
mod reach;
mod rule;
mod wording;

use std::sync::Arc;

use crate::{Action, Actions};

impl Default for Actions {
    fn default() -> Self {
        let actions: [Arc<dyn Action>; 6] = [
            Arc::new(pick::Pick),
            Arc::new(place::Place),
            Arc::new(drive::Drive),
            Arc::new(reach::Reach),
            Arc::new(operate::Operate),
            Arc::new(rule::OwnRule),
        ];
        Self::new(actions)
    }
}
