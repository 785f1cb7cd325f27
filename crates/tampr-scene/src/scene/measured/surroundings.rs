//! Levels the fixed and the jointed bodies, and parts them where that matters.
//!
//! A body may be meant to slope. So it is levelled only if a region, which is horizontal, shows that it is not, or if it
//! touches one that had to be.

use std::f64::consts::FRAC_PI_2;

use tampr_collision::Placed;
use tampr_robot::math::{Pose, Vector};

use super::separation::{directions, separation};
use super::settler::{Change, LEAST_TILT, Settler, upward_axis};
use crate::geometry::Skin;

/// What the robot's base is given above a surface that it was measured in.
const BASE_GAP: f64 = 2e-4;

impl Settler<'_> {
    pub(super) fn level_surroundings(&mut self) {
        let (posed, count) = (self.scene.posed_count(), self.scene.bodies.len());
        let mut levelled =
            Vec::from_iter((self.scene.movable_count..count).filter(|&body| self.level_under_region(body)));
        while let Some(body) = levelled.pop() {
            // Levelling has moved its edges, perhaps away from what was measured against them.
            let swing = upward_axis(&self.given(body)).1 * self.scene.bodies[body].diameter();
            let neighbours = self.around(body, self.tolerance.distance + swing);
            levelled.extend(neighbours.into_iter().filter(|&other| self.level_beside(other, body)));
        }
        (posed..count).for_each(|body| self.clear_base(body));
        self.free_joints();
    }

    /// The level pose of a fixed or jointed body that is slightly tilted, and that tilt.
    fn levelled(&self, body: usize) -> Option<(Pose, f64)> {
        let (scene, pose) = (&*self.scene, self.scene.bodies[body].pose);
        let motion = scene.joint_of(body).map(|joint| &scene.joints[joint]).map(|joint| joint.motion(joint.start));
        let closed = pose * motion.unwrap_or_default().inverse();
        let (axis, tilt) = upward_axis(&closed);
        let is_slight = (LEAST_TILT..=self.tolerance.angle).contains(&tilt);
        (body >= scene.movable_count && is_slight && self.is_free(body))
            .then(|| (self.turned(body, &pose.inverse_transform_vector(&(closed * axis))), tilt))
    }

    /// Levels a body that bears a region. A fixed one is brought to the height of the largest.
    fn level_under_region(&mut self, body: usize) -> bool {
        let Some((mut pose, tilt)) = self.levelled(body) else { return false };
        let scene = &*self.scene;
        if scene.is_fixed(body) {
            let mut shape = scene.bodies[body].clone();
            shape.set_pose(pose);
            let heights = scene.regions.iter().filter(|region| region.frame.is_none()).filter_map(|region| {
                // Nothing says which point of the body the error turned it about.
                let levers = [shape.middle(&pose), pose.translation.vector]
                    .map(|it| (it - region.local.translation.vector).norm());
                let range = self.tolerance.distance + tilt * levers[0].max(levers[1]);
                Some((region.size[0] * region.size[1], region.surface_of(&shape, range)?))
            });
            let Some((_, height)) = heights.max_by(|a, b| a.0.total_cmp(&b.0)) else { return false };
            pose.translation.z -= height;
        } else if scene.regions.iter().all(|region| region.frame != Some(body)) {
            return false;
        }
        self.put(body, pose, Change::Levelled);
        true
    }

    /// Levels a body beside one that has been levelled, and sets a fixed one down if it stands on that.
    fn level_beside(&mut self, body: usize, neighbour: usize) -> bool {
        let Some((mut pose, tilt)) = self.levelled(body) else { return false };
        let (shape, below) = (&self.scene.bodies[body], &self.scene.bodies[neighbour]);
        let (middle, top) = (shape.middle(&pose), below.heights(&below.pose)[1]);
        let swing = tilt * (middle - pose.translation.vector).norm() + self.lift(neighbour, middle.xy().push(top));
        let gap = shape.heights(&pose)[0] - top;
        if self.scene.is_fixed(body) && gap.abs() <= self.tolerance.distance + swing {
            pose.translation.z -= gap;
        }
        self.put(body, pose, Change::Levelled);
        true
    }

    /// Eases a body out of the links that never move, since those cannot back out.
    pub(super) fn clear_base(&mut self, body: usize) {
        let (shape, robot) = (&self.scene.bodies[body], &self.scene.robot().shapes);
        let is_in = |placed: &Placed| !shape.is_mount && robot.is_base_within(placed, 0.0);
        if !is_in(self.obstacles.body(body)) || !self.is_free(body) || !is_in(&shape.form(Skin::Format).at(&shape.pose))
        {
            return;
        }
        let (form, directions) = (shape.form(Skin::None), directions(&[shape.pose], !self.scene.is_fixed(body)));
        let hits = |shift: Vector| robot.is_base_within(&form.at(&(Pose::from(shift) * shape.pose)), BASE_GAP);
        if let Some(shift) = separation(&directions, self.tolerance.distance, hits) {
            self.shift(body, shift, Change::Eased);
        }
    }

    /// Frees each door and drawer that was measured in its frame, or that has been levelled and may now catch on that.
    fn free_joints(&mut self) {
        let jointed = self.scene.movable_count..self.scene.posed_count();
        let is_off = |&body: &usize| {
            let placed = |it: usize| self.scene.bodies[it].form(Skin::Format).at(&self.scene.bodies[it].pose);
            let is_stuck = || self.frame_of(body).into_iter().any(|other| placed(body).is_within(&placed(other), 0.0));
            self.is_free(body) && (self.was(body, Change::Levelled) || is_stuck())
        };
        let bodies = Vec::from_iter(jointed.filter(is_off));
        for &body in &bodies {
            if let Some((pose, _)) = self.levelled(body) {
                self.put(body, pose, Change::Levelled);
            }
            self.square(body);
        }
        self.ease(&bodies);
    }

    /// The fixed and jointed bodies near a jointed one that it must not touch.
    fn frame_of(&self, body: usize) -> Vec<usize> {
        let mut near = self.around(body, self.tolerance.distance);
        near.retain(|&other| other >= self.scene.movable_count && self.must_part(body, other));
        near
    }

    /// Turns a jointed body about the vertical to agree with a fixed one that it would catch on, and is nearly square to.
    fn square(&mut self, body: usize) {
        let (scene, shape) = (&*self.scene, &self.scene.bodies[body]);
        let Some(joint) = scene.joint_of(body).map(|joint| &scene.joints[joint]) else { return };
        let heading = |pose: &Pose| {
            let level = pose * Vector::ith((upward_axis(pose).0.iamax() + 1) % 3, 1.0);
            level.y.atan2(level.x)
        };
        let form = shape.form(Skin::None);
        let turn = self.frame_of(body).into_iter().filter(|&other| scene.is_fixed(other)).find_map(|other| {
            let turn = heading(&scene.bodies[other].pose) - heading(&joint.origin);
            let turn = turn - (turn / FRAC_PI_2).round() * FRAC_PI_2;
            let catches = |pose: Pose| form.at(&pose).is_within(self.obstacles.body(other), Skin::Format.metres());
            ((LEAST_TILT..=self.tolerance.angle).contains(&turn.abs()) && self.travel(body).into_iter().any(catches))
                .then_some(turn)
        });
        if let Some(turn) = turn {
            let middle = Pose::from(shape.middle(&shape.pose));
            self.put(
                body,
                middle * Pose::rotation(Vector::z() * turn) * middle.inverse() * shape.pose,
                Change::Squared,
            );
        }
    }
}
