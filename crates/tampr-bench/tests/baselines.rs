//! Each baseline solves what its paper says that it does, and no more.

use std::cell::Cell;
use std::collections::HashSet;
use std::path::Path;

use tampr::{Plan, Scene, Status};
use tampr_bench::Baseline::{self, Rsc, Stilman, Uniform};
use tampr_bench::generate::{Family, Recipe};

const NAMO: &str = include_str!("../../../scenes/namo.toml");

fn generated(family: &str, size: usize) -> Scene {
    let text = Recipe::new(Family::named(family).unwrap(), size, 0).write(Path::new(".")).unwrap().scene;
    Scene::parse(&text, ".").unwrap()
}

fn namo_with_goal(goal: &str) -> Scene {
    Scene::parse(&NAMO.replace("(and (in parcel bay) (robot-in dock))", goal), ".").unwrap()
}

/// Gives up after being asked so many times whether to, which no machine's speed affects.
fn attempt(baseline: Baseline, scene: &Scene, polls: usize) -> Option<Plan> {
    let count = Cell::new(0);
    baseline.plan(scene, 0, &|| count.replace(count.get() + 1) > polls)
}

/// The bodies that a valid plan picks up, none of them twice.
#[track_caller]
fn picks(baseline: Baseline, scene: &Scene) -> Vec<String> {
    let plan = attempt(baseline, scene, 20_000_000).unwrap();
    scene.check(&plan).unwrap();
    let picks: Vec<String> = plan.steps.into_iter().filter_map(|step| step.attach).collect();
    assert_eq!(HashSet::<&String>::from_iter(&picks).len(), picks.len(), "{picks:?}");
    picks
}

#[test]
fn one_box_in_a_doorway_takes_one_move() {
    for baseline in [Stilman, Rsc] {
        assert_eq!(picks(baseline, &namo_with_goal("(robot-in dock)")), ["crate"]);
        assert!(picks(baseline, &generated("namo", 18)).len() >= 3);
    }
}

#[test]
fn rsc_clears_the_blockers_of_blockers() {
    let shelf = picks(Rsc, &Scene::load("../../scenes/shelf.toml").unwrap());
    assert!(shelf.len() >= 3 && shelf.last().unwrap() == "red", "{shelf:?}");
    assert_eq!(picks(Rsc, &Scene::parse(NAMO, ".").unwrap()).len(), 3);
    assert_eq!(picks(Rsc, &generated("packing", 8)).len(), 8);
}

#[test]
fn rsc_takes_a_tower_apart_from_the_top() {
    let tower = include_str!("../../../scenes/tower.toml");
    let tower = tower.replace("(and (in top mat) (on middle top) (on bottom middle))", "(holding bottom)");
    assert_eq!(picks(Rsc, &Scene::parse(&tower, ".").unwrap()), ["top", "middle", "bottom"]);
}

#[test]
fn a_swap_defeats_rsc() {
    assert_eq!(attempt(Rsc, &generated("namo-swap", 2), 100_000).unwrap().status, Status::TimedOut);
}

#[test]
fn the_uniform_search_finds_out_by_trial_what_must_move() {
    for scene in [namo_with_goal("(robot-in dock)"), generated("namo-swap", 2)] {
        let plan = attempt(Uniform, &scene, 20_000_000).unwrap();
        scene.check(&plan).unwrap();
        assert!(plan.steps.iter().any(|step| step.attach.is_some()));
    }
}

#[test]
fn goals_beyond_a_baseline_are_declined() {
    assert_eq!(attempt(Stilman, &namo_with_goal("(in parcel bay)"), 0), None);
    assert_eq!(attempt(Rsc, &namo_with_goal("(not (in parcel floor))"), 0), None);
}

#[test]
fn a_baseline_that_starts_again_starts_from_the_scene() {
    let scene = generated("namo-swap", 3);
    let plans = (0..6).filter_map(|seed| {
        let count = Cell::new(0);
        Uniform.plan(&scene, seed, &|| count.replace(count.get() + 1) > 200_000)
    });
    let solved: Vec<Plan> = plans.filter(|plan| plan.status == Status::Solved).collect();
    assert!(!solved.is_empty());
    solved.iter().for_each(|plan| scene.check(plan).unwrap());
}
