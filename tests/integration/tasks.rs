//! The user's own domains, and what else a scene may ask for.

use std::f64::consts::PI;

use tampr::{Body, Plan, Region, Robot, Scene, pose};

use crate::planning::{actions, picks, plans, with_goal};
use crate::{edited, oracle, repository, scene, solve, text};

const SWAP: &str = "tests/scenes/swap.toml";

/// For scenes that the oracle cannot replay.
pub fn checked(text: &str) -> Vec<Plan> {
    let scene = scene(text);
    (0..3).map(|seed| solve(&scene, seed)).inspect(|plan| scene.check(plan).unwrap()).collect()
}

fn without(plan: &Plan, action: &str) -> Plan {
    Plan::new(plan.joints.clone(), plan.steps.iter().filter(|step| step.action != action).cloned().collect())
}

#[test]
fn washes_and_cooks_with_the_cups_upright() {
    let text = text("scenes/kitchen.toml");
    let scene = scene(&text);
    for plan in plans(&text) {
        let soup: Vec<&str> =
            actions(&plan).into_iter().filter(|it| it.contains("soup") && !it.contains("pick")).collect();
        assert_eq!(
            soup,
            ["(place soup sink)", "(wash soup)", "(place soup stove)", "(cook soup)", "(place soup tray)"]
        );
        assert!(!actions(&plan).contains(&"(wash tea)") && picks(&plan).len() == 6, "{:?}", actions(&plan));
        assert!(scene.check(&without(&plan, "(wash soup)")).unwrap_err().message.contains("it needs (clean soup)"));
        for step in plan.steps.iter().filter(|step| step.release.as_deref() == Some("soup")) {
            let tool =
                |time: f64| scene.robot().link_pose("tool", &step.trajectory.at(time).unwrap().positions).unwrap();
            let up = tool(0.0).inverse_transform_vector(&[0.0, 0.0, 1.0].into());
            assert!((0..2000).all(|tick| (tool(f64::from(tick) * 0.01) * up).z > 10.1f64.to_radians().cos()));
        }
    }
    let free = crate::scene(&text.replace("upright = true", ""));
    let careless = (0..20).map(|seed| tampr::Planner::new().seed(seed).paths_only(true).plan(&free).unwrap());
    assert!(careless.into_iter().any(|plan| scene.check(&plan).is_err_and(|it| it.message.contains("is not upright"))));
}

#[test]
fn presses_a_button_to_open_a_door_and_never_slides() {
    let text = text("scenes/button.toml");
    for plan in checked(&text) {
        assert_eq!(
            actions(&plan),
            ["(reach button)", "(press)", "(pick parcel)", "(place parcel desk-top)", "(assume home)"]
        );
        assert!(scene(&text).check(&without(&plan, "(press)")).unwrap_err().message.contains("hits `door`"));
        for line in plan.steps.iter().flat_map(|step| step.path.windows(2)) {
            let sideways =
                |at: &[f64]| (line[1][1] - line[0][1]) * at[2].cos() - (line[1][0] - line[0][0]) * at[2].sin();
            assert!(sideways(&line[0]).abs() < 2e-4 && sideways(&line[1]).abs() < 2e-4);
        }
    }
    let sliding = solve(&scene(&edited(&text, "differential", "holonomic")), 0);
    assert!(scene(&text).check(&sliding).unwrap_err().message.contains("slides sideways"));
}

#[test]
fn a_differential_drive_moves_crates() {
    let text = edited(&text("scenes/namo.toml"), "base = {", "base = { drive = \"differential\",");
    assert!(plans(&text).iter().all(|plan| actions(plan).last() == Some(&"(enter dock)")));
}

#[test]
fn regrasps_on_the_way() {
    for plan in plans(&text("scenes/regrasp.toml")) {
        assert_eq!(
            actions(&plan),
            ["(pick carton)", "(place carton counter)", "(pick carton)", "(place carton cubby)"]
        );
    }
}

#[test]
fn quantifies_over_tags() {
    let tagged = |goal| edited(&with_goal(SWAP, goal), "name = \"b\",", "name = \"b\", tags = [\"Red\"],");
    for (goal, moved) in [
        ("(forall (?x - red) (in ?x spare))", vec!["b"]),
        ("(exists (?x - body) (and (not (red ?x)) (in ?x spare)))", vec!["a"]),
        ("(forall (?x) (not (in ?x first)))", vec!["a"]),
    ] {
        assert!(plans(&tagged(goal)).iter().all(|plan| picks(plan) == moved), "{goal}");
    }
}

#[test]
fn ends_at_an_exact_pose_and_posture() {
    let marks = "pose = [{ name = \"spot\", position = [0.12, 0.47, 0.05], rpy = [0, 0, 1] }]
        posture = [{ name = \"rest\", joints = { joint1 = -1.0 } }]
        robot =";
    let text = edited(&with_goal(SWAP, "(and (robot-at rest) (at a spot))"), "robot =", marks);
    for plan in plans(&text) {
        assert_eq!(actions(&plan), ["(pick a)", "(place a spot)", "(assume rest)"]);
        assert!(oracle::replay(&text, &plan, 0.0)["a"].distance([0.12, 0.47, 0.05].into()) < 1e-3);
        assert_eq!(plan.steps[2].path.last().unwrap()[..2], [-1.0, -0.3]);
    }
}

#[test]
fn starts_with_a_body_in_hand() {
    let held = edited(
        &with_goal(SWAP, "(and (in a second) (in b first))"),
        "position = [0.5, 0.15, 0.05]",
        "held = true, position = [0, 0, 0.03], rpy = [3.14159, 0, 0]",
    );
    assert!(checked(&held).iter().all(|plan| plan.steps[0].release.as_deref() == Some("a")));
    let error = Scene::parse(&edited(&held, "[0, 0, 0.03]", "[0.2, 0, 0.03]"), "").unwrap_err();
    assert!(error.message().contains("`a` cannot start `held`"), "{error}");
    let error = Scene::parse(&edited(&held, "[0, 0, 0.03]", "[0, 0, -0.04]"), "").unwrap_err();
    assert!(error.message().contains("inside the robot"), "{error}");
}

#[test]
fn uses_only_the_grasps_that_it_is_given() {
    let from_above = |yaw: f64| pose([0.0, 0.0, 0.03], [PI, 0.0, yaw]);
    let can = Body::cylinder("can", 0.03, 0.1).at([0.5, 0.0, 0.05]);
    let with = |can: Body| {
        let scene = Scene::builder(Robot::arm()).region(Region::new("tray", [0.2, 0.2]).at([0.4, 0.3, 0.0]));
        scene.movable(can).goal("(in can tray)").build().unwrap()
    };
    let listed = with(can.clone().grasps([from_above(0.7)]));
    for (scene, yaws) in [
        (&listed, 0.699..0.701),
        (&with(can.clone().grasp_sampler(move |[u, ..]| Some(from_above(1.0 + 0.2 * u)))), 0.999..1.201),
    ] {
        let plan = solve(scene, 0);
        scene.check(&plan).unwrap();
        let tool = scene.robot().link_pose("tool", plan.steps[0].path.last().unwrap()).unwrap();
        assert!(yaws.contains(&tool.rotation.euler_angles().2) && (tool.translation.z - 0.08).abs() < 1e-4);
    }
    assert!(listed.check(&solve(&with(can), 0)).unwrap_err().message.contains("none of its listed `grasps`"));
}

#[test]
fn a_robot_that_cannot_turn_its_tool_still_picks_and_places() {
    let stiff = edited(&with_goal("tests/scenes/gantry.toml", "(in a tray)"), ", turn = 0.0", "");
    assert!(checked(&stiff).iter().all(|plan| picks(plan) == ["a"]));
}

#[test]
fn points_at_a_fault_in_the_domain() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(repository("scenes/kitchen.toml"), folder.path().join("kitchen.toml")).unwrap();
    for (from, to, line, cause) in [
        ("(in ?c sink)", "(in ?c snik)", 8, "did you mean `sink`?"),
        (":effect (clean ?c)", ":effect (in ?c sink)", 9, "cannot be stated or be an effect"),
        (":effect (cooked ?c)", ":effect (cooked ?d)", 14, "no variable `?d`"),
        ("(and (clean ?c)", "(and (clean ?c ?c)", 13, "takes 1 argument, but has 2"),
        (":parameters (?c - cup)", ":parameters (?c - mug)", 7, "no type or tag `mug`"),
        (":parameters (?c - cup)", ":parameters (?a ?b ?c ?d ?e ?f ?g ?h ?i)", 7, "past the limit"),
    ] {
        std::fs::write(folder.path().join("kitchen.pddl"), edited(&text("scenes/kitchen.pddl"), from, to)).unwrap();
        let error = Scene::load(folder.path().join("kitchen.toml")).unwrap_err();
        assert!(
            error.message().contains(cause)
                && error.line() == Some(line)
                && error.file().unwrap().ends_with("kitchen.pddl"),
            "{error}"
        );
    }
}

#[test]
fn takes_many_actions_in_a_row() {
    let names: Vec<String> = (0..40).map(|number| format!("n{number}")).collect();
    let domain = format!(
        "(define (domain count) (:types digit - label digit - mark) (:constants {} - digit) (:predicates (seen ?x))
           (:action see :parameters (?x - label) :effect (seen ?x)))",
        names.join(" ")
    );
    let scene = Scene::builder(Robot::arm()).domain(domain).goal("(forall (?x - mark) (seen ?x))").build().unwrap();
    assert_eq!(solve(&scene, 0).steps.len(), 40);
}

#[test]
fn steps_away_from_a_posture() {
    let robot = Robot::mobile_base().differential_drive();
    let scene = Scene::builder(robot).posture("home", [("base_x", 0.0)]).goal("(not (robot-at home))").build().unwrap();
    let plan = solve(&scene, 0);
    assert_eq!((actions(&plan), scene.check(&plan)), (vec!["(leave home)"], Ok(())));
}

#[test]
fn a_door_never_appears_through_the_robot() {
    let domain = "(define (domain doors) (:predicates (shut)) (:action close :effect (shut)))";
    let with_door_at = |x: f64| {
        let door = Body::cuboid("door", [0.02, 0.5, 0.05]).at([x, 0.0, 0.03]).only_while("(shut)");
        Scene::builder(Robot::arm()).fixed(door).domain(domain).goal("(shut)").build().unwrap()
    };
    let plan = solve(&with_door_at(0.9), 0);
    assert!(
        with_door_at(0.0)
            .check(&plan)
            .unwrap_err()
            .message
            .contains("`door` appears where the robot's link `pedestal` is")
    );
    assert!(tampr::Planner::new().time_limit(std::time::Duration::from_millis(50)).plan(&with_door_at(0.0)).is_err());
}

#[test]
fn a_load_that_is_held_far_from_the_tool_still_misses_what_is_far_from_the_robot() {
    let at = |angle: f64, radius: f64, z: f64| [radius * angle.cos(), radius * angle.sin(), z];
    let lamp = Body::cuboid("lamp", [0.04; 3])
        .at(at(0.6, 1.9, 0.3))
        .rotated([0.0, 0.0, 0.6])
        .grasps([pose([-1.3, 0.0, 0.0], [PI, 0.0, 0.0])]);
    let post = Body::cuboid("post", [0.2, 0.2, 1.0]).at(at(0.0, 1.95, 0.3));
    let scene = Scene::builder(Robot::arm())
        .movable(lamp)
        .fixed(post)
        .region(Region::new("far", [0.3, 0.3]).at(at(-0.6, 1.9, 0.28)));
    let scene = scene.pose("spot", pose(at(-0.6, 1.9, 0.3), [0.0, 0.0, -0.6])).goal("(at lamp spot)").build().unwrap();
    (0..3).for_each(|seed| scene.check(&solve(&scene, seed)).unwrap());
}

#[test]
fn opens_a_door_again_and_withdraws_before_it_shuts() {
    let oven = r#"
        domain = """(define (domain oven) (:predicates (open) (baked))
          (:action open :effect (open)) (:action shut :effect (not (open)))
          (:action bake :precondition (and (in a second) (not (open))) :effect (baked)))"""
        fixed = [{ name = "lid", while = "(not (open))", position = [0.5, -0.15, 0.075], parts = [
          { box = [0.16, 0.16, 0.01], position = [0, 0, 0.08] }, { box = [0.01, 0.16, 0.14], position = [0.08, 0, 0] },
          { box = [0.01, 0.16, 0.14], position = [-0.08, 0, 0] }, { box = [0.16, 0.01, 0.14], position = [0, 0.08, 0] },
          { box = [0.16, 0.01, 0.14], position = [0, -0.08, 0] }] },"#;
    let text = edited(&with_goal(SWAP, "(and (baked) (in a spare))"), "fixed = [", oven);
    for plan in checked(&edited(&text, "position = [0.5, -0.15, 0.05]", "position = [0.1, -0.5, 0.05]")) {
        let own: Vec<&str> = actions(&plan).into_iter().filter(|it| !it.contains(' ')).collect();
        assert_eq!(own, ["(open)", "(withdraw)", "(shut)", "(bake)", "(open)"]);
        assert!(plan.to_csv(1.0).unwrap().contains(",(bake),"));
    }
}

#[test]
fn a_load_is_carried_back_through_an_airlock() {
    // Some of these searches shut the robot out on the way, which says nothing of the doors themselves.
    (0..12).for_each(|seed| _ = solve(&scene(&text("tests/scenes/airlock.toml")), seed));
    for plan in checked(&text("tests/scenes/airlock.toml")) {
        let actions = actions(&plan);
        let position = |wanted: &str| actions.iter().rposition(|action| *action == wanted).unwrap();
        assert!(position("(pick crate)") < position("(open-inner)") || picks(&plan).len() > 1, "{actions:?}");
    }
}

#[test]
fn a_body_goes_where_it_is_in_the_way_if_an_action_needs_it_there() {
    for plan in checked(&text("tests/scenes/plate.toml")) {
        assert_eq!(picks(&plan), ["crate", "crate", "prize"]);
    }
}

#[test]
fn a_load_leaves_a_corner_at_a_slant_to_gain_its_clearance() {
    let corner = r#"goal = "(in crate bay)"
        clearance = 0.03
        robot = { builtin = "mobile-base", base = { x = [-1, 4], y = [-1, 4] } }
        fixed = [
            { name = "east", box = [0.1, 9, 2], position = [4.05, 0, 1] },
            { name = "north", box = [9, 0.1, 2], position = [0, 4.05, 1] },
        ]
        region = [{ name = "bay", size = [1, 1], position = [2, 2, 0] }]
        movable = [{ name = "crate", box = [0.4, 0.4, 0.4], position = [3.79, 3.79, 0.2] }]"#;
    assert!(plans(corner).iter().all(|plan| picks(plan) == ["crate"]));
}
