//! Says in words who wins, and which planners are missing from the tables.

use super::comparison::{Contrast, Pair};
use super::{figure, grouped};
use crate::harness::{Outcome, Row};

/// A sentence for each planner that does not support some of the scenes.
pub(super) fn omissions(rows: &[Row]) -> Vec<String> {
    let sentence = |(planner, rows): (&String, Vec<&Row>)| {
        let refused: Vec<&Row> =
            rows.iter().copied().filter(|row| row.measured.outcome == Outcome::Unsupported).collect();
        let Row { scene, measured, .. } = refused.first()?;
        let [count, all] = [&refused, &rows].map(|rows| grouped(rows, |row| &row.scene).len());
        let share = match count == all {
            true => "supports none of the scenes, so it is in no table or plot".to_owned(),
            false => format!("does not support {count} of the {all} scenes, which its figures leave out"),
        };
        let example =
            if measured.detail.is_empty() { String::new() } else { format!(" For {scene}: {}.", measured.detail) };
        Some(format!("{planner} {share}.{example}"))
    };
    grouped(rows, |row| &row.planner).into_iter().filter_map(sentence).collect()
}

/// How two planners compare on the runs that both attempted. A difference counts only if chance does not explain it.
pub(super) fn duel(names: [&str; 2], pairs: &[Pair]) -> String {
    let [first, second] = names;
    if pairs.is_empty() {
        return format!("{first} and {second} have no run in common.");
    }
    let contrast = Contrast::new(pairs, 0.95);
    let [solver, faster, shorter] = contrast.leaders(0.95);
    let outcome = match (solver, faster) {
        (Some(winner), _) | (None, Some(winner)) => format!("{} beats {}", names[winner], names[1 - winner]),
        (None, None) => format!("Neither {first} nor {second} clearly wins"),
    };
    let solved = [0, 1].map(|side| pairs.iter().filter(|pair| pair[side].solved_in().is_some()).count());
    let mut text =
        format!("{outcome}. Of {} runs, {first} solves {} and {second} solves {}.", pairs.len(), solved[0], solved[1]);
    let [time, cost] = contrast.ratios().map(|ratio| figure(ratio.max(1.0 / ratio)));
    text.extend(faster.map(|side| format!(" Where both do, {} plans {time} times as fast.", names[side])));
    text.extend(shorter.map(|side| format!(" The plans of {} take the robot {cost} times as long.", names[1 - side])));
    text
}
