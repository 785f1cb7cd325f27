//! Closes the cracks that exporters leave in a closed mesh: corners that were rounded differently, and T-junctions, where
//! a corner lies on another triangle's edge. No vertex moves. Only the record of which triangles meet is changed.

use tampr_robot::math::{Vec3, Vector};

use super::edges::{Edges, Use};
use crate::solid::Tree;
use crate::solid::triangle::nearest_on;

/// A wider gap than this, in metres, is an opening.
const WIDEST_CRACK: f64 = 1e-4;
/// A crack is also narrower than this share of the shorter edges along it, so that fine detail is not welded shut.
const CRACK_PER_EDGE: f64 = 0.1;

/// The edges with the cracks closed, if there were any.
pub(super) fn mend(mesh: &Tree, edges: &Edges) -> Option<Edges> {
    let length = |uses: &[Use]| Vector::from(segment(mesh, uses)[1] - segment(mesh, uses)[0]).norm();
    let mut lengths: Vec<f64> = edges.rims().map(length).collect();
    let tenth = lengths.len().checked_sub(1)? / 10;
    let width = WIDEST_CRACK.min(CRACK_PER_EDGE * *lengths.select_nth_unstable_by(tenth, f64::total_cmp).1);

    let (mut welded, is_welded) = weld(mesh, edges, width);
    let rim = Rim::new(mesh, &welded);
    let is_cut = welded.cut_rims(|uses| {
        let [from, to] = uses[0].ends;
        let is_own = |vertex: u32| uses.iter().any(|it| mesh.triangles[it.face as usize].contains(&vertex));
        let mut between: Vec<(u32, f64)> = rim.near(segment(mesh, uses), width).collect();
        between
            .retain(|&(vertex, share)| 0.0 < share && share < 1.0 && vertex != from && vertex != to && !is_own(vertex));
        between.sort_by(|a, b| a.1.total_cmp(&b.1));
        [from].into_iter().chain(between.into_iter().map(|(vertex, _)| vertex)).chain([to]).collect()
    });
    (is_welded || is_cut).then_some(welded)
}

/// The edges once the rims' vertices that lie within `width` of each other count as one, and whether any did.
fn weld(mesh: &Tree, edges: &Edges, width: f64) -> (Edges, bool) {
    let (rim, mut leaders) = (Rim::new(mesh, edges), vec![None; mesh.points.len()]);
    let mut is_welded = false;
    for &vertex in &rim.vertices {
        if leaders[vertex as usize].is_none() {
            for (other, _) in rim.near([mesh.points[vertex as usize]; 2], width) {
                is_welded |= *leaders[other as usize].get_or_insert(vertex) != other;
            }
        }
    }
    if !is_welded {
        return (edges.only(|_| true), false);
    }
    let renamed = |corners: &[u32; 3]| corners.map(|corner| leaders[corner as usize].unwrap_or(corner));
    (Edges::new(&Vec::from_iter(mesh.triangles.iter().map(renamed))), true)
}

fn segment(mesh: &Tree, uses: &[Use]) -> [Vec3<f64>; 2] {
    uses[0].ends.map(|end| mesh.points[end as usize])
}

/// The vertices of the rims, indexed by their places.
struct Rim {
    tree: Tree,
    /// The mesh's vertex for each point of the tree.
    vertices: Vec<u32>,
}

impl Rim {
    fn new(mesh: &Tree, edges: &Edges) -> Self {
        let mut vertices: Vec<u32> = edges.rims().flat_map(|uses| uses[0].ends).collect();
        vertices.sort_unstable();
        vertices.dedup();
        let (tree, order) = Tree::of_points(&Vec::from_iter(vertices.iter().map(|&it| mesh.points[it as usize])), 0.0);
        Self { tree, vertices: order.into_iter().map(|index| vertices[index as usize]).collect() }
    }

    /// The vertices within `width` of a segment, each with the share of the segment at which it lies.
    fn near(&self, segment: [Vec3<f64>; 2], width: f64) -> impl Iterator<Item = (u32, f64)> {
        self.tree.slots_where(move |node| node.entry(segment, width).is_some()).filter_map(move |slot| {
            let (share, distance) = nearest_on(segment, self.tree.points[slot]);
            (distance <= width).then(|| (self.vertices[slot], share))
        })
    }
}
