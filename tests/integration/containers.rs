//! Containers: what is in one goes with it, and counts towards its weight and its balance.

use tampr::Planner;

use crate::planning::picks;
use crate::{checked, edited, oracle, scene, text};

/// A tray with a handle in its middle, and an ingot at one end.
const TRAY: &str = "
    goal = '(and (on tray post) (in ingot inside))'
    robot = { builtin = 'arm', payload = 5 }
    fixed = [{ name = 'bench', box = [2, 1.8, 0.04], position = [0.5, 0, -0.02] }]
    region = [{ name = 'inside', frame = 'tray', size = [0.1, 0.08], position = [0, 0.11, 0.005] }]
    movable = [
      { name = 'tray', mass = 1, position = [0.5, -0.2, 0.005], parts = [
        { box = [0.12, 0.3, 0.01] }, { box = [0.02, 0.04, 0.08], position = [0, 0, 0.045] },
      ] },
      { name = 'ingot', box = [0.04, 0.04, 0.04], position = [0.5, -0.08, 0.03], mass = 0.01, stackable = true },
      { name = 'post', box = [0.06, 0.06, 0.1], position = [0.5, 0.35, 0.05], mass = 50, stackable = true },
    ]";

/// Why the plan for the tray is no longer valid after each of some edits.
fn fault_after(edits: &[(&str, &str)]) -> String {
    let changed = edits.iter().fold(TRAY.to_owned(), |text, (from, to)| edited(&text, from, to));
    scene(&changed).check(&checked(&scene(TRAY), 0)).unwrap_err().message
}

#[test]
fn contents_shift_the_balance() {
    assert!(fault_after(&[("mass = 0.01", "mass = 3")]).contains("`tray` would fall"));
}

#[test]
fn contents_count_towards_the_payload_though_the_container_states_no_mass() {
    let edits = [("mass = 1, ", ""), ("mass = 0.01", "mass = 6")];
    assert!(fault_after(&edits).contains("`payload`"));
    let heavy = edited(&edited(TRAY, "mass = 1, ", ""), "mass = 0.01", "mass = 6");
    let heavy = edited(&heavy, "(and (on tray post) (in ingot inside))", "(holding tray)");
    assert!(Planner::new().plan(&scene(&heavy)).unwrap_err().to_string().contains("too heavy"));
}

#[test]
fn a_plank_that_reaches_outside_is_not_carried_off() {
    let plank = "{ name = 'plank', box = [0.03, 0.24, 0.01], position = [0.5, 0.02, 0.055] },";
    let pier = "{ name = 'pier', box = [0.04, 0.04, 0.05], position = [0.5, 0.12, 0.025] },";
    let with_plank = format!("movable = [{plank}");
    for list in ["movable = [", "fixed = ["] {
        let fault = fault_after(&[("movable = [", &with_plank), (list, &format!("{list}{pier}"))]);
        assert!(fault.contains("`plank`"), "{fault}");
    }
}

#[test]
fn a_container_is_never_poured() {
    let text = edited(TRAY, "(and (on tray post) (in ingot inside))", "(held-at tray high)");
    let text = edited(&text, "mass = 1,", "upright = true,")
        + "\npose = [{ name = 'high', position = [0.5, 0.1, 0.35], rpy = [1.2, 0, 0] }]";
    assert!(Planner::new().plan(&scene(&text)).is_err());
    checked(&scene(&edited(&text, "rpy = [1.2, 0, 0]", "rpy = [0, 0, 0]")), 0);
}

#[test]
fn a_tote_is_carried_level_with_what_is_in_it() {
    let text = text("tests/scenes/tote.toml");
    let plan = checked(&scene(&text), 0);
    let ends = oracle::end_poses(0.005, &text, &plan, 5e-4);
    let inside = (ends["tote"].inverse() * ends["apple"]).translation;
    assert!(
        (inside - parry3d_f64::math::Vector::new(0.05, 0.02, 0.055)).length() < 1e-6
            && ends["tote"].translation.y < -0.3
    );
    assert!(!picks(&plan).contains(&"apple"));

    // What is in the tote is checked too.
    let roof = format!(
        "fixed = [{{ name = 'roof', box = [0.01, 0.01, 0.01], position = {:?} }}, ",
        ends["apple"].translation.to_array()
    );
    assert!(scene(&edited(&text, "fixed = [", &roof)).check(&plan).unwrap_err().message.contains("hits `roof`"));
}
