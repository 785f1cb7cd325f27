use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::{f32x16, prelude::*};

/// How many configurations a batch holds.
pub const LANES: usize = 16;
/// One bit for each lane.
pub type Mask = u16;
/// Every lane.
pub const ALL_LANES: Mask = Mask::MAX;
/// One value for each lane, in registers.
pub type Wide<S> = f32x16<S>;

/// One value for each lane, in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// The same value in every lane.
    pub fn splat(value: f64) -> Self {
        Self([value as f32; LANES])
    }
}

/// A number kept in both widths, so that neither kind of kernel converts it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Constant {
    /// The number.
    pub exact: f64,
    /// The number, rounded.
    pub fast: f32,
}

impl From<f64> for Constant {
    fn from(exact: f64) -> Self {
        Self { exact, fast: exact as f32 }
    }
}

/// The arithmetic of kinematics: `f64`, or [`Wide`].
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + Lift<Constant>
    + Lift<Self::Stored>
{
    /// How the number is kept in memory.
    type Stored: Copy;
    /// The number as it is kept in memory.
    fn store(self) -> Self::Stored;
    /// `self * factor + addend`.
    fn times_plus(self, factor: Self, addend: Self) -> Self;
    /// Sine and cosine.
    fn sine_cosine(self) -> (Self, Self);
}

/// Converts into `Self`. A vector can only be made with proof of its instruction set, which any other vector carries.
pub trait Lift<T> {
    /// `value` as the same kind of number as `self`, whose own value is ignored.
    fn lift(self, value: T) -> Self;
}

impl Real for f64 {
    type Stored = f64;

    #[inline(always)]
    fn store(self) -> f64 {
        self
    }

    #[inline(always)]
    fn times_plus(self, factor: f64, addend: f64) -> f64 {
        self * factor + addend
    }

    #[inline(always)]
    fn sine_cosine(self) -> (f64, f64) {
        self.sin_cos()
    }
}

impl Lift<f64> for f64 {
    #[inline(always)]
    fn lift(self, value: f64) -> f64 {
        value
    }
}

impl Lift<Constant> for f64 {
    #[inline(always)]
    fn lift(self, value: Constant) -> f64 {
        value.exact
    }
}

impl<S: Simd> Real for Wide<S> {
    type Stored = Lanes;

    #[inline(always)]
    fn store(self) -> Lanes {
        Lanes(self.to_array())
    }

    #[inline(always)]
    fn times_plus(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }

    /// Taylor series about the nearest multiple of π, good to 3e-7.
    #[inline(always)]
    fn sine_cosine(self) -> (Self, Self) {
        // The first part of π has so few bits that its multiples are exact.
        const PI_HEAD: f32 = 3.140_625;
        const PI_TAIL: f32 = (std::f64::consts::PI - PI_HEAD as f64) as f32;
        let half_turns = (self * std::f32::consts::FRAC_1_PI).round_ties_even();
        let angle = half_turns.mul_add(-PI_TAIL, half_turns.mul_add(-PI_HEAD, self));
        let turns = half_turns * 0.5;
        let sign = (turns - turns.round_ties_even()).abs().mul_add(-4.0, 1.0);
        let square = angle * angle;
        let (mut sine, mut cosine) = (self.lift(-1.0 / 39_916_800.0f32), self.lift(1.0 / 479_001_600.0f32));
        for coefficient in [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0f32] {
            sine = sine.mul_add(square, coefficient);
        }
        for coefficient in [-1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0f32] {
            cosine = cosine.mul_add(square, coefficient);
        }
        (sine * angle * sign, cosine * sign)
    }
}

impl<S: Simd> Lift<f32> for Wide<S> {
    #[inline(always)]
    fn lift(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }
}

impl<S: Simd> Lift<Constant> for Wide<S> {
    #[inline(always)]
    fn lift(self, value: Constant) -> Self {
        self.lift(value.fast)
    }
}

impl<S: Simd> Lift<Lanes> for Wide<S> {
    #[inline(always)]
    fn lift(self, value: Lanes) -> Self {
        Self::load_array(self.simd, value.0)
    }
}

/// The lanes in which `value` is less than `limit`.
#[inline(always)]
pub fn below<S: Simd>(value: Wide<S>, limit: impl SimdInto<Wide<S>, S>) -> Mask {
    value.simd_lt(limit).to_bitmask() as Mask
}

/// The first `count` lanes.
pub fn first_lanes(count: usize) -> Mask {
    ((1u32 << count.min(LANES)) - 1) as Mask
}

/// The lanes of a mask, lowest first.
#[inline(always)]
pub fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
