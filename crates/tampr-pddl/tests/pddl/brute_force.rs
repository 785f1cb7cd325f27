//! Grounding, searches and validation against the oracle, on random problems that use the whole language.

use std::cell::Cell;
use std::time::Duration;

use tampr_pddl::{Budget, Fact, Grounder, NoPlan, Plan, Quest, Role, Solver, Step, Task, Violation};

use crate::oracle::Case;

#[test]
fn searches_agree_with_exhaustive_search() {
    let (mut long, mut unsolvable) = (0, 0);
    for seed in 0..600 {
        let case = Case::random(seed, 3);
        let Some(cheapest) = case.cheapest(150) else { continue };
        for solver in [Solver::new(), Solver::new().optimal(true), Solver::new().improve(Duration::MAX)] {
            let outcome = solver.solve(&case.domain, &case.problem);
            let Some(cheapest) = cheapest else {
                assert_eq!(outcome, Err(NoPlan::Unsolvable), "seed {seed}");
                unsolvable += 1;
                continue;
            };
            let solution = outcome.unwrap_or_else(|failure| panic!("seed {seed}: {failure}"));
            assert_eq!(solution.plan.validate(&case.domain, &case.problem), Ok(solution.cost), "seed {seed}");
            assert!(solution.cost == cheapest || !solution.is_optimal && solution.cost > cheapest, "seed {seed}");
            long += usize::from(solution.is_optimal && solution.plan.steps.len() > 2);
        }
    }
    assert!(long > 50 && unsolvable > 50, "{long} long plans, {unsolvable} refusals");
}

#[test]
fn operators_and_the_validator_follow_a_random_walk() {
    for seed in 0..200 {
        let case @ Case { domain, problem } = &Case::random(seed, [3, 9][seed as usize % 2]);
        let (task, steps) = (Task::ground(domain, problem), case.steps());
        let (mut facts, mut state, mut plan, mut cost) = (case.initial(), task.initial.clone(), Plan::default(), 0.0);
        for turn in 0..6 {
            assert!(
                task.facts(&state).all(|fact| facts.contains(&(fact.predicate, fact.arguments.to_vec()))),
                "seed {seed}"
            );
            let derived = |predicate: usize| domain.rules.iter().any(|rule| rule.predicate == predicate);
            let expected = facts.iter().filter(|(predicate, _)| derived(*predicate)).count();
            assert_eq!(task.facts(&state).filter(|fact| derived(fact.predicate)).count(), expected, "seed {seed}");
            assert_eq!(task.is_goal(&state), case.is_goal(&facts), "seed {seed}");
            match plan.validate(domain, problem) {
                Ok(validated) => assert!(case.is_goal(&facts) && validated == cost, "seed {seed}"),
                Err(violation) => {
                    assert!(!case.is_goal(&facts) && matches!(violation, Violation::Goal(_)), "seed {seed}")
                }
            }

            let Some(step) = steps.get((seed as usize * 31 + turn * 17) % steps.len().max(1)) else { break };
            let arguments = step.1.iter().map(|&object| problem.objects[object].name.clone()).collect();
            plan.steps.push(Step { action: domain.actions[step.0].name.clone(), arguments });
            let operator = task.operators.iter().find(|it| it.action == step.0 && it.arguments[..] == step.1);
            match (case.apply(&facts, step), operator.and_then(|operator| operator.apply(&state))) {
                (Some((next_facts, price)), Some(next)) => (facts, state, cost) = (next_facts, next, cost + price),
                (None, None) => {
                    let verdict = plan.validate(domain, problem);
                    assert!(
                        matches!(verdict, Err(Violation::Step { number, .. }) if number == plan.steps.len()),
                        "seed {seed}"
                    );
                    plan.steps.pop();
                }
                _ => panic!("seed {seed}: the oracle and the task differ on {step:?}"),
            }
        }
    }
}

#[test]
fn a_problem_that_grows_has_the_plans_of_the_whole() {
    let (budget, mut solved) = (Budget::new(None, usize::MAX, &|| false), 0);
    for seed in 0..300 {
        let mut case = Case::random(seed, 3);
        let (roles, mut start) = (case.domain.roles(), case.problem.clone());
        let later: Vec<Fact> = start.initial.extract_if(.., |fact| roles[fact.predicate] == Role::Static).collect();
        let kind = case.problem.objects[0].kind;
        case.problem.add_object("late", kind);
        let Some(cheapest) = case.cheapest(100) else { continue };

        let mut grounder = Grounder::new(&case.domain, start);
        for fact in &later {
            grounder.advance(&budget).expect("there is no limit");
            grounder.add_fact(fact);
        }
        grounder.advance(&budget).expect("there is no limit");
        grounder.add_object(kind);
        let task = grounder.into_task(&budget).expect("there is no limit");
        let cost_below = |bound| {
            let quest = Quest { bound, work: usize::MAX, improvement: usize::MAX, is_optimal: true };
            let plan = task.clone().search(&quest, &budget, &Cell::new(0));
            plan.map(|plan| plan.iter().map(|operator| operator.cost).sum::<f64>())
        };
        assert_eq!(cost_below(f64::INFINITY), cheapest.ok_or(NoPlan::Unsolvable), "seed {seed}");
        if let Some(cheapest) = cheapest {
            assert_eq!(
                [cheapest + 0.01, cheapest].map(cost_below),
                [Ok(cheapest), Err(NoPlan::Unsolvable)],
                "seed {seed}"
            );
            solved += usize::from(cheapest > 0.0);
        }
    }
    assert!(solved > 30, "{solved} plans that cost something");
}
