//! Turns what a state knows of its geometry into more preconditions for its actions.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use petgraph::algo::has_path_connecting;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tampr_actions::{Aim, Candidate, CollisionWorld, GroundAction};
use tampr_plan::REGION_GRACE;
use tampr_robot::math::Vector;
use tampr_scene::geometry::RigidBody;
use tampr_scene::{Atom, Formula};

use super::Repertoire;
use super::joints::{Half, KnownStops};
use crate::SearchState;

/// One more thing that must be so before an action. A model is made afresh for each state, so "has" means since then.
pub(super) enum Requirement {
    /// This body has been taken from its place.
    Moved(usize),
    /// This body has been put where it is to go.
    Delivered(usize),
    /// This formula holds.
    Holds(Formula),
    /// The formula holds, or else the body has been moved, so that what was found out about its first place is past.
    HoldsUntilMoved(Formula, usize),
}

/// What geometry adds to the model of a state.
#[derive(Default)]
pub(super) struct Conditions {
    pub(super) requirements: FxHashMap<GroundAction, Vec<Requirement>>,
    /// The movable bodies that matter: those that the goal names, those in the way, and those that rest on any of them.
    pub(super) bodies: IndexSet<usize, FxBuildHasher>,
    /// What else an action may have to bring about for the requirements to be met.
    pub(super) wishes: Vec<Aim>,
    /// The bodies that the goal could object to in every region, which therefore are never parked just anywhere.
    pub(super) choosy: Vec<usize>,
}

impl Conditions {
    pub(super) fn new(
        repertoire: &Repertoire,
        world: &CollisionWorld,
        state: &SearchState,
        excluded: &FxHashSet<GroundAction>,
    ) -> Self {
        let (scene, mut conditions) = (world.scene, Self::default());
        for (atom, _) in &world.literals {
            let below = if let Atom::On { below, .. } = atom { Some(*below) } else { None };
            conditions.bodies.extend(atom.subject().into_iter().chain(below));
        }
        conditions.bodies.extend(state.snapshot.held_body());

        // What a failed attempt found out comes first, in case the rest contradicts it.
        let (deliveries, others): (Vec<&Candidate>, Vec<&Candidate>) =
            state.candidates.iter().map(AsRef::as_ref).partition(|it| it.ground.aim.is_delivery());
        let candidates = [others, deliveries].concat();
        conditions.add_blockers(repertoire, state, &candidates, scene.movable_count);
        if !scene.conditions.is_empty() || !scene.joints.is_empty() {
            conditions.add_doors(repertoire, world, state, &candidates, excluded);
        }
        if state.skeleton.is_none() || scene.rules.is_empty() {
            conditions.add_orders(state);
        }
        if state.skeleton.is_some() {
            conditions.add_exclusions(repertoire, world);
            conditions.add_choosy_bodies(world);
        }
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

    /// A movable body in a candidate's way must be moved first.
    fn add_blockers(
        &mut self,
        repertoire: &Repertoire,
        state: &SearchState,
        candidates: &[&Candidate],
        movable: usize,
    ) {
        let mut waits = Precedence::default();
        state.snapshot.supports.iter().for_each(|&[above, below]| _ = waits.add(above, below));
        for candidate in candidates {
            let (ground, prefix) = (candidate.ground, repertoire.prefix(candidate.ground));
            for blocker in candidate.blockers().filter(|&blocker| blocker < movable) {
                self.bodies.insert(blocker);
                if prefix.is_some() || ground.aim.body().is_none() {
                    self.require(ground, Requirement::Moved(blocker));
                }
            }
            let Some(body) = ground.aim.body().filter(|_| state.expects(ground)) else { continue };
            // A body cannot be parked while another is held, so what blocks the parking must go before the pick.
            let parking = candidate.delivering().filter(|_| !ground.aim.is_delivery());
            for &blocker in candidate.fetching().chain(parking).flat_map(|path| &path.blockers) {
                if blocker < movable && waits.add(blocker, body) {
                    self.require(prefix.unwrap_or(ground), Requirement::Moved(blocker));
                }
            }
        }
    }

    /// A conditional or jointed body that a candidate would hit must be gone, or at another stop, at that time.
    fn add_doors(
        &mut self,
        repertoire: &Repertoire,
        world: &CollisionWorld,
        state: &SearchState,
        candidates: &[&Candidate],
        excluded: &FxHashSet<GroundAction>,
    ) {
        // A body is fetched only once from where it is, so only the first word on that counts.
        let (mut fetched, mut halves) = (FxHashSet::default(), Vec::new());
        for &candidate in candidates {
            match candidate.ground.aim.body() {
                Some(body) => {
                    let is_first = state.expects(candidate.ground) && fetched.insert(body);
                    halves.extend(is_first.then(|| Half::new(candidate, Some(true))));
                    halves.push(Half::new(candidate, Some(false)));
                }
                None => halves.push(Half::new(candidate, None)),
            }
        }
        let stops = KnownStops::new(repertoire, world, state, &halves, excluded);
        self.wishes.extend(stops.wishes());
        for half in &halves {
            let passed = world
                .scene
                .conditions
                .iter()
                .filter(|(body, _)| half.is_blocked_by(*body) || half.crosses(world, *body));
            let mut parts: Vec<Formula> = passed.map(|(_, condition)| condition.clone().negated()).collect();
            parts.extend(stops.conditions(world, state, half));
            let (ground, formula) = (half.candidate.ground, Formula::junction(true, parts));
            match ground.aim.body().filter(|_| half.is_fetching == Some(true)) {
                _ if formula == Formula::default() => {}
                Some(body) => self
                    .require(repertoire.prefix(ground).unwrap_or(ground), Requirement::HoldsUntilMoved(formula, body)),
                None => self.require(ground, Requirement::Holds(formula)),
            }
        }
    }

    /// A delivery whose target would shut another action out must wait for that.
    fn add_orders(&mut self, state: &SearchState) {
        let mut deliveries = Precedence::default();
        let is_plain = |ground: GroundAction| !state.has_stops(ground.aim);
        for order in
            state.orders.iter().filter(|it| state.expects(it.earlier) && is_plain(it.earlier) && is_plain(it.later))
        {
            let Some((earlier, later)) = order.earlier.aim.body().zip(order.later.aim.body()) else { continue };
            let waits = order.blocks_delivery && deliveries.add(earlier, later);
            self.bodies.insert(earlier);
            self.require(
                order.later,
                if waits { Requirement::Delivered(earlier) } else { Requirement::Moved(earlier) },
            );
        }
    }

    /// Two bodies that are too wide to stand side by side in a region cannot both be in it.
    fn add_exclusions(&mut self, repertoire: &Repertoire, world: &CollisionWorld) {
        let scene = world.scene;
        let width = |body: &RigidBody| {
            let spans = [Vector::x(), Vector::y()].map(|axis| body.span(&body.pose, axis));
            spans.map(|[low, high]| high - low).into_iter().fold(f64::INFINITY, f64::min)
        };
        let visits = presences(&world.literals, true, |body, region| (region, body));
        for visitors in visits.chunk_by(|a, b| a.0 == b.0) {
            let region = visitors[0].0;
            let room = scene.regions[region].size.into_iter().fold(0.0, f64::max) + 2.0 * REGION_GRACE;
            let widths = Vec::from_iter(visitors.iter().map(|&(_, body)| (body, width(&scene.bodies[body]))));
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

/// Which body goes before which. Candidates are only samples, so a cycle among them proves nothing and is left out.
#[derive(Default)]
struct Precedence(DiGraphMap<usize, ()>);

impl Precedence {
    fn add(&mut self, earlier: usize, later: usize) -> bool {
        let closes_cycle = has_path_connecting(&self.0, later, earlier, None);
        if !closes_cycle {
            self.0.add_edge(earlier, later, ());
        }
        !closes_cycle
    }
}
