//! Time-optimal pacing along a rounded path, by one pass backwards and one forwards over a grid (as in TOPP-RA).
//!
//! The unknowns are the squares of the speeds at the grid's nodes. Within a cell, a joint's acceleration is linear in the
//! two at its ends, and changes linearly along it, so to bound it at both ends bounds it throughout.

use tampr_robot::Config;

use super::{Parabola, Spline, Timer};

/// The grid has at least about this many cells, and not many more than the second figure.
const CELLS: [f64; 2] = [16.0, 20_000.0];
/// A line, or one of a few roundings, has at least this many, so that the robot can speed up and slow down within it.
const LEAST_CELLS: f64 = 4.0;
/// The most control points that a spline has. A longer motion gets longer ticks.
const MAX_TICKS: f64 = 100_000.0;

/// A part of one parabola.
struct Cell<'a> {
    parabola: &'a Parabola,
    shares: [f64; 2],
    /// At each end, the square of the rate at which the cell is crossed, for each unit of that node's unknown.
    scales: [f64; 2],
    /// Where its rows end in the table of all rows.
    rows_end: usize,
}

/// The factors of the two unknowns of a cell. With them, the sum must be at most 1 in magnitude.
type Row = [f64; 2];

impl Timer<'_> {
    /// A spline from rest to rest along some parabolas, within the limits on speed and acceleration. They are of a
    /// path with so many `lines`.
    pub(super) fn pace(&self, parabolas: &[Parabola], lines: usize) -> Spline {
        let (cells, rows, mut squares) = self.grid(parabolas, lines);
        let rows_of = |cell: usize| &rows[cell.checked_sub(1).map_or(0, |it| cells[it].rows_end)..cells[cell].rows_end];
        // The spline starts from rest however fast its control points do. This is the most that one tick can absorb.
        for (cell, side) in [(0, 0), (cells.len() - 1, 1)] {
            let factor = rows_of(cell).iter().map(|row| row[1 - side].abs()).fold(0.0, f64::max);
            let square = cells[cell].scales[1 - side] * (self.limits.tick / 4.0 / factor).powi(2);
            squares[cell + side] = squares[cell + side].min(square);
        }
        // What node `side` of a cell may have, given the other.
        let most = |cell: usize, side: usize, other: f64| {
            let bounds = rows_of(cell).iter().filter(|row| row[0] * row[1] < 0.0);
            bounds.map(|row| (1.0 + row[1 - side].abs() * other) / row[side].abs()).fold(f64::MAX, f64::min)
        };
        (0..cells.len()).rev().for_each(|cell| squares[cell] = squares[cell].min(most(cell, 0, squares[cell + 1])));
        (0..cells.len()).for_each(|cell| squares[cell + 1] = squares[cell + 1].min(most(cell, 1, squares[cell])));
        // A stroke is straight for the tool, not for the joints, so long ticks must not skip its waypoints.
        let [first, last] = [parabolas[0].lines[0], parabolas[parabolas.len() - 1].lines[1] + 1];
        let is_stroke = last <= self.strokes[0] || first + self.strokes[1] >= lines;
        self.sample(&cells, &squares, if is_stroke { (last - first).div_ceil(2) } else { 1 })
    }

    /// The cells, their rows, and for each node the greatest unknown at which the robot could go on steadily.
    fn grid<'p>(&self, parabolas: &'p [Parabola], lines: usize) -> (Vec<Cell<'p>>, Vec<Row>, Vec<f64>) {
        let limits = self.limits;
        let legs = |it: &Parabola| [0, 1].map(|leg| limits.seconds(&it.points[leg], &it.points[leg + 1]).max(1e-30));
        let whole: f64 = parabolas.iter().flat_map(legs).sum();
        // Full speed is gained within two cells or more.
        let spacing = (limits.ramp / 4.0).clamp(whole / CELLS[1], whole / CELLS[0]);
        let (mut cells, mut rows, mut caps) = (Vec::new(), Vec::<Row>::new(), vec![f64::MAX]);
        for parabola in parabolas {
            let [before, after] = legs(parabola);
            let is_straight = parabola.lines[0] == parabola.lines[1];
            let count = ((before + after) / spacing)
                .ceil()
                .max(if parabolas.len() as f64 >= CELLS[0] && !is_straight { 1.0 } else { LEAST_CELLS });
            for index in 0..count as usize {
                let shares = [index, index + 1].map(|node| node as f64 / count);
                let scales = shares.map(|share| (count / 2.0 / (before + (after - before) * share)).powi(2));
                let (first, mut speeds) = (rows.len(), [0.0f64; 2]);
                for (joint, rates) in limits.rates().iter().enumerate() {
                    let bend = parabola.bend(joint) / (count * count * rates.acceleration);
                    for end in 0..2 {
                        let slope = parabola.slope(joint, shares[end]) / count;
                        let mut row = [-0.5, 0.5].map(|half| half * slope / rates.acceleration);
                        row[end] += bend;
                        let row = [row[0] * scales[0], row[1] * scales[1]];
                        match rows[first..].first_mut() {
                            // Along a line all rows are multiples of one another.
                            Some(tightest) if is_straight => *tightest = tighter(*tightest, row),
                            _ => rows.push(row),
                        }
                        speeds[end] = speeds[end].max((slope / rates.velocity).abs());
                    }
                }
                // The passes are exact below some pair of unknowns that the cell allows. Either the same speed at both ends or
                // the same rate will do for that, whichever lets them be greater.
                let allowed = |ray: [f64; 2]| {
                    let strain = rows[first..]
                        .iter()
                        .map(|row| (row[0] * ray[0] + row[1] * ray[1]).abs())
                        .fold(1e-300, f64::max);
                    ray.map(|unknown| unknown / strain)
                };
                let [steady, even] = [[1.0; 2], scales.map(f64::recip)].map(allowed);
                let steady = if steady[0] + steady[1] < even[0] + even[1] { even } else { steady };
                let tool = self.tool_seconds(parabola, shares, lines);
                let [start, end] =
                    [0, 1].map(|end| (speeds[end].max(tool).powi(2) * scales[end]).recip().min(steady[end]));
                caps[cells.len()] = start.min(caps[cells.len()]);
                caps.push(end);
                cells.push(Cell { parabola, shares, scales, rows_end: rows.len() });
            }
        }
        (cells, rows, caps)
    }

    /// The least time in which the tool may cross a part of a parabola.
    fn tool_seconds(&self, parabola: &Parabola, shares: [f64; 2], lines: usize) -> f64 {
        let Some(tool) = self.tool else { return 0.0 };
        let limit = (parabola.lines[0]..=parabola.lines[1])
            .map(|line| (tool.on_line)(line, lines - 1 - line))
            .fold(f64::INFINITY, f64::min);
        let point =
            |share| tool.kinematics.pose(&parabola.values(share).collect::<Config>(), tool.mounting).translation.vector;
        // The tool's speed varies within a cell, so each end is measured apart.
        let inset = (shares[1] - shares[0]) / 64.0;
        let near_end = |(end, inner)| 64.0 * (point(inner) - point(end)).norm() / limit;
        let ends = [(shares[0], shares[0] + inset), (shares[1], shares[1] - inset)];
        if limit.is_finite() { ends.map(near_end).into_iter().fold(0.0, f64::max) } else { 0.0 }
    }

    /// The spline whose control points are where the robot is at each tick, of which there are at `least` so many.
    fn sample(&self, cells: &[Cell], squares: &[f64], least: usize) -> Spline {
        let rates = |cell: usize| [0, 1].map(|end| (cells[cell].scales[end] * squares[cell + end]).sqrt());
        let rates = Vec::from_iter((0..cells.len()).map(rates));
        let duration: f64 = rates.iter().map(|[start, end]| 2.0 / (start + end)).sum();
        let ticks = (duration / self.limits.tick).floor().max(least as f64).min(MAX_TICKS);
        let [from, to] = [&cells[0].parabola.points[0], &cells[cells.len() - 1].parabola.points[2]];
        let mut points = Vec::with_capacity((ticks as usize + 5) * from.len());
        (0..3).for_each(|_| points.extend_from_slice(from));
        let (tick, mut next, mut clock) = (duration / ticks, 1.0, 0.0);
        for (Cell { parabola, shares, .. }, &[start, end]) in cells.iter().zip(&rates) {
            let span = 2.0 / (start + end);
            while next < ticks && next * tick < clock + span {
                let time = next * tick - clock;
                let crossed = time * (start + (end - start) * time / span / 2.0);
                points.extend(parabola.values(shares[0] + (shares[1] - shares[0]) * crossed));
                next += 1.0;
            }
            clock += span;
        }
        (0..3).for_each(|_| points.extend_from_slice(to));
        Spline::new(points, from.len(), tick)
    }
}

fn tighter(row: Row, other: Row) -> Row {
    if other[1].abs() > row[1].abs() { other } else { row }
}
