//! Makes an old witness do for a world that has changed a little. Its grasp and its placement stay, and the robot's
//! configurations follow the body.

use std::f64::consts::FRAC_PI_2;

use tampr_motion::{MotionPlanner, Target};
use tampr_robot::math::{Pose, first_lanes};
use tampr_robot::{Config, config_lanes};

use super::access::Candidate;
use super::surface::yawed;
use super::{Finder, Passage, Snag, Task, Witness};
use crate::rules::grip;

/// A pick that is due is aimed again once its body has moved this far, in metres or radians.
const DUE_TOLERANCE: f64 = 1e-4;

impl Finder<'_> {
    /// A complete witness with nothing in its way: `old` if that can be adjusted, or else a new one. One that is not
    /// the next to be carried out need only be near enough to grasp, since it will be adapted again.
    pub(crate) fn adapt(&mut self, old: &Witness, is_next: bool) -> Result<Witness, Snag> {
        self.harden();
        let witness = self.adjust(old, is_next).map_or_else(|| self.find(Some(old)), Ok)?;
        // A drive already has its route.
        if witness.task.body().is_none() && witness.place.is_none() { Ok(witness) } else { self.complete(witness) }
    }

    /// The witness of a task that only takes the robot to `end`.
    pub(crate) fn drive_to(&mut self, end: &Config) -> Option<Witness> {
        let grasp = self.moment.held.map(|(_, grasp)| grasp);
        self.is_open(None, &Pose::identity(), std::slice::from_ref(end)).then_some(())?;
        let (route, _) = self.route(self.moment.standoff(), &[Target { config: end.clone(), toll: 0.0 }], grasp)?;
        Some(Witness { carry: Some(route), ..Witness::new(self.task, grasp.unwrap_or_default()) })
    }

    fn adjust(&mut self, old: &Witness, is_next: bool) -> Option<Witness> {
        let mut new = Witness { approach: None, carry: None, ..old.clone() };
        let held = self.moment.held;
        let Some(body) = self.task.body() else {
            new.grasp = held.map(|(_, grasp)| grasp).unwrap_or_default();
            return match (&old.place, self.task) {
                (_, Task::Act(_) | Task::Vacate(_)) => None,
                (Some(place), _) => self.is_open(None, &new.grasp, place.path()).then_some(new),
                (None, _) => self.drive_to(old.carry.as_ref()?.path().last()?),
            };
        };
        match held {
            Some((_, grasp)) => (new.grasp, new.pick) = (grasp, None),
            None => {
                let (grasp, pick) = self.aim(body, &old.grasp, old.pick.as_ref()?, is_next)?;
                (new.grasp, new.pick) = (grasp, Some(pick));
            }
        }
        if let Some(place) = &old.place {
            let pose = self.scene.rig.tool_pose(&place.path()[0]) * new.grasp;
            let placed = self.world.placed(body, &pose);
            let suits = self.suits_destination(body, &pose) && !self.is_unwise(&placed);
            (suits && self.is_open(Some(body), &new.grasp, place.path())).then_some(())?;
            new.target = Some((pose, placed));
        }
        Some(new)
    }

    /// The grasp and the leg of an old pick, for the body where it is now.
    fn aim(&mut self, body: usize, grasp: &Pose, pick: &Passage, is_next: bool) -> Option<(Pose, Passage)> {
        let (rig, pose, config) = (&self.scene.rig, self.moment.poses[body], &pick.path()[0]);
        let (tool, shape) = (rig.tool_pose(config), &self.scene.bodies[body]);
        let holds = |grasp: &Pose| grip(&rig.gripper, shape, &grasp.inverse()).is_ok();
        let (then, unaimed) = (tool * grasp, tool.inv_mul(&pose));
        let drift = (then.translation.vector - pose.translation.vector).norm() + then.rotation.angle_to(&pose.rotation);
        if (!is_next || drift <= DUE_TOLERANCE) && holds(&unaimed) && self.is_open(Some(body), &unaimed, pick.path()) {
            return Some((*grasp, pick.clone()));
        }

        // A round or a square body may be seen turned, and yet fill the same space. The tool then turns least.
        let turned = |quarters: u8| yawed(FRAC_PI_2 * f64::from(quarters)) * pose.rotation;
        let is_round = holds(&(grasp * (then.rotation.inverse() * yawed(1.0) * then.rotation)));
        let mut rotations: Vec<_> = (0..4).map(turned).chain(is_round.then_some(then.rotation)).collect();
        rotations.sort_by(|a, b| a.angle_to(&then.rotation).total_cmp(&b.angle_to(&then.rotation)));
        let grasps = rotations.into_iter().map(|rotation| grasp * (rotation.inverse() * pose.rotation));
        let grasp = grasps.chain([*grasp]).find(holds)?;
        let access = self.lead_out(Some(body), &Candidate::new(pose, grasp), config)?;
        Some((grasp, self.passage(Some(body), &access)))
    }

    /// Whether a leg is clear, with the body and without it, and its outer end keeps the clearance.
    fn is_open(&mut self, body: Option<usize>, grasp: &Pose, leg: &[Config]) -> bool {
        let placed = body.map(|body| self.world.placed(body, &(self.scene.rig.tool_pose(&leg[0]) * grasp)));
        let (configs, last) = (config_lanes(|lane| leg[lane.min(leg.len() - 1)].clone()), leg.len() - 1);
        let is_free = |motion: &mut MotionPlanner, lanes| {
            motion.checker.contacts(&configs, lanes).free == lanes
                && placed.iter().all(|placed| motion.checker.links_clear_of(placed) == lanes)
        };
        self.motion.checker.load = self.load(body, grasp);
        is_free(&mut self.motion, first_lanes(leg.len()))
            && self.motion.keeping(self.world.required_clearance(), |motion| is_free(motion, 1 << last))
    }
}
