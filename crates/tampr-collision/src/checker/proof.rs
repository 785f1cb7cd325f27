//! The proof that a whole line or curve is clear. Each sample answers for the motion up to its neighbours. What coarse samples
//! leave open is sampled more finely, and what that leaves open goes to the exact layer.

use smallvec::{SmallVec, smallvec};
use tampr_robot::Course;
use tampr_robot::math::{ALL_LANES, LANES, lanes_of};

use super::{Checker, MAX_BATCHES, NO_BODIES, batches_for, sample_spacing};
use crate::exact::Encounter;
use crate::fast::{Scan, Stop, Surroundings, Suspect};
use crate::robot::Movers;

/// The first and the finest intervals, in sample spacings.
const COARSEST: f64 = 2.4;
const FINEST: f64 = 0.25;
/// Each level has at least this many times as many samples.
const REFINEMENT: f64 = 2.0;
/// How far back to look for the same pair of pieces in an earlier batch. Missing it only repeats some work.
const MERGED_SUSPECTS: usize = 256;

impl Checker<'_> {
    /// Whether the whole straight line between two configurations is clear. This is a proof.
    pub fn prove(&mut self, from: &[f64], to: &[f64]) -> bool {
        self.prove_with(&[from, to], [0.0, 1.0], true).is_ok()
    }

    /// Like [`prove`](Self::prove), but a line that only the exact layer could decide counts as not clear.
    pub fn prove_cheaply(&mut self, from: &[f64], to: &[f64]) -> bool {
        self.prove_with(&[from, to], [0.0, 1.0], false).is_ok()
    }

    /// Proves a span of any course clear, or gives a share of it at which that fails.
    pub fn prove_along(&mut self, course: &impl Course, span: [f64; 2]) -> Result<(), f64> {
        self.prove_with(course, span, true)
    }

    fn prove_with(&mut self, course: &impl Course, span: [f64; 2], goes_exact: bool) -> Result<(), f64> {
        let (kinematics, spacings) = (self.kinematics(), self.spacings(&course.pace(span)));
        let movers = Movers { robot: self.robot, load: self.load.as_ref() };
        movers.load.and_then(|load| load.spill(kinematics, course, span)).map_or(Ok(()), Err)?;
        let surroundings = Surroundings::Obstacles {
            obstacles: self.obstacles,
            solid: &self.solid,
            soft: &NO_BODIES,
            clearance: &self.clearance,
        };
        let mut open: SmallVec<[([f64; 2], f64); 8]> = smallvec![(span, (span[1] - span[0]) * spacings / COARSEST)];
        let mut undecided = Vec::new();
        while let Some(([start, end], intervals)) = open.pop() {
            let batches = batches_for(intervals + 1.0);
            let last = batches * LANES - 1;
            let (step, pace) = ((end - start) / last as f64, course.pace([start, end]));
            let is_finest =
                step * movers.travel(&pace) <= FINEST * sample_spacing(movers) || batches as f64 == MAX_BATCHES;
            let around = |[first, end]: [usize; 2]| {
                [first.saturating_sub(1), last.min(end + 1)].map(|sample| start + step * sample as f64)
            };
            movers.rates().zip(&mut self.strides).for_each(|(rates, strides)| rates.measure(&pace, step, strides));

            // Each batch spans the whole stretch, so the first one finds most collisions.
            let mut unsure: SmallVec<[usize; 32]> = SmallVec::new();
            for batch in 0..batches {
                course.fill(&mut self.configs, start + step * batch as f64, step * batches as f64);
                self.batch.place(movers, &self.configs, ALL_LANES);
                let mut scan = Scan::new(movers, &self.batch, Some(&self.strides), Stop::All);
                scan.surroundings(surroundings);
                scan.own_pairs();
                let sample = |lane: usize| lane * batches + batch;
                if scan.live == 0 || is_finest && !goes_exact && !scan.suspects.is_empty() {
                    return Err(start + step * sample(lanes_of(scan.hit).next().unwrap_or(0)) as f64);
                }
                if is_finest {
                    for Suspect { encounter, unsure, .. } in scan.suspects {
                        merge(
                            &mut undecided,
                            encounter,
                            around([unsure.trailing_zeros(), unsure.ilog2()].map(|lane| sample(lane as usize))),
                        );
                    }
                } else {
                    unsure.extend(
                        lanes_of(scan.suspects.iter().fold(0, |lanes, suspect| lanes | suspect.unsure)).map(sample),
                    );
                }
            }
            unsure.sort_unstable();
            let runs = unsure.chunk_by(|a, b| b - a <= 2).map(|run| around([run[0], run[run.len() - 1]]));
            open.extend(runs.map(|span| (span, REFINEMENT * (span[1] - span[0]) / step)));
        }
        undecided.into_iter().try_for_each(|(encounter, span)| {
            let frames = span.map(|fraction| kinematics.frames(&course.at(fraction)));
            encounter
                .contact(kinematics, course, (span, &course.pace(span)), [&frames[0], &frames[1]], &mut self.gaps)
                .map_or(Ok(()), Err)
        })
    }
}

fn merge<'a>(undecided: &mut Vec<(Encounter<'a>, [f64; 2])>, encounter: Encounter<'a>, span: [f64; 2]) {
    match undecided.iter_mut().rev().take(MERGED_SUSPECTS).find(|(known, _)| known.is_same(&encounter)) {
        Some((_, known)) => *known = [known[0].min(span[0]), known[1].max(span[1])],
        None => undecided.push((encounter, span)),
    }
}
