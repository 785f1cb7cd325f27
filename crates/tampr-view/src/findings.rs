//! Where and when to look, to see why a plan is invalid or why there is none.

use tampr_collision::Party;
use tampr_plan::{Cause, ContactTime, Plan, Violation};
use tampr_robot::math::Vector;

use crate::links::LinkTree;
use crate::motion;
use crate::replay::{Finding, Replay};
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
        position: cause.position.map(|position| Vector::from(position) - scene.robot().origin),
        ..at_end(replay, cause.message.clone())
    };
    plan.causes.iter().map(finding).collect()
}

/// Points at the checker's contact if there is one, and otherwise at the end of the step that it refuses.
pub(crate) fn of_violation(replay: &Replay, Violation { step, message, contact, .. }: Violation) -> Finding {
    let Some(step) = step else { return of_unmet_goal(replay, message) };
    let (scene, mut finding) = (replay.scene, at_end(replay, message));
    let Some(step) = replay.trace.steps.get(step) else { return finding };
    let Some(contact) = contact else {
        return Finding { time: step.span[1], bodies: Vec::from_iter(step.body), ..finding };
    };
    finding.time = match contact.moment {
        ContactTime::Path { line, fraction } => step.span[0] + motion::time_on_path(scene, &step.path, line, fraction),
        ContactTime::Trajectory { time } => (step.span[0] + time).min(step.arrival),
        ContactTime::Fingers { fraction } => step.arrival + fraction * FINGER_TRAVEL,
    };
    for party in contact.parties {
        match party {
            Party::Link(link) => finding.links.push(LinkTree::index_of(scene, link)),
            Party::Body(body) => finding.bodies.push(body),
            Party::Load => finding.bodies.extend(&step.load),
        }
    }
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
