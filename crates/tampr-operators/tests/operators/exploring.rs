use tampr_operators::{Explorer, Strategy, Vocabulary};

use crate::{file, shipped};

fn explored(domain: &str, strategy: Strategy, seed: u64, steps: usize) -> Explorer {
    let mut simulator = shipped(domain, "train");
    let mut explorer = Explorer::new(simulator.vocabulary()).unwrap().strategy(strategy).seed(seed);
    (0..steps).for_each(|_| explorer.step(&mut simulator).unwrap());
    explorer
}

fn score(domain: &str, strategy: Strategy, steps: usize) -> f64 {
    shipped(domain, "test").score(explored(domain, strategy, 0, steps).learner().model()).unwrap()
}

#[test]
fn solves_larger_problems_of_every_domain() {
    let budgets = [
        ("blocks", 55),
        ("gripper", 15),
        ("keys-and-doors", 15),
        ("triangle-tireworld", 100),
        ("exploding-blocks", 150),
    ];
    for (domain, steps) in budgets {
        assert_eq!((score(domain, Strategy::Doubt, 0), score(domain, Strategy::Doubt, steps)), (0.0, 1.0), "{domain}");
    }
}

#[test]
fn every_strategy_learns_keys_and_doors() {
    for (strategy, steps) in Strategy::ALL.into_iter().zip([15, 40, 400, 400, 8]) {
        assert_eq!(score("keys-and-doors", strategy, steps), 1.0, "{strategy:?}");
    }
    assert_eq!(score("keys-and-doors", Strategy::Babbling, 15), 0.0);
}

#[test]
fn a_seed_gives_one_run() {
    for strategy in Strategy::ALL {
        let [first, again, other] =
            [1, 1, 2].map(|seed| explored("triangle-tireworld", strategy, seed, 12).learner().log());
        assert!(first == again && first != other, "{strategy:?}");
    }
}

#[test]
fn the_hidden_operators_do_not_reach_the_learner() {
    let bare = "(define (domain keys-and-doors) (:types place room key)
      (:predicates (robot-at ?p - place) (inside ?p - place ?r - room) (unlocked ?r - room)
                   (key-at ?k - key ?p - place) (opens ?k - key ?r - room))
      (:action go :parameters (?to - place)) (:action take :parameters (?k - key)))";
    let [told_little, told_all] = [bare, &file("keys-and-doors", "domain").unwrap()].map(|text| {
        let mut explorer = Explorer::new(&Vocabulary::parse(text).unwrap()).unwrap();
        let tests = shipped("keys-and-doors", "test");
        let curve = explorer.run(&mut shipped("keys-and-doors", "train"), 20, |model| tests.score(model)).unwrap();
        (curve.mastery().unwrap(), explorer.learner().log(), explorer.learner().model().to_string())
    });
    assert_eq!(told_little, told_all);
}
