//! Writes operators, their requirements and a goal as a ground task of the classical planner.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tampr_actions::Aim;
use tampr_pddl::{Condition, Conjunction, Task, TaskBuilder};
use tampr_plan::WorldState;
use tampr_scene::{Atom, Formula, Scene};

use super::Entry;
use super::conditions::{Conditions, Requirement};

/// One atom of the task.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fluent {
    Atom(Atom),
    /// That an atom about the robot is known to be false. After a pick the robot may be anywhere, which is no way to
    /// leave a place.
    Away(Atom),
    Moved(usize),
}

pub(super) type Fluents = IndexMap<Fluent, Condition, FxBuildHasher>;

pub(super) struct Encoder<'a> {
    scene: &'a Scene,
    state: &'a WorldState,
    builder: TaskBuilder,
    /// Only what some condition asks about is an atom of the task.
    fluents: Fluents,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(scene: &'a Scene, state: &'a WorldState) -> Self {
        Self { scene, state, builder: TaskBuilder::default(), fluents: IndexMap::default() }
    }

    /// The task, with one operator for each entry, and its atoms.
    pub(super) fn encode(mut self, goal: &Formula, entries: &[Rc<Entry>], conditions: &Conditions) -> (Task, Fluents) {
        let required = Vec::from_iter(goal.required().filter(|&atom| Aim::Make(atom, true).is_delivery()));
        let mut required_of: FxHashMap<Option<usize>, Vec<Atom>> = FxHashMap::default();
        required.into_iter().for_each(|atom| required_of.entry(atom.subject()).or_default().push(atom));
        let goal = self.conjunction(goal, true);
        let stacked = entries.iter().flat_map(|entry| &entry.operator.effects).filter_map(|effect| match effect.atom {
            Atom::RestsOn { body, below } => Some([body, below]),
            _ => None,
        });
        let mut burdens: FxHashMap<usize, Vec<Atom>> = FxHashMap::default();
        let is_burden = |&[_, below]: &[usize; 2]| conditions.heeds_burdens && !self.scene.bodies[below].is_container;
        for [body, below] in self.state.supports.iter().copied().chain(stacked).filter(is_burden) {
            burdens.entry(below).or_default().push(Atom::RestsOn { body, below });
        }

        let mut needs = Vec::with_capacity(entries.len());
        for Entry { ground, operator, .. } in entries.iter().map(Rc::as_ref) {
            let mut precondition = self.conjunction(&operator.precondition, true);
            let burdens = operator.lifts.and_then(|body| burdens.get(&body)).into_iter().flatten();
            precondition.extend(burdens.map(|&atom| !self.fluent(Fluent::Atom(atom))));
            for requirement in conditions.requirements.get(ground).into_iter().flatten() {
                self.add_requirement(requirement, &mut precondition);
            }
            let triggers: Vec<Conjunction> =
                operator.effects.iter().map(|it| self.conjunction(&it.condition, true)).collect();
            needs.push((precondition, triggers));
        }

        let (places, stations) = self.undone_by_moving();
        for (Entry { ground, operator, .. }, (precondition, triggers)) in entries.iter().map(Rc::as_ref).zip(needs) {
            let known = |fluent: Fluent| self.fluents.get(&fluent).copied();
            let (mut effects, mut conditional) = (Conjunction::new(), Vec::new());
            for (effect, trigger) in operator.effects.iter().zip(triggers) {
                let set = [(Fluent::Atom(effect.atom), effect.value), (Fluent::Away(effect.atom), !effect.value)];
                let set =
                    set.into_iter().filter_map(|(fluent, value)| known(fluent).map(|it| if value { it } else { !it }));
                match trigger.is_empty() {
                    true => effects.extend(set),
                    false => conditional.extend(set.map(|effect| (trigger.clone(), effect))),
                }
            }
            if let Some(body) = operator.lifts {
                effects.extend(
                    places.get(&body).into_iter().flatten().map(|&place| !place).chain(known(Fluent::Moved(body))),
                );
            }
            effects.extend(stations.iter().filter(|_| operator.moves_robot).map(|&station| !station));
            // If the goal wants a body in several places at once, one placement has to meet them all.
            let together = required_of.get(&ground.aim.body()).filter(|_| !conditions.heeds_burdens);
            let together = together.filter(|atoms| atoms.iter().max() == ground.aim.delivered().as_ref());
            effects.extend(together.into_iter().flatten().filter_map(|&atom| known(Fluent::Atom(atom))));
            self.builder.operator(precondition, effects, conditional);
        }
        (self.builder.build(goal), self.fluents)
    }

    /// The atoms that say where each body is, and those that say where the robot is.
    fn undone_by_moving(&self) -> (FxHashMap<usize, Vec<Condition>>, Vec<Condition>) {
        let (mut places, mut stations) = (FxHashMap::<usize, Vec<Condition>>::default(), Vec::new());
        for (fluent, &condition) in &self.fluents {
            match *fluent {
                Fluent::Atom(
                    Atom::In { body, .. } | Atom::On { body, .. } | Atom::At { body, .. } | Atom::RestsOn { body, .. },
                ) => {
                    places.entry(body).or_default().push(condition);
                }
                Fluent::Atom(atom) if atom.is_about_robot() || atom.is_about_load() => stations.push(condition),
                _ => {}
            }
        }
        (places, stations)
    }

    fn add_requirement(&mut self, requirement: &Requirement, precondition: &mut Conjunction) {
        match requirement {
            Requirement::Holds(formula) => precondition.extend(self.conjunction(formula, true)),
            Requirement::HoldsUntilMoved(formula, body) => {
                let alternatives =
                    [self.conjunction(formula, true), [self.fluent(Fluent::Moved(*body))].into_iter().collect()];
                precondition.push(self.builder.any_of(alternatives));
            }
        }
    }

    /// The conditions that together say that a formula has the value `wanted`.
    fn conjunction(&mut self, formula: &Formula, wanted: bool) -> Conjunction {
        let only = match formula {
            &Formula::Atom(atom) if wanted => self.fluent(Fluent::Atom(atom)),
            &Formula::Atom(atom) if atom.is_about_robot() => self.fluent(Fluent::Away(atom)),
            &Formula::Atom(atom) => !self.fluent(Fluent::Atom(atom)),
            Formula::Not(inner) => return self.conjunction(inner, !wanted),
            Formula::And(parts) | Formula::Or(parts) => {
                let each = parts.iter().map(|part| self.conjunction(part, wanted));
                if matches!(formula, Formula::And(_)) == wanted {
                    return each.flatten().collect();
                }
                let alternatives: Vec<Conjunction> = each.collect();
                self.builder.any_of(alternatives)
            }
        };
        [only].into_iter().collect()
    }

    fn fluent(&mut self, fluent: Fluent) -> Condition {
        *self.fluents.entry(fluent).or_insert_with(|| {
            self.builder.atom(match fluent {
                Fluent::Atom(atom) => self.state.holds(self.scene, atom),
                Fluent::Away(atom) => !self.state.holds(self.scene, atom),
                Fluent::Moved(_) => false,
            })
        })
    }
}
