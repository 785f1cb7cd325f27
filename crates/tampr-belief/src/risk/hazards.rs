//! The chance of each kind of hazard, for one body and one sweep.

use tampr_collision::Placed;
use tampr_robot::math::Pose;

use super::sweep::Sweep;
use super::{Assessor, Hazard, Remedy, poses};
use crate::belief::{Fix, Gaussian, LEAST_RATE, Particles};

/// The chances whose contours are tested, from the widest contour inward. The first one leaves room for a few hazards.
const CONTOURS: [f64; 8] = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 0.25, 0.5];
/// A body that has been missed so often that the chance of that is below this is taken to be out of sight.
const LEAST_PATIENCE: f64 = 1e-3;
/// A slide with a greater chance than this is probable.
const PROBABLE: f64 = 0.2;
/// A hidden body may be this far from the nearest of its particles, in metres.
const PARTICLE_GAP: f64 = 0.005;
/// A body whose top is no further than this above the load's bottom is under the load, and not beside it.
const BENEATH: f64 = 0.005;
/// A body that is no further than this from the robot is pressed against it, in metres.
const GRAZE: f64 = 0.0015;
/// The shares of a slide that are tried, until the body is not pressed against the robot.
const SLIDE_SHARES: [f64; 4] = [1.0, 0.8, 0.6, 0.4];

impl Assessor<'_> {
    /// How far from a body at `pose` any point of it may be, in the poses that are tested.
    pub(super) fn reach(&self, body: usize, pose: &Pose, fix: &Fix) -> f64 {
        let slide = poses::slide_range(self.model, fix.unseen_motions);
        self.error_bound(body, pose, fix) + slide
    }

    /// The same, if it has not been slid unseen.
    pub(super) fn error_bound(&self, body: usize, pose: &Pose, fix: &Fix) -> f64 {
        let radius = self.setting.diameter(body) / 2.0;
        let bound = |(weight, gaussian): (f64, Gaussian)| {
            let (level, [position, yaw]) = (poses::level(CONTOURS[0] / weight)?, gaussian.deviations(self.model));
            let shift = (self.setting.centre(body, &gaussian.mean) - self.setting.centre(body, pose)).norm();
            let turn = (gaussian.mean.rotation.angle_to(&pose.rotation) + level * yaw).min(2.0);
            Some(shift + level * position + turn * radius)
        };
        fix.cases(self.model).into_iter().filter_map(bound).fold(0.0, f64::max)
    }

    /// The chance that is left outside the widest contour of a body's pose on which nothing `collides`.
    fn chance_outside(&self, body: usize, fix: &Fix, mut collides: impl FnMut(&[Pose]) -> bool) -> f64 {
        let chance = |(weight, gaussian): (f64, Gaussian)| {
            let centre = self.setting.centre(body, &gaussian.mean);
            let deviations = gaussian.deviations(self.model);
            let is_clear = |&chance: &f64| {
                let contour = |level| poses::contour(&gaussian.mean, centre, deviations.map(|it| it * level));
                deviations == [0.0; 2] || poses::level(chance / weight).is_none_or(|level| !collides(&contour(level)))
            };
            let chance = CONTOURS.into_iter().find(is_clear).unwrap_or(weight);
            // Every body has some chance of being anywhere. What is outside the widest contour is not counted.
            if chance == CONTOURS[0] { 0.0 } else { chance.min(weight) }
        };
        fix.cases(self.model).into_iter().map(chance).sum()
    }

    /// The hazard that a body is off its estimate. A contact tool that ends at `pushed_by` slides the body to its face.
    pub(super) fn off_estimate(
        &self,
        sweep: &Sweep,
        body: usize,
        fix: &Fix,
        pushed_by: Option<Pose>,
    ) -> Option<Hazard> {
        let mut widest = Vec::new();
        let chance = self.chance_outside(body, fix, |poses| {
            let pushed = |pose: &Pose| pushed_by.and_then(|tool| self.setting.closed_on(body, pose, &tool));
            let fog: Vec<(usize, Pose)> = poses.iter().map(|pose| (body, pushed(pose).unwrap_or(*pose))).collect();
            // The body is not inside the robot, so such poses are ruled out already.
            let is_possible = |index: usize| !self.is_near_robot(body, &fog[index].1, 0.0);
            let collides = sweep.touched(&fog, 0.0).ones().any(is_possible);
            if collides && widest.is_empty() {
                widest = poses.to_vec();
            }
            collides
        });
        (chance > 0.0).then(|| Hazard { body, chance, remedy: self.remedy(body, fix), poses: widest })
    }

    fn is_near_robot(&self, body: usize, pose: &Pose, distance: f64) -> bool {
        let placed = self.setting.placed(body, pose);
        self.view.robot.iter().any(|shape| shape.is_within(&placed, distance))
    }

    /// What would make a located body's pose more precise.
    pub(super) fn remedy(&self, body: usize, fix: &Fix) -> Remedy {
        let estimate = fix.estimate(self.model);
        let is_in_sight = fix.is_fresh() || self.is_in_sight(body, &estimate.mean);
        if is_in_sight && self.miss_rate().powi(fix.unseen_observations) >= LEAST_PATIENCE * self.miss_rate() {
            Remedy::Average(estimate.deviations(self.model)[0])
        } else {
            Remedy::Look
        }
    }

    /// The hazard that a body has been slid since it was last seen.
    pub(super) fn slid_unseen(&self, sweep: &Sweep, body: usize, pose: &Pose, fix: &Fix) -> Hazard {
        let slides = self.stopped_short(body, pose, poses::slides(self.model, pose, fix.unseen_motions, fix.doubt));
        let fog: Vec<(usize, Pose)> = slides.iter().map(|(pose, _)| (body, *pose)).collect();
        let touched = sweep.touched(&fog, 0.0);
        let weigh = |index: usize| {
            let (pose, chance) = &slides[index];
            match self.layout.has_room(body, pose, &[]).then(|| self.is_in_sight(body, pose)) {
                None => [0.0; 2],
                Some(true) => [chance * self.miss_rate().powi(fix.unseen_observations), 0.0],
                Some(false) => [0.0, *chance],
            }
        };
        let add = |sums: [f64; 2], terms: [f64; 2]| [sums[0] + terms[0], sums[1] + terms[1]];
        // If the body has probably been slid, the poses that are not ruled out share all of that chance.
        let slid = if fix.doubt > PROBABLE { (0..slides.len()).flat_map(weigh).sum() } else { fix.doubt };
        let total = (1.0 - fix.doubt + slid).max(f64::MIN_POSITIVE);
        let [in_sight, out_of_sight] = touched.ones().map(weigh).fold([0.0; 2], add).map(|sum| sum / total);
        // One detection, of the body where it was or of the body in the way, settles the matter.
        let may_be_seen = in_sight > out_of_sight.max(CONTOURS[0]) || self.remedy(body, fix) != Remedy::Look;
        let remedy = if may_be_seen { Remedy::Watch } else { Remedy::Look };
        let poses = slides.into_iter().map(|(pose, _)| pose).collect();
        Hazard { body, chance: in_sight + out_of_sight, remedy, poses }
    }

    /// Shortens the slides that the robot is in the way of. They stop a little short of it: a body that is pressed
    /// against the robot is grazed by any motion, and a straight retreat takes care of that.
    fn stopped_short(&self, body: usize, from: &Pose, mut blocked: Vec<(Pose, f64)>) -> Vec<(Pose, f64)> {
        let (robot, mut slides) = (self.sweep(&self.now.exit[..1]), Vec::new());
        for share in SLIDE_SHARES {
            let shortened = |to: &Pose| Pose::from((to.translation.vector - from.translation.vector) * share) * from;
            let fog: Vec<(usize, Pose)> = blocked.iter().map(|(to, _)| (body, shortened(to))).collect();
            let touched = robot.touched(&fog, GRAZE);
            slides.extend(touched.zeroes().map(|index| (fog[index].1, blocked[index].1)));
            blocked = touched.ones().map(|index| blocked[index]).collect();
        }
        slides
    }

    /// The chance that a load meets a body because it is not quite where `grasp` says.
    pub(super) fn load_chance(&self, sweep: &Sweep, body: usize, fix: &Fix, grasp: Pose) -> f64 {
        let pose = fix.estimate(self.model).mean;
        let (tool, error) = (pose * grasp.inverse(), self.error_bound(body, &pose, fix));
        if error == 0.0 {
            return 0.0;
        }
        let checker = self.layout.checker(0.0);
        let (obstacles, mut encounters) = (checker.obstacles(), Vec::new());
        for tool in sweep.tool_poses(self.setting.diameter(body)) {
            let load = self.setting.placed(body, &(tool * grasp));
            let is_beside = |other: &&Placed| other.heights()[1] > load.heights()[0] + BENEATH;
            let others = obstacles.around(&load, &checker.solid, error).filter(|&other| other != body);
            let near = others.map(|it| obstacles.body(it)).filter(is_beside).filter(|it| load.is_within(it, error));
            encounters.extend(near.map(|other| (tool, other)));
        }
        if encounters.is_empty() {
            return 0.0;
        }
        self.chance_outside(body, fix, |poses| {
            // The body was not inside another when it was taken, and the gripper has centred it since.
            let possible = poses.iter().filter_map(|pose| self.setting.closed_on(body, pose, &tool));
            possible.map(|pose| tool.inv_mul(&pose)).any(|grasp| {
                encounters.iter().any(|(tool, other)| self.setting.placed(body, &(tool * grasp)).is_within(other, 0.0))
            })
        })
    }

    /// For each hidden body, the weight of the particles that a sweep comes near.
    pub(super) fn at_particles(&self, sweep: &Sweep) -> Vec<Hazard> {
        let hazard = |(body, particles): (usize, &Particles)| {
            let least = CONTOURS[0] / particles.all.len() as f64;
            let heavy: Vec<_> = particles.all.iter().filter(|it| it.weight > least).collect();
            let fog: Vec<(usize, Pose)> = heavy.iter().map(|it| (body, it.pose)).collect();
            // The gap would put a particle that is beside the robot in the way of any motion, even one away from it.
            let is_hit = |&index: &usize| {
                !self.is_near_robot(body, &fog[index].1, PARTICLE_GAP)
                    || !sweep.touched(&fog[index..=index], 0.0).is_clear()
            };
            let touched: Vec<_> = sweep.touched(&fog, PARTICLE_GAP).ones().filter(is_hit).map(|it| heavy[it]).collect();
            let chance: f64 = touched.iter().map(|it| it.weight).sum();
            let in_sight: f64 = touched.iter().filter(|it| self.is_in_sight(body, &it.pose)).map(|it| it.weight).sum();
            let remedy = if in_sight > chance / 2.0 { Remedy::Watch } else { Remedy::None };
            Hazard { body, chance, remedy, poses: touched.iter().map(|it| it.pose).collect() }
        };
        self.belief.hidden().filter(|&(body, _)| self.now.poses[body].is_none()).map(hazard).collect()
    }

    fn is_in_sight(&self, body: usize, pose: &Pose) -> bool {
        self.view.sees(&self.layout, body, self.setting.centre(body, pose))
    }

    fn miss_rate(&self) -> f64 {
        self.model.miss_rate.max(LEAST_RATE)
    }
}
