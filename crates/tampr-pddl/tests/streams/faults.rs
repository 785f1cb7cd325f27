//! Bad input, and procedures that misbehave.

use tampr_pddl::streams::{Batch, Error, Problem, Solver, Tuple};

use crate::numbers;

const DOMAIN: &str = "(define (domain shop)
  (:action buy :parameters (?a) :precondition (item ?a) :effect (and (has) (increase (total-cost) (price ?a)))))";
const STREAMS: &str = "(define (stream shop)
  (:stream browse :outputs (?a) :certified (item ?a))
  (:function (price ?a) (item ?a)))";

fn solve(domain: &str, streams: &str, change: impl FnOnce(&mut Problem)) -> Result<f64, Error> {
    let mut problem = Problem::parse(domain, &[streams])?;
    problem.goal("(has)", []).sampler("browse", |_| [numbers([1])]).function("price", |_| Ok(2.0));
    change(&mut problem);
    Ok(Solver::new().solve(problem)?.plan.map_or(f64::INFINITY, |plan| plan.cost))
}

#[track_caller]
fn check(outcome: Result<f64, Error>, expected: &str) {
    let message = outcome.expect_err("it is refused").to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn text_as_people_save_it_reads_the_same() {
    let saved = |text: &str| format!("\u{feff}; a title\r\n\r\n{}\r\n", text.to_uppercase().replace('\n', "\r\n\t"));
    assert_eq!(solve(&saved(DOMAIN), &saved(STREAMS), |_| {}).ok(), Some(2.0));
}

#[test]
fn faults_in_text_name_their_place() {
    let with = |section: &str| solve(DOMAIN, &STREAMS.replace("(:function", &format!("{section} (:function")), |_| {});
    check(with("(:stream s :inp (?a))"), "stream file 1, line 3: expected one of :inputs");
    check(with("(:stream s :inputs (?a))"), "the input `?a` is in no fact of the domain");
    check(with("(:stream s :certified (item ?b))"), "`?b` is not declared");
    check(with("(:stream s :certified (not (open)))"), "expected an atom or a conjunction");
    check(with("(:stream s :certified (item))"), "`item` has 0 arguments here, but 1 elsewhere");
    check(with("(:stream s :outputs)"), "`:outputs` has no value");
    check(with("(:stream s :fluents (owns))"), "the domain has no predicate `owns`");
    check(with("(:stream browse)"), "`browse` is declared twice");
    check(with("(:optimizer solver)"), "optimizers are not supported");
    check(with("(:stream s :certified (has))"), "`s` uses `has`, which an action changes");
    check(with("(:stream s :certified (open))"), "`s` has no procedure");
    check(with(&"(".repeat(100_000)), "brackets nest deeper");
    check(solve(STREAMS, DOMAIN, |_| {}), "the domain, line 1");
    check(
        solve(&DOMAIN.replace(":action", ":durative-action"), STREAMS, |_| {}),
        "line 2: durative actions are not supported",
    );
    check(solve(&DOMAIN.replace("shop)", "shop) (:types toy)"), STREAMS, |_| {}), "types are not supported");
    check(
        solve(&DOMAIN.replace("shop)", "shop) (:constants till)"), STREAMS, |_| {}),
        "the constant `till` has no value",
    );
}

#[test]
fn faults_in_the_problem_are_named() {
    let with = |change: fn(&mut Problem)| solve(DOMAIN, STREAMS, change);
    check(with(|problem| _ = problem.fact("item", [])), "the initial (item): `item` has 0 arguments");
    check(with(|problem| _ = problem.goal("(item $3)", [])), "the goal: `$3` is not declared");
    check(with(|problem| _ = problem.number("price", numbers([1]), -1.0)), "(price 1) is -1");
    check(
        with(|problem| _ = problem.outlines(vec![vec![("sell".to_owned(), Vec::new())]], true)),
        "`sell` with 0 arguments",
    );
    let problem = Problem::parse(DOMAIN, &[]).expect("the text is valid");
    check(Solver::new().max_cost(f64::NAN).solve(problem).map(|_| 0.0), "the maximum cost must be 0 or more");
}

#[test]
fn faults_of_procedures_are_named() {
    let with = |change: fn(&mut Problem)| solve(DOMAIN, STREAMS, change);
    check(
        with(|problem| _ = problem.sampler("browse", |_| [numbers([1, 2])])),
        "`browse` has 1 outputs, but its procedure gave 2",
    );
    check(with(|problem| _ = problem.function("price", |_| Ok(f64::NAN))), "(price 1) is NaN");
    check(
        with(|problem| _ = problem.function("price", |_| Err("closed".into()))),
        "the procedure of `price` failed: closed",
    );
    let wild = || Ok(Batch { outputs: Vec::new(), facts: vec![Tuple::new("has", [])] });
    check(
        solve(DOMAIN, STREAMS, |problem| _ = problem.stream("browse", move |_, _| Ok(Box::new([wild()].into_iter())))),
        "must be static",
    );
    assert_eq!(with(|problem| _ = problem.function("price", |_| Ok(f64::INFINITY))).ok(), Some(f64::INFINITY));
}
