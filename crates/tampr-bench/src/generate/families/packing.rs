//! Each bin is cut into cells, and each part is made to fit one. The goal does not say which bin a part goes in.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Build, Draft, Family, Kind, Rng, SUCTION_ARM};
use crate::generate::draft::{Shape, nth_color, polar};
use crate::generate::furniture::any_heading;

pub(super) const FAMILY: Family = Family {
    name: "packing",
    summary: "Pack boxes and discs into bins that have little room to spare; any bin will do.",
    counts: "parts",
    sizes: 1..=3 * PER_BIN,
    suite: [4, 10, 16],
    kind: Kind::Arm,
    robot: SUCTION_ARM,
    lay_out,
};

const PER_BIN: usize = 6;
/// The share of a cell's sides that its part takes.
const FILL: f64 = 0.82;
const CELL: f64 = 0.1;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, reach, bins) = (Draft::bench(build), build.reach, size.div_ceil(PER_BIN));
    let cell = CELL * reach.min(1.0);
    // Open fingers stand beside the part, in its cell.
    let length = 2.0 * build.opening.map_or(cell, |_| build.hand() / 0.8);
    let widest = build.opening.map_or(1.2 * cell, |_| build.handful());

    let mut shapes = Vec::new();
    for bin in 0..bins {
        let count = (size + bin) / bins;
        let mut width = 0.0;
        for row in 0..count.div_ceil(2) {
            let (across, cut) = (cell * rng.random_range(0.75..1.2), rng.random_range(0.4..0.6));
            width += across;
            for share in [cut, 1.0 - cut].into_iter().take(count - 2 * row) {
                let ([x, y], height) = ([(FILL * share * length).min(widest), FILL * across], 0.05);
                let is_disc = (x / y - 1.0).abs() < 0.15;
                shapes.push(if is_disc {
                    Shape::Cylinder { diameter: x.min(y), height }
                } else {
                    Shape::Box([x, y, height])
                });
            }
        }
        let (name, place) = (format!("bin{}", bin + 1), polar(-0.45 - 0.95 * bin as f64, 0.56 * reach));
        draft.rim(&name, [length, width, 0.03], 0.008, place, 0.0);
        draft.region(name, [length, width], place, 0.0);
    }

    let arcs = [(0.36, 4), (0.53, 6), (0.7, 8)].into_iter();
    let arc = |(distance, count): (f64, u32)| {
        (0..count).map(move |index| polar(0.4 + 0.19 / distance * f64::from(index), distance * reach))
    };
    let mut spots: Vec<_> = arcs.flat_map(arc).collect();
    spots.shuffle(rng);
    shapes.shuffle(rng);
    for (index, (shape, spot)) in shapes.into_iter().zip(spots).enumerate() {
        let name = format!("part{}", index + 1);
        let choices: Vec<String> = (1..=bins).map(|bin| format!("(in {name} bin{bin})")).collect();
        draft.goal.push(if bins == 1 { choices.concat() } else { format!("(or {})", choices.join(" ")) });
        draft.movable(name, shape, spot * any_heading(rng), 0.0).color = Some(nth_color(index));
    }
    draft.region("spare", [0.3 * reach; 2], polar(1.5, 0.53 * reach), 0.0);
    draft
}
