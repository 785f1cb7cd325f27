//! Finds the boxes that overlap a box. They lie sixteen to a *chunk*, with their neighbours in space, and the boxes around
//! the chunks lie sixteen to a *cover*.

use std::sync::Arc;

use fearless_simd::prelude::*;
use smallvec::SmallVec;
use tampr_robot::math::{LANES, Lanes, Lift, Mask, Wide, below, lanes_of};

use crate::solid::Bounds;

/// So few chunks are tested sooner than they are sorted or covered.
const FEW_CHUNKS: usize = 2;

#[derive(Clone, Debug)]
pub(crate) struct BroadPhase {
    /// The box in each lane of each chunk, and the reverse. A box that moves keeps its lane.
    owners: Arc<[u32]>,
    slots: Arc<[u32]>,
    chunks: Vec<Boxes>,
    covers: Vec<Boxes>,
}

/// The low and high corners, one box to a lane.
#[derive(Clone, Copy, Debug)]
struct Boxes([[Lanes; 3]; 2]);

impl BroadPhase {
    pub(crate) fn new(boxes: &[Bounds]) -> Self {
        let count = boxes.len().div_ceil(LANES);
        let mut owners: Vec<u32> = (0..boxes.len() as u32).collect();
        if count > FEW_CHUNKS {
            gather(&mut owners, boxes);
        }
        let (mut slots, mut chunks) = (vec![0; boxes.len()], vec![Boxes::EMPTY; count]);
        for (slot, &owner) in owners.iter().enumerate() {
            slots[owner as usize] = slot as u32;
            chunks[slot / LANES].set(slot % LANES, &boxes[owner as usize]);
        }
        let covers = vec![Boxes::EMPTY; if count > FEW_CHUNKS { count.div_ceil(LANES) } else { 0 }];
        let mut broad = Self { owners: owners.into(), slots: slots.into(), chunks, covers };
        (0..count).for_each(|chunk| broad.cover(chunk));
        broad
    }

    pub(crate) fn replace(&mut self, index: usize, bounds: &Bounds) {
        let slot = self.slots[index] as usize;
        self.chunks[slot / LANES].set(slot % LANES, bounds);
        self.cover(slot / LANES);
    }

    fn cover(&mut self, chunk: usize) {
        if let Some(cover) = self.covers.get_mut(chunk / LANES) {
            let [low, high] = self.chunks[chunk].0;
            let low = low.map(|lanes| lanes.0.into_iter().fold(f32::INFINITY, f32::min));
            let high = high.map(|lanes| lanes.0.into_iter().fold(f32::NEG_INFINITY, f32::max));
            cover.set(chunk % LANES, &Bounds { low, high });
        }
    }

    /// The chunks that may have a box which overlaps the `bounds`. Among few, those are not asked for.
    #[inline(always)]
    pub(crate) fn chunks_near<S: Simd>(&self, like: Wide<S>, bounds: impl FnOnce() -> Bounds) -> SmallVec<[u32; 16]> {
        if self.covers.is_empty() {
            return (0..self.chunks.len() as u32).collect();
        }
        let (bounds, mut near) = (bounds(), SmallVec::new());
        for (first, cover) in (0..).step_by(LANES).zip(&self.covers) {
            for lane in lanes_of(cover.overlapping(like, &bounds)) {
                if self.chunks[first + lane].overlapping(like, &bounds) != 0 {
                    near.push((first + lane) as u32);
                }
            }
        }
        near
    }

    /// The indices of one chunk's boxes that overlap `bounds`.
    #[inline(always)]
    pub(crate) fn overlapping<S: Simd>(
        &self,
        like: Wide<S>,
        chunk: u32,
        bounds: &Bounds,
    ) -> impl Iterator<Item = usize> + use<'_, S> {
        let owners = &self.owners[chunk as usize * LANES..];
        lanes_of(self.chunks[chunk as usize].overlapping(like, bounds))
            .filter_map(move |lane| Some(*owners.get(lane)? as usize))
    }
}

impl Boxes {
    const EMPTY: Self = Self([[Lanes([f32::INFINITY; LANES]); 3], [Lanes([f32::NEG_INFINITY; LANES]); 3]]);

    fn set(&mut self, lane: usize, bounds: &Bounds) {
        for axis in 0..3 {
            (self.0[0][axis].0[lane], self.0[1][axis].0[lane]) = (bounds.low[axis], bounds.high[axis]);
        }
    }

    #[inline(always)]
    fn overlapping<S: Simd>(&self, like: Wide<S>, bounds: &Bounds) -> Mask {
        let ([low, high], mut apart) = (&self.0, 0);
        for axis in 0..3 {
            apart |= below(like.lift(high[axis]), bounds.low[axis]);
            apart |= below(like.lift(bounds.high[axis]), like.lift(low[axis]));
        }
        !apart
    }
}

/// Orders boxes so that each chunk's are alike, by halving along the coordinate of a corner that varies most. Both corners
/// count, so long walls end up together and not one in every chunk. Empty boxes go last.
fn gather(indices: &mut [u32], boxes: &[Bounds]) {
    if indices.len() <= LANES {
        return;
    }
    let coordinate = |index: u32, of: usize| {
        let Bounds { low, high } = &boxes[index as usize];
        if low[0] <= high[0] { [low, high][of / 3][of % 3] } else { f32::NAN }
    };
    let spreads: [f32; 6] = std::array::from_fn(|of| {
        let values = indices.iter().step_by(indices.len() / LANES).map(|&index| coordinate(index, of));
        values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min)
    });
    let widest = (0..6).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0);
    let half = (indices.len() / 2).next_multiple_of(LANES);
    indices
        .select_nth_unstable_by(half, |&a, &b| coordinate(a, widest).total_cmp(&coordinate(b, widest)).then(a.cmp(&b)));
    let (first, second) = indices.split_at_mut(half);
    gather(first, boxes);
    gather(second, boxes);
}
