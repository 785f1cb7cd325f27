//! Makes a pick and a placement quicker, once it is known where the robot comes from.
//!
//! The search takes the first grasp that works, and may have found it many moves ago. Here the body still goes to the same
//! place, but sixteen other ways are tried at once: other grasps, other turns that leave it in the same space, and other
//! postures. Each is followed from the last posture through the pick to the placement, and judged as a whole.

use std::f64::consts::PI;

use nalgebra::{Unit, UnitQuaternion};
use ordered_float::OrderedFloat;
use rand::RngExt;
use tampr_robot::math::{LANES, Lanes, Mask, Pose, Vector, lanes_of};
use tampr_robot::{Config, config_lanes};
use tampr_scene::geometry::Grasps;
use tampr_scene::{Grip, Pinch};

use super::surface::symmetry;
use super::{Context, EASY, Proposal, TRIES, grasp, heading, pose_lanes, yawed};
use crate::{Candidate, Ending, Motion, Phase};

/// Costs are in half turns of a joint. A chain must save this much to have its retreats tested.
const LEAST_GAIN: f64 = 0.1;
/// A remembered chain may cost this much more than the search's own, since it is known to pass the obstacles quickly.
const TRUST: f64 = 0.5;
/// The weight of the way back to the first posture, and of a lean of the body by a right angle.
pub(super) const ONWARD: f64 = 0.7;
const LEANING: f64 = 2.0;
/// The shares of searches for a posture that begin at the posture before, and at the best so far. The rest begin anywhere.
const SEED_SHARES: [f64; 2] = [0.7, 0.15];
const ITERATIONS: usize = 14;
/// The share of grasps that owe nothing to the best so far. The others are turned from it by up to these angles, about a
/// round body and about the line between the fingers.
const FRESH_SHARE: f64 = 0.2;
const SPREADS: [f64; 2] = [1.5, 0.5];

/// How to streamline a candidate.
#[derive(Clone, Copy)]
pub struct Streamlining<'a> {
    /// How many times sixteen other ways are tried.
    pub rounds: usize,
    /// Where the robot goes afterwards, if that is known.
    pub next: Option<&'a Config>,
    /// Whether the body may be put down turned, so long as it fills the same space.
    pub may_turn: bool,
}

/// One way to do it all: the grasp, and the configurations at the pick and at the placement.
#[derive(Clone)]
pub(super) struct Chain {
    grasp: Pose,
    configs: [Config; 2],
    /// The body's pose when it is let go.
    target: Pose,
    cost: f64,
}

impl Context<'_> {
    /// The same candidate, with quicker ways to pick its body up and put it down, if any are found. Nothing is in the way
    /// of those.
    pub fn streamline(&mut self, candidate: &Candidate, how: Streamlining) -> Option<Candidate> {
        let _span = tracing::trace_span!("streamline").entered();
        let ([pick, place], Some((target, _))) = (&candidate.phases[..], &candidate.target) else { return None };
        let (Ending::Attach(body), Some(from), Some(to)) = (pick.ending, &pick.retreat, &place.retreat) else {
            return None;
        };
        let is_free = !self.rig.range.is_stiff && self.rig.range.height.is_none();
        if how.rounds == 0 || !is_free || !candidate.onward.is_empty() {
            return None;
        }
        let (checker, openings) =
            (&self.motion.checker, [pick, place].map(|it| self.rig.opening_around(it.opening.value)));
        let (solid, soft, before) = (checker.solid.clone(), checker.soft.clone(), self.opening);
        self.harden();
        let is_narrow = openings.iter().any(|it| it.value != self.rig.full_opening().value);
        self.widest = self.width_of(body, &candidate.grasp).filter(|_| is_narrow).map(|width| width + 1e-6);
        let tested_travel = std::mem::replace(&mut self.tests_finger_travel, true);

        let configs = [from, to].map(|retreat| retreat.path()[0].clone());
        let mut best = self.chain((body, how), candidate.grasp, configs, *target);
        let mut reaches = [from, to].map(|retreat| self.extent(retreat.path()));
        self.use_opening(openings[0]);
        let mut quicker = None;
        let mut recalled = self.recalled_chains((body, how), &best.target);
        recalled.retain(|chain| chain.cost < best.cost + TRUST);
        for _ in 0..how.rounds + usize::from(!recalled.is_empty()) {
            self.use_opening(openings[0]);
            let is_recalled = !recalled.is_empty();
            let chains =
                if is_recalled { std::mem::take(&mut recalled) } else { self.quicker_chains((body, how), &best) };
            let found = chains.into_iter().take(TRIES).find_map(|chain| {
                let mut access = |end: usize| {
                    let pose = [self.snapshot.poses[body], chain.target][end];
                    self.use_opening(openings[end]);
                    let access = self.lead_out(Some(body), &Proposal::new(pose, chain.grasp), &chain.configs[end])?;
                    let leads_out = access.cost < EASY || self.extent(&access.retreat) >= 0.9 * reaches[end];
                    let phase = Phase { motion: Motion::Free(None), ..candidate.phases[end].clone() };
                    leads_out.then(|| (self.accessing(phase, Some(body), &access), self.extent(&access.retreat)))
                };
                Some(([access(0)?, access(1)?], chain))
            });
            let Some((accesses, chain)) = found else { continue };
            let candidate = quicker.get_or_insert_with(|| candidate.clone());
            for (end, (phase, extent)) in accesses.into_iter().enumerate() {
                (candidate.phases[end], reaches[end]) = (phase, reaches[end].min(extent));
            }
            (candidate.grasp, candidate.target) =
                (chain.grasp, Some((chain.target, self.world.placed(body, &chain.target))));
            best = chain;
            // What a long search settled on is seldom bettered by this rough measure.
            if is_recalled {
                break;
            }
        }
        self.use_opening(before);
        (self.motion.checker.solid, self.motion.checker.soft, self.widest) = (solid, soft, None);
        self.tests_finger_travel = tested_travel;
        quicker
    }

    /// How far the tool gets along a retreat.
    fn extent(&self, retreat: &[Config]) -> f64 {
        let [from, to] = [0, retreat.len() - 1].map(|end| self.rig.tool_pose(&retreat[end]).translation.vector);
        (to - from).norm()
    }

    pub(super) fn chain(
        &self,
        (body, how): (usize, Streamlining),
        grasp: Pose,
        configs: [Config; 2],
        target: Pose,
    ) -> Chain {
        let pose = self.snapshot.poses[body];
        let travel = self.half_turns(self.snapshot.standoff(), &configs[0]) + self.half_turns(&configs[0], &configs[1]);
        // If the next move is not known yet, the first posture stands in for it.
        let onward = how.next.map_or_else(
            || ONWARD * self.half_turns_from_start(&configs[1]),
            |next| self.half_turns(&configs[1], next),
        );
        // A body that is held beside its centre of mass tends to twist out of the grip.
        let (shape, tool) = (&self.scene.bodies[body], pose * grasp.inverse());
        let lever = (shape.centre_of_mass(&pose) - tool.translation.vector).xy().norm() / shape.size().max();
        // The carry stays near the line between the two, and should keep the body level.
        let up = tool.inverse_transform_vector(&Vector::z());
        let lean = 1.0 - (self.rig.tool_pose(&tampr_robot::interpolate(&configs[0], &configs[1], 0.5)) * up).z;
        Chain { cost: travel + onward + lever + LEANING * lean, grasp, configs, target }
    }

    /// Chains that cost less than the `best`, the cheapest first.
    fn quicker_chains(&mut self, task: (usize, Streamlining), best: &Chain) -> Vec<Chain> {
        let mut chains = self.chains_like(task, best);
        chains.retain(|chain| chain.cost < best.cost - LEAST_GAIN);
        chains.sort_by_cached_key(|it| OrderedFloat(it.cost));
        chains
    }

    /// Up to sixteen chains that touch nothing at either end. Their retreats have not been tested.
    fn chains_like(&mut self, (body, how): (usize, Streamlining), best: &Chain) -> Vec<Chain> {
        let (pose, standoff) = (self.snapshot.poses[body], self.snapshot.standoff());
        let variants = Vec::from_iter((0..2 * LANES).filter_map(|_| self.vary(body, &best.grasp)));
        let mut grasps = Vec::from_iter(self.screen_against(body, &variants).iter().take(LANES - 2).map(|it| it.grasp));
        grasps.push(best.grasp);
        let grasps: [Pose; LANES] = std::array::from_fn(|lane| grasps[lane % grasps.len()]);
        let seeds =
            |context: &mut Self, tool: &Pose, near: &Config, end: usize| match context.sampler.rng.random::<f64>() {
                draw if draw < SEED_SHARES[0] => context.driven_up(near, tool),
                draw if draw < SEED_SHARES[0] + SEED_SHARES[1] => {
                    how.next.filter(|_| end == 1).unwrap_or(&best.configs[end]).clone()
                }
                _ => context.seed(tool),
            };

        let tools = grasps.map(|grasp| pose * grasp.inverse());
        let mut picks = config_lanes(|lane| seeds(self, &tools[lane], standoff, 0));
        let picked = self.solve_clear(&tools, &mut picks);
        if picked == 0 {
            return Vec::new();
        }
        // Each pick that was found gets an equal share of the lanes for its placement.
        let kinematics = self.scene.kinematics();
        let picks = Vec::from_iter(lanes_of(picked).map(|lane| {
            let mut config = kinematics.config_in(&picks, lane);
            kinematics.nearest_turn(&mut config, standoff);
            (grasps[lane], tools[lane], config)
        }));
        let pick = |lane: usize| &picks[lane % picks.len()];
        let targets: [Pose; LANES] = std::array::from_fn(|lane| {
            if how.may_turn { self.turned_target(body, &best.target, pick(lane).0, &pick(lane).1) } else { best.target }
        });
        let tools = std::array::from_fn(|lane| targets[lane] * pick(lane).0.inverse());
        let mut places = config_lanes(|lane| seeds(self, &tools[lane], &pick(lane).2, 1));
        let placed = self.solve_clear(&tools, &mut places);
        let chain = |lane: usize| {
            let ((grasp, _, pick), mut place) = (pick(lane), kinematics.config_in(&places, lane));
            kinematics.nearest_turn(&mut place, pick);
            self.chain((body, how), *grasp, [pick.clone(), place], targets[lane])
        };
        lanes_of(placed).map(chain).collect()
    }

    /// The lanes in which the robot gets its tool to a pose, and touches nothing.
    pub(super) fn solve_clear(&mut self, tools: &[Pose; LANES], configs: &mut [Lanes]) -> Mask {
        (self.ik.rolls, self.ik.ignores_yaw, self.motion.checker.load) = (false, false, None);
        let solved = self.ik.solve(&pose_lanes(|lane| tools[lane]), configs, LANES - 2, ITERATIONS);
        if solved == 0 { 0 } else { self.motion.checker.contacts(configs, solved).free }
    }

    /// A grasp that is like another, or else a new one.
    fn vary(&mut self, body: usize, grasp: &Pose) -> Option<Proposal<'static>> {
        let (rig, shape, pose) = (self.rig, &self.scene.bodies[body], self.snapshot.poses[body]);
        let (swung, rng) = (self.swung(), &mut self.sampler.rng);
        let is_free = matches!(shape.grasps, Grasps::FromShape);
        let mut tool = pose * grasp.inverse();
        if !is_free || rng.random_bool(FRESH_SHARE) {
            tool = pose * grasp::draw(rig, shape, &pose, Pinch::Usual, rng)?.inverse();
        } else {
            let step = symmetry(shape, &pose);
            let turn = if step == 0.0 {
                SPREADS[0] * centred(rng.random())
            } else {
                step * f64::from(rng.random_range(0..4u8))
            };
            tool = Pose::rotation_wrt_point(yawed(turn), pose.translation.vector.into()) * tool;
            // A grasp from straight above is not tilted.
            let (axis, spread) = match rig.gripper.grip {
                Grip::Parallel { closing, .. } => {
                    (closing, if (tool * rig.gripper.approach).z < -0.999 { 0.0 } else { SPREADS[1] })
                }
                Grip::Contact => (rig.gripper.approach, PI),
            };
            tool *= UnitQuaternion::from_axis_angle(&Unit::new_unchecked(axis), spread * centred(rng.random()));
        }
        // Fingers hold as well with the hand turned over, and mostly the nearer way is wanted.
        let flipped = tool * UnitQuaternion::from_axis_angle(&Unit::new_unchecked(rig.gripper.approach), PI);
        let likeness = |tool: &Pose| swung(&tool.translation.vector).coords.dot(&tool.rotation.coords).abs();
        if is_free && (likeness(&flipped) > likeness(&tool)) == rng.random_bool(1.0 - FRESH_SHARE) {
            tool = flipped;
        }
        let grasp = tool.inv_mul(&pose);
        self.can_grip(body, &grasp).then(|| Proposal::new(pose, grasp))
    }

    /// The least turn that a body may be given at its target, or zero if it may have any.
    pub(super) fn turn_step(&self, body: usize, target: &Pose, may_turn: bool) -> f64 {
        let is_posed = matches!(self.aim().destination(), Some(crate::Destination::Pose(_)))
            || self.scene.bodies[body].placements.is_some();
        if is_posed || !may_turn { 2.0 * PI } else { symmetry(&self.scene.bodies[body], target) }
    }

    /// A pose in which the body fills the same space as at `target`, and to which the robot can swing it with little turn
    /// of its wrist from a pick at `tool`.
    fn turned_target(&mut self, body: usize, target: &Pose, grasp: Pose, tool: &Pose) -> Pose {
        let (root, placed) = (self.rig.range.root, target * grasp.inverse());
        let swing = heading(placed.translation.vector - root) - heading(tool.translation.vector - root);
        let swing = if self.scene.kinematics().is_mobile() { 0.0 } else { swing };
        // The wrist may take back a part of the swing.
        let share = self.sampler.rng.random_range(0.3..1.2);
        let wanted = share * tampr_robot::math::wrap_angle(swing)
            - heading(placed.rotation * tool.rotation.inverse() * Vector::x());
        turned(target, wanted, self.turn_step(body, target, true))
    }
}

/// A pose that is turned about the vertical by the multiple of `step` that is nearest to `wanted`.
pub(super) fn turned(pose: &Pose, wanted: f64, step: f64) -> Pose {
    let turn = if step == 0.0 { wanted } else { step * (wanted / step).round() };
    Pose::from_parts(pose.translation, yawed(turn) * pose.rotation)
}

/// From a share, a number between -1 and 1 that is most often near 0.
fn centred(share: f64) -> f64 {
    let centred = 2.0 * share - 1.0;
    centred * centred.abs()
}
