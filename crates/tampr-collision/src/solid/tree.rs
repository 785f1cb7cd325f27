//! Nested boxes around triangles or points. Both layers descend the same tree.

use std::collections::HashSet;
use std::ops::Range;

use tampr_robot::math::{Vec3, Vector};

use super::corners_of;

/// A leaf holds this many corners at most: two triangles, or eight points.
const LEAF_CORNERS: usize = 8;

#[derive(Debug)]
pub(crate) struct Tree {
    /// Each node is followed by its first child.
    pub(crate) nodes: Vec<Node>,
    /// The radius of each point. Boxes do not include it.
    pub(crate) rounding: f64,
    corners: Vec<Vec3<f64>>,
    corners_per_item: usize,
    is_closed: bool,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) centre: Vec3<f64>,
    pub(crate) half: Vec3<f64>,
    items: Range<usize>,
    /// The two children, unless this is a leaf.
    pub(crate) children: Option<[u32; 2]>,
}

impl Tree {
    pub(super) fn of_triangles(vertices: &[Vector], triangles: &[[u32; 3]]) -> Self {
        let items = triangles.iter().map(|triangle| triangle.map(|corner| vertices[corner as usize]));
        Self { is_closed: is_watertight(triangles), ..Self::new(items.collect(), 0.0) }
    }

    pub(super) fn of_points(points: impl Iterator<Item = Vector>, radius: f64) -> Self {
        Self::new(points.map(|point| [point]).collect(), radius)
    }

    fn new<const N: usize>(mut items: Vec<[Vector; N]>, rounding: f64) -> Self {
        let mut tree = Self { nodes: Vec::new(), rounding, corners: Vec::new(), corners_per_item: N, is_closed: false };
        tree.split(&mut items, 0);
        tree.corners = items.into_iter().flatten().map(Vec3::from).collect();
        tree
    }

    fn split<const N: usize>(&mut self, items: &mut [[Vector; N]], first: usize) -> u32 {
        let (index, (low, high)) = (self.nodes.len(), corners_of(items.iter().flatten().copied()));
        let (centre, half) = ((low + high) / 2.0, (high - low) / 2.0);
        self.nodes.push(Node {
            centre: centre.into(),
            half: half.into(),
            items: first..first + items.len(),
            children: None,
        });
        if items.len() * N > LEAF_CORNERS {
            let (axis, middle) = (half.imax(), items.len() / 2);
            let position = |item: &[Vector; N]| item.iter().map(|corner| corner[axis]).sum::<f64>();
            items.select_nth_unstable_by(middle, |a, b| position(a).total_cmp(&position(b)));
            let (before, after) = items.split_at_mut(middle);
            self.nodes[index].children = Some([self.split(before, first), self.split(after, first + middle)]);
        }
        index as u32
    }

    /// The corners of each triangle or point under a node.
    #[inline(always)]
    pub(crate) fn items(&self, node: &Node) -> std::slice::ChunksExact<'_, Vec3<f64>> {
        self.corners[node.items.start * self.corners_per_item..node.items.end * self.corners_per_item]
            .chunks_exact(self.corners_per_item)
    }

    /// Whether this is a watertight mesh with the point inside it.
    pub(crate) fn encloses(&self, point: Vec3<f64>) -> bool {
        // The nudge keeps the ray off the edges of meshes with round coordinates.
        self.is_closed && self.winding(&self.nodes[0], point + Vec3 { x: 1.234_567e-9, y: 2.765_431e-9, z: 0.0 }) != 0
    }

    /// The signed count of the triangles straight above a point.
    fn winding(&self, node: &Node, point: Vec3<f64>) -> i32 {
        let offset = point - node.centre;
        if offset.x.abs() > node.half.x || offset.y.abs() > node.half.y || offset.z > node.half.z {
            return 0;
        }
        let crossing = |corners: &[Vec3<f64>]| {
            let [a, b, c] = [0, 1, 2].map(|corner| corners[corner] - point);
            let signs = [a.cross(b).z, b.cross(c).z, c.cross(a).z, a.cross(b).dot(c)];
            i32::from(signs.iter().all(|&sign| sign > 0.0)) - i32::from(signs.iter().all(|&sign| sign < 0.0))
        };
        match node.children {
            Some(children) => children.iter().map(|&child| self.winding(&self.nodes[child as usize], point)).sum(),
            None => self.items(node).map(crossing).sum(),
        }
    }
}

/// Whether each edge is crossed in both directions.
pub(super) fn is_watertight(triangles: &[[u32; 3]]) -> bool {
    let edges: HashSet<[u32; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    edges.iter().all(|&[from, to]| edges.contains(&[to, from]))
}
