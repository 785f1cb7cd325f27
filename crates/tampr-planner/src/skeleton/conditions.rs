//! Turns what a state knows of its geometry into more preconditions for its actions.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tampr_actions::sampling::Surface;
use tampr_actions::{Aim, Candidate, CollisionWorld, Destination, GroundAction, SweptPath};
use tampr_plan::REGION_GRACE;
use tampr_scene::{Atom, Formula};

use super::{Purpose, Repertoire};
use crate::SearchState;
use crate::state::crosses;

/// One more thing that must be so before an action.
pub(super) enum Requirement {
    /// This formula holds.
    Holds(Formula),
    /// The formula holds, or else the body has been moved, so that what was found out about its first place is past.
    HoldsUntilMoved(Formula, usize),
}

/// What geometry adds to the model of a state.
#[derive(Default)]
pub(super) struct Conditions {
    pub(super) requirements: FxHashMap<GroundAction, Vec<Requirement>>,
    /// Whether a body can be lifted only with nothing on it.
    pub(super) heeds_burdens: bool,
    /// The movable bodies that matter: those that a condition names, and any burdens on those.
    pub(super) bodies: IndexSet<usize, FxBuildHasher>,
    /// What else an action may have to bring about for the requirements to be met.
    pub(super) wishes: Vec<Aim>,
    /// The bodies that the goal could object to in every region, which therefore are never parked just anywhere.
    pub(super) choosy: Vec<usize>,
}

impl Conditions {
    pub(super) fn new(repertoire: &Repertoire, world: &CollisionWorld, state: &SearchState, purpose: Purpose) -> Self {
        let (scene, mut conditions) = (world.scene, Self::default());
        for (atom, _) in &world.literals {
            let below = if let Atom::On { below, .. } = atom { Some(*below) } else { None };
            conditions.bodies.extend(atom.subject().into_iter().chain(below));
        }
        conditions.bodies.extend(state.snapshot.held_body());

        if purpose == Purpose::Skeleton {
            conditions.add_conditional_obstacles(repertoire, world, state);
            conditions.add_exclusions(repertoire, world, state);
            conditions.add_choosy_bodies(world);
            return conditions;
        }
        conditions.heeds_burdens = true;
        let lids = scene.joints.iter().filter(|it| it.tips(&state.snapshot.poses[it.body])).map(|joint| joint.body);
        conditions.bodies.extend(lids.flat_map(|lid| state.snapshot.above(lid)));
        let mut next = 0;
        while let Some(&body) = conditions.bodies.get_index(next) {
            conditions.bodies.extend(state.snapshot.supports.iter().filter(|it| it[1] == body).map(|it| it[0]));
            next += 1;
        }
        conditions
    }

    fn require(&mut self, ground: GroundAction, requirement: Requirement) {
        self.requirements.entry(ground).or_default().push(requirement);
    }

    /// A conditional body that a candidate would hit must be gone at that time.
    fn add_conditional_obstacles(&mut self, repertoire: &Repertoire, world: &CollisionWorld, state: &SearchState) {
        // A body is fetched only once from where it is, so only the first word on that counts.
        let mut fetched = FxHashSet::default();
        for candidate in state.candidates.iter().filter(|_| !world.scene.conditions.is_empty()) {
            let [fetching, delivering] = [gone(world, candidate.fetching()), gone(world, candidate.delivering())];
            let whole = Formula::junction(true, vec![fetching.clone(), delivering.clone()]);
            // What only clears the way is not in the skeleton, so its needs count for the action that it serves.
            let is_helper = state.waiting.iter().skip(1).any(|wait| wait.ground == candidate.ground);
            let (ground, fetching, delivering) = match state.waiting.first().filter(|_| is_helper) {
                Some(first) => (first.ground, whole, Formula::default()),
                None => (candidate.ground, fetching, delivering),
            };
            match ground.aim.body() {
                Some(body) if is_helper || fetched.insert(body) => {
                    self.require(
                        repertoire.prefix(ground).unwrap_or(ground),
                        Requirement::HoldsUntilMoved(fetching, body),
                    );
                }
                Some(_) => {}
                None => self.require(ground, Requirement::Holds(fetching)),
            }
            self.require(ground, Requirement::Holds(delivering));
        }
    }

    /// Two bodies that are too wide to stand side by side in a region cannot both be in it.
    fn add_exclusions(&mut self, repertoire: &Repertoire, world: &CollisionWorld, state: &SearchState) {
        let (scene, required) = (world.scene, FxHashSet::from_iter(world.goal.required()));
        let width = |body: usize, region: usize| {
            let surface = Surface::new(scene, &state.snapshot, body, Destination::Region(region));
            surface
                .map_or(0.0, |it| it.footprint(0.0).map(|[low, high]| high - low).into_iter().fold(f64::MAX, f64::min))
        };
        let visits = presences(&world.literals, true, |body, region| (region, body));
        let has_turns = |visitors: &&[(usize, usize)]| {
            visitors.len() > 1
                && scene.regions[visitors[0].0].drop.is_none()
                && visitors.iter().any(|&(region, body)| !required.contains(&Atom::In { body, region }))
        };
        for visitors in visits.chunk_by(|a, b| a.0 == b.0).filter(has_turns) {
            let region = visitors[0].0;
            let room = scene.regions[region].size.into_iter().fold(0.0, f64::max) + 2.0 * REGION_GRACE;
            let widths = Vec::from_iter(visitors.iter().map(|&(_, body)| (body, width(body, region))));
            for (&(body, own), &(rival, other)) in widths.iter().flat_map(|a| widths.iter().map(move |b| (a, b))) {
                if body != rival && own + other > room {
                    for entry in repertoire.serving(Aim::Make(Atom::In { body, region }, true)) {
                        self.require(
                            entry.ground,
                            Requirement::Holds(Formula::Atom(Atom::In { body: rival, region }).negated()),
                        );
                    }
                }
            }
        }
    }

    /// A body that could be unwelcome in any region must be told which to go to.
    fn add_choosy_bodies(&mut self, world: &CollisionWorld) {
        let unwelcome = presences(&world.goals, false, |body, region| (body, region));
        for places in unwelcome.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() == world.scene.regions.len()) {
            self.choosy.push(places[0].0);
            self.wishes.extend(places.iter().map(|&(body, region)| Aim::Make(Atom::In { body, region }, true)));
        }
    }
}

/// The sorted, distinct `key`s of the literals that want a body in a region, or out of it.
fn presences(literals: &[(Atom, bool)], wanted: bool, key: fn(usize, usize) -> (usize, usize)) -> Vec<(usize, usize)> {
    let keys = literals.iter().filter_map(|literal| match *literal {
        (Atom::In { body, region }, value) if value == wanted => Some(key(body, region)),
        _ => None,
    });
    Vec::from_iter(BTreeSet::from_iter(keys))
}

/// Whether a candidate would hit a conditional body, if that were there.
pub(super) fn meets_conditional_body(world: &CollisionWorld, candidate: &Candidate) -> bool {
    candidate.paths().any(|path| conditions_on(world, path).next().is_some())
}

fn conditions_on<'a>(world: &'a CollisionWorld, path: &'a SweptPath) -> impl Iterator<Item = &'a Formula> {
    let is_hit =
        |body: usize| path.blockers.contains(&body) || crosses(world, [&*path].into_iter(), world.obstacles.body(body));
    world.scene.conditions.iter().filter(move |(body, _)| is_hit(*body)).map(|(_, condition)| condition)
}

/// That no conditional body is in the way of some paths.
fn gone<'a>(world: &'a CollisionWorld, paths: impl Iterator<Item = &'a SweptPath>) -> Formula {
    Formula::junction(true, paths.flat_map(|path| conditions_on(world, path)).map(|it| it.clone().negated()).collect())
}
