//! Fingers, a drawer and a door in the page's data. The expected values are worked out from the files in `tests/cell`.

use serde_json::{Value, json};
use tampr::{Plan, Scene};
use tampr_view::Page;

use super::data;

/// The page's tracks in this scene.
const FINGERS: usize = 0;
const DRAWER: usize = 1;
const DOOR: usize = 2;

/// The page of the cell, with more bodies in its scene and a change to the steps of its plan.
fn replay(more: &str, change: impl FnOnce(&mut Value)) -> Value {
    let scene = Scene::parse(&format!("{}\n{more}", include_str!("../cell/scene.toml")), "tests/cell").unwrap();
    let mut plan: Value = serde_json::from_str(include_str!("../cell/plan.json")).unwrap();
    change(&mut plan["steps"]);
    data(&Page::new("", &scene, Some(&Plan::from_json(&plan.to_string()).unwrap())))
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|it| it.as_f64().unwrap()).collect()
}

fn track(replay: &Value, track: usize) -> Vec<Vec<f64>> {
    replay["tracks"][track].as_array().unwrap().iter().map(numbers).collect()
}

fn ends(replay: &Value) -> Vec<f64> {
    replay["steps"].as_array().unwrap().iter().map(|step| step["span"][1].as_f64().unwrap()).collect()
}

/// A track's value at the end of each step.
fn after_each_step(replay: &Value, index: usize) -> Vec<f64> {
    let keys = track(replay, index);
    ends(replay).into_iter().map(|end| keys.iter().rfind(|key| key[0] <= end).unwrap()[1]).collect()
}

/// The names of the bodies or the links that the first finding blames.
fn blamed(replay: &Value, kind: &str) -> Vec<String> {
    let name = |index: f64| replay[kind][index as usize]["name"].as_str().unwrap().to_owned();
    numbers(&replay["findings"][0][kind]).into_iter().map(name).collect()
}

#[track_caller]
fn assert_near(actual: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}

#[test]
fn fingers_move_as_the_plan_says_or_implies() {
    let remove_fingers = |steps: &mut Value| {
        steps.as_array_mut().unwrap().iter_mut().for_each(|it| drop(it.as_object_mut().unwrap().remove("fingers")));
    };
    for replay in [replay("", |_| {}), replay("", remove_fingers)] {
        assert_eq!(replay["verdict"], "valid", "{}", replay["findings"]);
        assert_near(&after_each_step(&replay, FINGERS), &[0.01, 0.04, 0.02, 0.04, 0.01, 0.04], 1e-4);
    }
    let narrower = replay("", |steps| steps[1]["fingers"] = json!(0.03));
    assert_eq!(after_each_step(&narrower, FINGERS)[1], 0.03);
}

#[test]
fn every_link_that_mimics_the_finger_joint_follows_its_channel() {
    let replay = replay("", |_| {});
    let joint =
        |name: &str| &replay["links"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["joint"];
    let expected = |rate: [f64; 3], slides| json!({ "channel": 3, "zero": 0.04, "rate": rate, "slides": slides });
    assert_eq!(*joint("left"), expected([0.0, 1.0, 0.0], true));
    assert_eq!(*joint("right"), expected([0.0, -1.0, 0.0], true));
    assert_eq!(*joint("crank"), expected([0.0, 0.0, 20.0], false));
}

#[test]
fn jointed_bodies_keep_pace_with_the_robot() {
    let replay = replay("", |_| {});
    assert_near(&after_each_step(&replay, DRAWER), &[0.0, 0.15, 0.15, 0.15, 0.15, 0.15], 1e-6);
    assert_near(&after_each_step(&replay, DOOR), &[0.0, 0.0, 0.0, 0.0, 0.0, 0.9], 1e-6);
    // The door is also right at the points where the robot stops speeding up and starts slowing down.
    let keys = track(&replay, DOOR);
    let points = replay["motion"].as_array().unwrap().iter().filter(|it| it[0].as_f64().unwrap() > ends(&replay)[4]);
    let on_the_way: Vec<&Value> = points.filter(|point| point[2][0] != 0.0).collect();
    assert!(!on_the_way.is_empty());
    for point in on_the_way {
        let key = keys.iter().find(|key| (key[0] - point[0].as_f64().unwrap()).abs() < 1e-5).unwrap();
        assert_near(&key[1..], &[point[1][0].as_f64().unwrap() - 1.5], 1e-5);
    }
}

#[test]
fn a_body_rides_in_the_drawer_then_in_the_hand_and_then_settles() {
    let replay = replay("", |_| {});
    let [riding, held, released] = &replay["placements"].as_array().unwrap()[..] else { panic!("{replay}") };
    assert_eq!(replay["bodies"][1]["name"], "drawer");
    assert_eq!(json!([riding["time"], riding["carrier"], replay["regions"][0]["parent"]]), json!([0.0, 1, 1]));
    assert_near(&numbers(&riding["pose"]), &[0.12, 0.0, 0.03, 0.0, 0.0, 0.0, 1.0], 1e-6);
    assert_eq!(replay["links"][held["link"].as_u64().unwrap() as usize]["name"], "hand");
    assert_near(&numbers(&held["pose"])[..3], &[0.0; 3], 1e-6);
    assert_near(&numbers(&released["pose"])[..3], &[0.0, -0.5, 0.02], 1e-6);
    assert_near(&numbers(&released["fall"]), &[0.002, ends(&replay)[3]], 1e-6);
}

#[test]
fn a_contact_of_the_fingers_is_shown_during_their_travel() {
    // It is in the gap between the open left finger and the drawer's handle.
    let replay = replay("[[fixed]]\nname = 'pin'\nbox = [0.01, 0.004, 0.06]\nposition = [0.48, 0.03, 0.03]", |_| {});
    assert_eq!((blamed(&replay, "links"), blamed(&replay, "bodies")), (vec!["left".into()], vec!["pin".into()]));
    let (keys, time) = (track(&replay, FINGERS), replay["findings"][0]["time"].as_f64().unwrap());
    let value = keys[1][1] + (keys[2][1] - keys[1][1]) * (time - keys[1][0]) / (keys[2][0] - keys[1][0]);
    // The finger is 10 mm thick, so it overlaps the pin between these values.
    assert!((0.018..0.032).contains(&value), "{value}");
}

#[test]
fn a_contact_of_a_rider_blames_all_that_the_robot_moves() {
    let replay = replay("[[fixed]]\nname = 'bar'\nbox = [0.02, 0.1, 0.01]\nposition = [0.56, 0, 0.05]", |_| {});
    assert_eq!(blamed(&replay, "bodies"), ["drawer", "cube", "bar"]);
    let time = replay["findings"][0]["time"].as_f64().unwrap();
    let travel = track(&replay, DRAWER).iter().find(|key| key[0] >= time).unwrap()[1];
    assert!((0.03..0.1).contains(&travel), "{travel}");
}

#[test]
fn a_trajectory_that_leaves_its_path_is_shown_with_its_contact() {
    let point = |time: f64, reach: f64, lift: f64| json!({ "time": time, "positions": [0, reach, lift], "velocities": [0, 0, 0] });
    let replay = replay("[[fixed]]\nname = 'lamp'\nbox = [0.1, 0.1, 0.1]\nposition = [0.2, 0, 0.25]", |steps| {
        steps[0]["trajectory"] = json!([point(0.0, 0.48, 0.2), point(10.0, 0.2, 0.2), point(20.0, 0.48, 0.055)]);
    });
    assert_eq!((blamed(&replay, "bodies"), &replay["motion"][2][1]), (vec!["lamp".into()], &json!([0.0, 0.2, 0.2])));
    // The hand is in the lamp for the last 65 mm of the way out, which on a cubic is 3.1 s, and as long on the way back.
    let time = replay["findings"][0]["time"].as_f64().unwrap();
    assert!((6.9..13.1).contains(&time), "{time}");
}

#[test]
fn the_motion_of_a_step_with_a_senseless_event_is_still_shown() {
    for (key, value) in [("release", json!("cube")), ("attach", json!("nothing")), ("fingers", json!(1e300))] {
        let replay = replay("", |steps| steps[1][key] = value);
        assert_eq!(replay["verdict"], "invalid");
        assert_eq!(after_each_step(&replay, DRAWER), [0.0, 0.15], "{key}");
    }
}
