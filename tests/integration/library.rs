use std::time::Duration;

use tampr::{Body, Cancellation, Plan, Planner, Region, Robot, Scene, Status};

use crate::{edited, scene, solve, text};

/// Plans an edited swap scene until 20 refinements have failed, and returns the reason given.
fn reason(from: &str, to: &str) -> String {
    let cancellation = Cancellation::new();
    let mut planner = Planner::new().time_limit(Duration::MAX).cancellation(&cancellation).on_progress(|progress| {
        if progress.refinements >= 20 {
            cancellation.cancel();
        }
    });
    let failure = planner.plan(&scene(&edited(&text("tests/scenes/swap.toml"), from, to))).unwrap_err();
    assert_eq!((failure.status(), failure.report().stats.refinements), (Status::Cancelled, 20));
    failure.reason().to_owned()
}

#[test]
fn a_seed_decides_the_plan() {
    let scene = scene(&text("scenes/shelf.toml"));
    assert_eq!(solve(&scene, 5).steps, solve(&scene, 5).steps);
    assert_ne!(solve(&scene, 5).steps, solve(&scene, 6).steps);
}

#[test]
fn code_and_text_describe_the_same_scene() {
    let built = Scene::builder(Robot::arm().start("joint1", 0.8))
        .fixed(Body::cuboid("bench", [2.0, 2.0, 0.04]).at([0.2, 0.0, -0.02]))
        .fixed(Body::cuboid("sheet", [0.7, 0.0016, 0.6]).at([0.6, 0.0, 0.3]))
        .region(Region::new("right", [0.1, 0.1]).at([0.5, -0.16, 0.0]))
        .movable(Body::cuboid("block", [0.04; 3]).at([0.5, 0.16, 0.02]))
        .goal("(in block right)");
    let error = built.clone().movable(Body::sphere("ball", -1.0)).build().unwrap_err();
    assert_eq!(error.to_string(), "in `ball`, `sphere` must have positive sizes, but has -1");
    assert_eq!(solve(&built.build().unwrap(), 0).steps, solve(&scene(&text("tests/scenes/sheet.toml")), 0).steps);
}

#[test]
fn a_plan_survives_its_file() {
    let plan = solve(&scene(&text("scenes/namo.toml")), 0);
    let folder = tempfile::tempdir().unwrap();
    plan.save(folder.path().join("plan.json")).unwrap();
    assert_eq!(Plan::load(folder.path().join("plan.json")).unwrap(), plan);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_scene_can_be_shared_between_threads() {
    let scene = scene(&text("scenes/table.toml"));
    let elsewhere = std::thread::scope(|scope| scope.spawn(|| solve(&scene, 1)).join().unwrap());
    assert_eq!(elsewhere.steps, solve(&scene, 1).steps);
}

#[test]
fn tells_a_timeout_from_an_impossible_goal() {
    let swap = text("tests/scenes/swap.toml");
    let timeout = Planner::new().time_limit(Duration::ZERO).plan(&scene(&swap)).unwrap_err();
    assert_eq!(timeout.status(), Status::TimedOut);
    let impossible = Planner::new().plan(&scene(&edited(&swap, "(in a second)", "(on a b)"))).unwrap_err();
    assert_eq!(
        (impossible.status(), impossible.reason()),
        (Status::Impossible, "the goal can never hold: `b` is not `stackable`")
    );
}

#[test]
fn a_failure_names_its_cause() {
    assert!(reason("radius = 0.03", "radius = 0.06").contains("no grasp of `a` was found that suits the gripper"));
    assert!(
        reason("[0.5, 0.15, 0.05]", "[3.0, 0.15, 0.05]").contains("no grasp of `a` was found that the robot can reach")
    );
    assert!(reason("size = [0.07, 0.07]", "size = [0.04, 0.04]").contains("no room was found for `b` in `first`"));
}
