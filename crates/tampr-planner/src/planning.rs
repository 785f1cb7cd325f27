//! One search's working state, and the steps that all its parts share: sampling an action, and carrying one out.

use std::sync::{Arc, OnceLock};

use rand::RngExt;
use tampr_actions::sampling::{Context, Hint, Lookahead};
use tampr_actions::{Actions, Candidate, CollisionWorld, FailureReason, GroundAction, Snapshot, perform};
use tampr_plan::WorldState;
use tampr_robot::math::Vector;
use tampr_scene::{Formula, Scene};
use tampr_search::Sampler;

use crate::choices::Choices;
use crate::moves::Move;
use crate::symbolic::{Abstraction, Repertoire};
use crate::troubles::Troubles;
use crate::{Advisor, SearchState};

/// How many tries go into making each motion quicker, when a plan is being improved.
const SHORTCUTS: usize = 60;

/// The search problem of one scene.
pub(crate) struct Planning<'a> {
    pub(crate) world: CollisionWorld<'a>,
    pub(crate) repertoire: Repertoire<'a>,
    pub(crate) choices: Choices,
    pub(crate) initial: SearchState,
    pub(crate) advisor: Option<&'a dyn Advisor>,
    /// Long computations poll this, and fail quickly once it returns true.
    pub(crate) is_halted: &'a dyn Fn() -> bool,
    /// Is shown each move, so that it can have it proved elsewhere.
    pub(crate) on_move: &'a dyn Fn(&Arc<Move>),
    pub(crate) troubles: Troubles,
    pub(crate) hint: Option<Hint>,
    /// How often the search has begun.
    pub(crate) rounds: usize,
    /// In a world that an advisor has narrowed: how many more failures it takes to give that up.
    pub(crate) patience: Option<usize>,
}

impl<'a> Planning<'a> {
    pub(crate) fn new(scene: &'a Scene, actions: &'a Actions, is_halted: &'a dyn Fn() -> bool) -> Self {
        let (world, repertoire) = (CollisionWorld::new(scene), Repertoire::new(scene, actions));
        Self {
            choices: Choices::new(&world, &repertoire),
            initial: SearchState::new(Snapshot::new(WorldState::start(scene))),
            world,
            repertoire,
            advisor: None,
            is_halted,
            on_move: &|_| {},
            troubles: Troubles::new(scene),
            hint: None,
            rounds: 0,
            patience: None,
        }
    }

    pub(crate) fn is_goal(&self, state: &WorldState) -> bool {
        state.satisfies(self.world.scene, &self.world.scene.goal)
    }

    /// The symbolic model of reaching `goal` from a state, without the `excluded` actions.
    pub(crate) fn abstraction(&self, goal: &Formula, state: &SearchState, excluded: &[GroundAction]) -> Abstraction {
        Abstraction::new(goal, &self.repertoire, &self.world, state, excluded)
    }

    /// Runs `sample` with a context for a ground action. The world must show the state.
    pub(crate) fn with_context<T>(
        &mut self,
        state: &SearchState,
        (ground, is_due): (GroundAction, bool),
        sampler: &mut Sampler,
        sample: impl FnOnce(&Actions, &mut Context) -> T,
    ) -> T {
        // A body has one ghost, which shows where it is to stay rather than a place that it visits.
        for is_lasting in [false, true] {
            for (aim, pose) in &state.targets {
                if let Some(body) = aim.body().filter(|_| self.world.is_lasting(*aim) == is_lasting) {
                    self.world.show_ghost(body, pose);
                }
            }
        }
        let lookahead = state.lookahead(&self.world, ground, &self.troubles.stuck, is_due);
        let lookahead = Lookahead {
            immovable: &self.troubles.immovable,
            is_cramped: self.troubles.is_cramped,
            hint: self.hint.filter(|_| is_due),
            ..lookahead
        };
        let mut context = Context::new((&self.world, &state.snapshot), ground, lookahead, sampler, self.is_halted);
        context.proposer = self.advisor.map(|advisor| advisor as _);
        sample(self.repertoire.actions, &mut context)
    }

    pub(crate) fn record(&mut self, ground: GroundAction, reason: FailureReason) {
        tracing::debug!(aim = ?ground.aim, ?reason, "failure");
        self.patience = self.patience.map(|failures| failures.saturating_sub(1));
        // Work that was cut short says nothing about the scene.
        if !(self.is_halted)() {
            self.troubles.record(ground, self.repertoire.prefix(ground), reason);
        }
    }

    /// The move that a complete candidate makes, still to be proved. The world must show the state.
    pub(crate) fn carry_out(
        &mut self,
        state: &SearchState,
        candidate: Candidate,
        sampler: &mut Sampler,
    ) -> Option<Arc<Move>> {
        let performed = perform(&self.world, &state.snapshot, &candidate);
        let (stages, after) = performed.map_err(|reason| self.record(candidate.ground, reason)).ok()?;
        let mut on_routes = state.candidates.iter().flat_map(|other| other.routes()).flat_map(|route| &route.blockers);
        Some(Arc::new(Move {
            clears_a_route: on_routes.any(|&blocker| Some(blocker) == candidate.ground.aim.body()),
            candidate: Arc::new(candidate),
            after,
            decision: state.decision,
            stages,
            obstacles: self.world.obstacles.clone(),
            clearance: self.world.clearance.clone(),
            seed: sampler.rng.random(),
            effort: sampler.effort,
            shortcuts: self.hint.map_or(0, |_| SHORTCUTS),
            steps: OnceLock::new(),
        }))
    }

    /// Whether a move stands, which takes its proof.
    pub(crate) fn confirm(&mut self, taken: &Move) -> bool {
        self.world.caution.defers_proofs || {
            let steps = taken.steps(self.world.scene, self.is_halted).as_ref();
            steps.map_err(|&reason| self.record(taken.candidate.ground, reason)).is_ok()
        }
    }

    /// Where the robot's root is once it has backed out.
    pub(crate) fn robot_position(&self, state: &SearchState) -> Vector {
        let kinematics = self.world.scene.kinematics();
        kinematics.pose(state.snapshot.standoff(), &kinematics.link(0)).translation.vector
    }
}
