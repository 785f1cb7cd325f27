//! What one solved problem has to teach.

use tampr_actions::sampling::{Context, Lookahead, Precedent, Proposal};
use tampr_actions::{Aim, CollisionWorld, GroundAction, Snapshot};
use tampr_motion::Example;
use tampr_plan::{Event, Plan, StepReader, WorldState};
use tampr_robot::math::Pose;
use tampr_robot::{Config, InputError};
use tampr_scene::{PreparedRobot, Scene, Workspace};
use tampr_search::Sampler;

use crate::stance::{Kind, Situation, Stance};
use crate::{Experience, recall};

/// A solved problem to learn from.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Lesson<'a> {
    /// A scene, and a plan for it.
    Plan(&'a Scene, &'a Plan),
    /// A robot among bodies, and a path there.
    Path(&'a Workspace<'a>, &'a [Vec<f64>]),
}

#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) motions: Vec<Example>,
    /// Of each [`Kind`].
    pub(crate) stances: [Vec<Stance>; 2],
}

impl<'a> Lesson<'a> {
    pub(crate) fn robot(self) -> &'a PreparedRobot {
        match self {
            Self::Plan(scene, _) => scene.robot(),
            Self::Path(workspace, _) => workspace.robot,
        }
    }

    /// For each pick or release, the numbers of those of the stances in `experience` that would have done for it.
    pub(crate) fn trials(self, experience: &Experience) -> Vec<(Kind, Vec<usize>)> {
        let Self::Plan(scene, plan) = self else { return Vec::new() };
        let mut trials = Vec::new();
        replay(scene, plan, |world, before, _, handling| {
            trials.extend(handling.map(|(kind, body, grasp)| {
                let working = rehearse(world, before, body, |context| match kind {
                    Kind::Pick => recall::grasps_that_work(experience, context, body),
                    Kind::Release => recall::places_that_work(experience, context, body, grasp),
                });
                (kind, working)
            }));
        });
        trials
    }

    /// `number` tells this lesson from the others.
    pub(crate) fn findings(self, number: usize) -> Result<Findings, InputError> {
        match self {
            Self::Plan(scene, plan) if plan.joints == scene.joints() => Ok(notes_on(scene, plan, number)),
            Self::Plan(..) => Err(InputError::new("the plan's joints are not those of the scene, in that order")),
            Self::Path(workspace, [from, .., to]) => {
                let ends = [workspace.robot.inward(from)?, workspace.robot.inward(to)?];
                Ok(Findings { motions: vec![workspace.example(ends, number)], ..Findings::default() })
            }
            Self::Path(..) => Ok(Findings::default()),
        }
    }
}

/// The planner looks for routes between the outer ends of its retreats, which a finished plan no longer shows. So they are
/// found again here.
fn notes_on(scene: &Scene, plan: &Plan, number: usize) -> Findings {
    let (mut notes, mut standoff) = (Findings::default(), scene.start.clone());
    replay(scene, plan, |world, before, config, handling| {
        let mut end = config.clone();
        if let Some((kind, body, grasp)) = handling {
            let pose = scene.rig().tool_pose(config) * grasp;
            let access =
                rehearse(world, before, body, |it| it.lead_out(Some(body), &Proposal::new(pose, grasp), config));
            end = access.map_or(end, |access| access.standoff().clone());
            let situation = Situation::new(scene, &scene.bodies[body], &before.poses[body]);
            let precedent =
                Precedent { pose: scene.kinematics().mount().inv_mul(&pose), grasp, config: config.clone() };
            notes.stances[kind as usize].push(Stance { situation, precedent });
        }
        let ends = [std::mem::replace(&mut standoff, end.clone()), end];
        // A base's routes come from its lattice, which no seed would be quicker than.
        notes.motions.extend((!scene.kinematics().is_mobile()).then(|| Example {
            obstacles: world.obstacles.clone(),
            solid: &world.fixed | &world.removable(before),
            clearance: world.clearance.clone(),
            load: before.held().map(|(body, grasp)| world.load(body, &grasp)),
            ends,
            is_any_posture: false,
            scene: number,
        }));
    });
    notes
}

/// Whether a motion ends by taking a movable body or by letting one go, with the body and its grasp.
type Handling = Option<(Kind, usize, Pose)>;

/// Calls `visit` for each free motion of a plan, with the state before it and the configuration at its end. It stops at
/// a step that makes no sense in the scene.
fn replay(scene: &Scene, plan: &Plan, mut visit: impl FnMut(&CollisionWorld, &Snapshot, &Config, Handling)) {
    let Ok(reader) = StepReader::new(scene, &plan.joints, &plan.steps) else { return };
    let (mut world, mut state) = (CollisionWorld::new(scene), WorldState::start(scene));
    for step in &plan.steps {
        let Ok(segment) = reader.segment(step, &state) else { return };
        let (before, is_movable) = (Snapshot::new(state.clone()), |body: usize| body < scene.movable_count);
        if let Some(end) =
            segment.path.last().filter(|_| segment.path.len() > 1 && before.held_body().is_none_or(is_movable))
        {
            let handling = |event: &Event| match *event {
                Event::Attach { body, .. } => {
                    Some((Kind::Pick, body, scene.rig().tool_pose(end).inv_mul(&before.poses[body])))
                }
                Event::Release { .. } => before.held().map(|(body, grasp)| (Kind::Release, body, grasp)),
                _ => None,
            };
            world.show(&before);
            visit(&world, &before, end, segment.events.iter().find_map(handling).filter(|it| is_movable(it.1)));
        }
        state.apply(scene, &segment);
    }
}

/// Runs `search` in a context for which every other body is solid.
fn rehearse<T>(world: &CollisionWorld, state: &Snapshot, body: usize, search: impl FnOnce(&mut Context) -> T) -> T {
    // The samplers look only at the aim.
    let (ground, sampler) = (GroundAction { action: 0, aim: Aim::Park(body) }, &mut Sampler::new(0));
    let mut context = Context::new((world, state), ground, Lookahead::blank(world.scene), sampler, &|| false);
    context.harden();
    search(&mut context)
}
