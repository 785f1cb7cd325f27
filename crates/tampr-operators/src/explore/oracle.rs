//! A bound on what exploring can achieve: it tries actions in copies of the simulator, and those cost it nothing.

use std::collections::VecDeque;

use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::{Moment, path};
use crate::world::{Call, State, World};
use crate::{Error, Model, Rng, Simulator};

/// One search tries at most this many actions.
const EFFORT: usize = 3000;
/// A surprise is tried this often, to tell a mistake from bad luck.
const SAMPLES: usize = 15;

/// The shortest way to an action whose commonest result is not the one that the model expects.
pub(super) fn plan(model: &Model, simulator: &dyn Simulator, now: &Moment, rng: &mut Rng) -> Result<Vec<Call>, Error> {
    let Moment { world, state, steps_left } = now;
    let bindings = |(action, schema): (usize, &tampr_pddl::Action)| {
        world.bindings(&schema.parameters).take(EFFORT).map(|arguments| Call { action, arguments }).collect::<Vec<_>>()
    };
    let mut calls: Vec<Call> = model.domain().actions.iter().enumerate().flat_map(bindings).collect();
    calls.shuffle(rng);
    let mut queue = VecDeque::from([(simulator.fork(rng.random())?, state.clone(), 0, 1)]);
    let (mut links, mut visited, mut work) = (vec![None], FxHashSet::from_iter([state.clone()]), 0);
    while let Some((simulator, state, node, steps)) = queue.pop_front() {
        for call in calls.iter().take(EFFORT.saturating_sub(work)) {
            let expected = world.after(model.domain(), &state, call)?.unwrap_or_else(|| state.clone());
            let (next, result) = attempt(world, &*simulator, call, rng)?;
            if result != expected {
                let samples = (0..SAMPLES).map(|_| Ok(attempt(world, &*simulator, call, rng)?.1));
                let samples: Vec<State> = samples.collect::<Result<_, Error>>()?;
                let count = |state: &State| samples.iter().filter(|&sample| sample == state).count();
                if count(&result) > 2 * count(&expected) {
                    return Ok([path(&links, node), vec![call.clone()]].concat());
                }
            }
            if steps < *steps_left && visited.insert(result.clone()) {
                queue.push_back((next, result, links.len(), steps + 1));
                links.push(Some((node, call.clone())));
            }
        }
        work += calls.len();
    }
    Ok(Vec::new())
}

fn attempt(
    world: &World,
    from: &dyn Simulator,
    call: &Call,
    rng: &mut Rng,
) -> Result<(Box<dyn Simulator>, State), Error> {
    let mut copy = from.fork(rng.random())?;
    copy.act(&world.step(world.vocabulary.domain(), call))?;
    let state = world.observe(&mut *copy)?;
    Ok((copy, state))
}
