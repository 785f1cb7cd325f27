use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use fixedbitset::FixedBitSet;
use tampr_robot::math::{LANES, Lanes, Lift, Mask, Wide, below, lanes_of};

use crate::solid::{Bounds, Placed};

/// A set of indices into [`Obstacles`].
pub type BodySet = FixedBitSet;

/// The bodies at rest, by index.
#[derive(Clone, Debug)]
pub struct Obstacles {
    /// Clones share the chunks that neither has changed.
    bodies: Vec<Arc<Vec<Placed>>>,
    count: usize,
    /// The low and high corners of the bodies' bounds, one body to a lane.
    chunks: Vec<[[Lanes; 3]; 2]>,
}

impl Obstacles {
    /// Obstacles with these indices.
    pub fn new(bodies: Vec<Placed>) -> Self {
        let (count, mut bodies) = (bodies.len(), bodies.into_iter());
        let chunks = vec![Default::default(); count.div_ceil(LANES)];
        let bodies = chunks.iter().map(|_| Arc::new(bodies.by_ref().take(LANES).collect())).collect();
        let mut obstacles = Self { bodies, count, chunks };
        (0..count).for_each(|index| obstacles.index(index));
        obstacles
    }

    /// Moves a body, or changes its shape.
    pub fn replace(&mut self, index: usize, body: Placed) {
        Arc::make_mut(&mut self.bodies[index / LANES])[index % LANES] = body;
        self.index(index);
    }

    fn index(&mut self, index: usize) {
        let body = &self.bodies[index / LANES][index % LANES];
        let [low, high] = &mut self.chunks[index / LANES];
        for axis in 0..3 {
            low[axis].0[index % LANES] = body.bounds.low[axis];
            high[axis].0[index % LANES] = body.bounds.high[axis];
        }
    }

    /// One body.
    pub fn body(&self, index: usize) -> &Placed {
        &self.bodies[index / LANES][index % LANES]
    }

    /// The set of these bodies.
    pub fn set_of(&self, indices: impl IntoIterator<Item = usize>) -> BodySet {
        let mut set = BodySet::with_capacity(self.count);
        set.extend(indices);
        set
    }

    /// The bodies of `among` that come within `distance` of `body`.
    pub fn near<'a>(&'a self, body: &'a Placed, among: &'a BodySet, distance: f64) -> impl Iterator<Item = usize> {
        self.around(body, among, distance).filter(move |&index| body.is_within(self.body(index), distance))
    }

    /// Like [`near`](Self::near), but it compares only the boxes around the bodies.
    pub fn around<'a>(
        &'a self,
        body: &Placed,
        among: &'a BodySet,
        distance: f64,
    ) -> impl Iterator<Item = usize> + use<'a> {
        let bounds = body.bounds.grown(distance as f32);
        let overlapping = move |chunk| match members(among, chunk) {
            0 => 0,
            members => {
                members & dispatch!(Level::new(), simd => self.overlapping(Wide::splat(simd, 0.0), chunk, &bounds))
            }
        };
        (0..self.chunks.len()).flat_map(move |chunk| lanes_of(overlapping(chunk)).map(move |lane| chunk * LANES + lane))
    }

    pub(crate) fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    /// The bodies of one chunk whose bounds overlap `bounds`.
    #[inline(always)]
    pub(crate) fn overlapping<S: Simd>(&self, like: Wide<S>, chunk: usize, bounds: &Bounds) -> Mask {
        let [low, high] = &self.chunks[chunk];
        let mut apart = 0;
        for axis in 0..3 {
            apart |= below(like.lift(high[axis]), bounds.low[axis]);
            apart |= below(like.lift(bounds.high[axis]), like.lift(low[axis]));
        }
        !apart
    }
}

/// The members of `set` within one chunk.
#[inline(always)]
pub(crate) fn members(set: &BodySet, chunk: usize) -> Mask {
    let (first, bits) = (chunk * LANES, usize::BITS as usize);
    set.as_slice().get(first / bits).map_or(0, |block| (block >> (first % bits)) as Mask)
}
