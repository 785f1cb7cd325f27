//! The proof that a whole line is clear. Each sample answers for the motion up to its neighbours. What coarse samples
//! leave open is sampled more finely, and what that leaves open goes to the exact layer.

use smallvec::{SmallVec, smallvec};
use tampr_robot::interpolate;
use tampr_robot::math::{ALL_LANES, LANES, lanes_of};

use super::{Checker, MAX_BATCHES, NO_BODIES, batches_for, fill_lanes};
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
        self.prove_with(from, to, true)
    }

    /// Like [`prove`](Self::prove), but a line that only the exact layer could decide counts as not clear.
    pub fn prove_cheaply(&mut self, from: &[f64], to: &[f64]) -> bool {
        self.prove_with(from, to, false)
    }

    fn prove_with(&mut self, from: &[f64], to: &[f64], goes_exact: bool) -> bool {
        let (line, kinematics, spacings) = ([from, to], self.kinematics(), self.spacings([from, to]));
        let movers = Movers { robot: self.robot, load: self.load.as_ref() };
        if movers.load.is_some_and(|load| load.spill(kinematics, line).is_some()) {
            return false;
        }
        let surroundings = Surroundings::Obstacles {
            obstacles: self.obstacles,
            solid: &self.solid,
            soft: &NO_BODIES,
            clearance: &self.clearance,
        };
        let mut open: SmallVec<[([f64; 2], f64); 8]> = smallvec![([0.0, 1.0], spacings / COARSEST)];
        let mut undecided = Vec::new();
        while let Some(([start, end], intervals)) = open.pop() {
            let batches = batches_for(intervals + 1.0);
            let last = batches * LANES - 1;
            let step = (end - start) / last as f64;
            let is_finest = step * spacings <= FINEST || batches as f64 == MAX_BATCHES;
            let around = |[first, end]: [usize; 2]| {
                [first.saturating_sub(1), last.min(end + 1)].map(|sample| start + step * sample as f64)
            };
            movers.rates().zip(&mut self.strides).for_each(|(rates, strides)| rates.measure(line, step, strides));

            // Each batch spans the whole stretch, so the first one finds most collisions.
            let mut unsure: SmallVec<[usize; 32]> = SmallVec::new();
            for batch in 0..batches {
                fill_lanes(&mut self.configs, line, start + step * batch as f64, step * batches as f64);
                self.batch.place(movers, &self.configs, ALL_LANES);
                let mut scan = Scan::new(movers, &self.batch, Some(&self.strides), Stop::All);
                scan.surroundings(surroundings);
                scan.own_pairs();
                if scan.live == 0 || is_finest && !goes_exact && !scan.suspects.is_empty() {
                    return false;
                }
                let sample = |lane: usize| lane * batches + batch;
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
        undecided.into_iter().all(|(encounter, span)| {
            let frames = span.map(|fraction| kinematics.frames(&interpolate(from, to, fraction)));
            encounter.contact(kinematics, line, span, [&frames[0], &frames[1]]).is_none()
        })
    }
}

fn merge<'a>(undecided: &mut Vec<(Encounter<'a>, [f64; 2])>, encounter: Encounter<'a>, span: [f64; 2]) {
    match undecided.iter_mut().rev().take(MERGED_SUSPECTS).find(|(known, _)| known.is_same(&encounter)) {
        Some((_, known)) => *known = [known[0].min(span[0]), known[1].max(span[1])],
        None => undecided.push((encounter, span)),
    }
}
