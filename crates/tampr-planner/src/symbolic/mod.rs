//! The symbolic model of one state: a ground planning task that holds only the actions that have come to matter.
//!
//! Each action brings its own operator. What geometry has found out is added to those as preconditions: a body in a
//! candidate's way must have been moved, and a door that it passes must not be at a stop where it would be hit.

mod conditions;
mod encoder;
mod joints;
mod repertoire;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tampr_actions::{Aim, CollisionWorld, GroundAction};
use tampr_pddl::{Relaxation, Task};
use tampr_scene::Formula;

pub(crate) use joints::can_clear;
pub(crate) use repertoire::{Entry, Repertoire};

use crate::SearchState;
use conditions::Conditions;
use encoder::Encoder;

/// The ground task of one state, and what its operators mean.
pub(crate) struct Abstraction {
    pub(crate) task: Task,
    /// One for each operator.
    pub(crate) entries: Vec<Rc<Entry>>,
}

impl Abstraction {
    /// The model of reaching `goal` from a state. The actions in `excluded` are left out.
    pub(crate) fn new(
        goal: &Formula,
        repertoire: &Repertoire,
        world: &CollisionWorld,
        state: &SearchState,
        excluded: &[GroundAction],
    ) -> Self {
        let excluded = FxHashSet::from_iter(excluded.iter().copied());
        let conditions = Conditions::new(repertoire, world, state, &excluded);
        let mut entries: IndexMap<GroundAction, Rc<Entry>, FxBuildHasher> = IndexMap::default();
        let mut add = |wish: Aim| {
            let allowed = repertoire.serving(wish).into_iter().filter(|entry| !excluded.contains(&entry.ground));
            allowed.for_each(|entry| _ = entries.entry(entry.ground).or_insert(entry));
        };
        // A relaxed plan takes the first of equal operators, so a delivery is listed before the parking of its body.
        conditions.bodies.iter().for_each(|&body| add(Aim::hold(body)));
        world.literals.iter().for_each(|&(atom, value)| add(Aim::Make(atom, value)));
        conditions.wishes.iter().for_each(|&wish| add(wish));
        conditions
            .bodies
            .iter()
            .filter(|body| !conditions.choosy.contains(body))
            .for_each(|&body| add(Aim::Park(body)));
        (0..world.scene.rules.len()).for_each(|rule| add(Aim::Rule(rule)));

        let entries: Vec<Rc<Entry>> = entries.into_values().collect();
        Self { task: Encoder::new(world.scene, &state.snapshot).encode(goal, &entries, &conditions), entries }
    }

    /// The ground action of an operator.
    pub(crate) fn meaning(&self, operator: usize) -> GroundAction {
        self.entries[operator].ground
    }

    /// Whether the goal is out of reach even if no action ever undid anything.
    pub(crate) fn is_dead(&self) -> bool {
        Relaxation::new(&self.task).plan(&self.task.initial).is_none()
    }
}
