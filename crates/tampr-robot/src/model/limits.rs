//! How far and how fast a joint may move.

use super::xml::Element;
use super::{JointKind, MAX_MAGNITUDE, Model};
use crate::InputError;

const UNLIMITED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
/// A range that is no wider than this is a single value.
const POINT: f64 = 1e-9;

/// The limits on a joint's motion that a robot's files state. Each is positive.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rates {
    /// The greatest speed.
    pub velocity: Option<f64>,
    /// The greatest acceleration or deceleration, whichever is less.
    pub acceleration: Option<f64>,
    /// The greatest jerk.
    pub jerk: Option<f64>,
}

impl Rates {
    /// From a `<limit>` tag.
    pub(super) fn read(limit: Element) -> Result<Self, InputError> {
        let rate = |attribute| match limit.0.attribute(attribute).map(str::trim) {
            None | Some("") => Ok(None),
            Some(text) => match text.parse() {
                Ok(value) => Ok(magnitude(value)),
                Err(_) => Err(limit.error(format!("`{attribute}` must be a number, not `{text}`"))),
            },
        };
        Ok(Self {
            velocity: rate("velocity")?,
            acceleration: least(rate("acceleration")?, rate("deceleration")?),
            jerk: rate("jerk")?,
        })
    }

    /// Each of these limits that is stated, and otherwise the other's.
    pub(super) fn or(self, other: Self) -> Self {
        self.combine(other, Option::or)
    }

    fn combine(self, other: Self, choose: impl Fn(Option<f64>, Option<f64>) -> Option<f64>) -> Self {
        Self {
            velocity: choose(self.velocity, other.velocity),
            acceleration: choose(self.acceleration, other.acceleration),
            jerk: choose(self.jerk, other.jerk),
        }
    }
}

/// A rate as ROS reads it: the sign means nothing, and zero or infinity means that there is no limit.
pub(super) fn magnitude(rate: f64) -> Option<f64> {
    rate.is_normal().then_some(rate.abs())
}

pub(super) fn least(first: Option<f64>, second: Option<f64>) -> Option<f64> {
    first.into_iter().chain(second).reduce(f64::min)
}

impl Model {
    /// The rates of a joint, lowered so that the joints that mimic it keep to their own. `default` stands in for what the
    /// joint's own limits leave out.
    pub fn rates(&self, joint: usize, default: Rates) -> Rates {
        let followers = self.joints.iter().filter_map(|it| Some((it.rates, it.mimic.filter(|it| it.joint == joint)?)));
        followers.fold(self.joints[joint].rates.or(default), |rates, (follower, mimic)| {
            rates.combine(follower, |own, theirs| least(own, theirs.and_then(|it| magnitude(it / mimic.multiplier))))
        })
    }

    /// Keeps a joint within `range` as well as within its limits. For a mimic joint this narrows its leader. The error
    /// is the cause.
    pub fn narrow(&mut self, joint: usize, range: [f64; 2]) -> Result<(), String> {
        let (leader, allowed) = self.leader_range(joint, range);
        let leader = &mut self.joints[leader];
        let (Some(limits), Some(stops)) = (overlap(leader.limits, allowed), overlap(leader.hard_limits, allowed))
        else {
            let ([lower, upper], [least, most], name) = (leader.limits, allowed, &leader.name);
            return Err(format!("`{name}` must be from {least} to {most}, but its limits are {lower} to {upper}"));
        };
        (leader.limits, leader.hard_limits) = (limits, stops);
        Ok(())
    }

    /// Lets every joint use the range between its soft and its hard limits too.
    pub fn ignore_soft_limits(&mut self) {
        self.joints.iter_mut().for_each(|joint| joint.limits = joint.hard_limits);
    }

    /// Narrows the leader of a mimic joint, so that the follower stays within its own limits.
    pub(super) fn heed_follower(&mut self, follower: usize) -> Result<(), String> {
        let joint = &self.joints[follower];
        let Some(mimic) = joint.mimic.filter(|it| self.joints[it.joint].kind != JointKind::Fixed) else {
            return Ok(());
        };
        let (soft, hard, name) = (joint.limits, joint.hard_limits, joint.name.clone());
        // ROS never looks at a follower's limits, so some files leave them at zero or give them the wrong sign. Such
        // limits would hold the leader at a single value, and are passed over.
        let is_point = |[lower, upper]: [f64; 2]| upper - lower <= POINT;
        let allowed = self.leader_range(follower, soft).1;
        if is_point(soft) || overlap(self.joints[mimic.joint].limits, allowed).is_some_and(is_point) {
            return Ok(());
        }
        self.narrow(follower, hard).map_err(|cause| format!("to keep `{name}` within its limits, {cause}"))?;
        let leader = &mut self.joints[mimic.joint];
        leader.limits = overlap(leader.limits, allowed).unwrap_or(leader.limits);
        Ok(())
    }

    /// The joint that drives `joint`, and the values of it that keep `joint` within `range`.
    fn leader_range(&self, joint: usize, range: [f64; 2]) -> (usize, [f64; 2]) {
        match self.joints[joint].mimic {
            None => (joint, range),
            Some(mimic) if mimic.multiplier == 0.0 => (mimic.joint, UNLIMITED),
            Some(mimic) => {
                // Adding zero turns -0 into 0, which reads better in a message.
                let [first, second] = range.map(|bound| (bound - mimic.offset) / mimic.multiplier + 0.0);
                (mimic.joint, [first.min(second), first.max(second)])
            }
        }
    }
}

/// The values in both ranges, if there are any. Either both of its ends are infinite, or neither is.
fn overlap(first: [f64; 2], second: [f64; 2]) -> Option<[f64; 2]> {
    let both = [first[0].max(second[0]), first[1].min(second[1])];
    (both[0] <= both[1]).then(|| if both == UNLIMITED { both } else { both.map(bounded) })
}

/// Some files write a huge number for "no limit".
fn bounded(bound: f64) -> f64 {
    bound.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)
}

/// The range in the `<limit>` tag of a joint, and the part of it that the joint's `<safety_controller>` allows.
pub(super) fn hard_and_soft(joint: Element) -> Result<[[f64; 2]; 2], InputError> {
    let bound = |tag: Element, attribute, default| match tag.0.has_attribute(attribute) {
        true => tag.numbers(attribute).map(|[bound]| bounded(bound)),
        false => Ok(default),
    };
    let limit = joint.required_child("limit")?;
    if joint.urdf_version()? >= [1, 2] {
        limit.text("lower").and(limit.text("upper"))?;
    }
    let hard = [bound(limit, "lower", 0.0)?, bound(limit, "upper", 0.0)?];
    if hard[0] > hard[1] {
        return Err(limit.error("`lower` is above `upper`"));
    }
    let Some(safety) = joint.child("safety_controller") else { return Ok([hard; 2]) };
    let soft = [bound(safety, "soft_lower_limit", hard[0])?, bound(safety, "soft_upper_limit", hard[1])?];
    // Exporters write two zeros where no soft limits were given.
    let soft = if soft == [0.0; 2] { Some(hard) } else { overlap(hard, soft) };
    Ok([hard, soft.ok_or_else(|| safety.error("the soft limits leave the joint no value within its `<limit>`"))?])
}
