//! Guides and contexts change what is tried first, and nothing else.

use std::time::Duration;

use serde_json::{Value, json};
use tampr::learn::Trainer;
use tampr::{Contexts, Experience, Guide, GuidePart, Plan, Planner, Robot, Scene};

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

/// The layers of each network under a value.
fn networks(value: &mut Value) -> Vec<&mut Vec<Value>> {
    match value {
        Value::Array(layers) if layers[0].is_object() => vec![layers],
        Value::Object(keys) => keys.values_mut().flat_map(networks).collect(),
        _ => Vec::new(),
    }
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
    for network in networks(&mut reversed["guide"]) {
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
fn advice_to_leave_out_work_that_pays_is_dropped() {
    let mut file: Value =
        serde_json::from_str(&Experience::from(Guide::random(0).only(&[GuidePart::Refinement])).to_json()).unwrap();
    for network in networks(&mut file["guide"]) {
        network.last_mut().unwrap()["biases"] = json!([-999.0]);
    }
    // Items that have been put down are often in the way here, and another grasp mostly gets round them.
    let scenes = Vec::from_iter((0..4).map(|seed| scene(&generated("stocking", 12, seed))));
    let idler = Experience::from_json(&file.to_string(), scenes[0].robot()).unwrap();
    let steps = |experience| scenes.iter().map(|scene| solve_with(experience, scene).steps.len()).sum::<usize>();
    let [unguided, guided] = [&Experience::default(), &idler].map(steps);
    assert!(guided <= unguided + 4, "{guided} steps in place of {unguided}");
}

#[test]
fn a_guide_has_nothing_to_say_of_what_is_strange_to_it() {
    let judges = Experience::from(trained().guide.unwrap().only(&[GuidePart::Refinement]));
    assert_eq!(judges.guide.as_ref().unwrap().parts(), [GuidePart::Refinement]);
    let cupboard = scene(&generated("cupboard", 40, 0));
    assert_eq!(solve_with(&judges, &cupboard).steps, solve(&cupboard, 0).steps);
}

#[test]
fn every_context_gives_a_valid_plan() {
    for (family, size) in [("rooms", 8), ("shelf", 16), ("cupboard", 20)] {
        let text = generated(family, size, 1);
        for context in 0..Contexts::COUNT {
            oracle::replay_every(0.01, &text, &solve_with(&Contexts::Fixed(context).into(), &scene(&text)), 5e-4);
        }
    }
}

#[test]
fn a_crate_near_the_goal_stays_unless_a_context_shuts_out_the_way_round() {
    let doorway = scene(
        r#"goal = "(robot-in dock)"
        robot = { builtin = "mobile-base", base = { x = [-4, 5], y = [-20, 20] } }
        fixed = [
            { name = "north", box = [0.1, 6, 1], position = [1.5, 3.6, 0.5] },
            { name = "south", box = [0.1, 6, 1], position = [1.5, -3.6, 0.5] },
        ]
        movable = [{ name = "crate", box = [0.6, 0.7, 0.5], position = [1.5, 0, 0.25] }]
        region = [
            { name = "dock", size = [0.4, 0.4], position = [3, 0, 0] },
            { name = "floor", size = [9, 40], position = [0.5, 0, 0] },
        ]"#,
    );
    assert_eq!(solve(&doorway, 0).steps.len(), 1);
    assert_eq!(solve_with(&Contexts::Fixed(Contexts::COUNT - 1).into(), &doorway).steps[0].action, "(pick crate)");
}

#[test]
fn a_context_with_no_way_through_gives_way_to_the_whole_scene() {
    let detour = scene(
        r#"goal = "(robot-in dock)"
        robot = { builtin = "mobile-base", base = { x = [-1, 4], y = [-20, 20] } }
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
    assert!(complaint("/guide/places", layer.clone()).contains("`guide.places` has the wrong size"));
    assert!(complaint("/guide/ranking", layer.clone()).contains("wrong sizes"));
    assert!(complaint("/contexts/selected/network", layer).contains("its network takes 1 features"));
    assert!(complaint("/contexts/selected/standards", json!([])).contains("has 0 `standards`"));
    let tiny = json!({ "standards": [[0.0, 1.0]], "network": [{ "weights": [1.0], "biases": [0.0] }] });
    assert!(complaint("/contexts/selected", tiny).contains("`contexts` has the wrong size"));
    let mut file: Value = serde_json::from_str(&Experience::from(Guide::random(0)).to_json()).unwrap();
    file["guide"]["judges"]["haste"]["ranges"] = json!([]);
    assert!(Experience::from_json(&file.to_string(), &arm).unwrap_err().message().contains("`guide.judges`"));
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
