//! Goes through a finished plan, and shows where everything was during each motion.

use tampr_robot::Config;

use super::{Moment, World};
use crate::{Plan, Step};

/// Calls `visit` for each step that moves the robot, with the moment before it and the configuration at its end.
/// `world` must be new.
pub(crate) fn replay(mut world: World, plan: &Plan, mut visit: impl FnMut(&World, &Moment, &Step, &Config)) {
    let scene = world.scene;
    let mut moment = Moment::start(&world);
    for step in &plan.steps {
        if let Some(Ok(config)) = step.path.last().map(|end| scene.rig.robot.inward(end)) {
            world.show(&moment);
            visit(&world, &moment, step, &config);
            moment.exit = vec![config];
        }
        if let Some(rule) = scene.rules.iter().find(|rule| rule.name == step.action) {
            moment.facts = moment.snapshot(scene).facts_after(rule);
        }
        let (tool, attached) =
            (scene.rig.tool_pose(&moment.exit[0]), step.attach.as_ref().and_then(|name| scene.movable_named(name)));
        moment.held = attached.map(|body| (body, tool.inv_mul(&moment.poses[body]))).or(moment.held);
        if let Some((body, grasp)) = moment.held.take_if(|_| step.release.is_some()) {
            moment.poses[body] = tool * grasp;
        }
    }
}
