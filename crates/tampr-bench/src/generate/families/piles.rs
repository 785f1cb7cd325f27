//! Every other carton leans on the one before it, so it has to go first, and be put down flat.

use std::f64::consts::PI;

use rand::RngExt;

use super::{Build, Draft, Family, Kind, Rng, SUCTION_ARM};
use crate::generate::draft::{Shape, at, nth_color, turned};

pub(super) const FAMILY: Family = Family {
    name: "piles",
    summary: "Lay cartons flat on a pallet. Half of them lean on others.",
    counts: "cartons",
    sizes: 1..=8,
    suite: [2, 4, 8],
    kind: Kind::Arm,
    robot: SUCTION_ARM,
    lay_out,
};

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let mut draft = Draft::bench(build);
    draft.mat("pallet", (build, -1.1), (size, 0.15), rng);
    for (pile, place) in draft.mat("floor", (build, 0.7), (size.div_ceil(2), 0.24), rng).into_iter().enumerate() {
        // An arm cannot reach round to a top that faces away from it.
        let place = place * turned(PI + rng.random_range(-0.4..0.4)) * at(-0.04, 0.0);
        let [length, width, height] = [0.1, 0.08, 0.04].map(|side| side * rng.random_range(0.9..1.1));
        let (shape, pitch) = (Shape::Box([length, width, height]), rng.random_range(0.5..0.65f64));
        for index in 2 * pile..size.min(2 * pile + 2) {
            let name = format!("carton{}", index + 1);
            draft.goal.push(format!("(in {name} pallet)"));
            // One lower edge of a leaning carton is on the floor, and its underside is on the other's upper edge.
            let ((sine, cosine), foot) = (pitch.sin_cos(), length / 2.0 + height / pitch.tan() + 2e-4);
            let [x, z] =
                [foot + (height * sine - length * cosine) / 2.0, f64::midpoint(length * sine, height * cosine)];
            let entry = match index % 2 {
                0 => draft.movable(name, shape, place, 0.0),
                _ => draft.movable(name, shape, place * at(x, 0.0), 0.0).tilted([0.0, pitch], z),
            };
            entry.color = Some(nth_color(index));
        }
    }
    draft
}
