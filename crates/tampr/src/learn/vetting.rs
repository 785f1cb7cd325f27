//! Tries each part of what was learned on scenes that it was not learned from.

use std::fmt;

use super::Trainer;
use crate::{Experience, Plan, Planner, Scene};

/// Each scene is planned with this many seeds.
const SEEDS: u64 = 3;
/// A part loses if it adds this share to the time or to the plans' duration, and a standard error on top.
const TOLERANCE: f64 = 0.02;
/// It also loses if it adds this share to the duration, however unsure that figure is.
const SLOWEST: f64 = 0.05;

/// How one part of an experience fared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The name of a [`GuidePart`](crate::GuidePart), or `library` or `contexts`.
    pub part: String,
    /// Whether it stays.
    pub is_kept: bool,
    /// The runs that were solved without it, and with it.
    pub solved: [usize; 2],
    /// By geometric mean, what it multiplies the time of planning by.
    pub time: f64,
    /// The same for the time that the plans take to execute.
    pub duration: f64,
}

impl Trainer<'_> {
    /// Adds the library of `learned`, its contexts and the parts of its guide one at a time. It leaves out each that solves
    /// fewer of the `held_out` scenes, makes the plans slower, or makes planning slower for no quicker plans. That is timed,
    /// so two runs may differ.
    pub fn vet(&self, mut learned: Experience, held_out: &[&Scene]) -> (Experience, Vec<Verdict>) {
        if held_out.is_empty() {
            return (learned, Vec::new());
        }
        let (mut kept, mut verdicts) = (self.experience.cloned().unwrap_or_default(), Vec::new());
        let mut admits = |part: String, pair: [&Experience; 2]| {
            verdicts.push(self.compare(part, pair, held_out));
            verdicts[verdicts.len() - 1].is_kept
        };
        if learned.has_library() {
            let mut with = kept.clone().and(learned.clone());
            (with.guide, with.contexts) = (kept.guide.clone(), kept.contexts.clone());
            match admits("library".to_owned(), [&kept, &with]) {
                true => kept = with,
                false => learned = learned.without_library(),
            }
        }
        if let Some(contexts) = learned.contexts.take() {
            kept.contexts = None;
            let with = kept.clone().and(contexts.clone().into());
            learned.contexts = admits("contexts".to_owned(), [&kept, &with]).then_some(contexts);
            kept.contexts.clone_from(&learned.contexts);
        }
        if let Some(guide) = learned.guide.take() {
            let mut parts = Vec::new();
            for part in guide.parts() {
                let pair = [parts.clone(), [&parts[..], &[part]].concat()];
                let pair = pair.map(|parts| kept.clone().and(guide.clone().only(&parts).into()));
                parts.extend(admits(part.to_string(), pair.each_ref()).then_some(part));
            }
            learned.guide = Some(guide.only(&parts)).filter(|guide| !guide.is_empty());
        }
        (learned, verdicts)
    }

    fn compare(&self, part: String, experiences: [&Experience; 2], scenes: &[&Scene]) -> Verdict {
        let plan = |scene: &Scene, seed: u64, experience: &Experience| {
            let planner = Planner::new().seed(self.seed.wrapping_add(seed)).time_limit(self.time_limit);
            planner.cancellation(&self.cancellation).experience(experience).plan(scene).ok()
        };
        // Of two runs in turn, the quicker counts. The other may have warmed a cache, or waited for a core.
        let run = |(scene, seed): (&Scene, u64)| {
            let first = experiences.map(|experience| plan(scene, seed, experience));
            let figures = |side: usize| {
                let first: &Plan = first[side].as_ref()?;
                let again = plan(scene, seed, experiences[side]).map_or(f64::INFINITY, |it| it.stats.seconds);
                Some([first.stats.seconds.min(again), first.duration()])
            };
            [0, 1].map(figures)
        };
        let problems = scenes.iter().flat_map(|&scene| (0..SEEDS).map(move |seed| (scene, seed)));
        Verdict::on(part, &Vec::from_iter(problems.map(run)))
    }
}

impl Verdict {
    /// Each run has the seconds of planning and of executing, without the part and with it, where there was a plan.
    fn on(part: String, runs: &[[Option<[f64; 2]>; 2]]) -> Self {
        let solved = [0, 1].map(|side| runs.iter().filter(|run| run[side].is_some()).count());
        let changes = [0, 1].map(|figure| {
            let ratios = runs.iter().filter_map(|&[without, with]| Some(with?[figure] / without?[figure]));
            mean_and_error(&Vec::from_iter(ratios.map(f64::ln).filter(|it| it.is_finite())))
        });
        let is_quicker = changes[1][0] + changes[1][1] < -TOLERANCE;
        let is_no_worse = changes.iter().all(|[mean, error]| mean - error <= TOLERANCE) && changes[1][0] <= SLOWEST;
        let is_kept = solved[1] > solved[0] || solved[1] == solved[0] && (is_quicker || is_no_worse);
        Self { part, is_kept, solved, time: changes[0][0].exp(), duration: changes[1][0].exp() }
    }
}

fn mean_and_error(values: &[f64]) -> [f64; 2] {
    let count = values.len().max(1) as f64;
    let mean = values.iter().sum::<f64>() / count;
    [mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>().sqrt() / count]
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { part, is_kept, solved: [without, with], time, duration } = self;
        let fate = if *is_kept { "kept" } else { "left out" };
        write!(
            formatter,
            "{part}: {fate}; planning takes {time:.2} times as long with it, and the plans {duration:.2} times"
        )?;
        if with == without { Ok(()) } else { write!(formatter, "; it solves {with} of the runs in place of {without}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_left_out_if_it_loses_by_more_than_chance() {
        let on = |with: [Option<[f64; 2]>; 2]| Verdict::on("it".to_owned(), &with.map(|it| [Some([1.0, 9.0]), it]));
        assert!(on([Some([0.5, 9.0]); 2]).is_kept);
        assert!(on([Some([0.7, 9.0]), Some([1.6, 9.0])]).is_kept);
        assert!(!on([Some([1.1, 9.0]); 2]).is_kept);
        assert!(!on([Some([0.5, 10.0]); 2]).is_kept);
        assert!(on([Some([1.1, 8.0]); 2]).is_kept);
        assert!(!on([Some([1.0, 7.0]), Some([1.0, 14.0])]).is_kept);
        assert_eq!(
            on([Some([0.5, 9.0]), None]).to_string(),
            "it: left out; planning takes 0.50 times as long with it, and the plans 1.00 times; it solves 1 of the runs in place of 2"
        );
    }
}
