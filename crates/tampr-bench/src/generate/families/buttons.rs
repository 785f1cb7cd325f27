//! The first button is always beyond the reach of the bare gripper.

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{RED, Shape, polar, turned};

pub(super) const FAMILY: Family = Family {
    name: "buttons",
    summary: "Press buttons with a stick, and put the stick back.",
    counts: "buttons",
    sizes: 1..=12,
    suite: [1, 5, 10],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

const DOMAIN: &str = "(:predicates (pressed ?b - button))
  (:action press :parameters (?b - button) :precondition (touches stick ?b) :effect (pressed ?b))";

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, length) = (Draft::bench(build), build.reach * rng.random_range(0.45..0.55));
    draft.domain = Some(DOMAIN);
    draft.goal = ["(forall (?b - button) (pressed ?b))", "(in stick mat)"].map(String::from).into();
    let mat = polar(-1.5, 0.5 * build.reach) * turned(FRAC_PI_2);
    draft.region("mat", [length + 0.1, 0.25], mat, 0.0);
    draft.movable("stick", Shape::Box([length, 0.025, 0.025]), mat * turned(rng.random_range(-0.1..0.1)), 0.0);
    for index in 0..size {
        let distance = build.reach * if index == 0 { rng.random_range(1.02..1.1) } else { rng.random_range(0.6..1.1) };
        let place = polar(0.17 * index as f64 - rng.random_range(0.45..0.5), distance);
        draft.fixed(format!("button{}", index + 1), [0.06, 0.06, 0.02], place, 0.0).key("tags = [\"button\"]").color =
            Some(RED);
    }
    draft
}
