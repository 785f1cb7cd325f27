//! A scene's goals and domains, as they come out of grounding.

use tampr_robot::InputError;
use tampr_scene::{Body, Joint, Region, Robot, Scene};

/// Two cups whose names differ only in letter case, a box, a tray and a door.
fn build(sections: &str, facts: &[&str], goal: &str) -> Result<Scene, InputError> {
    let cube = |name, y| Body::cuboid(name, [0.05; 3]).at([2.0, y, 0.0]);
    let builder = Scene::builder(Robot::arm())
        .movable(cube("Mug", 0.0).tag("Cup").tag("red"))
        .movable(cube("mug", 0.1).tag("cup"))
        .movable(cube("box", 0.2).tag("red"))
        .jointed(cube("door", 0.3), Joint::hinge([0.0, 0.0, 1.0], [0.0, 1.0]))
        .region(Region::new("tray", [0.2; 2]).tag("red"))
        .domain(format!("(define (domain d) {sections})"));
    facts.iter().fold(builder, |builder, fact| builder.fact(*fact)).goal(goal).build()
}

#[track_caller]
fn check_goal(sections: &str, goal: &str, expected: &str) {
    let scene = build(sections, &[], goal).unwrap();
    assert_eq!(scene.goal.text(&scene), expected);
}

#[test]
fn names_keep_their_case_and_keywords_do_not() {
    check_goal("", "(FORALL (?C - CUP) (IN ?c tray))", "(and (in Mug tray) (in mug tray))");
    check_goal("", "(forall (?c - cup) (imply (not (= ?c Mug)) (holding ?c)))", "(holding mug)");
}

#[test]
fn things_have_several_types_which_are_predicates_too() {
    check_goal("", "(exists (?c - cup) (and (red ?c) (holding ?c)))", "(holding Mug)");
    check_goal("", "(exists (?x - red) (holding ?x))", "(or (holding Mug) (holding box))");
    check_goal("", "(exists (?x - region) (cup ?x))", "(or)");
    let sections = "(:types cup - vessel) (:constants box Spare - vessel)";
    check_goal(sections, "(forall (?x - red) (imply (vessel ?x) (holding ?x)))", "(and (holding Mug) (holding box))");
    check_goal(sections, "(vessel Spare)", "(and)");
}

#[test]
fn own_predicates_take_precedence_over_tags_and_open() {
    check_goal("", "(and (open door) (red box))", "(open door)");
    let sections = "(:predicates (open) (red ?x)) (:action press :effect (open))";
    check_goal(sections, "(or (open) (red box) (closed door))", "(or (open) (closed door))");
}

#[test]
fn actions_are_bound_where_unchanging_facts_allow() {
    let sections = "(:predicates (fits ?a ?b) (wet ?x - body))
        (:action Pour :parameters (?a ?b - body) :precondition (and (fits ?a ?b) (holding ?a))
         :effect (and (not (wet ?a)) (forall (?c - cup) (when (on ?c ?b) (wet ?c)))))";
    let scene = build(sections, &["(fits Mug box)", "(wet Mug)"], "(wet mug)").unwrap();
    let [rule] = &scene.rules[..] else { panic!("{:?}", scene.rules) };
    assert_eq!((&*rule.name, &*rule.precondition.text(&scene)), ("(pour Mug box)", "(holding Mug)"));
    let effects =
        rule.effects.iter().map(|(fact, value, when)| format!("{} {value} {}", scene.facts[*fact], when.text(&scene)));
    let expected = ["(wet Mug) false (and)", "(wet Mug) true (on Mug box)", "(wet mug) true (on mug box)"];
    assert_eq!(effects.collect::<Vec<_>>(), expected);
    assert_eq!(scene.initial_facts.ones().map(|fact| &scene.facts[fact]).collect::<Vec<_>>(), ["(wet Mug)"]);
}

#[test]
fn refusals_say_why() {
    let many = "(:predicates (p)) (:action a :parameters (?a ?b ?c ?d ?e ?f) :effect (p))";
    for (sections, goal, cause) in [
        ("", "(holding MUG)", "no movable body `MUG`; did you mean `Mug`?"),
        ("", "(holding tray)", "`tray` is a region, but a movable body is needed"),
        ("(:constants k)", "(holding k)", "`k` is a plain object"),
        ("", "(holdnig box)", "did you mean `holding`?"),
        ("", "(forall (?x - cop) (holding ?x))", "no type or tag `cop`; did you mean `cup`?"),
        ("(:predicates (full ?c - cup))", "(full box)", "`box` is not of the type `cup`"),
        ("(:predicates (on ?a ?b))", "(and)", "`on` is built in, and needs no declaration"),
        ("(:action a :effect (closed door))", "(and)", "cannot be stated or be an effect"),
        ("(:action a :effect (increase (total-cost) 1))", "(and)", "numeric fluents are not supported"),
        ("(:predicates (p)) (:derived (p) (and))", "(and)", "`:derived` cannot be used here"),
        ("(:action pick)", "(and)", "an action named `pick` already"),
        ("(:action operate)", "(and)", "since the scene has jointed bodies"),
        (many, "(and)", "the limit of 10000 bindings"),
        ("", "(exists (?a ?b ?c ?d ?e ?f ?g ?h ?i ?j) (holding ?a))", "expands past the limit"),
    ] {
        let error = build(sections, &[], goal).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}
