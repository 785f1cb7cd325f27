//! Balls that roughly fill a piece. They say which way to move it, and never whether it is clear.

use tampr_robot::math::Vector;

use super::group::Sphere;
use crate::solid::Piece;

/// A primitive has at most this many proxy spheres along a side.
const MOST_IN_A_ROW: f64 = 5.0;

pub(super) fn proxies_of(piece: &Piece) -> Vec<Sphere> {
    let (solid, pose) = (&piece.solid, piece.pose.exact());
    let proxy = |centre: Vector, radius: f64| Sphere::from((Vector::from(pose.apply(centre.into())), radius));
    if !solid.balls.is_empty() {
        let radius = |inner: f32, outer: f32| f64::from(inner.max(0.0) + 2.0 * outer) / 3.0;
        return solid
            .balls
            .iter()
            .map(|it| proxy(it.centre.map(f64::from).into(), radius(it.inner, it.outer)))
            .collect();
    }
    let (disc, ball) = (solid.bound.disc.exact, solid.bound.ball.exact);
    let half = (Vector::from(solid.bound.half.lift(0.0)) + Vector::new(disc, disc, 0.0)).add_scalar(ball);
    let radius = half.min().max(half.max() / MOST_IN_A_ROW / 2.0);
    let [xs, ys, zs] = [0, 1, 2].map(|axis| {
        let (room, gaps) =
            ((half[axis] - radius).max(0.0), (half[axis] / radius - 1.1).ceil().clamp(0.0, MOST_IN_A_ROW - 1.0));
        (0..=gaps as usize).map(move |step| room * (2.0 * step as f64 - gaps) / gaps.max(1.0))
    });
    let columns = xs.flat_map(|x| ys.clone().map(move |y| (x, y)));
    columns.flat_map(|(x, y)| zs.clone().map(move |z| proxy(Vector::new(x, y, z), radius))).collect()
}
