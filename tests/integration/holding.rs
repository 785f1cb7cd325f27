//! What holds a body besides a surface, and what a held body can do: fixtures, piers and tools.

use tampr::{Plan, Planner, Scene};
use tampr_robot::math::Vector;

use crate::arrangements::{ARM, table_with, thing};
use crate::planning::{actions, picks};
use crate::{checked, edited, generated, oracle, scene, text};

#[test]
fn a_blank_enters_a_chuck_only_along_its_axis() {
    let text = generated("tending", 1, 2);
    let plan = checked(&scene(&text), 0);
    oracle::replay_every(0.005, &text, &plan, 5e-4);
    let fault = |from: &str, to: &str| scene(&edited(&text, from, to)).check(&plan).unwrap_err().message;
    assert!(fault("held_by = [\"chuck\"]", "").contains("hits `chuck`"));
    assert!(fault("held_by = [\"chuck\"]", "held_by = [\"bench\"]").contains("hits `chuck`"));
    assert!(fault("direction = [0.0, 0.0, -1.0]", "direction = [0.0, 0.3, -1.0]").contains("hits `chuck`"));

    for (from, to, cause) in
        [("[\"chuck\"]", "[\"chuk\"]", "`chuck`"), ("direction = [0.0, 0.0, -1.0]", "", "needs an `approach`")]
    {
        let error = Scene::parse(&edited(&text, from, to), ".").unwrap_err();
        assert!(error.to_string().contains(cause) && error.line().is_some(), "{error}");
    }
}

#[test]
fn a_fixture_must_be_there_to_hold_a_body() {
    let peg = thing("movable", "peg", "cylinder = { radius = 0.02, length = 0.1 }", [0.4, -0.3, 0.05]);
    let with = |socket: &str, height: f64| {
        let socket = thing("fixed", "socket", &format!("box = [0.1, 0.1, 0.1]\n{socket}"), [0.5, 0.2, 0.05]);
        let seat = "held_by = ['socket']\napproach = { direction = [0, 0, -1] }";
        let things = [peg.clone(), socket, thing("pose", "seat", seat, [0.5, 0.2, height])];
        "domain = '(define (domain d) (:predicates (there)))'\n".to_owned() + &table_with(ARM, "(at peg seat)", things)
    };
    checked(&scene(&with("", 0.13)), 0);
    assert!(Planner::new().plan(&scene(&with("", 0.17))).unwrap_err().to_string().contains("10 mm from `socket`"));
    assert!(Scene::parse(&with("while = '(there)'", 0.13), ".").unwrap_err().to_string().contains("not always there"));
}

#[test]
fn a_machine_is_shut_for_each_cut_and_no_blank_moves_more_than_twice() {
    let plan = checked(&scene(&text("scenes/tending.toml")), 0);
    let steps = actions(&plan);
    let cuts = Vec::from_iter(steps.windows(2).filter(|pair| pair[1].starts_with("(cut")).map(|pair| pair[0]));
    assert_eq!(cuts, ["(operate door 0)"; 2]);
    assert_eq!(picks(&plan).iter().filter(|body| body.starts_with("blank")).count(), 4);
}

#[test]
fn a_beam_lies_across_two_piers_and_neither_holds_it_alone() {
    let text = text("tests/scenes/piers.toml");
    let plan = checked(&scene(&text), 0);
    let ends = oracle::replay_every(0.005, &text, &plan, 5e-4);
    assert!(
        (ends["beam"] - (ends["left"] + ends["right"]) / 2.0).truncate().length() < 0.03
            && (ends["beam"].z - 0.07).abs() < 1e-4
    );
    let unfit = edited(&text, "[0.6, -0.1, 0.03], stackable = true", "[0.6, -0.1, 0.03]");
    assert!(scene(&unfit).check(&plan).unwrap_err().message.contains("`beam` rests neither"));
}

#[test]
fn a_stick_presses_a_button_beyond_the_grippers_reach() {
    let text = text("scenes/stick.toml");
    let plan = checked(&scene(&text), 0);
    oracle::replay_every(0.005, &text, &plan, 5e-4);
    assert_eq!(picks(&plan), ["stick"]);
    let lowered = edited(&text, "[1.12, 0.0, 0.01]", "[1.12, 0.0, 0.006]");
    assert!(scene(&lowered).check(&plan).unwrap_err().message.contains("(touches stick far)"));
}

#[test]
fn a_cup_leans_only_where_it_is_poured() {
    let text = text("tests/scenes/pour.toml");
    let (scene, plan) = (scene(&text), checked(&scene(&text), 0));
    let first = plan.steps.iter().position(|step| step.attach.as_deref() == Some("cup")).unwrap();
    let tool = |config: &[f64]| scene.robot().link_pose("tool", config).unwrap();
    let grasp = tool(plan.steps[first].path.last().unwrap()).inv_mul(&Vector::new(0.65, -0.2, 0.06).into());
    let count = plan.steps[first..].iter().position(|step| step.release.is_some()).unwrap();
    let poses = plan.steps[first + 1..=first + count]
        .iter()
        .flat_map(|step| &step.trajectory.points)
        .map(|it| tool(&it.positions) * grasp);
    let leaning = Vec::from_iter(poses.filter(|pose| (pose * Vector::z()).z < 10.1f64.to_radians().cos()));
    assert!(leaning.iter().any(|pose| (pose * Vector::z()).z < 0.0));
    assert!(leaning.iter().all(|pose| (pose.translation.vector - Vector::new(0.6, 0.28, 0.2)).norm() < 0.15));

    let unasked = edited(&text, "(held-at cup over-bowl)", "(holding cup)");
    let fault = crate::scene(&unasked).check(&Plan::new(plan.joints.clone(), plan.steps.clone())).unwrap_err();
    assert!(fault.message.contains("not upright"), "{fault}");
}
