//! Where and when to look, to see why a plan is invalid or why there is none.

use tampr_collision::Party;
use tampr_plan::{Cause, CauseKind, ContactTime, Plan, Violation, ViolationKind, WorldState};
use tampr_robot::InputError;
use tampr_robot::math::Vector;
use tampr_scene::Scene;

use crate::links::LinkTree;
use crate::motion;
use crate::replay::{Finding, Replay, Verdict};
use crate::trace::{FINGER_TRAVEL, ends_on};

/// The causes of an unsolved plan, each shown where its partial steps end. A plan that lists none still has a reason.
pub(crate) fn of_causes(replay: &Replay, plan: &Plan) -> Vec<Finding> {
    if plan.causes.is_empty() {
        return vec![of_unmet_goal(replay, plan.reason.clone().unwrap_or_default())];
    }
    let scene = replay.scene;
    let body = |name: &String| scene.bodies.iter().position(|body| body.name == *name);
    let region = |name: &String| scene.regions.iter().position(|region| region.name == *name);
    let finding = |cause: &Cause| Finding {
        bodies: cause.bodies.iter().filter_map(body).collect(),
        regions: cause.region.iter().filter_map(region).collect(),
        mark: cause.position.map(|position| (Vector::from(position) - scene.robot().origin, in_brief(cause.kind))),
        ..at_end(replay, cause.message.clone())
    };
    plan.causes.iter().map(finding).collect()
}

/// A scene that is refused for this `fault`, with each pair of things that overlap.
pub(crate) fn of_overlaps<'a>(scene: &'a Scene, fault: &InputError) -> Replay<'a> {
    let finding = |(parties, place): ([Party; 2], Vector)| {
        let [first, second] = parties.map(|party| scene.describe(party, None));
        let mut finding = Finding {
            message: format!("{first} and {second} overlap"),
            mark: Some((place, "overlap")),
            ..Finding::default()
        };
        blame(&mut finding, scene, parties, &[]);
        finding
    };
    let mut findings: Vec<Finding> = scene.overlaps().into_iter().map(finding).collect();
    // The scene's own fault says more of the pair that it names, so it comes first.
    let named = findings.iter().position(|it| fault.message().contains(it.message.trim_end_matches(" overlap")));
    let first = named.map(|index| findings.remove(index)).unwrap_or_default();
    findings.insert(0, Finding { message: fault.message().to_owned(), ..first });
    Replay { verdict: Verdict::Colliding, findings, ..Replay::still(scene, WorldState::start(scene), &[]) }
}

fn blame(finding: &mut Finding, scene: &Scene, parties: [Party; 2], load: &[usize]) {
    for party in parties {
        match party {
            Party::Link(link) => finding.links.push(LinkTree::index_of(scene, link)),
            Party::Body(body) => finding.bodies.push(body),
            Party::Load => finding.bodies.extend(load),
        }
    }
}

/// What to write at the place that a cause gives.
fn in_brief(kind: CauseKind) -> &'static str {
    match kind {
        CauseKind::OutOfReach => "out of reach",
        CauseKind::NoRoom => "no room here",
        CauseKind::NoPath => "cannot get here",
        CauseKind::Obstructed => "blocked here",
        _ => "fails here",
    }
}

/// Points at the checker's contact if there is one, and otherwise at the end of the step that it refuses.
pub(crate) fn of_violation(replay: &Replay, Violation { step, kind, message, contact, .. }: Violation) -> Finding {
    if kind == ViolationKind::Goal {
        return of_unmet_goal(replay, message);
    }
    let (scene, mut finding) = (replay.scene, at_end(replay, message));
    finding.step = step.filter(|&step| step < replay.trace.steps.len());
    let Some(step) = finding.step.map(|step| &replay.trace.steps[step]) else { return finding };
    let Some(contact) = contact else {
        // A fault in the plan's names, numbers or timing is no body's doing.
        use ViolationKind::{Discontinuity, JointLimit, Malformed, RateLimit, Schedule};
        let body = step.body.filter(|_| !matches!(kind, Malformed | Discontinuity | JointLimit | RateLimit | Schedule));
        return Finding { time: step.span[1], bodies: Vec::from_iter(body), ..finding };
    };
    finding.time = match contact.moment {
        ContactTime::Path { line, fraction } => step.span[0] + motion::time_on_path(scene, &step.path, line, fraction),
        ContactTime::Trajectory { time } => (step.span[0] + time).min(step.arrival),
        ContactTime::Fingers { fraction } => (step.arrival + fraction * FINGER_TRAVEL).min(step.span[1]),
    };
    blame(&mut finding, scene, contact.parties, &step.load);
    finding
}

/// A finding at the end of the replay, which blames nothing.
pub(crate) fn at_end(replay: &Replay, message: String) -> Finding {
    Finding { message, time: replay.trace.duration(), ..Finding::default() }
}

/// Blames the bodies and regions in the parts of the goal that are false at the end.
fn of_unmet_goal(replay: &Replay, message: String) -> Finding {
    let unmet = || replay.goal.iter().zip(&replay.trace.goal_changes).filter(|(_, changes)| !ends_on(changes));
    Finding {
        bodies: unmet().flat_map(|(part, _)| part.bodies.clone()).collect(),
        regions: unmet().flat_map(|(part, _)| part.regions.clone()).collect(),
        ..at_end(replay, message)
    }
}
