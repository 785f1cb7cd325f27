//! Rounds the corners of a path with parabolas. A differential drive gets an arc in place of each turn on the spot.

use std::f64::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use tampr_robot::math::wrap_angle;
use tampr_robot::{Config, Course, Pace, distance, interpolate};

use super::{Guard, Spline, Timer};

/// A rounding that is blocked shrinks to this share of its size, until it is so small that a stop takes no longer.
const SHRINKING: f64 = 0.6;
/// A rounding reaches at most this many times as far along one line as along the other. A more lopsided one bends too
/// sharply at its short end.
const LOPSIDED: f64 = 2.0;
/// An arc has a point for each turn of the base by this many radians.
const ARC_STEP: f64 = 0.05;
/// The share of a line at the end of a path that a rounding may take, if it need not stay straight.
const END_SHARE: f64 = 0.9;

/// A quadratic Bézier curve: it leaves its first point towards the second, and comes to its third from there.
pub(super) struct Parabola {
    pub(super) points: [Config; 3],
    /// The first and the last line of the path that it stands for.
    pub(super) lines: [usize; 2],
}

/// The parabolas that stand for one corner.
struct Rounding(Vec<Parabola>);

/// A path, and how widely each of its corners is rounded.
pub(super) struct Corners<'a> {
    pub(super) path: &'a [Config],
    /// The waypoints whose roundings cannot shrink, since the lines beside them are not known to be clear.
    pub(super) loose: Range<usize>,
    timer: &'a Timer<'a>,
    /// For each waypoint, how far its rounding may reach along each line, in seconds at full speed. Zero is a stop.
    sizes: Vec<f64>,
}

impl<'a> Corners<'a> {
    /// A stop at every waypoint.
    pub(super) fn sharp(timer: &'a Timer, path: &'a [Config]) -> Self {
        Self { path, loose: 0..0, timer, sizes: vec![0.0; path.len()] }
    }

    /// Each corner as wide as looks clear.
    pub(super) fn rounded(timer: &'a Timer, path: &'a [Config], loose: Range<usize>, guard: &mut impl Guard) -> Self {
        let (mut corners, mut first) = (Self { loose, ..Self::sharp(timer, path) }, 1);
        while first + 1 < path.len() {
            let ends @ [_, last] = corners.extent(first);
            let lengths = [corners.seconds(first - 1), corners.seconds(last)];
            let ends_stroke = first == timer.strokes[0] || last + 1 + timer.strokes[1] == path.len();
            if lengths.iter().all(|&length| length > 0.0) && !(ends_stroke && timer.limits.blurs()) {
                let [before, after] = [0, 1].map(|side| lengths[side] * corners.most(ends, side));
                corners.sizes[first..=last].fill(before.max(after).min(LOPSIDED * before.min(after)));
            }
            while corners.sizes[first] > 0.0
                && !corners.loose.contains(&first)
                && !guard.looks_clear(&Rounding(corners.rounding(ends)), first)
            {
                corners.sharpen(ends);
            }
            first = last + 1;
        }
        corners
    }

    /// The first waypoint after `first` at which the robot stops.
    pub(super) fn next_stop(&self, first: usize) -> Option<usize> {
        (first + 1..self.path.len()).find(|&waypoint| self.sizes[waypoint] == 0.0)
    }

    /// The rounded path between two stops, in pieces that join without a kink.
    pub(super) fn parabolas(&self, first: usize, last: usize) -> Vec<Parabola> {
        let straight = |from: &Config, to: &Config, line: usize| {
            let is_needed = self.timer.limits.seconds(from, to) > 1e-12 || last == first + 1;
            is_needed
                .then(|| Parabola { points: [from.clone(), interpolate(from, to, 0.5), to.clone()], lines: [line; 2] })
        };
        let (mut pieces, mut reached, mut line) = (Vec::new(), self.path[first].clone(), first);
        while line + 1 < last {
            let ends = self.extent(line + 1);
            let rounding = self.rounding(ends);
            pieces.extend(straight(&reached, &rounding[0].points[0], line));
            (reached, line) = (rounding[rounding.len() - 1].points[2].clone(), ends[1]);
            pieces.extend(rounding);
        }
        pieces.extend(straight(&reached, &self.path[last], line));
        pieces
    }

    /// Shrinks the rounding, between two stops, that the spline passes nearest to a share of its way. The error is its
    /// waypoint, if it cannot shrink.
    pub(super) fn sharpen_nearest(
        &mut self,
        [first, last]: [usize; 2],
        spline: &Spline,
        share: f64,
    ) -> Result<(), usize> {
        let point = spline.at(share);
        let nearest =
            (first + 1..last).map(|it| (distance(&self.path[it], &point), it)).min_by(|a, b| a.0.total_cmp(&b.0));
        let waypoint = nearest.map_or(first + 1, |(_, waypoint)| waypoint);
        if (waypoint - 1..=waypoint + 1).any(|it| self.loose.contains(&it)) {
            return Err(waypoint);
        }
        // A proof costs far more than a glance, so this takes a longer stride.
        let ends = self.extent(waypoint);
        (0..2).for_each(|_| self.sharpen(ends));
        Ok(())
    }

    fn sharpen(&mut self, [first, last]: [usize; 2]) {
        let (size, limits) = (SHRINKING * self.sizes[first], self.timer.limits);
        // The robot gets this far from rest within a tick.
        let least = limits.tick * limits.tick / limits.ramp / 2.0;
        self.sizes[first..=last].fill(if size > least.min(limits.tick) / 4.0 { size } else { 0.0 });
    }

    /// The first and the last waypoint of the corner that a waypoint belongs to. They differ only for a turn on the spot
    /// between two runs that both go forwards, or both backwards.
    fn extent(&self, waypoint: usize) -> [usize; 2] {
        let is_turn = |line: usize| {
            let Some([before, from, to, after]) = line.checked_sub(1).and_then(|it| self.path.get(it..it + 4)) else {
                return false;
            };
            let progress =
                |from: &Config, to: &Config| (to[0] - from[0]) * from[2].cos() + (to[1] - from[1]) * from[2].sin();
            from[..2] == to[..2]
                && (to[2] - from[2]).abs() < 1.5 * FRAC_PI_2
                && progress(before, from) * progress(to, after) > 0.0
        };
        match self.timer.rolls {
            true if is_turn(waypoint) => [waypoint, waypoint + 1],
            true if is_turn(waypoint - 1) => [waypoint - 1, waypoint],
            _ => [waypoint; 2],
        }
    }

    fn seconds(&self, line: usize) -> f64 {
        self.timer.limits.seconds(&self.path[line], &self.path[line + 1])
    }

    /// The greatest share that a corner may take of the line before it (`side` 0) or after it.
    fn most(&self, [first, last]: [usize; 2], side: usize) -> f64 {
        let is_end = [first == 1, last + 2 == self.path.len()][side];
        if is_end && !self.timer.has_straight_ends[side] { END_SHARE } else { 0.5 }
    }

    fn rounding(&self, ends @ [first, last]: [usize; 2]) -> Vec<Parabola> {
        let (path, lines) = (self.path, [first - 1, last]);
        let mut shares = [0, 1].map(|side| (self.sizes[first] / self.seconds(lines[side])).min(self.most(ends, side)));
        if first < last {
            // An arc is gentlest if it reaches equally far along both runs.
            let lengths = lines.map(|line| distance(&path[line][..2], &path[line + 1][..2]));
            let reach = (shares[0] * lengths[0]).min(shares[1] * lengths[1]);
            shares = lengths.map(|length| reach / length);
        }
        let from = interpolate(&path[first], &path[first - 1], shares[0]);
        let to = interpolate(&path[last], &path[last + 1], shares[1]);
        if first == last {
            return vec![Parabola { points: [from, path[first].clone(), to], lines }];
        }
        arc([&from, &path[first], &path[last], &to], lines)
    }
}

/// A cubic Bézier curve along which the base always heads the way that it moves. Its inner points lie on one spot of the
/// floor, so it begins and ends with no curvature, and the base never has to jolt into a turn.
fn arc(points: [&Config; 4], lines: [usize; 2]) -> Vec<Parabola> {
    let ([from, first, last, to], count) = (points, ((points[3][2] - points[0][2]).abs() / ARC_STEP).ceil() + 8.0);
    let is_reversing = wrap_angle((first[1] - from[1]).atan2(first[0] - from[0]) - from[2]).abs() > FRAC_PI_2;
    // It begins and ends a little way in, so that the first and the last line of its polygon lie on the runs themselves.
    let points = [&interpolate(from, first, 1.0 / count), first, last, &interpolate(to, last, 1.0 / count)];
    let at = |share: f64| {
        let [a, b, c] = [0, 1, 2].map(|index| interpolate(points[index], points[index + 1], share));
        let [early, late] = [interpolate(&a, &b, share), interpolate(&b, &c, share)];
        let (mut point, bearing) = (interpolate(&early, &late, share), (late[1] - early[1]).atan2(late[0] - early[0]));
        point[2] += wrap_angle(bearing + if is_reversing { PI } else { 0.0 } - point[2]);
        point
    };
    let inner = (0..=count as usize).map(|index| at(index as f64 / count));
    let polygon = Vec::from_iter([from.clone()].into_iter().chain(inner).chain([to.clone()]));
    let joint = |line: usize| match line {
        0 => polygon[0].clone(),
        _ if line + 2 == polygon.len() => polygon[line + 1].clone(),
        _ => interpolate(&polygon[line], &polygon[line + 1], 0.5),
    };
    (1..polygon.len() - 1)
        .map(|it| Parabola { points: [joint(it - 1), polygon[it].clone(), joint(it)], lines })
        .collect()
}

impl Parabola {
    /// Its derivative by the share, for one joint.
    pub(super) fn slope(&self, joint: usize, share: f64) -> f64 {
        let [from, via, to] = [0, 1, 2].map(|point| self.points[point][joint]);
        2.0 * ((via - from) * (1.0 - share) + (to - via) * share)
    }

    /// Its second derivative, which is constant.
    pub(super) fn bend(&self, joint: usize) -> f64 {
        self.slope(joint, 1.0) - self.slope(joint, 0.0)
    }

    /// Its value for each joint.
    pub(super) fn values(&self, share: f64) -> impl Iterator<Item = f64> {
        let [from, via, to] = &self.points;
        let points = from.iter().zip(via).zip(to);
        points.map(move |((from, via), to)| from + share * (2.0 * (via - from) + share * (from - 2.0 * via + to)))
    }
}

/// Each parabola takes an equal share of the course.
impl Course for Rounding {
    fn at(&self, share: f64) -> Config {
        let scaled = share * self.0.len() as f64;
        let piece = (scaled as usize).min(self.0.len() - 1);
        self.0[piece].values(scaled - piece as f64).collect()
    }

    fn pace(&self, _: [f64; 2]) -> Pace {
        let (joints, count) = (0..self.0[0].points[0].len(), self.0.len() as f64);
        let most = |of: &dyn Fn(&Parabola) -> f64| self.0.iter().map(of).fold(0.0, f64::max);
        let speed = |joint| count * most(&|it| it.slope(joint, 0.0).abs().max(it.slope(joint, 1.0).abs()));
        let bend = |joint| count * count * most(&|it| it.bend(joint).abs());
        Pace { speeds: joints.clone().map(speed).collect(), bends: joints.map(bend).collect() }
    }
}
