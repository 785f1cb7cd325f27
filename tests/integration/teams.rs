//! Several arms. The corridors that give the waits are tested against the exact checker, which follows all the joints at once.

use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use tampr::{Body, Plan, Planner, Region, Robot, Scene, Status, ViolationKind};

use crate::{cases, checked, edited, generated, repository, scene, solve, text};

fn team(name: &str) -> String {
    text(&format!("tests/scenes/team/{name}.toml")).replace("twin.urdf", "team/twin.urdf")
}

/// The plan as another planner would give it: the joint motion alone.
fn bare(mut plan: Plan) -> Plan {
    plan.schedule.clear();
    plan
}

/// A plan that is valid by its schedule, and by its joint motion alone.
pub fn solved(scene: &Scene, seed: u64) -> Plan {
    let plan = checked(scene, seed);
    scene.check(&bare(plan.clone())).unwrap();
    plan
}

fn doings(plan: &Plan) -> Vec<String> {
    plan.schedule.iter().map(|own| format!("{} {}", own.step.gripper.as_ref().unwrap(), own.step.action)).collect()
}

fn has(plan: &Plan, words: &str) -> bool {
    doings(plan).iter().any(|doing| doing.contains(words))
}

fn fault(scene: &Scene, plan: &Plan) -> (ViolationKind, String) {
    let violation = scene.check(plan).unwrap_err();
    (violation.kind, violation.message)
}

#[test]
fn arms_work_at_once() {
    let plan = solved(&scene(&generated("crew", 12, 1)), 0);
    assert_eq!(plan.schedule.len(), 24);
    assert!(plan.one_at_a_time().unwrap().duration() > 1.6 * plan.duration());
}

#[test]
fn any_delays_are_clear_if_the_waits_are_kept() {
    let scenes = [generated("crew", 14, 2), generated("relay", 3, 2), team("tower"), team("lid"), team("beam")];
    (0..cases(scenes.len() as u64)).into_par_iter().for_each(|case| {
        let (scene, mut rng) = (scene(&scenes[case as usize % scenes.len()]), Xoshiro256PlusPlus::seed_from_u64(case));
        let plan = solve(&scene, case);
        let late = plan
            .delayed(|step| if step == 0 || rng.random_bool(0.4) { rng.random_range(0.0..4.0) } else { 0.0 })
            .unwrap();
        assert!(late.schedule[0].start > plan.schedule[0].start);
        scene.check(&bare(late)).unwrap_or_else(|violation| panic!("case {case}: {violation}"));
    });
}

#[test]
fn a_shared_load_is_clear_by_either_grasp() {
    let scene = scene(&team("beam"));
    (0..cases(16)).into_par_iter().for_each(|seed| drop(checked(&scene, seed)));
}

#[test]
fn a_scene_that_starts_with_a_door_held_is_explained() {
    let scene = scene(&team("spring"));
    let plan = solve(&scene, 0).one_at_a_time().unwrap();
    let held = plan.steps.iter().position(|step| step.action.starts_with("(hold-open")).unwrap();
    let failure = Planner::new().plan(&scene.after(&plan, held + 1).unwrap()).unwrap_err();
    assert!(failure.to_string().contains("cannot let go of `door`"), "{failure}");
}

#[test]
fn an_arm_that_never_moved_is_home_already() {
    let text = text("scenes/handover.toml");
    let goal = text.lines().find(|line| line.starts_with("goal")).unwrap();
    let scene = scene(
        &text.replace(goal, "goal = '(and (in red west) (robot-at home))'\nposture = [{ name = 'home', joints = {} }]"),
    );
    (0..4).for_each(|seed| drop(solved(&scene, seed)));
}

#[test]
fn a_wait_past_the_end_of_its_step_is_refused() {
    let scene = scene(&team("tower"));
    let mut plan = solve(&scene, 0);
    plan.schedule.iter_mut().flat_map(|own| &mut own.waits).for_each(|wait| wait.before = 1000.0);
    assert!(fault(&scene, &plan).1.contains("within its own trajectory"));
}

#[test]
fn without_its_waits_a_plan_is_refused_and_really_fails() {
    let scene = scene(&team("tower"));
    let mut plan = solve(&scene, 0);
    plan.schedule.iter_mut().for_each(|own| own.waits.clear());
    let (kind, message) = fault(&scene, &plan);
    assert!(kind == ViolationKind::Schedule && message.contains("must wait for step"), "{message}");
    assert!(scene.check(&bare(plan.delayed(|_| 0.0).unwrap())).is_err());
}

#[test]
fn steps_that_are_not_the_schedules_motion_are_refused() {
    let scene = scene(&team("tower"));
    let plan = solve(&scene, 0);
    let (mut bent, mut early, mut circular) = (plan.clone(), plan.clone(), plan.clone());
    bent.steps[1].trajectory.points[1].positions[0] += 1e-3;
    assert!(fault(&scene, &bent).1.contains("step 2 is not the motion"));
    early.schedule.last_mut().unwrap().start = 0.0;
    assert!(fault(&scene, &early).1.contains("`start` before"));
    let waiting = circular.schedule.iter().position(|own| !own.waits.is_empty()).unwrap();
    circular.schedule[waiting].waits[0].step = waiting;
    assert!(fault(&scene, &circular).1.contains("an earlier `step`"));
}

#[test]
fn a_body_goes_by_way_of_a_table_if_there_is_one_and_else_through_the_air() {
    let by_table = solved(&scene(&team("relay")), 0);
    assert!(has(&by_table, "left (place cube middle)") && has(&by_table, "right (place can middle)"));
    let by_air = solved(&scene(&generated("relay", 3, 0)), 0);
    for doing in ["arm2 (take bar1)", "arm1 (give bar1)", "arm3 (take bar1)", "arm1 (take bar2)"] {
        assert!(has(&by_air, doing), "{:?}", doings(&by_air));
    }
}

#[test]
fn a_users_action_gets_its_body_from_another_arm() {
    let plan = solved(&scene(&team("kitchen")), 0);
    assert!(has(&plan, "right (place loaf oven)") && has(&plan, "(bake loaf)") && has(&plan, "left (place loaf west)"));
}

#[test]
fn an_idle_arm_makes_way() {
    let plan = solved(&scene(&team("tower")), 0);
    assert!(plan.steps.iter().any(|step| step.reason.as_deref() == Some("`left` is in the way of `right`")));
}

#[test]
fn one_arm_holds_a_lid_and_puts_it_back() {
    let scene = scene(&team("lid"));
    let plan = solved(&scene, 0);
    assert!(has(&plan, "right (pick lid)") && has(&plan, "left (pick cube)") && has(&plan, "right (place lid rim)"));
}

#[test]
fn a_self_closing_door_takes_a_second_arm() {
    let both = scene(&team("spring"));
    let plan = solved(&both, 0);
    assert!(has(&plan, "left (hold-open door)") && has(&plan, "right (pick can)"));
    // Without the spring, an arm opens the door and lets go of it.
    let loose = solve(&scene(&edited(&team("spring"), ", self_closing = true", "")), 0);
    assert!(fault(&both, &loose).1.contains("`self_closing`"));
}

#[test]
fn two_arms_carry_what_is_too_heavy_for_one() {
    let (heavy, plan) = (scene(&team("beam")), solved(&scene(&team("beam")), 0));
    let carry = plan.schedule.iter().position(|own| own.step.action == "(carry beam)").unwrap();
    assert_eq!(plan.schedule[carry].joints.len(), 14);

    let mut slipping = plan.one_at_a_time().unwrap();
    slipping.steps[carry].path[5][0] += 0.02;
    assert!(fault(&heavy, &slipping).1.contains("two grasps of `beam` slip"));
    assert!(fault(&scene(&edited(&team("beam"), "mass = 5", "mass = 7")), &plan).1.contains("`payload`"));
}

#[test]
fn the_arms_of_one_robot_work_at_once_and_share_its_base() {
    let plan = solved(&scene(&team("twin")), 0);
    assert!(plan.joints.starts_with(&["base_x", "base_y", "base_yaw", "lift"].map(String::from)));
    assert_eq!([0, 2].map(|step| plan.schedule[step].start), [0.0; 2], "{:?}", doings(&plan));
    assert!(plan.schedule.iter().any(|own| own.joints.contains(&"base_x".to_owned())));
}

#[test]
fn mobile_robots_pass_each_other_far_from_the_origin() {
    let far = team("rovers").replace("base_x = -1,", "base_x = 999,").replace("base_x = 1,", "base_x = 1001,");
    let plan = solved(&scene(&far.replace("[-2.", "[997.").replace("[2.", "[1002.").replace("997.35", "997.65")), 0);
    assert!(plan.one_at_a_time().unwrap().duration() > plan.duration());
}

#[test]
fn two_loads_are_checked_against_each_other() {
    let arm = |name: &str, x: f64, yaw: f64| Robot::arm().named(name).mounted([x, 0.0, 0.002], [0.0, 0.0, yaw]);
    let with_length = |length: f64| {
        let rod = |name: &str, x: f64| Body::cuboid(name, [length, 0.03, 0.03]).at([x, 0.0, 0.015]);
        let builder = Scene::builder(arm("left", -1.0, 0.0)).robot(arm("right", 1.0, std::f64::consts::PI));
        let builder = builder.movable(rod("a", -0.4)).movable(rod("b", 0.4)).region(Region::new("floor", [3.0, 3.0]));
        builder.goal("(and (holding a) (holding b))").build().unwrap()
    };
    let scene = with_length(0.7);
    let mut plan = solved(&scene, 0).one_at_a_time().unwrap();
    let from = plan.steps.last().unwrap().path.last().unwrap().clone();
    // Each arm leans towards the other, until the rods' ends pass through each other and nothing else is near.
    let mut to = from.clone();
    for (name, columns) in [("left", 0..7), ("right", 7..14)] {
        let (link, robot) = (format!("{name}/tool"), scene.robot());
        let mut goal = robot.link_pose(&link, &to).unwrap();
        goal.translation.x -= 0.08 * goal.translation.x.signum();
        let reached = robot.among(&[]).unwrap().straight(&link, &from, goal).unwrap().pop().unwrap();
        to[columns.clone()].copy_from_slice(&reached[columns]);
    }
    plan.steps.push(tampr::Step::new("(clash)", tampr::StepKind::Other));
    plan.steps.last_mut().unwrap().path = vec![from, to];
    assert!(fault(&scene, &plan).1.contains("`a` hits the carried `b`"));
}

#[test]
fn improving_never_lengthens_the_job() {
    let scene = scene(&generated("crew", 6, 3));
    let better = Planner::new().improve(Duration::from_millis(300)).plan(&scene).unwrap();
    scene.check(&better).unwrap();
    assert!(better.duration() <= solve(&scene, 0).duration() && !better.schedule.is_empty());
}

#[test]
fn a_gap_between_arms_is_explained() {
    let arm = |name: &str, x: f64| Robot::arm().named(name).mounted([x, 0.0, 0.002], [0.0; 3]);
    let builder =
        Scene::builder(arm("a", 0.0)).robot(arm("b", 3.0)).movable(Body::cuboid("p", [0.04; 3]).at([0.0, 0.5, 0.02]));
    let scene = builder.region(Region::new("tray", [0.2; 2]).at([3.0, 0.5, 0.0])).goal("(in p tray)").build().unwrap();
    let failure = Planner::new().plan(&scene).unwrap_err().to_string();
    assert!(failure.contains("no arm reaches both ends of the move for (in p tray)"), "{failure}");
}

#[test]
fn a_failure_names_each_arm() {
    let far = scene(&edited(&team("relay"), "[-0.9, 0.5, 0.02]", "[0, 3, 0.02]"));
    let failure = Planner::new().plan(&far).unwrap_err();
    assert_eq!(failure.status(), Status::Impossible);
    assert!(
        ["for `left`, `cube` is out of", "for `right`, `cube` is out of"]
            .iter()
            .all(|it| failure.reason().contains(it))
    );
}

#[test]
fn mistakes_in_several_robots_are_pointed_out() {
    for (name, from, to, expected) in [
        ("relay", "name = \"right\", ", "", "5:5: each of several robots needs a `name`"),
        ("relay", "\"right\"", "\"left\"", "5:14: the name `left` is used twice"),
        ("relay", "\"right\"", "\"a/b\"", "hold `/`"),
        ("relay", "[0.6, 0, 0.002]", "[-0.3, 0, 0.002]", "collide at the start"),
        ("relay", "rpy = [0, 0, 3.141593]", "start = { joint9 = 0 }", "5:"),
        ("twin", "{ name = \"right\", kind", "{ kind", "each of several grippers needs a `name`"),
        ("twin", "right_turn\", position", "left_turn\", position", "moves another gripper too"),
    ] {
        let error = Scene::parse(&edited(&team(name), from, to), repository("tests/scenes")).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn each_move_says_why_it_is_made() {
    let plan = solve(&scene(&text("scenes/shelf.toml")), 0);
    let reasons = Vec::from_iter(plan.steps.iter().map(|step| step.reason.clone().unwrap()));
    assert!(reasons[reasons.len() - 1].starts_with("the goal needs (in "), "{reasons:?}");
    let first = plan.steps[0].attach.as_ref().unwrap();
    assert!(reasons[0].starts_with(&format!("`{first}` is in the way of `")), "{reasons:?}");
}

#[test]
fn one_arm_holds_a_body_while_another_holds_a_tool_to_it() {
    let plan = solved(&scene(&team("stamp")), 0);
    let step = |words: &str| doings(&plan).iter().position(|doing| doing.contains(words)).unwrap();
    assert!(step("left (hold-at jar") < step("right (hold-to stamp") && step("(label)") < step("(place jar"));
}

#[test]
fn two_cups_hold_a_board_where_they_have_room_at_both_ends_of_its_way() {
    // The far ends suit two hands best, but the rack has a wall at each.
    let walls = [-1.0, 1.0].map(|side| {
        format!(r#"{{ name = "wall{side}", box = [0.02, 0.3, 0.06], position = [{}, 0.25, 0.03] }},"#, 0.42 * side)
    });
    let cup = r#"payload = 3, gripper = { kind = "contact", link = "tool", position = [0, 0, 0.014], approach = "+z" }, locked = { left_finger_joint = 0.002 }"#;
    let text = edited(&team("beam"), "fixed = [", &format!("fixed = [{}", walls.concat())).replace("payload = 3", cup);
    let text = edited(
        &text,
        "[0.7, 0.04, 0.05], position = [0, -0.25, 0.025]",
        "[0.78, 0.1, 0.16], position = [0, -0.25, 0.08]",
    );
    let text = edited(&text, "[0.02, 0.3, 0.06]", "[0.02, 0.3, 0.34]");
    assert!(has(&solved(&scene(&text), 0), "(carry beam)"));
}

#[test]
fn mistakes_in_a_team_are_named() {
    let stamp = team("stamp");
    let stacked = scene(&edited(&stamp, "(in stamp east)", "(on stamp jar)"));
    let failure = Planner::new().plan(&stacked).unwrap_err();
    assert!(
        failure.status() == Status::Impossible && failure.reason().contains("`jar` is not `stackable`"),
        "{failure}"
    );
    let crowded = edited(&stamp, "[0.5, 0, 0.002], rpy = [0, 0, 3.141593]", "[-0.5, 0.1, 0.002]");
    let error = Scene::parse(&crowded, ".").unwrap_err().to_string();
    assert!(error.contains("the robots `") && error.contains("shoulders 100 mm apart"), "{error}");
}

#[test]
fn a_pose_may_be_relative_to_a_robot() {
    let text = edited(
        &team("stamp"),
        "position = [0.7, 0.5, 0.06]",
        r#"position = [-0.2, -0.5, 0.058], relative_to = "right""#,
    );
    let position = scene(&text).pose("stamp").unwrap().translation.vector;
    assert!((position.x - 0.7).hypot(position.y - 0.5) < 1e-5, "{position}");
}
