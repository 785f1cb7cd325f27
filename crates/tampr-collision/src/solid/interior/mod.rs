//! Which points are inside a mesh.
//!
//! The triangles that close off some space are sorted into *shells*, and each is given the direction that faces out of
//! its shell, whatever way the file wound it. A point is inside if a ray from it leaves shells more or less often than
//! it enters them. Triangles that close nothing off are only a surface.

mod edges;
mod seams;
mod shells;

use tampr_robot::math::{Vec3, Vector};

use super::{Node, Tree, Triangle};
use edges::Edges;
use shells::Shell;

/// How far rays lean in x and y for each metre that they rise. These keep clear of the edges of tidy meshes.
const SLANTS: [[f64; 2]; 3] =
    [[0.031_830_989, 0.057_721_566], [-0.069_314_718, 0.027_182_818], [0.041_421, -0.073_205]];
/// A shell is tried at this many of its triangles to see whether it lies within another.
const CAVITY_SAMPLES: usize = 16;

#[derive(Debug)]
pub(crate) struct Interior {
    /// For each triangle of the tree: 1 if its normal points out of the solid, -1 if it points in, and 0 if it bounds
    /// nothing. A face that several shells have in common may count for more.
    pub(super) facings: Vec<i8>,
    /// Whether the mesh is one closed surface and nothing else, with exactly two triangles at each edge.
    pub(super) is_manifold: bool,
    /// Whether the shells have cracks that a ray could slip through.
    has_seams: bool,
}

impl Interior {
    /// There is none if the triangles close nothing off.
    pub(super) fn of(mesh: &Tree) -> Option<Self> {
        let plain = Edges::new(&mesh.triangles);
        let mended = seams::mend(mesh, &plain);
        let has_seams = mended.is_some();
        let edges = mended.unwrap_or(plain);
        let shells = shells::find(mesh, &edges);
        let is_whole = shells.first()?.faces.len() == edges.face_count;
        let is_manifold = is_whole && !has_seams && edges.runs().all(|uses| uses.len() == 2);
        let mut facings = vec![0; mesh.triangles.len()];
        for (shell, is_cavity) in shells.iter().zip(cavities(mesh, &shells)) {
            shell.write(if is_cavity { -1 } else { 1 }, &mut facings);
        }
        Some(Self { facings, is_manifold, has_seams })
    }

    /// Whether a point is inside `mesh`, which is the mesh that this was made from or that mesh shrunk.
    pub(crate) fn contains(&self, mesh: &Tree, point: Vec3<f64>) -> bool {
        let is_inside = |ray: usize| winding(mesh, point, SLANTS[ray], |slot| self.facings[slot]) != 0;
        mesh.nodes[0].distance(point) == 0.0 && {
            let first = is_inside(0);
            if !self.has_seams || is_inside(1) == first { first } else { is_inside(2) }
        }
    }
}

/// For each shell, whether it is a hollow: it lies within another one, and the file winds the two opposite ways.
fn cavities(mesh: &Tree, shells: &[Shell]) -> Vec<bool> {
    if ![-1, 1].iter().all(|&sense| shells.iter().any(|shell| shell.sense == sense)) {
        return vec![false; shells.len()];
    }
    let mut written = vec![0; mesh.triangles.len()];
    shells.iter().for_each(|shell| shell.write(shell.sense, &mut written));
    let is_cavity = |shell: &Shell| {
        shell.write(0, &mut written);
        let samples = shell.faces.iter().step_by(shell.faces.len().div_ceil(CAVITY_SAMPLES));
        let mut points = samples.map(|&(slot, _)| mesh.triangle(slot as usize)).flat_map(|it| [it.0[0], it.centre()]);
        let is_within =
            points.all(|at| winding(mesh, at, SLANTS[0], |slot| written[slot]) * i32::from(shell.sense) < 0);
        shell.write(shell.sense, &mut written);
        is_within
    };
    shells.iter().map(is_cavity).collect()
}

/// The signed count of the triangles that a ray crosses as it rises from a point.
fn winding(mesh: &Tree, point: Vec3<f64>, [x, y]: [f64; 2], facing: impl Fn(usize) -> i8) -> i32 {
    // Shearing space makes the ray its z axis.
    let sheared = |at: Vec3<f64>| {
        let offset = at - point;
        Vec3 { x: offset.x - x * offset.z, y: offset.y - y * offset.z, z: offset.z }
    };
    let is_crossed = |&Node { centre, half, .. }: &Node| {
        let centre = sheared(centre);
        centre.x.abs() <= half.x + x.abs() * half.z
            && centre.y.abs() <= half.y + y.abs() * half.z
            && centre.z >= -half.z
    };
    let crossing = |slot: usize| {
        let [a, b, c] = mesh.triangle(slot).0.map(sheared);
        // Neighbours get exactly opposite numbers for the edge that they share, so the ray crosses just one of them.
        let signs =
            [a.cross(b).z, b.cross(c).z, c.cross(a).z, Triangle([a, b, c]).doubled_area().dot(&Vector::from(a))];
        let sense = i32::from(signs.iter().all(|&sign| sign > 0.0)) - i32::from(signs.iter().all(|&sign| sign < 0.0));
        sense * i32::from(facing(slot))
    };
    mesh.slots_where(is_crossed).map(crossing).sum()
}
