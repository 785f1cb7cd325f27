//! A ground task: operators and rules over numbered atoms.

mod builder;
mod operator;
mod prune;
mod rules;
mod state;
mod successors;

use std::sync::Arc;

use crate::{Fact, lists::Lists};
pub use builder::{Condition, Conjunction, TaskBuilder};
pub(crate) use operator::ConditionalEffect;
pub use operator::Operator;
pub(crate) use rules::Rules;
pub use state::State;
pub(crate) use state::{Layout, Literal, Literals, ones};
pub(crate) use successors::Successors;

/// A problem with its variables bound and the facts that cannot change folded away.
#[derive(Clone, Debug)]
pub struct Task {
    /// The state at the start.
    pub initial: State,
    /// Every binding of every action that could apply if no fact were ever deleted, by action and then by arguments.
    pub operators: Vec<Operator>,
    pub(crate) goal: Literals,
    pub(crate) layout: Layout,
    pub(crate) rules: Option<Arc<Rules>>,
    /// Facts as a predicate and its objects, and which of them each atom is. A disjunction is none of them.
    names: (Lists<u32>, Vec<Option<u32>>),
}

impl Task {
    pub(crate) fn new(
        layout: Layout,
        initial: State,
        mut operators: Vec<Operator>,
        rules: Vec<(usize, Literals)>,
        goal: Literals,
        names: (Lists<u32>, Vec<Option<u32>>),
    ) -> Self {
        let rules = (!layout.derived.is_empty()).then(|| Arc::new(Rules::new(layout.derived.clone(), rules)));
        operators.iter_mut().for_each(|operator| operator.rules.clone_from(&rules));
        let mut task = Self { initial, operators, goal, layout, rules, names };
        task.rules.iter().for_each(|rules| rules.derive(&mut task.initial));
        task
    }

    /// Whether the goal holds in `state`.
    pub fn is_goal(&self, state: &State) -> bool {
        state.satisfies(&self.goal)
    }

    /// The facts that hold in `state`, derived ones included, but not those of predicates that nothing changes.
    pub fn facts(&self, state: &State) -> impl Iterator<Item = Fact> {
        state.atoms().filter_map(|atom| self.row(atom)).map(Fact::from_row)
    }

    /// The changeable facts of the initial state that are met by going back from the goal to what achieves it, then
    /// to what that needs, and so on. Negations and the facts of `is_ignored` predicates are not followed.
    pub fn facts_behind_goal(&self, is_ignored: impl Fn(usize) -> bool) -> Vec<Fact> {
        let mut needs = vec![Vec::new(); 2 * self.layout.atoms()];
        self.rules().for_each(|(head, body)| needs[head.index()].extend(body));
        for operator in &self.operators {
            operator.possible_effects().for_each(|effect| needs[effect.index()].extend(&operator.precondition));
            for ConditionalEffect { condition, effects } in &operator.conditional {
                effects.iter().for_each(|effect| needs[effect.index()].extend(condition));
            }
        }
        let (mut met, mut open) = (State::new(&self.layout, 0), self.goal.to_vec());
        while let Some(literal) = open.pop() {
            if literal.value() && !self.row(literal.atom()).is_some_and(|row| is_ignored(row[0] as usize)) {
                met.set(literal);
                open.append(&mut needs[literal.index()]);
            }
        }
        let initial =
            self.initial.atoms().filter(|&atom| atom < self.layout.basic && met.holds(Literal::new(atom, true)));
        initial.filter_map(|atom| self.row(atom)).map(Fact::from_row).collect()
    }

    /// The predicate of an atom, then its objects.
    pub(crate) fn row(&self, atom: usize) -> Option<&[u32]> {
        self.names.1[atom].map(|fact| &self.names.0[fact as usize])
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = (Literal, &[Literal])> {
        self.rules.iter().flat_map(|rules| rules.iter())
    }

    /// Brings the derived atoms of `state` up to date.
    pub(crate) fn derive(&self, state: &mut State) {
        self.rules.iter().for_each(|rules| rules.derive(state));
    }

    /// Moves `state` on by an operator that applies there, with `scratch` to work in.
    pub(crate) fn advance(&self, state: &mut State, operator: u32, scratch: &mut State) {
        scratch.clone_from(state);
        self.operators[operator as usize].change(scratch, state);
        self.derive(state);
    }

    pub(crate) fn bytes(&self) -> usize {
        let rules = self.rules.as_ref().map_or(0, |rules| rules.bytes());
        self.operators.iter().map(Operator::bytes).sum::<usize>() + rules + self.names.0.bytes()
    }
}
