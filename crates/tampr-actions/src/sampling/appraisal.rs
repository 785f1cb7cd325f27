//! Scores a pose to put a body down at, by what it leaves possible for the rest of the plan.

use tampr_collision::Placed;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Atom;

use super::surface::GAP;
use super::{Context, Surface, Trail};
use crate::{Aim, Destination};

/// Scores are in moves, so it costs 1 to stand where a body is to go or an action to pass. This is for a false part of the goal.
pub const UNWANTED_FACT: f64 = 4.0;
/// The worth of the far side of a shared surface over the near side.
const DEPTH: f64 = 0.25;
/// The worth of parking well clear of what is reserved, and how far that is as a share of the tool's range.
const REMOTENESS: f64 = 0.15;
const REMOTE: f64 = 0.25;
/// The cost of each metre that a mobile robot carries a body to park it.
const CARRYING: f64 = 0.03;
/// Whatever costs less than this has no move in it that could be avoided.
pub const EASY: f64 = 0.28;
/// How far a body is kept from reserved space, which is only sampled.
const RESERVE_MARGIN: f64 = 0.012;
/// How far a body is put down from a line of sight.
const SIGHT_MARGIN: f64 = 0.01;

/// The worth of a pose before any test of reach.
pub struct Appraisal {
    /// Zero if it troubles nothing, and less for each move that it would add.
    pub score: f64,
    /// The least that an access to it can cost.
    pub penalty: f64,
}

impl<'a> Context<'a> {
    /// What makes one pose better than another when neither is in anything's way.
    pub fn preference(&self, body: usize, surface: &Surface, pose: &Pose, trail: &Trail) -> f64 {
        let (rig, position) = (self.rig, pose.translation.vector);
        let is_mobile = rig.kinematics().is_mobile();
        let entry = if is_mobile { self.snapshot.poses[body].translation.vector } else { rig.range.root };
        let distance = |to: Vector| (to - entry).xy().norm();
        let is_shared = f64::from(self.lookahead.companions > 0);
        if let Some(bin) = surface.destination.bin(self.scene) {
            return self.worth_in((surface, bin), body, pose);
        } else if self.aim().is_delivery() {
            return is_shared * DEPTH * surface.depth(entry, position);
        }
        let remote = REMOTE * rig.range.radius;
        let remoteness = REMOTENESS * trail.remoteness(&position, [0.0, remote]) / remote;
        let depth = if is_mobile { -CARRYING } else { is_shared * DEPTH / 4.0 / rig.range.radius } * distance(position);
        // It is best on a body that can stay where it is, which has the highest penalty. A drawer may have to close before
        // the body is taken out again.
        let burial = match surface.destination {
            Destination::Body(below) => 1.0 / (1.0 + 2.0 * self.lookahead.penalties[below]),
            Destination::Region(region) if self.scene.regions[region].frame.is_some() => DEPTH,
            _ => 0.0,
        };
        // A body that is where the goal wants it need not return if it only moves aside there.
        let is_wanted =
            |atom: &Atom| self.snapshot.holds(self.scene, *atom) && self.world.goals.contains(&(*atom, true));
        if Aim::put(body, surface.destination).delivered().as_ref().is_some_and(is_wanted) {
            return remoteness + EASY;
        }
        // A small region is likelier to be there for a purpose.
        let share = self.scene.bodies[body].size().xy().product() / (4.0 * surface.half[0] * surface.half[1]);
        remoteness + depth - burial - if burial == 0.0 { DEPTH * share.min(1.0) } else { 0.0 }
    }

    /// What a pose would cost the rest of the plan, unless the body cannot rest there.
    pub fn appraise(&self, body: usize, surface: &Surface, pose: &Pose) -> Option<Appraisal> {
        let (world, checker) = (self.world, &self.motion.checker);
        let gap = surface.gap() / self.sampler.effort as f64;
        let raised = world.placed(body, &(Pose::translation(0.0, 0.0, 1.1 * gap) * pose));
        let holders = self.scene.holders_at(pose);
        let is_crowded = || {
            world.obstacles.near(&raised, &checker.solid, gap).any(|other| !holders.contains(&other))
                || self.scene.robot().shapes.is_base_within(&raised, gap)
        };
        if !self.is_at(body, surface.destination, pose) || is_crowded() || self.is_unwise(&raised) {
            return None;
        }
        let others = self.lookahead.targets.iter().filter_map(|(aim, _)| aim.body()).filter(|&other| other != body);
        let mut ghosts = others.filter_map(|other| world.ghost(other));
        let is_on_target = ghosts.any(|ghost| raised.is_within(world.obstacles.body(ghost), gap));
        if is_on_target && !self.lookahead.is_due {
            return None;
        }

        // A parked body need not meet its own goal, but it should not undo one that forbids a place.
        let literals = world.goals.iter().filter(|(atom, wanted)| {
            atom.subject() == Some(body) && (!wanted || self.aim().is_delivery() && self.lookahead.is_final)
        });
        let unwanted = literals.filter(|(atom, _)| !matches!(atom, Atom::Holding { .. }) && !atom.is_about_load());
        let unwanted = unwanted.filter(|&&(atom, wanted)| self.snapshot.would_hold(self.scene, atom, pose) != wanted);
        let facts = unwanted.map(|&(atom, wanted)| match wanted {
            // It may be one of many places in an `or`, but a place that is required must not be missed.
            true if !self.scene.goal.required().any(|it| it == atom) => 0.0,
            true => 2.0 * EASY,
            false => UNWANTED_FACT,
        });
        let facts: f64 = facts.sum();

        // To park a body where it stands would be to pick it up only to put it back.
        let (placed, is_bound) = (world.placed(body, pose), self.lookahead.hint.is_some_and(|hint| hint.is_binding));
        let is_parked = self.aim().parked().is_some() && self.onward.is_empty() && !is_bound;
        if is_parked && placed.is_within(world.obstacles.body(body), 0.0) {
            return None;
        }
        let crossed = self.lookahead.reserved.iter().filter(|candidate| {
            candidate.paths().any(|it| it.is_within(&placed, RESERVE_MARGIN + world.required_clearance()))
        });
        let conflicts = crossed.filter(|candidate| {
            let can_go_first = !self.lookahead.is_due
                && candidate.ground.aim.destination().is_some()
                && candidate.blockers().all(|blocker| blocker != body);
            !can_go_first
        });
        let score = -facts - conflicts.count() as f64 - f64::from(is_on_target) / 2.0;
        let crowding = self.penalty(world.obstacles.near(&raised, &checker.soft, gap));
        let penalty = self.penalty(world.obstacles.near(&placed, &checker.soft, 0.0));
        Some(Appraisal { score: score - (crowding - penalty), penalty })
    }

    /// Whether a pose that is not quite the one appraised still does for the aim.
    pub fn suits_destination(&self, body: usize, pose: &Pose) -> bool {
        let (placed, destination) =
            (self.world.placed(body, pose), self.aim().destination().unwrap_or(Destination::Aside));
        let holders = self.scene.holders_at(pose);
        let is_there = match self.aim() {
            Aim::Make(atom, true) if atom.is_about_load() => self.snapshot.would_hold(self.scene, atom, pose),
            _ => self.is_at(body, destination, pose),
        };
        is_there && self.world.obstacles.near(&placed, &self.motion.checker.solid, 0.0).all(|it| holders.contains(&it))
    }

    /// Whether a body at a pose would stand in the space that is reserved for the actions to come.
    pub fn is_in_the_way(&self, body: usize, pose: &Pose) -> bool {
        let placed = self.world.placed(body, pose);
        self.lookahead.reserved.iter().flat_map(|candidate| candidate.paths()).any(|path| path.is_within(&placed, 0.0))
    }

    /// Points that the tool passes in the actions to come.
    pub fn reserved_trail(&self) -> Trail<'a> {
        let paths = self
            .lookahead
            .reserved
            .iter()
            .filter(|_| !self.aim().is_delivery())
            .flat_map(|&candidate| candidate.paths());
        Trail(paths.flat_map(|path| path.trail(self.rig)).collect())
    }

    /// Whether a body with these shapes would be in an executive's way later, or too near another to be sure of missing it.
    pub(super) fn is_unwise(&self, placed: &Placed) -> bool {
        let (caution, obstacles) = (&self.world.caution, &self.world.obstacles);
        // One that it overlaps will be moved away first.
        let is_beside =
            |other: &Placed| other.heights()[1] > placed.heights()[0] + 2.0 * GAP && !placed.is_within(other, 0.0);
        let crowds =
            |among| obstacles.near(placed, among, caution.spacing).any(|other| is_beside(obstacles.body(other)));
        caution.sight_lines.iter().any(|&line| placed.meets_segment(line, SIGHT_MARGIN))
            || caution.reserved.iter().any(|space| placed.is_within(space, 0.0))
            || caution.spacing > 0.0 && (crowds(&self.motion.checker.solid) || crowds(&self.motion.checker.soft))
    }

    /// Whether a body that is let go at a pose would be at a destination, and stay there.
    fn is_at(&self, body: usize, destination: Destination, pose: &Pose) -> bool {
        let (scene, atom) = (self.scene, Aim::put(body, destination).delivered());
        let is_floored =
            matches!(destination, Destination::Region(region) if scene.regions[region].floor.patches.is_none());
        // A surface sets a body down the way up that it may have, unless that is asked for or given from outside.
        let is_plain = self.way.is_none() && scene.bodies[body].placements.is_none();
        atom.iter().chain(self.lookahead.also).all(|&atom| self.snapshot.would_hold(scene, atom, pose))
            && (self.aim().is_delivery() || !self.would_be_lost(body, pose))
            && (is_floored && is_plain && destination.bin(scene).is_none()
                || self.snapshot.release_fault(scene, body, pose, GAP).is_none())
    }
}
