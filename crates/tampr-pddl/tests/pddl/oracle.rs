//! Random problems, and their meaning worked out in the plainest way.

use std::collections::{BTreeMap, BTreeSet};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use tampr_pddl::{Action, Atom, Cost, Domain, Effect, Fact, Formula, Problem, Rule, Term};

/// Predicates are static, then changed by actions, then derived in the order of their strata.
const ARITIES: [usize; 9] = [1, 2, 0, 1, 1, 2, 1, 2, 1];
const FIRST_FLUENT: usize = 2;
const FIRST_DERIVED: usize = 6;

pub type Facts = BTreeSet<(usize, Vec<usize>)>;

pub struct Case {
    pub domain: Domain,
    pub problem: Problem,
}

impl Case {
    /// With more than a few objects, quantifiers are grounded through the index of facts.
    pub fn random(seed: u64, objects: usize) -> Self {
        let mut domain = Domain::default();
        let wide = domain.add_type("wide", Domain::OBJECT);
        domain.add_type("narrow", wide);
        for (index, arity) in ARITIES.into_iter().enumerate() {
            domain.add_predicate(&format!("p{index}"), &vec![Domain::OBJECT; arity]);
        }
        let penalty = domain.add_function("penalty", &[Domain::OBJECT]);
        let mut dice = Dice(Xoshiro256PlusPlus::seed_from_u64(seed));
        for predicate in (FIRST_DERIVED..ARITIES.len()).flat_map(|predicate| [predicate; 2]) {
            let parameters = dice.kinds(ARITIES[predicate]);
            let body = dice.formula(2, parameters.len(), [predicate, predicate + 1]);
            domain.rules.push(Rule { predicate, parameters, body });
        }
        for index in 0..4 {
            let arity = 1 + dice.below(2);
            let cost = match dice.below(3) {
                0 => Cost::Function(Atom::new(penalty, &[Term::Variable(0)])),
                _ => Cost::Number(dice.below(4) as f64 / 2.0),
            };
            let (parameters, precondition) = (dice.kinds(arity), dice.formula(2, arity, [ARITIES.len(); 2]));
            let effect = Effect::And((0..3).map(|_| dice.effect(2, arity)).collect());
            domain.actions.push(Action { name: format!("a{index}"), parameters, precondition, effect, cost });
        }

        let mut problem = Problem::new(&domain);
        for (index, kind) in dice.kinds(objects).into_iter().enumerate() {
            problem.add_object(&format!("o{index}"), kind);
            problem.values.extend((dice.below(8) > 0).then(|| (Fact::new(penalty, &[index]), dice.below(5) as f64)));
        }
        problem.goal = Formula::And((0..3).map(|_| dice.formula(1, 0, [ARITIES.len(); 2])).collect());
        problem.uses_costs = dice.below(3) > 0;
        let mut case = Self { domain, problem };
        for (predicate, arity) in ARITIES.into_iter().enumerate().take(FIRST_DERIVED) {
            let tuples = case.tuples(&vec![Domain::OBJECT; arity]).into_iter().filter(|_| dice.below(objects) == 0);
            case.problem.initial.extend(tuples.map(|tuple| Fact::new(predicate, &tuple)));
        }
        if dice.below(4) > 0 {
            case.problem.goal = case.end_of_a_walk(&mut dice);
        }
        case
    }

    /// What a random walk changes. Such a goal can be reached, and mostly takes several steps.
    fn end_of_a_walk(&self, dice: &mut Dice) -> Formula {
        let (start, steps) = (self.initial(), self.steps());
        let picks = (0..40).filter_map(|_| steps.get(dice.below(steps.len().max(1))));
        let end = picks.fold(start.clone(), |facts, step| self.apply(&facts, step).map_or(facts, |(next, _)| next));
        let literals = end.symmetric_difference(&start).map(|fact @ (predicate, arguments)| {
            let atom = Formula::from(Fact::new(*predicate, arguments));
            if end.contains(fact) { atom } else { atom.negated() }
        });
        Formula::And(literals.collect())
    }

    pub fn initial(&self) -> Facts {
        self.derived(self.problem.initial.iter().map(|fact| (fact.predicate, fact.arguments.to_vec())).collect())
    }

    /// Every action with every choice of arguments.
    pub fn steps(&self) -> Vec<(usize, Vec<usize>)> {
        let actions = self.domain.actions.iter().enumerate();
        actions
            .flat_map(|(index, it)| self.tuples(&it.parameters).into_iter().map(move |tuple| (index, tuple)))
            .collect()
    }

    /// The next state and the step's cost, if the step applies.
    pub fn apply(&self, facts: &Facts, (action, arguments): &(usize, Vec<usize>)) -> Option<(Facts, f64)> {
        let action = &self.domain.actions[*action];
        let cost = match &action.cost {
            _ if !self.problem.uses_costs => 1.0,
            Cost::Number(number) => *number,
            _ => *self.problem.values.get(&Fact::new(0, &arguments[..1]))?,
        };
        self.holds(&action.precondition, facts, arguments).then(|| {
            let mut changes = [Facts::new(), Facts::new()];
            self.collect(&action.effect, facts, arguments, &mut changes);
            let kept = facts.difference(&changes[0]).filter(|(predicate, _)| *predicate < FIRST_DERIVED);
            (self.derived(kept.chain(&changes[1]).cloned().collect()), cost)
        })
    }

    pub fn is_goal(&self, facts: &Facts) -> bool {
        self.holds(&self.problem.goal, facts, &[])
    }

    /// The cost of a cheapest plan if there is one, unless finding out takes more than `limit` states.
    pub fn cheapest(&self, limit: usize) -> Option<Option<f64>> {
        let (steps, mut closed) = (self.steps(), BTreeSet::new());
        let mut open = BTreeMap::from([((0, self.initial()), ())]);
        while let Some(((halves, facts), ())) = open.pop_first() {
            if self.is_goal(&facts) {
                return Some(Some(f64::from(halves) / 2.0));
            } else if closed.len() > limit {
                return None;
            } else if closed.insert(facts.clone()) {
                let successors = steps.iter().filter_map(|step| self.apply(&facts, step));
                open.extend(successors.map(|(next, cost)| ((halves + (2.0 * cost) as u32, next), ())));
            }
        }
        Some(None)
    }

    fn derived(&self, mut facts: Facts) -> Facts {
        for rules in self.domain.rules.chunks(2) {
            let mut known = usize::MAX;
            while std::mem::replace(&mut known, facts.len()) != facts.len() {
                for rule in rules {
                    for tuple in self.tuples(&rule.parameters) {
                        facts.extend(self.holds(&rule.body, &facts, &tuple).then_some((rule.predicate, tuple)));
                    }
                }
            }
        }
        facts
    }

    fn holds(&self, formula: &Formula, facts: &Facts, bound: &[usize]) -> bool {
        match formula {
            Formula::Atom(atom) => facts.contains(&(atom.predicate, objects(&atom.arguments, bound))),
            Formula::Equal(left, right) => objects(&[*left], bound) == objects(&[*right], bound),
            Formula::Not(inner) => !self.holds(inner, facts, bound),
            Formula::And(parts) => parts.iter().all(|part| self.holds(part, facts, bound)),
            Formula::Or(parts) => parts.iter().any(|part| self.holds(part, facts, bound)),
            Formula::Forall(kind, inner) => self.longer(bound, *kind).all(|bound| self.holds(inner, facts, &bound)),
            Formula::Exists(kind, inner) => self.longer(bound, *kind).any(|bound| self.holds(inner, facts, &bound)),
        }
    }

    fn collect(&self, effect: &Effect, facts: &Facts, bound: &[usize], changes: &mut [Facts; 2]) {
        match effect {
            Effect::Set(atom, value) => {
                _ = changes[usize::from(*value)].insert((atom.predicate, objects(&atom.arguments, bound)))
            }
            Effect::And(parts) => parts.iter().for_each(|part| self.collect(part, facts, bound, changes)),
            Effect::When(condition, _) if !self.holds(condition, facts, bound) => {}
            Effect::When(_, inner) => self.collect(inner, facts, bound, changes),
            Effect::Forall(kind, inner) => {
                self.longer(bound, *kind).for_each(|bound| self.collect(inner, facts, &bound, changes))
            }
        }
    }

    /// `tuple` with each object of a type after it. The types form a chain, so their numbers order them.
    fn longer(&self, tuple: &[usize], kind: usize) -> impl Iterator<Item = Vec<usize>> {
        let members = self.problem.objects.iter().enumerate().filter(move |(_, object)| object.kind >= kind);
        members.map(move |(object, _)| [tuple, &[object]].concat())
    }

    fn tuples(&self, kinds: &[usize]) -> Vec<Vec<usize>> {
        kinds
            .iter()
            .fold(vec![vec![]], |tuples, &kind| tuples.iter().flat_map(|tuple| self.longer(tuple, kind)).collect())
    }
}

fn objects(terms: &[Term], bound: &[usize]) -> Vec<usize> {
    let object = |term: &Term| match *term {
        Term::Variable(variable) => bound[variable],
        Term::Object(object) => object,
    };
    terms.iter().map(object).collect()
}

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    fn kinds(&mut self, count: usize) -> Vec<usize> {
        (0..count).map(|_| [0, 0, 1, 2][self.below(4)]).collect()
    }

    fn term(&mut self, variables: usize) -> Term {
        if variables == 0 || self.below(6) == 0 {
            Term::Object(self.below(2))
        } else {
            Term::Variable(self.below(variables))
        }
    }

    fn atom(&mut self, predicates: std::ops::Range<usize>, variables: usize) -> Atom {
        let predicate = self.0.random_range(predicates);
        Atom { predicate, arguments: (0..ARITIES[predicate]).map(|_| self.term(variables)).collect() }
    }

    /// Only predicates below the first limit occur negated, and only those below the second occur at all.
    fn formula(&mut self, depth: usize, variables: usize, [negated, plain]: [usize; 2]) -> Formula {
        let inner = |dice: &mut Self, added| dice.formula(depth - 1, variables + added, [negated, plain]);
        match self.below(if depth == 0 { 5 } else { 13 }) {
            0..=2 => Formula::Atom(self.atom(0..plain, variables)),
            3 => Formula::Atom(self.atom(0..negated, variables)).negated(),
            4 if variables > 0 => Formula::Equal(self.term(variables), self.term(variables)),
            4 => Formula::Atom(self.atom(FIRST_FLUENT..FIRST_DERIVED, variables)),
            5 | 6 => Formula::And(vec![inner(self, 0), inner(self, 0)]),
            7 | 8 => Formula::Or(vec![inner(self, 0), inner(self, 0)]),
            9 => Formula::Forall(self.below(3), Box::new(inner(self, 1))),
            10 | 11 => Formula::Exists(self.below(3), Box::new(inner(self, 1))),
            _ => self.formula(depth, variables, [negated; 2]).negated(),
        }
    }

    fn effect(&mut self, depth: usize, variables: usize) -> Effect {
        match self.below(if depth == 0 { 5 } else { 8 }) {
            choice @ 0..=4 => Effect::Set(self.atom(FIRST_FLUENT..FIRST_DERIVED, variables), choice < 3),
            5 | 6 => Effect::When(
                self.formula(1, variables, [ARITIES.len(); 2]),
                Box::new(self.effect(depth - 1, variables)),
            ),
            _ => Effect::Forall(self.below(3), Box::new(self.effect(depth - 1, variables + 1))),
        }
    }
}
