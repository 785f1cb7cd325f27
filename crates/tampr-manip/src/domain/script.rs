//! A *script* is a real plan for a state's abstraction. A relaxed plan is blind to what its steps undo, which is the whole
//! of the difficulty with doors, stations and goals that offer choices. A script costs more to find, so it is kept for as
//! long as it works.

use std::cell::Cell;

use tampr_pddl::{Budget, Operator, Quest};

use super::abstraction::Abstraction;
use super::{Manipulation, State};
use crate::witness::Task;

/// What may go into finding a script at the least effort, and into shortening it.
const WORK: usize = 2_000_000;
const IMPROVEMENT: usize = 50_000;
const MAX_BYTES: usize = 256 << 20;

impl Manipulation<'_> {
    /// Sees that a state which follows a script has one that works, and says whether it could.
    pub(super) fn write_script(&self, state: &mut State, abstraction: &Abstraction, effort: usize) -> bool {
        let Some(script) = state.script.as_mut().filter(|script| !works(script, abstraction)) else { return true };
        let quest = Quest { bound: f64::INFINITY, work: WORK * effort, improvement: IMPROVEMENT, is_optimal: false };
        let budget = Budget::new(None, MAX_BYTES, self.is_halted);
        // Whatever has no witness yet looks free, so a script that could choose anew would go back and forth for ever.
        let is_rival = |task: Task| {
            let mut chosen = script.iter().filter(|it| it.is_delivery() && it.body() == task.body()).peekable();
            task.is_delivery() && chosen.peek().is_some() && chosen.all(|it| *it != task)
        };
        let (mut faithful, mut meanings) = (abstraction.task.clone(), abstraction.meanings.iter());
        faithful.operators.retain(|_| !meanings.next().copied().flatten().is_some_and(is_rival));
        let is_narrowed = faithful.operators.len() < abstraction.meanings.len();
        let search = |task: tampr_pddl::Task| task.search(&quest, &budget, &Cell::new(0)).ok();
        let freely = || is_narrowed.then(|| search(abstraction.task.clone()))?;
        let Some(steps) = search(faithful).or_else(freely) else { return false };
        let meaning = |step: &Operator| {
            let is_same = |it: &Operator| it.action == step.action && it.arguments == step.arguments;
            abstraction.meanings[abstraction.task.operators.iter().position(is_same)?]
        };
        *script = steps.iter().filter_map(meaning).collect();
        tracing::debug!(?script, "script");
        true
    }
}

/// The task that a script begins with, and the rest. A pick and the placement that follows it are one.
pub(super) fn split(script: &[Task]) -> Option<(Task, &[Task])> {
    match script {
        [Task::Hold(_), next @ Task::Put(..), rest @ ..] | [next, rest @ ..] => Some((*next, rest)),
        [] => None,
    }
}

/// A door's going is not in a script, so it is taken whenever it can be.
fn works(script: &[Task], Abstraction { task: ground, meanings }: &Abstraction) -> bool {
    let meaning = |task| ground.operators.iter().zip(meanings).filter(move |(_, it)| **it == task).map(|(it, _)| it);
    let open_doors = |state| meaning(None).fold(state, |state, door| door.apply(&state).unwrap_or(state));
    let step = |state, &task: &Task| meaning(Some(task)).find_map(|it| it.apply(&state)).map(open_doors);
    script.iter().try_fold(open_doors(ground.initial.clone()), step).is_some_and(|end| ground.is_goal(&end))
}
