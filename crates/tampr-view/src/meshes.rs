//! Triangle meshes and clouds for the page, each stored once and packed small.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tampr_robot::math::Vector;
use tampr_robot::{Mesh, Patch, read_patches};

use crate::palette::Color;

/// The meshes of a file, each with its material's colour if it has one.
type Surfaces = Vec<(Arc<Mesh>, Option<Color>)>;

#[derive(Default)]
pub(crate) struct Meshes {
    /// Each is scaled to fill the cube of side one about the origin.
    pub(crate) packed: Vec<Value>,
    /// Holding on to a mesh keeps its address from being used again.
    stored: HashMap<*const Mesh, (Arc<Mesh>, Stored)>,
    files: HashMap<PathBuf, Result<Surfaces, String>>,
}

/// Which of the packed meshes, and the box that gives it its true shape.
#[derive(Clone, Copy)]
pub(crate) struct Stored {
    pub(crate) index: usize,
    pub(crate) centre: Vector,
    pub(crate) size: Vector,
}

impl Meshes {
    pub(crate) fn store(&mut self, mesh: &Arc<Mesh>) -> Stored {
        if let Some((_, stored)) = self.stored.get(&Arc::as_ptr(mesh)) {
            return *stored;
        }
        let width = if mesh.vertices().len() <= 1 << 16 { 2 } else { 4 };
        let corners = mesh.triangles().iter().flatten().flat_map(|corner| corner.to_le_bytes().into_iter().take(width));
        let stored = self.pack(mesh.vertices(), json!({ "corners": base64(corners), "width": width }));
        self.stored.insert(Arc::as_ptr(mesh), (mesh.clone(), stored));
        stored
    }

    pub(crate) fn store_cloud(&mut self, points: &[Vector], radius: f64) -> Stored {
        self.pack(points, json!({ "radius": radius }))
    }

    /// Adds the points to `entry`, at sixteen bits a coordinate.
    fn pack(&mut self, points: &[Vector], mut entry: Value) -> Stored {
        let first = points.first().copied().unwrap_or_default();
        let (low, high) = points.iter().fold((first, first), |(low, high), point| (low.inf(point), high.sup(point)));
        let size = (high - low).map(|side| side.max(1e-6));
        let levels = |point: &Vector| <[f64; 3]>::from((point - low).component_div(&size) * f64::from(u16::MAX));
        entry["points"] = base64(points.iter().flat_map(levels).flat_map(|level| (level.round() as u16).to_le_bytes()));
        // One file often serves as a link's visual and as its collision shape.
        let index = self.packed.iter().position(|known| *known == entry).unwrap_or(self.packed.len());
        self.packed.extend((index == self.packed.len()).then_some(entry));
        Stored { index, centre: low + size / 2.0, size }
    }

    /// The error is the cause.
    pub(crate) fn read(&mut self, file: &Path) -> Result<Surfaces, String> {
        let read = || surfaces(file).map_err(|cause| format!("{}: {cause}", file.display()));
        self.files.entry(file.to_owned()).or_insert_with(read).clone()
    }
}

fn surfaces(file: &Path) -> Result<Surfaces, String> {
    let surface = |patch: Patch| Some((Arc::new(Mesh::new(patch.triangles).ok()?), patch.color));
    let surfaces: Surfaces = read_patches(file)?.into_iter().filter_map(surface).collect();
    if surfaces.is_empty() { Err("it has no triangles".to_owned()) } else { Ok(surfaces) }
}

fn base64(bytes: impl Iterator<Item = u8>) -> Value {
    BASE64_STANDARD.encode(bytes.collect::<Vec<u8>>()).into()
}
