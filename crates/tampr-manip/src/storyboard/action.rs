//! A plan's steps on one clock.

use tampr_motion::{TimedPoint, Trajectory};
use tampr_robot::MAX_MAGNITUDE;
use tampr_robot::math::Pose;

use super::Storyboard;
use crate::robot::Grip;
use crate::rules::Snapshot;
use crate::scene::{Atom, Goal};
use crate::{Scene, Step};

/// The seconds that a grasp or a release is shown to take.
pub(super) const HANDLING: f64 = 0.5;

/// One step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clip {
    /// What it is for.
    pub action: String,
    /// When it begins and ends.
    pub span: [f64; 2],
    /// The body that it carries or takes.
    pub body: Option<usize>,
    pub(super) path: Vec<Vec<f64>>,
}

/// A moment from which a body rides on a link, or rests.
#[derive(Clone, Copy, Debug)]
pub struct Handover {
    /// When.
    pub time: f64,
    /// The body.
    pub body: usize,
    /// The link, if it is held.
    pub link: Option<usize>,
    /// Its pose on that link, or else in the world.
    pub pose: Pose,
}

/// A part of the goal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Condition {
    /// The formula.
    pub text: String,
    /// The bodies that it names.
    pub bodies: Vec<usize>,
    /// The regions that it names.
    pub regions: Vec<usize>,
    /// The times at which it turns true, then false, and so on.
    pub changes: Vec<f64>,
}

impl Condition {
    fn new(scene: &Scene, formula: &Goal) -> Self {
        let (mut bodies, mut regions) = (Vec::new(), Vec::new());
        for (atom, _) in formula.literals() {
            bodies.extend(atom.subject());
            match atom {
                Atom::In { region, .. } | Atom::RobotIn { region } => regions.push(region),
                Atom::On { below, .. } => bodies.push(below),
                _ => {}
            }
        }
        Self { text: formula.text(scene), bodies, regions, changes: Vec::new() }
    }

    pub(super) fn holds_at_last(&self) -> bool {
        self.changes.len() % 2 == 1
    }
}

impl Storyboard {
    pub(super) fn act(&mut self, scene: &Scene, (joints, steps): (&[String], &[Step])) {
        let formulas = &scene.goal.conjuncts();
        self.goal = formulas.iter().map(|formula| Condition::new(scene, formula)).collect();
        let (mut poses, mut config) = (scene.start_poses(), scene.rig.robot.start.to_vec());
        let (mut held, mut facts, mut squeeze) = (scene.held, scene.initial_facts.clone(), 0.0);
        held.into_iter().for_each(|held| self.take(0.0, held));
        self.rest(0.0, &config, squeeze);
        self.review(
            formulas,
            &Snapshot { scene, poses: &poses, held: held.map(|it| it.0), config: &config, facts: &facts },
        );

        for step in steps {
            let Some(path) = path_of(scene, joints, step) else { break };
            let begin = self.motion.duration();
            for mut point in Trajectory::along(&path, scene.robot().rate_limits()).points {
                point.time += begin;
                point.positions.push(squeeze);
                point.velocities.push(0.0);
                self.motion.points.push(point);
            }
            config = path.last().cloned().unwrap_or(config);

            let (time, tool) = (self.motion.duration(), scene.rig.tool_pose(&config));
            let movable = |name: &Option<String>| {
                scene.bodies[..scene.movable_count].iter().position(|body| Some(&body.name) == name.as_ref())
            };
            if let Some(body) = movable(&step.attach).filter(|_| held.is_none()) {
                let grasp = tool.inv_mul(&poses[body]);
                self.take(time, (body, grasp));
                held = Some((body, grasp));
                if let (Grip::Parallel { opening, .. }, Some(width)) = (scene.rig.gripper.grip, step.width) {
                    squeeze = (opening - width.clamp(0.0, opening)) / 2.0;
                }
            }
            let subject = held.map(|(body, _)| body);
            if let Some((body, grasp)) = held.take_if(|(body, _)| Some(*body) == movable(&step.release)) {
                (poses[body], squeeze) = (tool * grasp, 0.0);
                self.handovers.push(Handover { time, body, link: None, pose: poses[body] });
            }
            self.rest(time + HANDLING, &config, squeeze);
            let before = Snapshot { scene, poses: &poses, held: held.map(|it| it.0), config: &config, facts: &facts };
            let after =
                scene.rule_of(&step.action).ok().flatten().map_or(facts.clone(), |rule| before.facts_after(rule));
            self.review(formulas, &Snapshot { facts: &after, ..before });
            facts = after;
            self.clips.push(Clip { action: step.action.clone(), span: [begin, time + HANDLING], body: subject, path });
        }
    }

    fn take(&mut self, time: f64, (body, grasp): (usize, Pose)) {
        self.handovers.push(Handover { time, body, link: Some(self.tool.0), pose: self.tool.1 * grasp });
    }

    /// Stands still until `time`, while the fingers move to `squeeze`.
    fn rest(&mut self, time: f64, config: &[f64], squeeze: f64) {
        let point = |time: f64, squeeze: f64, speed: f64| TimedPoint {
            time,
            positions: config.iter().copied().chain([squeeze]).collect(),
            velocities: config.iter().map(|_| 0.0).chain([speed]).collect(),
        };
        if let Some(last) = self.motion.points.last() {
            let (since, before) = (last.time, last.positions[config.len()]);
            let speed = 2.0 * (squeeze - before) / HANDLING;
            self.motion.points.push(point((since + time) / 2.0, (before + squeeze) / 2.0, speed));
        }
        self.motion.points.push(point(time, squeeze, 0.0));
    }

    /// Notes the doors and the parts of the goal that have just changed.
    fn review(&mut self, formulas: &[&Goal], snapshot: &Snapshot) {
        for (door, condition) in &snapshot.scene.doors {
            let absences = &mut self.bodies[*door].absences;
            if snapshot.unmet(condition).is_some() == absences.len().is_multiple_of(2) {
                absences.push(self.motion.duration());
            }
        }
        for (condition, formula) in self.goal.iter_mut().zip(formulas) {
            if formula.holds(&|atom| snapshot.holds(atom)) != condition.holds_at_last() {
                condition.changes.push(self.motion.duration());
            }
        }
    }
}

/// A step's waypoints in the scene's order of joints, unless they cannot be shown.
fn path_of(scene: &Scene, joints: &[String], step: &Step) -> Option<Vec<Vec<f64>>> {
    let column = |name: &String| joints.iter().position(|joint| joint == name);
    let columns: Vec<usize> = scene.joints().iter().map(column).collect::<Option<_>>()?;
    let waypoint = |values: &Vec<f64>| {
        let value = |(joint, &column): (usize, &usize)| {
            Some(values.get(column).filter(|value| value.abs() <= MAX_MAGNITUDE)? - scene.rig.robot.offset(joint))
        };
        columns.iter().enumerate().map(value).collect()
    };
    step.path.iter().map(waypoint).collect()
}
