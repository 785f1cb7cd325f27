//! Each case has a sector of the bench to itself, with room behind it for the hand.

use rand::RngExt;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{Shape, at, nth_color, polar, turned};

pub(super) const FAMILY: Family = Family {
    name: "pushing",
    summary: "Push cases that are too wide to grasp onto their marks. A can stands on every other mark.",
    counts: "bodies",
    sizes: 1..=6,
    suite: [1, 3, 6],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

/// The angle between two cases, as seen from the robot.
const SECTOR: f64 = 1.1;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, cases) = (Draft::bench(build), size - size / 3);
    draft.region("table", [2.0 * build.reach; 2], at(0.0, 0.0), 0.0);
    for index in 0..cases {
        let (bearing, side) =
            (SECTOR * (index as f64 - (cases - 1) as f64 / 2.0), if rng.random() { 1.0 } else { -1.0 });
        let (name, mark) = (format!("case{}", index + 1), format!("mark{}", index + 1));
        let start = polar(bearing, build.reach * rng.random_range(0.42..0.48)) * at(0.0, -0.06 * side);
        let end = start * at(rng.random_range(0.12..0.18), side * rng.random_range(0.05..0.15));
        let [length, width] = [(); 2].map(|()| build.hand() * rng.random_range(0.85..1.05));
        let height = rng.random_range(0.05..0.09);
        let shape = if rng.random_bool(0.25) {
            Shape::Cylinder { diameter: width, height }
        } else {
            Shape::Box([length, width, height])
        };
        draft.goal.push(format!("(in {name} {mark})"));
        draft.region(mark, [length.max(width) + 0.06; 2], end, 0.0).color = Some(nth_color(index));
        let place = start * turned(rng.random_range(-0.1..0.1));
        draft.movable(name, shape, place, 0.0).key("pushable = true").color = Some(nth_color(index));
        if index % 2 == 1 && index / 2 < size / 3 {
            draft.movable(format!("can{}", index / 2 + 1), build.grocery(0.12, rng), end * at(0.03, 0.0), 0.0);
        }
    }
    draft
}
