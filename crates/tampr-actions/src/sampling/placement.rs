//! Chooses where to put a body down. VOO maximises a score for what a pose leaves possible, and only a pose that would
//! be the best so far is tested for reach.

use std::f64::consts::{FRAC_PI_2, TAU};

use rand::RngExt;
use tampr_collision::BodySet;
use tampr_motion::Path;
use tampr_robot::math::{LANES, Pose, Vector, rotation_onto};
use tampr_scene::Atom;

use super::surface::HIGH_DROP;
use super::{Access, Appraisal, Context, EASY, Precedent, Proposal, SQUARE_SHARE, Surface, TRIES, heading, yawed};
use crate::{Aim, Destination, FailureReason};

/// A pose must promise this much more than the best so far to be tested.
const LEAST_GAIN: f64 = 0.012;
/// The draws for a lone body. Once a pose is known, half as many more may be tested for reach in vain.
const DRAWS: usize = 24;

/// A pick, the place that goes with it, and the route between them if that came for free.
pub type Delivery<'p> = (&'p Access, Access, Option<Path>);

impl<'a> Context<'a> {
    /// Where to put a body down at a destination, and with which of the `picks`, which are sorted by cost.
    pub fn placement<'p>(
        &mut self,
        body: usize,
        destination: Destination,
        picks: &'p [Access],
    ) -> Result<Delivery<'p>, FailureReason> {
        let _span = tracing::trace_span!("placement").entered();
        let surfaces = self.surfaces(body, destination);
        if destination == Destination::Aside
            && self.world.is_on_floor(body)
            && self.onward.is_empty()
            && self.lookahead.hint.is_none_or(|hint| !hint.is_binding)
            && let Some((place, carry)) = self.park_on_floor(body, &surfaces, &picks[0])
        {
            return Ok((&picks[0], place, Some(carry)));
        }
        // What the body rests on now could be gone by the time that it arrives, if it is put down elsewhere first.
        let supports = self.snapshot.below(body).into_iter().filter(|_| self.aim().is_delivery());
        let bearers = self.world.bearers(self.snapshot, self.aim());
        let supports: Vec<usize> = supports.filter(|support| !bearers.contains(support)).collect();
        let found = self.softening(&supports, |context| context.best_placement(body, destination, &surfaces, picks));
        found.map(|(pick, place)| (&picks[pick], place, None))
    }

    fn best_placement(
        &mut self,
        body: usize,
        destination: Destination,
        surfaces: &[Surface],
        picks: &[Access],
    ) -> Result<(usize, Access), FailureReason> {
        if let Some(hint) = self.lookahead.hint.filter(|hint| hint.is_binding) {
            return self
                .hinted(body, [surfaces, &self.tops(body)].concat(), hint.place, picks)
                .ok_or(FailureReason::NoRoom);
        }
        let earlier = self.earlier_ghosts();
        self.motion.checker.solid.union_with(&earlier);
        let mut found = self.remembered(body, surfaces, picks).map_or_else(|| self.optimise(body, surfaces, picks), Ok);
        self.motion.checker.solid.difference_with(&earlier);
        if found.is_err() && !earlier.is_clear() {
            found = self.optimise(body, surfaces, picks);
        }
        if destination == Destination::Aside
            && !found
                .as_ref()
                .is_ok_and(|(_, place)| place.blockers.is_empty() && !self.is_in_the_way(body, &place.pose))
        {
            let tops = self.tops(body);
            let stacked = if tops.is_empty() { Err(FailureReason::NoRoom) } else { self.optimise(body, &tops, picks) };
            let trouble = |found: &Result<(usize, Access), FailureReason>| {
                found.as_ref().map_or(usize::MAX, |(_, place)| {
                    2 * place.blockers.len() + usize::from(self.is_in_the_way(body, &place.pose))
                })
            };
            found = if trouble(&stacked) < trouble(&found) { stacked } else { found };
        }
        // A spare pocket of a rack will do, but a chuck is no place to leave things while there is any other.
        if destination == Destination::Aside && found.is_err() {
            let poses =
                (0..self.scene.poses.len()).filter(|&it| self.scene.fixture_at(&self.scene.poses[it].1).is_some());
            let fixtures = Vec::from_iter(poses.filter_map(|pose| self.surface(body, Destination::Pose(pose))));
            found = self.optimise(body, &fixtures, picks).or(found);
        }
        found
    }

    /// The pose that a point of the unit cube stands for, if the body can be put there at all.
    fn hinted(
        &mut self,
        body: usize,
        surfaces: Vec<Surface>,
        point: [f64; 4],
        picks: &[Access],
    ) -> Option<(usize, Access)> {
        let (surface, pose) = self.draw_pose(body, surfaces.first().map(|_| &surfaces)?, point, [false, true]);
        self.appraise(body, &surfaces[surface], &pose?)?;
        let (_, pick, place) = self.try_pose(body, &surfaces[surface], (&pose?, None), picks, f64::INFINITY)?;
        Some((pick, place))
    }

    /// Like [`pose_at`], but a body's own sampler has the say in a region.
    fn draw_pose(&self, body: usize, surfaces: &[Surface], point: [f64; 4], how: [bool; 2]) -> (usize, Option<Pose>) {
        if let Some(bin) = self.bin().filter(|_| self.scene.bodies[body].placements.is_none()) {
            return (0, self.pose_in((&surfaces[0], bin), body, point));
        }
        let (index, pose) = pose_at(surfaces, point, how);
        let (Some(sampler), Destination::Region(region)) =
            (&self.scene.bodies[body].placements, surfaces[index].destination)
        else {
            return (index, pose);
        };
        let numbers = [point[1], point[2], point[3], (point[0] * surfaces.len() as f64).fract()];
        let local = sampler.0(&self.scene.regions[region].name, numbers).filter(|it| it.to_matrix().sum().is_finite());
        (index, local.map(|local| surfaces[index].rest(self.snapshot.region_pose(self.scene, region) * local)))
    }

    /// The surfaces that a destination stands for.
    pub fn surfaces(&self, body: usize, destination: Destination) -> Vec<Surface<'a>> {
        let mut destinations = vec![destination];
        if destination == Destination::Aside {
            destinations.extend((0..self.scene.regions.len()).map(Destination::Region));
        }
        // Where the goal wants a body in several regions, only their overlap will do.
        let other_region = |atom| match atom {
            Atom::In { body: own, region } if own == body && destination != Destination::Region(region) => Some(region),
            _ => None,
        };
        let is_final = matches!(destination, Destination::Region(_)) && self.lookahead.is_final;
        let required =
            if is_final { self.world.goal.required().filter_map(other_region).collect() } else { Vec::new() };
        destinations
            .into_iter()
            .filter(|&it| !matches!(it, Destination::Region(region) if self.scene.regions[region].frame == Some(body)))
            .filter_map(|destination| self.surface(body, destination))
            .map(|mut surface| {
                let piers = self.lookahead.also.iter().filter_map(|&atom| Aim::Make(atom, true).destination());
                let tops = piers.filter_map(|pier| self.surface(body, pier)).take(1);
                tops.for_each(|top| surface.span(&top));
                for &region in &required {
                    surface.clip(&self.snapshot.region_pose(self.scene, region), self.scene.regions[region].size);
                }
                if self.sampler.effort > 1 && !matches!(surface.destination, Destination::Pose(_)) {
                    surface.drop = self.drop_onto(body, &surface);
                }
                surface
            })
            .collect()
    }

    fn surface(&self, body: usize, destination: Destination) -> Option<Surface<'a>> {
        Some(Surface::new(self.scene, self.snapshot, body, destination)?.with_way_up(self.way))
    }

    /// The free tops of the stackable bodies, where a body is parked only if the regions will not do.
    fn tops(&self, body: usize) -> Vec<Surface<'a>> {
        let is_free = |&top: &usize| {
            top < self.scene.movable_count && self.scene.bodies[top].is_stackable && self.snapshot.above(top).is_empty()
        };
        // A body that waits for this one to go would only be buried.
        let waits = |top: usize| {
            let mut own = self.lookahead.reserved.iter().filter(|it| it.ground.aim.body() == Some(top));
            own.any(|it| it.blockers().any(|blocker| blocker == body))
        };
        self.world
            .movable
            .ones()
            .filter(|&top| top != body && !waits(top) && !self.lookahead.immovable.contains(&top) && is_free(&top))
            .filter_map(|top| self.surface(body, Destination::Body(top)))
            .collect()
    }

    fn drop_onto(&self, body: usize, surface: &Surface) -> f64 {
        let placed = self.world.placed(body, &surface.pose_at([0.0; 2], 0.0));
        let sunk = self
            .world
            .obstacles
            .near(&placed, &self.world.fixed, 0.0)
            .map(|other| self.world.obstacles.body(other).heights()[1]);
        let rises = sunk.map(|top| top - surface.frame.translation.z + surface.drop / 2.0);
        rises.filter(|&rise| rise <= HIGH_DROP).fold(surface.drop, f64::max)
    }

    /// The ghosts of the bodies that go to the same destination first.
    fn earlier_ghosts(&self) -> BodySet {
        let earlier = self.lookahead.targets.iter().map(|(aim, _)| *aim).take_while(|&aim| aim != self.aim());
        let rivals = earlier.filter(|aim| !self.lookahead.is_due && aim.destination() == self.aim().destination());
        self.world.obstacles.set_of(rivals.filter_map(|aim| self.world.ghost(aim.body()?)))
    }

    /// The aim's planned target, if it has one that is still within reach.
    fn remembered(&mut self, body: usize, surfaces: &[Surface], picks: &[Access]) -> Option<(usize, Access)> {
        let pose = &self
            .planned_pose()
            .filter(|_| !self.sampler.is_retry && (self.lookahead.hint.is_none() || self.lookahead.companions > 0))?;
        // The pose was planned with a drawer, or the body under it, where that may no longer be.
        let mut atoms = self.aim().delivered().into_iter().chain(self.lookahead.also.iter().copied());
        (self.aim().is_delivery() && atoms.all(|atom| self.snapshot.would_hold(self.scene, atom, pose)))
            .then_some(())?;
        let tries = (0..4 * self.sampler.effort)
            .filter_map(|_| self.try_pose(body, surfaces.first()?, (pose, None), picks, f64::INFINITY));
        let mut best: Option<(f64, usize, Access)> = None;
        for (cost, pick, place) in tries {
            if best.as_ref().is_none_or(|(least, ..)| cost < *least) {
                best = Some((cost, pick, place));
            }
            if cost - picks[0].cost < EASY {
                break;
            }
        }
        best.map(|(_, pick, place)| (pick, place))
    }

    fn optimise(
        &mut self,
        body: usize,
        surfaces: &[Surface],
        picks: &[Access],
    ) -> Result<(usize, Access), FailureReason> {
        // Haste must not break up a layout that other bodies share.
        let has_target = self.planned_pose().is_some();
        if has_target && (self.lookahead.keeps_target || self.is_hasty) {
            return Err(FailureReason::PlaceOutOfReach);
        }
        let half = surfaces.first().ok_or(FailureReason::NoRoom)?.half;
        let mut voo =
            self.sampler.voo([half[0] * (surfaces.len() - 1) as f64, half[0], half[1], half[0].min(half[1]) / 4.0]);
        let hint = self.lookahead.hint.map(|hint| hint.place);
        let is_shared = self.lookahead.companions > 0 || self.bin().is_some();
        let is_contested = if self.aim().is_delivery() { is_shared } else { hint.is_none() };
        let draws = DRAWS * (1 + self.lookahead.companions.min(2)) * self.sampler.effort;
        let trail = self.reserved_trail();
        let (mut best, mut best_score, mut cause) = (None, f64::NEG_INFINITY, FailureReason::NoRoom);
        let (mut misses, proposer) = (0, self.proposer);
        // Where bodies share a destination, the room that is left counts for more than the time.
        let mut proposed =
            if is_contested && self.aim().is_delivery() { Vec::new() } else { self.quick_places(body, surfaces) };
        let quick = proposed.len();
        proposed.extend(proposer.map_or(Vec::new(), |it| it.propose_places(self, body, surfaces, picks, &trail)));
        let recalled = proposed.iter().filter(|place| place.precedent.is_some()).count();
        let draws = if recalled > TRIES && !self.aim().is_delivery() { TRIES } else { draws };
        for draw in 0..if self.is_hasty { TRIES + 1 } else { (TRIES + 1) * draws.max(DRAWS) } {
            let is_content = best_score > -EASY
                && (draw >= draws || draw <= quick + proposed.len() - recalled || !is_contested)
                || best.is_some() && !self.lookahead.is_due && draw >= draws;
            if is_content || misses >= DRAWS / 2 * self.sampler.effort || (self.motion.is_halted)() {
                break;
            }
            let point = hint.filter(|_| draw == 0).unwrap_or_else(|| voo.draw());
            let suggested = proposed.get(draw);
            let centres = !(is_contested && self.aim().is_delivery()) && draw <= TRIES;
            let (surface, pose) = suggested.map_or_else(
                || self.draw_pose(body, surfaces, point, [centres, draw >= draws]),
                |it| (it.surface, Some(it.pose)),
            );
            let surface = &surfaces[surface];
            let mut value = f64::NEG_INFINITY;
            if let Some(pose) = pose
                && let preference = self.preference(body, surface, &pose, &trail)
                && preference > best_score + LEAST_GAIN
                && let Some(Appraisal { score, penalty }) = self.appraise(body, surface, &pose)
                && let budget = score + preference + picks[0].cost - best_score
                && picks[0].cost + penalty + LEAST_GAIN < budget
            {
                cause = FailureReason::PlaceOutOfReach;
                misses += usize::from(best.is_some());
                let precedent = suggested.and_then(|place| place.precedent);
                let reached = self.try_pose(body, surface, (&pose, precedent), picks, budget);
                if let Some(proposer) = proposer.filter(|_| suggested.is_some() && precedent.is_none()) {
                    proposer.note_place(reached.is_some());
                }
                if let Some((cost, pick, place)) = reached {
                    let may_be_shut_in = self.aim().is_delivery() && is_contested && self.world.is_on_floor(body);
                    let pocket = if may_be_shut_in && self.is_in_a_pocket(body, &place) { EASY } else { 0.0 };
                    let total = score + preference + picks[0].cost - cost + self.delay(&place.retreat[0]) - pocket;
                    if pocket == 0.0 || total > best_score {
                        (best, best_score) = (Some((pick, place)), total);
                    }
                    // Searching around a troubled pose would only find more of them.
                    value = if total > -EASY { total } else { value };
                }
            }
            if suggested.is_none() {
                voo.observe(point, value);
            }
        }
        best.filter(|_| !self.is_hasty || best_score > -EASY).ok_or(cause)
    }

    /// The cheapest pick and place, below `budget`, that leave the body in the space that it has at `pose`.
    pub fn try_pose(
        &mut self,
        body: usize,
        surface: &Surface,
        (pose, precedent): (&Pose, Option<&Precedent>),
        picks: &[Access],
        budget: f64,
    ) -> Option<(f64, usize, Access)> {
        let affordable = picks.partition_point(|pick| pick.cost < budget);
        let symmetry = surface.symmetry();
        // A ball that was taken from the side may be put down from above, and so may anything that is dropped.
        let (shape, is_dropped) = (&self.scene.bodies[body], self.bin().is_some());
        let may_roll = self.sampler.is_retry && (symmetry == 0.0 && shape.is_ball() || is_dropped && !shape.is_upright);
        let mut proposal = |_| {
            let tag = (self.sampler.rng.random::<f64>().powi(2) * affordable as f64) as usize;
            let (grasp, cost) = (picks[tag].grasp, picks[tag].cost);
            let turn = match symmetry {
                0.0 => {
                    self.facing(surface, pose, precedent) - heading(pose * grasp.inverse() * self.rig.gripper.approach)
                }
                step => step * f64::from(self.sampler.rng.random_range(0..4u8)),
            };
            let mut rotation = yawed(turn) * pose.rotation;
            if may_roll {
                let approach = rotation * grasp.inverse_transform_vector(&self.rig.gripper.approach);
                rotation =
                    rotation_onto(&approach, &-Vector::z()).powf(self.sampler.rng.random::<f64>().sqrt()) * rotation;
            }
            let mut turned = Pose::from_parts(pose.translation, rotation);
            if is_dropped {
                turned.translation.z += shape.heights(pose)[0] - shape.heights(&turned)[0];
            }
            Proposal { pose: turned, grasp, tag, cost, least: cost, precedent }
        };
        let mut proposals: Vec<Proposal> = (0..2 * LANES).map(&mut proposal).collect();
        if let Some(bin) = self.bin() {
            proposals = self.raised(bin, body, proposals);
        }
        let open = self.screen(&proposals);
        let mut reached =
            self.reach(Some(body), open.chunks(LANES).next()?, if self.stays_close() { 3 } else { 1 }, budget);
        reached.retain_mut(|(_, place)| self.bin().is_none_or(|bin| self.can_fall((bin, body), place, pose)));
        reached.retain(|(_, place)| self.onward.is_empty() || self.leads_onward(body, &place.pose));
        reached
            .into_iter()
            .map(|(pick, place)| (picks[pick].cost + place.cost, pick, place))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Grasps with which the robot can hold the body at its destination.
    pub fn grasps_at(&mut self, body: usize, destination: Destination) -> Vec<Pose> {
        // More effort goes into more poses, and not also into each of them.
        let (mut grasps, effort) = (Vec::new(), std::mem::replace(&mut self.sampler.effort, 1));
        for surface in self.surfaces(body, destination) {
            for _ in 0..DRAWS / TRIES * effort {
                let rng = &mut self.sampler.rng;
                let pose = surface.pose_across(rng.random(), FRAC_PI_2 * f64::from(rng.random_range(0..4u8)), false);
                // Over a bin, the gripper has the more room the higher it is.
                let drop = destination.bin(self.scene).and_then(|bin| self.scene.regions[bin].drop);
                let rise = drop.map_or(0.0, |drop| drop.min(self.rig.range.radius) * rng.random::<f64>());
                if let Some(pose) = pose.map(|pose| Pose::translation(0.0, 0.0, rise) * pose).filter(|pose| {
                    grasps.len() < 4 * LANES
                        && !(self.motion.is_halted)()
                        && self.appraise(body, &surface, pose).is_some()
                }) {
                    grasps.extend(self.picks(body, &pose, None).into_iter().flatten().map(|pick| pick.grasp));
                }
            }
        }
        self.sampler.effort = effort;
        grasps.retain(|grasp| self.closes_evenly(body, grasp, self.opening));
        grasps
    }

    /// A likely heading for the tool at a placement: away from a fixed robot, or square to the surface.
    fn facing(&mut self, surface: &Surface, pose: &Pose, precedent: Option<&Precedent>) -> f64 {
        let (rig, rng) = (self.rig, &mut self.sampler.rng);
        if let Some(precedent) = precedent {
            let tool = rig.kinematics().mount() * precedent.tool();
            return heading(tool * rig.gripper.approach) + rng.random_range(-0.3..0.3);
        }
        let spread = if rig.kinematics().is_mobile() { TAU / 2.0 } else { 2.0 * rng.random::<f64>().powi(2) + 0.01 };
        let outward = heading(pose.translation.vector - rig.range.root) + rng.random_range(-spread..spread);
        let sides = heading(surface.frame * Vector::x());
        if rng.random() { outward } else { sides + ((outward - sides) / FRAC_PI_2).round() * FRAC_PI_2 }
    }
}

/// The index of a surface, and the pose on it, that a point of the unit cube stands for. A lone body stands best in the
/// middle of another, and no further over its edges than need be, which `centres` asks for.
pub fn pose_at(
    surfaces: &[Surface],
    [choice, across, along, turn]: [f64; 4],
    [centres, strays]: [bool; 2],
) -> (usize, Option<Pose>) {
    let index = ((choice * surfaces.len() as f64) as usize).min(surfaces.len() - 1);
    let yaw = if turn < SQUARE_SHARE {
        (4.0 * turn / SQUARE_SHARE).floor() * FRAC_PI_2
    } else {
        TAU * turn / (1.0 - SQUARE_SHARE)
    };
    let surface = &surfaces[index];
    match surface.destination {
        Destination::Body(_) if centres => (index, Some(surface.centred(surface.least_overhang(yaw)))),
        _ => (index, surface.pose_across([across, along], yaw, strays)),
    }
}
