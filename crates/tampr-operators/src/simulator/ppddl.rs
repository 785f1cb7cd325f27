//! Reads PPDDL as PDDL: each outcome of a `probabilistic` effect becomes an effect under a hidden fact, which the
//! simulator draws before each step. Rewards are dropped.

use tampr_pddl::sexpr::Sexpr;
use tampr_pddl::{Domain, Error, Problem};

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

pub(crate) fn problem(domain: &Domain, text: &str) -> Result<Problem, Error> {
    let (items, mut edits) = (Sexpr::read_all(text)?, Edits::default());
    let is_reward = |section: &&Sexpr| match head(section).as_str() {
        ":goal-reward" => true,
        ":metric" => plain(section).contains("maximize"),
        _ => false,
    };
    sections(&items).filter(is_reward).for_each(|section| edits.replace(span(text, section), " "));
    edits.parse(text, |text| Problem::parse(domain, text))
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
            ("increase" | "decrease", [what, _]) if plain(what).trim_matches(['(', ')']) == "reward" => {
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
        let (items, mut outcomes) = (item.list()?, Vec::new());
        self.edits.replace(span(self.text, &items[0]), "and");
        for pair in items[1..].chunks(2) {
            let chance = probability(&pair[0])?;
            let effect = pair.get(1).ok_or_else(|| pair[0].error("this probability has no effect after it"))?;
            // No PDDL name starts with this character.
            let fact = call(&format!("#outcome{}", self.hidden.len()), quantified);
            outcomes.push((self.hidden.len(), chance));
            self.edits.replace(span(self.text, &pair[0]), format!("(when {fact} "));
            self.hidden.push(fact);
            self.effect(effect, action, quantified)?;
            let end = span(self.text, effect).end;
            self.edits.replace(end..end, ")");
        }
        if outcomes.iter().map(|(_, chance)| chance).sum::<f64>() > 1.0 + 1e-6 {
            return Err(item.error("these probabilities add up to more than 1"));
        }
        self.lotteries.push(Lottery { action, outcomes });
        Ok(())
    }
}

fn probability(item: &Sexpr) -> Result<f64, Error> {
    let word = plain(item);
    let (above, below) = word.split_once('/').unwrap_or((&word, "1"));
    let value = above.parse().ok().zip(below.parse().ok()).map(|(above, below): (f64, f64)| above / below);
    let expected = || item.error("expected a probability from 0 to 1, such as `0.4` or `2/5`");
    value.filter(|value| (0.0..=1.0).contains(value)).ok_or_else(expected)
}
