//! Chooses where a body is let go over a bin: as low as the gripper can get, and where the pile is lowest.
//!
//! What is in a bin may have rolled, so the gripper and its load stay above the top of the pile everywhere.

use tampr_collision::Placed;
use tampr_plan::BIN_BOTTOM;
use tampr_robot::math::{ALL_LANES, LANES, Pose, Vector, pose_lanes};

use super::surface::GAP;
use super::{Access, Context, EASY, Proposal, Surface};

impl Context<'_> {
    /// The bin that the aim's body is to go into.
    pub(super) fn bin(&self) -> Option<usize> {
        self.aim().destination()?.bin(self.scene)
    }

    /// The space that the bodies in that bin may be in, if there are any.
    pub(super) fn pile(&self, body: usize) -> Option<Placed> {
        let bin = self.bin()?;
        let (region, height) = (&self.scene.regions[bin], self.snapshot.pile_height(self.scene, bin, body));
        (height > 0.0).then(|| region.slab(&(region.local * Pose::translation(0.0, 0.0, height / 2.0)), height))
    }

    /// The same pose over a bin, or a slightly higher one if the bottom is not flat there.
    pub(super) fn over_the_bottom(&self, body: usize, pose: &Pose) -> Option<Pose> {
        let raised = |rise: f64| Pose::translation(0.0, 0.0, rise) * pose;
        let is_clear = |&rise: &f64| {
            let placed = self.world.placed(body, &raised(rise + 1.1 * GAP));
            self.world.obstacles.near(&placed, &self.motion.checker.solid, GAP).next().is_none()
        };
        (0..=4).map(|step| BIN_BOTTOM * f64::from(step) / 4.0).find(is_clear).map(raised)
    }

    /// What a pose over a bin costs: the more, the higher the body lands, and the nearer it is to a wall.
    pub(super) fn heaping(&self, body: usize, (surface, bin): (&Surface, usize), pose: &Pose) -> f64 {
        let (shape, landed) = (&self.scene.bodies[body], self.snapshot.landing(self.scene, body, pose, bin));
        let local = surface.frame.inv_mul(&landed.unwrap_or(*pose));
        let (height, middle) = (shape.heights(&local)[0].max(0.0), shape.middle(&local));
        let outward = (middle.x / surface.half[0]).abs().max((middle.y / surface.half[1]).abs());
        EASY * (0.6 * height / (height + shape.size().min() / 2.0) + 0.25 * outward)
    }

    /// The same proposal, raised over the aim's bin until the gripper has room. The higher it is, the more it costs.
    pub(super) fn raised<'c>(
        &mut self,
        body: usize,
        proposal: Proposal<'c>,
        pile: Option<&Placed>,
    ) -> Option<Proposal<'c>> {
        let (region, tool) = (&self.scene.regions[self.bin()?], &self.rig.tool);
        let height = self.scene.bodies[body].heights(&proposal.pose)[0] - region.local.translation.z;
        let room = self.rig.range.height.map_or(region.drop? - height, |_| 0.0).max(0.0);
        let share = |lane: usize| (lane as f64 / (LANES - 1) as f64).powf(1.5);
        let rise = |lane: usize| Pose::from(Vector::z() * room * share(lane));
        let frames = pose_lanes(|lane| rise(lane) * proposal.tool() * tool.offset.inverse());
        self.motion.checker.load = None;
        let free = self.motion.keeping(GAP / self.sampler.effort as f64, |motion| {
            let free = motion.checker.frame_contacts(tool.frame, &frames, ALL_LANES).free;
            pile.map_or(free, |pile| free & motion.checker.links_clear_of(pile))
        });
        let lane = (free != 0).then(|| free.trailing_zeros() as usize)?;
        Some(Proposal { pose: rise(lane) * proposal.pose, cost: proposal.cost + EASY / 2.0 * share(lane), ..proposal })
    }

    /// Whether a body that is let go at an access can fall into the aim's bin, down to the height of `lowest`. A lid that
    /// would stop it becomes one of the access's blockers.
    pub(super) fn can_fall(&self, body: usize, access: &mut Access, lowest: &Pose) -> bool {
        let (shape, checker) = (&self.scene.bodies[body], &self.motion.checker);
        let [from, to] = [&access.pose, lowest].map(|pose| shape.heights(pose));
        let count = (2.0 * (from[0] - to[0]) / (from[1] - from[0])).ceil().max(1.0);
        let lowered =
            |step: u32| Pose::translation(0.0, 0.0, (to[0] - from[0]) * f64::from(step) / count) * access.pose;
        for placed in (0..=count as u32).map(|step| self.world.placed(body, &lowered(step))) {
            if self.world.obstacles.near(&placed, &checker.solid, 0.0).next().is_some() {
                return false;
            }
            for lid in self.world.obstacles.near(&placed, &checker.soft, 0.0) {
                if !access.blockers.contains(&lid) {
                    access.blockers.push(lid);
                    access.cost += self.penalty([lid]);
                }
            }
        }
        self.suits_destination(body, &lowered(if access.blockers.is_empty() { 0 } else { count as u32 }))
    }
}
