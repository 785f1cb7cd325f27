use tampr::Plan;

use crate::{edited, oracle, scene, solve, text};

/// Plans a scene with several seeds. Each plan must satisfy both the checker and the oracle.
pub fn plans(text: &str) -> Vec<Plan> {
    plans_with_skin(text, 0.0)
}

fn plans_with_skin(text: &str, skin: f64) -> Vec<Plan> {
    let scene = scene(text);
    let plan = |seed| {
        let plan = solve(&scene, seed);
        scene.check(&plan).unwrap_or_else(|violation| panic!("seed {seed}: {violation}"));
        oracle::replay(text, &plan, skin);
        plan
    };
    (0..3).map(plan).collect()
}

pub fn picks(plan: &Plan) -> Vec<&str> {
    plan.steps.iter().filter_map(|step| step.attach.as_deref()).collect()
}

pub fn actions(plan: &Plan) -> Vec<&str> {
    plan.steps.iter().map(|step| step.action.as_str()).collect()
}

pub fn with_goal(path: &str, goal: &str) -> String {
    let text = text(path);
    edited(&text, text.lines().find(|line| line.starts_with("goal")).unwrap(), &format!("goal = \"{goal}\""))
}

#[test]
fn clears_the_cans_in_front_first() {
    let text = text("scenes/shelf.toml");
    for plan in plans(&text) {
        assert!(picks(&plan).contains(&"corn"));
        assert_eq!(actions(&plan).last(), Some(&"(place red tray)"));
        let red = oracle::replay(&text, &plan, 0.0)["red"];
        assert!((red.x - 0.1).abs() < 0.053 && (red.y + 0.6).abs() < 0.053 && (red.z - 0.07).abs() < 0.001, "{red}");
    }
}

#[test]
fn rebuilds_a_tower_in_the_fewest_moves() {
    for plan in plans(&text("scenes/tower.toml")) {
        assert_eq!(picks(&plan), ["top", "middle", "bottom", "top", "middle", "bottom"]);
    }
}

#[test]
fn meets_a_goal_with_or_and_not() {
    for plan in plans(&text("scenes/table.toml")) {
        let mut picks = picks(&plan);
        picks.sort_unstable();
        assert_eq!(picks, ["ball", "bracket", "carton"]);
    }
}

#[test]
fn moves_only_the_crates_that_matter() {
    for plan in plans(&text("scenes/namo.toml")) {
        assert!(picks(&plan).contains(&"crate") && !picks(&plan).contains(&"spare-crate"));
        assert_eq!(actions(&plan).last(), Some(&"(enter dock)"));
    }
}

#[test]
fn plans_base_and_arm_together() {
    for plan in plans(&text("scenes/pantry.toml")) {
        assert_eq!(actions(&plan).last(), Some(&"(place cup table-top)"));
    }
}

#[test]
fn swaps_by_way_of_a_spare_place() {
    for plan in plans(&text("tests/scenes/swap.toml")) {
        assert_eq!(picks(&plan).len(), 3);
    }
}

#[test]
fn packs_a_tray_with_a_robot_of_four_joints_and_a_concave_mesh() {
    for plan in plans(&text("tests/scenes/gantry.toml")) {
        assert_eq!(picks(&plan).len(), 4);
    }
}

#[test]
fn never_jumps_a_thin_sheet() {
    assert!(plans(&text("tests/scenes/sheet.toml")).iter().all(|plan| picks(plan) == ["block"]));
}

#[test]
fn never_clips_a_door_frame_with_a_beam() {
    assert!(plans(&text("tests/scenes/beam.toml")).iter().all(|plan| picks(plan) == ["beam"]));
}

#[test]
fn a_goal_that_holds_needs_no_steps() {
    for goal in ["(in a first)", "(and)", "(not (holding a))", "(or (in a second) (in b second))"] {
        assert_eq!(plans(&with_goal("tests/scenes/swap.toml", goal))[0].steps, []);
    }
}

#[test]
fn holds_a_body_last() {
    for plan in plans(&with_goal("tests/scenes/swap.toml", "(and (holding a) (in b spare))")) {
        assert_eq!(actions(&plan), ["(pick b)", "(place b spare)", "(pick a)"]);
    }
}

#[test]
fn takes_the_branch_of_an_or_that_is_possible() {
    let text = with_goal("tests/scenes/swap.toml", "(or (in a far) (and (in a spare) (in b spare)))");
    let text = edited(&text, "region = [", "region = [{ name = \"far\", size = [1, 1], position = [5, 0, 0] },");
    assert!(plans(&text).iter().all(|plan| picks(plan).len() == 2));
}

#[test]
fn drives_with_a_load_and_out_of_a_region() {
    for plan in plans(&with_goal("scenes/namo.toml", "(and (holding spare-crate) (robot-in dock))")) {
        assert_eq!(actions(&plan)[plan.steps.len() - 2..], ["(pick spare-crate)", "(enter dock)"]);
    }
    let text =
        edited(&with_goal("scenes/namo.toml", "(not (robot-in dock))"), "2.5, base_y = 2.0", "7.3, base_y = 0.7");
    assert!(plans(&text).iter().all(|plan| actions(plan) == ["(leave dock)"]));
}

#[test]
fn lifts_a_body_that_starts_slightly_sunk() {
    let text = edited(&text("tests/scenes/sheet.toml"), "[0.5, 0.16, 0.02]", "[0.5, 0.16, 0.0192]");
    assert!(plans_with_skin(&text, 5e-4).iter().all(|plan| picks(plan) == ["block"]));
}

#[test]
fn slides_a_load_over_a_solid_floor() {
    let floor = "fixed = [{ name = \"slab\", box = [20, 20, 0.2], position = [4, 2, -0.1] },";
    assert!(
        plans(&edited(&text("tests/scenes/beam.toml"), "fixed = [", floor)).iter().all(|plan| picks(plan) == ["beam"])
    );
}

#[test]
fn goes_round_a_body_that_cannot_be_moved() {
    let text = r#"
        goal = "(robot-in dock)"
        robot = { builtin = "mobile-base", base = { x = [0, 8], y = [0, 6] }, start = { base_x = 1, base_y = 1 } }
        fixed = [{ name = "wall", box = [0.1, 3, 1], position = [4, 3, 0.5] }]
        region = [{ name = "floor", size = [8, 6], position = [4, 3, 0] }, { name = "dock", size = [1, 1], position = [7, 1, 0] }]
        movable = [
          { name = "too-low", box = [0.3, 1.6, 0.1], position = [4, 0.65, 0.05] },
          { name = "crate", box = [0.5, 1.4, 0.5], position = [4, 5.3, 0.25] },
        ]"#;
    assert!(plans(text).iter().all(|plan| picks(plan) == ["crate"]));
}

#[test]
fn plans_in_map_coordinates() {
    let text = r#"
        goal = "(in crate bay)"
        robot = { builtin = "mobile-base", start = { base_x = 500000, base_y = 4000000 } }
        fixed = [{ name = "post", cylinder = { radius = 0.2, length = 1 }, position = [500002, 4000000, 0.5] }]
        region = [{ name = "bay", size = [0.6, 0.6], position = [500004, 4000000, 0] }]
        movable = [{ name = "crate", box = [0.5, 0.5, 0.5], position = [500001, 4000000, 0.25] }]"#;
    assert!(plans(text).iter().all(|plan| plan.steps[0].path[0][..2] == [500_000.0, 4_000_000.0]));
}
