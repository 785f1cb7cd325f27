//! Finds grippers by moving each joint, and measuring the gap that opens between the tips of the hand.

use tampr_robot::JointKind;
use tampr_robot::math::Vector;

use super::{Hand, Snapshot, Survey, axes, cast, middle, nearest_axis, round, sideways, span, tips};
use crate::robot::Grip;

/// No finger is longer than this, and no gripper opens wider, in metres.
const LARGEST: f64 = 0.3;
/// A gripper's gap grows by at least this.
const LEAST_STROKE: f64 = 0.01;
/// The tips of two jaws that face each other are within this along the approach.
const STAGGER: f64 = 0.03;
/// The tool point is this far behind the fingertips.
const PAD_DEPTH: f64 = 0.01;
/// Jaws that swing are opened until their faces are this many radians apart. Beyond that they would push a body away.
const MOST_SPLAY: f64 = 0.8;
/// A hand with more joints on its palm than this is no gripper.
const MOST_DRIVES: usize = 3;
const STEPS: u8 = 24;

/// A guess at a gripper. Directions and points are in the frame of `link`.
struct Jaws<'a> {
    survey: &'a Survey<'a>,
    link: usize,
    /// Each driven joint, with its closed and its open value.
    drives: Vec<(usize, [f64; 2])>,
    approach: Vector,
    closing: Vector,
    /// The links of the jaw on the positive side along `closing`, and of the other. The palm stands in for a fixed jaw.
    sides: [Vec<usize>; 2],
}

/// The space between two jaws.
#[derive(Clone, Copy)]
struct Gap {
    width: f64,
    /// Its middle, just behind the tips.
    centre: Vector,
    /// The orientation of the tip of each jaw.
    tips: [nalgebra::UnitQuaternion<f64>; 2],
}

impl Survey<'_> {
    /// The gripper on the last link of a chain, if the joints there make one.
    pub(super) fn jaws(&self, chain: &[usize]) -> Option<Hand> {
        let joints = self.model.joints();
        let is_drive = |&joint: &usize| {
            self.is_free(joint) && joints[joint].limits[0].is_finite() && self.chains[joints[joint].parent] == chain
        };
        let is_finger = |&joint: &usize| {
            let points = self.snapshot(joint + 1, &[]).points(&self.moved_by(&[joint]));
            !points.is_empty() && points.iter().all(|point| point.norm() < LARGEST)
        };
        let drives: Vec<usize> = (0..joints.len()).filter(is_drive).filter(is_finger).collect();
        // Either end of each joint's range may be the closed one.
        let guesses = (0..1 << drives.len().min(MOST_DRIVES)).filter(|_| (1..=MOST_DRIVES).contains(&drives.len()));
        let hands = guesses.filter_map(|bits: usize| {
            let ends = |(place, &joint): (usize, &usize)| {
                let [low, high] = joints[joint].limits;
                (joint, if bits >> place & 1 == 0 { [low, high] } else { [high, low] })
            };
            Jaws::new(self, chain, drives.iter().enumerate().map(ends).collect())?.hand(chain)
        });
        hands.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(hand, _)| hand)
    }

    /// The links with shapes that these joints move, themselves or through joints that mimic them.
    fn moved_by(&self, drives: &[usize]) -> Vec<usize> {
        let leader = |joint: usize| self.model.drive(joint).joint;
        let solid = (0..self.chains.len()).filter(|&link| !self.model.links()[link].parts.is_empty());
        solid.filter(|&link| self.chains[link].iter().any(|&joint| drives.contains(&leader(joint)))).collect()
    }
}

impl<'a> Jaws<'a> {
    fn new(survey: &'a Survey<'a>, chain: &[usize], drives: Vec<(usize, [f64; 2])>) -> Option<Self> {
        let moved = survey.moved_by(&drives.iter().map(|drive| drive.0).collect::<Vec<_>>());
        let (palm, knuckle) = (survey.palm(chain), *survey.chains[*moved.first()?].get(chain.len())?);
        let joint = &survey.model.joints()[knuckle];
        let mut jaws = Self {
            survey,
            link: joint.parent,
            drives,
            approach: Vector::z(),
            closing: Vector::y(),
            sides: Default::default(),
        };
        let [closed, ajar] = [0.0, 0.1].map(|share| jaws.snapshot(share));
        let axis = closed.poses[knuckle + 1] * joint.axis;
        let axis = nearest_axis(axis).unwrap_or(axis);

        // Fingers point away from the wrist, square to their joint's axis, and nearly always along an axis of their link.
        let outward = middle(&closed.points(&moved)) - closed.poses[palm[0]].translation.vector;
        let square = axes().map(|it| it - axis * axis.dot(&it)).filter(|it| it.norm() > 0.5).map(|it| it.normalize());
        jaws.approach = square.max_by(|a, b| a.dot(&outward).total_cmp(&b.dot(&outward))).unwrap_or(sideways(axis));
        jaws.closing = if joint.kind == JointKind::Prismatic { axis } else { axis.cross(&jaws.approach) };
        for link in moved {
            let tip = middle(&tips(&closed.points(&[link]), jaws.approach));
            let shift = (ajar.poses[link] * closed.poses[link].inverse()).transform_point(&tip.into()).coords - tip;
            jaws.sides[usize::from(shift.dot(&jaws.closing) < 0.0)].push(link);
        }
        if let Some(fixed) = jaws.sides.iter_mut().find(|side| side.is_empty()) {
            *fixed = palm;
        }
        Some(jaws)
    }

    fn values(&self, share: f64) -> Vec<(usize, f64)> {
        self.drives.iter().map(|&(joint, [closed, open])| (joint, closed * (1.0 - share) + open * share)).collect()
    }

    /// The hand at this share of the way from closed to open.
    fn snapshot(&self, share: f64) -> Snapshot<'a> {
        self.survey.snapshot(self.link, &self.values(share))
    }

    fn gap(&self, share: f64) -> Option<Gap> {
        let (snapshot, across) = (self.snapshot(share), self.approach.cross(&self.closing));
        let points = self.sides.each_ref().map(|side| snapshot.points(side));
        let reaches = points.each_ref().map(|points| span(points, self.approach)[1]);
        if (reaches[0] - reaches[1]).abs() > STAGGER {
            return None;
        }
        let ends = points.each_ref().map(|points| tips(points, self.approach));
        let lateral = span(&ends.concat(), across).iter().sum::<f64>() / 2.0;
        let line = self.approach * (reaches[0].min(reaches[1]) - PAD_DEPTH);
        // The fingers of one jaw may pass between those of the other, so each jaw is probed across its own width.
        let face = |side: usize, direction: Vector| {
            let (solids, [low, high]) = (snapshot.solids(&self.sides[side]), span(&ends[side], across));
            let origins = (1..8).map(|step| line + across * (low + (high - low) * f64::from(step) / 8.0));
            let hits =
                origins.filter_map(|origin| cast(&solids, origin - direction * LARGEST, direction, 2.0 * LARGEST));
            hits.reduce(f64::min).map(|distance| distance - LARGEST)
        };
        let tip = |side: &Vec<usize>| {
            let reach = |link: usize| span(&snapshot.points(&[link]), self.approach)[1];
            let furthest = side.iter().map(|&link| (reach(link), link)).max_by(|a, b| a.0.total_cmp(&b.0));
            furthest.map(|(_, link)| snapshot.poses[link].rotation).unwrap_or_default()
        };
        let (first, second) = (face(0, self.closing)?, face(1, -self.closing)?);
        let centre = line + across * lateral + self.closing * (first - second) / 2.0;
        Some(Gap { width: first + second, centre, tips: self.sides.each_ref().map(tip) })
    }

    /// The gripper and its opening, if these jaws do open and close.
    fn hand(&self, chain: &[usize]) -> Option<(Hand, f64)> {
        let steps = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        let mut gaps: Vec<(f64, Gap)> = steps.map_while(|share| Some((share, self.gap(share)?))).collect();
        // Some joints' ranges let the jaws pass through each other.
        gaps.drain(..gaps.iter().rposition(|(_, gap)| gap.width <= 0.0).unwrap_or(0));
        let (_, closed) = *gaps.first()?;
        let splay = |gap: &Gap| (0..2).map(|side| gap.tips[side].angle_to(&closed.tips[side])).sum::<f64>();
        let opens = |pair: &&[(f64, Gap)]| pair[1].1.width > pair[0].1.width && splay(&pair[1].1) <= MOST_SPLAY;
        gaps.truncate(1 + gaps.windows(2).take_while(opens).count());
        let ((share, open), (_, half)) = (*gaps.last()?, gaps[gaps.len() / 2]);
        if open.width - closed.width.max(0.0) < LEAST_STROKE || open.width > LARGEST {
            return None;
        }
        // The jaws meet at the tool point. Its depth suits a body of half the opening, since fingertips that swing advance.
        let point = closed.centre + self.approach * self.approach.dot(&(half.centre - closed.centre));
        let grip = Grip::Parallel { closing: self.closing, opening: (round(open.width) * 1e3).floor() / 1e3 };
        let joints = self.survey.model.joints();
        let gripper = self.survey.gripper(self.link, point, self.approach, grip).joint(&joints[self.drives[0].0].name);
        let rounded = |(joint, value): (usize, f64)| (joint, if share < 1.0 { round(value) } else { value });
        Some((
            Hand { gripper, chain: chain.to_vec(), open: self.values(share).into_iter().map(rounded).collect() },
            open.width,
        ))
    }
}
