//! Files of each format that users store. Never change these files: add new ones.
//!
//! The number in a name is the release whose layout the file has. A format that has not changed keeps one file, which
//! today's code must also write back.

use serde_json::Value;
use tampr::operators::{Learner, Skills, load_log, load_simulator};
use tampr::pddl::Problem;
use tampr::seeds::{Ranker, ScoreSpace};
use tampr::{Body, Experience, Habit, Plan, Planner, Region, Robot, Scene, Status};
use tampr_bench::harness::{Measurement, Outcome, Row, read_results};
use tampr_bench::motion::Problems;

use crate::{repository, solve, text};

fn stored(name: &str) -> String {
    text(&format!("tests/stored/{name}"))
}

/// Checks that writing back what was read from a JSON file loses nothing. It may add keys.
fn assert_whole(name: &str, written: &str) {
    fn compare(old: &Value, new: &Value, place: &str) {
        match (old, new) {
            (Value::Object(old), _) => {
                old.iter().for_each(|(key, old)| compare(old, &new[key], &format!("{place}.{key}")));
            }
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                old.iter().zip(new).for_each(|(old, new)| compare(old, new, place));
            }
            // A rotation is stored in single precision, and read into another form.
            (Value::Number(_), Value::Number(_)) if place.ends_with("grasp") || place.contains(".pose") => {
                assert!((old.as_f64().unwrap() - new.as_f64().unwrap()).abs() < 1e-6, "{place}: {old} to {new}");
            }
            _ => assert_eq!(old, new, "{place}"),
        }
    }
    compare(&serde_json::from_str(&stored(name)).unwrap(), &serde_json::from_str(written).unwrap(), name);
}

fn whole_plan(name: &str) -> Plan {
    let plan = Plan::from_json(&stored(name)).unwrap();
    assert_whole(name, &plan.to_json());
    plan
}

#[test]
fn stored_plans_are_whole_and_valid_in_their_stored_scenes() {
    for (scene, plan, last, scheduled) in [
        ("scene-1.toml", "plan-1.json", "(place can tray)", false),
        ("scene-2.toml", "plan-2.json", "(push case)", false),
        ("team-2.toml", "team-plan-2.json", "(place bar east)", true),
    ] {
        let (scene, plan) = (crate::scene(&stored(scene)), whole_plan(plan));
        scene.check(&plan).unwrap();
        assert_eq!(plan.steps.last().unwrap().action, last);
        assert_eq!(plan.schedule.iter().any(|step| !step.waits.is_empty()), scheduled);
    }
}

#[test]
fn stored_failures_keep_their_causes() {
    for plan in ["failure-1.json", "failure-2.json"].map(whole_plan) {
        assert_eq!(plan.status, Status::Impossible);
        assert_eq!(plan.causes[0].bodies, ["can"]);
    }
}

#[test]
fn stored_experiences_are_whole_and_still_plan() {
    let scene = Scene::load(repository("tests/stored/scene-1.toml")).unwrap();
    for name in ["experience-1.json", "networks-1.json", "experience-2.json"] {
        let experience = Experience::from_json(&stored(name), scene.robot()).unwrap();
        let mut written: Value = serde_json::from_str(&experience.to_json()).unwrap();
        if name.ends_with("-1.json") {
            // Format 1 had its one arm's stances at the top.
            written["format"] = 1.into();
            ["picks", "releases"].into_iter().for_each(|key| written[key] = written["arms"][0][key].clone());
        }
        assert_whole(name, &written.to_string());
        scene.check(&Planner::new().experience(&experience).plan(&scene).unwrap()).unwrap();
    }
}

#[test]
fn a_stored_log_is_read_whole() {
    let domain = repository("crates/tampr-operators/domains/blocks/domain.pddl");
    let mut learner = Learner::new(load_simulator(domain, &[""; 0]).unwrap().vocabulary()).unwrap();
    load_log(&mut learner, repository("tests/stored/transitions-1.log")).unwrap();
    assert_eq!((learner.transitions(), learner.misses().unwrap()), (12, 0));
    assert!(learner.log().lines().eq(stored("transitions-1.log").lines()));
}

#[test]
fn stored_benchmark_results_are_read_whole() {
    for (name, build) in [("results-1.csv", None), ("results-2.csv", Some("v0.1.0-e10619399db1bbac".to_owned()))] {
        let rows = read_results(&repository(&format!("tests/stored/{name}"))).unwrap();
        let measured = Measurement {
            outcome: Outcome::Solved,
            bodies: Some(2),
            seconds: Some(0.001248),
            steps: Some(4),
            length: Some(5.321888),
            duration: Some(9.384359),
            detail: String::new(),
            build,
        };
        let [planner, scene, fingerprint] = ["default", "starter/can.toml", "h5062da90613bbaee"].map(String::from);
        assert_eq!(rows[4], Row { planner, scene, seed: 1, time_limit: 1.0, fingerprint, measured });
        let outcomes = [Outcome::Solved, Outcome::Unsupported, Outcome::Unsolved, Outcome::Unsupported].repeat(2);
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row.measured.outcome)), outcomes);
        assert!(rows[2].measured.detail.ends_with("narrowest, and the gripper opens 90.0 mm"));
    }
}

#[test]
fn stored_motion_problems_keep_each_kind_of_obstacle() {
    let problems = Problems::load(&repository("tests/stored/problems-1.json")).unwrap();
    let robot = problems.prepare(Robot::from_urdf(repository("crates/tampr-scene/robots/arm.urdf")).unwrap()).unwrap();
    // Each problem but the first has one obstacle, which touches the start.
    let is_solved = |number| problems.select(|it| it == number).run(&robot, &Planner::new()).unwrap().are_all_solved();
    assert_eq!([0, 1, 2, 3].map(is_solved), [true, false, false, false]);
}

#[test]
fn a_stored_ranker_and_a_stored_score_space_still_choose() {
    let ranker: Ranker = serde_json::from_str(&stored("ranker-1.json")).unwrap();
    assert_whole("ranker-1.json", &serde_json::to_string(&ranker).unwrap());
    assert_eq!(Vec::from_iter(ranker.list(&[0.0, 0.6]).unwrap()), [1, 0]);

    let space: ScoreSpace = serde_json::from_str(&stored("score-space-1.json")).unwrap();
    assert_whole("score-space-1.json", &serde_json::to_string(&space).unwrap());
    let mut trials = space.trials();
    trials.observe(0, 0.0);
    assert_eq!(trials.best(), Some(2));
}

#[test]
fn a_stored_policy_solves_a_new_problem() {
    let file = |name| text(&format!("crates/tampr-operators/domains/gripper/{name}.pddl"));
    let mut skills = Skills::new(&file("domain")).unwrap();
    skills.register_rules(&stored("policy-2.pddl"), &stored("policy-2.rules")).unwrap();
    let problem = Problem::parse(skills.domain(), &file("test-5")).unwrap();
    let plan = skills.follow("deliver", &problem).unwrap().unwrap();
    plan.validate(skills.domain(), &problem).unwrap();
}

#[test]
fn a_stored_habit_puts_the_tall_can_at_the_back() {
    let tray = |name, x| Region::new(name, [0.2, 0.2]).at([x, 0.2, 0.0]).tag("red");
    let can = |name, x, height| Body::cylinder(name, 0.02, height).at([x, -0.3, height / 2.0]).tag("red");
    let scene = Scene::builder(Robot::arm())
        .region(tray("front", 0.45))
        .region(tray("back", 0.67))
        .movable(can("short", 0.4, 0.06))
        .movable(can("long", 0.6, 0.13))
        .goal("(and)");
    let plan = solve(&Habit::parse(&stored("habit-2.rules")).unwrap().apply(&scene.build().unwrap()).unwrap(), 0);
    for action in ["(place short front)", "(place long back)"] {
        assert!(plan.steps.iter().any(|step| step.action == action), "no {action}");
    }
}

#[test]
fn an_experience_that_lacks_a_part_is_refused_and_not_read_in_part() {
    let robot = Robot::arm().prepare().unwrap();
    for (name, key) in
        [("experience-1.json", "picks"), ("experience-1.json", "releases"), ("experience-2.json", "arms")]
    {
        let mut file: Value = serde_json::from_str(&stored(name)).unwrap();
        file.as_object_mut().unwrap().remove(key).unwrap();
        let error = Experience::from_json(&file.to_string(), &robot).unwrap_err();
        assert!(error.to_string().contains(&format!("`{key}`")), "{error}");
    }
}
