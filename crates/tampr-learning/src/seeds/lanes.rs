//! Sixteen numbers at a time. No kernel fuses or reorders its arithmetic, so every instruction set agrees.

use fearless_simd::{f32x16, mask32x16, prelude::*};

pub(crate) const LANES: usize = 16;

/// One value for each lane, in memory.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Block(pub(crate) [f32; LANES]);

impl Block {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, values: f32x16<S>) {
        values.store_array(&mut self.0);
    }
}

/// The block with this `index` of the first `count` values, with 0 in lanes beyond them.
#[inline(always)]
pub(crate) fn load_block<S: Simd>(simd: S, values: &[f32], count: usize, index: usize) -> f32x16<S> {
    let rest = values.get(index * LANES..).unwrap_or_default();
    let lanes = match rest.first_chunk() {
        Some(whole) => *whole,
        None => std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0)),
    };
    let is_wanted = mask32x16::from_bitmask(simd, first_lanes(count, index).into());
    is_wanted.select(f32x16::load_array(simd, lanes), f32x16::splat(simd, 0.0))
}

/// A bit for each lane of the block with this `index` that is among the first `count` values.
#[inline(always)]
pub(crate) fn first_lanes(count: usize, index: usize) -> u16 {
    ((1u32 << count.saturating_sub(index * LANES).min(LANES)) - 1) as u16
}
