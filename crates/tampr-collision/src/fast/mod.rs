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
/// centre of a sphere, that loses only the square of the stride.
///
/// The rule needs the same point to be clear at both ends, and different tests may clear the two ends. So only the true
/// rounding of a piece may be used in this way. A ball that merely holds something must be clear by the whole `gap`.
#[derive(Clone, Copy)]
struct Thresholds {
    /// Further than this, all along the chord, is clear.
    clear: f32,
    half_stride_squared: f32,
    /// Surfaces that are further apart than this are clear.
    gap: f32,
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
    /// The thresholds for pieces that must keep this much further apart.
    #[inline(always)]
    fn grown(self, distance: f32) -> Self {
        Self { clear: self.clear + distance, gap: self.gap + distance, hit: self.hit + distance, ..self }
    }

    /// The thresholds for distances that may be wrong by this much more.
    #[inline(always)]
    fn blurred(self, error: f32) -> Self {
        Self { hit: self.hit - error, ..self.grown(error) }
    }

    /// The thresholds for two pieces whose roundings add up to this radius.
    #[inline(always)]
    fn rounded(self, radius: f32) -> Self {
        Self { gap: self.gap.min(self.sphere_clear_squared(radius).sqrt() - radius), ..self }
    }

    /// The squared distance from the centre of a sphere beyond which the sphere itself is clear.
    #[inline(always)]
    fn sphere_clear_squared(self, radius: f32) -> f32 {
        (radius + self.clear) * (radius + self.clear) + self.half_stride_squared
    }

    /// The squared distance from the centre of a ball beyond which all that it holds is clear.
    #[inline(always)]
    fn clear_squared(self, radius: f32) -> f32 {
        (radius + self.gap) * (radius + self.gap)
    }

    /// The squared distance from the centre of a ball within which the ball is hit.
    #[inline(always)]
    fn hit_squared(self, radius: f32) -> f32 {
        let distance = if radius + self.hit > 0.0 { radius + self.hit } else { 0.0 };
        distance * distance
    }
}
