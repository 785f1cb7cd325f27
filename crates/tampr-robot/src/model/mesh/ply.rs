//! PLY meshes. The parser is the one that reads point clouds.

use super::Patch;
use super::patch::check_triangle_count;
use super::polygon::{strip, triangulate};
use crate::InputError;
use crate::math::Vector;

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Patch>, InputError> {
    let ply = crate::points::ply::mesh(bytes)?;
    let count = ply.polygons.iter().chain(ply.strips.iter()).map(|face| face.len().saturating_sub(2)).sum();
    check_triangle_count(count).map_err(InputError::new)?;
    if count == 0 {
        return Err(InputError::new("it has points but no faces; a scene can take those as a `cloud`"));
    }
    let corners = |face: &[u32]| Vec::from_iter(face.iter().map(|&index| Vector::from(ply.vertices[index as usize])));
    let mut triangles = Vec::with_capacity(count);
    for (number, face) in (1..).zip(ply.polygons.iter()) {
        triangulate(&corners(face), &[], &mut triangles)
            .map_err(|cause| InputError::new(format!("face {number}: {cause}")))?;
    }
    ply.strips.iter().for_each(|face| triangles.extend(strip(&corners(face))));
    Ok(vec![Patch { triangles, color: None }])
}
