//! What the built-in actions share in reading labels and in explaining failures.

use tampr_plan::{Cause, CauseKind, Event, Label};
use tampr_scene::geometry::Grasps;
use tampr_scene::{Scene, Site, Stroke};

use crate::FailureReason;

/// What follows `name` in a label's arguments, if they begin with it. Names may hold spaces.
pub(super) fn after_name<'a>(arguments: &'a str, name: &str) -> Option<&'a str> {
    arguments.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with(' ')).map(str::trim)
}

/// Checks that a step attaches the body that its label names.
pub(super) fn validate_attach(scene: &Scene, label: &Label) -> Result<(), String> {
    let attached = label.segment.events.iter().find_map(|event| match event {
        Event::Attach { body, .. } => Some(&scene.bodies[*body].name),
        _ => None,
    });
    match attached {
        None => Err("its `action` says that it takes hold of a body, but it attaches none".to_owned()),
        Some(name) if !label.arguments.is_empty() && after_name(label.arguments, name).is_none() => {
            Err(format!("it attaches `{name}`, which is not the body that its `action` names"))
        }
        Some(_) => Ok(()),
    }
}

/// Checks that a step releases the body that its label names. It returns that body, and the rest of the label.
pub(super) fn validate_release<'a>(scene: &Scene, label: &Label<'a>) -> Result<(usize, &'a str), String> {
    let attached = |event: &Event| if let Event::Attach { body, .. } = event { Some(*body) } else { None };
    let released = label.segment.events.iter().find_map(|event| match event {
        Event::Release { gripper, .. } => label
            .segment
            .events
            .iter()
            .find_map(attached)
            .or(label.before.grippers[*gripper].attached.map(|it| it.body)),
        _ => None,
    });
    let body = released.ok_or("its `action` says that it lets a body go, but it releases none")?;
    let name = &scene.bodies[body].name;
    let rest = after_name(label.arguments, name).or(label.arguments.is_empty().then_some(""));
    Ok((body, rest.ok_or_else(|| format!("it releases `{name}`, which is not the body that its `action` names"))?))
}

/// Checks that a step whose label says that it only moves the robot neither attaches nor releases.
pub(super) fn validate_only_moves(label: &Label) -> Result<(), String> {
    match label.segment.events.iter().any(|event| matches!(event, Event::Attach { .. } | Event::Release { .. })) {
        true => Err("its `action` says that it only moves the robot, but it attaches or releases a body".to_owned()),
        false => Ok(()),
    }
}

/// Why the robot could not get hold of a body. Later reasons are taken for there being no path.
pub(super) fn explain_grasp(scene: &Scene, body: usize, reason: FailureReason) -> Cause {
    let name = &scene.bodies[body].name;
    let message = match reason {
        FailureReason::NoGrasp if matches!(scene.bodies[body].grasps, Grasps::Sampled(_)) => {
            format!(
                "the grasp sampler of `{name}` gave no pose of the tool, in the body's frame, at which the gripper holds it"
            )
        }
        FailureReason::NoGrasp if scene.rig().is_parallel() => format!(
            "no grasp of `{name}` was found: the fingers need two opposite sides, nearly parallel and closer than their opening, unless the body lists its `grasps`"
        ),
        FailureReason::NoGrasp => format!(
            "no grasp of `{name}` was found: the tool needs a face that it can be square to, away from the edges, unless the body lists its `grasps`"
        ),
        FailureReason::GraspsObstructed => {
            format!("the gripper hit something at every grasp of `{name}` that was tried")
        }
        FailureReason::Dropped => format!("`{name}` cannot be picked up once {}", tampr_plan::UNKNOWN_POSE),
        FailureReason::OutOfReach => format!("no grasp of `{name}` was found that the robot can reach"),
        FailureReason::Counterweight => format!("`{name}` cannot be lifted, since what it stands on would then topple"),
        FailureReason::TooHeavy => {
            format!(
                "`{name}` is too heavy: the robot's `payload`, or the efforts in its URDF, cannot hold its `mass` there; `ignore_efforts` turns the second limit off"
            )
        }
        _ => format!("no path to `{name}` was found"),
    };
    Cause::new(kind_of(reason), message + stroke_hint(scene, reason, Site::Body(body))).about_body(scene, body)
}

/// What to add to a failure to reach a site, if the scene restricts how the tool comes and goes there.
pub(super) fn stroke_hint(scene: &Scene, reason: FailureReason, site: Site) -> &'static str {
    let is_restricted =
        scene.strokes.iter().any(|(own, strokes)| *own == site && strokes.iter().any(Stroke::is_shaped));
    if is_restricted && kind_of(reason) == CauseKind::OutOfReach {
        " by the `approach` and `retreat` that it is given"
    } else {
        ""
    }
}

pub(super) fn kind_of(reason: FailureReason) -> CauseKind {
    match reason {
        FailureReason::NoGrasp | FailureReason::Dropped => CauseKind::NoGrasp,
        FailureReason::GraspsObstructed | FailureReason::Counterweight => CauseKind::Obstructed,
        FailureReason::OutOfReach | FailureReason::PlaceOutOfReach => CauseKind::OutOfReach,
        FailureReason::NoApproach | FailureReason::NoCarry => CauseKind::NoPath,
        FailureReason::NoRoom => CauseKind::NoRoom,
        FailureReason::TooHeavy => CauseKind::TooHeavy,
    }
}

/// The cause that `what` is beyond the robot's reach, if `excess` is positive.
pub(super) fn beyond_reach(what: &str, excess: f64) -> Option<Cause> {
    let message = || format!("{what} is out of the robot's reach, by {:.0} mm or more", (1e3 * excess).floor());
    (excess > 0.0).then(|| Cause::new(CauseKind::OutOfReach, message()))
}
