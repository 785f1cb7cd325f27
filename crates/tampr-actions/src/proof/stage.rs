//! Every motion that a plan holds is shortened and proved here: the robot's, a jointed body's and the fingers'.

use std::borrow::Cow;

use rand::SeedableRng;
use tampr_collision::{AttachedBody, BodySet, Checker, Obstacles, Placed};
use tampr_motion::{FreeStretch, Library, MotionPlanner, Path, Timer, Trajectory};
use tampr_plan::{Step, WorldState};
use tampr_robot::math::Pose;
use tampr_robot::{Config, Inertia, Mounting};
use tampr_scene::geometry::{Geometry, Skin};
use tampr_scene::{Passage, PreparedRobot, Scene, Stroke};
use tampr_search::Rng;

use super::guided::GuidedProof;
use crate::FailureReason;

/// A step whose motion is still a guess.
pub struct Stage {
    pub(super) step: Step,
    pub(super) guess: Path,
    /// How many waypoints at each end of the guess are a straight retreat or approach.
    pub(super) straight: [usize; 2],
    /// What the scene asks of those.
    pub(super) strokes: [Stroke; 2],
    /// Whether the route between those has yet to be found.
    pub(super) lacks_route: bool,
    pub(super) solid: BodySet,
    /// The bodies that earlier stages of the same candidate have moved, with their shapes where they are now.
    pub(super) moved: Vec<(usize, Placed)>,
    pub(super) load: Option<AttachedBody>,
    /// The mass of the load, and where that is mounted, if the scene states it.
    pub(super) weight: Option<(Inertia, Mounting)>,
    /// Where the fingers are during the motion.
    pub(super) fingers: f64,
    /// The state before the motion, if a jointed body guides it.
    pub(super) guided: Option<WorldState>,
    pub(super) travel: Option<FingerTravel>,
    /// What to blame if the proof fails.
    pub failure: FailureReason,
}

/// What goes into a motion beyond its proof.
#[derive(Clone, Copy)]
pub struct Finishing<'a> {
    /// Paths to try first, for a route that has yet to be found.
    pub library: Option<&'a Library>,
    /// How many steps go into reshaping it, to make it quicker to follow.
    pub steps: usize,
    /// What trajectory it gets.
    pub timing: Timing,
}

impl Default for Finishing<'_> {
    fn default() -> Self {
        Self { library: None, steps: 12, timing: Timing::Flowing }
    }
}

/// What trajectory a motion gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    /// One that flows through the waypoints, and is proved on its own.
    #[default]
    Flowing,
    /// One that keeps to the path's lines, for when those have been judged by more than the proof.
    Stopping,
    /// None.
    PathsOnly,
}

/// The fingers' motion at the end of a step.
pub(super) struct FingerTravel {
    pub(super) config: Config,
    pub(super) value: f64,
    /// The body that they close on or let go of, and its riders, each with its pose then.
    pub(super) near: Vec<(usize, Pose)>,
}

impl Stage {
    /// The step, with its motion proved clear and timed. `motion` gives the obstacles.
    pub fn prove(&self, scene: &Scene, motion: &mut MotionPlanner, finishing: Finishing) -> Option<Step> {
        let mut obstacles = Cow::Borrowed(motion.checker.obstacles());
        self.moved.iter().for_each(|(body, placed)| obstacles.to_mut().replace(*body, placed.clone()));
        let (obstacles, robot) = (&*obstacles, scene.robot());
        self.travel.iter().all(|travel| self.is_travel_clear(scene, obstacles, travel)).then_some(())?;
        let mut step = self.step.clone();
        if self.guess.is_empty() {
            return Some(step);
        }
        let shapes = scene.rig().with_fingers_at(robot.shapes.clone(), self.fingers);
        let mut passage = Passage { weight: self.weight, strokes: self.strokes, ..Passage::default() };
        let (path, trajectory) = match &self.guided {
            Some(state) => {
                let mut proof = GuidedProof::new(scene, state, &shapes, (obstacles, &self.solid))?;
                let path = proof.is_clear(&self.guess).then_some(&self.guess)?;
                (path.clone(), finishing.timing.of(robot, path, &passage, |timer| timer.flowing(path, &mut proof))?)
            }
            None => {
                let mut checker = Checker::new(&shapes, obstacles, self.solid.clone());
                (checker.load, checker.clearance) = (self.load.clone(), motion.checker.clearance.clone());
                checker.arena = motion.checker.arena;
                let motion = &mut MotionPlanner { checker, rng: Rng::from_rng(&mut motion.rng), ..*motion };
                let mut guess = self.level_route(scene, motion, finishing.library)?.into_owned();
                self.align_ends(scene, motion, &mut guess);
                motion.checker.arena = [[f64::NEG_INFINITY, f64::INFINITY]; 2];
                let (path, free) = self.finish(scene, motion, &guess)?;
                step.free_motion = Some(free);
                passage.straight = [free.waypoints[0], path.len() - 1 - free.waypoints[1]];
                let free = FreeStretch { waypoints: free.waypoints, clearance: free.clearance, steps: finishing.steps };
                let trajectory =
                    finishing.timing.of(robot, &path, &passage, |timer| motion.trajectory(&path, timer, free))?;
                (path, trajectory)
            }
        };
        (step.path, step.trajectory) = (path.iter().map(|config| robot.outward(config)).collect(), trajectory);
        Some(step)
    }

    fn is_travel_clear(&self, scene: &Scene, obstacles: &Obstacles, travel: &FingerTravel) -> bool {
        let Some(fingers) = &scene.rig().fingers else { return true };
        let [from, to]: [Config; 2] =
            [self.fingers, travel.value].map(|end| travel.config.iter().copied().chain([end]).collect());
        let mut others = self.solid.clone();
        travel.near.iter().for_each(|&(body, _)| others.remove(body));
        // Fingers stop at their first contact with a convex body, so only one of another shape can be in their way.
        let is_convex = |body: usize| matches!(&scene.bodies[body].parts[..], [part] if matches!(part.geometry, Geometry::Primitive(_)));
        let is_body_clear = || {
            let near = Obstacles::new(
                travel.near.iter().map(|(body, pose)| scene.bodies[*body].form(Skin::Guided).at(pose)).collect(),
            );
            Checker::new(&fingers.moving, &near, near.set_of(0..near.count())).prove(&from, &to)
        };
        Checker::new(&fingers.moving, obstacles, others).prove(&from, &to)
            && (travel.near.len() <= 1 && travel.near.iter().all(|&(body, _)| is_convex(body)) || is_body_clear())
    }
}

impl Timing {
    fn of(
        self,
        robot: &PreparedRobot,
        path: &[Config],
        passage: &Passage,
        flowing: impl FnOnce(&Timer) -> Option<Trajectory>,
    ) -> Option<Trajectory> {
        match self {
            Self::Flowing => robot.timed(passage, flowing),
            Self::Stopping => robot.timed(passage, |timer| timer.stopping(path)),
            Self::PathsOnly => Some(Trajectory::default()),
        }
    }
}
