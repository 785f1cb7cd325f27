//! Goes through a finished plan, and shows each step as the arm that takes it sees it.

use tampr_actions::sampling::{Context, Lookahead};
use tampr_actions::{Aim, CollisionWorld, GroundAction, Snapshot};
use tampr_motion::{Path, Trajectory};
use tampr_plan::{Event, FreeMotion, Plan, StepReader, WorldState};
use tampr_robot::Config;
use tampr_robot::math::Pose;
use tampr_scene::Scene;
use tampr_search::Sampler;

use crate::stance::Kind;

/// One step in which an arm moves, in that arm's own joints.
pub(crate) struct Motion<'a> {
    pub(crate) arm: usize,
    /// It shows the state before the step, without the other arms.
    pub(crate) world: CollisionWorld<'a>,
    pub(crate) before: Snapshot,
    pub(crate) path: Path,
    pub(crate) free: Option<FreeMotion>,
    pub(crate) trajectory: Trajectory,
    /// Whether it ends by taking a body or by letting one go, with the body and its grasp.
    pub(crate) handling: Option<(Kind, usize, Pose)>,
}

/// Calls `visit` for each motion of a plan. It stops at a step that makes no sense in the scene.
pub(crate) fn replay(scene: &Scene, plan: &Plan, mut visit: impl FnMut(Motion)) -> Option<()> {
    let plan = plan.one_at_a_time().ok()?;
    let reader = StepReader::new(scene, &plan.joints, &plan.steps).ok()?;
    let (views, mut state) =
        (Vec::from_iter(scene.arms.iter().map(|arm| scene.view_of(arm))), WorldState::start(scene));
    for step in &plan.steps {
        let segment = reader.segment(step, &state).ok()?;
        let (arm, view) = (segment.gripper, views.get(segment.gripper).unwrap_or(scene));
        let own = |whole: &[f64]| scene.arms.get(arm).map_or_else(|| Config::from_slice(whole), |it| it.config(whole));
        let path: Path = segment.path.iter().map(|config| own(config)).collect();
        if let [_, .., end] = &path[..] {
            let grippers = [state.grippers[arm]].into();
            let before = Snapshot::new(WorldState { config: own(&state.config), grippers, ..state.clone() });
            let handling = segment.events.iter().find_map(|event| match *event {
                Event::Attach { body, .. } => {
                    Some((Kind::Pick, body, view.rig().tool_pose(end).inv_mul(&before.poses[body])))
                }
                Event::Release { .. } => before.held().map(|(body, grasp)| (Kind::Release, body, grasp)),
                _ => None,
            });
            let mut trajectory = Trajectory { points: reader.trajectory(step).ok()? };
            trajectory.points.iter_mut().for_each(|point| point.positions = own(&point.positions).to_vec());
            let (world, free) = (CollisionWorld::at(view, &before, &[]), step.free_motion);
            visit(Motion { arm, world, before, path, free, trajectory, handling });
        }
        state.apply(scene, &segment);
    }
    Some(())
}

impl Motion<'_> {
    /// Runs `search` in a context for which every body but one is solid.
    pub(crate) fn rehearse<T>(&self, body: usize, search: impl FnOnce(&mut Context) -> T) -> T {
        // The samplers look only at the aim.
        let (ground, sampler) = (GroundAction { action: 0, aim: Aim::Park(body) }, &mut Sampler::new(0));
        let lookahead = Lookahead::blank(self.world.scene);
        let mut context = Context::new((&self.world, &self.before), ground, lookahead, sampler, &|| false);
        context.harden();
        search(&mut context)
    }
}
