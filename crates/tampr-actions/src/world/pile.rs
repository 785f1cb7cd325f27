//! What follows from a goal that piles bodies up: which go on which, which of its parts follow from others, and which
//! cannot hold.

use rustc_hash::FxHashMap;
use tampr_collision::Form;
use tampr_plan::{is_in, is_on};
use tampr_robot::math::Pose;
use tampr_scene::{Atom, Formula, Scene};

use crate::{Aim, Destination};

/// Bodies whose lowest and highest points are further apart than this do not rest on each other.
const STACKING_GAP: f64 = 0.004;

/// For each body that the goal requires at a named pose, that pose's index.
pub(super) struct Pile<'a> {
    scene: &'a Scene,
    poses: FxHashMap<usize, usize>,
}

impl<'a> Pile<'a> {
    pub(super) fn new(scene: &'a Scene) -> Self {
        let posed = |atom| if let Atom::At { body, pose } = atom { Some((body, pose)) } else { None };
        Self { scene, poses: scene.goal.required().filter_map(posed).collect() }
    }

    fn pose(&self, body: usize) -> Option<&Pose> {
        Some(&self.scene.poses[*self.poses.get(&body)?].1)
    }

    /// The goal without the places that the poses imply, which would each look like one more move, and
    /// without the towers that cannot stand.
    pub(super) fn goal(&self) -> Formula {
        let Scene { bodies, regions, goal, .. } = self.scene;
        let is_implied = |part: &Formula| match *part {
            Formula::Atom(Atom::In { body, region }) => {
                let (region, pose) = (&regions[region], self.pose(body));
                region.frame.is_none()
                    && pose.is_some_and(|pose| is_in(&bodies[body], pose, region.size, &region.local))
            }
            Formula::Atom(Atom::On { body, below }) if bodies[below].is_stackable => {
                let poses = self.pose(body).zip(self.pose(below));
                poses.is_some_and(|(upper, lower)| is_on(&bodies[body], upper, &bodies[below], lower))
            }
            _ => false,
        };
        let needed = Formula::And(goal.conjuncts().into_iter().filter(|part| !is_implied(part)).cloned().collect());
        standing(&needed, &[]).unwrap_or(needed)
    }

    /// For each delivery that the goal requires, the way up that it requires too, and the other bodies to lie across.
    pub(super) fn companions(&self) -> FxHashMap<Aim, Vec<Atom>> {
        let mut required = Vec::from_iter(self.scene.goal.required().filter(|&it| Aim::Make(it, true).is_delivery()));
        required.sort_by_key(|atom| atom.subject());
        let pairs = required.chunk_by(|a, b| a.subject() == b.subject()).flat_map(|atoms| {
            atoms.iter().map(|&own| {
                let goes_with = |other: &Atom| {
                    own != *other && matches!((own, other), (_, Atom::Up { .. }) | (Atom::On { .. }, Atom::On { .. }))
                };
                (Aim::Make(own, true), Vec::from_iter(atoms.iter().copied().filter(goes_with)))
            })
        });
        pairs.filter(|(_, others)| !others.is_empty()).collect()
    }

    /// For each delivery to a pose that lies on other bodies' poses, those bodies.
    pub(super) fn supports(&self, forms: &[Form]) -> FxHashMap<Aim, Vec<usize>> {
        let at = |body: usize, pose: usize, rise| {
            forms[body].at(&(Pose::translation(0.0, 0.0, rise) * self.scene.poses[pose].1))
        };
        let mut placed = Vec::from_iter(self.poses.iter().map(|(&body, &pose)| (body, at(body, pose, 0.0))));
        placed.sort_unstable_by_key(|(body, _)| *body);
        let supports = self.poses.iter().map(|(&body, &pose)| {
            let sunk = at(body, pose, -STACKING_GAP);
            let under = placed.iter().filter(|(_, it)| it.heights()[1] < sunk.heights()[0] + 2.0 * STACKING_GAP);
            let bearing = under.filter(|(other, it)| *other != body && sunk.is_within(it, 0.0));
            (Aim::put(body, Destination::Pose(pose)), Vec::from_iter(bearing.map(|(other, _)| *other)))
        });
        supports.filter(|(_, bodies)| !bodies.is_empty()).collect()
    }
}

/// `goal` less the alternatives that, with the `given` pairs of a body and its support, put a body above itself or on two
/// others. A quantifier makes many such, and to a relaxed plan they look the easiest.
fn standing(goal: &Formula, given: &[(usize, usize)]) -> Option<Formula> {
    if let Formula::Or(options) = goal {
        let options = Vec::from_iter(options.iter().filter_map(|option| standing(option, given)));
        return (!options.is_empty()).then_some(Formula::Or(options));
    }
    let (parts, mut pairs) = (goal.conjuncts(), given.to_vec());
    for part in &parts {
        if let Formula::Atom(Atom::On { body, below }) = **part
            && !pairs.contains(&(body, below))
        {
            let support = |upper: usize| Some(pairs.iter().find(|pair| pair.0 == upper)?.1);
            if support(body).is_some() || std::iter::successors(Some(below), |&it| support(it)).any(|it| it == body) {
                return None;
            }
            pairs.push((body, below));
        }
    }
    let part = |part: &Formula| if let Formula::Or(_) = part { standing(part, &pairs) } else { Some(part.clone()) };
    Some(Formula::junction(true, parts.into_iter().map(part).collect::<Option<_>>()?))
}
