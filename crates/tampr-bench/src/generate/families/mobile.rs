//! Many dishes stand on the mat of another, so the order matters, and some must wait on a table top.

use rand::RngExt;

use super::{Build, Draft, Family, Kind, MOBILE_MANIPULATOR, Rng};
use crate::generate::draft::{at, nth_color};
use crate::generate::furniture::{any_heading, shuffled, staggered};

pub(super) const FAMILY: Family = Family {
    name: "mobile",
    summary: "Serve each dish to its own mat, on the tables of a café.",
    counts: "dishes",
    sizes: 1..=1000,
    suite: [3, 8, 16],
    kind: Kind::MobileArm,
    robot: MOBILE_MANIPULATOR,
    lay_out,
};

const TABLE: [f64; 2] = [0.55, 0.9];

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let tables = size / 2 + 2;
    // The robot takes a cell too.
    let columns = tables.isqrt();
    let rows = (tables + 1).div_ceil(columns);
    let pitch = TABLE[0].hypot(TABLE[1]) + 2.6 * build.radius;
    let [length, width] = [rows as f64, columns as f64 + 0.5].map(|cells| cells * pitch + 2.0 * build.radius);
    let spots = staggered([rows, columns], [pitch; 2], 0.1 * build.radius, rng);
    let spots: Vec<_> = spots.into_iter().map(|spot| at(length / 2.0, width / 2.0) * spot * any_heading(rng)).collect();
    let mut draft = Draft::hall([length, width], spots[0]);

    let mut seats = Vec::new();
    for (number, &place) in (1..=tables).zip(&spots[1..]) {
        let height = build.table_height() * rng.random_range(0.7..1.25);
        draft.table(&format!("table{number}"), [TABLE[0], TABLE[1], height], place);
        seats.extend([-1.0, 1.0].map(|side| (place * at(0.1 * side, 0.28 * side), height)));
    }
    let (homes, mut starts) = (shuffled(seats.len(), rng), shuffled(seats.len(), rng));
    for dish in 0..size {
        if starts[dish] == homes[dish] {
            starts.swap(dish, dish + 1);
        }
        let (number, color) = (dish + 1, Some(nth_color(dish)));
        let ((mat, mat_level), (place, level)) = (seats[homes[dish]], seats[starts[dish]]);
        draft.region(format!("mat{number}"), [1.6 * build.handful(); 2], mat, mat_level).color = color;
        let shape = build.grocery(rng.random_range(0.1..0.2), rng);
        draft.movable(format!("dish{number}"), shape, place * any_heading(rng), level).color = color;
        draft.goal.push(format!("(in dish{number} mat{number})"));
    }
    draft
}
