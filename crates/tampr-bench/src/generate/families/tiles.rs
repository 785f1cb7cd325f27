//! A permutation with scarce room. One spare slot is enough for any permutation, so there is always a plan.

use rand::RngExt;

use super::{Build, Draft, Family, Kind, Rng, SUCTION_ARM};
use crate::generate::draft::{Shape, at, nth_color, polar, turned};
use crate::generate::furniture::shuffled;

pub(super) const FAMILY: Family = Family {
    name: "tiles",
    summary: "Bring each tile to its own slot, with one spare slot and no other room.",
    counts: "tiles",
    sizes: 2..=24,
    suite: [3, 8, 24],
    kind: Kind::Arm,
    robot: SUCTION_ARM,
    lay_out,
};

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, width) = (Draft::bench(build), build.handful() * rng.random_range(0.7..1.0));
    let (slot, height) = (width + rng.random_range(0.002..0.006), rng.random_range(0.02..0.04));
    // Open fingers need room beside a tile, so for them the rows lie apart.
    let pitch = [slot, build.opening.map_or(slot, |_| build.hand() * 0.75)];
    let (rows, is_round) = ((size + 1).isqrt(), rng.random_bool(0.3));
    let (columns, middle) = ((size + 1).div_ceil(rows), polar(rng.random_range(-0.5..0.5), 0.52 * build.reach));
    let middle = middle * turned(rng.random_range(-0.2..0.2));
    let place = |index: usize| {
        let cell = [(index % rows, rows), (index / rows, columns)].map(|(at, of)| at as f64 - (of - 1) as f64 / 2.0);
        middle * at(cell[0] * pitch[0], cell[1] * pitch[1])
    };
    (0..=size).for_each(|index| _ = draft.region(format!("slot{}", index + 1), [slot; 2], place(index), 0.0));
    let mut starts = shuffled(size + 1, rng);
    if starts.is_sorted() {
        starts.reverse();
    }
    for (tile, start) in starts.into_iter().take(size).enumerate() {
        let shape =
            if is_round { Shape::Cylinder { diameter: width, height } } else { Shape::Box([width, width, height]) };
        draft.goal.push(format!("(in tile{0} slot{0})", tile + 1));
        draft.movable(format!("tile{}", tile + 1), shape, place(start), 0.0).color = Some(nth_color(tile));
    }
    draft
}
