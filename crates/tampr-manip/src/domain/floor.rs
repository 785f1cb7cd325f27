use rand::SeedableRng;
use tampr_motion::{MotionPlanner, Target};
use tampr_search::Rng;

use crate::witness::{World, replay};
use crate::{Plan, Scene};

const MAX_EFFORT: usize = 64;

/// Plans each motion of a valid plan again, given only its two ends, and returns how many it found. The time that this
/// takes is the *floor*: what planning would cost if the order, the grasps and the placements were known.
pub fn motion_floor(scene: &Scene, plan: &Plan) -> usize {
    let mut found = 0;
    replay(World::new(scene), plan, |world, moment, _, config| {
        let mut checker = world.checker(&world.fixed | &world.removable(moment));
        checker.load = moment.held.map(|(body, grasp)| world.load(body, &grasp));
        let mut motion = MotionPlanner { checker, rng: Rng::seed_from_u64(0), effort: 1, is_halted: &|| false };
        let (from, target) = (&moment.exit[0], [Target { config: config.clone(), toll: 0.0 }]);
        while motion.effort <= MAX_EFFORT
            && motion
                .route(from, &target, &|_| 0.0, &scene.rig.robot.start)
                .and_then(|route| motion.finish(&route.path))
                .is_none()
        {
            motion.effort *= 2;
        }
        found += usize::from(motion.effort <= MAX_EFFORT);
    });
    found
}
