//! A ground task: operators over numbered facts.

use fixedbitset::FixedBitSet;

/// A problem with its variables bound and the facts that cannot change folded away.
#[derive(Clone, Debug)]
pub struct Task {
    /// The state at the start.
    pub initial: State,
    /// Every binding of every action that the unchanging facts allow.
    pub operators: Vec<Operator>,
    pub(crate) goal: Condition,
}

impl Task {
    /// Whether the goal holds in `state`.
    pub fn is_goal(&self, state: &State) -> bool {
        self.goal.holds(state)
    }
}

/// The facts that are true, out of those that can change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State(pub(crate) FixedBitSet);

/// An action with its parameters bound.
#[derive(Clone, Debug)]
pub struct Operator {
    /// Its index among the domain's actions.
    pub action: usize,
    /// The object bound to each parameter.
    pub arguments: Vec<usize>,
    pub(crate) precondition: Condition,
    pub(crate) effects: Vec<(Condition, Literal)>,
}

impl Operator {
    /// The state after this operator, if it applies.
    pub fn apply(&self, state: &State) -> Option<State> {
        self.precondition.holds(state).then(|| {
            let mut next = state.clone();
            for value in [false, true] {
                for (condition, literal) in &self.effects {
                    if literal.value() == value && condition.holds(state) {
                        next.0.set(literal.fact(), value);
                    }
                }
            }
            next
        })
    }
}

/// A fact or its negation, numbered so that the two are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Literal(pub(crate) usize);

impl Literal {
    pub(crate) fn new(fact: usize, value: bool) -> Self {
        Self(2 * fact + usize::from(value))
    }

    fn fact(self) -> usize {
        self.0 / 2
    }

    fn value(self) -> bool {
        self.0 % 2 == 1
    }

    pub(crate) fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A ground formula with negation only at its leaves.
#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Constant(bool),
    Literal(Literal),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    /// The conjunction (`all`) or disjunction of `parts`, simplified.
    pub(crate) fn junction(all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Constant(value) if value == all => {}
                Self::Constant(_) => return part,
                Self::All(inner) if all => kept.extend(inner),
                Self::Any(inner) if !all => kept.extend(inner),
                _ => kept.push(part),
            }
        }
        match kept.len() {
            0 => Self::Constant(all),
            1 => kept.remove(0),
            _ if all => Self::All(kept),
            _ => Self::Any(kept),
        }
    }

    fn holds(&self, state: &State) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::Literal(literal) => state.0[literal.fact()] == literal.value(),
            Self::All(parts) => parts.iter().all(|part| part.holds(state)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(state)),
        }
    }
}
