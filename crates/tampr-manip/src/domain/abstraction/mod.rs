//! A state as a PDDL problem. Only the things that have come to matter are objects in it.

mod writer;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tampr_pddl::{Action, Cost, Domain, Effect, Fact, Object, Predicate, Problem, Term};

use super::State;
use crate::Scene;
use crate::scene::{Atom, Goal};
use crate::witness::{Destination, Task, World};
use writer::{Thing, Writer};

/// The built-in domain with one scene's actions added.
pub(super) struct Model {
    domain: Domain,
    /// What those actions speak of, which every problem therefore starts with.
    things: IndexSet<Thing, FxBuildHasher>,
    /// The indices of the user's first predicate and first action.
    first_fact: usize,
    first_rule: usize,
}

/// The ground task of one state, and what its operators mean.
pub(super) struct Abstraction {
    pub(super) task: tampr_pddl::Task,
    /// For each operator: a pick is `Hold`, a placement is `Put`, and a door's going is none.
    pub(super) meanings: Vec<Option<Task>>,
}

impl Model {
    pub(super) fn new(scene: &Scene) -> Self {
        let mut domain = Domain::parse(include_str!("../manipulation.pddl")).expect("the built-in domain is valid");
        let (first_fact, first_rule) = (domain.predicates.len(), domain.actions.len());
        domain
            .predicates
            .extend(scene.facts.iter().map(|name| Predicate { name: name.clone(), parameters: Vec::new() }));
        let mut model = Self { domain, things: IndexSet::default(), first_fact, first_rule };

        let mut writer = Writer::new(&model, scene);
        let set = |Fact { predicate, arguments }, value| {
            Effect::Set(
                tampr_pddl::Atom { predicate, arguments: arguments.into_iter().map(Term::Object).collect() },
                value,
            )
        };
        let action = |precondition, effect| Action {
            name: String::new(),
            parameters: Vec::new(),
            precondition,
            effect,
            cost: Cost::Number(1.0),
        };
        let mut actions = Vec::new();
        for rule in &scene.rules {
            let effects = rule.effects.iter().map(|(fact, value, condition)| {
                Effect::When(writer.formula(condition, true), Box::new(set(writer.atom(Atom::Fact(*fact)), *value)))
            });
            let mut effects: Vec<Effect> = effects.collect();
            // An action that may bring a door back makes it have to go again.
            for (door, condition) in &scene.doors {
                let literals = condition.literals();
                if rule.effects.iter().any(|&(fact, value, _)| literals.contains(&(Atom::Fact(fact), value))) {
                    effects.push(set(writer.fact("moved", &[Thing::Body(*door)]), false));
                }
            }
            let effect = Effect::And(effects);
            actions.push(action(writer.formula(&rule.precondition, true), effect));
        }
        for (door, condition) in &scene.doors {
            actions
                .push(action(writer.formula(condition, false), set(writer.fact("moved", &[Thing::Body(*door)]), true)));
        }
        model.things = writer.things;
        model.domain.constants = model.things.iter().map(|thing| model.object(thing)).collect();
        model.domain.actions.extend(actions);
        model
    }

    fn object(&self, thing: &Thing) -> Object {
        let kind = self.domain.type_named(if let Thing::Body(_) = thing { "body" } else { "region" });
        Object { name: String::new(), kind: kind.expect("the built-in domain has this type") }
    }
}

impl Abstraction {
    /// The tasks in `excluded` are left out. To exclude `Hold` is to exclude every pick of its body.
    pub(super) fn new(model: &Model, world: &World, state: &State, excluded: &[Task]) -> Self {
        Self::toward(&world.goal, model, world, state, excluded)
    }

    /// The same for a part of the goal.
    pub(super) fn toward(goal: &Goal, model: &Model, world: &World, state: &State, excluded: &[Task]) -> Self {
        let (scene, domain) = (world.scene, &model.domain);
        let mut writer = Writer::new(model, scene);
        let goal = writer.formula(goal, true);
        writer.describe(world, state, &FxHashSet::from_iter(excluded.iter().copied()));

        let Writer { things, facts, .. } = writer;
        let objects = things.iter().map(|thing| model.object(thing)).collect();
        let task = tampr_pddl::Task::ground(domain, &Problem { objects, initial: facts, goal, ..Problem::new(domain) });
        let meaning = |operator: &tampr_pddl::Operator| {
            if let Some(rule) = operator.action.checked_sub(model.first_rule) {
                return (rule < scene.rules.len()).then_some(Task::Act(rule));
            }
            let thing = |argument: usize| operator.arguments.get(argument).map(|&object| things[object]);
            Some(match (domain.actions[operator.action].name.as_str(), thing(0)?, thing(1)) {
                ("pick", Thing::Body(body), _) => Task::Hold(body),
                (_, Thing::Body(body), Some(Thing::Region(region))) => Task::Put(body, Destination::Region(region)),
                (_, Thing::Body(body), Some(Thing::Body(below))) => Task::Put(body, Destination::Body(below)),
                (_, Thing::Body(body), Some(Thing::Place(pose))) => Task::Put(body, Destination::Pose(pose)),
                (_, Thing::Body(body), _) => Task::Put(body, Destination::Aside),
                ("leave", Thing::Region(region), _) => Task::Leave(region),
                ("leave", Thing::Station(pose), _) => Task::Vacate(Atom::ToolAt { pose }),
                ("leave", Thing::Posture(posture), _) => Task::Vacate(Atom::RobotAt { posture }),
                (_, Thing::Region(region), _) => Task::Enter(region),
                (_, Thing::Station(pose) | Thing::Place(pose), _) => Task::Reach(pose),
                (_, Thing::Posture(posture), _) => Task::Assume(posture),
            })
        };
        Self { meanings: task.operators.iter().map(meaning).collect(), task }
    }
}

/// The task that gives an atom a truth value, if one task does.
pub(super) fn achiever(scene: &Scene, literal: (Atom, bool)) -> Option<Task> {
    Some(match literal {
        (Atom::In { body, region }, true) => Task::Put(body, Destination::Region(region)),
        (Atom::At { body, pose }, true) => Task::Put(body, Destination::Pose(pose)),
        (Atom::On { body, below }, true) if can_stack(scene, body, below) => Task::Put(body, Destination::Body(below)),
        (Atom::RobotIn { region }, true) => Task::Enter(region),
        (Atom::RobotIn { region }, false) => Task::Leave(region),
        (Atom::ToolAt { pose }, true) => Task::Reach(pose),
        (Atom::RobotAt { posture }, true) => Task::Assume(posture),
        (atom @ (Atom::ToolAt { .. } | Atom::RobotAt { .. }), false) => Task::Vacate(atom),
        _ => return None,
    })
}

fn can_stack(scene: &Scene, body: usize, below: usize) -> bool {
    body != below && scene.bodies[below].is_stackable
}
