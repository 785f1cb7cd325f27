//! A load that must not tilt, such as a full cup.

use fearless_simd::Simd;
use tampr_robot::math::{Constant, Frame, Lanes, Mask, Vec3, Vector, Wide, below};
use tampr_robot::{Kinematics, interpolate};

use super::AttachedBody;

/// A share of a line over which the load turns less than this is not halved again.
const RESOLUTION: f64 = 1e-5;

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

    /// Whether it has to stay upright.
    pub fn is_upright(&self) -> bool {
        self.upright.is_some()
    }

    /// A fraction of a line at which the load leans too far. `None` is a proof.
    pub fn spill(&self, kinematics: &Kinematics, [from, to]: [&[f64]; 2]) -> Option<f64> {
        let Upright { up, least_height } = self.upright?;
        let spin: f64 = self.group.levers.rates().map(|(joint, _, turn)| turn * (to[joint] - from[joint]).abs()).sum();
        let at = |fraction| {
            (
                fraction,
                kinematics.frames(&interpolate(from, to, fraction))[self.group.frame].rotate(up.lift(0.0)).z
                    - least_height,
            )
        };
        let mut open = vec![[at(0.0), at(1.0)]];
        while let Some([start, end]) = open.pop() {
            // A unit vector that turns at a rate has an acceleration of at most the square of that rate.
            let (angle, lower) = (spin * (end.0 - start.0), if start.1 < end.1 { start } else { end });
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

    #[inline(always)]
    pub(crate) fn spilling<S: Simd>(&self, like: Wide<S>, frames: &[Frame<Lanes>]) -> Mask {
        let Some(Upright { up, least_height }) = self.upright else { return 0 };
        below(frames[self.group.frame].lift(like).rotate(up.lift(like)).z, least_height as f32)
    }
}
