use std::ops::{Add, Mul, Neg, Sub};

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};

use super::{Constant, Lanes, Lift, Pose, Real, Vector};

/// Three coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Vec3<T> {
    pub x: T,
    pub y: T,
    pub z: T,
}

/// A rigid transform, as the axes and origin of a frame seen from its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Frame<T> {
    pub x: Vec3<T>,
    pub y: Vec3<T>,
    pub z: Vec3<T>,
    pub origin: Vec3<T>,
}

impl<T: Copy> Vec3<T> {
    /// Applies `convert` to each coordinate. Kernels use [`lift`](Self::lift), which is sure to be inlined.
    pub fn map<U>(&self, convert: impl Fn(T) -> U) -> Vec3<U> {
        Vec3 { x: convert(self.x), y: convert(self.y), z: convert(self.z) }
    }

    /// The same vector in the kind of number that `like` is.
    #[inline(always)]
    pub fn lift<R: Copy + Lift<T>>(&self, like: R) -> Vec3<R> {
        Vec3 { x: like.lift(self.x), y: like.lift(self.y), z: like.lift(self.z) }
    }
}

impl<R: Real> Vec3<R> {
    /// The vector as it is kept in memory.
    #[inline(always)]
    pub fn store(self) -> Vec3<R::Stored> {
        Vec3 { x: self.x.store(), y: self.y.store(), z: self.z.store() }
    }

    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.x.times_plus(other.x, self.y.times_plus(other.y, self.z * other.z))
    }

    /// The vector product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.times_plus(other.z, -(self.z * other.y)),
            y: self.z.times_plus(other.x, -(self.x * other.z)),
            z: self.x.times_plus(other.y, -(self.y * other.x)),
        }
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn times_plus(self, factor: R, addend: Self) -> Self {
        Self {
            x: self.x.times_plus(factor, addend.x),
            y: self.y.times_plus(factor, addend.y),
            z: self.z.times_plus(factor, addend.z),
        }
    }
}

impl<R: Real> Add for Vec3<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<R: Real> Sub for Vec3<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<R: Real> Neg for Vec3<R> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<R: Real> Mul<R> for Vec3<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<T: Copy> Frame<T> {
    /// Applies `convert` to each coordinate. Kernels use [`lift`](Self::lift), which is sure to be inlined.
    pub fn map<U>(&self, convert: impl Fn(T) -> U + Copy) -> Frame<U> {
        Frame {
            x: self.x.map(convert),
            y: self.y.map(convert),
            z: self.z.map(convert),
            origin: self.origin.map(convert),
        }
    }

    /// The same frame in the kind of number that `like` is.
    #[inline(always)]
    pub fn lift<R: Copy + Lift<T>>(&self, like: R) -> Frame<R> {
        Frame { x: self.x.lift(like), y: self.y.lift(like), z: self.z.lift(like), origin: self.origin.lift(like) }
    }
}

impl<R: Real> Frame<R> {
    /// The frame as it is kept in memory.
    #[inline(always)]
    pub fn store(&self) -> Frame<R::Stored> {
        Frame { x: self.x.store(), y: self.y.store(), z: self.z.store(), origin: self.origin.store() }
    }

    /// A direction of this frame, seen from the parent.
    #[inline(always)]
    pub fn rotate(&self, direction: Vec3<R>) -> Vec3<R> {
        self.x.times_plus(direction.x, self.y.times_plus(direction.y, self.z * direction.z))
    }

    /// A point of this frame, seen from the parent.
    #[inline(always)]
    pub fn apply(&self, point: Vec3<R>) -> Vec3<R> {
        self.x.times_plus(point.x, self.y.times_plus(point.y, self.z.times_plus(point.z, self.origin)))
    }

    /// A direction of the parent, seen from this frame.
    #[inline(always)]
    pub fn unrotate(&self, direction: Vec3<R>) -> Vec3<R> {
        Vec3 { x: self.x.dot(direction), y: self.y.dot(direction), z: self.z.dot(direction) }
    }

    /// A point of the parent, seen from this frame.
    #[inline(always)]
    pub fn unapply(&self, point: Vec3<R>) -> Vec3<R> {
        self.unrotate(point - self.origin)
    }

    /// A child of this frame, seen from the parent.
    #[inline(always)]
    pub fn compose(&self, child: &Self) -> Self {
        let Self { x, y, z, origin } = *child;
        Self { x: self.rotate(x), y: self.rotate(y), z: self.rotate(z), origin: self.apply(origin) }
    }

    /// A frame with the same parent, seen from this frame.
    #[inline(always)]
    pub fn locate(&self, sibling: &Self) -> Self {
        let Self { x, y, z, origin } = *sibling;
        Self { x: self.unrotate(x), y: self.unrotate(y), z: self.unrotate(z), origin: self.unapply(origin) }
    }

    /// The parent, seen from this frame.
    #[inline(always)]
    pub fn inverse(&self) -> Self {
        Self {
            x: Vec3 { x: self.x.x, y: self.y.x, z: self.z.x },
            y: Vec3 { x: self.x.y, y: self.y.y, z: self.z.y },
            z: Vec3 { x: self.x.z, y: self.y.z, z: self.z.z },
            origin: -self.unrotate(self.origin),
        }
    }
}

impl Frame<Lanes> {
    /// The frame in one lane.
    pub fn lane(&self, lane: usize) -> Frame<f64> {
        let read = |v: &Vec3<Lanes>| Vec3 { x: v.x.0[lane].into(), y: v.y.0[lane].into(), z: v.z.0[lane].into() };
        Frame { x: read(&self.x), y: read(&self.y), z: read(&self.z), origin: read(&self.origin) }
    }

    /// Replaces the frame in one lane.
    pub fn set_lane(&mut self, lane: usize, frame: impl Into<Frame<f64>>) {
        let Frame { x, y, z, origin } = frame.into();
        for (to, from) in [(&mut self.x, x), (&mut self.y, y), (&mut self.z, z), (&mut self.origin, origin)] {
            (to.x.0[lane], to.y.0[lane], to.z.0[lane]) = (from.x as f32, from.y as f32, from.z as f32);
        }
    }
}

impl Frame<Constant> {
    /// The frame at full precision.
    pub fn exact(&self) -> Frame<f64> {
        self.lift(0.0)
    }
}

impl<T: From<f64>> From<Vector> for Vec3<T> {
    fn from(vector: Vector) -> Self {
        Self { x: vector.x.into(), y: vector.y.into(), z: vector.z.into() }
    }
}

impl From<Vec3<f64>> for Vector {
    #[inline]
    fn from(vector: Vec3<f64>) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}

impl<T: From<f64>> From<&Pose> for Frame<T> {
    fn from(pose: &Pose) -> Self {
        let rotation = pose.rotation.to_rotation_matrix();
        let axis = |index| rotation.matrix().column(index).into_owned().into();
        Self { x: axis(0), y: axis(1), z: axis(2), origin: pose.translation.vector.into() }
    }
}

impl From<Frame<f64>> for Pose {
    fn from(frame: Frame<f64>) -> Self {
        let axes = Matrix3::from_columns(&[frame.x, frame.y, frame.z].map(Vector::from));
        let rotation = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(axes));
        Self::from_parts(Vector::from(frame.origin).into(), UnitQuaternion::new_normalize(*rotation))
    }
}
