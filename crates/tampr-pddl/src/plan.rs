//! A sequence of actions, by name.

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
pub(crate) fn total(costs: impl Iterator<Item = f64>) -> f64 {
    let sum = costs.fold(0.0, |sum, cost| sum + cost);
    if sum.fract() == 0.0 { sum } else { format!("{sum:.12e}").parse().unwrap_or(sum) }
}
