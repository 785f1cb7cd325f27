//! Shortens a path, and proves what is left.

use ordered_float::OrderedFloat;
use rand::RngExt;
use tampr_robot::{Config, interpolate};

use crate::steering::steered;
use crate::{MotionPlanner, Path, Rigour, distance, length};

const MAX_ROUNDS: usize = 6;
/// As shares of the path's length: the least gain that is worth a test, and that is worth another round.
const LEAST_CUT: f64 = 0.009;
const LEAST_STRAIGHTENING: f64 = 0.018;
const LEAST_PROGRESS: f64 = 0.03;
/// Joints are straightened only on a path that is this many times as long as the line between its ends.
const WINDING: f64 = 1.2;
/// A line that the samples wrongly passed is bent this many times, each further by this much in joint space.
const NUDGES: usize = 16;
const NUDGE_STEP: f64 = 0.015;
const REPAIR_ITERATIONS: usize = 300;

/// A path, and which of its lines are proved.
struct Draft {
    path: Path,
    proved: Vec<bool>,
}

impl MotionPlanner<'_> {
    /// A shorter path with the same ends, every line of which is proved clear of the solid bodies.
    pub fn finish(&mut self, path: &[Config]) -> Option<Path> {
        self.finish_within(path, REPAIR_ITERATIONS * self.effort)
    }

    /// The same, with so many `iterations` to search for a way round each line that is not clear.
    fn finish_within(&mut self, path: &[Config], iterations: usize) -> Option<Path> {
        let _span = tracing::trace_span!("finish").entered();
        let kinematics = self.checker.kinematics();
        let mut path = steered(kinematics, path);
        path.dedup();
        let mut draft = Draft { proved: vec![false; path.len().checked_sub(1)?], path };
        if !kinematics.rolls() {
            self.tighten(&mut draft);
        }

        let Draft { path, proved } = draft;
        let (mut finished, mut at) = (vec![path[0].clone()], 0);
        while at + 1 < path.len() {
            if proved[at] || self.is_line_clear(&path[at], &path[at + 1], Rigour::Proved) {
                at += 1;
                finished.push(path[at].clone());
            } else {
                let next = (at + 1..path.len()).find(|&next| self.checker.is_clear(&path[next]))?;
                finished.extend(self.repair(&path[at], &path[next], iterations)?.into_iter().skip(1));
                at = next;
            }
        }
        Some(steered(kinematics, &finished))
    }

    /// The path itself, if all its lines can be proved.
    pub fn keep(&mut self, path: &[Config]) -> Option<Path> {
        let path = steered(self.checker.kinematics(), path);
        path.windows(2).all(|line| self.checker.prove(&line[0], &line[1])).then_some(path)
    }

    /// Like [`finish`](Self::finish), for a path that is nearly straight and should stay so.
    pub fn follow(&mut self, path: &[Config]) -> Option<Path> {
        let ends = [path.first()?, path.last()?];
        let is_direct = path.len() > 2
            && !self.checker.kinematics().slips(ends[0], ends[1])
            && self.checker.prove(ends[0], ends[1]);
        // Such a path leads into a tight place, where a search is slow. Another grasp is quicker to find.
        if is_direct { Some(ends.map(Config::clone).into()) } else { self.finish_within(path, self.effort) }
    }

    /// Drops the waypoints that a clear line seems to pass by. The path's own lines are taken on trust.
    pub fn skip_waypoints(&mut self, path: &[Config]) -> Path {
        self.leap_along(path, Rigour::Sampled)
    }

    fn leap_along(&mut self, path: &[Config], rigour: Rigour) -> Path {
        let (mut kept, mut at) = (path.iter().take(1).cloned().collect::<Path>(), 0);
        while at + 1 < path.len() {
            // Far waypoints come first because they fail quickly.
            let leaps = std::iter::successors(Some(path.len() - 1 - at), |leap| Some(leap * 3 / 4));
            at += leaps
                .take_while(|&leap| leap > 1)
                .find(|leap| self.is_line_clear(&path[at], &path[at + leap], rigour))
                .unwrap_or(1);
            kept.push(path[at].clone());
        }
        kept
    }

    /// A proved path in place of a line that is not clear.
    fn repair(&mut self, from: &Config, to: &Config, iterations: usize) -> Option<Path> {
        for nudge in 2..NUDGES + 2 {
            let mut via = interpolate(from, to, self.rng.random_range(0.2..0.8));
            for (value, variable) in via.iter_mut().zip(self.checker.kinematics().variables()) {
                *value = variable.clamp(*value + NUDGE_STEP * nudge as f64 * self.rng.random_range(-1.0..1.0));
            }
            if self.is_line_clear(from, &via, Rigour::Proved) && self.is_line_clear(&via, to, Rigour::Proved) {
                return Some(vec![from.clone(), via, to.clone()]);
            }
        }
        let (detour, _) = self.connect(from, std::slice::from_ref(to), iterations, Rigour::Proved)?;
        Some(self.leap_along(&detour, Rigour::Proved))
    }

    /// Every change is proved as it is made, so a path can be drawn tight without ever needing repair for it.
    fn tighten(&mut self, draft: &mut Draft) {
        let direct = distance(&draft.path[0], &draft.path[draft.path.len() - 1]);
        for round in 0..MAX_ROUNDS {
            let before = length(&draft.path);
            if before - direct <= LEAST_STRAIGHTENING * before {
                return;
            }
            if round > 0 {
                self.drop_waypoints(draft);
            }
            if length(&draft.path) > WINDING * direct {
                self.straighten_joints(draft, LEAST_STRAIGHTENING * before);
            }
            self.cut_corners(draft, LEAST_CUT * before);
            if before - length(&draft.path) < LEAST_PROGRESS * before {
                return;
            }
        }
    }

    fn drop_waypoints(&mut self, Draft { path, proved }: &mut Draft) {
        let mut at = 0;
        while at + 2 < path.len() {
            if self.is_line_clear(&path[at], &path[at + 2], Rigour::ProvedCheaply) {
                path.remove(at + 1);
                proved.splice(at..at + 2, [true]);
            } else {
                at += 1;
            }
        }
    }

    fn cut_corners(&mut self, Draft { path, proved }: &mut Draft, least_gain: f64) {
        let mut at = 1;
        while at + 1 < path.len() {
            let cuts = (1..).map(|halvings| {
                [at - 1, at + 1].map(|other| interpolate(&path[at], &path[other], 0.5f64.powi(halvings)))
            });
            let mut worthwhile =
                cuts.take_while(|[a, b]| distance(a, &path[at]) + distance(b, &path[at]) - distance(a, b) > least_gain);
            if let Some(cut) = worthwhile.find(|[a, b]| self.is_line_clear(a, b, Rigour::ProvedCheaply)) {
                path.splice(at..=at, cut);
                proved.insert(at, true);
                at += 1;
            }
            at += 1;
        }
    }

    /// Makes one joint at a time move evenly from end to end. A detour that only some joints need drags the rest along.
    fn straighten_joints(&mut self, draft: &mut Draft, least_gain: f64) {
        let mut joints: Vec<(f64, usize)> =
            (0..draft.path[0].len()).map(|joint| (length(&straightened(&draft.path, joint)), joint)).collect();
        joints.sort_by_cached_key(|it| OrderedFloat(it.0));
        let worthwhile = length(&draft.path) - least_gain;
        for (_, joint) in joints.into_iter().take_while(|&(length, _)| length < worthwhile) {
            let path = straightened(&draft.path, joint);
            if length(&path) < length(&draft.path) - least_gain
                && self.checker.glances_clear(&path)
                && path.windows(2).all(|line| self.is_line_clear(&line[0], &line[1], Rigour::ProvedCheaply))
            {
                draft.path = path;
                draft.proved.fill(true);
            }
        }
    }
}

fn straightened(path: &[Config], joint: usize) -> Path {
    let (total, last, mut passed) = (length(path), path.len() - 1, 0.0);
    let mut straightened = path.to_vec();
    for at in 1..last {
        passed += distance(&path[at - 1], &path[at]);
        straightened[at][joint] = path[0][joint] + (path[last][joint] - path[0][joint]) * passed / total;
    }
    straightened
}
