//! After the cupboard domain of Kim, Shimanuki, Kaelbling and Lozano-Pérez.

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;

use super::{Build, Draft, Family, Kind, MOBILE_MANIPULATOR, Rng};
use crate::generate::draft::{at, turned};
use crate::generate::furniture::{Compartment, PANEL, any_heading};

pub(super) const FAMILY: Family = Family {
    name: "cupboard",
    summary: "Take one in twenty of the items from the back of a cluttered cupboard to a box across the room.",
    counts: "items",
    sizes: 1..=1000,
    suite: [6, 10, 20],
    kind: Kind::MobileArm,
    robot: MOBILE_MANIPULATOR,
    lay_out,
};

const ITEMS_PER_TARGET: usize = 20;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (compartment, height) = (Compartment::holding(size, build), build.table_height());
    let [depth, breadth, _] = compartment.size;
    let wanted = size.div_ceil(ITEMS_PER_TARGET);
    let counter = 0.5 + 0.2 * wanted as f64;
    let [length, width] = [breadth + 2.0 * counter + 5.0 * build.radius, 1.2 + 5.0 * build.radius];
    let start = at(length / 2.0 + rng.random_range(-0.3..0.3), width / 2.0) * any_heading(rng);
    let mut draft = Draft::hall([length, width], start);

    let x = length / 2.0 + rng.random_range(-0.6..0.0);
    let front = at(x, width - depth - 2.0 * PANEL) * turned(FRAC_PI_2);
    let level = height * rng.random_range(1.05..1.25);
    compartment.enclose(&mut draft, "cupboard", front, level, 1);
    let targets = compartment.stock(&mut draft, ("cupboard", front, level), [size, wanted], build, rng);
    draft.goal.extend(targets.iter().map(|target| format!("(in {target} box)")));
    draft.table("counter", [counter, 0.4, height], at(x + (breadth + counter) / 2.0 + 0.07, width - 0.22));

    let (side, level) = ((1.0 + (wanted as f64).sqrt()) * build.hand(), 0.8 * height);
    let stand = at(0.22 + side / 2.0, width * rng.random_range(0.35..0.55)) * turned(rng.random_range(-0.3..0.3));
    draft.fixed("box-stand", [side + 0.1, side + 0.1, level], stand, 0.0);
    draft.rim("box", [side, side, 0.05], 0.01, stand, level);
    draft.region("box", [side; 2], stand, level);
    draft
}
