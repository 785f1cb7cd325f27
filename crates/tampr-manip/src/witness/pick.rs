//! Finds ways to pick a body up: the grasp that it had before, then those that worked on others, then new ones.

use rand::seq::SliceRandom;
use tampr_robot::math::{LANES, Pose};

use super::access::{Access, Candidate, STRETCHED_COST};
use super::recall::EASY;
use super::{Destination, Finder, Snag, Task, Witness, grasp};
use crate::rules::{CARRYING_DEGREES, way_up};
use crate::scene::Atom;

/// Grasps drawn in each round at the least effort, and how many times as many may be tried to get them.
const GRASPS: usize = 64;
const GRASP_TRIES: usize = 12;
/// There are more rounds only while something is in the way of every pick.
const ROUNDS: usize = 4;
/// After the first round, a grasp must promise to cost this much less than the best so far.
const LEAST_GAIN: f64 = 0.1;
/// A guide keeps this many grasps in a round, and more if many are wanted.
const GUIDED_GRASPS: usize = 6;
/// What this many remembered grasps agree on is believed.
const QUORUM: usize = 4;

impl Finder<'_> {
    /// Ways to pick a body up at a pose, cheapest first. There is at least one.
    pub(super) fn picks(&mut self, body: usize, pose: &Pose, known: Option<&Witness>) -> Result<Vec<Access>, Snag> {
        let mut picks = Vec::new();
        if let Some((witness, pick)) = known.and_then(|witness| Some((witness, witness.pick.as_ref()?))) {
            picks.extend(self.lead_out(Some(body), &Candidate::new(*pose, witness.grasp), &pick.path()[0]));
        }
        // Any grasp will do for parking. A delivery needs a choice, since its placement may suit only a few. So does a route.
        let is_routed = self.world.has_floor_bodies;
        let is_parked = self.task.destination() == Some(Destination::Aside) && self.sampler.effort == 1;
        if is_parked && !is_routed && !self.stays_close() && picks.first().is_some_and(|it| it.cost <= STRETCHED_COST) {
            return Ok(picks);
        }

        let recalled = self.recalled_grasps(body, pose);
        let open = self.screen_against(body, &recalled);
        if let Some(chunk) = open.chunks(LANES).next() {
            self.gather(body, chunk, (1 + usize::from(self.task.is_delivery()), f64::INFINITY), &mut picks);
            if picks.first().is_some_and(|best| best.cost < EASY || open.len() >= QUORUM) {
                return Ok(picks);
            }
        }
        let is_shut_in = open.is_empty() && recalled.len() >= 2 * QUORUM && self.motion.checker.soft.is_clear();
        let rounds = if self.is_hasty || is_shut_in { 1 } else { ROUNDS };
        let wanted = if self.task.is_delivery() && !self.is_hasty || is_routed { LANES } else { LANES / 4 };
        self.sample_picks(body, pose, [rounds, wanted * self.sampler.effort], picks)
    }

    fn sample_picks(
        &mut self,
        body: usize,
        pose: &Pose,
        [rounds, wanted]: [usize; 2],
        mut picks: Vec<Access>,
    ) -> Result<Vec<Access>, Snag> {
        // The cheapest side of a body on the floor may be behind a wall, so every side is kept for the route to judge.
        let (keeps_all, mut cause) = (self.world.is_on_floor(body), Snag::NoGrasp);
        // A place on another body, or at a named pose, suits so few grasps that none can be spared.
        let is_guided = !matches!(self.task.destination(), Some(Destination::Body(_) | Destination::Pose(_)));
        for round in 0..rounds {
            let is_desperate = round + 1 == ROUNDS && picks.is_empty() && self.sampler.effort >= 3;
            let drawn = self.draw_grasps(body, pose, !is_desperate);
            let mut open = self.screen_against(body, &drawn);
            let furthest = if open.is_empty() { Snag::GraspsObstructed } else { Snag::OutOfReach };
            cause = if drawn.is_empty() { cause } else { cause.max(furthest) };

            let to_beat = picks.first().filter(|best| round > 0 && !keeps_all && best.cost > 2.0 * LEAST_GAIN);
            let budget = to_beat.map_or(f64::INFINITY, |best| best.cost - LEAST_GAIN);
            open.retain(|candidate| candidate.least < budget);
            let mut wanted = wanted;
            if keeps_all {
                open.shuffle(&mut self.sampler.rng);
            } else if is_guided {
                self.study_grasps(body, &open);
                if self.keep_promising(&mut open, GUIDED_GRASPS + wanted / 4, budget) {
                    wanted = (wanted / 2).max(2);
                    if open.is_empty() && budget.is_finite() {
                        break;
                    }
                }
            }
            for chunk in open.chunks(LANES) {
                if picks.len() < wanted && !(self.motion.is_halted)() {
                    self.gather(body, chunk, (wanted, budget), &mut picks);
                }
            }
            if picks.len() >= wanted / 2 && (keeps_all || picks[0].blockers.is_empty()) {
                break;
            }
            picks.truncate(wanted / 2);
        }
        if picks.is_empty() { Err(cause) } else { Ok(picks) }
    }

    /// Adds the accesses of up to sixteen candidates to `picks`, which stay sorted by cost.
    fn gather(
        &mut self,
        body: usize,
        candidates: &[Candidate],
        (wanted, budget): (usize, f64),
        picks: &mut Vec<Access>,
    ) {
        picks.extend(self.reach(Some(body), candidates, wanted, budget).into_iter().map(|(_, access)| access));
        picks.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    }

    /// If it `is_choosy`, a cup that is to be held somewhere gets only grasps that keep it upright there.
    fn draw_grasps(&mut self, body: usize, pose: &Pose, is_choosy: bool) -> Vec<Candidate<'static>> {
        let (scene, count) = (self.scene, if self.is_hasty { GRASPS / 2 } else { GRASPS * self.sampler.effort });
        let is_choosy = is_choosy && self.task == Task::Hold(body) && scene.bodies[body].is_upright;
        let station = |literal: &(Atom, bool)| {
            if let (Atom::ToolAt { pose }, true) = *literal { Some(scene.poses[pose].1) } else { None }
        };
        let stations: Vec<Pose> = self.world.literals.iter().take_while(|_| is_choosy).filter_map(station).collect();
        let suits = |grasp: &Pose, station: &Pose| {
            way_up(&(station * grasp)).angle(&way_up(pose)) < 0.8 * CARRYING_DEGREES.to_radians()
        };
        let grasps = (0..GRASP_TRIES * count)
            .filter_map(|_| grasp::draw(&scene.rig, &scene.bodies[body], pose, &mut self.sampler.rng))
            .filter(|grasp| stations.is_empty() || stations.iter().any(|station| suits(grasp, station)));
        self.outlook
            .grasps
            .iter()
            .copied()
            .chain(grasps)
            .take(count)
            .map(|grasp| Candidate::new(*pose, grasp))
            .collect()
    }
}
