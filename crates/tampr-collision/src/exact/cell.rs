//! A solid as a tree of convex cells. A convex solid is one cell; otherwise the leaves are triangles or points.

use parry3d_f64::math::Vector;
use parry3d_f64::shape::SupportMap;

use super::{Corners, from_parry, furthest, to_parry};
use crate::solid::{Item, Node, Solid, Tree};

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
    /// A triangle or a point, by its slot.
    Item(&'a Tree, usize),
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
            contents: solid.contents.as_ref().map(|contents| (&*contents.tree, &contents.tree.nodes[0])),
        }
    }

    /// The size of the box that the cell's children are in. A cell with no children has none.
    pub(super) fn size(&self) -> Option<f64> {
        self.contents.map(|(_, node)| to_parry(node.half).max_element())
    }

    /// The first thing that `find` finds in one of the cell's children.
    pub(super) fn find_in_children<T>(&self, mut find: impl FnMut(&Self) -> Option<T>) -> Option<T> {
        let (tree, node) = self.contents?;
        let rounding = tree.rounding;
        match node.children() {
            None => {
                node.slots().find_map(|slot| find(&Self { core: Core::Item(tree, slot), rounding, contents: None }))
            }
            Some(children) => children.into_iter().map(|child| &tree.nodes[child as usize]).find_map(|child| {
                let core = Core::Rounded { centre: to_parry(child.centre), half: to_parry(child.half), disc: 0.0 };
                find(&Self { core, rounding, contents: Some((tree, child)) })
            }),
        }
    }

    /// A point of the cell, near its middle if that is known.
    pub(super) fn centre(&self) -> Vector {
        match self.core {
            Core::Rounded { centre, .. } => centre,
            Core::Item(tree, slot) => to_parry(tree.item(slot).corners()[0]),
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
            Core::Item(tree, slot) => match tree.item(slot) {
                Item::Point(point) => to_parry(point),
                Item::Triangle(triangle) => furthest(triangle.0.into_iter().map(to_parry), direction),
            },
        }
    }
}
