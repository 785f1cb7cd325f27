//! Damped least squares on sixteen targets at once.

use fearless_simd::{Level, dispatch, prelude::*};

use super::{Kinematics, Mounting};
use crate::math::{ALL_LANES, Constant, Frame, Lanes, Lift, Mask, Pose, Real, Vec3, Vector, Wide, below};

/// Metres of position error that count as much as one radian of rotation error.
const ROTATION_WEIGHT: f32 = 0.3;
/// The weighted error, in metres, at which a lane is solved.
const TOLERANCE: f32 = 2e-5;
/// Far from the origin `f32` is coarser, and the tolerance grows by this for each metre.
const TOLERANCE_PER_METRE: f32 = 4e-7;
const LEAST_DAMPING: f32 = 5e-5;
/// Damping grows with the squared error, which keeps far targets from causing wild steps.
const DAMPING_PER_ERROR: f32 = 0.15;

/// How a tool may end turned away from its target.
#[derive(Clone, Copy, Debug, Default)]
pub enum Freedom {
    /// Not at all.
    #[default]
    None,
    /// About this unit axis of its own.
    About(Vector),
    /// Any way.
    Orientation,
}

/// Finds joint values, within their limits, that bring a tool to given poses.
pub struct InverseKinematics<'a> {
    /// Whether the tool may end turned about the vertical, which a robot of fewer than six joints often needs.
    pub ignores_yaw: bool,
    /// How else it may.
    pub freedom: Freedom,
    /// Whether a mobile base may only roll along its heading.
    pub rolls: bool,
    kinematics: &'a Kinematics,
    tool_frame: usize,
    tool_offset: Frame<Constant>,
    /// The frames that move the tool.
    chain: Vec<usize>,
    level: Level,
    frames: Vec<Frame<Lanes>>,
    jacobian: Vec<[Lanes; 6]>,
}

impl<'a> InverseKinematics<'a> {
    /// A solver for one tool.
    pub fn new(kinematics: &'a Kinematics, tool: &Mounting) -> Self {
        Self {
            ignores_yaw: false,
            freedom: Freedom::None,
            rolls: false,
            kinematics,
            tool_frame: tool.frame,
            tool_offset: (&tool.offset).into(),
            chain: kinematics.ancestry(tool.frame).filter(|&frame| frame != 0).collect(),
            level: Level::new(),
            frames: vec![Frame::from(&Pose::identity()).map(Lanes::splat); kinematics.frame_count()],
            jacobian: vec![Default::default(); kinematics.variables.len()],
        }
    }

    /// Moves each lane of `configs` from its seed towards that lane's target, until `wanted` lanes are solved or the
    /// iterations run out. Returns the lanes that are solved.
    pub fn solve(&mut self, targets: &Frame<Lanes>, configs: &mut [Lanes], wanted: usize, iterations: usize) -> Mask {
        dispatch!(self.level, simd => self.iterate(Wide::splat(simd, 0.0), targets, configs, (ALL_LANES, wanted), iterations))
    }

    /// Like [`solve`](Self::solve), until all of the `live` lanes are solved.
    pub fn solve_lanes(
        &mut self,
        targets: &Frame<Lanes>,
        configs: &mut [Lanes],
        live: Mask,
        iterations: usize,
    ) -> Mask {
        let wanted = (live, live.count_ones() as usize);
        dispatch!(self.level, simd => self.iterate(Wide::splat(simd, 0.0), targets, configs, wanted, iterations))
    }

    /// Takes this many steps towards the targets, and does not look where they led.
    pub fn approach(&mut self, targets: &Frame<Lanes>, configs: &mut [Lanes], steps: usize) {
        self.solve(targets, configs, usize::MAX, steps);
    }

    #[inline(always)]
    fn iterate<S: Simd>(
        &mut self,
        zero: Wide<S>,
        targets: &Frame<Lanes>,
        configs: &mut [Lanes],
        (live, wanted): (Mask, usize),
        mut iterations: usize,
    ) -> Mask {
        let target = targets.lift(zero);
        let tolerance = target.origin.dot(target.origin).sqrt().mul_add(TOLERANCE_PER_METRE, TOLERANCE);
        // The axis in the world that the tool may turn about.
        let spindle = match self.freedom {
            _ if self.ignores_yaw => Some(Vec3 { x: zero, y: zero, z: zero + 1.0 }),
            Freedom::About(axis) => Some(target.rotate(Vec3::<Constant>::from(axis).lift(zero))),
            _ => None,
        };
        let weight = if let Freedom::Orientation = self.freedom { 0.0 } else { ROTATION_WEIGHT };
        loop {
            self.kinematics.forward(zero, configs, &mut self.frames);
            let tool = self.frames[self.tool_frame].lift(zero).compose(&self.tool_offset.lift(zero));
            let (angular, is_aligned) = match spindle {
                _ if weight == 0.0 => (Vec3 { x: zero, y: zero, z: zero }, ALL_LANES),
                Some(spindle) => tilt_error(tool.rotate(target.unrotate(spindle)), spindle),
                None => turn_error(&tool, &target),
            };
            let linear = target.origin - tool.origin;
            let error = [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z];
            let squared_error = dot(&error, &error);
            let solved = below(squared_error, tolerance * tolerance) & is_aligned;
            if (solved & live).count_ones() as usize >= wanted || iterations == 0 {
                return solved;
            }
            iterations -= 1;
            self.differentiate(&tool, spindle, weight);
            self.step(&error, squared_error.mul_add(DAMPING_PER_ERROR, LEAST_DAMPING), configs);
            if iterations == 0 && wanted == usize::MAX {
                return solved;
            }
        }
    }

    #[inline(always)]
    fn differentiate<S: Simd>(&mut self, tool: &Frame<Wide<S>>, spindle: Option<Vec3<Wide<S>>>, weight: f32) {
        let like = tool.x.x;
        self.jacobian.fill(Default::default());
        for &frame in &self.chain {
            let axis = &self.kinematics.axes[frame - 1];
            let direction = self.frames[frame].z.lift(like) * like.lift(axis.multiplier);
            let (linear, weight) = match axis.slides {
                true => (direction, 0.0),
                false => (direction.cross(tool.origin - self.frames[frame].origin.lift(like)), weight),
            };
            let mut angular = direction * like.lift(weight);
            if let Some(spindle) = spindle {
                angular = angular - spindle * spindle.dot(angular);
            }
            let twist = [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z];
            for (entry, share) in self.jacobian[axis.variable].iter_mut().zip(twist) {
                *entry = (like.lift(*entry) + share).store();
            }
        }
        if self.rolls {
            let heading = self.frames[3].x.lift(like);
            self.jacobian[..3].fill(Default::default());
            for (column, share) in self.jacobian.iter_mut().zip([heading.x, heading.y]) {
                (column[0], column[1]) = ((heading.x * share).store(), (heading.y * share).store());
            }
        }
    }

    /// Adds `Jᵀ (J Jᵀ + damping)⁻¹ error`, leaving out the joints that the error presses against a limit.
    #[inline(always)]
    fn step<S: Simd>(&mut self, error: &[Wide<S>; 6], damping: Wide<S>, configs: &mut [Lanes]) {
        let zero = damping.lift(0.0f32);
        let mut normal = [[zero; 6]; 6];
        for ((stored, variable), value) in self.jacobian.iter_mut().zip(&self.kinematics.variables).zip(&*configs) {
            let (mut column, value) = (load(zero, stored), zero.lift(*value));
            let (pull, [lower, upper]) = (dot(&column, error), variable.limits);
            let is_stopped =
                (value.simd_le(lower as f32) & pull.simd_lt(0.0)) | (value.simd_ge(upper as f32) & pull.simd_gt(0.0));
            for row in 0..6 {
                column[row] = is_stopped.select(zero, column[row]);
                stored[row] = column[row].store();
                for other in 0..=row {
                    normal[row][other] = column[row].mul_add(column[other], normal[row][other]);
                }
            }
        }
        let weights = solve_symmetric(normal, damping, *error);
        for ((stored, variable), value) in self.jacobian.iter().zip(&self.kinematics.variables).zip(configs) {
            let moved = zero.lift(*value) + dot(&load(zero, stored), &weights);
            *value = moved.max(variable.limits[0] as f32).min(variable.limits[1] as f32).store();
        }
    }
}

/// The weighted turn from `tool` to `target`, and the lanes in which they are less than a quarter turn apart.
#[inline(always)]
fn turn_error<S: Simd>(tool: &Frame<Wide<S>>, target: &Frame<Wide<S>>) -> (Vec3<Wide<S>>, Mask) {
    let trace = tool.x.dot(target.x) + tool.y.dot(target.y) + tool.z.dot(target.z);
    // This sum is 2 sin(angle) long. Dividing by 2 cos(angle / 2) makes it keep growing past a quarter turn.
    let axis = tool.x.cross(target.x) + tool.y.cross(target.y) + tool.z.cross(target.z);
    (axis * (trace.lift(ROTATION_WEIGHT) / (trace + 1.0).max(1e-4).sqrt()), !below(trace, 1.0))
}

/// The same from one unit direction to another.
#[inline(always)]
fn tilt_error<S: Simd>(own: Vec3<Wide<S>>, wanted: Vec3<Wide<S>>) -> (Vec3<Wide<S>>, Mask) {
    let cosine = own.dot(wanted);
    let scale = cosine.lift(ROTATION_WEIGHT) / cosine.mul_add(0.5, 0.5).max(1e-4).sqrt();
    (own.cross(wanted) * scale, !below(cosine, 0.0))
}

/// Solves `(matrix + damping) x = right` by LDLᵀ. Only the lower triangle of `matrix` is read.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
fn solve_symmetric<S: Simd>(mut matrix: [[Wide<S>; 6]; 6], damping: Wide<S>, mut right: [Wide<S>; 6]) -> [Wide<S>; 6] {
    for pivot in 0..6 {
        let reciprocal = (matrix[pivot][pivot].max(0.0) + damping).recip();
        for row in pivot + 1..6 {
            let factor = matrix[row][pivot] * reciprocal;
            for column in pivot + 1..=row {
                matrix[row][column] = (-factor).mul_add(matrix[column][pivot], matrix[row][column]);
            }
            right[row] = (-factor).mul_add(right[pivot], right[row]);
        }
        matrix[pivot][pivot] = reciprocal;
    }
    for pivot in (0..6).rev() {
        for row in pivot + 1..6 {
            right[pivot] = (-matrix[row][pivot]).mul_add(right[row], right[pivot]);
        }
        right[pivot] *= matrix[pivot][pivot];
    }
    right
}

#[inline(always)]
fn load<S: Simd>(like: Wide<S>, column: &[Lanes; 6]) -> [Wide<S>; 6] {
    let [a, b, c, d, e, f] = *column;
    [like.lift(a), like.lift(b), like.lift(c), like.lift(d), like.lift(e), like.lift(f)]
}

#[inline(always)]
fn dot<S: Simd>(left: &[Wide<S>; 6], right: &[Wide<S>; 6]) -> Wide<S> {
    let mut sum = left[0] * right[0];
    for row in 1..6 {
        sum = left[row].mul_add(right[row], sum);
    }
    sum
}
