//! The task in which a literal, once true, stays true, as a graph of propositions and their achievers.

use crate::lists::Lists;
use crate::task::{Literal, State, Task, ones};

/// The first propositions are the literals, and the first achievers are the operators. Only those cost anything.
///
/// An operator with conditional effects achieves a proposition of its own, which those effects need. So it is paid for
/// once however many of them fire, which keeps LM-cut admissible.
pub(crate) struct Graph {
    /// For each achiever. Every achiever needs something, if only [`always`](Self::always).
    pub(super) needs: Lists<u32>,
    /// For each achiever, leaving out the literals that nothing needs.
    pub(super) gives: Lists<u32>,
    /// For each proposition, the achievers that need it.
    pub(super) users: Lists<u32>,
    /// For each proposition, the achievers that give it.
    pub(super) achievers: Lists<u32>,
    pub(super) operators: usize,
    /// The proposition that holds in every state. It comes just after the literals.
    pub(super) always: u32,
    /// The proposition that the last achiever gives, once the goal's literals hold.
    pub(super) goal: u32,
    /// The basic atoms whose negations are needed, and those that are needed themselves.
    needed: [State; 2],
}

impl Graph {
    pub(crate) fn new(task: &Task) -> Self {
        let literals = 2 * task.layout.atoms();
        let is_needed = needed_literals(task);
        let (always, goal) = (literals as u32, literals as u32 + 1);
        let count = task.operators.len() + 1;
        let lists = || Lists::with_capacity(count, 3 * count);
        let mut builder = Builder { needs: lists(), gives: lists(), always, propositions: goal + 1 };
        let wanted = |literal: &&Literal| is_needed[literal.index()];

        for operator in &task.operators {
            let applied = (!operator.conditional.is_empty()).then(|| builder.proposition());
            let effects =
                operator.effects.iter().filter(wanted).filter(|literal| !operator.precondition.contains(literal));
            builder.achiever(numbers(&operator.precondition), numbers(effects).chain(applied));
        }
        for (operator, applied) in
            task.operators.iter().filter(|operator| !operator.conditional.is_empty()).zip(goal + 1..)
        {
            for effect in
                operator.conditional.iter().filter(|effect| effect.effects.iter().any(|literal| wanted(&literal)))
            {
                let needs = [applied].into_iter().chain(numbers(&effect.condition));
                builder.achiever(needs, numbers(effect.effects.iter().filter(wanted)));
            }
        }
        builder.rules(task, &is_needed);
        builder.achiever(numbers(&task.goal), [goal]);

        let mut needed = [(); 2].map(|()| State::new(&task.layout, 0));
        for literal in (0..2 * task.layout.basic as u32).map(Literal).filter(|literal| wanted(&literal)) {
            needed[usize::from(literal.value())].set(Literal::new(literal.atom(), true));
        }
        let Builder { needs, gives, propositions, .. } = builder;
        let (users, achievers) = (needs.inverted(propositions as usize), gives.inverted(propositions as usize));
        Self { needs, gives, users, achievers, operators: task.operators.len(), always, goal, needed }
    }

    pub(super) fn propositions(&self) -> usize {
        self.users.len()
    }

    /// Visits the propositions that `state` provides. The derived ones follow from these at no cost.
    #[inline]
    pub(super) fn visit_given(&self, state: &State, mut visit: impl FnMut(u32)) {
        visit(self.always);
        for (value, flip) in [(false, u64::MAX), (true, 0)] {
            let words =
                state.0.iter().zip(&self.needed[usize::from(value)].0).map(|(word, needed)| (word ^ flip) & needed);
            ones(words).for_each(|atom| visit(Literal::new(atom, value).0));
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.needs.bytes() + self.gives.bytes() + self.users.bytes() + self.achievers.bytes()
    }
}

struct Builder {
    needs: Lists<u32>,
    gives: Lists<u32>,
    always: u32,
    propositions: u32,
}

impl Builder {
    fn proposition(&mut self) -> u32 {
        self.propositions += 1;
        self.propositions - 1
    }

    fn achiever(&mut self, needs: impl IntoIterator<Item = u32>, gives: impl IntoIterator<Item = u32>) {
        let mut needs = needs.into_iter();
        self.needs.push([needs.next().unwrap_or(self.always)].into_iter().chain(needs));
        self.gives.push(gives);
    }

    /// A derived atom is false once each of its rules has a false literal. A rule that is recursive may fail for lack
    /// of a foundation, with none false beforehand, so it is taken to fail for free.
    fn rules(&mut self, task: &Task, is_needed: &[bool]) {
        let Some(rules) = &task.rules else { return };
        let mut remaining = rules.iter().peekable();
        let mut has_rule = vec![false; task.layout.atoms()];
        let mut failures = Vec::new();
        while let Some((head, body)) = remaining.next() {
            has_rule[head.atom()] = true;
            if is_needed[head.index()] {
                self.achiever(numbers(body), [head.0]);
            }
            if !is_needed[head.negated().index()] {
                continue;
            }
            match body {
                _ if body.iter().any(|&literal| rules.is_recursive(head, literal)) => {}
                [only] => failures.push(only.negated().0),
                _ => {
                    let fails = self.proposition();
                    body.iter().for_each(|literal| self.achiever([literal.negated().0], [fails]));
                    failures.push(fails);
                }
            }
            if remaining.peek().is_none_or(|(next, _)| *next != head) {
                self.achiever(failures.drain(..), [head.negated().0]);
            }
        }
        for atom in task.layout.derived.clone().filter(|&atom| !has_rule[atom]) {
            self.achiever([], [Literal::new(atom, false).0]);
        }
    }
}

fn numbers<'a>(literals: impl IntoIterator<Item = &'a Literal>) -> impl Iterator<Item = u32> {
    literals.into_iter().map(|literal| literal.0)
}

/// For each literal, whether a condition asks for it.
fn needed_literals(task: &Task) -> Vec<bool> {
    let mut is_needed = vec![false; 2 * task.layout.atoms()];
    for operator in &task.operators {
        let conditions = operator.conditional.iter().flat_map(|effect| &effect.condition);
        operator.precondition.iter().chain(conditions).for_each(|literal| is_needed[literal.index()] = true);
    }
    task.goal.iter().for_each(|literal| is_needed[literal.index()] = true);
    let Some(rules) = &task.rules else { return is_needed };
    rules.iter().flat_map(|(_, body)| body).for_each(|literal| is_needed[literal.index()] = true);
    // Backwards, every use of a negated atom is met before its rules.
    for (head, body) in rules.iter().collect::<Vec<_>>().into_iter().rev() {
        if is_needed[head.negated().index()] && !body.iter().any(|&literal| rules.is_recursive(head, literal)) {
            body.iter().for_each(|literal| is_needed[literal.negated().index()] = true);
        }
    }
    is_needed
}
