//! What to check between two links that a joint joins, when no SRDF says.
//!
//! Such links overlap at their joint by design, so they cannot be checked whole. Each link's *outskirts*, which are its
//! shapes without a zone around the joint, are checked against the whole of the other link instead. Outskirts that are
//! proved clear over the joint's whole range are dropped, so most robots pay nothing for this while planning.

use std::f64::consts::PI;

use tampr_robot::math::{Frame, Pose, Vector};
use tampr_robot::{Config, Course, JointKind, Kinematics, Model, Part, Variable};

use super::exemptions::{Sample, at_least, touch};
use super::trim::Pivot;
use super::{Group, Pair};
use crate::{Form, Party};

/// The zone's radius, in half-thicknesses of the thinner link. Two rods that fold to 30° touch this far from their joint.
const ZONE_RATIO: f64 = 4.0;
/// A shape that is further than this many half-thicknesses from the joint has no part in it, and is not trimmed.
const HUB_RATIO: f64 = 2.0;
/// A zone that does not hold the overlap at the joint grows by this factor at a time.
const GROWTH: f64 = 1.3;
/// An overlap in this share of the samples is there by design.
const NEARLY_ALWAYS: f64 = 0.875;
/// Faces that stay this close, in metres, run on each other as a bearing's do. Proving them apart would be very slow.
const RUNNING_GAP: f64 = 0.001;
/// The least half-thickness, in metres, so that the zone of a flat link can grow.
const LEAST_THICKNESS: f64 = 0.005;
/// Shapes that are at most this much further from the joint than the nearest one, in metres, give a link's thickness.
const NEAREST_TOLERANCE: f64 = 0.01;
/// No proof is tried over a range that is wider than this, in radians or metres.
const WIDEST_SWEEP: f64 = 100.0;

/// Two links that move against each other at one joint, or at several joints that turn about one point.
pub(super) struct Neighbours<'a> {
    pub(super) model: &'a Model,
    pub(super) kinematics: &'a Kinematics,
    /// The link that is nearer to the root comes first.
    pub(super) links: [usize; 2],
    pub(super) groups: [&'a Group; 2],
    pub(super) samples: &'a [Sample],
}

impl Neighbours<'_> {
    /// For each link whose outskirts can touch the other link, a group of them.
    pub(super) fn outskirts(&self) -> Vec<Group> {
        let drawn_in = self.drawn_in();
        let slides = self.slides();
        let joint = Pose::from(drawn_in[0][self.groups[1].frame]);
        let pivot = Pivot { point: joint.translation.vector, direction: joint * Vector::z() * f64::from(slides) };
        let pivots = self.links.map(|link| {
            let mounting = self.kinematics.link(link);
            pivot.seen_from(&(Pose::from(drawn_in[0][mounting.frame]) * mounting.offset))
        });
        let parts = self.links.map(|link| &self.model.links()[link].parts);
        let thickness = half_thickness(parts[0], pivots[0]).min(half_thickness(parts[1], pivots[1]));

        let of_side = |side: usize| {
            let (pivot, other) = (pivots[side], self.groups[1 - side]);
            let outskirts = parts[side].iter().filter_map(|part| {
                let is_hub = !slides && pivot.distance_to(part) <= HUB_RATIO * thickness;
                let mut radius = if is_hub { ZONE_RATIO * thickness } else { 0.0 };
                let samples = if slides { &drawn_in } else { self.samples };
                let rest = |radius: f64| {
                    let parts = Some(pivot.trim(part, radius)).filter(|parts| !parts.is_empty())?;
                    let form = Form::of_parts(&parts);
                    Some((self.group(side, &form), form))
                };
                let (mut group, mut form) = rest(radius)?;
                let mut has_grown = false;
                while at_least(NEARLY_ALWAYS, touch(self.kinematics, [&group, other], samples, RUNNING_GAP)) {
                    (radius, has_grown) = ((radius * GROWTH).max(thickness), true);
                    (group, form) = rest(radius)?;
                }
                // The overlap varies as the joint moves, so the least zone that ever holds it is too small.
                if has_grown {
                    (group, form) = rest(radius * GROWTH)?;
                }
                self.may_touch([&group, other]).then_some((form, Pose::identity()))
            });
            let outskirts: Vec<_> = outskirts.collect();
            (!outskirts.is_empty()).then(|| self.group(side, &Form::join(outskirts)))
        };
        (0..2).filter_map(of_side).collect()
    }

    /// Whether the links are stages of a telescope: only slides along one line are between them, and they overlap when
    /// those are drawn in.
    pub(super) fn are_nested(&self) -> bool {
        let (joints, frame) = (self.model.joints(), |link: usize| self.kinematics.link(link).frame);
        let direction = |link: usize| Pose::from(self.samples[0][frame(link)]) * Vector::z();
        let mut link = self.links[1];
        while frame(link) != self.groups[0].frame {
            let Some(joint) = link.checked_sub(1).map(|it| &joints[it]) else { return false };
            let is_stage = joint.kind == JointKind::Prismatic && direction(link).dot(&direction(self.links[1])) > 0.999;
            if frame(joint.parent) != frame(link) && !is_stage {
                return false;
            }
            link = joint.parent;
        }
        link != self.links[1] && at_least(1.0, touch(self.kinematics, self.groups, &self.drawn_in(), 0.0))
    }

    /// A slide's guides overlap most when it is drawn in, which is at the limit that is nearer to zero.
    fn drawn_in(&self) -> [Sample; 1] {
        let value = |variable: &Variable| {
            let [low, high] = variable.span_around(variable.clamp(0.0));
            if high.abs() < low.abs() { high } else { low }
        };
        [self.kinematics.frames(&self.kinematics.variables().iter().map(value).collect::<Config>())]
    }

    fn group(&self, side: usize, form: &Form) -> Group {
        let link = self.links[side];
        let mut group = Group::new(self.kinematics, Party::Link(link), form, &self.kinematics.link(link));
        (group.neighbour, group.is_self_only) = (Some(Party::Link(self.links[1 - side])), true);
        group
    }

    /// Whether the planned joint that moves the second link is a slide.
    fn slides(&self) -> bool {
        let joints = self.model.joints();
        let mut carriers = std::iter::successors(self.links[1].checked_sub(1), |&it| joints[it].parent.checked_sub(1));
        let joint = carriers.find(|&joint| self.kinematics.link(joints[joint].parent).frame != self.groups[1].frame);
        joint.is_some_and(|joint| joints[joint].kind == JointKind::Prismatic)
    }

    /// False only with a proof that the groups stay apart over the whole range of their one joint.
    fn may_touch(&self, groups: [&Group; 2]) -> bool {
        let Some(pair) = Pair::new(self.kinematics, [0, 1], groups, |_, _| true) else { return false };
        let [(joint, ..)] = pair.levers.rates().collect::<Vec<_>>()[..] else { return true };
        let variables = self.kinematics.variables();
        let range = if variables[joint].is_periodic { [-PI, PI] } else { variables[joint].limits };
        if range[1] - range[0] > WIDEST_SWEEP
            || touch(self.kinematics, groups, self.samples, 0.0).any(|touches| touches)
        {
            return true;
        }
        let line: [Config; 2] =
            range.map(|end| (0..variables.len()).map(|it| if it == joint { end } else { 0.0 }).collect());
        let ends: [Vec<Frame<f64>>; 2] = line.each_ref().map(|config| self.kinematics.frames(config));
        let mut encounters = pair.encounters(groups);
        encounters.any(|(it, _)| {
            let course = [&line[0][..], &line[1]];
            it.contact(
                self.kinematics,
                &course,
                ([0.0, 1.0], &course.pace([0.0, 1.0])),
                [&ends[0], &ends[1]],
                &mut Default::default(),
            )
            .is_some()
        })
    }
}

/// Half of the least width of a link where it meets a joint.
fn half_thickness(parts: &[Part], pivot: Pivot) -> f64 {
    let nearest = parts.iter().map(|part| pivot.distance_to(part)).fold(f64::INFINITY, f64::min);
    let at_joint = parts.iter().filter(|part| pivot.distance_to(part) <= nearest + NEAREST_TOLERANCE);
    at_joint.map(|part| part.shape.bounds()).map(|[low, high]| (high - low).min() / 2.0).fold(LEAST_THICKNESS, f64::max)
}
