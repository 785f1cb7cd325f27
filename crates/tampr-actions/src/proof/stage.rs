//! Every motion that a plan holds is shortened and proved here: the robot's, a jointed body's and the fingers'.

use std::borrow::Cow;

use rand::SeedableRng;
use tampr_collision::{AttachedBody, BodySet, Checker, Obstacles, Placed};
use tampr_motion::{FreeStretch, Library, MotionPlanner, Path, Target, Timer, Trajectory, append};
use tampr_plan::{FreeMotion, Step, WorldState};
use tampr_robot::math::{Pose, Vector, first_lanes};
use tampr_robot::{Config, Inertia, Mounting, config_lanes};
use tampr_scene::geometry::{Geometry, Skin};
use tampr_scene::{Passage, PreparedRobot, Scene, Stroke};
use tampr_search::Rng;

use super::guided::GuidedProof;
use super::straight::{align, straightened};
use crate::FailureReason;
use crate::sampling::STRAIGHT_WAYPOINTS;

/// What free motions keep from bodies where there is room, unless the scene says otherwise.
const DEFAULT_CLEARANCE: f64 = 0.003;
/// Nothing can be proved from a waypoint that has only just its clearance, and round figures in a scene often make one.
const SPARE_CLEARANCE: f64 = 5e-4;
/// A load leans by less than the last of these, in degrees, if a route is found for that, and by less than the first if
/// the route does.
const TILTS: [f64; 2] = [20.0, 40.0];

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
pub struct Polish<'a> {
    /// Paths to try first, for a route that has yet to be found.
    pub library: Option<&'a Library>,
    /// How many steps go into reshaping it, to make it quicker to follow.
    pub steps: usize,
    /// What trajectory it gets.
    pub timing: Timing,
}

impl Default for Polish<'_> {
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
    pub fn prove(&self, scene: &Scene, motion: &mut MotionPlanner, polish: Polish) -> Option<Step> {
        let mut obstacles = Cow::Borrowed(motion.checker.obstacles());
        self.moved.iter().for_each(|(body, placed)| obstacles.to_mut().replace(*body, placed.clone()));
        let (obstacles, robot) = (&*obstacles, scene.robot());
        self.travel.iter().all(|travel| self.is_travel_clear(scene, obstacles, travel)).then_some(())?;
        let mut step = self.step.clone();
        if self.guess.is_empty() {
            return Some(step);
        }
        let shapes = scene.rig().with_fingers_at(robot.shapes.clone(), self.fingers);
        let mut passage =
            Passage { weight: self.weight, speeds: self.strokes.map(|it| it.speed), ..Passage::default() };
        let (path, trajectory) = match &self.guided {
            Some(state) => {
                let mut proof = GuidedProof::new(scene, state, &shapes, (obstacles, &self.solid))?;
                let path = proof.is_clear(&self.guess).then_some(&self.guess)?;
                (path.clone(), polish.timing.of(robot, path, &passage, |timer| timer.flowing(path, &mut proof))?)
            }
            None => {
                let mut checker = Checker::new(&shapes, obstacles, self.solid.clone());
                (checker.load, checker.clearance) = (self.load.clone(), motion.checker.clearance.clone());
                checker.arena = motion.checker.arena;
                let motion = &mut MotionPlanner { checker, rng: Rng::from_rng(&mut motion.rng), ..*motion };
                let mut guess = self.level_route(scene, motion, polish.library)?.into_owned();
                self.align_ends(scene, motion, &mut guess);
                motion.checker.arena = [[f64::NEG_INFINITY, f64::INFINITY]; 2];
                let (path, free) = self.finish(scene, motion, &guess)?;
                step.free_motion = Some(free);
                passage.straight = [free.waypoints[0], path.len() - 1 - free.waypoints[1]];
                let free = FreeStretch { waypoints: free.waypoints, clearance: free.clearance, steps: polish.steps };
                let trajectory =
                    polish.timing.of(robot, &path, &passage, |timer| motion.trajectory(&path, timer, free))?;
                (path, trajectory)
            }
        };
        (step.path, step.trajectory) = (path.iter().map(|config| robot.outward(config)).collect(), trajectory);
        Some(step)
    }

    /// The guess with its route. From then on, the checker keeps a load as level as that does.
    fn level_route(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        library: Option<&Library>,
    ) -> Option<Cow<'_, [Config]>> {
        let (kinematics, tool) = (scene.kinematics(), scene.rig().tool.frame);
        let Some(load) = self.load.as_ref().filter(|load| !load.is_upright() && scene.rig().range.level.is_none())
        else {
            return self.routed(scene, motion, library);
        };
        let up = Pose::from(kinematics.frames(&self.guess[0])[tool]).inverse_transform_vector(&Vector::z());
        let level = TILTS.map(|degrees| load.clone().upright(up, degrees.to_radians()));
        let ends = [&self.guess[0][..], &self.guess[self.guess.len() - 1]];
        motion.checker.load = level.last().filter(|it| it.spill(kinematics, &ends, [1.0; 2]).is_none()).cloned();
        let guess = motion.checker.load.is_some().then(|| self.routed(scene, motion, library)).flatten();
        motion.checker.load = Some(load.clone());
        let guess = guess.or_else(|| self.routed(scene, motion, library))?;
        let keeps = |load: &AttachedBody| {
            guess.windows(2).all(|line| load.spill(kinematics, &[&line[0][..], &line[1]], [0.0, 1.0]).is_none())
        };
        motion.checker.load = level.into_iter().find(keeps).or(motion.checker.load.take());
        Some(guess)
    }

    /// The guess, with a route between its straight ends if it lacks one.
    fn routed(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        library: Option<&Library>,
    ) -> Option<Cow<'_, [Config]>> {
        if !self.lacks_route {
            return Some(Cow::Borrowed(&self.guess));
        }
        let (retreat, approach) = (&self.guess[..self.straight[0]], &self.guess[self.guess.len() - self.straight[1]..]);
        let target = [Target { config: approach[0].clone(), penalty: 0.0 }];
        let route = motion.keeping(scene.clearance.unwrap_or(0.0), |motion| {
            motion.recalled_or_new_route(library, &retreat[retreat.len() - 1], &target, &|_| 0.0, &scene.robot().start)
        })?;
        let mut guess = retreat.to_vec();
        [&route.path[..], approach].into_iter().for_each(|next| append(scene.kinematics(), &mut guess, next));
        Some(Cow::Owned(guess))
    }

    /// Makes the tool leave and arrive square, wherever the scene gives no stroke and there is room.
    fn align_ends(&self, scene: &Scene, motion: &mut MotionPlanner, guess: &mut [Config]) {
        for (stroke, straight) in self.strokes.iter().zip(self.straight) {
            if stroke.direction.is_none() && stroke.length.is_none() {
                align(scene.rig(), motion, &mut guess[..straight]);
            }
            guess.reverse();
        }
    }

    /// Shortens and proves a free motion, with the straight stretches at its ends.
    fn finish(&self, scene: &Scene, motion: &mut MotionPlanner, guess: &[Config]) -> Option<(Path, FreeMotion)> {
        let end = guess.len() - 1;
        let least = [0, 1].map(|side| {
            let point =
                |waypoint: usize| scene.rig().tool_pose(&guess[[waypoint, end - waypoint][side]]).translation.vector;
            let beyond = |length| {
                (0..self.straight[side]).position(|it| (point(it) - point(0)).norm() >= length).map(|it| it + 2)
            };
            self.strokes[side].length.map_or(STRAIGHT_WAYPOINTS, |length| beyond(length - 1e-4).unwrap_or(usize::MAX))
        });
        let clearances = scene.clearance.map_or(vec![DEFAULT_CLEARANCE, 0.0], |required| vec![required]);
        let (clearance, [first, last], free) = clearances.into_iter().find_map(|clearance| {
            motion.keeping(clearance, |motion| {
                let first = departure(motion, [least[0], self.straight[0]], |waypoint| &guess[waypoint])?;
                let last = end - departure(motion, [least[1], self.straight[1]], |waypoint| &guess[end - waypoint])?;
                let free = motion.skip_waypoints(&guess[first..=last]);
                let free = motion.finish(&free)?;
                Some((clearance, [first, last], free))
            })
        })?;
        let mut follow = |stretch: &[Config], stroke: Stroke| {
            let stretch =
                if self.load.is_some() { straightened(scene.rig(), motion, stretch) } else { stretch.to_vec() };
            // One line in joint space bows too much to stand for a long stroke.
            if stroke.length.is_some() { motion.mend(&stretch) } else { motion.follow(&stretch) }
        };
        // The part that `align` may have turned keeps its corner.
        let mut leave = |stretch: &[Config], stroke: Stroke| {
            let corner = stretch.len().min(STRAIGHT_WAYPOINTS) - 1;
            let (near, far) = (follow(&stretch[..=corner], stroke)?, follow(&stretch[corner..], stroke)?);
            Some([&near[..], &far[1..]].concat())
        };
        let way_in = Vec::from_iter(guess[last..].iter().rev().cloned());
        let (retreat, mut approach) = (leave(&guess[..=first], self.strokes[0])?, leave(&way_in, self.strokes[1])?);
        approach.reverse();
        let waypoints = [retreat.len() - 1, retreat.len() + free.len() - 2];
        let path = retreat.iter().chain(&free[1..]).chain(&approach[1..]).cloned().collect();
        Some((path, FreeMotion::new(waypoints, clearance)))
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

/// The waypoint at which free motion may take over from a retreat of some `length`: after the `least` that must stay
/// straight, with the clearance from there on.
fn departure<'a>(
    motion: &mut MotionPlanner,
    [least, length]: [usize; 2],
    retreat: impl Fn(usize) -> &'a Config,
) -> Option<usize> {
    let configs = config_lanes(|lane| retreat(lane.min(length - 1)).clone());
    [SPARE_CLEARANCE, 0.0].into_iter().find_map(|spare| {
        let clearance = motion.checker.clearance.distance + spare;
        let free = motion.keeping(clearance, |motion| motion.checker.contacts(&configs, first_lanes(length)).free);
        (length.min(least) - 1..length).rev().take_while(|waypoint| free >> waypoint & 1 == 1).last()
    })
}
