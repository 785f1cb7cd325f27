//! Fits a row of balls around a mesh.
//!
//! The centres are only a guess. Each radius is then measured against every point of its slice, so the balls enclose the
//! mesh by construction.

use tampr_robot::math::{Vec3, Vector};

use super::{Interior, Tree, enclosing_ball};

const MAX_BALLS: f64 = 10.0;
/// The thickness of a slice, as a share of the mesh's width. Thinner slices give tighter balls.
const SLICE_ASPECT: f64 = 0.4;
/// The guess at a centre keeps only the outermost of a slice's points whenever it has this many.
const MAX_KEPT_POINTS: usize = 2048;

/// Two balls about one centre. The outer one holds a slice of a mesh, and the inner one lies inside the mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub(crate) centre: Vec3<f32>,
    pub(crate) outer: f32,
    /// Negative infinity if the centre is not known to be inside.
    pub(crate) inner: f32,
}

impl Ball {
    /// The balls for the same slice once no vertex has moved by more than `distance`.
    pub(super) fn loosened(&self, distance: f64) -> Self {
        let inner = f64::from(self.inner) - distance;
        Self {
            outer: ((f64::from(self.outer) + distance) as f32).next_up(),
            inner: if inner > 0.0 { (inner as f32).next_down() } else { f32::NEG_INFINITY },
            ..*self
        }
    }
}

/// Balls around a mesh that lies within `half` of the origin along each axis.
pub(super) fn around(mesh: &Tree, half: Vector, interior: Option<&Interior>) -> Vec<Ball> {
    let axis = half.imax();
    let width = half[(axis + 1) % 3].max(half[(axis + 2) % 3]);
    let count = (half[axis] / (width * SLICE_ASPECT).max(1e-9)).ceil().clamp(1.0, MAX_BALLS) as usize;
    let slices = Slices { mesh, axis, low: -half[axis], thickness: 2.0 * half[axis] / count as f64, count };

    let mut kept = vec![Vec::new(); count];
    slices.visit(|slice, point| {
        if kept[slice].len() == MAX_KEPT_POINTS {
            kept[slice] = outermost(&kept[slice]);
        }
        kept[slice].push((point, 0.0));
    });
    let rounded = |points: &Vec<_>| Some(enclosing_ball(points)?.0.cast::<f32>().cast::<f64>());
    let centres: Vec<Option<Vector>> = kept.iter().map(rounded).collect();
    let mut squared_radii = vec![0.0f64; count];
    slices.visit(|slice, point| {
        squared_radii[slice] = squared_radii[slice].max((point - centres[slice].unwrap_or(point)).norm_squared());
    });

    let ball = |(centre, squared_radius): (Option<Vector>, f64)| {
        let centre = Vec3::<f64>::from(centre?);
        let is_inside = interior.is_some_and(|interior| interior.contains(mesh, centre));
        Some(Ball {
            centre: centre.map(|coordinate| coordinate as f32),
            outer: (squared_radius.sqrt() as f32).next_up(),
            inner: if is_inside { mesh.distance_below(centre) as f32 } else { f32::NEG_INFINITY },
        })
    };
    centres.into_iter().zip(squared_radii).filter_map(ball).collect()
}

/// A mesh, cut by evenly spaced planes across an axis.
struct Slices<'a> {
    mesh: &'a Tree,
    axis: usize,
    low: f64,
    thickness: f64,
    count: usize,
}

impl Slices<'_> {
    /// Visits points whose hull holds each slice: its vertices, and the points where edges cross its two planes.
    fn visit(&self, mut visit: impl FnMut(usize, Vector)) {
        let vertex = |index: u32| Vector::from(self.mesh.points[index as usize]);
        let slice_of = |at: Vector| (((at[self.axis] - self.low) / self.thickness) as usize).min(self.count - 1) as u8;
        let slices: Vec<u8> = self.mesh.points.iter().map(|&at| slice_of(at.into())).collect();
        self.mesh.points.iter().zip(&slices).for_each(|(&at, &slice)| visit(slice.into(), at.into()));

        // One more edge, from end to end, makes neighbouring balls overlap where the mesh itself has a gap. The fast
        // layer relies on that: all of a mesh is inside or outside of a surface that its balls do not meet.
        let vertices = || 0..slices.len() as u32;
        let ends = [vertices().min_by_key(|&it| slices[it as usize]), vertices().max_by_key(|&it| slices[it as usize])];
        let mut cut = |from: u32, to: u32| {
            let [first, last] = [from, to].map(|end| usize::from(slices[end as usize]));
            for above in first.min(last) + 1..=first.max(last) {
                let (from, to, plane) = (vertex(from), vertex(to), self.low + self.thickness * above as f64);
                let share = (plane - from[self.axis]) / (to[self.axis] - from[self.axis]);
                let crossing = from.lerp(&to, share.clamp(0.0, 1.0));
                visit(above - 1, crossing);
                visit(above, crossing);
            }
        };
        cut(ends[0].unwrap_or(0), ends[1].unwrap_or(0));
        for &[a, b, c] in self.mesh.triangles.iter() {
            [[a, b], [b, c], [c, a]].into_iter().for_each(|[from, to]| cut(from, to));
        }
    }
}

/// The points that reach furthest each way along the axes and the diagonals of a cube.
fn outermost(points: &[(Vector, f64)]) -> Vec<(Vector, f64)> {
    let reaches = |&(at, _): &(Vector, f64)| {
        [at.x, at.y, at.z, at.x + at.y + at.z, at.x + at.y - at.z, at.x - at.y + at.z, at.y + at.z - at.x]
    };
    let mut best = [[(f64::NEG_INFINITY, 0); 2]; 7];
    for (index, point) in points.iter().enumerate() {
        for (ways, reach) in best.iter_mut().zip(reaches(point)) {
            for (best, reach) in ways.iter_mut().zip([reach, -reach]).filter(|(best, reach)| *reach > best.0) {
                *best = (reach, index);
            }
        }
    }
    best.as_flattened().iter().map(|&(_, index)| points[index]).collect()
}
