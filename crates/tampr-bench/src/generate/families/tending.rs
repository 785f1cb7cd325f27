//! The chuck is drawn solid, so a blank fits only by the rule that lets it touch its fixture.

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{Shape, at, nth_color, polar, turned};

pub(super) const FAMILY: Family = Family {
    name: "tending",
    summary: "Turn each blank into a horizontal chuck to be cut, and then stand it on a tray.",
    counts: "blanks",
    sizes: 1..=8,
    suite: [1, 3, 6],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

const DOMAIN: &str = "(:predicates (machined ?part - body))
  (:action cut :parameters (?part - body) :precondition (at ?part jaws) :effect (machined ?part))";

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let mut draft = Draft::bench(build);
    draft.domain = Some(DOMAIN);
    let (length, level) = (rng.random_range(0.12..0.15), build.top * rng.random_range(0.2..0.3));
    let shape = Shape::Cylinder { diameter: build.handful() * rng.random_range(0.6..0.8), height: length };
    let jaws = polar(0.0, build.reach * rng.random_range(0.6..0.7)) * turned(rng.random_range(-FRAC_PI_2..FRAC_PI_2));
    draft.fixed("chuck", [0.1, 0.12, level + 0.06], jaws * at(length / 2.0 + 0.02, 0.0), 0.0).color =
        Some([0.3, 0.32, 0.36]);
    let pose = draft.pose("jaws", shape, jaws, 0.0).tilted([0.0, -FRAC_PI_2], level);
    pose.key("held_by = [\"chuck\"]").key("approach = { direction = [0.0, 0.0, -1.0] }");
    draft.mat("tray", (build, -1.4), (size, build.hand()), rng);
    for (index, place) in draft.mat("rack", (build, 1.4), (size, build.hand()), rng).into_iter().enumerate() {
        let name = format!("blank{}", index + 1);
        draft.goal.extend([format!("(machined {name})"), format!("(in {name} tray)"), format!("(up {name} +z)")]);
        draft.movable(name, shape, place, 0.0).color = Some(nth_color(index));
    }
    draft
}
