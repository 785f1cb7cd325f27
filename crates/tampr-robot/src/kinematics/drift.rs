//! A bound on how far forward kinematics in `f32` can misplace a point.
//!
//! Each axis adds a small error in direction, which grows with the length of the chain beyond it, and a small error in
//! position, which grows with its distance from the origin. The errors of all axes are summed, so the bound also holds
//! for the distance between points on two branches.

use smallvec::{SmallVec, smallvec};

use super::Kinematics;
use crate::math::Vector;

/// In radians for each axis: two products of rounded matrices, and a sine and cosine that are good to 3e-7.
const DIRECTION_ERROR: f64 = 1e-6;
/// For each axis, as a share of its distance from the origin: four roundings of 6e-8.
const POSITION_ERROR: f64 = 2.5e-7;
/// As a share of a joint's value: the roundings in sampling a line and in a mimic joint's gearing.
const VALUE_ERROR: f64 = 1e-6;
/// Placing a shape in its frame, and then in the frame of another shape, rounds as much as this many more axes.
const PLACINGS: f64 = 3.0;

/// A point is misplaced by at most `fixed` metres, and `per_unit` more for each unit of each variable's magnitude.
#[derive(Clone, Debug)]
pub struct Drift {
    /// In metres.
    pub fixed: f32,
    /// For each variable.
    pub per_unit: SmallVec<[f32; 12]>,
    /// The bound holds for every point that is this near to the origin of the moving frame that it is fixed in.
    pub extent: f64,
}

impl Kinematics {
    /// The drift of some shapes, each given by its frame and by how far it extends from that frame's origin.
    pub fn drift(&self, shapes: impl Iterator<Item = (usize, f64)>) -> Drift {
        let (extent, fixed_extent) = shapes.fold((0.0f64, 0.0f64), |(moving, fixed), (frame, extent)| {
            if frame == 0 { (moving, fixed.max(extent)) } else { (moving.max(extent), fixed) }
        });
        let count = self.axes.len() as f64;
        let mut is_turned: SmallVec<[bool; 16]> = smallvec![false];
        self.axes.iter().for_each(|axis| is_turned.push(is_turned[axis.parent] || !axis.slides));

        // For each frame, how far the chain beyond it extends. Slides that nothing turns are counted by their values.
        let mut lengths: SmallVec<[f64; 16]> = smallvec![extent; self.frame_count()];
        let mut per_unit: SmallVec<[f32; 12]> = smallvec![0.0; self.variables.len()];
        let mut fixed = PLACINGS * DIRECTION_ERROR * extent.max(fixed_extent);
        for (index, axis) in self.axes.iter().enumerate().rev() {
            let (gearing, offset, mut length) =
                (axis.multiplier.exact.abs(), axis.offset.exact.abs(), lengths[index + 1]);
            let per_value = if axis.slides { VALUE_ERROR + POSITION_ERROR * count } else { VALUE_ERROR * length };
            if axis.slides && is_turned[axis.parent] {
                let [lower, upper] = self.variables[axis.variable].limits;
                length += gearing * lower.abs().max(upper.abs()).min(crate::MAX_MAGNITUDE) + offset;
            }
            per_unit[axis.variable] += (per_value * gearing) as f32;
            fixed += DIRECTION_ERROR * length + per_value * offset;
            lengths[axis.parent] = lengths[axis.parent].max(length + Vector::from(axis.origin.exact().origin).norm());
        }
        Drift { fixed: (fixed + POSITION_ERROR * count * lengths[0]) as f32, per_unit, extent }
    }
}
