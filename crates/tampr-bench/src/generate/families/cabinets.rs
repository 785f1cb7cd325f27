//! A plan run backwards: each item is taken from where it belongs and put in another cabinet, and all are shut again.

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;

use super::{Build, Draft, Family, Kind, MOBILE_MANIPULATOR, Rng};
use crate::generate::draft::{Place, at, nth_color, turned};
use crate::generate::furniture::{PANEL, PLAY, any_heading};

pub(super) const FAMILY: Family = Family {
    name: "cabinets",
    summary: "Move items between cupboards and drawers, and leave them all shut.",
    counts: "items",
    sizes: 1..=60,
    suite: [1, 2, 4],
    kind: Kind::MobileArm,
    robot: MOBILE_MANIPULATOR,
    lay_out,
};

const DEPTH: f64 = 0.4;
const WIDTH: f64 = 0.5;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (count, pitch) = (size.div_ceil(2).max(2), WIDTH + 3.0 * build.radius);
    let (length, width) = ((count as f64 + 0.5) * pitch, DEPTH + WIDTH + 5.0 * build.radius);
    let mut draft = Draft::hall([length, width], at(length / 2.0, 1.5 * build.radius) * any_heading(rng));
    let mut floors = Vec::new();
    for cabinet in 1..=count {
        let front = at((cabinet as f64 - 0.25) * pitch, width - DEPTH - 2.0 * PANEL) * turned(FRAC_PI_2);
        let level = build.table_height() * rng.random_range(0.85..1.05);
        let add = if rng.random() { add_cupboard } else { add_drawer };
        floors.push((front, add(&mut draft, &format!("cabinet{cabinet}"), front, level)));
    }
    for item in 0..size {
        let start = item % count;
        let (name, (front, level)) = (format!("item{}", item + 1), floors[start]);
        let place = front * at(rng.random_range(0.08..0.14), [-0.1, 0.1][item / count] + rng.random_range(-0.01..0.01));
        draft.goal.push(format!("(in {name} cabinet{}-floor)", (start + 1 + item / count % (count - 1)) % count + 1));
        let shape = build.grocery(rng.random_range(0.08..0.11), rng);
        draft.movable(name, shape, place * any_heading(rng), level).color = Some(nth_color(item));
    }
    draft
}

/// Adds a closed box on a plinth that is open at the front, with this much room above `level`.
fn add_carcass(draft: &mut Draft, name: &str, front: Place, [level, height]: [f64; 2]) {
    let (centre, outer) = (front * at(DEPTH / 2.0, 0.0), WIDTH + 2.0 * PANEL);
    let mut panel = |part: &str, size, place, level| {
        draft.fixed(format!("{name}-{part}"), size, place, level).color = Some([0.82, 0.71, 0.56]);
    };
    panel("plinth", [DEPTH, outer, level], centre, 0.0);
    panel("top", [DEPTH, outer, PANEL], centre, level + height);
    panel("back", [PANEL, outer, level + height + PANEL], front * at(DEPTH + PANEL / 2.0, 0.0), 0.0);
    for (side, part) in [(1.0, "left"), (-1.0, "right")] {
        panel(part, [DEPTH, PANEL, height], centre * at(0.0, side * (WIDTH + PANEL) / 2.0), level);
    }
}

/// It returns the height of the cupboard's floor.
fn add_cupboard(draft: &mut Draft, name: &str, front: Place, level: f64) -> f64 {
    let (height, outer) = (0.45, WIDTH + 2.0 * PANEL);
    add_carcass(draft, name, front, [level, height]);
    draft.region(format!("{name}-floor"), [DEPTH, WIDTH], front * at(DEPTH / 2.0, 0.0), level);
    let leaf = ([PANEL, outer, height], [-PANEL / 2.0, -outer / 2.0, height / 2.0]);
    let handle = ([0.08, 0.02, 0.16], [-PANEL - 0.04, 0.07 - outer, height / 2.0]);
    let joint = "{ kind = \"hinge\", axis = [0.0, 0.0, -1.0], range = [0.0, 2.0] }";
    draft.jointed(format!("{name}-door"), &[leaf, handle], (front * at(-PLAY, outer / 2.0), level), joint);
    draft.goal.push(format!("(closed {name}-door)"));
    level
}

/// It returns the height of the drawer's floor.
fn add_drawer(draft: &mut Draft, name: &str, front: Place, level: f64) -> f64 {
    let height = 0.18;
    add_carcass(draft, name, front, [level, height]);
    let size = [DEPTH, WIDTH, height].map(|length| length - 2.0 * PLAY);
    draft.drawer([format!("{name}-drawer"), format!("{name}-floor")], (front, level + PLAY), size, 0.35)
}
