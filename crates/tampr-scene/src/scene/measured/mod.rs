//! Scenes that come from perception.
//!
//! - `relative` resolves poses that are given in the frame of a body or a link.
//! - `scan` leaves out the points of a cloud that show something known.

mod relative;
mod scan;

/// What a builder is told about how its scene was measured.
#[derive(Clone, Debug, Default)]
pub(super) struct Measuring {
    /// Each entry whose pose is relative, and what to.
    relations: Vec<(String, String)>,
}
