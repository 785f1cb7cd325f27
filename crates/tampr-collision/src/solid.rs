//! Shapes prepared for both layers.

use std::sync::Arc;

use smallvec::SmallVec;
use tampr_robot::math::{Constant, Frame, Pose, Vec3, Vector};
use tampr_robot::{Part, Shape};

use crate::exact::{self, Cell};
use crate::fast::{self, Ball};

/// Shrinking stops at this half-size, so that thin shapes do not vanish.
const LEAST_HALF_SIZE: f64 = 1e-6;

/// A box, grown by a disc in its xy plane and then by a ball. Every primitive shape is one of these.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rounded {
    pub(crate) half: Vec3<Constant>,
    pub(crate) disc: Constant,
    pub(crate) ball: Constant,
}

impl Rounded {
    pub(crate) fn new(half: Vector, disc: f64, ball: f64) -> Self {
        Self { half: half.into(), disc: disc.into(), ball: ball.into() }
    }

    fn extent(&self, direction: Vector) -> f64 {
        let half = Vector::from(self.half.lift(0.0));
        direction.abs().dot(&half) + direction.xy().norm() * self.disc.exact + self.ball.exact
    }
}

/// One shape, centred on its own frame.
#[derive(Debug)]
pub(crate) struct Solid {
    /// The shape itself if it is a primitive, or else a box around it.
    pub(crate) bound: Rounded,
    /// Of a ball about the origin that holds the shape.
    pub(crate) radius: Constant,
    /// Balls that together hold a mesh. A primitive has none.
    pub(crate) balls: Vec<Ball>,
    pub(crate) exact: Cell,
}

/// A solid in the frame of whatever carries it.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) solid: Arc<Solid>,
    pub(crate) pose: Frame<Constant>,
}

impl Piece {
    fn new(part: &Part, skin: f64) -> Self {
        let shrink = |half: f64| (half - skin).max(LEAST_HALF_SIZE);
        let bound = match &part.shape {
            Shape::Box(size) => Rounded::new(size.map(|side| shrink(side / 2.0)).into(), 0.0, 0.0),
            Shape::Cylinder { radius, length } => {
                Rounded::new(Vector::z() * shrink(length / 2.0), shrink(*radius), 0.0)
            }
            Shape::Sphere(radius) => Rounded::new(Vector::zeros(), 0.0, shrink(*radius)),
            Shape::Mesh(mesh) => {
                let (pose, solid) = fast::fit(mesh);
                return Self { solid: Arc::new(solid), pose: (&(part.pose * pose)).into() };
            }
        };
        let half = bound.half.lift(0.0);
        let radius = (half.x.hypot(half.y) + bound.disc.exact).hypot(half.z) + bound.ball.exact;
        let solid = Solid { bound, radius: radius.into(), balls: Vec::new(), exact: Cell::primitive(&bound) };
        Self { solid: Arc::new(solid), pose: (&part.pose).into() }
    }
}

/// The shapes of a rigid body, in its own frame.
#[derive(Clone, Debug)]
pub struct Form(Vec<Piece>);

impl Form {
    /// Prepares `parts`, with `skin` metres taken off every side of each primitive.
    pub fn new(parts: &[Part], skin: f64) -> Self {
        Self(parts.iter().map(|part| Piece::new(part, skin)).collect())
    }

    /// The body at a pose.
    pub fn at(&self, pose: &Pose) -> Placed {
        let frame = Frame::<f64>::from(pose);
        let mut placed = Placed::default();
        for piece in &self.0 {
            let pose = frame.compose(&piece.pose.exact());
            let half = Vector::from_fn(|axis, _| {
                piece.solid.bound.extent(pose.unrotate(Vector::ith(axis, 1.0).into()).into())
            });
            let centre = Vector::from(pose.origin);
            placed.bounds.include((centre - half).cast().into(), (centre + half).cast().into());
            placed.pieces.push(Piece { solid: piece.solid.clone(), pose: pose.map(Constant::from) });
        }
        placed
    }
}

/// A rigid body at a pose. The default has no shapes.
#[derive(Clone, Debug, Default)]
pub struct Placed {
    pub(crate) pieces: SmallVec<[Piece; 1]>,
    pub(crate) bounds: Bounds,
}

impl Placed {
    /// Whether the two bodies come within `distance` of each other.
    pub fn is_within(&self, other: &Self, distance: f64) -> bool {
        let meet = |own: &Piece, theirs: &Piece| {
            exact::is_within(&own.solid, &[theirs.pose.exact().locate(&own.pose.exact())], &theirs.solid, distance)
        };
        self.bounds.grown(distance as f32).overlaps(&other.bounds)
            && self.pieces.iter().any(|own| other.pieces.iter().any(|theirs| meet(own, theirs)))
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
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }
}
