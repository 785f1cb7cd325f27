//! Pairs of arms face each other along one table, and all work at once.

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{Shape, at, nth_color, polar, turned};
use crate::generate::furniture::any_heading;

pub(super) const FAMILY: Family = Family {
    name: "crew",
    summary: "Two to eight arms clear one table, each to its own tray.",
    counts: "cubes",
    sizes: 2..=200,
    suite: [6, 24, 48],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

const MOST_PAIRS: usize = 4;
/// There is one more pair of arms for each so many cubes.
const CUBES_PER_PAIR: usize = 12;
/// The places for one arm's cubes: along the table, and from its middle outward.
const PLACES: [usize; 2] = [9, 3];

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, pairs, reach) = (Draft::default(), size.div_ceil(CUBES_PER_PAIR).min(MOST_PAIRS), build.reach);
    let (width, pitch, spacing) = (0.6 * build.handful(), 0.7 * build.hand(), 1.2 * reach);
    let middle = at(spacing * (pairs - 1) as f64 / 2.0, 0.0);
    draft.fixed("bench", [spacing * (pairs + 1) as f64, 3.0 * reach, 0.04], middle, -0.04);
    draft.region("table", [spacing * pairs as f64, pitch * (2 * PLACES[1] + 1) as f64], middle, 0.0);
    let mut cubes = 0..size;
    for arm in 0..2 * pairs {
        let side = at(spacing * (arm / 2) as f64, 0.0) * turned(if arm % 2 == 0 { FRAC_PI_2 } else { -FRAC_PI_2 });
        let (base, tray, count) =
            (side * at(-0.65 * reach, 0.0), format!("tray{}", arm + 1), cubes.len().div_ceil(2 * pairs - arm));
        draft.arms.push(base);
        let side_length = pitch * (count as f64).sqrt().ceil().max(2.0);
        draft.region(&tray, [side_length; 2], base * polar(1.8, 0.5 * reach), 0.0).color = Some(nth_color(arm));
        let mut places =
            Vec::from_iter((0..PLACES[0]).flat_map(|along| (0..PLACES[1]).map(move |across| [along, across])));
        places.shuffle(rng);
        for (number, [along, across]) in cubes.by_ref().take(count).zip(places) {
            let [x, y] = [-0.5 - across as f64, along as f64 - (PLACES[0] / 2) as f64]
                .map(|it| pitch * (it + rng.random_range(-0.05..0.05)));
            let name = format!("cube{}", number + 1);
            draft.goal.push(format!("(in {name} {tray})"));
            draft.movable(name, Shape::Box([width; 3]), side * at(x, y) * any_heading(rng), 0.0).color =
                Some(nth_color(arm));
        }
    }
    draft
}
