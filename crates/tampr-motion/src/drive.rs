//! Routes for a mobile base: across the lattice with the arm still, and from there to the target.

use tampr_robot::Config;

use crate::lattice::{Lattice, PENALTY_DISTANCE, Stop};
use crate::{MotionPlanner, Path, Rigour, Route, Target, append};

/// Overestimating the distance left makes the search much quicker, and shortcuts repair the detours.
pub(crate) const GREED: f64 = 1.6;
/// A search gives up on an open floor after so many stops, and more for each body, since many bodies mean a large floor.
const MAX_STOPS: usize = 400_000;
const STOPS_PER_BODY: usize = 500;
/// A target is approached from stops this many cells away.
const ARRIVAL_CELLS: f64 = 1.5;
/// The budget for moving the arm at either end, and how many times it may be spent.
const ARM_ITERATIONS: usize = 150;
const ARM_TRIES: usize = 4;

impl MotionPlanner<'_> {
    pub(crate) fn drive(
        &mut self,
        from: &Config,
        targets: &[Target],
        penalty: &dyn Fn(usize) -> f64,
        folded: &Config,
    ) -> Option<Route> {
        let stops = MAX_STOPS + STOPS_PER_BODY * self.checker.obstacles().count();
        let as_it_is = self.cross_lattice(from, targets, penalty, stops);
        let base = self.checker.kinematics().base_joints();
        let tucked: Config = from[..base].iter().chain(&folded[base..]).copied().collect();
        if tucked == *from || as_it_is.as_ref().is_some_and(|route| route.crossed.is_empty()) {
            return as_it_is;
        }
        let tucked_in = self.crossing(&[], |planner| planner.move_arm(from, &tucked, &mut 1)).and_then(|mut path| {
            let route = self.cross_lattice(&tucked, targets, penalty, stops)?;
            append(self.checker.kinematics(), &mut path, &route.path);
            Some(Route { path, ..route })
        });
        let price = |route: &Route| {
            route.crossed.iter().map(|&body| penalty(body)).sum::<f64>() + targets[route.target].penalty
        };
        as_it_is.into_iter().chain(tucked_in).min_by(|a, b| price(a).total_cmp(&price(b)))
    }

    /// The best route that a search of no more than so many `stops` finds.
    pub(crate) fn cross_lattice(
        &mut self,
        from: &Config,
        targets: &[Target],
        penalty: &dyn Fn(usize) -> f64,
        stops: usize,
    ) -> Option<Route> {
        let _span = tracing::trace_span!("lattice").entered();
        let mut lattice = Lattice::new(&self.checker, from, self.effort);
        let ends: Vec<[f64; 3]> =
            targets.iter().map(|it| [it.config[0], it.config[1], PENALTY_DISTANCE * it.penalty]).collect();
        let squared_gap = |[x, y]: [f64; 2], end: &[f64; 3]| (x - end[0]).powi(2) + (y - end[1]).powi(2);
        let estimate = |at| {
            let costs = ends.iter().map(|end| GREED * squared_gap(at, end).sqrt() + end[2]);
            costs.fold(f64::INFINITY, |least, cost| if cost < least { cost } else { least })
        };
        let radius = ARRIVAL_CELLS * lattice.spacing();
        let mut arm_tries = ARM_TRIES * self.effort;
        let mut best: Option<(f64, Route)> = None;
        for count in 0..stops {
            let Some(stop) = lattice.next(&self.checker, &estimate, penalty) else { break };
            let (at, cost) = (lattice.position(stop), lattice.cost(stop));
            let is_beaten = best.as_ref().is_some_and(|(least, _)| cost + estimate(at) >= *least);
            if is_beaten || count % 256 == 255 && (self.is_halted)() {
                break;
            }
            for (target, end) in ends.iter().enumerate().filter(|(_, end)| squared_gap(at, end) <= radius * radius) {
                let total = cost + end[2];
                if best.as_ref().is_none_or(|(cost, _)| total < *cost)
                    && let Some((path, crossed)) = self.arrive(&lattice, stop, &targets[target].config, &mut arm_tries)
                {
                    best = Some((total, Route { path, target, crossed }));
                }
            }
            if arm_tries == 0 {
                break;
            }
        }
        best.map(|(_, route)| route)
    }

    /// The whole path through `stop` to `target` and the bodies that it crosses, if the last stretch is clear.
    fn arrive(
        &mut self,
        lattice: &Lattice,
        stop: Stop,
        target: &Config,
        arm_tries: &mut usize,
    ) -> Option<(Path, Vec<usize>)> {
        let heading = lattice.heading_near(stop, target[2])?;
        let mut crossed = self.touched(std::slice::from_ref(target));
        crossed.extend(lattice.crossed(stop));
        let path = self.crossing(&crossed, |planner| {
            let last_stretch = planner.move_arm(&lattice.config(stop, heading), target, arm_tries)?;
            let mut path = planner.skip_waypoints(&lattice.path(stop, heading));
            append(planner.checker.kinematics(), &mut path, &last_stretch);
            Some(path)
        })?;
        Some((path, crossed))
    }

    /// Joins two configurations whose bases are close. Anything but a straight line uses up one of the `tries`.
    fn move_arm(&mut self, from: &Config, to: &Config, tries: &mut usize) -> Option<Path> {
        let mut line = vec![from.clone(), to.clone()];
        self.checker.kinematics().unwind(&mut line[1], from);
        if self.is_line_clear(from, &line[1], Rigour::Sampled) {
            return Some(line);
        }
        if !self.checker.kinematics().has_arm() || !self.checker.is_clear(to) {
            return None;
        }
        *tries = tries.checked_sub(1)?;
        let (path, _) = self.connect(from, &line[1..], ARM_ITERATIONS * self.effort, Rigour::Sampled)?;
        Some(self.skip_waypoints(&path))
    }
}
