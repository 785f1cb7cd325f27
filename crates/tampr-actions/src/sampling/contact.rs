//! Poses in which a held body, or the bare gripper, all but touches another body.

use std::f64::consts::PI;

use rand::RngExt;
use tampr_collision::Placed;
use tampr_plan::TOUCH_GAP;
use tampr_robot::math::{ALL_LANES, LANES, Pose, Vector, pose_lanes, rotation_onto};
use tampr_scene::geometry::{Geometry, RigidBody};
use tampr_search::Rng;

use super::{Access, Context, Proposal, TRIES, heading, yawed};

/// The gap that is left, in metres. It is well within what counts as a touch, and wide enough for a proof.
const GAP: f64 = 0.001;
/// The furthest that a hand may reach beyond its tool point, or fall short of it.
const HAND: f64 = 0.25;
const BISECTIONS: usize = 10;

impl Context<'_> {
    /// How far the bare gripper must go `back` from a pose of the tool to leave a body just clear. It may be negative.
    pub(super) fn hand_standoff(&mut self, tool: &Pose, back: Vector, body: &Placed) -> Option<f64> {
        let (mounting, mut far, mut span) = (&self.rig.tool, HAND, 2.0 * HAND);
        self.motion.checker.load = None;
        for _ in 0..TRIES {
            span /= (LANES - 1) as f64;
            let frames =
                pose_lanes(|lane| Pose::from(back * (far - span * lane as f64)) * tool * mounting.offset.inverse());
            self.motion.checker.frame_contacts(mounting.frame, &frames, ALL_LANES);
            let clear = self.motion.keeping(GAP, |motion| motion.checker.links_clear_of(body)).trailing_ones();
            far -= span * f64::from(clear.checked_sub(1).filter(|&last| last as usize + 1 < LANES)?);
        }
        Some(far)
    }

    /// A held body's pose, moved `back` just clear of another body that it overlaps or nearly does.
    pub(super) fn backed_off(&self, (body, pose): (usize, Pose), back: Vector, other: &Placed) -> Option<Pose> {
        let at = |distance: f64| Pose::from(back * distance) * pose;
        let is_near = |distance: f64| self.world.placed(body, &at(distance)).is_within(other, GAP);
        let steps = std::iter::successors(Some(4.0 * GAP), |step| Some(2.0 * step)).take_while(|&step| step < HAND);
        let (mut near, mut clear) = (is_near(0.0).then_some(0.0)?, steps.into_iter().find(|&step| !is_near(step))?);
        for _ in 0..BISECTIONS {
            let middle = f64::midpoint(near, clear);
            *(if is_near(middle) { &mut near } else { &mut clear }) = middle;
        }
        Some(at(clear))
    }

    /// The side from which to touch a body: mostly a broad face that looks towards the robot, or up.
    pub fn side_to_touch(&mut self, other: usize) -> Vector {
        let (shape, pose) = (&self.scene.bodies[other], self.snapshot.pose_of(self.scene, other));
        let towards = self.rig.tool_pose(self.snapshot.standoff()).translation.vector - shape.middle(&pose);
        let rng = &mut self.sampler.rng;
        let axis = if self.sampler.is_retry && rng.random() { rng.random_range(0..3) } else { shape.size().imin() };
        let normal = pose * Vector::ith(axis, 1.0);
        let is_turned_away = self.sampler.is_retry && rng.random_ratio(1, 4);
        let facing = if normal.z.abs() > 0.9 { normal.z } else { normal.dot(&towards) };
        if (facing < 0.0) == is_turned_away { normal } else { -normal }
    }

    /// A pose in which the far end of a body, taken by `pick`, touches the middle of one `side` of another.
    pub fn touching(
        &mut self,
        (body, pick): (usize, &Access),
        other: usize,
        side: Vector,
    ) -> Option<Proposal<'static>> {
        let (shape, target, at) =
            (&self.scene.bodies[body], &self.scene.bodies[other], self.snapshot.pose_of(self.scene, other));
        let spot = target.middle(&at) + side * (target.span(&at, side)[1] - target.middle(&at).dot(&side));
        let (rng, hand) = (&mut self.sampler.rng, pick.grasp.inverse().translation.vector);
        let points = (0..2 * TRIES).map(|_| outer_point(shape, rng));
        let tip = points.max_by(|a, b| (a - hand).norm().total_cmp(&(b - hand).norm()))?;
        let pointer = pick.pose * (tip - hand);
        let root = self.rig.kinematics().pose(self.snapshot.standoff(), &self.rig.kinematics().link(0));
        let outward = (spot - root.translation.vector).xy().push(0.0).try_normalize(1e-9).unwrap_or(-side);
        let noise = Vector::from_fn(|_, _| rng.random_range(-1.0..1.0)) * rng.random::<f64>().powi(2);
        let aim = outward * rng.random::<f64>() - side * rng.random_range(0.1..1.0) + noise / 2.0;
        let passes = self.passes_over(side);
        let swing =
            yawed(if passes { self.sampler.rng.random_range(-PI..PI) } else { heading(aim) - heading(pointer) });
        let is_level = self.rig.range.level.is_some() || shape.is_upright;
        let turn = if is_level { swing } else { rotation_onto(&(swing * pointer), &aim) * swing };
        let rotation = turn * pick.pose.rotation;
        let mut pose = Pose::from_parts((spot - rotation * tip).into(), rotation);
        pose.translation.z = self.rig.range.height.map_or(pose.translation.z, |_| pick.pose.translation.z);
        let other = self.world.placed(other, &at);
        let pose = match passes {
            true => self.world.placed(body, &pose).is_within(&other, TOUCH_GAP).then_some(pose),
            false => self.backed_off((body, pose), side, &other),
        };
        Some(Proposal::new(pose?, pick.grasp))
    }

    /// Whether a robot can touch a `side` only by passing over or under it, since it cannot lift. Any heading then does.
    pub fn passes_over(&self, side: Vector) -> bool {
        self.rig.range.height.is_some() && side.z.abs() > 0.9
    }
}

/// A random point on the outside of one of a body's parts, in the body's frame. On a primitive it is the middle of a side.
pub(super) fn outer_point(body: &RigidBody, rng: &mut Rng) -> Vector {
    let part = &body.parts[rng.random_range(0..body.parts.len())];
    let point = match &part.geometry {
        Geometry::Primitive(primitive) => {
            let side = tampr_scene::Axis::unit(rng.random_range(0..6));
            side * primitive.reach(side)
        }
        Geometry::Mesh(mesh) => mesh.point(rng.random()).unwrap_or_default().0,
        Geometry::Cloud(_) => Vector::zeros(),
    };
    part.pose.transform_point(&point.into()).coords
}
