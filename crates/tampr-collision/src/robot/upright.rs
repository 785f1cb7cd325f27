//! A load that must not tilt, such as a full cup.

use fearless_simd::Simd;
use tampr_robot::math::{Constant, Frame, Lanes, Mask, Vec3, Vector, Wide, below};
use tampr_robot::{Course, Kinematics};

use super::AttachedBody;

/// A share of a course over which the load turns less than this is not halved again.
const RESOLUTION: f64 = 1e-5;
/// To an optimiser, a level load seems this far from an obstacle, in metres.
const LEEWAY: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(super) struct Upright {
    /// In the frame that carries the load.
    up: Vec3<Constant>,
    least_height: f64,
}

impl AttachedBody {
    /// Makes it a collision for `up`, a unit direction in the frame that carries the load, to lean more than `angle`.
    pub fn upright(self, up: Vector, angle: f64) -> Self {
        Self { upright: Some(Upright { up: up.into(), least_height: angle.cos() }), ..self }
    }

    /// Lets it lean any way.
    pub fn tilting(self) -> Self {
        Self { upright: None, ..self }
    }

    /// Whether it has to stay upright.
    pub fn is_upright(&self) -> bool {
        self.upright.is_some()
    }

    /// A fraction of a course, within a span, at which the load leans too far. `None` is a proof.
    pub fn spill(&self, kinematics: &Kinematics, course: &impl Course, span: [f64; 2]) -> Option<f64> {
        let Upright { up, least_height } = self.upright?;
        let pace = course.pace(span);
        let [spin, bend]: [f64; 2] = [&pace.speeds, &pace.bends].map(|bounds| {
            self.group.levers.rates().map(|(joint, _, turn)| turn * bounds.get(joint).unwrap_or(&0.0)).sum()
        });
        let at = |fraction| {
            (fraction, kinematics.frames(&course.at(fraction))[self.group.frame].rotate(up.lift(0.0)).z - least_height)
        };
        let mut open = vec![span.map(at)];
        while let Some([start, end]) = open.pop() {
            // A unit vector that turns at a rate has an acceleration of at most the square of that rate, and the
            // rate's own change.
            let (angle, lower) =
                ((spin * spin + bend).sqrt() * (end.0 - start.0), if start.1 < end.1 { start } else { end });
            if lower.1 < angle * angle / 8.0 {
                if lower.1 < 0.0 || angle < RESOLUTION {
                    return Some(lower.0);
                }
                let middle = at((start.0 + end.0) / 2.0);
                open.extend([[middle, end], [start, middle]]);
            }
        }
        None
    }

    /// How much further it may lean, counted as though that were a distance, and the torque that would gain it more.
    #[inline(always)]
    pub(crate) fn leeway<S: Simd>(&self, like: Wide<S>, frames: &[Frame<Lanes>]) -> Option<(Wide<S>, Vec3<Wide<S>>)> {
        let Upright { up, least_height } = self.upright?;
        let (up, scale) =
            (frames[self.group.frame].lift(like).rotate(up.lift(like)), (LEEWAY / (1.0 - least_height)) as f32);
        Some(((up.z - least_height as f32) * scale, Vec3 { x: up.y * scale, y: -up.x * scale, z: like * 0.0 }))
    }

    #[inline(always)]
    pub(crate) fn spilling<S: Simd>(&self, like: Wide<S>, frames: &[Frame<Lanes>]) -> Mask {
        let Some(Upright { up, least_height }) = self.upright else { return 0 };
        below(frames[self.group.frame].lift(like).rotate(up.lift(like)).z, least_height as f32)
    }
}
