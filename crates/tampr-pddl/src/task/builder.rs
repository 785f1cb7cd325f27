//! Builds a ground task directly, for callers whose actions are ground already.

use std::ops::Not;

use smallvec::SmallVec;

use super::{ConditionalEffect, Layout, Literal, Literals, Operator, State, Task};

/// Collects atoms and operators, and makes a [`Task`] of them with no grounding.
///
/// ```
/// use tampr_pddl::{Relaxation, TaskBuilder};
///
/// let mut builder = TaskBuilder::default();
/// let [has_key, has_card, is_inside] = [false, true, false].map(|holds| builder.atom(holds));
/// let may_enter = builder.any_of([[has_key], [has_card]]);
/// builder.operator([may_enter, !is_inside], [is_inside], Vec::new());
/// let task = builder.build([is_inside]);
/// assert_eq!(Relaxation::new(&task).plan(&task.initial).map(|plan| plan.operators), Some(vec![0]));
/// ```
#[derive(Default)]
pub struct TaskBuilder {
    initial: Vec<bool>,
    disjunctions: usize,
    rules: Vec<(usize, Conjunction)>,
    operators: Vec<[Conjunction; 2]>,
    conditional: Vec<Vec<(Conjunction, Condition)>>,
}

/// That an atom, or a disjunction, is true or is false. `!` gives the opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    number: u32,
    is_disjunction: bool,
    value: bool,
}

/// Conditions that must all hold.
pub type Conjunction = SmallVec<[Condition; 6]>;

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self { value: !self.value, ..self }
    }
}

impl Condition {
    fn literal(self, layout: &Layout) -> Literal {
        Literal::new(self.number as usize + if self.is_disjunction { layout.derived.start } else { 0 }, self.value)
    }
}

impl Task {
    /// Whether a condition of the builder that made this task holds in `state`.
    pub fn holds(&self, state: &State, condition: Condition) -> bool {
        state.holds(condition.literal(&self.layout))
    }
}

impl TaskBuilder {
    /// Adds an atom that holds at the start or does not, and returns the condition that it is true.
    pub fn atom(&mut self, holds: bool) -> Condition {
        self.initial.push(holds);
        Condition { number: self.initial.len() as u32 - 1, is_disjunction: false, value: true }
    }

    /// The condition that all of at least one alternative holds. It cannot be an effect.
    pub fn any_of(&mut self, alternatives: impl IntoIterator<Item = impl IntoIterator<Item = Condition>>) -> Condition {
        let number = self.disjunctions;
        self.disjunctions += 1;
        self.rules.extend(alternatives.into_iter().map(|body| (number, body.into_iter().collect())));
        Condition { number: number as u32, is_disjunction: true, value: true }
    }

    /// Adds an operator that costs one. Its [`action`](Operator::action) is the count of those added before it. Each of
    /// its `conditional` effects comes after what must hold for it.
    pub fn operator(
        &mut self,
        precondition: impl IntoIterator<Item = Condition>,
        effects: impl IntoIterator<Item = Condition>,
        conditional: Vec<(Conjunction, Condition)>,
    ) {
        self.operators.push([precondition.into_iter().collect(), effects.into_iter().collect()]);
        self.conditional.push(conditional);
    }

    /// The task with this goal.
    pub fn build(self, goal: impl IntoIterator<Item = Condition>) -> Task {
        let (basic, first) = (self.initial.len(), Layout::first_derived(self.initial.len()));
        let layout = Layout { basic, derived: first..first + self.disjunctions };
        let literals = |conditions: &[Condition]| {
            let mut literals: Literals = conditions.iter().map(|it| it.literal(&layout)).collect();
            literals.sort_unstable();
            literals.dedup();
            literals
        };
        let mut initial = State::new(&layout, 0);
        self.initial.iter().enumerate().for_each(|(atom, &holds)| initial.set(Literal::new(atom, holds)));
        let operators =
            self.operators.iter().zip(&self.conditional).enumerate().map(|(action, ([needs, sets], conditional))| {
                let effect = |(condition, effect): &(Conjunction, Condition)| ConditionalEffect {
                    condition: literals(condition),
                    effects: literals(&[*effect]),
                };
                Operator::new(
                    action,
                    SmallVec::new(),
                    1.0,
                    literals(needs),
                    literals(sets),
                    conditional.iter().map(effect).collect(),
                )
            });
        let rules = self.rules.iter().map(|(head, body)| (first + head, literals(body))).collect();
        let (goal, names) = (literals(&Conjunction::from_iter(goal)), (Default::default(), vec![None; layout.atoms()]));
        let operators = operators.collect();
        Task::new(layout, initial, operators, rules, goal, names)
    }
}
