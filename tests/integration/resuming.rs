//! The scene part of the way through a plan, changes to it, and planning again from there.

use std::time::Duration;

use tampr::{Body, Changes, Plan, Planner, Pose, Scene, Step, pose};

use crate::measured::{CAN, RACK, assert_near};
use crate::{cases, checked, edited, oracle, repository, scene, solve, text};

fn replanned(scene: &Scene) -> Plan {
    let plan =
        Planner::new().time_limit(Duration::from_secs(60)).replan(scene).unwrap_or_else(|error| panic!("{error}"));
    scene.check(&Plan::from_json(&plan.to_json()).unwrap()).unwrap();
    plan
}

fn examples() -> Vec<Scene> {
    let files = ["table", "fridge", "push", "namo", "kitchen", "tending"].map(|name| format!("scenes/{name}.toml"));
    let files = files.into_iter().chain(["tests/scenes/tote.toml".to_owned()]);
    files.map(|file| Scene::load(repository(&file)).unwrap()).chain([scene(RACK)]).collect()
}

fn shifted(scene: &Scene, body: &str, x: f64, y: f64) -> Changes {
    Changes::new().pose(body, Pose::translation(x, y, 0.0) * scene.pose(body).unwrap())
}

#[test]
fn the_scene_after_a_plan_has_the_bodies_where_the_oracle_has_them() {
    let text = text("scenes/table.toml");
    let (start, plan) = (scene(&text), solve(&scene(&text), 0));
    let (end, expected) = (start.after(&plan, plan.steps.len()).unwrap(), oracle::end_poses(0.05, &text, &plan, 5e-4));
    for name in ["carton", "ball", "bracket"] {
        let found = oracle::convert(&end.pose(name).unwrap());
        assert!((found.translation - expected[name].translation).length() < 1e-3, "{name}");
    }
    assert_eq!(&end.robot().start(), plan.steps.last().unwrap().path.last().unwrap());
    assert_eq!(solve(&end, 0).steps, []);
    assert_eq!(start.after(&plan, 1).unwrap().holding(), [plan.steps[0].attach.as_ref().unwrap()]);
    assert!(start.after(&plan, 99).unwrap_err().to_string().contains("no step 99"));
    assert!(start.at(&plan, f64::NAN).is_err() && solve(&start.at(&plan, f64::INFINITY).unwrap(), 0).steps.is_empty());
}

#[test]
fn after_any_step_the_rest_is_kept_and_a_new_plan_can_be_found() {
    for start in examples() {
        let plan = solve(&start, 0);
        for count in (0..plan.steps.len()).take(cases(5) as usize) {
            let now = start.after(&plan, count).unwrap().changed(&Changes::new()).unwrap();
            assert_eq!(now.adjustments(), [], "{}", plan.steps[count].action);
            assert_eq!(replanned(&now).steps, plan.steps[count..]);
            checked(&now, 1);
        }
    }
}

#[test]
fn at_any_time_the_robot_carries_on_without_stopping() {
    for start in examples() {
        let plan = solve(&start, 0);
        for time in (0..cases(4)).map(|case| plan.duration() * (0.13 + 0.618 * case as f64).fract()) {
            let now = start.at(&plan, time).unwrap();
            let rest = replanned(&now);
            assert!((rest.duration() + time - plan.duration()).abs() < 1e-3, "{time}: {}", rest.steps[0].action);
            assert_eq!(rest.steps[0].trajectory.points[0].velocities, now.velocities());
        }
    }
}

#[test]
fn a_push_can_be_taken_up_in_its_last_moment() {
    let start = Scene::load(repository("scenes/push.toml")).unwrap();
    let plan = solve(&start, 0);
    let push = plan.steps.iter().position(|step| step.push.is_some()).unwrap();
    let end: f64 = plan.steps[..=push].iter().map(|step| step.trajectory.duration()).sum();
    let rest = replanned(&start.at(&plan, end - 0.005).unwrap());
    assert_eq!(rest.steps.len(), plan.steps.len() - push);
}

#[test]
fn a_moving_arm_brakes_for_a_body_that_has_moved() {
    let start = scene(&edited(CAN, "\"arm\"", "'arm', jerk = { joint1 = 20, joint2 = 20 }"));
    let plan = solve(&start, 0);
    for share in [0.1, 0.4, 0.6] {
        let moving = start.at(&plan, share * plan.steps[0].trajectory.duration()).unwrap();
        let now = moving.changed(&shifted(&start, "can", 0.1, -0.1)).unwrap();
        assert!(now.velocities().iter().any(|velocity| velocity.abs() > 0.05));
        for new in [replanned(&now), checked(&now, 0)] {
            let (stop, old) =
                (&new.steps[0], plan.steps[0].trajectory.at(share * plan.steps[0].trajectory.duration()).unwrap());
            assert_eq!((&*stop.action, &stop.trajectory.points[0].accelerations), ("(stop)", &old.accelerations));
        }
    }
    let measured = start.changed(&Changes::new().velocity("joint1", 0.4)).unwrap();
    assert_eq!(checked(&measured, 0).steps[0].trajectory.points[0].velocities[0], 0.4);
    assert!(measured.check(&plan).unwrap_err().to_string().contains("does not start with the velocities"));
}

#[test]
fn only_the_move_of_a_body_that_has_moved_is_planned_again() {
    let start = scene(&text("scenes/table.toml"));
    let plan = solve(&start, 0);
    let (first, end) = (plan.steps[0].attach.as_deref().unwrap(), start.after(&plan, plan.steps.len()).unwrap());
    let now = start.after(&plan, 0).unwrap().changed(&shifted(&start, first, -0.015, 0.0)).unwrap();
    let new = replanned(&now);
    assert_ne!(new.steps[0].path, plan.steps[0].path);
    assert_eq!((new.steps.len(), &new.steps[3..]), (plan.steps.len(), &plan.steps[3..]));
    assert_near(now.after(&new, new.steps.len()).unwrap().pose(first).unwrap(), end.pose(first).unwrap(), 0.003);

    // Someone has done the first move by hand.
    let helped = now.changed(&Changes::new().pose(first, end.pose(first).unwrap())).unwrap();
    assert_eq!(replanned(&helped).steps[1..], plan.steps[3..]);
}

#[test]
fn a_new_obstacle_changes_only_the_route_that_it_blocks() {
    let start = scene(CAN);
    let plan = solve(&start, 0);
    let midway = start.at(&plan, plan.duration() - plan.steps[1].trajectory.duration() / 2.0).unwrap();
    let post = Body::sphere("lamp", 0.03).posed(midway.pose("can").unwrap());
    let blocked = start.after(&plan, 1).unwrap().changed(&Changes::new().fixed(post)).unwrap();
    let (new, last) = (replanned(&blocked), |step: &Step| step.path.last().cloned());
    assert_eq!((&*new.steps[0].action, last(&new.steps[1])), ("(withdraw)", last(&plan.steps[1])));
    assert_ne!(new.steps[1].path, plan.steps[1].path);
    assert_eq!(replanned(&blocked.changed(&Changes::new().without("lamp")).unwrap()).steps, plan.steps[1..]);
}

#[test]
fn a_failed_grasp_is_made_again() {
    let start = scene(CAN);
    let open = start.rig().fingers.as_ref().unwrap();
    let dropped =
        Changes::new().released("can").joint(&open.joint, open.start).pose("can", pose([0.6, -0.35, 0.062], [0.0; 3]));
    let now = start.after(&solve(&start, 0), 1).unwrap().changed(&dropped).unwrap();
    let plan = replanned(&now);
    assert_eq!(plan.adjustments[0].message, "`can` was set down, by 2.0 mm");
    assert!(plan.steps.iter().any(|step| step.action == "(pick can)"));
}

#[test]
fn a_drawer_takes_along_what_is_in_it() {
    let start = Scene::load(repository("scenes/fridge.toml")).unwrap();
    let inside = Changes::new().pose(
        "spice",
        start.pose("drawer-floor").unwrap()
            * Pose::translation(
                0.0,
                0.0,
                start.pose("spice").unwrap().translation.z - start.pose("worktop").unwrap().translation.z,
            ),
    );
    let filled = start.changed(&inside).unwrap();
    let opened = filled.changed(&Changes::new().joint("drawer", 0.1)).unwrap();
    let seen = |scene: &Scene| scene.pose("drawer").unwrap().inv_mul(&scene.pose("spice").unwrap());
    assert_near(seen(&opened), seen(&filled), 1e-9);
    assert!(
        (opened.pose("drawer").unwrap().inv_mul(&start.pose("drawer").unwrap()).translation.vector.norm() - 0.1).abs()
            < 1e-9
    );
    checked(&opened, 0);
}

#[test]
fn several_arms_resume_with_a_schedule() {
    let start = Scene::load(repository("tests/scenes/team/tower.toml")).unwrap();
    let plan = solve(&start, 0);
    assert_eq!(replanned(&start.after(&plan, 0).unwrap()).schedule, plan.schedule);
    let moving = start.at(&plan, 0.3).unwrap();
    assert!((replanned(&moving).duration() + 0.3 - plan.duration()).abs() < 1e-3);
    let body = plan.steps.iter().find_map(|step| step.attach.as_deref()).unwrap();
    let new = replanned(&moving.changed(&shifted(&start, body, 0.02, 0.0)).unwrap());
    assert_eq!(new.schedule[0].step.action, "(stop)");
}

#[test]
fn refuses_changes_that_make_no_sense() {
    let start = scene(CAN);
    for (changes, cause) in [
        (Changes::new().pose("cann", Pose::identity()), "did you mean `can`?"),
        (Changes::new().pose("can", pose([f64::NAN, 0.0, 0.0], [0.0; 3])), "must be finite"),
        (Changes::new().pose("can", pose([0.5, 0.0, 0.03], [0.0; 3])), "30.0 mm along +z"),
        (Changes::new().joint("joint9", 0.0), "no joint that moves `joint9`"),
        (Changes::new().joint("joint1", 9.0), "outside its limits"),
        (Changes::new().velocity("joint1", f64::INFINITY), "cannot have the velocity"),
        (Changes::new().released("can"), "`can` is not held"),
        (Changes::new().fixed(Body::sphere("can", 0.1)), "cannot be the name"),
        (Changes::new().without("can"), "no fixed body `can`"),
    ] {
        let error = start.changed(&changes).map(drop).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let racing = start.changed(&Changes::new().velocity("joint1", 50.0)).unwrap();
    assert!(Planner::new().plan(&racing).unwrap_err().reason().contains("cannot stop"));
}
