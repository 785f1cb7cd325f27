//! A local optimiser in the manner of CHOMP: it bends a seed out of the obstacles, and never goes round their other side.
//!
//! As in CHOMP, a push on one point is spread over the waypoints by the inverse of the smoothness metric. The size of the
//! step is not fixed, though: it is the least that would clear the pressed samples if they moved in straight lines, so a
//! few steps are enough. Only the waypoints beside a blocked line move, so the other lines stay proved.

use smallvec::SmallVec;
use tampr_collision::Pressure;
use tampr_robot::math::{LANES, Lanes};
use tampr_robot::{Config, interpolate};

use crate::steering::steered;
use crate::{MotionPlanner, Path, Rigour, length};

/// A seed that is pressed by this many margins is given up on.
const HOPELESS: f64 = 10.0;
/// So is one that is this many times as long as the line between its ends, with a unit to spare.
const LONGEST_DETOUR: f64 = 100.0;
/// How far from things a blocked line is pushed, as a share of the robot's reach.
const MARGIN: f64 = 0.01;
/// The share of that margin at the ends of a path, and the distance in joint space over which it widens by a whole one.
const MARGIN_AT_ENDS: f64 = 0.25;
const WIDENING: f64 = 0.8;
/// A line that is still blocked after this many steps gets a waypoint where it is pressed most.
const PUSHES_BEFORE_SPLITTING: usize = 2;
/// How many samples one step relieves in turn.
const PUSHES_PER_STEP: usize = 6;
/// A sample that is pressed by less than this share of its margin is left alone.
const SLIGHT: f32 = 0.1;
/// In square metres for each square radian. It keeps a sample with little leverage from causing a wild step.
const DAMPING: f32 = 0.005;
/// In joint space.
const LONGEST_STEP: f64 = 0.8;

/// CHOMP's step on smoothness alone: it takes each waypoint this `share` of the way to the evenly spaced straight line.
pub(crate) fn relax(path: &mut [Config], share: f64) {
    let last = path.len().saturating_sub(1);
    for at in 1..last {
        path[at] = interpolate(&path[at], &interpolate(&path[0], &path[last], at as f64 / last as f64), share);
    }
}

impl MotionPlanner<'_> {
    /// A proved path with the seed's ends, unless that takes more than this many `steps`.
    pub fn bend(&mut self, seed: Path, steps: usize) -> Option<Path> {
        self.bend_to(Rigour::Proved, seed, steps).ok()
    }

    /// A failure gives the last stretch of the path, as far back from the goal as it was made clear.
    pub(crate) fn bend_to(&mut self, rigour: Rigour, mut path: Path, mut steps: usize) -> Result<Path, Path> {
        let quickly = if rigour == Rigour::Proved { Rigour::ProvedCheaply } else { rigour };
        let kinematics = self.checker.kinematics();
        let last = path.len().checked_sub(1).ok_or_else(Path::new)?;
        for waypoint in path.iter_mut().take(last).skip(1) {
            waypoint.iter_mut().zip(kinematics.variables()).for_each(|(value, joint)| *value = joint.clamp(*value));
        }
        // A joint without limits has none to clamp a damaged seed to, and a line of a million turns would take hours to prove.
        if length(&path) > LONGEST_DETOUR * (1.0 + crate::distance(&path[0], &path[last])) {
            return Err(Path::new());
        }
        let margin = MARGIN * self.scale();
        let (mut pressure, mut lines) = (Pressure::default(), vec![Line::default(); last]);
        // The goal is more often at the narrow end, where a hopeless seed shows soonest.
        while let Some(at) = lines.iter().rposition(|line| !line.is_clear) {
            let is_tested = lines[at].pushes == 0;
            if is_tested && self.is_line_clear(&path[at], &path[at + 1], quickly) {
                lines[at].is_clear = true;
                continue;
            }
            if steps == 0 {
                return Err(path.split_off(at + 1));
            }
            steps -= 1;
            let margins = margins(&path, at, margin);
            self.checker.press(&path[at], &path[at + 1], margins, &mut pressure);
            let deepest = f64::from(pressure.deepest.0.into_iter().fold(0.0, f32::max));
            if deepest > HOPELESS * margin {
                return Err(path.split_off(at + 1));
            }
            if (0..LANES).all(|lane| pressure.deepest.0[lane] < margins.0[lane]) {
                lines[at].is_clear = self.is_line_clear(&path[at], &path[at + 1], rigour);
                if lines[at].is_clear {
                    continue;
                }
            }
            if deepest == 0.0 || lines.len() == 1 || lines[at].pushes >= PUSHES_BEFORE_SPLITTING {
                let lane = (0..LANES).max_by(|&a, &b| pressure.deepest.0[a].total_cmp(&pressure.deepest.0[b]));
                let share = lane.filter(|_| deepest > 0.0).map_or(0.5, |lane| sample_share(lane).clamp(0.2, 0.8));
                path.insert(at + 1, interpolate(&path[at], &path[at + 1], share));
                lines.splice(at..=at, [Line::default(); 2]);
                continue;
            }
            let ends = [at.saturating_sub(1), lines.len().min(at + 2)];
            self.yield_to(&pressure, &mut path[ends[0]..=ends[1]], at - ends[0], margins);
            lines[ends[0]..ends[1]].iter_mut().for_each(|line| line.is_clear = false);
            lines[at].pushes += 1;
        }
        Ok(steered(kinematics, &path))
    }

    /// The length, in metres, that margins are shares of.
    pub(crate) fn scale(&self) -> f64 {
        self.checker.robot().reach().clamp(0.1, 1.5)
    }

    /// Moves the inner waypoints of a stretch, so as to relieve the pressure on one of its lines.
    pub(crate) fn yield_to(&self, pressure: &Pressure, stretch: &mut [Config], line: usize, margins: Lanes) {
        let span = (stretch.len() - 1) as f32;
        // The inverse of the metric `tridiagonal(-1, 2, -1)`, between two waypoints.
        let coupling = |a: usize, b: usize| a.min(b) as f32 * (span - a.max(b) as f32) / span;
        let spread = |waypoint: usize, lane: usize| {
            let share = sample_share(lane) as f32;
            coupling(waypoint, line) * (1.0 - share) + coupling(waypoint, line + 1) * share
        };
        let norms = pressure.squared.0.map(|squared| squared.sqrt().max(1e-9));
        let is_pressed = |lane: usize| pressure.deepest.0[lane] > SLIGHT * margins.0[lane];
        let mut left: [f32; LANES] = std::array::from_fn(|lane| if is_pressed(lane) { norms[lane] } else { 0.0 });
        let mut pushes: SmallVec<[(usize, f32); 8]> = SmallVec::new();
        for _ in 0..PUSHES_PER_STEP {
            let worst = (0..LANES).max_by(|&a, &b| left[a].total_cmp(&left[b])).unwrap_or(0);
            if left[worst] < 0.3 * margins.0[worst] {
                break;
            }
            let mut gains = [0.0f32; LANES];
            for relief in &pressure.relief {
                (0..LANES).for_each(|lane| gains[lane] += relief.0[lane] * relief.0[worst]);
            }
            for (lane, gain) in gains.iter_mut().enumerate() {
                let share = sample_share(lane) as f32;
                *gain *= (spread(line, worst) * (1.0 - share) + spread(line + 1, worst) * share)
                    / (norms[lane] * norms[worst]);
            }
            let size = left[worst] / (gains[worst] + DAMPING);
            (0..LANES).for_each(|lane| left[lane] -= size * gains[lane]);
            pushes.push((worst, size / norms[worst]));
        }
        for at in 1..stretch.len() - 1 {
            let along = |relief: &Lanes| {
                f64::from(pushes.iter().map(|&(lane, size)| size * spread(at, lane) * relief.0[lane]).sum::<f32>())
            };
            let step: Config = pressure.relief.iter().map(along).collect();
            let scale = (LONGEST_STEP / step.iter().map(|it| it * it).sum::<f64>().sqrt()).min(1.0);
            for ((value, step), joint) in stretch[at].iter_mut().zip(step).zip(self.checker.kinematics().variables()) {
                *value = joint.clamp(*value + scale * step);
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Line {
    is_clear: bool,
    pushes: usize,
}

/// How far along its line a lane of a [`Pressure`] is.
fn sample_share(lane: usize) -> f64 {
    (lane as f64 + 0.5) / LANES as f64
}

/// The margin at each sample of a line. It narrows towards the path's ends, which may be close to things and cannot move.
fn margins(path: &[Config], line: usize, widest: f64) -> Lanes {
    let [before, own, after] = [&path[..=line], &path[line..=line + 1], &path[line + 1..]].map(length);
    Lanes(std::array::from_fn(|lane| {
        let from_an_end = (before + own * sample_share(lane)).min(after + own * (1.0 - sample_share(lane)));
        (widest * (MARGIN_AT_ENDS + from_an_end / WIDENING).min(1.0)) as f32
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_whole_step_on_smoothness_gives_the_even_straight_line() {
        let mut path: Path =
            [[0.0, 1.0], [3.0, -2.0], [-1.0, 0.5], [0.2, 9.0], [4.0, 3.0]].map(|it| it[..].into()).into();
        relax(&mut path, 1.0);
        for (at, waypoint) in path.iter().enumerate() {
            assert!(crate::distance(waypoint, &[at as f64, 1.0 + at as f64 / 2.0]) < 1e-12);
        }
    }
}
