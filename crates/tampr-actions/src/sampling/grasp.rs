//! Draws grasps from the shapes of a body.

use std::f64::consts::TAU;

use nalgebra::{Point3, Rotation3, UnitQuaternion};
use rand::RngExt;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::geometry::{Geometry, Grasps, Mesh, Primitive, RigidBody, way_up};
use tampr_scene::{
    Axis, Bundle, CONTACT_DEPTH, CONTACT_PROBE, GRASP_GRACE, Grip, PINCH_DEPTH, Part, Pinch, Rig, SLIM, SURE_DEPTH,
};
use tampr_search::Rng;

use super::heading;

/// The share of angles that are whole quarter turns, since furniture and goods are mostly square.
pub const SQUARE_SHARE: f64 = 0.7;
/// Grasps that approach from further below than this sine are drawn only now and then.
const UPWARD_LIMIT: f64 = 0.2;
const UPWARD_SHARE: f64 = 0.05;
/// How far past the near surface the fingers reach at most, as a share of their opening.
const FINGER_DEPTH: f64 = 0.4;
/// The gap between a contact tool and the surface, and the widest gap, which a thin body needs.
const CONTACT_GAP: [f64; 2] = [0.001, 0.0028];
const EDGE_SHARE: f64 = 0.2;
const CONTACT_BORDER: f64 = 0.016;
/// The share of grasps with the fingertips, if a body is too low for the tool point to go into it from above.
const TIP_SHARE: f64 = 0.8;
/// What the fingertips need above a table, in metres.
const TIP_ROOM: f64 = 0.002;
/// How far inverse kinematics may leave the tool from a grasp, in metres.
const PLAY: f64 = 1e-4;
/// Two sides of a mesh whose normals have this cosine or more are pinched alike. Others are a face and a ridge.
const TAPER: f64 = 0.866;

/// Where the tool point is, which way it faces, and a direction at right angles to that.
struct Hold {
    point: Vector,
    approach: Vector,
    side: Vector,
    /// The distance between the fingers' contacts.
    width: f64,
}

/// Tries to draw a valid grasp of `body` at `pose`, as the body's pose in the tool's frame. The body is held no
/// further out along the fingers than `furthest`, unless it is too low for anything but the fingertips.
pub(crate) fn draw(rig: &Rig, body: &RigidBody, pose: &Pose, furthest: Pinch, rng: &mut Rng) -> Option<Pose> {
    let tool = match &body.grasps {
        Grasps::Listed(grasps) => return Some(grasps[rng.random_range(0..grasps.len())].inverse()),
        Grasps::Sampled(sampler) => {
            sampler(rng.random()).filter(|tool| tool.to_matrix().iter().all(|entry| entry.is_finite()))?
        }
        Grasps::FromShape => from_shape(rig, body, pose, furthest, rng)?,
    };
    // On a part that is only just thick enough, the least error of inverse kinematics would spoil a grasp.
    let is_marginal = |part: &Part| matches!(part.geometry, Geometry::Primitive(it) if (it.half_thickness() - PINCH_DEPTH).abs() < 2.0 * PLAY);
    let shifts = (0..6).map(|axis| Pose::from(Axis::unit(axis) * PLAY) * tool);
    let shifts = shifts.take_while(|_| rig.is_parallel() && body.parts.iter().any(is_marginal));
    [tool].into_iter().chain(shifts).all(|tool| rig.grip(body, &tool).is_ok()).then(|| tool.inverse())
}

/// A likely pose of the tool in the body's frame.
fn from_shape(rig: &Rig, body: &RigidBody, pose: &Pose, furthest: Pinch, rng: &mut Rng) -> Option<Pose> {
    let part = &body.parts[rng.random_range(0..body.parts.len())];
    let (gripper, placed) = (&rig.gripper, pose * part.pose);
    let kind = pinch_kind(rig, body, pose, furthest, rng);
    let (hold, tool_side) = match (gripper.grip, &part.geometry) {
        (Grip::Parallel { closing, opening }, Geometry::Primitive(primitive)) => {
            let hold = pinch(*primitive, opening, kind, rng)?;
            match Bundle::of(body).filter(|_| rng.random()) {
                Some(bundle) => (widened(hold, (&bundle, &part.pose), opening)?, closing),
                None => (hold, closing),
            }
        }
        (Grip::Parallel { closing, opening }, Geometry::Mesh(mesh)) => {
            (pinch_mesh(mesh, way_up(&placed), opening, kind, rng)?, closing)
        }
        (Grip::Contact, Geometry::Primitive(primitive)) => (touch(*primitive, rng), gripper.approach.yzx()),
        (Grip::Contact, Geometry::Mesh(mesh)) => (touch_mesh(mesh, rng)?, gripper.approach.yzx()),
        (_, Geometry::Cloud(_)) => return None,
    };
    if (placed * hold.approach).z > UPWARD_LIMIT && !rng.random_bool(UPWARD_SHARE) {
        return None;
    }
    let basis =
        |approach: Vector, side: Vector| Rotation3::from_basis_unchecked(&[approach, side, approach.cross(&side)]);
    let rotation = basis(hold.approach, hold.side) * basis(gripper.approach, tool_side).inverse();
    let mut tool = placed * Pose::from_parts(hold.point.into(), rotation.into());
    tool.translation.vector -= tool.rotation * rig.pinch_point(hold.width, kind);
    // A tool that cannot tilt or rise takes the nearest pose that it can, which may no longer be a grasp.
    if let Some(level) = rig.range.level {
        let pointer = if (level * gripper.approach).z.abs() < 0.9 { gripper.approach } else { tool_side };
        let turn = heading(tool * pointer) - heading(level * pointer);
        tool.rotation = UnitQuaternion::from_axis_angle(&Vector::z_axis(), turn) * level;
    }
    tool.translation.z = rig.range.height.unwrap_or(tool.translation.z);
    Some(pose.inv_mul(&tool))
}

/// Where along the fingers to hold a body. The fingertips are only for a slim one.
fn pinch_kind(rig: &Rig, body: &RigidBody, pose: &Pose, furthest: Pinch, rng: &mut Rng) -> Pinch {
    let usual = furthest.min(Pinch::Advanced);
    let Some(fingers) = rig.fingers.as_ref().filter(|_| body.is_slim()) else { return usual };
    let [bottom, top] = body.heights(pose);
    // Long fingers can still get the tool point into a thicker body by leaning, which holds better.
    let is_low = top - bottom < (fingers.reach_at(0.0) + PINCH_DEPTH + TIP_ROOM).min(4.0 * PINCH_DEPTH);
    // A tall body, such as a tube in a rack, always has room for more than the fingertips.
    let is_last_resort = furthest == Pinch::Tips && top - bottom < SLIM;
    if (is_low || is_last_resort) && rng.random_bool(TIP_SHARE) { Pinch::Tips } else { usual }
}

/// How far past the near surface the point between the fingers goes at most.
fn finger_depth(opening: f64, kind: Pinch, rng: &mut Rng) -> f64 {
    let share = rng.random_range(0.4..1.0);
    if kind == Pinch::Tips { PINCH_DEPTH * (0.85 + share / 2.0) } else { share * FINGER_DEPTH * opening }
}

fn pinch(primitive: Primitive, opening: f64, kind: Pinch, rng: &mut Rng) -> Option<Hold> {
    let unit = |axis: usize| Vector::ith(axis, 1.0);
    // The closing direction, a direction at right angles to it, and how far the tool point may be from the centre.
    let (closing, zero, room) = match primitive {
        Primitive::Box { half } => {
            let axis = rng.random_range(0..3);
            (unit(axis), unit((axis + 1) % 3), half - unit(axis) * half[axis])
        }
        Primitive::Cylinder { radius, .. } if rng.random_bool(0.25) => {
            (Vector::z(), radial(rng), Vector::new(radius, radius, 0.0))
        }
        Primitive::Cylinder { half_length, .. } | Primitive::Capsule { half_length, .. } => {
            (radial(rng), Vector::z(), Vector::z() * half_length)
        }
    };
    if 2.0 * primitive.reach(closing) >= opening {
        return None;
    }
    // A flat body leaves the fingers little room above what it lies on.
    let border =
        |half: f64| PINCH_DEPTH * if half < 3.0 * PINCH_DEPTH || kind == Pinch::Tips { SURE_DEPTH } else { 1.5 };
    let room = room.map(|half| (half - border(half)).max(0.0));
    let approach = turned(zero, closing, angle(rng));
    let mut point = room.map(|half| half * centred(rng));
    // Slide back towards the hand, until the fingers are long enough.
    let depth = finger_depth(opening, kind, rng);
    for _ in 0..16 {
        let inside = -primitive.signed_distance(point - approach * depth);
        let further = (point - approach * inside.max(depth / 4.0)).inf(&room).sup(&-room);
        if inside <= 1e-3 || (further - point).norm_squared() < 1e-8 {
            break;
        }
        point = further;
    }
    // The fingers reach past their middle, so they can take a pen off a table only by holding it above its axis.
    if let Primitive::Cylinder { radius, .. } | Primitive::Capsule { radius, .. } = primitive
        && radius < 3.0 * PINCH_DEPTH
        && closing.z == 0.0
    {
        let rise = (radius - SURE_DEPTH * PINCH_DEPTH).clamp(0.0, 0.95 * GRASP_GRACE);
        point -= approach.xy().push(0.0) * rise;
    }
    Some(Hold { point, approach, side: closing * sign(rng), width: 2.0 * primitive.reach(closing) })
}

/// A hold of one part, which is at `pose` in its body, moved and turned to take in the parts beside that.
fn widened(hold: Hold, (bundle, pose): (&Bundle, &Pose), opening: f64) -> Option<Hold> {
    let sides =
        |point: Vector, closing: Vector| bundle.sides((pose * Point3::from(point)).coords, pose * closing, opening);
    let along = hold.approach.cross(&hold.side);
    let middle = |offset: f64| sides(hold.point + along * offset, hold.side).map(|[low, high]| low.midpoint(high));
    let slope = (middle(PINCH_DEPTH)? - middle(-PINCH_DEPTH)?) / (2.0 * PINCH_DEPTH);
    let side = (hold.side - along * slope).normalize();
    let [low, high] = sides(hold.point, side)?;
    Some(Hold { point: hold.point + side * low.midpoint(high), side, width: high - low, ..hold })
}

fn touch(primitive: Primitive, rng: &mut Rng) -> Hold {
    let (normal, zero, room) = match primitive {
        Primitive::Box { half } => {
            let axis = rng.random_range(0..3);
            (Vector::ith(axis, sign(rng)), Vector::ith((axis + 1) % 3, 1.0), half - Vector::ith(axis, half[axis]))
        }
        Primitive::Cylinder { radius, .. } if rng.random_bool(0.5) => {
            (Vector::z() * sign(rng), radial(rng), Vector::new(radius, radius, 0.0) * 0.7)
        }
        Primitive::Capsule { half_length, .. } if half_length == 0.0 || rng.random_bool(0.3) => {
            let level = radial(rng);
            let tilt = if half_length == 0.0 { angle(rng) } else { (0.0, sign(rng)) };
            (turned(Vector::z(), level, tilt), level, Vector::zeros())
        }
        Primitive::Cylinder { half_length, .. } | Primitive::Capsule { half_length, .. } => {
            (radial(rng), Vector::z(), Vector::z() * half_length)
        }
    };
    let depth = primitive.reach(normal);
    let wanted = if depth < CONTACT_DEPTH { 0.0 } else { 1.01 * CONTACT_PROBE - depth };
    let gap = wanted.clamp(CONTACT_GAP[0], CONTACT_GAP[1]);
    // A load hangs best from the middle of a face, but beside a wall only the far edge may be within reach.
    let spread = if rng.random_bool(EDGE_SHARE) { 4.0 } else { rng.random::<f64>().powi(2) };
    let point = room.map(|half| (half - CONTACT_BORDER).max(0.0) * (spread * centred(rng)).clamp(-1.0, 1.0))
        + normal * (depth + gap);
    Hold { point, approach: -normal, side: turned(zero, normal, angle(rng)), width: 0.0 }
}

/// Midway between a point of the surface and the one opposite it. `up` is in the mesh's frame.
fn pinch_mesh(mesh: &Mesh, up: Vector, opening: f64, kind: Pinch, rng: &mut Rng) -> Option<Hold> {
    const PAST_THE_SURFACE: f64 = 1e-6;
    let (point, normal) = mesh.point(rng.random())?;
    let (surface, inward) = (mesh.surface(), normal * sign(rng));
    let (mut width, facing) = surface.cast(point + inward * PAST_THE_SURFACE, inward, opening).unwrap_or_default();
    // Fingers that are square to one side of a tapered cup would meet the other side with an edge.
    let closing = if -facing.dot(&inward) >= TAPER { (inward - facing).normalize() } else { inward };
    let approach = match (up - closing * up.dot(&closing)).try_normalize(0.1) {
        Some(zero) => turned(zero, closing, angle(rng)),
        None => across(closing, rng),
    };
    let mut point = point + inward * width / 2.0;
    // Half of the grasps slide back towards the hand. The others stay, since the mesh may end sooner there.
    if rng.random() {
        let sunk = point.dot(&approach) - surface.span(approach)[0];
        point -= approach * (sunk - finger_depth(opening, kind, rng)).max(0.0);
    }
    let side = |way: Vector| Some(opening / 2.0 - surface.cast(point - way * opening / 2.0, way, opening)?.0);
    if let Some((behind, ahead)) = side(closing).zip(side(-closing)).filter(|(behind, ahead)| behind + ahead >= 0.0) {
        (point, width) = (point + closing * (ahead - behind) / 2.0, behind + ahead);
    }
    Some(Hold { point, approach, side: closing, width })
}

/// Either side of the surface may be its outside. The gripper's own collisions rule the other out.
fn touch_mesh(mesh: &Mesh, rng: &mut Rng) -> Option<Hold> {
    let (point, normal) = mesh.point(rng.random())?;
    let approach = normal * sign(rng);
    Some(Hold { point: point - approach * CONTACT_GAP[0], approach, side: across(approach, rng), width: 0.0 })
}

/// A unit direction at right angles to another.
fn across(direction: Vector, rng: &mut Rng) -> Vector {
    turned(direction.cross(&Vector::ith(direction.iamin(), 1.0)).normalize(), direction, angle(rng))
}

/// `direction` must be at right angles to the unit `axis`.
fn turned(direction: Vector, axis: Vector, (sine, cosine): (f64, f64)) -> Vector {
    direction * cosine + axis.cross(&direction) * sine
}

/// The sine and cosine of an angle.
fn angle(rng: &mut Rng) -> (f64, f64) {
    if rng.random_bool(SQUARE_SHARE) {
        [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)][rng.random_range(0..4)]
    } else {
        rng.random_range(0.0..TAU).sin_cos()
    }
}

fn radial(rng: &mut Rng) -> Vector {
    turned(Vector::x(), Vector::z(), rng.random_range(0.0..TAU).sin_cos())
}

fn sign(rng: &mut Rng) -> f64 {
    if rng.random() { 1.0 } else { -1.0 }
}

/// Between -1 and 1, and most often near 0.
fn centred(rng: &mut Rng) -> f64 {
    rng.random::<f64>() - rng.random::<f64>()
}
