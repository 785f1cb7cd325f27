//! Compact models of worlds with exogenous processes (Chitnis and Lozano-Pérez, CoRL 2019). Of the variables that change
//! whatever the agent does, a *mask* keeps those that are worth planning with.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::contexts::independence::{divergence, futures};
use crate::contexts::{Abstraction, Agent, Error, Rng, Simulator, Space};

/// The steps that stand for one distribution.
const DRAWS: usize = 4;
/// A larger mask must win by this many.
const STANDARD_ERRORS: f64 = 1.0;

/// How to choose a mask.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Masking {
    /// The reward that a variable must add to an episode to be worth keeping; 0.5 by default.
    pub price: f64,
    /// The pairs of a state and an action from which each variable's information is estimated; 2,000 by default.
    pub pairs: usize,
}

impl Default for Masking {
    fn default() -> Self {
        Self { price: 0.5, pairs: 2000 }
    }
}

impl Agent {
    /// The abstraction with which it does best from these starts, less the price of each variable. It keeps the variables
    /// of the reward, and all that an action is seen to affect.
    ///
    /// The others are ranked by what they tell about the next values of those before them, and each is dropped, from the
    /// last up, unless it earns its price. So unlike [`Abstraction::learn`], this drops one that seldom matters.
    pub fn learn_mask(
        &self,
        simulator: &mut dyn Simulator,
        starts: &[Vec<u32>],
        Masking { price, pairs }: Masking,
    ) -> Result<Abstraction, Error> {
        let space = Space::of(simulator)?;
        if starts.is_empty() || pairs == 0 || !(0.0..f64::INFINITY).contains(&price) {
            return Err(Error::Input(
                "a mask needs a start, a `price` of at least 0, and `pairs` of at least 1".to_owned(),
            ));
        }
        starts.iter().try_for_each(|start| space.check_state(start))?;
        let mut rng = Rng::seed_from_u64(self.seed);
        let (states, mut kept) = self.wander(simulator, &space, starts, pairs, &mut rng)?;
        space.rewarded.iter().for_each(|&variable| kept[variable] = true);
        let information = information(simulator, &space, &states, &kept, &mut rng)?;

        let mut try_out = |kept: Vec<bool>| {
            let mask = Abstraction::keeping(kept);
            self.worths(simulator, &mask, starts, price).map(|worths| (mask, worths))
        };
        // One variable may be of no use without the next, so all are added before any is judged.
        let mut added = Vec::new();
        while let Some(variable) = most_telling(&information, &kept) {
            kept[variable] = true;
            added.push(variable);
        }
        let mut best = try_out(kept)?;
        // The later rounds take back a variable whose worth the noise of others had hidden.
        for &variable in added.iter().rev().chain(&added).chain(added.iter().rev()) {
            let mut kept = best.0.kept().to_vec();
            kept[variable] ^= true;
            let (is_larger, other) = (kept[variable], try_out(kept)?);
            let is_better =
                if is_larger { is_clearly_more(&other.1, &best.1) } else { !is_clearly_more(&best.1, &other.1) };
            best = if is_better { other } else { best };
        }
        Ok(best.0)
    }

    /// Its reward from each start with an abstraction, less the `price` of each variable that it plans with. An episode
    /// that falls back on the whole problem pays for them all. Each start has its own luck, whatever the abstraction.
    pub fn worths(
        &self,
        simulator: &mut dyn Simulator,
        abstraction: &Abstraction,
        starts: &[Vec<u32>],
        price: f64,
    ) -> Result<Vec<f64>, Error> {
        let worth = |(start, number): (&Vec<u32>, u64)| {
            let episode = Self { seed: self.seed.wrapping_add(number), ..*self }.run(simulator, abstraction, start)?;
            let used = abstraction.kept().iter().filter(|&&is_kept| is_kept || episode.fallbacks > 0).count();
            Ok(episode.reward - price * used as f64)
        };
        starts.iter().zip(0..).map(worth).collect()
    }

    /// The states of random walks, and the variables that another action would have changed with the same luck.
    fn wander(
        &self,
        simulator: &mut dyn Simulator,
        space: &Space,
        starts: &[Vec<u32>],
        steps: usize,
        rng: &mut Rng,
    ) -> Result<(Vec<Vec<u32>>, Vec<bool>), Error> {
        let (mut states, mut is_affected) = (Vec::new(), vec![false; space.sizes.len()]);
        let (mut state, all) = (Vec::new(), vec![true; space.sizes.len()]);
        for step in 0..steps {
            // Every other walk starts anywhere, to meet the effects that are far from any start.
            match (step % self.horizon.max(1), step / self.horizon.max(1) % 2) {
                (0, 0) => state.clone_from(starts.choose(rng).unwrap_or(&starts[0])),
                (0, _) => state = space.sizes.iter().map(|&size| rng.random_range(0..size)).collect(),
                _ => {}
            }
            states.push(state.clone());
            let (luck, mut other) = (rng.random(), state.clone());
            for next in [&mut state, &mut other] {
                simulator.step(next, rng.random_range(0..space.actions), luck, &all)?;
            }
            is_affected.iter_mut().zip(state.iter().zip(other)).for_each(|(it, (own, other))| *it |= *own != other);
        }
        Ok((states, is_affected))
    }
}

/// For each variable that is not `kept`, the information that it gives about the next value of each other one. That is the
/// divergence between their futures with its own value, and with the one that it has in another of the `states`.
fn information(
    simulator: &mut dyn Simulator,
    space: &Space,
    states: &[Vec<u32>],
    kept: &[bool],
    rng: &mut Rng,
) -> Result<Vec<Vec<(usize, f64)>>, Error> {
    let count = space.sizes.len();
    let mut sums = vec![std::collections::BTreeMap::new(); count];
    for mut state in states.iter().cloned() {
        let (action, luck) = (rng.random_range(0..space.actions), rng.random());
        let usual = futures(simulator, &state, action, luck, DRAWS)?;
        for variable in (0..count).filter(|&variable| !kept[variable]) {
            let own = std::mem::replace(&mut state[variable], states[rng.random_range(0..states.len())][variable]);
            if state[variable] != own {
                let changed = futures(simulator, &state, action, luck, DRAWS)?;
                for child in (0..count).filter(|&child| child != variable) {
                    let samples = [&usual, &changed].map(|all| all[child..].iter().step_by(count));
                    if samples[0].clone().ne(samples[1].clone()) {
                        *sums[variable].entry(child).or_default() += divergence(samples);
                    }
                }
            }
            state[variable] = own;
        }
    }
    Ok(sums.into_iter().map(Vec::from_iter).collect())
}

/// The variable that tells most about those that are kept, if any other tells anything.
fn most_telling(information: &[Vec<(usize, f64)>], kept: &[bool]) -> Option<usize> {
    let told =
        |variable: usize| information[variable].iter().filter(|(child, _)| kept[*child]).map(|it| it.1).sum::<f64>();
    (0..kept.len()).filter(|&it| !kept[it] && told(it) > 0.0).max_by(|&a, &b| told(a).total_cmp(&told(b)))
}

/// Whether the first of two lists of paired scores has the greater mean, by more than luck would explain.
fn is_clearly_more(first: &[f64], second: &[f64]) -> bool {
    let (gains, count) = (first.iter().zip(second).map(|(first, second)| first - second), first.len() as f64);
    let mean = gains.clone().sum::<f64>() / count;
    mean > STANDARD_ERRORS * gains.map(|gain| (gain - mean).powi(2)).sum::<f64>().sqrt() / count
}
