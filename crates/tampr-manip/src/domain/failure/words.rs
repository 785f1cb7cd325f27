//! Failures in words.

use tampr_robot::math::Vector;

use crate::robot::Grip;
use crate::rules::{is_in, rests_on};
use crate::scene::{Atom, Goal};
use crate::witness::{Destination, Snag, Task};
use crate::{Cause, Scene};

/// A cause that is about a task's body and destination.
pub(super) fn about(scene: &Scene, task: Task, message: String) -> Cause {
    let region = match task {
        Task::Put(_, Destination::Region(region)) | Task::Enter(region) | Task::Leave(region) => {
            Some(&scene.regions[region])
        }
        _ => None,
    };
    let position = match task {
        Task::Put(_, Destination::Pose(pose)) | Task::Reach(pose) => Some(scene.poses[pose].1.translation.vector),
        _ => region
            .map(|region| region.position)
            .or(task.body().map(|body| scene.bodies[body].position))
            .map(Vector::from),
    };
    Cause {
        message,
        bodies: task.body().map(|body| scene.bodies[body].name.clone()).into_iter().collect(),
        region: region.map(|region| region.name.clone()),
        position: position.map(|position| (position + scene.rig.robot.origin).into()),
    }
}

/// Where a task leads, such as "in `tray`".
pub(super) fn place(scene: &Scene, task: Task) -> String {
    match task {
        Task::Put(_, Destination::Region(region)) | Task::Enter(region) => {
            format!("in `{}`", scene.regions[region].name)
        }
        Task::Leave(region) => format!("outside `{}`", scene.regions[region].name),
        Task::Put(_, Destination::Body(below)) => format!("on `{}`", scene.bodies[below].name),
        Task::Put(_, Destination::Pose(pose)) | Task::Reach(pose) => format!("at `{}`", scene.poses[pose].0),
        Task::Assume(posture) => format!("at `{}`", scene.postures[posture].0),
        _ => "out of the way".to_owned(),
    }
}

/// What sampling did not find, and the `obstacles` that it would have had to pass through.
pub(super) fn failure(scene: &Scene, task: Task, snag: Snag, obstacles: &[usize]) -> Cause {
    let place = place(scene, task);
    let mut message = match (task, task.body().map(|body| &scene.bodies[body].name), snag) {
        (Task::Act(rule), ..) => format!("{} would make a body appear where something is", scene.rules[rule].name),
        (_, None, Snag::NoRoom | Snag::GraspsObstructed) => format!("no room was found for the robot {place}"),
        (_, None, Snag::OutOfReach) => format!("no way was found to have the tool {place}"),
        (_, None, _) => format!("no route was found to a place {place}"),
        (_, Some(body), Snag::NoGrasp) if matches!(scene.rig.gripper.grip, Grip::Contact) => {
            format!(
                "no grasp of `{body}` was found: the tool needs a face that it can be square to, 2 cm across on a part 14 mm thick, unless the body lists its `grasps`"
            )
        }
        (Task::Put(index, Destination::Pose(pose)), Some(body), Snag::NoRoom) if !can_rest(scene, index, pose) => {
            format!("`{body}` {place} would rest neither in a region nor, with its origin over it, on a stackable body")
        }
        (_, Some(body), Snag::NoGrasp) => {
            format!(
                "no grasp of `{body}` was found: the fingers need two opposite sides, over 8 mm apart and less than their opening, unless the body lists its `grasps`"
            )
        }
        (_, Some(body), Snag::GraspsObstructed) => {
            format!("the gripper hit something at every grasp of `{body}` that was tried")
        }
        (_, Some(body), Snag::OutOfReach) => format!("no grasp of `{body}` was found that the robot can reach"),
        (_, Some(body), Snag::NoApproach) => format!("no path to `{body}` was found"),
        (_, Some(body), Snag::NoRoom) => format!("no room was found for `{body}` {place}"),
        (_, Some(body), Snag::PlaceOutOfReach) => {
            format!("no place for `{body}` {place} was found that the robot can reach")
        }
        (_, Some(body), Snag::NoCarry) => format!("no path was found to carry `{body}` to a place {place}"),
    };
    let names: Vec<String> = obstacles.iter().map(|&body| scene.bodies[body].name.clone()).collect();
    match names.len() {
        0 => {}
        count => {
            message +=
                &format!(", since `{}` {} in the way", names.join("` and `"), if count == 1 { "is" } else { "are" })
        }
    }
    let mut cause = about(scene, super::culprit(task, snag), message);
    cause.bodies.extend(names);
    cause
}

/// Whether a body at a named pose has a support, with each other body where it starts or at any pose of the goal's.
fn can_rest(scene: &Scene, body: usize, pose: usize) -> bool {
    let (Scene { bodies, regions, poses, .. }, pose) = (scene, &scene.poses[pose].1);
    let posed = scene.goal.literals().into_iter().filter_map(|literal| match literal {
        (Atom::At { body, pose }, true) => Some((body, poses[pose].1)),
        _ => None,
    });
    let mut others = scene.start_poses().into_iter().enumerate().chain(posed).filter(|&(other, _)| other != body);
    regions.iter().any(|region| is_in(&bodies[body], pose, region))
        || others.any(|(other, at)| bodies[other].is_stackable && rests_on(&bodies[body], pose, &bodies[other], &at))
}

/// A part of the goal that no actions lead to.
pub(super) fn unreachable(scene: &Scene, part: &Goal) -> Cause {
    let message = part.literals().into_iter().find_map(|literal| match literal {
        (Atom::On { body, below }, true) if body == below => {
            Some(format!("`{}` cannot be on itself", scene.bodies[body].name))
        }
        (Atom::On { below, .. }, true) if !scene.bodies[below].is_stackable => {
            Some(format!("`{}` is not `stackable`", scene.bodies[below].name))
        }
        _ => None,
    });
    let fallback = || match *part == Goal::constant(false) {
        true => {
            "it needs a fact that is false and that no action changes, or a thing of a type that has none".to_owned()
        }
        false => format!("no actions lead to {}", part.text(scene)),
    };
    Cause { message: message.unwrap_or_else(fallback), ..Cause::default() }
}
