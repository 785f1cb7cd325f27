//! Several robots as one model, so that one configuration says where all of them are.

use super::{Joint, JointKind, Link, Mimic, Model};
use crate::math::{Pose, Vector};
use crate::{BASE_JOINTS, Base};

impl Model {
    /// A model of nothing but a root link, to [`mount`](Self::mount) robots on.
    pub fn empty(name: &str) -> Self {
        Self::of_link(name.to_owned(), Link::bare(String::new()))
    }

    /// Adds a robot to the root, with `prefix` before each of its names. A mobile base becomes three ordinary joints,
    /// whose zero is at `origin`. It returns the index that the robot's own root link gets.
    pub fn mount(&mut self, robot: &Self, prefix: &str, (base, origin): (Base, Vector)) -> usize {
        let root = robot.links[0].name.clone();
        let mounts = match base {
            Base::Fixed(pose) => vec![Joint::fixed(format!("{prefix}{root}:mount"), 0, pose)],
            Base::Mobile { x, y, .. } => Vec::from_iter(
                [x, y, [f64::NEG_INFINITY, f64::INFINITY]].into_iter().enumerate().map(|(axis, bounds)| {
                    let limits = bounds.map(|bound| bound - origin[axis]);
                    Joint {
                        kind: if axis < 2 { JointKind::Prismatic } else { JointKind::Revolute },
                        parent: if axis == 0 { 0 } else { self.links.len() + axis - 1 },
                        origin: if axis == 0 { Pose::from(origin) } else { Pose::identity() },
                        axis: Vector::ith(axis, 1.0),
                        limits,
                        hard_limits: limits,
                        urdf_limits: limits,
                        ..Joint::fixed(format!("{prefix}{}", BASE_JOINTS[axis]), 0, Pose::identity())
                    }
                }),
            ),
        };
        self.links.extend(mounts[..mounts.len() - 1].iter().map(|joint| Link::bare(joint.name.clone())));
        self.joints.extend(mounts);

        let first = self.links.len();
        let link =
            |link: &Link| Link { name: format!("{prefix}{}", link.name), unreadable_visual: None, ..link.clone() };
        self.links.extend(robot.links.iter().map(link));
        self.joints.extend(robot.joints.iter().map(|joint| Joint {
            name: format!("{prefix}{}", joint.name),
            parent: first + joint.parent,
            mimic: joint.mimic.map(|mimic| Mimic { joint: first + mimic.joint, ..mimic }),
            ..joint.clone()
        }));
        self.exempt_by_default.extend(robot.exempt_by_default.iter().map(|link| first + link));
        first
    }

    /// Exempts more pairs of links from collision checks, as an SRDF would.
    pub fn exempt(&mut self, pairs: impl IntoIterator<Item = [usize; 2]>) {
        self.unchecked_pairs.get_or_insert_default().extend(pairs);
    }

    /// The joints between the root and a link, the nearest to the link first.
    pub fn joints_above(&self, link: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(link.checked_sub(1), |&joint| self.joints[joint].parent.checked_sub(1))
    }

    /// Takes the shapes from every link that a joint moves.
    pub fn strip_beyond(&mut self, joint: usize) {
        for link in Vec::from_iter((0..self.links.len()).filter(|&link| self.joints_above(link).any(|it| it == joint)))
        {
            self.links[link] = Link { inertia: self.links[link].inertia, ..Link::bare(self.links[link].name.clone()) };
        }
    }
}
