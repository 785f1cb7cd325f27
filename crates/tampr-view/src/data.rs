//! The JSON that the page reads. `page/replay.d.ts` gives its types.

use serde_json::{Value, json};
use tampr_motion::TimedPoint;
use tampr_robot::math::{Pose, Vector};

use crate::drawables::{Drawables, Piece, Solid};
use crate::links::Joint;
use crate::palette;
use crate::replay::{Replay, Verdict};
use crate::trace::{Parent, Placement};
use crate::viewpoint::Viewpoint;

/// `also` are more points that the opening view must hold.
pub(crate) fn replay(
    title: &str,
    replay: &Replay,
    drawables: &Drawables,
    planning_time: f64,
    also: &[Vector],
) -> Value {
    let Replay { scene, robot, trace, .. } = replay;
    let (view, links) = (Viewpoint::new(replay, drawables, also), &robot.links);
    json!({
        "title": title,
        "verdict": match replay.verdict {
            Verdict::NoPlanGiven => "scene",
            Verdict::Colliding => "colliding",
            Verdict::Valid => "valid",
            Verdict::Invalid => "invalid",
            Verdict::Unsolved => "unsolved",
            Verdict::Reached => "reached",
            Verdict::Failed => "failed",
        },
        "planningTime": planning_time,
        "origin": numbers(&scene.robot().origin),
        "view": {
            "azimuth": view.azimuth,
            "elevation": view.elevation,
            "subject": list(&view.subject, |_, point| numbers(point)),
            "ground": view.ground,
        },
        "meshes": drawables.meshes.packed,
        "links": list(links, |index, link| json!({
            "name": link.name,
            "parent": link.parent,
            "pose": pose(&link.parent.map_or(link.pose, |parent| links[parent].pose.inv_mul(&link.pose))),
            "joint": link.joint.map(joint),
            "pieces": list(&drawables.links[index], piece),
            "shapes": drawables.shapes[index].as_ref().map(|shapes| list(shapes, piece)),
        })),
        "tools": list(&robot.tools, |_, (link, tool)| json!({ "link": link, "pose": pose(tool) })),
        "arms": list(&scene.arms, |_, arm| arm.name.as_str().into()),
        "bases": if robot.is_mobile { &robot.bases[..] } else { &[] },
        "poses": list(&scene.poses, |_, (name, it)| json!({ "name": name, "pose": pose(it) })),
        "bodies": list(&scene.bodies, |index, _| body(replay, drawables, index)),
        "regions": list(&scene.regions, |index, region| {
            let is_wanted = replay.goal.iter().any(|part| part.regions.contains(&index));
            json!({
                "name": region.name,
                "isWanted": is_wanted,
                "parent": region.frame,
                "pose": pose(&region.local),
                "size": numbers(&region.size),
                "color": region.color.unwrap_or(palette::of_region(is_wanted)),
            })
        }),
        "goal": list(&replay.goal, |index, it| json!({ "text": it.text, "changes": numbers(&trace.goal_changes[index]) })),
        "steps": list(&trace.steps, |_, it| json!({
            "action": it.action,
            "reason": it.reason.as_deref().unwrap_or_default(),
            "arms": it.arms,
            "span": numbers(&[it.start, it.span[1]]),
            "body": it.body,
        })),
        "motion": list(&trace.motion.points, timed_point),
        "tracks": list(&trace.tracks, |_, track| list(track, |_, key| numbers(key))),
        "placements": list(&trace.placements, |_, it| placement(replay, it)),
        "findings": list(&replay.findings, |_, it| json!({
            "message": it.message,
            "time": number(it.time),
            "bodies": it.bodies,
            "links": it.links,
            "regions": it.regions,
            "step": it.step,
            "position": it.mark.as_ref().map(|(position, _)| numbers(position)),
            "mark": it.mark.map_or("", |(_, words)| words),
        })),
    })
}

fn body(Replay { scene, trace, .. }: &Replay, drawables: &Drawables, index: usize) -> Value {
    let mut body = json!({
        "name": scene.bodies[index].name,
        "isMovable": index < scene.movable_count,
        "absences": numbers(&trace.absences[index]),
        "isWanted": drawables.is_wanted[index],
        "pose": pose(&scene.bodies[index].pose),
        "pieces": list(&drawables.bodies[index], piece),
    });
    if let Some(index) = scene.joint_of(index) {
        body["pose"] = pose(&scene.joints[index].origin);
        body["parent"] = scene.joints[index].parent.map(|parent| scene.joints[parent].body).into();
        body["joint"] = joint(Joint::of_body(scene, index));
    }
    body
}

fn joint(Joint { channel, zero, rate, slides }: Joint) -> Value {
    json!({ "channel": channel, "zero": number(zero), "rate": numbers(&rate), "slides": slides })
}

fn timed_point(_: usize, point: &TimedPoint) -> Value {
    let lists = [&point.positions, &point.velocities, &point.accelerations].into_iter().filter(|it| !it.is_empty());
    [number(point.time).into()].into_iter().chain(lists.map(numbers)).collect::<Vec<Value>>().into()
}

fn placement(replay: &Replay, placement: &Placement) -> Value {
    let mut value = json!({ "time": number(placement.time), "body": placement.body, "pose": pose(&placement.pose) });
    match placement.parent {
        Parent::World => {}
        Parent::Tool(gripper) => {
            let (link, tool) = replay.robot.tools[gripper];
            (value["link"], value["pose"]) = (link.into(), pose(&(tool * placement.pose)));
        }
        Parent::Body(body) => value["carrier"] = body.into(),
    }
    if let Some(fall) = &placement.fall {
        value["fall"] = numbers(fall);
    }
    value
}

fn piece(_: usize, piece: &Piece) -> Value {
    let solid: Value = match piece.solid {
        Solid::Box => "box".into(),
        Solid::Cylinder => "cylinder".into(),
        Solid::Sphere => "sphere".into(),
        Solid::Mesh(index) => index.into(),
    };
    json!({ "solid": solid, "pose": pose(&piece.pose), "size": numbers(&piece.size), "color": numbers(&piece.color) })
}

pub(crate) fn list<T>(items: &[T], value: impl Fn(usize, &T) -> Value) -> Value {
    items.iter().enumerate().map(|(index, item)| value(index, item)).collect()
}

/// A position, then a quaternion with its real part last.
pub(crate) fn pose(pose: &Pose) -> Value {
    numbers(pose.translation.vector.iter().chain(&pose.rotation.coords))
}

pub(crate) fn numbers<'a>(values: impl IntoIterator<Item = &'a f64>) -> Value {
    values.into_iter().map(|&value| number(value)).collect()
}

/// More digits would only make the page larger.
pub(crate) fn number(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}
