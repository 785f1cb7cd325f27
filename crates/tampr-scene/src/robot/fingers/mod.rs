//! The fingers of a parallel gripper: which joint moves them, and where they are at each of its values.
//!
//! They may slide, swing on a linkage whose tips advance as they close, or be one jaw that closes against a fixed one.
//! All of that is measured from the links' shapes, so no kind of gripper needs code of its own.

mod hand;
mod measure;

use std::sync::{Arc, OnceLock};

use tampr_collision::{Form, Placed};
use tampr_robot::math::Pose;
use tampr_robot::{Mimic, Model, Mounting};

use super::{Grip, Gripper, PreparedRobot};
use crate::fault::Fault;
use hand::{Hand, link_poses, named_joint};

/// The gap between the fingers is measured at this many values, from closed to open.
const GAUGES: usize = 9;
/// The fingers are said to touch a body when they are within this of it, in metres.
const CONTACT_TOLERANCE: f64 = 5e-5;
/// The planner may open the fingers to this many widths, evenly spaced up to the full opening.
const OPENINGS: usize = 96;

/// A gripper's fingers.
#[derive(Debug)]
pub struct Fingers {
    /// The name of the joint that moves them. Any others follow it.
    pub joint: String,
    /// That joint's least and greatest value.
    pub limits: [f64; 2],
    /// Its value at the start.
    pub start: f64,
    /// The greatest speed of that joint, if the URDF gives one.
    pub speed: Option<f64>,
    /// The robot's shapes, with that joint as one more variable after the planned ones.
    pub moving: tampr_collision::Robot,
    /// The robot's model, in which every finger joint is that one or mimics it.
    pub model: Model,
    robot: Arc<PreparedRobot>,
    tool: Mounting,
    links: Vec<JawLink>,
    /// From closed to fully open.
    gauges: Vec<Gauge>,
    openings: Vec<OnceLock<Opening>>,
}

/// The fingers at one value, and the robot's shapes with them there.
#[derive(Clone, Debug)]
pub struct Opening {
    /// The value of the fingers' joint, if the gripper has one.
    pub value: f64,
    /// The robot's shapes.
    pub shapes: Arc<tampr_collision::Robot>,
}

/// A link of the hand.
#[derive(Debug)]
struct JawLink {
    link: usize,
    form: Form,
    /// Which way along the closing axis it moves as the fingers open: 1, -1, or 0 if it stays still.
    side: i8,
}

/// The space between the fingers at one value of their joint.
#[derive(Clone, Copy, Debug)]
struct Gauge {
    value: f64,
    width: f64,
    /// The middle of that space, along the closing axis from the tool point.
    middle: f64,
    /// How far the fingertips reach along the approach axis.
    reach: f64,
}

impl Fingers {
    /// Finds and measures the fingers. There are none if the gripper is not parallel, or no joint closes them.
    pub(super) fn find(
        robot: &Arc<PreparedRobot>,
        model: &Model,
        gripper: &Gripper,
        tool: Mounting,
    ) -> Result<Option<Self>, Fault> {
        let Grip::Parallel { closing, opening } = gripper.grip else { return Ok(None) };
        let hand = Hand { robot, model, tool, closing };
        let found: Vec<(usize, [f64; 2])> = hand.finger_joints(model.link_named(&gripper.link).unwrap_or_default());
        let leader = match &gripper.joint {
            Some(name) => Some(named_joint(model, &found, name).map_err(|fault| fault.under("joint"))?),
            None => found.first().copied(),
        };
        let Some((joint, [closed, open])) = leader else { return Ok(None) };

        // Many URDFs give each finger a joint of its own, although one motor drives them all.
        let mut model = model.clone();
        for &(follower, [from, to]) in found.iter().filter(|(other, _)| *other != joint) {
            let multiplier = (to - from) / (open - closed);
            model.couple(follower, Mimic { joint, multiplier, offset: from - multiplier * closed });
        }
        let described = &model.joints()[joint];
        let mut fingers = Self {
            joint: described.name.clone(),
            limits: described.limits,
            start: robot.joint_values[joint],
            speed: model.rates(joint, tampr_robot::Rates::default()).velocity,
            moving: robot.shapes.with_kinematics(robot.kinematics_with(&model, joint)),
            robot: robot.clone(),
            tool,
            links: Vec::new(),
            gauges: Vec::new(),
            openings: (0..=OPENINGS).map(|_| OnceLock::new()).collect(),
            model,
        };
        fingers.links = fingers.jaw_links(closing, [closed, closed + (open - closed) / 4.0]);
        fingers.gauges = fingers.measure(gripper, closing, opening, [closed, open]);
        match (fingers.gauges.len(), &gripper.joint) {
            (2.., _) => Ok(Some(fingers)),
            (_, None) => Ok(None),
            (_, Some(name)) => {
                Err(Fault::new(format!("the fingers that `{name}` moves do not close on the tool point"))
                    .under("joint"))
            }
        }
    }

    /// The value at which the fingers are fully open.
    pub fn open(&self) -> f64 {
        self.gauges[self.gauges.len() - 1].value
    }

    /// The value at which the fingers are this far apart, or as near to that as they get.
    pub fn value_at(&self, width: f64) -> f64 {
        self.interpolate(width, |gauge| gauge.width, |gauge| gauge.value)
    }

    /// How far apart the fingers are at a value, up to the full opening.
    pub fn width_at(&self, value: f64) -> f64 {
        let way = (self.open() - self.gauges[0].value).signum();
        self.interpolate(way * value, |gauge| way * gauge.value, |gauge| gauge.width)
    }

    /// How far the middle of a gap of this width lies along the closing axis from the tool point. It is zero unless one
    /// jaw is fixed.
    pub fn middle_at(&self, width: f64) -> f64 {
        let has_fixed_jaw = [-1, 1].iter().any(|&side| self.links.iter().all(|link| link.side != side));
        if has_fixed_jaw { self.interpolate(width, |gauge| gauge.width, |gauge| gauge.middle) } else { 0.0 }
    }

    /// How far the fingertips advance as they close from fully open to this width.
    pub fn advance_at(&self, width: f64) -> f64 {
        self.reach_at(width) - self.gauges[self.gauges.len() - 1].reach
    }

    /// How far the fingertips reach past the tool point at this width.
    pub fn reach_at(&self, width: f64) -> f64 {
        self.interpolate(width, |gauge| gauge.width, |gauge| gauge.reach)
    }

    /// The narrowest of the planner's openings that is at least this wide.
    pub fn opening(&self, width: f64) -> &Opening {
        let full = self.width_at(self.open());
        let step = ((width / full * OPENINGS as f64 - 1e-6).ceil().max(0.0) as usize).min(OPENINGS);
        self.openings[step].get_or_init(|| {
            let value =
                if step == OPENINGS { self.open() } else { self.value_at(full * step as f64 / OPENINGS as f64) };
            Opening { value, shapes: Arc::new(self.reshaped(&self.robot.shapes, value)) }
        })
    }

    /// A robot's shapes, with these fingers moved to a value.
    pub fn reshaped(&self, shapes: &tampr_collision::Robot, value: f64) -> tampr_collision::Robot {
        let moved = self.poses(value).filter(|(link, _)| link.side != 0);
        shapes.with_links_at(moved.map(|(link, pose)| (link.link, self.tool.offset * pose)))
    }

    /// The value at which a finger first touches a body as they close from `from`. The body is placed in the tool's frame,
    /// and is likely to be about `width` wide.
    pub fn first_contact(&self, (body, is_convex): (&Placed, bool), from: f64, width: Option<f64>) -> Option<f64> {
        let touches = |value: f64| self.sides_within(body, value, 0.0, |link| link.side != 0) > 0;
        let closed = self.gauges[0].value;
        let values = (0..=2 * GAUGES).map(|step| from + (closed - from) * step as f64 / (2 * GAUGES) as f64);
        // Flat fingers touch where the width says, unless they meet another part first. That guess is tried before a search.
        if let Some(width) = width {
            let [wider, narrower] = [2.0, -2.0].map(|way| self.value_at(width + way * CONTACT_TOLERANCE));
            let mut before =
                values.clone().take_while(|value| !is_convex && (value - from).abs() < (wider - from).abs());
            if !touches(wider) && touches(narrower) && !before.any(touches) {
                return Some(self.value_at(width));
            }
        }
        // A thin body would be passed right through if only the closed value were tested.
        let (mut clear, mut touching) = (from, None);
        for value in values {
            if touches(value) {
                touching = Some(value);
                break;
            }
            clear = value;
        }
        let mut touching = touching?;
        for _ in 0..10 {
            let middle = clear.midpoint(touching);
            *(if touches(middle) { &mut touching } else { &mut clear }) = middle;
        }
        Some(clear)
    }

    /// How many of the two jaws come within `gap` of a body that is placed in the tool's frame.
    pub fn jaws_within(&self, body: &Placed, value: f64, gap: f64) -> usize {
        let moving = self.sides_within(body, value, gap, |link| link.side != 0);
        let is_fixed_near = || self.sides_within(body, value, gap, |link| link.side == 0) > 0;
        moving + usize::from(self.middle_at(0.0) != self.middle_at(f64::MAX) && is_fixed_near())
    }

    fn sides_within(&self, body: &Placed, value: f64, gap: f64, counts: impl Fn(&JawLink) -> bool) -> usize {
        let near = self.poses(value).filter(|(link, pose)| counts(link) && link.form.at(pose).is_within(body, gap));
        near.fold(0u8, |sides, (link, _)| sides | 1 << (link.side + 1)).count_ones() as usize
    }

    /// The hand's links, each with its pose in the tool's frame.
    fn poses(&self, value: f64) -> impl Iterator<Item = (&JawLink, Pose)> {
        let pose = link_poses(self.moving.kinematics(), &self.robot.start, &self.tool, value);
        self.links.iter().map(move |link| (link, pose(link.link)))
    }

    /// Looks `wanted` up along `key`, which rises from gauge to gauge.
    fn interpolate(&self, wanted: f64, key: impl Fn(&Gauge) -> f64, result: impl Fn(&Gauge) -> f64) -> f64 {
        let next = self.gauges.partition_point(|gauge| key(gauge) < wanted).clamp(1, self.gauges.len() - 1);
        let (before, after) = (&self.gauges[next - 1], &self.gauges[next]);
        let share = ((wanted - key(before)) / (key(after) - key(before))).clamp(0.0, 1.0);
        result(before) * (1.0 - share) + result(after) * share
    }
}
