//! Known answers from a small table, and properties on random ones.

mod order;
mod ranker;
mod score_space;

use rand::RngExt;
use rand::rngs::SmallRng;
use tampr_learning::seeds::Table;

/// Five grasps in eight scenes, from Bagnell's lecture "Multiple Prediction in Robotics".
fn lecture() -> Table {
    let rows = ["01010", "10010", "00001", "00010", "10001", "00001", "01100", "10110"];
    Table::from_rows(5, rows.map(|row| Vec::from_iter(row.chars().map(|cell| f32::from(cell == '1'))))).unwrap()
}

/// Whole scores from 0 to `highest`, most of them 0, so that ties are common and sums are exact.
fn random_rows(rng: &mut SmallRng, scenes: usize, candidates: usize, highest: u8) -> Vec<Vec<f32>> {
    let density = rng.random_range(0.02..0.6);
    let mut score = || if rng.random_bool(density) { rng.random_range(1..=highest).into() } else { 0.0 };
    (0..scenes).map(|_| (0..candidates).map(|_| score()).collect()).collect()
}

/// The trials that it takes to succeed in every scene.
fn total_depth<L: IntoIterator<Item = usize>>(table: &Table, list: impl Fn(usize) -> L) -> usize {
    (0..table.scenes()).map(|scene| table.depth(scene, list(scene)).unwrap()).sum()
}
