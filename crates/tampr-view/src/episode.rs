//! The replay of steps that an executive took. Its states are those that were recorded, since a step may have failed.

use serde_json::{Value, json};
use tampr::acting::{Chronicle, Entry};
use tampr_plan::{PlanChecker, StepReader, Violation, WorldState};
use tampr_robot::math::{self, Pose, Vector};
use tampr_scene::Camera;

use crate::data::{self, list, number, numbers};
use crate::drawables::Drawables;
use crate::findings;
use crate::motion::{motion_alone, shown_motion};
use crate::replay::{Finding, Replay, Verdict};
use crate::trace::Transition;

/// A particle that is lighter than this would not be seen.
const LEAST_WEIGHT: f64 = 1e-5;

pub(crate) fn replay(chronicle: &Chronicle) -> Replay<'_> {
    let Chronicle { scene, steps, entries, failure, .. } = chronicle;
    let mut replay = match entries.first() {
        Some(first) => Replay::still(scene, first.state.clone(), &first.absent),
        None => Replay::still(scene, WorldState::start(scene), &[]),
    };
    let reader = StepReader::new(scene, &scene.joints(), steps).expect("the joints are the scene's own");
    let violation = failure.as_ref().and_then(|_| last_violation(chronicle, &reader));
    for (index, (step, ends)) in steps.iter().zip(entries.windows(2)).enumerate() {
        let (before, Entry { state: after, absent: unknown, .. }) = (&ends[0].state, &ends[1]);
        let segment = motion_alone(&reader, step, before).unwrap_or_default();
        let violation = violation.as_ref().filter(|violation| violation.step == Some(index));
        let trajectory = shown_motion(scene, &reader, (step, &segment), violation);
        replay.trace.push(
            scene,
            Transition { step, pushed: segment.pushed, path: segment.path, trajectory, before, after, unknown },
        );
    }
    replay.verdict = if failure.is_some() { Verdict::Failed } else { Verdict::Reached };
    let finding = failure.clone().map(|message| match violation {
        Some(violation) => Finding { message, ..findings::of_violation(&replay, violation) },
        None => findings::at_end(&replay, message),
    });
    replay.findings.extend(finding);
    replay
}

/// The page's data for a replay, with the cameras and the beliefs of its episode.
pub(crate) fn data(title: &str, chronicle: &Chronicle, replay: &Replay, drawables: &Drawables) -> Value {
    let cameras: Vec<_> = replay.scene.uncertainty.cameras.iter().map(|it| (mounting(replay, it), it)).collect();
    let fixed = cameras.iter().filter(|((link, _), _)| link.is_none());
    let fixed: Vec<Vector> = fixed.map(|((_, pose), _)| pose.translation.vector).collect();
    let mut value = data::replay(title, replay, drawables, chronicle.planning_time, &fixed);
    value["episode"] = json!({
        "cameras": list(&cameras, |_, ((link, pose), camera)| {
            json!({ "link": link, "pose": data::pose(pose), "fieldOfView": camera.field_of_view })
        }),
        "entries": list(&chronicle.entries, |_, entry| {
            let seen = entry.particles.iter().filter(|particle| particle.weight >= LEAST_WEIGHT);
            let particles: Value = seen.map(|it| json!([it.body, number(it.weight), numbers(&it.position)])).collect();
            let news = if entry.is_look && entry.news.is_empty() { "found nothing new" } else { &entry.news };
            json!({ "news": news, "isLook": entry.is_look, "particles": particles })
        }),
    });
    value
}

/// What the checker says of the last step, in the state that it was really taken from.
fn last_violation(Chronicle { scene, steps, entries, .. }: &Chronicle, reader: &StepReader) -> Option<Violation> {
    let last = steps.len().checked_sub(1)?;
    let mut checker = PlanChecker::new(scene, entries.get(last)?.state.clone(), reader.clone(), &|_| Ok(()));
    let mut violation = checker.take(&steps[last]).err()?;
    violation.step = Some(last);
    Some(violation)
}

/// The link that carries a camera and its pose on that, or else its pose in the world.
fn mounting(replay: &Replay, camera: &Camera) -> (Option<usize>, Pose) {
    let link = camera.link.as_ref().and_then(|name| replay.robot.links.iter().rposition(|link| link.name == *name));
    let origin = if link.is_some() { Vector::zeros() } else { replay.scene.robot().origin };
    (link, math::pose((Vector::from(camera.position) - origin).into(), camera.rpy))
}
