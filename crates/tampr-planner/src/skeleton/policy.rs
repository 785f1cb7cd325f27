//! Finds the steps of a model's task. Shortening a plan costs many times as much as finding one, so that is left out where a
//! relaxed plan or an advisor shows that there is little hope in it.

use std::cell::Cell;

use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use tampr_pddl::{Budget, Quest, Relaxation, Task};
use tampr_search::Rng;

use super::Model;
use crate::planning::Planning;
use crate::{Advisor, Choice};

/// What may go into finding a skeleton at the least effort, and into shortening it.
const WORK: usize = 2_000_000;
const SHORTENING: usize = WORK / 8;
/// What goes into a first try at each.
const GLANCES: [usize; 2] = [WORK / 32, SHORTENING / 64];
const MAX_BYTES: usize = 256 << 20;
/// An advisor is asked only if the steps times the literals are fewer. Beyond that it takes as long as shortening does.
const MAX_ADVICE: usize = 10_000;
/// How many more plans an advisor is shown for each skeleton.
const STRAYS: usize = 8;

impl Planning<'_> {
    /// A plan of some of a model's operators, as their indices there. One of no more than `relaxed` steps is short enough.
    pub(super) fn steps_for(&self, model: &Model, task: &Task, relaxed: usize) -> Option<Vec<usize>> {
        let advisor = self.advisor.filter(|advisor| advisor.heeds_choices() && self.effort() == 1);
        let quick = self.classical(task, [GLANCES[0], 0]).and_then(|steps| match steps.len() <= relaxed {
            true => Some(steps),
            false => self.second_opinion(advisor?, model, task, steps.len()),
        });
        let steps = quick.or_else(|| self.classical(task, [WORK * self.effort(), SHORTENING]))?;
        advisor.filter(|it| it.is_studying()).iter().for_each(|&advisor| self.teach(advisor, model, task, &steps));
        Some(steps)
    }

    /// A plan that is only briefly shortened, if an advisor finds one that is as short by itself.
    fn second_opinion(&self, advisor: &dyn Advisor, model: &Model, task: &Task, most: usize) -> Option<Vec<usize>> {
        let most = Some(most).filter(|most| most * self.world.literals.len() < MAX_ADVICE)?;
        let own = self.walk(model, task, most, |choice| advisor.next_step(choice))?;
        let steps = self.classical(task, GLANCES).filter(|steps| steps.len() >= own.len())?;
        tracing::debug!(steps = own.len(), "the advisor has a skeleton as short");
        // The model knows no geometry, so plans of one length may still differ much. The usual one is kept in a tie.
        Some(if own.len() < steps.len() { own } else { steps })
    }

    /// The classical planner's steps.
    fn classical(&self, task: &Task, [work, improvement]: [usize; 2]) -> Option<Vec<usize>> {
        let quest = Quest { bound: f64::INFINITY, work, improvement, is_optimal: false };
        let steps = task.clone().search(&quest, &Budget::new(None, MAX_BYTES, self.is_halted), &Cell::new(0)).ok()?;
        Some(steps.iter().map(|step| step.action).collect())
    }

    /// Shows an advisor a plan, and plans from states beside it. One that has seen only the first is lost once it strays.
    fn teach(&self, advisor: &dyn Advisor, model: &Model, task: &Task, steps: &[usize]) {
        let show = |task: &Task, steps: &[usize]| {
            let mut rest = steps.iter().map(|&step| model.meaning(step));
            self.walk(model, task, usize::MAX, |choice| {
                let taken = rest.next().and_then(|next| choice.options.iter().position(|option| option.0 == next))?;
                advisor.note_step(choice, taken);
                Some(taken)
            });
        };
        show(task, steps);
        let (mut rng, mut astray) = (Rng::seed_from_u64(steps.len() as u64), task.clone());
        for _ in 0..STRAYS {
            for _ in 0..rng.random_range(1..=steps.len().max(1)) {
                let next = task.operators.iter().filter_map(|it| it.apply(&astray.initial)).choose(&mut rng);
                astray.initial = next.unwrap_or_else(|| task.initial.clone());
            }
            match self.classical(&astray, GLANCES) {
                Some(steps) if !steps.is_empty() => show(&astray, &steps),
                _ => astray.initial = task.initial.clone(),
            }
        }
    }

    /// The steps that a policy takes to the goal, unless it looks as though they will be more than `most`.
    fn walk(
        &self,
        model: &Model,
        task: &Task,
        most: usize,
        mut policy: impl FnMut(&Choice) -> Option<usize>,
    ) -> Option<Vec<usize>> {
        let (mut relaxation, mut state, mut steps) = (Relaxation::new(task), task.initial.clone(), Vec::new());
        while !task.is_goal(&state) {
            let relaxed = relaxation.plan(&state)?.operators;
            let left = Some(relaxed.len().max(1)).filter(|left| steps.len() + left <= most)?;
            let open = Vec::from_iter((0..task.operators.len()).filter(|&it| task.operators[it].is_applicable(&state)));
            let option = |index: &usize| {
                let entry = model.entry(task.operators[*index].action);
                (entry.ground, &entry.operator, relaxed.contains(index))
            };
            let (holds, options) = (&|atom| model.holds(&state, atom), open.iter().map(option).collect());
            let chosen = policy(&Choice { world: &self.world, state: None, holds, options, left })?;
            let operator = &task.operators[*open.get(chosen)?];
            state = operator.apply(&state)?;
            steps.push(operator.action);
        }
        Some(steps)
    }
}
