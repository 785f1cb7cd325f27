//! Runs a plan by the definitions of its formulas, and finds the facts that it relies on.

use crate::{Atom, Budget, Effect, Fact, Formula, Role, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::streams::Error;
use crate::streams::knowledge::{Store, View};
use crate::streams::model::{Model, Timing};
use crate::streams::outcome::Halt;

/// Of two reasons, the one that weighs less is given. A static fact weighs 1, or this much if it is only hoped for.
const DOUBT: usize = 1 << 20;
/// Formulas, through the rules of derived predicates, nest no deeper than this.
const MAX_DEPTH: usize = 1500;

/// What one step of a plan, or the goal after them, relies on.
pub(crate) struct Moment {
    /// Initial and static facts that must hold, and surprises of lazy tests that must not.
    pub(crate) facts: Vec<Fact>,
    /// The facts before the step that some stream takes as fluents.
    pub(crate) state: Vec<Fact>,
}

/// A moment for each step and one for the goal, if the plan works in the view. A step has its action for a predicate.
pub(crate) fn prove(
    model: &Model,
    view: &View,
    store: &Store,
    budget: &Budget,
    plan: &[Fact],
) -> Result<Option<Vec<Moment>>, Halt> {
    let mut state = vec![FxHashSet::default(); model.roles.len()];
    for fact in model.problem.initial.iter().filter(|fact| model.roles[fact.predicate] == Role::Fluent) {
        state[fact.predicate].insert(fact.clone());
    }
    let (added, derived) = (FxHashSet::default(), FxHashMap::default());
    let mut prover = Prover {
        model,
        view,
        store,
        budget,
        state,
        added,
        derived,
        bindings: Vec::new(),
        used: Vec::new(),
        tentative: Vec::new(),
        depth: 0,
        lowest: usize::MAX,
    };
    let mut moments = Vec::new();
    for step in plan {
        let action = &model.domain.actions[step.predicate];
        prover.bindings = step.arguments.to_vec();
        let mut changes = Vec::new();
        if !prover.formula(&action.precondition)?.0 {
            return Ok(None);
        }
        prover.effect(&action.effect, &mut changes)?;
        action.cost.value(&step.arguments, &mut |function| {
            let domain = model.functions[function.predicate].iter().flatten();
            prover.used.extend(domain.map(|atom| atom.bind(&function.arguments)));
            Some(0.0)
        });
        moments.push(prover.moment());
        prover.apply(changes);
    }
    prover.bindings.clear();
    let is_reached = prover.formula(&model.problem.goal)?.0;
    moments.push(prover.moment());
    Ok(is_reached.then_some(moments))
}

/// A truth value, and the weight of the reasons for it.
type Verdict = Result<(bool, usize), Halt>;

struct Prover<'a, 'p> {
    model: &'a Model,
    view: &'a View<'a>,
    store: &'a Store<'a, 'p>,
    budget: &'a Budget<'a>,
    /// By predicate.
    state: Vec<FxHashSet<Fact>>,
    added: FxHashSet<Fact>,
    derived: FxHashMap<Fact, Derivation>,
    bindings: Vec<usize>,
    /// The reasons for each verdict are left at the end of this.
    used: Vec<Fact>,
    /// Derived facts that are false provided that some which are still being derived turn out so.
    tentative: Vec<Fact>,
    depth: usize,
    /// The depth of the outermost unfinished derivation that the one at hand has looked at.
    lowest: usize,
}

struct Derivation {
    verdict: (bool, usize),
    reasons: Vec<Fact>,
    /// The depth of an unfinished derivation that it rests on.
    rests_on: usize,
}

impl Prover<'_, '_> {
    fn moment(&mut self) -> Moment {
        let is_taken = |predicate: &usize| self.model.streams.iter().any(|stream| stream.fluents.contains(predicate));
        let state =
            (0..self.state.len()).filter(is_taken).flat_map(|predicate| &self.state[predicate]).cloned().collect();
        Moment { facts: std::mem::take(&mut self.used), state }
    }

    fn apply(&mut self, mut changes: Vec<(bool, Fact)>) {
        changes.sort_by_key(|(is_added, _)| *is_added);
        for (is_added, fact) in changes {
            if is_added {
                self.state[fact.predicate].insert(fact.clone());
                self.added.insert(fact);
            } else {
                self.state[fact.predicate].remove(&fact);
            }
        }
        self.derived.clear();
    }

    fn effect(&mut self, effect: &Effect, changes: &mut Vec<(bool, Fact)>) -> Result<(), Halt> {
        match effect {
            Effect::Set(atom, value) => changes.push((*value, atom.bind(&self.bindings))),
            Effect::And(parts) => parts.iter().try_for_each(|part| self.effect(part, changes))?,
            Effect::When(condition, inner) if self.formula(condition)?.0 => self.effect(inner, changes)?,
            Effect::When(..) => {}
            Effect::Forall(_, inner) => {
                for object in self.or_all(self.effect_range(inner)) {
                    self.budget.step(|| size_of_val(&changes[..]))?;
                    self.bindings.push(object);
                    self.effect(inner, changes)?;
                    self.bindings.pop();
                }
            }
        }
        Ok(())
    }

    fn formula(&mut self, formula: &Formula) -> Verdict {
        self.budget.step(|| size_of_val(&self.used[..]))?;
        if self.depth == MAX_DEPTH {
            return Err(Error::Problem(format!(
                "derived predicates recurse deeper than the limit of {MAX_DEPTH} formulas"
            ))
            .into());
        }
        self.depth += 1;
        let decisive = !formula.needs_all(true);
        let verdict = match formula {
            Formula::Atom(atom) => self.fact(atom.bind(&self.bindings)),
            Formula::Equal(left, right) => Ok((left.bind(&self.bindings) == right.bind(&self.bindings), 0)),
            Formula::Not(inner) => self.formula(inner).map(|(holds, weight)| (!holds, weight)),
            Formula::And(parts) | Formula::Or(parts) => {
                self.junction(decisive, parts, |prover, part| prover.formula(part))
            }
            // Whether a stream works in this state is found out by calling it.
            Formula::Exists(kind, _) if *kind == self.model.state_type => Ok((false, 0)),
            Formula::Forall(_, inner) | Formula::Exists(_, inner) => {
                self.junction(decisive, self.or_all(self.range(inner, decisive)), |prover, object| {
                    prover.bindings.push(object);
                    let verdict = prover.formula(inner);
                    prover.bindings.pop();
                    verdict
                })
            }
        };
        self.depth -= 1;
        verdict
    }

    /// The lightest part that has the `decisive` value is reason enough. Without one, every part is a reason.
    fn junction<T>(
        &mut self,
        decisive: bool,
        parts: impl IntoIterator<Item = T>,
        mut judge: impl FnMut(&mut Self, T) -> Verdict,
    ) -> Verdict {
        let (start, mut total, mut lightest) = (self.used.len(), 0usize, None);
        for part in parts {
            let mark = self.used.len();
            let (holds, weight) = judge(self, part)?;
            if holds == decisive && lightest.is_none_or(|lightest| weight < lightest) {
                self.used.drain(start..mark);
                lightest = Some(weight);
            } else if lightest.is_some() {
                self.used.truncate(mark);
            }
            total = total.saturating_add(weight);
            if lightest == Some(0) {
                break;
            }
        }
        Ok(lightest.map_or((!decisive, total), |weight| (decisive, weight)))
    }

    fn fact(&mut self, fact: Fact) -> Verdict {
        let weigh = |is_real| if is_real { 1 } else { DOUBT };
        let (holds, weight) = match self.model.roles[fact.predicate] {
            Role::Derived => return self.derive(fact),
            Role::Fluent => {
                let holds = self.state[fact.predicate].contains(&fact);
                self.used.extend((holds && !self.added.contains(&fact)).then_some(fact));
                return Ok((holds, 0));
            }
            Role::Static => match self.model.lazy_test(&fact) {
                Some((test, inputs)) if self.view.are_real(&self.model.streams[test].domain, &inputs).is_some() => {
                    let instance = self.view.key(test, &inputs).and_then(|key| self.store.find(&key));
                    if instance.is_some_and(|instance| self.store.is_withheld(instance)) {
                        return Ok((true, 0));
                    }
                    (false, weigh(instance.is_some_and(|instance| self.store.instances[instance].is_exhausted)))
                }
                _ => self.view.origin(&fact).map_or((false, 0), |origin| (true, weigh(origin.is_real))),
            },
        };
        self.used.extend((weight > 0).then_some(fact));
        Ok((holds, weight))
    }

    fn derive(&mut self, fact: Fact) -> Verdict {
        if let Some(Derivation { verdict, reasons, rests_on }) = self.derived.get(&fact) {
            self.lowest = self.lowest.min(*rests_on);
            self.used.extend_from_slice(reasons);
            return Ok(*verdict);
        }
        // No fact may be its own reason, so it is false while it is being derived.
        self.derived
            .insert(fact.clone(), Derivation { verdict: (false, 0), reasons: Vec::new(), rests_on: self.depth });
        let (start, first_tentative) = (self.used.len(), self.tentative.len());
        let outer = (
            std::mem::replace(&mut self.bindings, fact.arguments.to_vec()),
            std::mem::replace(&mut self.lowest, usize::MAX),
        );
        let rules = self.model.domain.rules.iter().filter(|rule| rule.predicate == fact.predicate);
        let verdict = self.junction(true, rules, |prover, rule| prover.formula(&rule.body))?;

        let rests_on = if verdict.0 || self.lowest >= self.depth { usize::MAX } else { self.lowest };
        (self.bindings, self.lowest) = (outer.0, outer.1.min(rests_on));
        if rests_on == usize::MAX {
            self.tentative.drain(first_tentative..).for_each(|fact| _ = self.derived.remove(&fact));
        } else {
            self.tentative.push(fact.clone());
        }
        let mut reasons = self.used.split_off(start);
        let mut seen = FxHashSet::default();
        reasons.retain(|reason| seen.insert(reason.clone()));
        self.used.extend_from_slice(&reasons);
        self.derived.insert(fact, Derivation { verdict, reasons, rests_on });
        Ok(verdict)
    }

    fn or_all(&self, range: Option<Vec<usize>>) -> Vec<usize> {
        let mut objects = range.unwrap_or_else(|| (0..self.view.objects.len()).collect());
        objects.sort_unstable();
        objects.dedup();
        objects
    }

    /// Objects for the next variable, such that with any other `formula` surely does not have the value `wanted`.
    fn range(&self, formula: &Formula, wanted: bool) -> Option<Vec<usize>> {
        match formula {
            Formula::Atom(atom) if wanted => self.atom_range(atom),
            Formula::Atom(_) | Formula::Equal(..) => None,
            Formula::Not(inner) => self.range(inner, !wanted),
            Formula::And(parts) | Formula::Or(parts) => {
                let ranges = parts.iter().map(|part| self.range(part, wanted));
                if formula.needs_all(wanted) { ranges.flatten().min_by_key(Vec::len) } else { union(ranges) }
            }
            Formula::Forall(_, inner) | Formula::Exists(_, inner) => {
                self.range(inner, wanted).filter(|_| !formula.needs_all(wanted))
            }
        }
    }

    fn effect_range(&self, effect: &Effect) -> Option<Vec<usize>> {
        match effect {
            Effect::Set(atom, is_added) => self.atom_range(atom).filter(|_| !is_added),
            Effect::And(parts) => union(parts.iter().map(|part| self.effect_range(part))),
            Effect::When(condition, inner) => self.range(condition, true).or_else(|| self.effect_range(inner)),
            Effect::Forall(_, inner) => self.effect_range(inner),
        }
    }

    fn atom_range(&self, atom: &Atom) -> Option<Vec<usize>> {
        let position = atom.arguments.iter().position(|&term| term == Term::Variable(self.bindings.len()))?;
        let agrees = |(&term, &object): (&Term, &usize)| {
            matches!(term, Term::Variable(variable) if variable >= self.bindings.len())
                || term.bind(&self.bindings) == object
        };
        match self.model.roles[atom.predicate] {
            Role::Fluent => {
                let facts = self.state[atom.predicate]
                    .iter()
                    .filter(|fact| atom.arguments.iter().zip(&fact.arguments).all(agrees));
                Some(facts.map(|fact| fact.arguments[position]).collect())
            }
            Role::Derived => None,
            Role::Static => match self.model.lazy_tests[atom.predicate].map(|test| &self.model.streams[test]) {
                None => Some(self.view.joins.matches(atom, &self.bindings).map(|row| row[position] as usize).collect()),
                Some(test) => {
                    // A test can be a surprise only where its domain holds.
                    let Timing::Lazy { surprise, .. } = &test.timing else { return None };
                    let domain = test.domain_with(surprise, &atom.arguments);
                    domain.filter_map(|atom| self.atom_range(&atom)).min_by_key(Vec::len)
                }
            },
        }
    }
}

fn union(ranges: impl Iterator<Item = Option<Vec<usize>>>) -> Option<Vec<usize>> {
    Some(ranges.collect::<Option<Vec<_>>>()?.concat())
}
