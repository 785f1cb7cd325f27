//! Domains and problems before grounding. Types, predicates, functions and objects are indices into their lists.

mod check;
mod formula;
mod types;

use std::collections::HashMap;

pub(crate) use check::MAX_VARIABLES;
pub use formula::{Atom, Cost, Effect, Fact, Formula, Term};
pub(crate) use types::Types;

/// The types, predicates and actions that a family of problems shares. The default has only the type `object`.
#[derive(Clone, Debug, Default)]
pub struct Domain {
    pub(crate) types: Types,
    /// The objects that every problem starts with.
    pub constants: Vec<Object>,
    /// The declared predicates.
    pub predicates: Vec<Predicate>,
    /// The numeric functions that costs may use. No action changes them.
    pub functions: Vec<Predicate>,
    /// The rules that define the derived predicates.
    pub rules: Vec<Rule>,
    /// The action schemas.
    pub actions: Vec<Action>,
}

impl Domain {
    /// The type that every object has.
    pub const OBJECT: usize = 0;

    /// Declares a type, or gives one that is declared already a further parent.
    ///
    /// # Panics
    /// If `parent` is not a type of this domain.
    pub fn add_type(&mut self, name: &str, parent: usize) -> usize {
        let kind = self.types.declare(name);
        self.types.include(kind, parent);
        kind
    }

    /// Declares a predicate over objects of these types.
    pub fn add_predicate(&mut self, name: &str, parameters: &[usize]) -> usize {
        append(&mut self.predicates, Predicate { name: name.to_owned(), parameters: parameters.to_vec() })
    }

    /// Declares a numeric function of objects of these types.
    pub fn add_function(&mut self, name: &str, parameters: &[usize]) -> usize {
        append(&mut self.functions, Predicate { name: name.to_owned(), parameters: parameters.to_vec() })
    }

    /// The type with this lower-case name.
    pub fn type_named(&self, name: &str) -> Option<usize> {
        self.types.named(name)
    }

    /// The predicate with this lower-case name.
    pub fn predicate_named(&self, name: &str) -> Option<usize> {
        self.predicates.iter().position(|predicate| predicate.name == name)
    }

    /// Whether every object of type `kind` is also an `ancestor`.
    pub fn is_subtype(&self, kind: usize, ancestor: usize) -> bool {
        self.types.is_subtype(kind, ancestor)
    }

    /// For each predicate, what decides its facts.
    pub fn roles(&self) -> Vec<Role> {
        let mut roles = vec![Role::Static; self.predicates.len()];
        for action in &self.actions {
            action.effect.visit_changes(&mut |atom| roles[atom.predicate] = Role::Fluent);
        }
        self.rules.iter().for_each(|rule| roles[rule.predicate] = Role::Derived);
        roles
    }
}

/// Whether a predicate's facts are decided by the initial state alone, by actions too, or by rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing changes its facts.
    Static,
    /// Actions change them.
    Fluent,
    /// Rules decide them.
    Derived,
}

/// The objects, initial facts and goal of one problem.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The domain's constants, then the problem's own objects.
    pub objects: Vec<Object>,
    /// What is true at the start. Everything else is false.
    pub initial: Vec<Fact>,
    /// What must be true at the end.
    pub goal: Formula,
    /// The values of the domain's functions. An action whose cost needs a value that is missing does not apply. The value
    /// of `total-cost` is what a plan has cost before its first step.
    pub values: HashMap<Fact, f64>,
    /// Whether actions cost what the domain says, as under `(:metric minimize (total-cost))`. If not, each costs 1.
    pub uses_costs: bool,
}

impl Problem {
    /// A problem with only the domain's constants, no facts, and a goal that always holds.
    pub fn new(domain: &Domain) -> Self {
        Self {
            objects: domain.constants.clone(),
            initial: Vec::new(),
            goal: Formula::And(Vec::new()),
            values: HashMap::new(),
            uses_costs: false,
        }
    }

    /// Declares an object.
    pub fn add_object(&mut self, name: &str, kind: usize) -> usize {
        append(&mut self.objects, Object { name: name.to_owned(), kind })
    }

    /// What `action` costs with these arguments, if that is defined.
    pub(crate) fn cost(&self, action: &Action, arguments: &[usize]) -> Option<f64> {
        let mut value = |function| self.values.get(&function).copied();
        if self.uses_costs { action.cost.value(arguments, &mut value) } else { Some(1.0) }
    }

    /// What the empty plan costs.
    pub(crate) fn initial_cost(&self, domain: &Domain) -> f64 {
        let total = domain.functions.iter().position(|function| function.name == "total-cost");
        let value = total.and_then(|total| self.values.get(&Fact::new(total, &[])));
        value.filter(|_| self.uses_costs).copied().unwrap_or(0.0)
    }
}

/// A named thing.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its name.
    pub name: String,
    /// Its type.
    pub kind: usize,
}

/// The signature of a relation between objects, or of a numeric function.
#[derive(Clone, Debug)]
pub struct Predicate {
    /// Its name.
    pub name: String,
    /// The type of each argument.
    pub parameters: Vec<usize>,
}

/// An action schema.
#[derive(Clone, Debug)]
pub struct Action {
    /// Its name.
    pub name: String,
    /// The type of each parameter.
    pub parameters: Vec<usize>,
    /// When it applies.
    pub precondition: Formula,
    /// What it changes.
    pub effect: Effect,
    /// What it costs, in a problem that [uses costs](Problem::uses_costs).
    pub cost: Cost,
}

/// One way for a derived predicate to hold. The predicate is false wherever no rule makes it true.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The derived predicate.
    pub predicate: usize,
    /// The type of each of its arguments, which are the first variables of the body.
    pub parameters: Vec<usize>,
    /// When it holds.
    pub body: Formula,
}

fn append<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}
