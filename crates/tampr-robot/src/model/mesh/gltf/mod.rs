//! glTF 2.0 files, as JSON or GLB: the meshes of the default scene's nodes.
//!
//! Coordinates are taken as they are written, as MoveIt takes them for collision checks. They are not turned from glTF's
//! convention that y is up.

mod buffers;
mod schema;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use buffers::{Buffers, split_glb};
use nalgebra::{Quaternion, UnitQuaternion};
use schema::{Document, InstanceAttributes, Preamble, Primitive, item};
use serde::de::DeserializeOwned;

use super::Triangle;
use super::assembly::{Assembly, Transform, affine};
use super::file::{Sources, decode};
use super::patch::{Color, Patch, check_triangle_count};
use super::polygon::{fan, strip};
use crate::InputError;
use crate::math::Vector;

/// The starts of the names of the extensions that a file may require: those that we read, and those that move no surface.
const KNOWN_EXTENSIONS: [&str; 8] = [
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_technique",
];

pub(super) fn read(bytes: &[u8], sources: &mut Sources) -> Result<Vec<Patch>, InputError> {
    let (json, chunk) =
        if bytes.starts_with(b"glTF") { split_glb(bytes).map_err(InputError::new)? } else { (bytes, None) };
    let json = decode(json);
    check_support(&parse(&json)?).map_err(InputError::new)?;
    let document: Document = parse(&json)?;
    let buffers = Buffers::load(&document, chunk, sources);
    let mut reader =
        Reader { document: &document, buffers: &buffers, parts: HashMap::new(), assembly: Assembly::default() };
    reader.scene().map_err(InputError::new)?;
    Ok(reader.assembly.patches())
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, InputError> {
    serde_json::from_str(json).map_err(|error| InputError::new(format!("this is not valid glTF: {error}")))
}

fn check_support(Preamble { asset, extensions_required }: &Preamble) -> Result<(), String> {
    let version = asset.version.to_string().replace('"', "");
    if !version.starts_with('2') {
        return Err(format!("it is glTF {version:.20}; export it as glTF 2"));
    }
    match extensions_required.iter().find(|name| !KNOWN_EXTENSIONS.iter().any(|known| name.starts_with(known))) {
        Some(name) if name.ends_with("_compression") => {
            Err(format!("it is compressed with `{name}`, which is not read; export it without compression"))
        }
        Some(name) => Err(format!("it requires the extension `{name}`, which is not read; export it without that")),
        None => Ok(()),
    }
}

/// Errors in its methods are causes.
struct Reader<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    /// The triangles of the primitives that have been read, by mesh and primitive.
    parts: HashMap<[usize; 2], Rc<[Triangle]>>,
    assembly: Assembly,
}

impl Reader<'_> {
    fn scene(&mut self) -> Result<(), String> {
        let (Document { scene, scenes, nodes, meshes, .. }, origin) = (self.document, Transform::identity());
        // A file with no scene is a library, so all that it holds is read.
        if nodes.is_empty() {
            return (0..meshes.len()).try_for_each(|mesh| self.mesh(mesh, &origin));
        }
        let roots = if scenes.is_empty() {
            let children: HashSet<_> = nodes.iter().flat_map(|node| &node.children).collect();
            (0..nodes.len()).filter(|node| !children.contains(node)).collect()
        } else {
            item(scenes, *scene, "scene")?.nodes.clone()
        };
        roots.into_iter().try_for_each(|root| self.node(root, &origin, 0))
    }

    fn node(&mut self, index: usize, parent: &Transform, depth: usize) -> Result<(), String> {
        self.assembly.visit(depth)?;
        let node = item(&self.document.nodes, index, "node")?;
        let matrix = node.matrix.map(|matrix| affine(Transform::from_column_slice(&matrix)));
        let place = parent * matrix.unwrap_or_else(|| compose(node.translation, node.rotation, node.scale));
        match (node.mesh, &node.extensions.instancing) {
            (Some(mesh), Some(instancing)) => self.copies(mesh, &instancing.attributes, &place)?,
            (Some(mesh), None) => self.mesh(mesh, &place)?,
            (None, _) => {}
        }
        node.children.iter().try_for_each(|&child| self.node(child, &place, depth + 1))
    }

    fn copies(&mut self, mesh: usize, attributes: &InstanceAttributes, place: &Transform) -> Result<(), String> {
        let buffers = self.buffers;
        let translations = attributes.translation.map(|accessor| buffers.array::<3>(accessor)).transpose()?;
        let rotations = attributes.rotation.map(|accessor| buffers.array::<4>(accessor)).transpose()?;
        let scales = attributes.scale.map(|accessor| buffers.array::<3>(accessor)).transpose()?;
        let counts = translations.iter().chain(&scales).map(|it| it.count).chain(rotations.iter().map(|it| it.count));
        for copy in 0..counts.max().unwrap_or(1) {
            self.assembly.visit(0)?;
            let own = compose(
                translations.as_ref().map(|array| array.get(copy)).transpose()?,
                rotations.as_ref().map(|array| array.get(copy)).transpose()?,
                scales.as_ref().map(|array| array.get(copy)).transpose()?,
            );
            self.mesh(mesh, &(place * own))?;
        }
        Ok(())
    }

    fn mesh(&mut self, mesh: usize, place: &Transform) -> Result<(), String> {
        for (index, primitive) in item(&self.document.meshes, mesh, "mesh")?.primitives.iter().enumerate() {
            if !self.parts.contains_key(&[mesh, index]) {
                let triangles = self.triangles(primitive).map_err(|cause| format!("mesh {mesh}: {cause}"))?;
                self.parts.insert([mesh, index], triangles.into());
            }
            let color = self.color(primitive);
            self.assembly.place(&self.parts[&[mesh, index]], place, color)?;
        }
        Ok(())
    }

    fn triangles(&self, primitive: &Primitive) -> Result<Vec<Triangle>, String> {
        const TRIANGLES: u32 = 4;
        const STRIP: u32 = 5;
        const FAN: u32 = 6;
        // The lower modes are points and lines.
        let (Some(positions), mode @ TRIANGLES..) =
            (primitive.attributes.position, primitive.mode.unwrap_or(TRIANGLES))
        else {
            return Ok(Vec::new());
        };
        let positions = self.buffers.array::<3>(positions)?;
        let indices = primitive.indices.map(|accessor| self.buffers.array::<1>(accessor)).transpose()?;
        let count = indices.as_ref().map_or(positions.count, |indices| indices.count);
        check_triangle_count(if mode == TRIANGLES { count / 3 } else { count.saturating_sub(2) })?;
        let corner = |place: usize| {
            let index =
                indices.as_ref().map_or(Ok(place), |indices| indices.get(place).map(|[index]| index as usize))?;
            positions.get(index).map(Vector::from)
        };
        let corners = || (0..count).map(corner).collect::<Result<Vec<_>, _>>();
        match mode {
            TRIANGLES if count % 3 != 0 => Err(format!("its {count} corners do not make whole triangles")),
            TRIANGLES => (0..count).step_by(3).map(|at| Ok([corner(at)?, corner(at + 1)?, corner(at + 2)?])).collect(),
            STRIP => Ok(strip(&corners()?).collect()),
            FAN => Ok(fan(&corners()?).collect()),
            _ => Err(format!("{mode} is not a primitive's mode")),
        }
    }

    fn color(&self, primitive: &Primitive) -> Option<Color> {
        let material = self.document.materials.get(primitive.material?)?;
        material.pbr_metallic_roughness.as_ref()?.base_color_factor.as_ref()?.first_chunk().copied()
    }
}

/// Scales, then rotates, then translates.
fn compose(translation: Option<[f64; 3]>, rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> Transform {
    let rotation = rotation.and_then(|xyzw| UnitQuaternion::try_new(Quaternion::from(xyzw), 0.0)).unwrap_or_default();
    (rotation.to_homogeneous().prepend_nonuniform_scaling(&scale.unwrap_or([1.0; 3]).into()))
        .append_translation(&Vector::from(translation.unwrap_or_default()))
}
