//! Domains and problems before grounding. Types, predicates and objects are indices into their lists.

use petgraph::{algo::has_path_connecting, graph::DiGraph, graph::NodeIndex};
use smallvec::SmallVec;

/// The types, predicates and actions that a family of problems shares.
#[derive(Clone, Debug, Default)]
pub struct Domain {
    /// Type names, with an edge from each to its parent. The first is `object`.
    pub(crate) types: DiGraph<String, ()>,
    /// The objects that every problem starts with.
    pub constants: Vec<Object>,
    /// The declared predicates.
    pub predicates: Vec<Predicate>,
    /// The action schemas.
    pub actions: Vec<Action>,
}

impl Domain {
    /// The type with this lower-case name.
    pub fn type_named(&self, name: &str) -> Option<usize> {
        self.types.node_weights().position(|candidate| candidate == name)
    }

    /// The predicate with this lower-case name.
    pub fn predicate_named(&self, name: &str) -> Option<usize> {
        self.predicates.iter().position(|predicate| predicate.name == name)
    }

    /// Whether every object of type `kind` is also an `ancestor`.
    pub fn is_subtype(&self, kind: usize, ancestor: usize) -> bool {
        ancestor == 0 || has_path_connecting(&self.types, NodeIndex::new(kind), NodeIndex::new(ancestor), None)
    }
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
}

impl Problem {
    /// A problem with only the domain's constants, no facts, and a goal that always holds.
    pub fn new(domain: &Domain) -> Self {
        Self { objects: domain.constants.clone(), initial: Vec::new(), goal: Formula::And(Vec::new()) }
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

/// A relation between objects.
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
}

/// A condition.
#[derive(Clone, Debug)]
pub enum Formula {
    /// The atom holds.
    Atom(Atom),
    /// Both terms are the same object.
    Equal(Term, Term),
    /// The formula does not hold.
    Not(Box<Formula>),
    /// All hold.
    And(Vec<Formula>),
    /// At least one holds.
    Or(Vec<Formula>),
    /// It holds with the next variable bound to each object of this type.
    Forall(usize, Box<Formula>),
    /// It holds with the next variable bound to some object of this type.
    Exists(usize, Box<Formula>),
}

/// A change of state. Where an atom is both added and deleted, it is added.
#[derive(Clone, Debug)]
pub enum Effect {
    /// Makes the atom true, or false.
    Set(Atom, bool),
    /// All of these.
    And(Vec<Effect>),
    /// The effect, if the condition held before the action.
    When(Formula, Box<Effect>),
    /// The effect, with the next variable bound to each object of this type.
    Forall(usize, Box<Effect>),
}

/// A predicate applied to terms.
#[derive(Clone, Debug)]
pub struct Atom {
    /// The predicate.
    pub predicate: usize,
    /// Its arguments.
    pub arguments: Vec<Term>,
}

/// An argument of an atom.
#[derive(Clone, Copy, Debug)]
pub enum Term {
    /// A variable, numbered from the action's first parameter inward through the quantifiers.
    Variable(usize),
    /// An object.
    Object(usize),
}

/// A predicate applied to objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    /// The predicate.
    pub predicate: usize,
    /// Its objects.
    pub arguments: SmallVec<[usize; 3]>,
}

impl Term {
    pub(crate) fn bind(self, bindings: &[usize]) -> usize {
        match self {
            Self::Variable(variable) => bindings[variable],
            Self::Object(object) => object,
        }
    }
}

impl Atom {
    pub(crate) fn bind(&self, bindings: &[usize]) -> Fact {
        Fact { predicate: self.predicate, arguments: self.arguments.iter().map(|term| term.bind(bindings)).collect() }
    }
}

impl From<Fact> for Formula {
    fn from(fact: Fact) -> Self {
        let arguments = fact.arguments.into_iter().map(Term::Object).collect();
        Self::Atom(Atom { predicate: fact.predicate, arguments })
    }
}
