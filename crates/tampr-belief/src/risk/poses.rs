//! The few poses that stand for all those that a located body may have.

use std::f64::consts::{FRAC_PI_4, TAU};

use nalgebra::UnitQuaternion;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Uncertainty;

/// A contour has three rings of poses. Each ring has a latitude, which trades shift for turn, and a count.
const CONTOUR_RINGS: [(f64, usize); 3] = [(0.0, 8), (FRAC_PI_4, 6), (-FRAC_PI_4, 6)];
/// The rings of a slide, each with its radius as a share of the longest slide, and its count. Each pose stands for about
/// the same area. The outer ring lies a little beyond the longest slide, so that its corners enclose the disc.
const SLIDE_RINGS: [(f64, usize); 4] = [(0.25, 6), (0.5, 10), (0.8, 14), (1.1, 18)];
/// The same for two slides that together go further than one can. About this share of them do.
const DOUBLE_SLIDE_RING: (f64, usize) = (1.6, 16);
const DOUBLE_SLIDE_SHARE: f64 = 0.4;

/// How many standard deviations from its mean a normal error in the plane exceeds with this chance, if that is below 1.
pub(super) fn level(chance: f64) -> Option<f64> {
    (chance < 1.0).then(|| (-2.0 * chance.ln()).sqrt())
}

/// Poses on the ellipsoid about `mean` whose half axes are a level `shift` and a `turn` about the vertical at `centre`.
pub(crate) fn contour(mean: &Pose, centre: Vector, [shift, turn]: [f64; 2]) -> Vec<Pose> {
    let rings = &CONTOUR_RINGS[..if turn > 0.0 { CONTOUR_RINGS.len() } else { 1 }];
    let poses = rings.iter().flat_map(|&(latitude, count)| {
        let rotation = UnitQuaternion::from_axis_angle(&Vector::z_axis(), turn * latitude.sin());
        let turned = Pose::rotation_wrt_point(rotation, centre.into()) * mean;
        ring(shift * latitude.cos(), count).map(move |shift| shift * turned)
    });
    poses.collect()
}

/// The furthest that [`slides`] takes a body.
pub(super) fn slide_range(model: &Uncertainty, motions: usize) -> f64 {
    let rings = [0.0, SLIDE_RINGS[SLIDE_RINGS.len() - 1].0, DOUBLE_SLIDE_RING.0];
    model.move_distance * rings[motions.min(2)]
}

/// Where a body may be after so many `motions` in which it was not seen, with the chance of each pose. `doubt` is the
/// chance that it was slid at all.
pub(super) fn slides(model: &Uncertainty, pose: &Pose, motions: usize, doubt: f64) -> Vec<(Pose, f64)> {
    let single = doubt / SLIDE_RINGS.iter().map(|(_, count)| count).sum::<usize>() as f64;
    let double = DOUBLE_SLIDE_SHARE * doubt.powi(2) / 2.0 / DOUBLE_SLIDE_RING.1 as f64;
    let rings = SLIDE_RINGS.iter().filter(|_| motions >= 1).map(|ring| (*ring, single));
    let rings = rings.chain((motions >= 2).then_some((DOUBLE_SLIDE_RING, double)));
    let poses = rings.flat_map(|((radius, count), chance)| {
        ring(radius * model.move_distance, count).map(move |shift| (shift * pose, chance))
    });
    poses.collect()
}

/// Level shifts of this length, in `count` evenly spread directions.
pub(crate) fn ring(length: f64, count: usize) -> impl Iterator<Item = Pose> {
    (0..count).map(move |index| {
        let (sine, cosine) = (TAU * index as f64 / count as f64).sin_cos();
        Pose::translation(length * cosine, length * sine, 0.0)
    })
}
