//! Guides and contexts change what is tried first, and nothing else.

use std::time::Duration;

use serde_json::{Value, json};
use tampr::learn::Trainer;
use tampr::{Contexts, Experience, Guide, Plan, Planner, Robot, Scene};

use crate::{generated, oracle, scene, solve, text};

fn solve_with(experience: &Experience, scene: &Scene) -> Plan {
    let plan = Planner::new().time_limit(Duration::from_secs(60)).experience(experience).plan(scene).unwrap();
    scene.check(&plan).unwrap();
    plan
}

fn trained() -> Experience {
    let scenes = Vec::from_iter((0..6).map(|seed| scene(&generated("shelf", 6, seed))));
    let trainer = Trainer::new().steps(150).time_limit(Duration::from_secs(60));
    trainer.guide(&Vec::from_iter(&scenes)).unwrap().into()
}

#[test]
fn a_guide_is_the_same_each_time_and_is_heeded() {
    let (guide, large) = (trained(), scene(&generated("shelf", 20, 99)));
    assert_eq!(guide.to_json(), trained().to_json());
    let stored = Experience::from_json(&guide.to_json(), &Robot::mobile_base().prepare().unwrap()).unwrap();
    assert_eq!(solve_with(&stored, &large).steps, solve_with(&guide, &large).steps);
    assert_ne!(solve_with(&guide, &large).steps, solve(&large, 0).steps);
}

#[test]
fn random_and_reversed_guides_still_give_valid_plans() {
    let mut reversed: Value = serde_json::from_str(&trained().to_json()).unwrap();
    for network in reversed["guide"].as_object_mut().unwrap().values_mut().filter_map(Value::as_array_mut) {
        let weights = network.last_mut().unwrap()["weights"].as_array_mut().unwrap();
        weights.iter_mut().for_each(|weight| *weight = json!(-weight.as_f64().unwrap()));
    }
    for name in ["shelf", "namo", "tower", "kitchen", "regrasp", "pantry"] {
        let scene = scene(&text(&format!("scenes/{name}.toml")));
        solve_with(&Experience::from_json(&reversed.to_string(), scene.robot()).unwrap(), &scene);
        solve_with(&Guide::random(5).into(), &scene);
    }
}

#[test]
fn every_context_gives_a_valid_plan() {
    let mut plans = Vec::new();
    for (family, size) in [("rooms", 4), ("shelf", 16), ("cupboard", 20), ("stacking", 3)] {
        let text = generated(family, size, 1);
        for context in 0..Contexts::COUNT {
            plans.push(solve_with(&Contexts::Fixed(context).into(), &scene(&text)));
            oracle::replay_every(0.01, &text, &plans[plans.len() - 1], 5e-4);
        }
    }
    assert!(plans.chunks(Contexts::COUNT).any(|plans| plans.iter().any(|plan| plan.steps != plans[0].steps)));
}

#[test]
fn a_context_with_no_way_through_gives_way_to_the_whole_scene() {
    let detour = scene(
        r#"goal = "(robot-in dock)"
        robot = { builtin = "mobile-base", base = { x = [-1, 4], y = [-9, 9] } }
        fixed = [{ name = "wall", box = [0.1, 16, 1], position = [1.5, 0, 0.5] }]
        region = [{ name = "dock", size = [0.4, 0.4], position = [3, 0, 0] }]"#,
    );
    let plan = solve_with(&Contexts::Fixed(Contexts::COUNT - 1).into(), &detour);
    assert!(plan.steps[0].path.iter().any(|config| config[1].abs() > 8.0));
}

#[test]
fn damaged_networks_are_named() {
    let (stored, arm) = (text("tests/stored/networks-1.json"), Robot::arm().prepare().unwrap());
    let complaint = |pointer: &str, value: Value| {
        let mut file: Value = serde_json::from_str(&stored).unwrap();
        *file.pointer_mut(pointer).unwrap() = value;
        Experience::from_json(&file.to_string(), &arm).unwrap_err().to_string()
    };
    let layer = json!([{ "weights": [1.0], "biases": [0.0] }]);
    assert!(complaint("/guide/grasps", layer.clone()).contains("`guide.grasps` has the wrong size"));
    assert!(complaint("/guide/ranking", layer.clone()).contains("wrong sizes"));
    assert!(complaint("/contexts/selected/network", layer).contains("its network takes 1 features"));
    assert!(complaint("/contexts/selected/standards", json!([])).contains("has 0 `standards`"));
    let tiny = json!({ "standards": [[0.0, 1.0]], "network": [{ "weights": [1.0], "biases": [0.0] }] });
    assert!(complaint("/contexts/selected", tiny).contains("`contexts` has the wrong size"));
    assert!(complaint("/guide/places/0/biases/0", json!(1e9)).contains("beyond"));
}

#[test]
fn nothing_that_was_learned_is_lost_to_what_has_no_say_on_it() {
    let (guide, drive) = (
        trained(),
        scene(
            r#"goal = "(and)"
        robot = { builtin = "mobile-base" }"#,
        ),
    );
    assert_eq!(
        Experience::from(Trainer::new().experience(&guide).guide(&[&drive]).unwrap()).to_json(),
        guide.to_json()
    );
    assert!(Trainer::new().guide(&[&drive]).unwrap_err().message().contains("no choice"));

    let arm = Robot::arm().prepare().unwrap();
    let library = Experience::from_json(&text("tests/stored/experience-1.json"), &arm).unwrap();
    let both = library.and(guide).and(Experience::new(&arm));
    assert!(both.grasps() == 12 && both.guide.is_some());
}
