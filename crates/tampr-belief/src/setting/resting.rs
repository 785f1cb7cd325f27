//! Where a body can rest.

use std::f64::consts::TAU;

use nalgebra::UnitQuaternion;
use tampr_plan::{is_in, is_on};
use tampr_robot::math::{Pose, Vector};
use tampr_scene::geometry::RigidBody;

use super::{Setting, Situation};

/// A body is believed to rest this far above its support, so that rounding never presses it in.
const HOVER: f64 = 2e-4;
/// A surface further than this from a body's lowest point, beyond the error in its pose, is not what it rests on.
const SNAP: f64 = 0.005;

/// What a body rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// A region.
    Region(usize),
    /// A movable body.
    Body(usize),
}

impl Setting {
    /// The supports that the scene gives a hidden body, with their odds. A body that is not hidden has none.
    pub fn places(&self, body: usize) -> Vec<(Support, f64)> {
        let support = |name: &String| {
            let region = self.scene.regions.iter().position(|region| region.name == *name);
            region.map(Support::Region).or_else(|| self.body_named(name).ok().map(Support::Body))
        };
        let places = self.scene.uncertainty.hidden.get(self.name(body)).into_iter().flatten();
        places.filter_map(|(name, &odds)| Some((support(name)?, odds))).collect()
    }

    /// Every region that stays where it is, with its area.
    pub fn regions(&self) -> Vec<(Support, f64)> {
        self.scene
            .regions
            .iter()
            .enumerate()
            .filter(|(_, it)| it.frame.is_none_or(|body| self.scene.is_fixed(body)))
            .map(|(index, it)| (Support::Region(index), it.size[0] * it.size[1]))
            .collect()
    }

    /// A support's name.
    pub fn support_name(&self, support: Support) -> &str {
        match support {
            Support::Region(region) => &self.scene.regions[region].name,
            Support::Body(body) => self.name(body),
        }
    }

    /// The body on a support, at `shares` of the way across it, along it, and round a whole turn. It may overlap others.
    pub fn pose_on(&self, situation: &Situation, body: usize, support: Support, shares: [f64; 3]) -> Option<Pose> {
        let shape = &self.scene.bodies[body];
        let mut pose = Pose::identity() * (about_the_vertical(TAU * shares[2]) * shape.pose.rotation);
        let (frame, spans) = match support {
            Support::Region(region) => {
                let (frame, region) = (self.region_pose(situation, region), &self.scene.regions[region]);
                let room = |axis: usize| {
                    let [low, high] = shape.span(&pose, frame * Vector::ith(axis, 1.0));
                    [-region.size[axis] / 2.0 - low, region.size[axis] / 2.0 - high]
                };
                (frame, [0, 1].map(room))
            }
            Support::Body(below) => {
                let (shape, pose) = (&self.scene.bodies[below], situation.poses[below]?);
                let [x, y, [_, top]] = [0, 1, 2].map(|axis| shape.span(&pose, Vector::ith(axis, 1.0)));
                (Pose::translation(0.0, 0.0, top), [x, y])
            }
        };
        let [x, y] = [0, 1].map(|axis| spans[axis][0] + (spans[axis][1] - spans[axis][0]) * shares[axis]);
        let rise = HOVER - shape.span(&pose, Vector::z())[0];
        pose.translation.vector = frame.transform_point(&[x, y, 0.0].into()).coords + Vector::z() * rise;
        self.rests_on(situation, body, &pose, support).then_some(pose)
    }

    /// Whether a body at `pose` is wholly in a region, or on top of another body.
    pub fn rests_on(&self, situation: &Situation, body: usize, pose: &Pose, support: Support) -> bool {
        let shape = &self.scene.bodies[body];
        match support {
            Support::Region(region) => {
                is_in(shape, pose, self.scene.regions[region].size, &self.region_pose(situation, region))
            }
            Support::Body(below) => situation.poses[below]
                .is_some_and(|under| below != body && is_on(shape, pose, &self.scene.bodies[below], &under)),
        }
    }

    /// The body under one at `pose`, or else the smallest region that it is in.
    pub fn support(&self, situation: &Situation, body: usize, pose: &Pose) -> Option<Support> {
        let bodies = (0..situation.poses.len()).map(|below| (Support::Body(below), 0.0));
        let supports = bodies.chain(self.regions()).filter(|&(it, _)| self.rests_on(situation, body, pose, it));
        supports.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(support, _)| support)
    }

    /// Puts a body at `pose`, and takes along what rests on it. Returns all that it moved, with their new poses.
    pub fn shift(&self, situation: &mut Situation, body: usize, pose: Pose) -> Vec<(usize, Pose)> {
        let (mut moved, mut next) = (vec![(body, pose)], 0);
        while let Some((before, &(below, _))) = situation.poses[body].zip(moved.get(next)) {
            for (other, at) in situation.poses.iter().enumerate().filter_map(|(other, at)| Some((other, (*at)?))) {
                if self.rests_on(situation, other, &at, Support::Body(below)) && moved.iter().all(|it| it.0 != other) {
                    moved.push((other, pose * before.inv_mul(&at)));
                }
            }
            next += 1;
        }
        moved.iter().for_each(|&(body, pose)| situation.poses[body] = Some(pose));
        moved
    }

    /// A rough pose, turned to the nearest way up that the body may have and set down on the nearest surface: a region, another body, or whatever
    /// it stood on before. Its height may be wrong by `error`.
    pub fn settle(&self, situation: &Situation, body: usize, rough: &Pose, error: f64) -> Pose {
        let (scene, shape) = (&self.scene, &self.scene.bodies[body]);
        let first = RigidBody::turned(&shape.pose, &shape.nearest_way(rough)).rotation;
        let turn = rough.rotation * first.inverse();
        let mut pose = Pose::from_parts(rough.translation, about_the_vertical(2.0 * turn.k.atan2(turn.w)) * first);
        let heights = |body: usize, pose: &Pose| scene.bodies[body].span(pose, Vector::z());
        let bottom = heights(body, &pose)[0];
        let regions = scene.regions.iter().enumerate().map(|(index, it)| (it, self.region_pose(situation, index)));
        let regions = regions.filter(|(region, frame)| {
            let local = frame.inverse_transform_point(&pose.translation.vector.into());
            (0..2).all(|axis| local[axis].abs() <= region.size[axis] / 2.0 + error)
        });
        let tops = situation.poses.iter().enumerate().filter_map(|(below, under)| {
            let top = heights(below, under.as_ref()?)[1];
            let lowered = Pose::translation(0.0, 0.0, top - bottom) * pose;
            self.rests_on(situation, body, &lowered, Support::Body(below)).then_some(top)
        });
        let is_near = |height: &f64| (height - bottom).abs() <= SNAP + error;
        let before = situation.poses[body].map(|before| heights(body, &before)[0]).filter(is_near);
        let surfaces =
            regions.map(|(_, frame)| frame.translation.z).chain(tops).filter(is_near).map(|height| height + HOVER);
        let nearest = surfaces.min_by(|a, b| (a - bottom).abs().total_cmp(&(b - bottom).abs()));
        // A region may lie a little off the surface that it stands for, so a height that has served is kept.
        let before = before.filter(|before| nearest.is_none_or(|nearest| (nearest - before).abs() < SNAP));
        pose.translation.z += before.or(nearest).map_or(0.0, |height| height - bottom);
        pose
    }
}

fn about_the_vertical(yaw: f64) -> UnitQuaternion<f64> {
    UnitQuaternion::from_axis_angle(&Vector::z_axis(), yaw)
}
