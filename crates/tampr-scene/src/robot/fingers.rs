//! The fingers of a parallel gripper: which joint moves them, and where they are at each of its values.
//!
//! They may slide, swing on a linkage whose tips advance as they close, or be one jaw that closes against a fixed one.
//! All of that is measured from the links' shapes, so no kind of gripper needs code of its own.

use std::sync::{Arc, OnceLock};

use tampr_collision::{Form, Placed};
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{JointKind, Kinematics, Mimic, Model, Mounting};

use super::{Grip, Gripper, PreparedRobot};
use crate::fault::{Fault, unknown};

/// The gap between the fingers is measured at this many values, from closed to open.
const GAUGES: usize = 9;
/// The fingers are looked for at these distances behind the tool point, since a tool point may lie at their very tips.
const PROBE_DEPTHS: [f64; 6] = [0.0, 0.004, 0.01, 0.02, 0.035, -0.01];
/// From there towards its tip, a fixed jaw is measured so many times, this far apart.
const TIP_PROBES: u8 = 15;
const TIP_PROBE_SPACING: f64 = 0.002;
/// A joint that moves its links less than this towards the tool point is no finger's.
const LEAST_TRAVEL: f64 = 0.002;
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
        self.interpolate(width, |gauge| gauge.width, |gauge| gauge.reach) - self.gauges[self.gauges.len() - 1].reach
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
    pub fn first_contact(&self, body: &Placed, from: f64, width: Option<f64>) -> Option<f64> {
        let touches = |value: f64| self.sides_within(body, value, 0.0, |link| link.side != 0) > 0;
        let closed = self.gauges[0].value;
        // Flat fingers touch where the width says, so that guess is tried before a search.
        if let Some(width) = width {
            let [wider, narrower] = [2.0, -2.0].map(|way| self.value_at(width + way * CONTACT_TOLERANCE));
            if !touches(wider) && touches(narrower) {
                return Some(self.value_at(width));
            }
        }
        // A thin body would be passed right through if only the closed value were tested.
        let values = (0..=2 * GAUGES).map(|step| from + (closed - from) * step as f64 / (2 * GAUGES) as f64);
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

    /// Tells the hand's links apart by which way each moves between two values.
    fn jaw_links(&self, closing: Vector, values: [f64; 2]) -> Vec<JawLink> {
        let kinematics = self.moving.kinematics();
        let poses = values.map(|value| link_poses(kinematics, &self.robot.start, &self.tool, value));
        let in_hand =
            (0..self.model.links().len()).filter(|&it| self.robot.kinematics().link(it).frame == self.tool.frame);
        let jaw_link = |link: usize| {
            let [before, after] = poses.each_ref().map(|pose| pose(link));
            let balls = self.robot.shapes.balls(link);
            let shifts = balls.iter().map(|&(centre, _)| {
                (after.transform_point(&centre.into()) - before.transform_point(&centre.into())).dot(&closing)
            });
            let shift = shifts.max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
            let side = if kinematics.link(link).frame == kinematics.link(self.palm()).frame {
                0
            } else {
                shift.signum() as i8
            };
            Some(JawLink { link, form: self.robot.shapes.form_of(link)?.clone(), side })
        };
        in_hand.filter_map(jaw_link).collect()
    }

    /// The first link of the hand, which no finger joint moves.
    fn palm(&self) -> usize {
        palm(self.robot.kinematics(), &self.model, &self.tool)
    }

    /// The gauges from the closed end up to the full opening, as far as the fingers still face each other.
    fn measure(&self, gripper: &Gripper, closing: Vector, opening: f64, [closed, open]: [f64; 2]) -> Vec<Gauge> {
        let upright = Pose::identity() * tampr_robot::math::rotation_onto(&gripper.approach, &Vector::z());
        let gauge = |value: f64| {
            let placed: Vec<(i8, Placed)> =
                self.poses(value).map(|(link, pose)| (link.side, link.form.at(&pose))).collect();
            let face = |side: i8, depth: f64| {
                let own = if self.links.iter().any(|link| link.side == side) { side } else { 0 };
                let direction = closing * f64::from(side);
                let origin = -gripper.approach * depth - direction * opening / 2.0;
                let jaw = placed.iter().filter(|(other, _)| *other == own);
                let distance =
                    jaw.filter_map(|(_, link)| link.cast(origin, direction, 2.0 * opening)).reduce(f64::min)?;
                Some(distance - opening / 2.0)
            };
            // A body has to pass all of a fixed jaw's tip on its way in, so that jaw is measured where it juts out most.
            let nearest = |side: i8, depth: f64| match self.links.iter().any(|link| link.side == side) {
                true => face(side, depth),
                false => {
                    let tip = (1..=TIP_PROBES).map(|step| depth - TIP_PROBE_SPACING * f64::from(step));
                    Some(tip.filter_map(|depth| face(side, depth)).fold(face(side, depth)?, f64::min))
                }
            };
            let (first, second) =
                PROBE_DEPTHS.into_iter().find_map(|depth| nearest(1, depth).zip(nearest(-1, depth)))?;
            let tips = self.poses(value).filter(|(link, _)| link.side != 0);
            let reach = tips.map(|(link, pose)| link.form.at(&(upright * pose)).heights()[1]).fold(f64::MIN, f64::max);
            Some(Gauge { value, width: first + second, middle: (first - second) / 2.0, reach })
        };
        let across = |end: f64| {
            let values = (0..GAUGES).map(|step| closed + (end - closed) * step as f64 / (GAUGES - 1) as f64);
            let mut gauges: Vec<Gauge> = values.map_while(gauge).collect();
            gauges.truncate(1 + gauges.windows(2).take_while(|pair| pair[1].width > pair[0].width).count());
            gauges
        };
        // Where the scene has the fingers open, that is their full opening. If it has them shut, they open until the
        // gripper's `opening` is reached. A scene that does not name their joint may be from before fingers moved, and
        // its `locked` value is then the opening that its programs use, even if that is narrower than it says.
        let is_open =
            gauge(self.start).is_none_or(|it| it.width >= opening * if gripper.joint.is_some() { 0.98 } else { 0.5 });
        if is_open && self.start != closed {
            let mut gauges = across(self.start);
            // A jaw that swings may have left the tool point's depth altogether.
            if let Some(&last) = gauges.last().filter(|last| (last.value - self.start).abs() > 1e-9) {
                gauges.push(Gauge { value: self.start, width: opening.max(1.05 * last.width), ..last });
            }
            gauges.iter_mut().rev().take(1).for_each(|last| last.value = self.start);
            return gauges;
        }
        let mut gauges = across(open);
        gauges.truncate(1 + gauges.iter().take_while(|it| it.width < opening - 2.0 * CONTACT_TOLERANCE).count());
        gauges
    }

    /// Looks `wanted` up along `key`, which rises from gauge to gauge.
    fn interpolate(&self, wanted: f64, key: impl Fn(&Gauge) -> f64, result: impl Fn(&Gauge) -> f64) -> f64 {
        let next = self.gauges.partition_point(|gauge| key(gauge) < wanted).clamp(1, self.gauges.len() - 1);
        let (before, after) = (&self.gauges[next - 1], &self.gauges[next]);
        let share = ((wanted - key(before)) / (key(after) - key(before))).clamp(0.0, 1.0);
        result(before) * (1.0 - share) + result(after) * share
    }
}

/// The links that move as one with the tool while only the planned joints move.
struct Hand<'a> {
    robot: &'a PreparedRobot,
    model: &'a Model,
    tool: Mounting,
    closing: Vector,
}

impl Hand<'_> {
    /// The joints of the hand that bring links towards the tool point, each with its closed and its open value.
    fn finger_joints(&self, tool_link: usize) -> Vec<(usize, [f64; 2])> {
        let (joints, kinematics) = (self.model.joints(), self.robot.kinematics());
        let above =
            |link: usize| std::iter::successors(link.checked_sub(1), |&joint| joints[joint].parent.checked_sub(1));
        let mut found: Vec<(usize, [f64; 2])> = Vec::new();
        for (index, joint) in joints.iter().enumerate() {
            let is_in_hand =
                [joint.parent, index + 1].iter().all(|&link| kinematics.link(link).frame == self.tool.frame);
            let is_free = joint.kind != JointKind::Fixed && joint.mimic.is_none() && joint.limits[0].is_finite();
            // A wrist that is locked carries the tool, and the outer joint of a finger is not what closes it.
            let is_other =
                above(tool_link).any(|it| it == index) || above(joint.parent).any(|it| found.iter().any(|f| f.0 == it));
            if is_in_hand && is_free && !is_other {
                found.extend(self.closed_and_open(index).map(|ends| (index, ends)));
            }
        }
        found
    }

    /// The ends of a joint's range, with first the one that has its links nearer to the plane between the fingers.
    fn closed_and_open(&self, joint: usize) -> Option<[f64; 2]> {
        let (kinematics, [low, high]) =
            (self.robot.kinematics_with(self.model, joint), self.model.joints()[joint].limits);
        let still = kinematics.link(palm(self.robot.kinematics(), self.model, &self.tool)).frame;
        let in_hand =
            (0..self.model.links().len()).filter(|&it| self.robot.kinematics().link(it).frame == self.tool.frame);
        let moved: Vec<usize> = in_hand.filter(|&link| kinematics.link(link).frame != still).collect();
        let spread = |value: f64| {
            let pose = link_poses(&kinematics, &self.robot.start, &self.tool, value);
            let centres = moved.iter().flat_map(|&link| {
                let pose = pose(link);
                self.robot.shapes.balls(link).into_iter().map(move |(centre, _)| pose.transform_point(&centre.into()))
            });
            // The ball nearest to the tool point is on a pad, whatever the links behind it do.
            centres.map(|centre| centre.coords.norm() + centre.coords.dot(&self.closing).abs()).reduce(f64::min)
        };
        let change = spread(high)? - spread(low)?;
        (change.abs() >= LEAST_TRAVEL).then_some(if change > 0.0 { [low, high] } else { [high, low] })
    }
}

/// The first link that moves as one with the tool.
fn palm(kinematics: &Kinematics, model: &Model, tool: &Mounting) -> usize {
    (0..model.links().len()).find(|&link| kinematics.link(link).frame == tool.frame).unwrap_or_default()
}

/// Gives each link's pose in the tool's frame. The last variable of `kinematics` is a finger joint, which is at `value`.
fn link_poses<'a>(
    kinematics: &'a Kinematics,
    planned: &[f64],
    tool: &Mounting,
    value: f64,
) -> impl Fn(usize) -> Pose + use<'a> {
    let frames = kinematics.frames(&planned.iter().copied().chain([value]).collect::<tampr_robot::Config>());
    let from_world = (Pose::from(frames[tool.frame]) * tool.offset).inverse();
    move |link| from_world * Pose::from(frames[kinematics.link(link).frame]) * kinematics.link(link).offset
}

/// The finger joint that a scene names, which may be one that mimics another.
fn named_joint(model: &Model, found: &[(usize, [f64; 2])], name: &str) -> Result<(usize, [f64; 2]), Fault> {
    let names = found.iter().map(|&(joint, _)| model.joints()[joint].name.as_str());
    let index = model.joint_named(name).ok_or_else(|| Fault::new(unknown("joint", name, names)))?;
    if let Some(mimic) = model.joints()[index].mimic {
        return Err(Fault::new(format!("`{name}` mimics `{}`; name that instead", model.joints()[mimic.joint].name)));
    }
    found.iter().copied().find(|&(joint, _)| joint == index).ok_or_else(|| {
        Fault::new(format!(
            "`{name}` does not move fingers towards the tool point, or it is in `start`, where it must not be"
        ))
    })
}
