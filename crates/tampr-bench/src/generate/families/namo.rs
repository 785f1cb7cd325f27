//! Navigation among movable obstacles. One move opens each rack, whatever was done at the others.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Build, Draft, Family, Kind, MOBILE_BASE, Rng};
use crate::generate::draft::{Shape, at, turned};
use crate::generate::furniture::any_heading;

pub(super) const FAMILY: Family = Family {
    name: "namo",
    summary: "Cross a warehouse in which a load plugs every gap in the racks.",
    counts: "loads",
    sizes: 1..=5000,
    suite: [8, 40, 200],
    kind: Kind::Tug,
    robot: MOBILE_BASE,
    lay_out,
};

// In paces. A rack is a row of bays, each one pace long.
const AISLE: f64 = 3.4;
const RACK: f64 = 0.5;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let pace = build.pace();
    let racks = (size as f64 / 2.0).sqrt().ceil() as usize;
    // A third of the bays stay empty, and so do the three at each of two gaps.
    let bays = (3 * size).div_ceil(4 * racks) + 6;
    let [length, width] = [racks as f64 * (AISLE + RACK) + AISLE, bays as f64].map(|paces| paces * pace);
    let start = at(AISLE / 3.0 * pace, rng.random_range(pace..width - pace)) * any_heading(rng);
    let mut draft = Draft::hall([length, width], start);
    draft.region("floor", [length, width], at(length / 2.0, width / 2.0), 0.0);
    draft.region("exit", [0.8 * pace; 2], at(length - pace, rng.random_range(pace..width - pace)), 0.0);
    draft.goal.push("(robot-in exit)".to_owned());

    let (mut plugs, mut shelved) = (0, Vec::new());
    for rack in 1..=racks {
        let x = (rack as f64 * (AISLE + RACK) - RACK / 2.0) * pace;
        let gaps = match size >= 2 * racks && rng.random_bool(0.4) {
            true => vec![rng.random_range(1..bays / 2), rng.random_range(bays / 2 + 1..bays - 1)],
            false => vec![rng.random_range(1..bays - 1)],
        };
        let mut from = 0;
        for (index, &to) in gaps.iter().chain([&bays]).enumerate() {
            draft.partition(format!("rack{rack}-{index}"), x, [from, to].map(|bay| bay as f64 * pace), RACK * pace);
            from = to + 1;
        }
        let middle = |bay: usize| (bay as f64 + 0.5) * pace;
        for &gap in &gaps {
            plugs += 1;
            let place = at(x, middle(gap)) * turned(rng.random_range(-0.1..0.1));
            draft.movable(format!("load{plugs}"), build.load(rng.random_range(0.6..0.72) * pace, rng), place, 0.0);
        }
        let away = (0..bays).filter(|&bay| gaps.iter().all(|gap| gap.abs_diff(bay) > 1));
        shelved.extend(
            away.flat_map(|bay| [-1.0, 1.0].map(|side| at(x + side * (RACK / 2.0 + 0.47) * pace, middle(bay)))),
        );
    }
    shelved.shuffle(rng);
    for (number, place) in (plugs + 1..=size).zip(shelved) {
        let shape = match build.load(rng.random_range(0.4..0.62) * pace, rng) {
            Shape::Box(size) if rng.random_bool(0.25) => Shape::Ell(size),
            shape => shape,
        };
        draft.movable(format!("load{number}"), shape, place * any_heading(rng), 0.0);
    }
    draft
}
