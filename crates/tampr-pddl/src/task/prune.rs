//! Takes out of a task what no plan needs. The cheapest plans stay.

use super::{Layout, Literal, Literals, Operator, State, Task};
use crate::lists::Lists;

impl Task {
    /// The task without the atoms that never change, and without what has no bearing on the goal.
    pub(crate) fn pruned(mut self) -> Self {
        self.fold_constants();
        let is_relevant = self.relevant_literals();
        self.operators.retain(|operator| useful_effects(operator).any(|literal| is_relevant[literal.index()]));

        let is_kept = |&atom: &usize| is_relevant[2 * atom] || is_relevant[2 * atom + 1];
        let basic: Vec<usize> = (0..self.layout.basic).filter(is_kept).collect();
        let derived: Vec<usize> = self.layout.derived.clone().filter(is_kept).collect();
        let first = Layout::first_derived(basic.len());
        let layout = Layout { basic: basic.len(), derived: first..first + derived.len() };
        let mut numbers = vec![None; self.layout.atoms()];
        let mut names = vec![None; layout.atoms()];
        let mut initial = State::new(&layout, 0);
        for (&old, new) in basic.iter().zip(0..).chain(derived.iter().zip(first..)) {
            (numbers[old], names[new]) = (Some(new), self.names.1[old]);
            initial.set(Literal::new(new, self.initial.holds(Literal::new(old, true))));
        }

        let renumber = |literals: &mut Literals| {
            literals.retain(|literal| {
                numbers[literal.atom()].map(|atom| *literal = Literal::new(atom, literal.value())).is_some()
            })
        };
        let rules = self.rules().filter_map(|(head, body)| {
            let mut body = Literals::from_slice(body);
            renumber(&mut body);
            Some((numbers[head.atom()]?, body))
        });
        let rules = rules.collect();
        for operator in &mut self.operators {
            renumber(&mut operator.precondition);
            renumber(&mut operator.effects);
            operator.conditional.retain_mut(|effect| {
                renumber(&mut effect.condition);
                renumber(&mut effect.effects);
                !effect.effects.is_empty()
            });
        }
        renumber(&mut self.goal);
        Self::new(layout, initial, self.operators, rules, self.goal, (self.names.0, names))
    }

    /// Drops what needs a literal that never holds, and stops asking for the literals that always do.
    fn fold_constants(&mut self) {
        let literals = (0..2 * self.layout.atoms() as u32).map(Literal);
        let mut is_possible: Vec<bool> =
            literals.map(|literal| self.initial.holds(literal) || literal.atom() >= self.layout.basic).collect();
        self.operators.iter().flat_map(useful_effects).for_each(|literal| is_possible[literal.index()] = true);
        let fold = |literals: &mut Literals| {
            literals.retain(|literal| is_possible[literal.negated().index()]);
            literals.iter().all(|literal| is_possible[literal.index()])
        };
        self.operators.retain_mut(|operator| {
            operator.conditional.retain_mut(|effect| fold(&mut effect.condition));
            fold(&mut operator.precondition)
        });
        fold(&mut self.goal);
    }

    /// For each literal, whether making it true can help to reach the goal.
    fn relevant_literals(&self) -> Vec<bool> {
        // Lists of literals that become relevant together, and the literals that make each list so.
        let (mut needs, mut causes) = (Lists::default(), Lists::default());
        for operator in &self.operators {
            needs.push(operator.precondition.iter().copied());
            causes.push(useful_effects(operator).map(|literal| literal.0));
            for effect in &operator.conditional {
                // It may help to fire the effect, or to keep it from firing.
                needs.push(effect.condition.iter().flat_map(|&literal| [literal, literal.negated()]));
                causes.push(effect.effects.iter().flat_map(|&literal| [literal.0, literal.negated().0]));
            }
        }
        for (head, body) in self.rules() {
            needs.push(body.iter().copied());
            causes.push([head.0]);
            needs.push(body.iter().map(|literal| literal.negated()));
            causes.push([head.negated().0]);
        }
        let mut is_relevant = vec![false; 2 * self.layout.atoms()];
        let triggers = causes.inverted(is_relevant.len());
        let mut is_taken = vec![false; needs.len()];
        let mut open = self.goal.to_vec();
        while let Some(literal) = open.pop() {
            if !std::mem::replace(&mut is_relevant[literal.index()], true) {
                let fresh = triggers[literal.index()]
                    .iter()
                    .filter(|&&list| !std::mem::replace(&mut is_taken[list as usize], true));
                open.extend(
                    fresh.flat_map(|&list| &needs[list as usize]).filter(|literal| !is_relevant[literal.index()]),
                );
            }
        }
        is_relevant
    }
}

/// What an operator can make true that was not true before it.
fn useful_effects(operator: &Operator) -> impl Iterator<Item = Literal> {
    operator.possible_effects().filter(|literal| !operator.precondition.contains(literal))
}
