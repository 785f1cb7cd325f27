//! Solves together the poses of bodies that share a surface, as seen from above and before any motion.
//!
//! - `rows` sets bodies out in tidy rows, each in a cell of the same size.
//! - `tiling` fits outlines of any sizes together, where there is no room for that, and `spread` evens out their gaps.

mod rows;
mod spread;
mod tiling;

use std::f64::consts::FRAC_PI_2;

use ordered_float::OrderedFloat;
use smallvec::SmallVec;
use tampr_collision::Form;
use tampr_plan::WorldState;
use tampr_robot::Shape;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::geometry::{Polygon, Turning};
use tampr_scene::{Grip, Scene};
use tampr_search::Sampler;

use super::Surface;
use super::surface::{GAP, OVERHANG, SNUG_GAP};
use crate::{CollisionWorld, Destination};
use rows::Rows;

/// Below this share of a surface's area, bodies that are placed one at a time leave room for the rest.
const TIGHT: f64 = 0.4;
/// Above this share of a bin's floor, a packing is not worth looking for.
const ONE_LAYER: f64 = 0.9;

/// The least and greatest coordinate along x, and along y.
pub(super) type Rectangle = [[f64; 2]; 2];

/// A body from above, about its origin, at each of the quarter turns that differ.
type Outline = SmallVec<[SmallVec<[Rectangle; 2]>; 4]>;

/// Where a body's origin is, and by how many quarters the body is turned.
type Slot = ([f64; 2], usize);

/// Bodies that are to share a surface.
#[derive(Clone, Copy)]
pub struct Packing<'a> {
    /// The surface.
    pub destination: Destination,
    /// Where the robot comes from.
    pub entry: Vector,
    /// The bodies.
    pub bodies: &'a [usize],
    /// Bodies that will be gone, and so are not in the way.
    pub leaving: &'a [usize],
    /// Bodies that are never turned out.
    pub kept: &'a [usize],
    /// Whether the bodies are known to get in each other's way if they are placed one at a time.
    pub is_crowded: bool,
    /// Whether to give up.
    pub is_halted: &'a dyn Fn() -> bool,
}

/// The room on a surface.
struct Room<'a> {
    half: [f64; 2],
    taken: &'a [Rectangle],
    /// Whether to give up looking for room in it.
    is_halted: &'a dyn Fn() -> bool,
}

/// A pose for each body, with gaps as wide as could be found, the furthest from the entry first. The list is empty if the
/// bodies are best placed one at a time, and there is none if no packing was found.
pub fn pack(
    world: &CollisionWorld,
    state: &WorldState,
    packing: Packing,
    sampler: &mut Sampler,
) -> Option<Vec<(usize, Pose)>> {
    let _span = tracing::trace_span!("packing").entered();
    let (scene, Packing { destination, bodies, .. }) = (world.scene, packing);
    let surfaces: Vec<Surface> =
        bodies.iter().map(|&body| Surface::new(scene, state, body, destination)).collect::<Option<_>>()?;
    let (frame, half) = surfaces.first().map(|surface| (surface.frame, surface.half))?;
    let outlines = Vec::from_iter(surfaces.iter().map(outline));
    let (occupants, is_walled) = occupants(world, state, packing, (&frame, half));

    let are_alike = bodies.iter().all(|&body| scene.bodies[body].is_like(&scene.bodies[bodies[0]]))
        && bodies
            .iter()
            .zip(&outlines)
            .all(|(&body, it)| scene.bodies[body].turning != Turning::Free || is_same_size(it, &outlines[0]));
    let are_round = surfaces.iter().all(|surface| surface.symmetry() == 0.0);
    let fingers = if let Grip::Parallel { opening, .. } = scene.rig().gripper.grip { Some(opening) } else { None };
    let rows = Rows { outlines: &outlines, fingers, is_walled };
    let is_bin = destination.bin(scene).is_some();
    // Movable occupants are turned out only if there is no packing around them.
    let slots = [0, scene.movable_count].into_iter().find_map(|first| {
        let staying = occupants.iter().filter(|(body, _)| *body >= first || packing.kept.contains(body));
        let taken = Vec::from_iter(staying.map(|(_, space)| *space));
        if first > 0 && (taken.len() == occupants.len() || is_bin) {
            return None;
        }
        let room = Room { half, taken: &taken, is_halted: packing.is_halted };
        if is_bin && room.fill(&outlines, GAP) > ONE_LAYER {
            return None;
        }
        let is_roomy = room.fill(&outlines, 0.0) < TIGHT;
        let tidy = (are_alike || is_roomy && packing.is_crowded).then(|| rows.in_grid(&room)).flatten();
        let untidy = tidy.or_else(|| (is_roomy && !packing.is_crowded).then(Vec::new));
        // Fingers cannot get between bodies that interlock, so those are kept apart if there is room.
        let has_notches = fingers.is_some() && outlines.iter().any(|outline| outline[0].len() > 1);
        let boxed = |outline: &Outline| outline.iter().map(|parts| [bounds(parts)].into_iter().collect()).collect();
        let boxes = has_notches.then(|| Vec::from_iter(outlines.iter().map(boxed)));
        let found = untidy
            .or_else(|| boxes.iter().chain([&outlines]).find_map(|it| tiling::with_widest_gaps(&room, it, sampler)));
        let found = found.or_else(|| are_round.then(|| rows.staggered(&room))?);
        // Sizes that add up to a side exactly leave no gap. The overhang that the rules allow pays for one.
        let snug = Room { half: half.map(|half| half + OVERHANG + SNUG_GAP), ..room };
        let found = found.or_else(|| tiling::with_gap(&snug, &outlines, SNUG_GAP, sampler));
        found.or_else(|| matches!(destination, Destination::Body(_)).then(|| rows.overhanging(&room, GAP))?)
    });
    // What does not fit into one layer of a bin piles up.
    let slots = slots.or_else(|| is_bin.then(Vec::new))?;

    let pose = |(surface, (origin, quarters)): (&Surface, Slot)| surface.pose_at(origin, FRAC_PI_2 * quarters as f64);
    let mut targets: Vec<(usize, Pose)> = bodies.iter().copied().zip(surfaces.iter().zip(slots).map(pose)).collect();
    let depth = |pose: &Pose| surfaces[0].depth(packing.entry, pose.translation.vector);
    targets.sort_by_cached_key(|it| OrderedFloat(-depth(&it.1)));
    Some(targets)
}

/// The share of a surface that a body's rectangle takes up, if each side is `margin` longer. A named pose has room for one.
pub fn footprint(scene: &Scene, state: &WorldState, (body, margin): (usize, f64), destination: Destination) -> f64 {
    Surface::new(scene, state, body, destination).map_or(0.0, |surface| {
        let [x, y] = surface.footprint(0.0).map(|[low, high]| high - low + margin);
        (x * y / (4.0 * surface.half[0] * surface.half[1])).min(1.0)
    })
}

fn is_same_size(one: &Outline, other: &Outline) -> bool {
    (area(&bounds(&one[0])) - area(&bounds(&other[0]))).abs() < 1e-9
}

fn outline(surface: &Surface) -> Outline {
    let turns = match surface.symmetry() {
        0.0 | FRAC_PI_2 => 1,
        _ if surface.outline(0.0).len() == 1 => 2,
        _ => 4,
    };
    (0..turns).map(|quarters| surface.outline(FRAC_PI_2 * f64::from(quarters))).collect()
}

/// Rectangles that cover a convex outline: one if it nearly fills that, and else a few strips across its longer side.
pub(super) fn staircase(outline: &Polygon) -> Vec<Rectangle> {
    const STRIPS: usize = 4;
    const FULL: f64 = 0.7;
    let around = |polygon: &Polygon| bounds(&Vec::from_iter(polygon.corners().iter().map(|at| [[at.x; 2], [at.y; 2]])));
    let whole = around(outline);
    if outline.area() >= FULL * area(&whole) {
        return vec![whole];
    }
    let axis = usize::from(whole[1][1] - whole[1][0] > whole[0][1] - whole[0][0]);
    let strip = |index: usize| {
        let ([low, high], mut strip) = (whole[axis], whole);
        strip[axis] = [index, index + 1].map(|end| low + (high - low) * end as f64 / STRIPS as f64);
        around(&outline.overlap(&Polygon::hull(strip[0].into_iter().flat_map(|x| strip[1].map(|y| [x, y].into())))))
    };
    (0..STRIPS).map(strip).collect()
}

/// The bodies that take up some of a surface, each with its rectangle, and whether anything stands close around it.
fn occupants(
    world: &CollisionWorld,
    state: &WorldState,
    Packing { bodies, leaving, .. }: Packing,
    (frame, half): (&Pose, [f64; 2]),
) -> (Vec<(usize, Rectangle)>, bool) {
    let scene = world.scene;
    let heights = bodies.iter().map(|&body| scene.bodies[body].heights(&state.poses[body]));
    let tallest = heights.map(|[low, high]| high - low).fold(0.0, f64::max);
    let over = |border: f64| {
        let size = [2.0 * (half[0] + border), 2.0 * (half[1] + border), (tallest - GAP).max(GAP)];
        Form::new(&Shape::Box(size), 0.0).at(&(frame * Pose::translation(0.0, 0.0, GAP + size[2] / 2.0)))
    };
    let mut present = world.resting(state);
    leaving.iter().chain(bodies).for_each(|&body| present.remove(body));
    let (inside, around) = (over(-SNUG_GAP), over(tallest / 2.0));
    let is_walled = world.obstacles.near(&around, &present, 0.0).next().is_some();
    // A door may be open by the time that the bodies arrive.
    present.remove_range(scene.movable_count..scene.posed_count());
    let occupant = |body: usize| {
        let local = frame.inv_mul(&state.pose_of(scene, body));
        let span = |axis: usize| scene.bodies[body].span(&local, Vector::ith(axis, 1.0));
        (body, [0, 1].map(|axis| span(axis).map(|end| end.clamp(-half[axis], half[axis]))))
    };
    (world.obstacles.near(&inside, &present, 0.0).map(occupant).collect(), is_walled)
}

impl Room<'_> {
    /// The share of it that is filled once it has these outlines too, each with a gap along two of its sides.
    fn fill(&self, outlines: &[Outline], gap: f64) -> f64 {
        let own = outlines.iter().map(|outline| padded_area(&outline[0], gap));
        own.chain(self.taken.iter().map(area)).sum::<f64>() / (4.0 * self.half[0] * self.half[1])
    }
}

fn area([x, y]: &Rectangle) -> f64 {
    (x[1] - x[0]) * (y[1] - y[0])
}

/// The rectangle around several.
fn bounds(parts: &[Rectangle]) -> Rectangle {
    let around = |own: Rectangle, other: Rectangle| {
        [0, 1].map(|axis| [own[axis][0].min(other[axis][0]), own[axis][1].max(other[axis][1])])
    };
    parts.iter().copied().reduce(around).unwrap_or_default()
}

/// What two rectangles have in common, which may be nothing.
fn common(one: &Rectangle, other: &Rectangle) -> Rectangle {
    [0, 1].map(|axis| {
        let low = one[axis][0].max(other[axis][0]);
        [low, one[axis][1].min(other[axis][1]).max(low)]
    })
}

/// The area of some rectangles with a gap along two sides of the whole. It errs low where more than two overlap.
fn padded_area(parts: &[Rectangle], gap: f64) -> f64 {
    let own = |(index, part): (usize, &Rectangle)| {
        (area(part) - parts[..index].iter().map(|other| area(&common(part, other))).sum::<f64>()).max(0.0)
    };
    let [x, y] = bounds(parts).map(|[low, high]| high - low);
    parts.iter().enumerate().map(own).sum::<f64>() + gap * (x + y + gap)
}
