//! Which pairs of links may touch, and where.

use std::collections::HashSet;

use tampr_robot::math::{Frame, Pose, Vector};
use tampr_robot::{JointKind, Kinematics, Model, Shape};

use super::neighbours::Neighbours;
use super::{Group, Pair};
use crate::exact::Encounter;
use crate::{Form, Party, Placed};

/// Links that touch in this many spread-out configurations are taken to touch always.
const ALWAYS_TOUCHING_SAMPLES: usize = 64;
/// A visual that touches a link across one joint in this share of the samples is a cover that the link sinks into.
/// Visuals are drawn with no thought of collisions, and the link's own shape is often coarser than the real part.
const COVER_SHARE: f64 = 0.25;
/// Joints this close together, in metres, turn about one point.
const PIVOT_TOLERANCE: f64 = 1e-3;

/// The world pose of every frame in one configuration.
pub(super) type Sample = Vec<Frame<f64>>;

/// The pairs here are sorted, and have the lower link index first.
#[derive(Default)]
pub(super) struct Exemptions {
    /// The pairs of links whose whole shapes are not checked against each other.
    pub(super) whole: Vec<[usize; 2]>,
    /// Those of them that an SRDF would have to list: all but the neighbours that touch only away from their joint.
    pub(super) unchecked: Vec<[usize; 2]>,
    /// What is checked of neighbours in place of their whole shapes.
    pub(super) outskirts: Vec<Group>,
}

impl Exemptions {
    /// `links` has one group for each link with shapes.
    pub(super) fn new(model: &Model, kinematics: &Kinematics, links: &[Group]) -> Self {
        let listed: HashSet<_> =
            model.unchecked_pairs().into_iter().flatten().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
        let (weld, samples) = (weld_roots(model), spread_out(kinematics));
        let mut exemptions = Self::default();
        let pairs = links
            .iter()
            .enumerate()
            .flat_map(|(index, first)| links[index + 1..].iter().map(move |second| [first, second]));
        for groups in pairs {
            let [Party::Link(a), Party::Link(b)] = groups.map(Group::party) else { continue };
            let outskirts = match weld[a] == weld[b] || listed.contains(&[a, b]) {
                true => Some(Vec::new()),
                false => unlisted(Neighbours { model, kinematics, links: [a, b], groups, samples: &samples }),
            };
            let Some(outskirts) = outskirts else { continue };
            exemptions.whole.push([a, b]);
            if outskirts.is_empty() || touch_at_joint(kinematics, groups, &outskirts, &samples) {
                exemptions.unchecked.push([a, b]);
            }
            exemptions.outskirts.extend(outskirts);
        }
        exemptions
    }
}

/// Splits off the *envelopes*: coarse shapes around other links, which some vendors add for self-collision alone.
///
/// MoveIt checks no link that has `<disable_default_collisions>` against bodies. Here that holds only for a link that
/// wraps the middle of an ordinary link that it is fixed to, so that no part of the robot goes unchecked altogether.
pub(super) fn split_envelopes(model: &Model, links: Vec<Group>) -> (Vec<Group>, Vec<Group>) {
    let weld = weld_roots(model);
    let index = |group: &Group| if let Party::Link(link) = group.party() { link } else { 0 };
    let is_exempt = |group: &Group| model.exempt_by_default().contains(&index(group));
    let middles: Vec<(usize, Vector)> =
        links.iter().filter(|it| !is_exempt(it)).map(|it| (weld[index(it)], it.centre.lift(0.0).into())).collect();
    let point = Form::new(&Shape::Sphere(0.0), 0.0);
    links.into_iter().partition(|link| {
        let wraps = |middle: Vector| {
            Placed::new(link.pieces.iter().cloned().collect()).is_within(&point.at(&Pose::from(middle)), 0.0)
        };
        is_exempt(link) && middles.iter().any(|&(root, middle)| root == weld[index(link)] && wraps(middle))
    })
}

/// What to check in place of a pair of links that no SRDF lists, or `None` if they are checked whole.
fn unlisted(pair: Neighbours) -> Option<Vec<Group>> {
    let Neighbours { model, kinematics, links: [a, b], groups, samples } = pair;
    // An SRDF is written for the URDF's `<collision>` shapes, so it has no say about any others.
    let is_inferred = [a, b].iter().any(|&link| model.links()[link].inferred_parts > 0);
    if model.unchecked_pairs().is_some() && !is_inferred {
        return None;
    }
    let touches = || touch(kinematics, groups, samples, 0.0);
    let carries = |side: usize| kinematics.ancestry(groups[1 - side].frame).nth(1) == Some(groups[side].frame);
    if neighbour_above(model, b) == Some(a) {
        Some(if groups[0].frame == groups[1].frame { Vec::new() } else { pair.outskirts() })
    } else if !at_least(1.0, touches()) {
        if pair.are_nested() {
            return Some(pair.outskirts());
        }
        (is_inferred && (carries(0) || carries(1)) && at_least(COVER_SHARE, touches())).then(Vec::new)
    } else if carries(0) {
        Some(pair.outskirts())
    } else if carries(1) {
        Some(Neighbours { links: [b, a], groups: [groups[1], groups[0]], ..pair }.outskirts())
    } else {
        Some(Vec::new())
    }
}

/// For each sample, whether two groups come within `clearance` of each other in it.
pub(super) fn touch<'a>(
    kinematics: &Kinematics,
    groups: [&'a Group; 2],
    samples: &'a [Sample],
    clearance: f64,
) -> impl ExactSizeIterator<Item = bool> + use<'a> {
    let pair = Pair::new(kinematics, [0, 1], groups, |_, _| true);
    samples.iter().map(move |frames| {
        let mut encounters = pair.iter().flat_map(|pair| pair.encounters(groups));
        encounters.any(|(it, _)| Encounter { clearance, ..it }.touches(it.frames.map(|frame| frames[frame])))
    })
}

/// Whether at least this share of the answers of [`touch`] are yes.
pub(super) fn at_least(share: f64, touches: impl ExactSizeIterator<Item = bool>) -> bool {
    let allowed_misses = ((1.0 - share) * touches.len() as f64) as usize;
    touches.filter(|touches| !touches).nth(allowed_misses).is_none()
}

/// Whether two neighbours touch in some sample in which their outskirts are clear.
fn touch_at_joint(kinematics: &Kinematics, links: [&Group; 2], outskirts: &[Group], samples: &[Sample]) -> bool {
    samples.chunks(1).any(|sample| {
        let meet = |groups| touch(kinematics, groups, sample, 0.0).any(|touches| touches);
        meet(links) && !outskirts.iter().any(|own| meet([own, links[usize::from(own.party() == links[0].party())]]))
    })
}

/// The frames at configurations that an additive recurrence spreads evenly, with no seed to choose.
fn spread_out(kinematics: &Kinematics) -> Vec<Sample> {
    let sample = |number: usize| {
        let values = kinematics.variables().iter().enumerate().map(|(joint, variable)| {
            let [low, high] = variable.span_around(variable.clamp(0.0));
            low + (high - low) * (0.5 + number as f64 * (joint as f64 + 2.1).sqrt()).fract()
        });
        kinematics.frames(&values.collect::<Vec<_>>())
    };
    (0..ALWAYS_TOUCHING_SAMPLES).map(sample).collect()
}

/// For each link, the highest link that fixed joints join it to.
fn weld_roots(model: &Model) -> Vec<usize> {
    let mut roots = vec![0];
    for joint in model.joints() {
        roots.push(if joint.kind == JointKind::Fixed { roots[joint.parent] } else { roots.len() });
    }
    roots
}

/// The nearest link above `link` that has shapes, if one joint is between them. Turning joints at one point count as one.
fn neighbour_above(model: &Model, mut link: usize) -> Option<usize> {
    let (mut has_moved, mut is_at_pivot) = (false, true);
    loop {
        let joint = &model.joints()[link.checked_sub(1)?];
        if joint.kind != JointKind::Fixed {
            if has_moved && !(is_at_pivot && joint.kind == JointKind::Revolute) {
                return None;
            }
            (has_moved, is_at_pivot) = (true, joint.kind == JointKind::Revolute);
        }
        is_at_pivot &= joint.origin.translation.vector.norm() < PIVOT_TOLERANCE;
        link = joint.parent;
        if !model.links()[link].parts.is_empty() {
            return Some(link);
        }
    }
}
