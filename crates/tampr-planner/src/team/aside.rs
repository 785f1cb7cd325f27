//! Moves idle arms out of a busy one's way.

use tampr_actions::sampling::Context;
use tampr_actions::{FailureReason, SweptPath};
use tampr_collision::{Form, Placed};
use tampr_plan::StepKind;
use tampr_robot::math::Vector;
use tampr_robot::{Config, Shape};
use tampr_scene::Formula;

use super::member::NOTHING;
use super::solo::{Job, Solo};
use super::{Failed, Team, Tried};

/// What an arm that makes way keeps from the other's path, as a share of that one's reach. That has to allow for a load.
const BERTH: f64 = 0.08;

impl Team<'_> {
    /// Searches for a job's moves with the idle arms left out, moves those from the way that this finds, and searches again.
    pub(super) fn after_making_way(&mut self, job: &Job) -> Tried<Solo> {
        let idle = Vec::from_iter(
            self.neighbours(job.arm).filter(|&other| self.can_move(other) && self.may_meet(job.arm, other)),
        );
        idle.first().ok_or(Failed)?;
        let (ghost, member) = (self.search(job, &idle)?, &self.members[job.arm]);
        let inward = |row: &Vec<f64>| {
            row.iter().enumerate().map(|(joint, value)| value - member.view.robot().offset(joint)).collect()
        };
        let shapes = &member.view.rig().full_opening().shapes;
        let paths = Vec::from_iter(
            ghost
                .steps
                .iter()
                .map(|step| SweptPath::new(shapes, None, step.path.iter().map(inward).collect(), Vec::new())),
        );
        let berth = BERTH * self.scene.arms[job.arm].reach;
        let targets = Vec::from_iter(ghost.candidates.iter().filter_map(|it| Some(it.target.as_ref()?.1.clone())));
        let is_clear = |arm: &Placed| {
            paths.iter().all(|it| !it.is_within(arm, berth)) && targets.iter().all(|it| !it.is_within(arm, berth))
        };
        for other in Vec::from_iter(idle.into_iter().filter(|&other| !is_clear(&self.obstacle(other, job.arm)))) {
            // One whose very base is near the way cannot get clear of it, and may not have to.
            _ = self.step_aside(other, job.arm, &is_clear);
        }
        self.search(job, &[])
    }

    /// Has the idle arms near some points, which an arm is about to reach for, move away from them.
    pub(super) fn clear_around(&mut self, arm: usize, points: &[Vector]) {
        let ball = Form::new(&Shape::Sphere(2.0 * BERTH * self.scene.arms[arm].reach), 0.0);
        let spaces = Vec::from_iter(points.iter().map(|&point| ball.at(&point.into())));
        let is_clear = |other: &Placed| spaces.iter().all(|space| !space.is_within(other, 0.0));
        for other in (0..self.members.len()).filter(|&other| other != arm) {
            // Only a hand can come in over a body and stay there.
            let hand = self.scene.rigs[other].tool_pose(&self.scheduler.state().config).translation.vector;
            let is_near = points.iter().any(|point| (point - hand).norm() < 2.0 * BERTH * self.scene.arms[arm].reach);
            if is_near && self.can_move(other) {
                _ = self.step_aside(other, arm, &is_clear);
            }
        }
    }

    /// Brings an arm to the posture that it began in, so that another can move the joints that they share.
    pub(super) fn fold(&mut self, arm: usize, leader: usize) -> Tried {
        let (own, state) = (&self.scene.arms[arm], self.scheduler.state());
        state.grippers[arm].attached.map_or(Ok(()), |_| Err(Failed))?;
        let is_home =
            own.columns[own.shared..].iter().all(|&joint| (state.config[joint] - self.scene.start[joint]).abs() < 1e-6);
        if is_home { Ok(()) } else { self.step_aside(arm, leader, &|_| true) }
    }

    /// Moves an arm, and what it holds, to where a test passes it as an obstacle to a `busy` one.
    pub(super) fn step_aside(&mut self, arm: usize, busy: usize, is_clear: &dyn Fn(&Placed) -> bool) -> Tried {
        self.prepare(arm, false, Formula::default())?;
        let (scene, state, columns) = (self.scene, self.scheduler.state().clone(), self.members[arm].columns.clone());
        let reason = format!("`{}` is in the way of `{}`", scene.arms[arm].name, scene.arms[busy].name);
        let sample = |_: &_, context: &mut Context| {
            let (robot, held) = (context.scene.robot(), context.snapshot.held());
            let suits = |config: &[f64]| {
                let mut whole = state.config.clone();
                columns.iter().zip(robot.outward(config)).for_each(|(&column, value)| whole[column] = value);
                is_clear(&scene.arms[arm].obstacle_to(&scene.arms[busy], &whole, state.grippers[arm].fingers))
                    && held.is_none_or(|(body, grasp)| {
                        is_clear(&context.world.placed(body, &(scene.rigs[arm].tool_pose(&whole) * grasp)))
                    })
            };
            let base = context.scene.kinematics().base_joints();
            let home: Config =
                context.snapshot.standoff()[..base].iter().chain(&context.scene.start[base..]).copied().collect();
            context.motion.checker.load = context.load(None, &Default::default());
            let target = suits(&home).then(|| context.target(home)).flatten().or_else(|| context.step_aside(suits));
            context.moving_to(("(withdraw)".to_owned(), StepKind::Withdraw), &[target.ok_or(FailureReason::NoRoom)?])
        };
        self.attempt(|team| team.act((arm, &reason), (NOTHING, &[]), sample).map(drop))
    }

    /// Whether an arm is free to be somewhere else: it holds no door, and the goal does not want it where it is.
    pub(super) fn can_move(&self, arm: usize) -> bool {
        let state = self.scheduler.state();
        state.grippers[arm].attached.is_none_or(|it| it.body < self.scene.movable_count) && !self.is_posing(arm)
    }

    /// Whether two arms could ever touch.
    pub(super) fn may_meet(&self, arm: usize, other: usize) -> bool {
        let (arms, config) = ([arm, other].map(|it| &self.scene.arms[it]), &self.scheduler.state().config);
        arms.iter().any(|it| it.rig.kinematics().is_mobile())
            || (arms[0].shoulder_in(config) - arms[1].shoulder_in(config)).norm() < arms[0].reach + arms[1].reach
    }
}
