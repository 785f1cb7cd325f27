//! One search's working state, and the steps that all its parts share: sampling an action, and carrying one out.

use std::sync::{Arc, Mutex, OnceLock};

use rand::RngExt;
use tampr_actions::sampling::{Context, Hint, LEAVING, Lookahead, Permit, Question, Streamlining, TRIES, Work};
use tampr_actions::{
    Actions, Aim, Candidate, CollisionWorld, FailureReason, GroundAction, Snapshot, SweptPath, Timing, perform,
};
use tampr_plan::WorldState;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;
use tampr_search::Sampler;

use crate::batch::Batch;
use crate::moves::{Draft, Move, PendingStep, Prover};
use crate::skeleton::{Choices, Repertoire};
use crate::troubles::Troubles;
use crate::{Advisor, Heuristic, SearchState};

/// How many rounds go into quicker grasps and postures for each move of a first plan.
const STREAMLINING_ROUNDS: usize = 2;

/// The search problem of one scene.
pub(crate) struct Planning<'a> {
    pub(crate) world: CollisionWorld<'a>,
    pub(crate) repertoire: Repertoire<'a>,
    pub(crate) choices: Choices,
    pub(crate) initial: Snapshot,
    pub(crate) advisor: Option<&'a dyn Advisor>,
    pub(crate) without: Option<Heuristic>,
    pub(crate) timing: Timing,
    /// Long computations poll this, and fail quickly once it returns true.
    pub(crate) is_halted: &'a dyn Fn() -> bool,
    /// Is shown each move, so that it can have it proved elsewhere.
    pub(crate) on_move: &'a dyn Fn(&Arc<Move>),
    pub(crate) troubles: Troubles,
    /// Poses that are planned from outside, for deliveries that get none from a layout of the search's own.
    pub(crate) layout: Vec<(Aim, Pose)>,
    /// Choices that are made from outside: which of the pending actions comes next, as a share, and how it is taken.
    pub(crate) hint: Option<(f64, Hint)>,
}

/// An action to sample.
#[derive(Clone, Copy)]
pub(crate) struct Request<'r> {
    pub(crate) ground: GroundAction,
    /// Whether it is to be taken now.
    pub(crate) is_due: bool,
    /// Bodies that it may not pass through, though they can move.
    pub(crate) solid: &'r [usize],
}

impl Request<'_> {
    pub(crate) fn due(ground: GroundAction) -> Self {
        Self { ground, is_due: true, solid: &[] }
    }
}

impl<'a> Planning<'a> {
    pub(crate) fn new(scene: &'a Scene, actions: &'a Actions, is_halted: &'a dyn Fn() -> bool) -> Self {
        Self::starting((CollisionWorld::new(scene), Snapshot::new(WorldState::start(scene))), actions, is_halted)
    }

    /// The search from a snapshot, which the world shows.
    pub(crate) fn starting(
        (world, initial): (CollisionWorld<'a>, Snapshot),
        actions: &'a Actions,
        is_halted: &'a dyn Fn() -> bool,
    ) -> Self {
        let (scene, repertoire) = (world.scene, Repertoire::new(world.scene, actions));
        Self {
            choices: Choices::new(&world, &repertoire),
            initial,
            layout: Vec::new(),
            world,
            repertoire,
            advisor: None,
            without: None,
            timing: Timing::Flowing,
            is_halted,
            on_move: &|_| {},
            troubles: Troubles::new(scene),
            hint: None,
        }
    }

    pub(crate) fn uses(&self, heuristic: Heuristic) -> bool {
        self.without != Some(heuristic)
    }

    pub(crate) fn is_goal(&self, state: &WorldState) -> bool {
        state.satisfies(self.world.scene, &self.world.scene.goal)
    }

    pub(crate) fn prover(&self) -> Prover<'a> {
        Prover {
            scene: self.world.scene,
            library: self.advisor.and_then(|it| it.paths()),
            timing: self.timing,
            is_halted: self.is_halted,
        }
    }

    /// The best ground action for an aim, of those that are not ruled out.
    pub(crate) fn serving(&self, aim: Aim) -> Option<GroundAction> {
        let mut grounds = self.repertoire.serving(aim).into_iter().map(|entry| entry.ground);
        grounds.find(|ground| self.troubles.ruled_out.iter().all(|(other, _)| other != ground))
    }

    /// The body that nothing can move any more, if an action is ruled out.
    pub(crate) fn immobilised_without(&self, ground: GroundAction) -> Option<usize> {
        let body =
            self.repertoire.entry(ground)?.operator.lifts.filter(|&body| body < self.world.scene.movable_count)?;
        self.repertoire.serving(Aim::Park(body)).iter().all(|entry| entry.prefix == Some(ground)).then_some(body)
    }

    /// Runs `sample` with a context for a request. The world must show the state.
    pub(crate) fn with_context<T>(
        &mut self,
        state: &SearchState,
        Request { ground, is_due, solid }: Request,
        sampler: &mut Sampler,
        sample: impl FnOnce(&Actions, &mut Context) -> T,
    ) -> T {
        let (aim, targets) = (ground.aim, Vec::from_iter(state.open_targets().copied()));
        for (body, pose) in targets.iter().filter_map(|(aim, pose)| Some((aim.body()?, pose))) {
            self.world.show_ghost(body, pose);
        }
        let is_other = |other: Aim| other != aim && (other.body().is_none() || other.body() != aim.body());
        // What a drawer is to carry is not in its way.
        let carrier =
            aim.carriers(self.world.scene, &state.snapshot)[1].map(|joint| self.world.scene.joints[joint].body);
        let is_carrier = |other: Aim| carrier.is_some() && other.handled(self.world.scene) == carrier;
        let others =
            state.candidates.iter().filter(|other| is_other(other.ground.aim) && !is_carrier(other.ground.aim));
        let (sharing, others): (Vec<_>, Vec<_>) = others.partition(|it| state.are_companions(aim, it.ground.aim));
        let fetches = Vec::from_iter(sharing.into_iter().map(|companion| companion.fetch_alone()));
        let reserved: Vec<&Candidate> = others.into_iter().map(Arc::as_ref).chain(&fetches).collect();
        let companions = if aim.is_delivery() {
            state.pending().filter(|it| is_other(it.aim) && it.aim.destination() == aim.destination()).count()
        } else {
            let blockers = reserved.iter().flat_map(|candidate| candidate.blockers());
            let movable = blockers.filter(|&body| Some(body) != aim.body() && body < self.world.scene.movable_count);
            self.world.obstacles.set_of(movable).count_ones(..)
        };
        let last_move = aim.body().and_then(|body| state.last_move_of(body));
        let recent = state.moves.iter().rev().take(TRIES);
        let lookahead = Lookahead {
            reserved,
            targets: &targets,
            also: state.batch.also(aim).unwrap_or(self.world.companions(aim)),
            penalties: self.penalties(state),
            companions,
            is_due,
            keeps_target: !solid.is_empty(),
            is_cramped: self.troubles.is_cramped,
            is_final: state.batch.is_last && aim.body().and_then(|body| state.batch.wish(body)) == Some(ground),
            immovable: &self.troubles.immovable,
            grasps: last_move.map_or(Vec::new(), |index| state.moves[index].candidate.onward.clone()),
            routes: recent.flat_map(|taken| taken.candidate.routes()).map(SweptPath::path).collect(),
            hint: self.hint.filter(|_| is_due).map(|(_, hint)| hint),
        };
        let mut context = Context::new((&self.world, &state.snapshot), ground, lookahead, sampler, self.is_halted);
        context.proposer = self.advisor.map(|advisor| advisor as _);
        context.given(solid, &[]);
        sample(self.repertoire.actions, &mut context)
    }

    /// For each body, about how many moves it would add to have it in the way: two if it would have to return.
    fn penalties(&self, state: &SearchState) -> Vec<f64> {
        let (scene, mut penalties) = (self.world.scene, vec![1.0; self.troubles.stuck.len()]);
        state.batch.settled().filter_map(|ground| ground.aim.body()).for_each(|body| penalties[body] = 2.0);
        let blockers = state.candidates.iter().flat_map(|candidate| candidate.blockers());
        let pending = state.pending().filter_map(|ground| ground.aim.body());
        pending.chain(blockers.filter(|&body| body < scene.movable_count)).for_each(|body| penalties[body] = LEAVING);
        // A body that has been parked is waiting for something, so it would only have to be parked again.
        let parked = state.moves[state.batch.began.min(state.moves.len())..].iter();
        for body in parked.filter_map(|taken| taken.candidate.ground.aim.parked()) {
            penalties[body] = penalties[body].max(1.0);
        }
        penalties.iter_mut().zip(&self.troubles.stuck).for_each(|(penalty, &stuck)| *penalty += f64::from(stuck));
        penalties
    }

    /// Leave to do some work that may not pay. It can be refused only until the search has had setbacks.
    pub(crate) fn permit(
        &self,
        state: &WorldState,
        (work, aim): (Work, Aim),
        other: Option<usize>,
        figures: [f64; 4],
    ) -> Option<Permit<'a>> {
        let advisor = self.advisor.filter(|_| self.effort() == 1).map(|advisor| advisor as _);
        Permit::ask(advisor, &Question { work, world: &self.world, state, aim, other, figures })
    }

    pub(crate) fn record(&mut self, ground: GroundAction, reason: FailureReason) {
        tracing::debug!(aim = ?ground.aim, ?reason, "failure");
        // Work that was cut short, or kept to a part of the floor, says nothing about the scene.
        if !self.world.widen() && !(self.is_halted)() {
            self.troubles.record(ground, self.repertoire.prefix(ground), reason);
        }
    }

    /// Adds the routes that a candidate lacks, as far as the first that is blocked. An arm's routes seldom meet anything
    /// that it cannot go round, so those are left to the proof, until one has failed there.
    pub(crate) fn connect(
        &mut self,
        state: &SearchState,
        (candidate, solid): (Candidate, &[usize]),
        sampler: &mut Sampler,
    ) -> Result<Candidate, FailureReason> {
        let _span = tracing::trace_span!("connect", body = ?candidate.ground.aim.body()).entered();
        let is_lazy = self.uses(Heuristic::LazyRoutes)
            && !self.world.has_floor_bodies
            && !self.world.caution.defers_proofs
            && self.troubles.wary_for == 0
            && !sampler.is_retry;
        // On a retry, a streamlined move may be what has failed its proof.
        let is_streamlined = self.timing == Timing::Flowing
            && !self.world.caution.defers_proofs
            && self.uses(Heuristic::Streamlining)
            && !sampler.is_retry;
        self.with_context(state, Request { solid, ..Request::due(candidate.ground) }, sampler, |actions, context| {
            // Since it was sampled, a neighbour may have been put down where only the moving fingers pass.
            if candidate.ground.aim.body().is_some_and(|body| context.is_travel_obstructed(body, &candidate)) {
                return Err(FailureReason::GraspsObstructed);
            }
            context.defers_routes |= is_lazy;
            if !is_streamlined || candidate.is_blocked() {
                return actions.connect(context, candidate);
            }
            let how = Streamlining { rounds: STREAMLINING_ROUNDS, next: None, may_turn: true };
            let quicker = context.streamline(&candidate, how).and_then(|it| actions.connect(context, it).ok());
            quicker.filter(|it| !it.is_blocked()).map_or_else(|| actions.connect(context, candidate), Ok)
        })
    }

    /// The move that a complete candidate makes, still to be proved.
    pub(crate) fn carry_out(
        &mut self,
        state: &SearchState,
        candidate: Candidate,
        sampler: &mut Sampler,
    ) -> Result<Arc<Move>, FailureReason> {
        // Whatever was done to clear its way may have undone what it needs.
        if !Batch::admits(self.world.scene, candidate.ground.aim) && !self.applies(state, candidate.ground) {
            return Err(FailureReason::NoRoom);
        }
        self.world.show(&state.snapshot);
        let (stages, after) = perform(&self.world, &state.snapshot, &candidate)?;
        let mut on_routes = state.candidates.iter().flat_map(|other| other.routes()).flat_map(|route| &route.blockers);
        let seed = sampler.rng.random::<u64>() / 2;
        Ok(Arc::new(Move {
            is_needed: on_routes.any(|&blocker| Some(blocker) == candidate.ground.aim.body())
                || state.waiting.last().is_some_and(|wait| wait.is_needed),
            candidate: Arc::new(candidate),
            after,
            is_idle: stages.is_empty(),
            draft: Mutex::new(Some(Arc::new(Draft {
                stages: stages.into_iter().zip(seed..).map(|(stage, seed)| PendingStep::new(stage, seed)).collect(),
                obstacles: self.world.obstacles.clone(),
                clearance: self.world.clearance.clone(),
                arena: self.world.arena,
                effort: sampler.effort,
            }))),
            steps: OnceLock::new(),
        }))
    }

    /// Where everything was after so many of a state's moves.
    pub(crate) fn snapshot_at<'s>(&'s self, moves: &'s [Arc<Move>], count: usize) -> &'s Snapshot {
        count.checked_sub(1).map_or(&self.initial, |last| &moves[last].after)
    }

    /// Takes back all but the first `count` moves. A batch outlasts that, unless it began later.
    pub(crate) fn undo(&mut self, state: &mut SearchState, count: usize) {
        tracing::debug!(from = state.moves.len(), to = count, "undo");
        state.candidates.clear();
        state.waiting.clear();
        if count < state.batch.began {
            (state.batch, state.skeleton, state.targets) = Default::default();
        }
        state.moves.truncate(count);
        (state.confirmed, state.pruned) = (state.confirmed.min(count), state.pruned.min(count));
        state.arrive(&self.world, self.snapshot_at(&state.moves, count).clone());
        self.world.show(&state.snapshot);
    }

    /// Where the robot's root is once it has backed out.
    pub(crate) fn robot_position(&self, state: &SearchState) -> Vector {
        let kinematics = self.world.scene.kinematics();
        kinematics.pose(state.snapshot.standoff(), &kinematics.link(0)).translation.vector
    }
}
