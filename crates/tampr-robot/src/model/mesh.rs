use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::MAX_MAGNITUDE;
use crate::input::read_bytes;
use crate::math::Vector;

/// The COLLADA reader recurses at each level.
const MAX_NESTING: i64 = 200;

/// At least one triangle, over distinct, finite vertices.
#[derive(Clone, Debug)]
pub struct Mesh {
    vertices: Vec<Vector>,
    triangles: Vec<[u32; 3]>,
    pub(super) source: Option<PathBuf>,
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
        Ok(Self { vertices, triangles, source: None })
    }

    /// Reads an STL, OBJ or COLLADA file and scales it along each axis. The error is the cause.
    pub fn load(file: &Path, scale: Vector) -> Result<Self, String> {
        let corners = read_patches(file)?.into_iter().flat_map(|patch| patch.triangles);
        let mesh = Self::new(corners.map(|triangle| triangle.map(|corner| corner.component_mul(&scale))))?;
        Ok(Self { source: Some(file.to_owned()), ..mesh })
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

/// The triangles of a mesh file that share a material.
pub struct Patch {
    /// The corners of each.
    pub triangles: Vec<[Vector; 3]>,
    /// The material's red, green and blue, from 0 to 1.
    pub color: Option<[f64; 3]>,
}

/// Reads an STL, OBJ or COLLADA file. The error is the cause.
pub fn read_patches(file: &Path) -> Result<Vec<Patch>, String> {
    let mut bytes = read_bytes(file).map_err(|error| error.to_string())?;
    // CAD programs start a binary STL's free header with the word that marks a text one. Its length gives it away.
    let count = bytes.get(80..).and_then(<[u8]>::first_chunk).map(|&count| u64::from(u32::from_le_bytes(count)));
    if bytes.starts_with(b"solid") && count.is_some_and(|count| 84 + 50 * count == bytes.len() as u64) {
        bytes[..80].fill(0);
    }
    let is_stl = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("stl"));
    if let Some(count) =
        count.filter(|count| is_stl && bytes[80..].contains(&0) && 84 + 50 * count > bytes.len() as u64)
    {
        return Err(format!("it is cut short: its header promises {count} triangles"));
    } else if !is_stl && nests_too_deeply(&bytes) {
        return Err(format!("its tags nest deeper than the limit of {MAX_NESTING}"));
    }
    // The COLLADA reader trusts the indices in its input.
    let scene = std::panic::catch_unwind(|| mesh_loader::Loader::default().load_from_slice(&bytes, file));
    let scene = scene.map_err(|_| "it is malformed")?.map_err(|error| error.to_string())?;
    let patch = |(index, mesh): (usize, &mesh_loader::Mesh)| {
        let corner = |corner: u32| Some(Vector::from(mesh.vertices.get(corner as usize)?.map(f64::from)));
        let triangles = mesh.faces.iter().map(|&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]));
        let color = scene.materials.get(index).and_then(|material| material.color.diffuse);
        Ok(Patch {
            triangles: triangles.collect::<Option<_>>().ok_or("a face names a vertex that does not exist")?,
            color: color.map(|[red, green, blue, _]| [red, green, blue].map(f64::from)),
        })
    };
    scene.meshes.iter().enumerate().map(patch).collect()
}

fn nests_too_deeply(xml: &[u8]) -> bool {
    let mut depths = xml.windows(2).scan(0, |depth: &mut i64, pair| {
        *depth = match pair {
            b"</" | b"/>" => (*depth - 1).max(0),
            [b'<', name] if !b"!?".contains(name) => *depth + 1,
            _ => *depth,
        };
        Some(*depth)
    });
    depths.any(|depth| depth > MAX_NESTING)
}
