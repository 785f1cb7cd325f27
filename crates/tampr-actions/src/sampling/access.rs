//! Finds how the robot gets at a body: a configuration at the grasp, and a straight *retreat* that leads out from it.
//!
//! Picking and placing are the same problem. The robot comes in along the retreat and leaves along it again, once with the
//! body and once without.

use rand::RngExt;
use tampr_collision::Placed;
use tampr_motion::{MotionPlanner, Path, RateLimits, distance};
use tampr_robot::math::{ALL_LANES, Frame, LANES, Lanes, Mask, Pose, Vector, first_lanes, lanes_of};
use tampr_robot::{Config, config_lanes};

use super::{Access, Context, Precedent, Proposal, TRIES, heading, yawed};

/// This many of a retreat's waypoints, some centimetres of it, are never cut short.
pub const STRAIGHT_WAYPOINTS: usize = 4;
/// A retreat's length, as a share of the tool's range. It should be enough to get out of a shelf.
pub const RETREAT_LENGTH: f64 = 0.45;
/// The same for a base with no arm, whose range is only its own radius.
const ARMLESS_RETREAT_LENGTH: f64 = 1.2;
/// How far a retreat may turn aside, in radians.
const SLANT: f64 = 0.5;
/// A retreat starts by raising the body this much.
const LIFT: f64 = 0.01;
/// Neighbouring waypoints that are further apart than this in joint space have passed too near a singularity.
pub(super) const JUMP: f64 = 0.45;
/// A retreat shorter than this share of the full length costs something: little if the arm ran out, and much if it met
/// something fixed, since it then may not have seen the bodies that shut it in.
const AMPLE_RETREAT: f64 = 0.6;
pub(super) const STRETCHED_COST: f64 = 0.04;
const SHUT_IN_COST: f64 = 1.5;
const COST_PER_SECOND: f64 = 0.008;
const REACH_ITERATIONS: usize = 24;
/// The search for retreats stops after this many blocked ones for each that is wanted, since similar proposals are mostly
/// blocked by the same bodies.
const BLOCKED_TRIES: usize = 2;
/// For inverse kinematics from a posture that has the tool nearly there.
pub(crate) const FOLLOWING_ITERATIONS: usize = 8;

impl Context<'_> {
    /// Like `screen`, for proposals at one pose of a body, which the gripper must not touch either.
    pub fn screen_against<'c>(&mut self, body: usize, proposals: &[Proposal<'c>]) -> Vec<Proposal<'c>> {
        let placed = proposals.first().map(|proposal| self.world.placed(body, &proposal.pose));
        self.screen_with(proposals, placed.as_ref())
    }

    /// The proposals at which the gripper alone touches nothing solid, cheapest first.
    pub fn screen<'c>(&mut self, proposals: &[Proposal<'c>]) -> Vec<Proposal<'c>> {
        self.screen_with(proposals, None)
    }

    fn screen_with<'c>(&mut self, proposals: &[Proposal<'c>], body: Option<&Placed>) -> Vec<Proposal<'c>> {
        let tool = &self.rig.tool;
        self.motion.checker.load = None;
        let mut open = Vec::new();
        for chunk in proposals.chunks(LANES) {
            let frames = pose_lanes(|lane| chunk[lane % chunk.len()].tool() * tool.offset.inverse());
            let contacts = self.motion.checker.frame_contacts(tool.frame, &frames, first_lanes(chunk.len()));
            let free = contacts.free
                & body
                    .filter(|_| contacts.free != 0)
                    .map_or(ALL_LANES, |body| self.motion.checker.links_clear_of(body));
            open.extend(
                lanes_of(free)
                    .map(|lane| (chunk[lane].cost + self.penalty(contacts.touched_in(1 << lane)), chunk[lane])),
            );
        }
        open.sort_by(|a, b| a.0.total_cmp(&b.0));
        open.into_iter().map(|(least, proposal)| Proposal { least, ..proposal }).collect()
    }

    /// Accesses for up to sixteen proposals, each with its tag, whose total cost is below `budget`. It stops once it
    /// has `wanted` that add no blockers. With no body, a proposal is only a pose of the tool.
    pub fn reach(
        &mut self,
        body: Option<usize>,
        proposals: &[Proposal],
        wanted: usize,
        budget: f64,
    ) -> Vec<(usize, Access)> {
        let proposal = |lane: usize| &proposals[lane % proposals.len()];
        let ample = if wanted == 1 { 2 * TRIES } else { LANES };
        // A robot with too few joints can give the tool every heading only in some postures, such as pointing straight down.
        let is_stiff = self.rig.range.is_stiff && body.is_some();
        let exact = self.postures_for(proposals, ample, false);
        let any_heading = || is_stiff.then(|| self.postures_for(proposals, ample, true))?;
        let Some((configs, solved)) = exact.or_else(any_heading) else { return Vec::new() };
        self.motion.checker.load = None;
        let contacts = self.motion.checker.contacts(&configs, solved);
        let (kinematics, home) = (self.scene.kinematics(), &self.scene.robot().start);
        let ranked = lanes_of(contacts.free).map(|lane| {
            let (mut config, base) = (kinematics.config_in(&configs, lane), kinematics.base_joints());
            kinematics.nearest_turn(&mut config, &self.anchor);
            let cost = proposal(lane).cost + self.penalty(contacts.touched_in(1 << lane));
            // Postures near the start's tend to be the easiest to get to.
            let awkwardness =
                if self.stays_close() { self.delay(&config) } else { 0.01 * distance(&config[base..], &home[base..]) };
            (cost + awkwardness, cost, lane, config)
        });
        let mut reached: Vec<(f64, f64, usize, Config)> = ranked.collect();
        reached.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (mut accesses, mut done, mut tried, mut unblocked) = (Vec::new(), 0 as Mask, 0, 0);
        for (_, least_cost, lane, config) in reached {
            let bit = 1 << (lane % proposals.len());
            if unblocked == wanted || tried - unblocked >= BLOCKED_TRIES * wanted * self.sampler.effort {
                break;
            } else if done & bit != 0 || least_cost >= budget {
                continue;
            }
            tried += 1;
            if let Some(access) = self
                .as_reached(body, proposal(lane), &config)
                .and_then(|it| self.lead_out(body, &it, &config))
                .filter(|it| it.cost + proposal(lane).cost < budget)
            {
                done |= bit;
                unblocked +=
                    usize::from(access.cost + proposal(lane).cost <= least_cost + STRETCHED_COST + self.delay(&config));
                accesses.push((proposal(lane).tag, access));
            }
        }
        accesses
    }

    /// Solves inverse kinematics for up to sixteen proposals, which repeat to fill the lanes, until `ample` lanes are
    /// solved. It returns the configurations and the lanes that are solved, if any is.
    pub fn postures_for(
        &mut self,
        proposals: &[Proposal],
        ample: usize,
        ignores_yaw: bool,
    ) -> Option<(Vec<Lanes>, Mask)> {
        let tools: Vec<Pose> = proposals.first().map(|_| proposals.iter().map(Proposal::tool).collect())?;
        let mut configs = config_lanes(|lane| match proposals[lane % tools.len()].precedent {
            Some(precedent) => self.posture(precedent, &tools[lane % tools.len()]),
            None => self.seed(&tools[lane % tools.len()]),
        });
        let is_recalled = proposals.iter().all(|it| it.precedent.is_some());
        let iterations = if is_recalled { FOLLOWING_ITERATIONS } else { REACH_ITERATIONS };
        (self.ik.rolls, self.ik.ignores_yaw) = (false, ignores_yaw);
        let solved = self.ik.solve(&pose_lanes(|lane| tools[lane % tools.len()]), &mut configs, ample, iterations);
        (solved != 0).then_some((configs, solved))
    }

    /// Sixteen configurations that bring the tool as near to these poses as the robot can. They may be far off, or collide.
    pub fn postures_towards(&mut self, tools: &[Pose; LANES]) -> [Config; LANES] {
        let mut configs = config_lanes(|lane| self.seed(&tools[lane]));
        (self.ik.rolls, self.ik.ignores_yaw) = (false, false);
        self.ik.approach(&pose_lanes(|lane| tools[lane]), &mut configs, 2 * REACH_ITERATIONS);
        std::array::from_fn(|lane| self.scene.kinematics().config_in(&configs, lane))
    }

    /// A stiff robot gives the tool whatever heading it can. That changes the grasp of a body that is at rest, and turns
    /// one that it puts down.
    fn as_reached<'c>(&self, body: Option<usize>, proposal: &Proposal<'c>, config: &Config) -> Option<Proposal<'c>> {
        let rig = self.rig;
        let Some(body) = body.filter(|_| rig.range.is_stiff) else { return Some(*proposal) };
        let tool = rig.tool_pose(config);
        if proposal.pose == self.snapshot.poses[body] {
            let grasp = tool.inv_mul(&proposal.pose);
            return rig
                .grip(&self.scene.bodies[body], &grasp.inverse())
                .is_ok()
                .then_some(Proposal { grasp, ..*proposal });
        }
        let pose = tool * proposal.grasp;
        self.suits_destination(body, &pose).then_some(Proposal { pose, ..*proposal })
    }

    /// What the time to get to a configuration costs, if time matters.
    pub fn delay(&self, config: &Config) -> f64 {
        let duration = || RateLimits::duration(self.scene.robot().rate_limits(), &self.anchor, config);
        if self.stays_close() { COST_PER_SECOND * duration() } else { 0.0 }
    }

    /// The access with the best retreat from a configuration that is at, or close to, the proposal's grasp.
    pub fn lead_out(&mut self, body: Option<usize>, proposal: &Proposal, config: &Config) -> Option<Access> {
        let rig = self.rig;
        let (tool, kinematics) = (proposal.tool(), rig.kinematics());
        let back = -(tool * rig.gripper.approach);
        let level = |direction: Vector| direction.xy().push(0.0).try_normalize(0.3);
        let from_above = back.z > 0.7;
        let can_rise = rig.range.height.is_none() && (from_above || rig.is_parallel());
        let root = kinematics.pose(config, &kinematics.link(0)).translation.vector;
        let mut directions = [level(back), can_rise.then(Vector::z), level((root - tool.translation.vector) * 10.0)];
        if from_above {
            directions.swap(0, 1);
        }
        // Fingers leave a handle the way that they point, since nothing comes along that has to be lifted.
        if body.is_some_and(|body| body >= self.scene.movable_count) && rig.range.height.is_none() {
            directions = [Some(back), directions[0], directions[2]];
        }
        let in_travel = match body.filter(|_| self.tests_finger_travel) {
            Some(body) => self.finger_blockers((body, &proposal.grasp), config, self.opening)?,
            None => Default::default(),
        };

        self.motion.checker.load = self.load(body, &proposal.grasp);
        let mut best: Option<Access> = None;
        for (index, direction) in directions.into_iter().enumerate() {
            // Heading for the base is a last resort, for a grasp from above under a roof.
            let is_needed = best.as_ref().is_none_or(|best| best.cost > STRETCHED_COST && (index < 2 || from_above));
            let access = direction
                .filter(|_| is_needed)
                .and_then(|direction| self.straight_retreat(body, proposal, config, direction));
            best = best.into_iter().chain(access).min_by(|a, b| a.cost.total_cmp(&b.cost));
        }
        // Straight out of a corner, a load never gains its clearance from the wall beside it.
        if best.is_none() && self.world.required_clearance() > 0.0 {
            let slants = [-SLANT, SLANT].into_iter().filter_map(|slant| Some(yawed(slant) * level(back)?));
            best = slants.filter_map(|direction| self.straight_retreat(body, proposal, config, direction)).next();
        }
        let mut access = best?;
        let more: Vec<usize> = in_travel.into_iter().filter(|body| !access.blockers.contains(body)).collect();
        access.cost += self.delay(config) + self.penalty(more.iter().copied());
        access.blockers.extend(more);
        Some(access)
    }

    fn straight_retreat(
        &mut self,
        body: Option<usize>,
        proposal: &Proposal,
        config: &Config,
        direction: Vector,
    ) -> Option<Access> {
        let rig = self.rig;
        let length =
            rig.range.radius * if rig.kinematics().has_arm() { RETREAT_LENGTH } else { ARMLESS_RETREAT_LENGTH };
        let share = |lane: usize| lane as f64 * (lane + 12) as f64 / ((LANES - 1) * (LANES + 11)) as f64;
        let clearance = self.world.required_clearance();
        let is_lifted = body.is_some_and(|body| body < self.scene.movable_count);
        let lift = Vector::z() * if rig.range.height.is_none() && is_lifted { LIFT.max(1.5 * clearance) } else { 0.0 };
        let tool = proposal.tool();
        let targets =
            pose_lanes(|lane| Pose::from(direction * length * share(lane) + lift * lane.min(1) as f64) * tool);
        let mut configs: Vec<Lanes> = config.iter().map(|&value| Lanes::splat(value)).collect();
        (self.ik.rolls, self.ik.ignores_yaw) = (rig.kinematics().rolls(), rig.range.is_stiff);
        let solved = self.ik.solve(&targets, &mut configs, LANES, FOLLOWING_ITERATIONS).trailing_ones() as usize;

        let mut retreat: Path = (0..solved).map(|lane| self.scene.kinematics().config_in(&configs, lane)).collect();
        let smooth =
            retreat.windows(2).position(|line| distance(&line[0], &line[1]) > JUMP).map_or(solved, |jump| jump + 1);
        let placed = body.map(|body| self.world.placed(body, &proposal.pose)).unwrap_or_default();
        let test = |motion: &mut MotionPlanner| {
            let contacts = motion.checker.contacts(&configs, first_lanes(smooth));
            (contacts.free & motion.checker.links_clear_of(&placed), contacts.touched)
        };
        let (free, mut touched) = test(&mut self.motion);
        let mut count = free.trailing_ones() as usize;
        let is_shut_in = count < smooth;
        // A base with no arm ends its retreat before the first body behind it, since a route can go round that body.
        let untouched = touched.iter().map(|(_, lanes)| lanes.trailing_zeros() as usize).min().unwrap_or(count);
        if !rig.kinematics().has_arm() && untouched >= STRAIGHT_WAYPOINTS / 2 {
            count = count.min(untouched);
        }
        // A free motion starts at the retreat's outer end, so that end must keep the clearance.
        if clearance > 0.0 {
            let (roomy, near) = self.motion.keeping(clearance, test);
            count = (roomy & first_lanes(count)).checked_ilog2()? as usize + 1;
            let counted = if self.world.caution.spacing > 0.0 { first_lanes(count) } else { 1 << (count - 1) };
            let is_new = |&(body, lanes): &(usize, Mask)| lanes & counted != 0 && touched.iter().all(|it| it.0 != body);
            touched.extend(near.into_iter().filter(is_new).collect::<Vec<_>>());
        }
        retreat.truncate(count);

        let shortfall = (1.0 - share(count.checked_sub(1)?) / AMPLE_RETREAT).max(0.0);
        touched.iter_mut().for_each(|(_, lanes)| *lanes &= first_lanes(count));
        touched.sort_by_key(|(_, lanes)| lanes.leading_zeros());
        let blockers: Vec<usize> = touched.into_iter().filter(|&(_, lanes)| lanes != 0).map(|(body, _)| body).collect();
        let cost =
            self.penalty(blockers.iter().copied()) + shortfall * if is_shut_in { SHUT_IN_COST } else { STRETCHED_COST };
        Some(Access { pose: proposal.pose, grasp: proposal.grasp, retreat, blockers, cost })
    }

    /// The precedent's posture, with a mobile base carried along to where the tool is now.
    fn posture(&self, precedent: &Precedent, tool: &Pose) -> Config {
        let (kinematics, mut config) = (self.scene.kinematics(), precedent.config.clone());
        if kinematics.is_mobile() {
            let before = precedent.pose * precedent.grasp.inverse();
            let turn = heading(tool.rotation * before.rotation.inverse() * Vector::x());
            let base = tool.translation.vector
                + yawed(turn) * (Vector::new(config[0], config[1], 0.0) - before.translation.vector);
            (config[0], config[1], config[2]) = (base.x, base.y, config[2] + turn);
        }
        config.iter_mut().zip(kinematics.variables()).for_each(|(value, joint)| *value = joint.clamp(*value));
        config
    }

    /// A configuration for inverse kinematics to start from.
    fn seed(&mut self, tool: &Pose) -> Config {
        let effort = self.sampler.effort;
        let (stays_close, rig, rng) = (self.stays_close(), self.rig, &mut self.sampler.rng);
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

/// One pose for each lane.
pub fn pose_lanes(pose: impl Fn(usize) -> Pose) -> Frame<Lanes> {
    let mut frames = Frame::default();
    (0..LANES).for_each(|lane| frames.set_lane(lane, &pose(lane)));
    frames
}
