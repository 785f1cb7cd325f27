//! The tool of an arm with no jaws that move: a rigid fork if it has one, and otherwise a contact at its tip.

use tampr_robot::JointKind;
use tampr_robot::math::Vector;

use super::{Hand, Snapshot, Survey, axes, cast, middle, round, span, tips};
use crate::robot::Grip;

/// A branch that stays within this of where it leaves an arm is a finger, in metres.
const HAND_SIZE: f64 = 0.3;
/// A hand that is further than this to one side of its last joint's axis points that way.
const OVERHANG: f64 = 0.03;
/// The prongs of a fork are measured this far behind their tips, and the space between them is at least this deep and wide.
const PRONG_DEPTH: f64 = 0.01;
const LEAST_GAP: f64 = 0.02;

impl Survey<'_> {
    /// A chain of joints without the fingers at its end.
    pub(super) fn without_fingers(&self, chain: &[usize]) -> Vec<usize> {
        let is_hand = |&length: &usize| {
            let (links, snapshot) = (self.beyond(&chain[..length]), self.snapshot(chain[length - 1] + 1, &[]));
            let knuckle = snapshot.poses[chain[length] + 1].translation.vector;
            let forks = links.iter().any(|&link| self.chains[link].get(length).is_some_and(|&it| it != chain[length]));
            // A hinge part of the way along a link, which reaches well past all that the hinge moves, is not a wrist.
            let is_hinge = self.model.joints()[chain[length]].kind == JointKind::Revolute && knuckle.norm() > OVERHANG;
            let is_passed = is_hinge && {
                let reach = |links: &[usize]| span(&snapshot.points(links), knuckle.normalize())[1];
                let moved = reach(&self.beyond(&chain[..=length]));
                moved.is_finite() && reach(&self.palm(&chain[..length])) > moved + OVERHANG
            };
            (forks || is_passed) && snapshot.points(&links).iter().all(|it| (it - knuckle).norm() < HAND_SIZE)
        };
        chain[..(1..chain.len()).find(is_hand).unwrap_or(chain.len())].to_vec()
    }

    /// How many joints move parts of the hand at the end of a chain.
    pub(super) fn finger_joints(&self, chain: &[usize]) -> usize {
        self.beyond(chain)
            .into_iter()
            .filter(|&link| self.chains[link].len() > chain.len() && self.is_free(link - 1))
            .count()
    }

    pub(super) fn tip(&self, chain: &[usize]) -> Hand {
        let (palm, links) = (self.palm(chain), self.beyond(chain));
        let (link, snapshot) = (palm[0], self.snapshot(palm[0], &[]));
        let origins = palm.iter().map(|&it| snapshot.poses[it].translation.vector);
        let (solid, frames) = (snapshot.points(&links), origins.collect::<Vec<_>>());
        let approach = self.outward(chain, &snapshot, middle(&[&solid[..], &frames].concat()));
        let reach = span(&solid, approach)[1];

        // A frame beyond every shape marks a tool that the file does not draw.
        let furthest = frames.iter().max_by(|a, b| a.dot(&approach).total_cmp(&b.dot(&approach)));
        let marked = furthest.filter(|frame| frame.dot(&approach) >= reach - 0.002);
        let centre = middle(&tips(&solid, approach));
        let centre = centre + approach * (reach - centre.dot(&approach));
        let turned = palm.iter().flat_map(|&it| [0, 1, 2].map(|axis| snapshot.poses[it] * Vector::ith(axis, 1.0)));
        // The gap between two fingers of a hand is not a fork.
        let is_rigid = !solid.is_empty() && self.finger_joints(chain) <= 1;
        let mut closings = turned.filter(|closing| is_rigid && closing.dot(&approach).abs() < 1e-3);
        let fork = closings.find_map(|closing| fork(&snapshot, &links, centre, [approach, closing]));
        let (point, grip) = fork.unwrap_or((marked.copied().unwrap_or(centre), Grip::Contact));
        Hand { gripper: self.gripper(link, point, approach, grip), chain: chain.to_vec(), open: Vec::new() }
    }

    /// The axis of the last link that leads away from the arm. The hand has its `centre` there.
    fn outward(&self, chain: &[usize], snapshot: &Snapshot, centre: Vector) -> Vector {
        let Some((&last, before)) = chain.split_last() else { return Vector::z() };
        let axis = self.model.joints()[last].axis;
        let along = axis * axis.dot(&centre);
        let direction = if (centre - along).norm() > OVERHANG.max(along.norm()) {
            centre - along
        } else {
            // A flange may lie behind its own origin, so the way out is judged from the nearest shapes before it.
            let behind = (0..=before.len()).rev().map(|length| snapshot.points(&self.palm(&before[..length])));
            let behind = behind.into_iter().find(|points| !points.is_empty()).map_or(Vector::zeros(), |it| middle(&it));
            if axis.dot(&(centre - behind)) < 0.0 { -axis } else { axis }
        };
        axes().max_by(|a, b| a.dot(&direction).total_cmp(&b.dot(&direction))).unwrap_or(axis)
    }
}

/// The tool point and the grip of two prongs on either side of `tip`. A cup or a tube has a wall on the other sides too.
fn fork(snapshot: &Snapshot, links: &[usize], tip: Vector, [approach, closing]: [Vector; 2]) -> Option<(Vector, Grip)> {
    let (solids, point, across) = (snapshot.solids(links), tip - approach * PRONG_DEPTH, approach.cross(&closing));
    let meets = |direction: Vector, range: f64| cast(&solids, point, direction, range);
    let prong = |direction: Vector| {
        let beside = (-4..=4).map(|step| point + across * (f64::from(step) * LEAST_GAP / 4.0));
        beside.filter_map(|origin| cast(&solids, origin, direction, HAND_SIZE / 2.0)).reduce(f64::min)
    };
    let (first, second) = (prong(closing)?, prong(-closing)?);
    let is_open = meets(-approach, LEAST_GAP).or(meets(across, HAND_SIZE)).or(meets(-across, HAND_SIZE)).is_none();
    let grip = Grip::Parallel { closing, opening: (round(first + second) * 1e3).floor() / 1e3 };
    (is_open && first.min(second) >= LEAST_GAP / 2.0).then_some((point + closing * (first - second) / 2.0, grip))
}
