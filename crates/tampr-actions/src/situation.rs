//! What the sampler of one of the user's own actions is shown, and what it answers with.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::RngExt;
use tampr_plan::WorldState;
use tampr_robot::math::Pose;
use tampr_scene::{Pinch, PreparedRobot, Scene};
use tampr_search::Rng;

use crate::sampling::draw_grasp;

/// How often a grasp is drawn before a body is taken to have none.
const GRASP_DRAWS: usize = 256;

/// The sampler of each of the scene's own actions that has one, by the action's name in lower case.
pub type Samplers = BTreeMap<String, Arc<dyn Fn(&mut Situation) -> Option<Vec<Segment>> + Send + Sync>>;

/// One part of what the robot does in an action of your own. Poses are those of the tool, in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Segment {
    /// It takes any clear path to this pose.
    Free(Pose),
    /// It takes any clear path to this configuration.
    Joints(Vec<f64>),
    /// The tool goes in a straight line to each of these poses in turn.
    Straight(Vec<Pose>),
    /// The gripper closes on the movable or jointed body of this name.
    Grasp(String),
    /// The gripper lets go.
    Release,
}

/// Where everything is as one of your actions begins.
pub struct Situation<'a> {
    #[doc(hidden)]
    pub scene: &'a Scene,
    #[doc(hidden)]
    pub draw: Draw,
}

/// All that a situation holds but its scene.
#[doc(hidden)]
#[derive(Clone)]
pub struct Draw {
    pub(crate) state: WorldState,
    pub(crate) rule: usize,
    pub(crate) rng: Rng,
}

impl Situation<'_> {
    /// The names that the action's parameters stand for.
    pub fn arguments(&self) -> &[String] {
        &self.scene.rules[self.draw.rule].arguments
    }

    /// The pose of a body, a region or a named pose.
    pub fn pose(&self, name: &str) -> Option<Pose> {
        let (scene, state) = (self.scene, &self.draw.state);
        let region = || Some(state.region_pose(scene, scene.regions.iter().position(|it| it.name == name)?));
        let named = || Some(scene.poses.iter().find(|(own, _)| own == name)?.1);
        Some(self.outward(self.body(name).map(|body| state.pose_of(scene, body)).or_else(region).or_else(named)?))
    }

    /// The side lengths of the box around a body, along its own axes, or those of a region.
    pub fn size(&self, name: &str) -> Option<[f64; 3]> {
        let region = || self.scene.regions.iter().find(|it| it.name == name).map(|it| [it.size[0], it.size[1], 0.0]);
        self.body(name).map(|body| self.scene.bodies[body].size().into()).or_else(region)
    }

    /// The pose of the tool.
    pub fn tool(&self) -> Pose {
        self.outward(self.scene.rig().tool_pose(&self.draw.state.config))
    }

    /// The robot's configuration.
    pub fn config(&self) -> Vec<f64> {
        self.scene.robot().outward(&self.draw.state.config)
    }

    /// The robot, for its kinematics.
    pub fn robot(&self) -> &PreparedRobot {
        self.scene.robot()
    }

    /// The name of the body in the gripper, and its pose in the tool's frame.
    pub fn held(&self) -> Option<(&str, Pose)> {
        self.draw.state.grippers[0].attached.map(|it| (self.scene.bodies[it.body].name.as_str(), it.grasp))
    }

    /// A uniform number from 0 to 1, which the planner's seed decides.
    pub fn random(&mut self) -> f64 {
        self.draw.rng.random()
    }

    /// A random pose of the tool that holds a body where it is. Whether the robot can get there is not tested.
    pub fn grasp(&mut self, name: &str) -> Option<Pose> {
        let (scene, body) = (self.scene, self.body(name)?);
        let pose = self.draw.state.pose_of(scene, body);
        let mut draws = (0..GRASP_DRAWS)
            .filter_map(|_| draw_grasp(scene.rig(), &scene.bodies[body], &pose, Pinch::Usual, &mut self.draw.rng));
        let grasp = draws.next()?;
        Some(self.outward(pose * grasp.inverse()))
    }

    fn body(&self, name: &str) -> Option<usize> {
        self.scene.bodies.iter().position(|body| body.name == name)
    }

    fn outward(&self, pose: Pose) -> Pose {
        Pose::from(self.scene.robot().origin) * pose
    }
}
