use rand::SeedableRng;
use rand::seq::SliceRandom;
use tampr_operators::{Simulator, Skills, Turn};
use tampr_pddl::{Domain, Problem};

use crate::{file, simulator, step};

const ROADS: &str = "(define (domain roads) (:predicates (at ?p) (road ?a ?b) (icy ?p))
  (:action drive :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b)) :effect (and (not (at ?a)) (at ?b))))";
const MAP: &str = "(:objects a b c d e) (:init (at a) (icy b) (road a b) (road b d) (road a c) (road c e) (road e d))";

fn actions(execution: &tampr_operators::Execution) -> String {
    execution.actions.iter().map(ToString::to_string).collect()
}

/// One tower, to be rebuilt in the order of its names.
fn tower(domain: &Domain, size: usize, seed: u64) -> Problem {
    let names: Vec<String> = (0..size).map(|block| format!("b{block}")).collect();
    let mut order = names.clone();
    order.shuffle(&mut rand::rngs::Xoshiro256PlusPlus::seed_from_u64(seed));
    let on =
        |tower: &[String]| tower.windows(2).map(|pair| format!("(on {} {})", pair[1], pair[0])).collect::<String>();
    let start = format!("(hand-empty) (on-table {}) {} (clear {})", order[0], on(&order), order[size - 1]);
    let (objects, goal) = (names.join(" "), on(&names));
    let text = format!("(define (problem p) (:objects {objects} - block) (:init {start}) (:goal (and {goal})))");
    Problem::parse(domain, &text).unwrap()
}

#[test]
fn replans_from_where_a_skill_really_ended() {
    let sliding = ROADS.replace("(at ?b))))", "(when (not (icy ?b)) (at ?b)) (when (icy ?b) (at c)))))");
    let mut world = simulator(&sliding.replace("(:predicates", "(:constants c) (:predicates"), MAP);
    let execution = Skills::new(ROADS).unwrap().achieve(&mut world, "(and (at d))").unwrap();
    assert_eq!((actions(&execution).as_str(), execution.surprises), ("(drive a b)(drive c e)(drive e d)", 1));
    assert!(execution.is_achieved);
}

#[test]
fn tries_again_and_then_goes_around() {
    let closed = ROADS.replace("(road ?a ?b)) :effect", "(road ?a ?b) (not (icy ?b))) :effect");
    let mut skills = Skills::new(ROADS).unwrap().tries(2);
    let execution = skills.achieve(&mut simulator(&closed, MAP), "(at d)").unwrap();
    assert_eq!(actions(&execution), "(drive a b)(drive a b)(drive a c)(drive c e)(drive e d)");
    assert!(execution.is_achieved);
    assert!(!skills.achieve(&mut simulator(&closed, MAP), "(at b)").unwrap().is_achieved);
}

#[test]
fn a_policy_calls_other_skills_until_its_effects_hold() {
    let domain = file("blocks", "domain").unwrap();
    let start = "(:objects a b c - block) (:init (hand-empty) (on-table a) (on b a) (on c b) (clear c))";
    let (mut world, mut skills) = (simulator(&domain, start), Skills::new(&domain).unwrap());
    let operator = "(:action level :precondition (hand-empty)
      :effect (forall (?x - block) (and (on-table ?x) (clear ?x) (forall (?y - block) (not (on ?x ?y))))))";
    let policy = |turn: &Turn| {
        let is = |fact: String| turn.facts.contains(&fact);
        let held = ["a", "b", "c"].into_iter().find(|block| is(format!("(holding {block})")));
        let top = ["a", "b", "c"].into_iter().find(|it| is(format!("(clear {it})")) && !is(format!("(on-table {it})")));
        Ok(held.map(|it| format!("(put-down {it})")).or(top.map(|it| format!("(unstack {it})"))).map(|it| step(&it)))
    };
    skills.register(operator, policy).unwrap();
    skills.prefer(&["level", "pick-up", "stack"]).unwrap();
    let execution = skills.achieve(&mut world, "(on a b)").unwrap();
    assert_eq!(actions(&execution), "(unstack c)(put-down c)(unstack b)(put-down b)(pick-up a)(stack a b)");
    assert!(execution.surprises == 0 && world.facts().unwrap().contains(&"(on a b)".to_owned()));
}

#[test]
fn a_policy_that_never_gets_there_is_stopped_and_its_errors_come_back() {
    let operator = "(:action wait :parameters (?p) :effect (icy ?p))";
    let mut skills = Skills::new(ROADS).unwrap().tries(1);
    skills.register(operator, |_| Ok(Some(step("(wait a)")))).unwrap();
    let mut idle = simulator(&ROADS.replace("(:action", "(:action wait :parameters (?p)) (:action"), MAP);
    assert!(!skills.achieve(&mut idle, "(icy a)").unwrap().is_achieved);

    let mut skills = Skills::new(ROADS).unwrap();
    skills.register(operator, |_| Err("no power".into())).unwrap();
    assert_eq!(skills.achieve(&mut idle, "(icy a)").unwrap_err().to_string(), "no power");
}

#[test]
fn a_wrong_sequence_never_spoils_a_plan() {
    let mut skills = Skills::new(ROADS).unwrap();
    let operator = "(:action fly :parameters (?a ?b) :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))";
    assert!(skills.register_sequence(operator, &[step("(drive ?a ?c)")]).is_err());
    skills.register_sequence(operator, &[step("(drive ?a ?b)")]).unwrap();
    let execution = skills.achieve(&mut simulator(ROADS, MAP), "(at d)").unwrap();
    assert_eq!((execution.is_achieved, execution.actions.len(), execution.surprises), (true, 2, 0));
}

#[test]
fn keeps_learned_skills_only_where_they_pay() {
    let text = file("blocks", "domain").unwrap();
    let domain = Domain::parse(&text).unwrap();
    let training: Vec<Problem> = (0..8).map(|seed| tower(&domain, 5, seed)).collect();

    let mut skills = Skills::new(&text).unwrap();
    let lesson = skills.learn(&training, &[tower(&domain, 1, 8)]).unwrap();
    assert!(lesson.kept.is_empty() && skills.domain().actions.len() == 4, "{lesson:?}");
    // A stack of three is two moves, each of which is a learned skill itself.
    let is_stack_of_three = |skill: &tampr_operators::LearnedSkill| {
        skill.calls.iter().all(|call| call.action == "pick-up-stack") && skill.operator.contains("(on ?c ?a)")
    };
    assert!(lesson.dropped.iter().any(is_stack_of_three), "{lesson:#?}");

    let lesson = skills.learn(&training, &[tower(&domain, 15, 8), tower(&domain, 15, 9)]).unwrap();
    assert!(
        lesson.speedup >= 2.0 && lesson.kept.iter().any(|it| it.operator.contains("(goal-on ?a ?b)")),
        "{lesson:#?}"
    );
    let unseen = tower(&domain, 25, 10);
    skills.plan(&unseen).unwrap().validate(&domain, &unseen).unwrap();
    // No preferred skill can end with a block in the hand.
    let start = "(:objects a - block) (:init (hand-empty) (on-table a) (clear a))";
    assert!(skills.achieve(&mut simulator(&text, start), "(holding a)").unwrap().is_achieved);
}
