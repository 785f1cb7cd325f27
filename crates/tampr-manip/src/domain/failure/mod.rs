//! What has gone wrong, what follows from it, and how to say it.
//!
//! A task is *ruled out* by a proof (`limits`), or when a long look (`investigate`) finds no way to do it even with every
//! movable body out of the way. Only if the goal cannot be reached without tasks of the first kind is it impossible.

mod contradiction;
mod investigate;
mod limits;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use tampr_pddl::Relaxation;

use super::Manipulation;
use super::abstraction::Abstraction;
use crate::witness::{Destination, Snag, Task, World};
use crate::{Cause, Scene};

/// A task that has failed this often is planned around, where that can be done.
const FAILURES_TO_AVOID: usize = 4;
const CAUSES_LISTED: usize = 3;

/// What the search has learned from failing. It lasts across restarts.
#[derive(Default)]
pub(super) struct Troubles {
    /// How often each body could not be moved. Witnesses learn to avoid such bodies.
    pub(super) stuck: Vec<u32>,
    /// The bodies that are taken for fixed.
    pub(super) immovable: Vec<usize>,
    pub(super) persists: bool,
    pub(super) is_hopeless: bool,
    failures: BTreeMap<(Task, Snag), usize>,
    ruled_out: Vec<(Task, Cause)>,
    /// The tasks that a long look found a way to do.
    cleared: BTreeSet<Task>,
}

impl Troubles {
    pub(super) fn new(scene: &Scene) -> Self {
        Self { stuck: vec![0; scene.bodies.len()], ..Self::default() }
    }

    pub(super) fn record(&mut self, task: Task, snag: Snag) {
        *self.failures.entry((task, snag)).or_default() += 1;
    }

    /// A door that no action opens was in the way.
    pub(super) fn meet_shut_door(&mut self, door: usize) {
        self.stuck[door] += 1;
        if self.stuck[door] as usize >= FAILURES_TO_AVOID && !self.immovable.contains(&door) {
            self.immovable.push(door);
        }
    }

    pub(super) fn ruled_out(&self) -> Vec<Task> {
        self.ruled_out.iter().map(|(task, _)| *task).collect()
    }

    pub(super) fn avoided(&self) -> Vec<Task> {
        let frequent = self.failures.iter().filter(|&(_, &count)| count >= FAILURES_TO_AVOID);
        frequent.map(|(&(task, snag), _)| culprit(task, snag)).filter(|task| !self.cleared.contains(task)).collect()
    }

    fn rule_out(&mut self, task: Task, cause: Cause) {
        if let Task::Hold(body) = task {
            self.immovable.push(body);
            self.cleared.clear();
        }
        self.ruled_out.push((task, cause));
    }
}

/// The least task that a failure counts against: a body that cannot be picked up cannot be put anywhere.
fn culprit(task: Task, snag: Snag) -> Task {
    match task {
        Task::Put(body, _) if snag <= Snag::NoApproach => Task::Hold(body),
        _ => task,
    }
}

impl Manipulation<'_> {
    /// Rules out the tasks that are proved impossible. If no plan can exist, it returns the causes.
    pub(super) fn impossibility(&mut self) -> Option<Vec<Cause>> {
        if let Some(cause) = contradiction::find(self.world.scene) {
            return Some(vec![cause]);
        }
        limits::impossible_tasks(&self.world, &self.initial.moment)
            .into_iter()
            .for_each(|(task, cause)| self.troubles.rule_out(task, cause));
        // The built-in actions can make any other atom true or false, so most scenes need no relaxed plan to tell.
        let can_be_dead = !(self.troubles.ruled_out.is_empty()
            && self.world.scene.facts.is_empty()
            && contradiction::has_no_false_part(self.world.scene));
        if can_be_dead { self.dead_end() } else { None }
    }

    /// If the goal is out of reach without the tasks that are ruled out: the fewest of their causes that make it so.
    fn dead_end(&self) -> Option<Vec<Cause>> {
        let is_dead = |ruled_out: &[&(Task, Cause)]| {
            let tasks: Vec<Task> = ruled_out.iter().map(|(task, _)| *task).collect();
            let ground = Abstraction::new(&self.model, &self.world, &self.initial, &tasks).task;
            Relaxation::new(&ground).plan(&ground.initial).is_none()
        };
        let mut needed: Vec<&(Task, Cause)> = self.troubles.ruled_out.iter().collect();
        // The last are dropped first, and a body that cannot be picked up is the plainest cause.
        needed.sort_by_key(|(task, _)| !matches!(task, Task::Hold(_)));
        is_dead(&needed).then(|| {
            for index in (0..needed.len()).rev().take_while(|_| !(self.is_halted)()) {
                let spared = needed.remove(index);
                if !is_dead(&needed) {
                    needed.insert(index, spared);
                }
            }
            let causes: Vec<Cause> = needed.into_iter().map(|(_, cause)| cause.clone()).collect();
            if causes.is_empty() { vec![self.unreachable_part()] } else { causes }
        })
    }

    /// The first part of the goal that no sequence of actions leads to, whatever the geometry.
    fn unreachable_part(&self) -> Cause {
        let scene = self.world.scene;
        let parts = scene.goal.conjuncts();
        let is_dead = |part: &&&crate::scene::Goal| {
            let ground = Abstraction::toward(part, &self.model, &self.world, &self.initial, &[]).task;
            Relaxation::new(&ground).plan(&ground.initial).is_none()
        };
        words::unreachable(
            scene,
            parts.iter().take_while(|_| !(self.is_halted)()).find(is_dead).unwrap_or(&&scene.goal),
        )
    }

    /// Why the search has not found a plan, the weightiest cause first.
    pub(super) fn difficulties(&self) -> Vec<Cause> {
        let mut causes = self.troubles.is_hopeless.then(|| self.dead_end()).flatten().unwrap_or_default();
        let mut failures: Vec<_> = self.troubles.failures.iter().filter(|_| causes.is_empty()).collect();
        failures.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let sampled = failures.into_iter().map(|(&(task, snag), _)| words::failure(self.world.scene, task, snag, &[]));
        let known =
            self.troubles.ruled_out.iter().filter(|_| !self.troubles.is_hopeless).map(|(_, cause)| cause.clone());
        for cause in known.chain(sampled) {
            if causes.len() < CAUSES_LISTED && !causes.contains(&cause) {
                causes.push(cause);
            }
        }
        causes
    }
}

/// Whether a task's witnesses depend on the fixed bodies alone, so that one look at it answers for every state.
fn is_timeless(world: &World, task: Task) -> bool {
    !matches!(task, Task::Put(_, Destination::Aside) | Task::Act(_)) && world.supports(task).next().is_none()
}
