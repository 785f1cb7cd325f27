//! Binds variables to objects. Facts that no action changes are decided here, and so are facts that nothing adds.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::task::{Condition, Literal};
use crate::{Action, Atom, Domain, Effect, Fact, Formula, Operator, Problem, State, Task, Term};

impl Task {
    /// Grounds `problem`, which must have been made for `domain`.
    pub fn ground(domain: &Domain, problem: &Problem) -> Self {
        let mut grounder = Grounder::new(domain, problem);
        let initially_true = grounder.facts.len();

        let mut instances = Vec::new();
        for (index, action) in domain.actions.iter().enumerate() {
            grounder.enumerate(action, &mut Vec::new(), &mut |arguments| instances.push((index, arguments.to_vec())));
        }
        let mut added = Vec::new();
        for (action, arguments) in &mut instances {
            grounder.additions(&domain.actions[*action].effect, arguments, &mut added);
        }
        added.into_iter().for_each(|fact| grounder.number(fact));

        let mut initial = FixedBitSet::with_capacity(grounder.facts.len());
        initial.insert_range(..initially_true);
        Self {
            initial: State(initial),
            operators: instances.into_iter().filter_map(|instance| grounder.operator(domain, instance)).collect(),
            goal: grounder.condition(&problem.goal, true, &mut Vec::new()),
        }
    }
}

struct Grounder<'a> {
    objects_by_type: Vec<Vec<usize>>,
    is_fluent: Vec<bool>,
    static_facts: FxHashSet<&'a Fact>,
    facts: FxHashMap<Fact, usize>,
}

impl<'a> Grounder<'a> {
    fn new(domain: &Domain, problem: &'a Problem) -> Self {
        let types = 0..domain.types.node_count();
        let members = |kind| {
            let is_member: Vec<bool> = types.clone().map(|own| domain.is_subtype(own, kind)).collect();
            (0..problem.objects.len()).filter(|&object| is_member[problem.objects[object].kind]).collect()
        };
        let mut grounder = Self {
            objects_by_type: types.clone().map(members).collect(),
            is_fluent: vec![false; domain.predicates.len()],
            static_facts: FxHashSet::default(),
            facts: FxHashMap::default(),
        };
        domain.actions.iter().for_each(|action| grounder.mark_fluents(&action.effect));
        for fact in &problem.initial {
            if grounder.is_fluent[fact.predicate] {
                grounder.number(fact.clone());
            } else {
                grounder.static_facts.insert(fact);
            }
        }
        grounder
    }

    fn mark_fluents(&mut self, effect: &Effect) {
        match effect {
            Effect::Set(atom, _) => self.is_fluent[atom.predicate] = true,
            Effect::And(parts) => parts.iter().for_each(|part| self.mark_fluents(part)),
            Effect::When(_, inner) | Effect::Forall(_, inner) => self.mark_fluents(inner),
        }
    }

    fn number(&mut self, fact: Fact) {
        let next = self.facts.len();
        self.facts.entry(fact).or_insert(next);
    }

    /// Visits the bindings of the action's parameters, abandoning a prefix as soon as a static fact refutes it.
    fn enumerate(&self, action: &Action, bindings: &mut Vec<usize>, visit: &mut impl FnMut(&[usize])) {
        if self.refutes(&action.precondition, bindings) {
            return;
        }
        match action.parameters.get(bindings.len()) {
            Some(&kind) => self.each(kind, bindings, |bindings| self.enumerate(action, bindings, visit)).collect(),
            None => visit(bindings),
        }
    }

    fn refutes(&self, formula: &Formula, bindings: &[usize]) -> bool {
        let is_bound = |term: &Term| !matches!(*term, Term::Variable(variable) if variable >= bindings.len());
        match formula {
            Formula::And(parts) => parts.iter().any(|part| self.refutes(part, bindings)),
            Formula::Atom(atom) if !self.is_fluent[atom.predicate] && atom.arguments.iter().all(is_bound) => {
                !self.static_facts.contains(&atom.bind(bindings))
            }
            _ => false,
        }
    }

    /// `visit`'s results with one more variable bound to each object of a type.
    fn each<T>(
        &self,
        kind: usize,
        bindings: &mut Vec<usize>,
        mut visit: impl FnMut(&mut Vec<usize>) -> T,
    ) -> impl Iterator<Item = T> {
        self.objects_by_type[kind].iter().map(move |&object| {
            bindings.push(object);
            let result = visit(bindings);
            bindings.pop();
            result
        })
    }

    fn additions(&self, effect: &Effect, bindings: &mut Vec<usize>, added: &mut Vec<Fact>) {
        match effect {
            Effect::Set(atom, true) => added.push(atom.bind(bindings)),
            Effect::Set(_, false) => {}
            Effect::And(parts) => parts.iter().for_each(|part| self.additions(part, bindings, added)),
            Effect::When(_, inner) => self.additions(inner, bindings, added),
            Effect::Forall(kind, inner) => {
                self.each(*kind, bindings, |bindings| self.additions(inner, bindings, added)).collect()
            }
        }
    }

    fn operator(&self, domain: &Domain, (action, mut arguments): (usize, Vec<usize>)) -> Option<Operator> {
        let precondition = self.condition(&domain.actions[action].precondition, true, &mut arguments);
        if matches!(precondition, Condition::Constant(false)) {
            return None;
        }
        let mut effects = Vec::new();
        self.effects(&domain.actions[action].effect, &Condition::Constant(true), &mut arguments, &mut effects);
        Some(Operator { action, arguments, precondition, effects })
    }

    /// The condition that `formula` has the truth value `wanted`.
    fn condition(&self, formula: &Formula, wanted: bool, bindings: &mut Vec<usize>) -> Condition {
        let all = matches!(formula, Formula::And(_) | Formula::Forall(..)) == wanted;
        match formula {
            Formula::Atom(atom) => self.literal(atom, wanted, bindings),
            Formula::Equal(left, right) => Condition::Constant((left.bind(bindings) == right.bind(bindings)) == wanted),
            Formula::Not(inner) => self.condition(inner, !wanted, bindings),
            Formula::And(parts) | Formula::Or(parts) => {
                Condition::junction(all, parts.iter().map(|part| self.condition(part, wanted, bindings)))
            }
            Formula::Forall(kind, inner) | Formula::Exists(kind, inner) => {
                Condition::junction(all, self.each(*kind, bindings, |bindings| self.condition(inner, wanted, bindings)))
            }
        }
    }

    fn literal(&self, atom: &Atom, wanted: bool, bindings: &[usize]) -> Condition {
        let fact = atom.bind(bindings);
        if !self.is_fluent[atom.predicate] {
            return Condition::Constant(self.static_facts.contains(&fact) == wanted);
        }
        let number = self.facts.get(&fact);
        number.map_or(Condition::Constant(!wanted), |&number| Condition::Literal(Literal::new(number, wanted)))
    }

    fn effects(
        &self,
        effect: &Effect,
        condition: &Condition,
        bindings: &mut Vec<usize>,
        effects: &mut Vec<(Condition, Literal)>,
    ) {
        match effect {
            _ if matches!(condition, Condition::Constant(false)) => {}
            Effect::Set(atom, value) => {
                if let Condition::Literal(literal) = self.literal(atom, *value, bindings) {
                    effects.push((condition.clone(), literal));
                }
            }
            Effect::And(parts) => parts.iter().for_each(|part| self.effects(part, condition, bindings, effects)),
            Effect::When(formula, inner) => {
                let both = Condition::junction(true, [condition.clone(), self.condition(formula, true, bindings)]);
                self.effects(inner, &both, bindings, effects);
            }
            Effect::Forall(kind, inner) => {
                self.each(*kind, bindings, |bindings| self.effects(inner, condition, bindings, effects)).collect()
            }
        }
    }
}
