//! Every motion that a plan holds is shortened and proved here: the robot's, a jointed body's and the fingers'.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use rand::SeedableRng;
use tampr_collision::{AttachedBody, BodySet, Checker, Obstacles, Placed};
use tampr_motion::{FreeStretch, Library, MotionPlanner, Path, Timer, Trajectory};
use tampr_plan::{FreeMotion, Guide, Step, WorldState};
use tampr_robot::math::Pose;
use tampr_robot::{Config, Inertia, Mounting};
use tampr_scene::geometry::Skin;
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
    /// The movable body that is held, and its pose in the tool's frame.
    pub(super) held: Option<(usize, Pose)>,
    pub(super) way: Way,
    pub(super) travel: Option<FingerTravel>,
    /// What to blame if the proof fails.
    pub failure: FailureReason,
}

/// How closely a motion must keep to its guess.
pub(super) enum Way {
    /// Only at its ends.
    Free,
    /// All along.
    Exact,
    /// All along, while a body moves with it from this state.
    Guided(Box<(WorldState, Guide)>),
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
        let passage = Passage { weight: self.weight, ..Passage::default() };
        let (path, trajectory) = if let Way::Guided(start) = &self.way {
            let mut proof = GuidedProof::new(scene, start, &shapes, (obstacles, &self.solid));
            let path = proof.is_clear(&self.guess).then_some(&self.guess)?;
            (path.clone(), finishing.timing.of(robot, path, &passage, |timer| timer.flowing(path, &mut proof))?)
        } else {
            let mut checker = Checker::new(&shapes, obstacles, self.solid.clone());
            (checker.load, checker.clearance) = (self.load.clone(), motion.checker.clearance.clone());
            checker.arena = motion.checker.arena;
            let motion = &mut MotionPlanner { checker, rng: Rng::from_rng(&mut motion.rng), ..*motion };
            let (path, free, trajectory) = if let Way::Exact = self.way {
                let (path, free) = (motion.keep(&self.guess)?, FreeMotion::new([0; 2], scene.clearance.unwrap_or(0.0)));
                let trajectory = self.timed(scene, motion, (&path, free), finishing)?;
                (path, free, trajectory)
            } else {
                self.quickest(scene, motion, finishing)?
            };
            step.free_motion = Some(free);
            (path, trajectory)
        };
        (step.path, step.trajectory) = (path.iter().map(|config| robot.outward(config)).collect(), trajectory);
        Some(step)
    }

    /// The trajectory of a proved path. A stroke on which the load is excused is a motion of its own, so that no curve takes
    /// the excuse elsewhere.
    pub(super) fn timed(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        (path, free): (&[Config], FreeMotion),
        finishing: Finishing,
    ) -> Option<Trajectory> {
        let ([first, last], end) = (free.waypoints, path.len() - 1);
        let is_apart = self.strokes.map(|stroke| stroke.exemption.is_some());
        let [from, to] = [if is_apart[0] { first } else { 0 }, if is_apart[1] { last } else { end }];
        let mut time = |range: RangeInclusive<usize>, [first, last]: [usize; 2], stroke: Option<Stroke>| {
            let (start, path) = (*range.start(), &path[range]);
            let straight =
                if let Way::Exact = self.way { [0; 2] } else { [first - start, start + path.len() - 1 - last] };
            let passage = Passage { straight, strokes: self.strokes, weight: self.weight };
            let stretch = FreeStretch {
                waypoints: [first - start, last - start],
                clearance: free.clearance,
                steps: finishing.steps,
            };
            self.excused(scene, motion, stroke.unwrap_or_default(), |motion| {
                finishing.timing.of(scene.robot(), path, &passage, |timer| motion.trajectory(path, timer, stretch))
            })
        };
        let mut whole =
            if from > 0 { time(0..=from, [from; 2], Some(self.strokes[0]))? } else { Trajectory::default() };
        whole.append(time(from..=to, [first, last], None)?);
        if to < end {
            whole.append(time(to..=end, [to; 2], Some(self.strokes[1]))?);
        }
        Some(whole)
    }

    /// Runs `prove` with the load excused as a stroke allows.
    pub(super) fn excused<T>(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        stroke: Stroke,
        prove: impl FnOnce(&mut MotionPlanner) -> T,
    ) -> T {
        let Some(exemption) = stroke.exemption.map(|index| &scene.exemptions[index]) else { return prove(motion) };
        let before = std::mem::replace(&mut motion.checker.load, self.load.clone().map(|load| exemption.excuse(load)));
        let result = prove(motion);
        motion.checker.load = before;
        result
    }

    fn is_travel_clear(&self, scene: &Scene, obstacles: &Obstacles, travel: &FingerTravel) -> bool {
        let Some(fingers) = &scene.rig().fingers else { return true };
        let [from, to]: [Config; 2] =
            [self.fingers, travel.value].map(|end| travel.config.iter().copied().chain([end]).collect());
        let mut others = self.solid.clone();
        travel.near.iter().for_each(|&(body, _)| others.remove(body));
        // Fingers stop at their first contact with a convex body, so only one of another shape can be in their way.
        let is_convex = |body: usize| scene.bodies[body].is_primitive();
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
