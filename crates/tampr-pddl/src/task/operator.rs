//! Ground actions.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Literal, Literals, Rules, State};

/// An action with its parameters bound.
#[derive(Clone, Debug)]
pub struct Operator {
    /// Its index among the domain's actions.
    pub action: usize,
    /// The object bound to each parameter.
    pub arguments: SmallVec<[usize; 4]>,
    /// What it adds to the cost of a plan.
    pub cost: f64,
    pub(crate) precondition: Literals,
    /// What it makes true whatever the state, with at most one literal for each atom.
    pub(crate) effects: Literals,
    pub(crate) conditional: Vec<ConditionalEffect>,
    pub(super) rules: Option<Arc<Rules>>,
}

#[derive(Clone, Debug)]
pub(crate) struct ConditionalEffect {
    pub(crate) condition: Literals,
    pub(crate) effects: Literals,
}

impl Operator {
    pub(crate) fn new(
        action: usize,
        arguments: SmallVec<[usize; 4]>,
        cost: f64,
        precondition: Literals,
        mut effects: Literals,
        conditional: Vec<ConditionalEffect>,
    ) -> Self {
        // An addition sorts just after the deletion of the same atom, and beats it.
        effects.sort_unstable();
        effects.dedup_by(|later, earlier| {
            let is_same_atom = later.atom() == earlier.atom();
            if is_same_atom {
                *earlier = *later;
            }
            is_same_atom
        });
        Self { action, arguments, cost, precondition, effects, conditional, rules: None }
    }

    /// The state after this operator, if it applies.
    pub fn apply(&self, state: &State) -> Option<State> {
        self.is_applicable(state).then(|| {
            let mut next = state.clone();
            self.change(state, &mut next);
            self.rules.iter().for_each(|rules| rules.derive(&mut next));
            next
        })
    }

    /// Whether the precondition holds in `state`.
    #[inline]
    pub fn is_applicable(&self, state: &State) -> bool {
        state.satisfies(&self.precondition)
    }

    /// Turns a copy of `state` into its successor, except that derived atoms are left as they were.
    #[inline]
    pub(crate) fn change(&self, state: &State, copy: &mut State) {
        let fire = |value: bool, copy: &mut State| {
            for effect in self.conditional.iter().filter(|effect| state.satisfies(&effect.condition)) {
                effect.effects.iter().filter(|literal| literal.value() == value).for_each(|&literal| copy.set(literal));
            }
        };
        fire(false, copy);
        self.effects.iter().for_each(|&literal| copy.set(literal));
        fire(true, copy);
    }

    /// The literals that it sets in `state`, even those that an addition then overrides.
    pub(crate) fn effects_in(&self, state: &State) -> impl Iterator<Item = Literal> {
        let fired = self.conditional.iter().filter(|effect| state.satisfies(&effect.condition));
        self.effects.iter().chain(fired.flat_map(|effect| &effect.effects)).copied()
    }

    /// Every literal that it can make true.
    pub(crate) fn possible_effects(&self) -> impl Iterator<Item = Literal> {
        self.effects.iter().chain(self.conditional.iter().flat_map(|effect| &effect.effects)).copied()
    }

    pub(crate) fn bytes(&self) -> usize {
        let spilled = |literals: &Literals| if literals.spilled() { 16 + 4 * literals.capacity() } else { 0 };
        let conditional = self.conditional.iter().map(|effect| spilled(&effect.condition) + spilled(&effect.effects));
        size_of::<Self>()
            + spilled(&self.precondition)
            + spilled(&self.effects)
            + size_of_val(&self.conditional[..])
            + conditional.sum::<usize>()
            + if self.arguments.spilled() { 16 + 8 * self.arguments.capacity() } else { 0 }
    }
}
