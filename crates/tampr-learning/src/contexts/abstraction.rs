use std::collections::BTreeMap;

use crate::contexts::independence::parents;
use crate::contexts::{Error, Sampling, Simulator, Space};

/// What an agent holds itself to: some variables keep to some of their values. The default allows everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Context(pub(crate) BTreeMap<usize, Vec<u32>>);

/// A smaller problem. Its other variables stand still, and a step that leaves its context ends in *limbo*.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Abstraction {
    context: Context,
    kept: Vec<bool>,
}

impl Context {
    /// Also holds a variable to these values.
    #[must_use]
    pub fn and(mut self, variable: usize, values: impl IntoIterator<Item = u32>) -> Self {
        let values = Vec::from_iter(values);
        self.0.entry(variable).or_insert_with(|| values.clone()).retain(|value| values.contains(value));
        self
    }

    /// Whether a state is within it.
    pub fn admits(&self, state: &[u32]) -> bool {
        self.0.iter().all(|(&variable, values)| state.get(variable).is_some_and(|value| values.contains(value)))
    }
}

impl Abstraction {
    /// One that drops nothing. With the default context it is the whole problem.
    pub fn limbo_only(simulator: &dyn Simulator, context: Context) -> Result<Self, Error> {
        let space = Space::of(simulator)?;
        for (&variable, values) in &context.0 {
            if values.is_empty() {
                return Err(Error::Input(format!("the context leaves variable {variable} no value")));
            }
            values.iter().try_for_each(|&value| space.check(variable, value))?;
        }
        Ok(Self { context, kept: vec![true; space.sizes.len()] })
    }

    /// One that keeps the variables of the reward and of the context, and all that those are seen to depend on within
    /// the context. A dependence that is too rare for the `sampling` is missed.
    pub fn learn(simulator: &mut dyn Simulator, context: Context, sampling: Sampling) -> Result<Self, Error> {
        let (Self { context, mut kept }, space) = (Self::limbo_only(simulator, context)?, Space::of(simulator)?);
        let parents = parents(simulator, &space, &context, sampling)?;
        let mut due: Vec<usize> = space.rewarded.iter().chain(context.0.keys()).copied().collect();
        kept.fill(false);
        while let Some(variable) = due.pop() {
            if !std::mem::replace(&mut kept[variable], true) {
                due.extend(&parents[variable]);
            }
        }
        Ok(Self { context, kept })
    }

    /// One with no context that keeps these variables.
    pub fn keeping(kept: Vec<bool>) -> Self {
        Self { context: Context::default(), kept }
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// For each variable, whether it matters.
    pub fn kept(&self) -> &[bool] {
        &self.kept
    }

    /// The values of the variables that it keeps.
    pub(crate) fn compact(&self, state: &[u32]) -> Vec<u32> {
        state.iter().zip(&self.kept).filter(|(_, is_kept)| **is_kept).map(|(value, _)| *value).collect()
    }
}
