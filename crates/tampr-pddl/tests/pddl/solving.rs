//! The solver's limits and results, the validator's words, and problems that are built in code.

use std::time::Duration;

use tampr_pddl::{Action, Cost, Domain, Effect, Fact, Formula, NoPlan, Plan, Problem, Solver, Term};

use crate::language::{DOMAIN, PROBLEM};

/// Sliding tiles on a board of this size, with one pair swapped, or two pairs if it is to be solvable.
fn tiles(rows: usize, columns: usize, is_solvable: bool) -> (Domain, Problem) {
    let domain = "(define (domain tiles) (:predicates (at ?tile ?cell) (gap ?cell) (next ?a ?b))
      (:action slide :parameters (?tile ?from ?to) :precondition (and (at ?tile ?from) (gap ?to) (next ?from ?to))
        :effect (and (at ?tile ?to) (gap ?from) (not (at ?tile ?from)) (not (gap ?to)))))";
    let cells = rows * columns;
    let mut order: Vec<usize> = (1..cells).collect();
    // A permutation can be reached just if it is even.
    order.swap(0, 1);
    if is_solvable {
        order.swap(2, cells - 2);
    }
    let objects: String = (0..cells).map(|cell| format!(" c{cell} t{cell}")).collect();
    let placed =
        |tiles: &[usize]| (1..).zip(tiles).map(|(cell, tile)| format!("(at t{tile} c{cell})")).collect::<String>();
    let pairs = (0..cells).flat_map(|a| (0..cells).map(move |b| (a, b)));
    let near = pairs.filter(|(a, b)| (a / columns).abs_diff(b / columns) + (a % columns).abs_diff(b % columns) == 1);
    let next: String = near.map(|(a, b)| format!("(next c{a} c{b})")).collect();
    let (start, goal) = (placed(&order), placed(&(1..cells).collect::<Vec<_>>()));
    crate::parse(
        domain,
        &format!("(define (problem p) (:objects{objects}) (:init (gap c0) {next} {start}) (:goal (and {goal})))"),
    )
}

#[test]
fn tells_a_proof_from_a_limit() {
    let ((domain, small), (_, large)) = (tiles(2, 4, false), tiles(4, 4, false));
    for is_optimal in [false, true] {
        let solver = || Solver::new().optimal(is_optimal);
        assert_eq!(solver().solve(&domain, &small), Err(NoPlan::Unsolvable));
        assert_eq!(solver().memory_limit(1 << 20).solve(&domain, &large), Err(NoPlan::OutOfMemory));
        assert_eq!(solver().time_limit(Duration::from_millis(20)).solve(&domain, &large), Err(NoPlan::OutOfTime));
        assert_eq!(solver().cancel_when(|| true).solve(&domain, &large), Err(NoPlan::Cancelled));
    }
}

#[test]
fn limits_stop_a_grounding_that_explodes() {
    let objects: String = (0..100).map(|index| format!(" o{index}")).collect();
    let problem = format!("(define (problem p) (:objects{objects}) (:goal (done)))");
    let (domain, problem) = crate::parse(
        "(define (domain d) (:predicates (done)) (:action a :parameters (?a ?b ?c ?d ?e ?f) :effect (done)))",
        &problem,
    );
    assert_eq!(Solver::new().memory_limit(4 << 20).solve(&domain, &problem), Err(NoPlan::OutOfMemory));
    assert_eq!(Solver::new().time_limit(Duration::from_millis(20)).solve(&domain, &problem), Err(NoPlan::OutOfTime));
}

#[test]
fn improving_ends_at_the_optimum_and_the_first_plan_repeats() {
    let (domain, problem) = tiles(2, 4, true);
    let [first, again, improved, optimal] =
        [Solver::new(), Solver::new(), Solver::new().improve(Duration::MAX), Solver::new().optimal(true)].map(
            |solver| {
                let solution = solver.solve(&domain, &problem).unwrap();
                assert_eq!(solution.plan.validate(&domain, &problem), Ok(solution.cost));
                solution
            },
        );
    assert!(first.plan == again.plan && !first.is_optimal && first.cost >= optimal.cost);
    assert!(improved.is_optimal && improved.cost == optimal.cost);
}

#[test]
fn the_validator_names_the_step_and_the_condition() {
    let (domain, problem) = crate::parse(DOMAIN, PROBLEM);
    for (plan, message) in [
        ("(load p v depot) (load p v depot)", "step 2, (load p v depot): its precondition (at p depot) is false"),
        ("(ride b port port)", "step 1, (ride b port port): its precondition (not (= port port)) is false"),
        ("(walk v)", "step 1, (walk v): the domain has no action `walk`"),
        ("(tip v)", "step 1, (tip v): `tip` takes 2 arguments, but has 1"),
        ("(tip w depot)", "step 1, (tip w depot): the problem has no object `w`"),
        ("(tip b port)", "step 1, (tip b port): `b` does not have the type `van`"),
        ("(load p v depot)", "the goal is not reached: (idle v) is false"),
        ("(load p v depot) (ride v depot port) (tip v port)", "the goal is not reached: (at q port) is false"),
    ] {
        assert_eq!(Plan::parse(plan).unwrap().validate(&domain, &problem).unwrap_err().to_string(), message);
    }
}

#[test]
fn solves_what_was_built_in_code_and_refuses_it_if_malformed() {
    let mut domain = Domain::default();
    let lamp = domain.add_type("lamp", Domain::OBJECT);
    let lit = domain.add_predicate("lit", &[lamp]);
    domain.actions.push(Action {
        name: "light".into(),
        parameters: vec![lamp],
        precondition: Formula::atom(lit, &[Term::Variable(0)]).negated(),
        effect: Effect::add(lit, &[Term::Variable(0)]),
        cost: Cost::Number(1.0),
    });
    let mut problem = Problem::new(&domain);
    let hall = problem.add_object("hall", lamp);
    problem.goal = Fact::new(lit, &[hall]).into();
    assert_eq!(Solver::new().solve(&domain, &problem).unwrap().plan.to_string(), "(light hall)\n");

    domain.actions[0].effect = Effect::delete(lit, &[Term::Variable(1)]);
    let cause = "the action `light`: there is no variable 1".to_owned();
    assert_eq!(Solver::new().solve(&domain, &problem), Err(NoPlan::Malformed(cause)));
}
