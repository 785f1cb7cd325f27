//! Goals whose parts depend on each other, and places with little room to spare.

use tampr::Planner;

use crate::planning::{actions, picks, plans};
use crate::scene;
use crate::tasks::checked;

pub(crate) const ARM: &str = "robot = { builtin = 'arm' }";
/// A cup on a stalk, which fits wherever its load does.
const CUP: &str = "[robot]
    builtin = 'arm'
    gripper = { kind = 'contact', link = 'tool', approach = '+z', position = [0, 0, 0.08] }";

pub(crate) fn table_with(robot: &str, goal: &str, things: impl IntoIterator<Item = String>) -> String {
    let table = thing("fixed", "table", "box = [0.7, 1.2, 0.04]", [0.55, 0.0, -0.02]);
    format!("goal = '{goal}'\n{robot}\n{table}{}", String::from_iter(things))
}

pub(crate) fn thing(kind: &str, name: &str, entries: &str, position: [f64; 3]) -> String {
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
fn any_tower_will_do() {
    let cubes = (0..4).map(|it| {
        let start = [0.5, -0.3 + 0.15 * f64::from(it), 0.025];
        thing("movable", &format!("c{it}"), "box = [0.05, 0.05, 0.05]\nstackable = true", start)
    });
    let goal = "(exists (?a ?b ?c - body) (and (on ?a ?b) (on ?b ?c) (on ?c c0)))";
    assert_eq!(moves(&table_with(ARM, goal, cubes)), [3; 3]);
}

#[test]
fn one_move_reaches_the_overlap_of_two_regions() {
    let regions =
        [("left", 0.165), ("right", -0.165)].map(|(name, y)| thing("region", name, "size = [0.4, 0.4]", [0.5, y, 0.0]));
    let things = regions.into_iter().chain([thing("movable", "a", "box = [0.05, 0.05, 0.05]", [0.5, 0.3, 0.025])]);
    assert_eq!(moves(&table_with(ARM, "(and (in a left) (in a right))", things)), [1; 3]);
}

#[test]
fn cups_take_turns_at_a_sink_and_a_stove() {
    let domain = "domain = '(define (domain kitchen) (:predicates (clean ?c - cup) (cooked ?c - cup)) \
        (:action wash :parameters (?c - cup) :precondition (in ?c sink) :effect (clean ?c)) \
        (:action cook :parameters (?c - cup) :precondition (and (clean ?c) (in ?c stove)) :effect (cooked ?c)))'";
    let cups = (0..5).map(|it| {
        let start = [0.45, -0.24 + 0.12 * f64::from(it), 0.05];
        thing("movable", &format!("c{it}"), "cylinder = { radius = 0.025, length = 0.1 }\ntags = ['cup']", start)
    });
    let regions = [("sink", "[0.08, 0.08]", 0.4), ("stove", "[0.08, 0.08]", -0.4), ("top", "[0.5, 1.0]", 0.0)];
    let things =
        cups.chain(regions.map(|(name, size, y)| thing("region", name, &format!("size = {size}"), [0.5, y, 0.0])));
    // Each goes to the sink and the stove, and all but the last make way there.
    assert_eq!(moves(&table_with(&format!("{domain}\n{ARM}"), "(forall (?c - cup) (cooked ?c))", things)), [14; 3]);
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

#[test]
fn neighbours_at_exactly_the_clearance_fail_no_proof() {
    let cans = (0..9).map(|it| {
        let start = [0.43 + 0.07 * f64::from(it % 3), -0.17 + 0.07 * f64::from(it / 3), 0.1];
        thing("movable", &format!("c{it}"), "cylinder = { radius = 0.025, length = 0.2 }", start)
    });
    let things = cans.chain([thing("region", "tray", "size = [0.3, 0.3]", [0.5, 0.35, 0.0])]);
    for plan in plans(&table_with(&format!("clearance = 0.02\n{ARM}"), "(in c4 tray)", things)) {
        assert_eq!(plan.stats.refinements, picks(&plan).len());
    }
}

#[test]
fn sizes_that_fit_exactly_do_fit() {
    let cube = |name, y| thing("movable", name, "box = [0.05, 0.05, 0.05]", [0.5, y, 0.025]);
    let tray = thing("region", "tray", "size = [0.1, 0.1]", [0.5, 0.2, 0.0]);
    let things = [cube("a", -0.2), cube("b", -0.35), tray];
    assert_eq!(moves(&table_with(ARM, "(and (in a tray) (in b tray))", things.clone())), [2; 3]);

    let wall = thing("fixed", "wall", "box = [0.02, 0.3, 0.02]", [0.56, 0.2, 0.01]);
    let flush = thing("pose", "flush", "", [0.525, 0.2, 0.025]);
    assert_eq!(moves(&table_with(ARM, "(at a flush)", things.into_iter().chain([wall, flush]))), [1; 3]);
}

#[test]
fn a_box_is_lifted_straight_out_of_a_pocket_of_its_own_size() {
    let walls = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].into_iter().enumerate().map(|(index, [x, y])| {
        let size = if x == 0.0 { "box = [0.1, 0.02, 0.05]" } else { "box = [0.02, 0.1, 0.05]" };
        thing("fixed", &format!("wall{index}"), size, [0.5 + 0.06 * x, -0.2 + 0.06 * y, 0.025])
    });
    let load = thing("movable", "a", "box = [0.1, 0.1, 0.1]", [0.5, -0.2, 0.05]);
    let things = walls.chain([load, thing("region", "tray", "size = [0.2, 0.2]", [0.5, 0.2, 0.0])]);
    assert!(checked(&table_with(CUP, "(in a tray)", things)).iter().all(|plan| plan.stats.refinements == 1));
}

/// Cubes in a region `source`, with more regions in a row beside it.
fn cubes_and_bins(head: &str, goal: &str, tags: &[&str], bins: &[(&str, f64)]) -> String {
    let cubes = tags.iter().zip(0..).map(|(tag, it)| {
        let entries = format!("box = [0.04, 0.04, 0.04]\ntags = ['{tag}']");
        thing("movable", &format!("p{it}"), &entries, [0.35 + 0.1 * f64::from(it), -0.4, 0.02])
    });
    let bins = bins.iter().zip(0..).map(|((name, side), it)| {
        let entries = format!("size = [{side}, {side}]\ntags = ['bin']");
        thing("region", name, &entries, [0.5, -0.1 + 0.25 * f64::from(it), 0.0])
    });
    let source = thing("region", "source", "size = [0.4, 0.2]", [0.5, -0.4, 0.0]);
    table_with(&format!("{head}\n{ARM}"), goal, cubes.chain(bins).chain([source]))
}

#[test]
fn choices_that_exclude_each_other_are_made_together() {
    let bins = [("b0", 0.2), ("b1", 0.2), ("b2", 0.2)];
    let kits = "(forall (?r - bin) (exists (?a - red ?b - blue) (and (in ?a ?r) (in ?b ?r))))";
    assert_eq!(moves(&cubes_and_bins("", kits, &["red", "blue", "red", "blue"], &bins[..2])), [4; 3]);

    let apart = "(and (forall (?b - body) (not (or (holding ?b) (in ?b source)))) \
        (forall (?r - bin ?a ?b - body) (imply (and (in ?a ?r) (in ?b ?r)) (= ?a ?b))))";
    assert_eq!(moves(&cubes_and_bins("", apart, &["red"; 3], &bins)), [3; 3]);
}

#[test]
fn parts_pass_one_at_a_time_through_a_machine_with_a_lid() {
    let domain = "domain = '(define (domain shop) (:predicates (shut) (done ?b - body)) \
        (:action close :effect (shut)) (:action open :effect (not (shut))) \
        (:action run :precondition (shut) :effect (forall (?b - body) (when (in ?b machine) (done ?b)))))'";
    let goal = "(forall (?b - body) (and (done ?b) (in ?b out)))";
    let lid = thing("fixed", "lid", "box = [0.2, 0.2, 0.01]\nwhile = '(shut)'", [0.5, -0.1, 0.06]);
    let text = cubes_and_bins(domain, goal, &["part"; 4], &[("machine", 0.07), ("out", 0.3)]) + &lid;
    for plan in checked(&text) {
        assert!(picks(&plan).len() <= 10 && plan.steps.len() <= 36, "{:?}", actions(&plan));
    }
}

#[test]
fn a_neighbour_that_is_to_go_on_top_is_reached_round_and_not_parked() {
    let text = r#"
        goal = "(and (at a first) (on b a) (on c b))"
        robot = { builtin = "arm" }
        fixed = [{ name = "bench", box = [2, 2, 0.04], position = [0.2, 0, -0.02] }]
        region = [{ name = "foot", size = [0.07, 0.07], position = [0.5, 0.2, 0] }]
        pose = [{ name = "first", position = [0.5, 0.2, 0.015] }]
        movable = [
          { name = "a", cylinder = { radius = 0.03, length = 0.03 }, position = [0.42, -0.2, 0.015], stackable = true },
          { name = "b", cylinder = { radius = 0.03, length = 0.03 }, position = [0.49, -0.2, 0.015], stackable = true },
          { name = "c", cylinder = { radius = 0.03, length = 0.03 }, position = [0.56, -0.2, 0.015], stackable = true },
        ]"#;
    for seed in 0..4 {
        let plan = crate::checked(&crate::scene(text), seed);
        assert_eq!(plan.steps.iter().filter(|step| step.attach.is_some()).count(), 3, "seed {seed}");
    }
}
