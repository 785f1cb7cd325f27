//! Every motion that a plan holds is shortened and proved here: the robot's, a jointed body's and the fingers'.

use std::borrow::Cow;

use rand::SeedableRng;
use tampr_collision::{AttachedBody, BodySet, Checker, Obstacles, Placed};
use tampr_motion::{Library, MotionPlanner, Path, Target, Trajectory, append};
use tampr_plan::{FreeMotion, GUIDED_TOLERANCE, GuidedMotion, SLIP_DEGREES, SLIP_METRES, Step, WorldState};
use tampr_robot::math::{Pose, first_lanes};
use tampr_robot::{Config, config_lanes};
use tampr_scene::Scene;
use tampr_scene::geometry::{Geometry, Skin};
use tampr_search::Rng;

use super::straight::straightened;
use crate::FailureReason;
use crate::sampling::STRAIGHT_WAYPOINTS;

/// What free motions keep from bodies where there is room, unless the scene says otherwise.
const DEFAULT_CLEARANCE: f64 = 0.003;
/// Nothing can be proved from a waypoint that has only just its clearance, and round figures in a scene often make one.
const SPARE_CLEARANCE: f64 = 5e-4;

/// A step whose motion is still a guess.
pub struct Stage {
    pub(super) step: Step,
    pub(super) guess: Path,
    /// How many waypoints at each end of the guess are a straight retreat or approach.
    pub(super) straight: [usize; 2],
    /// Whether the route between those has yet to be found.
    pub(super) lacks_route: bool,
    pub(super) solid: BodySet,
    /// The bodies that earlier stages of the same candidate have moved, with their shapes where they are now.
    pub(super) moved: Vec<(usize, Placed)>,
    pub(super) load: Option<AttachedBody>,
    /// Where the fingers are during the motion.
    pub(super) fingers: f64,
    /// The state before the motion, if a jointed body guides it.
    pub(super) guided: Option<WorldState>,
    pub(super) travel: Option<FingerTravel>,
    /// What to blame if the proof fails.
    pub failure: FailureReason,
}

/// What goes into a motion beyond its proof.
#[derive(Clone, Copy, Default)]
pub struct Polish<'a> {
    /// Paths to try first, for a route that has yet to be found.
    pub library: Option<&'a Library>,
    /// How many tries go into making it quicker to follow.
    pub shortcuts: usize,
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
        let path = match &self.guided {
            Some(state) => self.is_guided_clear(scene, obstacles, state, &shapes).then(|| self.guess.clone())?,
            None => {
                let mut checker = Checker::new(&shapes, obstacles, self.solid.clone());
                (checker.load, checker.clearance) = (self.load.clone(), motion.checker.clearance.clone());
                checker.arena = motion.checker.arena;
                let motion = &mut MotionPlanner { checker, rng: Rng::from_rng(&mut motion.rng), ..*motion };
                let guess = self.routed(scene, motion, polish.library)?;
                motion.checker.arena = [[f64::NEG_INFINITY, f64::INFINITY]; 2];
                let (path, free) = self.finish(scene, motion, &guess, polish.shortcuts)?;
                step.free_motion = Some(free);
                path
            }
        };
        step.path = path.iter().map(|config| robot.outward(config)).collect();
        step.trajectory = Trajectory::along(&step.path, robot.rate_limits());
        Some(step)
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

    /// Shortens and proves a free motion, with the straight stretches at its ends.
    fn finish(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        guess: &[Config],
        shortcuts: usize,
    ) -> Option<(Path, FreeMotion)> {
        let end = guess.len() - 1;
        let clearances = scene.clearance.map_or(vec![DEFAULT_CLEARANCE, 0.0], |required| vec![required]);
        let (clearance, [first, last], free) = clearances.into_iter().find_map(|clearance| {
            motion.keeping(clearance, |motion| {
                let first = departure(motion, self.straight[0], |waypoint| &guess[waypoint])?;
                let last = end - departure(motion, self.straight[1], |waypoint| &guess[end - waypoint])?;
                let free = motion.skip_waypoints(&guess[first..=last]);
                let free = motion.finish(&free)?;
                Some((clearance, [first, last], motion.shortcut_in_time(free, scene.robot().rate_limits(), shortcuts)))
            })
        })?;
        let mut follow = |stretch: &[Config]| {
            let stretch =
                if self.load.is_some() { straightened(scene.rig(), motion, stretch) } else { stretch.to_vec() };
            motion.follow(&stretch)
        };
        let (retreat, approach) = (follow(&guess[..=first])?, follow(&guess[last..])?);
        let waypoints = [retreat.len() - 1, retreat.len() + free.len() - 2];
        let path = retreat.iter().chain(&free[1..]).chain(&approach[1..]).cloned().collect();
        Some((path, FreeMotion::new(waypoints, clearance)))
    }

    /// Whether the robot and the jointed body that it holds stay clear all along the guess, with no slip to speak of.
    fn is_guided_clear(
        &self,
        scene: &Scene,
        obstacles: &Obstacles,
        state: &WorldState,
        shapes: &tampr_collision::Robot,
    ) -> bool {
        let held = state.grippers[0].attached.and_then(|it| Some((scene.joint_of(it.body)?, it.body, it.grasp)));
        let Some((joint, body, grasp)) = held else { return false };
        let mechanism = GuidedMotion::new(scene, state, (scene.rig(), shapes), joint, Skin::Guided);
        // The body strays a little from the lines on which it is proved clear. Half of its margin covers that, and the
        // other half covers measuring the stray only at samples. With no margin, the lines are the checker's own.
        let tolerance = mechanism.margin / 2.0;
        let reach = if scene.joints[joint].slides {
            1.0
        } else {
            scene.bodies[body].diameter() + scene.bodies[body].middle(&Pose::identity()).norm()
        };
        let (joints, mut path) =
            (state.config.len(), vec![mechanism.following(&grasp, &state.config, state.joints[joint])]);
        for to in &self.guess[1..] {
            let from = path[path.len() - 1].clone();
            let pieces = mechanism.along(&grasp, &from, to, tolerance.max(GUIDED_TOLERANCE));
            let slips = |config: &Config| {
                let [metres, radians] = mechanism.slip(&grasp, config);
                metres > SLIP_METRES / 2.0
                    || radians > SLIP_DEGREES.to_radians() / 2.0
                    || mechanism.tipped_rider(config[joints]).is_some()
            };
            if pieces.iter().any(slips) || scene.kinematics().slips(&from, to) {
                return false;
            }
            let (change, count) = (pieces[pieces.len() - 1][joints] - from[joints], pieces.len() as f64);
            let lag = |(piece, number): (&Config, u32)| {
                (piece[joints] - from[joints] - change * f64::from(number) / count).abs()
            };
            let is_even = pieces.iter().zip(1..).map(lag).all(|lag| lag * reach < tolerance);
            path.extend_from_slice(&pieces[if is_even { pieces.len() - 1 } else { 0 }..]);
        }
        mechanism.tests(&self.solid).into_iter().all(|(load, solid)| {
            let mut checker = Checker::new(&mechanism.shapes, obstacles, solid);
            checker.load = load;
            path.windows(2).all(|line| checker.prove(&line[0], &line[1]))
        })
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

/// The waypoint at which free motion may take over from a retreat: after its straight part, with the clearance from there on.
fn departure<'a>(motion: &mut MotionPlanner, length: usize, retreat: impl Fn(usize) -> &'a Config) -> Option<usize> {
    let configs = config_lanes(|lane| retreat(lane.min(length - 1)).clone());
    [SPARE_CLEARANCE, 0.0].into_iter().find_map(|spare| {
        let clearance = motion.checker.clearance.distance + spare;
        let free = motion.keeping(clearance, |motion| motion.checker.contacts(&configs, first_lanes(length)).free);
        (length.min(STRAIGHT_WAYPOINTS) - 1..length).rev().take_while(|waypoint| free >> waypoint & 1 == 1).last()
    })
}
