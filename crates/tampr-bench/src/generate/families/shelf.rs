//! Staggered cans and cartons, on one or two levels of one or two cases that stand at an angle to the arm.

use rand::RngExt;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::polar;
use crate::generate::furniture::{Compartment, PANEL};

pub(super) const FAMILY: Family = Family {
    name: "shelf",
    summary: "Fetch an item from the back of each crowded shelf to a tray.",
    counts: "items",
    sizes: 1..=4 * PER_SHELF,
    suite: [8, 16, 30],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

const PER_SHELF: usize = 10;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, reach) = (Draft::bench(build), build.reach);
    let shelves = size.div_ceil(PER_SHELF);
    let compartment = Compartment::holding(size.div_ceil(shelves), build);
    let [depth, width, height] = compartment.size;
    let distance = (0.84 * reach - depth).max(0.45 * reach);
    let (half_angle, facing) = ((width / 2.0 + 2.0 * PANEL).atan2(distance), rng.random_range(-0.15..0.15));

    let cases = shelves.div_ceil(2);
    for case in 0..cases {
        let front = polar(facing + half_angle * (2.0 * case as f64 - (cases - 1) as f64), distance);
        let levels = (shelves - 2 * case).min(2);
        let lowest = reach * if levels == 1 { rng.random_range(0.22..0.36) } else { 0.16 };
        compartment.enclose(&mut draft, &format!("case{}", case + 1), front, lowest, levels);
        for level in 0..levels {
            let shelf = 2 * case + level;
            let floor = (&*format!("shelf{}", shelf + 1), front, lowest + level as f64 * (height + PANEL));
            let targets = compartment.stock(&mut draft, floor, [(size + shelf) / shelves, 1], build, rng);
            draft.goal.push(format!("(in {} tray)", targets[0]));
        }
    }
    let edge = half_angle * cases as f64;
    let tray = build.hand() * if shelves == 1 { 1.2 } else { 2.0 };
    draft.region("tray", [tray; 2], polar(facing - edge - 0.5, 0.55 * reach), 0.0);
    draft.region("counter", [0.4 * reach, 0.6 * reach], polar(facing + edge + 0.85, 0.55 * reach), 0.0);
    if cases > 1 {
        draft.region("sideboard", [0.36 * reach; 2], polar(facing - edge - 1.3, 0.55 * reach), 0.0);
    }
    draft
}
