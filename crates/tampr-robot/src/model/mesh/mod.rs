//! Triangle meshes, and the files that hold them.
//!
//! Each format's reader turns its faces into [`Patch`]es of triangles, in the file's own axes. A reader may pass over
//! what has no surface, such as lines, lights and textures, but it refuses a file whose surfaces it cannot all read.

mod assembly;
mod collada;
mod file;
mod gltf;
mod obj;
mod patch;
mod ply;
mod polygon;
mod stl;

use std::path::{Path, PathBuf};

pub use file::read_patches;
pub use patch::Patch;
use rustc_hash::FxHashMap;

use super::MAX_MAGNITUDE;
use crate::math::Vector;

/// Corners in a file are joined if they agree to this fraction of the mesh's size. An exporter that computes one corner
/// twice may print two numbers that differ in their last digits, which would leave a crack in a closed mesh.
const WELD_FRACTION: f64 = 1.0 / (1u64 << 32) as f64;

type Triangle = [Vector; 3];

/// At least one triangle, over distinct, finite vertices.
#[derive(Clone, Debug)]
pub struct Mesh {
    vertices: Vec<Vector>,
    triangles: Vec<[u32; 3]>,
    sources: Vec<PathBuf>,
}

impl Mesh {
    /// Joins triangles at their shared corners. The error is the cause.
    pub fn new(corners: impl IntoIterator<Item = [Vector; 3]>) -> Result<Self, String> {
        Self::welded(corners, |coordinate| coordinate)
    }

    /// Reads an STL, OBJ, COLLADA, glTF, GLB or PLY file and scales it along each axis. The error is the cause.
    ///
    /// Triangles that face outwards still do so after a scale that mirrors them.
    pub fn load(file: &Path, scale: Vector) -> Result<Self, String> {
        let (patches, sources) = file::read(file)?;
        let scaling = assembly::Transform::new_nonuniform_scaling(&scale);
        let triangles = || patches.iter().flat_map(|patch| assembly::transformed(&patch.triangles, &scaling));
        let nothing = (Vector::repeat(f64::INFINITY), Vector::repeat(f64::NEG_INFINITY));
        let (low, high) = triangles().flatten().fold(nothing, |(low, high), it| (low.inf(&it), high.sup(&it)));
        // With a power of two, round coordinates lie in the middle of their cells, where noise cannot move them out.
        let cell = ((high - low).max().max(1e-100) * WELD_FRACTION).log2().floor().exp2();
        Ok(Self { sources, ..Self::welded(triangles(), |coordinate| (coordinate / cell).round())? })
    }

    /// Corners become one vertex if `key` gives the same numbers for their coordinates.
    fn welded(corners: impl IntoIterator<Item = Triangle>, key: impl Fn(f64) -> f64) -> Result<Self, String> {
        let (mut vertices, mut numbers, mut triangles) = (Vec::new(), FxHashMap::default(), Vec::new());
        for triangle in corners {
            if !triangle.iter().flatten().all(|coordinate| coordinate.abs() <= MAX_MAGNITUDE) {
                return Err("a vertex is huge or not a number".to_owned());
            }
            triangles.push(triangle.map(|corner| {
                // Adding zero turns -0.0 into 0.0, which is the same number with other bits.
                let bits = <[f64; 3]>::from(corner).map(|coordinate| (key(coordinate) + 0.0).to_bits());
                *numbers.entry(bits).or_insert_with(|| {
                    vertices.push(corner);
                    vertices.len() as u32 - 1
                })
            }));
        }
        if triangles.is_empty() {
            return Err("it has no triangles".to_owned());
        }
        Ok(Self { vertices, triangles, sources: Vec::new() })
    }

    /// A copy that is `factor` times as large. The factor must be positive.
    #[must_use]
    pub fn scaled(&self, factor: f64) -> Self {
        let vertices = self.vertices.iter().map(|vertex| vertex * factor).collect();
        Self { vertices, triangles: self.triangles.clone(), sources: self.sources.clone() }
    }

    /// The same mesh, as one that was read from the files of `other`.
    #[must_use]
    pub fn standing_for(self, other: &Self) -> Self {
        Self { sources: other.sources.clone(), ..self }
    }

    /// The corners.
    pub fn vertices(&self) -> &[Vector] {
        &self.vertices
    }

    /// The triangles, as indices of corners.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The file that it was loaded from, if any, and then the buffers and material libraries that were read with it.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }
}
