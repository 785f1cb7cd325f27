//! The shapes that move: a robot's links and its load, and the pairs of them that must stay apart.

use std::collections::HashSet;

use tampr_robot::math::{Constant, Vec3, Vector};
use tampr_robot::{Kinematics, Levers, Model, Mounting};

use crate::solid::Piece;
use crate::{Form, Party, audit};

/// Links that touch in this many spread-out configurations are taken to touch always.
const ALWAYS_TOUCHING_SAMPLES: usize = 64;

/// A robot's kinematics with its collision shapes.
#[derive(Clone, Debug)]
pub struct Robot {
    kinematics: Kinematics,
    pub(crate) groups: Vec<Group>,
    pub(crate) pairs: Vec<Pair>,
    reach: f64,
}

/// A body that a robot holds rigidly.
#[derive(Clone, Debug)]
pub struct Load {
    group: Group,
    pairs: Vec<Pair>,
}

/// The pieces of one link or load, in their moving frame, and a ball around them.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) party: Party,
    pub(crate) frame: usize,
    pub(crate) pieces: Vec<Piece>,
    pub(crate) centre: Vec3<Constant>,
    pub(crate) radius: Constant,
    /// As seen from the world.
    pub(crate) levers: Levers,
}

/// Two groups that must stay apart, with the first one's levers as seen from the second.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub(crate) groups: [usize; 2],
    pub(crate) levers: Levers,
}

impl Robot {
    /// Fits the links' shapes. Every pair of links is checked, unless they are fixed to each other or the SRDF exempts
    /// them. Without an SRDF, neighbours and pairs that always touch are exempt instead.
    pub fn new(model: &Model, kinematics: Kinematics) -> Self {
        let links: Vec<usize> =
            (0..model.links().len()).filter(|&link| !model.links()[link].parts.is_empty()).collect();
        let group = |&link: &usize| {
            Group::new(
                &kinematics,
                Party::Link(link),
                &Form::new(&model.links()[link].parts, 0.0),
                &kinematics.link(link),
            )
        };
        let groups: Vec<Group> = links.iter().map(group).collect();
        let listed: HashSet<_> =
            model.unchecked_pairs().into_iter().flatten().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
        let weld = weld_roots(model);
        let parents = solid_parents(model, &weld);
        let is_exempt = |a: usize, b: usize| match model.unchecked_pairs() {
            _ if weld[a] == weld[b] => true,
            Some(_) => listed.contains(&[a, b]),
            None => parents[weld[a]] == weld[b] || parents[weld[b]] == weld[a],
        };
        let mut pairs = Vec::new();
        for (first, &link) in links.iter().enumerate() {
            let others = (0..first).filter(|&second| !is_exempt(link, links[second]));
            pairs.extend(others.map(|second| groups[first].pair_with(&kinematics, [first, second], &groups[second])));
        }
        let reach = groups.iter().map(|group| group.levers.reach()).fold(0.0, f64::max);
        let mut robot = Self { kinematics, groups, pairs, reach };
        if model.unchecked_pairs().is_none() {
            robot.drop_pairs_that_always_touch();
        }
        robot
    }

    fn drop_pairs_that_always_touch(&mut self) {
        // An additive recurrence spreads the samples evenly, with no seed to choose.
        let sample = |number: usize| {
            let values = self.kinematics.variables().iter().enumerate().map(|(joint, variable)| {
                let [low, high] = variable.span_around(variable.clamp(0.0));
                low + (high - low) * (0.5 + number as f64 * (joint as f64 + 2.1).sqrt()).fract()
            });
            self.kinematics.frames(&values.collect::<Vec<_>>())
        };
        let samples: Vec<_> = (0..ALWAYS_TOUCHING_SAMPLES).map(sample).collect();
        let groups = &self.groups;
        self.pairs.retain(|pair| !samples.iter().all(|frames| audit::touch(pair.groups.map(|g| &groups[g]), frames)));
    }

    /// Its kinematics.
    pub fn kinematics(&self) -> &Kinematics {
        &self.kinematics
    }

    /// An upper bound on how far any link gets from the axis of a joint that turns it.
    pub fn reach(&self) -> f64 {
        self.reach
    }

    /// How far the links that are fixed to a mobile base extend from its axis.
    pub fn base_radius(&self) -> f64 {
        let base = self.groups.iter().filter(|group| group.frame == self.kinematics.base_joints());
        base.map(|group| group.levers.reach()).reduce(f64::max).unwrap_or(self.reach / 3.0)
    }

    /// A body with this form, held at this mounting. It is checked against each link that moves relative to it.
    pub fn load(&self, form: &Form, mounting: &Mounting) -> Load {
        let group = Group::new(&self.kinematics, Party::Load, form, mounting);
        let others = self.groups.iter().enumerate().filter(|(_, other)| other.frame != group.frame);
        let pairs = others.map(|(index, other)| group.pair_with(&self.kinematics, [self.groups.len(), index], other));
        Load { pairs: pairs.collect(), group }
    }
}

/// For each link, the highest link that fixed joints join it to.
fn weld_roots(model: &Model) -> Vec<usize> {
    let mut roots = vec![0];
    for joint in model.joints() {
        roots.push(if joint.kind == tampr_robot::JointKind::Fixed { roots[joint.parent] } else { roots.len() });
    }
    roots
}

/// For each link, the weld root of the nearest links above it that have shapes.
fn solid_parents(model: &Model, weld: &[usize]) -> Vec<usize> {
    let solid: HashSet<usize> =
        weld.iter().zip(model.links()).filter(|(_, l)| !l.parts.is_empty()).map(|(&w, _)| w).collect();
    let mut parents = vec![0];
    for parent in model.joints().iter().map(|joint| weld[joint.parent]) {
        parents.push(if solid.contains(&parent) { parent } else { parents[parent] });
    }
    parents
}

impl Group {
    fn new(kinematics: &Kinematics, party: Party, form: &Form, mounting: &Mounting) -> Self {
        let pieces = form.at(&mounting.offset).pieces.into_vec();
        let balls = pieces.iter().map(|piece| (Vector::from(piece.pose.exact().origin), piece.solid.radius.exact));
        let low = balls.clone().fold(Vector::repeat(f64::MAX), |low, (at, radius)| low.inf(&at.add_scalar(-radius)));
        let high = balls.clone().fold(Vector::repeat(f64::MIN), |high, (at, radius)| high.sup(&at.add_scalar(radius)));
        let centre = (low + high) / 2.0;
        let radius = balls.map(|(at, radius)| (at - centre).norm() + radius).fold(0.0, f64::max);
        let levers = kinematics.levers(mounting.frame, centre, radius, 0);
        Self { party, frame: mounting.frame, pieces, centre: centre.into(), radius: radius.into(), levers }
    }

    fn pair_with(&self, kinematics: &Kinematics, groups: [usize; 2], other: &Self) -> Pair {
        Pair {
            groups,
            levers: kinematics.levers(self.frame, self.centre.lift(0.0).into(), self.radius.exact, other.frame),
        }
    }
}

/// A robot and its load as one list of groups, the load last.
#[derive(Clone, Copy)]
pub(crate) struct Movers<'a> {
    pub(crate) robot: &'a Robot,
    pub(crate) load: Option<&'a Load>,
}

impl<'a> Movers<'a> {
    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.robot.groups.len() + usize::from(self.load.is_some())
    }

    #[inline(always)]
    pub(crate) fn group(self, index: usize) -> &'a Group {
        match self.load {
            Some(load) if index == self.robot.groups.len() => &load.group,
            _ => &self.robot.groups[index],
        }
    }

    pub(crate) fn groups(self) -> impl Iterator<Item = &'a Group> {
        (0..self.count()).map(move |index| self.group(index))
    }

    #[inline(always)]
    pub(crate) fn pairs(self) -> impl Iterator<Item = &'a Pair> {
        self.load.map_or(&[][..], |load| &load.pairs).iter().chain(&self.robot.pairs)
    }

    pub(crate) fn reach(self) -> f64 {
        self.load.map_or(0.0, |load| load.group.levers.reach()).max(self.robot.reach)
    }

    /// A bound on the length of any point's path between two configurations.
    pub(crate) fn travel(self, from: &[f64], to: &[f64]) -> f64 {
        self.groups().map(|group| group.levers.travel(from, to).length).fold(0.0, f64::max)
    }
}
