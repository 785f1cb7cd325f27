use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tampr::{Body, Cancellation, Plan, Planner, Region, Robot, Scene, Step};

use crate::{scene, solve, text};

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
fn threads_do_not_change_the_first_plan() {
    for path in ["scenes/tower.toml", "scenes/kitchen.toml"] {
        let scene = scene(&text(path));
        let plan = Planner::new().seed(2).threads(2).time_limit(Duration::from_secs(60)).plan(&scene).unwrap();
        assert_eq!(plan.steps, solve(&scene, 2).steps);
    }
}

/// Improves a plan until the cost of this many steps has been asked for, which a slow machine does not change.
fn improved(scene: &Scene, steps: usize, cost: fn(&Step) -> f64) -> Plan {
    let (stop, count) = (Cancellation::new(), AtomicUsize::new(0));
    let counted = |step: &Step| {
        if count.fetch_add(1, Ordering::Relaxed) > steps {
            stop.cancel();
        }
        cost(step)
    };
    let plan = Planner::new()
        .time_limit(Duration::MAX)
        .improve(Duration::MAX)
        .cost(counted)
        .cancellation(&stop)
        .plan(scene)
        .unwrap();
    scene.check(&plan).unwrap();
    plan
}

#[test]
fn improvement_lowers_the_cost_that_it_is_given() {
    let scene = scene(&text("scenes/shelf.toml"));
    let (first, quick) = (solve(&scene, 0), improved(&scene, 4000, |step| step.trajectory.duration()));
    assert!(quick.duration() < 0.93 * first.duration(), "{} from {}", quick.duration(), first.duration());
    let turning = |step: &Step| step.path.windows(2).map(|line| (line[1][6] - line[0][6]).abs()).sum::<f64>();
    let total = |plan: &Plan| plan.steps.iter().map(turning).sum::<f64>();
    assert!(total(&improved(&scene, 1000, turning)) < 0.7 * total(&first));
}
