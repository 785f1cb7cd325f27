use tampr_operators::{Learner, Vocabulary};

use crate::{check_alike, file, step, taught_everything};

const COIN: &str = "(define (domain coin) (:predicates (heads) (tails) (worn) (bent)) (:action toss))";

/// Learns from all of a small problem, and must then be right about a larger one.
#[track_caller]
fn check(domain: &str, small: &str, large: &str) -> String {
    let mut learner = taught_everything(domain, small);
    let learned = learner.model().to_string();
    assert_eq!(learner.misses().unwrap(), 0, "{learned}");
    check_alike(domain, &learned, large);
    learned
}

/// The model after tosses from one state or another, each with how often it was seen.
fn tossed(transitions: &[(usize, &[&str], &[&str])]) -> String {
    let mut learner = Learner::new(&Vocabulary::parse(COIN).unwrap()).unwrap();
    for &(count, before, after) in transitions {
        (0..count).for_each(|_| learner.observe(&[], before, &step("(toss)"), after).unwrap());
    }
    learner.model().to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn predicts_every_transition_of_three_blocks_and_then_of_five() {
    let start = |names: &[&str]| {
        let facts: String = names.iter().map(|name| format!("(on-table {name}) (clear {name})")).collect();
        format!("(:objects {} - block) (:init (hand-empty) {facts})", names.join(" "))
    };
    check(&file("blocks", "domain").unwrap(), &start(&["a", "b", "c"]), &start(&["a", "b", "c", "d", "e"]));
}

#[test]
fn seven_successes_in_ten_give_that_probability() {
    let model = tossed(&[(7, &[], &["(heads)"]), (3, &[], &[])]);
    assert!(model.contains(":effect (probabilistic 0.7 (heads))"), "{model}");
}

#[test]
fn outcomes_that_exclude_each_other_share_one_lottery() {
    let model = tossed(&[(6, &[], &["(worn)", "(heads)"]), (3, &[], &["(worn)", "(tails)"]), (1, &[], &["(worn)"])]);
    assert!(model.contains("(and (worn) (probabilistic 0.6 (heads) 0.3 (tails)))"), "{model}");
}

#[test]
fn a_probability_may_depend_on_the_state() {
    let bent: &[&str] = &["(bent)"];
    let model =
        tossed(&[(90, &[], &["(heads)"]), (10, &[], &[]), (20, bent, &["(bent)", "(heads)"]), (80, bent, bent)]);
    assert!(model.contains("(when (bent) (probabilistic 0.2 (heads)))"), "{model}");
    assert!(model.contains("(when (not (bent)) (probabilistic 0.9 (heads)))"), "{model}");
}

#[test]
fn an_effect_that_already_holds_is_no_failure() {
    let model = tossed(&[(1, &[], &["(heads)"]), (9, &["(heads)"], &["(heads)"])]);
    assert!(model.contains(":precondition (and) :effect (heads)"), "{model}");
}

#[test]
fn finds_negative_and_disjunctive_preconditions_and_conditional_effects() {
    let domain = "(define (domain panel) (:predicates (up ?s) (jammed ?s) (spare ?s) (rung ?s))
      (:action flip :parameters (?s) :precondition (not (jammed ?s))
        :effect (and (when (up ?s) (not (up ?s))) (when (not (up ?s)) (up ?s))))
      (:action ring :parameters (?s) :precondition (or (up ?s) (spare ?s)) :effect (rung ?s)))";
    let facts = "(:init (jammed a) (spare b) (jammed d) (spare d))";
    let learned = check(domain, &format!("(:objects a b c d) {facts}"), &format!("(:objects a b c d e f) {facts}"));
    assert!(learned.contains("(not (jammed ?s))") && learned.contains("(or "), "{learned}");
}

#[test]
fn finds_quantified_effects_though_arguments_coincide() {
    let domain = "(define (domain case) (:types place thing) (:constants home - place)
      (:predicates (case-at ?p - place) (at ?t - thing ?p - place) (packed ?t - thing))
      (:action carry :parameters (?from ?to - place) :precondition (case-at ?from)
        :effect (and (case-at ?to) (not (case-at ?from))
                     (forall (?t - thing) (when (packed ?t) (and (at ?t ?to) (not (at ?t ?from)))))))
      (:action pack :parameters (?t - thing ?p - place) :precondition (and (case-at ?p) (at ?t ?p)) :effect (packed ?t))
      (:action unpack :parameters (?t - thing) :precondition (case-at home) :effect (not (packed ?t))))";
    let start = "(case-at home) (at pen home) (at cup shop)";
    let small = format!("(:objects shop park - place pen cup - thing) (:init {start})");
    check(
        domain,
        &small,
        &format!("(:objects shop park zoo - place pen cup hat - thing) (:init {start} (at hat zoo))"),
    );
}

#[test]
fn derived_predicates_serve_as_conditions_and_are_never_set() {
    let domain = "(define (domain mains) (:predicates (source ?n) (wire ?a ?b) (live ?n) (tested ?n))
      (:derived (live ?n) (or (source ?n) (exists (?m) (and (live ?m) (wire ?m ?n)))))
      (:action join :parameters (?a ?b) :precondition (not (= ?a ?b)) :effect (wire ?a ?b))
      (:action test :parameters (?n) :precondition (live ?n) :effect (tested ?n)))";
    let learned = check(domain, "(:objects a b c) (:init (source a))", "(:objects a b c d) (:init (source b))");
    assert!(learned.contains(":precondition (live ?n)"), "{learned}");
}

#[test]
fn a_log_teaches_what_its_transitions_did() {
    let domain = file("gripper", "domain").unwrap();
    let start = "(:objects a b - room x - ball h - hand) (:init (robot-at a) (at x b) (free h))";
    let mut first = taught_everything(&domain, start);
    let mut second = Learner::new(&Vocabulary::parse(&domain).unwrap()).unwrap();
    second.read_log(&format!("\u{feff}{}", first.log().to_uppercase().replace('\n', "\r\n"))).unwrap();
    assert_eq!((second.model().to_string(), second.log()), (first.model().to_string(), first.log()));
}

#[test]
fn a_bad_log_is_refused_whole_with_its_place() {
    let vocabulary = Vocabulary::parse(&file("blocks", "domain").unwrap()).unwrap();
    let good = "(:objects a - block) (:state) (:action (pick-up a)) (:state) ";
    for (rest, place, cause) in [
        ("(:action (pick-up a))", "(:action", "no `(:state …)` after it"),
        ("(:action (pick-up b)) (:state)", "(pick-up b)", "no object `b`"),
        ("(:action (stack a)) (:state)", "(stack a)", "takes 2 arguments"),
        ("(:state (red a))", "(red a)", "`red` is not declared"),
        ("(:objects b - ball)", "ball", "`ball` is not declared"),
        ("(:objects b - block) (:action (pick-up b))", "(:action", "expected `(:state …)`"),
        ("(:format 2)", "(:format", "only `(:format 1)`"),
    ] {
        let (mut learner, text) = (Learner::new(&vocabulary).unwrap(), format!("{good}{rest}"));
        let error = learner.read_log(&text).unwrap_err();
        assert!(text[error.offset..].starts_with(place) && error.message.contains(cause), "{rest}: {error:?}");
        assert_eq!(learner.transitions(), 0);
    }
}

#[test]
fn too_many_atoms_are_refused() {
    let text =
        "(define (domain wide) (:predicates (p ?a ?b ?c ?d ?e ?f)) (:action go :parameters (?a ?b ?c ?d ?e ?f)))";
    let error = Learner::new(&Vocabulary::parse(text).unwrap()).err().unwrap();
    assert!(error.to_string().contains("`go` make more atoms than the limit"), "{error}");
}
