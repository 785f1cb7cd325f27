//! The shapes of trajectories that were quick, as seeds for the band that makes a motion quick.
//!
//! The band only finds the quickest motion near the path that it is given. A sampled path is short, but may go round the slow
//! side of things, and a seed brings along the side that a long search found.

use ordered_float::OrderedFloat;
use tampr_learning::seeds::Ranker;
use tampr_robot::{Config, distance};

use super::Index;
use crate::{Limits, MotionPlanner, Path, Rigour};

/// How far apart the ends of a seed and of a problem may be, in joint space.
const RADIUS: f32 = 2.5;
/// The steps that the optimiser gets to bend a seed out of the obstacles.
const STEPS: usize = 24;
/// The share of its time that is added to a seed for each radian that its ends have to move.
const RISK: f64 = 0.15;
/// The features of a seed besides the one for each joint.
const COMMON_FEATURES: usize = 5;

/// Seed trajectories of one arm. Each is a path whose waypoints the robot passed at even times.
#[derive(Clone, Debug, Default)]
pub struct Trajectories {
    seeds: Vec<Path>,
    index: Index,
    /// What orders each shortlist. Without one, the seed that looks quickest comes first.
    pub ranker: Option<Ranker>,
}

/// The seeds whose ends are most like a problem's.
pub struct Shortlist {
    /// Their numbers, the one that looks quickest first.
    pub seeds: Vec<usize>,
    /// The features of each in turn.
    pub features: Vec<f32>,
}

impl Trajectories {
    /// The waypoints of a seed.
    pub const WAYPOINTS: usize = 9;
    /// The length of a full shortlist.
    pub const SHORTLIST: usize = 16;
    /// How many of those are tried.
    pub const TRIES: usize = 3;

    /// Adds a seed.
    pub fn push(&mut self, seed: Path) {
        self.index.push(&key([&seed[0], &seed[seed.len() - 1]]));
        self.seeds.push(seed);
    }

    /// The seeds.
    pub fn seeds(&self) -> &[Path] {
        &self.seeds
    }

    /// Whether any seed has ends like these.
    pub fn has_like(&self, ends: [&Config; 2]) -> bool {
        !self.index.nearest(&key(ends), 1, RADIUS, |_| true).is_empty()
    }

    /// The nearest seeds of those that are allowed. Their features take a microsecond each, and a trial takes hundreds.
    pub fn shortlist(&self, limits: &Limits, ends: [&Config; 2], is_allowed: impl Fn(usize) -> bool) -> Shortlist {
        let fits = |seed: usize| self.seeds[seed][0].len() == ends[0].len() && is_allowed(seed);
        let near = self.index.nearest(&key(ends), Self::SHORTLIST, RADIUS, fits);
        let guess = |(squared, seed): (f32, usize)| {
            let seconds = least_duration(limits, &self.seeds[seed], ends);
            (seconds * (1.0 + RISK * f64::from(squared).sqrt()), seconds, seed)
        };
        let mut near = Vec::from_iter(near.into_iter().map(guess));
        near.sort_by_cached_key(|it| OrderedFloat(it.0));
        let features = near.iter().flat_map(|&(guess, seconds, seed)| {
            let path = &self.seeds[seed];
            let [first, middle, last] = [0, path.len() / 2, path.len() - 1].map(|at| &path[at]);
            let shifts = [distance(first, ends[0]), distance(last, ends[1])];
            let common: [f64; COMMON_FEATURES] =
                [shifts[0], shifts[1], shifts[0].hypot(shifts[1]).sqrt(), near[0].1 / seconds, near[0].0 / guess];
            // Which way a seed bows tells the ranker which seeds would fail together.
            let bows = (0..first.len()).map(|joint| middle[joint] - f64::midpoint(first[joint], last[joint]));
            common.into_iter().chain(bows).map(|feature| if feature.is_finite() { feature as f32 } else { 0.0 })
        });
        Shortlist { features: features.collect(), seeds: near.iter().map(|it| it.2).collect() }
    }
}

impl MotionPlanner<'_> {
    /// A proved path that is straight, or has the shape of a trajectory that was quick between similar ends.
    pub fn recall_shape(&mut self, known: &Trajectories, limits: &Limits, ends: [&Config; 2]) -> Option<Path> {
        let _span = tracing::trace_span!("recall").entered();
        if [Rigour::Sampled, Rigour::Proved].into_iter().all(|rigour| self.is_line_clear(ends[0], ends[1], rigour)) {
            return Some(ends.map(Config::clone).into());
        }
        let Shortlist { seeds, features } = known.shortlist(limits, ends, |_| true);
        let list: Vec<usize> = match known.ranker.as_ref().and_then(|ranker| ranker.list(&features).ok()) {
            Some(list) => list.take(Trajectories::TRIES).collect(),
            None => (0..seeds.len().min(Trajectories::TRIES)).collect(),
        };
        list.into_iter().find_map(|place| self.follow_seed(&known.seeds[*seeds.get(place)?], ends))
    }

    /// A proved path between two ends that is shaped like a seed.
    pub fn follow_seed(&mut self, seed: &Path, ends: [&Config; 2]) -> Option<Path> {
        let inner =
            (1..seed.len() - 1).map(|at| (0..ends[0].len()).map(|joint| warped(seed, ends, at, joint)).collect());
        self.bend([ends[0].clone()].into_iter().chain(inner).chain([ends[1].clone()]).collect(), STEPS)
    }
}

/// One joint's value at a waypoint of a seed whose ends are moved. Each end takes the waypoints near it along.
fn warped(seed: &[Config], ends: [&Config; 2], at: usize, joint: usize) -> f64 {
    let (last, share) = (seed.len() - 1, at as f64 / (seed.len() - 1) as f64);
    let shifts = [ends[0][joint] - seed[0][joint], ends[1][joint] - seed[last][joint]];
    seed[at][joint] + shifts[0] + (shifts[1] - shifts[0]) * (3.0 - 2.0 * share) * share * share
}

/// The least time for a seed with its ends moved, given that each joint has to stop wherever it turns back.
fn least_duration(limits: &Limits, seed: &[Config], ends: [&Config; 2]) -> f64 {
    let seconds = limits.rates().iter().enumerate().map(|(joint, rates)| {
        let (mut seconds, mut run, mut before) = (0.0, 0.0, ends[0][joint]);
        for value in (1..seed.len()).map(|at| warped(seed, ends, at, joint)) {
            if (value - before) * run < 0.0 {
                seconds += rates.duration(std::mem::take(&mut run));
            }
            (run, before) = (run + value - before, value);
        }
        seconds + rates.duration(run)
    });
    seconds.fold(0.0, f64::max)
}

fn key([from, to]: [&Config; 2]) -> super::Key {
    to.iter().chain(from).map(|&value| value as f32).collect()
}
