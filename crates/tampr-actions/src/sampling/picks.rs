//! Finds ways to pick a body up: the grasp that it had before, then those that worked on others, then new ones.

use ordered_float::OrderedFloat;
use rand::RngExt;
use rand::seq::SliceRandom;
use tampr_robot::math::{LANES, Pose};
use tampr_scene::geometry::{RigidBody, way_up};
use tampr_scene::{Atom, CARRYING_DEGREES, Pinch, Rig};

use super::retreat::STRETCHED_COST;
use super::{Access, Context, EASY, Proposal, TRIES, Work, grasp};
use crate::{Aim, Candidate, Destination, FailureReason};

/// Grasps drawn in each round at the least effort, and how many times as many may be tried to get them.
pub(super) const GRASPS: usize = 64;
const GRASP_TRIES: usize = 12;
/// There are more rounds only while something is in the way of every pick.
const ROUNDS: usize = 4;
/// After the first round, a grasp must promise to cost this much less than the best so far.
const LEAST_GAIN: f64 = 0.1;
/// What this many remembered grasps agree on is believed.
const QUORUM: usize = 4;

impl Context<'_> {
    /// Ways to pick a body up at a pose, cheapest first. There is at least one.
    pub fn picks(&mut self, body: usize, pose: &Pose, known: Option<&Candidate>) -> Result<Vec<Access>, FailureReason> {
        let _span = tracing::trace_span!("picks").entered();
        if self.snapshot.dropped.contains(&body) {
            return Err(FailureReason::Dropped);
        }
        let mut picks = Vec::new();
        let known = known.filter(|candidate| self.fits_between_fingers(body, &candidate.grasp));
        if let Some((grasp, retreat)) = known.and_then(|candidate| Some((candidate.grasp, candidate.grasp_retreat()?)))
        {
            picks.extend(self.lead_out(Some(body), &Proposal::new(*pose, grasp), &retreat.path()[0]));
        }
        // Any grasp will do for parking. A delivery needs a choice, since its placement may suit only a few. So does a route.
        let is_routed = self.world.has_floor_bodies;
        let is_parked = self.aim().destination() == Some(Destination::Aside) && self.sampler.effort == 1;
        if is_parked
            && self.sequel.is_none()
            && !is_routed
            && !self.stays_close()
            && picks.first().is_some_and(|it| it.cost <= STRETCHED_COST)
        {
            return Ok(picks);
        }

        let mut recalled = self.proposer.map_or(Vec::new(), |proposer| proposer.recall_grasps(self, body, pose));
        recalled.retain(|proposal| self.fits_between_fingers(body, &proposal.grasp));
        let open = self.screen_against(body, &recalled);
        if let Some(chunk) = open.chunks(LANES).next() {
            self.gather(body, chunk, (1 + usize::from(self.aim().is_delivery()), f64::INFINITY), &mut picks);
            if picks.first().is_some_and(|best| best.cost < EASY || open.len() >= QUORUM) {
                return Ok(picks);
            }
        }
        let is_shut_in = open.is_empty() && recalled.len() >= 2 * QUORUM && self.motion.checker.soft.is_clear();
        let rounds = if self.is_hasty || is_shut_in { 1 } else { ROUNDS };
        let wanted = if self.aim().is_delivery() && !self.is_hasty || is_routed { LANES / 2 } else { LANES / 4 };
        self.sample_picks(body, pose, [rounds, wanted * self.sampler.effort], picks)
    }

    fn sample_picks(
        &mut self,
        body: usize,
        pose: &Pose,
        [rounds, wanted]: [usize; 2],
        mut picks: Vec<Access>,
    ) -> Result<Vec<Access>, FailureReason> {
        // The cheapest side of a body on the floor may be behind a wall, so every side is kept for the route to judge.
        let (keeps_all, mut cause) = (self.world.is_on_floor(body), FailureReason::NoGrasp);
        let mut more = None;
        for round in 0..rounds {
            let is_desperate = round + 1 == ROUNDS && picks.is_empty() && self.sampler.effort >= 3;
            let drawn = self.draw_grasps(body, pose, !is_desperate);
            // The sequel is to blame only if the body could be taken at all.
            if self.sequel.is_some() && !drawn.is_empty() && cause < FailureReason::PlaceOutOfReach {
                let has_room = drawn.chunks(LANES).any(|chunk| !self.screen_against(body, chunk).is_empty());
                cause = if has_room { FailureReason::PlaceOutOfReach } else { FailureReason::GraspsObstructed };
            }
            let drawn = self.suiting_sequel(body, drawn);
            let mut open = self.screen_against(body, &drawn);
            open.truncate(GRASPS * self.sampler.effort);
            let furthest = if open.is_empty() { FailureReason::GraspsObstructed } else { FailureReason::OutOfReach };
            cause = if drawn.is_empty() { cause } else { cause.max(furthest) };

            let to_beat = picks.first().filter(|best| round > 0 && !keeps_all && best.cost > 2.0 * LEAST_GAIN);
            let budget = to_beat.map_or(f64::INFINITY, |best| best.cost - LEAST_GAIN);
            open.retain(|proposal| proposal.least < budget);
            if keeps_all {
                open.shuffle(&mut self.sampler.rng);
            }
            for chunk in open.chunks(LANES) {
                if picks.len() < wanted && !(self.motion.is_halted)() {
                    self.gather(body, chunk, (wanted, budget), &mut picks);
                }
            }
            if picks.len() >= wanted / 2 && (keeps_all || picks[0].blockers.is_empty()) {
                break;
            }
            if round == 0 && rounds > 1 && picks.first().is_none_or(|best| !best.blockers.is_empty()) {
                let (cost, blocker) =
                    picks.first().map_or((f64::MAX, None), |it| (it.cost, it.blockers.last().copied()));
                let shared = picks.iter().filter(|pick| blocker.is_some_and(|it| pick.blockers.contains(&it))).count();
                let least = open.first().map_or(f64::MAX, |it| it.least);
                let figures = [cost, least, open.len() as f64 / LANES as f64, (picks.len() - shared) as f64];
                let Some(permit) = self.permit(Work::Grasps, blocker, figures) else { break };
                more = Some((permit, cost));
            }
            picks.truncate(wanted / 2);
        }
        if let Some((permit, cost)) = more {
            permit.report(picks.first().is_some_and(|best| cost - best.cost > EASY));
        }
        if picks.is_empty() { Err(cause) } else { Ok(picks) }
    }

    /// Adds the accesses of up to sixteen proposals to `picks`, which stay sorted by cost.
    fn gather(&mut self, body: usize, proposals: &[Proposal], (wanted, budget): (usize, f64), picks: &mut Vec<Access>) {
        picks.extend(self.reach(Some(body), proposals, wanted, budget).into_iter().map(|(_, access)| access));
        picks.sort_by_cached_key(|it| OrderedFloat(it.cost));
    }

    /// If it `is_choosy`, a cup that is to be held somewhere gets only grasps that keep it upright there.
    pub(super) fn draw_grasps(&mut self, body: usize, pose: &Pose, is_choosy: bool) -> Vec<Proposal<'static>> {
        let (scene, count) = (self.scene, if self.is_hasty { GRASPS / 2 } else { GRASPS * self.sampler.effort });
        // Few grasps suit a sequel too.
        let count = if self.sequel.is_some() { ROUNDS * count } else { count };
        let is_choosy = is_choosy && self.aim() == Aim::hold(body) && scene.bodies[body].is_upright;
        let station = |literal: &(Atom, bool)| {
            if let (Atom::ToolAt { pose }, true) = *literal { Some(scene.poses[pose].1) } else { None }
        };
        let stations: Vec<Pose> = self.world.literals.iter().take_while(|_| is_choosy).filter_map(station).collect();
        let suits = |grasp: &Pose, station: &Pose| {
            way_up(&(station * grasp)).angle(&way_up(pose)) < 0.8 * CARRYING_DEGREES.to_radians()
        };
        // Fingertips that advance as they close may need the body further out than the tool point. Other checkers ask for
        // it at the tool point, so that is tried first. The fingertips hold worst, so they come last.
        let furthest = if self.sampler.effort >= TRIES { Pinch::Tips } else { Pinch::Advanced };
        let (rig, widest, may_advance) = (self.rig, self.widest, self.tests_finger_travel);
        let fits = |grasp: &Pose| widest.is_none() || grips_within(rig, &scene.bodies[body], grasp, widest);
        let grasps = (0..GRASP_TRIES * count)
            .filter_map(|_| {
                let furthest = if may_advance && self.sampler.rng.random() { furthest } else { Pinch::Usual };
                grasp::draw(rig, &scene.bodies[body], pose, furthest, &mut self.sampler.rng)
            })
            .filter(|grasp| stations.is_empty() || stations.iter().any(|station| suits(grasp, station)));
        self.lookahead
            .grasps
            .iter()
            .copied()
            .chain(grasps)
            .filter(fits)
            .take(count)
            .map(|grasp| Proposal::new(*pose, grasp))
            .collect()
    }

    /// Whether the body can be picked up at this pose with one of the grasps that it needs next.
    pub fn leads_onward(&mut self, body: usize, &pose: &Pose) -> bool {
        let proposals: Vec<Proposal> = self.onward.iter().map(|&grasp| Proposal::new(pose, grasp)).collect();
        self.screen_against(body, &proposals)
            .chunks(LANES)
            .any(|chunk| !self.reach(Some(body), chunk, 1, f64::INFINITY).is_empty())
    }

    /// Whether a grasp that is known to hold the body is narrow enough for the fingers' opening.
    fn fits_between_fingers(&self, body: usize, grasp: &Pose) -> bool {
        self.widest.is_none() || self.can_grip(body, grasp)
    }

    /// Whether a grasp holds a body, with the fingers no wider than they may be.
    pub(super) fn can_grip(&self, body: usize, grasp: &Pose) -> bool {
        grips_within(self.rig, &self.scene.bodies[body], grasp, self.widest)
    }
}

/// Whether a grasp holds a body, and is no wider than `widest` if there is such a limit.
fn grips_within(rig: &Rig, body: &RigidBody, grasp: &Pose, widest: Option<f64>) -> bool {
    let is_narrow = |width: Option<f64>| widest.is_none_or(|widest| width.is_some_and(|it| it <= widest));
    rig.grip(body, &grasp.inverse()).is_ok_and(is_narrow)
}
