//! Actions by name, in a sequence or at given times.

use std::fmt;

/// A sequence of actions. It displays in the competition's format, one step to a line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// The actions, in order.
    pub steps: Vec<Step>,
}

/// An action applied to objects. It displays as `(action object …)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The name of the action.
    pub action: String,
    /// The name of the object for each of its parameters.
    pub arguments: Vec<String>,
}

/// Steps that each have a time, as a plan file gives them. Several may happen at once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimedPlan {
    /// Each step with its time, in any order.
    pub steps: Vec<(f64, Step)>,
    /// Steps within a tenth of this after a step are simultaneous with it. It has the meaning of VAL's `-t`.
    pub tolerance: f64,
}

impl TimedPlan {
    /// The tolerance of a new plan, which is VAL's default too.
    pub const DEFAULT_TOLERANCE: f64 = 0.01;

    /// A plan of these steps, with the default tolerance.
    pub fn new(steps: Vec<(f64, Step)>) -> Self {
        Self { steps, tolerance: Self::DEFAULT_TOLERANCE }
    }

    /// The indices of the steps in the order of their times, grouped into happenings: sets of simultaneous steps.
    pub(crate) fn happenings(&self) -> Vec<Vec<usize>> {
        let time = |index: usize| self.steps[index].0;
        let mut order = Vec::from_iter(0..self.steps.len());
        order.sort_by(|&a, &b| time(a).total_cmp(&time(b)));
        let mut happenings: Vec<Vec<usize>> = Vec::new();
        for index in order {
            match happenings.last_mut() {
                Some(last) if time(index) <= time(last[0]) + self.tolerance / 10.0 => last.push(index),
                _ => happenings.push(vec![index]),
            }
        }
        happenings
    }
}

impl From<TimedPlan> for Plan {
    /// The steps in the order of their times. Those with the same time keep their order.
    fn from(TimedPlan { mut steps, .. }: TimedPlan) -> Self {
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { steps: steps.into_iter().map(|(_, step)| step).collect() }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps.iter().try_for_each(|step| writeln!(f, "{step}"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&bracketed(&self.action, &self.arguments))
    }
}

/// `(head part …)`.
pub(crate) fn bracketed(head: &str, parts: impl IntoIterator<Item: fmt::Display>) -> String {
    let parts: String = parts.into_iter().map(|part| format!(" {part}")).collect();
    format!("({head}{parts})")
}

/// A sum of costs without the noise that binary fractions leave in it, so that 0.1 and 0.2 make 0.3.
pub(crate) fn total(initial: f64, costs: impl Iterator<Item = f64>) -> f64 {
    let sum = costs.fold(initial, |sum, cost| sum + cost);
    if sum.fract() == 0.0 { sum } else { format!("{sum:.12e}").parse().unwrap_or(sum) }
}
