//! Plans written out here, each valid or broken in one known way.

use tampr::{Plan, Status, Step, Trajectory, ViolationKind};

use crate::{edited, scene, solve, text};

/// With its joints at `[x, y, z, turn]`, the gantry's cup is at `(x + 0.06, y, 0.26 - z)`.
const SCENE: &str = r#"
    goal = "(in lid tray)"
    robot = { urdf = "gantry.urdf", gripper = { kind = "contact", link = "cup", approach = "-z" }, start = { x = 0, y = 0, z = 0, turn = 0 } }
    fixed = [
      { name = "bench", box = [1.2, 0.8, 0.04], position = [0, 0, -0.02] },
      { name = "sheet", box = [0.0016, 0.3, 0.1], position = [0.2, 0, 0.05] },
    ]
    region = [{ name = "tray", size = [0.2, 0.2], position = [0.36, 0, 0] }]
    movable = [
      { name = "lid", box = [0.06, 0.06, 0.04], position = [0.06, 0, 0.06] },
      { name = "base", box = [0.2, 0.2, 0.04], position = [0.06, 0, 0.02] },
    ]"#;

fn step(path: &[[f64; 3]]) -> Step {
    let mut step = Step::default();
    step.path = path.iter().map(|&[x, y, z]| vec![x, y, z, 0.0]).collect();
    step
}

fn moving(body: &str, reach: &[[f64; 3]], carry: &[[f64; 3]]) -> Plan {
    let (mut pick, mut place) = (step(reach), step(carry));
    (pick.attach, place.release) = (Some(body.to_owned()), Some(body.to_owned()));
    Plan::new(["x", "y", "z", "turn"].map(String::from).into(), vec![pick, place])
}

const HOME: [f64; 3] = [0.0; 3];
const GRASP: [f64; 3] = [0.0, 0.0, 0.179];
const OVER_TRAY: [f64; 3] = [0.3, 0.0, 0.0];

fn ending_at(end: [f64; 3]) -> Plan {
    moving("lid", &[HOME, GRASP], &[GRASP, HOME, OVER_TRAY, end])
}

fn valid() -> Plan {
    ending_at([0.3, 0.0, 0.219])
}

fn changed(change: impl FnOnce(&mut Plan)) -> Plan {
    let mut plan = valid();
    change(&mut plan);
    plan
}

#[track_caller]
fn rejects(scene_text: &str, plan: &Plan, step: Option<usize>, cause: &str) {
    let violation = scene(scene_text).check(plan).unwrap_err();
    assert!(violation.message.contains(cause) && violation.step == step, "{violation:?}");
}

#[test]
fn accepts_resting_contact_and_any_order_of_joints() {
    let scene = scene(SCENE);
    for depth in [0.2161, 0.219, 0.2199] {
        assert_eq!(scene.check(&ending_at([0.3, 0.0, depth])), Ok(()));
    }
    let reversed = changed(|plan| {
        plan.joints.reverse();
        plan.steps.iter_mut().flat_map(|step| &mut step.path).for_each(|waypoint| waypoint.reverse());
    });
    assert_eq!(scene.check(&reversed), Ok(()));
}

#[test]
fn rejects_malformed_paths() {
    rejects(SCENE, &changed(|plan| plan.status = Status::TimedOut), None, "status");
    rejects(SCENE, &changed(|plan| plan.joints[0] = "w".into()), None, "joints are not the scene's");
    rejects(SCENE, &changed(|plan| plan.steps[1].path[1].push(0.0)), Some(1), "waypoint 2 has 5 numbers");
    rejects(SCENE, &changed(|plan| plan.steps[0].path[0].clear()), Some(0), "waypoint 1 has 0 numbers");
    rejects(SCENE, &changed(|plan| plan.steps[1].path[1][2] = -0.001), Some(1), "`z` at -0.001, outside its limits");
    rejects(SCENE, &changed(|plan| plan.steps[1].path[1][3] = f64::NAN), Some(1), "absurdly far");
    rejects(SCENE, &changed(|plan| plan.steps[1].path[0][0] = 2e-5), Some(1), "does not start where the robot is");
}

#[test]
fn rejects_collisions_between_waypoints() {
    let through = moving("lid", &[HOME, GRASP], &[GRASP, [0.0, 0.0, 0.13], [0.3, 0.0, 0.13], [0.3, 0.0, 0.219]]);
    rejects(SCENE, &through, Some(1), "the carried `lid` hits `sheet`");
    rejects(SCENE, &moving("lid", &[HOME, [0.0, 0.0, 0.2], GRASP], &[]), Some(0), "link `ram` hits `lid`");
    rejects(SCENE, &ending_at([0.3, 0.0, 0.2201]), Some(1), "hits `bench`");

    let arm = scene(&text("tests/scenes/swap.toml"));
    let mut fold = Step::default();
    fold.path = vec![vec![0.0, -0.3, 0.0, 1.7, 0.0, 1.4, 0.0], vec![0.0, 1.0, 0.0, 2.44, 0.0, 1.4, 0.0]];
    let message = arm.check(&Plan::new(arm.joints(), vec![fold])).unwrap_err().message;
    assert_eq!(message.matches("the robot's link").count(), 2, "{message}");
}

#[test]
fn rejects_bad_holds() {
    rejects(SCENE, &changed(|plan| plan.steps[1].attach = Some("base".into())), Some(1), "while `lid` is held");
    rejects(
        SCENE,
        &moving("base", &[HOME, [0.0, 0.07, 0.0], [0.0, 0.07, 0.219]], &[]),
        Some(0),
        "while `lid` rests on it",
    );
    rejects(SCENE, &moving("bench", &[], &[]), Some(0), "not a movable body");
    rejects(SCENE, &changed(|plan| plan.steps[0].attach = None), Some(1), "`lid` is not held");
    rejects(SCENE, &moving("lid", &[HOME, [0.0, 0.0, 0.176]], &[]), Some(0), "not at its surface");
    rejects(SCENE, &moving("lid", &[HOME, [0.0, 0.028, 0.179]], &[]), Some(0), "near an edge");
    let tilted = edited(SCENE, "approach =", "rpy = [0.15, 0, 0], approach =");
    rejects(&tilted, &valid(), Some(0), "not square");
}

#[test]
fn judges_each_condition_of_a_parallel_grasp() {
    let fingers =
        |extra: &str| edited(SCENE, r#"kind = "contact""#, &format!(r#"kind = "parallel", closing = "+y", {extra}"#));
    assert_eq!(scene(&fingers("opening = 0.061, position = [0.02, 0.002, -0.006]")).check(&valid()), Ok(()));
    for fault in [
        "opening = 0.059, position = [0, 0, -0.006]",
        "opening = 0.08, position = [0, 0, -0.004]",
        "opening = 0.08, position = [0, 0.004, -0.006]",
        "opening = 0.08, position = [0, 0, -0.006], rpy = [0, 0, 0.06]",
    ] {
        rejects(&fingers(fault), &valid(), Some(0), "fingers are not centred");
    }
}

#[test]
fn rejects_bad_releases_and_unmet_goals() {
    rejects(SCENE, &ending_at([0.3, 0.0, 0.215]), Some(1), "rests neither");
    rejects(SCENE, &ending_at([0.3, 0.072, 0.219]), Some(1), "rests neither");
    let put_back = moving("lid", &[HOME, GRASP], &[GRASP]);
    rejects(SCENE, &put_back, Some(1), "rests neither");
    rejects(
        &edited(SCENE, r#"name = "base","#, r#"name = "base", stackable = true,"#),
        &put_back,
        None,
        "needs (in lid tray)",
    );
    rejects(SCENE, &changed(|plan| plan.steps[1].release = None), None, "needs (in lid tray)");

    let swap = text("tests/scenes/swap.toml");
    let mut plan = solve(&scene(&swap), 0);
    plan.steps[1].trajectory = Trajectory::default();
    plan.steps[1].path.pop();
    // Which joint of the wrist tilts the body depends on the posture.
    let tilted = (3..6).filter_map(|joint| {
        let (mut plan, mut end) = (plan.clone(), plan.steps[1].path.last().unwrap().clone());
        end[joint] -= 0.03;
        plan.steps[1].path.push(end);
        scene(&swap).check(&plan).err()
    });
    assert!(tilted.into_iter().any(|it| it.step == Some(1) && it.message.contains("not the same way up")));
}

#[test]
fn judges_the_trajectory_that_would_be_executed() {
    let limits = scene(SCENE).robot().rate_limits().to_vec();
    let timed = |path: &[[f64; 3]]| Trajectory::along(&step(path).path, &limits);
    let with = |trajectory: Trajectory| changed(|plan| plan.steps[1].trajectory = trajectory);
    let (end, low) = ([0.3, 0.0, 0.219], [0.0, 0.0, 0.13]);
    let right = timed(&[GRASP, HOME, OVER_TRAY, end]);
    assert_eq!(scene(SCENE).check(&with(right.clone())), Ok(()));
    rejects(SCENE, &with(timed(&[GRASP, low, [0.3, 0.0, 0.13], end])), Some(1), "hits `sheet`");
    rejects(SCENE, &with(timed(&[GRASP, HOME, OVER_TRAY])), Some(1), "does not end where its `path` does");
    rejects(SCENE, &with(timed(&[HOME, OVER_TRAY, end])), Some(1), "does not start where the robot is");
    rejects(SCENE, &with(timed(&[GRASP, HOME, [0.0, 0.4, 0.0], OVER_TRAY, end])), Some(1), "outside its limits");

    let mut hurried = right;
    for point in &mut hurried.points {
        point.time /= 1.1;
        point.velocities.iter_mut().for_each(|velocity| *velocity *= 1.1);
    }
    assert_eq!(scene(SCENE).check(&with(hurried)).unwrap_err().kind, ViolationKind::RateLimit);
}

#[test]
fn rejects_labels_that_contradict_their_steps() {
    let labelled = |step: usize, action: &str| changed(|plan| plan.steps[step].action = action.to_owned());
    for (step, action) in [(0, "(pick lid)"), (1, "(place lid tray)"), (1, "(my-own-word)")] {
        assert_eq!(scene(SCENE).check(&labelled(step, action)), Ok(()), "{action}");
    }
    for (step, action) in [(0, "(pick base)"), (0, "(place lid tray)"), (1, "(pick lid)"), (1, "(stack lid base)")] {
        assert_eq!(scene(SCENE).check(&labelled(step, action)).unwrap_err().kind, ViolationKind::Label, "{action}");
    }
    let swap = text("tests/scenes/swap.toml");
    let mut plan = solve(&scene(&swap), 0);
    plan.steps[0].width = plan.steps[0].width.map(|width| width + 0.01);
    rejects(&swap, &plan, Some(0), "`width`");
}

#[test]
fn a_pose_is_sought_within_its_tolerance() {
    // The gantry cannot roll at all, so it meets these poses only to within a tenth of a degree and a millimetre.
    for pose in ["position = [0.3, 0.1, 0.15], rpy = [0.0016, 0, 1]", "position = [0.3, 0.351, 0.15]"] {
        let goal = format!("goal = \"(tool-at spot)\"\npose = [{{ name = \"spot\", {pose} }}]");
        let scene = scene(&edited(SCENE, "goal = \"(in lid tray)\"", &goal));
        assert_eq!(scene.check(&solve(&scene, 0)), Ok(()), "{pose}");
    }
}
