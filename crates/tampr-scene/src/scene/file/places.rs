//! The `[[region]]` and `[[pose]]` tables.

use tampr_robot::math::pose;

use super::pose::posed_table;
use super::{StrokeTable, color, exactly};
use crate::fault::Fault;
use crate::{Region, SceneBuilder};

posed_table! {
    #[serde(deny_unknown_fields, expecting = "a table for a pose")]
    pub(super) struct PoseTable {
        pub(super) name: String,
        /// The fixed bodies that hold a body here, with nothing under it. It may touch them as it enters along the `approach`.
        held_by: Option<Vec<String>>,
        /// How the tool comes in to put a body down here. A body is taken out the same way.
        pub(super) approach: Option<StrokeTable>,
        /// How the tool leaves afterwards.
        pub(super) retreat: Option<StrokeTable>,
        /// The body or the link in whose frame the pose is given, as that is at the start.
        relative_to: Option<String>,
    }
}

posed_table! {
    #[serde(deny_unknown_fields, expecting = "a table for a region")]
    pub(super) struct RegionTable {
        pub(super) name: String,
        /// How the tool comes in to put a body down here. A body is taken out the same way.
        pub(super) approach: Option<StrokeTable>,
        /// How the tool leaves afterwards.
        pub(super) retreat: Option<StrokeTable>,
        /// A jointed or movable body that carries it, or a piece of furniture that it is in. Its pose is then in that frame.
        frame: Option<String>,
        /// The body or the link in whose frame the pose is given, as that is at the start.
        relative_to: Option<String>,
        #[serde(deserialize_with = "exactly")]
        size: [f64; 2],
        /// Makes it the floor of a bin: bodies may be let go up to this height above it, and pile up in it.
        drop: Option<f64>,
        #[serde(default)]
        tags: Vec<String>,
        /// Red, green and blue, each from 0 to 1.
        #[serde(default, deserialize_with = "color")]
        #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<f64>>", length(min = 3, max = 4)))]
        color: Option<[f64; 3]>,
    }
}

/// Adds a file's regions and named poses to a scene.
pub(super) fn add_places(
    mut builder: SceneBuilder,
    regions: Vec<RegionTable>,
    poses: Vec<PoseTable>,
) -> Result<SceneBuilder, Fault> {
    for (index, table) in regions.into_iter().enumerate() {
        let [position, rpy] =
            table.pose_keys().resolve().map_err(|it| it.about(&table.name).under(index).under("region"))?;
        let RegionTable { name, size, tags, color, frame, drop, relative_to, .. } = table;
        builder = relative_to.into_iter().fold(builder, |builder, other| builder.relative_to(&name, other));
        builder = builder.region(Region { name, size, position, rpy, tags, color, frame, drop });
    }
    for (index, table) in poses.into_iter().enumerate() {
        let [position, rpy] =
            table.pose_keys().resolve().map_err(|it| it.about(&table.name).under(index).under("pose"))?;
        let PoseTable { name, held_by, relative_to, .. } = table;
        builder = relative_to.into_iter().fold(builder, |builder, other| builder.relative_to(&name, other));
        builder = held_by.into_iter().fold(builder, |builder, holders| builder.held_by(&name, holders));
        builder = builder.pose(name, pose(position, rpy));
    }
    Ok(builder)
}
