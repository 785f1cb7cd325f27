//! The tree of a point cloud. A camera gives a new one many times a second, so it is built in linear time, by sorting the
//! points along a Morton curve.

use std::sync::Arc;

use tampr_robot::math::{Vec3, Vector};

use super::{Node, Tree, halve};

const POINTS_PER_LEAF: usize = 24;
/// The bits of a code for each axis, which is also how many one pass of the sort takes.
const BITS: usize = 10;
const CELLS: usize = 1 << BITS;

/// A point's Morton code, and its index.
type Key = (u32, u32);
/// The least and the greatest corner of a box.
type Corners = [[f64; 3]; 2];

impl Tree {
    /// The tree of the `chosen` points, and the centre that it is about. There must be one.
    pub(in crate::solid) fn of_cloud(points: &[[f64; 3]], chosen: &[u32], radius: f64) -> (Self, Vector) {
        let [low, high] = corners(chosen.iter().map(|&index| points[index as usize]));
        let keys = sorted_keys(points, chosen, [low, high]);
        let [x, y, z] = [0, 1, 2].map(|axis| low[axis].midpoint(high[axis]));
        let centred = |&(_, index): &Key| {
            let point = &points[index as usize];
            Vec3 { x: point[0] - x, y: point[1] - y, z: point[2] - z }
        };
        let (points, nodes) = (keys.iter().map(centred).collect(), Vec::with_capacity(keys.len() / 6));
        let mut tree = Self { nodes, rounding: radius, points, triangles: Arc::default() };
        tree.split(&keys, 0);
        (tree, Vector::new(x, y, z))
    }

    /// Adds a node for the points from the slot `start` on that have these keys, and splits it where their codes first
    /// differ. It gives the node's box.
    fn split(&mut self, keys: &[Key], start: usize) -> Corners {
        let (index, slots, differing) =
            (self.nodes.len(), start..start + keys.len(), keys[0].0 ^ keys[keys.len() - 1].0);
        if keys.len() > POINTS_PER_LEAF && differing == 0 {
            // A stray point far away makes the cells coarse, so that many points share a code.
            let given = self.points[slots.clone()].to_vec();
            let mut items = Vec::from_iter(given.iter().map(|at| [at.x as f32, at.y as f32, at.z as f32]).zip(0..));
            halve(&mut items, start as u32, POINTS_PER_LEAF, &mut self.nodes);
            self.points[slots].iter_mut().zip(items).for_each(|(point, (_, from))| *point = given[from as usize]);
            let (low, high) = self.fit(index);
            return [low.into(), high.into()];
        }
        let (zero, items) = (Vec3::default(), start as u32..slots.end as u32);
        self.nodes.push(Node { centre: zero, half: zero, items, first: 0, second: 0 });
        let [low, high] = if keys.len() > POINTS_PER_LEAF {
            let bit = 1 << differing.ilog2();
            let middle = keys.partition_point(|(code, _)| code & bit == 0);
            let before = self.split(&keys[..middle], start);
            (self.nodes[index].first, self.nodes[index].second) = (index as u32 + 1, self.nodes.len() as u32);
            let after = self.split(&keys[middle..], start + middle);
            corners([before[0], before[1], after[0], after[1]].into_iter())
        } else {
            corners(self.points[slots].iter().map(|point| [point.x, point.y, point.z]))
        };
        let [low, high] = [low, high].map(|[x, y, z]| Vec3 { x, y, z });
        (self.nodes[index].centre, self.nodes[index].half) = ((low + high) * 0.5, (high - low) * 0.5);
        [[low.x, low.y, low.z], [high.x, high.y, high.z]]
    }
}

/// The box around some finite points. Plain comparisons are much quicker than `min` and `max`, which allow for NaN.
#[inline(always)]
pub fn corners(points: impl Iterator<Item = [f64; 3]>) -> Corners {
    let (least, most) = (|a: f64, b: f64| if a < b { a } else { b }, |a: f64, b: f64| if a > b { a } else { b });
    let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
    for [x, y, z] in points {
        low = [least(low[0], x), least(low[1], y), least(low[2], z)];
        high = [most(high[0], x), most(high[1], y), most(high[2], z)];
    }
    [low, high]
}

/// A radix sort of the chosen points, which are in a box.
fn sorted_keys(points: &[[f64; 3]], chosen: &[u32], [low, high]: Corners) -> Vec<Key> {
    let spread: [u32; CELLS] =
        std::array::from_fn(|cell| (0..BITS).map(|bit| (cell as u32 >> bit & 1) << (3 * bit)).sum());
    let side = (0..3).map(|axis| high[axis] - low[axis]).fold(1e-9, f64::max);
    let (scale, mut counts) = ((CELLS - 1) as f64 / side, [[0u32; CELLS]; 3]);
    let digit = |code: u32, pass: usize| (code >> (pass * BITS)) as usize % CELLS;
    // Adding this leaves the nearest whole number in the lowest bits, which is quicker than a cast that saturates.
    let cell = |along: f64| spread[(along * scale + (1u64 << 52) as f64).to_bits() as usize % CELLS];
    let mut keys = Vec::with_capacity(chosen.len());
    for &index in chosen {
        let [x, y, z] = points[index as usize];
        let code = cell(x - low[0]) | cell(y - low[1]) << 1 | cell(z - low[2]) << 2;
        for (pass, counts) in counts.iter_mut().enumerate() {
            counts[digit(code, pass)] += 1;
        }
        keys.push((code, index));
    }
    let mut spare = vec![(0, 0); keys.len()];
    for (pass, slots) in counts.iter_mut().enumerate() {
        slots.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
        for &key in &keys {
            let slot = &mut slots[digit(key.0, pass)];
            spare[*slot as usize] = key;
            *slot += 1;
        }
        std::mem::swap(&mut keys, &mut spare);
    }
    keys
}
