//! The filter: sixteen configurations at once in `f32`, with the instruction set chosen at run time.
//!
//! Each verdict allows for rounding by the batch's *slack*, so it errs only towards "unsure".

mod batch;
mod descend;
mod narrow;
mod pressure;
mod rounded;
mod scan;

pub(crate) use batch::Batch;
pub use pressure::Pressure;
pub(crate) use scan::{Scan, Stop, Surroundings, Suspect};

use tampr_robot::math::Mask;

/// Lanes that are in neither mask are surely clear.
#[derive(Clone, Copy, Default)]
struct Verdict {
    hit: Mask,
    unsure: Mask,
}

/// The distances between two surfaces that decide a lane.
///
/// In a proof, a lane answers for the motion up to the lanes either side of it. A point that is `d` from something at
/// both ends of a chord of length `stride` is at least `sqrt(d² - (stride / 2)²)` from it all along the chord. For the
/// centre of a ball, that loses only the square of the stride.
#[derive(Clone, Copy)]
struct Thresholds {
    /// Further than this, all along the chord, is clear.
    clear: f32,
    half_stride_squared: f32,
    /// Nearer than this is a hit.
    hit: f32,
}

impl Verdict {
    #[inline(always)]
    fn refine(&mut self, near: Mask, hit: Mask) {
        self.hit |= self.unsure & hit;
        self.unsure &= near & !hit;
    }
}

impl Thresholds {
    /// The squared distance from the centre of a ball beyond which the ball is clear.
    #[inline(always)]
    fn clear_squared(self, radius: f32) -> f32 {
        (radius + self.clear) * (radius + self.clear) + self.half_stride_squared
    }

    /// The squared distance from the centre of a ball within which the ball is hit.
    #[inline(always)]
    fn hit_squared(self, radius: f32) -> f32 {
        let distance = if radius + self.hit > 0.0 { radius + self.hit } else { 0.0 };
        distance * distance
    }

    /// The gap beyond which any shape is clear.
    #[inline(always)]
    fn gap(self) -> f32 {
        self.clear_squared(0.0).sqrt()
    }
}
