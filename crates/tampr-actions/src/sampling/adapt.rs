//! Makes the parts of an old candidate do for a world that has changed a little. Its grasp and its placement stay, and the
//! robot's configurations follow the body.

use std::f64::consts::FRAC_PI_2;

use ordered_float::OrderedFloat;
use tampr_motion::{MotionPlanner, Target};
use tampr_robot::math::{Pose, first_lanes};
use tampr_robot::{Config, config_lanes};

use super::{Context, Proposal, yawed};
use crate::{Candidate, Ending, Motion, Phase, SweptPath};

/// A pick that is due is aimed again once its body has moved this far, in metres or radians.
const DUE_TOLERANCE: f64 = 1e-4;

impl Context<'_> {
    /// An old candidate that picks a body up, puts it down or both, with the body where it is now. If it is not due, its
    /// grasp need only be near enough.
    pub fn adapt_handling(&mut self, body: usize, old: &Candidate, is_due: bool) -> Option<Candidate> {
        let (mut new, before) = (old.clone(), self.opening);
        new.forget_routes(|_| true);
        if let Some((_, grasp)) = self.snapshot.held() {
            new.phases.drain(..std::mem::take(&mut new.fetch_count));
            new.grasp = grasp;
        } else if new.fetch_count == 0 {
            return None;
        }
        let is_open = new.phases.iter_mut().try_for_each(|phase| {
            self.use_opening(self.rig.opening_around(phase.opening.value));
            let retreat = phase.retreat.as_mut().filter(|_| phase.approach.is_none())?;
            if phase.ending != Ending::Release {
                (new.grasp, *retreat) = self.aim_again(body, &old.grasp, retreat, is_due)?;
                return Some(());
            }
            let pose = self.rig.tool_pose(&retreat.path()[0]) * new.grasp;
            let placed = self.world.placed(body, &pose);
            let suits = self.suits_destination(body, &pose) && !self.is_unwise(&placed);
            new.target = Some((pose, placed));
            (suits && self.is_open(Some(body), &new.grasp, retreat.path())).then_some(())
        });
        self.use_opening(before);
        is_open.map(|()| new)
    }

    /// An old candidate that only moves the robot, to the same configuration.
    pub fn adapt_motion(&mut self, old: &Candidate) -> Option<Candidate> {
        let (mut new, [phase]) = (old.clone(), &old.phases[..]) else { return None };
        new.grasp = self.snapshot.held().map(|(_, grasp)| grasp).unwrap_or_default();
        let route = match &phase.retreat {
            _ if phase.approach.is_some() => return None,
            Some(retreat) => self.is_open(None, &new.grasp, retreat.path()).then_some(None)?,
            None => Some(self.route_to(phase.standoff()?)?),
        };
        new.phases[0] = Phase { motion: Motion::Free(route), ..phase.clone() };
        Some(new)
    }

    /// A route that takes the robot, and what it holds, to `end`.
    pub fn route_to(&mut self, end: &Config) -> Option<SweptPath> {
        let grasp = self.snapshot.held().map(|(_, grasp)| grasp);
        self.is_open(None, &Pose::identity(), std::slice::from_ref(end)).then_some(())?;
        Some(self.route(self.snapshot.standoff(), &[Target { config: end.clone(), penalty: 0.0 }], grasp)?.0)
    }

    /// The grasp and the retreat of an old pick, for the body where it is now.
    fn aim_again(&mut self, body: usize, grasp: &Pose, retreat: &SweptPath, is_due: bool) -> Option<(Pose, SweptPath)> {
        let (rig, pose, config) = (self.rig, self.snapshot.poses[body], &retreat.path()[0]);
        let (tool, shape) = (rig.tool_pose(config), &self.scene.bodies[body]);
        let holds = |grasp: &Pose| rig.grip(shape, &grasp.inverse()).is_ok();
        let (then, unaimed) = (tool * grasp, tool.inv_mul(&pose));
        let drift = (then.translation.vector - pose.translation.vector).norm() + then.rotation.angle_to(&pose.rotation);
        if (!is_due || drift <= DUE_TOLERANCE) && holds(&unaimed) && self.is_open(Some(body), &unaimed, retreat.path())
        {
            return Some((*grasp, retreat.clone()));
        }

        // A round or a square body may be seen turned, and yet fill the same space. The tool then turns least.
        let turned = |quarters: u8| yawed(FRAC_PI_2 * f64::from(quarters)) * pose.rotation;
        let is_round = holds(&(grasp * (then.rotation.inverse() * yawed(1.0) * then.rotation)));
        let mut rotations: Vec<_> = (0..4).map(turned).chain(is_round.then_some(then.rotation)).collect();
        rotations.sort_by_cached_key(|it| OrderedFloat(it.angle_to(&then.rotation)));
        let grasps = rotations.into_iter().map(|rotation| grasp * (rotation.inverse() * pose.rotation));
        let grasp = grasps.chain([*grasp]).find(holds)?;
        let access =
            self.lead_out(Some(body), &Proposal::new(pose, grasp), config).filter(|it| it.approach.is_none())?;
        Some((grasp, self.swept(Some(body), &access)))
    }

    /// Whether a retreat is clear, with the body and without it, and its outer end keeps the clearance.
    fn is_open(&mut self, body: Option<usize>, grasp: &Pose, retreat: &[Config]) -> bool {
        let placed = body.map(|body| self.world.placed(body, &(self.rig.tool_pose(&retreat[0]) * grasp)));
        let (configs, last) = (config_lanes(|lane| retreat[lane.min(retreat.len() - 1)].clone()), retreat.len() - 1);
        let is_free = |motion: &mut MotionPlanner, lanes| {
            motion.checker.contacts(&configs, lanes).free == lanes
                && placed.iter().all(|placed| motion.checker.links_clear_of(placed) == lanes)
        };
        self.motion.checker.load = self.load(body, grasp);
        is_free(&mut self.motion, first_lanes(retreat.len()))
            && self.motion.keeping(self.world.required_clearance(), |motion| is_free(motion, 1 << last))
            && body.is_none_or(|body| self.finger_blockers((body, grasp), &retreat[0], self.opening).is_some())
    }
}
