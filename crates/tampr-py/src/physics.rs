//! What `tampr.mujoco` needs to know of a scene. The physics is all in that module.

use pyo3::prelude::*;
use tampr::ros::Program;
use tampr_plan::{Attachment, Event, WorldState};
use tampr_scene::ExemptionKind;

use crate::convert::{Numbers, Rigid};
use crate::error::{argument, input};
use crate::planning::{Plan, Step};
use crate::scene::Scene;

/// A simulated body counts as on its way into a fixture within this many times the checker's tolerance.
const FIXTURE_SLACK: f64 = 3.0;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Referee>()
}

/// Keeps the user's facts, and says what holds of a simulated state. Bodies are known by their indices in `bodies`.
#[pyclass(module = "tampr._native.physics")]
struct Referee {
    scene: tampr::Scene,
    state: WorldState,
}

#[pymethods]
impl Referee {
    #[new]
    fn new(scene: &Scene) -> Self {
        Self { scene: scene.inner.clone(), state: WorldState::start(&scene.inner) }
    }

    /// Each body's name in the scene and in the MJCF: the movable ones, the jointed ones, and then the fixed ones.
    #[getter]
    fn bodies(&self) -> Vec<(&str, String)> {
        self.scene.bodies.iter().map(|body| (&*body.name, tampr_export::body_name(&body.name))).collect()
    }

    /// How many bodies are movable, and how many are movable or jointed.
    #[getter]
    fn counts(&self) -> (usize, usize) {
        (self.scene.movable_count, self.scene.posed_count())
    }

    /// For each gripper, the joint of its fingers and the body that it holds, where it has them.
    #[getter]
    fn grippers(&self) -> Vec<(Option<&str>, Option<usize>)> {
        let joints = self.scene.rigs.iter().map(|rig| rig.fingers.as_ref().map(|fingers| &*fingers.joint));
        joints.zip(self.state.grippers.iter().map(|gripper| gripper.attached.map(|it| it.body))).collect()
    }

    /// The movable bodies whose poses the robot does not know.
    #[getter]
    fn hidden(&self) -> Vec<&String> {
        self.scene.uncertainty().hidden.keys().collect()
    }

    /// Each body that exists only while a fact holds, and whether it does now.
    #[getter]
    fn conditional(&self) -> Vec<(usize, bool)> {
        let with = |exists| self.scene.conditional_bodies(&self.state.facts, exists).map(move |body| (body, exists));
        with(true).chain(with(false)).collect()
    }

    /// The conjuncts of the goal that are false.
    #[getter]
    fn unmet(&self) -> Vec<String> {
        let unmet = self.scene.goal.conjuncts().into_iter().filter(|it| !self.state.satisfies(&self.scene, it));
        unmet.map(|part| part.text(&self.scene)).collect()
    }

    /// Takes the planned joints, the poses of the movable and the jointed bodies, the values of those joints, and
    /// what each gripper holds.
    fn update(
        &mut self,
        config: Numbers,
        poses: Vec<Rigid>,
        joints: Numbers,
        held: Vec<Option<usize>>,
    ) -> PyResult<()> {
        let (scene, state) = (&self.scene, &mut self.state);
        let lengths = [config.0.len(), poses.len(), joints.0.len(), held.len()];
        if lengths != [state.config.len(), state.poses.len(), state.joints.len(), state.grippers.len()]
            || held.iter().flatten().any(|&body| body >= poses.len())
        {
            return Err(argument("this state is not of the scene"));
        }
        state.config = config.0.iter().enumerate().map(|(joint, value)| value - scene.robot().offset(joint)).collect();
        state.poses = poses.iter().map(|Rigid(pose)| inward(scene, pose)).collect();
        state.joints = joints.0.into();
        for ((gripper, rig), body) in state.grippers.iter_mut().zip(&scene.rigs).zip(held) {
            let tool = rig.tool_pose(&state.config);
            gripper.attached = body.map(|body| Attachment { body, grasp: tool.inv_mul(&state.poses[body]) });
        }
        state.find_supports(scene);
        Ok(())
    }

    /// The index of the gripper that takes a step.
    fn gripper(&self, step: &Step) -> usize {
        step.inner.arm(&self.scene).unwrap_or(0)
    }

    /// Changes the facts as one of the scene's own actions does.
    fn take(&mut self, action: &str) -> PyResult<()> {
        let rule = self.scene.rule_named(action).map_err(argument)?;
        rule.into_iter().for_each(|rule| self.state.trigger(&self.scene, Event::Rule(rule)));
        Ok(())
    }

    /// Whether a movable body at this pose is on the line along which a fixture is entered, and whether it is seated there.
    fn fixture(&self, body: usize, pose: Rigid) -> (bool, bool) {
        let (scene, pose) = (&self.scene, inward(&self.scene, &pose.0));
        let mut fixtures = scene.exemptions.iter().filter(|it| matches!(it.kind, ExemptionKind::Fixture { .. }));
        let is_entering =
            body < scene.movable_count && fixtures.any(|it| it.covers(scene, (body, &pose), FIXTURE_SLACK));
        (is_entering, is_entering && scene.fixture_at(&pose).is_some())
    }

    /// The JSON of `Plan.to_ros` in this scene, for a plan or for one step.
    fn program(&self, work: Work) -> PyResult<String> {
        let program = |plan: &tampr::Plan| Program::new(plan, Some(&self.scene), &[]).map_err(input);
        let program = match work {
            Work::Plan(plan) => program(&plan.inner),
            Work::Step(step) => program(&tampr::Plan::new(self.scene.joints(), vec![step.inner.clone()])),
        };
        Ok(program?.to_json())
    }
}

#[derive(FromPyObject)]
enum Work<'py> {
    Plan(PyRef<'py, Plan>),
    Step(PyRef<'py, Step>),
}

fn inward(scene: &tampr::Scene, pose: &tampr::Pose) -> tampr::Pose {
    tampr::Pose::from(-scene.robot().origin) * pose
}
