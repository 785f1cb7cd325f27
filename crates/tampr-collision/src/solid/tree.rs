//! Nested boxes around triangles or points. Both layers descend the same tree.
//!
//! Each box is measured from the corners or the boxes that it holds, so it encloses them by construction.

mod cloud;

use std::ops::Range;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};
use tampr_robot::math::{Vec3, Vector};

pub use cloud::corners as box_around;

use super::ray::crosses_box;
use super::{Triangle, corners_of};

const TRIANGLES_PER_LEAF: usize = 2;
const POINTS_PER_LEAF: usize = 8;
/// Boxes are grown by this for a ray, so that it cannot slip past one that has no thickness.
const RAY_GRACE: f64 = 1e-9;

#[derive(Debug)]
pub(crate) struct Tree {
    /// A node comes before its children.
    pub(crate) nodes: Vec<Node>,
    /// The radius of each point. Boxes do not include it.
    pub(crate) rounding: f64,
    /// The vertices of a mesh, or the points of a cloud in the order of the leaves.
    pub(crate) points: Vec<Vec3<f64>>,
    /// In the order of the leaves. A cloud has none.
    pub(super) triangles: Arc<[[u32; 3]]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) centre: Vec3<f64>,
    pub(crate) half: Vec3<f64>,
    items: Range<u32>,
    /// The indices of the children. Both are zero for a leaf.
    first: u32,
    second: u32,
}

/// What a leaf holds.
#[derive(Clone, Copy)]
pub(crate) enum Item {
    Point(Vec3<f64>),
    Triangle(Triangle),
}

impl Tree {
    pub(super) fn of_triangles(vertices: Vec<Vec3<f64>>, triangles: &[[u32; 3]]) -> Self {
        let centre = |corners: &[u32; 3]| Triangle(corners.map(|corner| vertices[corner as usize])).centre();
        let (nodes, order) = arrange(triangles.iter().map(centre), TRIANGLES_PER_LEAF);
        let triangles = order.into_iter().map(|index| triangles[index as usize]).collect();
        Self { nodes, rounding: 0.0, points: vertices, triangles }.fitted()
    }

    /// The tree, and for each of its points the index that it had among those given.
    pub(super) fn of_points(points: &[Vec3<f64>], radius: f64) -> (Self, Vec<u32>) {
        let (nodes, order) = arrange(points.iter().copied(), POINTS_PER_LEAF);
        let points = order.iter().map(|&index| points[index as usize]).collect();
        (Self { nodes, rounding: radius, points, triangles: Arc::default() }.fitted(), order)
    }

    /// The same triangles over vertices that have moved a little.
    pub(super) fn with_vertices(&self, vertices: Vec<Vec3<f64>>) -> Self {
        Self { nodes: self.nodes.clone(), points: vertices, triangles: self.triangles.clone(), ..*self }.fitted()
    }

    /// Measures every box, from the leaves up.
    fn fitted(mut self) -> Self {
        self.fit(0);
        self
    }

    fn fit(&mut self, index: usize) -> (Vector, Vector) {
        let node = &self.nodes[index];
        let boxes = match node.children() {
            Some(children) => children.map(|child| self.fit(child as usize)),
            None if self.triangles.is_empty() => [corners_of(node.slots().map(|slot| self.points[slot].into())); 2],
            None => [corners_of(node.slots().flat_map(|slot| self.triangle(slot).0).map(Vector::from)); 2],
        };
        let (low, high) = (boxes[0].0.inf(&boxes[1].0), boxes[0].1.sup(&boxes[1].1));
        (self.nodes[index].centre, self.nodes[index].half) = (((low + high) / 2.0).into(), ((high - low) / 2.0).into());
        (low, high)
    }

    #[inline(always)]
    pub(super) fn triangle(&self, slot: usize) -> Triangle {
        let [a, b, c] = self.triangles[slot];
        Triangle([self.points[a as usize], self.points[b as usize], self.points[c as usize]])
    }

    pub(super) fn all_triangles(&self) -> impl Iterator<Item = Triangle> + Clone {
        (0..self.triangles.len()).map(|slot| self.triangle(slot))
    }

    /// One of the triangles or points that [`Node::slots`] lists.
    #[inline(always)]
    pub(crate) fn item(&self, slot: usize) -> Item {
        if self.triangles.is_empty() { Item::Point(self.points[slot]) } else { Item::Triangle(self.triangle(slot)) }
    }

    /// The slots in each leaf whose box, and every box above it, passes a test.
    pub(crate) fn slots_where(&self, is_near: impl Fn(&Node) -> bool) -> impl Iterator<Item = usize> {
        let mut open: SmallVec<[u32; 32]> = smallvec![0];
        let leaves = std::iter::from_fn(move || {
            loop {
                let node = &self.nodes[open.pop()? as usize];
                match node.children() {
                    _ if !is_near(node) => {}
                    Some([first, second]) => open.extend_from_slice(&[second, first]),
                    None => return Some(node.slots()),
                }
            }
        });
        leaves.flatten()
    }

    /// The slot of least cost below `limit`, by branch and bound. `bound` is at most the cost of anything in a box.
    fn cheapest(
        &self,
        mut limit: f64,
        bound: impl Fn(&Node) -> f64,
        cost: impl Fn(usize) -> f64,
    ) -> Option<(usize, f64)> {
        let (mut best, mut open): (_, SmallVec<[(u32, f64); 32]>) = (None, smallvec![(0, bound(&self.nodes[0]))]);
        while let Some((index, least)) = open.pop() {
            let node = &self.nodes[index as usize];
            match node.children() {
                _ if least >= limit => {}
                Some(children) => {
                    let [a, b] = children.map(|child| (child, bound(&self.nodes[child as usize])));
                    open.extend_from_slice(&if a.1 < b.1 { [b, a] } else { [a, b] });
                }
                None => {
                    for (slot, cost) in node.slots().map(|slot| (slot, cost(slot))) {
                        if cost < limit {
                            (best, limit) = (Some((slot, cost)), cost);
                        }
                    }
                }
            }
        }
        best
    }

    /// The least coordinate of a mesh along a direction.
    pub(super) fn least_along(&self, direction: Vec3<f64>) -> f64 {
        // Without this, rounding would make each triangle of a level face look a little lower than the last.
        const TIE: f64 = 1e-13;
        let slopes = direction.map(f64::abs);
        let bound = |node: &Node| node.centre.dot(direction) - node.half.dot(slopes) + TIE;
        let cost = |slot| self.triangle(slot).0.iter().map(|corner| corner.dot(direction)).fold(f64::MAX, f64::min);
        self.cheapest(f64::INFINITY, bound, cost).map_or(0.0, |(_, least)| least)
    }

    /// A lower bound on the distance from a point to a mesh's triangles, which is within 2% of it.
    pub(super) fn distance_below(&self, point: Vec3<f64>) -> f64 {
        // The exact distance from the middle of a fine sphere would take a visit to every triangle.
        const SHARE: f64 = 0.98;
        let bound = |node: &Node| node.distance(point) / SHARE;
        self.cheapest(f64::INFINITY, bound, |slot| self.triangle(slot).distance(point)).map_or(0.0, |it| it.1 * SHARE)
    }

    /// The first triangle that a ray along a unit direction meets within `range`, and how far it goes.
    pub(super) fn cast(&self, origin: Vec3<f64>, direction: Vec3<f64>, range: f64) -> Option<(Triangle, f64)> {
        let range = range.min(self.nodes[0].distance(origin) + 2.0 * Vector::from(self.nodes[0].half).norm() + 1.0);
        let ends = [origin, origin + direction * range];
        let bound = |node: &Node| node.entry(ends, RAY_GRACE).map_or(f64::INFINITY, |share| share * range);
        let cost =
            |slot| self.triangle(slot).cast(origin, direction).filter(|&it| it >= -RAY_GRACE).unwrap_or(f64::MAX);
        self.cheapest(range.next_up(), bound, cost).map(|(slot, distance)| (self.triangle(slot), distance.max(0.0)))
    }
}

impl Node {
    /// The two children, unless this is a leaf.
    #[inline(always)]
    pub(crate) fn children(&self) -> Option<[u32; 2]> {
        (self.second != 0).then_some([self.first, self.second])
    }

    /// The triangles or points under the node.
    #[inline(always)]
    pub(crate) fn slots(&self) -> Range<usize> {
        self.items.start as usize..self.items.end as usize
    }

    pub(crate) fn distance(&self, point: Vec3<f64>) -> f64 {
        Vector::from(((point - self.centre).map(f64::abs) - self.half).map(|excess| excess.max(0.0))).norm()
    }

    /// The share of a segment at which it enters the box, once that is grown by a margin.
    pub(super) fn entry(&self, ends: [Vec3<f64>; 2], margin: f64) -> Option<f64> {
        let half = Vector::from(self.half).add_scalar(margin);
        crosses_box(ends.map(|end| (end - self.centre).into()), -half, half)
    }
}

impl Item {
    #[inline(always)]
    pub(crate) fn corners(&self) -> &[Vec3<f64>] {
        match self {
            Self::Point(point) => std::slice::from_ref(point),
            Self::Triangle(triangle) => &triangle.0,
        }
    }
}

/// Nodes that have yet to be measured, and the order in which their leaves hold the items that have these centres.
fn arrange(centres: impl Iterator<Item = Vec3<f64>>, per_leaf: usize) -> (Vec<Node>, Vec<u32>) {
    let mut items: Vec<([f32; 3], u32)> = centres.map(|at| [at.x as f32, at.y as f32, at.z as f32]).zip(0..).collect();
    let mut nodes = Vec::new();
    halve(&mut items, 0, per_leaf, &mut nodes);
    (nodes, items.into_iter().map(|(_, index)| index).collect())
}

/// Adds a node for `items`, the first of which has the slot `start`, and splits it where they are most spread out.
fn halve(items: &mut [([f32; 3], u32)], start: u32, per_leaf: usize, nodes: &mut Vec<Node>) -> u32 {
    let (index, zero) = (nodes.len(), Vec3::default());
    nodes.push(Node { centre: zero, half: zero, items: start..start + items.len() as u32, first: 0, second: 0 });
    if items.len() > per_leaf {
        // A sample tells the spread well enough.
        let sample = items.iter().step_by(items.len() / 64 + 1);
        let (low, high) = corners_of(sample.map(|(centre, _)| centre.map(f64::from).into()));
        let (axis, middle) = ((high - low).imax(), items.len() / 2);
        items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (before, after) = items.split_at_mut(middle);
        nodes[index].first = halve(before, start, per_leaf, nodes);
        nodes[index].second = halve(after, start + middle as u32, per_leaf, nodes);
    }
    index as u32
}
