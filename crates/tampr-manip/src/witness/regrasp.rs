//! Reasons back from the destination, for a body whose usual grasps cannot put it there.

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;
use tampr_robot::math::{LANES, Pose};

use super::access::Candidate;
use super::{Destination, Finder, Snag, Task, Witness};

/// How many poses at the destination are asked for their grasps, at the least effort.
const ENDINGS: usize = 8;

impl Finder<'_> {
    /// A witness for the delivery with a grasp that suits its destination. If the body cannot be taken that way where
    /// it is, the witness only puts it down where it can.
    pub(crate) fn find_backwards(&mut self) -> Result<Witness, Snag> {
        let Task::Put(body, destination) = self.task else { return Err(Snag::PlaceOutOfReach) };
        let grasps = self.grasps_at(body, destination);
        if grasps.is_empty() {
            return Err(Snag::PlaceOutOfReach);
        }
        self.onward = grasps;
        if self.moment.held_body() != Some(body) && self.leads_onward(body, &self.moment.poses[body]) {
            self.outlook.grasps = std::mem::take(&mut self.onward);
            return self.find(None);
        }
        self.task = Task::Put(body, Destination::Aside);
        self.outlook.grasps.clear();
        Ok(Witness { onward: self.onward.clone(), ..self.find(None)? })
    }

    /// Grasps with which the robot can hold the body at its destination.
    fn grasps_at(&mut self, body: usize, destination: Destination) -> Vec<Pose> {
        // More effort goes into more poses, and not also into each of them.
        let (mut grasps, effort) = (Vec::new(), std::mem::replace(&mut self.sampler.effort, 1));
        for surface in self.surfaces(body, destination) {
            for _ in 0..ENDINGS * effort {
                let rng = &mut self.sampler.rng;
                let pose = surface.pose_across(rng.random(), FRAC_PI_2 * f64::from(rng.random_range(0..4u8)), false);
                if let Some(pose) = pose.filter(|pose| {
                    grasps.len() < 4 * LANES
                        && !(self.motion.is_halted)()
                        && self.appraise(body, &surface, pose).is_some()
                }) {
                    grasps.extend(self.picks(body, &pose, None).into_iter().flatten().map(|pick| pick.grasp));
                }
            }
        }
        self.sampler.effort = effort;
        grasps
    }

    /// Whether the body can be picked up at this pose with one of the grasps that it needs next.
    pub(super) fn leads_onward(&mut self, body: usize, &pose: &Pose) -> bool {
        let candidates: Vec<Candidate> = self.onward.iter().map(|&grasp| Candidate::new(pose, grasp)).collect();
        self.screen_against(body, &candidates)
            .chunks(LANES)
            .any(|chunk| !self.reach(Some(body), chunk, 1, f64::INFINITY).is_empty())
    }
}
