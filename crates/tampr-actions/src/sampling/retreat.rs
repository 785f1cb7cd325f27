//! Finds the straight *retreat* that leads out from a grasp.
//!
//! The robot comes in along the retreat and leaves along it again, once with the body and once without. Only where the
//! scene prescribes a stroke does it get an approach of its own.

use nalgebra::UnitQuaternion;
use tampr_motion::{MotionPlanner, Path, distance};
use tampr_robot::Config;
use tampr_robot::math::{LANES, Lanes, Mask, Pose, Vector, first_lanes, rotation_onto};
use tampr_scene::geometry::way_up;
use tampr_scene::{ExemptionKind, Stroke};

use super::{Access, Context, Errand, FOLLOWING_ITERATIONS, Proposal, pose_lanes, strokes, yawed};

/// This many of a retreat's waypoints, some centimetres of it, are never cut short.
pub const STRAIGHT_WAYPOINTS: usize = 4;
/// A retreat's length, as a share of the tool's range. It should be enough to get out of a shelf.
const RETREAT_LENGTH: f64 = 0.45;
/// The same for a base with no arm, whose range is only its own radius.
const ARMLESS_RETREAT_LENGTH: f64 = 1.2;
/// How far a retreat may turn aside, in radians.
const SLANT: f64 = 0.5;
/// A retreat starts by raising the body this much.
const LIFT: f64 = 0.01;
/// The same where the scene gives its direction. This only keeps it from scraping.
const HAIR: f64 = 5e-4;
/// Neighbouring waypoints that are further apart than this in joint space have passed too near a singularity.
pub(crate) const JUMP: f64 = 0.45;
/// A retreat shorter than this share of the full length costs something: little if the arm ran out, and much if it met
/// something fixed, since it then may not have seen the bodies that shut it in.
const AMPLE_RETREAT: f64 = 0.6;
pub(super) const STRETCHED_COST: f64 = 0.04;
const SHUT_IN_COST: f64 = 1.5;

impl Context<'_> {
    /// The access with the best retreat from a configuration that is at, or close to, the proposal's grasp.
    pub fn lead_out(&mut self, body: Option<usize>, proposal: &Proposal, config: &Config) -> Option<Access> {
        if let Some(stroke) = self.presenting {
            let access = self.best_retreat((body, true), proposal, config, stroke)?;
            return Some(Access { strokes: [stroke; 2], ..access });
        }
        let in_travel = match body.filter(|_| self.tests_finger_travel) {
            Some(body) => self.finger_blockers((body, &proposal.grasp), config, self.opening)?,
            None => Default::default(),
        };
        let errand = match body {
            Some(body) if proposal.pose == self.snapshot.poses[body] && !self.snapshot.is_held(body) => {
                Errand::Pick(body)
            }
            Some(body) => Errand::Place(body),
            None => Errand::Reach,
        };
        if let Errand::Pick(body) = errand
            && self.tests_finger_travel
            && !self.closes_evenly(body, &proposal.grasp, self.opening)
        {
            return None;
        }
        let [approach, retreat] = strokes(self.scene, self.snapshot, errand, &proposal.pose);
        let is_shared = !approach.is_shaped() && !retreat.is_shaped();
        let is_placing = matches!(errand, Errand::Place(_));
        let mut access = self.best_retreat((body, is_shared || !is_placing), proposal, config, retreat)?;
        let mut more = Vec::from_iter(in_travel);
        if !is_shared {
            let inward = self.best_retreat((body, !matches!(errand, Errand::Pick(_))), proposal, config, approach)?;
            access.cost += inward.cost - self.penalty(inward.blockers.iter().copied());
            more.extend(inward.blockers);
            access.approach = Some(inward.retreat);
        }
        more.retain(|body| !access.blockers.contains(body));
        access.cost += self.delay(config) + self.penalty(more.iter().copied());
        access.blockers.extend(more);
        access.strokes = [approach, retreat];
        Some(access)
    }

    /// The best way out that a stroke allows, with the body coming along if it `is_loaded`.
    fn best_retreat(
        &mut self,
        (body, is_loaded): (Option<usize>, bool),
        proposal: &Proposal,
        config: &Config,
        stroke: Stroke,
    ) -> Option<Access> {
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
        // Fingers leave a handle the way that they point, as always when nothing comes along that has to be lifted.
        if body.is_some_and(|body| body >= self.scene.movable_count || !is_loaded) && rig.range.height.is_none() {
            directions = [Some(back), directions[0], directions[2]];
        }
        if stroke.direction.is_some() {
            directions = [stroke.direction, None, None];
        }
        let load = self.load(body, &proposal.grasp).filter(|_| is_loaded);
        let exemption = stroke.exemption.map(|index| &self.scene.exemptions[index]);
        self.motion.checker.load =
            load.clone().map(|load| exemption.into_iter().fold(load, |load, it| it.excuse(load)));
        let mut best: Option<Access> = None;
        for (index, direction) in directions.into_iter().enumerate() {
            // Heading for the base is a last resort, for a grasp from above under a roof.
            let is_needed = best.as_ref().is_none_or(|best| best.cost > STRETCHED_COST && (index < 2 || from_above));
            let access = direction
                .filter(|_| is_needed)
                .and_then(|direction| self.straight_retreat(body, proposal, config, (direction, stroke)));
            best = best.into_iter().chain(access).min_by(|a, b| a.cost.total_cmp(&b.cost));
        }
        // Straight out of a corner, a load never gains its clearance from the wall beside it.
        if best.is_none() && stroke.direction.is_none() && self.world.required_clearance() > 0.0 {
            let slants = [-SLANT, SLANT].into_iter().filter_map(|slant| Some(yawed(slant) * level(back)?));
            best = slants
                .filter_map(|direction| self.straight_retreat(body, proposal, config, (direction, stroke)))
                .next();
        }
        // Free motion begins at the outer end, where the load is excused from nothing.
        self.motion.checker.load = load;
        best.filter(|best| exemption.is_none() || self.motion.checker.is_clear(best.standoff()))
    }

    fn straight_retreat(
        &mut self,
        body: Option<usize>,
        proposal: &Proposal,
        config: &Config,
        (direction, stroke): (Vector, Stroke),
    ) -> Option<Access> {
        let rig = self.rig;
        let length =
            rig.range.radius * if rig.kinematics().has_arm() { RETREAT_LENGTH } else { ARMLESS_RETREAT_LENGTH };
        // A curve leaves the last line of a stroke early, so a little more is needed than the stroke asks for.
        let length = length.max(1.3 * stroke.length.unwrap_or(0.0));
        let (tool, righting) = (proposal.tool(), self.righting(body, &proposal.pose, stroke));
        let length = righting.map_or(length, |(.., within)| 1.3 * within);
        let share = |lane: usize| lane as f64 * (lane + 12) as f64 / ((LANES - 1) * (LANES + 11)) as f64;
        let clearance = self.world.required_clearance();
        let is_lifted = body.is_some() && self.motion.checker.load.is_some();
        let rise = match stroke {
            Stroke { exemption: Some(_), .. } => 0.0,
            Stroke { direction: Some(_), .. } => HAIR,
            _ => LIFT.max(1.5 * clearance),
        };
        let lift = Vector::z() * if rig.range.height.is_none() && is_lifted { rise } else { 0.0 };
        let targets = pose_lanes(|lane| {
            let gone = length * share(lane);
            let turned = righting.map_or(tool, |(turn, middle, within)| {
                Pose::rotation_wrt_point(turn.powf((gone / within).min(1.0)), middle.into()) * tool
            });
            Pose::from(direction * gone + lift * lane.min(1) as f64) * turned
        });
        let mut configs: Vec<Lanes> = config.iter().map(|&value| Lanes::splat(value)).collect();
        (self.ik.rolls, self.ik.ignores_yaw) = (rig.kinematics().rolls(), rig.range.is_stiff);
        let solved = self.ik.solve(&targets, &mut configs, LANES, FOLLOWING_ITERATIONS).trailing_ones() as usize;

        let mut retreat: Path = (0..solved).map(|lane| self.scene.kinematics().config_in(&configs, lane)).collect();
        let smooth =
            retreat.windows(2).position(|line| distance(&line[0], &line[1]) > JUMP).map_or(solved, |jump| jump + 1);
        let placed = body.map(|body| self.world.placed(body, &proposal.pose)).unwrap_or_default();
        let pile = body.filter(|&body| proposal.pose != self.snapshot.poses[body]).and_then(|body| self.pile(body));
        let test = |motion: &mut MotionPlanner| {
            let contacts = motion.checker.contacts(&configs, first_lanes(smooth));
            let free =
                pile.iter().chain([&placed]).fold(contacts.free, |free, it| free & motion.checker.links_clear_of(it));
            (free, contacts.touched)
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
        let is_too_short = stroke.length.is_some_and(|least| length * share(count.saturating_sub(2)) < least);
        if is_too_short || stroke.is_shaped() && count <= STRAIGHT_WAYPOINTS {
            return None;
        }

        let shortfall = (1.0 - share(count.checked_sub(1)?) / AMPLE_RETREAT).max(0.0);
        touched.iter_mut().for_each(|(_, lanes)| *lanes &= first_lanes(count));
        touched.sort_by_key(|(_, lanes)| lanes.leading_zeros());
        let blockers: Vec<usize> = touched.into_iter().filter(|&(_, lanes)| lanes != 0).map(|(body, _)| body).collect();
        let cost =
            self.penalty(blockers.iter().copied()) + shortfall * if is_shut_in { SHUT_IN_COST } else { STRETCHED_COST };
        Some(Access {
            pose: proposal.pose,
            grasp: proposal.grasp,
            retreat,
            approach: None,
            strokes: Default::default(),
            blockers,
            cost,
        })
    }

    /// If a body is poured from at a pose: the turn that sets it upright, the point to turn it about, and how far it may
    /// rise meanwhile.
    fn righting(&self, body: Option<usize>, pose: &Pose, stroke: Stroke) -> Option<(UnitQuaternion<f64>, Vector, f64)> {
        let (shape, kind) = (&self.scene.bodies[body?], &self.scene.exemptions[stroke.exemption?].kind);
        let turn = rotation_onto(&(pose * way_up(&shape.pose)), &Vector::z());
        matches!(kind, ExemptionKind::Pouring { .. }).then(|| (turn, shape.middle(pose), shape.diameter() / 2.0))
    }
}
