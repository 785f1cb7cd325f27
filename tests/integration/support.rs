//! What holds a body up, and what would topple.

use tampr::{Plan, Status, Step, ViolationKind};

use crate::{edited, oracle, scene, solve};

/// With its joints at `[x, y, z, turn]`, the gantry's cup is at `(x + 0.06, y, 0.26 - z)`. The bench ends at x = 0.4.
const SCENE: &str = r#"
    goal = "(and)"
    robot = { urdf = "gantry.urdf", gripper = { kind = "contact", link = "cup", approach = "-z" }, start = { x = 0, y = 0, z = 0, turn = 0 } }
    fixed = [{ name = "bench", box = [0.8, 0.8, 0.04], position = [0, 0, -0.02] }]
    region = [{ name = "mat", size = [1.1, 0.8], position = [0, 0, 0] }]
    movable = [
      { name = "cube", box = [0.04, 0.04, 0.04], position = [0.06, 0, 0.02] },
      { name = "post", box = [0.04, 0.04, 0.04], position = [-0.2, 0, 0.02], stackable = true },
      { name = "plank", box = [0.3, 0.04, 0.02], position = [-0.2, 0, 0.05], stackable = true, mass = 0.1 },
    ]"#;

/// Takes a body by its top at `from`, and lets go of it with its top at `to`. Each is an x and a height.
fn verdict(text: &str, body: &str, from: [f64; 2], to: [f64; 2]) -> Result<(), String> {
    let (above, at) =
        (|x: f64| vec![x - 0.06, 0.0, 0.0, 0.0], |[x, top]: [f64; 2]| vec![x - 0.06, 0.0, 0.259 - top, 0.0]);
    let (mut pick, mut place) = (Step::default(), Step::default());
    (pick.path, pick.attach) = (vec![above(0.06), above(from[0]), at(from)], Some(body.to_owned()));
    (place.path, place.release) = (vec![at(from), above(from[0]), above(to[0]), at(to)], Some(body.to_owned()));
    let scene = scene(text);
    scene.check(&Plan::new(scene.joints(), vec![pick, place])).map_err(|violation| {
        assert_eq!(violation.kind, ViolationKind::Support, "{violation}");
        violation.message
    })
}

fn cube_to(text: &str, x: f64, top: f64) -> Result<(), String> {
    verdict(text, "cube", [0.06, 0.04], [x, top + 0.001])
}

#[test]
fn a_body_may_overhang_an_edge_only_while_its_centre_of_mass_does_not() {
    assert_eq!(cube_to(SCENE, 0.39, 0.04), Ok(()));
    assert!(cube_to(SCENE, 0.41, 0.04).unwrap_err().contains("would fall"));
    assert!(cube_to(SCENE, 0.5, 0.04).unwrap_err().contains("nothing under it"));
    let weighted = edited(SCENE, r#"name = "cube","#, r#"name = "cube", centre_of_mass = [0.015, 0, 0],"#);
    assert!(cube_to(&weighted, 0.39, 0.04).unwrap_err().contains("would fall"));
}

#[test]
fn a_region_with_nothing_at_all_under_it_stands_for_a_surface() {
    let floating = edited(SCENE, "position = [0, 0, -0.02]", "position = [0, 0, -0.5]");
    assert_eq!(cube_to(&floating, 0.5, 0.04), Ok(()));
}

#[test]
fn a_load_topples_a_plank_by_its_mass_and_its_lever() {
    let weighing = |mass: f64| edited(SCENE, r#"name = "cube","#, &format!(r#"name = "cube", mass = {mass},"#));
    // At 0.1 m from the post's middle, a mass over 0.025 kg takes the common centre past the post's edge.
    assert_eq!(cube_to(&weighing(0.02), -0.1, 0.1), Ok(()));
    assert!(cube_to(&weighing(0.03), -0.1, 0.1).unwrap_err().contains("topple `plank`"));
    assert_eq!(cube_to(&weighing(5.0), -0.19, 0.1), Ok(()));
}

#[test]
fn a_body_that_hovers_as_measured_ones_do_rests_on_what_is_under_it() {
    let hovering = edited(SCENE, "[0.06, 0, 0.02]", "[-0.2, 0, 0.083]");
    let fault = verdict(&hovering, "plank", [-0.1, 0.06], [0.2, 0.021]).unwrap_err();
    assert!(fault.contains("`cube` rests on it"), "{fault}");
}

#[test]
fn a_body_may_rock_as_it_comes_to_rest_but_not_fall_over() {
    // An arm of 0.2 m sticks out from the top of a foot. The taller the foot, the further the arm has to fall.
    let with_foot = |height: f64| {
        let (foot, arm) = (height / 2.0, height + 0.01);
        let parts = format!(
            "parts = [{{ box = [0.03, 0.03, {height}], position = [0, 0, {foot}] }}, \
             {{ box = [0.2, 0.04, 0.02], position = [0.08, 0, {arm}] }}], position = [0.06, 0, 0]"
        );
        let text = edited(SCENE, "box = [0.04, 0.04, 0.04], position = [0.06, 0, 0.02]", &parts);
        verdict(&text, "cube", [0.08, height + 0.02], [0.15, height + 0.021])
    };
    assert_eq!(with_foot(0.015), Ok(()));
    assert!(with_foot(0.08).unwrap_err().contains("would tip over"));
}

#[test]
fn each_cube_of_a_tower_settles_onto_the_last() {
    let cube = |it: usize| {
        let position = [0.35 + 0.12 * (it % 3) as f64, -0.3 + 0.14 * (it / 3) as f64, 0.02];
        format!(r#"{{ name = "c{it}", box = [0.04, 0.04, 0.04], position = {position:?}, stackable = true }},"#)
    };
    let text = format!(
        r#"goal = "(and {})"
        robot = {{ builtin = "arm" }}
        fixed = [{{ name = "bench", box = [2.0, 2.0, 0.04], position = [0.2, 0, -0.02] }}]
        movable = [{}]"#,
        (0..8).map(|it| format!("(on c{it} c{})", it + 1)).collect::<String>(),
        (0..9).map(cube).collect::<String>(),
    );
    let plan = solve(&scene(&text), 0);
    assert_eq!(scene(&text).check(&plan), Ok(()));
    let height = oracle::replay_every(0.01, &text, &plan, 1e-5)["c0"].z;
    assert!((height - 0.34).abs() < 1e-4, "{height}");
}

#[test]
fn the_planner_keeps_to_the_part_of_a_region_that_has_something_under_it() {
    let text = edited(SCENE, "(and)", "(in cube ledge)");
    let text =
        edited(&text, "region = [", r#"region = [{ name = "ledge", size = [0.2, 0.2], position = [0.46, 0, 0] }, "#);
    for seed in 0..6 {
        let plan = solve(&scene(&text), seed);
        assert!(oracle::replay_every(0.01, &text, &plan, 0.0)["cube"].x < 0.4, "seed {seed}");
    }
}

#[test]
fn a_goal_that_a_support_can_be_slid_in_for_is_not_called_impossible() {
    let text = r#"
        goal = "(on beam post)"
        robot = { builtin = "arm" }
        fixed = [
          { name = "bench", box = [2.0, 2.0, 0.04], position = [0.2, 0, -0.02] },
          { name = "left", box = [0.1, 0.03, 0.152], position = [0.55, 0.25, 0.076] },
          { name = "right", box = [0.1, 0.03, 0.152], position = [0.55, -0.25, 0.076] },
        ]
        region = [{ name = "mat", size = [0.3, 0.4], position = [0.55, 0, 0] }]
        movable = [
          { name = "beam", box = [0.1, 0.6, 0.1], position = [0.55, 0, 0.202] },
          { name = "post", box = [0.04, 0.04, 0.15], position = [0.3, 0.4, 0.075], stackable = true },
        ]"#;
    let status = |text: &str| {
        let mut planner = tampr::Planner::new().time_limit(std::time::Duration::from_millis(200));
        planner.plan(&scene(text)).map_or_else(|failure| failure.status(), |plan| plan.status)
    };
    assert_ne!(status(text), Status::Impossible);
    let too_tall = edited(text, "0.04, 0.15], position = [0.3, 0.4, 0.075]", "0.04, 0.2], position = [0.3, 0.4, 0.1]");
    assert_eq!(status(&too_tall), Status::Impossible);
}
