//! Makes a library from solved problems.
//!
//! An arm with spare joints reaches one pose in many postures, so an example may be solved again for others. Each solution is
//! a candidate, and its problem is a trial for the candidates from other scenes. Those that pass most trials are kept.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::prelude::*;
use tampr_collision::{AttachedBody, BodySet, Checker, Clearance, Obstacles, Pressure, Robot};
use tampr_learning::seeds::{Method, Ranker, Table};
use tampr_robot::Config;

use super::{Ends, FEATURES, Library, SHORTLIST, TRIES, best_first};
use crate::{MotionPlanner, Path, length};

/// About this many times as many candidates are made as are kept, but no more than this many from one example.
const SURPLUS: usize = 3;
const MOST_POSTURES: usize = 128;
/// A seed passes a trial if this few steps make it a path that is at most this many times as long as a polished one.
const TRIAL_STEPS: usize = 6;
const DETOUR: f64 = 1.3;

/// A motion problem to learn from.
pub struct Example {
    /// The bodies.
    pub obstacles: Obstacles,
    /// Those that must not be touched.
    pub solid: BodySet,
    /// How near to them counts as touching.
    pub clearance: Clearance,
    /// What the robot carried.
    pub load: Option<AttachedBody>,
    /// The start and the goal.
    pub ends: [Config; 2],
    /// Whether the goal may as well have been any other posture with the same pose of the tip.
    pub is_any_posture: bool,
    /// Examples from one scene share this. They are never used to judge each other's seeds.
    pub scene: usize,
}

impl Example {
    /// A planner for its robot, among its bodies.
    pub fn planner<'a>(&'a self, robot: &'a Robot, seed: u64, is_halted: &'a dyn Fn() -> bool) -> MotionPlanner<'a> {
        let mut checker = Checker::new(robot, &self.obstacles, self.solid.clone());
        (checker.clearance, checker.load) = (self.clearance.clone(), self.load.clone());
        MotionPlanner { checker, rng: Xoshiro256PlusPlus::seed_from_u64(seed), effort: 1, is_halted }
    }
}

impl Library {
    /// Adds a seed for one more problem, unless those that are there already solve it.
    pub fn add(&mut self, robot: &Robot, example: &Example) {
        let (mut motion, [from, to]) = (example.planner(robot, 0, &|| false), &example.ends);
        if motion.recall(self, from, to).is_none() {
            motion.seeds_between(&example.ends, 1).into_iter().for_each(|path| self.push(robot, path));
        }
    }

    /// A library of at most `budget` seeds, made on every core. It is the same on any number of them.
    pub fn learn(robot: &Robot, examples: &[Example], budget: usize, is_halted: &(dyn Fn() -> bool + Sync)) -> Self {
        let postures = (SURPLUS * budget).div_ceil(examples.len().max(1)).min(MOST_POSTURES);
        let solve = |(number, example): (usize, &Example)| {
            let wanted = if example.is_any_posture { postures } else { 1 };
            let seeds = example.planner(robot, number as u64, is_halted).seeds_between(&example.ends, wanted);
            seeds.into_iter().map(move |seed| (number, seed))
        };
        let candidates: Vec<(usize, Path)> = examples.par_iter().enumerate().flat_map_iter(solve).collect();
        let assay = |kept: &[usize]| {
            let mut library = Self::default();
            kept.iter().for_each(|&candidate| library.push(robot, candidates[candidate].1.clone()));
            let trial = |(example, path): &(usize, Path)| {
                let is_other = |seed: usize| examples[candidates[kept[seed]].0].scene != examples[*example].scene;
                library.trial(&mut examples[*example].planner(robot, 0, is_halted), path, is_other)
            };
            let trials: Vec<Vec<Outcome>> = candidates.par_iter().filter(|_| !is_halted()).map(trial).collect();
            (library, trials)
        };

        let (mut library, mut trials) = assay(&Vec::from_iter(0..candidates.len()));
        if candidates.len() > budget {
            let passing = |trial: &Vec<Outcome>| trial.iter().filter(|it| it.passes).map(|it| it.seed).collect();
            let mut kept = best_first(&Vec::from_iter(trials.iter().map(passing)), candidates.len(), budget);
            // Seeds from one example stay together, which lets the index pass over them all at once.
            kept.sort_unstable();
            (library, trials) = assay(&kept);
        }
        Self { ranker: train(&trials), ..library }
    }

    /// How the shortlisted seeds do on the problem that `path` solves.
    fn trial(&self, motion: &mut MotionPlanner, path: &Path, is_allowed: impl Fn(usize) -> bool) -> Vec<Outcome> {
        let robot = motion.checker.robot();
        let (mut ends, mut pressure) = (Ends::new(robot, [&path[0], &path[path.len() - 1]]), Pressure::default());
        let shortlist = self.shortlist(robot, &ends, is_allowed);
        let outcome = |near: (f32, usize)| {
            let candidate = motion.appraise(self, near, &mut ends, &mut pressure);
            let bent = motion.bend(candidate.path, TRIAL_STEPS);
            let passes = bent.is_some_and(|bent| length(&bent) < DETOUR * length(path));
            Outcome { seed: near.1, features: candidate.features, passes }
        };
        shortlist.map(outcome).collect()
    }
}

struct Outcome {
    seed: usize,
    features: [f32; FEATURES],
    passes: bool,
}

/// To the ranker, a candidate is a place in the shortlist.
fn train(trials: &[Vec<Outcome>]) -> Option<Ranker> {
    let full = || trials.iter().filter(|trial| trial.len() == SHORTLIST);
    let rows = full().map(|trial| Vec::from_iter(trial.iter().map(|outcome| f32::from(outcome.passes))));
    let features: Vec<f32> = full().flatten().flat_map(|outcome| outcome.features).collect();
    Ranker::train(Method::Scp, &Table::from_rows(SHORTLIST, rows).ok()?, &features, TRIES).ok()
}
