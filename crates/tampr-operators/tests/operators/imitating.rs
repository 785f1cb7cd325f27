//! Policies from demonstrations. The hidden domain and the plan validator are the judges.

use tampr_operators::{Demonstration, Simulator, Skills};
use tampr_pddl::{Plan, Problem, Solver};

use crate::{file, simulator};

const SHELVES: &str = "(define (domain shelves) (:types book shelf topic)
  (:predicates (loose ?b - book) (on ?b - book ?s - shelf) (about ?x - object ?t - topic))
  (:action shelve :parameters (?b - book ?s - shelf) :precondition (loose ?b) :effect (and (on ?b ?s) (not (loose ?b)))))";

const TOWERS: &str = "(:format 1)
(:rule (stack ?a ?b) (goal-on ?a ?b) (every (on* ?b ?c) (as-goal (on ?c _))))
(:rule (put-down ?a))
(:rule (unstack ?a) (some (on* ?a ?b) (not (as-goal (on ?b _)))))
(:rule (pick-up ?a) (some (goal-on ?a ?b) (clear ?b)) (some (goal-on ?a ?b) (every (on* ?b ?c) (as-goal (on ?c _)))))";

/// Each of some balls is in one room and wanted in another.
fn errands(balls: usize, rooms: usize, turn: usize) -> [String; 2] {
    let each = |line: &dyn Fn(usize) -> String, count| (0..count).map(line).collect::<String>();
    let objects = each(&|it| format!("b{it} - ball "), balls) + &each(&|it| format!("r{it} - room "), rooms);
    let [start, goal] =
        [1, 2].map(|by| each(&|it| format!("(at b{it} r{})", (it * it * by + it * turn + by * turn) % rooms), balls));
    [
        format!("(:objects {objects} l r - hand) (:init (robot-at r0) (free l) (free r) {start})"),
        format!("(and {goal})"),
    ]
}

fn problem(skills: &Skills, [sections, goal]: &[String; 2]) -> Problem {
    Problem::parse(skills.domain(), &format!("(define (problem p) {sections} (:goal {goal}))")).unwrap()
}

/// The `n`th book is about topic `3 n`, and the `n`th shelf about topic `n + turn`.
fn library(books: usize, topics: usize, turn: usize) -> String {
    let objects: String = (0..topics)
        .map(|it| format!("s{it} - shelf t{it} - topic "))
        .chain((0..books).map(|it| format!("b{it} - book ")))
        .collect();
    let shelves = (0..topics).map(|it| format!("(about s{it} t{})", (it + turn) % topics));
    let facts: String =
        shelves.chain((0..books).map(|it| format!("(loose b{it}) (about b{it} t{})", 3 * it % topics))).collect();
    format!("(:objects {objects}) (:init {facts})")
}

#[test]
fn five_small_plans_give_a_skill_that_solves_large_problems_and_can_be_taken_back() {
    let domain = file("gripper", "domain").unwrap();
    let mut skills = Skills::new(&domain).unwrap();
    let show = |turn| {
        let small = problem(&skills, &errands(4, 5, turn));
        skills
            .plan_demonstration(&small, &Solver::new().optimal(true).solve(skills.domain(), &small).unwrap().plan)
            .unwrap()
    };
    let shown: Vec<Demonstration> = (0..5).map(show).collect();
    let policy = skills.imitate("deliver", &shown).unwrap();
    let large = errands(40, 23, 7);
    let plan = skills.follow("deliver", &problem(&skills, &large)).unwrap().expect(&policy.rules);
    plan.validate(skills.domain(), &problem(&skills, &large)).unwrap();

    let mut again = Skills::new(&domain).unwrap();
    again.register_rules(&policy.operator, &policy.rules).unwrap();
    again.prefer(&["deliver"]).unwrap();
    assert_eq!(again.plan(&problem(&again, &large)).unwrap().steps.len(), 1, "{}", policy.operator);
    let done = again.achieve(&mut simulator(&domain, &large[0]), &large[1]).unwrap();
    assert!(done.is_achieved && done.actions == plan.steps);
}

#[test]
fn a_log_teaches_a_habit_that_no_goal_states() {
    let mut log = String::new();
    for turn in [1, 2] {
        let (sections, mut world) = (library(4, 4, turn), simulator(SHELVES, &library(4, 4, turn)));
        log +=
            &format!("{} (:state {})", &sections[..sections.find("(:init").unwrap()], world.facts().unwrap().concat());
        for book in 0..4 {
            let step = crate::step(&format!("(shelve b{book} s{})", (3 * book + 4 - turn) % 4));
            world.act(&step).unwrap();
            log += &format!("(:action {step}) (:state {})", world.facts().unwrap().concat());
        }
    }
    let mut skills = Skills::new(SHELVES).unwrap();
    let policy = skills.imitate("tidy", &skills.log_demonstrations(&log).unwrap()).unwrap();
    assert_eq!(policy.rules, "(:format 1)\n(:rule (shelve ?a ?b)\n  (linked (about ?a ?c) (about ?b ?c)))\n");

    let mut world = simulator(SHELVES, &library(30, 7, 0));
    assert!(skills.run(&mut world, "tidy").unwrap().is_achieved);
    assert!((0..30).all(|book| world.facts().unwrap().contains(&format!("(on b{book} s{})", 3 * book % 7))));
}

#[test]
fn written_rules_are_followed_and_circles_are_noticed() {
    let mut skills = Skills::new(&file("blocks", "domain").unwrap()).unwrap();
    skills.register_rules("(:action build)", &TOWERS.to_uppercase().replace('\n', "\r\n")).unwrap();
    skills
        .register_rules("(:action fidget)", "(:rule (put-down ?x)) (:rule (pick-up ?x)) (:rule (unstack ?x))")
        .unwrap();
    for number in 1..=5 {
        let problem = Problem::parse(skills.domain(), &file("blocks", &format!("test-{number}")).unwrap()).unwrap();
        skills.follow("build", &problem).unwrap().unwrap().validate(skills.domain(), &problem).unwrap();
        assert!(skills.follow("fidget", &problem).unwrap().is_none());
    }
    let mut world = simulator(&file("blocks", "domain").unwrap(), "(:objects a - block) (:init (holding a))");
    assert!(!skills.run(&mut world, "fidget").unwrap().is_achieved);
}

#[test]
fn faults_in_rules_and_demonstrations_are_named() {
    let mut skills = Skills::new(&file("blocks", "domain").unwrap()).unwrap();
    for (rules, cause) in [
        ("", "has no rule"),
        ("(:format 2)", "reads only"),
        ("(:rule (fly ?a))", "no action `fly`"),
        ("(:rule (stack ?a ?a))", "a variable of its own"),
        ("(:rule (pick-up ?a) (red ?a))", "`red` is not declared"),
        ("(:rule (pick-up ?a) (clear ?b))", "`?b` is not one of"),
        ("(:rule (pick-up ?a) (some (on ?b ?c)))", "one new variable"),
        ("(:rule (pick-up ?a) (some (clear ?a ?b)))", "declared with 1"),
    ] {
        let error = skills.register_rules("(:action new)", rules).unwrap_err().to_string();
        assert!(error.contains(cause), "{rules}: {error}");
    }
    let problem = Problem::parse(skills.domain(), &file("blocks", "train-1").unwrap()).unwrap();
    assert!(skills.plan_demonstration(&problem, &Plan::parse("(stack a b)").unwrap()).is_err());
    assert!(skills.imitate("new", &[]).unwrap_err().to_string().contains("from 1 to"));
}
