use tampr_operators::{PddlSimulator, Simulator};

use crate::{simulator, step};

#[test]
fn draws_nested_and_quantified_lotteries_at_their_odds() {
    let domain = "(define (domain dice) (:predicates (a) (b) (c) (lit ?x))
      (:action roll :effect (and (decrease (reward) 1) ; a comment with a bracket )
        (probabilistic 1/2 (and (a) (probabilistic 0.4 (b))) 0.25 (c))
        (forall (?x) (probabilistic 0.5 (lit ?x))))))";
    let start = simulator(domain, "(:objects x y) (:goal-reward 5) (:metric maximize (reward))");
    let roll = |seed| {
        let mut copy = start.with_luck(seed);
        copy.act(&step("(roll)")).unwrap();
        copy.facts().unwrap().concat()
    };
    let rolls: Vec<String> = (0..4000).map(roll).collect();
    for (facts, odds) in
        [("(a)", 0.5), ("(a)(b)", 0.2), ("(b)", 0.2), ("(c)", 0.25), ("(a)(c)", 0.0), ("x)(lit y", 0.25)]
    {
        let share = rolls.iter().filter(|roll| roll.contains(facts)).count() as f64 / 4000.0;
        assert!((share - odds).abs() < 0.025, "{facts}: {share}");
    }
}

#[test]
fn a_fault_in_ppddl_points_into_the_text_as_written() {
    for (effect, place, cause) in [
        ("(probabilistic 0.5 (a) 0.25 (z))", "(z)", "`z` is not declared"),
        ("(and (probabilistic 0.5 (a)) (z))", "(z)", "`z` is not declared"),
        ("(probabilistic 0.7 (a) 0.6 (a))", "(probabilistic", "more than 1"),
        ("(probabilistic 0,5 (a))", "0,5", "expected a probability"),
        ("(probabilistic 0/0 (a))", "0/0", "expected a probability"),
        ("(probabilistic 0.5)", "0.5", "no effect"),
    ] {
        let text = format!("(define (domain d) (:predicates (a)) (:action go :effect {effect}))");
        let error = PddlSimulator::new(&text).err().unwrap();
        assert!(text[error.offset..].starts_with(place) && error.message.contains(cause), "{effect}: {error:?}");
    }
}

const COINS: &str = "(define (domain coins) (:predicates (a) (b) (c) (d) (sure)) (:action wait))";

#[test]
fn draws_the_start_of_each_episode_at_its_odds() {
    let problem = "(define (problem p) (:init (= (reward) 0)
        (probabilistic 1/2 (and (a) (not (c)) (probabilistic 0.4 (b))) ; a comment with a bracket )
                       0.25 (c) 0.1 ())
        (not (d)) (sure)) (:goal (a)))";
    let mut simulator = PddlSimulator::new(COINS).unwrap();
    simulator.add_problem(problem).unwrap();
    let mut start = |seed| {
        simulator.reset(seed).unwrap();
        simulator.facts().unwrap().concat()
    };
    let starts: Vec<String> = (0..4000).map(&mut start).collect();
    assert!((0..20).all(|seed| start(seed) == starts[seed as usize]));
    for (facts, odds) in [("(sure)", 0.25), ("(a)(sure)", 0.3), ("(a)(b)(sure)", 0.2), ("(c)(sure)", 0.25)] {
        let share = starts.iter().filter(|start| *start == facts).count() as f64 / 4000.0;
        assert!((share - odds).abs() < 0.025, "{facts}: {share}");
    }
}

#[test]
fn a_fault_in_a_chancy_start_points_into_the_text_as_written() {
    for (init, place, cause) in [
        ("(probabilistic 0.5 (a) 0.25 (and (b) (z)))", "(z)", "`z` is not declared"),
        ("(probabilistic 0.7 (a) 0.6 (b))", "(probabilistic", "more than 1"),
        ("(probabilistic (a) 0.5)", "(a)", "expected a probability"),
        ("(probabilistic 0.5 a)", "a)", "expected a list"),
    ] {
        let text = format!("(define (problem p) (:init {init}) (:goal (b)))");
        let error = PddlSimulator::new(COINS).unwrap().add_problem(&text).unwrap_err();
        assert!(text[error.offset..].starts_with(place) && error.message.contains(cause), "{init}: {error:?}");
    }
}
