use fearless_simd::{Level, dispatch, prelude::*};
use smallvec::SmallVec;
use tampr_robot::math::{LANES, Lanes, Lift, Wide, below, lanes_of};

/// Far enough that an unused lane is never near, and near enough that its square is finite.
const UNUSED: f64 = 1e15;
/// Sixteen points are given up on after each this many coordinates, if all are too far already.
const COORDINATES_PER_GLANCE: usize = 3;

/// Points with a search for the nearest few. It is quickest if the coordinates that differ most come first.
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// For each coordinate, its value in each sixteen points.
    columns: Vec<Vec<Lanes>>,
    count: usize,
}

impl Index {
    /// Adds a point, whose number is the count of those before it. Every point has as many coordinates.
    pub fn push(&mut self, point: &[f32]) {
        self.columns.resize(point.len(), Vec::new());
        for (column, &value) in self.columns.iter_mut().zip(point) {
            column.resize(self.count / LANES + 1, Lanes::splat(UNUSED));
            column[self.count / LANES].0[self.count % LANES] = value;
        }
        self.count += 1;
    }

    /// The squared distances and numbers of up to `wanted` points within `radius` that `is_allowed`, nearest first.
    pub fn nearest(&self, point: &[f32], wanted: usize, radius: f32, is_allowed: impl Fn(usize) -> bool) -> Neighbours {
        let (mut found, mut limit) = (Neighbours::new(), radius * radius);
        dispatch!(Level::new(), simd => {
            'chunks: for chunk in 0..self.count.div_ceil(LANES) {
                let mut squared = Wide::splat(simd, 0.0);
                for (columns, values) in self.columns.chunks(COORDINATES_PER_GLANCE).zip(point.chunks(COORDINATES_PER_GLANCE)) {
                    for (column, &value) in columns.iter().zip(values) {
                        let difference = squared.lift(column[chunk]) - value;
                        squared = difference.mul_add(difference, squared);
                    }
                    if below(squared, limit) == 0 {
                        continue 'chunks;
                    }
                }
                for lane in lanes_of(below(squared, limit)) {
                    let (squared, number) = (squared[lane], chunk * LANES + lane);
                    if squared < limit && number < self.count && is_allowed(number) {
                        found.insert(found.partition_point(|it| it.0 <= squared), (squared, number));
                        found.truncate(wanted);
                        limit = found.get(wanted.saturating_sub(1)).map_or(limit, |furthest| furthest.0);
                    }
                }
            }
        });
        found
    }
}

type Neighbours = SmallVec<[(f32, usize); LANES]>;
