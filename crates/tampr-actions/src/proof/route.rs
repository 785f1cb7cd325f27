//! Finds the route that the search left to the proof, and keeps a load level on it.

use std::borrow::Cow;

use tampr_collision::AttachedBody;
use tampr_motion::{Library, MotionPlanner, Path, Target, Trajectories, append};
use tampr_plan::FreeMotion;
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
        let levels = self.levels(scene);
        let level = levels.last().and_then(|level| {
            motion.checker.load = Some(level.clone());
            self.routed(scene, motion, library)
        });
        motion.checker.load.clone_from(&self.load);
        let guess = level.or_else(|| self.routed(scene, motion, library))?;
        keep_level(motion, levels, &guess);
        Some(guess)
    }

    /// The proved path, if it needs no route, or one of the `known` trajectories shows the way.
    pub(super) fn recalled(
        &self,
        scene: &Scene,
        motion: &mut MotionPlanner,
        known: &Trajectories,
    ) -> Option<(Path, FreeMotion)> {
        (self.lacks_route && known.has_like([&self.guess[0], &self.guess[self.guess.len() - 1]])).then_some(())?;
        let (levels, mut guess, mut known) = (self.levels(scene), self.guess.clone(), Some(known));
        motion.checker.load = levels.last().or(self.load.as_ref()).cloned();
        self.align_ends(scene, motion, &mut guess);
        // Seeds that fail are not tried again with less clearance.
        let found = self.finish(scene, motion, &guess, |motion, free| {
            motion.recall_shape(known.take()?, &scene.robot().timing, [&free[0], &free[free.len() - 1]])
        });
        motion.checker.load.clone_from(&self.load);
        found.inspect(|(path, _)| keep_level(motion, levels, path))
    }

    /// The load, kept within each of the tilts. There are none if it has a rule of its own, or leans more at an end.
    fn levels(&self, scene: &Scene) -> Vec<AttachedBody> {
        let (kinematics, tool) = (scene.kinematics(), scene.rig().tool.frame);
        let Some(load) = self.load.as_ref().filter(|load| !load.is_upright() && scene.rig().range.level.is_none())
        else {
            return Vec::new();
        };
        let up = Pose::from(kinematics.frames(&self.guess[0])[tool]).inverse_transform_vector(&Vector::z());
        let ends = [&self.guess[0][..], &self.guess[self.guess.len() - 1]];
        let levels = TILTS.into_iter().map(|degrees| load.clone().upright(up, degrees.to_radians()));
        levels.filter(|it| it.spill(kinematics, &ends, [1.0; 2]).is_none()).collect()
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

/// Has the checker keep the load to the first of the `levels` that a path keeps it to.
fn keep_level(motion: &mut MotionPlanner, levels: Vec<AttachedBody>, path: &[Config]) {
    let kinematics = motion.checker.kinematics();
    let keeps = |load: &AttachedBody| {
        path.windows(2).all(|line| load.spill(kinematics, &[&line[0][..], &line[1]], [0.0, 1.0]).is_none())
    };
    motion.checker.load = levels.into_iter().find(keeps).or(motion.checker.load.take());
}
