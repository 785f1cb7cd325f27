use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tampr_actions::Actions;
use tampr_scene::Uncertainty;

use crate::planner::Remainder;
use crate::{Adjustment, Changes, InputError, Plan, Pose, PreparedRobot, Robot, Violation};

/// A robot, the bodies and regions around it, and a goal. It never changes, so any number of threads can share one.
#[derive(Clone, Debug)]
pub struct Scene(tampr_scene::Scene, Option<Arc<Remainder>>);

/// Describes a scene in code. Start with [`Scene::builder`].
pub type SceneBuilder = tampr_scene::SceneBuilder<Scene>;

impl Scene {
    /// Starts to describe a scene in code.
    pub fn builder(robot: Robot) -> SceneBuilder {
        SceneBuilder::new(robot)
    }

    /// Reads a scene file.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, InputError> {
        tampr_scene::Scene::load(file).map(Self::from)
    }

    /// Like [`load`](Self::load), for the viewer. A scene in which things overlap comes with its error, and must not be planned in.
    #[doc(hidden)]
    pub fn load_draft(file: impl AsRef<Path>) -> Result<(Self, Option<InputError>), InputError> {
        tampr_scene::Scene::load_draft(file.as_ref()).map(|(scene, fault)| (Self::from(scene), fault))
    }

    /// Reads the text of a scene file. The files that it names are looked for in `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self, InputError> {
        tampr_scene::Scene::parse(text, folder).map(Self::from)
    }

    /// A JSON Schema of scene files, for editors. This needs the cargo feature `schema`.
    #[cfg(feature = "schema")]
    pub fn json_schema() -> String {
        tampr_scene::Scene::json_schema()
    }

    /// Replays a plan on the exact shapes, and says what is first wrong with it, if anything is.
    pub fn check(&self, plan: &Plan) -> Result<(), Violation> {
        Actions::default().check(self, plan)
    }

    /// How it differs from what it was given: what was set down, eased apart or brought back within its limits.
    pub fn adjustments(&self) -> &[Adjustment] {
        &self.0.measured.adjustments
    }

    /// Where a body, a region or a named pose is at the start, as adjusted.
    pub fn pose(&self, name: &str) -> Result<Pose, InputError> {
        self.0.pose_named(name)
    }

    /// How fast each planned joint is moving at the start.
    pub fn velocities(&self) -> Vec<f64> {
        self.0.measured.rates.clone().map_or(vec![0.0; self.0.start.len()], |[velocities, _]| velocities)
    }

    /// The bodies that start in a gripper.
    pub fn holding(&self) -> Vec<&str> {
        self.0.gripped().map(|(_, body, _)| self.0.bodies[body].name.as_str()).collect()
    }

    /// The scene as it is after so many steps of a plan. It remembers the others, for [`Planner::replan`](crate::Planner::replan).
    pub fn after(&self, plan: &Plan, steps: usize) -> Result<Self, InputError> {
        Ok(Self::resumed(tampr_plan::scene_after(self, plan, steps)?, plan, plan.steps[steps..].to_vec()))
    }

    /// The same, so many seconds along the plan's trajectories, where the robot may be moving.
    pub fn at(&self, plan: &Plan, time: f64) -> Result<Self, InputError> {
        tampr_plan::scene_at(self, plan, time).map(|(model, rest)| Self::resumed(model, plan, rest))
    }

    /// The scene with some changes, whose small errors are absorbed as those of a file are. Nothing is loaded again.
    pub fn changed(&self, changes: &Changes) -> Result<Self, InputError> {
        Ok(Self(changes.apply(self)?, self.1.clone()))
    }

    pub(crate) fn remainder(&self) -> Option<&Remainder> {
        self.1.as_deref()
    }

    fn resumed(model: tampr_scene::Scene, plan: &Plan, rest: Vec<crate::Step>) -> Self {
        let remainder = Remainder::new(&model, plan, rest);
        Self(model, Some(Arc::new(remainder)))
    }

    /// The planned joints, in the order that plans use.
    pub fn joints(&self) -> Vec<String> {
        self.0.joints()
    }

    /// The robot, for questions about its kinematics.
    pub fn robot(&self) -> &PreparedRobot {
        self.0.robot()
    }

    /// How many bodies the robot may pick up.
    pub fn movable_count(&self) -> usize {
        self.0.movable_count
    }

    /// The files of its furniture. A scene that was loaded or parsed adds its own file and all that this names.
    pub fn sources(&self) -> &[PathBuf] {
        &self.0.sources
    }

    /// What the robot does not know, and how its sensing and its actions can fail.
    pub fn uncertainty(&self) -> &Uncertainty {
        &self.0.uncertainty
    }

    /// The same scene with another uncertainty.
    pub fn with_uncertainty(self, uncertainty: Uncertainty) -> Result<Self, InputError> {
        self.0.with_uncertainty(uncertainty).map(|model| Self(model, self.1))
    }
}

#[doc(hidden)]
impl From<tampr_scene::Scene> for Scene {
    fn from(model: tampr_scene::Scene) -> Self {
        Self(model, None)
    }
}

// The crates below this one take the model, which may change in any release.
#[doc(hidden)]
impl Deref for Scene {
    type Target = tampr_scene::Scene;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
