//! Has two arms carry a body that is too heavy for one.

use tampr_actions::sampling::TRIES;
use tampr_actions::teamwork::{Carry, carry, let_go, prove_carry, take_hold, withdraw_from};
use tampr_actions::{Aim, CollisionWorld, Destination, Ending};
use tampr_motion::{Path, TimedPoint};
use tampr_plan::CauseKind;
use tampr_scene::Formula;

use super::member::NOTHING;
use super::tasks::Task;
use super::{Failed, Team, Tried};

impl Team<'_> {
    /// Whether a body and its contents are within an arm's payload.
    pub(super) fn can_lift(&self, arm: usize, body: usize) -> bool {
        self.mass_of(body) <= self.scene.arms[arm].rig.robot.payload
    }

    fn mass_of(&self, body: usize) -> f64 {
        self.scheduler.state().laden_mass(self.scene, body)
    }

    /// Does a delivery with two arms, if its body is too heavy for those that reach it.
    pub(super) fn lift_together(&mut self, task: &Task) -> Tried {
        let (body, _) = task.errand().ok_or(Failed)?;
        let is_near = |arm: &usize| {
            self.is_idle(*arm)
                && self.stretch(*arm, task) <= self.leeway()
                && self.scheduler.state().grippers[*arm].attached.is_none()
        };
        let arms = Vec::from_iter((0..self.members.len()).filter(is_near));
        let is_strained = |arm: &usize| {
            self.causes.get(arm).is_some_and(|causes| causes.iter().any(|it| it.kind == CauseKind::TooHeavy))
        };
        let is_heavy = arms.iter().any(|arm| !self.can_lift(*arm, body) || is_strained(arm));
        let mut pairs = Vec::from_iter(
            arms.iter()
                .enumerate()
                .flat_map(|(index, &first)| arms[index + 1..].iter().map(move |&second| [first, second])),
        );
        pairs.retain(|pair| {
            is_heavy && self.mass_of(body) <= pair.iter().map(|&arm| self.scene.arms[arm].rig.robot.payload).sum()
        });
        let mut tries = (0..TRIES).flat_map(|_| &pairs);
        tries.find_map(|&pair| self.attempt(|team| team.carry(pair, task)).ok()).ok_or(Failed)
    }

    fn carry(&mut self, arms: [usize; 2], task: &Task) -> Tried {
        let (scene, (aim, (body, destination))) = (self.scene, task.delivery.zip(task.errand()).ok_or(Failed)?);
        let (name, targets) =
            (&scene.bodies[body].name, Vec::from_iter(self.planned_place(arms[0], task).map(|pose| (aim, pose))));
        let reason = format!("`{name}` is too heavy for one arm");
        arms.iter().try_for_each(|&arm| self.prepare(arm, false, Formula::default()))?;
        let [mut first, mut second] = [self.sampler(), self.sampler()];
        let shoulders = arms.map(|arm| scene.arms[arm].shoulder_in(&self.scheduler.state().config));
        let outlooks = [self.outlook(arms[0], &arms), self.outlook(arms[1], &arms)];
        let contexts = [
            &mut self.context(&outlooks[0], (aim, &targets), &mut first),
            &mut self.context(&outlooks[1], (aim, &[]), &mut second),
        ];
        let sampled = carry(contexts, body, shoulders).map_err(|reason| {
            let ground = self.actions.serving(outlooks[0].0.scene, aim).last();
            Vec::from_iter(ground.map(|it| self.actions.of(it).explain(outlooks[0].0.scene, aim, reason)))
        });
        let Carry { grasps, paths } =
            sampled.map_err(|causes| self.causes.insert(arms[1], causes)).map_err(|_| Failed)?;

        for (&arm, at) in arms.iter().zip(&grasps) {
            self.act((arm, &reason), (Aim::hold(body), &[]), |_, context| {
                take_hold(context, (body, at), Ending::Share(body))
            })?;
        }
        self.follow_together(arms, &paths, &reason)?;
        let place = match destination {
            Destination::Region(region) => format!("(place {name} {})", scene.regions[region].name),
            Destination::Body(below) => format!("(stack {name} {})", scene.bodies[below].name),
            Destination::Pose(pose) => format!("(place {name} {})", scene.poses[pose].0),
            Destination::Aside => format!("(park {name})"),
        };
        self.act((arms[0], &reason), (NOTHING, &[]), |_, context| {
            let_go(context, format!("(give {name})"), Ending::Yield)
        })?;
        self.act((arms[1], &reason), (NOTHING, &[]), |_, context| let_go(context, place, Ending::Release))?;
        arms.iter().try_for_each(|&arm| {
            self.act((arm, &reason), (NOTHING, &[]), |_, context| withdraw_from(context, body)).map(drop)
        })?;
        self.is_done(task).then_some(()).ok_or(Failed)
    }

    /// Proves the arms' paths as one motion of the whole scene, and schedules that as one step.
    fn follow_together(&mut self, arms: [usize; 2], paths: &[Path; 2], reason: &str) -> Tried {
        let (state, members) = (self.scheduler.state(), arms.map(|arm| &self.members[arm]));
        let mut path = vec![state.config.clone(); paths[0].len()];
        for (member, own) in members.iter().zip(paths) {
            let mut last = member.config(&state.config);
            for (whole, mut config) in path.iter_mut().zip(own.iter().cloned()).skip(1) {
                member.view.kinematics().unwind(&mut config, &last);
                member
                    .columns
                    .iter()
                    .zip(member.view.robot().outward(&config))
                    .for_each(|(&column, value)| whole[column] = value);
                last = config;
            }
        }
        let mut step = prove_carry(&CollisionWorld::at(self.scene, state, &[]), state, arms, &path).ok_or(Failed)?;
        let columns = members.map(|member| &member.columns[..]).concat();
        let narrow = |row: &mut Vec<f64>| *row = columns.iter().map(|&column| row[column]).collect();
        step.path.iter_mut().for_each(narrow);
        for TimedPoint { positions, velocities, accelerations, .. } in &mut step.trajectory.points {
            [positions, velocities, accelerations].into_iter().for_each(narrow);
        }
        (step.gripper, step.reason) = (Some(self.scene.arms[arms[0]].name.clone()), Some(reason.to_owned()));
        self.scheduler.push(step, self.joints_at(&columns)).map(drop).map_err(|_| Failed)
    }
}
