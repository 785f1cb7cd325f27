//! The replay of a plan. Its steps are read and applied just as the checker reads and applies them.

use tampr_plan::{Plan, Status, Step, StepReader, Violation, WorldState};

use crate::findings;
use crate::motion::{self, motion_alone, shown_motion};
use crate::replay::{Replay, Verdict};
use crate::trace::Transition;

/// Any plan can be shown. One that is not valid is followed for as long as its names and numbers make sense.
pub(crate) fn replay<'a>(scene: &'a tampr::Scene, plan: Option<&Plan>) -> Replay<'a> {
    let mut replay = Replay::still(scene, WorldState::start(scene), &[]);
    let Some(plan) = plan else { return replay };
    replay.trace.is_scheduled = !plan.schedule.is_empty();
    let is_solved = plan.status == Status::Solved;
    let (steps, violation) = if is_solved { (&plan.steps, scene.check(plan).err()) } else { (&plan.partial, None) };
    if let Ok(reader) = StepReader::new(scene, &plan.joints, steps) {
        let end = follow(&mut replay, &reader, steps, violation.as_ref());
        // The checker also accepts an older plan that reaches its goal only if no released body settles.
        let is_misread = is_solved && violation.is_none() && !end.satisfies(scene, &scene.goal);
        if let Some(reader) = reader.without_settling().filter(|_| is_misread) {
            follow(&mut replay, &reader, steps, None);
        }
    }
    spread_over_arms(&mut replay, plan);
    (replay.verdict, replay.findings) = match violation {
        Some(violation) => (Verdict::Invalid, vec![findings::of_violation(&replay, violation)]),
        None if is_solved => (Verdict::Valid, Vec::new()),
        None => (Verdict::Unsolved, findings::of_causes(&replay, plan)),
    };
    replay
}

/// Gives each step its own start in the schedule, and every arm that it moves.
fn spread_over_arms(replay: &mut Replay, plan: &Plan) {
    let joints = replay.scene.joints();
    for (traced, index) in replay.trace.steps.iter_mut().zip(plan.schedule_order()) {
        let scheduled = &plan.schedule[index];
        traced.start = scheduled.start.max(0.0).min(traced.span[1]);
        for (number, arm) in replay.scene.arms.iter().enumerate() {
            let is_moved = arm.columns[arm.shared..].iter().any(|&column| scheduled.joints.contains(&joints[column]));
            traced.arms.extend((is_moved && !traced.arms.contains(&number)).then_some(number));
        }
    }
}

/// Traces the steps from the start, and returns the last state.
fn follow(replay: &mut Replay, reader: &StepReader, steps: &[Step], violation: Option<&Violation>) -> WorldState {
    let (scene, mut state) = (replay.scene, replay.start.clone());
    replay.trace.rewind(scene, &state);
    for (index, step) in steps.iter().enumerate() {
        let whole = reader.segment(step, &state).ok().filter(|_| motion::is_drawable(&step.fingers));
        let is_last = whole.is_none();
        let segment = whole.or_else(|| motion_alone(reader, step, &state));
        let Some(segment) = segment.filter(|it| motion::is_drawable(it.path.iter().flatten())) else { break };
        let before = state.clone();
        state.apply(scene, &segment);
        let violation = violation.filter(|violation| violation.step == Some(index));
        let trajectory = shown_motion(scene, reader, (step, &segment), violation);
        let (path, pushed) = (segment.path, segment.pushed);
        replay
            .trace
            .push(scene, Transition { step, path, pushed, trajectory, before: &before, after: &state, unknown: &[] });
        if is_last {
            break;
        }
    }
    state
}
