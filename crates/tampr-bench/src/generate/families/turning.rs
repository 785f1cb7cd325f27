//! A body that lies on its side takes one grasp to stand up, and a cube that is upside down takes two.

use std::f64::consts::{FRAC_PI_2, PI};

use rand::RngExt;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{Shape, nth_color};
use crate::generate::furniture::any_heading;

pub(super) const FAMILY: Family = Family {
    name: "turning",
    summary: "Stand cartons, cans and cubes in a tray, the right way up.",
    counts: "items",
    sizes: 1..=8,
    suite: [2, 4, 8],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let mut draft = Draft::bench(build);
    draft.mat("tray", (build, -1.1), (size, build.hand()), rng);
    for (index, place) in draft.mat("table", (build, 0.7), (size, 1.5 * build.hand()), rng).into_iter().enumerate() {
        let (name, width) = (format!("item{}", index + 1), build.handful() * rng.random_range(0.8..1.0));
        let height = width * rng.random_range(2.0..2.5);
        let (shape, tilt) = match rng.random_range(0..3) {
            0 => (Shape::Box([width; 3]), [PI, 0.0]),
            1 => (Shape::Box([width, 0.85 * width, height]), [0.0, FRAC_PI_2]),
            _ => (Shape::Cylinder { diameter: width, height }, [0.0, FRAC_PI_2]),
        };
        draft.goal.push(format!("(in {name} tray)"));
        draft.goal.push(format!("(up {name} +z)"));
        draft.movable(name, shape, place * any_heading(rng), 0.0).tilted(tilt, width / 2.0).color =
            Some(nth_color(index));
    }
    draft
}
