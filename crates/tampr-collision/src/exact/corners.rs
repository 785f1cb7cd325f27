//! The points that span a convex hull, laid out so that the furthest in a direction is found eight at a time.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use tampr_robot::math::{Vec3, Vector};

const WIDTH: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Corners(Vec<[[f64; WIDTH]; 3]>);

impl Corners {
    pub(crate) fn new(corners: &[Vec3<f64>]) -> Self {
        let columns = |chunk: &[Vec3<f64>]| {
            [0, 1, 2].map(|axis| std::array::from_fn(|lane| Vector::from(chunk[lane % chunk.len()])[axis]))
        };
        Self(corners.chunks(WIDTH).map(columns).collect())
    }

    #[inline(always)]
    pub(crate) fn first(&self) -> Option<Vec3<f64>> {
        self.0.first().map(|[x, y, z]| Vec3 { x: x[0], y: y[0], z: z[0] })
    }

    /// There must be a corner.
    pub(crate) fn furthest(&self, direction: Vec3<f64>) -> Vec3<f64> {
        let (chunk, lane) = dispatch!(Level::new(), simd => {
            let (mut most, mut owners) = (f64x8::splat(simd, f64::NEG_INFINITY), f64x8::splat(simd, 0.0));
            let mut chunk = owners;
            for &[x, y, z] in &self.0 {
                let (x, y, z) = (f64x8::load_array(simd, x), f64x8::load_array(simd, y), f64x8::load_array(simd, z));
                let reach = x.mul_add(direction.x, y.mul_add(direction.y, z * direction.z));
                owners = reach.simd_gt(most).select(chunk, owners);
                (most, chunk) = (most.max(reach), chunk + 1.0);
            }
            let lane = most.simd_eq(most.reduce_max()).to_bitmask().trailing_zeros() as usize % WIDTH;
            (owners[lane] as usize, lane)
        });
        let [x, y, z] = &self.0[chunk];
        Vec3 { x: x[lane], y: y[lane], z: z[lane] }
    }
}
