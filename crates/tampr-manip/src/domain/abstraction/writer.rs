//! Turns goals, and what a state knows of its geometry, into PDDL formulas and facts.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use petgraph::{algo::has_path_connecting, graphmap::DiGraphMap};
use rustc_hash::{FxBuildHasher, FxHashSet};
use tampr_pddl::{Fact, Formula};
use tampr_robot::math::Vector;

use super::{Model, achiever, can_stack};
use crate::domain::State;
use crate::domain::state::crosses;
use crate::rules::REGION_GRACE;
use crate::scene::{Atom, Goal};
use crate::witness::{Destination, Task, World};
use crate::{Body, Scene};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Thing {
    Body(usize),
    Region(usize),
    /// A named pose, as a place for a body and as one for the tool.
    Place(usize),
    Station(usize),
    Posture(usize),
}

pub(super) struct Writer<'a> {
    model: &'a Model,
    scene: &'a Scene,
    pub(super) things: IndexSet<Thing, FxBuildHasher>,
    pub(super) facts: Vec<Fact>,
}

/// The place that an atom says the robot is at.
fn station(atom: Atom) -> Option<Thing> {
    match atom {
        Atom::RobotIn { region } => Some(Thing::Region(region)),
        Atom::ToolAt { pose } => Some(Thing::Station(pose)),
        Atom::RobotAt { posture } => Some(Thing::Posture(posture)),
        _ => None,
    }
}

impl<'a> Writer<'a> {
    pub(super) fn new(model: &'a Model, scene: &'a Scene) -> Self {
        Self { model, scene, things: model.things.clone(), facts: Vec::new() }
    }

    /// Writes all the facts of a state. The tasks in `excluded` are not allowed.
    pub(super) fn describe(&mut self, world: &World, state: &State, excluded: &FxHashSet<Task>) {
        let scene = self.scene;
        self.goal_facts(world, state, excluded);
        let held = state.moment.held_body();
        self.assert(if held.is_some() { "holding" } else { "hand-empty" }, held.map(Thing::Body).as_slice());
        let mut waits = Precedence::default();
        state.moment.stacks.iter().for_each(|&[above, below]| _ = waits.add(above, below));
        self.obstructions(state, &mut waits);
        self.open_doors(world, state);
        if state.script.is_none() || scene.rules.is_empty() {
            self.orders(state);
        }
        if state.script.is_some() {
            self.exclusions(world);
            self.choosy_bodies(world, excluded);
        }
        self.stacks(state);
        for thing in self.things.clone() {
            if matches!(thing, Thing::Body(body) if body < scene.movable_count && !excluded.contains(&Task::Hold(body)))
            {
                self.assert("may-pick", &[thing]);
            }
        }
    }

    pub(super) fn fact(&mut self, predicate: &str, things: &[Thing]) -> Fact {
        let arguments = things.iter().map(|&thing| self.things.insert_full(thing).0).collect();
        Fact {
            predicate: self.model.domain.predicate_named(predicate).expect("the built-in domain has this predicate"),
            arguments,
        }
    }

    fn assert(&mut self, predicate: &str, things: &[Thing]) {
        let fact = self.fact(predicate, things);
        self.facts.push(fact);
    }

    pub(super) fn atom(&mut self, atom: Atom) -> Fact {
        match atom {
            Atom::In { body, region } => self.fact("in", &[Thing::Body(body), Thing::Region(region)]),
            Atom::At { body, pose } => self.fact("in", &[Thing::Body(body), Thing::Place(pose)]),
            Atom::On { body, below } => self.fact("on", &[Thing::Body(body), Thing::Body(below)]),
            Atom::Holding { body } => self.fact("holding", &[Thing::Body(body)]),
            Atom::RobotIn { .. } | Atom::ToolAt { .. } | Atom::RobotAt { .. } => {
                self.fact("robot-in", station(atom).as_slice())
            }
            Atom::Fact(fact) => Fact { predicate: self.model.first_fact + fact, arguments: Default::default() },
        }
    }

    /// The condition that `goal` has the value `wanted`.
    pub(super) fn formula(&mut self, goal: &Goal, wanted: bool) -> Formula {
        match goal {
            // The domain's `on` also covers bodies that start on one that is not stackable.
            &Goal::Atom(Atom::On { body, below }) if !can_stack(self.scene, body, below) => {
                self.formula(&Goal::constant(false), wanted)
            }
            // A pick makes `robot-in` unknown, which is no way to leave a region.
            &Goal::Atom(atom) if !wanted && station(atom).is_some() => {
                self.fact("robot-out", station(atom).as_slice()).into()
            }
            &Goal::Atom(atom) if wanted => self.atom(atom).into(),
            &Goal::Atom(atom) => Formula::Not(Box::new(self.atom(atom).into())),
            Goal::Not(inner) => self.formula(inner, !wanted),
            Goal::And(parts) | Goal::Or(parts) => {
                let junction = if matches!(goal, Goal::And(_)) == wanted { Formula::And } else { Formula::Or };
                junction(parts.iter().map(|part| self.formula(part, wanted)).collect())
            }
        }
    }

    /// Which of the atoms that matter hold, and which tasks would help.
    fn goal_facts(&mut self, world: &World, state: &State, excluded: &FxHashSet<Task>) {
        let snapshot = state.moment.snapshot(self.scene);
        let own = state.moment.facts.ones().map(|fact| (Atom::Fact(fact), true));
        for (atom, wanted) in world.literals.iter().copied().chain(own) {
            match (atom, snapshot.holds(atom)) {
                (_, true) => {
                    let fact = self.atom(atom);
                    self.facts.push(fact);
                }
                (_, false) if !wanted && station(atom).is_some() => self.assert("robot-out", station(atom).as_slice()),
                _ => {}
            }
            if let Some(task) = achiever(self.scene, (atom, wanted)).filter(|task| !excluded.contains(task)) {
                let predicate = match task {
                    Task::Put(..) => "may-put",
                    Task::Leave(_) | Task::Vacate(_) => "may-leave",
                    _ => "may-enter",
                };
                self.assert(predicate, &operands(task));
            }
        }
    }

    fn obstructions(&mut self, state: &State, waits: &mut Precedence) {
        // What a failed attempt found out comes first, in case the rest contradicts it.
        let (deliveries, others): (Vec<_>, Vec<_>) =
            state.witnesses.iter().partition(|witness| witness.task.is_delivery());
        for witness in others.into_iter().chain(deliveries) {
            witness.blockers().for_each(|blocker| self.blocks(blocker, witness.task));
            let Some(body) = witness.task.body().filter(|_| state.expects(witness.task)) else { continue };
            // A body cannot be parked while another is held, so what blocks the parking must go before the pick.
            let parking = witness.delivering().filter(|_| !witness.task.is_delivery());
            for &blocker in witness.fetching().chain(parking).flat_map(|passage| &passage.blockers) {
                if waits.add(blocker, body) {
                    self.assert("blocks-pick", &[Thing::Body(blocker), Thing::Body(body)]);
                }
            }
        }
    }

    /// A door that is gone would be in the way again if it came back.
    fn open_doors(&mut self, world: &World, state: &State) {
        for door in self.scene.doors(&state.moment.facts, false) {
            self.assert("moved", &[Thing::Body(door)]);
            for witness in state.witnesses.iter().filter(|it| crosses(world, it.passages(), world.obstacles.body(door)))
            {
                self.blocks(door, witness.task);
                if let Some(body) =
                    witness.task.body().filter(|_| crosses(world, witness.fetching(), world.obstacles.body(door)))
                {
                    self.assert("blocks-pick", &[Thing::Body(door), Thing::Body(body)]);
                }
            }
        }
    }

    fn blocks(&mut self, blocker: usize, task: Task) {
        let predicate = match task {
            Task::Put(_, Destination::Aside) => "blocks-park",
            Task::Put(..) => "blocks-put",
            Task::Hold(_) | Task::Act(_) => return,
            _ => "blocks-way",
        };
        self.assert(predicate, &[&[Thing::Body(blocker)], &operands(task)[..]].concat());
    }

    fn orders(&mut self, state: &State) {
        let mut deliveries = Precedence::default();
        for order in state.orders.iter().filter(|order| {
            state.expects(order.earlier) && !state.has_stops(order.earlier) && !state.has_stops(order.later)
        }) {
            let Some((earlier, later)) = order.earlier.body().zip(order.later.body()) else { continue };
            let predicate =
                if order.blocks_delivery && deliveries.add(earlier, later) { "shuts-out" } else { "shuts-in" };
            self.assert(predicate, &[&operands(order.later)[..], &[Thing::Body(earlier)]].concat());
        }
    }

    /// The pairs of bodies that are too wide to stand side by side in a region.
    fn exclusions(&mut self, world: &World) {
        let width = |body: &Body| {
            let spans = [Vector::x(), Vector::y()].map(|axis| body.span(&body.pose(), axis));
            spans.map(|[low, high]| high - low).into_iter().fold(f64::INFINITY, f64::min)
        };
        let visits = presences(&world.literals, true, |body, region| (region, body));
        for visitors in visits.chunk_by(|a, b| a.0 == b.0) {
            let region = visitors[0].0;
            let room = self.scene.regions[region].size.into_iter().fold(0.0, f64::max) + 2.0 * REGION_GRACE;
            let widths = Vec::from_iter(visitors.iter().map(|&(_, body)| (body, width(&self.scene.bodies[body]))));
            for (&(first, own), &(second, other)) in widths.iter().flat_map(|a| widths.iter().map(move |b| (a, b))) {
                if first != second && own + other > room {
                    self.assert("excludes", &[Thing::Body(first), Thing::Body(second), Thing::Region(region)]);
                }
            }
        }
    }

    /// A body that could be unwelcome in any region must be told which to go to.
    fn choosy_bodies(&mut self, world: &World, excluded: &FxHashSet<Task>) {
        let unwelcome = presences(&world.goals, false, |body, region| (body, region));
        for places in unwelcome.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() == self.scene.regions.len()) {
            self.assert("choosy", &[Thing::Body(places[0].0)]);
            let tasks = places.iter().map(|&(body, region)| Task::Put(body, Destination::Region(region)));
            tasks.filter(|task| !excluded.contains(task)).for_each(|task| self.assert("may-put", &operands(task)));
        }
    }

    /// What rests on the bodies that matter, which then matters too.
    fn stacks(&mut self, state: &State) {
        let mut next = 0;
        while let Some(&thing) = self.things.get_index(next) {
            for &[above, _] in state.moment.stacks.iter().filter(|[_, below]| Thing::Body(*below) == thing) {
                self.assert("on", &[Thing::Body(above), thing]);
            }
            next += 1;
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

/// The arguments of the operator that ends a task.
fn operands(task: Task) -> Vec<Thing> {
    match task {
        Task::Put(body, Destination::Region(region)) => vec![Thing::Body(body), Thing::Region(region)],
        Task::Put(body, Destination::Body(below)) => vec![Thing::Body(body), Thing::Body(below)],
        Task::Put(body, Destination::Pose(pose)) => vec![Thing::Body(body), Thing::Place(pose)],
        Task::Put(body, Destination::Aside) | Task::Hold(body) => vec![Thing::Body(body)],
        Task::Enter(region) | Task::Leave(region) => vec![Thing::Region(region)],
        Task::Reach(pose) => vec![Thing::Station(pose)],
        Task::Assume(posture) => vec![Thing::Posture(posture)],
        Task::Vacate(atom) => station(atom).into_iter().collect(),
        Task::Act(_) => Vec::new(),
    }
}

/// Which body goes before which. Witnesses are only samples, so a cycle among them proves nothing and is left out.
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
