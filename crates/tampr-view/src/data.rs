//! The JSON that the page reads. `page/replay.d.ts` gives its types.

use serde_json::{Value, json};
use tampr_manip::Plan;
use tampr_manip::storyboard::{Storyboard, Verdict};
use tampr_robot::math::Pose;

use crate::palette;
use crate::stage::{Piece, Solid, Stage};
use crate::viewpoint::Viewpoint;

pub(crate) fn replay(title: &str, board: &Storyboard, stage: &Stage, plan: Option<&Plan>) -> Value {
    let view = Viewpoint::new(board, stage);
    json!({
        "title": title,
        "verdict": match board.verdict {
            Verdict::NoPlanGiven => "scene",
            Verdict::Valid => "valid",
            Verdict::Invalid => "invalid",
            Verdict::Unsolved => "unsolved",
        },
        "planningTime": plan.map_or(0.0, |plan| plan.stats.seconds),
        "origin": numbers(&board.origin),
        "view": {
            "azimuth": view.azimuth,
            "elevation": view.elevation,
            "subject": list(&view.subject, |_, point| numbers(point)),
            "ground": view.ground,
        },
        "meshes": stage.meshes.packed,
        "links": list(&board.links, |index, link| json!({
            "name": link.name,
            "parent": link.parent,
            "pose": pose(&link.parent.map_or(link.pose, |parent| board.links[parent].pose.inv_mul(&link.pose))),
            "drive": link.drive.map(|it| json!({ "channel": it.channel, "rate": numbers(&it.rate), "slides": it.slides })),
            "pieces": list(&stage.links[index], piece),
        })),
        "tool": { "link": board.tool.0, "pose": pose(&board.tool.1) },
        "bodies": list(&board.bodies, |index, body| json!({
            "name": body.name,
            "isMovable": body.is_movable,
            "absences": numbers(&body.absences),
            "isWanted": stage.is_wanted[index],
            "pose": pose(&body.pose),
            "pieces": list(&stage.bodies[index], piece),
        })),
        "regions": list(&board.regions, |index, region| {
            let is_wanted = board.goal.iter().any(|condition| condition.regions.contains(&index));
            json!({
                "name": region.name,
                "isWanted": is_wanted,
                "pose": pose(&region.pose),
                "size": numbers(&region.size),
                "color": region.color.unwrap_or(palette::of_region(is_wanted)),
            })
        }),
        "goal": list(&board.goal, |_, it| json!({ "text": it.text, "changes": numbers(&it.changes) })),
        "steps": list(&board.clips, |_, it| json!({ "action": it.action, "span": numbers(&it.span), "body": it.body })),
        "motion": list(&board.motion.points, |_, it| {
            json!([number(it.time), numbers(&it.positions), numbers(&it.velocities)])
        }),
        "handovers": list(&board.handovers, |_, it| {
            json!({ "time": number(it.time), "body": it.body, "link": it.link, "pose": pose(&it.pose) })
        }),
        "findings": list(&board.findings, |_, it| json!({
            "message": it.message,
            "time": number(it.time),
            "bodies": it.bodies,
            "links": it.links,
            "regions": it.regions,
            "position": it.position.as_ref().map(numbers),
        })),
    })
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

fn list<T>(items: &[T], value: impl Fn(usize, &T) -> Value) -> Value {
    items.iter().enumerate().map(|(index, item)| value(index, item)).collect()
}

/// A position, then a quaternion with its real part last.
fn pose(pose: &Pose) -> Value {
    numbers(pose.translation.vector.iter().chain(&pose.rotation.coords))
}

fn numbers<'a>(values: impl IntoIterator<Item = &'a f64>) -> Value {
    values.into_iter().map(|&value| number(value)).collect()
}

/// More digits would only make the page larger.
fn number(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}
