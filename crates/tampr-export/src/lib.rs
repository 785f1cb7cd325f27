//! Scenes and plans in other programs' formats: a scene as a MuJoCo model, and a plan as an MCAP recording.

mod linkage;
mod mjcf;
mod points;
mod recording;

pub use mjcf::{body_name, to_mjcf};
pub use recording::Recording;

/// The colours of links, of bodies and of regions that the scene gives none.
const LINK_COLOR: [f64; 3] = [0.85, 0.87, 0.9];
const BODY_COLOR: [f64; 3] = [0.65, 0.6, 0.55];
const REGION_COLOR: [f64; 3] = [0.3, 0.7, 0.4];
