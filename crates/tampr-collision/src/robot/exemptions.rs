//! Which pairs of links are never checked against each other.

use std::collections::HashSet;

use tampr_robot::math::Frame;
use tampr_robot::{JointKind, Kinematics, Model};

use super::{Group, Pair};
use crate::Party;

/// Links that touch in this many spread-out configurations are taken to touch always.
const ALWAYS_TOUCHING_SAMPLES: usize = 64;
/// Joints this close together, in metres, turn about one point.
const PIVOT_TOLERANCE: f64 = 1e-3;

/// The sorted pairs of link indices, the lower first. `links` has one group for each link with shapes.
pub(super) fn unchecked_pairs(model: &Model, kinematics: &Kinematics, links: &[Group]) -> Vec<[usize; 2]> {
    let listed: HashSet<_> =
        model.unchecked_pairs().into_iter().flatten().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
    let weld = weld_roots(model);
    let samples = if model.unchecked_pairs().is_none() { spread_out(kinematics) } else { Vec::new() };
    let always_touch = |groups: [&Group; 2]| {
        let touch = |pair: &Pair, frames: &[Frame<f64>]| {
            pair.encounters(groups).any(|(it, _)| it.touches(it.frames.map(|frame| frames[frame])))
        };
        Pair::new(kinematics, [0, 1], groups, |_, _| true)
            .is_some_and(|pair| samples.iter().all(|frames| touch(&pair, frames)))
    };
    let pairs = links
        .iter()
        .enumerate()
        .flat_map(|(index, first)| links[index + 1..].iter().map(move |second| [first, second]));
    let exempt = pairs.filter_map(|groups| {
        let [Party::Link(a), Party::Link(b)] = groups.map(Group::party) else { return None };
        let is_exempt = match model.unchecked_pairs() {
            _ if weld[a] == weld[b] => true,
            Some(_) => listed.contains(&[a, b]),
            None => neighbour_above(model, b) == Some(a) || always_touch(groups),
        };
        is_exempt.then_some([a, b])
    });
    exempt.collect()
}

/// The frames at configurations that an additive recurrence spreads evenly, with no seed to choose.
fn spread_out(kinematics: &Kinematics) -> Vec<Vec<Frame<f64>>> {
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
