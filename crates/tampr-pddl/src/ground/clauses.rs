//! A domain as Datalog clauses. They ignore deletions and whatever else cannot be joined on, so they derive every
//! fact and action that a plan could use, and maybe more.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::model::{MAX_VARIABLES, Role};
use crate::{Domain, Effect, Formula, Term};

/// A disjunction that would split a clause into more than this many is taken to hold.
const MAX_SPLITS: usize = 32;
/// So is an existential condition that would give a clause more variables than this.
const MAX_SLOTS: usize = 2 * MAX_VARIABLES;

#[derive(Default)]
pub(super) struct Program<'a> {
    pub(super) clauses: Vec<Clause<'a>>,
    /// The type of each variable of each clause.
    pub(super) kinds: Vec<usize>,
    /// The arguments of the tests. Here variables are numbered within their clause.
    pub(super) terms: Vec<Term>,
}

pub(super) struct Clause<'a> {
    pub(super) head: Head<'a>,
    /// The variables that the head needs. For the others, one binding is as good as many.
    pub(super) outputs: SmallVec<[usize; 8]>,
    pub(super) kinds: Range<usize>,
    pub(super) body: Body,
}

#[derive(Clone, Copy)]
pub(super) enum Head<'a> {
    /// An instance of this action, and what it adds outright.
    Action(usize),
    /// What the inside of a `when` or a `forall` adds outright.
    Effect(&'a Effect),
    /// A fact of this derived predicate.
    Derived(usize),
}

pub(super) type Body = SmallVec<[Test; 4]>;

/// That a fact is known, or that two terms are equal if there is no predicate; or else the opposite.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub(super) predicate: Option<u32>,
    pub(super) wanted: bool,
    terms: (u32, u32),
}

type Bodies = SmallVec<[Body; 1]>;

impl<'a> Program<'a> {
    pub(super) fn new(domain: &'a Domain, roles: &[Role], with_actions: bool) -> Self {
        let clauses = Vec::with_capacity(domain.actions.len() + domain.rules.len());
        let program = Self { clauses, kinds: Vec::with_capacity(32), terms: Vec::with_capacity(32) };
        let mut writer = Writer { program, roles, scope: SmallVec::new(), conditions: SmallVec::new(), first_kind: 0 };
        for rule in &domain.rules {
            writer.begin(&rule.parameters, &rule.body, Head::Derived(rule.predicate));
        }
        for (index, action) in domain.actions.iter().enumerate().filter(|_| with_actions) {
            writer.begin(&action.parameters, &action.precondition, Head::Action(index));
            writer.nested_effects(&action.effect);
        }
        writer.program
    }

    #[inline]
    pub(super) fn terms(&self, Test { terms: (start, end), .. }: Test) -> &[Term] {
        &self.terms[start as usize..end as usize]
    }
}

impl Clause<'_> {
    /// Whether the head has a variable that no fact binds, and that therefore takes every object.
    pub(super) fn has_free_output(&self, program: &Program) -> bool {
        let binders = || self.body.iter().filter(|test| test.wanted && test.predicate.is_some());
        let is_bound =
            |&variable: &usize| binders().any(|&test| program.terms(test).contains(&Term::Variable(variable)));
        !self.outputs.iter().all(is_bound)
    }
}

impl Effect {
    /// Visits the atoms that are added outside any `when` or `forall`.
    pub(super) fn visit_outright_additions(&self, visit: &mut impl FnMut(&crate::Atom)) {
        match self {
            Self::Set(atom, true) => visit(atom),
            Self::And(parts) => parts.iter().for_each(|part| part.visit_outright_additions(visit)),
            _ => {}
        }
    }
}

struct Writer<'a, 'roles> {
    program: Program<'a>,
    roles: &'roles [Role],
    /// The types of the parameters, and of the variables of the enclosing `forall` effects.
    scope: SmallVec<[usize; 8]>,
    /// The precondition and the enclosing `when` conditions, each with the size of the scope there.
    conditions: SmallVec<[(&'a Formula, usize); 2]>,
    first_kind: usize,
}

impl<'a> Writer<'a, '_> {
    fn begin(&mut self, parameters: &[usize], condition: &'a Formula, head: Head<'a>) {
        self.scope = SmallVec::from_slice(parameters);
        self.conditions = smallvec![(condition, parameters.len())];
        self.write(head, (0..parameters.len()).collect());
    }

    fn nested_effects(&mut self, effect: &'a Effect) {
        let (variables, conditions) = (self.scope.len(), self.conditions.len());
        let inner = match effect {
            Effect::Set(..) => return,
            Effect::And(parts) => return parts.iter().for_each(|part| self.nested_effects(part)),
            Effect::When(condition, inner) => {
                self.conditions.push((condition, variables));
                inner
            }
            Effect::Forall(kind, inner) => {
                self.scope.push(*kind);
                inner
            }
        };
        let mut outputs = None;
        inner.visit_outright_additions(&mut |atom| {
            let used = (0..self.scope.len()).filter(|&variable| atom.arguments.contains(&Term::Variable(variable)));
            outputs.get_or_insert_with(SmallVec::new).extend(used);
        });
        if let Some(outputs) = outputs {
            self.write(Head::Effect(inner), outputs);
        }
        self.nested_effects(inner);
        self.scope.truncate(variables);
        self.conditions.truncate(conditions);
    }

    fn write(&mut self, head: Head<'a>, outputs: SmallVec<[usize; 8]>) {
        self.first_kind = self.program.kinds.len();
        self.program.kinds.extend_from_slice(&self.scope);
        let mut bodies = smallvec![Body::new()];
        for (condition, variables) in self.conditions.clone() {
            self.require(condition, true, &mut (0..variables).collect(), &mut bodies);
        }
        let kinds = self.first_kind..self.program.kinds.len();
        let clause = |body| Clause { head, outputs: outputs.clone(), kinds: kinds.clone(), body };
        self.program.clauses.extend(bodies.into_iter().map(clause));
    }

    /// Narrows `bodies` towards `formula` having the value `wanted`. `slots` renumbers the variables in scope.
    fn require(&mut self, formula: &Formula, wanted: bool, slots: &mut SmallVec<[usize; 8]>, bodies: &mut Bodies) {
        match formula {
            Formula::Atom(atom) if wanted || self.roles[atom.predicate] == Role::Static => {
                self.test(Some(atom.predicate as u32), wanted, &atom.arguments, slots, bodies);
            }
            Formula::Atom(_) => {}
            Formula::Equal(left, right) => self.test(None, wanted, &[*left, *right], slots, bodies),
            Formula::Not(inner) => self.require(inner, !wanted, slots, bodies),
            Formula::And(parts) | Formula::Or(parts) if formula.needs_all(wanted) => {
                parts.iter().for_each(|part| self.require(part, wanted, slots, bodies));
            }
            Formula::And(parts) | Formula::Or(parts) => {
                let mut options = Bodies::new();
                for part in parts {
                    let mut own = smallvec![Body::new()];
                    self.require(part, wanted, slots, &mut own);
                    options.extend(own);
                }
                if options.len() * bodies.len() <= MAX_SPLITS && !options.iter().any(Body::is_empty) {
                    let pairs = bodies.iter().flat_map(|body| options.iter().map(move |option| (body, option)));
                    *bodies = pairs.map(|(body, option)| body.iter().chain(option).copied().collect()).collect();
                }
            }
            Formula::Forall(kind, inner) | Formula::Exists(kind, inner) => {
                let slot = self.program.kinds.len() - self.first_kind;
                if !formula.needs_all(wanted) && slot < MAX_SLOTS {
                    self.program.kinds.push(*kind);
                    slots.push(slot);
                    self.require(inner, wanted, slots, bodies);
                    slots.pop();
                }
            }
        }
    }

    fn test(&mut self, predicate: Option<u32>, wanted: bool, terms: &[Term], slots: &[usize], bodies: &mut Bodies) {
        let start = self.program.terms.len() as u32;
        self.program.terms.extend(terms.iter().map(|&term| match term {
            Term::Variable(variable) => Term::Variable(slots[variable]),
            object => object,
        }));
        let test = Test { predicate, wanted, terms: (start, self.program.terms.len() as u32) };
        bodies.iter_mut().for_each(|body| body.push(test));
    }
}
