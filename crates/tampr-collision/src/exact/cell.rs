//! A solid as a tree of convex cells. A convex solid is one cell; otherwise the leaves are triangles or points.

use parry3d_f64::math::Vector;
use parry3d_f64::shape::SupportMap;
use tampr_robot::math::Vec3;

use super::{Corners, from_parry, furthest, to_parry};
use crate::solid::{Node, Solid, Tree};

#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    core: Core<'a>,
    /// The radius of the ball that grows the cell beyond its support points.
    pub(super) rounding: f64,
    /// What the cell only surrounds.
    contents: Option<(&'a Tree, &'a Node)>,
}

#[derive(Clone, Copy)]
enum Core<'a> {
    Rounded {
        centre: Vector,
        half: Vector,
        disc: f64,
    },
    Hull(&'a Corners),
    /// A triangle or a point.
    Item(&'a [Vec3<f64>]),
}

impl<'a> Cell<'a> {
    pub(super) fn root(solid: &'a Solid) -> Self {
        let core = match solid.hull.first() {
            None => Core::Rounded {
                centre: Vector::ZERO,
                half: to_parry(solid.bound.half.lift(0.0)),
                disc: solid.bound.disc.exact,
            },
            Some(_) => Core::Hull(&solid.hull),
        };
        Self {
            core,
            rounding: solid.bound.ball.exact,
            contents: solid.tree.as_ref().map(|tree| (tree, &tree.nodes[0])),
        }
    }

    /// The size of the box that the cell's children are in. A cell with no children has none.
    pub(super) fn size(&self) -> Option<f64> {
        self.contents.map(|(_, node)| to_parry(node.half).max_element())
    }

    pub(super) fn any_child(&self, mut test: impl FnMut(&Self) -> bool) -> bool {
        let Some((tree, node)) = self.contents else { return false };
        let rounding = tree.rounding;
        match node.children {
            None => tree.items(node).any(|corners| test(&Self { core: Core::Item(corners), rounding, contents: None })),
            Some(children) => children.into_iter().map(|child| &tree.nodes[child as usize]).any(|child| {
                let core = Core::Rounded { centre: to_parry(child.centre), half: to_parry(child.half), disc: 0.0 };
                test(&Self { core, rounding, contents: Some((tree, child)) })
            }),
        }
    }

    /// A point of the cell, near its middle if that is known.
    pub(super) fn centre(&self) -> Vector {
        match self.core {
            Core::Rounded { centre, .. } => centre,
            Core::Item(corners) => to_parry(corners[0]),
            Core::Hull(_) => Vector::ZERO,
        }
    }
}

impl SupportMap for Cell<'_> {
    fn local_support_point(&self, direction: Vector) -> Vector {
        match self.core {
            Core::Rounded { centre, half, disc: 0.0 } => centre + half.copysign(direction),
            Core::Rounded { centre, half, disc } => {
                centre + half.copysign(direction) + direction.with_z(0.0).normalize_or_zero() * disc
            }
            Core::Hull(corners) => to_parry(corners.furthest(from_parry(direction))),
            Core::Item(corners) => furthest(corners.iter().copied().map(to_parry), direction),
        }
    }
}
