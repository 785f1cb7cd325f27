//! What a body rests on. Shapes and centres of mass decide that, and a body's origin has no say.

use std::ops::RangeInclusive;

use smallvec::SmallVec;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;
use tampr_scene::geometry::{LEVEL, Polygon, RigidBody, Skin, way_up};

/// How far a footprint may overhang a region.
pub const REGION_GRACE: f64 = 0.001;
/// The heights above a surface at which a body's lowest point rests on it.
pub const RESTING_GAP: RangeInclusive<f64> = -0.001..=0.003;
/// How far from the way up that it began a body may be released.
pub const UPRIGHT_DEGREES: f64 = 1.0;
/// A body that starts no further than this above another, and on nothing else, was measured too high. It rests on it.
const HOVERING_GAP: f64 = 0.01;
/// A tilted body leans on those that it would sink into within this distance.
const LEANING_GAP: f64 = 0.004;

/// Two faces that overlap by less than this, in square metres, only meet along an edge.
const LEAST_AREA: f64 = 1e-7;

/// What would hold a body up if it were let go at a pose.
#[derive(Clone, Debug, Default)]
pub struct Resting {
    /// The height that its lowest point settles to, if anything is within reach below it.
    pub height: Option<f64>,
    /// The movable and jointed bodies that it then rests on.
    pub supports: SmallVec<[usize; 2]>,
    /// The stackable bodies whose tops it lies across, if there are several and they hold it up together.
    pub(crate) bridged: SmallVec<[usize; 2]>,
    /// Whether it is in a region, on stackable bodies or in a fixture, which is where bodies may be put.
    pub is_allowed: bool,
    /// The hull of the patches on which it stands. There is none if it is in a region with a floor all over.
    pub(crate) base: Option<Polygon>,
}

/// Whether a body at `pose` rests on a region of this size at `frame`, with its whole footprint inside.
pub fn is_in(body: &RigidBody, pose: &Pose, size: [f64; 2], frame: &Pose) -> bool {
    let local = frame.inv_mul(pose);
    // A region on a hinged lid is level only while the lid is.
    RESTING_GAP.contains(&body.heights(&local)[0]) && is_over(body, &local, size) && way_up(frame).z >= LEVEL
}

/// Whether the whole footprint of a body is inside a region of this size, in whose frame it is at `local`.
pub(crate) fn is_over(body: &RigidBody, local: &Pose, size: [f64; 2]) -> bool {
    (0..2).all(|axis| {
        body.span(local, Vector::ith(axis, 1.0)).iter().all(|end| end.abs() <= size[axis] / 2.0 + REGION_GRACE)
    })
}

/// Whether a body rests on the top of another, with its centre of mass over the patch where they meet.
pub fn is_on(body: &RigidBody, pose: &Pose, below: &RigidBody, below_pose: &Pose) -> bool {
    meets_top(body, pose, below, below_pose) && {
        let heights = below.heights(below_pose)[1] - RESTING_GAP.end()..=f64::MAX;
        let patches = contact_patches(&feet(body, pose), below, below_pose, heights);
        hull_of(patches.iter().map(|(_, patch)| patch)).depth(body.centre_of_mass(pose).xy()) >= 0.0
    }
}

/// Whether a body's lowest point is at the height of another's top.
pub fn meets_top(body: &RigidBody, pose: &Pose, below: &RigidBody, below_pose: &Pose) -> bool {
    let gaps = *RESTING_GAP.start()..=if *pose == body.pose { HOVERING_GAP } else { *RESTING_GAP.end() };
    gaps.contains(&(body.heights(pose)[0] - below.heights(below_pose)[1]))
}

/// What would hold `body` up at `pose`, with the other bodies at `poses`. Those that `is_held` names hold nothing up.
pub(crate) fn resting(
    scene: &Scene,
    (poses, is_held): (&[Pose], &dyn Fn(usize) -> bool),
    body: usize,
    pose: &Pose,
) -> Resting {
    let (shape, mut found) = (&scene.bodies[body], Resting::default());
    if scene.fixture_at(pose).is_some() {
        return Resting { is_allowed: true, ..found };
    }
    let (bottom, outlines) = (shape.heights(pose)[0], std::cell::LazyCell::new(|| feet(shape, pose)));
    let (mut patches, mut is_floored, mut depth) = (Vec::new(), false, *RESTING_GAP.end());
    let mut settle_at = |height: f64| found.height = Some(found.height.map_or(height, |known| known.max(height)));

    for region in scene.regions.iter().filter(|region| region.frame != Some(body)) {
        let frame = region.pose(|body| poses[body]);
        if !RESTING_GAP.contains(&(bottom - frame.translation.z)) || !is_in(shape, pose, region.size, &frame) {
            continue;
        }
        // A region may lie a little above or below the surface that it stands for.
        settle_at(frame.translation.z + region.floor.height.max(0.0));
        depth = depth.max(RESTING_GAP.end() - region.floor.height);
        found.is_allowed = true;
        found.supports.extend(region.frame.filter(|frame| !found.supports.contains(frame)));
        is_floored |= region.floor.patches.is_none();
        for patch in region.floor.patches.iter().flatten() {
            let corners =
                patch.corners().iter().map(|corner| frame.transform_point(&corner.push(0.0).into()).coords.xy());
            let patch = Polygon::hull(corners);
            patches.extend(outlines.iter().map(|foot| foot.overlap(&patch)).filter(|it| it.area() > LEAST_AREA));
        }
    }
    let mut piers = Vec::new();
    for below in (0..poses.len()).filter(|&below| below != body && !is_held(below)) {
        let (support, at) = (&scene.bodies[below], &poses[below]);
        if !may_be_over(shape, pose, support, at) || support.heights(at)[0] >= bottom {
            continue;
        }
        let contacts = contact_patches(&outlines, support, at, bottom - depth..=bottom - RESTING_GAP.start());
        if !contacts.is_empty() {
            found.is_allowed |= support.is_stackable && is_on(shape, pose, support, at);
            found.supports.extend((!found.supports.contains(&below)).then_some(below));
        }
        if support.is_stackable && !contacts.is_empty() && meets_top(shape, pose, support, at) {
            found.bridged.push(below);
            piers.extend(contacts.iter().map(|(_, patch)| patch.clone()));
        }
        for (height, patch) in contacts {
            settle_at(height);
            patches.push(patch);
        }
    }
    if found.bridged.len() < 2 || hull_of(piers.iter()).depth(shape.centre_of_mass(pose).xy()) < 0.0 {
        found.bridged.clear();
    }
    found.is_allowed |= !found.bridged.is_empty();
    found.base = (!is_floored).then(|| hull_of(patches.iter()));
    found
}

/// Each body that rests or leans on a movable or jointed one, with that one.
pub(crate) fn supports_among(scene: &Scene, poses: &[Pose], is_held: &dyn Fn(usize) -> bool) -> Vec<[usize; 2]> {
    let heights = Vec::from_iter(poses.iter().zip(&scene.bodies).map(|(pose, body)| body.heights(pose)));
    let lowest = heights.iter().map(|[low, _]| *low).fold(f64::MAX, f64::min);
    let mut supports: Vec<[usize; 2]> = Vec::new();
    for body in (0..scene.movable_count).filter(|&body| !is_held(body)) {
        let (shape, pose) = (&scene.bodies[body], &poses[body]);
        let is_tilted = way_up(pose).amax() < LEVEL;
        // In most scenes nearly everything stands on the one lowest surface.
        if !is_tilted && heights[body][0] <= lowest && scene.joints.is_empty() {
            continue;
        }
        let found = resting(scene, (poses, is_held), body, pose);
        supports.extend(found.supports.iter().map(|&below| [body, below]));
        if found.height.is_some() && !is_tilted || scene.fixture_at(pose).is_some() {
            continue;
        }
        // It has no foot on anything known, so it rests on whatever it would meet first if it sank a little.
        let shifted = |rise: f64| shape.form(Skin::Load).at(&(Pose::translation(0.0, 0.0, rise) * pose));
        let reach = if is_tilted { LEANING_GAP } else { HOVERING_GAP };
        let is_near = |other: usize| may_be_over(shape, pose, &scene.bodies[other], &poses[other]);
        let others = (0..poses.len()).filter(|&other| other != body && !is_held(other) && is_near(other));
        let is_under = |&other: &usize| {
            let placed = scene.bodies[other].form(Skin::Load).at(&poses[other]);
            shifted(-reach).is_within(&placed, 0.0) && !shifted(reach).is_within(&placed, 0.0)
        };
        let is_on_fixed = || {
            let sunk = shifted(-RESTING_GAP.end());
            scene.bodies[poses.len()..].iter().any(|fixed| fixed.form(Skin::None).at(&fixed.pose).is_within(&sunk, 0.0))
        };
        for below in others.filter(is_under).filter(|_| is_tilted || !is_on_fixed()).collect::<Vec<_>>() {
            let is_new = !supports.contains(&[body, below]);
            let closes_cycle = || crate::closure(below, supports.iter().copied()).contains(&body);
            supports.extend((is_new && !closes_cycle()).then_some([body, below]));
        }
    }
    supports
}

/// The outlines of the faces that a body at `pose` stands on.
pub(crate) fn feet(body: &RigidBody, pose: &Pose) -> Vec<Polygon> {
    body.feet(pose).iter().map(|foot| foot.outline(pose)).collect()
}

/// Where some feet overlap those ledges of a body that lie within a range of heights, each with the ledge's height.
pub(crate) fn contact_patches(
    feet: &[Polygon],
    below: &RigidBody,
    pose: &Pose,
    heights: RangeInclusive<f64>,
) -> Vec<(f64, Polygon)> {
    let ledges = below.ledges(pose);
    let ledges = ledges.iter().map(|ledge| (ledge.height(pose), ledge));
    let outlines = ledges.filter(|(height, _)| heights.contains(height)).map(|(height, it)| (height, it.outline(pose)));
    let patches = outlines.flat_map(|(height, ledge)| feet.iter().map(move |foot| (height, foot.overlap(&ledge))));
    patches.filter(|(_, patch)| patch.area() > LEAST_AREA).collect()
}

pub(crate) fn hull_of<'a>(patches: impl Iterator<Item = &'a Polygon>) -> Polygon {
    Polygon::hull(patches.flat_map(Polygon::corners).copied())
}

/// A quick test that errs towards yes: whether the balls around two bodies come near each other.
fn may_be_over(body: &RigidBody, pose: &Pose, below: &RigidBody, below_pose: &Pose) -> bool {
    let reach = (body.diameter() + below.diameter()) / 2.0 + HOVERING_GAP;
    (body.middle(pose) - below.middle(below_pose)).norm_squared() <= reach * reach
}
