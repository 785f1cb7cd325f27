//! Transitions as text: `(:objects …)` starts an episode, and then `(:state …)` and `(:action …)` take turns.

use std::sync::Arc;

use tampr_pddl::sexpr::Sexpr;
use tampr_pddl::{Error, Problem, Step};

use crate::Vocabulary;
use crate::text::{call, plain, span, within};
use crate::world::{Call, State, Transition, World};

const FORMAT: &str = "(:format 1)";

pub(crate) fn write(transitions: &[Transition]) -> String {
    let mut lines = vec![FORMAT.to_owned()];
    let mut last: Option<&Transition> = None;
    for transition @ Transition { world, before, call: taken, after } in transitions {
        let state = |state: &State| call(":state", world.texts(state.facts()));
        if !last.is_some_and(|last| Arc::ptr_eq(&last.world, world) && last.after == *before) {
            lines.extend([String::new(), world.declaration(), state(before)]);
        }
        lines.extend([call(":action", [world.step(world.vocabulary.domain(), taken)]), state(after)]);
        last = Some(transition);
    }
    lines.join("\n") + "\n"
}

pub(crate) fn read(vocabulary: &Vocabulary, text: &str) -> Result<Vec<Transition>, Error> {
    let mut transitions = Vec::new();
    let (mut world, mut state) = (None, None);
    let mut pending: Option<(Call, &Sexpr)> = None;
    let items = Sexpr::read_all(text)?;
    for item in &items {
        let (keyword, parts) = item.call()?;
        match (keyword.as_str(), &world) {
            (":format", _) if plain(item) == FORMAT => {}
            (":format", _) => return Err(item.error(format!("this release reads only `{FORMAT}`"))),
            (":objects" | ":action", _) if pending.is_some() => break,
            (":objects", _) => (world, state) = (Some(objects(vocabulary, text, item)?), None),
            (":state" | ":action", None) => return Err(item.error("expected `(:objects …)` before this")),
            (":state", Some(world)) => {
                let facts = parts.iter().map(|part| world.fact(&words(part)?).map_err(|cause| part.error(cause)));
                let after = world.state(facts.collect::<Result<_, _>>()?);
                let after = after.map_err(|error| item.error(error.to_string()))?;
                if let (Some(before), Some((call, _))) = (state.replace(after.clone()), pending.take()) {
                    transitions.push(Transition { world: Arc::clone(world), before, call, after });
                }
            }
            (":action", Some(_)) if state.is_none() => return Err(item.error("expected `(:state …)` before this")),
            (":action", Some(world)) => {
                let [step] = item.arguments()?;
                let mut names = words(step)?.into_iter().map(str::to_owned);
                let named = Step { action: names.next().unwrap_or_default(), arguments: names.collect() };
                pending = Some((world.call(vocabulary.domain(), &named).map_err(|cause| step.error(cause))?, item));
            }
            _ => return Err(item.error(format!("expected `:objects`, `:state` or `:action`, but found `{keyword}`"))),
        }
    }
    match pending {
        Some((_, item)) => Err(item.error("this action has no `(:state …)` after it")),
        None if transitions.is_empty() => Err(Error { message: "the log has no transition".to_owned(), offset: 0 }),
        None => Ok(transitions),
    }
}

fn objects(vocabulary: &Vocabulary, text: &str, item: &Sexpr) -> Result<Arc<World>, Error> {
    let (place, parse) = (span(text, item), |text: &str| Problem::parse(vocabulary.domain(), text));
    let problem = within("(define (problem log)", &text[place.clone()], "(:goal (and)))", parse)
        .map_err(|error| Error { offset: place.start + error.offset, ..error })?;
    Ok(World::new(vocabulary, problem.objects))
}

fn words<'a>(item: &Sexpr<'a>) -> Result<Vec<&'a str>, Error> {
    item.list()?.iter().map(Sexpr::word).collect()
}
