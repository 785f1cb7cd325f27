//! Canned problems through the public API.

mod actions;
mod arrangements;
mod awkward;
mod bad_input;
mod bins;
mod checking;
mod containers;
mod doors;
mod execution;
mod experience;
mod failures;
mod fingers;
mod fuzz;
mod generated;
mod grasps;
mod guidance;
mod holding;
mod kernels;
mod library;
mod measured;
mod oracle;
mod own_motions;
mod planning;
mod pushing;
mod puzzles;
mod queries;
mod resuming;
mod robots;
mod scans;
mod stored;
mod support;
mod surroundings;
mod tasks;
mod teams;
mod tool_paths;
mod trajectories;
mod turning;

use std::path::{Path, PathBuf};
use std::time::Duration;

use tampr::{Plan, Planner, Scene};
use tampr_bench::generate::{Family, Recipe};

/// A path from the repository's root.
fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn text(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

fn scene(text: &str) -> Scene {
    Scene::parse(&text.replace("\"kitchen.pddl", "\"../../scenes/kitchen.pddl"), repository("tests/scenes"))
        .unwrap_or_else(|error| panic!("{error}"))
}

/// The limit only keeps a broken planner from hanging the tests.
fn solve(scene: &Scene, seed: u64) -> Plan {
    Planner::new().seed(seed).time_limit(Duration::from_secs(60)).plan(scene).unwrap_or_else(|error| panic!("{error}"))
}

fn checked(scene: &Scene, seed: u64) -> Plan {
    let plan = solve(scene, seed);
    scene.check(&Plan::from_json(&plan.to_json()).unwrap()).unwrap();
    plan
}

/// How many cases a property test tries. `TAMPR_CASES` sets that for a long run.
fn cases(usual: u64) -> u64 {
    std::env::var("TAMPR_CASES").map_or(usual, |count| count.parse().unwrap())
}

fn generated(family: &str, size: usize, seed: u64) -> String {
    Recipe::new(Family::named(family).unwrap(), size, seed).write(".".as_ref()).unwrap().scene
}

/// `text` with one passage, which must be there, replaced.
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no `{from}` to replace");
    text.replacen(from, to, 1)
}
