//! Masks of exogenous variables, against brute force.

use tampr_learning::contexts::{Abstraction, Agent, Fault, Masking, Outcome, Search, Simulator, Space};

const AGENT: Agent = Agent { search: Search::BreadthFirst { states: 200 }, horizon: 12, seed: 0 };

/// The variables are the agent's place on a ring, the goal's, the weather, the weather to come, and then noise. The goal
/// runs as the weather blows it, faster than the agent can follow.
struct Ring(usize);

impl Simulator for Ring {
    fn space(&self) -> Space {
        Space { sizes: [vec![15, 15, 2], vec![2; 1 + self.0]].concat(), actions: 3, rewarded: vec![0, 1] }
    }

    fn step(&mut self, state: &mut [u32], action: usize, seed: u64, _: &[bool]) -> Result<Outcome, Fault> {
        state[0] = (state[0] + 14 + action as u32) % 15;
        state[1] = (state[1] + [2, 13][state[2] as usize]) % 15;
        (state[2], state[3]) = (state[3], 1 - state[2]);
        for (number, noise) in state[4..].iter_mut().enumerate() {
            *noise = (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (40 + number)) as u32 & 1;
        }
        let is_final = state[0] == state[1];
        Ok(Outcome { reward: if is_final { 100.0 } else { -10.0 }, is_final })
    }
}

fn starts(noise: usize) -> Vec<Vec<u32>> {
    (0..60).map(|it| [vec![0, it % 15, it / 15 % 2, it / 30], vec![0; noise]].concat()).collect()
}

#[test]
fn the_mask_is_the_place_and_the_weather_among_ten_noises() {
    let mask = AGENT.learn_mask(&mut Ring(10), &starts(10), Masking::default()).unwrap();
    assert_eq!(mask.kept(), [vec![true; 4], vec![false; 10]].concat());
}

#[test]
fn brute_force_finds_no_better_mask_at_any_price() {
    let counts = [0.1, 500.0].map(|price| {
        let worth =
            |mask: &Abstraction| AGENT.worths(&mut Ring(2), mask, &starts(2), price).unwrap().iter().sum::<f64>();
        let every = (0..16).map(|bits| Abstraction::keeping((0..6).map(|it| (bits << 2 | 3) >> it & 1 == 1).collect()));
        let mask = AGENT.learn_mask(&mut Ring(2), &starts(2), Masking { price, pairs: 200 }).unwrap();
        assert_eq!(Some(&mask), every.max_by(|a, b| worth(a).total_cmp(&worth(b))).as_ref());
        mask.kept().iter().filter(|&&is_kept| is_kept).count()
    });
    assert_eq!(counts, [4, 2]);
}

#[test]
fn starts_that_do_not_fit_are_refused() {
    let cause =
        |starts: &[Vec<u32>]| AGENT.learn_mask(&mut Ring(0), starts, Masking::default()).unwrap_err().to_string();
    assert!(cause(&[]).contains("needs a start") && cause(&[vec![0]]).contains("4 variables, not 1"));
}
