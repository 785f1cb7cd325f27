//! Goals whose parts depend on each other, and places with little room to spare.

use tampr::Planner;

use crate::planning::{picks, plans};
use crate::scene;

const ARM: &str = "robot = { builtin = 'arm' }";
/// A cup on a stalk, which fits wherever its load does.
const CUP: &str = "[robot]
    builtin = 'arm'
    gripper = { kind = 'contact', link = 'tool', approach = '+z', position = [0, 0, 0.08] }";

fn table_with(robot: &str, goal: &str, things: impl IntoIterator<Item = String>) -> String {
    let table = thing("fixed", "table", "box = [0.7, 1.2, 0.04]", [0.55, 0.0, -0.02]);
    format!("goal = '{goal}'\n{robot}\n{table}{}", String::from_iter(things))
}

fn thing(kind: &str, name: &str, entries: &str, position: [f64; 3]) -> String {
    format!("[[{kind}]]\nname = '{name}'\nposition = {position:?}\n{entries}\n")
}

fn moves(text: &str) -> Vec<usize> {
    plans(text).iter().map(|plan| picks(plan).len()).collect()
}

#[test]
fn a_tower_of_poses_is_built_from_the_bottom() {
    let cubes = (0..4).flat_map(|level| {
        let (name, offset) = (format!("b{level}"), f64::from(level));
        let start = [0.5, -0.4 + 0.12 * offset, 0.025];
        let cube = thing("movable", &name, "box = [0.05, 0.05, 0.05]\nstackable = true", start);
        [cube, thing("pose", &format!("q{level}"), "", [0.5, 0.25, 0.025 + 0.05 * offset])]
    });
    let things = cubes.chain([thing("region", "site", "size = [0.2, 0.2]", [0.5, 0.25, 0.0])]);
    for implied in ["", "(on b1 b0) (on b2 b1) (in b0 site)"] {
        let goal = format!("(and (at b3 q3) (at b2 q2) (at b1 q1) (at b0 q0) {implied})");
        for plan in plans(&table_with(ARM, &goal, things.clone())) {
            assert_eq!(picks(&plan), ["b0", "b1", "b2", "b3"]);
        }
    }
    let floating = Planner::new().plan(&scene(&table_with(ARM, "(at b3 q3)", things))).unwrap_err();
    assert!(floating.reason().contains("`b3` at `q3` would rest neither"), "{floating}");
}

#[test]
fn each_slot_gets_a_part_of_its_own() {
    let at = |index: u8, y: f64, z| [0.35 + 0.1 * f64::from(index % 4), y + 0.1 * f64::from(index / 4), z];
    let slots =
        (0..8).map(|it| thing("region", &format!("k{it}"), "size = [0.04, 0.04]\ntags = ['slot']", at(it, 0.1, 0.0)));
    // The first part is in a slot already, and one is to spare.
    let start = |index| if index == 0 { at(5, 0.1, 0.015) } else { at(index, -0.35, 0.015) };
    let parts =
        (0..9).map(|it| thing("movable", &format!("p{it}"), "box = [0.03, 0.03, 0.03]\ntags = ['part']", start(it)));
    let goal = "(forall (?s - slot) (exists (?p - part) (in ?p ?s)))";
    assert_eq!(moves(&table_with(CUP, goal, slots.chain(parts))), [7; 3]);
}

#[test]
fn a_second_layer_lies_square_on_the_first() {
    let cases = (0..8).map(|it| {
        let start = [0.35 + 0.1 * f64::from(it % 4), -0.4 + 0.15 * f64::from(it / 4), 0.02];
        thing("movable", &format!("b{it}"), "box = [0.08, 0.12, 0.04]\nstackable = true\ntags = ['case']", start)
    });
    let things = cases.chain([thing("region", "pallet", "size = [0.25, 0.17]", [0.5, 0.25, 0.0])]);
    let goal = String::from_iter((0..4).map(|it| format!("(in b{it} pallet) (on b{} b{it})", it + 4)));
    assert_eq!(moves(&table_with(CUP, &format!("(and {goal})"), things.clone())), [8; 3]);
    let anywhere = "(forall (?b - case) (or (in ?b pallet) (exists (?c - case) (and (on ?b ?c) (in ?c pallet)))))";
    assert_eq!(moves(&table_with(CUP, anywhere, things)), [8; 3]);
}

#[test]
fn cans_nest_in_rows_where_a_grid_would_not_hold_them() {
    let cans = (0..11).map(|it| {
        let start = [0.35 + 0.08 * f64::from(it % 4), -0.4 + 0.08 * f64::from(it / 4), 0.02];
        thing("movable", &format!("c{it}"), "cylinder = { radius = 0.03, length = 0.04 }\ntags = ['can']", start)
    });
    let things = cans.chain([thing("region", "tray", "size = [0.25, 0.175]", [0.5, 0.25, 0.0])]);
    assert_eq!(moves(&table_with(CUP, "(forall (?c - can) (in ?c tray))", things)), [11; 3]);
}

#[test]
fn boxes_shift_along_a_tray_to_make_room() {
    let starts = [("a", [0.43, 0.2, 0.025]), ("b", [0.57, 0.2, 0.025]), ("c", [0.5, -0.2, 0.025])];
    let boxes = starts.map(|(name, start)| thing("movable", name, "box = [0.1, 0.1, 0.05]", start));
    let things = boxes.into_iter().chain([thing("region", "tray", "size = [0.33, 0.11]", [0.5, 0.2, 0.0])]);
    let moves = moves(&table_with(CUP, "(and (in a tray) (in b tray) (in c tray))", things));
    assert!(moves.iter().all(|count| (2..=4).contains(count)), "{moves:?}");
}

#[test]
fn a_part_goes_into_a_snug_pocket_at_the_first_attempt() {
    let walls = [-1.0, 1.0].map(|side| {
        thing("fixed", &format!("wall{side}"), "box = [0.002, 0.05, 0.01]", [0.5 + side * 0.017, 0.2, 0.005])
    });
    let part = thing("movable", "part", "box = [0.03, 0.04, 0.02]", [0.5, -0.2, 0.01]);
    let things = walls.into_iter().chain([part, thing("region", "pocket", "size = [0.032, 0.042]", [0.5, 0.2, 0.0])]);
    assert!(plans(&table_with(CUP, "(in part pocket)", things)).iter().all(|plan| plan.stats.refinements == 1));
}

#[test]
fn a_pen_is_taken_off_the_table() {
    let robot = "[robot]
        builtin = 'arm'
        gripper = { kind = 'parallel', link = 'tool', approach = '+z', closing = '+y', opening = 0.09, position = [0, 0, 0.003] }";
    let pen = thing(
        "movable",
        "pen",
        "cylinder = { radius = 0.008, length = 0.14 }\nrpy = [1.5707963, 0, 0.3]",
        [0.5, -0.2, 0.008],
    );
    let things = [pen, thing("region", "tray", "size = [0.2, 0.2]", [0.5, 0.2, 0.0])];
    assert_eq!(moves(&table_with(robot, "(in pen tray)", things)), [1; 3]);
}
