//! The heuristics against each other and against true distances, in every state of a small task.

use std::collections::HashMap;

use super::{LANES, Landmarks, LmCut, Relaxation};
use crate::{Domain, Problem, State, Task, budget::Budget};

/// Walking a path burns it. A room is wet if a chain of open taps leads to it, and only a dry one can be entered.
const DOMAIN: &str = "(define (domain marsh)
  (:predicates (at ?r) (path ?a ?b) (pipe ?a ?b) (spring ?r) (open ?r) (wet ?r) (seen ?r))
  (:derived (wet ?r) (or (spring ?r) (exists (?s) (and (pipe ?s ?r) (open ?s) (wet ?s)))))
  (:action walk :parameters (?a ?b) :precondition (and (at ?a) (path ?a ?b) (not (wet ?b)))
    :effect (and (at ?b) (seen ?b) (not (at ?a)) (not (path ?a ?b))))
  (:action turn :parameters (?r) :precondition (exists (?a) (and (at ?a) (path ?a ?r)))
    :effect (and (when (open ?r) (not (open ?r))) (when (not (open ?r)) (open ?r)))))";
const PROBLEM: &str = "(define (problem p) (:objects a b c d s)
  (:init (at a) (spring s) (open s) (open c) (pipe s c) (pipe c d) (pipe d c)
    (path a b) (path b a) (path b s) (path b c) (path c b) (path c d) (path d c) (path d a) (path a d))
  (:goal (and (seen c) (seen d) (at b) (wet c))))";

/// A state, its operators with the states that they lead to, and its distance from the goal.
type Node = (State, Vec<(u32, usize)>, Option<u64>);

fn explored() -> (Task, Vec<Node>) {
    let domain = Domain::parse(DOMAIN).unwrap();
    let task = Task::ground(&domain, &Problem::parse(&domain, PROBLEM).unwrap());
    let mut nodes: Vec<Node> = vec![(task.initial.clone(), Vec::new(), None)];
    let mut numbers = HashMap::from([(task.initial.clone(), 0)]);
    let mut next = 0;
    while let Some((state, ..)) = nodes.get(next).cloned() {
        for (child, operator) in
            task.operators.iter().zip(0..).filter_map(|(it, index)| Some((it.apply(&state)?, index)))
        {
            let number = *numbers.entry(child.clone()).or_insert(nodes.len());
            nodes.extend((number == nodes.len()).then_some((child, Vec::new(), None)));
            nodes[next].1.push((operator, number));
        }
        nodes[next].2 = task.is_goal(&state).then_some(0);
        next += 1;
    }
    for distance in 0..30 {
        for node in 0..nodes.len() {
            if nodes[node].2.is_none() && nodes[node].1.iter().any(|&(_, child)| nodes[child].2 == Some(distance)) {
                nodes[node].2 = Some(distance + 1);
            }
        }
    }
    assert!(nodes.len() > 3 * LANES && nodes[0].2.is_some() && nodes.iter().any(|node| node.2.is_none()));
    (task, nodes)
}

#[test]
fn batches_find_the_same_dead_ends_even_where_sums_saturate() {
    let (task, nodes) = explored();
    for weight in [1, 9000, 40_000] {
        let [mut single, mut batched] = [(); 2].map(|()| Relaxation::weighted(&task, |_| weight));
        for batch in nodes.chunks(LANES) {
            batched.prepare(batch.iter().map(|(state, ..)| state));
            for (lane, (state, _, distance)) in batch.iter().enumerate() {
                let (estimate, plan) = (batched.estimate_prepared(lane, state), single.plan(state));
                assert_eq!(estimate.is_some(), plan.is_some());
                assert!(estimate.is_some() || distance.is_none());
                assert!(estimate <= plan.map(|plan| plan.additive_cost));
                assert_eq!(estimate == Some(0), single.estimate(state) == Some(0));
            }
        }
    }
}

#[test]
fn rules_derive_the_same_in_a_batch() {
    let (task, nodes) = explored();
    for batch in nodes.chunks(LANES) {
        let mut states: Vec<State> = batch.iter().map(|(state, ..)| state.clone()).collect();
        states.iter_mut().for_each(|state| state.0[task.layout.basic_words()..].fill(u64::MAX));
        task.rules.as_ref().unwrap().derive_all(&mut states.iter_mut().collect::<Vec<_>>());
        assert!(states.iter().eq(batch.iter().map(|(state, ..)| state)));
    }
}

#[test]
fn cuts_never_overestimate_whether_fresh_or_inherited() {
    let ((task, nodes), budget) = (explored(), Budget::unlimited());
    let mut heuristic = LmCut::new(&task, &vec![1; task.operators.len()]);
    let is_admissible =
        |bound: Option<u64>, distance: Option<u64>| distance.is_none() || bound.is_some() && bound <= distance;
    for (state, edges, distance) in &nodes {
        let bound = heuristic.of_parent(state, &budget).unwrap();
        assert!(is_admissible(bound, *distance));
        for &(operator, child) in edges.iter().filter(|_| bound.is_some()) {
            assert!(is_admissible(heuristic.of_successor(operator, &nodes[child].0, &budget).unwrap(), nodes[child].2));
        }
    }
    // Rooms b, c and d must each be entered.
    assert!(heuristic.of_parent(&task.initial, &budget).unwrap() >= Some(3));
}

#[test]
fn every_plan_reaches_every_landmark() {
    let (task, nodes) = explored();
    let mut relaxation = Relaxation::new(&task);
    relaxation.estimate(&task.initial);
    let weights = vec![1; task.operators.len()];
    let mut landmarks = Landmarks::new(&task, &relaxation, &weights, &Budget::unlimited()).unwrap();
    let mut open = vec![(0, vec![0; landmarks.words()])];
    let mut seen = std::collections::HashSet::new();
    while let Some((node, mut reached)) = open.pop() {
        let (state, edges, _) = &nodes[node];
        landmarks.progress(state, &mut reached);
        assert_eq!(landmarks.estimate(&reached) == 0, task.is_goal(state));
        if seen.insert((node, reached.clone())) {
            open.extend(edges.iter().map(|&(_, child)| (child, reached.clone())));
        }
    }
}
