//! Chooses where a body is let go in a bin: where it lands lowest, and from as low as the gripper can get.
//!
//! What has been dropped may have rolled. So from then on, the gripper and its load stay above the top of the pile.

use tampr_collision::Placed;
use tampr_plan::{BIN_BOTTOM, bins_around};
use tampr_robot::math::{ALL_LANES, LANES, Pose, Vector, pose_lanes};
use tampr_scene::Atom;

use super::surface::{DROP, GAP};
use super::{Access, Context, EASY, Proposal, SQUARE_SHARE, Surface, pose_at};

/// The worth of landing one body's height lower, and of the middle of a bin over its side.
const DEPTH: f64 = 0.6 * EASY;
const MIDDLE: f64 = 0.25 * EASY;
/// Depth counts up to this many bodies' heights, so that it never outweighs having a body in the way.
const DEEPEST: f64 = 5.0;

impl Context<'_> {
    /// The bin that the aim's body is to go into.
    pub(super) fn bin(&self) -> Option<usize> {
        self.aim().destination()?.bin(self.scene)
    }

    /// The space that the bodies in that bin may be in, if any has been dropped.
    pub(super) fn pile(&self, body: usize) -> Option<Placed> {
        let bin = self.bin().filter(|&bin| self.snapshot.is_disturbed(self.scene, bin))?;
        let (region, height) = (&self.scene.regions[bin], self.snapshot.pile_height(self.scene, bin, body));
        Some(region.slab(&(region.local * Pose::translation(0.0, 0.0, height / 2.0)), height))
    }

    /// The pose that a point of the unit cube stands for, just above where the body would land. Bodies that share a bin
    /// mostly go into the cells of a grid, so that they make level layers and not a tower.
    pub(super) fn pose_in(&self, (surface, bin): (&Surface, usize), body: usize, point: [f64; 4]) -> Option<Pose> {
        let is_shared = self.lookahead.companions > 0 || self.snapshot.pile(self.scene, bin).next().is_some();
        let pose = if is_shared && point[3] < SQUARE_SHARE {
            let yaw = surface.least_overhang(0.0);
            let cell = |axis: usize| {
                let [low, high] = surface.footprint(yaw)[axis];
                let count = ((2.0 * surface.half[axis] - GAP) / (high - low + 1.3 * GAP)).floor();
                if count < 2.0 { 0.5 } else { (point[axis + 1] * count).floor().min(count - 1.0) / (count - 1.0) }
            };
            surface.pose_across([0, 1].map(cell), yaw, false)?
        } else {
            pose_at(std::slice::from_ref(surface), point, [false; 2]).1?
        };
        // If it cannot land on what is there, that is in its way.
        self.landed(bin, body, &pose).or(Some(pose))
    }

    fn landed(&self, bin: usize, body: usize, pose: &Pose) -> Option<Pose> {
        let top = self.snapshot.pile_height(self.scene, bin, body);
        let is_clear = |&rise: &f64| {
            let placed = self.world.placed(body, &raised_by(rise + 1.1 * GAP, pose));
            self.world.obstacles.near(&placed, &self.motion.checker.solid, GAP).next().is_none()
        };
        let rise = (0..=4).map(|step| top + BIN_BOTTOM * f64::from(step) / 4.0).find(is_clear)?;
        Some(raised_by(DROP, &self.snapshot.landing(self.scene, body, &raised_by(rise, pose), bin)?))
    }

    /// What such a pose is worth: the more, the further it is below the top of the pile, and from the walls.
    pub(super) fn worth_in(&self, (surface, bin): (&Surface, usize), body: usize, pose: &Pose) -> f64 {
        let (shape, local) = (&self.scene.bodies[body], surface.frame.inv_mul(pose));
        let ([bottom, top], middle) = (shape.heights(&local), shape.middle(&local));
        let depth = (self.snapshot.pile_height(self.scene, bin, body) - bottom) / (top - bottom);
        let outward = (middle.x / surface.half[0]).abs().max((middle.y / surface.half[1]).abs());
        DEPTH * depth.clamp(0.0, DEEPEST) - MIDDLE * outward
    }

    /// The same proposals, each raised over the aim's bin until the gripper has room. The higher, the more one costs.
    pub(super) fn raised<'c>(&mut self, bin: usize, body: usize, proposals: Vec<Proposal<'c>>) -> Vec<Proposal<'c>> {
        let (region, tool, pile) = (&self.scene.regions[bin], &self.rig.tool, self.pile(body));
        let inside = self.world.obstacles.set_of(self.snapshot.pile(self.scene, bin));
        let highest = region.local.translation.z + region.drop.unwrap_or(0.0).min(2.0 * self.rig.range.radius);
        let share = |lane: usize| (lane as f64 / (LANES - 1) as f64).powi(2);
        self.motion.checker.load = None;
        let raise = |proposal: Proposal<'c>| {
            let bottom = self.scene.bodies[body].heights(&proposal.pose)[0];
            let least = pile.as_ref().map_or(0.0, |pile| (pile.heights()[1] + DROP - bottom).max(0.0));
            let most = self.rig.range.height.map_or(highest - bottom, |_| 0.0).max(least);
            let pose = |lane: usize| raised_by(least + (most - least) * share(lane), &proposal.pose);
            let frames = pose_lanes(|lane| pose(lane) * proposal.grasp.inverse() * tool.offset.inverse());
            let free = self.motion.keeping(GAP / self.sampler.effort as f64, |motion| {
                let contacts = motion.checker.frame_contacts(tool.frame, &frames, ALL_LANES);
                let touched = contacts.touched.iter().filter(|(other, _)| inside.contains(*other));
                let free = touched.fold(contacts.free, |free, (_, lanes)| free & !lanes);
                pile.as_ref().map_or(free, |pile| free & motion.checker.links_clear_of(pile))
            });
            let lane = (free != 0).then(|| free.trailing_zeros() as usize)?;
            Some(Proposal { pose: pose(lane), cost: proposal.cost + EASY / 2.0 * share(lane).sqrt(), ..proposal })
        };
        proposals.into_iter().filter_map(raise).collect()
    }

    /// Whether a body that is let go at an access can fall into a bin, down to the height of `lowest`. A lid that would
    /// stop it becomes one of the access's blockers, and so does a body in the bin that still has to come out.
    pub(super) fn can_fall(&mut self, (bin, body): (usize, usize), access: &mut Access, lowest: &Pose) -> bool {
        let [from, to] = [&access.pose, lowest].map(|pose| self.scene.bodies[body].heights(pose));
        let (count, pose) = ((2.0 * (from[0] - to[0]) / (from[1] - from[0])).ceil().max(1.0), access.pose);
        let lowered = |step: u32| raised_by((to[0] - from[0]) * f64::from(step) / count, &pose);
        self.motion.checker.load = None;
        self.target(access.retreat[0].clone());
        let (checker, mut blockers) = (&self.motion.checker, Vec::new());
        for placed in (0..=count as u32).map(|step| self.world.placed(body, &lowered(step))) {
            let near = |among| self.world.obstacles.near(&placed, among, 0.0);
            if near(&checker.solid).next().is_some() || checker.links_clear_of(&placed) & 1 == 0 {
                return false;
            }
            blockers.extend(near(&checker.soft));
        }
        let suits = self.suits_destination(body, &if blockers.is_empty() { pose } else { lowered(count as u32) });
        if self.snapshot.fall(self.scene, body, &pose).is_some() {
            let loose = self.snapshot.pile(self.scene, bin).filter(|&it| checker.soft.contains(it));
            blockers.extend(loose.filter(|&it| self.is_still_wanted(it)));
        }
        for blocker in blockers.into_iter().filter(|&it| checker.soft.contains(it)) {
            if !access.blockers.contains(&blocker) {
                access.blockers.push(blocker);
                access.cost += self.penalty([blocker]);
            }
        }
        suits
    }

    /// Whether a part of the goal that is about this body alone is still false.
    fn is_still_wanted(&self, body: usize) -> bool {
        self.world.goal.conjuncts().into_iter().any(|part| {
            part.literals().iter().all(|(atom, _)| atom.subject() == Some(body))
                && !self.snapshot.satisfies(self.scene, part)
        })
    }

    /// Whether a body that is parked at a pose would be in a bin that something is dropped into, now or later.
    pub(super) fn would_be_lost(&self, body: usize, pose: &Pose) -> bool {
        let (scene, state) = (self.scene, self.snapshot);
        let is_to_be_filled = |bin: usize| {
            let is_open =
                |atom: Atom| matches!(atom, Atom::In { region, .. } if region == bin) && !state.holds(scene, atom);
            self.world.literals.iter().any(|&(atom, wanted)| wanted && is_open(atom))
        };
        bins_around(scene, body, pose).any(|bin| {
            state.landing(scene, body, pose, bin).is_some() && (state.is_disturbed(scene, bin) || is_to_be_filled(bin))
        })
    }
}

fn raised_by(rise: f64, pose: &Pose) -> Pose {
    Pose::from(Vector::z() * rise) * pose
}
