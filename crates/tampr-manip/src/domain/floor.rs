use rand::SeedableRng;
use tampr_motion::{MotionPlanner, Target};
use tampr_search::Rng;

use crate::witness::{Moment, World};
use crate::{Plan, Scene};

const MAX_EFFORT: usize = 64;

/// Plans each motion of a valid plan again, given only its two ends, and returns how many it found. The time that this
/// takes is the *floor*: what planning would cost if the order, the grasps and the placements were known.
pub fn motion_floor(scene: &Scene, plan: &Plan) -> usize {
    let (mut world, robot) = (World::new(scene), &scene.rig.robot);
    let (mut moment, mut found) = (Moment::start(&world), 0);
    for step in &plan.steps {
        if let Some(rule) = scene.rules.iter().find(|rule| rule.name == step.action) {
            moment.facts = moment.snapshot(scene).facts_after(rule);
        }
        let [Some(Ok(from)), Some(Ok(config))] =
            [step.path.first(), step.path.last()].map(|end| end.map(|end| robot.inward(end)))
        else {
            continue;
        };
        world.show(&moment);
        let mut checker = world.checker(&world.fixed | &world.removable(&moment));
        checker.load = moment.held.map(|(body, grasp)| world.load(body, &grasp));
        let mut motion = MotionPlanner { checker, rng: Rng::seed_from_u64(0), effort: 1, is_halted: &|| false };
        let (tool, target) = (scene.rig.tool_pose(&config), [Target { config, toll: 0.0 }]);
        while motion.effort <= MAX_EFFORT
            && motion
                .route(&from, &target, &|_| 0.0, &robot.start)
                .and_then(|route| motion.finish(&route.path))
                .is_none()
        {
            motion.effort *= 2;
        }
        found += usize::from(motion.effort <= MAX_EFFORT);

        let attached = step
            .attach
            .as_ref()
            .and_then(|name| scene.bodies[..scene.movable_count].iter().position(|body| body.name == *name));
        moment.held = attached.map(|body| (body, tool.inv_mul(&moment.poses[body]))).or(moment.held);
        if let Some((body, grasp)) = moment.held.take_if(|_| step.release.is_some()) {
            moment.poses[body] = tool * grasp;
        }
    }
    found
}
