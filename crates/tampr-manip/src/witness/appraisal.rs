//! Scores a pose to put a body down at, by what it leaves possible for the rest of the plan.

use tampr_robot::math::{Pose, Vector};

use super::surface::Surface;
use super::trail::Trail;
use super::{Destination, Finder, Task};
use crate::rules::Snapshot;
use crate::scene::Atom;

/// Scores are in moves: 1 is the cost of having to move one more body.
const UNWANTED_FACT: f64 = 4.0;
const IN_THE_WAY: f64 = 1.2;
const ON_A_TARGET: f64 = 0.6;
const PARKED_ON_A_BODY: f64 = 0.8;
/// The cost of standing where other tasks pass, if they can go first.
const FORCES_AN_ORDER: f64 = 0.005;
/// The worth of the far side of a shared surface over the near side.
const DEPTH: f64 = 0.25;
const PARKING_DEPTH: f64 = 0.06;
/// The worth of parking well clear of what is reserved, and how far that is as a share of the tool's range.
const REMOTENESS: f64 = 0.15;
const REMOTE: f64 = 0.25;
/// The cost of each metre that a mobile robot carries a body to park it.
const CARRYING: f64 = 0.03;
/// A score above this has no move in it that could be avoided.
pub(super) const UNTROUBLED: f64 = -0.28;
/// How far a body is kept from reserved space, which is only sampled.
const RESERVE_MARGIN: f64 = 0.012;

/// The worth of a pose before any test of reach.
pub(super) struct Appraisal {
    pub(super) score: f64,
    /// The least that an access to it can cost.
    pub(super) toll: f64,
}

impl<'a> Finder<'a> {
    /// What makes one pose better than another when neither is in anything's way.
    pub(super) fn preference(&self, body: usize, surface: &Surface, pose: &Pose, trail: &Trail) -> f64 {
        let (rig, position) = (&self.scene.rig, pose.translation.vector);
        let is_mobile = rig.kinematics().is_mobile();
        let entry = if is_mobile { self.moment.poses[body].translation.vector } else { rig.range.root };
        let distance = |to: Vector| (to - entry).xy().norm();
        let is_shared = f64::from(self.outlook.companions > 0);
        if self.task.is_delivery() {
            let depth = distance(position) - distance(surface.frame.translation.vector);
            return is_shared * DEPTH * depth / (2.0 * surface.half[0].hypot(surface.half[1])).max(1e-9);
        }
        let remote = REMOTE * rig.range.radius;
        let remoteness = REMOTENESS * trail.remoteness(&position, [0.0, remote]) / remote;
        let depth =
            if is_mobile { -CARRYING } else { is_shared * PARKING_DEPTH / rig.range.radius } * distance(position);
        // It is best on a body that can stay where it is, which has the highest toll.
        let burial = if let Destination::Body(below) = surface.destination {
            PARKED_ON_A_BODY / (1.0 + 2.0 * self.outlook.tolls[below])
        } else {
            0.0
        };
        remoteness + depth - burial
    }

    /// What a pose would cost the rest of the plan, unless the body cannot rest there.
    pub(super) fn appraise(&self, body: usize, surface: &Surface, pose: &Pose) -> Option<Appraisal> {
        let (world, checker, snapshot) = (self.world, &self.motion.checker, self.moment.snapshot(self.scene));
        let gap = surface.gap() / self.sampler.effort as f64;
        let raised = world.placed(body, &(Pose::translation(0.0, 0.0, 1.1 * gap) * pose));
        let is_crowded = || {
            world.obstacles.near(&raised, &checker.solid, gap).next().is_some()
                || self.scene.rig.shapes().is_base_within(&raised, gap)
        };
        if !is_at(snapshot, body, surface.destination, pose) || is_crowded() || self.is_unwise(&raised) {
            return None;
        }
        // A body that only visits a place, for one of the user's actions, can take turns there.
        let lasting = self.outlook.targets.iter().filter(|(task, _)| world.is_lasting(*task));
        let others = lasting.filter_map(|(task, _)| task.body()).filter(|&other| other != body);
        let mut ghosts = others.filter_map(|other| world.ghost(other));
        let is_on_target = ghosts.any(|ghost| raised.is_within(world.obstacles.body(ghost), gap));
        if is_on_target && !self.outlook.is_due {
            return None;
        }

        // A parked body need not meet its own goal, but it should not undo one that forbids a place.
        let literals = world.goals.iter().filter(|(atom, wanted)| {
            atom.subject() == Some(body) && (!wanted || self.task.is_delivery() && self.scene.rules.is_empty())
        });
        let unwanted = literals.filter(|(atom, _)| !matches!(atom, Atom::Holding { .. }));
        let unwanted = unwanted.filter(|&&(atom, wanted)| snapshot.would_hold(atom, pose) != wanted);
        let facts = unwanted.map(|&(atom, wanted)| match wanted {
            // It may be one of many places in an `or`, but a place that is required must not be missed.
            true if !self.scene.goal.required().any(|it| it == atom) => 0.0,
            true => -2.0 * UNTROUBLED,
            false => UNWANTED_FACT,
        });
        let facts: f64 = facts.sum();

        let placed = world.placed(body, pose);
        let robot = self.scene.rig.shapes();
        let crossed = self.outlook.reserved.iter().filter(|witness| {
            witness.passages().any(|it| it.is_within(robot, &placed, RESERVE_MARGIN + world.required_clearance()))
        });
        let conflicts = crossed.map(|witness| {
            let can_go_first = !self.outlook.is_due
                && matches!(witness.task, Task::Put(..))
                && witness.blockers().all(|blocker| blocker != body);
            if can_go_first { FORCES_AN_ORDER } else { IN_THE_WAY }
        });
        let score = -facts - conflicts.sum::<f64>() - ON_A_TARGET * f64::from(is_on_target);
        let crowding = self.toll(world.obstacles.near(&raised, &checker.soft, gap));
        let toll = self.toll(world.obstacles.near(&placed, &checker.soft, 0.0));
        Some(Appraisal { score: score - (crowding - toll), toll })
    }

    /// Whether a pose that is not quite the one appraised still does for the task.
    pub(super) fn suits_destination(&self, body: usize, pose: &Pose) -> bool {
        let (snapshot, placed) = (self.moment.snapshot(self.scene), self.world.placed(body, pose));
        let destination = self.task.destination().unwrap_or(Destination::Aside);
        is_at(snapshot, body, destination, pose)
            && self.world.obstacles.near(&placed, &self.motion.checker.solid, 0.0).next().is_none()
    }

    pub(super) fn is_in_the_way(&self, body: usize, pose: &Pose) -> bool {
        let (robot, placed) = (self.scene.rig.shapes(), self.world.placed(body, pose));
        self.outlook
            .reserved
            .iter()
            .flat_map(|witness| witness.passages())
            .any(|passage| passage.is_within(robot, &placed, 0.0))
    }

    /// Points that the tool passes in the tasks to come.
    pub(super) fn reserved_trail(&self) -> Trail<'a> {
        let passages =
            self.outlook.reserved.iter().filter(|_| !self.task.is_delivery()).flat_map(|&witness| witness.passages());
        Trail(passages.flat_map(|passage| passage.trail(&self.scene.rig)).collect())
    }
}

fn is_at(snapshot: Snapshot, body: usize, destination: Destination, pose: &Pose) -> bool {
    let is_supported = matches!(destination, Destination::Region(_) | Destination::Body(_));
    Task::Put(body, destination).achieves().is_none_or(|atom| snapshot.would_hold(atom, pose))
        && (is_supported || snapshot.release_fault(body, pose).is_none())
}
