//! What counts as a grasp. `docs/formats.md` states the same rules in words.

use tampr_robot::math::{Pose, Vector};

use super::{Grip, Rig};
use crate::geometry::{Geometry, Grasps, Primitive, RigidBody, is_near};

/// How far the tool point may be from where it should be.
pub const GRASP_GRACE: f64 = 0.003;
/// How deep inside a body the middle of a parallel gripper's fingers must be.
pub const PINCH_DEPTH: f64 = 0.004;
/// A contact tool is square, and away from edges, if this much travel along its axis goes nearly as much deeper.
pub const CONTACT_PROBE: f64 = 0.01;
const CONTACT_SQUARENESS: f64 = 0.99;
const PINCH_DEGREES: f64 = 3.0;
/// The facets of a curved mesh are never quite square to the fingers. This is well within rubber's cone of friction.
const MESH_PINCH_DEGREES: f64 = 15.0;
/// How much higher than the point that a finger meets a ridge may be, a little further along it.
const RIDGE_GRACE: f64 = 3e-4;
/// A fixed jaw is kept this far from a body, so that it can come in beside it and leave again.
const FIXED_JAW_GAP: f64 = 0.001;

impl Rig {
    /// How the gripper holds a body when the tool is at `tool` in the body's frame: with the width between its fingers,
    /// if it has any. The error says why it does not hold it.
    pub fn grip(&self, body: &RigidBody, tool: &Pose) -> Result<Option<f64>, &'static str> {
        let by_shape = match self.gripper.grip {
            Grip::Parallel { closing, opening } => self.pinch(body, tool, closing, opening).map(Some),
            Grip::Contact => touch(body, tool, self.gripper.approach).map(|()| None),
        };
        match &body.grasps {
            Grasps::Listed(grasps) if grasps.iter().any(|grasp| is_near(tool, grasp, GRASP_GRACE, PINCH_DEGREES)) => {
                by_shape.or(Ok(None))
            }
            Grasps::Listed(_) => Err("the tool is at none of its listed `grasps`"),
            _ => by_shape,
        }
    }

    /// Where the middle of a body of this width must be in the tool's frame. That is the tool point, unless one jaw is
    /// fixed. If the fingertips advance as they close, it may be `advanced` with them.
    pub fn pinch_point(&self, width: f64, advanced: bool) -> Vector {
        let (Some(fingers), Grip::Parallel { closing, .. }) = (&self.fingers, self.gripper.grip) else {
            return Vector::zeros();
        };
        closing * fingers.middle_at(width + 2.0 * FIXED_JAW_GAP)
            + self.gripper.approach * if advanced { fingers.advance_at(width).max(0.0) } else { 0.0 }
    }

    /// The width between the fingers, if they are centred on two opposite sides of the body.
    fn pinch(&self, body: &RigidBody, tool: &Pose, closing: Vector, opening: f64) -> Result<f64, &'static str> {
        let about = |point: Vector| {
            let tool = tool * Pose::from(point);
            let widths = body.parts.iter().filter_map(|part| {
                let (Geometry::Primitive(primitive), local) = (&part.geometry, part.pose.inv_mul(&tool)) else {
                    return None;
                };
                pinch_width(*primitive, local.translation.vector, local * closing).filter(|&width| width <= opening)
            });
            let on_mesh = || {
                mesh_pinch_width(body, tool.translation.vector, tool * self.gripper.approach, tool * closing, opening)
            };
            widths.reduce(f64::max).or_else(on_mesh)
        };
        // The pinch point depends on the width, so each width that the body has along the closing axis is tried.
        let elsewhere = || {
            let moves = self.pinch_point(0.0, true) != self.pinch_point(opening, false);
            let widths = chords(body, tool, closing, opening).take_while(|_| moves);
            widths.flat_map(|width| [false, true].map(|advanced| self.pinch_point(width, advanced))).find_map(about)
        };
        about(Vector::zeros())
            .or_else(elsewhere)
            .ok_or("the fingers are not centred on two opposite sides of it, within their opening")
    }
}

/// The width of each of a body's primitives along the closing axis, and that of its meshes on the tool point's line.
fn chords(body: &RigidBody, tool: &Pose, closing: Vector, opening: f64) -> impl Iterator<Item = f64> {
    let (point, closing) = (tool.translation.vector, tool * closing);
    let primitives = body.parts.iter().filter_map(move |part| match part.geometry {
        Geometry::Primitive(primitive) => {
            let local = part.pose.inverse_transform_vector(&closing);
            let (_, radius) = pinched_ball(primitive, local);
            Some(2.0 * radius)
        }
        _ => None,
    });
    let cast = move |direction: Vector| Some(body.cast(point - direction * opening, direction, 2.0 * opening)?.0);
    primitives.chain(std::iter::once_with(move || Some(2.0 * opening - cast(closing)? - cast(-closing)?)).flatten())
}

fn touch(body: &RigidBody, tool: &Pose, approach_axis: Vector) -> Result<(), &'static str> {
    let (point, approach) = (tool.translation.vector, tool * approach_axis);
    let gap = body.signed_distance(point);
    let descent = gap - body.signed_distance(point + approach * CONTACT_PROBE);
    if gap.abs() <= GRASP_GRACE && descent >= CONTACT_PROBE * CONTACT_SQUARENESS
        || seals_on_mesh(body, point, approach, tool * approach_axis.yzx())
    {
        Ok(())
    } else if gap.abs() > GRASP_GRACE {
        Err("the tool is not at its surface, or on a flat part of its mesh")
    } else {
        Err("the tool is not square to its surface, is near an edge, or is on a part that is too thin")
    }
}

/// Whether a mesh is square to the tool at its point, and still near at the rim of a cup about it.
fn seals_on_mesh(body: &RigidBody, point: Vector, approach: Vector, side: Vector) -> bool {
    let probe =
        |offset: Vector, range| body.cast(point + offset * CONTACT_PROBE - approach * GRASP_GRACE, approach, range);
    probe(Vector::zeros(), 2.0 * GRASP_GRACE).is_some_and(|(_, squareness)| squareness >= CONTACT_SQUARENESS)
        && [side, side.cross(&approach)]
            .iter()
            .flat_map(|&rim| [rim, -rim])
            .all(|rim| probe(rim, 3.0 * GRASP_GRACE).is_some())
}

/// Like `pinch_width`, by closing the fingers on the meshes. The wall of a mug is held, however thin it is.
fn mesh_pinch_width(body: &RigidBody, point: Vector, approach: Vector, closing: Vector, opening: f64) -> Option<f64> {
    let close = |point: Vector, direction: Vector| body.cast(point - direction * opening / 2.0, direction, opening);
    let (first, second) = (close(point, closing)?, close(point, -closing)?);
    let is_centred = (first.0 - second.0).abs() <= 2.0 * GRASP_GRACE;
    let side = approach.cross(&closing);
    let around = [approach, -approach, side, -side].map(|offset| point + offset * PINCH_DEPTH);
    let is_deep = || around.iter().all(|&point| close(point, closing).is_some());
    // A bar with an odd number of sides has a ridge opposite each face, and a flat finger lies on that just as well.
    let is_ridge = |distance: f64, direction: Vector| {
        around.iter().all(|&point| close(point, direction).is_some_and(|(beside, _)| beside >= distance - RIDGE_GRACE))
    };
    let is_square = match [first.1, second.1].map(|squareness| squareness >= MESH_PINCH_DEGREES.to_radians().cos()) {
        [true, true] => true,
        [true, false] => is_ridge(second.0, -closing),
        [false, true] => is_ridge(first.0, closing),
        [false, false] => false,
    };
    (is_square && is_centred && is_deep()).then_some((opening - first.0 - second.0).max(0.0))
}

/// The distance between the fingers' contacts, if closing along `closing` on `point` is deep, square and centred.
fn pinch_width(primitive: Primitive, point: Vector, closing: Vector) -> Option<f64> {
    let (subspace, radius) = pinched_ball(primitive, closing);
    let is_on_a_cap = matches!(primitive, Primitive::Capsule { half_length, .. }
        if subspace.z == 0.0 && point.z.abs() > half_length + GRASP_GRACE);
    let (offset, direction) = (point.component_mul(&subspace), closing.component_mul(&subspace));
    let along = offset.dot(&direction) / direction.norm_squared();
    let is_square = direction.norm() >= PINCH_DEGREES.to_radians().cos();
    let is_centred = along.abs() <= GRASP_GRACE && (offset - direction * along).norm() <= GRASP_GRACE;
    (is_square && is_centred && !is_on_a_cap && primitive.signed_distance(point) <= -PINCH_DEPTH)
        .then(|| 2.0 * radius / direction.norm())
}

/// Two flat faces, a cylinder's side and a sphere are each a ball in one, two or three of a primitive's axes. This gives
/// the axes, as ones among zeros, and the radius of the ball that fingers closing along `closing` would meet.
fn pinched_ball(primitive: Primitive, closing: Vector) -> (Vector, f64) {
    let axis = closing.iamax();
    match primitive {
        Primitive::Box { half } => (Vector::ith(axis, 1.0), half[axis]),
        Primitive::Cylinder { half_length, .. } if axis == 2 => (Vector::z(), half_length),
        Primitive::Capsule { radius, half_length } if axis == 2 || half_length == 0.0 => {
            (Vector::repeat(1.0), radius + half_length)
        }
        Primitive::Cylinder { radius, .. } | Primitive::Capsule { radius, .. } => (Vector::new(1.0, 1.0, 0.0), radius),
    }
}
