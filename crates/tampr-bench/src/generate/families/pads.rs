//! The start is a random walk of valid moves away from the goal, so that walk backwards is a plan.

use rand::RngExt;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{Shape, nth_color, polar, turned};
use crate::generate::furniture::walked;

pub(super) const FAMILY: Family = Family {
    name: "pads",
    summary: "Restack blocks on three pads, with no other room.",
    counts: "blocks",
    sizes: 2..=12,
    suite: [4, 8, 12],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

const PADS: usize = 3;
const TALLEST_STACK: usize = 8;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, [goal, start]) = (Draft::bench(build), walked(size, [PADS, TALLEST_STACK], rng));
    let (width, variety) = (build.handful() * rng.random_range(0.7..0.9), rng.random_range(0.0f64..0.3).max(0.1) - 0.1);
    for pad in 0..PADS {
        let place = polar(rng.random_range(0.7..0.8) * (pad as f64 - 1.0), build.reach * rng.random_range(0.48..0.56));
        draft.region(format!("pad{}", pad + 1), [1.5 * width; 2], place, 0.0);
        draft.goal.extend(goal[pad].first().map(|block| format!("(in block{} pad{})", block + 1, pad + 1)));
        draft.goal.extend(goal[pad].windows(2).map(|pair| format!("(on block{} block{})", pair[1] + 1, pair[0] + 1)));
        let mut level = 0.0;
        for &block in &start[pad] {
            let [width, height] = [width, 0.04].map(|side| side * (1.0 - variety * rng.random::<f64>()));
            let shape = match rng.random_bool(variety) {
                true => Shape::Cylinder { diameter: width, height },
                false => Shape::Box([width, width, height]),
            };
            let entry =
                draft.movable(format!("block{}", block + 1), shape, place * turned(rng.random_range(-0.2..0.2)), level);
            (entry.color, entry.is_stackable) = (Some(nth_color(block)), true);
            level += height;
        }
    }
    draft
}
