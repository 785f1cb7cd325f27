//! The `[uncertainty]` table.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{exactly, optional};
use crate::{Camera, Uncertainty};

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table for what is uncertain")]
pub(super) struct UncertaintyTable {
    camera: Vec<CameraTable>,
    hidden: BTreeMap<String, BTreeMap<String, f64>>,
    miss_rate: f64,
    position_noise: f64,
    yaw_noise: f64,
    grasp_failure_rate: f64,
    move_rate: f64,
    move_distance: Option<f64>,
    particles: Option<usize>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table for a camera")]
struct CameraTable {
    link: Option<String>,
    #[serde(deserialize_with = "exactly")]
    position: [f64; 3],
    #[serde(deserialize_with = "exactly")]
    rpy: [f64; 3],
    #[serde(deserialize_with = "optional")]
    field_of_view: Option<[f64; 2]>,
    #[serde(deserialize_with = "optional")]
    range: Option<[f64; 2]>,
}

impl From<UncertaintyTable> for Uncertainty {
    fn from(table: UncertaintyTable) -> Self {
        let UncertaintyTable { hidden, miss_rate, position_noise, yaw_noise, grasp_failure_rate, move_rate, .. } =
            table;
        Self {
            cameras: table.camera.into_iter().map(Camera::from).collect(),
            hidden,
            miss_rate,
            position_noise,
            yaw_noise,
            grasp_failure_rate,
            move_rate,
            move_distance: table.move_distance.unwrap_or(Self::default().move_distance),
            particles: table.particles.unwrap_or(Self::default().particles),
        }
    }
}

impl From<CameraTable> for Camera {
    fn from(CameraTable { link, position, rpy, field_of_view, range }: CameraTable) -> Self {
        let field_of_view = field_of_view.unwrap_or(Self::default().field_of_view);
        Self { link, position, rpy, field_of_view, range: range.unwrap_or(Self::default().range) }
    }
}
