//! Learning, exploring and skills, against the hidden domains themselves.

mod exploring;
mod imitating;
mod learning;
mod simulating;
mod skills;

use std::collections::{BTreeSet, VecDeque};

use tampr_operators::{Learner, PddlSimulator, Simulator, Step};

fn file(domain: &str, name: &str) -> Option<String> {
    std::fs::read_to_string(format!("{}/domains/{domain}/{name}.pddl", env!("CARGO_MANIFEST_DIR"))).ok()
}

/// One of the five domains, with its `train` or its `test` problems.
fn shipped(domain: &str, prefix: &str) -> PddlSimulator {
    let mut simulator = PddlSimulator::new(&file(domain, "domain").unwrap()).unwrap();
    let problems = (1..).map_while(|number| file(domain, &format!("{prefix}-{number}")));
    problems.for_each(|problem| simulator.add_problem(&problem).unwrap());
    simulator
}

/// A simulator at the start of a problem with these sections.
fn simulator(domain: &str, sections: &str) -> PddlSimulator {
    let mut simulator = PddlSimulator::new(domain).unwrap();
    simulator.add_problem(&format!("(define (problem p) {sections} (:goal (and)))")).unwrap();
    simulator.reset(0).unwrap();
    simulator
}

fn step(text: &str) -> Step {
    tampr_pddl::Plan::parse(text).unwrap().steps.remove(0)
}

/// Every ground action.
fn steps(domain: &str, objects: &[(String, String)]) -> Vec<Step> {
    let domain = tampr_pddl::Domain::parse(domain).unwrap();
    let mut all = Vec::new();
    for action in &domain.actions {
        let mut rows = vec![Vec::new()];
        for &kind in &action.parameters {
            let fitting = objects.iter().filter(|(_, own)| domain.is_subtype(domain.type_named(own).unwrap(), kind));
            rows = fitting.flat_map(|(name, _)| rows.iter().map(|row| [row, &[name.clone()][..]].concat())).collect();
        }
        all.extend(rows.into_iter().map(|arguments| Step { action: action.name.clone(), arguments }));
    }
    all
}

/// Shows a learner every ground action in every state that a deterministic world can reach.
fn taught_everything(domain: &str, sections: &str) -> Learner {
    let mut start = simulator(domain, sections);
    let (mut learner, objects) = (Learner::new(start.vocabulary()).unwrap(), start.objects().unwrap());
    let (steps, mut seen) = (steps(domain, &objects), BTreeSet::from([start.facts().unwrap()]));
    let mut queue = VecDeque::from([start]);
    while let Some(mut state) = queue.pop_front() {
        for step in &steps {
            let mut next = state.clone();
            next.act(step).unwrap();
            learner.observe(&objects, &state.facts().unwrap(), step, &next.facts().unwrap()).unwrap();
            queue.extend(seen.insert(next.facts().unwrap()).then_some(next));
        }
    }
    learner
}

/// Two deterministic domains must agree on every ground action, all along a walk.
#[track_caller]
fn check_alike(truth: &str, learned: &str, sections: &str) {
    let [mut first, mut second] = [truth, learned].map(|domain| simulator(domain, sections));
    let steps = steps(truth, &first.objects().unwrap());
    for turn in 0..25 {
        let (before, mut moves) = (first.facts().unwrap(), Vec::new());
        for step in &steps {
            let mut pair = [first.clone(), second.clone()];
            pair.iter_mut().for_each(|simulator| simulator.act(step).unwrap());
            let [expected, found] = pair.each_mut().map(|simulator| simulator.facts().unwrap());
            assert_eq!(expected, found, "{step} in {before:?} by {learned}");
            moves.extend((expected != before).then_some(pair));
        }
        if !moves.is_empty() {
            [first, second] = moves.swap_remove(turn * 7 % moves.len());
        }
    }
}
