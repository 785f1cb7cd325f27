//! Bodies that are pushed, by the bare gripper or with a tool.

use tampr::acting::{Executive, Simulation};
use tampr::{Plan, Planner, Scene, StepKind};

use crate::arrangements::{ARM, table_with, thing};
use crate::planning::picks;
use crate::{checked, edited, oracle, scene, text};

fn case_to_mark(robot: &str, case: &str) -> String {
    let regions = [
        thing("region", "top", "size = [0.7, 1.2]", [0.55, 0.0, 0.0]),
        thing("region", "mark", "size = [0.18, 0.18]", [0.6, 0.2, 0.0]),
    ];
    let case = thing("movable", "case", &format!("{case}\npushable = true"), [0.45, -0.1, 0.03]);
    table_with(robot, "(in case mark)", regions.into_iter().chain([case]))
}

fn pushes(plan: &Plan) -> usize {
    plan.steps.iter().filter(|step| step.push.is_some()).count()
}

const WIDE: &str = "box = [0.14, 0.13, 0.06]";

#[test]
fn a_box_takes_two_pushes_and_a_drum_one() {
    for (shape, count) in [(WIDE, 2), ("cylinder = { radius = 0.07, length = 0.06 }", 1)] {
        let text = edited(&case_to_mark(ARM, shape), "pushable", "grasps = [{ position = [0, 0, 9] }]\npushable");
        for seed in 0..3 {
            let plan = checked(&scene(&text), seed);
            let end = oracle::replay_every(0.005, &text, &plan, 5e-4)["case"];
            assert!((end.x - 0.6).abs() < 0.03 && (end.y - 0.2).abs() < 0.03 && (end.z - 0.03).abs() < 2e-4, "{end}");
            assert_eq!(pushes(&plan), count);
        }
    }
}

#[test]
fn a_body_is_lifted_unless_it_is_too_heavy() {
    for (mass, count) in [(1, 1), (5, 0)] {
        let text = case_to_mark(
            "robot = { builtin = 'arm', payload = 3 }",
            &format!("box = [0.06, 0.06, 0.06]\nmass = {mass}"),
        );
        let plan = checked(&scene(&text), 0);
        assert_eq!((picks(&plan).len(), pushes(&plan) == 0), (count, count == 1));
    }
}

#[test]
fn a_base_pushes_a_crate_that_is_too_heavy_out_of_its_way() {
    let text = "goal = '(robot-in dock)'
        robot = { builtin = 'mobile-base', payload = 10, base = { x = [-1, 5], y = [-2, 2] } }
        fixed = [
          { name = 'left', box = [0.1, 2, 1], position = [2, 1.45, 0.5] },
          { name = 'right', box = [0.1, 2, 1], position = [2, -1.45, 0.5] },
        ]
        region = [{ name = 'floor', size = [6, 4], position = [2, 0, 0] }, { name = 'dock', size = [0.3, 0.3], position = [4.5, 1.5, 0] }]
        movable = [{ name = 'crate', box = [0.6, 0.6, 0.5], position = [2, 0, 0.25], mass = 80, pushable = true }]";
    let plan = checked(&scene(text), 0);
    assert!(picks(&plan).is_empty() && pushes(&plan) > 0);
    oracle::replay_every(0.005, text, &plan, 5e-4);
}

#[test]
fn a_block_out_of_reach_is_hooked_nearer() {
    let text = text("scenes/push.toml");
    let plan = checked(&scene(&text), 1);
    let hooking = plan.steps.iter().position(|step| step.push.as_deref() == Some("block")).unwrap();
    assert_eq!(plan.steps[..hooking].iter().rev().find_map(|step| step.attach.as_deref()), Some("hook"));
    assert!(plan.steps[hooking].kind == StepKind::Push && picks(&plan).contains(&"block"));

    let toolless = scene(&edited(&text, "tool = true", ""));
    assert!(toolless.check(&plan).unwrap_err().message.contains("while `hook` is held"));
    assert!(Planner::new().plan(&toolless).unwrap_err().reason().contains("`block`"));
}

#[test]
fn the_checker_keeps_each_rule_of_a_push() {
    let text = case_to_mark(ARM, WIDE);
    let plan = Planner::new().paths_only(true).plan(&scene(&text)).unwrap();
    let index = plan.steps.iter().position(|step| step.push.is_some()).unwrap();
    let fault = |from: &str, to: &str| scene(&edited(&text, from, to)).check(&plan).unwrap_err().message;
    assert!(fault("pushable = true", "").contains("not `pushable`"));
    assert!(fault("pushable", "centre_of_mass = [0.02, 0.02, 0]\npushable").contains("centre of mass"));
    assert!(fault(WIDE, "box = [0.12, 0.11, 0.06]").contains("not touched"));
    assert!(fault(WIDE, "box = [0.09, 0.09, 0.06]\nrpy = [0, 0, 0.3]").contains("not pushed square"));
    assert!(fault("size = [0.7, 1.2]", "size = [0.1, 0.1]").contains("within one region"));

    let (mut bent, mut unsaid) = (plan.clone(), plan.clone());
    let middle = bent.steps[index].path.len() / 2;
    bent.steps[index].path[middle][1] -= 0.02;
    assert!(scene(&text).check(&bent).unwrap_err().message.contains("not straight and level"));
    unsaid.steps[index].push = None;
    assert!(scene(&text).check(&unsaid).unwrap_err().message.contains("hits `case`"));

    let fixed = table_with(ARM, "(and)", [thing("fixed", "post", "box = [0.1, 0.1, 0.1]\npushable = true", [2.0; 3])]);
    assert!(Scene::parse(&fixed, ".").unwrap_err().to_string().contains("only a movable body may have `pushable`"));
}

#[test]
fn a_body_is_pushed_over_a_crack_but_not_over_a_gap() {
    let text = case_to_mark(ARM, WIDE);
    let plan = checked(&scene(&text), 0);
    let split = |gap: f64| {
        let half =
            |side: f64| format!("{{ box = [0.7, 0.6, 0.04], position = [0, {}, 0] }}", 0.05 + side * (0.3 + gap / 2.0));
        scene(&edited(&text, "box = [0.7, 1.2, 0.04]", &format!("parts = [{}, {}]", half(1.0), half(-1.0))))
            .check(&plan)
    };
    assert_eq!(split(0.02), Ok(()));
    assert!(split(0.16).unwrap_err().message.contains("bears it all the way"));
}

#[test]
fn a_disc_that_is_too_low_to_push_is_only_a_failure() {
    let text = "goal = '(at puck turned)'
        robot = { builtin = 'mobile-base' }
        region = [{ name = 'floor', size = [6, 4], position = [0, 0, 0] }]
        pose = [{ name = 'turned', position = [1.5, 0, 0.03], rpy = [0, 0, 1] }]
        movable = [{ name = 'puck', cylinder = { radius = 0.3, length = 0.06 }, position = [1.5, 0, 0.03], pushable = true }]";
    assert!(Planner::new().plan(&scene(text)).unwrap_err().to_string().contains("`puck`"));
}

#[test]
fn an_executive_pushes_and_puts_leaning_cartons_down_flat() {
    let pallet = Scene::load(crate::repository("scenes/pallet.toml")).unwrap();
    for scene in [scene(&case_to_mark(ARM, WIDE)), pallet] {
        let mut world = Simulation::new(&scene, 0).unwrap();
        let episode = Executive::new(&scene)
            .unwrap()
            .step_limit(30)
            .time_limit(std::time::Duration::from_secs(60))
            .run(&mut world);
        assert_eq!(world.failure(&episode), None);
    }
}
