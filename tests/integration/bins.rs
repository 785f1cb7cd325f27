//! Bins, which bodies are dropped into, and the heaps that they are taken from.

use tampr::{Planner, Scene};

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
    for other in ["drop = 0.1", "tags = []"] {
        let fault = scene(&edited(TUBE, "drop = 0.3", other)).check(&plan).unwrap_err();
        assert!(fault.message.contains("rests neither in a region"), "{fault}");
    }
}

#[test]
fn what_was_dropped_is_not_picked_up_again() {
    let domain = "domain = '''(define (domain d) (:predicates (seen))
        (:action look :precondition (in a top) :effect (seen)))'''";
    let text = edited(&with_goal("(and (seen) (holding a))"), "[0.4, 0, 0.015]", "[0.3, 0.1, 0.015]") + "\n" + domain;
    let plan = checked(&scene(&text), 0);
    let binned = scene(&edited(&text, "name = 'top',", "name = 'top', drop = 0.1,"));
    assert!(binned.check(&plan).unwrap_err().message.contains("was dropped into `top`"));
}

#[test]
fn a_lid_is_taken_off_and_what_lies_on_it_is_not_in_the_bin() {
    let text = edited(&with_goal("(in a tube)"), "movable = [", &format!("movable = [{LID}"));
    assert_eq!(picks(&checked(&scene(&text), 0)), ["lid", "a"]);

    let shut = edited(&with_goal("(not (in a tube))"), "fixed = [", &format!("fixed = [{LID}"));
    assert_eq!(checked(&scene(&edited(&shut, "[0.4, 0, 0.015]", "[0.495, 0.295, 0.225]")), 0).steps, []);
}

#[test]
fn nothing_is_parked_in_a_bin() {
    let buried = edited(&with_goal("(holding a)"), "[0.5, -0.1, 0.015]", "[0.4, 0, 0.045]");
    let error = Planner::new().plan(&scene(&edited(&buried, "name = 'top',", "name = 'top', drop = 0.1,")));
    assert!(error.unwrap_err().to_string().contains("no region to put it in but bins"));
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
