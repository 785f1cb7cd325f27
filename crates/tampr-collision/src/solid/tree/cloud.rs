//! The tree of a point cloud. A camera gives a new one many times a second, so it is built in linear time, by sorting the
//! points along a Morton curve.

use std::sync::Arc;

use tampr_robot::math::{Vec3, Vector};

use super::{Node, Tree, halve};

const POINTS_PER_LEAF: usize = 16;
/// The bits of a code for each axis, which is also how many one pass of the sort takes.
const BITS: usize = 10;
const CELLS: usize = 1 << BITS;

/// A point's Morton code, and its index.
type Key = (u32, u32);

impl Tree {
    /// The tree, about `centre`, of points that are within `half` of that.
    pub(in crate::solid) fn of_cloud(points: &[Vector], (centre, half): (Vector, Vector), radius: f64) -> Self {
        let keys = sorted_keys(points, centre - half, 2.0 * half.max());
        let mut points = Vec::from_iter(keys.iter().map(|&(_, index)| Vec3::from(points[index as usize] - centre)));
        let mut nodes = Vec::with_capacity(points.len() / 4);
        split(&keys, &mut points, 0, &mut nodes);
        Self { nodes, rounding: radius, points, triangles: Arc::default() }.fitted()
    }
}

/// A radix sort of the points in a cube with this least corner and side.
fn sorted_keys(points: &[Vector], corner: Vector, side: f64) -> Vec<Key> {
    let spread: [u32; CELLS] =
        std::array::from_fn(|cell| (0..BITS).map(|bit| (cell as u32 >> bit & 1) << (3 * bit)).sum());
    let (scale, mut counts) = ((CELLS - 1) as f64 / side.max(f64::MIN_POSITIVE.sqrt()), [[0u32; CELLS]; 3]);
    let digit = |code: u32, pass: usize| (code >> (pass * BITS)) as usize % CELLS;
    let key = |(index, point): (usize, &Vector)| {
        let along = |axis: usize| spread[((point[axis] - corner[axis]) * scale) as u32 as usize % CELLS] << axis;
        let code = along(0) | along(1) | along(2);
        (0..3).for_each(|pass| counts[pass][digit(code, pass)] += 1);
        (code, index as u32)
    };
    let mut keys = Vec::from_iter(points.iter().enumerate().map(key));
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

/// Adds a node for `points`, the first of which has the slot `start`, and splits it where their codes first differ.
fn split(keys: &[Key], points: &mut [Vec3<f64>], start: u32, nodes: &mut Vec<Node>) -> u32 {
    let differing = keys[0].0 ^ keys[keys.len() - 1].0;
    if keys.len() > POINTS_PER_LEAF && differing == 0 {
        // A stray point far away makes the cells coarse, so that many points share a code.
        let given = points.to_vec();
        let mut items = Vec::from_iter(given.iter().map(|at| [at.x as f32, at.y as f32, at.z as f32]).zip(0..));
        let index = halve(&mut items, start, POINTS_PER_LEAF, nodes);
        points.iter_mut().zip(items).for_each(|(point, (_, from))| *point = given[from as usize]);
        return index;
    }
    let (index, zero) = (nodes.len(), Vec3::default());
    nodes.push(Node { centre: zero, half: zero, items: start..start + keys.len() as u32, first: 0, second: 0 });
    if keys.len() > POINTS_PER_LEAF {
        let middle = keys.partition_point(|(code, _)| code >> differing.ilog2() & 1 == 0);
        let (before, after) = points.split_at_mut(middle);
        nodes[index].first = split(&keys[..middle], before, start, nodes);
        nodes[index].second = split(&keys[middle..], after, start + middle as u32, nodes);
    }
    index as u32
}
