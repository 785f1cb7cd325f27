//! Chooses which arm takes which task on next.

use ordered_float::OrderedFloat;
use rand::RngExt;
use tampr_actions::Destination;
use tampr_robot::math::Vector;
use tampr_scene::Atom;

use super::solo::Job;
use super::tasks::{Phase, Task};
use super::{Failed, LEVELS, Team, Tried};

/// About how long an arm takes to cover its own reach, as a share of the time of a half turn of its slowest joint.
const CROSSING: f64 = 0.6;
/// An arm leaves a task to one that is better placed, unless it could begin this many times the difference sooner.
const DEFERENCE: f64 = 4.0;
/// How much a near task is preferred to a far one.
const NEARNESS: f64 = 0.3;

/// An arm, and a task that it could take on.
#[derive(Clone, Copy)]
struct Choice {
    arm: usize,
    task: usize,
    /// About when it would get to the task, and a penalty if another arm is better placed for that.
    lateness: f64,
    is_best_placed: bool,
}

impl Team<'_> {
    /// Takes one of the `open` tasks on, or does something towards that.
    pub(super) fn advance(&mut self, open: &[usize]) -> Tried {
        let ready = self.ready(open);
        if self.is_duty_over(&ready) {
            return self.end_duty();
        }
        let choices = self.choices(&ready);
        if self.breadth > 1 && self.level == 0 && self.best_of(&choices).is_ok() {
            return Ok(());
        }
        let untried = Vec::from_iter(choices.into_iter().filter(|it| !self.failed.contains(&[it.arm, it.task])));
        for Choice { arm, task, .. } in untried {
            if (self.is_halted)() {
                return Err(Failed);
            } else if self.alone(arm, &self.tasks[task]).is_ok() {
                return Ok(());
            }
            self.failed.insert([arm, task]);
        }
        let mut ready = ready.into_iter().map(|task| &self.tasks[task]);
        ready.find_map(|task| self.together(task).ok()).ok_or(Failed).or_else(|_| self.end_duty())
    }

    /// Tries several of the first arm's choices, and keeps the one that wastes the least of its time.
    fn best_of(&mut self, choices: &[Choice]) -> Tried {
        let (mark, count, mut best) = (self.mark(), self.scheduler.steps().len(), None::<(f64, _, _)>);
        let arm = choices.first().ok_or(Failed)?.arm;
        let (free, own) = (
            self.scheduler.free_at(arm),
            choices.iter().filter(|it| it.arm == arm && it.is_best_placed).take(self.breadth / 2),
        );
        for &Choice { task, .. } in own.cycle().take(self.breadth) {
            if self.failed.contains(&[arm, task]) {
                continue;
            } else if self.alone(arm, &self.tasks[task]).is_err() {
                self.failed.insert([arm, task]);
                continue;
            }
            let end = self.scheduler.steps()[count..].iter().map(|it| it.end()).fold(free, f64::max);
            let (scheduler, after) = (self.scheduler.clone(), self.mark());
            self.restore(mark.clone());
            // A far body takes longer whenever it is fetched.
            let cost = end - self.crossing(arm) * self.travel(arm, &self.tasks[task]) / 2.0;
            best = best.filter(|(least, ..)| *least <= cost).or(Some((cost, scheduler, after)));
        }
        let (_, scheduler, mark) = best.ok_or(Failed)?;
        self.scheduler = scheduler;
        self.restore(mark);
        Ok(())
    }

    /// Has one arm do a task.
    pub(super) fn alone(&mut self, arm: usize, task: &Task) -> Tried {
        self.attempt(|team| {
            team.open_doors_for(arm, task)?;
            let points = team.ends(arm, task);
            // A region has other places, and a body that the arm holds is out of anything's way already.
            let is_held = task.errand().is_some_and(|(body, _)| team.scheduler.state().is_held(body));
            let has_choice = matches!(task.errand(), Some((_, Destination::Region(_))));
            team.clear_around(arm, &points[usize::from(is_held)..points.len() - usize::from(has_choice)]);
            let (job, shares) = (team.job(arm, task), team.scene.arms[arm].shared > 0);
            let is_near = !shares || team.farthest(arm, &points) <= 1.0;
            let held_still = if is_near { team.take_on(&job) } else { Err(Failed) };
            held_still.or_else(|_| if shares { team.take_on(&Job { leads: true, ..job }) } else { Err(Failed) })
        })
    }

    /// Has several arms work towards a task that none could do alone.
    fn together(&mut self, task: &Task) -> Tried {
        if task.delivery.is_none() {
            return self.attempt(|team| team.by_skeleton(task));
        }
        self.lift_together(task).or_else(|_| self.relay(task)).or_else(|_| self.hold_aside_for(task))
    }

    /// Does a task by any means, as a part of another.
    pub(super) fn somehow(&mut self, task: &Task) -> Tried {
        let mut arms = Vec::from_iter((0..self.members.len()).filter(|&arm| self.is_able(arm, task)));
        arms.sort_by_cached_key(|&it| OrderedFloat(self.stretch(it, task)));
        match self.is_done(task) || arms.into_iter().any(|arm| self.alone(arm, task).is_ok()) {
            true => Ok(()),
            false if task.delivery.is_some() => {
                self.together(task).and_then(|()| self.is_done(task).then_some(()).ok_or(Failed))
            }
            false => Err(Failed),
        }
    }

    /// Those of the open tasks that need not wait for another.
    fn ready(&self, open: &[usize]) -> Vec<usize> {
        let (state, phase) = (self.scheduler.state(), open.iter().map(|&task| self.tasks[task].phase).min());
        let due = Vec::from_iter(open.iter().copied().filter(|&task| Some(self.tasks[task].phase) == phase));
        let mut is_pending = vec![false; self.scene.bodies.len()];
        due.iter().flat_map(|&task| &self.tasks[task].bodies).for_each(|&body| is_pending[body] = true);
        let mut firsts = std::collections::BTreeMap::new();
        let is_ready = |&task: &usize| {
            let Some((body, destination)) = self.tasks[task].errand() else { return true };
            let frame =
                if let Destination::Region(region) = destination { self.scene.regions[region].frame } else { None };
            let first = *firsts
                .entry(destination)
                .or_insert_with(|| self.open_places(destination).map(|it| it.0).find(|&it| is_pending[it]));
            self.tasks[task]
                .supports
                .iter()
                .copied()
                .chain(frame)
                .chain(
                    destination
                        .bin(self.scene)
                        .into_iter()
                        .flat_map(|bin| state.pile(self.scene, bin))
                        .filter(|&it| it != body),
                )
                .chain(state.burden(self.scene, body))
                .all(|other| !is_pending[other] || self.duties.iter().any(|it| it.body == other))
                && first.is_none_or(|first| first == body || self.scene.bodies[first].is_like(&self.scene.bodies[body]))
                && self.duties.iter().all(|duty| duty.body != body)
        };
        let ready = Vec::from_iter(due.iter().copied().filter(is_ready));
        if ready.is_empty() && self.duties.is_empty() || self.level + 1 == LEVELS { due } else { ready }
    }

    /// The arms that might do each of some tasks alone, the most promising first.
    fn choices(&mut self, ready: &[usize]) -> Vec<Choice> {
        let arms = Vec::from_iter((0..self.members.len()).map(|arm| (self.scheduler.free_at(arm), self.crossing(arm))));
        let mut choices = Vec::new();
        for &task in ready {
            let own = &self.tasks[task];
            let able = (0..arms.len()).filter(|&arm| !self.failed.contains(&[arm, task]) && self.is_able(arm, own));
            let travels = Vec::from_iter(able.map(|arm| (arm, self.travel(arm, own))));
            let least = travels.iter().map(|it| it.1).fold(f64::INFINITY, f64::min);
            for (arm, travel) in travels {
                let ((free, crossing), shake) =
                    (arms[arm], (self.shake + self.setbacks as f64) * self.rng.random::<f64>());
                choices.push(Choice {
                    arm,
                    task,
                    is_best_placed: travel == least,
                    lateness: free + crossing * (DEFERENCE * (travel - least) + NEARNESS * travel + shake),
                });
            }
        }
        choices.sort_by_cached_key(|it| OrderedFloat(it.lateness));

        choices
    }

    /// Whether an arm is free for a task, and may be near enough.
    pub(super) fn is_able(&self, arm: usize, task: &Task) -> bool {
        let mut holders = self.scheduler.state().attachments().filter(|(_, it)| task.bodies.contains(&it.body));
        let is_free = match holders.next() {
            Some((holder, _)) if task.bodies.len() == 1 => holder == arm,
            _ => self.is_idle(arm),
        };
        let is_light =
            task.errand().is_none_or(|(body, _)| self.scene.bodies[body].is_pushable || self.can_lift(arm, body));
        is_free && is_light && self.stretch(arm, task) <= self.leeway()
    }

    /// Whether neither the goal nor another arm needs an arm as it is.
    pub(super) fn is_idle(&self, arm: usize) -> bool {
        let held = self.scheduler.state().grippers[arm].attached.map(|it| it.body);
        let is_wanted =
            |body: usize| self.tasks.iter().any(|task| task.phase == Phase::Posing && task.bodies.contains(&body));
        self.duties.iter().all(|duty| duty.arm != arm) && !held.is_some_and(is_wanted) && !self.is_posing(arm)
    }

    /// Whether a part of the goal that holds now, or an action that is being prepared, is about where an arm is.
    pub(super) fn is_posing(&self, arm: usize) -> bool {
        let (scene, state) = (self.scene, self.scheduler.state());
        if state.grippers[arm].attached.is_some_and(|it| self.presented.contains(&it.body)) {
            return true;
        }
        let is_own = |atom: Atom| match atom {
            Atom::ToolAt { pose } => {
                (scene.rigs[arm].tool_pose(&state.config).translation.vector - scene.poses[pose].1.translation.vector)
                    .norm()
                    <= tampr_plan::POSE_GRACE
            }
            Atom::HeldAt { body, .. } | Atom::Touches { body, .. } => {
                state.grippers[arm].attached.is_some_and(|it| it.body == body)
            }
            _ => false,
        };
        let mut posing = self.tasks.iter().filter(|task| task.phase == Phase::Posing);
        posing.any(|task| task.goal.required().any(is_own) && self.is_done(task))
            && self.tasks.iter().all(|it| it.phase == Phase::Posing || self.is_done(it))
    }

    /// How far beyond the reach that was seen an arm is still asked to go.
    pub(super) fn leeway(&self) -> f64 {
        1.0 + 0.15 * self.level as f64
    }

    /// Where a task has an arm go: to its body or its door, and then to the near side of the body's destination.
    pub(super) fn ends(&self, arm: usize, task: &Task) -> Vec<Vector> {
        let (scene, state) = (self.scene, self.scheduler.state());
        let middle = |body: usize| scene.bodies[body].middle(&state.pose_of(scene, body));
        let end = task.errand().and_then(|(_, destination)| match destination {
            Destination::Region(region) => {
                let (pose, size) = (state.region_pose(scene, region), scene.regions[region].size);
                let near = pose.inverse_transform_point(&scene.arms[arm].shoulder_in(&state.config).into());
                let [x, y] = [0, 1].map(|axis| near[axis].clamp(-size[axis] / 4.0, size[axis] / 4.0));
                Some(pose.transform_point(&[x, y, 0.0].into()).coords)
            }
            Destination::Body(below) => Some(middle(below)),
            Destination::Pose(pose) => Some(scene.poses[pose].1.translation.vector),
            Destination::Aside => None,
        });
        let others = task.goal.required().filter_map(|atom| match atom {
            Atom::Closed { joint } | Atom::Open { joint } => Some(middle(scene.joints[joint].body)),
            Atom::ToolAt { pose } | Atom::HeldAt { pose, .. } => Some(scene.poses[pose].1.translation.vector),
            _ => None,
        });
        task.bodies
            .first()
            .filter(|_| task.bodies.len() == 1)
            .map(|&body| middle(body))
            .into_iter()
            .chain(end)
            .chain(others)
            .collect()
    }

    /// How far from an arm's shoulder the furthest of some points is, as a share of its reach.
    pub(super) fn farthest(&self, arm: usize, points: &[Vector]) -> f64 {
        let (own, config) = (&self.scene.arms[arm], &self.scheduler.state().config);
        let shoulder = own.shoulder_in(config);
        points.iter().map(|point| (point - shoulder).norm() / own.reach).fold(0.0, f64::max)
    }

    /// The same for a task's ends, less what the body's size makes up for. A mobile base, or a torso, may bring an arm anywhere.
    pub(super) fn stretch(&self, arm: usize, task: &Task) -> f64 {
        self.stretch_to(arm, &self.ends(arm, task))
            - task.errand().map_or(0.0, |it| self.scene.bodies[it.0].diameter() / 2.0 / self.scene.arms[arm].reach)
    }

    pub(super) fn stretch_to(&self, arm: usize, points: &[Vector]) -> f64 {
        if self.scene.arms[arm].shared > 0 || self.scene.arms[arm].rig.kinematics().is_mobile() {
            0.0
        } else {
            self.farthest(arm, points)
        }
    }

    /// The sum of the distances of a task's ends from an arm's shoulder, in reaches.
    fn travel(&self, arm: usize, task: &Task) -> f64 {
        self.ends(arm, task).chunks(1).map(|end| self.farthest(arm, end)).sum()
    }

    /// About how many seconds an arm takes to cover its own reach.
    fn crossing(&self, arm: usize) -> f64 {
        let robot = &self.scene.arms[arm].rig.robot;
        let base = robot.kinematics().base_joints().min(robot.start.len() - 1);
        let turned = Vec::from_iter(
            robot
                .start
                .iter()
                .enumerate()
                .map(|(joint, value)| value + if joint == base { std::f64::consts::PI } else { 0.0 }),
        );
        CROSSING * robot.timing.duration(&robot.start, &turned)
    }
}
