//! Finds the closed surfaces among a mesh's faces.
//!
//! Each of three methods proposes groups of faces, with a facing for each face. A group is accepted only if it is
//! *closed*: along every edge its faces run as often one way as the other. What is left goes on to the next method.

use petgraph::unionfind::UnionFind;
use smallvec::SmallVec;
use tampr_robot::math::Vector;

use super::edges::{Edges, Use};
use crate::solid::Tree;

/// The file winds a shell one way if that way has at least this much more of its area than the other.
const CLEAR_MAJORITY: f64 = 0.5;
/// Faces at an edge that are less than this angle apart lie on each other.
const COPLANAR: f64 = 1e-4;

/// A closed surface.
pub(super) struct Shell {
    /// The slot of each face, and the facing that makes it point outwards.
    pub(super) faces: Vec<(u32, i8)>,
    /// 1 if the file winds it to face outwards, -1 if inwards, and 0 if the file is unclear.
    pub(super) sense: i8,
}

/// For each slot, a group and a facing. Faces whose facing is zero are in no group.
type Proposal = Vec<(u32, i8)>;

pub(super) fn find(mesh: &Tree, edges: &Edges) -> Vec<Shell> {
    let (mut shells, mut rest) = (Vec::new(), None);
    for propose in [patches, as_written, outer_sides] {
        let edges = rest.as_ref().unwrap_or(edges);
        let mut proposal = propose(mesh, edges);
        drop_open_groups(edges, &mut proposal);
        let mut faces: Vec<(u32, i8)> = (0..).zip(proposal.iter().map(|it| it.1)).filter(|it| it.1 != 0).collect();
        let group = |&(slot, _): &(u32, i8)| proposal[slot as usize].0;
        faces.sort_by_key(group);
        shells.extend(faces.chunk_by(|a, b| group(a) == group(b)).map(|faces| Shell::new(mesh, edges, faces)));

        // Without a branching edge, the first method finds all that there is.
        if edges.runs().all(|uses| uses.len() <= 2) {
            break;
        }
        rest = Some(edges.only(|face| proposal[face as usize].1 == 0));
    }
    shells
}

impl Shell {
    fn new(mesh: &Tree, edges: &Edges, faces: &[(u32, i8)]) -> Self {
        let (mut volume, mut agreeing, mut area) = (0.0, 0.0, 0.0);
        for &(slot, facing) in faces {
            let size = mesh.triangle(slot as usize).doubled_area().norm();
            volume += f64::from(facing) * cone_volume(mesh, slot);
            agreeing += f64::from(facing.signum() * edges.copies[slot as usize].signum()) * size;
            area += size;
        }
        let outwards: i8 = if volume < 0.0 { -1 } else { 1 };
        Self {
            faces: faces.iter().map(|&(slot, facing)| (slot, facing * outwards)).collect(),
            sense: if agreeing.abs() > CLEAR_MAJORITY * area { agreeing.signum() as i8 * outwards } else { 0 },
        }
    }

    /// Writes the facing of each of its faces, times a sign.
    pub(super) fn write(&self, sign: i8, facings: &mut [i8]) {
        self.faces.iter().for_each(|&(slot, facing)| facings[slot as usize] = sign * facing);
    }
}

/// Six times the signed volume between a triangle and the origin.
fn cone_volume(mesh: &Tree, slot: u32) -> f64 {
    let triangle = mesh.triangle(slot as usize);
    triangle.doubled_area().dot(&triangle.0[0].into())
}

fn drop_open_groups(edges: &Edges, proposal: &mut Proposal) {
    let mut is_open = vec![false; 2 * proposal.len()];
    for uses in edges.runs() {
        let flow = |it: &Use| (proposal[it.face as usize].0, i32::from(proposal[it.face as usize].1 * it.direction));
        let mut flows: SmallVec<[(u32, i32); 4]> = uses.iter().map(flow).collect();
        flows.sort_unstable();
        for group in flows.chunk_by(|a, b| a.0 == b.0) {
            is_open[group[0].0 as usize] |= group.iter().map(|(_, flow)| flow).sum::<i32>() != 0;
        }
    }
    proposal.iter_mut().filter(|(group, _)| is_open[*group as usize]).for_each(|(_, facing)| *facing = 0);
}

/// Groups the faces that are joined by edges with exactly two, and turns them to agree. This finds ordinary shells,
/// however their triangles are flipped and however they overlap.
fn patches(mesh: &Tree, edges: &Edges) -> Proposal {
    let sides = join_sides(mesh, edges.runs().filter(|uses| uses.len() == 2), |_| {});
    let patch = |&[front, back]: &[u32; 2]| (front.min(back), front.cmp(&back) as i8);
    let mut proposal = vec![(0, 0); sides.len()];
    edges.runs().flatten().for_each(|it| proposal[it.face as usize] = patch(&sides[it.face as usize]));
    proposal
}

/// Groups all faces that are joined, and trusts the file's winding. This finds overlapping shells with faces in common.
fn as_written(mesh: &Tree, edges: &Edges) -> Proposal {
    let (components, mut proposal) = (components(mesh, edges), vec![(0, 0); mesh.triangles.len()]);
    for face in edges.runs().flatten().map(|it| it.face as usize) {
        proposal[face] = (components[face], edges.copies[face]);
    }
    proposal
}

/// Groups the faces that have the outside on just one of their sides. This finds shells with fins or inner walls.
fn outer_sides(mesh: &Tree, edges: &Edges) -> Proposal {
    let components = components(mesh, edges);
    let patches = patches(mesh, edges);
    let sides = join_sides(mesh, edges.runs(), |uses| sort_around_edge(mesh, &patches, uses));
    // The sides that face one space form a closed surface. Only the outside's has normals that point away from a volume.
    let mut volumes = vec![0.0; 2 * sides.len()];
    for (slot, &[front, back]) in (0..).zip(&sides).filter(|(_, [front, back])| front != back) {
        volumes[front as usize] += cone_volume(mesh, slot);
        volumes[back as usize] -= cone_volume(mesh, slot);
    }
    let mut outsides: Vec<Option<u32>> = vec![None; sides.len()];
    for face in edges.runs().flatten().map(|it| it.face as usize) {
        let outside = &mut outsides[components[face] as usize];
        let spaces = sides[face].into_iter().chain(*outside);
        *outside = spaces.max_by(|&a, &b| volumes[a as usize].total_cmp(&volumes[b as usize]));
    }
    let facing = |(&[front, back], &component): (&[u32; 2], &u32)| {
        let is_outside = |space| i8::from(outsides[component as usize] == Some(space));
        (component, is_outside(front) - is_outside(back))
    };
    sides.iter().zip(&components).map(facing).collect()
}

/// For each slot, a label that it shares with the faces that any edge joins it to.
fn components(mesh: &Tree, edges: &Edges) -> Vec<u32> {
    let mut sets = UnionFind::<u32>::new(mesh.triangles.len());
    for pair in edges.runs().flat_map(|uses| uses.windows(2)) {
        sets.union(pair[0].face, pair[1].face);
    }
    sets.into_labeling()
}

/// Labels the front and the back of each slot, so that sides which face each other across one of these edges have the
/// same label. `sort` puts an edge's faces in their order around it.
fn join_sides<'a>(mesh: &Tree, edges: impl Iterator<Item = &'a [Use]>, sort: impl Fn(&mut [Use])) -> Vec<[u32; 2]> {
    let mut sets = UnionFind::<u32>::new(2 * mesh.triangles.len());
    // The front of a face that runs along the edge looks anticlockwise around it.
    let anticlockwise = |it: &Use| 2 * it.face + u32::from(it.direction < 0);
    for uses in edges {
        let mut uses = SmallVec::<[Use; 4]>::from_slice(uses);
        if uses.len() > 2 {
            sort(&mut uses);
        }
        for (this, next) in uses.iter().zip(uses.iter().cycle().skip(1)) {
            sets.union(anticlockwise(this), anticlockwise(next) ^ 1);
        }
    }
    sets.into_labeling().as_chunks().0.to_vec()
}

/// Sorts the faces at an edge anticlockwise around it.
fn sort_around_edge(mesh: &Tree, patches: &Proposal, uses: &mut [Use]) {
    let [from, to] = uses[0].ends.map(|end| Vector::from(mesh.points[end as usize]));
    // No face of a tidy mesh is parallel or square to this direction.
    let askew = Vector::new(0.327_1, 0.577_2, 0.748_3);
    let x = (to - from).cross(&askew).normalize();
    let y = (to - from).normalize().cross(&x);
    uses.sort_by_cached_key(|it| {
        let normal = mesh.triangle(it.face as usize).doubled_area() * f64::from(it.direction);
        // Faces that lie on each other are stacked by their patches, which gives the same order at each of their edges.
        let layer = i64::from(patches[it.face as usize].0) * normal.dot(&askew).signum() as i64;
        ((normal.dot(&y).atan2(normal.dot(&x)) / COPLANAR).round() as i64, layer)
    });
}
