//! One arm's own search, with the other arms standing still.

use std::ops::ControlFlow;
use std::sync::Arc;

use rand::RngExt;
use tampr_actions::sampling::{Packing, TRIES, pack};
use tampr_actions::{Aim, Candidate, Destination, Snapshot};
use tampr_plan::{POSE_GRACE, Step};
use tampr_robot::math::Pose;
use tampr_scene::Formula;

use super::tasks::{Phase, Task};
use super::{Failed, LEVELS, Team, Tried};
use crate::planning::Planning;
use crate::rounds::{Ending, Outcome};

/// What one arm is asked to do.
pub(super) struct Job {
    pub(super) arm: usize,
    /// Whether it may move the joints that it shares with other arms.
    pub(super) leads: bool,
    pub(super) goal: Formula,
    /// The bodies that it must leave where they are.
    pub(super) immovable: Vec<usize>,
    pub(super) layout: Vec<(Aim, Pose)>,
}

/// A way for one arm to do a job.
pub(super) struct Solo {
    pub(super) steps: Vec<Step>,
    pub(super) candidates: Vec<Arc<Candidate>>,
    pub(super) after: Snapshot,
}

impl Team<'_> {
    /// The job of doing a task. At the first level it leaves alone what is done. Later it may move that and put it back, and
    /// at the last it takes in all else that the arm could do, which lets the search order those moves itself.
    pub(super) fn job(&mut self, arm: usize, task: &Task) -> Job {
        let (mut parts, mut immovable) = (vec![task.goal.clone()], self.held_by_others(arm));
        let kept = self
            .kept_during(task)
            .filter(|kept| kept.bodies.iter().all(|body| !immovable.contains(body)))
            .collect::<Vec<_>>();
        for kept in kept {
            let is_apart = kept.bodies.iter().all(|body| !task.bodies.contains(body));
            match kept.phase {
                Phase::Placing if self.level == 0 && is_apart && task.phase == Phase::Placing => {
                    immovable.extend(&kept.bodies)
                }
                // A step of a process takes its body from where the goal wants that in the end.
                Phase::Placing if !is_apart && task.bodies.len() == 1 => {}
                Phase::Posing if kept.bodies.is_empty() => {}
                _ => parts.push(kept.goal.clone()),
            }
        }
        if self.level + 1 == LEVELS && self.setbacks.is_multiple_of(2) {
            let open = self.open_tasks().into_iter().map(|it| &self.tasks[it]);
            parts.extend(
                open.filter(|it| it.phase == task.phase && self.stretch(arm, it) <= 1.0).map(|it| it.goal.clone()),
            );
        }
        let layout = task.delivery.zip(self.planned_place(arm, task)).into_iter().collect();
        Job { arm, leads: false, goal: Formula::junction(true, parts), immovable, layout }
    }

    /// Searches for a way to do a job, as though some arms were `absent`.
    pub(super) fn search(&mut self, job: &Job, absent: &[usize]) -> Tried<Solo> {
        self.prepare(job.arm, job.leads, job.goal.clone())?;
        let (seed, patience) = (self.rng.random(), self.level * (1 + self.setbacks));
        let mut planning = Planning::starting(self.outlook(job.arm, absent), self.actions, self.is_halted);
        planning.advisor = self.advisors.get(job.arm).copied().filter(|_| self.level + self.setbacks == 0);
        planning.troubles.immovable.extend(&job.immovable);
        // A long look at a failure only pays when there is nothing else to try.
        (planning.troubles.persists, planning.layout) = (self.level + 1 < LEVELS, job.layout.clone());
        let Outcome { ending, moves, progress } = planning.search(seed, |progress| {
            if progress.restarts > TRIES * patience || (self.is_halted)() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let candidates = Vec::from_iter(moves.iter().map(|taken| taken.candidate.clone()));
        let is_own =
            |it: &Arc<Candidate>| it.ground.aim.handled(self.scene).is_none_or(|body| !job.immovable.contains(&body));
        let found = match ending {
            Ending::Solved if candidates.iter().all(is_own) => Ok(Solo {
                steps: planning.steps_of(&moves),
                after: planning.snapshot_at(&moves, moves.len()).clone(),
                candidates,
            }),
            _ => Err(planning.difficulties()),
        };
        drop(planning);
        self.progress.refinements += progress.refinements;
        found.map_err(|causes| {
            tracing::debug!(arm = job.arm, cause = causes.first().map(|it| &it.message), "failure");
            self.causes.extend((!causes.is_empty()).then_some((job.arm, causes)));
            Failed
        })
    }

    /// Has an arm do a job, after any idle arms in its way have moved aside.
    pub(super) fn take_on(&mut self, job: &Job) -> Tried {
        self.attempt(|team| {
            if job.leads {
                team.siblings(job.arm).try_for_each(|other| team.fold(other, job.arm))?;
            }
            let Solo { steps, after, .. } = team.search(job, &[]).or_else(|_| team.after_making_way(job))?;
            // An arm may have done its own part of a goal that is about all of them.
            steps.first().ok_or(Failed)?;
            team.commit(job.arm, steps, after)
        })
    }

    /// The place that a layout has for a task's body: the first that is still open and suits it.
    pub(super) fn planned_place(&mut self, arm: usize, task: &Task) -> Option<Pose> {
        let (body, destination) = task
            .errand()
            .filter(|(body, it)| *it != Destination::Aside && self.scene.bodies[*body].placements.is_none())?;
        if !self.layouts.contains_key(&destination) {
            let layout = self.lay_out(arm, destination);
            self.layouts.insert(destination, layout);
        }
        let bodies = &self.scene.bodies;
        self.open_places(destination)
            .find(|(other, _)| *other == body || bodies[*other].is_like(&bodies[body]))
            .map(|(_, pose)| pose)
    }

    /// The places of a destination's layout that no body is at.
    pub(super) fn open_places(&self, destination: Destination) -> impl Iterator<Item = (usize, Pose)> {
        let (layout, poses) =
            (self.layouts.get(&destination).map_or(&[][..], Vec::as_slice), &self.scheduler.state().poses);
        let is_taken = |pose: &Pose| {
            layout
                .iter()
                .any(|(body, _)| (poses[*body].translation.vector - pose.translation.vector).norm() <= 2.0 * POSE_GRACE)
        };
        layout.iter().copied().filter(move |(_, pose)| !is_taken(pose))
    }

    fn lay_out(&mut self, arm: usize, destination: Destination) -> Vec<(usize, Pose)> {
        let (open, mut sampler) = (self.open_tasks(), self.sampler());
        let errands =
            || self.tasks.iter().enumerate().filter_map(|(index, task)| Some((open.contains(&index), task.errand()?)));
        let [bodies, kept] = [true, false].map(|is_open| {
            Vec::from_iter(errands().filter(|it| it.0 == is_open && it.1.1 == destination).map(|it| it.1.0))
        });
        // A layout on a body would have to move with that.
        let is_still = matches!(destination, Destination::Region(region) if self.scene.regions[region].frame.is_none());
        let is_plain = self
            .tasks
            .iter()
            .filter(|task| task.errand().is_some_and(|it| it.1 == destination))
            .all(|task| task.goal.conjuncts().len() == 1);
        if bodies.len() < 2 || !is_still || !is_plain {
            return Vec::new();
        }
        let leaving = Vec::from_iter(errands().filter(|it| it.0).map(|it| it.1.0));
        let (world, snapshot) = self.outlook(arm, &Vec::from_iter(0..self.members.len()));
        let entry = self.scene.arms[arm].shoulder_in(&self.scheduler.state().config);
        let packing = Packing {
            destination,
            entry,
            bodies: &bodies,
            leaving: &leaving,
            kept: &kept,
            is_crowded: self.setbacks > 0,
            is_halted: self.is_halted,
        };
        pack(&world, &snapshot, packing, &mut sampler).unwrap_or_default()
    }
}
