//! Doors and drawers, against the oracle.

use tampr::acting::{Ending, Executive, Simulation};
use tampr::{Body, Joint, Part, Plan, Planner, Region, Robot, Scene, Step, StepKind, ViolationKind};

use crate::{edited, oracle, scene, solve, text};

const CUPBOARD: &str = r#"
    goal = "(and (in can tray) (closed door))"
    robot = { builtin = "arm" }
    fixed = [
      { name = "bench", box = [2.0, 2.0, 0.04], position = [0.2, 0, -0.02] },
      { name = "case", position = [0.66, 0, 0], parts = [
        { box = [0.24, 0.36, 0.18], position = [0.12, 0, 0.09] },
        { box = [0.24, 0.36, 0.02], position = [0.12, 0, 0.51] },
        { box = [0.02, 0.36, 0.32], position = [0.23, 0, 0.34] },
        { box = [0.22, 0.02, 0.32], position = [0.11, 0.17, 0.34] },
        { box = [0.22, 0.02, 0.32], position = [0.11, -0.17, 0.34] },
      ] },
    ]
    jointed = [{ name = "door", position = [0.656, 0.18, 0.17], joint = { kind = "hinge", axis = [0, 0, -1], range = [0, 2] }, parts = [
      { box = [0.02, 0.36, 0.35], position = [-0.01, -0.18, 0.175] },
      { box = [0.06, 0.02, 0.12], position = [-0.05, -0.3, 0.22] },
    ] }]
    region = [{ name = "tray", size = [0.3, 0.3], position = [0.1, -0.55, 0] }]
    movable = [{ name = "can", cylinder = { radius = 0.025, length = 0.14 }, position = [0.73, -0.03, 0.25] }]"#;

fn kinds(plan: &Plan) -> Vec<StepKind> {
    plan.steps.iter().map(|step| step.kind).collect()
}

/// A plan that both the checker and the oracle accept.
fn checked(text: &str, seed: u64) -> Plan {
    let (scene, plan) = (scene(text), solve(&scene(text), seed));
    assert_eq!(scene.check(&plan), Ok(()));
    oracle::replay_every(0.004, text, &plan, 0.0);
    plan
}

#[test]
fn opens_a_door_that_is_in_the_way_and_closes_it_again() {
    use StepKind::{Operate, Pick, Place};
    for seed in 0..3 {
        assert_eq!(kinds(&checked(CUPBOARD, seed)), [Operate, Operate, Pick, Place, Operate, Operate]);
    }
}

#[test]
fn leaves_a_door_alone_that_is_not_in_the_way() {
    let outside = edited(CUPBOARD, "[0.73, -0.03, 0.25]", "[0.3, 0.45, 0.07]");
    assert_eq!(kinds(&checked(&outside, 0)), [StepKind::Pick, StepKind::Place]);
}

#[test]
fn clears_what_stands_in_the_swing_of_a_door() {
    let vase = r#"movable = [{ name = "vase", box = [0.05, 0.05, 0.26], position = [0.56, 0.02, 0.13] }, "#;
    let plan = checked(&edited(CUPBOARD, "movable = [", vase), 0);
    assert_eq!(plan.steps[0].action, "(pick vase)");
}

#[test]
fn a_door_is_shut_before_a_body_returns_to_its_swing() {
    let vase = r#"movable = [{ name = "vase", box = [0.05, 0.05, 0.26], position = [0.56, 0.02, 0.13] }, "#;
    let mat = r#"region = [{ name = "mat", size = [0.08, 0.08], position = [0.56, 0.02, 0] }, "#;
    let text = edited(&edited(CUPBOARD, "movable = [", vase), "region = [", mat);
    for seed in 0..3 {
        let plan = solve(&scene(&edited(&text, "(closed door)", "(closed door) (in vase mat)")), seed);
        assert_eq!(crate::planning::picks(&plan).iter().filter(|&&body| body == "vase").count(), 2);
    }
}

#[test]
fn a_peg_that_is_regrasped_for_a_socket_behind_a_door_is_not_regrasped_again() {
    let text = edited(CUPBOARD, "(and (in can tray) (closed door))", "(at can seat)");
    let text = edited(&text, "[0.73, -0.03, 0.25]", "[0.1, -0.55, 0.025], rpy = [1.5708, 0, 0]")
        + "\npose = [{ name = 'seat', position = [0.75, 0, 0.24], held_by = ['case'], approach = { direction = [0, 0, -1] } }]";
    for seed in 0..4 {
        let plan = solve(&scene(&text), seed);
        assert_eq!(scene(&text).check(&plan), Ok(()));
        assert!(crate::planning::picks(&plan).iter().filter(|&&body| body == "can").count() <= 3, "seed {seed}");
    }
}

#[test]
fn what_lies_in_a_drawer_rides_with_it() {
    let text = text("scenes/fridge.toml");
    let plan = solve(&scene(&text), 0);
    assert_eq!(scene(&text).check(&plan), Ok(()));
    let ends = oracle::replay_every(0.01, &text, &plan, 0.0);
    // The closed drawer's floor is at this height, and reaches from 2.0 to 2.4.
    assert!((ends["spice"].z - 0.47).abs() < 1e-4 && (2.0..2.4).contains(&ends["spice"].x), "{:?}", ends["spice"]);
    assert!((ends["drawer"].x - 1.995).abs() < 0.005);
}

#[test]
fn takes_out_what_would_catch_as_a_drawer_opens() {
    let text = r#"
        goal = "(open drawer)"
        robot = { builtin = "arm" }
        fixed = [{ name = "rail", box = [0.02, 0.5, 0.02], position = [0.54, 0, 0.31] }]
        jointed = [{ name = "drawer", position = [0.7, 0, 0.2], joint = { kind = "slide", axis = [-1, 0, 0], range = [0, 0.2] }, parts = [
          { box = [0.24, 0.3, 0.01] },
          { box = [0.06, 0.02, 0.05], position = [-0.15, 0, 0.02] },
        ] }]
        region = [{ name = "table", size = [0.3, 0.3], position = [0.2, -0.5, 0] }]
        movable = [
          { name = "tall", box = [0.04, 0.04, 0.16], position = [0.67, -0.06, 0.285] },
          { name = "flat", box = [0.04, 0.04, 0.03], position = [0.67, 0.08, 0.22] },
        ]"#;
    let plan = checked(text, 0);
    assert_eq!(Vec::from_iter(plan.steps.iter().filter_map(|step| step.attach.as_deref())), ["tall", "drawer"]);
}

#[test]
fn drives_through_a_door_and_shuts_it_behind() {
    let text = r#"
        goal = "(and (robot-in hall) (closed door))"
        robot = { builtin = "mobile-manipulator", base = { x = [-1, 5], y = [-2, 2] } }
        fixed = [
          { name = "left", box = [0.1, 2, 1.6], position = [2, 1.56, 0.8] },
          { name = "right", box = [0.1, 2, 1.6], position = [2, -1.56, 0.8] },
        ]
        jointed = [{ name = "door", position = [1.92, 0.55, 0.02], joint = { kind = "hinge", axis = [0, 0, -1], range = [0, 1.8] }, parts = [
          { box = [0.04, 1.1, 1.5], position = [0, -0.55, 0.75] },
          { box = [0.22, 0.02, 0.16], position = [0, -0.98, 0.9] },
        ] }]
        region = [{ name = "hall", size = [0.6, 0.6], position = [4, 0, 0] }]"#;
    let plan = solve(&scene(text), 0);
    assert_eq!(scene(text).check(&plan), Ok(()));
    oracle::replay_every(0.01, text, &plan, 0.0);
}

#[test]
fn a_door_cannot_end_both_open_and_closed() {
    let failure = Planner::new().plan(&scene(&edited(CUPBOARD, "(in can tray)", "(open door)"))).unwrap_err();
    assert_eq!(failure.causes()[0].kind, tampr::CauseKind::Contradiction);
}

#[test]
fn a_path_that_leaves_the_arc_or_a_label_that_lies_is_invalid() {
    let (scene, plan) = (scene(CUPBOARD), solve(&scene(CUPBOARD), 0));
    let fault = |change: &dyn Fn(&mut Plan)| {
        let mut plan = plan.clone();
        change(&mut plan);
        scene.check(&plan).map_err(|violation| (violation.kind, violation.step))
    };
    let chord = |plan: &mut Plan| {
        let step = &mut plan.steps[1];
        step.path.drain(1..step.path.len() - 1);
        step.trajectory = Default::default();
    };
    assert_eq!(fault(&chord), Err((ViolationKind::Constraint, Some(1))));
    assert_eq!(fault(&|plan| plan.steps[1].action = "(operate door 0.1)".into()), Err((ViolationKind::Label, Some(1))));
    assert_eq!(fault(&|plan| plan.steps.truncate(4)), Err((ViolationKind::Goal, None)));
}

#[test]
fn a_door_with_nothing_to_take_it_by_is_named_as_the_cause() {
    let slab = edited(CUPBOARD, "{ box = [0.06, 0.02, 0.12], position = [-0.05, -0.3, 0.22] },", "");
    let slab = edited(&slab, "[0.02, 0.36, 0.35], position = [-0.01,", "[0.12, 0.36, 0.35], position = [-0.06,");
    let cancellation = tampr::Cancellation::new();
    let planner = Planner::new().time_limit(std::time::Duration::from_secs(60)).cancellation(&cancellation);
    let give_up = |progress: &tampr::Progress| {
        if progress.refinements + progress.restarts > 20 {
            cancellation.cancel();
        }
    };
    let failure = planner.on_progress(give_up).plan(&scene(&slab)).unwrap_err();
    assert!(failure.causes().iter().any(|cause| cause.bodies.iter().any(|body| body == "door")), "{failure}");
}

#[test]
fn a_drawer_is_described_in_code() {
    let parts = [Part::cuboid([0.25, 0.3, 0.01]), Part::cuboid([0.06, 0.02, 0.06]).at([-0.15, 0.0, 0.03])];
    let scene = Scene::builder(Robot::arm())
        .jointed(Body::new("drawer", parts).at([0.75, 0.0, 0.2]), Joint::slide([-1.0, 0.0, 0.0], [0.0, 0.2]).start(0.2))
        .region(Region::new("inside", [0.2, 0.25]).frame("drawer").at([0.0, 0.0, 0.005]))
        .region(Region::new("table", [0.2, 0.2]).at([0.3, 0.4, 0.0]))
        .movable(Body::cuboid("die", [0.04; 3]).at([0.3, 0.4, 0.02]))
        .goal("(and (in die inside) (closed drawer))")
        .build()
        .unwrap();
    let plan = solve(&scene, 0);
    assert_eq!(scene.check(&plan), Ok(()));
    assert_eq!(plan.steps.iter().filter(|step| step.attach.is_some()).count(), 2);
}

/// The gantry's cup is at `(x + 0.06, y, 0.26 - z)`, and starts a millimetre over the middle of the turntable.
const TURNTABLE: &str = r#"
    goal = "(not (closed table))"
    robot = { urdf = "gantry.urdf", gripper = { kind = "contact", link = "cup", approach = "-z" }, start = { x = 0, y = 0, z = 0.199, turn = 0 } }
    fixed = [{ name = "post", box = [0.02, 0.02, 0.12], position = [0.06, 0.2, 0.06] }]
    jointed = [
      { name = "table", box = [0.5, 0.1, 0.02], position = [0.06, 0, 0.05], may_touch = ["post"], joint = { kind = "hinge", axis = [0, 0, 1], range = [0, 5] } },
      { name = "latch", box = [0.04, 0.04, 0.02], position = [0.2, 0, 0.021], parent = "table", joint = { kind = "slide", axis = [1, 0, 0], range = [0, 0.02] } },
    ]"#;

fn turned(text: &str, turn: f64) -> Result<(), String> {
    let (scene, mut take, mut operate) =
        (scene(text), Step::default(), Step::new(format!("(operate table {turn})"), StepKind::Operate));
    (take.attach, operate.release) = (Some("table".to_owned()), Some("table".to_owned()));
    operate.path = vec![vec![0.0, 0.0, 0.199, 0.0], vec![0.0, 0.0, 0.199, turn]];
    scene.check(&Plan::new(scene.joints(), vec![take, operate])).map_err(|violation| violation.message)
}

#[test]
fn each_jointed_body_has_its_own_leave_to_touch() {
    assert_eq!(turned(TURNTABLE, 1.0), Ok(()));
    assert!(turned(TURNTABLE, 2.0).unwrap_err().contains("hits `post`"));
    assert_eq!(turned(&edited(TURNTABLE, "parent =", "may_touch = [\"post\"], parent ="), 2.0), Ok(()));
}

#[test]
fn one_line_may_turn_a_hinge_by_over_half_a_turn_but_not_past_its_stop() {
    let free = edited(TURNTABLE, "[0.06, 0.2, 0.06]", "[0.06, 0.6, 0.06]");
    assert_eq!(turned(&free, 4.0), Ok(()));
    assert!(turned(&free, std::f64::consts::TAU + 0.5).unwrap_err().contains("slips"));
}

#[test]
fn an_executive_works_doors_and_drawers() {
    for text in [CUPBOARD.to_owned(), text("scenes/fridge.toml")] {
        let (scene, mut world) = (scene(&text), Simulation::new(&scene(&text), 0).unwrap());
        let episode = Executive::new(&scene).unwrap().time_limit(std::time::Duration::from_secs(60)).run(&mut world);
        assert!(matches!(episode.ending, Ending::Done) && world.is_success(), "{}", episode.ending);
        let steps = episode.turns.into_iter().map(|turn| turn.step).collect();
        assert_eq!(scene.check(&Plan::new(scene.joints(), steps)), Ok(()));
    }
}
