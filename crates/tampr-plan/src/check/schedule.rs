//! Checks a plan that has a schedule. If its steps are valid one at a time, and its waits order every two stretches of motion
//! that could meet, then every execution that keeps the waits is clear. The plan's own `steps` are one such execution.

use tampr_scene::Scene;

use super::LabelRule;
use super::violation::{Violation, ViolationKind};
use crate::schedule::ROUNDING;
use crate::{Plan, ScheduledStep, Scheduler, Step, Wait};

pub(super) fn check(scene: &Scene, plan: &Plan, labels: LabelRule) -> Result<(), Violation> {
    let fault = |cause: String| Violation::new(ViolationKind::Schedule, format!("in the `schedule`, {cause}"));
    let in_turn = plan.one_at_a_time().map_err(|error| Violation::new(ViolationKind::Malformed, error.message()))?;
    super::check(scene, &in_turn, labels).map_err(|violation| Violation {
        step: violation.step.and_then(|step| plan.schedule_order().iter().position(|&it| it == step)),
        message: format!("in the `schedule`, {}", violation.message),
        contact: None,
        ..violation
    })?;

    let mut scheduler = Scheduler::new(scene);
    for (index, own) in plan.schedule.iter().enumerate() {
        let title = format!("step {} {}", index + 1, own.step.action.escape_debug());
        let needed =
            scheduler.push(own.step.clone(), own.joints.clone()).map_err(|cause| fault(format!("{title}: {cause}")))?;
        if let Some(wait) = needed.waits.iter().find(|wait| !is_kept(&plan.schedule, index, wait)) {
            return Err(fault(format!(
                "{title} must wait for step {} before it is {:.3} s in",
                wait.step + 1,
                wait.before
            )));
        }
        let mut earlier = plan.schedule[..index].iter().rev().filter(|it| it.step.gripper == own.step.gripper);
        if own.start + ROUNDING < own.earliest_start(&plan.schedule, earlier.next().map_or(0.0, ScheduledStep::end)) {
            return Err(fault(format!("{title} has a `start` before what it waits for")));
        }
    }

    let merged = plan.with_schedule(plan.schedule.clone()).map_err(|error| fault(error.message().to_owned()))?;
    let mut both = merged.steps.iter().zip(&plan.steps);
    let different = both.position(|(own, given)| !is_same(own, given));
    match different.or((merged.steps.len() != plan.steps.len()).then_some(merged.steps.len().min(plan.steps.len()))) {
        Some(index) => {
            let cause = format!(
                "step {} is not the motion that the `schedule` gives; without that key, `steps` are checked alone",
                index + 1
            );
            Err(Violation {
                step: Some(index).filter(|&it| it < plan.steps.len()),
                ..Violation::new(ViolationKind::Schedule, cause)
            })
        }
        None => Ok(()),
    }
}

/// Whether a step, or an earlier one of its arm, waits at least as soon and for at least as much.
fn is_kept(schedule: &[ScheduledStep], index: usize, needed: &Wait) -> bool {
    let arm = |step: usize| &schedule[step].step.gripper;
    let progress = |wait: &Wait, slack: f64| (wait.step, wait.until.unwrap_or(f64::INFINITY) + slack);
    (0..=index).rev().filter(|&step| arm(step) == arm(index)).any(|step| {
        let mut soon =
            schedule[step].waits.iter().filter(|wait| step < index || wait.before <= needed.before + ROUNDING);
        soon.any(|wait| arm(wait.step) == arm(needed.step) && progress(wait, ROUNDING) >= progress(needed, 0.0))
    })
}

fn is_same(own: &Step, given: &Step) -> bool {
    fn numbers(step: &Step) -> impl Iterator<Item = &f64> {
        let points = step.trajectory.points.iter();
        let states = points
            .flat_map(|it| [&it.time].into_iter().chain(&it.positions).chain(&it.velocities).chain(&it.accelerations));
        step.path.iter().flatten().chain(states).chain(&step.fingers).chain(&step.width)
    }
    let names =
        |step: &Step| (step.action.clone(), [&step.gripper, &step.attach, &step.release, &step.push].map(Clone::clone));
    names(own) == names(given)
        && numbers(own).count() == numbers(given).count()
        && numbers(own).zip(numbers(given)).all(|(own, given)| (own - given).abs() <= ROUNDING)
}
