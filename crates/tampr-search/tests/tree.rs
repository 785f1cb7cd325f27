//! Known answers for the tree searches.

use tampr_search::tree::{Policy, Simulator, Tree};

const TARGETS: [f64; 3] = [0.2, 0.8, 0.5];

struct Guess;

impl Simulator<1> for Guess {
    type State = usize;

    fn step(&mut self, &turn: &usize, [guess]: [f64; 1]) -> Option<(usize, f64)> {
        Some((turn + 1, 1.0 - (guess - TARGETS[turn]).abs()))
    }

    fn is_terminal(&self, &turn: &usize) -> bool {
        turn == TARGETS.len()
    }
}

#[test]
fn the_best_value_never_falls_and_is_that_of_the_best_actions() {
    let policies = [
        (Policy::VOOT, 2.9),
        (Policy::Doo { reevaluations: 5, slope: 1.0 }, 2.69),
        (Policy::RandomUct { exploration: 0.3 }, 2.7),
    ];
    for (policy, least) in policies {
        let mut finals = Vec::new();
        for seed in 0..9 {
            let (mut tree, mut value) = (Tree::new(0, policy, seed), f64::NEG_INFINITY);
            for _ in 0..3000 {
                tree.simulate(&mut Guess);
                assert!(tree.value() >= std::mem::replace(&mut value, tree.value()));
            }
            let replayed: f64 =
                tree.best().into_iter().enumerate().map(|(turn, action)| Guess.step(&turn, action).unwrap().1).sum();
            assert!((replayed - value).abs() < 1e-12);
            finals.push(value);
        }
        finals.sort_by(f64::total_cmp);
        assert!(finals[4] > least, "{policy:?}: {finals:?}");
    }
}

#[test]
fn moving_the_root_on_refines_each_action_in_turn() {
    let (mut tree, mut total) = (Tree::new(0, Policy::VOOT, 0).horizon(1), 0.0);
    for _ in TARGETS {
        (0..60).for_each(|_| tree.simulate(&mut Guess));
        total += tree.advance().unwrap();
    }
    assert!(total > 2.99 && tree.advance().is_none(), "{total}");
}
