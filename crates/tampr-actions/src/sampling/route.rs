//! Finds the free motions that join the phases of a candidate.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rand::RngExt;
use tampr_motion::{Lattice, Route, Target, distance};
use tampr_plan::StepKind;
use tampr_robot::Config;
use tampr_robot::math::{Lanes, Pose};
use tampr_scene::Opening;

use super::Context;
use crate::{Candidate, Ending, FailureReason, Motion, SweptPath};

/// The penalty for having a body in the way that has to move anyway. To look for a way round it would flood a floor plan for
/// nothing, so a route pays only the second figure for it.
pub const LEAVING: f64 = 0.3;
const PASSING_PENALTY: f64 = 0.02;
/// The share of its penalty that a body keeps if it is one of those that shut the end of a drive in.
const BARRING_SHARE: f64 = 0.1;
/// A pocket reaches no further than this many times the radius of the base from the end of a drive.
const POCKET: f64 = 16.0;
/// A drive is long if it covers this many times the robot's reach.
pub(super) const FAR: f64 = 8.0;
/// How many random configurations are tried for the robot to stand in.
pub(crate) const POSTURE_DRAWS: usize = 200;

impl<'a> Context<'a> {
    /// Adds the routes that a candidate lacks, or that start elsewhere. It stops at the first that is blocked.
    pub fn connect(&mut self, mut candidate: Candidate) -> Result<Candidate, FailureReason> {
        self.open_fully_where_possible(&mut candidate);
        if self.is_too_heavy(&candidate) {
            return Err(FailureReason::TooHeavy);
        }
        let (kinematics, mut from) = (self.scene.kinematics(), self.snapshot.standoff().clone());
        let mut grasp = self.snapshot.held().map(|(_, grasp)| grasp);
        let mut is_rearranged = false;
        for index in 0..candidate.phases.len() {
            let (is_blocked, phase) = (index > 0 && candidate.is_blocked(), &mut candidate.phases[index]);
            let sets_fingers = phase.sets_fingers();
            if let (Motion::Free(route), Some(retreat)) =
                (&mut phase.motion, phase.approach.as_ref().or(phase.retreat.as_ref()))
                && !is_blocked
                && !route.as_ref().is_some_and(|route| route.starts_at(kinematics, &from))
            {
                let target = [Target { config: retreat.path()[retreat.path().len() - 1].clone(), penalty: 0.0 }];
                let opening = if sets_fingers { self.rig.opening_around(phase.opening.value) } else { self.opening };
                let failure = if grasp.is_some() && self.ground.aim.body().is_some() {
                    FailureReason::NoCarry
                } else {
                    FailureReason::NoApproach
                };
                *route = Some(match is_rearranged {
                    true => SweptPath::deferred(vec![from.clone(), target[0].config.clone()]),
                    false => self.route_with(opening, &from, &target, grasp).ok_or(failure)?.0,
                });
            }
            // Only the proof knows where the bodies are once a phase has moved any but the aim's own load.
            is_rearranged |= phase.pushes.is_some()
                || phase.grips() && phase.ending != self.aim().body().map_or(Ending::None, Ending::Attach);
            from = phase.standoff().cloned().unwrap_or(from);
            grasp = if let Ending::Attach(_) = phase.ending { Some(candidate.grasp) } else { grasp };
        }
        Ok(candidate)
    }

    /// Whether a candidate lifts the aim's body, and the joints cannot hold that at one of its ends.
    pub fn is_too_heavy(&self, candidate: &Candidate) -> bool {
        let lifted = self.aim().body().filter(|_| {
            candidate.phases.iter().all(|phase| phase.pushes.is_none() && !matches!(phase.ending, Ending::Share(_)))
        });
        let mut ends = candidate.phases.iter().filter_map(|phase| phase.retreat.as_ref()).map(SweptPath::path);
        let weight = lifted.and_then(|body| self.world.weight(body, &candidate.grasp));
        weight.is_some_and(|weight| !ends.all(|retreat| self.scene.robot().can_hold(&weight, retreat)))
    }

    /// A route to one of the targets, and that target's index. With a `grasp`, the aim's body or the held one comes too.
    pub fn route(&mut self, from: &Config, targets: &[Target], grasp: Option<Pose>) -> Option<(SweptPath, usize)> {
        self.route_with(self.opening, from, targets, grasp)
    }

    /// A configuration that touches nothing solid, with the penalty for the soft bodies that it touches.
    pub fn target(&mut self, config: Config) -> Option<Target> {
        let lanes: Vec<Lanes> = config.iter().map(|&value| Lanes::splat(value)).collect();
        let contacts =
            self.motion.keeping(self.world.required_clearance(), |motion| motion.checker.contacts(&lanes, 1));
        (contacts.free != 0).then(|| Target { penalty: self.penalty(contacts.touched_in(1)), config })
    }

    /// A configuration close by that passes a test and touches nothing. The outer end of the robot's retreat will often
    /// do, or the same with the arm folded.
    pub fn step_aside(&mut self, is_good: impl Fn(&[f64]) -> bool) -> Option<Target> {
        let (kinematics, standoff) = (self.scene.kinematics(), self.snapshot.standoff());
        let base = kinematics.base_joints();
        let folded: Config = standoff[..base].iter().chain(&self.scene.robot().start[base..]).copied().collect();
        let mut targets = (0..POSTURE_DRAWS).filter_map(|draw| {
            let (mut config, spread) =
                (if draw % 2 == 0 { standoff } else { &folded }.clone(), 0.2 * ((draw / 2) as f64).sqrt());
            for (value, variable) in config.iter_mut().zip(kinematics.variables()) {
                *value = variable.clamp(*value + spread * self.sampler.rng.random_range(-1.0..1.0));
            }
            is_good(&config).then(|| self.target(config))?
        });
        targets.find(|target| target.penalty == 0.0)
    }

    /// A candidate whose one phase takes the robot, and what it holds, to one of the targets.
    pub fn moving_to(&mut self, label: (String, StepKind), targets: &[Target]) -> Result<Candidate, FailureReason> {
        let (grasp, failure) =
            (self.snapshot.held().map(|(_, grasp)| grasp), targets.first().ok_or(FailureReason::NoRoom));
        let (route, _) = failure
            .and_then(|_| self.route(self.snapshot.standoff(), targets, grasp).ok_or(FailureReason::NoApproach))?;
        let mut candidate = Candidate::new(self.ground, grasp.unwrap_or_default());
        candidate.phases.push(self.phase(label, Motion::Free(Some(route)), Ending::None));
        Ok(candidate)
    }

    /// Like `route`, with empty fingers at `opening`.
    fn route_with(
        &mut self,
        opening: &'a Opening,
        from: &Config,
        targets: &[Target],
        grasp: Option<Pose>,
    ) -> Option<(SweptPath, usize)> {
        if let ([target], true) = (targets, self.defers_routes) {
            return Some((SweptPath::deferred(vec![from.clone(), target.config.clone()]), 0));
        }
        let carried = self.aim().body().or(self.snapshot.held_body()).zip(grasp);
        let closed = carried.and_then(|(body, grasp)| self.width_of(body, &grasp)).map(|width| self.rig.opening(width));
        let before = self.use_opening(closed.unwrap_or(opening));
        let at_rest = self.aim().handled(self.scene).filter(|_| carried.is_none());
        self.motion.checker.load = carried.map(|(body, grasp)| self.world.load(body, &grasp));
        self.motion.checker.solid.extend(at_rest);
        let route = self.guess_route(from, targets).map(|route| {
            let mut swept =
                SweptPath::new(&self.opening.shapes, self.motion.checker.load.clone(), route.path, Vec::new());
            if !route.crossed.is_empty() {
                swept.blockers = self.blockers_of(&swept, route.crossed);
            }
            (swept, route.target)
        });
        at_rest.into_iter().for_each(|body| self.motion.checker.solid.remove(body));
        self.use_opening(before);
        route
    }

    fn guess_route(&mut self, from: &Config, targets: &[Target]) -> Option<Route> {
        let (is_welcome, barring) = (self.takes_proposals(), self.shutting_in(from, targets));
        let (library, penalties) =
            (self.proposer.filter(|_| is_welcome).and_then(|it| it.paths()), &self.lookahead.penalties);
        let penalty = |body: usize| match penalties[body] {
            ..=LEAVING => PASSING_PENALTY,
            penalty if barring.contains(&body) => BARRING_SHARE * penalty,
            penalty => penalty,
        };
        // A search of the floor nearby is quick, and finds a better way.
        let (kinematics, reach) = (self.scene.kinematics(), self.scene.robot().shapes.reach());
        let is_far =
            |target: &Target| kinematics.is_mobile() && distance(&from[..2], &target.config[..2]) > FAR * reach;
        let earlier = if is_welcome && targets.iter().all(is_far) { &self.lookahead.routes[..] } else { &[] };
        self.motion.keeping(self.world.required_clearance(), |motion| {
            let retraced = motion.retrace(from, targets, &penalty, earlier);
            retraced
                .or_else(|| motion.recalled_or_new_route(library, from, targets, &penalty, &self.scene.robot().start))
        })
    }

    /// The bodies around the end of a drive, if there is no way to it between them. A short search from that end shows this. One
    /// from the start would flood the whole floor before it crossed any of them.
    fn shutting_in(&self, from: &Config, targets: &[Target]) -> Vec<usize> {
        let is_drive = self.world.has_floor_bodies && self.aim().handled(self.scene).is_none();
        let Some(end) = targets.first().filter(|_| is_drive).map(|target| &target.config[..]) else {
            return Vec::new();
        };
        let (checker, met) = (&self.motion.checker, RefCell::new(BTreeSet::new()));
        let mut lattice = Lattice::new(checker, &targets[0].config, self.sampler.effort);
        let (size, left) = (POCKET * self.scene.robot().shapes.base_radius(), |at: [f64; 2]| distance(&at, &from[..2]));
        let penalty = |body: usize| {
            met.borrow_mut().insert(body);
            f64::INFINITY
        };
        while let Some(stop) =
            lattice.next(checker, &|at| 2.0 * left(at), &penalty).filter(|&it| lattice.cost(it).is_finite())
        {
            let at = lattice.position(stop);
            if left(at) <= 2.0 * lattice.spacing() || distance(&at, &end[..2]) > size {
                return Vec::new();
            }
        }
        met.into_inner().into_iter().collect()
    }

    /// Those of the bodies that a route was allowed to cross that it does touch.
    fn blockers_of(&mut self, route: &SweptPath, crossed: Vec<usize>) -> Vec<usize> {
        let (obstacles, Some((robot, sweep))) = (&self.world.obstacles, route.sweep()) else { return Vec::new() };
        self.motion.keeping(self.world.required_clearance(), |motion| {
            sweep.touched(robot, obstacles, obstacles.set_of(crossed), &motion.checker.clearance)
        })
    }
}
