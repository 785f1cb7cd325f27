//! MJCF's equality constraints, as joints that mimic others.

use mjcf_rs::equality::{Equality, EqualityConnect};
use nalgebra::{Matrix3, Matrix3xX};

use super::Tree;
use crate::math::{Pose, Vector};
use crate::model::{JointKind, Mimic};
use crate::{Base, Kinematics};

/// A loop counts as closed if its ends part by less than this share of how fast they move.
const CLOSURE: f64 = 1e-3;

impl Tree<'_> {
    pub(super) fn couple_joints(&mut self) {
        for equality in &self.document.mjcf.equality {
            let Equality::Joint(equality) = equality else { continue };
            let [offset, multiplier, higher @ ..] = equality.polycoef;
            let second = equality.joint2.as_ref().and_then(|name| self.model.joint_named(name));
            let Some((first, second)) = self.model.joint_named(&equality.joint1).zip(second) else { continue };
            if equality.common.active && higher == [0.0; 3] && multiplier != 0.0 {
                // The constraint holds either way round, so a joint with an actuator leads.
                let is_led = |joint: usize| self.model.joints[joint].mimic.is_some();
                let rank = |joint: usize| (is_led(joint), self.is_actuated(joint), std::cmp::Reverse(joint));
                match rank(first) > rank(second) {
                    true => self.follow(second, first, 1.0 / multiplier, -offset / multiplier),
                    false => self.follow(first, second, multiplier, offset),
                }
            }
        }
        for equality in &self.document.mjcf.equality {
            if let Equality::Connect(connection) = equality {
                self.close_loop(connection);
            }
        }
    }

    /// Makes a joint's change from its reference value `multiplier` times its leader's, plus `offset`.
    fn follow(&mut self, follower: usize, leader: usize, multiplier: f64, offset: f64) {
        let offset = offset + self.references[follower] - multiplier * self.references[leader];
        let drive = self.model.drive(leader);
        if drive.joint != follower && self.model.joints[follower].mimic.is_none() {
            let (multiplier, offset) = (multiplier * drive.multiplier, multiplier * drive.offset + offset);
            self.model.couple(follower, Mimic { joint: drive.joint, multiplier, offset });
        }
    }

    /// Has the passive joints of a linkage follow its one driven joint, at the rates that they have in the reference
    /// pose. That is exact for a parallelogram, which is what grippers use.
    fn close_loop(&mut self, connection: &EqualityConnect) -> Option<()> {
        let ends = [self.model.link_named(&connection.body1)?, self.model.link_named(connection.body2.as_ref()?)?];
        let kinematics = Kinematics::new(&self.model, Base::Fixed(Pose::identity()), &[], &self.references);
        let anchor = kinematics.link(ends[0]).offset.transform_point(&connection.anchor.into()).coords;
        let [first, second] = ends.map(|link| self.model.moving_ancestors(link));
        let parting = |&joint: &usize| {
            let (pose, described) = (kinematics.link(joint + 1).offset, &self.model.joints[joint]);
            let (axis, sign) = (pose * described.axis, if first.contains(&joint) { 1.0 } else { -1.0 });
            sign * if described.kind == JointKind::Prismatic {
                axis
            } else {
                axis.cross(&(anchor - pose.translation.vector))
            }
        };
        let in_loop = first.iter().chain(&second).copied().filter(|it| first.contains(it) != second.contains(it));
        let (driven, passive): (Vec<usize>, Vec<usize>) =
            in_loop.partition(|&joint| self.is_actuated(joint) || self.model.joints[joint].mimic.is_some());
        let (&[driver], true) = (&driven[..], connection.common.active) else { return None };
        let solve = |joints: Vec<usize>| {
            let columns = Some(joints.iter().map(parting).collect::<Vec<Vector>>()).filter(|it| !it.is_empty())?;
            let (jacobian, wanted) = (Matrix3xX::from_columns(&columns), -parting(&driver));
            let damped = &jacobian * jacobian.transpose() + Matrix3::identity() * 1e-12;
            let rates = jacobian.transpose() * (damped.try_inverse()? * wanted);
            let is_closed = (&jacobian * &rates - wanted).norm() <= CLOSURE * wanted.norm();
            is_closed.then(|| joints.into_iter().zip(rates.iter().copied()).collect::<Vec<_>>())
        };
        // An adaptive finger has a spare joint, which a spring holds against its stop until the finger meets something.
        let is_off_stop = |&joint: &usize| !self.model.joints[joint].limits.contains(&self.references[joint]);
        let rates = solve(passive.iter().copied().filter(is_off_stop).collect()).or_else(|| solve(passive.clone()))?;
        for joint in passive {
            self.follow(joint, driver, rates.iter().find(|it| it.0 == joint).map_or(0.0, |it| it.1), 0.0);
        }
        Some(())
    }
}
