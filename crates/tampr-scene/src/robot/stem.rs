//! Slim rods that join a tool point to the robot, where the URDF has no shapes for the tool.
//!
//! Without them the tool could reach through a wall. They stop short of whatever the tool grasps.

use nalgebra::UnitQuaternion;
use tampr_collision::Form;
use tampr_robot::math::{Pose, Vector, pose};
use tampr_robot::{JointKind, Model, Part, Shape};

use super::{Grip, Gripper};

/// The link that holds the rods is named after the gripper's link, with this added.
pub(super) const SUFFIX: &str = " (stem)";
const RADIUS: f64 = 0.003;
/// The rods' axes end this far from the tool point. That leaves 5 mm free, and a contact grasp may be 3 mm too deep.
const SETBACK: f64 = 0.008;
/// The halvings that find where a rod meets the hand.
const HALVINGS: usize = 16;

/// The rods for a gripper on `link`, in that link's frame, unless the hand's own shapes reach the tool point.
/// A contact tool gets a stem, and a parallel one gets a fork that is as wide as its opening.
pub(super) fn parts(
    model: &Model,
    robot: &tampr_collision::Robot,
    start: &[f64],
    gripper: &Gripper,
    link: usize,
) -> Option<Vec<Part>> {
    gripper.validate().ok()?;
    let mounting = robot.kinematics().link(link);
    let (hand, link_pose) = (robot.links_from(mounting.frame, start), robot.kinematics().pose(start, &mounting));
    let meets_hand = |part: Part| Form::of_parts(&[part]).at(&link_pose).is_within(&hand, 0.0);
    let tool = pose(gripper.position, gripper.rpy);
    let (point, approach) = (tool.translation.vector, tool * gripper.approach);
    // From the tool point to just outside one finger.
    let side = match gripper.grip {
        Grip::Parallel { closing, opening } => tool * closing * (opening / 2.0 + RADIUS),
        Grip::Contact => Vector::zeros(),
    };
    if meets_hand(Part { shape: Shape::Sphere(side.norm() + SETBACK + RADIUS), pose: point.into() }) {
        return None;
    }

    // A body between fingers may extend half of the opening towards the hand.
    let (tip, root) = (point - approach * SETBACK, point - approach * (SETBACK + side.norm()));
    let origins = origins_above(model, link);
    let length = origins.iter().map(|origin| (origin - root).norm()).fold(0.0, f64::max);
    let straight_back = root - approach * length;
    let corners: Vec<Vector> = match meets_hand(rod(root, straight_back)) {
        true => vec![straight_back],
        false => origins.into_iter().filter(|origin| (root - origin).dot(&approach) > -RADIUS).collect(),
    };
    corners.first()?;
    let (mut rods, mut from) = (Vec::new(), root);
    if matches!(gripper.grip, Grip::Parallel { .. }) {
        rods.extend([rod(root - side, root + side), rod(root - side, tip - side), rod(root + side, tip + side)]);
    }
    for to in corners {
        if meets_hand(rod(from, to)) {
            let shorten = |[short, long]: [f64; 2], _| {
                let middle = (short + long) / 2.0;
                if meets_hand(rod(from, from.lerp(&to, middle))) { [short, middle] } else { [middle, long] }
            };
            let [_, share] = (0..HALVINGS).fold([0.0, 1.0], shorten);
            rods.push(rod(from, from.lerp(&to, share)));
            break;
        }
        rods.push(rod(from, to));
        from = to;
    }
    Some(rods)
}

/// The origin of a link and of each link that it is fixed to, up to the first with shapes, in the first link's frame.
fn origins_above(model: &Model, link: usize) -> Vec<Vector> {
    let chain = std::iter::successors(Some((link, Pose::identity())), |&(link, pose)| {
        let joint = &model.joints()[link.checked_sub(1)?];
        let goes_on = joint.kind == JointKind::Fixed && model.links()[link].parts.is_empty();
        goes_on.then(|| (joint.parent, pose * joint.origin.inverse()))
    });
    chain.map(|(_, pose)| pose.translation.vector).collect()
}

fn rod(from: Vector, to: Vector) -> Part {
    // There is no rotation between opposite directions, and a capsule is the same either way up.
    let rotation = UnitQuaternion::rotation_between(&Vector::z(), &(to - from)).unwrap_or_default();
    Part {
        shape: Shape::Capsule { radius: RADIUS, length: (to - from).norm() },
        pose: Pose::from_parts(from.lerp(&to, 0.5).into(), rotation),
    }
}
