//! The tote starts with one item in it, so it is carried laden whichever goes first.

use rand::RngExt;

use super::{ARM, Build, Draft, Family, Kind, Rng};
use crate::generate::draft::{Shape, at, nth_color, polar, turned};
use crate::generate::furniture::any_heading;

pub(super) const FAMILY: Family = Family {
    name: "totes",
    summary: "Put items in a tote, and carry that to a stand.",
    counts: "bodies",
    sizes: 2..=7,
    suite: [2, 4, 7],
    kind: Kind::Arm,
    robot: ARM,
    lay_out,
};

const WALL: f64 = 0.012;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, height) = (Draft::bench(build), rng.random_range(0.05..0.07));
    let [length, width] = [1.8, 2.6].map(|hands| hands * build.hand());
    let tote = polar(0.0, 0.55 * build.reach) * turned(rng.random_range(-0.3..0.3));
    draft.movable("tote", Shape::Tub([length, width, height], WALL), tote, 0.0).key("mass = 0.2").color =
        Some([0.3, 0.45, 0.65]);
    let inside =
        draft.region("inside", [length, width].map(|side| side - 3.0 * WALL), at(0.0, 0.0), WALL - height / 2.0);
    inside.frame = Some("tote".to_owned());
    draft.table("stand", [1.3 * width, 1.3 * width, rng.random_range(0.05..0.2)], polar(-1.4, 0.6 * build.reach));
    draft.goal.push("(in tote stand)".to_owned());
    let places = draft.mat("table", (build, 1.4), (size - 2, build.hand()), rng).into_iter().map(|place| (place, 0.0));
    for (index, (place, level)) in [(tote * at(0.0, width / 4.0), WALL)].into_iter().chain(places).enumerate() {
        let (name, shape) = (format!("item{}", index + 1), build.grocery(rng.random_range(0.08..0.11), rng));
        draft.goal.push(format!("(in {name} inside)"));
        draft.movable(name, shape, place * any_heading(rng), level).color = Some(nth_color(index));
    }
    draft
}
