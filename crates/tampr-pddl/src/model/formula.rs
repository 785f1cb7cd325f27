//! Conditions, effects and costs, and the atoms that they are made of.

use smallvec::SmallVec;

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

/// The price of an action, which no state changes.
#[derive(Clone, Debug)]
pub enum Cost {
    /// This much, which is not negative.
    Number(f64),
    /// The value of a function. The atom's `predicate` is its index among the domain's functions.
    Function(Atom),
    /// The sum of these.
    Sum(Vec<Cost>),
    /// The product of these.
    Product(Vec<Cost>),
    /// The first divided by the second. It has no value if the second is 0.
    Quotient(Box<[Cost; 2]>),
    /// The negative of this. In a sum, it is subtracted.
    Negated(Box<Cost>),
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// A variable, numbered from the action's first parameter inward through the quantifiers.
    Variable(usize),
    /// An object.
    Object(usize),
}

/// A predicate applied to objects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fact {
    /// The predicate.
    pub predicate: usize,
    /// Its objects.
    pub arguments: SmallVec<[usize; 3]>,
}

impl Formula {
    /// The condition that `predicate` holds of `arguments`.
    pub fn atom(predicate: usize, arguments: &[Term]) -> Self {
        Self::Atom(Atom::new(predicate, arguments))
    }

    /// The condition that this one does not hold.
    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Whether a junction or quantifier needs all of its parts, not just one, to have the value `wanted`.
    pub fn needs_all(&self, wanted: bool) -> bool {
        matches!(self, Self::And(_) | Self::Forall(..)) == wanted
    }

    /// Visits each atom, with the truth value that helps this formula to have the value `wanted`.
    pub(crate) fn visit_atoms(&self, wanted: bool, visit: &mut impl FnMut(&Atom, bool)) {
        match self {
            Self::Atom(atom) => visit(atom, wanted),
            Self::Equal(..) => {}
            Self::Not(inner) => inner.visit_atoms(!wanted, visit),
            Self::And(parts) | Self::Or(parts) => parts.iter().for_each(|part| part.visit_atoms(wanted, visit)),
            Self::Forall(_, inner) | Self::Exists(_, inner) => inner.visit_atoms(wanted, visit),
        }
    }
}

impl From<Fact> for Formula {
    fn from(fact: Fact) -> Self {
        let arguments = fact.arguments.into_iter().map(Term::Object).collect();
        Self::Atom(Atom { predicate: fact.predicate, arguments })
    }
}

impl Effect {
    /// The effect that makes `predicate` true of `arguments`.
    pub fn add(predicate: usize, arguments: &[Term]) -> Self {
        Self::Set(Atom::new(predicate, arguments), true)
    }

    /// The effect that makes `predicate` false of `arguments`.
    pub fn delete(predicate: usize, arguments: &[Term]) -> Self {
        Self::Set(Atom::new(predicate, arguments), false)
    }

    pub(crate) fn visit_changes(&self, visit: &mut impl FnMut(&Atom)) {
        match self {
            Self::Set(atom, _) => visit(atom),
            Self::And(parts) => parts.iter().for_each(|part| part.visit_changes(visit)),
            Self::When(_, inner) | Self::Forall(_, inner) => inner.visit_changes(visit),
        }
    }
}

impl Cost {
    /// No number in a cost is larger than this.
    pub const MAX: f64 = 1e12;

    pub(crate) fn is_allowed(number: f64) -> bool {
        (0.0..=Self::MAX).contains(&number)
    }

    /// The price with these objects for the variables, if `function` has a value wherever one is needed and no divisor
    /// is 0.
    pub fn value(&self, bindings: &[usize], function: &mut impl FnMut(Fact) -> Option<f64>) -> Option<f64> {
        let mut value = |part: &Self| part.value(bindings, function);
        match self {
            Self::Number(number) => Some(*number),
            Self::Function(atom) => function(atom.bind(bindings)),
            Self::Sum(parts) => parts.iter().try_fold(0.0, |sum, part| Some(sum + value(part)?)),
            Self::Product(parts) => parts.iter().try_fold(1.0, |product, part| Some(bounded(product * value(part)?))),
            Self::Quotient(parts) => {
                let (dividend, divisor) = (value(&parts[0])?, value(&parts[1])?);
                (divisor != 0.0).then(|| bounded(dividend / divisor))
            }
            Self::Negated(inner) => Some(-value(inner)?),
        }
    }

    /// Whether it never falls as a function's value grows from 0. Then lower bounds of the functions bound it too.
    pub fn is_monotone(&self) -> bool {
        match self {
            Self::Number(_) | Self::Function(_) => true,
            Self::Sum(parts) | Self::Product(parts) => parts.iter().all(Self::is_monotone),
            Self::Quotient(parts) => {
                parts[0].is_monotone() && matches!(parts[1], Self::Number(divisor) if divisor > 0.0)
            }
            Self::Negated(_) => false,
        }
    }
}

/// Keeps products and quotients finite, so that sums of them are too. Zero times infinity counts as the largest cost.
fn bounded(number: f64) -> f64 {
    f64::min(number.abs(), Cost::MAX * Cost::MAX) * if number < 0.0 { -1.0 } else { 1.0 }
}

impl Atom {
    /// `predicate` applied to `arguments`.
    pub fn new(predicate: usize, arguments: &[Term]) -> Self {
        Self { predicate, arguments: arguments.to_vec() }
    }

    /// The fact with these objects for the variables.
    pub fn bind(&self, bindings: &[usize]) -> Fact {
        Fact { predicate: self.predicate, arguments: self.arguments.iter().map(|term| term.bind(bindings)).collect() }
    }
}

impl Term {
    /// The object that this is, with these objects for the variables.
    pub fn bind(self, bindings: &[usize]) -> usize {
        match self {
            Self::Variable(variable) => bindings[variable],
            Self::Object(object) => object,
        }
    }
}

impl Fact {
    /// `predicate` applied to the objects `arguments`.
    pub fn new(predicate: usize, arguments: &[usize]) -> Self {
        Self { predicate, arguments: SmallVec::from_slice(arguments) }
    }

    /// The fact that is stored as its predicate, then its objects.
    pub(crate) fn from_row(row: &[u32]) -> Self {
        Self { predicate: row[0] as usize, arguments: row[1..].iter().map(|&object| object as usize).collect() }
    }
}
