//! A bay that must be filled from the back, since the hand can neither pass nor reach over what stands in it.

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;

use super::{Build, Draft, Family, Kind, MOBILE_MANIPULATOR, Rng};
use crate::generate::draft::{RED, at, turned};
use crate::generate::furniture::{Compartment, PANEL, any_heading, staggered};

pub(super) const FAMILY: Family = Family {
    name: "stocking",
    summary: "Take items from among others on a counter, and stock a low shelf with them.",
    counts: "items to stock",
    sizes: 1..=300,
    suite: [2, 6, 12],
    kind: Kind::MobileArm,
    robot: MOBILE_MANIPULATOR,
    lay_out,
};

/// There are as many other items as those to stock, and this many more.
const SPARE_ITEMS: usize = 4;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (compartment, height, hand) = (Compartment::holding(size, build), build.table_height(), build.hand());
    let (count, [depth, breadth, _]) = (2 * size + SPARE_ITEMS, compartment.size);
    let columns = count.div_ceil(3) + 1;
    let counter = [(columns + 1) as f64 * hand, 3.6 * hand];
    let length = counter[0].max(breadth) + 1.0 + 4.0 * build.radius;
    let width = depth + counter[1] + 5.0 * build.radius;
    let mut draft = Draft::hall([length, width], at(length / 2.0, width / 2.0) * any_heading(rng));

    let front = at(length / 2.0 + rng.random_range(-0.4..0.4), width - depth - 2.0 * PANEL) * turned(FRAC_PI_2);
    let level = height * rng.random_range(1.05..1.25);
    compartment.enclose(&mut draft, "shelf", front, level, 1);
    draft.region("shelf", [depth, breadth], front * at(depth / 2.0, 0.0), level);
    let middle = at(length / 2.0, counter[1] / 2.0 + PANEL);
    draft.table("counter", [counter[0], counter[1], height], middle);
    for (index, spot) in staggered([3, columns], [hand; 2], 0.01, rng).into_iter().take(count).enumerate() {
        let (name, place) = (format!("item{}", index + 1), middle * turned(FRAC_PI_2) * spot * any_heading(rng));
        let shape = build.grocery(rng.random_range(0.15..0.21), rng);
        draft.goal.extend((index < size).then(|| format!("(in {name} shelf)")));
        draft.movable(name, shape, place, height).color = (index < size).then_some(RED);
    }
    draft
}
