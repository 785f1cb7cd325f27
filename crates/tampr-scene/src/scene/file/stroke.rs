//! The `approach` and `retreat` tables of a body, a region or a pose.

use serde::Deserialize;

use super::optional;
use crate::fault::Fault;
use crate::{SceneBuilder, Stroke};

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with any of `direction`, `length` and `speed`")]
pub(super) struct StrokeTable {
    /// The way that the tool moves, in the frame of the body, the region or the pose.
    #[serde(default, deserialize_with = "optional")]
    direction: Option<[f64; 3]>,
    /// The least distance for which it moves straight.
    length: Option<f64>,
    /// The tool's greatest speed meanwhile.
    speed: Option<f64>,
}

/// Adds the approach and the retreat of whatever has this name.
pub(super) fn add_strokes(
    mut builder: SceneBuilder,
    name: &str,
    tables: [Option<StrokeTable>; 2],
    is_allowed: bool,
) -> Result<SceneBuilder, Fault> {
    let adders = [SceneBuilder::approach, SceneBuilder::retreat];
    for ((key, add), table) in ["approach", "retreat"].into_iter().zip(adders).zip(tables) {
        let Some(StrokeTable { direction, length, speed }) = table else { continue };
        if !is_allowed {
            return Err(Fault::new(format!("only a movable body, a region or a pose can have `{key}`")).under(key));
        }
        let stroke = Stroke { direction: direction.map(Into::into), length, speed, exemption: None };
        builder = add(builder, name, stroke.checked().map_err(|fault| fault.under(key))?);
    }
    Ok(builder)
}
