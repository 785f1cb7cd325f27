use indexmap::IndexMap;
use rand::RngExt;
use rustc_hash::FxBuildHasher;

use super::{Model, Plan};
use crate::{Error, Rng};

/// How a state was first reached.
#[derive(Clone, Copy)]
struct Arrival {
    parent: usize,
    action: usize,
    depth: u64,
    reward: f64,
}

pub(super) fn search(
    mut model: Model,
    start: &[u32],
    (limit, is_exhaustive): (usize, bool),
    rng: &mut Rng,
) -> Result<(Plan, bool), Error> {
    let mut states: IndexMap<Box<[u32]>, Arrival, FxBuildHasher> = IndexMap::default();
    states.insert(start.into(), Arrival { parent: 0, action: 0, depth: 0, reward: 0.0 });
    // Luck depends on the depth alone, so what the agent cannot affect is the same on every branch.
    let (luck, mut next, mut best) = (rng.random::<u64>(), start.to_vec(), None::<Arrival>);
    for parent in 0..limit {
        if parent == states.len() || best.is_some() && !is_exhaustive {
            break;
        }
        let Arrival { depth, reward, .. } = states[parent];
        for action in 0..model.actions {
            let Some((state, _)) = states.get_index(parent) else { break };
            let Some(outcome) = model.step(state, action, luck.wrapping_add(depth), &mut next)? else { continue };
            let arrival = Arrival { parent, action, depth: depth + 1, reward: reward + outcome.reward };
            if outcome.is_goal() && best.is_none_or(|best| arrival.reward > best.reward) {
                best = Some(arrival);
            } else if !outcome.is_final && states.len() < limit && !states.contains_key(&next[..]) {
                states.insert(next[..].into(), arrival);
            }
        }
    }

    let last = best.map(|arrival| (arrival, None));
    let back = std::iter::successors(last, |(arrival, _)| {
        let (state, earlier) = states.get_index(arrival.parent).filter(|_| arrival.parent > 0)?;
        Some((*earlier, Some(state.to_vec())))
    });
    let mut plan: Plan = back.map(|(arrival, state)| (arrival.action, state)).collect();
    plan.reverse();
    Ok((plan, best.is_some()))
}
