//! What one solved problem has to teach.

use tampr_motion::Example;
use tampr_robot::math::Pose;
use tampr_robot::{Config, InputError};
use tampr_search::Sampler;

use super::{Experience, Kind, Situation, Stance};
use crate::witness::{Destination, Finder, Moment, Outlook, Task, World, replay};
use crate::{Plan, PreparedRobot, Scene, Step, Workspace};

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
pub(super) struct Findings {
    pub(super) motions: Vec<Example>,
    /// Of each [`Kind`].
    pub(super) stances: [Vec<Stance>; 2],
}

impl<'a> Lesson<'a> {
    pub(super) fn robot(self) -> &'a PreparedRobot {
        match self {
            Self::Plan(scene, _) => scene.robot(),
            Self::Path(workspace, _) => workspace.robot,
        }
    }

    /// For each pick or release, the numbers of those of the stances in `experience` that would have done for it.
    pub(super) fn trials(self, experience: &Experience) -> Vec<(Kind, Vec<usize>)> {
        let Self::Plan(scene, plan) = self else { return Vec::new() };
        let (mut world, mut trials) = (World::new(scene), Vec::new());
        world.experience = Some(experience);
        replay(world, plan, |world, moment, step, config| {
            trials.extend(handling(scene, moment, step, config).map(|(kind, body, grasp)| match kind {
                Kind::Pick => (kind, rehearse(world, moment, body, |finder| finder.grasps_that_work(body))),
                Kind::Release => (kind, rehearse(world, moment, body, |finder| finder.places_that_work(body, grasp))),
            }));
        });
        trials
    }

    /// `number` tells this lesson from the others.
    pub(super) fn findings(self, number: usize) -> Result<Findings, InputError> {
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

/// The planner looks for routes between the outer ends of its legs, which a finished plan no longer shows. So they are
/// found again here.
fn notes_on(scene: &Scene, plan: &Plan, number: usize) -> Findings {
    let (mut notes, mut standoff) = (Findings::default(), scene.rig.robot.start.clone());
    replay(World::new(scene), plan, |world, moment, step, config| {
        let mut end = config.clone();
        if let Some((kind, body, grasp)) = handling(scene, moment, step, config) {
            let pose = scene.rig.tool_pose(config) * grasp;
            end = rehearse(world, moment, body, |finder| finder.standoff(body, [pose, grasp], config)).unwrap_or(end);
            let situation = Situation::new(scene, &scene.bodies[body], &moment.poses[body]);
            let pose = scene.rig.kinematics().mount().inv_mul(&pose);
            notes.stances[kind as usize].push(Stance { situation, pose, grasp, config: config.clone() });
        }
        let ends = [std::mem::replace(&mut standoff, end.clone()), end];
        // A base's routes come from its lattice, which no seed would be quicker than.
        notes.motions.extend((!scene.rig.kinematics().is_mobile()).then(|| Example {
            obstacles: world.obstacles.clone(),
            solid: &world.fixed | &world.removable(moment),
            clearance: world.clearance.clone(),
            load: moment.held.map(|(body, grasp)| world.load(body, &grasp)),
            ends,
            is_any_posture: false,
            scene: number,
        }));
    });
    notes
}

/// Whether a step ends by taking a body or by letting one go, with the body and its grasp.
fn handling(scene: &Scene, moment: &Moment, step: &Step, end: &Config) -> Option<(Kind, usize, Pose)> {
    match step.attach.as_ref().and_then(|name| scene.movable_named(name)) {
        Some(body) => Some((Kind::Pick, body, scene.rig.tool_pose(end).inv_mul(&moment.poses[body]))),
        None => moment.held.filter(|_| step.release.is_some()).map(|(body, grasp)| (Kind::Release, body, grasp)),
    }
}

/// Runs `search` with a finder for which every other body is solid.
fn rehearse<T>(world: &World, moment: &Moment, body: usize, search: impl FnOnce(&mut Finder) -> T) -> T {
    let (task, sampler) = (Task::Put(body, Destination::Aside), &mut Sampler::new(0));
    let mut finder = Finder::new(world, moment, task, Outlook::blank(world.scene), sampler, &|| false);
    finder.harden();
    search(&mut finder)
}
