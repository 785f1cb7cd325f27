//! The blocks world, where breadth-first search gives the true answers.

use std::collections::{HashSet, VecDeque};

use tampr_pddl::{Relaxation, State, Task};

const BLOCKS: &str = "\u{feff}(define (DOMAIN blocks) ; sections in any order\r
  (:action lift :parameters (?b - block)
    :precondition (and (forall (?x - block) (not (or (holding ?x) (on?x ?b)))))
    :effect (and (holding ?b) (forall (?p - place) (when (on ?b ?p) (not (on ?b ?p))))))
  (:action put :parameters (?b - block ?p - place)
    :precondition (and (holding ?b) (not (= ?b ?p)) (imply (exists (?x - block) (on ?x ?p)) (= ?p table)))
    :effect (and (on ?b ?p) (not (holding ?b))))
  (:predicates (on ?b - block ?p - place) (holding ?b - block))
  (:constants table - place)
  (:types block - place))";

fn task(initial: &str, goal: &str) -> Task {
    let text =
        format!("(define (problem p) (:domain blocks) (:objects a b c - block) (:init {initial}) (:goal {goal}))");
    let (domain, problem) = crate::parse(BLOCKS, &text);
    Task::ground(&domain, &problem)
}

/// Every reachable state, with its distance from the start.
fn explore(task: &Task) -> Vec<(State, usize)> {
    let (mut seen, mut queue) = (HashSet::from([task.initial.clone()]), VecDeque::from([(task.initial.clone(), 0)]));
    let mut states = Vec::new();
    while let Some((state, depth)) = queue.pop_front() {
        let successors = task.operators.iter().filter_map(|operator| operator.apply(&state));
        queue.extend(successors.filter(|next| seen.insert(next.clone())).map(|next| (next, depth + 1)));
        states.push((state, depth));
    }
    states
}

fn estimate(task: &Task) -> Option<usize> {
    Relaxation::new(task).plan(&task.initial).map(|plan| plan.operators.len())
}

#[test]
fn grounds_the_sussman_anomaly() {
    let task = task("(on c a) (on a table) (on b table)", "(and (on a b) (on b c))");
    let states = explore(&task);
    // Three blocks stand in 13 ways, and two in 3 while the third is held.
    assert_eq!(states.len(), 13 + 3 * 3);
    assert_eq!(states.iter().find(|(state, _)| task.is_goal(state)).unwrap().1, 6);
    let mut relaxation = Relaxation::new(&task);
    for (state, _) in &states {
        assert_eq!(relaxation.plan(state).unwrap().operators.is_empty(), task.is_goal(state));
    }
}

#[test]
fn counts_a_goal_that_must_be_undone_and_redone() {
    // Lift a, lift b, put b on c, and put a on b again.
    assert_eq!(estimate(&task("(on a b) (on b table) (on c table)", "(and (on a b) (on b c))")), Some(4));
}

#[test]
fn takes_the_cheaper_branch_and_knows_a_dead_end() {
    let tower = "(on a b) (on b c) (on c table)";
    assert_eq!(estimate(&task(tower, "(or (holding c) (not (on a b)))")), Some(1));
    assert_eq!(estimate(&task(tower, "(on a a)")), None);
}
