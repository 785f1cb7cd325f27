//! A problem in the form that the algorithms use: numbered, checked, and rewritten for search.

mod declarations;
mod outlines;
mod rewrite;
mod timing;

use crate::sexpr::Sexpr;
use crate::{Action, Atom, Cost, Domain, Effect, Fact, Formula, Role, Term};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::streams::knowledge::Values;
use crate::streams::outcome::Halt;
use crate::streams::{Error, Hints, Problem, Solver, Tuple};
pub(crate) use declarations::Declarations;
use declarations::{declare, declare_uses};
pub use outlines::Pattern;
pub(crate) use rewrite::Guard;

/// The numbers of some objects or values.
pub(crate) type Objects = SmallVec<[usize; 4]>;

pub(crate) struct Model {
    /// The domain that is searched.
    pub(crate) domain: Domain,
    /// Its objects are the values that were given, under the same numbers. Each step costs 1 here.
    pub(crate) problem: crate::Problem,
    pub(crate) roles: Vec<Role>,
    /// How many predicates come before those that rewriting adds.
    pub(crate) own_predicates: usize,
    pub(crate) streams: Vec<Stream>,
    /// The predicates that no initial fact, action or stream makes true.
    pub(crate) never_true: Vec<String>,
    /// Each stream as an action without effects, so that the grounder finds its instances.
    pub(crate) joins: Domain,
    /// For each function that has a procedure, the facts that its arguments must have.
    pub(crate) functions: Vec<Option<Vec<Atom>>>,
    pub(crate) numbers: FxHashMap<Fact, f64>,
    /// For each predicate, the lazy test whose surprises it records.
    pub(crate) lazy_tests: Vec<Option<usize>>,
    /// For each stream with fluents, how a search is kept from using it in a state where it has failed.
    pub(crate) guards: Vec<Option<Guard>>,
    /// The type of every value, and the type of the objects that stand for such states.
    pub(crate) value_type: usize,
    pub(crate) state_type: usize,
}

/// The variables of its atoms are its inputs, then its outputs.
pub(crate) struct Stream {
    pub(crate) name: String,
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    pub(crate) domain: Vec<Atom>,
    pub(crate) fluents: Vec<usize>,
    pub(crate) certified: Vec<Atom>,
    pub(crate) timing: Timing,
    pub(crate) hints: Hints,
}

/// When a stream is called.
pub(crate) enum Timing {
    /// Never: what it certifies simply follows.
    Rule,
    /// At any level, since a plan may rely on its failure.
    Always,
    /// When the level allows.
    Eager,
    /// When a candidate plan needs it. Until then, the search has placeholders for its outputs.
    Planned,
    /// Likewise, but its instances are never listed. A search takes each to have the `expected` result unless its
    /// `surprise` is a fact.
    Lazy { expected: bool, surprise: Atom },
}

impl Stream {
    /// Whether a certified fact of this predicate holds only in the state that it was certified for. One that says
    /// nothing of the inputs, such as that an output is a path, holds in all.
    pub(crate) fn is_tied(&self, predicate: usize) -> bool {
        let has_input = |atom: &Atom| (0..self.inputs).any(|input| atom.arguments.contains(&Term::Variable(input)));
        let is_tied = |atom: &Atom| has_input(atom) || !self.certified.iter().any(has_input);
        !self.fluents.is_empty() && self.certified.iter().any(|atom| atom.predicate == predicate && is_tied(atom))
    }

    /// Its domain for a use of `pattern`, which has each input just once, with these arguments.
    pub(crate) fn domain_with(&self, pattern: &Atom, arguments: &[Term]) -> impl Iterator<Item = Atom> {
        let inputs = inputs_in(pattern, arguments);
        self.domain.iter().map(move |Atom { predicate, arguments }| {
            let substitute = |&term| if let Term::Variable(input) = term { inputs[input] } else { term };
            Atom { predicate: *predicate, arguments: arguments.iter().map(substitute).collect() }
        })
    }
}

impl Model {
    pub(crate) fn new(given: &mut Problem, solver: &Solver) -> Result<(Self, Values), Error> {
        let Declarations { mut domain, mut streams, mut functions, .. } = std::mem::take(&mut given.declarations);
        let mut values = Values::default();
        let mut fact = |declared: &mut Vec<_>, tuple: &Tuple| {
            let predicate = declare(declared, &tuple.name, tuple.values.len());
            let predicate = predicate.map_err(|cause| Error::Problem(format!("the initial {tuple}: {cause}")))?;
            Ok(Fact { predicate, arguments: tuple.values.iter().map(|value| values.number(value)).collect() })
        };
        let initial = given.initial.iter().map(|tuple| fact(&mut domain.predicates, tuple));
        let initial = initial.collect::<Result<Vec<_>, Error>>()?;
        let mut numbers = FxHashMap::default();
        for (tuple, number) in &given.numbers {
            numbers.insert(fact(&mut domain.functions, tuple)?, checked_cost(*number, || tuple.to_string())?);
        }

        let (condition, goal_values) =
            given.goal.as_ref().ok_or_else(|| Error::Problem("the problem has no goal".to_owned()))?;
        let goal = read_goal(&mut domain, condition, goal_values.len());
        let goal = goal.map_err(|error| Error::Problem(format!("the goal: {error}")))?;
        let constants = domain.constants.drain(..).map(|constant| {
            let missing = || Error::Problem(format!("the constant `{}` has no value", constant.name));
            given.constants.get(&constant.name).ok_or_else(missing)
        });
        let named = constants.chain(goal_values.iter().map(Ok)).map(|value| Ok(values.number(value?)));
        let named = named.collect::<Result<Vec<_>, Error>>()?;
        let atoms = streams.iter_mut().flat_map(|stream| stream.domain.iter_mut().chain(&mut stream.certified));
        atoms.chain(functions.iter_mut().flat_map(|(_, atoms)| atoms)).for_each(|atom| rewrite::renumber(atom, &named));

        for stream in &mut streams {
            stream.hints = given.procedures.get(&stream.name).map(|procedure| procedure.hints).unwrap_or_default();
        }
        if solver.has_unit_costs {
            domain.actions.iter_mut().for_each(|action| action.cost = Cost::Number(1.0));
        }
        // The search prices a plan with lower bounds of the functions that it has not called yet.
        if let Some(Action { name, .. }) = domain.actions.iter().find(|action| !action.cost.is_monotone()) {
            let cause = "with streams, a cost cannot subtract, and can divide only by a positive number";
            return Err(Error::Problem(format!("the action `{name}`: {cause}")));
        }
        let mut by_function = vec![None; domain.functions.len()];
        functions.into_iter().for_each(|(function, atoms)| by_function[function] = Some(atoms));
        let mut model = Self {
            problem: crate::Problem { initial, goal, ..crate::Problem::new(&domain) },
            roles: domain.roles(),
            own_predicates: domain.predicates.len(),
            value_type: domain.add_type("value", Domain::OBJECT),
            state_type: domain.add_type("state", Domain::OBJECT),
            domain,
            streams,
            never_true: Vec::new(),
            joins: Domain::default(),
            functions: by_function,
            numbers,
            lazy_tests: Vec::new(),
            guards: Vec::new(),
        };
        model.check_roles()?;
        let is_given = |predicate: usize| {
            model.roles[predicate] != Role::Static
                || model.certifiers(predicate).next().is_some()
                || model.problem.initial.iter().any(|fact| fact.predicate == predicate)
        };
        let absent = (0..model.own_predicates).filter(|&it| !is_given(it));
        model.never_true = absent.map(|predicate| model.domain.predicates[predicate].name.clone()).collect();
        model.choose_timings(solver.algorithm)?;
        model.rewrite(&named);
        if let Some((outlines, is_exact)) = &given.outlines {
            model.follow(outlines, *is_exact, &mut values)?;
        }
        model.finish(values.len())?;
        Ok((model, values))
    }

    fn check_roles(&self) -> Result<(), Error> {
        let name = |predicate: usize| &self.domain.predicates[predicate].name;
        let streams = self.streams.iter().map(|stream| (&stream.name, [&stream.domain[..], &stream.certified]));
        let functions = self.domain.functions.iter().zip(&self.functions);
        let functions = functions.filter_map(|(function, atoms)| Some((&function.name, [atoms.as_deref()?, &[]])));
        for (user, atoms) in streams.chain(functions) {
            if let Some(atom) = atoms.into_iter().flatten().find(|atom| self.roles[atom.predicate] != Role::Static) {
                let cause = "which an action changes or a `:derived` decides, but streams deal only in static facts";
                return Err(Error::Problem(format!("`{user}` uses `{}`, {cause}", name(atom.predicate))));
            }
        }
        let mut fluents =
            self.streams.iter().flat_map(|stream| stream.fluents.iter().map(move |&fluent| (stream, fluent)));
        match fluents
            .find(|&(_, fluent)| self.roles[fluent] == Role::Derived || self.certifiers(fluent).next().is_some())
        {
            Some((Stream { name: stream, .. }, fluent)) => {
                Err(Error::Problem(format!("the fluent `{}` of `{stream}` is derived or certified", name(fluent))))
            }
            None => Ok(()),
        }
    }

    fn certifiers(&self, predicate: usize) -> impl Iterator<Item = &Stream> {
        self.streams.iter().filter(move |stream| stream.certified.iter().any(|atom| atom.predicate == predicate))
    }

    /// Fills in what depends on the final list of predicates.
    fn finish(&mut self, values: usize) -> Result<(), Error> {
        (0..values).for_each(|_| _ = self.problem.add_object("", self.value_type));
        self.problem.check(&self.domain).map_err(Error::Problem)?;
        self.roles = self.domain.roles();
        self.lazy_tests = vec![None; self.roles.len()];
        self.joins.predicates.clone_from(&self.domain.predicates);
        for (index, stream) in self.streams.iter().enumerate() {
            stream.fluents.iter().for_each(|&fluent| self.roles[fluent] = Role::Fluent);
            let mut precondition = Formula::And(stream.domain.iter().cloned().map(Formula::Atom).collect());
            if let Timing::Lazy { surprise, .. } = &stream.timing {
                self.lazy_tests[surprise.predicate] = Some(index);
                precondition = Formula::Or(Vec::new());
            }
            let (parameters, effect) = (vec![Domain::OBJECT; stream.inputs], Effect::And(Vec::new()));
            self.joins.actions.push(Action {
                name: String::new(),
                parameters,
                precondition,
                effect,
                cost: Cost::Number(0.0),
            });
        }
        Ok(())
    }

    /// The cost of a step, which has its action for a predicate, if `number` has one for each function in it.
    pub(crate) fn cost(
        &self,
        step: &Fact,
        mut number: impl FnMut(Fact) -> Result<Option<f64>, Halt>,
    ) -> Result<Option<f64>, Halt> {
        let mut halt = None;
        let cost = self.domain.actions[step.predicate].cost.value(&step.arguments, &mut |function| {
            number(function).unwrap_or_else(|cause| halt.replace(cause).and(None))
        });
        halt.map_or(Ok(cost), Err)
    }

    /// The lazy test that a fact would be the surprise of, with its inputs.
    pub(crate) fn lazy_test(&self, fact: &Fact) -> Option<(usize, Objects)> {
        let stream = self.lazy_tests[fact.predicate]?;
        let Timing::Lazy { surprise, .. } = &self.streams[stream].timing else { return None };
        Some((stream, inputs_in(surprise, &fact.arguments)))
    }
}

/// The `arguments` in the order of the variables of `atom`, which has each just once.
fn inputs_in<T: Copy>(atom: &Atom, arguments: &[T]) -> SmallVec<[T; 4]> {
    let position = |input| atom.arguments.iter().position(|&term| term == Term::Variable(input));
    (0..arguments.len()).filter_map(position).map(|position| arguments[position]).collect()
}

/// Its objects are the domain's constants, then `values` more.
fn read_goal(domain: &mut Domain, condition: &str, values: usize) -> Result<Formula, crate::Error> {
    declare_uses(domain, &Sexpr::read(condition)?, false)?;
    let objects: String = (0..values).map(|value| format!(" ${value}")).collect();
    let text = format!("(define (problem goal) (:objects{objects}) (:goal {condition}\n))");
    Ok(crate::Problem::parse(domain, &text)?.goal)
}

pub(crate) fn checked_cost(cost: f64, source: impl FnOnce() -> String) -> Result<f64, Error> {
    if (0.0..=Cost::MAX).contains(&cost) || cost == f64::INFINITY {
        return Ok(cost);
    }
    Err(Error::Problem(format!("{} is {cost}, but a cost must be from 0 to {:e}, or infinite", source(), Cost::MAX)))
}
