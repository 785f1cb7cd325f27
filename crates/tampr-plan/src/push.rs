//! What counts as a push. A body that is pushed squarely through its centre of mass slides without turning.

use tampr_robot::Shape;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::geometry::{BodyJoint, RigidBody, Skin};
use tampr_scene::{Atom, Rig, Scene};

use crate::{Guide, WorldState};

/// The robot starts a push within this of the body.
const PUSH_GAP: f64 = 0.003;
/// How far the tool point may be from the line through the centre of mass.
const OFF_LINE: f64 = 0.005;
/// A push is square if this much travel along it leads nearly as much deeper.
const PROBE: f64 = 0.01;
const SQUARENESS: f64 = 0.99;
pub(crate) const SHORTEST: f64 = 1e-4;

/// Where a level line through a body's centre of mass, at some height, enters the body, if it does so squarely.
pub fn square_entry(body: &RigidBody, pose: &Pose, (along, height): (Vector, f64)) -> Option<Vector> {
    let centre = body.centre_of_mass(pose).xy().push(height);
    let entry = centre - along * (centre.dot(&along) - body.span(pose, along)[0]);
    let (point, way) = (pose.inverse_transform_point(&entry.into()).coords, pose.inverse_transform_vector(&along));
    let gap = body.signed_distance(point);
    // A thin wall is as good to push on as a thick one, so the probe comes from outside.
    let is_square = gap < PUSH_GAP && body.signed_distance(point - way * PROBE) - gap >= SQUARENESS * PROBE;
    let is_square_mesh =
        || body.cast(point - way * PROBE, way, PROBE + PUSH_GAP).is_some_and(|(_, it)| it >= SQUARENESS);
    (is_square || is_square_mesh()).then_some(entry)
}

impl WorldState {
    /// How far a pushed body goes as the robot moves to `end`.
    pub(crate) fn push_to(&self, rig: &Rig, end: &[f64]) -> Vector {
        let [from, to] = [&self.config[..], end].map(|config| rig.tool_pose(config).translation.vector);
        (to - from).xy().push(0.0)
    }

    /// A pushed body is guided as though it were on a slide, from here to where the push ends.
    pub(crate) fn push_guide(&self, scene: &Scene, [gripper, body]: [usize; 2], end: &[f64]) -> Guide {
        let (way, zero) = (self.push_to(&scene.rigs[gripper], end), self.poses[body]);
        let axis = zero.inverse_transform_vector(&way.try_normalize(SHORTEST).unwrap_or(Vector::x()));
        let grasp = scene.rigs[gripper].tool_pose(&self.config).inv_mul(&zero);
        Guide { gripper, joint: BodyJoint::slide(body, axis, way.norm()), zero, value: 0.0, grasp }
    }

    /// Why a gripper may not push a body from here by moving the robot to `end`, in words that follow its name.
    pub fn push_fault(&self, scene: &Scene, [gripper, body]: [usize; 2], end: &[f64]) -> Option<String> {
        let (shape, pose, way) = (&scene.bodies[body], self.poses[body], self.push_to(&scene.rigs[gripper], end));
        let (held, name_of) =
            (self.grippers[gripper].attached.map(|it| it.body), |other: usize| &scene.bodies[other].name);
        let after = Pose::from(way) * pose;

        let Some(along) = way.try_normalize(SHORTEST) else { return Some("is pushed nowhere".to_owned()) };
        if !shape.is_pushable {
            Some("is not `pushable`".to_owned())
        } else if let Some(held) =
            held.filter(|&held| held == body || !scene.bodies[held].is_tool || !self.contents(scene, held).is_empty())
        {
            Some(format!("cannot be pushed while `{}` is held", name_of(held)))
        } else if self.is_held(body) {
            Some("cannot be pushed while it is held".to_owned())
        } else if self.dropped.contains(&body) {
            Some(format!("cannot be pushed, since {}", crate::UNKNOWN_POSE))
        } else if let Some(above) = self.burden(scene, body) {
            Some(format!("cannot be pushed while `{}` rests on it", name_of(above)))
        } else if !self.can_slide(scene, (body, &pose), way) {
            Some("is not pushed within one region that bears it all the way".to_owned())
        } else {
            let contact = held.map_or_else(
                || self.bare_contact_fault(scene, [gripper, body], along),
                |it| tool_contact_fault(scene, [(body, &pose), (it, &self.poses[it])], along),
            );
            contact.map(str::to_owned).or_else(|| self.release_fault(scene, body, &after, 0.0))
        }
    }

    /// Whether a body stays within one region as it slides some `way` from a pose, and falls into no gap there.
    pub fn can_slide(&self, scene: &Scene, (body, pose): (usize, &Pose), way: Vector) -> bool {
        let at = |share: f64| Pose::from(way * share) * pose;
        let is_within =
            |&region: &usize| [0.0, 1.0].iter().all(|&end| self.would_hold(scene, Atom::In { body, region }, &at(end)));
        let is_borne = |pose: Pose| {
            let centre = scene.bodies[body].centre_of_mass(&pose).xy();
            self.resting(scene, body, &pose).base.is_none_or(|base| !base.is_empty() && base.depth(centre) >= 0.0)
        };
        let (regions, count) =
            (Vec::from_iter((0..scene.regions.len()).filter(is_within)), (way.norm() / OFF_LINE).ceil());
        regions.iter().any(|&region| scene.regions[region].floor.patches.is_none())
            || !regions.is_empty() && (1..count as usize).all(|step| is_borne(at(step as f64 / count)))
    }

    fn bare_contact_fault(&self, scene: &Scene, [gripper, body]: [usize; 2], along: Vector) -> Option<&'static str> {
        let (shape, pose) = (&scene.bodies[body], &self.poses[body]);
        let point = scene.rigs[gripper].tool_pose(&self.config).translation.vector;
        let behind = (shape.centre_of_mass(pose) - point).xy().push(0.0);
        if behind.dot(&along) <= 0.0 || behind.cross(&along).norm() > OFF_LINE {
            return Some("is not pushed through its centre of mass");
        } else if square_entry(shape, pose, (along, point.z)).is_none() {
            return Some("is not pushed square to a face");
        }
        let alone = tampr_collision::Obstacles::new(vec![shape.form(Skin::None).at(pose)]);
        let near = tampr_collision::Clearance { distance: PUSH_GAP, ..Default::default() };
        let (shapes, among) = (self.robot_shapes(scene), (&alone, &alone.set_of([0])));
        let contact = tampr_collision::audit::motion(&shapes, None, among, &near, [&self.config; 2]);
        contact.is_none().then_some("is not touched as the push begins")
    }
}

/// Why a tool does not push a body `along`, with each at its pose. It must be near the spot where the push's line enters
/// the body, at some height.
pub fn tool_contact_fault(scene: &Scene, both: [(usize, &Pose); 2], along: Vector) -> Option<&'static str> {
    let (shape, pose) = (&scene.bodies[both[0].0], both[0].1);
    let [own, held] = both.map(|(body, pose)| scene.bodies[body].form(Skin::Format).at(pose));
    let [bottom, top] = shape.heights(pose);
    let heights = (0..=((top - bottom) / OFF_LINE) as usize).map(|step| bottom + OFF_LINE * step as f64);
    let spot = tampr_collision::Form::new(&Shape::Sphere(OFF_LINE), 0.0);
    let mut entries = heights.filter_map(|height| square_entry(shape, pose, (along, height)));
    if own.is_within(&held, 0.0) {
        Some("is hit by the tool")
    } else {
        (!entries.any(|entry| spot.at(&entry.into()).is_within(&held, 0.0)))
            .then_some("is not touched by the tool behind its centre of mass")
    }
}
