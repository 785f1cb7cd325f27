//! The hazards that a grasp or a placement leaves for the step after it, which has little choice of a way out.

use tampr_robot::Config;

use super::{Assessor, FORCED_WAYPOINTS, Hazard, Remedy, poses};
use crate::belief::{Fix, Gaussian};
use crate::setting::Situation;

impl Assessor<'_> {
    /// The hazards that a body is slid out of sight into the way out from a pick, while the robot is on its way in.
    /// By then it would be too late to choose another grasp.
    pub(super) fn after_pick(&self, picked: usize, retreat: &[Config]) -> Vec<Hazard> {
        let Some(pose) = self.now.poses[picked].filter(|_| self.model.move_rate > 0.0) else { return Vec::new() };
        let retreat = &retreat[..retreat.len().min(FORCED_WAYPOINTS)];
        let fumbled = Situation { exit: retreat.to_vec(), ..self.now.clone() };
        let mut holding =
            Situation { held: Some((picked, self.setting.tool_pose(&retreat[0]).inv_mul(&pose))), ..fumbled.clone() };
        holding.poses[picked] = None;
        let others = (0..self.now.poses.len()).filter(|&body| body != picked).collect();
        let outcomes = [(1.0, holding, others), (self.model.grasp_failure_rate, fumbled, vec![picked])];

        let (mut hazards, slide_chance) = (Vec::new(), self.model.move_rate / self.now.poses.len() as f64);
        for (outcome_chance, situation, bodies) in outcomes.into_iter().filter(|(chance, ..)| *chance > 0.0) {
            let then = Assessor::new(self.setting, self.eyes, self.belief, &situation);
            let range = poses::slide_range(self.model, 1);
            let bodies: Vec<_> = bodies.into_iter().filter_map(|it| Some((it, situation.poses[it]?, range))).collect();
            for (&(body, pose, _), near) in bodies.iter().zip(then.sweep(retreat).parts_near(&bodies)) {
                let fix = Fix::at(pose).out_of_sight(slide_chance);
                let hazard = (!near.is_empty()).then(|| then.slid_unseen(&near, body, &pose, &fix));
                let chance = outcome_chance * hazard.map_or(0.0, |hazard| hazard.chance);
                hazards.push(Hazard { body, chance, remedy: Remedy::None, poses: Vec::new() });
            }
        }
        hazards
    }

    /// The hazard that the fingers hit the load as they leave it by this retreat, once it has been put down.
    pub(super) fn on_leaving(&self, retreat: &[Config]) -> Option<Hazard> {
        let (body, grasp) = self.now.held.filter(|_| !self.setting.grips_by_contact())?;
        let mean = self.setting.tool_pose(&retreat[0]) * grasp;
        let fix = Fix::new(Gaussian { mean, ..self.belief.fix(body)?.estimate(self.model) });
        let reach = self.error_bound(body, &mean, &fix);
        let near = self.sweep(retreat).without_load().parts_near(&[(body, mean, reach)]).pop()?;
        let hazard = self.off_estimate(&near, body, &fix, None)?;
        Some(Hazard { remedy: Remedy::None, poses: Vec::new(), ..hazard })
    }
}
