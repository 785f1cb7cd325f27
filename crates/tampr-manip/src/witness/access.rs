//! How the robot gets at a body: a configuration at the grasp, and a straight *leg* that leads out from it.
//!
//! Picking and placing are the same problem. The leg is followed once with the body and once without.

use rand::RngExt;
use tampr_collision::Placed;
use tampr_motion::{MotionPlanner, Path, RateLimits, distance};
use tampr_robot::math::{ALL_LANES, Frame, LANES, Lanes, Mask, Pose, Vector, first_lanes, lanes_of};
use tampr_robot::{Config, config_lanes};

use super::Finder;
use super::grasp::heading;
use super::surface::yawed;
use crate::experience::Stance;
use crate::robot::Grip;
use crate::rules::grip;

/// This many of a leg's waypoints, some centimetres of it, are never cut short.
pub(crate) const STRAIGHT_WAYPOINTS: usize = 4;
/// A leg's length, as a share of the tool's range. It should be enough to get out of a shelf.
pub(super) const LEG_LENGTH: f64 = 0.45;
/// The same for a base with no arm, whose range is only its own radius.
const ARMLESS_LEG_LENGTH: f64 = 1.2;
/// How far a leg may turn aside, in radians.
const SLANT: f64 = 0.5;
/// A leg starts by raising the body this much.
const LIFT: f64 = 0.01;
/// A leg ends where neighbouring waypoints are further apart than this in joint space.
const LEG_JUMP: f64 = 0.5;
/// A leg shorter than this share of the full length costs something: little if the arm ran out, and much if it met
/// something fixed, since it then may not have seen the bodies that shut it in.
const AMPLE_LEG: f64 = 0.6;
pub(super) const STRETCHED_COST: f64 = 0.04;
const SHUT_IN_COST: f64 = 1.5;
const COST_PER_SECOND: f64 = 0.008;
const REACH_ITERATIONS: usize = 24;
/// If one access is wanted, inverse kinematics stops once this many lanes are solved.
const AMPLE_SOLUTIONS: usize = 6;
/// Candidates that are close together mostly share their troubles, so only this many legs may disappoint for each one wanted.
const LETDOWNS: usize = 2;
const LEG_ITERATIONS: usize = 8;
/// From a posture that once reached nearly the same pose.
const RECALLED_ITERATIONS: usize = 8;

/// A body's pose and a grasp of it.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub(super) pose: Pose,
    pub(super) grasp: Pose,
    /// The caller's own number for it.
    pub(super) tag: usize,
    /// What it costs before this access.
    pub(super) cost: f64,
    /// The least that it can cost with this access, once it has been screened.
    pub(super) least: f64,
    /// How the robot once reached something like it.
    pub(super) stance: Option<&'a Stance>,
}

#[derive(Clone)]
pub(super) struct Access {
    pub(super) pose: Pose,
    /// The body's pose in the tool's frame.
    pub(super) grasp: Pose,
    pub(super) leg: Path,
    /// Outermost first.
    pub(super) blockers: Vec<usize>,
    pub(super) cost: f64,
}

impl Candidate<'_> {
    pub(super) fn new(pose: Pose, grasp: Pose) -> Self {
        Self { pose, grasp, tag: 0, cost: 0.0, least: 0.0, stance: None }
    }

    pub(super) fn tool(&self) -> Pose {
        self.pose * self.grasp.inverse()
    }
}

impl Access {
    pub(super) fn held(pose: Pose, grasp: Pose, leg: Path) -> Self {
        Self { pose, grasp, leg, blockers: Vec::new(), cost: 0.0 }
    }

    pub(super) fn standoff(&self) -> &Config {
        &self.leg[self.leg.len() - 1]
    }
}

impl Finder<'_> {
    /// Like `screen`, for candidates at one pose of a body, which the gripper must not touch either.
    pub(super) fn screen_against<'c>(&mut self, body: usize, candidates: &[Candidate<'c>]) -> Vec<Candidate<'c>> {
        let placed = candidates.first().map(|candidate| self.world.placed(body, &candidate.pose));
        self.screen_with(candidates, placed.as_ref())
    }

    /// The candidates at which the gripper alone touches nothing solid, cheapest first.
    pub(super) fn screen<'c>(&mut self, candidates: &[Candidate<'c>]) -> Vec<Candidate<'c>> {
        self.screen_with(candidates, None)
    }

    fn screen_with<'c>(&mut self, candidates: &[Candidate<'c>], body: Option<&Placed>) -> Vec<Candidate<'c>> {
        let tool = &self.scene.rig.tool;
        self.motion.checker.load = None;
        let mut open = Vec::new();
        for chunk in candidates.chunks(LANES) {
            let frames = pose_lanes(|lane| chunk[lane % chunk.len()].tool() * tool.offset.inverse());
            let contacts = self.motion.checker.frame_contacts(tool.frame, &frames, first_lanes(chunk.len()));
            let free = contacts.free
                & body
                    .filter(|_| contacts.free != 0)
                    .map_or(ALL_LANES, |body| self.motion.checker.links_clear_of(body));
            open.extend(
                lanes_of(free).map(|lane| (chunk[lane].cost + self.toll(contacts.touched_in(1 << lane)), chunk[lane])),
            );
        }
        open.sort_by(|a, b| a.0.total_cmp(&b.0));
        open.into_iter().map(|(least, candidate)| Candidate { least, ..candidate }).collect()
    }

    /// Accesses for up to sixteen candidates, each with its tag, whose total cost is below `budget`. It stops once it
    /// has `wanted` that add no blockers. With no body, a candidate is only a pose of the tool.
    pub(super) fn reach(
        &mut self,
        body: Option<usize>,
        candidates: &[Candidate],
        wanted: usize,
        budget: f64,
    ) -> Vec<(usize, Access)> {
        let candidate = |lane: usize| &candidates[lane % candidates.len()];
        let tools: Vec<Pose> = candidates.iter().map(Candidate::tool).collect();
        let mut configs = config_lanes(|lane| match candidate(lane).stance {
            Some(stance) => self.posture(stance, &tools[lane % tools.len()]),
            None => self.seed(&tools[lane % tools.len()]),
        });
        let iterations =
            if candidates.iter().all(|it| it.stance.is_some()) { RECALLED_ITERATIONS } else { REACH_ITERATIONS };
        (self.ik.rolls, self.ik.ignores_yaw) = (false, self.scene.rig.range.is_stiff && body.is_some());
        let ample = if wanted == 1 { AMPLE_SOLUTIONS } else { LANES };
        let solved = self.ik.solve(&pose_lanes(|lane| tools[lane % tools.len()]), &mut configs, ample, iterations);
        if solved == 0 {
            return Vec::new();
        }
        self.motion.checker.load = None;
        let contacts = self.motion.checker.contacts(&configs, solved);
        let (kinematics, home) = (self.scene.rig.kinematics(), &self.scene.rig.robot.start);
        let ranked = lanes_of(contacts.free).map(|lane| {
            let (mut config, base) = (kinematics.config_in(&configs, lane), kinematics.base_joints());
            kinematics.nearest_turn(&mut config, &self.anchor);
            let cost = candidate(lane).cost + self.toll(contacts.touched_in(1 << lane));
            // Postures near the start's tend to be the easiest to get to.
            let awkwardness =
                if self.stays_close() { self.delay(&config) } else { 0.01 * distance(&config[base..], &home[base..]) };
            (cost + awkwardness, cost, lane, config)
        });
        let mut reached: Vec<(f64, f64, usize, Config)> = ranked.collect();
        reached.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (mut accesses, mut done, mut tried, mut unblocked) = (Vec::new(), 0 as Mask, 0, 0);
        for (_, least_cost, lane, config) in reached {
            let bit = 1 << (lane % candidates.len());
            if unblocked == wanted || tried - unblocked >= LETDOWNS * wanted * self.sampler.effort {
                break;
            } else if done & bit != 0 || least_cost >= budget {
                continue;
            }
            tried += 1;
            if let Some(access) = self
                .as_reached(body, candidate(lane), &config)
                .and_then(|it| self.lead_out(body, &it, &config))
                .filter(|it| it.cost + candidate(lane).cost < budget)
            {
                done |= bit;
                unblocked += usize::from(
                    access.cost + candidate(lane).cost <= least_cost + STRETCHED_COST + self.delay(&config),
                );
                accesses.push((candidate(lane).tag, access));
            }
        }
        accesses
    }

    /// A stiff robot gives the tool whatever heading it can. That changes the grasp of a body that is at rest, and turns
    /// one that it puts down.
    fn as_reached<'c>(&self, body: Option<usize>, candidate: &Candidate<'c>, config: &Config) -> Option<Candidate<'c>> {
        let rig = &self.scene.rig;
        let Some(body) = body.filter(|_| rig.range.is_stiff) else { return Some(*candidate) };
        let tool = rig.tool_pose(config);
        if candidate.pose == self.moment.poses[body] {
            let grasp = tool.inv_mul(&candidate.pose);
            return grip(&rig.gripper, &self.scene.bodies[body], &grasp.inverse())
                .is_ok()
                .then_some(Candidate { grasp, ..*candidate });
        }
        let pose = tool * candidate.grasp;
        self.suits_destination(body, &pose).then_some(Candidate { pose, ..*candidate })
    }

    /// What the time to get to a configuration costs, if time matters.
    pub(super) fn delay(&self, config: &Config) -> f64 {
        let duration = || RateLimits::duration(self.scene.rig.robot.rate_limits(), &self.anchor, config);
        if self.stays_close() { COST_PER_SECOND * duration() } else { 0.0 }
    }

    /// Whether to look near where the robot comes from: to save time, or because an upright load rules out turning the
    /// wrist over on the way.
    pub(super) fn stays_close(&self) -> bool {
        self.outlook.hint.is_some()
            || self.task.body().or(self.moment.held_body()).is_some_and(|body| self.scene.bodies[body].is_upright)
    }

    /// The access with the best leg from a configuration that is at, or close to, the candidate's grasp.
    pub(super) fn lead_out(&mut self, body: Option<usize>, candidate: &Candidate, config: &Config) -> Option<Access> {
        let rig = &self.scene.rig;
        let (tool, kinematics) = (candidate.tool(), rig.kinematics());
        let back = -(tool * rig.gripper.approach);
        let level = |direction: Vector| direction.xy().push(0.0).try_normalize(0.3);
        let from_above = back.z > 0.7;
        let can_rise = rig.range.height.is_none() && (from_above || matches!(rig.gripper.grip, Grip::Parallel { .. }));
        let root = kinematics.pose(config, &kinematics.link(0)).translation.vector;
        let mut directions = [level(back), can_rise.then(Vector::z), level((root - tool.translation.vector) * 10.0)];
        if from_above {
            directions.swap(0, 1);
        }

        self.motion.checker.load = self.load(body, &candidate.grasp);
        let mut best: Option<Access> = None;
        for (index, direction) in directions.into_iter().enumerate() {
            // Heading for the base is a last resort, for a grasp from above under a roof.
            let is_needed = best.as_ref().is_none_or(|best| best.cost > STRETCHED_COST && (index < 2 || from_above));
            let access =
                direction.filter(|_| is_needed).and_then(|direction| self.leg(body, candidate, config, direction));
            best = best.into_iter().chain(access).min_by(|a, b| a.cost.total_cmp(&b.cost));
        }
        // Straight out of a corner, a load never gains its clearance from the wall beside it.
        if best.is_none() && self.world.required_clearance() > 0.0 {
            let slants = [-SLANT, SLANT].into_iter().filter_map(|slant| Some(yawed(slant) * level(back)?));
            best = slants.filter_map(|direction| self.leg(body, candidate, config, direction)).next();
        }
        best.map(|access| Access { cost: access.cost + self.delay(config), ..access })
    }

    fn leg(
        &mut self,
        body: Option<usize>,
        candidate: &Candidate,
        config: &Config,
        direction: Vector,
    ) -> Option<Access> {
        let rig = &self.scene.rig;
        let length = rig.range.radius * if rig.kinematics().has_arm() { LEG_LENGTH } else { ARMLESS_LEG_LENGTH };
        let share = |lane: usize| lane as f64 * (lane + 12) as f64 / ((LANES - 1) * (LANES + 11)) as f64;
        let clearance = self.world.required_clearance();
        let lift =
            Vector::z() * if rig.range.height.is_none() && body.is_some() { LIFT.max(1.5 * clearance) } else { 0.0 };
        let tool = candidate.tool();
        let targets =
            pose_lanes(|lane| Pose::from(direction * length * share(lane) + lift * lane.min(1) as f64) * tool);
        let mut configs: Vec<Lanes> = config.iter().map(|&value| Lanes::splat(value)).collect();
        (self.ik.rolls, self.ik.ignores_yaw) = (rig.kinematics().rolls(), rig.range.is_stiff);
        let solved = self.ik.solve(&targets, &mut configs, LANES, LEG_ITERATIONS).trailing_ones() as usize;

        let mut leg: Path = (0..solved).map(|lane| self.scene.rig.kinematics().config_in(&configs, lane)).collect();
        let smooth =
            leg.windows(2).position(|line| distance(&line[0], &line[1]) > LEG_JUMP).map_or(solved, |jump| jump + 1);
        let placed = body.map(|body| self.world.placed(body, &candidate.pose)).unwrap_or_default();
        let test = |motion: &mut MotionPlanner| {
            let contacts = motion.checker.contacts(&configs, first_lanes(smooth));
            (contacts.free & motion.checker.links_clear_of(&placed), contacts.touched)
        };
        let (free, mut touched) = test(&mut self.motion);
        let mut count = free.trailing_ones() as usize;
        let is_shut_in = count < smooth;
        // A base with no arm can as well go round what is further back as move it.
        let untouched = touched.iter().map(|(_, lanes)| lanes.trailing_zeros() as usize).min().unwrap_or(count);
        if !rig.kinematics().has_arm() && untouched >= STRAIGHT_WAYPOINTS / 2 {
            count = count.min(untouched);
        }
        // A free motion starts at the leg's outer end, so that end must keep the clearance.
        if clearance > 0.0 {
            let (roomy, near) = self.motion.keeping(clearance, test);
            count = (roomy & first_lanes(count)).checked_ilog2()? as usize + 1;
            let counted = if self.world.foresight.spacing > 0.0 { first_lanes(count) } else { 1 << (count - 1) };
            let is_new = |&(body, lanes): &(usize, Mask)| lanes & counted != 0 && touched.iter().all(|it| it.0 != body);
            touched.extend(near.into_iter().filter(is_new).collect::<Vec<_>>());
        }
        leg.truncate(count);

        let shortfall = (1.0 - share(count.checked_sub(1)?) / AMPLE_LEG).max(0.0);
        touched.iter_mut().for_each(|(_, lanes)| *lanes &= first_lanes(count));
        touched.sort_by_key(|(_, lanes)| lanes.leading_zeros());
        let blockers: Vec<usize> = touched.into_iter().filter(|&(_, lanes)| lanes != 0).map(|(body, _)| body).collect();
        let cost =
            self.toll(blockers.iter().copied()) + shortfall * if is_shut_in { SHUT_IN_COST } else { STRETCHED_COST };
        Some(Access { pose: candidate.pose, grasp: candidate.grasp, leg, blockers, cost })
    }

    /// A configuration for inverse kinematics to start from.
    fn seed(&mut self, tool: &Pose) -> Config {
        let effort = self.sampler.effort;
        let (stays_close, rig, rng) = (self.stays_close(), &self.scene.rig, &mut self.sampler.rng);
        let kinematics = rig.kinematics();
        // An arm on a base should reach out, whatever posture it travels in.
        let anchor = |joint: usize, [low, high]: [f64; 2]| match () {
            () if stays_close => self.anchor[joint],
            () if kinematics.is_mobile() => (low + high) / 2.0,
            () => rig.robot.start[joint],
        };
        // With more effort, more of the seeds owe nothing to the anchor.
        let wildness = (rng.random::<f64>().powi(1 + i32::from(stays_close)) * (effort as f64).sqrt()).min(1.0);
        let values = kinematics.variables().iter().enumerate().map(|(joint, variable)| {
            let span = variable.span_around(rig.robot.start[joint]);
            anchor(joint, span) * (1.0 - wildness) + rng.random_range(span[0]..=span[1]) * wildness
        });
        let mut config: Config = values.collect();
        if kinematics.is_mobile() {
            let jitter = Vector::new(rng.random_range(-0.5..0.5), rng.random_range(-0.5..0.5), 0.0);
            let yaw = heading(tool * rig.gripper.approach + jitter);
            let setback = rig.range.radius * rng.random_range(0.7..1.0);
            config[0] = kinematics.variables()[0].clamp(tool.translation.x - setback * yaw.cos());
            config[1] = kinematics.variables()[1].clamp(tool.translation.y - setback * yaw.sin());
            config[2] = yaw;
        }
        config
    }
}

pub(super) fn pose_lanes(pose: impl Fn(usize) -> Pose) -> Frame<Lanes> {
    let mut frames = Frame::default();
    (0..LANES).for_each(|lane| frames.set_lane(lane, &pose(lane)));
    frames
}
