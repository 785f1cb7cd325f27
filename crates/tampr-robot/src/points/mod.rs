//! Files that list points: PCD, and PLY, which may also join its points into faces.

mod pcd;
pub(crate) mod ply;
mod table;

use std::path::Path;

use crate::{InputError, read_bytes};

/// No point cloud may have more points than this.
pub const MAX_POINTS: usize = 10_000_000;

/// Reads the points of a PLY or PCD file, as text or binary. They include those that are not finite.
pub fn read_points(file: &Path) -> Result<Vec<[f64; 3]>, InputError> {
    let bytes = read_bytes(file).map_err(|error| InputError::new(format!("cannot be read: {error}")));
    let points = bytes.and_then(|bytes| if ply::is_ply(&bytes) { ply::points(&bytes) } else { pcd::points(&bytes) });
    points.map_err(|error| error.in_file(file))
}
