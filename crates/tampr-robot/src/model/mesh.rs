use std::collections::HashMap;
use std::path::Path;

use super::MAX_MAGNITUDE;
use crate::input::read_bytes;
use crate::math::Vector;

/// At least one triangle, over distinct, finite vertices.
#[derive(Clone, Debug)]
pub struct Mesh {
    vertices: Vec<Vector>,
    triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Joins triangles at their shared corners. The error is the cause.
    pub fn new(corners: impl IntoIterator<Item = [Vector; 3]>) -> Result<Self, String> {
        let mut vertices = Vec::new();
        let mut numbers = HashMap::new();
        let mut number = |corner: Vector| {
            *numbers.entry(corner.map(f64::to_bits)).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let triangles: Vec<_> = corners.into_iter().map(|triangle| triangle.map(&mut number)).collect();
        if triangles.is_empty() {
            return Err("it has no triangles".to_owned());
        }
        if !vertices.iter().flatten().all(|coordinate| coordinate.abs() <= MAX_MAGNITUDE) {
            return Err("a vertex is huge or not a number".to_owned());
        }
        Ok(Self { vertices, triangles })
    }

    /// Reads an STL, OBJ or COLLADA file and scales it along each axis. The error is the cause.
    pub fn load(file: &Path, scale: Vector) -> Result<Self, String> {
        let mut bytes = read_bytes(file).map_err(|error| error.to_string())?;
        // CAD programs start a binary STL's free header with the word that marks a text one. Its length gives it away.
        let count = bytes.get(80..).and_then(<[u8]>::first_chunk).map(|&count| u64::from(u32::from_le_bytes(count)));
        if bytes.starts_with(b"solid") && count.is_some_and(|count| 84 + 50 * count == bytes.len() as u64) {
            bytes[..80].fill(0);
        }
        let scene = mesh_loader::Loader::default().load_from_slice(&bytes, file).map_err(|error| error.to_string())?;
        let mut corners = Vec::new();
        for mesh in &scene.meshes {
            let vertex = |index: u32| Some(Vector::from(mesh.vertices.get(index as usize)?.map(f64::from)));
            for face in &mesh.faces {
                let [Some(a), Some(b), Some(c)] = face.map(vertex) else {
                    return Err("a face names a vertex that does not exist".to_owned());
                };
                corners.push([a, b, c].map(|corner| corner.component_mul(&scale)));
            }
        }
        Self::new(corners)
    }

    /// The corners.
    pub fn vertices(&self) -> &[Vector] {
        &self.vertices
    }

    /// The triangles, as indices of corners.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }
}
