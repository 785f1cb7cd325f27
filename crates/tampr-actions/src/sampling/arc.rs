//! Finds motions that a jointed body guides: the arc of a door, or the line of a drawer.
//!
//! Sixteen pairs of a grasp and a posture follow the joint together, one small step at a time. Each drops out where its
//! inverse kinematics fails or it hits something solid, and the one that gets furthest past the fewest bodies is kept.

use rand::seq::SliceRandom;
use smallvec::SmallVec;
use tampr_collision::Checker;
use tampr_motion::{Path, distance};
use tampr_plan::{Guide, GuidedMotion, WorldState};
use tampr_robot::math::{LANES, Lanes, Mask, Pose, first_lanes, lanes_of};
use tampr_robot::{Config, config_lanes, interpolate};
use tampr_scene::geometry::Skin;

use super::retreat::JUMP;
use super::streamline::ONWARD;
use super::{Access, Context, EASY, FOLLOWING_ITERATIONS, Proposal, TRIES, pose_lanes};
use crate::{FailureReason, SweptPath};

/// The greatest step along a hinge and along a slide, in radians and metres.
const STEPS: [f64; 2] = [0.07, 0.03];
/// Between two waypoints the grasp may slip this far, in metres. It is less than the skin that the body loses.
const SLIP: f64 = 1e-4;
/// A door is not taken nearer to its hinge than this share of its width, where it would be hard to move.
const LEAST_LEVER: f64 = 0.35;
/// Batches of sixteen that are tried at the least effort, while none gets all the way with nothing in its way.
const BATCHES: usize = 10;
/// The penalty for stopping short, so that the body has to be taken again. It grows with the share of the way that is left.
const REGRASP: f64 = 1.1;
/// The penalty for each radian or metre that the robot's joints travel.
const TRAVEL: f64 = 0.01;
/// The same for each half turn of the arm, on the way to the body and back to its first posture.
const DETOUR: f64 = 0.04;

/// A way to move a jointed body.
pub struct GuidedPath {
    /// How the robot gets to the body.
    pub access: Access,
    /// The motion of the robot and the joint together.
    pub path: SweptPath,
    /// How the robot leaves once it has let go.
    pub exit: Access,
    /// The stop where the joint ends, which may be short of the one that was asked for.
    pub stop: usize,
    cost: f64,
    /// The part of the cost that is only for the time to come and go.
    detour: f64,
}

/// Sixteen postures at each value of the joint, as far as any of them came.
struct Tracks {
    /// The configurations of the robot and the joint, and the lanes that have come this far.
    steps: Vec<(Vec<Lanes>, Mask)>,
    /// The soft bodies, each with the step and the lanes that touch it.
    touched: Vec<(usize, usize, Mask)>,
}

impl<'a> Context<'a> {
    /// A way to move a jointed body towards one of its stops, and all the way there if one grasp can.
    pub fn guided_path(&mut self, joint: usize, stop: usize) -> Result<GuidedPath, FailureReason> {
        let loaded = self.guided_path_in(self.snapshot, joint, stop);
        let is_short = loaded.as_ref().map_or_else(|&reason| reason == FailureReason::NoCarry, |it| it.stop != stop);
        match is_short.then(|| self.unloaded_path(joint, stop)).flatten() {
            Some(unloaded) => Ok(unloaded),
            None => loaded,
        }
    }

    /// A way that is open once some riders have been taken off, with those as its blockers.
    fn unloaded_path(&mut self, joint: usize, stop: usize) -> Option<GuidedPath> {
        let (scene, solid, soft) = (self.scene, self.motion.checker.solid.clone(), self.motion.checker.soft.clone());
        let mut riders = self.snapshot.riders(scene, joint);
        riders.retain(|&rider| rider < scene.movable_count);
        riders.first()?;
        let mut empty = self.snapshot.state.clone();
        empty.supports.retain(|[above, _]| !riders.contains(above));
        self.given(&[], &riders);
        let found = self.guided_path_in(&empty, joint, stop);
        self.motion.checker.soft = soft;

        let mut found = found.ok().filter(|found| found.stop == stop)?;
        let hits = |&rider: &usize| {
            let mut state = empty.clone();
            state.supports.push([rider, scene.joints[joint].body]);
            let mechanism = self.mechanism(&state, joint);
            mechanism.tests(&solid).into_iter().any(|(load, among)| {
                let mut checker = self.world.checker(&mechanism.shapes, among);
                checker.load = load;
                !found.path.path().windows(2).all(|line| checker.prove(&line[0], &line[1]))
            })
        };
        let in_the_way = Vec::from_iter(riders.iter().copied().filter(hits));
        found.path.blockers.extend(&in_the_way);
        (!in_the_way.is_empty()).then_some(found)
    }

    fn mechanism(&self, state: &WorldState, joint: usize) -> GuidedMotion<'a> {
        let guide = Guide::of_joint(self.scene, state, joint, (0, Pose::identity()));
        GuidedMotion::new(self.scene, state, &self.opening.shapes, &guide, Skin::Guided)
    }

    /// `state` says what rides on the joint.
    fn guided_path_in(&mut self, state: &WorldState, joint: usize, stop: usize) -> Result<GuidedPath, FailureReason> {
        let body = self.scene.joints[joint].body;
        let mechanism = self.mechanism(state, joint);
        let values = self.joint_values(joint, stop);
        let (mut best, mut failure): (Option<GuidedPath>, _) = (None, FailureReason::NoGrasp);
        let mut recalled = self.quick_handles(body, &mechanism.pose_at(values[values.len() - 1].0));
        for batch in 0..BATCHES * self.sampler.effort {
            let enough = if batch < BATCHES / 3 { EASY } else { REGRASP };
            if best.as_ref().is_some_and(|best| best.cost - best.detour < enough && best.stop == stop)
                || (self.motion.is_halted)()
            {
                break;
            }
            let drawn = if recalled.is_empty() { self.handles(joint) } else { std::mem::take(&mut recalled) };
            let mut open = self.screen_against(body, &drawn);
            failure = match () {
                () if drawn.is_empty() => failure,
                () if open.is_empty() => failure.max(FailureReason::GraspsObstructed),
                () => failure.max(FailureReason::OutOfReach),
            };
            // Grasps that touch nothing come first, in a new order for each batch. They may all be out of reach, as at the
            // back of a drawer whose handle is behind a door, so while none has worked every other batch takes any.
            let untouched = open.partition_point(|proposal| proposal.least == 0.0);
            let takes_any = best.is_none() && batch % 2 == 1;
            let first = if takes_any { open.len() } else { untouched };
            open[..first].shuffle(&mut self.sampler.rng);
            open.truncate(if first > 0 { first.min(LANES) } else { LANES });
            let Some((configs, reached)) = self.postures_for(&open, LANES, false) else { continue };
            let tracks = self.track(&mechanism, (&open, configs, reached), &values);
            failure = if tracks.steps.is_empty() { failure } else { FailureReason::NoCarry };
            let budget = best.as_ref().map_or(f64::INFINITY, |best| best.cost);
            best = self.best_track(&mechanism, joint, (&open, &tracks), &values, budget).or(best);
        }
        best.ok_or(failure)
    }

    /// The values that the joint passes on its way to a stop, from where it is. Each that is a stop comes with its index.
    fn joint_values(&self, joint: usize, goal: usize) -> Vec<(f64, Option<usize>)> {
        let (model, start) = (&self.scene.joints[joint], self.snapshot.joints[joint]);
        let (first, mut values) = (model.nearest_stop(start), vec![(start, None)]);
        let stops: Vec<usize> = if goal > first { (first + 1..=goal).collect() } else { (goal..first).rev().collect() };
        for stop in stops {
            let (from, to) = (values[values.len() - 1].0, model.stops[stop]);
            let count = ((to - from).abs() / STEPS[usize::from(model.slides)]).ceil().max(1.0) as usize;
            values.extend((1..count).map(|step| (from + (to - from) * step as f64 / count as f64, None)));
            values.push((to, Some(stop)));
        }
        values
    }

    /// Grasps of a jointed body that have enough leverage on its joint.
    fn handles(&mut self, joint: usize) -> Vec<Proposal<'static>> {
        let (model, pose) = (&self.scene.joints[joint], self.snapshot.poses[self.scene.joints[joint].body]);
        let mut drawn = self.draw_grasps(model.body, &pose, false);
        let lever = |proposal: &Proposal| model.lever(proposal.grasp.inverse().translation.vector);
        let longest = drawn.iter().map(lever).fold(0.0, f64::max);
        // A knob has no lever to speak of, and is turned about its own axis.
        let is_knob = model.lever(self.scene.bodies[model.body].middle(&Pose::identity())) < longest / 4.0;
        drawn.retain(|proposal| is_knob || lever(proposal) >= LEAST_LEVER * longest);
        drawn
    }

    /// Follows the joint through `values`, from postures that hold the body at the first of them.
    fn track(
        &mut self,
        mechanism: &GuidedMotion,
        (grasps, mut configs, mut live): (&[Proposal], Vec<Lanes>, Mask),
        values: &[(f64, Option<usize>)],
    ) -> Tracks {
        let (solid, soft) = (&self.motion.checker.solid, &self.motion.checker.soft);
        let checker = |(load, among)| {
            let mut checker = self.world.checker(&mechanism.shapes, solid & &among);
            (checker.soft, checker.load) = (soft & &among, load);
            checker
        };
        let mut checkers: SmallVec<[Checker; 2]> = mechanism.tests(&(solid | soft)).into_iter().map(checker).collect();
        let mut tracks = Tracks { steps: Vec::new(), touched: Vec::new() };
        (self.ik.rolls, self.ik.ignores_yaw) = (self.scene.kinematics().rolls(), false);
        for (step, &(value, _)) in values.iter().enumerate() {
            let (pose, before) = (mechanism.pose_at(value), configs.clone());
            let targets = pose_lanes(|lane| pose * grasps[lane % grasps.len()].grasp.inverse());
            live &= self.ik.solve_lanes(&targets, &mut configs, live, FOLLOWING_ITERATIONS);
            let jump =
                |lane: usize| before.iter().zip(&configs).map(|(a, b)| (a.0[lane] - b.0[lane]).powi(2)).sum::<f32>();
            live = lanes_of(live)
                .filter(|&lane| jump(lane) <= (JUMP * JUMP) as f32)
                .fold(0, |mask, lane| mask | 1 << lane);
            let with_joint: Vec<Lanes> = configs.iter().copied().chain([Lanes::splat(value)]).collect();
            for checker in &mut checkers {
                let contacts = checker.contacts(&with_joint, live);
                live &= contacts.free;
                tracks.touched.extend(contacts.touched.iter().map(|&(body, lanes)| (body, step, lanes)));
            }
            if live == 0 {
                break;
            }
            tracks.steps.push((with_joint, live));
        }
        tracks
    }

    /// The cheapest of the tracks, below `budget`, that the robot can also come to and leave.
    fn best_track(
        &mut self,
        mechanism: &GuidedMotion,
        joint: usize,
        (grasps, tracks): (&[Proposal], &Tracks),
        values: &[(f64, Option<usize>)],
        budget: f64,
    ) -> Option<GuidedPath> {
        let (body, kinematics) = (self.scene.joints[joint].body, mechanism.shapes.kinematics());
        let robot = |config: &Config| Config::from_slice(&config[..config.len() - 1]);
        let option = |lane: usize| {
            let came = |step: &usize| tracks.steps[*step].1 >> lane & 1 == 1;
            let (end, stop) =
                (0..tracks.steps.len()).rev().filter(came).find_map(|step| Some((step, values[step].1?)))?;
            let mut blockers: Vec<usize> = Vec::new();
            for &(blocker, step, lanes) in &tracks.touched {
                blockers
                    .extend((step <= end && lanes >> lane & 1 == 1 && !blockers.contains(&blocker)).then_some(blocker));
            }
            let path: Path =
                tracks.steps[..=end].iter().map(|(configs, _)| kinematics.config_in(configs, lane)).collect();
            let left = 1.0 - end as f64 / (values.len() - 1) as f64;
            let nearest = |config: &Config| {
                let mut config = robot(config);
                self.scene.kinematics().nearest_turn(&mut config, &self.snapshot.config);
                config
            };
            let coming = self.half_turns(&self.snapshot.config, &nearest(&path[0]));
            let detour = DETOUR * (coming + ONWARD * self.half_turns_from_start(&nearest(&path[end])));
            let cost = self.penalty(blockers.iter().copied())
                + detour
                + if left > 0.0 { REGRASP * (1.0 + 2.0 * left) } else { 0.0 }
                + TRAVEL * tampr_motion::length(&path);
            Some(((cost, detour), grasps[lane % grasps.len()].grasp, path, blockers, (values[end].0, stop)))
        };
        let mut options: Vec<_> = lanes_of(tracks.steps.first()?.1).filter_map(option).collect();
        options.sort_by(|(a, ..), (b, ..)| a.0.total_cmp(&b.0));

        let mut best: Option<GuidedPath> = None;
        for ((cost, detour), grasp, mut path, blockers, (value, stop)) in options {
            let budget = best.as_ref().map_or(budget, |best| best.cost);
            if cost >= budget {
                break;
            }
            let [start, end] =
                [(self.snapshot.poses[body], &path[0]), (mechanism.pose_at(value), &path[path.len() - 1])]
                    .map(|(pose, config)| self.lead_out(Some(body), &Proposal::new(pose, grasp), &robot(config)));
            let Some((access, exit)) = start.zip(end) else { continue };
            let is_new = |blocker: &&usize| !blockers.contains(blocker);
            let others =
                [&access, &exit].map(|it| it.cost - self.penalty(it.blockers.iter().filter(|it| !is_new(it)).copied()));
            let (cost, last) = (cost + others[0] + others[1], path.len() - 1);
            for (waypoint, retreat) in [(0, &access.retreat), (last, &exit.retreat)] {
                path[waypoint][..retreat[0].len()].copy_from_slice(&retreat[0]);
            }
            if cost < budget
                && let Some(path) = self.refined(mechanism, &grasp, path)
            {
                let path = SweptPath::new(&mechanism.shapes, Some(mechanism.moving.clone()), path, blockers);
                best = Some(GuidedPath { access, path, exit, stop, cost, detour });
            }
        }
        best
    }

    /// The same motion with as few waypoints as keep the grasp from slipping between them.
    fn refined(&mut self, mechanism: &GuidedMotion, grasp: &Pose, mut path: Path) -> Option<Path> {
        let (kinematics, joints) = (self.scene.kinematics(), path[0].len() - 1);
        let reach = grasp.translation.vector.norm().max(self.rig.range.radius / 4.0);
        let slips = |from: &Config, to: &Config| {
            let [metres, radians] = mechanism.slip(grasp, &interpolate(from, to, 0.5));
            metres.max(radians * reach / 4.0) > SLIP || kinematics.slips(from, to)
        };
        (self.ik.rolls, self.ik.ignores_yaw) = (kinematics.rolls(), false);
        for _ in 0..=TRIES + 1 {
            let coarse: Vec<usize> = (1..path.len()).filter(|&end| slips(&path[end - 1], &path[end])).collect();
            if coarse.is_empty() {
                let mut kept = vec![path[0].clone()];
                for pair in path[1..].windows(2) {
                    kept.extend(slips(&kept[kept.len() - 1], &pair[1]).then(|| pair[0].clone()));
                }
                return Some(kept.into_iter().chain(path.pop()).collect());
            }
            for ends in coarse.rchunks(LANES) {
                let middle =
                    |lane: usize| interpolate(&path[ends[lane % ends.len()] - 1], &path[ends[lane % ends.len()]], 0.5);
                let middles: Vec<Config> = (0..LANES).map(middle).collect();
                let mut configs = config_lanes(|lane| Config::from_slice(&middles[lane][..joints]));
                let targets = pose_lanes(|lane| mechanism.pose_at(middles[lane][joints]) * grasp.inverse());
                let live = first_lanes(ends.len());
                (self.ik.solve_lanes(&targets, &mut configs, live, FOLLOWING_ITERATIONS) & live == live)
                    .then_some(())?;
                for (lane, &end) in ends.iter().enumerate().rev() {
                    let config: Config =
                        kinematics.config_in(&configs, lane).into_iter().chain([middles[lane][joints]]).collect();
                    (distance(&config, &middles[lane]) < JUMP).then(|| path.insert(end, config))?;
                }
            }
        }
        None
    }
}
