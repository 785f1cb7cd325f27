//! A *plan skeleton* is a real plan for a state's symbolic model: actions in order, with their grasps and paths left open.
//!
//! A relaxed plan is blind to what its steps undo, which is the whole of the difficulty with doors, stations and goals
//! that offer choices. A skeleton costs more to find, so it is kept for as long as it works.

use std::cell::Cell;

use tampr_actions::GroundAction;
use tampr_pddl::{Budget, Quest, Task};

use crate::SearchState;
use crate::planning::Planning;
use crate::symbolic::Abstraction;

/// What may go into finding a skeleton at the least effort, and into shortening it.
const WORK: usize = 2_000_000;
const IMPROVEMENT: usize = 50_000;
const MAX_BYTES: usize = 256 << 20;

impl Planning<'_> {
    /// Sees that a state which follows a skeleton has one that works, and says whether it could.
    pub(crate) fn update_skeleton(&self, state: &mut SearchState, abstraction: &Abstraction, effort: usize) -> bool {
        let Some(skeleton) = state.skeleton.as_mut().filter(|skeleton| !works(skeleton, abstraction)) else {
            return true;
        };
        let quest = Quest { bound: f64::INFINITY, work: WORK * effort, improvement: IMPROVEMENT, is_optimal: false };
        let budget = Budget::new(None, MAX_BYTES, self.is_halted);
        // Whatever has no candidate yet looks free, so a skeleton that could choose anew would go back and forth for ever.
        let is_rival = |ground: GroundAction| {
            let mut chosen =
                skeleton.iter().filter(|it| it.aim.is_delivery() && it.aim.body() == ground.aim.body()).peekable();
            ground.aim.is_delivery() && chosen.peek().is_some() && chosen.all(|it| *it != ground)
        };
        let mut faithful = abstraction.task.clone();
        faithful.operators.retain(|operator| !is_rival(abstraction.meaning(operator.action)));
        let is_narrowed = faithful.operators.len() < abstraction.entries.len();
        let search = |task: Task| task.search(&quest, &budget, &Cell::new(0)).ok();
        let freely = || is_narrowed.then(|| search(abstraction.task.clone()))?;
        let Some(steps) = search(faithful).or_else(freely) else { return false };
        *skeleton = steps.iter().map(|step| abstraction.meaning(step.action)).collect();
        tracing::debug!(aims = ?Vec::from_iter(skeleton.iter().map(|ground| ground.aim)), "skeleton");
        true
    }

    /// The action that a skeleton begins with, and the rest. An action and the one that it begins with count as one.
    pub(crate) fn split<'s>(&self, skeleton: &'s [GroundAction]) -> Option<(GroundAction, &'s [GroundAction])> {
        match skeleton {
            [first, second, rest @ ..] if self.repertoire.prefix(*second) == Some(*first) => Some((*second, rest)),
            [first, rest @ ..] => Some((*first, rest)),
            [] => None,
        }
    }
}

fn works(skeleton: &[GroundAction], Abstraction { task, entries }: &Abstraction) -> bool {
    let step = |state, ground: &GroundAction| {
        task.operators[entries.iter().position(|it| it.ground == *ground)?].apply(&state)
    };
    skeleton.iter().try_fold(task.initial.clone(), step).is_some_and(|end| task.is_goal(&end))
}
