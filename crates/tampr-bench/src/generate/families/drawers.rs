//! A chest of drawers on the bench. An open drawer covers those below it, so only one can be used at a time.

use rand::RngExt;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{Shape, at, nth_color, polar};
use crate::generate::furniture::{PANEL, PLAY, any_heading};

pub(super) const FAMILY: Family = Family {
    name: "drawers",
    summary: "Take parts from a chest of drawers to a tray, and leave the drawers shut.",
    counts: "parts",
    sizes: 1..=DRAWERS * PER_DRAWER,
    suite: [1, 2, 4],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

const DRAWERS: usize = 2;
const PER_DRAWER: usize = 2;
/// The space for one drawer.
const SIZE: [f64; 3] = [0.28, 0.36, 0.13];

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, [depth, width, height]) = (Draft::bench(build), SIZE);
    let front = polar(rng.random_range(-0.15..0.15), build.reach * rng.random_range(0.7..0.76));
    let (centre, [lowest, top]) = (front * at(depth / 2.0, 0.0), [0.06, 0.06 + DRAWERS as f64 * height]);
    let mut panel = |part: &str, size, place, level| {
        draft.fixed(format!("chest-{part}"), size, place, level).color = Some([0.82, 0.71, 0.56]);
    };
    panel("plinth", [depth, width, lowest], centre, 0.0);
    panel("top", [depth, width + 2.0 * PANEL, PANEL], centre, top);
    panel("back", [PANEL, width + 2.0 * PANEL, top + PANEL], front * at(depth + PANEL / 2.0, 0.0), 0.0);
    for (side, part) in [(1.0, "left"), (-1.0, "right")] {
        panel(part, [depth, PANEL, top], centre * at(0.0, side * (width + PANEL) / 2.0), 0.0);
    }
    let floors: [f64; DRAWERS] = std::array::from_fn(|drawer| {
        let names = ["", "-floor"].map(|suffix| format!("drawer{}{suffix}", drawer + 1));
        draft.drawer(names, (front, lowest + drawer as f64 * height + PLAY), SIZE.map(|it| it - 2.0 * PLAY), 0.24)
    });
    draft.mat("tray", (build, -1.3), (size, build.hand()), rng);
    let (first, side) = (rng.random_range(0..DRAWERS), 0.6 * build.handful());
    for part in 0..size {
        let across = [-1.0, 1.0][(part / DRAWERS + first) % 2] * rng.random_range(0.05..0.08);
        let (name, place) = (format!("part{}", part + 1), front * at(rng.random_range(0.08..0.14), across));
        draft.goal.push(format!("(in {name} tray)"));
        let level = floors[(first + part) % DRAWERS];
        draft.movable(name, Shape::Box([side, side, 0.05]), place * any_heading(rng), level).color =
            Some(nth_color(part));
    }
    draft
}
