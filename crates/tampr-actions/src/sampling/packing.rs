//! Solves together the poses of bodies that must share a tight region, as rectangles or discs and before any motion.

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;
use tampr_collision::Form;
use tampr_plan::WorldState;
use tampr_robot::Shape;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;
use tampr_scene::geometry::RigidBody;
use tampr_search::{Rng, Sampler};

use super::Surface;
use super::surface::{OVERHANG, SNUG_GAP};
use crate::{CollisionWorld, Destination};

/// Below this share of a region's area, bodies that are placed one at a time leave room for the rest.
const TIGHT: f64 = 0.4;
/// The first gap that is tried is so wide that the bodies with their gaps fill this share of the region. If the bodies
/// alone nearly do, the gaps take half of the area that is left.
const FULLEST: f64 = 0.88;
const LEAST_GAP: f64 = 6e-4;
const GAP_DECAY: f64 = 0.7;
/// Tries for each gap, for a dozen bodies. More bodies get fewer, since each try costs more.
const TRIES: usize = 60;

/// The least and greatest coordinate along x, and along y.
type Rectangle = [[f64; 2]; 2];

/// A pose for each of `bodies` in the region, with gaps as wide as could be found, the furthest from `entry` first.
/// The list is empty if the region is roomy, and there is none if no packing was found. The bodies that are `leaving` are
/// not in the way, and those that are `kept` are never turned out.
pub fn pack(
    world: &CollisionWorld,
    state: &WorldState,
    (region, entry): (usize, Vector),
    [bodies, leaving, kept]: [&[usize]; 3],
    sampler: &mut Sampler,
) -> Option<Vec<(usize, Pose)>> {
    let scene = world.scene;
    let surfaces: Vec<Surface> =
        bodies.iter().filter_map(|&body| Surface::new(scene, state, body, Destination::Region(region))).collect();
    let (frame, half) = surfaces.first().map(|surface| (surface.frame, surface.half))?;
    let sizes: Vec<[f64; 2]> =
        surfaces.iter().map(|surface| surface.footprint(0.0).map(|[low, high]| high - low)).collect();
    let height = |body: &usize| scene.bodies[*body].span(&state.poses[*body], Vector::z());
    let tallest = bodies.iter().map(height).map(|[low, high]| high - low).fold(0.0, f64::max);

    let space = Form::new(&Shape::Box([2.0 * half[0], 2.0 * half[1], tallest]), 0.0)
        .at(&(frame * Pose::translation(0.0, 0.0, tallest / 2.0)));
    // The box around a drawer takes in all of its inside, and a door may be open by the time that the bodies arrive.
    let mut present = &world.fixed | &world.removable(state);
    present.remove_range(scene.movable_count..scene.posed_count());
    let staying = world
        .obstacles
        .around(&space, &present, 0.0)
        .filter(|index| !leaving.contains(index) && !bodies.contains(index));
    let staying = staying.map(|index| (index, &scene.bodies[index]));
    let occupant = |(index, body): (usize, &RigidBody)| {
        let local = frame.inv_mul(&state.pose_of(scene, index));
        let [x, y, z] = [0, 1, 2].map(|axis| body.span(&local, Vector::ith(axis, 1.0)));
        let clipped = [0, 1].map(|axis| [x, y][axis].map(|end| end.clamp(-half[axis], half[axis])));
        (z[1] > 0.002 && z[0] < tallest && clipped.iter().all(|[low, high]| high - low > 1e-4))
            .then_some((index, clipped))
    };
    let occupants: Vec<(usize, Rectangle)> = staying.filter_map(occupant).collect();
    // Movable occupants are turned out only if there is no packing around them.
    let slots = [0, scene.movable_count].into_iter().find_map(|first| {
        let taken: Vec<Rectangle> = occupants
            .iter()
            .filter(|(index, _)| *index >= first || kept.contains(index))
            .map(|(_, space)| *space)
            .collect();
        let are_discs = taken.is_empty() && surfaces.iter().all(|surface| surface.symmetry() == 0.0);
        pack_rectangles(half, &taken, &sizes, sampler)
            .or_else(|| are_discs.then(|| stagger(half, &sizes))?)
            .or_else(|| squeeze(half, &taken, &sizes, sampler))
    })?;

    let pose = |(surface, (corner, is_turned)): (&Surface, ([f64; 2], bool))| {
        let yaw = if is_turned { FRAC_PI_2 } else { 0.0 };
        surface.pose_at([0, 1].map(|axis| corner[axis] - surface.footprint(yaw)[axis][0]), yaw)
    };
    let mut targets: Vec<(usize, Pose)> = bodies.iter().copied().zip(surfaces.iter().zip(slots).map(pose)).collect();
    let depth = |pose: &Pose| (pose.translation.vector - entry).xy().norm();
    targets.sort_by(|a, b| depth(&b.1).total_cmp(&depth(&a.1)));
    Some(targets)
}

/// The share of a surface that a body's rectangle takes up. A named pose has room for one.
pub fn footprint(scene: &Scene, state: &WorldState, body: usize, destination: Destination) -> f64 {
    Surface::new(scene, state, body, destination).map_or(0.0, |surface| {
        let sides = surface.footprint(0.0).into_iter().zip(surface.half);
        sides.map(|([low, high], half)| (high - low) / (2.0 * half)).product::<f64>().min(1.0)
    })
}

/// For each size, its least corner and whether it is turned.
fn pack_rectangles(
    half: [f64; 2],
    taken: &[Rectangle],
    sizes: &[[f64; 2]],
    sampler: &mut Sampler,
) -> Option<Vec<([f64; 2], bool)>> {
    let area = 4.0 * half[0] * half[1];
    let occupied: f64 = taken.iter().map(|[x, y]| (x[1] - x[0]) * (y[1] - y[0])).sum();
    let fill = |gap: f64| (occupied + sizes.iter().map(|[x, y]| (x + gap) * (y + gap)).sum::<f64>()) / area;
    if !(TIGHT..=1.0).contains(&fill(0.0)) {
        return (fill(0.0) < TIGHT).then(Vec::new);
    }
    let tries = tries(sizes, sampler);
    let mut gaps = gaps(half).filter(|&gap| fill(gap) <= FULLEST.max(fill(0.0).midpoint(1.0)) || gap < 3.0 * LEAST_GAP);
    gaps.find_map(|gap| (0..tries).find_map(|_| fill_from_corner(half, taken, sizes, gap, &mut sampler.rng)))
}

/// Like `pack_rectangles`, for sizes that add up to a side exactly. The overhang that the rules allow pays for the gaps.
fn squeeze(
    half: [f64; 2],
    taken: &[Rectangle],
    sizes: &[[f64; 2]],
    sampler: &mut Sampler,
) -> Option<Vec<([f64; 2], bool)>> {
    let half = half.map(|half| half + OVERHANG + SNUG_GAP);
    let fits = sizes.iter().map(|[x, y]| x * y).sum::<f64>() <= 4.0 * half[0] * half[1];
    let tries = if fits { tries(sizes, sampler) } else { 0 };
    (0..tries).find_map(|_| fill_from_corner(half, taken, sizes, SNUG_GAP, &mut sampler.rng))
}

fn tries(sizes: &[[f64; 2]], sampler: &Sampler) -> usize {
    (TRIES * 12usize.pow(3) / sizes.len().max(12).pow(3)).max(1) * sampler.effort
}

/// The gaps to try, widest first.
fn gaps(half: [f64; 2]) -> impl Iterator<Item = f64> {
    std::iter::successors(Some(half[0].min(half[1])), |gap| Some(gap * GAP_DECAY)).take_while(|&gap| gap >= LEAST_GAP)
}

/// Like `pack_rectangles` for discs, in rows that nest. Each gets the room of the largest.
fn stagger(half: [f64; 2], sizes: &[[f64; 2]]) -> Option<Vec<([f64; 2], bool)>> {
    let diameter = sizes.iter().map(|size| size[0]).fold(0.0, f64::max);
    gaps(half).flat_map(|gap| [(gap, 0), (gap, 1)]).find_map(|(gap, along)| {
        let (pitch, ends) = (diameter + gap, half.map(|half| half - gap - diameter / 2.0));
        let steps = |end: f64, offset: f64, step: f64| {
            (0..).map(move |count| offset - end + step * f64::from(count)).take_while(move |&at| at <= end)
        };
        let rows = steps(ends[1 - along], 0.0, pitch * 0.75f64.sqrt()).zip([0.0, pitch / 2.0].into_iter().cycle());
        let centres = rows.flat_map(|(across, offset)| steps(ends[along], offset, pitch).map(move |at| [at, across]));
        let corner = |(centre, size): ([f64; 2], &[f64; 2])| [0, 1].map(|axis| centre[axis ^ along] - size[axis] / 2.0);
        let slots = Vec::from_iter(centres.zip(sizes).map(|slot| (corner(slot), false)));
        (slots.len() == sizes.len()).then_some(slots)
    })
}

/// Pushes each rectangle, roughly the largest first, as far as it goes into one corner.
fn fill_from_corner(
    half: [f64; 2],
    taken: &[Rectangle],
    sizes: &[[f64; 2]],
    gap: f64,
    rng: &mut Rng,
) -> Option<Vec<([f64; 2], bool)>> {
    let mut order: Vec<(f64, usize)> =
        (0..sizes.len()).map(|item| (sizes[item][0] * sizes[item][1] * rng.random_range(0.4..1.0), item)).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    let major = rng.random_range(0..2);
    let mut taken = taken.to_vec();
    let mut slots = vec![([0.0; 2], false); sizes.len()];
    for (_, item) in order {
        let starts =
            |axis: usize| taken.iter().map(move |space| space[axis][1]).chain([-half[axis]]).map(|edge| edge + gap);
        let mut best: Option<(f64, Rectangle, bool)> = None;
        for is_turned in [false, true] {
            let size = if is_turned { [sizes[item][1], sizes[item][0]] } else { sizes[item] };
            let whim = size[major] * rng.random::<f64>();
            for corner in starts(0).flat_map(|x| starts(1).map(move |y| [x, y])) {
                let rank = corner[major] + whim + 0.01 * corner[1 - major];
                let space = [0, 1].map(|axis| [corner[axis], corner[axis] + size[axis]]);
                let is_apart = |other: &Rectangle, axis: usize| {
                    other[axis][0].max(space[axis][0]) - other[axis][1].min(space[axis][1]) > 0.999 * gap
                };
                if best.is_none_or(|(least, ..)| rank < least)
                    && (0..2).all(|axis| space[axis][1] + gap <= half[axis])
                    && taken.iter().all(|other| is_apart(other, 0) || is_apart(other, 1))
                {
                    best = Some((rank, space, is_turned));
                }
            }
        }
        let (_, space, is_turned) = best?;
        slots[item] = ([space[0][0], space[1][0]], is_turned);
        taken.push(space);
    }
    Some(slots)
}
