//! A link's `<inertial>` tag.

use nalgebra::Matrix3;

use super::urdf::origin;
use super::xml::Element;
use crate::math::Pose;

/// How a mass is spread.
#[derive(Clone, Copy, Debug)]
pub struct Inertia {
    /// In kilograms.
    pub mass: f64,
    /// Its centre, and the axes of the `tensor`.
    pub pose: Pose,
    /// About that centre.
    pub tensor: Matrix3<f64>,
}

impl Inertia {
    /// A link has none if its tag is missing or cannot be read. Many files that are good for planning have broken ones.
    pub(super) fn read(link: Element) -> Option<Self> {
        let tag = link.child("inertial")?;
        let [mass] = tag.child("mass")?.numbers("value").ok().filter(|[mass]| *mass > 0.0)?;
        let entry = |name| tag.child("inertia").and_then(|it| it.numbers(name).ok()).map_or(0.0, |[value]| value);
        let [xx, xy, xz, yy, yz, zz] = ["ixx", "ixy", "ixz", "iyy", "iyz", "izz"].map(entry);
        Some(Self { mass, pose: origin(tag).ok()?, tensor: Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz) })
    }
}
