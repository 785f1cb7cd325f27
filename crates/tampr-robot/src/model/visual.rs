//! A link's `<visual>` tags. These are only for drawing, so no fault in one is an error, and no mesh is read here.

use std::path::PathBuf;

use super::Shape;
use super::geometry::Reader;
use super::urdf::origin;
use super::xml::Element;
use crate::math::{Pose, Vector};

/// One piece of what a link looks like.
#[derive(Clone, Debug)]
pub struct Visual {
    /// What to draw.
    pub figure: Figure,
    /// Where it is in the link's frame.
    pub pose: Pose,
    /// Its red, green and blue, if it has a material.
    pub color: Option<[f64; 3]>,
}

/// Something to draw.
#[derive(Clone, Debug)]
pub enum Figure {
    /// A shape.
    Shape(Shape),
    /// A mesh file, and its scale along each axis.
    File(PathBuf, Vector),
}

pub(super) fn of_link(link: Element, reader: &Reader) -> Vec<Visual> {
    link.children("visual").map(|element| visual(element, reader)).collect::<Option<_>>().unwrap_or_default()
}

fn visual(element: Element, reader: &Reader) -> Option<Visual> {
    let geometry = element.child("geometry")?;
    let figure = match geometry.child("mesh") {
        Some(mesh) => Figure::File(
            reader.files.find("mesh", mesh.text("filename").ok()?).ok()?,
            mesh.numbers_or("scale", [1.0; 3]).ok()?.into(),
        ),
        None => Figure::Shape(reader.shape(geometry).ok()?),
    };
    Some(Visual { figure, pose: origin(element).ok()?, color: element.child("material").and_then(color) })
}

/// A material with only a name stands for the robot's material of that name.
fn color(material: Element) -> Option<[f64; 3]> {
    let robot = Element(material.0.document().root_element());
    let namesake =
        || robot.children("material").find(|other| other.0.attribute("name") == material.0.attribute("name"));
    let [red, green, blue, _] = material.child("color").or_else(|| namesake()?.child("color"))?.numbers("rgba").ok()?;
    Some([red, green, blue])
}
