//! Finds the route that the search left to the proof, and keeps a load level on it.

use std::borrow::Cow;

use tampr_collision::AttachedBody;
use tampr_motion::{Library, MotionPlanner, Target, append};
use tampr_robot::Config;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;

use super::Stage;

/// A load leans by less than the last of these, in degrees, if a route is found for that, and by less than the first if
/// the route does.
const TILTS: [f64; 2] = [20.0, 40.0];

impl Stage {
    /// The guess with its route. From then on, the checker keeps a load as level as that does.
    pub(super) fn level_route(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        library: Option<&Library>,
    ) -> Option<Cow<'_, [Config]>> {
        let (kinematics, tool) = (scene.kinematics(), scene.rig().tool.frame);
        let Some(load) = self.load.as_ref().filter(|load| !load.is_upright() && scene.rig().range.level.is_none())
        else {
            return self.routed(scene, motion, library);
        };
        let up = Pose::from(kinematics.frames(&self.guess[0])[tool]).inverse_transform_vector(&Vector::z());
        let level = TILTS.map(|degrees| load.clone().upright(up, degrees.to_radians()));
        let ends = [&self.guess[0][..], &self.guess[self.guess.len() - 1]];
        motion.checker.load = level.last().filter(|it| it.spill(kinematics, &ends, [1.0; 2]).is_none()).cloned();
        let guess = motion.checker.load.is_some().then(|| self.routed(scene, motion, library)).flatten();
        motion.checker.load = Some(load.clone());
        let guess = guess.or_else(|| self.routed(scene, motion, library))?;
        let keeps = |load: &AttachedBody| {
            guess.windows(2).all(|line| load.spill(kinematics, &[&line[0][..], &line[1]], [0.0, 1.0]).is_none())
        };
        motion.checker.load = level.into_iter().find(keeps).or(motion.checker.load.take());
        Some(guess)
    }

    /// The guess, with a route between its straight ends if it lacks one.
    fn routed(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        library: Option<&Library>,
    ) -> Option<Cow<'_, [Config]>> {
        if !self.lacks_route {
            return Some(Cow::Borrowed(&self.guess));
        }
        let (retreat, approach) = (&self.guess[..self.straight[0]], &self.guess[self.guess.len() - self.straight[1]..]);
        let target = [Target { config: approach[0].clone(), penalty: 0.0 }];
        let route = motion.keeping(scene.clearance.unwrap_or(0.0), |motion| {
            motion.recalled_or_new_route(library, &retreat[retreat.len() - 1], &target, &|_| 0.0, &scene.robot().start)
        })?;
        let mut guess = retreat.to_vec();
        [&route.path[..], approach].into_iter().for_each(|next| append(scene.kinematics(), &mut guess, next));
        Some(Cow::Owned(guess))
    }
}
