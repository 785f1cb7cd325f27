//! Nine rooms of three by three cells, with a door in the middle of each wall. An obstacle wanders in each room.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use tampr::contexts::{Context, Fault, Outcome, Sampling, Simulator, Space};

use crate::factored::Tasks;

const ROOM: usize = 0;
const CELL: usize = 1;
const GOAL: usize = 2;
const CRASHED: usize = 3;
/// The cell of the first room's obstacle. The others follow.
const OBSTACLES: usize = 4;
const MOVES: [[i32; 2]; 5] = [[1, 0], [-1, 0], [0, 1], [0, -1], [0, 0]];
/// An obstacle moves in one step of this many.
const SLOTH: usize = 5;

pub(crate) struct Grid;

/// The next place in a square of three by three, if it has one that way.
fn moved(place: u32, [right, up]: [i32; 2]) -> Option<u32> {
    let [x, y] = [place as i32 % 3 + right, place as i32 / 3 + up];
    ((0..3).contains(&x) && (0..3).contains(&y)).then_some((3 * y + x) as u32)
}

impl Simulator for Grid {
    fn space(&self) -> Space {
        Space {
            sizes: [vec![9, 9, 9, 2], vec![9; 9]].concat(),
            actions: MOVES.len(),
            rewarded: vec![ROOM, GOAL, CRASHED],
        }
    }

    fn step(&mut self, state: &mut [u32], action: usize, seed: u64, kept: &[bool]) -> Result<Outcome, Fault> {
        for variable in (OBSTACLES..state.len()).filter(|&variable| kept[variable]) {
            let draw = Rng::seed_from_u64(seed ^ (variable as u64) << 48).random_range(0..4 * SLOTH);
            state[variable] = MOVES.get(draw).and_then(|&way| moved(state[variable], way)).unwrap_or(state[variable]);
        }
        let (way @ [right, up], cell) = (MOVES[action], state[CELL]);
        match (moved(cell, way), moved(state[ROOM], way)) {
            (Some(next), _) => state[CELL] = next,
            (None, Some(room)) if moved(cell, [-right, -up]) == Some(4) => {
                (state[ROOM], state[CELL]) = (room, 8 - cell)
            }
            _ => {}
        }
        state[CRASHED] = u32::from(state[OBSTACLES + state[ROOM] as usize] == state[CELL]);
        let reward = if state[CRASHED] == 1 {
            -10.0
        } else if state[ROOM] == state[GOAL] {
            100.0
        } else {
            -0.1
        };
        Ok(Outcome { reward, is_final: reward != -0.1 })
    }
}

impl Tasks for Grid {
    const SAMPLING: Sampling = Sampling { pairs: 300, resamples: 25, draws: 2, seed: 0 };
    const TASK: &[usize] = &[GOAL];
    const FEATURES: &[usize] = &[ROOM, GOAL];

    /// Each rectangle of two or more rooms.
    fn contexts() -> Vec<Context> {
        let spans = || (0..3).flat_map(|low| (low..3).map(move |high| low..=high));
        let rooms = spans().flat_map(|rows| spans().map(move |columns| (rows.clone(), columns)));
        let rooms =
            rooms.map(|(rows, columns)| Vec::from_iter(rows.flat_map(|y| columns.clone().map(move |x| 3 * y + x))));
        rooms.filter(|rooms| rooms.len() > 1).map(|rooms| Context::default().and(ROOM, rooms)).collect()
    }

    fn draw(rng: &mut Rng) -> Vec<u32> {
        let room = rng.random_range(0..9);
        let goal = (room + rng.random_range(1..9)) % 9;
        [room, 4, goal, 0].into_iter().chain((0..9).map(|_| (5 + rng.random_range(0..8)) % 9)).collect()
    }
}
