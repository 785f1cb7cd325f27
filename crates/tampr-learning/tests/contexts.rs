//! Abstractions of worlds that are small enough to work out by hand.

use tampr_learning::contexts::{Abstraction, Agent, Context, Fault, Outcome, Sampling, Search, Simulator, Space};

/// The bits `room`, `a`, `b` and `x`. The action sets `room`, and the next `x` is `a` in room 0 and `b` in room 1.
struct Rooms;

impl Simulator for Rooms {
    fn space(&self) -> Space {
        Space { sizes: vec![2; 4], actions: 2, rewarded: vec![3] }
    }

    fn step(&mut self, state: &mut [u32], action: usize, _: u64, _: &[bool]) -> Result<Outcome, Fault> {
        (state[3], state[0]) = (state[1 + state[0] as usize], action as u32);
        Ok(Outcome { reward: if state[3] == 1 { 10.0 } else { -1.0 }, is_final: state[3] == 1 })
    }
}

const SEARCHES: [Search; 3] = [
    Search::BreadthFirst { states: 100 },
    Search::Exhaustive { states: 100 },
    Search::MonteCarlo { rollouts: 200, depth: 5 },
];

fn learned(context: Context) -> Abstraction {
    Abstraction::learn(&mut Rooms, context, Sampling::default()).unwrap()
}

#[test]
fn a_context_drops_exactly_what_cannot_matter_in_it() {
    assert_eq!(learned(Context::default().and(0, [0])).kept(), [true, true, false, true]);
    assert_eq!(learned(Context::default().and(0, [0, 1]).and(0, [1])).kept(), [true, false, true, true]);
    assert_eq!(learned(Context::default()).kept(), [true; 4]);
}

#[test]
fn an_agent_falls_back_only_when_its_context_has_no_goal() {
    let abstraction = learned(Context::default().and(0, [0]));
    for search in SEARCHES {
        let run =
            |start: [u32; 4]| Agent { search, horizon: 9, seed: 0 }.run(&mut Rooms, &abstraction, &start).unwrap();
        let (inside, outside, nowhere) = (run([0, 1, 0, 0]), run([0, 0, 1, 0]), run([0; 4]));
        assert_eq!((inside.reward, inside.fallbacks), (10.0, 0), "{search:?}");
        assert!(outside.reward == 9.0 && outside.actions[0] == 1 && outside.fallbacks > 0, "{search:?}");
        assert!(inside.is_success && outside.is_success && !nowhere.is_success, "{search:?}");
    }
}

/// A walk along a line that slips half the time, with 1 to be had at the near end and 50 at the far one.
struct Ice;

impl Simulator for Ice {
    fn space(&self) -> Space {
        Space { sizes: vec![7, 2], actions: 2, rewarded: vec![0] }
    }

    fn step(&mut self, state: &mut [u32], action: usize, seed: u64, _: &[bool]) -> Result<Outcome, Fault> {
        state[1] = (seed % 2) as u32;
        state[0] = (state[0] + 2 * action as u32 * state[1]).saturating_sub(state[1]).min(6);
        let reward = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 50.0][state[0] as usize];
        Ok(Outcome { reward, is_final: reward > 0.0 })
    }
}

#[test]
fn an_agent_plans_again_when_it_slips() {
    let whole = Abstraction::limbo_only(&Ice, Context::default()).unwrap();
    for seed in 0..10 {
        let reward = |search| Agent { search, horizon: 200, seed }.run(&mut Ice, &whole, &[2, 0]).unwrap().reward;
        assert!(reward(SEARCHES[0]) > 0.0 && reward(Search::MonteCarlo { rollouts: 500, depth: 30 }) == 50.0, "{seed}");
    }
}

#[test]
fn what_does_not_fit_the_space_is_named() {
    let learn = |context| Abstraction::learn(&mut Rooms, context, Sampling::default()).unwrap_err().to_string();
    assert!(learn(Context::default().and(9, [0])).contains("no variable 9"));
    assert!(learn(Context::default().and(0, [2])).contains("cannot be 2"));
    assert!(learn(Context::default().and(0, [])).contains("no value"));
    let agent = Agent { search: SEARCHES[0], horizon: 1, seed: 0 };
    assert!(agent.run(&mut Rooms, &learned(Context::default()), &[0]).unwrap_err().to_string().contains("4 variables"));
}

/// A corridor. Its first step is sure, and costs 50 by one action and 1 by the other. Later steps slip half the time.
struct Corridor;

impl Simulator for Corridor {
    fn space(&self) -> Space {
        Space { sizes: vec![5], actions: 2, rewarded: vec![0] }
    }

    fn step(&mut self, state: &mut [u32], action: usize, seed: u64, _: &[bool]) -> Result<Outcome, Fault> {
        let penalty = if state[0] == 0 { [50.0, 1.0][action] } else { 0.0 };
        state[0] = (state[0] + u32::from(state[0] == 0 || seed.is_multiple_of(2))).min(4);
        Ok(Outcome { reward: 10.0 * f64::from(state[0] == 4) - penalty, is_final: state[0] == 4 })
    }
}

#[test]
fn later_slips_hide_no_goal_and_the_cheaper_way_is_taken() {
    let whole = Abstraction::limbo_only(&Corridor, Context::default()).unwrap();
    for seed in 0..50 {
        let agent = Agent { search: SEARCHES[1], horizon: 200, seed };
        assert_eq!(agent.run(&mut Corridor, &whole, &[0]).unwrap().reward, 9.0, "{seed}");
    }
}
