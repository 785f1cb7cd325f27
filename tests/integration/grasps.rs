//! Grasps of thin, low and tapered bodies.

use std::f64::consts::TAU;

use tampr::{Body, Mesh, Part, Region, Robot, Scene, ViolationKind};

use crate::{checked, edited, oracle, scene};

const SHEET: &str = r#"
    goal = "(in sheet mat)"
    robot = { urdf = "gantry.urdf", gripper = { kind = "contact", link = "cup", approach = "-z" }, start = { x = 0, y = 0, z = 0, turn = 0 } }
    fixed = [{ name = "bench", box = [0.8, 0.8, 0.04], position = [0, 0, -0.02] }]
    region = [{ name = "mat", size = [0.2, 0.2], position = [-0.15, 0, 0] }]
    movable = [{ name = "sheet", box = [0.03, 0.03, 0.002], position = [0.1, 0, 0.001] }]"#;

/// The built-in arm, whose fingertips reach 12 mm past its tool point, is to put a body in a tray.
fn errand(body: Body) -> Scene {
    let bench = Body::cuboid("bench", [2.0, 2.0, 0.04]).at([0.2, 0.0, -0.02]);
    let builder = Scene::builder(Robot::arm()).fixed(bench).region(Region::new("tray", [0.2, 0.2]).at([0.4, 0.4, 0.0]));
    builder.movable(body).goal("(in it tray)").build().unwrap()
}

/// A solid with this many sides that stands on z = 0, and has these radii at its bottom and its top.
fn frustum(sides: u8, radii: [f64; 2], height: f64) -> Body {
    let faces = (0..sides).flat_map(|side| {
        let corner = |side: u8, end: u8| {
            let (sine, cosine) = (TAU * f64::from(side % sides) / f64::from(sides)).sin_cos();
            [radii[usize::from(end)] * cosine, radii[usize::from(end)] * sine, height * f64::from(end)]
        };
        let [a, b, c, d] = [corner(side, 0), corner(side + 1, 0), corner(side + 1, 1), corner(side, 1)];
        [[a, b, c], [a, c, d], [[0.0; 3], b, a], [[0.0, 0.0, height], d, c]]
    });
    Body::mesh("it", Mesh::new(faces).unwrap()).at([0.5, 0.0, 0.0])
}

#[test]
fn a_cup_lifts_a_thin_sheet_but_not_by_its_edge() {
    let plan = checked(&scene(SHEET), 0);
    oracle::replay(SHEET, &plan, 1e-5);
    let shifted = scene(&edited(SHEET, "[0.1, 0, 0.001]", "[0.112, 0, 0.001]"));
    assert_eq!(shifted.check(&plan).unwrap_err().kind, ViolationKind::Grasp);
    checked(&scene(&edited(SHEET, "box = [0.03, 0.03, 0.002]", "cylinder = { radius = 0.05, length = 0.002 }")), 0);
}

#[test]
fn fingers_take_a_tray_by_a_thin_wall() {
    let wall = |y: f64| Part::cuboid([0.12, 0.002, 0.04]).at([0.0, y, 0.02]);
    let parts = [Part::cuboid([0.12, 0.12, 0.002]).at([0.0, 0.0, 0.001]), wall(0.059), wall(-0.059)];
    let plan = checked(&errand(Body::new("it", parts).at([0.5, 0.0, 0.0])), 0);
    assert!(plan.steps.iter().filter_map(|step| step.width).all(|width| (width - 0.002).abs() < 1e-4));
}

#[test]
fn the_fingertips_take_what_is_too_low_for_the_tool_point() {
    let flat = |height: f64| Body::cuboid("it", [0.05, 0.03, height]).at([0.5, 0.0, height / 2.0]);
    for body in [flat(0.009), flat(0.004), frustum(6, [0.014; 2], 0.011)] {
        checked(&errand(body), 0);
    }
}

#[test]
fn both_fingers_meet_a_tapered_cup_at_the_first_try() {
    for (seed, radii) in (0..4).zip([[0.024, 0.036], [0.036, 0.026]].into_iter().cycle()) {
        let plan = checked(&errand(frustum(24, radii, 0.07)), seed);
        assert_eq!(plan.stats.refinements, 1, "seed {seed}");
    }
}

#[test]
fn fingers_close_across_both_arms_of_a_pair_of_tweezers() {
    let arm =
        |side: f64| Part::cuboid([0.12, 0.009, 0.009]).at([0.0, 0.008 * side, 0.0045]).rotated([0.0, 0.0, 0.06 * side]);
    let plan = checked(&errand(Body::new("it", [arm(-1.0), arm(1.0)]).at([0.5, 0.0, 0.0])), 0);
    assert!(plan.steps.iter().filter_map(|step| step.width).all(|width| width > 0.017));
}

#[test]
fn a_part_that_is_only_just_thick_enough_does_not_spoil_a_pick() {
    let parts = [
        Part::cuboid([0.12, 0.012, 0.009]).at([0.0, 0.0, 0.0045]),
        Part::cylinder(0.02, 0.008).at([0.075, 0.0, 0.004]),
    ];
    for seed in 0..4 {
        let plan = checked(&errand(Body::new("it", parts.clone()).at([0.5, 0.0, 0.0])), seed);
        assert_eq!(plan.stats.refinements, 1, "seed {seed}");
    }
}

#[test]
fn a_finger_does_not_close_through_one_prong_to_reach_another() {
    let prong = |y: f64| Part::cuboid([0.1, 0.01, 0.03]).at([0.0, y, 0.015]);
    let fork = Body::new("it", [prong(-0.015), prong(0.015), Part::cuboid([0.01, 0.04, 0.03]).at([0.05, 0.0, 0.015])]);
    for seed in 0..4 {
        assert_eq!(checked(&errand(fork.clone().at([0.5, 0.0, 0.0])), seed).stats.restarts, 0);
    }
}
