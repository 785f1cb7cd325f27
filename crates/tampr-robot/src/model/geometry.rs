//! The shapes of a URDF's links.

use std::sync::Arc;

use super::package::Locator;
use super::urdf::origin;
use super::xml::Element;
use super::{Joint, JointKind, Link, Mesh, Part, Shape, visual};
use crate::InputError;

/// A mesh with no `scale` that is this many times the size of the robot was not drawn in metres.
pub const ABSURD_SIZE_RATIO: f64 = 10.0;

/// Reads the shapes of one URDF.
pub(super) struct Reader<'a> {
    pub(super) files: Locator<'a>,
    /// See [`skeleton_size`].
    pub(super) robot_size: f64,
}

impl Reader<'_> {
    /// A link with its `<collision>` shapes, or else with its `<visual>` ones in their place.
    pub(super) fn link(&self, element: Element) -> Result<Link, InputError> {
        let part = |tag: Element| Ok(Part { shape: self.shape(tag.required_child("geometry")?)?, pose: origin(tag)? });
        let mut link = Link {
            name: element.text("name")?.to_owned(),
            parts: element.children("collision").map(part).collect::<Result<_, InputError>>()?,
            visuals: visual::of_link(element, self),
            inferred_parts: 0,
            unreadable_visual: None,
            inertia: super::Inertia::read(element),
        };
        if link.parts.is_empty() {
            let is_drawn = |tag: &Element| tag.child("geometry").is_some_and(|it| it.0.first_element_child().is_some());
            for visual in element.children("visual").filter(is_drawn) {
                match part(visual) {
                    Ok(part) => link.parts.push(part),
                    Err(error) => _ = link.unreadable_visual.get_or_insert(error),
                }
            }
            link.inferred_parts = link.parts.len();
        }
        Ok(link)
    }

    pub(super) fn shape(&self, geometry: Element) -> Result<Shape, InputError> {
        let shape = Element(geometry.0.first_element_child().ok_or_else(|| geometry.error("`<geometry>` is empty"))?);
        Ok(match shape.tag() {
            "box" => Shape::Box(shape.lengths("size")?),
            "sphere" => Shape::Sphere(shape.lengths::<1>("radius")?[0]),
            "cylinder" => {
                let ([radius], [length]) = (shape.lengths("radius")?, shape.lengths("length")?);
                Shape::Cylinder { radius, length }
            }
            "capsule" => {
                let ([radius], [length]) = (shape.lengths("radius")?, shape.lengths("length")?);
                Shape::Capsule { radius, length }
            }
            "mesh" => self.mesh(shape)?,
            other => return Err(shape.error(format!("`<{other}>` is not a box, cylinder, sphere, capsule or mesh"))),
        })
    }

    fn mesh(&self, tag: Element) -> Result<Shape, InputError> {
        let name = tag.text("filename")?;
        let file = self.files.find("mesh", name).map_err(|message| tag.error(message))?;
        let mesh = Mesh::load(&file, tag.numbers_or("scale", [1.0; 3])?.into());
        let shape =
            Shape::Mesh(Arc::new(mesh.map_err(|why| tag.error(format!("the mesh `{name}` is unusable: {why}")))?));
        let [low, high] = shape.bounds();
        let size = (high - low).max();
        if !tag.0.has_attribute("scale") && size > ABSURD_SIZE_RATIO * self.robot_size {
            return Err(tag.error(format!(
                "the mesh `{name}` is {size:.0} m across, which is too large for this robot; write \
                 `scale=\"0.001 0.001 0.001\"` if it was drawn in millimetres, or `scale=\"1 1 1\"` if in metres"
            )));
        }
        Ok(shape)
    }

    /// Whether most of the files of the visual meshes are absent, as they are in a copy that was made for planning.
    pub(super) fn lacks_visual_meshes(&self, links: &[Element]) -> bool {
        let checked = links.iter().filter(|link| link.child("collision").is_some());
        let meshes =
            checked.flat_map(|link| link.children("visual")).filter_map(|it| it.child("geometry")?.child("mesh"));
        let found: Vec<bool> =
            meshes.filter_map(|it| Some(self.files.find("mesh", it.text("filename").ok()?).is_ok())).collect();
        2 * found.iter().filter(|&&is_found| is_found).count() < found.len()
    }
}

/// Passes over the unreadable visuals of covers on a robot's trunk: links that no joint turns, and that are fixed to a
/// link with `<collision>` shapes of its own.
pub(super) fn excuse_covers(links: &mut [Link], joints: &[Joint]) {
    let mut is_trunk = vec![true];
    for (joint, child) in joints.iter().zip(1..) {
        is_trunk.push(is_trunk[joint.parent] && joint.kind != JointKind::Revolute);
        let parent = &links[joint.parent];
        if is_trunk[child] && joint.kind == JointKind::Fixed && parent.parts.len() > parent.inferred_parts {
            links[child].unreadable_visual = None;
        }
    }
}

/// The length of the longest chain of joints, with its slides fully out. Meshes play no part in it, so it can be used to
/// judge their units. It is at least a metre, since a robot of few joints may be much larger than its chain.
pub(super) fn skeleton_size(joints: &[Joint]) -> f64 {
    /// A slide that is longer than this has no real limit.
    const LONGEST_SLIDE: f64 = 100.0;
    let mut lengths = vec![0.0];
    for joint in joints {
        let travel = joint.limits[1] - joint.limits[0];
        let travel = if joint.kind == JointKind::Prismatic && travel < LONGEST_SLIDE { travel } else { 0.0 };
        lengths.push(lengths[joint.parent] + joint.origin.translation.vector.norm() + travel);
    }
    lengths.into_iter().fold(1.0, f64::max)
}
