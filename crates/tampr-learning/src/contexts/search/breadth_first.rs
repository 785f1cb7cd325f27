use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Model, OUTCOMES, Plan};
use crate::contexts::Error;

/// The best of the shortest ways to a state.
#[derive(Clone, Copy)]
struct Arrival {
    parent: usize,
    action: usize,
    depth: u64,
    reward: f64,
}

pub(super) fn search(mut model: Model, start: &[u32], limits: (usize, bool)) -> Result<(Plan, bool), Error> {
    let (mut plan, is_exhausted) = search_over(1, &mut model, start, limits)?;
    if plan.is_empty() && is_exhausted {
        (plan, _) = search_over(OUTCOMES, &mut model, start, limits)?;
    }
    let has_seen_goal = !plan.is_empty();
    Ok((plan, has_seen_goal))
}

/// A plan, which is empty without a goal, and whether the search ran out of states before it met its limit.
fn search_over(
    outcomes: u64,
    model: &mut Model,
    start: &[u32],
    (limit, is_exhaustive): (usize, bool),
) -> Result<(Plan, bool), Error> {
    let mut states: IndexMap<Box<[u32]>, Arrival, FxBuildHasher> = IndexMap::default();
    states.insert(start.into(), Arrival { parent: 0, action: 0, depth: 0, reward: 0.0 });
    // Luck depends on the depth alone, so what the agent cannot affect is the same on every branch.
    let (luck, mut next, mut best) = (model.luck, start.to_vec(), None::<Arrival>);
    for parent in 0..limit {
        if parent == states.len() || best.is_some() && !is_exhaustive {
            break;
        }
        let Arrival { depth, reward, .. } = states[parent];
        for (action, draw) in (0..model.actions).flat_map(|action| (0..outcomes).map(move |draw| (action, draw))) {
            let Some((state, _)) = states.get_index(parent) else { break };
            let seed = luck.wrapping_add(depth * OUTCOMES + draw);
            let Some(outcome) = model.step(state, action, seed, &mut next)? else { continue };
            let arrival = Arrival { parent, action, depth: depth + 1, reward: reward + outcome.reward };
            if outcome.is_goal() && best.is_none_or(|best| arrival.reward > best.reward) {
                best = Some(arrival);
            } else if outcome.is_final {
                continue;
            } else if let Some(known) = states.get_mut(&next[..]) {
                *known = if known.depth == arrival.depth && known.reward < arrival.reward { arrival } else { *known };
            } else if states.len() < limit {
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
    Ok((plan, states.len() < limit))
}
