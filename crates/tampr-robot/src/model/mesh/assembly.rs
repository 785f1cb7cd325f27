//! Flattening a tree of nodes, as COLLADA and glTF have, in which one part may stand in many places.

use std::rc::Rc;

use super::Triangle;
use super::patch::{Color, Patch, Patches, check_triangle_count};

/// The readers recurse at each level of nodes.
pub(super) const MAX_NESTING: usize = 200;
/// A few nodes that instantiate each other can stand for billions.
const MAX_INSTANCES: usize = 1_000_000;

/// An affine transform. Its last row is `0 0 0 1`.
pub(super) type Transform = nalgebra::Matrix4<f64>;

/// Parts and their places. Nothing is copied until the whole is known to be within the limits.
#[derive(Default)]
pub(super) struct Assembly {
    parts: Vec<(Rc<[Triangle]>, Transform, Option<Color>)>,
    triangles: usize,
    instances: usize,
}

impl Assembly {
    /// Counts a visit to a node that has `depth` others above it. The error is the cause.
    pub(super) fn visit(&mut self, depth: usize) -> Result<(), String> {
        self.instances += 1;
        if depth > MAX_NESTING {
            Err(format!("a node contains itself, or nodes nest deeper than the limit of {MAX_NESTING}"))
        } else if self.instances > MAX_INSTANCES {
            Err(format!("it has more instances of nodes and parts than the limit of {MAX_INSTANCES}"))
        } else {
            Ok(())
        }
    }

    /// Adds one instance of a part. The error is the cause.
    pub(super) fn place(
        &mut self,
        part: &Rc<[Triangle]>,
        place: &Transform,
        color: Option<Color>,
    ) -> Result<(), String> {
        self.visit(0)?;
        self.triangles += part.len();
        check_triangle_count(self.triangles)?;
        self.parts.push((part.clone(), *place, color));
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.triangles == 0
    }

    pub(super) fn patches(self) -> Vec<Patch> {
        let mut patches = Patches::default();
        for (part, place, color) in &self.parts {
            patches.of_color(*color).extend(transformed(part, place));
        }
        patches.list
    }
}

/// The transform with the first three rows of this matrix. Like other readers, we ignore any perspective in the last.
pub(super) fn affine(mut matrix: Transform) -> Transform {
    matrix.set_row(3, &Transform::identity().row(3));
    matrix
}

/// The triangles moved by a transform. If it mirrors them, their corners are reversed so that they still face outwards.
pub(super) fn transformed(triangles: &[Triangle], transform: &Transform) -> impl Iterator<Item = Triangle> {
    let linear = transform.fixed_view::<3, 3>(0, 0).into_owned();
    let shift = transform.fixed_view::<3, 1>(0, 3).into_owned();
    let mirrors = linear.determinant() < 0.0;
    triangles.iter().map(move |triangle| {
        let [a, b, c] = triangle.map(|corner| linear * corner + shift);
        if mirrors { [a, c, b] } else { [a, b, c] }
    })
}
