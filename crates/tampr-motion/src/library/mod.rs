//! Paths that worked before, as seeds for the optimiser.
//!
//! The seeds whose ends are most like the new ones make a shortlist. A ranker orders that, and the first few are bent.

mod index;
mod learn;
mod polish;
mod prune;
mod seed;
mod trajectories;

use ordered_float::OrderedFloat;
use smallvec::SmallVec;
use tampr_collision::{Pressure, Robot};
use tampr_learning::seeds::Ranker;
use tampr_robot::Config;
use tampr_robot::math::{LANES, Lanes, Vector};

pub use index::Index;
pub use learn::Example;
pub use prune::best_first;
pub use trajectories::{Shortlist, Trajectories};

use crate::{MotionPlanner, Path, Rigour, length};
use seed::{Ends, Seed};

const FEATURES: usize = 6;
const SHORTLIST: usize = 10;
/// How far apart the keys of a seed and a problem may be.
const RADIUS: f32 = 2.6;
/// How many seeds are bent, and with how many steps each, before sampling takes over.
const TRIES: usize = 4;
const STEPS: usize = 32;
/// The budget for sampling a way to the stretches that the failed seeds made clear.
const JOINING_ITERATIONS: usize = 400;
/// The depths of a candidate that is tried at once, and of one that is never tried.
const SHALLOW: f32 = 0.03;
const DEEP: f32 = 0.1;
/// If this many of the nearest seeds are all deeper than this, and the last is further than this squared distance,
/// the library knows no such scene.
const FIRST_IMPRESSIONS: usize = 3;
const ALIEN: f32 = 0.2;
const FAMILIAR: f32 = 1.1;
/// In a key, beside the joints: the tip's position as a share of the reach, and its direction.
const PLACE_WEIGHT: f64 = 1.5;
const DIRECTION_WEIGHT: f64 = 1.2;
/// A joint counts by this power of how far it moves the robot.
const LEVER_POWER: f64 = 0.25;

type Key = SmallVec<[f32; 32]>;

/// Seed paths of one robot.
#[derive(Clone, Debug, Default)]
pub struct Library {
    seeds: Vec<Seed>,
    ranker: Option<Ranker>,
    index: Index,
    /// Seeds that make a motion quick to follow, where the others make it quick to find.
    pub trajectories: Trajectories,
}

/// A seed that has been fitted to a problem.
struct Candidate {
    path: Path,
    features: [f32; FEATURES],
}

impl Candidate {
    /// The sum, over its sixteen samples, of how far it is inside something, in metres.
    fn depth(&self) -> f32 {
        self.features[0]
    }
}

impl Library {
    /// No seed has more waypoints than this.
    pub const MAX_WAYPOINTS: usize = 256;

    /// A library with no seeds yet, or none if the ranker is not one that a library was trained with.
    pub fn ranked_by(ranker: Option<Ranker>) -> Option<Self> {
        let fits = ranker.as_ref().is_none_or(|it| it.features() == FEATURES && it.candidates() == SHORTLIST);
        fits.then(|| Self { ranker, ..Self::default() })
    }

    /// Adds a path of two or more waypoints.
    pub fn push(&mut self, robot: &Robot, path: Path) {
        self.index.push(&key(robot, &Ends::new(robot, [&path[0], &path[path.len() - 1]])));
        self.seeds.push(Seed::new(robot, path));
    }

    /// The seeds.
    pub fn seeds(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.seeds.iter().map(|seed| &seed.path)
    }

    /// What orders each shortlist. Without one, the nearest seed comes first.
    pub fn ranker(&self) -> Option<&Ranker> {
        self.ranker.as_ref()
    }

    /// The squared distances and numbers of the seeds with the nearest ends.
    fn shortlist(
        &self,
        robot: &Robot,
        ends: &Ends,
        is_allowed: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = (f32, usize)> + 'static {
        self.index.nearest(&key(robot, ends), SHORTLIST, RADIUS, is_allowed).into_iter()
    }
}

impl MotionPlanner<'_> {
    /// A proved path that is straight, or was bent from one of the library's seeds.
    pub fn recall(&mut self, library: &Library, from: &Config, to: &Config) -> Option<Path> {
        self.recall_to(Rigour::Proved, library, from, to)
    }

    /// Like [`recall`](Self::recall), but the result is a guess, as a [`route`](Self::route) is. It touches no soft body.
    pub fn recall_route(&mut self, library: &Library, from: &Config, to: &Config) -> Option<Path> {
        self.crossing(&[], |motion| motion.recall_to(Rigour::Sampled, library, from, to))
    }

    fn recall_to(&mut self, rigour: Rigour, library: &Library, from: &Config, to: &Config) -> Option<Path> {
        let _span = tracing::trace_span!("recall").entered();
        let (kinematics, mut to) = (self.checker.kinematics(), to.clone());
        kinematics.unwind(&mut to, from);
        let to = &to;
        if self.is_line_clear(from, to, Rigour::Sampled)
            && (rigour == Rigour::Sampled || self.is_line_clear(from, to, rigour))
        {
            return Some(crate::steering::steered(kinematics, &[from.clone(), to.clone()]));
        }
        let robot = self.checker.robot();
        let (mut ends, mut pressure) = (Ends::new(robot, [from, to]), Pressure::default());
        let (mut candidates, mut tries) = (Vec::new(), TRIES);
        let mut tails = Vec::new();
        for near in library.shortlist(robot, &ends, |_| true) {
            let mut candidate = self.appraise(library, near, &mut ends, &mut pressure);
            // Looking at the others would cost more than trying one that is all but clear.
            if candidate.depth() < SHALLOW && tries > 0 {
                tries -= 1;
                match self.bend_to(rigour, std::mem::take(&mut candidate.path), STEPS) {
                    Ok(path) => return Some(path),
                    Err(tail) => tails.push(tail),
                }
            }
            candidates.push(candidate);
            if candidates.len() == FIRST_IMPRESSIONS
                && candidates.iter().all(|it| it.depth() > ALIEN)
                && near.0 > FAMILIAR
            {
                return None;
            }
        }
        let features: Vec<f32> = candidates.iter().flat_map(|candidate| candidate.features).collect();
        let order: Vec<usize> = match library.ranker.as_ref().and_then(|ranker| ranker.list(&features).ok()) {
            Some(list) => list.collect(),
            None => {
                let mut order = Vec::from_iter(0..candidates.len());
                order.sort_by_cached_key(|&it| OrderedFloat(candidates[it].depth()));
                order
            }
        };
        let paths = order.into_iter().filter_map(|place| {
            let candidate = &mut candidates[place];
            Some(std::mem::take(&mut candidate.path)).filter(|_| candidate.depth() < DEEP)
        });
        let untried = paths.filter(|path| !path.is_empty());
        for path in untried.take(tries) {
            match self.bend_to(rigour, path, STEPS) {
                Ok(path) => return Some(path),
                Err(tail) => tails.push(tail),
            }
        }
        tails.retain(|tail| tail.len() > 1);
        self.join_up(rigour, from, &tails)
    }

    /// Samples a way to the start of one of the `tails`, and goes on along that. A seed that fails has often got out of
    /// the narrow place at the goal, which is what sampling finds hardest.
    fn join_up(&mut self, rigour: Rigour, from: &Config, tails: &[Path]) -> Option<Path> {
        let goals: Vec<Config> = tails.iter().map(|tail| tail[0].clone()).collect();
        let (mut path, tail) = self.connect(from, &goals, JOINING_ITERATIONS, Rigour::Sampled)?;
        path.extend_from_slice(&tails[tail][1..]);
        let path = crate::steering::steered(self.checker.kinematics(), &self.skip_waypoints(&path));
        if rigour == Rigour::Sampled { Some(path) } else { self.finish(&path) }
    }

    fn appraise(
        &mut self,
        library: &Library,
        (squared, seed): (f32, usize),
        ends: &mut Ends,
        pressure: &mut Pressure,
    ) -> Candidate {
        let path = library.seeds[seed].fitted(ends);
        // Each line gets as many samples, so they are densest where the path is intricate.
        let mut configs = vec![Lanes::default(); path[0].len()];
        for lane in 0..LANES {
            let along = (path.len() - 1) as f64 * (lane as f64 + 0.5) / LANES as f64;
            let line = &path[along as usize..];
            for (lanes, (from, to)) in configs.iter_mut().zip(line[0].iter().zip(&line[1])) {
                lanes.0[lane] = (from + (to - from) * along.fract()) as f32;
            }
        }
        self.checker.press_lanes(&configs, Lanes::default(), pressure);
        let (depths, sum) = (pressure.deepest.0, pressure.deepest.0.iter().sum::<f32>());
        let pressed = depths.iter().filter(|&&depth| depth > 0.0).count() as f32;
        let features =
            [sum, sum.sqrt(), depths.into_iter().fold(0.0, f32::max), pressed, squared.sqrt(), length(&path) as f32];
        Candidate { path, features }
    }
}

/// Where the ends of a path are, in the workspace and in joint space.
fn key(robot: &Robot, ends: &Ends) -> Key {
    let (mut key, reach) = (Key::new(), robot.reach().max(0.1));
    for end in [1, 0] {
        let tip = robot.kinematics().mount().inv_mul(&ends.tips[end]);
        let (place, direction) = (tip.translation.vector * PLACE_WEIGHT / reach, tip * Vector::z() * DIRECTION_WEIGHT);
        let scales = robot.metres_per_unit().map(|metres| (metres / reach).powf(LEVER_POWER));
        let joints = ends.configs[end].iter().zip(scales).map(|(value, scale)| value * scale);
        key.extend(joints.chain(place.iter().chain(&direction).copied()).map(|value| value as f32));
    }
    key
}
