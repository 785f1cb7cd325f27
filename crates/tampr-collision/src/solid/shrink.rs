use std::borrow::Cow;

use tampr_robot::Mesh;
use tampr_robot::math::Vector;

use super::tree::is_watertight;

/// A sharp corner moves at most the skin divided by this.
const SHARPEST: f64 = 0.3;

/// The vertices of a watertight mesh, moved in so that each face gives way by about `skin`.
pub(super) fn shrunk(mesh: &Mesh, skin: f64) -> Cow<'_, [Vector]> {
    if skin == 0.0 || !is_watertight(mesh.triangles()) {
        return mesh.vertices().into();
    }
    let vertices = mesh.vertices();
    let corners = || mesh.triangles().iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
    let faces = || {
        corners().filter_map(|corner| {
            let [at, next, last] = corner.map(|index| vertices[index as usize]);
            Some((
                corner[0] as usize,
                (next - at).cross(&(last - at)).try_normalize(1e-18)?,
                (next - at).angle(&(last - at)),
            ))
        })
    };
    let mut normals = vec![Vector::zeros(); vertices.len()];
    faces().for_each(|(vertex, normal, angle)| normals[vertex] += normal * angle);
    normals.iter_mut().for_each(|normal| *normal = normal.try_normalize(1e-12).unwrap_or_default());
    let mut slants = vec![1.0f64; vertices.len()];
    faces().for_each(|(vertex, normal, _)| slants[vertex] = slants[vertex].min(normal.dot(&normals[vertex])));

    // A mirrored mesh has its faces wound the other way, and a negative volume.
    let about_first = |corner: [u32; 3]| corner.map(|index| vertices[index as usize] - vertices[0]);
    let outward = corners().map(about_first).map(|[a, b, c]| a.cross(&b).dot(&c)).sum::<f64>().signum();
    let moved = (0..vertices.len())
        .map(|vertex| vertices[vertex] - normals[vertex] * (outward * skin / slants[vertex].max(SHARPEST)));
    moved.collect()
}
