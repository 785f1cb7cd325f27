//! The start is a random walk of valid moves away from the goal, so that walk backwards is a plan.

use rand::RngExt;

use super::{Build, Draft, Family, Kind, MOBILE_BASE, Rng};
use crate::generate::draft::{at, nth_color};
use crate::generate::furniture::{any_heading, walked};

pub(super) const FAMILY: Family = Family {
    name: "lanes",
    summary: "Reorder loads in dead-end lanes. Nothing may be put down outside them.",
    counts: "loads",
    sizes: 2..=12,
    suite: [2, 4, 6],
    kind: Kind::Tug,
    robot: MOBILE_BASE,
    lay_out,
};

const SLOTS: usize = 4;
// In paces.
const YARD: f64 = 2.6;
const SLOT: f64 = 0.6;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (pace, lanes) = (build.pace(), size.div_ceil(2).max(3));
    let (pitch, length) = (rng.random_range(0.9..1.0) * pace, (YARD + SLOTS as f64 * SLOT) * pace);
    let width = lanes as f64 * pitch;
    let mut draft = Draft::hall([length, width], at(YARD * pace / 2.0, width / 2.0) * any_heading(rng));
    let [goal, start] = walked(size, [lanes, SLOTS], rng);
    for lane in 0..lanes {
        if lane > 0 {
            let middle = at(length - SLOTS as f64 * SLOT * pace / 2.0, lane as f64 * pitch);
            draft.fixed(format!("divider{lane}"), [SLOTS as f64 * SLOT * pace, 0.1 * pace, 1.0], middle, 0.0);
        }
        for slot in 0..SLOTS {
            let place = at(length - (slot as f64 + 0.5) * SLOT * pace, (lane as f64 + 0.5) * pitch);
            let name = format!("lane{}-{}", lane + 1, slot + 1);
            draft.goal.extend(goal[lane].get(slot).map(|load| format!("(in load{} {name})", load + 1)));
            draft.region(name, [0.55 * pace, 0.6 * pace], place, 0.0);
            if let Some(&load) = start[lane].get(slot) {
                let shape = build.load(rng.random_range(0.36..0.44) * pace, rng);
                draft.movable(format!("load{}", load + 1), shape, place, 0.0).color = Some(nth_color(load));
            }
        }
    }
    draft
}
