//! A problem as its user states it.

use std::collections::BTreeMap;

use crate::streams::model::{Declarations, Pattern};
use crate::streams::procedure::Procedure;
use crate::streams::{Batch, Batches, Error, External, Failure, Hints, Tuple, Value};

/// The steps that a plan must have: each the name of an action, and a pattern for each of its parameters.
pub type Outline = Vec<(String, Vec<Pattern>)>;

/// A domain, its streams with their procedures, the initial facts and the goal. Names ignore letter case.
///
/// What does not fit the domain or the streams is reported by [`Solver::solve`](crate::streams::Solver::solve).
pub struct Problem<'a> {
    pub(crate) declarations: Declarations,
    pub(crate) constants: BTreeMap<String, Value>,
    pub(crate) initial: Vec<Tuple>,
    pub(crate) numbers: Vec<(Tuple, f64)>,
    pub(crate) goal: Option<(String, Vec<Value>)>,
    pub(crate) procedures: BTreeMap<String, Procedure<'a>>,
    /// The outlines that a plan must follow one of, and whether it may have no other steps.
    pub(crate) outlines: Option<(Vec<Outline>, bool)>,
}

impl<'a> Problem<'a> {
    /// Reads the text of a domain file, and of any number of stream files.
    pub fn parse(domain: &str, streams: &[&str]) -> Result<Self, Error> {
        Ok(Self {
            declarations: Declarations::parse(domain, streams)?,
            constants: BTreeMap::new(),
            initial: Vec::new(),
            numbers: Vec::new(),
            goal: None,
            procedures: BTreeMap::new(),
            outlines: None,
        })
    }

    /// What the stream files declare a procedure for.
    pub fn externals(&self) -> &[External] {
        &self.declarations.externals
    }

    /// Gives one of the domain's `:constants` its value.
    pub fn constant(&mut self, name: &str, value: Value) -> &mut Self {
        self.constants.insert(name.to_lowercase(), value);
        self
    }

    /// Adds a fact to the initial state.
    pub fn fact(&mut self, predicate: &str, values: impl IntoIterator<Item = Value>) -> &mut Self {
        self.initial.push(Tuple::new(predicate, values));
        self
    }

    /// Sets one value of a cost function.
    pub fn number(&mut self, function: &str, values: impl IntoIterator<Item = Value>, number: f64) -> &mut Self {
        self.numbers.push((Tuple::new(function, values), number));
        self
    }

    /// Sets the goal: a PDDL condition in which `$0`, `$1` and so on stand for `values`.
    pub fn goal(&mut self, condition: &str, values: impl IntoIterator<Item = Value>) -> &mut Self {
        self.goal = Some((condition.to_owned(), values.into_iter().collect()));
        self
    }

    /// Allows only plans that have the steps of one of these outlines in order, and if `is_exact` no others.
    pub fn outlines(&mut self, outlines: Vec<Outline>, is_exact: bool) -> &mut Self {
        self.outlines = Some((outlines, is_exact));
        self
    }

    /// Sets the procedure of a stream. It takes the inputs and gives tuples of outputs, which are asked for one at a
    /// time, so there may be no end to them. An item may also be an `Option`, with `None` for an attempt that failed.
    pub fn sampler<I>(&mut self, name: &str, mut sample: impl FnMut(&[Value]) -> I + 'a) -> &mut Self
    where
        I: IntoIterator<Item: Into<Option<Vec<Value>>>, IntoIter: 'a>,
    {
        self.fluent_sampler(name, move |inputs, _| sample(inputs))
    }

    /// [`sampler`](Self::sampler) for a stream with `:fluents`. It also takes the facts of those predicates in the
    /// state where its result is used.
    pub fn fluent_sampler<I>(&mut self, name: &str, mut sample: impl FnMut(&[Value], &[Tuple]) -> I + 'a) -> &mut Self
    where
        I: IntoIterator<Item: Into<Option<Vec<Value>>>, IntoIter: 'a>,
    {
        self.stream(name, move |inputs, fluents| {
            let attempts = sample(inputs, fluents).into_iter();
            Ok(Box::new(
                attempts.map(|attempt| Ok(Batch { outputs: Vec::from_iter(attempt.into()), facts: Vec::new() })),
            ))
        })
    }

    /// Sets the procedure of a stream without outputs, or of a `:predicate`.
    pub fn test(&mut self, name: &str, mut test: impl FnMut(&[Value]) -> bool + 'a) -> &mut Self {
        self.sampler(name, move |inputs| [test(inputs).then(Vec::new)])
    }

    /// The general form of [`sampler`](Self::sampler): a call may give several outputs, wild facts, or an error.
    pub fn stream(
        &mut self,
        name: &str,
        start: impl FnMut(&[Value], &[Tuple]) -> Result<Batches<'a>, Failure> + 'a,
    ) -> &mut Self {
        self.procedure(name).start = Some(Box::new(start));
        self
    }

    /// Sets the procedure of a `:function`. An infinite cost rules the action out.
    pub fn function(&mut self, name: &str, cost: impl FnMut(&[Value]) -> Result<f64, Failure> + 'a) -> &mut Self {
        self.procedure(name).evaluate = Some(Box::new(cost));
        self
    }

    /// Gives a function a lower bound, where `None` is an argument that has not been sampled yet. The function itself
    /// is then called only for the steps of candidate plans, unless it is [eager](Hints::is_eager).
    pub fn lower_bound(
        &mut self,
        name: &str,
        bound: impl FnMut(&[Option<Value>]) -> Result<f64, Failure> + 'a,
    ) -> &mut Self {
        self.procedure(name).lower_bound = Some(Box::new(bound));
        self
    }

    /// Sets the advice about a stream or function.
    pub fn hints(&mut self, name: &str, hints: Hints) -> &mut Self {
        self.procedure(name).hints = hints;
        self
    }

    fn procedure(&mut self, name: &str) -> &mut Procedure<'a> {
        self.procedures.entry(name.to_lowercase()).or_default()
    }
}
