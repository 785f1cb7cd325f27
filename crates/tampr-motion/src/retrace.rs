//! A search for a long drive floods the floor until it finds the doorway, so its work grows with the area. A base that goes
//! to and fro passes the same doorways again, and the bends of an earlier route show where those are.

use tampr_robot::Config;
use tampr_robot::math::Vector;

use crate::lattice::Lattice;
use crate::steering::steered;
use crate::{MotionPlanner, Path, Rigour, Route, Target, append};

/// A search that heads straight for its goal needs no more than this many stops for each cell of the way.
const STOPS_PER_CELL: f64 = 5.0;
/// A bend counts if it leads this many times the base's radius aside, and is reached from as near as that.
const BEND: f64 = 2.0;

impl MotionPlanner<'_> {
    /// A route that short searches find: directly, or else by way of the bends of the first `earlier` route that has any.
    pub fn retrace(
        &mut self,
        from: &Config,
        targets: &[Target],
        penalty: &dyn Fn(usize) -> f64,
        earlier: &[&Path],
    ) -> Option<Route> {
        let _span = tracing::trace_span!("retrace").entered();
        let (kinematics, near) = (self.checker.kinematics(), BEND * self.checker.robot().base_radius());
        let mut bent = earlier.iter().map(|old| bends(&Vec::from_iter(old.iter().map(position)), near));
        let mut turns = bent.find(|bends| !bends.is_empty())?;
        let best = &targets.iter().min_by(|a, b| a.penalty.total_cmp(&b.penalty))?.config;
        if self.crossing(&[], |planner| planner.is_line_clear(from, best, Rigour::Sampled)) {
            return None;
        }
        let finish = |planner: &mut Self, from: &Config| {
            let stops = planner.stops_between(position(from), position(best));
            planner.cross_lattice(from, targets, penalty, stops)
        };
        let lead = |bend: &Vector| (bend - position(from)).norm() - (bend - position(best)).norm();
        if lead(&turns[0]) > lead(&turns[turns.len() - 1]) {
            turns.reverse();
        }
        let route = finish(self, from).or_else(|| {
            let (mut path, mut crossed) = (vec![from.clone()], Vec::new());
            for bend in turns {
                // A bend that cannot be reached so easily is not on this way.
                let Some((leg, more)) = self.drive_near(&path[path.len() - 1], bend, near, penalty) else { continue };
                append(kinematics, &mut path, &leg);
                crossed.extend(more);
            }
            let last = finish(self, &path[path.len() - 1]).filter(|_| path.len() > 1)?;
            append(kinematics, &mut path, &last.path);
            crossed.extend(last.crossed);
            let path = self.crossing(&crossed, |planner| planner.skip_waypoints(&path));
            Some(Route { path, target: last.target, crossed })
        })?;
        Some(Route { path: steered(kinematics, &route.path), ..route })
    }

    /// The way to within `near` of a point, and the bodies that it crosses.
    fn drive_near(
        &mut self,
        from: &Config,
        point: Vector,
        near: f64,
        penalty: &dyn Fn(usize) -> f64,
    ) -> Option<(Path, Vec<usize>)> {
        let mut lattice = Lattice::new(&self.checker, from, self.effort);
        let gap = |[x, y]: [f64; 2]| (Vector::new(x, y, 0.0) - point).norm();
        let stop = (0..self.stops_between(position(from), point)).find_map(|_| {
            let stop = lattice.next(&self.checker, &|at| crate::drive::GREED * gap(at), penalty)?;
            (gap(lattice.position(stop)) <= near / 2.0).then_some(stop)
        })?;
        let heading = lattice.headings(stop).checked_ilog2()? as usize;
        Some((lattice.path(stop, heading), lattice.crossed(stop).to_vec()))
    }

    fn stops_between(&self, from: Vector, to: Vector) -> usize {
        let radius = self.checker.robot().base_radius();
        (STOPS_PER_CELL * ((to - from).norm() + 4.0 * BEND * radius) / Lattice::spacing_for(&self.checker, self.effort))
            as usize
    }
}

fn position(config: &Config) -> Vector {
    Vector::new(config[0], config[1], 0.0)
}

/// The points of a path that lie more than `least` aside from the way between the others (Douglas and Peucker).
fn bends(points: &[Vector], least: f64) -> Vec<Vector> {
    let [first, inner @ .., last] = points else { return Vec::new() };
    let along = (last - first).try_normalize(1e-9).unwrap_or_default();
    let aside = inner.iter().map(|point| (point - first - along * along.dot(&(point - first))).norm());
    match (1..).zip(aside).max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((at, aside)) if aside > least => {
            [bends(&points[..=at], least), vec![points[at]], bends(&points[at..], least)].concat()
        }
        _ => Vec::new(),
    }
}
