//! Whether simultaneous steps get in each other's way. They do if one sets a fact that another tests, or if one adds a
//! fact that another deletes. This is the mutex rule of PDDL 2.1, as VAL applies it.

use rustc_hash::FxHashMap;

use super::world::{Call, Event, World};
use crate::{Fact, NoPlan};

/// Two steps that cannot be simultaneous, by their indices, and what each does with one fact.
pub(super) struct Interference {
    pub(super) fact: Fact,
    pub(super) steps: [(usize, &'static str); 2],
}

/// The steps that set one fact. Two of them are enough to find one that differs from any given step.
struct Setters {
    value: bool,
    first: usize,
    second: Option<usize>,
}

/// The first interference among calls that are made together in `world`.
pub(super) fn find(world: &World, calls: &[Call]) -> Result<Option<Interference>, NoPlan> {
    let verb = |value| if value { "adds" } else { "deletes" };
    let mut found = None;
    // There is an entry for each value that a fact is given.
    let mut set: FxHashMap<Fact, Vec<Setters>> = FxHashMap::default();
    for (step, call) in calls.iter().enumerate() {
        world.visit_effect(call, &mut |event| {
            let Event::Set(fact, value) = event else { return Ok(()) };
            let entries = set.entry(fact.clone()).or_default();
            // Steps come in order, so any other step that gave the opposite value is the first that did.
            if let Some(opposite) = entries.iter().find(|it| it.value != value && it.first != step) {
                found
                    .get_or_insert(Interference { fact, steps: [(step, verb(value)), (opposite.first, verb(!value))] });
            }
            match entries.iter_mut().find(|it| it.value == value) {
                None => entries.push(Setters { value, first: step, second: None }),
                Some(setters) if setters.first != step => setters.second = Some(step),
                Some(_) => {}
            }
            Ok(())
        })?;
    }
    for (step, call) in calls.iter().enumerate() {
        if found.is_some() {
            break;
        }
        world.visit_tested_facts(call, &mut |fact| {
            for Setters { value, first, second } in set.get(fact).into_iter().flatten() {
                if let Some(other) = [*first].into_iter().chain(*second).find(|&other| other != step) {
                    let steps = [(step, "tests"), (other, verb(*value))];
                    found.get_or_insert_with(|| Interference { fact: fact.clone(), steps });
                }
            }
        })?;
    }
    Ok(found)
}
