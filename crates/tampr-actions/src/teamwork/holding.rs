//! Holds a self-closing door or drawer open for another arm, and lets it close again.

use tampr_plan::StepKind;

use super::Sampled;
use crate::sampling::Context;
use crate::{Actions, Candidate, Ending, FailureReason, Motion, Phase};

/// A candidate that moves a joint as the context's aim says, but keeps hold of its body.
pub fn hold_open(actions: &Actions, context: &mut Context) -> Sampled {
    let mut candidate = actions.sample(context, None)?;
    let (Some(body), [_, swing]) = (context.aim().handled(context.scene), &mut candidate.phases[..]) else {
        return Err(FailureReason::NoGrasp);
    };
    (swing.label, swing.ending, swing.retreat) =
        (format!("(hold-open {})", context.scene.bodies[body].name), Ending::None, None);
    Ok(candidate)
}

/// A candidate that takes the same way back as the one that `opened` a body, and lets go.
pub fn let_close(context: &mut Context, opened: &Candidate) -> Sampled {
    let (Some(body), [grasp, Phase { motion: Motion::Guided(swing), .. }]) =
        (context.snapshot.held_body(), &opened.phases[..])
    else {
        return Err(FailureReason::NoGrasp);
    };
    let back =
        crate::SweptPath::new(&grasp.opening.shapes, None, swing.path().iter().rev().cloned().collect(), Vec::new());
    let label = format!("(operate {} 0)", context.scene.bodies[body].name);
    let phase = Phase {
        label,
        kind: StepKind::Operate,
        motion: Motion::Guided(back),
        ending: Ending::Release,
        ..grasp.clone()
    };
    Ok(Candidate { phases: [phase].into_iter().collect(), ..Candidate::new(context.ground, opened.grasp) })
}
