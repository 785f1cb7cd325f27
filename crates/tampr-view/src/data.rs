//! The JSON that the page reads. `page/replay.d.ts` gives its types.

use serde_json::{Value, json};
use tampr_manip::storyboard::{Chronicle, Storyboard, Verdict};
use tampr_robot::math::{Pose, Vector};

use crate::palette;
use crate::stage::{Piece, Solid, Stage};
use crate::viewpoint::Viewpoint;

/// Lighter specks than this would not be seen.
const LEAST_WEIGHT: f64 = 1e-5;

/// `also` are points that the opening view must hold.
pub(crate) fn replay(title: &str, board: &Storyboard, stage: &Stage, planning_time: f64, also: &[Vector]) -> Value {
    let view = Viewpoint::new(board, stage, also);
    json!({
        "title": title,
        "verdict": match board.verdict {
            Verdict::NoPlanGiven => "scene",
            Verdict::Valid => "valid",
            Verdict::Invalid => "invalid",
            Verdict::Unsolved => "unsolved",
        },
        "planningTime": planning_time,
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

pub(crate) fn episode(title: &str, chronicle: &Chronicle, stage: &Stage) -> Value {
    let Chronicle { board, entries, lenses, .. } = chronicle;
    let fixed: Vec<Vector> =
        lenses.iter().filter(|it| it.link.is_none()).map(|it| it.pose.translation.vector).collect();
    let mut replay = replay(title, board, stage, chronicle.planning_time, &fixed);
    replay["verdict"] = if board.verdict == Verdict::Valid { "reached" } else { "failed" }.into();
    replay["episode"] = json!({
        "lenses": list(lenses, |_, it| json!({ "link": it.link, "pose": pose(&it.pose), "fieldOfView": it.field_of_view })),
        "entries": list(entries, |_, entry| {
            let specks = entry.specks.iter().filter(|speck| speck.weight >= LEAST_WEIGHT);
            let specks: Value = specks.map(|it| json!([it.body, number(it.weight), numbers(&it.position)])).collect();
            json!({ "news": entry.news, "isLook": entry.is_look, "specks": specks })
        }),
    });
    replay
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
