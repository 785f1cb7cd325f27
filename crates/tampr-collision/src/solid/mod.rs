//! Shapes prepared for both layers.

mod balls;
mod fit;
mod form;
mod hull;
mod interior;
mod ray;
mod shrink;
mod surface;
mod tree;
mod triangle;

use std::sync::Arc;

use tampr_robot::math::{Constant, Frame, Vec3, Vector};

pub(crate) use balls::Ball;
pub(crate) use form::Bounds;
pub use form::{Form, Placed};
pub use hull::{enclosing_hull, hull_triangles};
use interior::Interior;
pub use surface::Surface;
pub use tree::box_around;
pub(crate) use tree::{Item, Node, Tree};
pub(crate) use triangle::Triangle;

use crate::exact::Corners;

/// A box, grown by a disc in its xy plane and then by a ball. Every primitive shape is one of these.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rounded {
    pub(crate) half: Vec3<Constant>,
    pub(crate) disc: Constant,
    pub(crate) ball: Constant,
}

/// One shape, centred on its own frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Solid {
    /// The shape itself if it is a primitive, or else a box around it.
    pub(crate) bound: Rounded,
    /// Of a ball about the origin that holds the shape.
    pub(crate) radius: Constant,
    /// Balls that together hold a mesh.
    pub(crate) balls: Vec<Ball>,
    /// Every vertex of a mesh, unless it has very many. Their convex hull holds it.
    pub(crate) hull: Corners,
    /// The triangles of a mesh that is not its hull, or the points of a cloud.
    pub(crate) contents: Option<Contents>,
    /// The skin of a mesh that could not be shrunk. Overlaps that a move this short would undo do not count.
    pub(crate) give: f64,
}

/// The triangles of a mesh, or the points of a cloud.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub(crate) tree: Arc<Tree>,
    /// One point of each connected part. A part that does not meet a closed surface is on the same side as its anchor.
    pub(crate) anchors: Arc<Tree>,
    interior: Option<Arc<Interior>>,
}

/// A solid in the frame of whatever carries it.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) solid: Arc<Solid>,
    pub(crate) pose: Frame<Constant>,
}

impl Rounded {
    #[inline(always)]
    pub(crate) fn new(half: Vector, disc: f64, ball: f64) -> Self {
        Self { half: half.into(), disc: disc.into(), ball: ball.into() }
    }

    fn extent(&self, direction: Vector) -> f64 {
        let half = Vector::from(self.half.lift(0.0));
        direction.abs().dot(&half) + direction.xy().norm() * self.disc.exact + self.ball.exact
    }
}

impl Solid {
    fn primitive(bound: Rounded) -> Self {
        let half = Vector::from(bound.half.lift(0.0));
        let radius = ((half.xy().norm() + bound.disc.exact).powi(2) + half.z.powi(2)).sqrt() + bound.ball.exact;
        Self { bound, radius: radius.into(), ..Self::default() }
    }

    #[inline(always)]
    pub(crate) fn is_primitive(&self) -> bool {
        self.hull.first().is_none() && self.contents.is_none()
    }

    /// A point that belongs to the solid.
    pub(crate) fn any_point(&self) -> Vec3<f64> {
        self.contents.as_ref().map(|contents| contents.anchors.points[0]).or(self.hull.first()).unwrap_or_default()
    }

    pub(crate) fn is_sphere(&self) -> bool {
        self.is_primitive() && self.radius.exact == self.bound.ball.exact
    }
}

impl Contents {
    pub(crate) fn has_interior(&self) -> bool {
        self.interior.is_some()
    }

    /// Whether a point is inside a closed part of the mesh.
    pub(crate) fn encloses(&self, point: Vec3<f64>) -> bool {
        self.interior.as_ref().is_some_and(|interior| interior.contains(&self.tree, point))
    }
}

impl Piece {
    pub(crate) fn moved(&self, by: &Frame<f64>) -> Self {
        Self { solid: self.solid.clone(), pose: by.compose(&self.pose.exact()).map(Constant::from) }
    }

    /// The centres and radii of balls that together hold the piece.
    pub(crate) fn balls(&self) -> Vec<(Vector, f64)> {
        let pose = self.pose.exact();
        let placed = |ball: &Ball| (pose.apply(ball.centre.map(f64::from)).into(), ball.outer.into());
        match &self.solid.balls[..] {
            [] => vec![(pose.origin.into(), self.solid.radius.exact)],
            balls => balls.iter().map(placed).collect(),
        }
    }

    /// The same, with a long or wide primitive cut into slices, so that no ball is much larger than the piece is thick.
    pub(crate) fn snug_balls(&self) -> Vec<(Vector, f64)> {
        const THINNEST: f64 = 0.02;
        const MOST_SLICES: f64 = 12.0;
        if !self.solid.balls.is_empty() {
            return self.balls();
        }
        let (Rounded { half, disc, ball }, pose) = (self.solid.bound, self.pose.exact());
        let half = Vector::from(half.lift(0.0));
        let thickness = (half.min() + disc.exact + ball.exact).max(THINNEST);
        let counts = half.map(|half| (1.5 * half / thickness).round().clamp(1.0, MOST_SLICES));
        let slice = half.component_div(&counts);
        let radius = (slice.xy().norm() + disc.exact).hypot(slice.z) + ball.exact;
        let centres =
            move |axis: usize| (0..counts[axis] as u32).map(move |it| f64::from(2 * it + 1) * slice[axis] - half[axis]);
        let grid = centres(0).flat_map(|x| centres(1).flat_map(move |y| centres(2).map(move |z| Vector::new(x, y, z))));
        grid.map(|centre| (pose.apply(centre.into()).into(), radius)).collect()
    }
}

/// The least and greatest coordinates of some points.
pub(crate) fn corners_of(points: impl Iterator<Item = Vector>) -> (Vector, Vector) {
    points.fold((Vector::repeat(f64::MAX), Vector::repeat(f64::MIN)), |(low, high), at| (low.inf(&at), high.sup(&at)))
}

/// A nearly smallest ball around some balls, found by ever shorter steps towards the furthest one.
pub(crate) fn enclosing_ball(balls: &[(Vector, f64)]) -> Option<(Vector, f64)> {
    const STEPS: usize = 24;
    let (low, high) =
        corners_of(balls.iter().flat_map(|(at, radius)| [at.add_scalar(-radius), at.add_scalar(*radius)]));
    let mut centre = (low + high) / 2.0;
    let mut best = (centre, f64::MAX);
    for step in 0..STEPS {
        let reaches = balls.iter().map(|(at, radius)| ((at - centre).norm() + radius, at));
        let (reach, furthest) = reaches.max_by(|a, b| a.0.total_cmp(&b.0))?;
        if reach < best.1 {
            best = (centre, reach);
        }
        centre = centre.lerp(furthest, 1.0 / (2 * step + 12) as f64);
    }
    Some(best)
}
