//! The filter: sixteen configurations at once in `f32`, with the instruction set chosen at run time.
//!
//! Each verdict allows for rounding by the batch's *slack*, so it errs only towards "unsure".

mod batch;
mod fit;
mod narrow;
mod scan;

pub(crate) use batch::Batch;
pub(crate) use fit::{Ball, fit};
pub(crate) use scan::{Margin, Scan, Surroundings};
