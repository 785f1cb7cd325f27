//! What counts as a grasp. `docs/reference/validity.md` states the same rules in words.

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
/// A body that is thinner than this overall may be held with the fingertips. When it lies flat, there may be no room for
/// the tool point to go into it.
pub const SLIM: f64 = 0.025;
/// A sampled grasp goes this many times as deep as the rules ask, so that rounding cannot spoil it.
pub const SURE_DEPTH: f64 = 1.03;
/// How far the fingertips reach past the point that counts in such a grasp.
const TIP_OVERLAP: f64 = 0.001;
/// A contact tool's probe needs a part with this half-thickness, given the gap that the tool may leave.
pub const CONTACT_DEPTH: f64 = 0.0073;

/// Where along the fingers a body is held, from the firmest hold to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pinch {
    /// At the tool point.
    Usual,
    /// As much further out as the fingertips advance while they close.
    Advanced,
    /// With the fingertips.
    Tips,
}

impl RigidBody {
    /// Whether it may be held with the fingertips.
    pub fn is_slim(&self) -> bool {
        self.size().min() < SLIM
    }
}

/// The outside of a slim body of several parts. Fingers may close across more than one of those, as on a pair of pliers.
pub struct Bundle<'a>(&'a RigidBody);

impl<'a> Bundle<'a> {
    /// That of a body, if it is such a one.
    pub fn of(body: &'a RigidBody) -> Option<Self> {
        (body.parts.len() > 1 && body.is_slim()).then_some(Self(body))
    }

    /// Where two fingers that close on a point meet it, each along `closing` from there.
    pub fn sides(&self, point: Vector, closing: Vector, opening: f64) -> Option<[f64; 2]> {
        let side = |way: Vector| Some(opening / 2.0 - self.cast(point + way * opening / 2.0, -way, opening)?);
        Some([-side(-closing)?, side(closing)?])
    }

    /// How far a ray goes before it meets any part, if it does within `range`.
    fn cast(&self, origin: Vector, direction: Vector, range: f64) -> Option<f64> {
        let on_primitives = primitives(self.0).filter_map(|(primitive, pose)| {
            let origin = pose.inverse_transform_point(&origin.into()).coords;
            primitive.cast(origin, pose.inverse_transform_vector(&direction), range)
        });
        on_primitives.chain(self.0.cast(origin, direction, range).map(|(distance, _)| distance)).reduce(f64::min)
    }

    /// The width between the fingers, if they are centred on it, and its sides go on all round with little slope.
    fn pinch_width(&self, point: Vector, approach: Vector, closing: Vector, opening: f64) -> Option<f64> {
        let [low, high] = self.sides(point, closing, opening)?;
        let (side, rise) = (approach.cross(&closing), PINCH_DEPTH * MESH_PINCH_DEGREES.to_radians().tan());
        let is_even = |offset: Vector| {
            let beside = self.sides(point + offset * PINCH_DEPTH, closing, opening);
            beside.is_some_and(|beside| (beside[0] - low).abs().max((beside[1] - high).abs()) <= rise)
        };
        (low.midpoint(high).abs() <= GRASP_GRACE && [approach, -approach, side, -side].into_iter().all(is_even))
            .then_some(high - low)
    }
}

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
    /// fixed, or the body is held further out.
    pub fn pinch_point(&self, width: f64, pinch: Pinch) -> Vector {
        let (Some(fingers), Grip::Parallel { closing, .. }) = (&self.fingers, self.gripper.grip) else {
            return Vector::zeros();
        };
        let advance = match pinch {
            Pinch::Usual => 0.0,
            Pinch::Advanced => fingers.advance_at(width),
            Pinch::Tips => fingers.reach_at(width) - TIP_OVERLAP,
        };
        closing * fingers.middle_at(width + 2.0 * FIXED_JAW_GAP) + self.gripper.approach * advance.max(0.0)
    }

    /// The width between the fingers, if they are centred on two opposite sides of the body.
    fn pinch(&self, body: &RigidBody, tool: &Pose, closing: Vector, opening: f64) -> Result<f64, &'static str> {
        let bundle = Bundle::of(body);
        let about = |point: Vector| {
            let tool = tool * Pose::from(point);
            let widths = body.parts.iter().filter_map(|part| {
                let (Geometry::Primitive(primitive), local) = (&part.geometry, part.pose.inv_mul(&tool)) else {
                    return None;
                };
                pinch_width(*primitive, local.translation.vector, local * closing, || is_thin(body, PINCH_DEPTH))
                    .filter(|&width| width <= opening)
            });
            let on_mesh = || {
                mesh_pinch_width(body, tool.translation.vector, tool * self.gripper.approach, tool * closing, opening)
            };
            let across = || {
                bundle.as_ref()?.pinch_width(
                    tool.translation.vector,
                    tool * self.gripper.approach,
                    tool * closing,
                    opening,
                )
            };
            widths.reduce(f64::max).or_else(on_mesh).or_else(across)
        };
        // The pinch point depends on the width, so each width that the body has along the closing axis is tried.
        let elsewhere = || {
            let moves = self.pinch_point(0.0, Pinch::Advanced) != self.pinch_point(opening, Pinch::Usual);
            let widths = chords(body, *tool, closing, opening).take_while(|_| moves);
            widths
                .flat_map(|width| [Pinch::Usual, Pinch::Advanced].map(|it| self.pinch_point(width, it)))
                .find_map(about)
        };
        let at_tips = || {
            let is_slim = self.fingers.is_some() && body.is_slim();
            let guesses = [0.0, opening / 2.0, opening].into_iter().take_while(|_| is_slim);
            let tips = guesses.map(|width| tool * Pose::from(self.pinch_point(width, Pinch::Tips)));
            let widths = tips.flat_map(|tip| {
                let sides = bundle.as_ref().and_then(|it| it.sides(tip.translation.vector, tip * closing, opening));
                sides.map(|[low, high]| high - low).into_iter().chain(chords(body, tip, closing, opening))
            });
            widths.map(|width| self.pinch_point(width, Pinch::Tips)).find_map(about)
        };
        about(Vector::zeros())
            .or_else(elsewhere)
            .or_else(at_tips)
            .ok_or("the fingers are not centred on two opposite sides of it, within their opening")
    }
}

/// The width of each of a body's primitives along the closing axis, and that of its meshes on the tool point's line.
fn chords(body: &RigidBody, tool: Pose, closing: Vector, opening: f64) -> impl Iterator<Item = f64> {
    let (point, closing) = (tool.translation.vector, tool * closing);
    let primitives = primitives(body)
        .map(move |(primitive, pose)| 2.0 * pinched_ball(primitive, pose.inverse_transform_vector(&closing)).1);
    let cast = move |direction: Vector| Some(body.cast(point - direction * opening, direction, 2.0 * opening)?.0);
    primitives.chain(std::iter::once_with(move || Some(2.0 * opening - cast(closing)? - cast(-closing)?)).flatten())
}

/// Whether none of a body's primitives has a point this deep inside it. The rules then ask for less depth.
fn is_thin(body: &RigidBody, depth: f64) -> bool {
    primitives(body).all(|(primitive, _)| primitive.half_thickness() < SURE_DEPTH * depth)
}

fn primitives(body: &RigidBody) -> impl Iterator<Item = (Primitive, &Pose)> {
    body.parts.iter().filter_map(|part| match part.geometry {
        Geometry::Primitive(primitive) => Some((primitive, &part.pose)),
        _ => None,
    })
}

fn touch(body: &RigidBody, tool: &Pose, approach_axis: Vector) -> Result<(), &'static str> {
    let (point, approach) = (tool.translation.vector, tool * approach_axis);
    let gap = body.signed_distance(point);
    let descent = gap - body.signed_distance(point + approach * CONTACT_PROBE);
    let seals = |(primitive, pose): (Primitive, &Pose)| {
        let local = pose.inv_mul(tool);
        seals_on_sheet(primitive, local.translation.vector, local * approach_axis)
    };
    if gap.abs() <= GRASP_GRACE && descent >= CONTACT_PROBE * CONTACT_SQUARENESS
        || seals_on_mesh(body, point, approach, tool * approach_axis.yzx())
        || is_thin(body, CONTACT_DEPTH) && primitives(body).any(seals)
    {
        Ok(())
    } else if gap.abs() > GRASP_GRACE {
        Err("the tool is not at its surface, or on a flat part of its mesh")
    } else {
        Err("the tool is not square to its surface, is near an edge, or is on a part that is too thin")
    }
}

/// Whether the tool is square to a broad, flat face of a thin primitive, and away from its edges.
fn seals_on_sheet(primitive: Primitive, mut point: Vector, approach: Vector) -> bool {
    let axis = approach.iamax();
    let half = primitive.reach(Vector::ith(axis, 1.0));
    let gap = -std::mem::take(&mut point[axis]) * approach[axis].signum() - half;
    matches!((primitive, axis), (Primitive::Box { .. }, _) | (Primitive::Cylinder { .. }, 2))
        && half <= 2.0 * primitive.half_thickness()
        && approach[axis].abs() >= CONTACT_SQUARENESS
        && gap.abs() <= GRASP_GRACE
        && primitive.core(CONTACT_PROBE).signed_distance(point) <= 0.0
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
fn pinch_width(primitive: Primitive, point: Vector, closing: Vector, is_thin: impl Fn() -> bool) -> Option<f64> {
    let (subspace, radius) = pinched_ball(primitive, closing);
    let is_on_a_cap = matches!(primitive, Primitive::Capsule { half_length, .. }
        if subspace.z == 0.0 && point.z.abs() > half_length + GRASP_GRACE);
    let (offset, direction) = (point.component_mul(&subspace), closing.component_mul(&subspace));
    let along = offset.dot(&direction) / direction.norm_squared();
    let is_square = direction.norm() >= PINCH_DEGREES.to_radians().cos();
    let is_centred = along.abs() <= GRASP_GRACE && (offset - direction * along).norm() <= GRASP_GRACE;
    let is_deep = || {
        primitive.signed_distance(point) <= -PINCH_DEPTH
            || is_thin() && primitive.core(PINCH_DEPTH).signed_distance(point - direction * along) <= 0.0
    };
    (is_square && is_centred && !is_on_a_cap && is_deep()).then(|| 2.0 * radius / direction.norm())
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
