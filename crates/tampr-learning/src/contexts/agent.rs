use std::collections::VecDeque;

use rand::{RngExt, SeedableRng};

use crate::contexts::search::{Model, OUTCOMES};
use crate::contexts::{Abstraction, Context, Error, Rng, Search, Simulator, Space};

/// Plans in an abstraction, and acts in the whole simulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Agent {
    /// How it plans.
    pub search: Search,
    /// The most steps in an episode.
    pub horizon: usize,
    /// The seed of its choices, and of the world's luck. Agents with one seed meet the same luck.
    pub seed: u64,
}

/// What an [`Agent`] did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Episode {
    /// Its actions.
    pub actions: Vec<usize>,
    /// The sum of their rewards.
    pub reward: f64,
    /// Whether the last reached a goal.
    pub is_success: bool,
    /// How many steps it simulated in order to plan.
    pub work: usize,
    /// How often it planned in the whole problem, since it was outside the context or saw no goal within it.
    pub fallbacks: usize,
}

impl Agent {
    /// One episode from a state. It ends early if there is no plan even in the whole problem.
    pub fn run(
        &self,
        simulator: &mut dyn Simulator,
        abstraction: &Abstraction,
        start: &[u32],
    ) -> Result<Episode, Error> {
        let (space, whole) = (Space::of(simulator)?, Abstraction::limbo_only(simulator, Context::default())?);
        space.check_state(start)?;
        if abstraction.kept().len() != start.len() {
            return Err(Error::Input(format!("the abstraction must have {} variables", start.len())));
        }

        let [mut rng, mut luck] = [self.seed, !self.seed].map(Rng::seed_from_u64);
        let (mut episode, mut state, mut plan) = (Episode::default(), start.to_vec(), VecDeque::new());
        let (mut in_use, mut is_given_up, guess) = (abstraction, false, rng.random::<u64>());
        // Rollouts need no goal, and without a context they have not been kept from one.
        let is_sampled = matches!(self.search, Search::MonteCarlo { .. });
        let is_trusted = *abstraction == whole || is_sampled && abstraction.context() == whole.context();
        while episode.actions.len() < self.horizon {
            if plan.is_empty() {
                let mut search = |abstraction| {
                    let luck = guess.wrapping_add(OUTCOMES * episode.actions.len() as u64);
                    self.search.plan(
                        Model::new(simulator, abstraction, (&state, space.actions), luck, &mut episode.work),
                        &mut rng,
                    )
                };
                let is_within = !is_given_up && abstraction.context().admits(&state);
                let within = is_within.then(|| search(abstraction)).transpose()?;
                (plan, in_use) = match within.filter(|(_, has_seen_goal)| *has_seen_goal || is_trusted) {
                    Some((plan, _)) => (plan.into(), abstraction),
                    None => {
                        episode.fallbacks += 1;
                        // Only rollouts may have missed a goal by chance.
                        is_given_up |= is_within && !is_sampled;
                        (search(&whole)?.0.into(), &whole)
                    }
                };
            }
            let Some((action, expected)) = plan.pop_front() else { break };
            let outcome = simulator.step(&mut state, action, luck.random(), whole.kept())?;
            episode.actions.push(action);
            (episode.reward, episode.is_success) = (episode.reward + outcome.reward, outcome.is_goal());
            if outcome.is_final {
                break;
            } else if expected.is_some_and(|expected| expected != in_use.compact(&state)) {
                plan.clear();
            }
        }
        Ok(episode)
    }
}
