//! Works out how far a door has to be opened. A joint has many stops, but the model is told of only a few: where it is,
//! where the goal or a candidate needs it, and the nearest stop that clears each candidate which it blocks now.

use rustc_hash::FxHashSet;
use tampr_actions::{Aim, Candidate, CollisionWorld, GroundAction, SweptPath};
use tampr_plan::WorldState;
use tampr_scene::{Atom, Formula};

use super::Repertoire;
use crate::SearchState;
use crate::state::crosses;

/// A door is opened this much further than a candidate needs, where it can be, to leave room for the routes.
const SPARE_ROOM: f64 = 0.04;

/// A part of a candidate during which no joint moves. The robot may put its body down and operate a joint between
/// fetching it and delivering it, so those are two halves.
pub(super) struct Half<'a> {
    pub(super) candidate: &'a Candidate,
    /// Which half it is, or none if it is the whole candidate.
    pub(super) is_fetching: Option<bool>,
    paths: Vec<&'a SweptPath>,
}

/// For each joint, the indices of the stops that the model knows.
pub(super) struct KnownStops(Vec<Vec<usize>>);

impl<'a> Half<'a> {
    pub(super) fn new(candidate: &'a Candidate, is_fetching: Option<bool>) -> Self {
        let paths = match is_fetching {
            Some(true) => candidate.fetching().collect(),
            Some(false) => candidate.delivering().collect(),
            None => candidate.paths().collect(),
        };
        Self { candidate, is_fetching, paths }
    }

    pub(super) fn is_blocked_by(&self, body: usize) -> bool {
        self.paths.iter().any(|path| path.blockers.contains(&body))
    }

    /// Whether it would hit a body where the world shows that.
    pub(super) fn crosses(&self, world: &CollisionWorld, body: usize) -> bool {
        crosses(world, self.paths.iter().copied(), world.obstacles.body(body))
    }

    /// The stop at which it needs a joint, if something that it reaches for rides on that.
    fn needed_stop(&self, joint: usize) -> Option<usize> {
        let mut needs =
            self.candidate.needs.iter().filter(|need| self.is_fetching.is_none_or(|it| it == need.is_for_fetching));
        needs.find(|need| need.joint == joint).map(|need| need.stop)
    }

    /// Whether it keeps `margin` from a jointed body at one of its stops.
    fn clears(&self, world: &CollisionWorld, state: &WorldState, (joint, stop): (usize, usize), margin: f64) -> bool {
        let (scene, model) = (world.scene, &world.scene.joints[joint]);
        if self.candidate.ground.aim.handled(scene) == Some(model.body) {
            return true;
        } else if margin == 0.0 && state.holds(scene, Atom::JointAt { joint, stop }) {
            return !self.is_blocked_by(model.body);
        }
        let placed = world.placed(model.body, &state.joint_pose(scene, joint, model.stops[stop]));
        !self.paths.iter().any(|path| path.is_within(&placed, margin + world.required_clearance()))
    }
}

impl KnownStops {
    pub(super) fn new(
        repertoire: &Repertoire,
        world: &CollisionWorld,
        state: &SearchState,
        halves: &[Half],
        excluded: &FxHashSet<GroundAction>,
    ) -> Self {
        let (scene, snapshot) = (world.scene, &state.snapshot);
        let mut known =
            Self((0..scene.joints.len()).map(|it| vec![scene.joints[it].nearest_stop(snapshot.joints[it])]).collect());
        let literals =
            world.literals.iter().filter(|(atom, _)| matches!(atom, Atom::Closed { .. } | Atom::Open { .. }));
        let asked =
            literals.flat_map(|&(atom, value)| repertoire.serving(Aim::Make(atom, value))).map(|entry| entry.ground);
        for ground in asked.chain(state.skeleton.iter().flatten().copied()) {
            if let Aim::Make(Atom::JointAt { joint, stop }, _) = ground.aim {
                known.add(joint, stop);
            }
        }
        halves.iter().flat_map(|half| &half.candidate.needs).for_each(|need| known.add(need.joint, need.stop));

        for (half, joint) in halves.iter().flat_map(|half| (0..scene.joints.len()).map(move |joint| (half, joint))) {
            let (model, now) = (&scene.joints[joint], snapshot.joints[joint]);
            if !half.is_blocked_by(model.body) || half.needed_stop(joint).is_some() {
                continue;
            }
            let can_reach = |stop: usize| {
                let ways = repertoire.serving(Aim::Make(Atom::JointAt { joint, stop }, true));
                ways.iter().any(|entry| !excluded.contains(&entry.ground))
            };
            let mut stops = Vec::from_iter((0..model.stops.len()).filter(|&stop| can_reach(stop)));
            stops.sort_by(|&a, &b| (model.stops[a] - now).abs().total_cmp(&(model.stops[b] - now).abs()));
            let clears = |stop: usize, margin: f64| half.clears(world, snapshot, (joint, stop), margin);
            if !known.0[joint].iter().any(|&stop| stops.contains(&stop) && clears(stop, 0.0)) {
                let nearest =
                    [SPARE_ROOM, 0.0].into_iter().find_map(|margin| stops.iter().find(|&&stop| clears(stop, margin)));
                nearest.into_iter().for_each(|&stop| known.add(joint, stop));
            }
        }
        known
    }

    fn add(&mut self, joint: usize, stop: usize) {
        if !self.0[joint].contains(&stop) {
            self.0[joint].push(stop);
        }
    }

    fn atoms(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().enumerate().flat_map(|(joint, stops)| stops.iter().map(move |&stop| (joint, stop)))
    }

    /// The wish to have each joint at each of its known stops.
    pub(super) fn wishes(&self) -> impl Iterator<Item = Aim> {
        self.atoms().map(|(joint, stop)| Aim::Make(Atom::JointAt { joint, stop }, true))
    }

    /// What must hold of the joints during one half of a candidate.
    pub(super) fn conditions(&self, world: &CollisionWorld, state: &SearchState, half: &Half) -> Vec<Formula> {
        let condition = |(joint, stop): (usize, usize)| {
            let is_there = Formula::Atom(Atom::JointAt { joint, stop });
            match half.needed_stop(joint) {
                Some(needed) => (needed == stop).then_some(is_there),
                None => (!half.clears(world, &state.snapshot, (joint, stop), 0.0)).then(|| is_there.negated()),
            }
        };
        self.atoms().filter_map(condition).collect()
    }
}

/// Whether, for each half of a candidate, a joint has some stop among those that are `usable` that clears it.
pub(crate) fn can_clear(
    world: &CollisionWorld,
    state: &WorldState,
    candidate: &Candidate,
    joint: usize,
    usable: &[usize],
) -> bool {
    let halves = if candidate.ground.aim.body().is_some() { vec![Some(true), Some(false)] } else { vec![None] };
    halves.into_iter().map(|it| Half::new(candidate, it)).all(|half| {
        !half.is_blocked_by(world.scene.joints[joint].body)
            || half.needed_stop(joint).is_some()
            || usable.iter().any(|&stop| half.clears(world, state, (joint, stop), 0.0))
    })
}
