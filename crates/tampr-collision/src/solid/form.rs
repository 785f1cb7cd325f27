//! Rigid bodies: in their own frame, and at a pose.

use std::sync::Arc;

use smallvec::SmallVec;
use tampr_robot::math::{Frame, Pose, Vec3, Vector};
use tampr_robot::{Part, Shape};

use super::{Contents, Piece, Rounded, Solid, Surface, Tree};
use crate::exact;

/// Shrinking stops at this half-size, so that thin shapes do not vanish.
const LEAST_HALF_SIZE: f64 = 1e-6;

/// The shapes of a rigid body, in its own frame. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Form(SmallVec<[Piece; 1]>);

impl Form {
    /// One shape, with `skin` metres taken off every side. [`Surface::form`] says what that means for a mesh, and saves
    /// preparing it again for each skin.
    pub fn new(shape: &Shape, skin: f64) -> Self {
        let shrink = |half: f64| (half - skin).max(LEAST_HALF_SIZE);
        let bound = match shape {
            Shape::Box(size) => Rounded::new(size.map(|side| shrink(side / 2.0)).into(), 0.0, 0.0),
            Shape::Cylinder { radius, length } => {
                Rounded::new(Vector::z() * shrink(length / 2.0), shrink(*radius), 0.0)
            }
            Shape::Sphere(radius) => Rounded::new(Vector::zeros(), 0.0, shrink(*radius)),
            Shape::Capsule { radius, length } => Rounded::new(Vector::z() * (length / 2.0), 0.0, shrink(*radius)),
            Shape::Mesh(mesh) => return Surface::new(mesh).form(skin),
        };
        Self::of(Pose::identity(), Solid::primitive(bound))
    }

    /// A ball of this radius about each of the `chosen` points.
    pub fn cloud(points: &[[f64; 3]], chosen: &[u32], radius: f64) -> Self {
        if chosen.is_empty() {
            return Self::default();
        }
        let (tree, centre) = Tree::of_cloud(points, chosen, radius);
        let (root, pose) = (&tree.nodes[0], Pose::from(centre));
        let (half, tree) = (Vector::from(root.half) + Vector::from(root.centre).abs(), Arc::new(tree));
        let contents = Contents { anchors: tree.clone(), tree, interior: None };
        Self::of(pose, Solid { contents: Some(contents), ..Solid::primitive(Rounded::new(half, 0.0, radius)) })
    }

    /// Several forms as one, each at a pose.
    pub fn join(parts: impl IntoIterator<Item = (Self, Pose)>) -> Self {
        let mut joined = Self::default();
        for (form, pose) in parts {
            let frame = Frame::<f64>::from(&pose);
            joined.0.extend(form.0.iter().map(|piece| piece.moved(&frame)));
        }
        joined
    }

    /// Placed shapes at their true size.
    pub fn of_parts(parts: &[Part]) -> Self {
        Self::join(parts.iter().map(|part| (Self::new(&part.shape, 0.0), part.pose)))
    }

    pub(super) fn of(pose: Pose, solid: Solid) -> Self {
        Self([Piece { solid: Arc::new(solid), pose: (&pose).into() }].into())
    }

    /// The body at a pose.
    pub fn at(&self, pose: &Pose) -> Placed {
        let frame = Frame::<f64>::from(pose);
        Placed::new(self.0.iter().map(|piece| piece.moved(&frame)).collect())
    }
}

/// A rigid body at a pose. The default has no shapes.
#[derive(Clone, Debug, Default)]
pub struct Placed {
    pub(crate) pieces: SmallVec<[Piece; 1]>,
    pub(crate) bounds: Bounds,
    /// A bound on the rounding of its own coordinates, which matters to a proof if the body is huge.
    pub(crate) slack: f32,
}

impl Placed {
    pub(crate) fn new(pieces: SmallVec<[Piece; 1]>) -> Self {
        let mut bounds = Bounds::default();
        for piece in &pieces {
            let axes = piece.pose.exact().inverse();
            let half = Vector::from([axes.x, axes.y, axes.z].map(|axis| piece.solid.bound.extent(axis.into())));
            let centre = Vector::from(piece.pose.origin.lift(0.0));
            let (low, high): ([f32; 3], [f32; 3]) = ((centre - half).cast().into(), (centre + half).cast().into());
            bounds.include(low.map(f32::next_down), high.map(f32::next_up));
        }
        let largest = bounds.low.iter().chain(&bounds.high).fold(0.0f32, |most, corner| most.max(corner.abs()));
        Self { pieces, bounds, slack: largest * 8.0 * f32::EPSILON }
    }

    /// Whether the two bodies come within `distance` of each other.
    pub fn is_within(&self, other: &Self, distance: f64) -> bool {
        let meet = |own: &Piece, theirs: &Piece| {
            exact::touches([&own.solid, &theirs.solid], [own.pose.exact(), theirs.pose.exact()], distance)
        };
        self.bounds.grown(distance as f32).overlaps(&other.bounds)
            && self.pieces.iter().any(|own| other.pieces.iter().any(|theirs| meet(own, theirs)))
    }

    /// A lower bound on the distance to the box between two corners.
    pub fn distance_to_box(&self, low: Vector, high: Vector) -> f64 {
        let [own_low, own_high] = self.corners();
        (own_low - high).sup(&(low - own_high)).sup(&Vector::zeros()).norm()
    }

    /// The least and the greatest corner of a box around it, along the world's axes.
    pub fn corners(&self) -> [Vector; 2] {
        [self.bounds.low, self.bounds.high].map(|corner| Vector::from(corner.map(f64::from)))
    }

    /// The heights of its lowest and highest points, rounded.
    pub fn heights(&self) -> [f64; 2] {
        [self.bounds.low[2].into(), self.bounds.high[2].into()]
    }
}

/// A box along the world's axes. The default is empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) low: [f32; 3],
    pub(crate) high: [f32; 3],
}

impl Default for Bounds {
    fn default() -> Self {
        Self { low: [f32::INFINITY; 3], high: [f32::NEG_INFINITY; 3] }
    }
}

impl Bounds {
    #[inline(always)]
    pub(crate) fn include(&mut self, low: [f32; 3], high: [f32; 3]) {
        for axis in 0..3 {
            self.low[axis] = self.low[axis].min(low[axis]);
            self.high[axis] = self.high[axis].max(high[axis]);
        }
    }

    #[inline(always)]
    pub(crate) fn grown(mut self, margin: f32) -> Self {
        for axis in 0..3 {
            self.low[axis] -= margin;
            self.high[axis] += margin;
        }
        self
    }

    #[inline(always)]
    pub(crate) fn slid(mut self, offset: [f32; 2]) -> Self {
        for (axis, along) in offset.into_iter().enumerate() {
            self.low[axis] += along;
            self.high[axis] += along;
        }
        self
    }

    pub(crate) fn is_near(&self, point: Vec3<f64>, distance: f64) -> bool {
        let point = Vector::from(point);
        (0..3).all(|axis| {
            f64::from(self.low[axis]) - distance <= point[axis] && point[axis] <= f64::from(self.high[axis]) + distance
        })
    }

    #[inline(always)]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }
}
