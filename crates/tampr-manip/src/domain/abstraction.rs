//! A state as a PDDL problem. Only the bodies and regions that have come to matter are objects in it.

use petgraph::{algo::has_path_connecting, graphmap::DiGraphMap};
use tampr_pddl::{Domain, Fact, Formula, Object, Problem};

use super::State;
use crate::scene::{Atom, Goal};
use crate::witness::{Destination, Task, World};

pub(super) fn domain() -> Domain {
    Domain::parse(include_str!("manipulation.pddl")).expect("the built-in domain is valid")
}

/// The ground task of one state, and what its operators mean.
pub(super) struct Abstraction {
    pub(super) task: tampr_pddl::Task,
    /// For each operator: a pick is `Hold`, and a placement is `Put`.
    pub(super) meanings: Vec<Task>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Thing {
    Body(usize),
    Region(usize),
}

struct Writer<'a> {
    domain: &'a Domain,
    things: Vec<Thing>,
    facts: Vec<Fact>,
}

impl Abstraction {
    /// The tasks in `excluded` are left out.
    pub(super) fn new(domain: &Domain, world: &World, state: &State, excluded: &[Task]) -> Self {
        let mut writer = Writer { domain, things: Vec::new(), facts: Vec::new() };
        let goal = writer.formula(world, &world.scene.goal);
        writer.goal_facts(world, state, excluded);
        let held = state.moment.held_body();
        writer.assert(if held.is_some() { "holding" } else { "hand-empty" }, held.map(Thing::Body).as_slice());
        let mut waits = Precedence::default();
        state.moment.stacks.iter().for_each(|&[above, below]| _ = waits.add(above, below));
        writer.obstructions(state, &mut waits);
        writer.orders(state);
        writer.stacks(state);

        let Writer { things, facts, .. } = writer;
        let object = |thing: &Thing| {
            let (kind, name) = match *thing {
                Thing::Body(body) => ("body", &world.scene.bodies[body].name),
                Thing::Region(region) => ("region", &world.scene.regions[region].name),
            };
            Object { name: name.clone(), kind: domain.type_named(kind).expect("the built-in domain has this type") }
        };
        let task = tampr_pddl::Task::ground(
            domain,
            &Problem { objects: things.iter().map(object).collect(), initial: facts, goal },
        );
        let meaning = |operator: &tampr_pddl::Operator| {
            let index = |argument: usize| match things[operator.arguments[argument]] {
                Thing::Body(index) | Thing::Region(index) => index,
            };
            match domain.actions[operator.action].name.as_str() {
                "pick" => Task::Hold(index(0)),
                "place" => Task::Put(index(0), Destination::Region(index(1))),
                "stack" => Task::Put(index(0), Destination::Body(index(1))),
                "park" => Task::Put(index(0), Destination::Aside),
                "enter" => Task::Enter(index(0)),
                _ => Task::Leave(index(0)),
            }
        };
        Self { meanings: task.operators.iter().map(meaning).collect(), task }
    }
}

impl Writer<'_> {
    fn fact(&mut self, predicate: &str, things: &[Thing]) -> Fact {
        let mut object = |thing: &Thing| {
            self.things.iter().position(|known| known == thing).unwrap_or_else(|| {
                self.things.push(*thing);
                self.things.len() - 1
            })
        };
        let arguments = things.iter().map(&mut object).collect();
        Fact {
            predicate: self.domain.predicate_named(predicate).expect("the built-in domain has this predicate"),
            arguments,
        }
    }

    fn assert(&mut self, predicate: &str, things: &[Thing]) {
        let fact = self.fact(predicate, things);
        self.facts.push(fact);
    }

    fn atom(&mut self, atom: Atom) -> Fact {
        match atom {
            Atom::In { body, region } => self.fact("in", &[Thing::Body(body), Thing::Region(region)]),
            Atom::On { body, below } => self.fact("on", &[Thing::Body(body), Thing::Body(below)]),
            Atom::Holding { body } => self.fact("holding", &[Thing::Body(body)]),
            Atom::RobotIn { region } => self.fact("robot-in", &[Thing::Region(region)]),
        }
    }

    fn formula(&mut self, world: &World, goal: &Goal) -> Formula {
        match goal {
            // The domain's `on` also covers bodies that start on one that is not stackable.
            Goal::Atom(Atom::On { body, below }) if body == below || !world.scene.bodies[*below].is_stackable => {
                Formula::Or(Vec::new())
            }
            Goal::Atom(atom) => self.atom(*atom).into(),
            Goal::Not(inner) => Formula::Not(Box::new(self.formula(world, inner))),
            Goal::And(parts) => Formula::And(parts.iter().map(|part| self.formula(world, part)).collect()),
            Goal::Or(parts) => Formula::Or(parts.iter().map(|part| self.formula(world, part)).collect()),
        }
    }

    /// Which of the goal's atoms hold, and which tasks would help.
    fn goal_facts(&mut self, world: &World, state: &State, excluded: &[Task]) {
        let snapshot = state.moment.snapshot(world.scene);
        for &(atom, wanted) in &world.literals {
            if snapshot.holds(atom) {
                let fact = self.atom(atom);
                self.facts.push(fact);
            }
            let (task, predicate) = match (atom, wanted) {
                (Atom::In { body, region }, true) => (Task::Put(body, Destination::Region(region)), "may-put"),
                (Atom::On { body, below }, true) if body != below && world.scene.bodies[below].is_stackable => {
                    (Task::Put(body, Destination::Body(below)), "may-put")
                }
                (Atom::RobotIn { region }, true) => (Task::Enter(region), "may-enter"),
                (Atom::RobotIn { region }, false) => (Task::Leave(region), "may-leave"),
                _ => continue,
            };
            if !excluded.contains(&task) {
                self.assert(predicate, &operands(task));
            }
        }
    }

    fn obstructions(&mut self, state: &State, waits: &mut Precedence) {
        // What a failed attempt found out comes first, in case the rest contradicts it.
        let (deliveries, others): (Vec<_>, Vec<_>) =
            state.witnesses.iter().partition(|witness| witness.task.is_delivery());
        for witness in others.into_iter().chain(deliveries) {
            let predicate = match witness.task {
                Task::Put(_, Destination::Aside) => Some("blocks-park"),
                Task::Put(..) => Some("blocks-put"),
                Task::Enter(_) | Task::Leave(_) => Some("blocks-way"),
                Task::Hold(_) => None,
            };
            for (blocker, predicate) in witness.blockers().zip(predicate.into_iter().cycle()) {
                self.assert(predicate, &[&[Thing::Body(blocker)], &operands(witness.task)[..]].concat());
            }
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

    fn orders(&mut self, state: &State) {
        let mut deliveries = Precedence::default();
        for order in state.orders.iter().filter(|order| state.expects(order.earlier)) {
            let Some((earlier, later)) = order.earlier.body().zip(order.later.body()) else { continue };
            let predicate =
                if order.blocks_delivery && deliveries.add(earlier, later) { "shuts-out" } else { "shuts-in" };
            self.assert(predicate, &[&operands(order.later)[..], &[Thing::Body(earlier)]].concat());
        }
    }

    /// What rests on the bodies that matter, which then matters too.
    fn stacks(&mut self, state: &State) {
        let mut next = 0;
        while let Some(&thing) = self.things.get(next) {
            for &[above, _] in state.moment.stacks.iter().filter(|[_, below]| Thing::Body(*below) == thing) {
                self.assert("on", &[Thing::Body(above), thing]);
            }
            next += 1;
        }
    }
}

/// The arguments of the operator that ends a task.
fn operands(task: Task) -> Vec<Thing> {
    match task {
        Task::Put(body, Destination::Region(region)) => vec![Thing::Body(body), Thing::Region(region)],
        Task::Put(body, Destination::Body(below)) => vec![Thing::Body(body), Thing::Body(below)],
        Task::Put(body, Destination::Aside) | Task::Hold(body) => vec![Thing::Body(body)],
        Task::Enter(region) | Task::Leave(region) => vec![Thing::Region(region)],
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
