//! Finds a course of straight pushes for a body, and how the robot makes each of them.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use nalgebra::{Matrix2, Rotation3, UnitQuaternion};
use ordered_float::OrderedFloat;
use rand::RngExt;
use rand::seq::IndexedRandom;
use tampr_plan::{StepKind, square_entry};
use tampr_robot::math::{LANES, Pose, Vector};
use tampr_scene::{Grip, Stroke};

use super::contact::outer_point;
use super::surface::{bearing, symmetry};
use super::{Access, Context, Proposal, TRIES, heading, yawed};
use crate::{Destination, Ending, Motion, Phase};

/// Courses drawn at the least effort.
const COURSES: usize = 48;
/// The cost of a push, and of each metre of it. Moving another body costs 1.
const PUSH_COST: [f64; 2] = [0.15, 0.1];
/// A shorter push is not worth its approach, in metres.
const SHORTEST: f64 = 0.004;
/// A body with no square sides of its own is tried from this many headings.
const HEADINGS: u32 = 72;
/// The fingers spread over this share of a body's width. Two contacts keep it from turning, where one would not.
const SPREAD: f64 = 0.6;
/// Nothing pushes nearer to the ground than this, in metres.
const LOWEST: f64 = 0.012;
/// The hand's tips push if it meets the body no higher than this above the tool point, in metres.
const TIPS: f64 = 0.02;
/// That must still be so if the hand leans this much further, in radians, so that its palm has room.
const LEANING: f64 = 0.1;
/// The hand keeps this far above the ground, so that it does not scrape along it.
const GROUND_CLEARANCE: f64 = 0.003;
/// While it is sampled, a pushed body is lifted this far, so that rounding does not press it into the ground.
const HAIR: f64 = 5e-4;

/// What pushes: the bare gripper, or a body that it holds.
pub(crate) type Pusher<'p> = Option<(usize, &'p Access)>;

impl Context<'_> {
    /// Courses for a body, the cheapest first: each push's displacement, and the cost. With a `haven`, the body is only to
    /// come as near to the robot as that point is.
    pub(crate) fn courses(&mut self, body: usize, haven: Option<Vector>) -> Vec<(Vec<Vector>, f64)> {
        let (pose, destination) = (self.snapshot.poses[body], self.aim().destination().unwrap_or(Destination::Aside));
        let (is_round, trail) = (symmetry(&self.scene.bodies[body], &pose) == 0.0, self.reserved_trail());
        let is_level =
            |it: &super::Surface| (it.rest(pose).translation.z - pose.translation.z).abs() < 2.0 * super::surface::GAP;
        let surfaces = Vec::from_iter(self.surfaces(body, destination).into_iter().filter(is_level));
        let planned = self.planned_pose();
        let (sides, mut courses) = (self.push_directions(body), Vec::new());
        for draw in 0..COURSES * self.sampler.effort {
            let Some(surface) = surfaces.choose(&mut self.sampler.rng) else { break };
            // The middle of a destination leaves the most room for a body that drifts.
            let is_first = draw < COURSES / TRIES && !self.sampler.is_retry && self.aim().is_delivery();
            let shares = if is_first { [0.5; 2] } else { self.sampler.rng.random() };
            let target =
                planned.filter(|_| is_first).or_else(|| surface.pose_across(shares, surface.yaw_of(&pose), false));
            let Some(way) = haven.filter(|_| draw % 2 == 0).or(target.map(|it| it.translation.vector)) else {
                continue;
            };
            let way = (way - pose.translation.vector).xy().push(0.0);
            let sides = Vec::from_iter(sides.iter().copied().chain(way.try_normalize(SHORTEST).filter(|_| is_round)));
            let count = 1 + draw % (TRIES + self.sampler.effort.ilog2() as usize);
            let Some(legs) = self.legs(
                way,
                if count == 1 && is_round { &sides[sides.len().saturating_sub(1)..] } else { &sides },
                count,
            ) else {
                continue;
            };
            let end = Pose::from(legs.iter().sum::<Vector>()) * pose;
            let Some(appraisal) = self.can_slide(body, &legs).then(|| self.appraise(body, surface, &end)).flatten()
            else {
                continue;
            };
            let remoteness = |point: Vector| (point - self.rig.range.root).xy().norm();
            let preference = match haven {
                Some(haven) => -(remoteness(haven) - remoteness(end.translation.vector)).abs(),
                None => self.preference(body, surface, &end, &trail),
            };
            let effort: f64 = legs.iter().map(|leg| PUSH_COST[0] + PUSH_COST[1] * leg.norm()).sum();
            let cost = effort + appraisal.penalty - appraisal.score - preference
                + if is_first { 0.0 } else { PUSH_COST[0] / 2.0 };
            courses.extend(courses.iter().all(|(known, _)| *known != legs).then_some((legs, cost)));
        }
        courses.sort_by_cached_key(|it| OrderedFloat(it.1));
        courses
    }

    /// The level directions in which a body can be pushed squarely through its centre of mass.
    fn push_directions(&self, body: usize) -> Vec<Vector> {
        let (shape, pose) = (&self.scene.bodies[body], &self.snapshot.poses[body]);
        let ([bottom, top], first) = (shape.heights(pose), bearing(shape, pose));
        let heights = [0.25, 0.5].map(|share| self.rig.range.height.unwrap_or(bottom + share * (top - bottom)));
        let is_square =
            |along: &Vector| heights.iter().any(|&height| square_entry(shape, pose, (*along, height)).is_some());
        let among = |count: u32| {
            let all = (0..count).map(|index| yawed(first + TAU * f64::from(index) / f64::from(count)) * Vector::x());
            Vec::from_iter(all.filter(is_square))
        };
        Some(among(4)).filter(|sides| sides.len() == 4).unwrap_or_else(|| among(HEADINGS))
    }

    /// So many pushes along some `sides` that add up to `way`. A single one only comes as near as it can.
    fn legs(&mut self, way: Vector, sides: &[Vector], count: usize) -> Option<Vec<Vector>> {
        let rng = &mut self.sampler.rng;
        let mut legs = Vec::with_capacity(count);
        if count == 1 {
            let side = sides.iter().max_by(|a, b| a.dot(&way).total_cmp(&b.dot(&way)))?;
            legs.push(side * side.dot(&way));
        }
        for _ in 2..count {
            legs.push(sides.choose(rng)? * rng.random_range(0.1..1.0) * way.norm().max(self.rig.range.radius / 2.0));
        }
        if count > 1 {
            let rest = (way - legs.iter().sum::<Vector>()).xy();
            let pairs = (0..LANES).filter_map(|_| Some([*sides.choose(rng)?, *sides.choose(rng)?]));
            let mut solved = pairs.filter(|[a, b]| a.cross(b).norm() > 0.5).filter_map(|[a, b]| {
                let lengths = Matrix2::from_columns(&[a.xy(), b.xy()]).try_inverse()? * rest;
                (lengths.min() >= 0.0).then(|| [a * lengths.x, b * lengths.y])
            });
            legs.extend(solved.next()?);
        }
        let turns = legs.windows(2).all(|pair| pair[0].normalize().cross(&pair[1].normalize()).norm() > 0.1);
        (turns && legs.iter().all(|leg| leg.norm() >= SHORTEST)).then_some(legs)
    }

    /// Whether the body can slide along each leg in turn.
    fn can_slide(&self, body: usize, legs: &[Vector]) -> bool {
        let mut pose = self.snapshot.poses[body];
        legs.iter().all(|&leg| {
            let from = pose;
            pose = Pose::from(leg) * from;
            self.snapshot.can_slide(self.scene, (body, &from), leg)
        })
    }

    /// The two phases of each push of a course, if the robot can make them all.
    pub(crate) fn pushing(&mut self, body: usize, legs: &[Vector], pusher: Pusher) -> Option<Vec<Phase>> {
        let (shape, mut pose, before) = (&self.scene.bodies[body], self.snapshot.poses[body], self.opening);
        let widths = legs.iter().map(|leg| shape.span(&pose, Vector::z().cross(&leg.normalize())));
        let narrowest = widths.map(|[low, high]| high - low).fold(f64::MAX, f64::min);
        let is_open = pusher.is_some() || self.rig.gripper.is_binary;
        self.use_opening(self.rig.opening(if is_open { f64::MAX } else { SPREAD * narrowest }));
        self.presenting = pusher.map(|_| Stroke::new());
        let mut phases = Vec::with_capacity(2 * legs.len());
        let pushed = legs.iter().try_for_each(|&leg| {
            phases.extend((0..self.sampler.effort.min(TRIES) + 1).find_map(|_| self.push((body, pose), leg, pusher))?);
            pose = Pose::from(leg) * pose;
            self.anchor.clone_from(phases.last()?.standoff()?);
            Some(())
        });
        self.anchor.clone_from(self.snapshot.standoff());
        self.presenting = None;
        self.use_opening(before);
        pushed.map(|()| phases)
    }

    fn push(&mut self, (body, pose): (usize, Pose), leg: Vector, pusher: Pusher) -> Option<[Phase; 2]> {
        let (along, name, tool) = (leg.normalize(), &self.scene.bodies[body].name, pusher.map(|(tool, _)| tool));
        let draws = (0..LANES / 2).filter_map(|_| match pusher {
            Some(held) => (0..LANES).find_map(|_| self.tool_behind((body, &pose), along, held)),
            None => self.hand_behind((body, &pose), along),
        });
        let proposals = Vec::from_iter(draws);
        let open = self.screen(&proposals);
        let starts = self.reach(tool, open.chunks(LANES).next()?, TRIES, f64::INFINITY);
        starts.into_iter().find_map(|(_, start)| {
            let from = start.pose * start.grasp.inverse();
            let grasp = from.inv_mul(&(Pose::translation(0.0, 0.0, HAIR) * pose));
            let load = self.world.load(body, &grasp);
            let mut path = self.straight_through(&start.retreat[0], &[Pose::from(leg) * from], Some(load))?;
            if let Some(tool) = tool {
                path.blockers
                    .extend(self.sweep(path.path().clone(), Some(self.world.load(tool, &start.grasp)))?.blockers);
            }
            let exit =
                self.lead_out(tool, &Proposal::new(Pose::from(leg) * start.pose, start.grasp), path.path().last()?)?;
            let meeting = if tool.is_some() { Ending::None } else { Ending::Meet };
            let approach = self.phase((format!("(approach {name})"), StepKind::Push), Motion::Free(None), meeting);
            let push = self.phase((format!("(push {name})"), StepKind::Push), Motion::Guided(path), Ending::None);
            Some([
                self.accessing(approach, tool, &start),
                self.accessing(Phase { pushes: Some(body), ..push }, tool, &exit),
            ])
        })
    }

    /// A height to push at. It is low enough that the body slides before it tips, unless that has failed.
    fn pushing_height(&mut self, (body, pose): (usize, &Pose), along: Vector) -> f64 {
        let shape = &self.scene.bodies[body];
        let ([bottom, top], front) = (shape.heights(pose), shape.span(pose, along)[1]);
        let steady = (front - shape.centre_of_mass(pose).dot(&along)).min((top - bottom) / 2.0);
        let most = if self.sampler.effort > 1 { 0.9 * (top - bottom) } else { steady };
        let rise = most * self.sampler.rng.random_range(0.4..1.0);
        self.rig.range.height.unwrap_or(bottom + rise.max(LOWEST.min(0.9 * (top - bottom))))
    }

    /// A pose of the bare tool, leaning forward, from which it pushes a body `along`.
    fn hand_behind(&mut self, (body, pose): (usize, &Pose), along: Vector) -> Option<Proposal<'static>> {
        let (rig, height) = (self.rig, self.pushing_height((body, pose), along));
        let (entry, rng) = (square_entry(&self.scene.bodies[body], pose, (along, height))?, &mut self.sampler.rng);
        let (across, pitch) = match rig.gripper.grip {
            Grip::Parallel { closing, .. } => (closing, rng.random_range(0.4..FRAC_PI_2)),
            Grip::Contact => (rig.gripper.approach.yzx(), FRAC_PI_2 * rng.random::<f64>()),
        };
        let (approach, side) = (along * pitch.cos() - Vector::z() * pitch.sin(), Vector::z().cross(&along));
        let basis =
            |approach: Vector, side: Vector| Rotation3::from_basis_unchecked(&[approach, side, approach.cross(&side)]);
        // A hand that is too wide to pass something may pass it edge on, with one finger leading.
        let side = if self.sampler.effort > 1 && rng.random_ratio(1, 3) { approach.cross(&side) } else { side };
        let side = if rng.random() { side } else { -side };
        let mut rotation = UnitQuaternion::from(basis(approach, side) * basis(rig.gripper.approach, across).inverse());
        if let Some(level) = rig.range.level {
            let is_upright = (level * rig.gripper.approach).z.abs() > 0.9;
            let [own, wanted] = if is_upright { [level * across, side] } else { [level * rig.gripper.approach, along] };
            rotation = yawed(heading(wanted) - heading(own)) * level;
        }
        let tool = Pose::from_parts(entry.into(), rotation);
        let placed = self.world.placed(body, pose);
        let standoff = self.hand_standoff(&tool, -along, &placed)?;
        let proposal = |shift: Vector| Proposal::new(Pose::from(shift - along * standoff) * tool, Pose::identity());
        if self.sampler.effort == 1 && rig.range.level.is_none() {
            // A lean brings each point of the hand forward in proportion to its height.
            let leaning =
                Pose::rotation_wrt_point(UnitQuaternion::new(Vector::z().cross(&along) * LEANING), entry.into());
            let is_by_tips = self.hand_standoff(&(leaning * tool), -along, &placed)? - standoff < TIPS * LEANING;
            (is_by_tips && !self.screen(&[proposal(-Vector::z() * GROUND_CLEARANCE)]).is_empty()).then_some(())?;
        }
        Some(proposal(Vector::zeros()))
    }

    /// A pose of a held tool, as level as it was picked, in which some part of it is behind a body.
    fn tool_behind(
        &mut self,
        (body, pose): (usize, &Pose),
        along: Vector,
        (tool, pick): (usize, &Access),
    ) -> Option<Proposal<'static>> {
        let (shape, height) = (&self.scene.bodies[tool], self.pushing_height((body, pose), along));
        let (entry, rng) = (square_entry(&self.scene.bodies[body], pose, (along, height))?, &mut self.sampler.rng);
        let yaw = heading(along) - bearing(shape, &pick.pose) + PI / 2.0 * f64::from(rng.random_range(0..4u8));
        let point = outer_point(shape, rng).lerp(&outer_point(shape, rng), rng.random::<f64>() / 2.0);
        let rotation = yawed(yaw) * pick.pose.rotation;
        let at = Pose::from_parts((entry - rotation * point).into(), rotation);
        let reach = ((at * pick.grasp.inverse()).translation.vector - self.rig.range.root).xy().norm();
        (reach < self.rig.range.radius || self.rig.kinematics().is_mobile()).then_some(())?;
        let at = self.backed_off((tool, at), -along, &self.world.placed(body, pose))?;
        let is_behind = tampr_plan::tool_contact_fault(self.scene, [(body, pose), (tool, &at)], along).is_none();
        is_behind.then(|| Proposal { cost: PUSH_COST[1] * reach, ..Proposal::new(at, pick.grasp) })
    }
}
