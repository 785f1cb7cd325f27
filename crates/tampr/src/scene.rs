use std::ops::Deref;
use std::path::{Path, PathBuf};

use tampr_actions::Actions;
use tampr_scene::Uncertainty;

use crate::{InputError, Plan, PreparedRobot, Robot, Violation};

/// A robot, the bodies and regions around it, and a goal. It never changes, so any number of threads can share one.
#[derive(Clone, Debug)]
pub struct Scene(tampr_scene::Scene);

/// Describes a scene in code. Start with [`Scene::builder`].
pub type SceneBuilder = tampr_scene::SceneBuilder<Scene>;

impl Scene {
    /// Starts to describe a scene in code.
    pub fn builder(robot: Robot) -> SceneBuilder {
        SceneBuilder::new(robot)
    }

    /// Reads a scene file.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, InputError> {
        tampr_scene::Scene::load(file).map(Self)
    }

    /// Reads the text of a scene file. The files that it names are looked for in `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self, InputError> {
        tampr_scene::Scene::parse(text, folder).map(Self)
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
        self.0.with_uncertainty(uncertainty).map(Self)
    }
}

#[doc(hidden)]
impl From<tampr_scene::Scene> for Scene {
    fn from(model: tampr_scene::Scene) -> Self {
        Self(model)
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
