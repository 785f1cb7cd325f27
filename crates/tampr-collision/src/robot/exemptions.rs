//! Which pairs of links may touch, and where.

use std::collections::HashSet;

use tampr_robot::math::Frame;
use tampr_robot::{JointKind, Kinematics, Model};

use super::neighbours::Neighbours;
use super::{Group, Pair};
use crate::Party;
use crate::exact::Encounter;

/// Links that touch in this many spread-out configurations are taken to touch always.
const ALWAYS_TOUCHING_SAMPLES: usize = 64;
/// Shapes that touch in this share of the samples overlap by design, where the evidence need not be complete.
const NEARLY_ALWAYS: f64 = 0.875;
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
        // An SRDF is written for the URDF's `<collision>` shapes, so it has no say about any others.
        let is_inferred = |link: usize| model.links()[link].inferred_parts > 0;
        let (weld, samples) = (weld_roots(model), spread_out(kinematics));
        let mut exemptions = Self::default();
        let pairs = links
            .iter()
            .enumerate()
            .flat_map(|(index, first)| links[index + 1..].iter().map(move |second| [first, second]));
        for groups in pairs {
            let [Party::Link(a), Party::Link(b)] = groups.map(Group::party) else { continue };
            let mut outskirts = Vec::new();
            if weld[a] != weld[b] && !listed.contains(&[a, b]) {
                let is_neighbour = neighbour_above(model, b) == Some(a);
                let is_exempt = match is_inferred(a) || is_inferred(b) {
                    // Visuals are drawn with no thought of collisions, and covers often sink into each other.
                    true => is_neighbour || nearly_always(touch(kinematics, groups, &samples, 0.0)),
                    false if model.unchecked_pairs().is_some() => false,
                    false => is_neighbour || touch(kinematics, groups, &samples, 0.0).all(|touches| touches),
                };
                if !is_exempt {
                    continue;
                }
                let carries =
                    |side: usize| kinematics.ancestry(groups[1 - side].frame).nth(1) == Some(groups[side].frame);
                let neighbours = |links, groups| Neighbours { model, kinematics, links, groups, samples: &samples };
                if carries(0) || is_neighbour && groups[0].frame != groups[1].frame {
                    outskirts = neighbours([a, b], groups).outskirts();
                } else if carries(1) {
                    outskirts = neighbours([b, a], [groups[1], groups[0]]).outskirts();
                }
            }
            exemptions.whole.push([a, b]);
            if outskirts.is_empty() || touch_at_joint(kinematics, groups, &outskirts, &samples) {
                exemptions.unchecked.push([a, b]);
            }
            exemptions.outskirts.extend(outskirts);
        }
        exemptions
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

/// Whether nearly all of the answers of [`touch`] are yes.
pub(super) fn nearly_always(touches: impl ExactSizeIterator<Item = bool>) -> bool {
    let allowed_misses = ((1.0 - NEARLY_ALWAYS) * touches.len() as f64) as usize;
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
