//! Tells a mesh that was drawn in millimetres from one that is really large.

use tampr_robot::ABSURD_SIZE_RATIO;
use tampr_robot::math::{Pose, Vector};

use super::{Robot, Stance};
use crate::Body;
use crate::fault::Fault;
use crate::geometry::Geometry;

/// A building reaches at most this many of the robot's sizes above or below it.
const BUILDING_HEIGHT_RATIO: f64 = 15.0;
/// A building is at most this many of the robot's sizes long.
const BUILDING_LENGTH_RATIO: f64 = 300.0;
/// A mesh that is thinner than this would be under a millimetre thick if it were in millimetres, which is unlikely.
const SLAB_THICKNESS: f64 = 1.0;

impl Robot {
    /// Refuses a body with a mesh that has no scale and is absurdly large for this robot. A body that `is_fixed` may be
    /// that large if it looks like a floor, a wall or a building.
    pub(crate) fn check_units(&self, body: &Body, is_fixed: bool) -> Result<(), Fault> {
        for (index, part) in body.rigid.parts.iter().enumerate() {
            let Geometry::Mesh(mesh) = &part.geometry else { continue };
            if !mesh.is_unit_assumed() {
                continue;
            }
            let bounds = mesh.shape().bounds();
            let length = (bounds[1] - bounds[0]).max();
            if length > ABSURD_SIZE_RATIO * self.model.size()
                && !(is_fixed && self.could_be_site(bounds, &(body.pose() * part.pose)))
            {
                let message = format!(
                    "the mesh is {length:.0} m across, which is too large for this robot; write `scale = 0.001` if it \
                     was drawn in millimetres, or `scale = 1` if in metres"
                );
                return Err(Fault::new(message).under("mesh").under(index).under("parts"));
            }
        }
        Ok(())
    }

    /// Whether a large mesh, with these bounds in its frame at `pose`, could be part of the site that the robot works in.
    fn could_be_site(&self, [low, high]: [Vector; 2], pose: &Pose) -> bool {
        let start = |joint: &str| self.start.get(joint).copied().unwrap_or_default();
        let (stand, is_mobile) = match self.stance {
            Stance::Mounted { position, .. } => (Vector::from(position), false),
            Stance::Mobile { .. } => (Vector::new(start("base_x"), start("base_y"), 0.0), true),
        };
        let (size, sides) = (self.model.size(), high - low);
        // The mesh's box along the world's axes, as seen from the robot.
        let offset = (pose.translation.vector + pose * low.lerp(&high, 0.5) - stand).abs();
        let half = pose.rotation.to_rotation_matrix().matrix().abs() * sides / 2.0;
        let (is_slab, is_around) = (sides.min() < SLAB_THICKNESS, offset.x <= half.x && offset.y <= half.y);
        offset.z + half.z <= BUILDING_HEIGHT_RATIO * size
            && match sides.max() <= BUILDING_LENGTH_RATIO * size {
                true => is_slab || is_around || is_mobile,
                false => is_slab && is_around,
            }
    }
}
