//! Bins, which bodies are dropped into, and the heaps that they are taken from.

use tampr::{Changes, Planner, Scene};

use crate::planning::picks;
use crate::{checked, edited, oracle, scene, text};

/// A tube 5 cm wide and 20 cm deep, whose floor has room for one of the cubes.
const TUBE: &str = "
    goal = '(and (in a tube) (in b tube) (in c tube))'
    robot = { builtin = 'arm' }
    fixed = [
      { name = 'bench', box = [2, 2, 0.04], position = [0.2, 0, -0.02] },
      { name = 'walls', position = [0.5, 0.3, 0.1], parts = [
        { box = [0.01, 0.07, 0.2], position = [0.03, 0, 0] }, { box = [0.01, 0.07, 0.2], position = [-0.03, 0, 0] },
        { box = [0.05, 0.01, 0.2], position = [0, 0.03, 0] }, { box = [0.05, 0.01, 0.2], position = [0, -0.03, 0] },
      ] },
    ]
    region = [
      { name = 'tube', size = [0.05, 0.05], position = [0.5, 0.3, 0], drop = 0.3 },
      { name = 'top', size = [0.3, 0.3], position = [0.5, -0.1, 0] },
    ]
    movable = [
      { name = 'a', box = [0.03, 0.03, 0.03], position = [0.4, 0, 0.015] },
      { name = 'b', box = [0.03, 0.03, 0.03], position = [0.5, -0.1, 0.015] },
      { name = 'c', box = [0.03, 0.03, 0.03], position = [0.6, -0.2, 0.015] },
    ]";
const LID: &str = "{ name = 'lid', position = [0.5, 0.3, 0.205], parts = [
    { box = [0.08, 0.08, 0.01] }, { box = [0.02, 0.02, 0.05], position = [0.03, 0.03, 0.03] } ] },";

fn with_goal(goal: &str) -> String {
    edited(TUBE, "(and (in a tube) (in b tube) (in c tube))", goal)
}

#[test]
fn bodies_pile_up_where_the_oracle_lets_them_fall() {
    for seed in 0..3 {
        let plan = checked(&scene(TUBE), seed);
        let (ends, after) = (oracle::replay(TUBE, &plan, 0.0), scene(TUBE).after(&plan, plan.steps.len()).unwrap());
        for (name, level) in picks(&plan).into_iter().zip([0.015, 0.045, 0.075]) {
            assert!((ends[name].z - level).abs() < 1e-3, "{name} is at {}", ends[name]);
            assert!((after.pose(name).unwrap().translation.z - level).abs() < 1e-3);
        }
    }
}

#[test]
fn a_body_is_let_go_as_low_as_the_hand_can_get() {
    let wide = edited(&with_goal("(in a tube)"), "[0.5, 0.3, 0], drop", "[0.5, 0.15, 0], drop");
    for (text, heights) in [(with_goal("(in a tube)"), 0.15..0.25), (wide, 0.015..0.025)] {
        let mut plan = checked(&scene(&text), 0);
        plan.steps.last_mut().unwrap().release = None;
        assert!(heights.contains(&oracle::replay(&text, &plan, 0.0)["a"].z));
    }
}

#[test]
fn the_checker_knows_how_high_a_body_may_be_dropped_from() {
    let plan = checked(&scene(TUBE), 0);
    for (other, cause) in [("drop = 0.1", "more than its `drop`"), ("tags = []", "rests neither in a region")] {
        let fault = scene(&edited(TUBE, "drop = 0.3", other)).check(&plan).unwrap_err();
        assert!(fault.message.contains(cause), "{fault}");
    }
}

#[test]
fn what_was_dropped_is_not_picked_up_again_until_it_is_measured() {
    // The plan sets the cube down on a floor that is higher than the one that it is then run on.
    let open = edited(&with_goal("(in a tube)"), "[0.5, 0.3, 0], drop", "[0.5, 0.15, 0.015], drop");
    let plan = checked(&scene(&open), 0);
    let again = edited(&edited(&open, "0.15, 0.015], drop", "0.15, 0], drop"), "(in a tube)", "(holding a)");
    let after = scene(&again).after(&plan, plan.steps.len()).unwrap();
    assert!(Planner::new().plan(&after).unwrap_err().to_string().contains("dropped into a bin"));
    let measured = after.changed(&Changes::new().pose("a", after.pose("a").unwrap())).unwrap();
    assert_eq!(picks(&checked(&measured, 0)), ["a"]);
}

#[test]
fn a_pile_stays_below_the_rim() {
    let plan = checked(&scene(TUBE), 0);
    let shallow = scene(&edited(TUBE, "position = [0.5, 0.3, 0.1]", "position = [0.5, 0.3, -0.04]"));
    assert!(shallow.check(&plan).unwrap_err().message.contains("below its rim"));
}

#[test]
fn a_tote_is_filled_layer_by_layer() {
    let cube = |it: u8| {
        let [x, y] = [it % 5, it / 5].map(|step| 0.08 * f64::from(step));
        format!("{{ name = 'cube{it}', box = [0.03, 0.03, 0.03], position = [{}, {}, 0.015] }},", 0.3 + x, y - 0.3)
    };
    let tote = with_goal("(forall (?it - body) (in ?it tube))").replace("0.07,", "0.16,").replace("0.05,", "0.14,");
    let tote = tote.replace("[0.03, 0,", "[0.075, 0,").replace("[-0.03, 0,", "[-0.075, 0,").replace("0.05]", "0.14]");
    let tote = tote.replace("[0, 0.03,", "[0, 0.075,").replace("[0, -0.03,", "[0, -0.075,");
    let scene = scene(&format!("{}[{}]", &tote[..tote.rfind("[\n").unwrap()], String::from_iter((0..25).map(cube))));
    let plan = checked(&scene, 0);
    let after = scene.after(&plan, plan.steps.len()).unwrap();
    assert!((0..25).all(|it| after.pose(&format!("cube{it}")).unwrap().translation.z < 0.11));
}

#[test]
fn a_body_that_is_held_up_over_a_bin_is_not_in_it() {
    let clamp = "\npose = [{ name = 'clamp', position = [0.5, 0.3, 0.216], held_by = ['walls'], approach = { direction = [0, 0, -1] } }]";
    let text = edited(&with_goal("(not (in a tube))"), "[0.4, 0, 0.015]", "[0.5, 0.3, 0.216]") + clamp;
    assert_eq!(checked(&scene(&text), 0).steps, []);
    let covered = edited(&with_goal("(not (in a tube))"), "[0.4, 0, 0.015]", "[0.5, 0.3, 0.03]");
    let cover = "fixed = [{ name = 'cover', box = [0.05, 0.05, 0.002], position = [0.5, 0.3, 0.014] },";
    assert_eq!(checked(&scene(&edited(&covered, "fixed = [", cover)), 0).steps, []);
}

#[test]
fn a_body_never_falls_through_a_finger() {
    let text = edited(&with_goal("(in a tube)"), "[0.5, 0.3, 0], drop", "[0.5, 0.1, 0.2], drop");
    // The grasp is from the side, with one finger under the cube.
    let grasp = "position = [0.5, -0.25, 0.215], grasps = [{ rpy = [1.5708, 0, 1.5708] }] }";
    let stand = "{ name = 'stand', size = [0.1, 0.1], position = [0.5, -0.25, 0.2] }, { name = 'top',";
    let text = edited(&edited(&text, "position = [0.4, 0, 0.015] }", grasp), "{ name = 'top',", stand);
    let plan = checked(&scene(&text), 0);
    let deeper = scene(&edited(&text, "0.1, 0.2], drop", "0.1, 0], drop"));
    assert!(deeper.check(&plan).unwrap_err().message.contains("falls onto the robot"));
}

#[test]
fn a_lid_is_taken_off_and_what_lies_on_it_is_not_in_the_bin() {
    let text = edited(&with_goal("(in a tube)"), "movable = [", &format!("movable = [{LID}"));
    assert_eq!(picks(&checked(&scene(&text), 0)), ["lid", "a"]);

    let shut = edited(&with_goal("(not (in a tube))"), "fixed = [", &format!("fixed = [{LID}"));
    assert_eq!(checked(&scene(&edited(&shut, "[0.4, 0, 0.015]", "[0.495, 0.295, 0.225]")), 0).steps, []);
}

#[test]
fn what_has_to_leave_a_bin_is_taken_out_before_anything_is_dropped_in() {
    // The region has no walls, and room for only one cube on its floor, so nothing can be put beside `b`.
    let text = edited(&with_goal("(and (in a tube) (in b top))"), "[0.5, 0.3, 0], drop", "[0.5, 0.15, 0], drop");
    let text = edited(&text, "[0.5, -0.1, 0.015]", "[0.5, 0.15, 0.015]");
    assert_eq!(picks(&checked(&scene(&text), 0)), ["b", "a"]);
}

#[test]
fn a_bin_stands_still_and_has_a_height() {
    for (keys, cause) in [("drop = 0", "`drop` must"), ("drop = 0.3, frame = 'a'", "cannot have a `frame`")] {
        let error = Scene::parse(&edited(TUBE, "drop = 0.3", keys), ".").unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn two_arms_take_turns_at_a_bin() {
    let arms = "[{ name = 'near', builtin = 'arm', position = [0, 0, 0.002] },
        { name = 'far', builtin = 'arm', position = [1.1, 0.5, 0.002], rpy = [0, 0, 3.14] }]";
    let text = edited(&edited(TUBE, "{ builtin = 'arm' }", arms), "[0.6, -0.2, 0.015]", "[0.9, 0.9, 0.015]");
    let plan = checked(&scene(&text), 0);
    let drops = Vec::from_iter(plan.schedule.iter().filter(|it| it.step.release.is_some()));
    assert!(drops.iter().any(|it| it.step.gripper != drops[0].step.gripper));
    assert!(drops.windows(2).all(|pair| pair[1].start >= pair[0].end() - 1e-9));
}

#[test]
fn a_heap_is_taken_apart_with_no_needless_move() {
    let text = text("scenes/sorting.toml");
    for seed in 0..3 {
        let plan = checked(&scene(&text), seed);
        oracle::replay(&text, &plan, 0.0);
        assert_eq!(picks(&plan).len(), 8);
    }
}

#[test]
fn a_goal_that_any_body_meets_takes_one_from_the_outside_of_a_heap() {
    let all = "(and (forall (?part - good) (in ?part keep)) (forall (?part - bad) (in ?part scrap)))";
    let text = edited(&text("scenes/sorting.toml"), all, "(exists (?part - body) (in ?part keep))");
    for seed in 0..3 {
        assert_eq!(picks(&checked(&scene(&text), seed)).len(), 1);
    }
}
