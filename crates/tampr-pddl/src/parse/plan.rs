//! A plan file.

use crate::{Error, Plan, Step, TimedPlan, sexpr::Sexpr};

impl TimedPlan {
    /// Reads steps written as `(action object …)`. A step may have a time before it, as in `3:`, and a duration after
    /// it, as in `[1]`, which is ignored. The steps without a time get the times 1, 2, 3 and so on, as in VAL.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (mut steps, mut untimed) = (Vec::new(), 0.0);
        let items = Sexpr::read_all(text)?;
        for group in items.split_inclusive(Sexpr::is_list) {
            let step = group.last().filter(|item| item.is_list());
            let time = time_among(&group[..group.len() - usize::from(step.is_some())])?;
            let Some(step) = step else { break };
            let time = time.unwrap_or_else(|| {
                untimed += 1.0;
                untimed
            });
            steps.push((time, read_step(step)?));
        }
        Ok(Self::new(steps))
    }
}

impl Plan {
    /// Reads a plan as [`TimedPlan::parse`] does, and puts its steps in the order of their times. The times are then
    /// forgotten, so only a [`TimedPlan`] can tell whether simultaneous steps interfere.
    pub fn parse(text: &str) -> Result<Self, Error> {
        TimedPlan::parse(text).map(Self::from)
    }
}

fn read_step(item: &Sexpr) -> Result<Step, Error> {
    let mut words = item.list()?.iter().map(|word| Ok(word.word()?.to_lowercase()));
    let action = words.next().ok_or_else(|| expected_step(item))??;
    Ok(Step { action, arguments: words.collect::<Result<_, _>>()? })
}

/// The time in the words between two steps. They may also hold a duration, with or without spaces around its brackets.
fn time_among(words: &[Sexpr]) -> Result<Option<f64>, Error> {
    let (mut time, mut open_bracket) = (None, None);
    for word in words {
        for piece in word.word()?.split_inclusive(['[', ']', ':']) {
            let number = piece.trim_end_matches(['[', ':']);
            if open_bracket.is_none() && !number.is_empty() {
                let finite = number.parse().ok().filter(|time: &f64| time.is_finite());
                time = Some(finite.ok_or_else(|| expected_step(word))?);
            }
            if piece.ends_with(['[', ']']) {
                open_bracket = piece.ends_with('[').then_some(word);
            }
        }
    }
    open_bracket.map_or(Ok(time), |word| Err(word.error("this `[` is never closed")))
}

fn expected_step(item: &Sexpr) -> Error {
    item.error("expected a step such as `(action object …)`")
}
