//! A classical task. Each of three meals is made in a place of its own, by chores that can be done in any order, and only
//! one is served. A task says how much each is wanted.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use tampr::contexts::{Context, Fault, Outcome, Sampling, Simulator, Space};

use crate::factored::Tasks;

/// 0 is the hall, and the meals' places follow.
const PLACE: usize = 0;
/// 0 until a meal is served, and then 1 more than how much it was wanted.
const SERVED: usize = 1;
const APPETITES: usize = 2;
/// The variables of each meal's chores.
const CHORES: [std::ops::Range<usize>; 3] = [5..7, 7..11, 11..17];
/// The actions are to go to each place, to do the first to the sixth chore there, and to serve.
const FIRST_CHORE: usize = 4;
const SERVE: usize = 10;

pub(crate) struct Dinner;

impl Simulator for Dinner {
    fn space(&self) -> Space {
        Space { sizes: [vec![4, 5, 4, 4, 4], vec![2; 12]].concat(), actions: SERVE + 1, rewarded: vec![SERVED] }
    }

    fn step(&mut self, state: &mut [u32], action: usize, _: u64, _: &[bool]) -> Result<Outcome, Fault> {
        state[SERVED] = 0;
        match (action, (state[PLACE] as usize).checked_sub(1)) {
            (..FIRST_CHORE, _) => state[PLACE] = action as u32,
            (SERVE, Some(meal)) if !state[CHORES[meal].clone()].contains(&0) => {
                state[SERVED] = 1 + state[APPETITES + meal]
            }
            (_, Some(meal)) => CHORES[meal].clone().nth(action - FIRST_CHORE).into_iter().for_each(|it| state[it] = 1),
            _ => {}
        }
        Ok(Outcome { reward: 25.0 * f64::from(state[SERVED]) - 1.0, is_final: state[SERVED] > 0 })
    }
}

impl Tasks for Dinner {
    /// Serving turns on a chore only when all the others are done, which is rare among random states.
    const SAMPLING: Sampling = Sampling { pairs: 20_000, resamples: 4, draws: 1, seed: 0 };
    const TASK: &[usize] = &[APPETITES, APPETITES + 1, APPETITES + 2];
    const FEATURES: &[usize] = Self::TASK;

    /// The hall, with each set of places.
    fn contexts() -> Vec<Context> {
        let places = |set: u32| (0..4).filter(move |place| (2 * set + 1) >> place & 1 == 1);
        (1..8).map(|set| Context::default().and(PLACE, places(set))).collect()
    }

    /// Some chores are done already.
    fn draw(rng: &mut Rng) -> Vec<u32> {
        let appetites = [(); 3].map(|()| rng.random_range(0..4));
        [0, 0].into_iter().chain(appetites).chain((0..12).map(|_| u32::from(rng.random_bool(0.1)))).collect()
    }
}
