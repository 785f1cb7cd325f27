//! The search on a line with gates, and VOO on functions with known optima.

use std::ops::ControlFlow;

use rand::RngExt;
use tampr_search::{Domain, Refinement, Sampler, search};

/// A walk to position 4. A gate at 2 is found only by walking into it, and a shortcut leads to a dead end.
struct Corridor;

#[derive(Clone, Copy, Default)]
struct State {
    position: i32,
    knows_gate: bool,
    is_gate_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Shortcut,
    Walk,
    Open,
}

impl Domain for Corridor {
    type State = State;
    type Action = Action;
    type Step = Action;

    fn start(&mut self) -> State {
        State::default()
    }

    fn is_goal(&self, state: &State) -> bool {
        state.position == 4
    }

    fn options(&mut self, state: &mut State, _: &mut Sampler) -> Vec<(Action, f64)> {
        let left = f64::from(4 - state.position);
        match state.position {
            0 => vec![(Action::Shortcut, 0.5), (Action::Walk, left - 1.0)],
            _ if state.knows_gate && !state.is_gate_open => vec![(Action::Open, left)],
            _ => vec![(Action::Walk, left - 1.0)],
        }
    }

    fn refine(&mut self, state: &State, &action: &Action, sampler: &mut Sampler) -> Refinement<State, Action> {
        let next = match action {
            Action::Shortcut => State { position: -1, ..*state },
            Action::Walk if state.position < 0 => return Refinement::Failed,
            Action::Walk if state.position == 2 && !state.is_gate_open => {
                return Refinement::Informed(State { knows_gate: true, ..*state });
            }
            Action::Walk => State { position: state.position + 1, ..*state },
            Action::Open if (0..sampler.effort).any(|_| sampler.rng.random_bool(0.1)) => {
                State { is_gate_open: true, ..*state }
            }
            Action::Open => return Refinement::Failed,
        };
        Refinement::Advanced(next, action)
    }
}

#[test]
fn learns_of_the_gate_and_gets_over_a_misleading_estimate() {
    for seed in 0..20 {
        let outcome = search(&mut Corridor, seed, |progress| match progress.refinements {
            ..10_000 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        });
        assert_eq!(outcome.ending, tampr_search::Ending::Solved);
        assert_eq!(outcome.steps, [Action::Walk, Action::Walk, Action::Open, Action::Walk, Action::Walk]);
    }
}

/// The median, over 100 runs of 500 draws in 10 dimensions, of the least value found by VOO and by uniform sampling.
fn medians(half_width: f64, function: fn([f64; 10]) -> f64) -> [f64; 2] {
    let value = |point: [f64; 10]| function(point.map(|share| (2.0 * share - 1.3) * half_width));
    let run = |seed, learns: bool| {
        let mut voo = Sampler::new(seed).voo([1.0; 10]);
        let values = (0..500).map(|_| {
            let point = voo.draw();
            if learns {
                voo.observe(point, -value(point));
            }
            value(point)
        });
        values.fold(f64::INFINITY, f64::min)
    };
    [true, false].map(|learns| {
        let mut least: Vec<f64> = (0..100).map(|seed| run(seed, learns)).collect();
        least.sort_by(f64::total_cmp);
        least[50]
    })
}

#[test]
fn voo_beats_uniform_sampling() {
    let [voo, uniform] = medians(600.0, |x| {
        let waves: f64 = x.iter().zip(1..).map(|(x, i)| (x / f64::from(i).sqrt()).cos()).product();
        1.0 + x.iter().map(|x| x * x / 4000.0).sum::<f64>() - waves
    });
    assert!(voo < 10.0 && uniform > 60.0, "Griewank: {voo} against {uniform}");
    let [voo, uniform] =
        medians(5.12, |x| x.iter().map(|x| 10.0 + x * x - 10.0 * (std::f64::consts::TAU * x).cos()).sum());
    assert!(voo < 60.0 && uniform > 80.0, "Rastrigin: {voo} against {uniform}");
}
