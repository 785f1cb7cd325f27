//! The six kinds of transform that a COLLADA node may have.

use nalgebra::Matrix3;

use super::document::numbers;
use crate::InputError;
use crate::math::Vector;
use crate::model::mesh::assembly::{Transform, affine};
use crate::model::xml::Element;

/// The children of a node that may hold surfaces.
const CONTENTS: [&str; 4] = ["node", "instance_node", "instance_geometry", "instance_controller"];
/// A skew of a right angle has no value, but rounding makes it one beyond this.
const MAX_ENTRY: f64 = 1e15;

/// A node's frame in its parent's. Of its transforms, the last that is written applies first.
pub(super) fn of_node(node: Element) -> Result<Transform, InputError> {
    // Exporters give cameras and lights degenerate transforms, which do no harm.
    let has_contents = node.elements().any(|child| CONTENTS.contains(&child.tag()));
    let mut product = Transform::identity();
    for element in node.elements() {
        product *= match element.tag() {
            "matrix" => affine(Transform::from_row_slice(&exactly::<16>(element)?)),
            "translate" => Transform::new_translation(&exactly::<3>(element)?.into()),
            "scale" => Transform::new_nonuniform_scaling(&exactly::<3>(element)?.into()),
            "rotate" => {
                let [x, y, z, degrees] = exactly(element)?;
                let axis = Vector::new(x, y, z).try_normalize(0.0).unwrap_or_default();
                Transform::new_rotation(axis * degrees.to_radians())
            }
            "lookat" => {
                let numbers = exactly::<9>(element)?;
                let [eye, target, up] = [0, 3, 6].map(|at| Vector::from_row_slice(&numbers[at..at + 3]));
                look_at(eye, target, up)
            }
            "skew" => {
                let [degrees, axes @ ..] = exactly::<7>(element)?;
                skew(degrees.to_radians(), Vector::from_row_slice(&axes[..3]), Vector::from_row_slice(&axes[3..]))
            }
            _ => continue,
        };
        if has_contents && !product.iter().all(|number| number.abs() <= MAX_ENTRY) {
            return Err(element.error(format!("this `<{}>` is degenerate, huge or not a number", element.tag())));
        }
    }
    Ok(product)
}

fn exactly<const N: usize>(element: Element) -> Result<[f64; N], InputError> {
    numbers(element)?.try_into().map_err(|numbers: Vec<f64>| {
        element.error(format!("`<{}>` needs {N} numbers, but has {}", element.tag(), numbers.len()))
    })
}

/// The frame of a camera at `eye`, whose -z axis points at `target`.
fn look_at(eye: Vector, target: Vector, up: Vector) -> Transform {
    let back = (eye - target).normalize();
    let right = up.cross(&back).normalize();
    Matrix3::from_columns(&[right, back.cross(&right), back]).to_homogeneous().append_translation(&eye)
}

/// The shear along `direction` that turns the vector `turned` towards it by `angle`.
fn skew(angle: f64, turned: Vector, direction: Vector) -> Transform {
    let along = direction.normalize();
    let across = (turned - along * turned.dot(&along)).normalize();
    let slope = turned.dot(&along).atan2(turned.dot(&across));
    let shear = (slope + angle).tan() - slope.tan();
    if angle == 0.0 { Matrix3::identity() } else { Matrix3::identity() + along * across.transpose() * shear }
        .to_homogeneous()
}
