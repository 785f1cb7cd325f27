//! What counts as a grasp, a support and a fact. `docs/formats.md` states the same rules in words.

use tampr_collision::{BodySet, Clearance, Load, Obstacles, Party, audit};
use tampr_robot::Config;
use tampr_robot::math::{Pose, Vector};

use crate::geometry::{Geometry, Grasps, Primitive};
use crate::robot::Grip;
use crate::scene::{Atom, Goal, Rule};
use crate::{Body, Gripper, Region, Scene};

/// How far a joint may pass its limit.
pub(crate) const LIMIT_GRACE: f64 = 1e-6;
/// How far a footprint may overhang a region.
pub(crate) const REGION_GRACE: f64 = 0.001;
/// The heights above a surface at which a body's lowest point rests on it.
const RESTING_GAP: std::ops::RangeInclusive<f64> = -0.001..=0.003;
/// A body's origin is over a top if the point this far below the top is inside the lower body.
const TOP_PROBE: f64 = 0.002;
pub(crate) const UPRIGHT_DEGREES: f64 = 1.0;
/// How far an `upright` body may lean while it is carried.
pub(crate) const CARRYING_DEGREES: f64 = 10.0;
/// How near a body or the tool must be to a named pose, and a joint to a posture.
const POSE_GRACE: f64 = 0.002;
const POSE_DEGREES: f64 = 1.0;
const POSTURE_GRACE: f64 = 0.001;
/// How deep the tool point of a parallel gripper must be.
pub(crate) const PINCH_DEPTH: f64 = 0.004;
const PINCH_DEGREES: f64 = 3.0;
/// The facets of a curved mesh are never quite square to the fingers. This is well within rubber's cone of friction.
const MESH_PINCH_DEGREES: f64 = 15.0;
/// How far the tool point may be from where it should be.
pub(crate) const GRASP_GRACE: f64 = 0.003;
/// A contact tool is square, and away from edges, if this much travel along its axis goes nearly as much deeper.
pub(crate) const CONTACT_PROBE: f64 = 0.01;
const CONTACT_SQUARENESS: f64 = 0.99;

/// Where the movable bodies and the robot are at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Snapshot<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) poses: &'a [Pose],
    pub(crate) held: Option<usize>,
    pub(crate) config: &'a [f64],
    pub(crate) facts: &'a BodySet,
}

impl Snapshot<'_> {
    pub(crate) fn holds(&self, atom: Atom) -> bool {
        match atom {
            Atom::In { body, .. } | Atom::On { body, .. } | Atom::At { body, .. } => {
                self.held != Some(body) && self.would_hold(atom, &self.poses[body])
            }
            Atom::Holding { body } => self.held == Some(body),
            Atom::Fact(fact) => self.facts.contains(fact),
            Atom::ToolAt { pose } => {
                is_near(&self.scene.rig.tool_pose(self.config), &self.scene.poses[pose].1, POSE_GRACE, POSE_DEGREES)
            }
            Atom::RobotAt { posture } => {
                let mut wanted: Config = self.scene.postures[posture].1.clone();
                self.scene.rig.kinematics().unwind(&mut wanted, self.config);
                wanted.iter().zip(self.config).all(|(wanted, value)| (wanted - value).abs() <= POSTURE_GRACE)
            }
            Atom::RobotIn { region } => {
                let region = &self.scene.regions[region];
                let local = region.pose().inverse_transform_point(&[self.config[0], self.config[1], 0.0].into());
                (0..2).all(|axis| local[axis].abs() <= region.size[axis] / 2.0 + REGION_GRACE)
            }
        }
    }

    /// Whether an atom about a body would hold with that body put down at `pose`.
    pub(crate) fn would_hold(&self, atom: Atom, pose: &Pose) -> bool {
        let bodies = &self.scene.bodies;
        match atom {
            Atom::In { body, region } => is_in(&bodies[body], pose, &self.scene.regions[region]),
            Atom::On { body, below } => {
                let can_support = below != body && self.held != Some(below) && bodies[below].is_stackable;
                can_support && rests_on(&bodies[body], pose, &bodies[below], &self.poses[below])
            }
            Atom::At { pose: wanted, .. } => is_near(pose, &self.scene.poses[wanted].1, POSE_GRACE, POSE_DEGREES),
            _ => false,
        }
    }

    /// The first conjunct of a formula that is false.
    pub(crate) fn unmet<'g>(&self, formula: &'g Goal) -> Option<&'g Goal> {
        formula.conjuncts().into_iter().find(|part| !part.holds(&|atom| self.holds(atom)))
    }

    /// The user's facts after one of the user's actions. A fact that is both added and deleted is added.
    pub(crate) fn facts_after(&self, rule: &Rule) -> BodySet {
        let mut facts = self.facts.clone();
        for added in [false, true] {
            let effects =
                rule.effects.iter().filter(|(_, value, condition)| *value == added && self.unmet(condition).is_none());
            effects.for_each(|(fact, ..)| facts.set(*fact, added));
        }
        facts
    }

    /// Whether one body rests on another, stackable or not.
    pub(crate) fn rests_on(&self, body: usize, below: usize) -> bool {
        let bodies = &self.scene.bodies;
        body != below
            && ![Some(body), Some(below)].contains(&self.held)
            && rests_on(&bodies[body], &self.poses[body], &bodies[below], &self.poses[below])
    }

    /// Why `body` may not be released at `pose`.
    pub(crate) fn release_fault(&self, body: usize, pose: &Pose) -> Option<&'static str> {
        let regions = (0..self.scene.regions.len()).map(|region| Atom::In { body, region });
        let mut supports = regions.chain((0..self.poses.len()).map(|below| Atom::On { body, below }));
        if way_up(pose).dot(&way_up(&self.scene.bodies[body].pose())) < UPRIGHT_DEGREES.to_radians().cos() {
            Some("is not the same way up as it began")
        } else if !supports.any(|atom| self.would_hold(atom, pose)) {
            Some("rests neither in a region nor on a stackable body")
        } else {
            None
        }
    }
}

/// What a fixed body would touch if it appeared now: one of the `movable` bodies, the robot or its load.
pub(crate) fn door_fault(
    scene: &Scene,
    obstacles: &Obstacles,
    door: usize,
    movable: &BodySet,
    (config, load): (&[f64], Option<&Load>),
) -> Option<Party> {
    let (robot, only) = (scene.rig.shapes(), (obstacles, &obstacles.set_of([door])));
    let with_robot = || {
        audit::motion(robot, load, only, &Clearance::default(), [config; 2])
            .map(|it| it.parties)
            .or(audit::rigid(robot, only))
    };
    obstacles.near(obstacles.body(door), movable, 0.0).next().map(Party::Body).or_else(|| Some(with_robot()?[0]))
}

/// The direction of a frame that points up.
pub(crate) fn way_up(pose: &Pose) -> Vector {
    pose.inverse_transform_vector(&Vector::z())
}

fn is_near(pose: &Pose, other: &Pose, distance: f64, degrees: f64) -> bool {
    (pose.translation.vector - other.translation.vector).norm() <= distance
        && pose.rotation.angle_to(&other.rotation) <= degrees.to_radians()
}

pub(crate) fn is_in(body: &Body, pose: &Pose, region: &Region) -> bool {
    let local = region.pose().inv_mul(pose);
    let fits = |axis: usize| {
        body.span(&local, Vector::ith(axis, 1.0)).iter().all(|end| end.abs() <= region.size[axis] / 2.0 + REGION_GRACE)
    };
    RESTING_GAP.contains(&(body.span(pose, Vector::z())[0] - region.pose().translation.z)) && fits(0) && fits(1)
}

pub(crate) fn rests_on(body: &Body, pose: &Pose, below: &Body, below_pose: &Pose) -> bool {
    let [_, top] = below.span(below_pose, Vector::z());
    let probe = |height: f64| {
        below_pose.inverse_transform_point(&[pose.translation.x, pose.translation.y, height].into()).coords
    };
    RESTING_GAP.contains(&(body.span(pose, Vector::z())[0] - top))
        && (below.signed_distance(probe(top - TOP_PROBE)) <= 0.0
            || below
                .cast(probe(top + TOP_PROBE), below_pose.inverse_transform_vector(&-Vector::z()), 2.0 * TOP_PROBE)
                .is_some())
}

/// How the gripper, with its tool at `tool` in the body's frame, holds the body: with the width between its fingers, if
/// it has any. The error says why it does not.
pub(crate) fn grip(gripper: &Gripper, body: &Body, tool: &Pose) -> Result<Option<f64>, &'static str> {
    let by_shape = grip_of_shape(gripper, body, tool);
    match &body.grasps {
        Grasps::Listed(grasps) if grasps.iter().any(|grasp| is_near(tool, grasp, GRASP_GRACE, PINCH_DEGREES)) => {
            by_shape.or(Ok(None))
        }
        Grasps::Listed(_) => Err("the tool is at none of its listed `grasps`"),
        _ => by_shape,
    }
}

fn grip_of_shape(gripper: &Gripper, body: &Body, tool: &Pose) -> Result<Option<f64>, &'static str> {
    let (point, approach) = (tool.translation.vector, tool * gripper.approach);
    let Grip::Parallel { closing, opening } = gripper.grip else {
        let gap = body.signed_distance(point);
        let descent = gap - body.signed_distance(point + approach * CONTACT_PROBE);
        return if gap.abs() <= GRASP_GRACE && descent >= CONTACT_PROBE * CONTACT_SQUARENESS
            || seals_on_mesh(body, point, approach, tool * gripper.approach.yzx())
        {
            Ok(None)
        } else if gap.abs() > GRASP_GRACE {
            Err("the tool is not at its surface, or on a flat part of its mesh")
        } else {
            Err("the tool is not square to its surface, is near an edge, or is on a part that is too thin")
        };
    };
    let widths = body.parts.iter().filter_map(|part| {
        let (Geometry::Primitive(primitive), local) = (&part.geometry, part.pose.inv_mul(tool)) else { return None };
        pinch_width(*primitive, local.translation.vector, local * closing).filter(|&width| width <= opening)
    });
    let width = widths.reduce(f64::max).or_else(|| mesh_pinch_width(body, point, approach, tool * closing, opening));
    width.map(Some).ok_or("the fingers are not centred on two opposite sides of it, within their opening")
}

/// Whether a mesh is square to the tool at its point, and still near at the rim of a cup about it.
fn seals_on_mesh(body: &Body, point: Vector, approach: Vector, side: Vector) -> bool {
    let probe =
        |offset: Vector, range| body.cast(point + offset * CONTACT_PROBE - approach * GRASP_GRACE, approach, range);
    probe(Vector::zeros(), 2.0 * GRASP_GRACE).is_some_and(|(_, squareness)| squareness >= CONTACT_SQUARENESS)
        && [side, side.cross(&approach)]
            .iter()
            .flat_map(|&rim| [rim, -rim])
            .all(|rim| probe(rim, 3.0 * GRASP_GRACE).is_some())
}

/// Like `pinch_width`, by closing the fingers on the meshes. The wall of a mug is held, however thin it is.
fn mesh_pinch_width(body: &Body, point: Vector, approach: Vector, closing: Vector, opening: f64) -> Option<f64> {
    let close = |point: Vector, direction: Vector| body.cast(point - direction * opening / 2.0, direction, opening);
    let (first, second) = (close(point, closing)?, close(point, -closing)?);
    let is_square = first.1.min(second.1) >= MESH_PINCH_DEGREES.to_radians().cos();
    let is_centred = (first.0 - second.0).abs() <= 2.0 * GRASP_GRACE;
    let side = approach.cross(&closing);
    let is_deep = || {
        [approach, -approach, side, -side].iter().all(|offset| close(point + offset * PINCH_DEPTH, closing).is_some())
    };
    (is_square && is_centred && is_deep()).then_some((opening - first.0 - second.0).max(0.0))
}

/// The distance between the fingers' contacts, if closing along `closing` on `point` is deep, square and centred.
fn pinch_width(primitive: Primitive, point: Vector, closing: Vector) -> Option<f64> {
    let axis = closing.iamax();
    // Flat faces, a cylinder's side and a sphere are each a ball in a subspace: of one, two or three dimensions.
    let (subspace, radius) = match primitive {
        Primitive::Box { half } => (Vector::ith(axis, 1.0), half[axis]),
        Primitive::Cylinder { half_length, .. } if axis == 2 => (Vector::z(), half_length),
        Primitive::Cylinder { radius, .. } => (Vector::new(1.0, 1.0, 0.0), radius),
        Primitive::Capsule { radius, half_length: 0.0 } => (Vector::repeat(1.0), radius),
        Primitive::Capsule { radius, half_length } if axis == 2 => (Vector::repeat(1.0), radius + half_length),
        Primitive::Capsule { half_length, .. } if point.z.abs() > half_length + GRASP_GRACE => return None,
        Primitive::Capsule { radius, .. } => (Vector::new(1.0, 1.0, 0.0), radius),
    };
    let (offset, direction) = (point.component_mul(&subspace), closing.component_mul(&subspace));
    let along = offset.dot(&direction) / direction.norm_squared();
    let is_square = direction.norm() >= PINCH_DEGREES.to_radians().cos();
    let is_centred = along.abs() <= GRASP_GRACE && (offset - direction * along).norm() <= GRASP_GRACE;
    (is_square && is_centred && primitive.signed_distance(point) <= -PINCH_DEPTH)
        .then(|| 2.0 * radius / direction.norm())
}
