//! Arithmetic in costs, which the solver and the validator must agree on.

use tampr_pddl::{Domain, NoPlan, Plan, Problem, Solver};

/// The goal needs `cross`. `idle` has no bearing on it.
fn ferry(cost: &str, values: &str) -> (Domain, Problem) {
    let domain = format!(
        "(define (domain ferry) (:predicates (across) (rested)) (:functions (total-cost) (width) (speed) (tip) (depth))
           (:action cross :effect (and (across) (increase (total-cost) {cost})))
           (:action idle :effect (and (rested) (increase (total-cost) (tip)))))"
    );
    let problem =
        format!("(define (problem p) (:init (= (width) 9) {values}) (:goal (across)) (:metric minimize (total-cost)))");
    crate::parse(&domain, &problem)
}

fn validate((domain, problem): &(Domain, Problem)) -> Result<f64, String> {
    Plan::parse("(cross)").unwrap().validate(domain, problem).map_err(|violation| violation.to_string())
}

#[test]
fn costs_may_divide_subtract_and_start_above_zero() {
    for (cost, values, expected) in [
        ("(/ (width) (speed))", "(= (speed) 4)", 2.25),
        ("(/ width 2)", "", 4.5),
        ("(- (width) (/ 1 2))", "", 8.5),
        ("(- (speed))", "(= (speed) -3)", 3.0),
        ("(* -2 (speed))", "(= (speed) -3)", 6.0),
        ("(width)", "(= (total-cost) 100)", 109.0),
        ("(width)", "(= total-cost -1)", 8.0),
        ("(width)", "(= (depth) -20)", 9.0),
    ] {
        let task = ferry(cost, values);
        assert_eq!(validate(&task), Ok(expected), "{cost} {values}");
        assert_eq!(Solver::new().optimal(true).solve(&task.0, &task.1).unwrap().cost, expected, "{cost} {values}");
    }
}

#[test]
fn an_action_that_divides_by_zero_does_not_apply() {
    let task = ferry("(/ (width) (speed))", "(= (speed) 0)");
    assert_eq!(validate(&task).unwrap_err(), "step 1, (cross): its cost divides by zero");
    assert_eq!(Solver::new().solve(&task.0, &task.1), Err(NoPlan::Unsolvable));
}

#[test]
fn a_negative_cost_is_validated_but_never_searched_with() {
    let is_refused = |outcome, step: &str| matches!(outcome, Err(NoPlan::Malformed(cause)) if cause.starts_with(step));
    let task = ferry("(- 7 (width))", "");
    assert_eq!(validate(&task), Ok(-2.0));
    assert!(is_refused(Solver::new().solve(&task.0, &task.1), "(cross) costs -2"));

    let (domain, problem) = ferry("0", "(= (tip) -1)");
    assert!(!Solver::new().solve(&domain, &problem).unwrap().is_optimal);
    assert!(is_refused(Solver::new().optimal(true).solve(&domain, &problem), "(idle) costs -1"));
}
