//! Decides what is worth doing in a state. The symbolic plan says which actions are to come, their candidates say what is
//! in their way, and that changes the symbolic plan, until every action in it has a candidate.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use tampr_actions::{Aim, Candidate, FailureReason, GroundAction};
use tampr_pddl::Relaxation;
use tampr_scene::{Atom, Formula, Scene};
use tampr_search::Sampler;

use crate::SearchState;
use crate::layout::{Sharing, region_kept};
use crate::planning::Planning;

/// The actions that one assessment plans around while it can: what has failed here, or often elsewhere.
struct Avoidance {
    actions: Vec<GroundAction>,
    strictness: Strictness,
}

#[derive(Clone, Copy, PartialEq)]
enum Strictness {
    Full,
    /// Avoided actions are allowed again, but only for bodies that have no candidate for another destination.
    Partial,
    None,
}

impl Planning<'_> {
    /// The actions to try in a state, each with an estimate of the work that is left after it.
    pub(crate) fn assess(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> Vec<(GroundAction, f64)> {
        let _span = tracing::trace_span!("assess").entered();
        self.world.show(&state.snapshot);
        let (scene, mut failed, mut sharing) = (self.world.scene, Vec::new(), Sharing::default());
        let actions = [self.troubles.avoided(), state.shunned.clone()].concat();
        let mut avoided = Avoidance { actions, strictness: Strictness::Full };
        let mut nearer_goal = None;
        loop {
            let (mut excluded, avoids) = (self.troubles.ruled_out(), avoided.strictness != Strictness::None);
            let ruled_out = excluded.len();
            if avoids {
                excluded.extend(avoided.actions.iter().filter(|ground| !self.choices.is_required(ground)));
                excluded.extend(self.choices.unmatched(scene, state, self.robot_position(state), &excluded));
            }
            let abstraction = self.abstraction(nearer_goal.as_ref().unwrap_or(&self.world.goal), state, &excluded);
            let mut relaxation = Relaxation::new(&abstraction.task);
            let is_untried = state.candidates.is_empty() && failed.is_empty();
            let plan = relaxation.plan(&abstraction.task.initial);
            // A joint has one value at a time, and a relaxed plan would have a door open and closed at once.
            let relaxed =
                || plan.iter().flat_map(|plan| &plan.operators).map(|&operator| abstraction.meaning(operator));
            if state.skeleton.is_none()
                && relaxed().any(|it| it.aim.handled(scene).is_some_and(|body| body >= scene.movable_count))
            {
                state.skeleton = Some(Vec::new());
                continue;
            }
            let Some(plan) = plan.as_ref().filter(|_| self.update_skeleton(state, &abstraction, sampler.effort)) else {
                if is_untried && sharing.retry(state) {
                    avoided.actions = self.troubles.avoided();
                } else if excluded.len() > ruled_out {
                    avoided.relent(state, &failed);
                } else if !self.loosen(state) {
                    let goal = self.without_joints(state).filter(|_| nearer_goal.is_none());
                    let Some(goal) = goal else { return Vec::new() };
                    nearer_goal = Some(goal);
                }
                continue;
            };
            let actions: IndexSet<GroundAction, FxBuildHasher> =
                state.skeleton.clone().map_or_else(|| relaxed().collect(), IndexSet::from_iter);
            expect(scene, state, actions.iter().copied());
            let missing = self.unsampled(state, &failed);
            if missing.is_empty() || (self.is_halted)() {
                return match state.skeleton.as_deref() {
                    Some(steps) => Vec::from_iter(self.split(steps).map(|(next, rest)| (next, rest.len() as f64))),
                    None => self.rank(state, &abstraction, &mut relaxation, plan),
                };
            }
            let overflow = if avoids { self.overflow(state, &sharing, &failed, &mut sampler.rng) } else { Vec::new() };
            if !overflow.is_empty() {
                state.shunned.extend(&overflow);
                avoided.actions.extend(overflow);
                continue;
            }
            if !self.lay_out(state, &missing, sampler) && is_untried && sharing.retry(state) {
                avoided.actions = self.troubles.avoided();
                continue;
            }
            let failures = self.sample_all(state, missing, sampler);
            avoided.actions.extend(&failures);
            failed.extend(failures);
        }
    }

    /// The model has no plan. This drops something that only samples had put in it, and says whether there was any such.
    fn loosen(&mut self, state: &mut SearchState) -> bool {
        // With joints to move only a skeleton can lead the way, so that is not given up.
        let scene = self.world.scene;
        if !std::mem::take(&mut state.orders).is_empty() || scene.joints.is_empty() && state.skeleton.take().is_some() {
            return true;
        }
        // The candidates lead through something that cannot go, so the next ones should look elsewhere.
        // Only at the start does that say anything of the scene. A later state may be a dead end of the search's making.
        let is_start = state.snapshot == self.initial.snapshot;
        for body in state.candidates.iter().flat_map(|candidate| candidate.blockers()) {
            match scene.is_fixed(body) && is_start {
                true => self.troubles.meet_lasting_obstacle(body),
                false => self.troubles.stuck[body] += u32::from(body >= scene.movable_count),
            }
        }
        false
    }

    /// The goal without its parts about joints, if it has those and others that are still to be reached. What is in an
    /// action's way depends on where the robot starts, which the model does not know. So it cannot see that a robot may
    /// pass a door, shut it, and go on. That becomes plain once the robot is through.
    fn without_joints(&self, state: &SearchState) -> Option<Formula> {
        let (scene, parts) = (self.world.scene, self.world.goal.conjuncts());
        let is_about_joints = |part: &&Formula| {
            let mut literals = part.literals().into_iter();
            literals.all(|(atom, _)| matches!(atom, Atom::Open { .. } | Atom::Closed { .. }))
        };
        let others = Vec::from_iter(parts.iter().copied().filter(|part| !is_about_joints(part)).cloned());
        let goal = (others.len() < parts.len()).then(|| Formula::junction(true, others))?;
        (!state.snapshot.satisfies(scene, &goal)).then_some(goal)
    }

    /// Samples each action, and returns those that got no candidate.
    fn sample_all(
        &mut self,
        state: &mut SearchState,
        actions: Vec<GroundAction>,
        sampler: &mut Sampler,
    ) -> Vec<GroundAction> {
        let (mut failed, is_halted) = (Vec::new(), self.is_halted);
        for ground in actions.into_iter().take_while(|_| !is_halted()) {
            match self.sample(state, (ground, false), None, sampler).inspect_err(|&reason| self.record(ground, reason))
            {
                Ok(candidate) => {
                    tracing::debug!(aim = ?ground.aim, blockers = ?Vec::from_iter(candidate.blockers()), needs = ?candidate.needs, "lookahead");
                    state.adopt(&self.world, candidate);
                    if !self.troubles.is_cramped && state.is_cramped(self.world.scene) {
                        // The candidates so far took all the room that they liked, so they are sampled again.
                        self.troubles.is_cramped = true;
                        state.forget(|known| known.ground.aim.is_delivery());
                        break;
                    }
                }
                Err(FailureReason::NoRoom) if self.start_layout_over(state, ground.aim) => break,
                Err(reason) => {
                    state.shunned.extend(
                        (reason == FailureReason::NoRoom && !state.shunned.contains(&ground)).then_some(ground),
                    );
                    failed.push(ground);
                }
            }
        }
        failed
    }

    /// The pending actions that need a candidate and can have one by now, the nearest body first.
    fn unsampled(&self, state: &SearchState, failed: &[GroundAction]) -> Vec<GroundAction> {
        let scene = self.world.scene;
        // Closing a door that is still closed cannot be sampled yet, since that motion starts wherever it is opened to.
        let is_return = |aim: Aim| matches!(aim, Aim::Make(atom, _) if aim.body().is_none() && aim.handled(scene).is_some() && state.snapshot.holds(scene, atom));
        let open = state.pending.iter().filter(|&&ground| {
            state.candidate(ground).is_none()
                && !failed.contains(&ground)
                && !state.awaits_support(&self.world, ground.aim)
                && !ground.aim.is_rule()
                && !is_return(ground.aim)
                && (ground.aim.body().is_some()
                    || ground.aim.handled(scene).is_none()
                    || state.snapshot.held().is_none())
        });
        let (mut actions, robot) = (Vec::from_iter(open.copied()), self.robot_position(state));
        let distance = |ground: &GroundAction| {
            ground.aim.body().map_or(0.0, |body| (state.snapshot.poses[body].translation.vector - robot).xy().norm())
        };
        actions.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        actions
    }
}

impl Avoidance {
    fn relent(&mut self, state: &SearchState, failed: &[GroundAction]) {
        let is_rival =
            |ground: &GroundAction, it: &Candidate| it.ground != *ground && it.ground.aim.body() == ground.aim.body();
        self.actions.retain(|ground| failed.contains(ground) || state.candidates.iter().any(|it| is_rival(ground, it)));
        self.strictness = if self.strictness == Strictness::Full { Strictness::Partial } else { Strictness::None };
    }
}

/// Records what the symbolic plan does, and drops what it has no use for.
fn expect(scene: &Scene, state: &mut SearchState, actions: impl Iterator<Item = GroundAction> + Clone) {
    let picked = actions.clone().filter(|ground| ground.aim.destination().is_none());
    state.leaving = picked.filter_map(|ground| ground.aim.body()).collect();
    state.pending = actions.filter(|ground| ground.aim.is_delivery() || ground.aim.body().is_none()).collect();
    let is_idle =
        |ground: GroundAction| !ground.aim.is_delivery() && ground.aim.body().is_some() && !state.expects(ground);
    let idle =
        Vec::from_iter(state.candidates.iter().map(|candidate| candidate.ground).filter(|&ground| is_idle(ground)));
    state.forget(|candidate| idle.contains(&candidate.ground));
    // A body that is in a region already may yet have to shift to its place in the layout.
    let (snapshot, pending) = (&state.snapshot, &state.pending);
    let may_shift = |aim: Aim| {
        pending.iter().any(|it| it.aim.destination() == aim.destination())
            && region_kept(scene, snapshot, aim).is_some()
    };
    state.targets.retain(|&(aim, _)| pending.iter().any(|it| it.aim == aim) || may_shift(aim));
}
