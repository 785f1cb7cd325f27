//! Navigation among movable obstacles, where most of the building does not matter.

use rand::RngExt;

use super::{Build, Draft, Family, Kind, MOBILE_BASE, Rng};
use crate::generate::draft::{at, turned};
use crate::generate::furniture::{any_heading, shuffled};

pub(super) const FAMILY: Family = Family {
    name: "rooms",
    summary: "Drive to a room nearby, in a building where crates block many of the doorways.",
    counts: "rooms on each side",
    sizes: 2..=30,
    suite: [2, 3, 6],
    kind: Kind::Tug,
    robot: MOBILE_BASE,
    lay_out,
};

// In paces.
const ROOM: f64 = 4.0;
const DOORWAY: f64 = 1.05;
const WALL: f64 = 0.1;
/// The share of the other doorways that have a crate. Every doorway of the goal's room has one.
const BLOCKED_SHARE: f64 = 0.4;

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let pace = build.pace();
    let (room, side) = (ROOM * pace, size as f64 * ROOM * pace);
    let cells: Vec<[usize; 2]> = shuffled(size * size, rng).into_iter().map(|it| [it / size, it % size]).collect();
    let is_nearby = |cell: &&[usize; 2]| (0..2).all(|axis| cell[axis].abs_diff(cells[0][axis]) <= 2);
    let (start, goal) = (cells[0], *cells[1..].iter().find(is_nearby).unwrap_or(&cells[1]));
    let middle = |[x, y]: [usize; 2]| at((x as f64 + 0.5) * room, (y as f64 + 0.5) * room);
    let mut draft = Draft::hall([side; 2], middle(start) * any_heading(rng));
    draft.region("floor", [side; 2], at(side / 2.0, side / 2.0), 0.0);
    draft.region("goal", [0.8 * pace; 2], middle(goal), 0.0);
    draft.goal.push("(robot-in goal)".to_owned());

    let mut crates = Vec::new();
    for &cell @ [x, y] in &cells {
        let corner =
            (0..4).map(|turns| turned(f64::from(turns) * std::f64::consts::FRAC_PI_2)).nth(rng.random_range(0..4));
        crates.extend(corner.map(|turn| (middle(cell) * turn * at(0.37 * room, 0.37 * room) * any_heading(rng), 0.45)));
        for (axis, next) in [[x + 1, y], [x, y + 1]].into_iter().enumerate().filter(|(axis, next)| next[*axis] < size) {
            let wall = middle(cell) * turned(axis as f64 * std::f64::consts::FRAC_PI_2) * at(room / 2.0, 0.0);
            let (door, half) = (rng.random_range(-0.1..0.1) * room, DOORWAY * pace / 2.0);
            for (part, [from, to]) in [[-room / 2.0, door - half], [door + half, room / 2.0]].into_iter().enumerate() {
                let place = wall * at(0.0, (from + to) / 2.0);
                draft.fixed(format!("wall-{x}-{y}-{axis}-{part}"), [WALL * pace, to - from, 1.0], place, 0.0);
            }
            if [cell, next].contains(&goal) || rng.random_bool(BLOCKED_SHARE) {
                crates.push((wall * at(0.0, door) * turned(rng.random_range(-0.1..0.1)), 0.66));
            }
        }
    }
    for (index, (place, width)) in crates.into_iter().enumerate() {
        draft.movable(format!("crate{}", index + 1), build.load(width * pace, rng), place, 0.0);
    }
    draft
}
