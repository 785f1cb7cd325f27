//! A plan file.

use crate::{Error, Plan, Step, sexpr::Sexpr};

impl Plan {
    /// Reads steps written as `(action object …)`. A step may have a time before it, as in `3:`, and a duration after
    /// it, as in `[1]`. Times must not go back.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut steps = Vec::new();
        let mut latest = f64::NEG_INFINITY;
        for item in Sexpr::read_all(text)? {
            let expected = || item.error("expected a step such as `(action object …)`");
            if item.is_list() {
                let mut words = item.list()?.iter().map(|word| Ok(word.word()?.to_lowercase()));
                let action = words.next().ok_or_else(expected)??;
                steps.push(Step { action, arguments: words.collect::<Result<_, _>>()? });
                continue;
            }
            let word = item.word()?;
            if word == ":" || word.starts_with('[') && word.ends_with(']') {
                continue;
            }
            let time: f64 = word.trim_end_matches(':').parse().map_err(|_| expected())?;
            if time < std::mem::replace(&mut latest, time) {
                return Err(item.error("the steps are not in the order of their times"));
            }
        }
        Ok(Self { steps })
    }
}
