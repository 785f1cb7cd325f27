//! A beam's centre of mass is over neither of its piers, so it needs both.

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{Shape, at, nth_color, polar, turned};
use crate::generate::furniture::any_heading;

pub(super) const FAMILY: Family = Family {
    name: "bridges",
    summary: "Set up pairs of piers, and lay a beam across each pair.",
    counts: "bodies",
    sizes: 3..=9,
    suite: [3, 6, 9],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, width) = (Draft::bench(build), 0.7 * build.handful());
    let (pier, span) = (Shape::Box([width, width, rng.random_range(0.04..0.08)]), rng.random_range(0.12..0.16));
    draft.region("table", [2.0 * build.reach; 2], at(0.0, 0.0), 0.0);
    let mut places = draft.mat("stock", (build, 1.2), (size, span + 1.5 * width), rng).into_iter();
    for (index, start) in (0..size).zip(&mut places) {
        let (bridge, name) = (index / 3, format!("{}{}", ["left", "right", "beam"][index % 3], index / 3 + 1));
        let site = polar(-0.2 - 0.6 * bridge as f64, 0.55 * build.reach) * turned(rng.random_range(-0.05..0.05));
        let entry = if index % 3 == 2 {
            draft.goal.extend(["left", "right"].map(|side| format!("(on {name} {side}{})", bridge + 1)));
            draft.movable(
                name,
                Shape::Box([span + width, width, 0.025]),
                start * turned(FRAC_PI_2 * f64::from(rng.random_range(0..2u8))),
                0.0,
            )
        } else {
            draft.goal.push(format!("(at {name} {name}-foot)"));
            draft.pose(format!("{name}-foot"), pier, site * at(span * ((index % 3) as f64 - 0.5), 0.0), 0.0);
            draft.movable(name, pier, start * any_heading(rng), 0.0).key("stackable = true")
        };
        entry.color = Some(nth_color(bridge));
    }
    draft
}
