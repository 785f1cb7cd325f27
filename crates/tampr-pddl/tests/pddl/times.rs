//! Plans whose steps have times.

use tampr_pddl::TimedPlan;

const DOMAIN: &str = "(define (domain house) (:predicates (lit ?room) (bright) (read) (noted))
  (:derived (bright) (exists (?room) (lit ?room)))
  (:action light :parameters (?room) :effect (lit ?room))
  (:action darken :parameters (?room) :effect (not (lit ?room)))
  (:action leave :parameters (?room) :precondition (lit ?room) :effect (not (lit ?room)))
  (:action read :parameters (?room) :precondition (lit ?room) :effect (read))
  (:action wake :precondition (bright) :effect (noted))
  (:action glance :parameters (?room) :effect (when (lit ?room) (noted))))";
const PROBLEM: &str = "(define (problem evening) (:objects hall den) (:init (lit hall)) (:goal (and)))";

fn verdict(plan: &TimedPlan) -> Result<f64, String> {
    let (domain, problem) = crate::parse(DOMAIN, PROBLEM);
    plan.validate(&domain, &problem).map_err(|violation| violation.to_string())
}

#[test]
fn steps_are_taken_in_the_order_of_their_times() {
    for plan in [
        "5: (read den) 2: (light den)",
        "0:(light den)[1]1:(read den)[1]",
        "0.0 : (light den) [ 1.0 ]\n 0.002 :(read den) [1.0 ]",
        "1.5: (read den) (light den)",
    ] {
        assert_eq!(verdict(&TimedPlan::parse(plan).unwrap()), Ok(2.0), "{plan}");
    }
    let late = verdict(&TimedPlan::parse("2: (light den) 1: (read den)").unwrap());
    assert_eq!(late.unwrap_err(), "step 2, (read den): its precondition (lit den) is false");
}

#[test]
fn simultaneous_steps_must_not_interfere() {
    for ([first, second], fault) in [
        (["(read hall)", "(read hall)"], None),
        (["(light den)", "(light den)"], None),
        (["(darken den)", "(darken den)"], None),
        (["(leave hall)", "(light den)"], None),
        (["(glance den)", "(light den)"], None),
        (["(light den)", "(read den)"], Some("(lit den) is false before the steps at this time")),
        (["(light den)", "(darken den)"], Some("(lit den), which step")),
        (["(read hall)", "(darken hall)"], Some("(read hall): it tests (lit hall), which step")),
        (["(read hall)", "(light hall)"], Some("(light hall), adds at the same time")),
        (["(leave hall)", "(leave hall)"], Some("(leave hall), deletes at the same time")),
        (["(glance hall)", "(darken hall)"], Some("(glance hall): it tests (lit hall)")),
        (["(wake)", "(light den)"], Some("(wake): it tests (lit den)")),
    ] {
        for text in [format!("3: {first} 3: {second}"), format!("3: {second} 3: {first}")] {
            match (verdict(&TimedPlan::parse(&text).unwrap()), fault) {
                (Err(message), Some(fault)) => assert!(message.contains(fault), "{text}: {message}"),
                (verdict, fault) => assert_eq!((verdict, fault), (Ok(2.0), None), "{text}"),
            }
        }
    }
}

#[test]
fn the_tolerance_decides_which_steps_are_simultaneous() {
    let mut plan = TimedPlan::parse("0: (light den) 0.0005: (read den)").unwrap();
    assert!(verdict(&plan).is_err());
    plan.tolerance = 0.001;
    assert_eq!(verdict(&plan), Ok(2.0));
}

#[test]
fn a_fault_between_steps_is_pointed_at() {
    for (text, offset) in [("(a) [ 1 (b)", 4), ("(a) [1", 4), ("(a) 1 ]", 6), ("nan: (a)", 0), ("(a) soon: (b)", 4)] {
        assert_eq!(TimedPlan::parse(text).unwrap_err().offset, offset, "{text}");
    }
}
