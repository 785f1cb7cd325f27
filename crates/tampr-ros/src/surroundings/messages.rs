//! `moveit_msgs/PlanningScene`. Fields that are not used are still read, since CDR has no way to pass over them.

use serde::{Deserialize, Serialize};
use tampr_plan::export::messages::{Header, JointState, JointTrajectory, Pose, TransformStamped};

#[derive(Serialize, Deserialize)]
pub(super) struct PlanningScene {
    name: String,
    joint_state: JointState,
    multi_dof_joint_state: MultiDofJointState,
    pub(super) attached: Vec<AttachedObject>,
    robot_state_is_diff: bool,
    robot_model_name: String,
    pub(super) frames: Vec<TransformStamped>,
    allowed_collisions: AllowedCollisions,
    link_padding: Vec<(String, f64)>,
    link_scale: Vec<(String, f64)>,
    pub(super) colors: Vec<(String, [f32; 4])>,
    pub(super) objects: Vec<CollisionObject>,
    pub(super) octomap: Octomap,
    pub(super) is_diff: bool,
}

/// A header, and each joint's name, transform, twist and wrench.
type MultiDofJointState = (Header, Vec<String>, Vec<Pose>, Vec<[f64; 6]>, Vec<[f64; 6]>);
/// The matrix's names and rows, and its default names and values.
type AllowedCollisions = (Vec<String>, Vec<Vec<bool>>, Vec<String>, Vec<bool>);

#[derive(Serialize, Deserialize)]
pub(super) struct AttachedObject {
    pub(super) link: String,
    pub(super) object: CollisionObject,
    touch_links: Vec<String>,
    detach_posture: JointTrajectory,
    weight: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct CollisionObject {
    pub(super) header: Header,
    pub(super) pose: Pose,
    pub(super) id: String,
    kind: [String; 2],
    pub(super) primitives: Vec<SolidPrimitive>,
    pub(super) primitive_poses: Vec<Pose>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) mesh_poses: Vec<Pose>,
    /// The coefficients of a x + b y + c z + d = 0.
    pub(super) planes: Vec<[f64; 4]>,
    pub(super) plane_poses: Vec<Pose>,
    subframes: (Vec<String>, Vec<Pose>),
    pub(super) operation: u8,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SolidPrimitive {
    pub(super) kind: u8,
    pub(super) dimensions: Vec<f64>,
    pub(super) polygon: Vec<[f32; 3]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Mesh {
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) vertices: Vec<[f64; 3]>,
}

/// `octomap_msgs/OctomapWithPose`.
#[derive(Serialize, Deserialize)]
pub(super) struct Octomap {
    pub(super) header: Header,
    pub(super) origin: Pose,
    tree_header: Header,
    pub(super) is_binary: bool,
    pub(super) kind: String,
    pub(super) resolution: f64,
    pub(super) data: Vec<u8>,
}
