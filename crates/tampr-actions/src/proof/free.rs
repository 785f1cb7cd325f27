//! Shortens and proves a free motion, between the straight stretches at its ends.

use ordered_float::OrderedFloat;
use tampr_motion::{Library, MotionPlanner, Path, Trajectory};
use tampr_plan::FreeMotion;
use tampr_robot::math::first_lanes;
use tampr_robot::{Config, config_lanes, interpolate};
use tampr_scene::{Scene, Stroke};

use super::straight::{align, straightened};
use super::{Finishing, Stage, Timing};
use crate::sampling::{STRAIGHT_WAYPOINTS, TRIES};

/// What free motions keep from bodies where there is room, unless the scene says otherwise.
const DEFAULT_CLEARANCE: f64 = 0.003;
/// Nothing can be proved from a waypoint that has only just its clearance, and round figures in a scene often make one.
const SPARE_CLEARANCE: f64 = 5e-4;
/// The share of an exemption's tolerance that a path may use. The rest is for the curve that rounds it.
const COVERED: f64 = 0.75;

impl Stage {
    /// A free motion with its trajectory. A route that turns out slow is sought again, since sampling finds another each time.
    pub(super) fn quickest(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        finishing: Finishing,
    ) -> Option<(Path, FreeMotion, Trajectory)> {
        let find = |motion: &mut MotionPlanner, library: Option<&Library>| {
            motion.checker.load.clone_from(&self.load);
            let recalled = library.and_then(|library| self.recalled(scene, motion, &library.trajectories));
            recalled.or_else(|| self.sampled(scene, motion, library))
        };
        let time = |motion: &mut MotionPlanner, (path, free): (Path, FreeMotion)| {
            let trajectory = self.timed(scene, motion, (&path, free), finishing)?;
            Some((path, free, trajectory))
        };
        let first = find(motion, finishing.library).and_then(|found| time(motion, found))?;
        let expected = self.slowest_direct(scene).filter(|_| finishing.timing == Timing::Flowing);
        let is_detour = first.1.waypoints[1] > first.1.waypoints[0] + 1;
        if !is_detour || expected.is_none_or(|expected| first.2.duration() <= expected) {
            return Some(first);
        }
        // A trajectory takes longer to work out than a path, so only the shorter of the new paths gets one.
        let lines =
            |path: &Path| -> f64 { path.windows(2).map(|it| scene.robot().timing.duration(&it[0], &it[1])).sum() };
        let shorter = (1..TRIES).filter_map(|_| find(motion, None)).min_by_key(|(path, _)| OrderedFloat(lines(path)));
        let other = shorter.and_then(|found| time(motion, found));
        Some(other.filter(|other| other.2.duration() < first.2.duration()).unwrap_or(first))
    }

    /// How long it takes to follow both retreats to their ends and stop at each, with nothing in the way between them. That
    /// says nothing of a base, which has to drive round walls, nor of a tool that has to move slowly.
    fn slowest_direct(&self, scene: &Scene) -> Option<f64> {
        let (robot, last) = (scene.robot(), self.guess.len() - 1);
        let is_slowed = robot.least_tool_speed().is_finite() || self.strokes.iter().any(|it| it.speed.is_some());
        (self.lacks_route && !is_slowed && !robot.kinematics().is_mobile()).then_some(())?;
        let stops = [0, self.straight[0] - 1, last + 1 - self.straight[1], last];
        let legs = stops.windows(2).map(|leg| robot.timing.duration(&self.guess[leg[0]], &self.guess[leg[1]]));
        Some(legs.sum::<f64>() / robot.timing.speed)
    }

    /// The proved path that comes of shortening the guess, with a route if it lacks one.
    fn sampled(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        library: Option<&Library>,
    ) -> Option<(Path, FreeMotion)> {
        let mut guess = self.level_route(scene, motion, library)?.into_owned();
        self.align_ends(scene, motion, &mut guess);
        motion.checker.arena = [[f64::NEG_INFINITY, f64::INFINITY]; 2];
        self.finish(scene, motion, &guess, |motion, free| {
            let free = motion.skip_waypoints(free);
            motion.finish(&free)
        })
    }

    /// Makes the tool leave and arrive square, wherever the scene gives no stroke and there is room.
    pub(super) fn align_ends(&self, scene: &Scene, motion: &mut MotionPlanner, guess: &mut [Config]) {
        for (stroke, straight) in self.strokes.iter().zip(self.straight) {
            if !stroke.is_shaped() {
                align(scene.rig(), motion, &mut guess[..straight]);
            }
            guess.reverse();
        }
    }

    /// Whether a stroke's exemption, if it has one, covers the load all along a path, with some tolerance to spare.
    fn is_covered(&self, scene: &Scene, path: &[Config], stroke: Stroke) -> bool {
        let Some((index, (body, grasp))) = stroke.exemption.zip(self.held) else { return true };
        let mut configs =
            path.windows(2).flat_map(|line| [0.0, 0.5, 1.0].map(|share| interpolate(&line[0], &line[1], share)));
        configs.all(|config| {
            scene.exemptions[index].covers(scene, (body, &(scene.rig().tool_pose(&config) * grasp)), COVERED)
        })
    }

    /// Proves a free motion, with the straight stretches at its ends. `join` makes a proved path of what lies between those.
    pub(super) fn finish(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        guess: &[Config],
        mut join: impl FnMut(&mut MotionPlanner, &[Config]) -> Option<Path>,
    ) -> Option<(Path, FreeMotion)> {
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
                Some((clearance, [first, last], join(motion, &guess[first..=last])?))
            })
        })?;
        let mut follow = |stretch: &[Config], stroke: Stroke| {
            let stretch =
                if self.load.is_some() { straightened(scene.rig(), motion, stretch) } else { stretch.to_vec() };
            // A stroke allows no detour, and one line in joint space bows too much to stand for it.
            let path = if stroke.is_shaped() {
                self.excused(scene, motion, stroke, |motion| motion.keep(&stretch))
            } else {
                motion.follow(&stretch)
            };
            path.filter(|path| self.is_covered(scene, path, stroke))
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
