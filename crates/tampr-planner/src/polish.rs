//! Lowers the cost of a plan one move at a time, with every body still going where it went. The work for a move does not
//! depend on the length of the plan, so a long plan gains as much as a short one.

use std::ops::Range;
use std::sync::Arc;

use tampr_actions::Candidate;
use tampr_actions::sampling::Streamlining;
use tampr_plan::Step;
use tampr_scene::Atom;
use tampr_scene::geometry::Grasps;
use tampr_search::Sampler;

use crate::SearchState;
use crate::moves::Move;
use crate::planning::{Planning, Request};

/// How many rounds go into other grasps and postures for a move, each time that its turn comes.
const ROUNDS: usize = 6;

impl Planning<'_> {
    /// Tries once to make each move cheaper, together with the way from it to the next. The moves must be proved.
    pub(crate) fn polish(&mut self, moves: &mut [Arc<Move>], cost: &dyn Fn(&Step) -> f64, sampler: &mut Sampler) {
        (sampler.effort, sampler.is_retry, self.hint) = (1, false, None);
        for first in 0..moves.len() {
            // An action of the user's own may come between, in which the robot does not move.
            let next = moves[first + 1..].iter().position(|it| it.candidate.paths().next().is_some());
            let pair = first..next.map_or(moves.len(), |next| first + next + 2);
            if let Some(cheaper) =
                (!(self.is_halted)()).then(|| self.remade(moves, pair.clone(), cost, sampler)).flatten()
            {
                moves[pair].clone_from_slice(&cheaper);
            }
        }
    }

    /// A move and the one after it, if they can be made for less.
    fn remade(
        &mut self,
        moves: &[Arc<Move>],
        pair: Range<usize>,
        cost: &dyn Fn(&Step) -> f64,
        sampler: &mut Sampler,
    ) -> Option<Vec<Arc<Move>>> {
        let (old, prover) = (&moves[pair.clone()], self.prover());
        let (mut now, mut new) = (self.snapshot_at(moves, pair.start).clone(), Vec::new());
        for taken in old {
            let (state, mut candidate) = (SearchState::new(now), Candidate::clone(&taken.candidate));
            self.world.show(&state.snapshot);
            // A route that ends with no retreat is all that says where its phase ends.
            candidate.forget_routes(|_| taken.candidate.phases.iter().all(|phase| phase.retreat.is_some()));
            let next =
                old[1..].last().and_then(|next| next.candidate.grasp_retreat()).map(|retreat| &retreat.path()[0]);
            let may_turn = candidate.ground.aim.body().is_some_and(|body| self.is_any_turn_alike(body));
            let streamlining = Streamlining { rounds: if new.is_empty() { ROUNDS } else { 0 }, next, may_turn };
            candidate = self.with_context(&state, Request::due(candidate.ground), sampler, |_, context| {
                context.harden();
                context.defers_routes = !context.world.has_floor_bodies;
                candidate.can_start_from(context.scene.kinematics(), context.snapshot.standoff()).then_some(())?;
                let candidate = context.streamline(&candidate, streamlining).unwrap_or(candidate);
                context.connect(candidate).ok()
            })?;
            new.push(self.carry_out(&state, candidate, sampler).ok()?);
            now = new[new.len() - 1].after.clone();
        }
        // The moves after these go on from where they did, with the fingers as they were.
        let end = &old[old.len() - 1].after;
        let mut config = now.config.clone();
        self.world.scene.kinematics().unwind(&mut config, &end.config);
        let is_joined = tampr_robot::distance(&config, &end.config) < 1e-9
            && now.grippers[0].fingers == end.grippers[0].fingers
            && now.held() == end.held();
        (is_joined || pair.end == moves.len() && self.is_goal(&now)).then_some(())?;

        let steps =
            |moves: &[Arc<Move>]| moves.iter().map(|it| prover.steps(it).clone().ok()).collect::<Option<Vec<_>>>();
        let (before, mut after) = (steps(old)?, steps(&new)?);
        // A step that has the same ends as before is only another try at the same motion.
        let fingers = |steps: &[Vec<Step>]| Vec::from_iter(steps.iter().flatten().map(|step| step.fingers));
        if fingers(&before) == fingers(&after) {
            for (old, new) in before.iter().flatten().zip(after.iter_mut().flatten()) {
                if (old.path.first(), old.path.last()) == (new.path.first(), new.path.last()) && cost(old) < cost(new) {
                    new.clone_from(old);
                }
            }
        }
        let total = |steps: &[Vec<Step>]| steps.iter().flatten().map(cost).sum::<f64>();
        (total(&after) < total(&before))
            .then(|| new.iter().zip(after).map(|(taken, steps)| taken.with_steps(steps)).collect())
    }

    /// Whether the later moves still hold if a body is put down turned, so long as it fills the same space.
    fn is_any_turn_alike(&self, body: usize) -> bool {
        let is_posed = |(atom, _): &(Atom, bool)| matches!(*atom, Atom::At { body: own, .. } if own == body);
        let scene = self.world.scene;
        matches!(scene.bodies[body].grasps, Grasps::FromShape)
            && scene.strokes.is_empty()
            && !self.world.literals.iter().any(is_posed)
    }
}
