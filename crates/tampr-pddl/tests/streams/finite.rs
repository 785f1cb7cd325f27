//! Random problems whose streams are finite, against a shortest-path search that knows all their outputs.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tampr_pddl::streams::{Hints, NoPlan, Problem, Solver, Tuple, Value};

use crate::{ALGORITHMS, number, numbers};

const SPOTS: usize = 6;

/// Two tokens hop between spots. `APART` is one of several ways to say that a token may not land near the other.
const DOMAIN: &str = "(define (domain tokens)
  (:action hop :parameters (?t ?a ?b)
    :precondition (and (at ?t ?a) (link ?a ?b) (clear ?a ?b) APART)
    :effect (and (not (at ?t ?a)) (at ?t ?b) (increase (total-cost) (penalty ?a ?b))))
  (:derived (crowded ?t ?b) (exists (?u ?c) (and (spot ?b) (spot ?c) (not (= ?t ?u)) (not (apart ?b ?c)) (at ?u ?c))))
  (:derived (home ?t) (exists (?a) (and (at ?t ?a) (good ?t ?a)))))";
const WAYS: [&str; 3] = [
    "(not (crowded ?t ?b))",
    "(forall (?u ?c) (imply (at ?u ?c) (or (= ?t ?u) (apart ?b ?c))))",
    "(not (exists (?u ?c) (and (at ?u ?c) (not (= ?t ?u)) (near ?c ?b))))",
];
const STREAMS: &str = "(define (stream tokens)
  (:stream next :inputs (?a) :domain (spot ?a) :outputs (?b) :certified (link ?a ?b))
  (:rule :domain (link ?a ?b) :certified (spot ?b))
  (:stream is-clear :inputs (?a ?b) :domain (link ?a ?b) FLUENTS :certified (clear ?a ?b))
  (:stream is-apart :inputs (?c ?b) :domain (and (spot ?b) (spot ?c)) :certified (apart ?b ?c))
  (:stream is-good :inputs (?t ?a) :domain (and (token ?t) (spot ?a)) :certified (good ?t ?a))
  (:predicate (near ?c ?b) (and (spot ?b) (spot ?c)))
  (:function (penalty ?a ?b) (link ?a ?b)))";

struct World {
    /// For each spot, the attempts of its sampler.
    links: [Vec<Option<usize>>; SPOTS],
    apart: [[bool; SPOTS]; SPOTS],
    good: [[bool; SPOTS]; 2],
    penalties: [[u32; SPOTS]; SPOTS],
    /// A token on this spot blocks a hop, if the test of hops has fluents.
    blockers: Option<[[usize; SPOTS]; SPOTS]>,
}

impl World {
    fn new(rng: &mut Xoshiro256PlusPlus) -> Self {
        fn each<T, const N: usize>(mut make: impl FnMut() -> T) -> [T; N] {
            std::array::from_fn(|_| make())
        }
        Self {
            links: each(|| (0..3).map(|_| rng.random_bool(0.85).then(|| rng.random_range(0..SPOTS))).collect()),
            apart: each(|| each(|| rng.random_bool(0.75))),
            good: each(|| each(|| rng.random_bool(0.3))),
            penalties: each(|| each(|| rng.random_range(1..9))),
            blockers: rng.random_bool(0.5).then(|| each(|| each(|| rng.random_range(0..SPOTS)))),
        }
    }

    fn hop(&self, mut spots: [usize; 2], token: usize, to: usize) -> Option<(u32, [usize; 2])> {
        let from = spots[token];
        let is_blocked = self.blockers.is_some_and(|blockers| spots.contains(&blockers[from][to]));
        let is_allowed = self.links[from].contains(&Some(to)) && self.apart[to][spots[1 - token]] && !is_blocked;
        spots[token] = to;
        is_allowed.then_some((self.penalties[from][to], spots))
    }

    fn is_goal(&self, spots: [usize; 2]) -> bool {
        self.good[0][spots[0]] && self.good[1][spots[1]]
    }

    fn cheapest(&self) -> Option<f64> {
        let (mut open, mut seen) = (BinaryHeap::from([Reverse((0, [0, 1]))]), BTreeSet::new());
        while let Some(Reverse((cost, spots))) = open.pop() {
            if self.is_goal(spots) {
                return Some(cost.into());
            } else if seen.insert(spots) {
                let hops = (0..2 * SPOTS).filter_map(|hop| self.hop(spots, hop % 2, hop / 2));
                open.extend(hops.map(|(penalty, spots)| Reverse((cost + penalty, spots))));
            }
        }
        None
    }

    fn cost_of(&self, steps: &[Tuple]) -> Option<f64> {
        let (cost, spots) = steps.iter().try_fold((0, [0, 1]), |(cost, spots), step| {
            let [token, from, to] = indices(&step.values);
            let (penalty, next) = self.hop(spots, token, to).filter(|_| spots[token] == from)?;
            Some((cost + penalty, next))
        })?;
        self.is_goal(spots).then_some(cost.into())
    }

    fn problem(&self, way: &str, is_eager: bool) -> Problem<'_> {
        let streams = STREAMS.replace("FLUENTS", if self.blockers.is_some() { ":fluents (at)" } else { "" });
        let mut problem = Problem::parse(&DOMAIN.replace("APART", way), &[&streams]).expect("the text is valid");
        for start in 0..2 {
            problem.fact("token", numbers([start])).fact("spot", numbers([start])).fact("at", numbers([start, start]));
        }
        problem.goal("(and (home $0) (home $1))", numbers([0, 1]));
        problem.sampler("next", |inputs| {
            self.links[indices::<1>(inputs)[0]].iter().map(|to| to.map(|to| numbers([to as i64])))
        });
        problem.fluent_sampler("is-clear", |inputs, fluents| {
            let [from, to] = indices(inputs);
            let is_on = |spot| fluents.iter().any(|fact| indices::<2>(&fact.values)[1] == spot);
            [self.blockers.is_none_or(|blockers| !is_on(blockers[from][to])).then(Vec::new)]
        });
        let is_apart = |inputs: &[Value]| self.apart[indices::<2>(inputs)[1]][indices::<2>(inputs)[0]];
        problem.test("is-apart", is_apart).test("near", move |inputs| !is_apart(inputs));
        problem.test("is-good", |inputs| self.good[indices::<2>(inputs)[0]][indices::<2>(inputs)[1]]);
        problem
            .function("penalty", |inputs| Ok(self.penalties[indices::<2>(inputs)[0]][indices::<2>(inputs)[1]].into()));
        if is_eager {
            ["near", "is-good"].iter().for_each(|name| _ = problem.hints(name, Hints { is_eager, ..Hints::default() }));
            problem.lower_bound("penalty", |_| Ok(1.0));
        }
        problem
    }
}

fn indices<const N: usize>(values: &[Value]) -> [usize; N] {
    std::array::from_fn(|position| number(&values[position]) as usize)
}

#[test]
fn finds_a_valid_plan_just_if_there_is_one_and_improves_it_to_the_optimum() {
    let mut solvable = 0;
    for seed in 0..60 {
        let world = World::new(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let (cheapest, way) = (world.cheapest(), WAYS[seed as usize % WAYS.len()]);
        solvable += usize::from(cheapest.is_some_and(|cost| cost > 0.0));
        for (algorithm, success_cost) in
            ALGORITHMS.into_iter().flat_map(|algorithm| [(algorithm, f64::INFINITY), (algorithm, 0.0)])
        {
            let solver = Solver::new().algorithm(algorithm).success_cost(success_cost).max_searches(5000);
            let plan = solver.solve(world.problem(way, seed % 4 == 0)).expect("the problem is well formed").plan;
            let case = format!("seed {seed}, {algorithm:?}, success cost {success_cost}: {plan:?}");
            match (&plan, cheapest) {
                (Ok(plan), Some(cheapest)) => {
                    assert_eq!(world.cost_of(&plan.steps), Some(plan.cost), "{case}");
                    assert!(success_cost > 0.0 || plan.cost == cheapest, "{case}, not {cheapest}");
                }
                (Err(NoPlan::Unsolvable), None) => {}
                _ => panic!("{case}, but the cheapest costs {cheapest:?}"),
            }
        }
    }
    assert!((15..50).contains(&solvable), "{solvable} problems need a plan and have one");
}
