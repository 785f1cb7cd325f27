//! Blocks of width 1 on a line, with continuous samplers. A hand comes from the left, so blocks stand in its way.

use std::cell::RefCell;
use std::collections::HashMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tampr_pddl::streams::{Algorithm, Plan, Problem, Solver, Value};

use crate::{ALGORITHMS, number, numbers};

const DOMAIN: &str = "(define (domain shelf)
  (:action carry :parameters (?b ?from ?to ?path)
    :precondition (and (at ?b ?from) (route ?b ?from ?to ?path)
                       (forall (?c ?p) (imply (at ?c ?p) (or (= ?b ?c) (apart ?b ?to ?c ?p)))))
    :effect (and (not (at ?b ?from)) (at ?b ?to) (increase (total-cost) (length ?from ?to))))
  (:derived (in ?b ?r) (exists (?p) (and (at ?b ?p) (inside ?b ?p ?r)))))";
const STREAMS: &str = "(define (stream shelf)
  (:stream place :inputs (?b ?r) :domain (fits ?b ?r) :outputs (?p) :certified (and (pose ?b ?p) (inside ?b ?p ?r)))
  (:rule :inputs (?b ?p) :domain (pose ?b ?p) :certified (position ?p))
  (:stream move :inputs (?b ?from ?to) :domain (and (pose ?b ?from) (pose ?b ?to)) :fluents (at)
    :outputs (?path) :certified (route ?b ?from ?to ?path))
  (:stream test-apart :inputs (?b ?p ?c ?q) :domain (and (pose ?b ?p) (pose ?c ?q)) :certified (apart ?b ?p ?c ?q))
  (:function (length ?from ?to) (and (position ?from) (position ?to))))";

/// The shelf is all that lies right of 0. Left of that is a table, where nothing is in the way.
const TABLE: (f64, f64) = (-9.0, -1.0);

fn position(value: &Value) -> f64 {
    *value.get().expect("the value is a position")
}

fn is_in_the_way(other: f64, from: f64, to: f64) -> bool {
    0.0 < other && other < from.max(to)
}

/// The first `count` blocks must have their centres in `goal`.
fn solve(solver: Solver, starts: &[f64], count: usize, goal: (f64, f64), seed: u64) -> Plan {
    let rng = RefCell::new(Xoshiro256PlusPlus::seed_from_u64(seed));
    let mut problem = Problem::parse(DOMAIN, &[STREAMS]).expect("the text is valid");
    for (block, &start) in (0..).zip(starts) {
        let [block, start] = [Value::from(block), Value::unique(start)];
        problem.fact("pose", [block.clone(), start.clone()]).fact("at", [block.clone(), start]);
        problem.fact("fits", [block.clone(), "table".into()]).fact("fits", [block, "goal".into()]);
    }
    let wanted: String = (1..=count).map(|block| format!("(in ${block} $0)")).collect();
    problem.goal(
        &format!("(and {wanted})"),
        ["goal".into()].into_iter().chain((0..count as i64).flat_map(|block| numbers([block]))),
    );
    problem.sampler("place", |inputs| {
        let ((low, high), rng) = (if inputs[1] == "goal".into() { goal } else { TABLE }, &rng);
        std::iter::repeat_with(move || vec![Value::unique(rng.borrow_mut().random_range(low..high))])
    });
    problem.fluent_sampler("move", |inputs, fluents| {
        let mut others = fluents.iter().filter(|fact| fact.values[0] != inputs[0]);
        let is_clear =
            !others.any(|fact| is_in_the_way(position(&fact.values[1]), position(&inputs[1]), position(&inputs[2])));
        [is_clear.then(|| vec![Value::unique(())])]
    });
    problem.test("test-apart", |inputs| (position(&inputs[1]) - position(&inputs[3])).abs() >= 1.0);
    problem.function("length", |inputs| Ok((position(&inputs[0]) - position(&inputs[1])).abs()));
    let plan = solver.solve(problem).expect("the problem is well formed").plan.expect("there is a plan");

    let mut state: HashMap<i64, f64> = (0..).zip(starts.iter().copied()).collect();
    let mut cost = 0.0;
    for step in &plan.steps {
        let (block, from, to) = (number(&step.values[0]), position(&step.values[1]), position(&step.values[2]));
        assert_eq!(state.remove(&block), Some(from), "{plan}");
        assert!(state.values().all(|&other| (other - to).abs() >= 1.0 && !is_in_the_way(other, from, to)), "{plan}");
        state.insert(block, to);
        cost += (from - to).abs();
    }
    assert!((0..count as i64).all(|block| (goal.0..goal.1).contains(&state[&block])), "{plan}");
    assert!((plan.cost - cost).abs() < 1e-9);
    plan
}

#[test]
fn every_algorithm_clears_a_blocker() {
    for algorithm in ALGORITHMS {
        let plan = solve(Solver::new().algorithm(algorithm).max_searches(500), &[-3.0, 2.0], 1, (4.0, 5.0), 1);
        assert_eq!(number(&plan.steps[0].values[0]), 1, "{algorithm:?}: {plan}");
    }
}

#[test]
fn the_adaptive_algorithm_packs_tightly_with_few_searches() {
    for seed in 0..5 {
        // One sample of four positions in 350 fits, and then only in one order of placing them.
        solve(Solver::new().max_searches(150), &[-2.0, -4.0, -6.0, -8.0], 4, (1.0, 4.9), seed);
    }
}

#[test]
fn plans_improve_with_time() {
    for algorithm in [Algorithm::Incremental, Algorithm::Adaptive] {
        let plan =
            solve(Solver::new().algorithm(algorithm).success_cost(3.3).max_searches(500), &[-2.0], 1, (1.0, 9.0), 3);
        assert!(plan.cost < 3.3, "{algorithm:?}: {plan}");
    }
}

#[test]
fn the_same_samples_give_the_same_plan() {
    let [first, second] = [(); 2].map(|()| solve(Solver::new(), &[-2.0, -4.0, 1.5], 2, (3.0, 4.5), 7).to_string());
    assert_eq!(first, second);
}
