use crate::Folder;

fn with_domain(domain: &str) -> Folder {
    let (folder, source) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../tampr-operators/domains"));
    for name in ["domain", "train-1", "train-2", "test-1"] {
        std::fs::copy(format!("{source}/{domain}/{name}.pddl"), folder.path(name)).unwrap();
    }
    folder
}

#[test]
fn what_is_learned_solves_a_larger_problem_and_a_log_teaches_the_same() {
    let folder = with_domain("gripper");
    let options = "--steps 30 --test test-1 --curve curve.svg --record log --output learned";
    let output = folder.run(&format!("learn operators domain train-1 train-2 {options}"), 0);
    assert!(
        output.contains("0  0 of 1") && output.contains("1 of 1") && output.contains("predicts 30 of 30"),
        "{output}"
    );
    assert!(folder.read("curve.svg").contains("interactions"));
    folder.run("pddl solve learned test-1 --output plan", 0);
    folder.run("pddl validate domain test-1 plan", 0);

    folder.run("learn operators domain --log log --output again", 0);
    assert_eq!(folder.read("again"), folder.read("learned"));
}

#[test]
fn actions_keep_their_costs() {
    let folder = Folder::new();
    folder.write(
        "domain",
        "(define (domain trip) (:predicates (home) (halfway) (there)) (:functions (total-cost) (fare))
          (:action fly :precondition (home) :effect (and (there) (not (home)) (increase (total-cost) (fare))))
          (:action walk :precondition (home) :effect (and (halfway) (not (home)) (increase total-cost 3)))
          (:action slide :precondition (halfway) :effect (and (there) (not (halfway)))))",
    );
    folder.write("trip", "(define (problem p) (:domain trip) (:init (home) (= (fare) 100)) (:goal (there)) (:metric minimize (total-cost)))");
    assert!(folder.run("learn operators domain trip --episode-length 4 --output learned", 0).contains("1 of 1"));
    let plan = folder.run("pddl solve learned trip --optimal", 0);
    assert!(plan.contains("(slide)") && plan.contains("cost 3"), "{plan}");
}

#[test]
fn a_predicate_may_not_be_a_word_of_pddl() {
    let folder = Folder::new();
    folder.write("domain", "(define (domain d) (:predicates (when ?x)) (:action go :parameters (?x)))");
    folder.write("log", "(:objects a) (:state) (:action (go a)) (:state (when a))");
    assert!(folder.run("learn operators domain --log log -o learned", 2).contains("`when` is a word of PDDL"));
}

#[test]
fn a_chancy_domain_is_written_as_one_that_can_be_explored_in_turn() {
    let folder = with_domain("triangle-tireworld");
    folder.run("learn operators domain train-1 train-2 --episode-length 8 --output learned", 0);
    assert!(folder.read("learned").contains("(probabilistic 0."));
    folder.run("learn operators learned train-1 --steps 5 --strategy glib-l --output again", 0);
    folder.run("learn operators domain train-1 train-2 --episode-length 8 --likeliest --output plain", 0);
    folder.run("pddl solve plain train-1", 0);
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let folder = with_domain("gripper");
    folder.write("log", "(:objects a - room)\n(:state (robot-at b))");
    folder.write("empty", "(define (problem empty) (:goal (and)))");
    for (arguments, message) in [
        ("domain --log log -o learned", "log:2:9: there is no object `b`"),
        ("train-1 domain -o learned", "the domain file goes first"),
        ("domain empty -o learned", "no action has objects"),
        ("domain -o learned", "<PROBLEM>"),
        ("domain train-1 --steps 1 -o train-1", "this is an input"),
    ] {
        let output = folder.run(&format!("learn operators {arguments}"), 2);
        assert!(output.contains(message) && !folder.path("learned").exists(), "{output}");
    }
}
