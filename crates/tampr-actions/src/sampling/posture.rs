//! Keeps the arm's motions short: it prefers postures that are quick to reach from the last one, and like the first one.
//!
//! The first pull alone would let the elbow and the wrist drift from move to move, until a limit forced them to flip.

use std::f64::consts::PI;

use nalgebra::UnitQuaternion;
use rand::RngExt;
use tampr_robot::Config;
use tampr_robot::math::{Pose, Vector, wrap_angle};

use super::{Context, Precedent, heading, yawed};

const COST_PER_SECOND: f64 = 0.008;
const COST_PER_HALF_TURN: f64 = 0.02;
/// The share of searches for a posture that begin near the last one, and not near the first.
const ANCHORED_SHARE: f64 = 0.3;

impl Context<'_> {
    /// What the time to get to a configuration costs, if time matters.
    pub fn delay(&self, config: &[f64]) -> f64 {
        if self.stays_close() {
            COST_PER_SECOND * self.scene.robot().timing.duration(&self.anchor, config)
        } else {
            0.0
        }
    }

    /// What decides between postures that cost the same. Those near the first one tend to be the easiest to get to.
    pub(super) fn awkwardness(&self, config: &[f64]) -> f64 {
        let (last, first) = (self.half_turns(&self.anchor, config), self.half_turns_from_start(config));
        if self.stays_close() { self.delay(config) } else { COST_PER_HALF_TURN * (last + first / 2.0) }
    }

    /// How far the joints move between two configurations, in half turns of the arm's slowest one. For a base with no arm it
    /// is zero, since the lengths of its routes are compared instead.
    pub(super) fn half_turns(&self, from: &[f64], to: &[f64]) -> f64 {
        let kinematics = self.scene.kinematics();
        self.half_turns_after(if kinematics.has_arm() { 0 } else { kinematics.base_joints() }, from, to)
    }

    /// The same from the arm's first posture, wherever the base is.
    pub(super) fn half_turns_from_start(&self, config: &[f64]) -> f64 {
        self.half_turns_after(self.scene.kinematics().base_joints(), &self.scene.robot().start, config)
    }

    fn half_turns_after(&self, skipped: usize, from: &[f64], to: &[f64]) -> f64 {
        let rates = self.scene.robot().rate_limits();
        let slowest =
            rates[self.scene.kinematics().base_joints()..].iter().map(|it| it.velocity).fold(f64::MAX, f64::min);
        let changes = rates.iter().zip(from.iter().zip(to)).skip(skipped);
        let shares = changes.map(|(rates, (from, to))| (to - from).abs() * slowest / rates.velocity / PI);
        let (most, squares) = shares.fold((0.0f64, 0.0), |(most, sum), it| (most.max(it), sum + it * it));
        // The slowest joint decides the time, but one that moves needlessly is likelier to need a detour.
        most + squares.sqrt() / 2.0
    }

    /// How the tool would be turned at a position, if the robot only swung there from its anchor.
    pub(super) fn swung(&self) -> impl Fn(&Vector) -> UnitQuaternion<f64> + use<> {
        let (tool, root) = (self.rig.tool_pose(&self.anchor), self.rig.range.root);
        let (bearing, is_mobile) = (heading(tool.translation.vector - root), self.scene.kinematics().is_mobile());
        move |position| {
            if is_mobile { tool.rotation } else { yawed(heading(position - root) - bearing) * tool.rotation }
        }
    }

    /// The precedent's posture, with a mobile base carried along to where the tool is now.
    pub(super) fn posture(&self, precedent: &Precedent, tool: &Pose) -> Config {
        let (kinematics, mut config) = (self.scene.kinematics(), precedent.config.clone());
        if kinematics.is_mobile() {
            let before = precedent.tool();
            let turn = heading(tool.rotation * before.rotation.inverse() * Vector::x());
            let base = tool.translation.vector
                + yawed(turn) * (Vector::new(config[0], config[1], 0.0) - before.translation.vector);
            (config[0], config[1], config[2]) = (base.x, base.y, config[2] + turn);
        }
        config.iter_mut().zip(kinematics.variables()).for_each(|(value, joint)| *value = joint.clamp(*value));
        config
    }

    /// The same configuration, with a mobile base driven straight towards a pose of the tool until that is within reach.
    pub(super) fn driven_up(&mut self, from: &Config, tool: &Pose) -> Config {
        let (kinematics, mut config) = (self.scene.kinematics(), from.clone());
        if kinematics.is_mobile() {
            let way = (tool.translation.vector - Vector::new(from[0], from[1], 0.0)).xy();
            let excess = way.norm() - self.rig.range.radius * self.sampler.rng.random_range(0.6..1.0);
            if excess > 0.0 {
                for (axis, variable) in kinematics.variables()[..2].iter().enumerate() {
                    config[axis] = variable.clamp(from[axis] + way[axis] * excess / way.norm());
                }
                config[2] += wrap_angle(heading(way.push(0.0)) - from[2]) * self.sampler.rng.random::<f64>().sqrt();
            }
        }
        config
    }

    /// A configuration for inverse kinematics to start from.
    pub(super) fn seed(&mut self, tool: &Pose) -> Config {
        let effort = self.sampler.effort;
        if self.scene.kinematics().is_mobile()
            && self.scene.kinematics().has_arm()
            && self.sampler.rng.random_bool(ANCHORED_SHARE)
        {
            return self.driven_up(&self.anchor.clone(), tool);
        }
        let (stays_close, rig, rng) = (self.stays_close(), self.rig, &mut self.sampler.rng);
        let kinematics = rig.kinematics();
        let is_anchored = stays_close || !kinematics.is_mobile() && rng.random_bool(ANCHORED_SHARE);
        // An arm on a base should reach out, whatever posture it travels in.
        let anchor = |joint: usize, [low, high]: [f64; 2]| match () {
            () if is_anchored => self.anchor[joint],
            () if kinematics.is_mobile() => (low + high) / 2.0,
            () => rig.robot.start[joint],
        };
        // With more effort, more of the seeds owe nothing to the anchor.
        let wildness = (rng.random::<f64>().powi(if kinematics.is_mobile() && !stays_close { 1 } else { 2 })
            * (effort as f64).sqrt())
        .min(1.0);
        let values = kinematics.variables().iter().enumerate().map(|(joint, variable)| {
            let span = variable.span_around(rig.robot.start[joint]);
            anchor(joint, span) * (1.0 - wildness) + rng.random_range(span[0]..=span[1]) * wildness
        });
        let mut config: Config = values.collect();
        if kinematics.is_mobile() {
            let jitter = Vector::new(rng.random_range(-0.5..0.5), rng.random_range(-0.5..0.5), 0.0);
            let yaw = heading(tool * rig.gripper.approach + jitter);
            let setback = rig.range.radius * rng.random_range(0.7..1.0);
            config[0] = kinematics.variables()[0].clamp(tool.translation.x - setback * yaw.cos());
            config[1] = kinematics.variables()[1].clamp(tool.translation.y - setback * yaw.sin());
            config[2] = yaw;
        }
        config
    }
}
