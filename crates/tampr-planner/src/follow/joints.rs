//! Works out how far a door or a drawer that is in the way has to move.

use ordered_float::OrderedFloat;
use tampr_actions::{Aim, Candidate, CollisionWorld, SweptPath};
use tampr_plan::WorldState;
use tampr_scene::Atom;
use tampr_search::Sampler;

use super::Wait;
use super::lookahead::HORIZON;
use crate::SearchState;
use crate::planning::Planning;

/// A door is opened this much further than a candidate needs, where it can be, to leave room for the routes.
const SPARE_ROOM: f64 = 0.04;

/// A part of a candidate during which no joint moves. The robot may put its body down and operate a joint between
/// fetching it and delivering it, so those are two halves.
pub(super) struct Half<'a> {
    candidate: &'a Candidate,
    /// Which half it is, or none if it is the whole candidate.
    is_fetching: Option<bool>,
    paths: Vec<&'a SweptPath>,
}

impl<'a> Half<'a> {
    pub(super) fn all(candidate: &'a Candidate) -> Vec<Self> {
        let half = |is_fetching, paths| Self { candidate, is_fetching, paths };
        match candidate.ground.aim.body() {
            Some(_) => {
                vec![
                    half(Some(true), candidate.fetching().collect()),
                    half(Some(false), candidate.delivering().collect()),
                ]
            }
            None => vec![half(None, candidate.paths().collect())],
        }
    }

    /// Whether it can be taken with a joint at one of its stops, and keeps `margin` from the jointed body there.
    pub(super) fn suits(
        &self,
        world: &CollisionWorld,
        state: &WorldState,
        (joint, stop): (usize, usize),
        margin: f64,
    ) -> bool {
        let (scene, model) = (world.scene, &world.scene.joints[joint]);
        let mut needs =
            self.candidate.needs.iter().filter(|need| self.is_fetching.is_none_or(|it| it == need.is_for_fetching));
        if let Some(need) = needs.find(|need| need.joint == joint) {
            return need.stop == stop;
        } else if self.candidate.ground.aim.handled(scene) == Some(model.body) {
            return true;
        } else if state.holds(scene, Atom::JointAt { joint, stop }) {
            return self.paths.iter().all(|path| !path.blockers.contains(&model.body));
        }
        let placed = world.placed(model.body, &state.joint_pose(scene, joint, model.stops[stop]));
        !self.paths.iter().any(|path| path.is_within(&placed, margin + world.required_clearance()))
    }
}

impl Planning<'_> {
    /// Has the last action that waits wait for a joint to be at the nearest stop that suits it, and most of those to come.
    pub(super) fn clear_joint(&mut self, state: &mut SearchState, joint: usize, sampler: &mut Sampler) {
        let (model, ground) = (&self.world.scene.joints[joint], state.waiting[state.waiting.len() - 1].ground);
        let Some(candidate) = state.candidate(ground).cloned() else { return self.fail_last(state) };
        if ground.aim.body().is_some() && candidate.needs.is_empty() {
            let place = state.snapshot.poses[model.body].translation.vector;
            let gap = |aim: Aim| aim.body().map(|body| (state.snapshot.poses[body].translation.vector - place).norm());
            let mut nearest = Vec::from_iter(state.pending().filter_map(|it| Some((gap(it.aim)?, it))));
            nearest.sort_by_cached_key(|it| OrderedFloat(it.0));
            self.sample_ahead(state, nearest.into_iter().take(HORIZON).map(|(_, it)| it).collect(), sampler);
        }
        let (halves, now) = (Half::all(&candidate), model.nearest_stop(state.snapshot.joints[joint]));
        let suits =
            |half: &Half, stop: usize, margin: f64| half.suits(&self.world, &state.snapshot, (joint, stop), margin);

        let aim_of = |stop: usize| Aim::Make(Atom::JointAt { joint, stop }, true);
        let others =
            Vec::from_iter(state.candidates.iter().filter(|it| it.ground != ground).flat_map(|it| Half::all(it)));
        let mut stops = self.usable_stops(state, joint);
        stops.retain(|&stop| stop != now && state.waiting.iter().all(|wait| wait.ground.aim != aim_of(stop)));
        let wished = state.batch.pending_for(model.body).map(|wish| wish.aim);
        let best_for = |own: &[Half]| {
            stops.iter().copied().filter(|&stop| own.iter().all(|half| suits(half, stop, 0.0))).min_by_key(|&stop| {
                let unsuited = |halves: &[Half], margin| halves.iter().filter(|it| !suits(it, stop, margin)).count();
                let cramped = unsuited(own, SPARE_ROOM) + unsuited(&others, SPARE_ROOM);
                (unsuited(&others, 0.0), wished != Some(aim_of(stop)), cramped, stop.abs_diff(now))
            })
        };
        // If no one stop suits both halves, the body is fetched and parked, and the joint moves after that.
        let can_fetch = suits(&halves[0], now, 0.0);
        let aim = match best_for(&halves).or_else(|| best_for(&halves[..1]).filter(|_| !can_fetch)) {
            Some(stop) => Some(aim_of(stop)),
            None => ground.aim.body().filter(|_| can_fetch && ground.aim.is_delivery()).map(Aim::Park),
        };
        match aim.and_then(|aim| self.serving(aim)) {
            Some(clearing) => state.waiting.push(Wait::new(clearing, true)),
            None => {
                self.troubles.stuck[model.body] += 1;
                self.fail_last(state);
            }
        }
    }

    /// The stops of a joint that it is at, or that the search still hopes to bring it to.
    pub(super) fn usable_stops(&self, state: &SearchState, joint: usize) -> Vec<usize> {
        let failed = [self.troubles.avoided(), self.troubles.ruled_out(), state.shunned.clone()].concat();
        let is_usable = |&stop: &usize| {
            let atom = Atom::JointAt { joint, stop };
            state.snapshot.holds(self.world.scene, atom)
                || self.repertoire.serving(Aim::Make(atom, true)).iter().any(|entry| !failed.contains(&entry.ground))
        };
        (0..self.world.scene.joints[joint].stops.len()).filter(is_usable).collect()
    }
}
