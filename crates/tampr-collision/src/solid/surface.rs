//! A mesh, prepared once for every use.

use std::sync::{Arc, OnceLock};

use petgraph::unionfind::UnionFind;
use tampr_robot::Mesh;
use tampr_robot::math::{Pose, Vec3, Vector};

use super::shrink::{FURTHEST, Shrinkage};
use super::{Contents, Form, Interior, Rounded, Solid, Tree, balls, fit};
use crate::exact::Corners;

/// A hull's furthest corner is sought among all the mesh's vertices. With more than this, the tree is quicker.
const MAX_CONVEX_CORNERS: usize = 4096;
/// The hull of a concave mesh only saves a descent of its tree, so it is worth fewer corners.
const MAX_CONCAVE_CORNERS: usize = 1024;

/// A mesh, indexed for measuring it, casting rays at it and making its forms. Clones share the index.
#[derive(Clone, Debug)]
pub struct Surface(Arc<Prepared>);

#[derive(Debug)]
struct Prepared {
    /// The pose, in the mesh's frame, of the frame that all the rest is in.
    pose: Pose,
    contents: Contents,
    /// The mesh at its true size.
    solid: Solid,
    shrinkage: OnceLock<Option<Shrinkage>>,
}

impl Surface {
    /// Indexes the mesh's triangles, in time that is nearly linear in their number.
    pub fn new(mesh: &Mesh) -> Self {
        let pose = fit::snug_frame(mesh.vertices());
        let vertices = mesh.vertices().iter().map(|&at| pose.inverse_transform_point(&at.into()).coords.into());
        let tree = Tree::of_triangles(vertices.collect(), mesh.triangles());
        let (interior, (half, radius)) = (Interior::of(&tree), fit::about_origin(&tree.points));
        let mut solid = Solid {
            bound: Rounded::new(half, 0.0, 0.0),
            radius: radius.into(),
            balls: balls::around(&tree, half, interior.as_ref()),
            ..Solid::default()
        };
        let (count, mut is_convex) = (tree.points.len(), false);
        if count <= MAX_CONVEX_CORNERS {
            solid.hull = Corners::new(&tree.points);
            is_convex = interior.as_ref().is_some_and(|interior| fit::fills_hull(&tree, interior, &solid));
        }
        if !is_convex && count > MAX_CONCAVE_CORNERS {
            solid.hull = Corners::default();
        }
        let contents = Contents { anchors: anchors(&tree).into(), interior: interior.map(Arc::new), tree: tree.into() };
        solid.contents = (!is_convex).then(|| contents.clone());
        Self(Arc::new(Prepared { pose, contents, solid, shrinkage: OnceLock::new() }))
    }

    /// The mesh with `skin` metres taken off every side.
    ///
    /// A mesh that is open, thinner than two skins or made of several shells keeps its size. Instead it counts as clear
    /// of whatever a move of at most `skin` would part it from.
    pub fn form(&self, skin: f64) -> Form {
        let shrunk = (skin > 0.0).then(|| self.shrunk(skin)).flatten();
        Form::of(self.0.pose, shrunk.unwrap_or_else(|| Solid { give: skin, ..self.0.solid.clone() }))
    }

    fn shrunk(&self, skin: f64) -> Option<Solid> {
        let Prepared { contents: Contents { tree, interior, .. }, solid, shrinkage, .. } = &*self.0;
        let shrinkage = shrinkage.get_or_init(|| Shrinkage::of(tree, interior.as_ref()?));
        let vertices = shrinkage.as_ref()?.vertices(tree, skin)?;
        let (half, radius) = fit::about_origin(&vertices);
        Some(Solid {
            bound: Rounded::new(half, 0.0, 0.0),
            radius: radius.into(),
            balls: solid.balls.iter().map(|ball| ball.loosened(FURTHEST * skin)).collect(),
            hull: solid.hull.first().map(|_| Corners::new(&vertices)).unwrap_or_default(),
            contents: solid.contents.as_ref().map(|_| Contents {
                anchors: Arc::new(Tree::of_points(&vertices[..1], 0.0).0),
                tree: Arc::new(tree.with_vertices(vertices)),
                interior: interior.clone(),
            }),
            give: 0.0,
        })
    }

    /// The least and greatest coordinate along a direction.
    pub fn span(&self, direction: Vector) -> [f64; 2] {
        let Prepared { pose, contents, solid, .. } = &*self.0;
        let local = Vec3::from(pose.inverse_transform_vector(&direction));
        let least = |way: Vec3<f64>| match solid.hull.first() {
            Some(_) => solid.hull.furthest(-way).dot(way),
            None => contents.tree.least_along(way),
        };
        [least(local), -least(-local)].map(|along| along + pose.translation.vector.dot(&direction))
    }

    /// How far a ray goes along a unit direction before it meets the surface within `range`, and the unit normal there
    /// that faces the ray.
    pub fn cast(&self, origin: Vector, direction: Vector, range: f64) -> Option<(f64, Vector)> {
        let Prepared { pose, contents, .. } = &*self.0;
        let (from, along) = (pose.inverse_transform_point(&origin.into()), pose.inverse_transform_vector(&direction));
        let (triangle, distance) = contents.tree.cast(from.coords.into(), along.into(), range)?;
        let normal = pose * triangle.normal()?;
        Some((distance, if normal.dot(&direction) > 0.0 { -normal } else { normal }))
    }
}

/// One vertex of each connected part of a mesh.
fn anchors(mesh: &Tree) -> Tree {
    let mut parts = UnionFind::<u32>::new(mesh.points.len());
    for &[a, b, c] in mesh.triangles.iter() {
        parts.union(a, b);
        parts.union(a, c);
    }
    let leaders = (0..).zip(&mesh.points).filter(|&(vertex, _)| parts.find(vertex) == vertex);
    Tree::of_points(&Vec::from_iter(leaders.map(|(_, &point)| point)), 0.0).0
}
