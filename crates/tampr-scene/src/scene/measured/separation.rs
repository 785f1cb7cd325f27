//! The shortest move that parts two shapes. It only asks whether they touch, so it suits concave meshes and clouds too.

use std::f64::consts::PI;

use tampr_collision::{Form, Placed};
use tampr_robot::math::{Pose, Vector};

use super::settler::LEAST_SHIFT;

/// Each direction is followed in this many steps, since a longer move may run into another wall of the same shape.
const STEPS: usize = 16;
const HALVINGS: usize = 10;

/// The shortest move along one of some unit `directions`, and no longer than `limit`, after which `hits` is false.
pub(super) fn separation(directions: &[Vector], limit: f64, hits: impl Fn(Vector) -> bool) -> Option<Vector> {
    let step = limit / STEPS as f64;
    (1..=STEPS).find_map(|count| {
        let (near, mut best) = (step * (count - 1) as f64, None::<Vector>);
        for direction in directions {
            let far = best.map_or(near + step, |best| best.norm() - step / 64.0);
            if far > near && !hits(direction * far) {
                best = Some(direction * boundary([near, far], |length| hits(direction * length)));
            }
        }
        best
    })
}

/// The value nearest to `bad` on the way to `good` that is not bad.
pub(super) fn boundary([mut bad, mut good]: [f64; 2], is_bad: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..HALVINGS {
        let middle = bad.midpoint(good);
        *(if is_bad(middle) { &mut bad } else { &mut good }) = middle;
    }
    good
}

/// The directions worth trying between shapes at these poses: their axes first, and then the points of the compass.
pub(super) fn directions(poses: &[Pose], is_level: bool) -> Vec<Vector> {
    let axes = poses.iter().flat_map(|pose| (0..3).map(move |axis| pose * Vector::ith(axis, 1.0)));
    let rises: &[f64] = if is_level { &[0.0] } else { &[0.0, 1.0, -1.0] };
    let compass = rises.iter().flat_map(|&rise| {
        (0..8).map(move |point| (f64::from(point) * PI / 8.0).sin_cos()).map(move |(y, x)| Vector::new(x, y, rise))
    });
    let all = axes.chain([Vector::z()]).chain(compass).map(|it| if is_level { it.xy().push(0.0) } else { it });
    let mut found: Vec<Vector> = Vec::new();
    for direction in all.filter_map(|it| it.try_normalize(0.3)) {
        if found.iter().all(|known| known.dot(&direction) < 1.0 - 1e-9) {
            found.extend([direction, -direction]);
        }
    }
    found
}

/// The shortest move of a shape at `pose` that leaves it a `gap` from another.
pub(super) fn parting(
    (form, pose): (&Form, &Pose),
    other: &Placed,
    directions: &[Vector],
    [gap, limit]: [f64; 2],
) -> Option<Vector> {
    separation(directions, limit, |shift| form.at(&(Pose::from(shift) * pose)).is_within(other, gap))
}

/// Says how deep a shape is in another, and which way is out.
pub(in crate::scene) fn depth_in_words(own: (&Form, &Pose), (other, frame): (&Placed, &Pose)) -> Option<String> {
    let directions = directions(&[*frame, *own.1], false);
    let shift = [0.1, 1.0, 100.0].into_iter().find_map(|limit| parting(own, other, &directions, [0.0, limit]))?;
    let way = shift.normalize();
    let way = match way.iamax() {
        axis if way[axis].abs() > 0.999 => {
            format!("{}{}", if way[axis] > 0.0 { '+' } else { '-' }, ["x", "y", "z"][axis])
        }
        _ => format!("{:?}", <[f64; 3]>::from(way).map(|it| (it * 100.0).round() / 100.0 + 0.0)),
    };
    Some(format!("{:.1} mm along {way}", 1e3 * shift.norm().max(LEAST_SHIFT)))
}
