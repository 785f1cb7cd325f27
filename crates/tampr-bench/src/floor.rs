//! The *floor* of planning time: what a plan would cost if its order, its grasps and its placements were known.

use rand::SeedableRng;
use tampr_actions::CollisionWorld;
use tampr_motion::{MotionPlanner, Target};
use tampr_plan::{Plan, StepReader, WorldState};
use tampr_scene::Scene;
use tampr_search::Rng;

const MAX_EFFORT: usize = 64;

/// Plans each free motion of a valid plan again, given only its two ends, and returns how many it found.
pub fn motion_floor(scene: &Scene, plan: &Plan) -> usize {
    let Ok(reader) = StepReader::new(scene, &plan.joints, &plan.steps) else { return 0 };
    let (mut world, mut state, mut found) = (CollisionWorld::new(scene), WorldState::start(scene), 0);
    for step in &plan.steps {
        let Ok(segment) = reader.segment(step, &state) else { break };
        if let Some(end) = segment.path.last().filter(|_| step.free_motion.is_some()) {
            world.show(&state);
            let shapes = state.robot_shapes(scene);
            let mut checker = world.checker(&shapes, world.resting(&state));
            checker.load = state.grippers[0].attached.map(|it| world.load(it.body, &it.grasp));
            let mut motion = MotionPlanner { checker, rng: Rng::seed_from_u64(0), effort: 1, is_halted: &|| false };
            let target = [Target { config: end.clone(), penalty: 0.0 }];
            while motion.effort <= MAX_EFFORT
                && motion
                    .route(&state.config, &target, &|_| 0.0, &scene.start)
                    .and_then(|route| motion.finish(&route.path))
                    .is_none()
            {
                motion.effort *= 2;
            }
            found += usize::from(motion.effort <= MAX_EFFORT);
        }
        state.apply(scene, &segment);
    }
    found
}
