//! Reads PPDDL as PDDL: each outcome of a `probabilistic` effect becomes an effect under a hidden fact, which the
//! simulator draws before each step. Rewards are dropped.

use tampr_pddl::sexpr::Sexpr;
use tampr_pddl::{Domain, Error, Problem};

use super::initial::{Flattener, Initial};
use crate::text::{Edits, call, head, plain, sections, span, variables};

/// A `probabilistic` effect. It is drawn once for each binding of the quantifiers around it.
pub(crate) struct Lottery {
    pub(crate) action: usize,
    /// The hidden predicate and the probability of each outcome.
    pub(crate) outcomes: Vec<(usize, f64)>,
}

/// The hidden predicates come after all the others.
pub(crate) fn domain(text: &str) -> Result<(Domain, Vec<Lottery>), Error> {
    let items = Sexpr::read_all(text)?;
    let mut reader = Reader { text, edits: Edits::default(), lotteries: Vec::new(), hidden: Vec::new() };
    for (action, section) in sections(&items).filter(|section| head(section) == ":action").enumerate() {
        for field in section.list()?.windows(2).filter(|field| plain(&field[0]) == ":effect") {
            reader.effect(&field[1], action, &[])?;
        }
    }
    let Reader { mut edits, mut lotteries, hidden, .. } = reader;
    if let Some(last) = sections(&items).last().filter(|_| !hidden.is_empty()) {
        let end = span(text, last).end;
        edits.replace(end..end, call(":predicates", &hidden));
    }
    let domain = edits.parse(text, Domain::parse)?;
    let first = domain.predicates.len() - hidden.len();
    lotteries.iter_mut().flat_map(|lottery| &mut lottery.outcomes).for_each(|(predicate, _)| *predicate += first);
    Ok((domain, lotteries))
}

/// The problem lists every fact that may hold at the start, and the [`Initial`] says which do.
pub(super) fn problem(domain: &Domain, text: &str) -> Result<(Problem, Initial), Error> {
    let items = Sexpr::read_all(text)?;
    let (mut flattener, mut parts) = (Flattener { text, edits: Edits::default(), facts: 0 }, Vec::new());
    for section in sections(&items) {
        match head(section).as_str() {
            ":init" => parts.push(flattener.read(section.call()?.1, true)?),
            ":metric" if !plain(section).contains("maximize") => {}
            ":metric" | ":goal-reward" => flattener.edits.replace(span(text, section), " "),
            _ => {}
        }
    }
    Ok((flattener.edits.parse(text, |text| Problem::parse(domain, text))?, Initial::All(parts)))
}

struct Reader<'a> {
    text: &'a str,
    edits: Edits,
    lotteries: Vec<Lottery>,
    /// The declaration of each hidden predicate.
    hidden: Vec<String>,
}

impl Reader<'_> {
    /// What is malformed in other ways is left for the PDDL parser to find.
    fn effect(&mut self, item: &Sexpr, action: usize, quantified: &[String]) -> Result<(), Error> {
        let Ok((keyword, parts)) = item.call() else { return Ok(()) };
        match (keyword.as_str(), parts) {
            ("and", parts) => parts.iter().try_for_each(|part| self.effect(part, action, quantified)),
            ("when", [_, effect]) => self.effect(effect, action, quantified),
            ("forall", [list, effect]) => self.effect(effect, action, &[quantified, &variables(list)].concat()),
            ("increase" | "decrease", [what, _]) if is_reward(what) => {
                self.edits.replace(span(self.text, item), "(and)");
                Ok(())
            }
            ("probabilistic", _) => self.lottery(item, action, quantified),
            _ => Ok(()),
        }
    }

    fn lottery(&mut self, item: &Sexpr, action: usize, quantified: &[String]) -> Result<(), Error> {
        const MAX_QUANTIFIED: usize = 2;
        if quantified.len() > MAX_QUANTIFIED {
            return Err(item.error(format!("`probabilistic` is under more than {MAX_QUANTIFIED} quantified variables")));
        }
        self.edits.replace(span(self.text, &item.list()?[0]), "and");
        let mut lottery = Lottery { action, outcomes: Vec::new() };
        for Outcome { probability, label, body } in outcomes(item)? {
            // No PDDL name starts with this character.
            let fact = call(&format!("#outcome{}", self.hidden.len()), quantified);
            lottery.outcomes.push((self.hidden.len(), probability));
            self.edits.replace(span(self.text, label), format!("(when {fact} "));
            self.hidden.push(fact);
            self.effect(body, action, quantified)?;
            let end = span(self.text, body).end;
            self.edits.replace(end..end, ")");
        }
        self.lotteries.push(lottery);
        Ok(())
    }
}

/// One branch of a `(probabilistic …)`.
pub(super) struct Outcome<'a, 'text> {
    pub(super) probability: f64,
    /// The probability as it was written.
    pub(super) label: &'a Sexpr<'text>,
    pub(super) body: &'a Sexpr<'text>,
}

/// The branches of a `(probabilistic …)`.
pub(super) fn outcomes<'a, 'text>(item: &'a Sexpr<'text>) -> Result<Vec<Outcome<'a, 'text>>, Error> {
    let mut outcomes = Vec::new();
    for pair in item.call()?.1.chunks(2) {
        let (label, probability) = (&pair[0], probability(&pair[0])?);
        let body = pair.get(1).ok_or_else(|| label.error("this probability has no effect after it"))?;
        outcomes.push(Outcome { probability, label, body });
    }
    if outcomes.iter().map(|outcome| outcome.probability).sum::<f64>() > 1.0 + 1e-6 {
        return Err(item.error("these probabilities add up to more than 1"));
    }
    Ok(outcomes)
}

/// The outcome that a uniform draw from 0 to 1 picks. There may be none if the probabilities add up to less than 1.
pub(super) fn outcome_at<T>(outcomes: &[(T, f64)], mut draw: f64) -> Option<&T> {
    let picked = outcomes.iter().find(|(_, probability)| {
        draw -= probability;
        draw < 0.0
    });
    picked.map(|(outcome, _)| outcome)
}

pub(super) fn is_reward(function: &Sexpr) -> bool {
    plain(function).trim_matches(['(', ')']) == "reward"
}

fn probability(item: &Sexpr) -> Result<f64, Error> {
    let word = plain(item);
    let (above, below) = word.split_once('/').unwrap_or((&word, "1"));
    let value = above.parse().ok().zip(below.parse().ok()).map(|(above, below): (f64, f64)| above / below);
    let expected = || item.error("expected a probability from 0 to 1, such as `0.4` or `2/5`");
    value.filter(|value| (0.0..=1.0).contains(value)).ok_or_else(expected)
}
