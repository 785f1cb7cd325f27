//! Bodies, the shapes that they are made of, their joints, and regions.

mod body;
mod cloud;
mod depth;
mod faces;
mod joint;
mod mass;
mod mesh;
mod part;
mod polygon;
mod pose;
mod region;
mod rigid;
mod skin;
mod stance;

use tampr_robot::math::{Pose, Vector};

pub use body::Body;
pub use cloud::{PointCloud, Preview};
pub use depth::DepthCamera;
pub use faces::Face;
pub use joint::{BodyJoint, Joint};
pub use mesh::Mesh;
pub(crate) use mesh::{check_margin, hull};
pub use part::{Geometry, Part, Primitive};
pub use polygon::{Point, Polygon};
pub use pose::{pose_matrix, pose_wxyz, pose_xyzw};
pub use region::{Floor, Region, SupportRegion};
pub use rigid::{Grasps, PlacementSampler, RigidBody};
pub use skin::Skin;
pub use stance::{LEVEL, Turning};

/// The direction of a frame that points up.
pub fn way_up(pose: &Pose) -> Vector {
    pose.inverse_transform_vector(&Vector::z())
}

/// Whether two poses are within a distance and an angle of each other.
pub fn is_near(pose: &Pose, other: &Pose, distance: f64, degrees: f64) -> bool {
    (pose.translation.vector - other.translation.vector).norm() <= distance
        && pose.rotation.angle_to(&other.rotation) <= degrees.to_radians()
}
