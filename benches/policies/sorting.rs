//! The habit "sort by tag, and put the tall ones at the back". It is shown three times with five cans of two colours, and
//! tried with twenty of three. No tag says which can is tall or which tray is at the back.

use std::io::{Write, stdout};
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tampr::{Body, Habit, Planner, Region, Robot, Scene};
use tampr_benches::sized;

use crate::Outcome;

const COLOURS: [&str; 3] = ["red", "blue", "green"];
const TRAY: f64 = 0.2;

/// A scene, and for each can the middle of the tray that it belongs in. Only a demonstration's goal says so.
fn scene(cans: usize, colours: usize, has_goal: bool, rng: &mut Rng) -> Outcome<(Scene, Vec<[f64; 3]>)> {
    let (mut lanes, mut goal, mut wanted) = ([-0.24, 0.0, 0.24], String::new(), Vec::new());
    lanes.shuffle(rng);
    let middle = |colour: usize, row: usize| [0.45 + 0.22 * row as f64, lanes[colour], 0.0];
    let mut builder = Scene::builder(Robot::arm()).fixed(Body::cuboid("table", [2.0, 2.0, 0.04]).at([0.0, 0.0, -0.02]));
    for (colour, row) in (0..colours).flat_map(|colour| [(colour, 0), (colour, 1)]) {
        let tray = Region::new(format!("tray{colour}{row}"), [TRAY; 2]).at(middle(colour, row));
        builder = builder.region(tray.tag(COLOURS[colour]));
    }
    let mut spots = Vec::new();
    for (name, side) in [("left", 1.0), ("right", -1.0)] {
        builder = builder.region(Region::new(name, [0.66, 0.33]).at([0.2, 0.56 * side, 0.0]));
        spots.extend((0..18).map(|it| [-0.075 + 0.11 * f64::from(it / 3), (0.45 + 0.11 * f64::from(it % 3)) * side]));
    }
    spots.shuffle(rng);
    for (can, [x, y]) in spots.into_iter().take(cans).enumerate() {
        let (colour, row) = (rng.random_range(0..colours), if can < 2 { can } else { rng.random_range(0..2) });
        let height = rng.random_range(0.05..0.07) + 0.07 * row as f64;
        let body = Body::cylinder(format!("can{can}"), rng.random_range(0.015..0.02), height).at([x, y, height / 2.0]);
        builder = builder.movable(body.tag(COLOURS[colour]));
        goal.extend(has_goal.then(|| format!("(in can{can} tray{colour}{row})")));
        wanted.push(middle(colour, row));
    }
    Ok((builder.goal(format!("(and {goal})")).build()?, wanted))
}

pub(crate) fn measure(seed: u64) -> Outcome {
    let (mut rng, mut shown) = (Rng::seed_from_u64(seed), Vec::new());
    for _ in 0..3 {
        let (small, _) = scene(5, 2, true, &mut rng)?;
        shown.push((Planner::new().plan(&small)?, small));
    }
    let began = Instant::now();
    let habit = Habit::learn(&Vec::from_iter(shown.iter().map(|(plan, scene)| (scene, plan))))?;
    let (learning, count, mut right, mut times) = (began.elapsed(), sized(100, 1), 0, Vec::new());
    for _ in 0..count {
        let ((large, wanted), began) = (scene(20, 3, false, &mut rng)?, Instant::now());
        let Ok(plan) = Planner::new().plan(&habit.apply(&large)?) else { continue };
        times.push(began.elapsed());
        let end = large.after(&plan, plan.steps.len())?;
        let is_home = |(can, middle): (usize, &[f64; 3])| {
            let pose = end.pose(&format!("can{can}"));
            pose.is_ok_and(|it| {
                (it.translation.x - middle[0]).abs().max((it.translation.y - middle[1]).abs()) < TRAY / 2.0
            })
        };
        right += usize::from(wanted.iter().enumerate().all(is_home) && large.check(&plan).is_ok());
    }
    // The reduced run is a test too.
    if sized(false, right < count) {
        return Err(format!("these rules do not sort:\n{}", habit.rules()).into());
    }
    times.sort();
    let (rules, median) = (habit.rules(), times.get(times.len() / 2).copied().unwrap_or_default());
    Ok(writeln!(
        stdout(),
        "{rules}sorting {seed}: learned in {learning:.2?}; {right} of {count} right; median {median:.1?}\n"
    )?)
}
