//! COLLADA files: the geometry that the scene's nodes instantiate, in metres.
//!
//! `<up_axis>` is ignored, as it is by RViz and MoveIt, against which robots' meshes are drawn.

mod document;
mod geometry;
mod transform;

use std::collections::HashMap;

use document::{Library, numbers};
use geometry::Geometries;
use roxmltree::NodeId;

use super::assembly::{Assembly, MAX_NESTING, Transform};
use super::patch::{Color, Patch};
use crate::InputError;
use crate::model::xml::{self, Element};
use crate::number::parse_number;

pub(super) fn read(text: &str) -> Result<Vec<Patch>, InputError> {
    if nests_too_deeply(text.as_bytes()) {
        return Err(InputError::new(format!("its tags nest deeper than the limit of {MAX_NESTING}")));
    }
    let document = xml::document(text, "COLLADA")?;
    let root = Element(document.root_element());
    let (library, scaling) = (Library::new(root), Transform::new_scaling(metres_per_unit(root)?));
    let mut reader = Reader {
        library: &library,
        geometries: Geometries::new(&library),
        colors: HashMap::new(),
        assembly: Assembly::default(),
    };
    let scene = match root.child("scene").and_then(|scene| scene.child("instance_visual_scene")) {
        Some(instance) => Some(library.follow(instance, "url", "visual_scene")?),
        None => root.children("library_visual_scenes").find_map(|scenes| scenes.child("visual_scene")),
    };
    if let Some(scene) = scene {
        reader.node(scene, &scaling, 0)?;
    }
    // A file that places nothing is a bare library, so each geometry stands where it was drawn.
    if reader.assembly.is_empty() {
        for geometry in root.children("library_geometries").flat_map(|library| library.children("geometry")) {
            reader.place(geometry, geometry, &scaling)?;
        }
    }
    Ok(reader.assembly.patches())
}

fn metres_per_unit(root: Element) -> Result<f64, InputError> {
    let unit = root.child("asset").and_then(|asset| asset.child("unit"));
    let Some((unit, text)) = unit.and_then(|unit| Some((unit, unit.0.attribute("meter")?))) else { return Ok(1.0) };
    let metres = parse_number(text.trim()).ok().filter(|metres| metres.is_finite() && *metres > 0.0);
    metres.ok_or_else(|| unit.error(format!("`meter` must be a positive number, not `{text:.40}`")))
}

struct Reader<'a> {
    library: &'a Library<'a>,
    geometries: Geometries<'a>,
    /// The colour of each material that has been looked up.
    colors: HashMap<NodeId, Option<Color>>,
    assembly: Assembly,
}

impl<'a> Reader<'a> {
    fn node(&mut self, node: Element<'a>, parent: &Transform, depth: usize) -> Result<(), InputError> {
        self.assembly.visit(depth).map_err(|cause| node.error(cause))?;
        let place = parent * transform::of_node(node)?;
        for child in node.elements() {
            match child.tag() {
                "node" => self.node(child, &place, depth + 1)?,
                "instance_node" => self.node(self.library.follow(child, "url", "node")?, &place, depth + 1)?,
                "instance_geometry" => self.place(self.library.follow(child, "url", "geometry")?, child, &place)?,
                "instance_controller" => self.place(self.controlled_geometry(child)?, child, &place)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The geometry that a skin or a morph deforms. It is read undeformed, as RViz and MoveIt read it.
    fn controlled_geometry(&self, instance: Element<'a>) -> Result<Element<'a>, InputError> {
        let deformer =
            |controller: Element<'a>| controller.child("morph").map_or_else(|| controller.required_child("skin"), Ok);
        let outer = deformer(self.library.follow(instance, "url", "controller")?)?;
        // A skin may deform a morph.
        let inner = self.library.find(outer.text("source")?, "controller").map_or(Ok(outer), deformer)?;
        self.library.follow(inner, "source", "geometry")
    }

    fn place(&mut self, geometry: Element<'a>, instance: Element<'a>, place: &Transform) -> Result<(), InputError> {
        let bindings = instance.child("bind_material").and_then(|binding| binding.child("technique_common"));
        let materials: HashMap<&str, &str> = (bindings.iter().flat_map(|it| it.children("instance_material")))
            .filter_map(|binding| binding.0.attribute("symbol").zip(binding.0.attribute("target")))
            .collect();
        for primitive in self.geometries.primitives(geometry)? {
            let color = primitive.material.and_then(|symbol| {
                let material = self.library.find(materials.get(symbol).unwrap_or(&symbol), "material")?;
                *self.colors.entry(material.0.id()).or_insert_with(|| diffuse_color(self.library, material))
            });
            self.assembly.place(&primitive.triangles, place, color).map_err(|cause| instance.error(cause))?;
        }
        Ok(())
    }
}

fn diffuse_color<'a>(library: &Library<'a>, material: Element<'a>) -> Option<Color> {
    let effect = library.find(material.child("instance_effect")?.0.attribute("url")?, "effect")?;
    let diffuse = effect.0.descendants().find(|it| it.has_tag_name("diffuse"))?;
    numbers(Element(diffuse).child("color")?).ok()?.first_chunk().copied()
}

fn nests_too_deeply(xml: &[u8]) -> bool {
    let mut depths = xml.windows(2).scan(0, |depth: &mut usize, pair| {
        *depth = match pair {
            b"</" | b"/>" => depth.saturating_sub(1),
            [b'<', name] if !b"!?".contains(name) => *depth + 1,
            _ => *depth,
        };
        Some(*depth)
    });
    depths.any(|depth| depth > MAX_NESTING)
}
