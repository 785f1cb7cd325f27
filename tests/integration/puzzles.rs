//! Scarce room, dense packings and long plans: problems that are solvable by construction.

use std::time::Duration;

use tampr::{CauseKind, Plan, Planner, Status};

use crate::arrangements::{ARM, table_with, thing};
use crate::planning::picks;
use crate::{generated, scene, solve};

fn checked(text: &str, seed: u64) -> Plan {
    let scene = scene(text);
    let plan = solve(&scene, seed);
    scene.check(&plan).unwrap();
    plan
}

fn cube(name: &str, position: [f64; 3]) -> String {
    thing("movable", name, "box = [0.04, 0.04, 0.04]", position)
}

/// Where the tool is at each release, seen from above.
fn releases(text: &str, plan: &Plan) -> Vec<[f64; 2]> {
    let scene = scene(text);
    let ends = plan.steps.iter().filter(|step| step.release.is_some()).map(|step| step.path.last().unwrap());
    ends.map(|end| scene.robot().link_pose("tool", end).unwrap().translation).map(|at| [at.x, at.y]).collect()
}

#[test]
fn solves_the_largest_puzzles_without_going_back() {
    for (family, size) in [("tiles", 24), ("pads", 12), ("lanes", 6), ("jigsaw", 5), ("cabinets", 4)] {
        for seed in 0..3 {
            let plan = checked(&generated(family, size, 700 + seed), seed);
            assert_eq!(plan.stats.restarts, 0, "{family}, seed {seed}");
        }
    }
}

/// Each tile that is not in its slot moves once, and each cycle that the spare slot is not in takes one more move.
#[test]
fn tiles_take_the_fewest_moves_that_there_are() {
    for seed in 0..6 {
        let text = generated("tiles", 8, seed);
        let table: toml::Table = text.parse().unwrap();
        let places = |key: &str| -> Vec<Vec<toml::Value>> {
            table[key].as_array().unwrap().iter().map(|it| it["position"].as_array().unwrap()[..2].to_vec()).collect()
        };
        let slots = places("region");
        let mut from: Vec<usize> =
            places("movable").iter().map(|place| slots.iter().position(|slot| slot == place).unwrap()).collect();
        let misplaced = (0..8).filter(|&tile| from[tile] != tile).count();
        from.push((0..9).find(|slot| !from.contains(slot)).unwrap());
        let cycle = |first: usize| std::iter::successors(Some(from[first]), |&at| Some(from[at])).take(9).max();
        let cycles = (0..8).filter(|&tile| from[tile] != tile && cycle(tile) == Some(tile)).count();
        assert_eq!(picks(&checked(&text, seed)).len(), misplaced + cycles, "seed {seed}");
    }
}

#[test]
fn pieces_that_only_fit_when_they_touch_are_moved_apart() {
    assert_eq!(picks(&checked(&generated("jigsaw", 3, 102), 0)).len(), 3);
}

#[test]
fn like_bodies_stand_in_rows() {
    let cubes = (0..6)
        .map(|it| cube(&format!("c{it}"), [0.35 + 0.12 * f64::from(it % 3), -0.15 - 0.13 * f64::from(it / 3), 0.02]));
    for size in [0.126, 0.3] {
        let tray = thing("region", "tray", &format!("size = [{size}, {size}]"), [0.5, 0.25, 0.0]);
        let text = table_with(ARM, "(forall (?c - body) (in ?c tray))", cubes.clone().chain([tray]));
        let ends = releases(&text, &checked(&text, 0));
        // The tool may hold a cube off its middle, by less than half its width.
        let lines = [0, 1].map(|axis| {
            let mut values = Vec::from_iter(ends.iter().map(|end| end[axis]));
            values.sort_by(f64::total_cmp);
            values.chunk_by(|a, b| b - a < 0.02).count()
        });
        assert_eq!((ends.len(), lines[0] * lines[1]), (6, 6), "{ends:?}");
    }
}

#[test]
fn two_cubes_overhang_a_block_that_has_room_for_one() {
    let block = thing("movable", "block", "box = [0.06, 0.06, 0.04]\nstackable = true", [0.5, 0.0, 0.02]);
    let things = [block, cube("a", [0.4, 0.3, 0.02]), cube("b", [0.4, -0.3, 0.02])];
    assert_eq!(picks(&checked(&table_with(ARM, "(and (on a block) (on b block))", things), 0)).len(), 2);
}

#[test]
fn a_lid_and_a_part_share_one_spot() {
    let things = [
        thing("region", "spot", "size = [0.11, 0.06]", [0.5, 0.25, 0.0]),
        thing("movable", "bin", "box = [0.06, 0.06, 0.03]\nstackable = true", [0.5, 0.0, 0.015]),
        thing("movable", "part", "box = [0.045, 0.045, 0.03]\nstackable = true", [0.5, 0.0, 0.045]),
        thing("movable", "lid", "box = [0.055, 0.055, 0.02]", [0.5, 0.0, 0.07]),
    ];
    let text = table_with(ARM, "(and (in part spot) (on lid bin))", things);
    (0..3).for_each(|seed| assert_eq!(picks(&checked(&text, seed)), ["lid", "part", "lid"]));
}

#[test]
fn a_differential_drive_takes_a_long_load_round_a_corner() {
    let text = r#"goal = "(in beam bay)"
        robot = { builtin = "mobile-base", base = { x = [0, 6], y = [0, 6], drive = "differential" }, start = { base_x = 0.6, base_y = 0.55, base_yaw = 0 } }
        fixed = [
            { name = "south", box = [6.2, 0.1, 1], position = [3, -0.05, 0.5] },
            { name = "east", box = [0.1, 6.2, 1], position = [6.05, 3, 0.5] },
            { name = "core", box = [4.7, 4.7, 1], position = [2.35, 3.65, 0.5] },
        ]
        region = [{ name = "bay", size = [1.3, 2.2], position = [5.35, 4.8, 0] }]
        movable = [{ name = "beam", box = [1.2, 0.25, 0.4], position = [2.2, 0.55, 0.2] }]"#;
    (0..3).for_each(|seed| assert_eq!(checked(text, seed).stats.restarts, 0));
}

#[test]
fn the_work_for_a_move_does_not_grow_with_the_plan() {
    for family in ["box-moving", "namo-swap", "stocking"] {
        let plan = checked(&generated(family, 60, 1), 0);
        assert!(plan.stats.refinements <= 3 * picks(&plan).len(), "{family}: {:?}", plan.stats);
    }
}

#[test]
fn one_seed_gives_one_plan_on_any_number_of_threads() {
    for (family, size) in [("pads", 8), ("stocking", 30), ("cabinets", 2)] {
        let scene = scene(&generated(family, size, 5));
        let plan =
            |threads| Planner::new().time_limit(Duration::from_secs(60)).threads(threads).plan(&scene).unwrap().steps;
        assert!(plan(1) == plan(2) && plan(1) == plan(5), "{family}");
    }
}

#[test]
fn a_body_that_only_has_to_leave_is_put_down_again() {
    let regions =
        [("here", -0.2), ("there", 0.2)].map(|(name, y)| thing("region", name, "size = [0.2, 0.2]", [0.5, y, 0.0]));
    let text = table_with(ARM, "(not (in a here))", regions.into_iter().chain([cube("a", [0.5, -0.2, 0.02])]));
    assert_eq!(
        Vec::from_iter(checked(&text, 0).steps.iter().map(|step| &step.action)),
        ["(pick a)", "(place a there)"]
    );
}

#[test]
fn a_search_that_is_stopped_says_what_it_was_stuck_on() {
    let slots =
        [("sa", -0.1), ("sb", 0.1)].map(|(name, y)| thing("region", name, "size = [0.05, 0.05]", [0.5, y, 0.0]));
    let things = slots.into_iter().chain([cube("a", [0.5, -0.1, 0.02]), cube("b", [0.5, 0.1, 0.02])]);
    let scene = scene(&table_with(ARM, "(and (in a sb) (in b sa))", things));
    let stop = tampr::Cancellation::new();
    let watch = |progress: &tampr::Progress| {
        if progress.restarts > 0 {
            stop.cancel()
        }
    };
    let failure = Planner::new()
        .time_limit(Duration::from_secs(60))
        .cancellation(&stop)
        .on_progress(watch)
        .plan(&scene)
        .unwrap_err();
    let report = failure.report();
    assert_eq!((report.status, report.partial.len()), (Status::Cancelled, 0));
    let kinds = Vec::from_iter(report.causes.iter().map(|cause| cause.kind));
    assert!(kinds.contains(&CauseKind::Obstructed), "{:?}", report.causes);
    assert!(report.reason.as_ref().unwrap().contains("which waited for"), "{:?}", report.reason);

    let at_once = Planner::new().time_limit(Duration::ZERO).plan(&scene).unwrap_err();
    assert!(at_once.report().reason.as_ref().unwrap().contains("(in a sb)"), "{at_once}");
}
