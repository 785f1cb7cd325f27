//! Takes a skin off a closed mesh by moving its vertices inwards.
//!
//! No face moves by more than the skin, and no vertex by more than the corner of a box does. So the shrunk mesh hides no
//! collision that is deeper than that.

use nalgebra::Matrix3;
use tampr_robot::math::{Vec3, Vector};

use super::{Interior, Tree};

/// The furthest that a vertex moves, for each metre of skin. It is the diagonal of a unit cube.
pub(super) const FURTHEST: f64 = 1.732_050_807_568_878;
/// Each face must move in by at least this share of the skin, at each of its corners.
const LEAST_RETREAT: f64 = 0.25;
/// Keeps a vertex from sliding along faces that are nearly parallel.
const DAMPING: f64 = 1e-3;
/// The thickness is measured behind about this many triangles, and behind each that has over one such share of the area.
const THICKNESS_SAMPLES: usize = 512;
/// A mesh is shrunk only if it is this many skins thick, so that its opposite faces do not pass through each other.
const LEAST_THICKNESS: f64 = 2.2;

/// How a mesh shrinks, whatever the skin.
#[derive(Debug)]
pub(super) struct Shrinkage {
    /// How each vertex moves for each metre of skin.
    steps: Vec<Vector>,
    thickness: f64,
}

impl Shrinkage {
    /// There is none unless the mesh is one closed surface whose faces can all move inwards together.
    pub(super) fn of(mesh: &Tree, interior: &Interior) -> Option<Self> {
        let faces = || (0..mesh.triangles.len()).filter(|&slot| interior.facings[slot] != 0);
        interior.is_manifold.then_some(())?;
        let inward = |slot: usize| Some((slot, mesh.triangle(slot).normal()? * -f64::from(interior.facings[slot])));
        let normals: Vec<(usize, Vector)> = faces().map(inward).collect::<Option<_>>()?;
        let corners =
            || normals.iter().flat_map(|(slot, normal)| mesh.triangles[*slot].map(|it| (it as usize, normal)));

        // By least squares, each vertex takes the step that comes nearest to moving each of its faces by one.
        let mut systems = vec![(Matrix3::identity() * DAMPING, Vector::zeros()); mesh.points.len()];
        for (vertex, normal) in corners() {
            systems[vertex].0 += normal * normal.transpose();
            systems[vertex].1 += normal;
        }
        let solve = |(matrix, sum): &(Matrix3<f64>, Vector)| Some(matrix.try_inverse()? * sum);
        let mut steps: Vec<Vector> = systems.iter().map(solve).collect::<Option<_>>()?;

        let mut retreats = vec![[f64::INFINITY, 0.0f64]; steps.len()];
        for (vertex, normal) in corners() {
            let ([least, most], retreat) = (retreats[vertex], normal.dot(&steps[vertex]));
            retreats[vertex] = [least.min(retreat), most.max(retreat)];
        }
        for (step, [least, most]) in steps.iter_mut().zip(retreats) {
            let excess = most.max(step.norm() / FURTHEST);
            (excess > 0.0 && least >= LEAST_RETREAT * excess).then(|| *step /= excess)?;
        }
        Some(Self { steps, thickness: thickness(mesh, &normals) })
    }

    /// The vertices of `mesh` with a skin taken off, unless the mesh is too thin for that.
    pub(super) fn vertices(&self, mesh: &Tree, skin: f64) -> Option<Vec<Vec3<f64>>> {
        let moved = mesh.points.iter().zip(&self.steps).map(|(&vertex, step)| vertex + (step * skin).into());
        (self.thickness >= LEAST_THICKNESS * skin).then(|| moved.collect())
    }
}

/// The least distance from the middle of a triangle, along its inward normal, to the far side of the mesh.
fn thickness(mesh: &Tree, normals: &[(usize, Vector)]) -> f64 {
    // A ray starts this far behind its own triangle, so as not to meet it.
    const HEAD_START: f64 = 1e-7;
    let area = |slot: usize| mesh.triangle(slot).doubled_area().norm();
    let large = normals.iter().map(|&(slot, _)| area(slot)).sum::<f64>() / THICKNESS_SAMPLES as f64;
    let stride = normals.len().div_ceil(THICKNESS_SAMPLES);
    let samples = normals.iter().enumerate().filter(|&(index, &(slot, _))| index % stride == 0 || area(slot) > large);
    let depths = samples.map(|(_, &(slot, normal))| {
        let origin = mesh.triangle(slot).centre() + (normal * HEAD_START).into();
        mesh.cast(origin, normal.into(), f64::INFINITY).map_or(0.0, |(_, distance)| distance)
    });
    depths.fold(f64::INFINITY, f64::min)
}
