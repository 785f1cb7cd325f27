//! PDDL text to the model, checked against the declarations. Names are folded to lower case, except for those of
//! objects in [embedded](crate::embedded) PDDL.

mod domain;
mod embedded;
mod formula;
mod names;
mod plan;
mod problem;

pub use embedded::{BuiltIn, Host, Reader};

use crate::{Error, sexpr::Sexpr};

/// The words that join or quantify conditions.
const CONNECTIVES: [&str; 6] = ["and", "or", "not", "imply", "exists", "forall"];

/// Whether a word has a meaning of its own at the head of a condition or an effect.
fn is_keyword(word: &str) -> bool {
    CONNECTIVES.contains(&word) || word == "when"
}

/// The one `(define …)` of a file.
fn definition(text: &str) -> Result<Sexpr<'_>, Error> {
    let mut items = Sexpr::read_all(text)?;
    // Files from the days of Lisp planners start with this.
    items.retain(|item| !item.starts_with("in-package"));
    Sexpr::only(items)
}

/// The sections of `(define (KIND name) …)`, sorted into `order` so that names are declared before their use.
fn sections<'a, 'text>(
    root: &'a Sexpr<'text>,
    kind: &str,
    order: &[&'static str],
) -> Result<Vec<(&'static str, &'a Sexpr<'text>)>, Error> {
    let body = match root.list()? {
        [head, title, body @ ..] if head.is("define") && title.starts_with(kind) => body,
        [head, title, ..] if head.is("define") && (title.starts_with("domain") || title.starts_with("problem")) => {
            return Err(title.error(format!("expected `(define ({kind} NAME) …)`: the domain file goes first")));
        }
        _ => return Err(root.error(format!("expected `(define ({kind} NAME) …)`"))),
    };
    let mut ranked = Vec::new();
    for section in body {
        let (keyword, _) = section.call()?;
        let rank = order.iter().position(|known| *known == keyword).ok_or_else(|| {
            let unknown = || section.error(format!("expected a section of a {kind}, but found `{keyword}`"));
            unsupported(section, &keyword).unwrap_or_else(unknown)
        })?;
        ranked.push((rank, section));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    Ok(ranked.into_iter().map(|(rank, section)| (order[rank], section)).collect())
}

/// The error for a keyword that belongs to a part of PDDL, or of a dialect, that is not supported.
fn unsupported(item: &Sexpr, keyword: &str) -> Option<Error> {
    let feature = match keyword {
        ":durative-action" => "durative actions",
        ":process" | ":event" => "processes and events",
        ":constraints" | "preference" => "constraints and preferences",
        ":task" | ":method" | ":htn" => "task hierarchies",
        "probabilistic" | "oneof" => "uncertain effects",
        "<" | "<=" | ">" | ">=" | "=" | "increase" | "decrease" | "assign" | "scale-up" | "scale-down" => {
            "numeric fluents"
        }
        _ => return None,
    };
    Some(item.error(format!("{feature} are not supported: found `{keyword}`")))
}

/// A number that may be part of a cost.
fn number(item: &Sexpr) -> Result<f64, Error> {
    let (word, limit) = (item.word()?, crate::Cost::MAX);
    let number = word.parse().ok().filter(|number: &f64| number.abs() <= limit);
    number.ok_or_else(|| item.error(format!("expected a number within ±{limit:e}, but found `{word}`")))
}

fn is_total_cost(item: &Sexpr) -> bool {
    item.starts_with("total-cost") || item.is("total-cost")
}
