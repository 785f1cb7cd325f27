//! Random problems of any size for the Blocks and Gripper domains.

use std::path::{Path, PathBuf};

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::SliceRandom;
use tampr::pddl::{Domain, Error, Problem};

/// The objects, the start and the goal of a random problem of some size.
pub(crate) type Generator = fn(usize, &mut Rng) -> [String; 3];

pub(crate) fn blocks(size: usize, rng: &mut Rng) -> [String; 3] {
    let mut towers = || {
        let mut order: Vec<usize> = (0..size).collect();
        order.shuffle(rng);
        let towers = order.chunk_by(|_, _| true).flat_map(|all| all.chunks(rng.random_range(3..=5)));
        towers.map(<[usize]>::to_vec).collect::<Vec<_>>()
    };
    let stacked =
        |tower: &Vec<usize>| tower.windows(2).map(|it| format!("(on b{} b{})", it[1], it[0])).collect::<String>();
    let whole = |it: &Vec<usize>| format!("(on-table b{}){}(clear b{})", it[0], stacked(it), it[it.len() - 1]);
    let start = towers().iter().map(whole).collect::<String>() + "(hand-empty)";
    [names("b", size, "block"), start, towers().iter().map(stacked).collect()]
}

pub(crate) fn gripper(size: usize, rng: &mut Rng) -> [String; 3] {
    let rooms = size.div_ceil(2).max(3);
    let mut places =
        || (0..size).map(|ball| format!("(at b{ball} r{})", rng.random_range(0..rooms))).collect::<String>();
    let objects = names("b", size, "ball") + &names("r", rooms, "room") + &names("h", 2, "hand");
    [objects, places() + "(robot-at r0)(free h0)(free h1)", places()]
}

fn names(prefix: &str, count: usize, kind: &str) -> String {
    (0..count).map(|number| format!("{prefix}{number} - {kind} ")).collect()
}

pub(crate) fn folder(domain: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/tampr-operators/domains").join(domain)
}

pub(crate) fn problem(domain: &Domain, [objects, start, goal]: [String; 3]) -> Result<Problem, Error> {
    Problem::parse(domain, &format!("(define (problem p) (:objects {objects}) (:init {start}) (:goal (and {goal})))"))
}
