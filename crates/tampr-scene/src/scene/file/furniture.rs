//! The `[[furniture]]` table.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::body::{Files, GraspTable};
use super::color;
use super::pose::posed_table;
use super::robot::Range;
use crate::Furniture;
use crate::fault::Fault;

posed_table! {
    #[serde(deny_unknown_fields, expecting = "a table for a piece of furniture")]
    pub(super) struct FurnitureTable {
        /// The name of its fixed body. The body that a joint moves is named `NAME/JOINT`.
        pub(super) name: String,
        urdf: PathBuf,
        /// The body or the link in whose frame the pose is given, as that is at the start.
        pub(super) relative_to: Option<String>,
        /// A factor on every length in the URDF. The values of slides in this table are those after scaling.
        scale: Option<f64>,
        /// The folder of each package in `package://` paths, where ROS's own search would not find it.
        #[serde(default)]
        packages: BTreeMap<String, PathBuf>,
        /// The first value of joints, which otherwise start closed.
        #[serde(default)]
        start: BTreeMap<String, f64>,
        /// The value at which joints are closed, if that is not the one nearest to 0.
        #[serde(default)]
        closed: BTreeMap<String, f64>,
        /// Joints that never move, each with its value.
        #[serde(default)]
        locked: BTreeMap<String, f64>,
        /// Narrower ranges for joints, each as [least, greatest].
        #[serde(default)]
        limits: BTreeMap<String, Range>,
        /// By joint: the only poses of the tool, in the frame of the joint's child link, that may take its body.
        #[serde(default)]
        grasps: BTreeMap<String, Vec<GraspTable>>,
        /// Links with no `<collision>` to leave unchecked, instead of checking them by their `<visual>`.
        #[serde(default)]
        ignore_visuals: Vec<String>,
        /// The fixed or jointed bodies that its jointed bodies are never checked against.
        #[serde(default)]
        may_touch: Vec<String>,
        /// Types for its jointed bodies.
        #[serde(default)]
        tags: Vec<String>,
        /// Red, green and blue, each from 0 to 1.
        #[serde(default, deserialize_with = "color")]
        #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<f64>>", length(min = 3, max = 4)))]
        color: Option<[f64; 3]>,
    }
}

impl FurnitureTable {
    pub(super) fn furniture(&self, files: &mut Files) -> Result<Furniture, Fault> {
        let [position, rpy] = self.pose_keys().resolve()?;
        let mut piece = Furniture::new(&self.name, files.find("urdf", &self.urdf)?).at(position).rotated(rpy);
        (piece.scale, piece.color) = (self.scale, self.color);
        (piece.start, piece.closed, piece.locked) = (self.start.clone(), self.closed.clone(), self.locked.clone());
        (piece.ignore_visuals, piece.may_touch) = (self.ignore_visuals.clone(), self.may_touch.clone());
        piece = self.tags.iter().fold(piece, Furniture::tag);
        piece = self.packages.iter().fold(piece, |piece, (name, folder)| piece.package(name, files.resolve(folder)));
        piece = self.limits.iter().fold(piece, |piece, (joint, range)| piece.limits(joint, range.0));
        self.grasps.iter().try_fold(piece, |piece, (joint, list)| {
            Ok(piece.grasps(joint, GraspTable::poses(list).map_err(|fault| fault.under(joint).under("grasps"))?))
        })
    }
}
