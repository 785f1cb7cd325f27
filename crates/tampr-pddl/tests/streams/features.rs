//! One small problem for each part of the language and each limit.

use std::cell::Cell;
use std::time::Duration;

use tampr_pddl::streams::{Algorithm, Batch, NoPlan, Outcome, Pattern, Problem, Solver, Tuple, Value};

use crate::{ALGORITHMS, number, numbers};

const WALK: &str = "(define (domain walk) (:constants origin)
  (:action step :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
    :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (penalty ?a ?b))))
  (:action rest :parameters (?a) :precondition (and (at ?a) (not (= ?a origin))) :effect (rested)))";
const ROADS: &str = "(define (stream roads)
  (:stream explore :inputs (?a) :domain (town ?a) :outputs (?b) :certified (and (town ?b) (road ?a ?b)))
  (:stream is-far :inputs (?a) :domain (town ?a) :certified (far ?a))
  (:function (penalty ?a ?b) (road ?a ?b)))";

/// Roads lead 1 or 2 towns on, up to `last`, and cost the square of that. Towns from `far` on are the goal.
fn walk<'a>(far: i64, last: i64) -> Problem<'a> {
    let mut problem = Problem::parse(WALK, &[ROADS]).expect("the text is valid");
    problem.constant("Origin", 0.into()).fact("Town", numbers([0])).fact("AT", numbers([0]));
    problem.goal("(exists (?a) (and (at ?a) (far ?a)))", []);
    problem.sampler("Explore", move |inputs| {
        [2, 1].map(|ahead| Some(number(&inputs[0]) + ahead).filter(|&to| to <= last).map(|to| numbers([to])))
    });
    problem.test("is-far", move |inputs| number(&inputs[0]) >= far);
    problem.function("penalty", |inputs| Ok((number(&inputs[1]) - number(&inputs[0])).pow(2) as f64));
    problem
}

fn solve(solver: Solver, problem: Problem) -> Outcome {
    solver.solve(problem).expect("the problem is well formed")
}

fn text(solver: Solver, problem: Problem) -> Result<String, NoPlan> {
    solve(solver, problem).plan.map(|plan| plan.to_string().replace('\n', ""))
}

#[test]
fn the_certificate_has_what_the_plan_relies_on() {
    let outcome = solve(Solver::new(), walk(2, 2));
    let preimage = outcome.plan.expect("there is a plan").preimage;
    let mut shown: Vec<String> = preimage.iter().map(Tuple::to_string).collect();
    shown.sort();
    assert_eq!(shown, ["(at 0)", "(far 2)", "(road 0 2)"]);
    assert!(preimage.iter().all(|fact| outcome.facts.contains(fact)));
    assert!(!outcome.facts.contains(&Tuple::new("far", numbers([0]))));
}

#[test]
fn a_maximum_cost_is_exclusive_and_unit_costs_count_steps() {
    for algorithm in ALGORITHMS {
        let solver = || Solver::new().algorithm(algorithm);
        assert_eq!(text(solver().max_cost(3.0), walk(2, 2)).as_deref(), Ok("(step 0 1)(step 1 2)"));
        assert_eq!(text(solver().max_cost(2.0), walk(2, 2)), Err(NoPlan::Unsolvable));
        assert_eq!(text(solver().max_cost(2.0).unit_costs(true), walk(2, 2)).as_deref(), Ok("(step 0 2)"));
    }
}

#[test]
fn plans_follow_an_outline() {
    let step = |name: &str, patterns: &[Pattern]| (name.to_owned(), patterns.to_vec());
    let (x, one) = (Pattern::Variable("x".to_owned()), Pattern::Value(1.into()));
    let follow = |outlines, is_exact| {
        let mut problem = walk(3, 3);
        problem.outlines(outlines, is_exact);
        text(Solver::new().success_cost(0.0).unit_costs(true), problem)
    };
    let pause = vec![
        step("Step", &[Pattern::Any, x.clone()]),
        step("rest", std::slice::from_ref(&x)),
        step("step", &[one.clone(), Pattern::Any]),
    ];
    assert_eq!(follow(vec![pause], true).as_deref(), Ok("(step 0 1)(rest 1)(step 1 3)"));
    assert_eq!(
        follow(vec![vec![step("rest", std::slice::from_ref(&one))]], false).as_deref(),
        Ok("(step 0 1)(rest 1)(step 1 3)")
    );
    assert_eq!(
        follow(vec![vec![step("rest", &[one])], vec![step("step", &[x.clone(), x])]], true),
        Err(NoPlan::Unsolvable)
    );
}

#[test]
fn wild_facts_are_used() {
    for algorithm in ALGORITHMS {
        let mut problem = walk(7, 0);
        problem.stream("explore", |inputs, _| {
            let facts = vec![
                Tuple::new("Road", numbers([0, 7])),
                Tuple::new("town", numbers([7])),
                Tuple::new("seen", inputs.to_vec()),
            ];
            Ok(Box::new([Ok(Batch { outputs: Vec::new(), facts })].into_iter()))
        });
        let outcome = solve(Solver::new().algorithm(algorithm), problem);
        assert_eq!(outcome.plan.map(|plan| plan.cost), Ok(49.0));
        assert!(outcome.facts.contains(&Tuple::new("seen", numbers([0]))));
    }
}

#[test]
fn a_plan_may_need_several_outputs_of_one_instance() {
    let domain = "(define (domain trio) (:action pick :parameters (?a ?b ?c)
      :precondition (and (card ?a) (card ?b) (card ?c) (not (= ?a ?b)) (not (= ?a ?c)) (not (= ?b ?c))) :effect (won)))";
    for algorithm in ALGORITHMS {
        let streams = "(define (stream trio) (:stream draw :outputs (?a) :certified (card ?a)))";
        let mut problem = Problem::parse(domain, &[streams]).expect("the text is valid");
        problem.goal("(won)", []).sampler("draw", |_| [5, 5, 6, 5, 7].map(|card| numbers([card])));
        let plan = solve(Solver::new().algorithm(algorithm), problem).plan.expect("there is a plan");
        assert_eq!(plan.steps[0].values.iter().map(number).product::<i64>(), 5 * 6 * 7, "{algorithm:?}");
    }
}

#[test]
fn recursive_rules_rely_on_lazy_tests() {
    let domain = "(define (domain net) (:derived (reached ?b) (or (source ?b)
      (exists (?a) (and (node ?a) (reached ?a) (not (cut ?a ?b))))))
      (:derived (cut ?a ?b) (not (wire ?a ?b))))";
    let streams = "(define (stream net) (:stream probe :inputs (?a ?b) :domain (and (node ?a) (node ?b)) :certified (wire ?a ?b)))";
    for (target, is_reached) in [(3, true), (5, false)] {
        let mut problem = Problem::parse(domain, &[streams]).expect("the text is valid");
        (0..6).for_each(|node| _ = problem.fact("node", numbers([node])));
        let wires = [[0, 1], [1, 2], [2, 1], [2, 3], [3, 0], [4, 5], [5, 4]];
        problem.fact("source", numbers([0])).goal("(reached $0)", numbers([target]));
        problem.test("probe", |inputs| wires.contains(&[number(&inputs[0]), number(&inputs[1])]));
        let preimage = solve(Solver::new(), problem).plan.map(|plan| plan.preimage);
        let used = preimage
            .map(|facts| facts.iter().filter(|fact| fact.name == "wire").map(Tuple::to_string).collect::<String>());
        assert_eq!(
            used.as_deref(),
            if is_reached { Ok("(wire 0 1)(wire 1 2)(wire 2 3)") } else { Err(&NoPlan::Unsolvable) }
        );
    }
}

#[test]
fn a_fluent_stream_is_called_for_each_state_where_it_is_used() {
    let domain = "(define (domain stamps) (:action stamp :parameters (?page ?ink)
      :precondition (and (page ?page) (mixed ?ink) (good ?ink)) :effect (stamped ?page)))";
    let streams = "(define (stream stamps) (:stream mix :fluents (stamped) :outputs (?ink) :certified (mixed ?ink))
      (:stream try :inputs (?ink) :domain (mixed ?ink) :certified (good ?ink)))";
    for algorithm in ALGORITHMS {
        let mut problem = Problem::parse(domain, &[streams]).expect("the text is valid");
        problem
            .fact("page", numbers([1]))
            .fact("page", numbers([2]))
            .goal("(forall (?p) (imply (page ?p) (stamped ?p)))", []);
        problem.fluent_sampler("mix", |_, fluents| {
            [0, 1].map(|attempt| numbers([10 * (1 + fluents.len() as i64) + attempt]))
        });
        problem.test("try", |inputs| number(&inputs[0]) % 10 == 1);
        let plan = solve(Solver::new().algorithm(algorithm), problem).plan.expect("there is a plan");
        assert_eq!(
            plan.steps.iter().map(|step| number(&step.values[1])).collect::<Vec<_>>(),
            [11, 21],
            "{algorithm:?}"
        );
    }
}

#[test]
fn the_focused_algorithms_leave_needless_streams_alone() {
    let streams =
        "(define (stream extra) (:stream sightsee :inputs (?a) :domain (town ?a) :outputs (?v) :certified (view ?v)))";
    for algorithm in ALGORITHMS {
        let calls = Cell::new(0);
        let mut problem = Problem::parse(WALK, &[ROADS, streams]).expect("the text is valid");
        problem.constant("origin", 0.into()).fact("town", numbers([0])).fact("at", numbers([0])).goal("(rested)", []);
        problem.sampler("explore", |_| [numbers([1])]).test("is-far", |_| true).function("penalty", |_| Ok(1.0));
        problem.sampler("sightsee", |_| [vec![Value::unique(calls.replace(calls.get() + 1))]]);
        assert_eq!(text(Solver::new().algorithm(algorithm), problem).as_deref(), Ok("(step 0 1)(rest 1)"));
        assert_eq!(calls.get() > 0, algorithm == Algorithm::Incremental);
    }
}

#[test]
fn each_limit_ends_an_endless_problem() {
    let endless = || walk(i64::MAX, i64::MAX);
    assert_eq!(text(Solver::new().max_searches(5), endless()), Err(NoPlan::OutOfRounds));
    assert_eq!(text(Solver::new().levels(1, 2, 6), endless()), Err(NoPlan::OutOfRounds));
    assert_eq!(text(Solver::new().time_limit(Duration::from_millis(20)), endless()), Err(NoPlan::OutOfTime));
    assert_eq!(text(Solver::new().memory_limit(100_000), endless()), Err(NoPlan::OutOfMemory));
    let checks = Cell::new(0);
    assert_eq!(
        text(Solver::new().cancel_when(|| checks.replace(checks.get() + 1) > 500), endless()),
        Err(NoPlan::Cancelled)
    );
}

#[test]
fn a_goal_that_no_stream_can_help_is_given_up() {
    let streams = "(define (stream dice) (:stream roll :outputs (?a) :certified (face ?a)))";
    let mut problem = Problem::parse("(define (domain dice))", &[streams]).expect("the text is valid");
    problem.goal("(won)", []).sampler("roll", |_| (0..).map(|face| numbers([face])));
    assert_eq!(text(Solver::new(), problem), Err(NoPlan::Hopeless));
}

#[test]
fn the_facts_behind_a_goal_stop_at_ignored_predicates() {
    let behind = |ignored: &[&str]| {
        let mut problem = walk(0, 0);
        problem.fact("road", numbers([0, 1])).fact("at", numbers([5])).goal("(at $0)", numbers([1]));
        Solver::new().facts_behind_goal(problem, ignored).expect("the problem is well formed")
    };
    assert_eq!(behind(&[]), [Tuple::new("at", numbers([0]))]);
    assert_eq!(behind(&["At"]), []);
}

#[test]
fn a_cost_must_not_fall_as_a_function_grows() {
    for (cost, expected) in [("(/ (fare) 4)", Some(2.0)), ("(/ 4 (fare))", None), ("(- 9 (fare))", None)] {
        let domain =
            format!("(define (domain bus) (:action ride :effect (and (home) (increase (total-cost) {cost}))))");
        let mut problem = Problem::parse(&domain, &["(define (stream fares) (:function (fare) (and)))"]).unwrap();
        problem.goal("(home)", []);
        problem.function("fare", |_| Ok(8.0));
        match Solver::new().solve(problem) {
            Ok(outcome) => assert_eq!(outcome.plan.ok().map(|plan| plan.cost), expected, "{cost}"),
            Err(error) => assert!(expected.is_none() && error.to_string().contains("cannot subtract"), "{error}"),
        }
    }
}
