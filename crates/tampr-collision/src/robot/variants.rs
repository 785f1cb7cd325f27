//! Variants of a robot that share its fitted shapes: with its fingers elsewhere or free to move, or with a door to move.

use tampr_robot::math::{Frame, Pose, Vector};
use tampr_robot::{Kinematics, Mounting};

use super::{Pair, Rates, Robot, group, link_groups};
use crate::Party;

impl Robot {
    /// The same robot with some links moved within the frames that carry them, each to a pose in its frame. The pairs
    /// that are checked stay the same, so a [`AttachedBody`](super::AttachedBody) of one robot suits the other.
    pub fn with_links_at(&self, poses: impl IntoIterator<Item = (usize, Pose)>) -> Self {
        let shift = |(link, pose): (usize, Pose)| {
            (Party::Link(link), Frame::from(&(pose * self.kinematics.link(link).offset.inverse())))
        };
        let (moves, mut moved) = (Vec::from_iter(poses.into_iter().map(shift)), self.clone());
        for (index, group) in self.groups.iter().enumerate() {
            let Some(group) = group.with_moved(&self.kinematics, &moves) else { continue };
            for pair in moved.pairs.iter_mut().filter(|pair| pair.groups[0] == index) {
                let observer = self.groups[pair.groups[1]].frame;
                pair.levers =
                    self.kinematics.levers(group.frame, group.centre.lift(0.0).into(), group.radius.exact, observer);
            }
            moved.groups[index] = group;
        }
        moved.rates = Rates::new(&moved.kinematics, &moved.groups, &moved.pairs);
        moved
    }

    /// The same links with kinematics that let some of them move that were fixed before, as fingers do. It is for motions
    /// in which only those move, so it checks no pair without one of them. Links that moved as one still are never checked.
    pub fn with_kinematics(&self, kinematics: Kinematics) -> Self {
        let depth = |kinematics: &Kinematics, link: usize| kinematics.ancestry(kinematics.link(link).frame).count();
        let is_checked = |first: Party, second: Party| {
            let (Party::Link(first), Party::Link(second)) = (first, second) else { return false };
            [first, second].iter().any(|&link| depth(&kinematics, link) > depth(&self.kinematics, link))
                && self.kinematics.link(first).frame != self.kinematics.link(second).frame
                && self.unchecked.binary_search(&[first.min(second), first.max(second)]).is_err()
        };
        let groups = group::merge(&kinematics, link_groups(&kinematics, &self.forms));
        let indices = (0..groups.len()).flat_map(|first| (0..first).map(move |second| [first, second]));
        let pairs = Vec::from_iter(
            indices.filter_map(|it| Pair::new(&kinematics, it, it.map(|index| &groups[index]), is_checked)),
        );
        Self { rates: Rates::new(&kinematics, &groups, &pairs), tip: None, kinematics, groups, pairs, ..self.clone() }
    }

    /// The same robot with [one more variable](Kinematics::with_axis), for a joint in the world. A [load](Self::load) on
    /// the mounting that it returns moves with that joint.
    pub fn with_axis(&self, zero: &Pose, axis: Vector, slides: bool, limits: [f64; 2]) -> (Self, Mounting) {
        let (kinematics, mounting) = self.kinematics.with_axis(zero, axis, slides, limits);
        (Self { rates: Rates::new(&kinematics, &self.groups, &self.pairs), kinematics, ..self.clone() }, mounting)
    }
}
