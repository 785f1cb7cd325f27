//! After the box-moving domain of Kim, Shimanuki, Kaelbling and Lozano-Pérez.

use std::f64::consts::PI;

use rand::RngExt;

use super::{Build, Draft, Family, Kind, MOBILE_BASE, Rng};
use crate::generate::draft::{RED, Shape, at, polar, turned};
use crate::generate::furniture::{any_heading, staggered};

pub(super) const FAMILY: Family = Family {
    name: "box-moving",
    summary: "Take parcels to the kitchen, through a doorway that other boxes obstruct.",
    counts: "parcels",
    sizes: 1..=1000,
    suite: [1, 2, 4],
    kind: Kind::Tug,
    robot: MOBILE_BASE,
    lay_out,
};

const LEAST_BOXES: usize = 8;
// In paces.
const DOORWAY: f64 = 1.05;
const PITCH: f64 = 1.45;
/// The strip before the doorway where only the obstructing boxes stand.
const APRON: f64 = 1.9;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let pace = build.pace();
    let guards = [polar(0.0, 0.0), polar(PI - 1.0, pace), polar(PI, pace), polar(PI + 1.0, pace)];
    let scattered = size.max(LEAST_BOXES - guards.len());
    // The robot takes a cell too.
    let columns = (scattered + 1).isqrt() + 1;
    let rows = (scattered + 2).div_ceil(columns);
    let field = rows as f64 * PITCH * pace;
    let (home, kitchen, width) = (field + APRON * pace, field + 0.5 * pace, (columns as f64 + 0.5) * PITCH * pace);
    let spots = staggered([rows, columns], [PITCH * pace; 2], 0.2 * pace, rng);
    let spots: Vec<_> = spots.into_iter().map(|spot| at(field / 2.0, width / 2.0) * spot * any_heading(rng)).collect();

    let mut draft = Draft::hall([home + kitchen, width], spots[0]);
    let door = rng.random_range(1.6 * pace..width - 1.6 * pace);
    draft.partition("partition-south".to_owned(), home, [0.0, door - DOORWAY * pace / 2.0], 0.1 * pace);
    draft.partition("partition-north".to_owned(), home, [door + DOORWAY * pace / 2.0, width], 0.1 * pace);
    draft.region("home", [home, width], at(home / 2.0, width / 2.0), 0.0);
    draft.region("kitchen", [kitchen, width], at(home + kitchen / 2.0, width / 2.0), 0.0);

    let guards = guards.map(|guard| at(home, door) * guard * turned(rng.random_range(-0.15..0.15)));
    for (index, &place) in spots[1..=scattered].iter().chain(&guards).enumerate() {
        let [x, y] = [(); 2].map(|()| rng.random_range(if index < scattered { 0.4..0.55 } else { 0.55..0.62 }) * pace);
        let shape = Shape::Box([x, y, build.top * rng.random_range(2.0..3.0)]);
        if index < size {
            draft.goal.push(format!("(in parcel{} kitchen)", index + 1));
            draft.movable(format!("parcel{}", index + 1), shape, place, 0.0).color = Some(RED);
        } else {
            draft.movable(format!("box{}", index + 1 - size), shape, place, 0.0);
        }
    }
    draft
}
