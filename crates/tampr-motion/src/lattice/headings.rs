//! Sets of headings as bits around a circle.

use tampr_robot::math::{LANES, Mask};

pub(super) const HEADING_STEP: f64 = std::f64::consts::TAU / LANES as f64;
const UNREACHED: u32 = u32::MAX / 2;
/// The cost of passing through a cell with a heading that is one step from a collision.
const BRINK_COST: u32 = 3;

/// The two headings that are most nearly in line with a step to a cell close by.
pub(super) fn along(step: [i32; 2]) -> Mask {
    let sixteenths = match step.map(i32::abs) {
        [_, 0] => 0,
        [0, _] => 4,
        [x, y] => 2 + (y - x),
    };
    0x0101 << if step[0] * step[1] < 0 { 8 - sixteenths } else { sixteenths }
}

/// The headings of `open` that can be turned to from `seeds`.
pub(super) fn spread(mut seeds: Mask, open: Mask) -> Mask {
    loop {
        let wider = (seeds | seeds.rotate_left(1) | seeds.rotate_right(1)) & open;
        if wider == seeds {
            return seeds;
        }
        seeds = wider;
    }
}

/// Chooses headings along a row of cells, from heading 0 in the first to `last` in the last. It turns little, and where
/// there is room. Each result is a cell's index and the signed number of steps turned since the start.
pub(super) fn steer(cells: &[Mask], last: usize) -> Vec<(usize, i32)> {
    let turned = |heading: usize, turn: i8| (heading as i32 + i32::from(turn)).rem_euclid(LANES as i32) as usize;
    let mut costs = [UNREACHED; LANES];
    costs[0] = 0;
    // For each cell and heading, the turn that leads to it, or 0 if it is kept from the cell before.
    let mut turns = vec![[0i8; LANES]; cells.len()];
    for (&open, turns) in cells.iter().zip(&mut turns) {
        let has = |mask: Mask, heading: usize| mask >> heading & 1 == 1;
        let roomy = open & open.rotate_left(1) & open.rotate_right(1);
        for (heading, cost) in costs.iter_mut().enumerate() {
            *cost = if has(open, heading) { *cost + BRINK_COST * u32::from(!has(roomy, heading)) } else { UNREACHED };
        }
        let turn_cost = 4 + open.count_zeros() / 2;
        for turn in [1, -1] {
            let mut heading = 0;
            for _ in 0..2 * LANES {
                let next = turned(heading, turn);
                if has(open, next) && costs[heading] + turn_cost < costs[next] {
                    (costs[next], turns[next]) = (costs[heading] + turn_cost, turn);
                }
                heading = next;
            }
        }
    }

    let (mut heading, mut steps) = (last, 0);
    let mut poses = Vec::new();
    for (cell, turns) in turns.iter().enumerate().rev() {
        poses.push((cell, steps));
        while turns[heading] != 0 {
            steps -= i32::from(turns[heading]);
            heading = turned(heading, -turns[heading]);
            poses.push((cell, steps));
        }
    }
    poses.iter().rev().map(|&(cell, total)| (cell, total - steps)).collect()
}
