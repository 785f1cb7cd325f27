//! Finds which variables each one depends on within a context, by changing one at a time.

use std::collections::BTreeSet;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::contexts::{Context, Error, Rng, Simulator, Space};

/// A change in a variable's distribution counts if its Jensen-Shannon divergence is above this.
const THRESHOLD: f64 = 0.1;
const MAX_DRAWS: usize = 1000;

/// How hard to look for dependences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// The pairs of a state and an action to draw within the context; 100 by default.
    pub pairs: usize,
    /// The most other values of each variable to try in each; 25 by default.
    pub resamples: usize,
    /// The steps that stand for one distribution; 4 by default. A world without luck needs 1.
    pub draws: usize,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { pairs: 100, resamples: 25, draws: 4, seed: 0 }
    }
}

/// For each variable, those whose value now changes its next value.
pub(crate) fn parents(
    simulator: &mut dyn Simulator,
    space: &Space,
    context: &Context,
    Sampling { pairs, resamples, draws, seed }: Sampling,
) -> Result<Vec<BTreeSet<usize>>, Error> {
    if pairs.min(resamples).min(draws) == 0 || draws > MAX_DRAWS {
        return Err(Error::Input(format!(
            "`pairs` and `resamples` must be at least 1, and `draws` from 1 to {MAX_DRAWS}"
        )));
    }
    let (count, mut rng) = (space.sizes.len(), Rng::seed_from_u64(seed));
    let mut parents = vec![BTreeSet::new(); count];
    let values = |variable: usize, wanted: usize, rng: &mut Rng| -> Vec<u32> {
        let size = space.sizes[variable] as usize;
        match context.0.get(&variable) {
            Some(allowed) => allowed.sample(rng, wanted).copied().collect(),
            None => rand::seq::index::sample(rng, size, wanted.min(size)).iter().map(|it| it as u32).collect(),
        }
    };
    for _ in 0..pairs {
        let mut state: Vec<u32> = (0..count).map(|variable| values(variable, 1, &mut rng)[0]).collect();
        // Both sides of a comparison get the same luck, so that few draws do.
        let (action, luck) = (rng.random_range(0..space.actions), rng.random::<u64>());
        let mut futures = |state: &[u32]| futures(simulator, state, action, luck, draws);
        let usual = futures(&state)?;
        for parent in 0..count {
            let own = state[parent];
            for value in values(parent, resamples, &mut rng).into_iter().filter(|&value| value != own) {
                state[parent] = value;
                let changed = futures(&state)?;
                // In limbo nothing matters but what led there.
                let stays = usual.chunks(count).chain(changed.chunks(count)).all(|next| context.admits(next));
                let matters = |variable: usize| variable != parent && (stays || context.0.contains_key(&variable));
                for (variable, parents) in parents.iter_mut().enumerate().filter(|&(variable, _)| matters(variable)) {
                    let [usual, changed] = [&usual, &changed].map(|all| all[variable..].iter().step_by(count));
                    if usual.clone().ne(changed.clone()) && !parents.contains(&parent) {
                        parents.extend((divergence([usual, changed]) > THRESHOLD).then_some(parent));
                    }
                }
            }
            state[parent] = own;
        }
    }
    Ok(parents)
}

/// So many states that an action may lead to, one after another.
pub(crate) fn futures(
    simulator: &mut dyn Simulator,
    state: &[u32],
    action: usize,
    luck: u64,
    draws: usize,
) -> Result<Vec<u32>, Error> {
    let (mut futures, all) = (state.repeat(draws), vec![true; state.len()]);
    for (draw, next) in futures.chunks_mut(state.len()).enumerate() {
        simulator.step(next, action, luck.wrapping_add(draw as u64), &all)?;
    }
    Ok(futures)
}

/// The Jensen-Shannon divergence, in bits, of two samples of one size.
pub(crate) fn divergence<'a>(samples: [impl Iterator<Item = &'a u32> + Clone; 2]) -> f64 {
    let count = |side: usize, value: &u32| samples[side].clone().filter(|&other| other == value).count() as f64;
    let surprise = |side: usize, value: &u32| (2.0 * count(side, value) / (count(0, value) + count(1, value))).log2();
    let total: f64 = (0..2).flat_map(|side| samples[side].clone().map(move |value| surprise(side, value))).sum();
    total / (2 * samples[0].clone().count()) as f64
}
