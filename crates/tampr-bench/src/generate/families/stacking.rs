//! There is no table top to spread the blocks on: they stand on a few pads, or on each other.

use rand::RngExt;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{Shape, nth_color, polar, turned};
use crate::generate::furniture::shuffled;

pub(super) const FAMILY: Family = Family {
    name: "stacking",
    summary: "Sort shuffled towers of blocks, with only three spare pads to put them on.",
    counts: "blocks",
    sizes: 2..=24,
    suite: [3, 6, 12],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

const TOWER: usize = 3;
const SPARE_PADS: usize = 3;
/// The angle from one pad to the next.
const SPACING: f64 = 0.42;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, towers) = (Draft::bench(build), size.div_ceil(TOWER));
    let count = towers + SPARE_PADS;
    let mut pads = Vec::new();
    for (number, slot) in (1..).zip(shuffled(count, rng)) {
        let place = polar(SPACING * (slot as f64 - (count - 1) as f64 / 2.0), build.reach * rng.random_range(0.5..0.6));
        draft.region(format!("pad{number}"), [1.5 * build.handful(); 2], place, 0.0);
        pads.push((place, 0.0));
    }
    draft.goal.extend((0..size).map(|block| match block % TOWER {
        0 => format!("(in block{} pad{})", block + 1, block / TOWER + 1),
        _ => format!("(on block{} block{block})", block + 1),
    }));

    let mut order = shuffled(size, rng);
    if order.is_sorted() {
        order.reverse();
    }
    for (index, block) in order.into_iter().enumerate() {
        // The blocks of a sorted tower narrow toward its top.
        let width = build.handful() * (1.0 - 0.12 * (block % TOWER) as f64);
        let shape = Shape::Box([width, width, rng.random_range(0.04..0.055)]);
        let (place, level) = &mut pads[index / TOWER];
        let entry =
            draft.movable(format!("block{}", block + 1), shape, *place * turned(rng.random_range(-0.3..0.3)), *level);
        (entry.color, entry.is_stackable) = (Some(nth_color(block / TOWER)), true);
        *level += shape.height();
    }
    draft
}
