//! Runs the clauses to their fixpoint. Each new fact is joined only with those before it, so no match is sought twice,
//! and a join always goes on with the atom that has the fewest candidates.

use smallvec::SmallVec;

use super::Context;
use super::clauses::{Clause, Head, Program, Test};
use super::facts::{ANY, Chain, Facts, Row, RowSet};
use crate::{Atom, NoPlan, Term, lists::Lists};

/// What has happened since the clauses were last run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum News {
    /// They have never been run.
    Everything,
    Facts,
    FactsAndObjects,
}

/// Adds every fact that the clauses derive, and every instance of an action.
pub(super) fn reach(
    context: &Context,
    program: &Program,
    facts: &mut Facts,
    instances: &mut RowSet,
    news: News,
) -> Result<(), NoPlan> {
    let triggers = Lists::grouped(context.roles.len(), || {
        program.clauses.iter().enumerate().flat_map(|(index, clause)| {
            clause.body.iter().enumerate().filter_map(move |(position, test)| {
                Some((test.predicate.filter(|_| test.wanted)? as usize, (index, position)))
            })
        })
    });
    let mut join = Join { context, program, facts, instances, bindings: SmallVec::new(), tests: SmallVec::new() };
    while news == News::Everything && join.facts.publish().is_some() {}
    let is_stale = |clause: &&Clause| match news {
        News::Everything => true,
        News::Facts => false,
        News::FactsAndObjects => clause.has_free_output(program),
    };
    for clause in program.clauses.iter().filter(is_stale) {
        join.bindings = SmallVec::from_elem(ANY, clause.kinds.len());
        join.start(clause, None)?;
    }
    while let Some(fact) = join.facts.publish() {
        let row = Row::from_slice(&join.facts.set.rows[fact]);
        for &(index, position) in &triggers[row[0] as usize] {
            let clause = &program.clauses[index];
            join.bindings.clear();
            join.bindings.resize(clause.kinds.len(), ANY);
            let (terms, kinds) = (program.terms(clause.body[position]), &program.kinds[clause.kinds.clone()]);
            if unify(context, terms, kinds, &row, &mut join.bindings) {
                join.start(clause, Some(position))?;
            }
        }
    }
    Ok(())
}

struct Join<'a> {
    context: &'a Context<'a>,
    program: &'a Program<'a>,
    facts: &'a mut Facts,
    instances: &'a mut RowSet,
    bindings: SmallVec<[u32; 16]>,
    /// The body of the clause at hand, with the tests that are still open first.
    tests: SmallVec<[Test; 16]>,
}

impl Join<'_> {
    fn start(&mut self, clause: &Clause, matched: Option<usize>) -> Result<bool, NoPlan> {
        self.tests.clear();
        self.tests.extend_from_slice(&clause.body);
        if let Some(position) = matched {
            self.tests.swap_remove(position);
        }
        self.extend(clause, self.tests.len())
    }

    /// Concludes the head for each way to pass the first `open` tests, and says whether there was one.
    fn extend(&mut self, clause: &Clause, mut open: usize) -> Result<bool, NoPlan> {
        // A task takes many times the memory of its bindings, so one that explodes is refused early.
        self.context.budget.step(|| 8 * (self.facts.bytes() + self.instances.bytes()))?;
        let mut best: Option<(usize, Chain)> = None;
        let (mut position, mut pattern) = (0, Row::new());
        while position < open {
            let test = self.tests[position];
            write_row(&mut pattern, test.predicate.unwrap_or(0), self.program.terms(test), &self.bindings);
            if !pattern.contains(&ANY) {
                let holds =
                    if test.predicate.is_some() { self.facts.is_published(&pattern) } else { pattern[1] == pattern[2] };
                if holds != test.wanted {
                    return Ok(false);
                }
                open -= 1;
                self.tests.swap(position, open);
                continue;
            }
            if test.wanted && test.predicate.is_some() {
                let chain = self.facts.candidates(&pattern);
                if chain.1 == 0 {
                    return Ok(false);
                } else if best.is_none_or(|(_, shortest)| chain.1 < shortest.1) {
                    best = Some((position, chain));
                }
            }
            position += 1;
        }
        let unbound = clause.outputs.iter().copied().find(|&variable| self.bindings[variable] == ANY);
        match (best, unbound) {
            (Some((position, chain)), _) => {
                self.tests.swap(position, open - 1);
                self.match_each(clause, open - 1, chain, unbound.is_none())
            }
            (None, Some(variable)) => self.bind_each(clause, open, variable),
            (None, None) => {
                self.conclude(clause);
                Ok(true)
            }
        }
    }

    /// Goes on with each fact of `chain` that matches the test just after the open ones.
    fn match_each(
        &mut self,
        clause: &Clause,
        open: usize,
        mut chain: Chain,
        one_will_do: bool,
    ) -> Result<bool, NoPlan> {
        let (terms, kinds) = (self.program.terms(self.tests[open]), &self.program.kinds[clause.kinds.clone()]);
        let free = terms.iter().filter_map(|term| match *term {
            Term::Variable(variable) if self.bindings[variable] == ANY => Some(variable),
            _ => None,
        });
        let free: SmallVec<[usize; 4]> = free.collect();
        let mut is_found = false;
        while let Some(row) = self.facts.next(&mut chain) {
            is_found |= unify(self.context, terms, kinds, row, &mut self.bindings) && self.extend(clause, open)?;
            free.iter().for_each(|&variable| self.bindings[variable] = ANY);
            if is_found && one_will_do {
                break;
            }
        }
        Ok(is_found)
    }

    /// Goes on with each object for a variable that no atom binds.
    fn bind_each(&mut self, clause: &Clause, open: usize, variable: usize) -> Result<bool, NoPlan> {
        let mut is_found = false;
        for &object in &self.context.members[self.program.kinds[clause.kinds.start + variable]] {
            self.bindings[variable] = object;
            is_found |= self.extend(clause, open)?;
        }
        self.bindings[variable] = ANY;
        Ok(is_found)
    }

    fn conclude(&mut self, clause: &Clause) {
        let mut row = Row::new();
        let effect = match clause.head {
            Head::Effect(effect) => effect,
            Head::Action(index) | Head::Derived(index) => {
                row.push(index as u32);
                row.extend_from_slice(&self.bindings[..clause.outputs.len()]);
                if matches!(clause.head, Head::Derived(_)) {
                    self.facts.set.insert(&row);
                    return;
                } else if !self.instances.insert(&row) {
                    return;
                }
                &self.context.domain.actions[index].effect
            }
        };
        effect.visit_outright_additions(&mut |Atom { predicate, arguments }| {
            write_row(&mut row, *predicate as u32, arguments, &self.bindings);
            self.facts.set.insert(&row);
        });
    }
}

/// Writes an atom as a row. A variable that is beyond `bindings` matches anything.
#[inline]
pub(super) fn write_row(row: &mut Row, predicate: u32, terms: &[Term], bindings: &[u32]) {
    row.clear();
    row.push(predicate);
    for term in terms {
        row.push(match *term {
            Term::Variable(variable) => bindings.get(variable).copied().unwrap_or(ANY),
            Term::Object(object) => object as u32,
        });
    }
}

/// Binds variables so that `terms` are the objects of `row`, if that can be done. Bindings stay even if it cannot.
#[inline]
fn unify(context: &Context, terms: &[Term], kinds: &[usize], row: &[u32], bindings: &mut [u32]) -> bool {
    terms.iter().zip(&row[1..]).all(|(term, &object)| match *term {
        Term::Object(constant) => constant == object as usize,
        Term::Variable(variable) if bindings[variable] != ANY => bindings[variable] == object,
        Term::Variable(variable) => {
            bindings[variable] = object;
            context.has_type(object, kinds[variable])
        }
    })
}
