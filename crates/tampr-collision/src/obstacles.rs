use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;
use tampr_robot::math::{Vec3, Wide};

use crate::broad::BroadPhase;
use crate::solid::{Bounds, Placed};

const BODIES_PER_RUN: usize = 16;

/// A set of indices into [`Obstacles`].
pub type BodySet = FixedBitSet;

/// The bodies at rest, by index.
#[derive(Clone, Debug)]
pub struct Obstacles {
    /// Clones share the runs that neither has changed.
    bodies: Vec<Arc<Vec<Placed>>>,
    count: usize,
    pub(crate) broad: BroadPhase,
}

impl Obstacles {
    /// Obstacles with these indices.
    pub fn new(bodies: Vec<Placed>) -> Self {
        let broad = BroadPhase::new(&Vec::from_iter(bodies.iter().map(|body| body.bounds)));
        let (count, mut bodies) = (bodies.len(), bodies.into_iter());
        let runs =
            (0..count.div_ceil(BODIES_PER_RUN)).map(|_| Arc::new(bodies.by_ref().take(BODIES_PER_RUN).collect()));
        Self { bodies: runs.collect(), count, broad }
    }

    /// Moves a body, or changes its shape.
    pub fn replace(&mut self, index: usize, body: Placed) {
        self.broad.replace(index, &body.bounds);
        Arc::make_mut(&mut self.bodies[index / BODIES_PER_RUN])[index % BODIES_PER_RUN] = body;
    }

    /// One body.
    pub fn body(&self, index: usize) -> &Placed {
        &self.bodies[index / BODIES_PER_RUN][index % BODIES_PER_RUN]
    }

    /// How many bodies there are.
    pub fn count(&self) -> usize {
        self.count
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
    pub fn around(&self, body: &Placed, among: &BodySet, distance: f64) -> impl Iterator<Item = usize> + use<> {
        self.overlapping(body.bounds.grown(distance as f32), among)
    }

    /// The bodies of `among` whose boxes come within a ball.
    pub(crate) fn around_ball(
        &self,
        (centre, radius): (Vec3<f64>, f64),
        among: &BodySet,
    ) -> impl Iterator<Item = usize> {
        // The excess covers the rounding to `f32`.
        let (point, excess) =
            ([centre.x, centre.y, centre.z].map(|it| it as f32), 1e-5 * (1.0 + radius + centre.dot(centre).sqrt()));
        let bounds = Bounds { low: point, high: point }.grown((radius + excess) as f32);
        self.overlapping(bounds, among).filter(move |&body| self.body(body).bounds.is_near(centre, radius))
    }

    fn overlapping(&self, bounds: Bounds, among: &BodySet) -> impl Iterator<Item = usize> + use<> {
        let mut found = SmallVec::<[usize; 8]>::new();
        dispatch!(Level::new(), simd => {
            let like = Wide::splat(simd, 0.0);
            for chunk in self.broad.chunks_near(like, || bounds) {
                found.extend(self.broad.overlapping(like, chunk, &bounds).filter(|&index| among.contains(index)));
            }
        });
        found.sort_unstable();
        found.into_iter()
    }
}
