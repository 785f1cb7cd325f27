//! A link's `<visual>` tags. Planning needs none of them, so no fault in one is an error, and no mesh is read here.

use std::path::{Path, PathBuf};

use super::Shape;
use super::urdf::{find_mesh, origin, shape};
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

pub(super) fn of_link(link: Element, folder: &Path) -> Vec<Visual> {
    link.children("visual").map(|element| visual(element, folder)).collect::<Option<_>>().unwrap_or_default()
}

fn visual(element: Element, folder: &Path) -> Option<Visual> {
    let geometry = element.child("geometry")?;
    let figure = match geometry.child("mesh") {
        Some(mesh) => Figure::File(
            find_mesh(mesh.text("filename").ok()?, folder)?,
            mesh.numbers_or("scale", [1.0; 3]).ok()?.into(),
        ),
        None => Figure::Shape(shape(geometry, folder).ok()?),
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
