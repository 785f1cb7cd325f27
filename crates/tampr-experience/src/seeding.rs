//! Chooses which seed trajectories to keep and how to order them, by trying each on the detours of other plans.

use std::sync::Arc;

use rayon::prelude::*;
use tampr_learning::seeds::{Method, Ranker, Table};
use tampr_motion::{Example, FreeStretch, Path, Shortlist, Trajectories, best_first, distance};
use tampr_plan::FreeMotion;
use tampr_robot::{Config, InputError, interpolate};
use tampr_scene::{Passage, PreparedRobot};

use crate::replay::Motion;
use crate::{Experience, Lesson};

/// A seed covers a problem if it leads to a motion that takes at most this many times as long as the best known.
const COVERING: f64 = 1.03;

/// A motion of a plan that had to go round something. It gives a seed, and is a trial for the seeds from other plans.
pub(crate) struct Detour {
    pub(crate) seed: Path,
    robot: Arc<PreparedRobot>,
    shapes: Arc<tampr_collision::Robot>,
    example: Example,
    path: Path,
    free: FreeMotion,
    passage: Passage,
    seconds: f64,
}

/// How the shortlisted seeds did on one detour.
struct Trial {
    shortlist: Shortlist,
    covers: Vec<bool>,
}

/// Which of the seeds in each shortlist led to a motion within 3% of the best known, in the form that a [`Ranker`] takes.
#[doc(hidden)]
pub struct SeedTrials {
    /// A row for each problem, and a candidate for each place in the shortlist.
    pub table: Table,
    /// The features of each.
    pub features: Vec<f32>,
}

impl Detour {
    pub(crate) fn new(motion: &Motion, lesson: usize) -> Option<Self> {
        let (Motion { world, before, path, trajectory, .. }, scene) = (motion, motion.world.scene);
        let free = motion.free.filter(|it| it.waypoints[0] + 1 < it.waypoints[1] && it.waypoints[1] < path.len())?;
        let (ends, points) = (free.waypoints.map(|at| path[at].clone()), &trajectory.points);
        let nearest = |end: &Config| {
            (0..points.len())
                .min_by(|&a, &b| distance(&points[a].positions, end).total_cmp(&distance(&points[b].positions, end)))
        };
        let [first, last] = [nearest(&ends[0])?, nearest(&ends[1])?];
        (first < last && !scene.kinematics().is_mobile()).then_some(())?;
        let inner = (1..Trajectories::WAYPOINTS - 1).map(|at| {
            let time = points[first].time
                + (points[last].time - points[first].time) * at as f64 / (Trajectories::WAYPOINTS - 1) as f64;
            let next = points.partition_point(|point| point.time <= time).min(last);
            let (from, to) = (&points[next - 1], &points[next]);
            interpolate(&from.positions, &to.positions, (time - from.time) / (to.time - from.time))
        });
        // One line of each straight end is enough to show which way the robot comes and goes.
        let (before_free, after_free) =
            (free.waypoints[0].saturating_sub(1), (free.waypoints[1] + 1).min(path.len() - 1));
        let held = before.held().filter(|&(body, _)| body < scene.movable_count);
        Some(Self {
            seed: [ends[0].clone()].into_iter().chain(inner).chain([ends[1].clone()]).collect(),
            robot: scene.rig().robot.clone(),
            shapes: before.robot_shapes(scene),
            example: Example {
                obstacles: world.obstacles.clone(),
                solid: world.resting(before),
                clearance: world.clearance.clone(),
                load: held.map(|(body, grasp)| world.load(body, &grasp)),
                ends,
                is_any_posture: false,
                scene: lesson,
            },
            passage: Passage {
                straight: [free.waypoints[0] - before_free, after_free - free.waypoints[1]],
                weight: held.and_then(|(body, grasp)| world.weight(body, &grasp)),
                ..Passage::default()
            },
            path: path[before_free..=after_free].to_vec(),
            free: FreeMotion::new(free.waypoints.map(|at| at - before_free), free.clearance),
            seconds: trajectory.duration(),
        })
    }

    /// How long the motion takes if it is found from a seed.
    fn seconds_from(&self, seed: &Path) -> Option<f64> {
        let (mut motion, [first, last]) = (self.example.planner(&self.shapes, 0, &|| false), self.free.waypoints);
        let free =
            motion.keeping(self.free.clearance, |motion| motion.follow_seed(seed, self.example.ends.each_ref()))?;
        let path = [&self.path[..first], &free, &self.path[last + 1..]].concat();
        let (waypoints, steps) = ([first, first + free.len() - 1], tampr_actions::Finishing::default().steps);
        let stretch = FreeStretch { waypoints, clearance: self.free.clearance, steps };
        Some(self.robot.timed(&self.passage, |timer| motion.trajectory(&path, timer, stretch))?.duration())
    }

    fn trial(&self, known: &Trajectories, is_allowed: impl Fn(usize) -> bool) -> Trial {
        let shortlist = known.shortlist(&self.robot.timing, self.example.ends.each_ref(), is_allowed);
        let seconds = |seed: &Path| self.seconds_from(seed).unwrap_or(f64::INFINITY);
        let times = Vec::from_iter(shortlist.seeds.iter().map(|&seed| seconds(&known.seeds()[seed])));
        // The plan's own motion may have been slowed by long straight ends, which a trial leaves out.
        let best = times.iter().copied().fold(self.seconds.min(seconds(&self.seed)), f64::min);
        Trial { shortlist, covers: times.into_iter().map(|time| time <= COVERING * best).collect() }
    }
}

/// Up to `budget` of the `known` seeds and of those of some detours, with a ranker for them.
pub(crate) fn learn(
    (known, detours): (&[Path], &[Detour]),
    budget: usize,
    is_halted: &(dyn Fn() -> bool + Sync),
) -> Trajectories {
    let own = detours.iter().map(|detour| (Some(detour.example.scene), &detour.seed));
    let candidates = Vec::from_iter(own.chain(known.iter().map(|seed| (None, seed))));
    let assay = |kept: &[usize]| {
        let mut seeds = Trajectories::default();
        kept.iter().for_each(|&candidate| seeds.push(candidates[candidate].1.clone()));
        // That a seed works in the scene that it came from says nothing.
        let trial = |it: &Detour| it.trial(&seeds, |seed| candidates[kept[seed]].0 != Some(it.example.scene));
        let trials: Vec<Trial> = detours.par_iter().filter(|_| !is_halted()).map(trial).collect();
        (seeds, trials)
    };
    let (mut seeds, mut trials) = assay(&Vec::from_iter(0..candidates.len()));
    if candidates.len() > budget {
        let covering = |trial: &Trial| {
            trial
                .shortlist
                .seeds
                .iter()
                .zip(&trial.covers)
                .filter(|(_, covers)| **covers)
                .map(|(seed, _)| *seed)
                .collect()
        };
        (seeds, trials) = assay(&best_first(&Vec::from_iter(trials.iter().map(covering)), candidates.len(), budget));
    }
    let SeedTrials { table, features } = SeedTrials::of(&trials);
    seeds.ranker = Ranker::train(Method::Scp, &table, &features, Trajectories::TRIES).ok();
    seeds
}

impl SeedTrials {
    /// How the first arm's trajectories do on the detours of some lessons. A seed is not tried on its own detour.
    pub fn new(experience: &Experience, lessons: &[Lesson]) -> Result<Self, InputError> {
        let findings = lessons.iter().map(|lesson| lesson.findings(0)).collect::<Result<Vec<_>, _>>()?;
        let known = &experience.library().ok_or_else(|| InputError::new("there is no library"))?.trajectories;
        let trials = |arms: &Vec<crate::lesson::Findings>| {
            let detours = arms.first().map_or(&[][..], |arm| &arm.detours);
            let is_other = |seed: usize| detours.iter().all(|own| own.seed != known.seeds()[seed]);
            Vec::from_iter(detours.iter().map(|detour| detour.trial(known, is_other)))
        };
        Ok(Self::of(&findings.par_iter().flat_map_iter(trials).collect::<Vec<_>>()))
    }

    fn of(trials: &[Trial]) -> Self {
        let (mut table, mut features) = (Table::new(Trajectories::SHORTLIST), Vec::new());
        for Trial { shortlist, covers } in trials {
            // A shortlist that is not full is no row of the table.
            if table.push(&Vec::from_iter(covers.iter().copied().map(f32::from))).is_ok() {
                features.extend(&shortlist.features);
            }
        }
        Self { table, features }
    }
}
