//! Every path that a plan holds is shortened and proved here. A move carries all that this takes, so any thread may do it.

use std::sync::{Arc, OnceLock};

use rand::SeedableRng;
use tampr_collision::{BodySet, Checker, Clearance, Load, Obstacles};
use tampr_motion::{MotionPlanner, Path, Trajectory};
use tampr_robot::math::first_lanes;
use tampr_robot::{Config, config_lanes};
use tampr_search::Rng;

use crate::experience::guide::Relations;
use crate::witness::{Moment, STRAIGHT_WAYPOINTS, Snag, Task, Witness, World, straightened};
use crate::{FreeMotion, Scene, Step};

/// What free motions keep from bodies where there is room, unless the scene says otherwise.
const DEFAULT_CLEARANCE: f64 = 0.003;
/// Nothing can be proved from a waypoint that has only just its clearance, and round figures in a scene often make one.
const SPARE_CLEARANCE: f64 = 5e-4;

/// One task, carried out.
pub(super) struct Move {
    pub(super) witness: Witness,
    pub(super) after: Moment,
    /// That of the state that it was made in.
    pub(super) offer: Option<Arc<(Relations, Vec<Task>)>>,
    /// Whether its body stood on a route, which a search had found no way round.
    pub(super) clears_a_route: bool,
    pub(super) stages: Vec<Stage>,
    pub(super) obstacles: Obstacles,
    pub(super) clearance: Clearance,
    pub(super) seed: u64,
    pub(super) effort: usize,
    /// How many tries go into making each motion quicker to follow.
    pub(super) hastening: usize,
    pub(super) steps: OnceLock<Result<Vec<Step>, Snag>>,
}

/// A step whose motion is still a guess.
pub(super) struct Stage {
    pub(super) step: Step,
    pub(super) guess: Path,
    /// How many waypoints at each end of the guess are a leg.
    pub(super) legs: [usize; 2],
    pub(super) solid: BodySet,
    pub(super) load: Option<Load>,
    /// What to blame if the proof fails.
    pub(super) snag: Snag,
}

impl Move {
    /// The proved steps. They are worked out once, by whoever asks first.
    pub(super) fn steps(&self, scene: &Scene, is_halted: &dyn Fn() -> bool) -> &Result<Vec<Step>, Snag> {
        self.steps.get_or_init(|| {
            let _span = tracing::trace_span!("proof").entered();
            let mut checker = Checker::new(scene.rig.shapes(), &self.obstacles, BodySet::new());
            checker.clearance.clone_from(&self.clearance);
            let mut motion =
                MotionPlanner { checker, rng: Rng::seed_from_u64(self.seed), effort: self.effort, is_halted };
            self.stages.iter().map(|stage| stage.prove(scene, &mut motion, self.hastening).ok_or(stage.snag)).collect()
        })
    }
}

/// The steps of a complete witness, proved at once, and the moment after them. `world` must show `moment`.
pub(crate) fn proved(
    world: &World,
    moment: &Moment,
    witness: &Witness,
    motion: &mut MotionPlanner,
) -> Option<(Vec<Step>, Moment)> {
    let (stages, after) = super::perform::perform(world, moment, witness).ok()?;
    Some((stages.iter().map(|stage| stage.prove(world.scene, motion, 0)).collect::<Option<_>>()?, after))
}

impl Stage {
    fn prove(&self, scene: &Scene, motion: &mut MotionPlanner, hastening: usize) -> Option<Step> {
        let (guess, robot) = (&self.guess, &scene.rig.robot);
        if guess.is_empty() {
            return Some(self.step.clone());
        }
        (motion.checker.solid, motion.checker.load) = (self.solid.clone(), self.load.clone());
        let clearances = scene.clearance.map_or(vec![DEFAULT_CLEARANCE, 0.0], |required| vec![required]);
        let (clearance, [first, last], free) = clearances.into_iter().find_map(|clearance| {
            motion.keeping(clearance, |motion| {
                let first = departure(motion, self.legs[0], |waypoint| &guess[waypoint])?;
                let last =
                    guess.len() - 1 - departure(motion, self.legs[1], |waypoint| &guess[guess.len() - 1 - waypoint])?;
                let free = motion.skip_waypoints(&guess[first..=last]);
                let free = motion.finish(&free)?;
                Some((clearance, [first, last], motion.hasten(free, robot.rate_limits(), hastening)))
            })
        })?;
        let mut follow = |leg: &[Config]| {
            let leg = if self.load.is_some() { straightened(&scene.rig, motion, leg) } else { leg.to_vec() };
            motion.follow(&leg)
        };
        let (retreat, approach) = (follow(&guess[..=first])?, follow(&guess[last..])?);
        let waypoints = [retreat.len() - 1, retreat.len() + free.len() - 2];
        let path: Vec<Vec<f64>> =
            retreat.iter().chain(&free[1..]).chain(&approach[1..]).map(|config| robot.outward(config)).collect();
        let trajectory = Trajectory::along(&path, robot.rate_limits());
        Some(Step { path, trajectory, free_motion: Some(FreeMotion { waypoints, clearance }), ..self.step.clone() })
    }
}

/// The waypoint at which free motion may take over from a leg: after its straight part, with the clearance from there on.
fn departure<'a>(motion: &mut MotionPlanner, length: usize, leg: impl Fn(usize) -> &'a Config) -> Option<usize> {
    let configs = config_lanes(|lane| leg(lane.min(length - 1)).clone());
    [SPARE_CLEARANCE, 0.0].into_iter().find_map(|spare| {
        let clearance = motion.checker.clearance.distance + spare;
        let free = motion.keeping(clearance, |motion| motion.checker.contacts(&configs, first_lanes(length)).free);
        (length.min(STRAIGHT_WAYPOINTS) - 1..length).rev().take_while(|waypoint| free >> waypoint & 1 == 1).last()
    })
}
