//! Masks of exogenous variables, in a depot where porters carry crates about. The robot has to catch up with one crate
//! without running into a porter. Each mask is learned on some starts and measured on others.

use std::error::Error;
use std::io::{Write, stdout};
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use tampr::contexts::{Abstraction, Agent, Fault, Masking, Outcome, Search, Simulator, Space};
use tampr_benches::sized;

const WIDTH: u32 = 24;
const COLUMN: usize = 0;
const ROW: usize = 1;
/// 0 while the robot is on its way, 1 once it has the crate, and 2 once it has run into a porter.
const FATE: usize = 2;
/// Each aisle has three variables from here on: where its porter is, which way that is going, and where its crate is.
const AISLES: usize = 3;

/// The robot starts in row 0, and aisle `n` is row `2 n + 1`. It wants the crate in the first.
struct Depot {
    aisles: usize,
    /// The chance that a porter in any other aisle pauses in a step. The first one's is 0.03.
    unrest: f64,
}

impl Simulator for Depot {
    fn space(&self) -> Space {
        let sizes = [vec![WIDTH, 2 * self.aisles as u32 + 1, 3], [WIDTH, 2, WIDTH].repeat(self.aisles)].concat();
        Space { sizes, actions: 5, rewarded: vec![FATE] }
    }

    fn step(&mut self, state: &mut [u32], action: usize, seed: u64, kept: &[bool]) -> Result<Outcome, Fault> {
        let (robot, aisles) = state.split_at_mut(AISLES);
        let moved = |place: u32, by: i32, size: u32| place.saturating_add_signed(by).min(size - 1);
        for (aisle, (it, kept)) in aisles.chunks_mut(3).zip(kept[AISLES..].chunks(3)).enumerate() {
            if kept.contains(&true) {
                // A porter drags its crate along behind it, turns at the walls, and now and then pauses.
                let mut luck = Rng::seed_from_u64(seed ^ (aisle as u64) << 48);
                let (porter, way) = (it[0], 2 * it[1] as i32 - 1);
                it[0] = if luck.random_bool(if aisle == 0 { 0.03 } else { self.unrest }) {
                    porter
                } else {
                    moved(porter, way, WIDTH)
                };
                it[1] = if [0, WIDTH - 1].contains(&it[0]) { u32::from(it[0] == 0) } else { it[1] };
                it[2] = if it[0].abs_diff(it[2]) > 2 {
                    moved(it[2], if it[0] > it[2] { 1 } else { -1 }, WIDTH)
                } else {
                    it[2]
                };
            }
        }
        let [right, up] = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]][action];
        robot[COLUMN] = moved(robot[COLUMN], right, WIDTH);
        robot[ROW] = moved(robot[ROW], up, 2 * self.aisles as u32 + 1);
        let (column, aisle) = (robot[COLUMN], (robot[ROW] % 2 == 1).then_some(robot[ROW] as usize / 2));
        robot[FATE] = match aisle {
            Some(aisle) if aisles[3 * aisle].abs_diff(column) <= 1 => 2,
            Some(0) if aisles[2] == column => 1,
            _ => 0,
        };
        Ok(Outcome { reward: [-1.0, 100.0, -100.0][robot[FATE] as usize], is_final: robot[FATE] > 0 })
    }
}

impl Depot {
    fn starts(&self, count: usize, rng: &mut Rng) -> Vec<Vec<u32>> {
        let start = |_| {
            let mut state = Vec::from_iter(self.space().sizes.into_iter().map(|size| rng.random_range(0..size)));
            (state[ROW], state[FATE]) = (0, 0);
            state
        };
        (0..count).map(start).collect()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let agent = Agent { search: Search::BreadthFirst { states: 4000 }, horizon: 40, seed: 0 };
    let (mut out, masking) = (stdout(), Masking::default());
    let numbers = |mask: &Abstraction| Vec::from_iter((0..mask.kept().len()).filter(|&it| mask.kept()[it]));
    let mean = |worths: Vec<f64>| worths.iter().sum::<f64>() / worths.len() as f64;
    let cases = [(10, 0.3), (10, 0.03), (2, 0.3)].into_iter();
    for ((aisles, unrest), seed) in cases.flat_map(|case| (100..sized(105, 101)).map(move |seed| (case, seed))) {
        let (mut depot, mut rng, agent) =
            (Depot { aisles, unrest }, Rng::seed_from_u64(seed), Agent { seed: seed << 32, ..agent });
        let [training, unseen] = [sized(300, 3), sized(1000, 3)].map(|count| depot.starts(count, &mut rng));
        let began = Instant::now();
        let mask = agent.learn_mask(&mut depot, &training, masking)?;
        writeln!(
            out,
            "{} exogenous variables, unrest {unrest}, seed {seed}: learned in {:.2?}",
            3 * aisles,
            began.elapsed()
        )?;

        let count = mask.kept().len();
        let keeping = |bits: usize| {
            Abstraction::keeping((0..count).map(|it| it < AISLES || bits >> (it - AISLES) & 1 == 1).collect())
        };
        let mut masks = vec![("all", keeping(usize::MAX)), ("none", keeping(0)), ("learned", mask)];
        if aisles == 2 {
            let mut best = (f64::NEG_INFINITY, keeping(0));
            for mask in (0..1 << (3 * aisles)).map(keeping) {
                let worth = mean(agent.worths(&mut depot, &mask, &training, masking.price)?);
                best = if worth > best.0 { (worth, mask) } else { best };
            }
            masks.push(("brute force", best.1));
        }
        for (name, mask) in masks {
            let began = Instant::now();
            let reward = mean(Agent { seed: !agent.seed >> 1, ..agent }.worths(&mut depot, &mask, &unseen, 0.0)?);
            let (each, kept) = (began.elapsed() / unseen.len() as u32, numbers(&mask));
            writeln!(out, "  {name:12} return {reward:5.1}; {each:9.1?} an episode; keeps {:?}", &kept[AISLES..])?;
        }
    }
    Ok(())
}
