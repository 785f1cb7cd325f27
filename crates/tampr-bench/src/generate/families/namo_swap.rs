//! Never monotone: one load of each cycle must move twice.

use rand::RngExt;

use super::{Build, Draft, Family, Kind, MOBILE_BASE, Rng};
use crate::generate::draft::{at, nth_color, turned};
use crate::generate::furniture::{any_heading, shuffled};

pub(super) const FAMILY: Family = Family {
    name: "namo-swap",
    summary: "Every stall of a garage holds the load that belongs in another.",
    counts: "loads",
    sizes: 2..=1000,
    suite: [2, 6, 12],
    kind: Kind::Tug,
    robot: MOBILE_BASE,
    lay_out,
};

// In paces.
const STALL: f64 = 1.0;
const YARD: f64 = 3.2;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (pace, columns) = (build.pace(), size.div_ceil(2));
    // The stalls face each other across the yard, which goes on beyond them.
    let [length, width] = [columns as f64 * STALL + 2.5, YARD + 2.0 * STALL].map(|paces| paces * pace);
    let mut draft = Draft::hall([length, width], at(length - 1.2 * pace, width / 2.0) * any_heading(rng));
    draft.region("yard", [length, YARD * pace], at(length / 2.0, width / 2.0), 0.0);

    let side = STALL * pace;
    let stall = |index: usize| at(((index / 2) as f64 + 0.5) * side, [side / 2.0, width - side / 2.0][index % 2]);
    for index in 0..size {
        let centre = stall(index).translation;
        let ends = [centre.y - side / 2.0, centre.y + side / 2.0];
        draft.partition(format!("divider{}", index + 1), centre.x + side / 2.0, ends, 0.08 * pace);
        draft.region(format!("stall{}", index + 1), [0.8 * side; 2], stall(index), 0.0).color = Some(nth_color(index));
    }
    let order = shuffled(size, rng);
    let mut rest = &order[..];
    while !rest.is_empty() {
        let wanted = rng.random_range(2..=4);
        let cycle;
        (cycle, rest) = rest.split_at(if wanted + 1 >= rest.len() { rest.len() } else { wanted });
        for (&home, &taken) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            let (name, shape) = (format!("load{}", home + 1), build.load(rng.random_range(0.5..0.6) * pace, rng));
            draft.goal.push(format!("(in {name} stall{})", home + 1));
            let place = stall(taken) * turned(rng.random_range(-0.1..0.1));
            draft.movable(name, shape, place, 0.0).color = Some(nth_color(home));
        }
    }
    draft
}
