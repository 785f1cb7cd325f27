//! Chooses how to look for a path, cheapest method first.

use ordered_float::OrderedFloat;
use tampr_collision::BodySet;
use tampr_robot::Config;

use crate::steering::steered;
use crate::{Library, MotionPlanner, Path, Rigour, distance};

const ITERATIONS: usize = 600;
/// The budget for a mobile manipulator's first try, before the lattice.
const NEARBY_ITERATIONS: usize = 60;
/// How many of the nearest targets get a straight line tried.
const STRAIGHT_TRIES: usize = 4;

/// One of the places where a route may end.
#[derive(Clone, Debug)]
pub struct Target {
    /// The configuration. Periodic joints may arrive whole turns away from it.
    pub config: Config,
    /// The price of ending here, on the same scale as the penalties.
    pub penalty: f64,
}

/// A guess at a path, which [`MotionPlanner::finish`] can prove once the soft bodies on it have gone.
#[derive(Clone, Debug)]
pub struct Route {
    /// The waypoints.
    pub path: Path,
    /// The index of the target reached.
    pub target: usize,
    /// The soft bodies that the route was allowed to pass through. It may not touch them all.
    pub crossed: Vec<usize>,
}

impl MotionPlanner<'_> {
    /// A route that touches no solid body, and soft bodies with a low total `penalty`. A penalty of 1 is worth a long detour.
    ///
    /// A mobile manipulator that cannot drive with its arm as it is folds it as in `folded`.
    pub fn route(
        &mut self,
        from: &Config,
        targets: &[Target],
        penalty: &dyn Fn(usize) -> f64,
        folded: &Config,
    ) -> Option<Route> {
        let _span = tracing::trace_span!("route").entered();
        let route = self.guess(from, targets, penalty, folded)?;
        Some(Route { path: steered(self.checker.kinematics(), &route.path), ..route })
    }

    /// Like [`route`](Self::route), but an arm on a fixed base first tries the paths of a library.
    pub fn recalled_or_new_route(
        &mut self,
        library: Option<&Library>,
        from: &Config,
        targets: &[Target],
        penalty: &dyn Fn(usize) -> f64,
        folded: &Config,
    ) -> Option<Route> {
        let recalled =
            match (library.filter(|it| it.seeds().len() > 0 && !self.checker.kinematics().is_mobile()), targets) {
                (Some(library), [target]) => self.recall_route(library, from, &target.config),
                _ => None,
            };
        let recalled = recalled.map(|path| Route { path, target: 0, crossed: Vec::new() });
        recalled.or_else(|| self.route(from, targets, penalty, folded))
    }

    fn guess(
        &mut self,
        from: &Config,
        targets: &[Target],
        penalty: &dyn Fn(usize) -> f64,
        folded: &Config,
    ) -> Option<Route> {
        let kinematics = self.checker.kinematics();
        let mut targets = targets.to_vec();
        targets.iter_mut().for_each(|target| kinematics.unwind(&mut target.config, from));
        let cheapest = targets.iter().map(|target| target.penalty).fold(f64::INFINITY, f64::min);
        let mut preferred: Vec<usize> =
            (0..targets.len()).filter(|&index| targets[index].penalty <= cheapest + 0.05).collect();
        preferred.sort_by_cached_key(|&it| OrderedFloat(distance(from, &targets[it].config)));
        let nearest = &targets[*preferred.first()?].config;
        let sample = |planner: &mut Self, crossed: &[usize], iterations| {
            let (path, target) =
                planner.crossing(crossed, |planner| planner.sample_route(from, &targets, &preferred, iterations))?;
            Some(Route { path, target, crossed: crossed.to_vec() })
        };

        let iterations = ITERATIONS * self.effort;
        if kinematics.is_mobile() {
            let is_nearby = kinematics.has_arm() && distance(&from[..2], &nearest[..2]) < self.checker.robot().reach();
            let route = sample(self, &[], if is_nearby { NEARBY_ITERATIONS } else { 0 });
            let route = route.or_else(|| self.drive(from, &targets, penalty, folded));
            if route.is_some() || !kinematics.has_arm() && self.effort == 1 {
                return route;
            }
        }
        if let Some(route) = sample(self, &[], iterations) {
            return Some(route);
        }
        // Go through every soft body, then try to do without each one that was touched, dearest first.
        let mut crossed: Vec<usize> = self.checker.soft.ones().collect();
        let mut route = crossed.first().and_then(|_| sample(self, &crossed, iterations))?;
        crossed = self.touched(&route.path);
        crossed.sort_by_cached_key(|&it| OrderedFloat(-penalty(it)));
        for body in crossed.clone() {
            let others: Vec<usize> = crossed.iter().copied().filter(|&other| other != body).collect();
            if let Some(better) = others.first().and_then(|_| sample(self, &others, iterations / 4)) {
                (route, crossed) = (better, others);
            }
        }
        Some(route)
    }

    fn sample_route(
        &mut self,
        from: &Config,
        targets: &[Target],
        preferred: &[usize],
        iterations: usize,
    ) -> Option<(Path, usize)> {
        if !self.checker.is_clear(from) {
            return None;
        }
        let mut nearest = preferred.iter().copied().take(STRAIGHT_TRIES);
        if let Some(target) = nearest.find(|&target| self.is_line_clear(from, &targets[target].config, Rigour::Sampled))
        {
            return Some((vec![from.clone(), targets[target].config.clone()], target));
        }
        let open = preferred.iter().filter(|&&target| iterations > 0 && self.checker.is_clear(&targets[target].config));
        let (indices, goals): (Vec<usize>, Path) = open.map(|&target| (target, targets[target].config.clone())).unzip();
        let (path, goal) = self.connect(from, &goals, iterations, Rigour::Sampled)?;
        Some((self.skip_waypoints(&path), indices[goal]))
    }

    /// Runs `plan` with the soft bodies made solid, except those `crossed`.
    pub fn crossing<T>(&mut self, crossed: &[usize], plan: impl FnOnce(&mut Self) -> T) -> T {
        let mut soft: BodySet = self.checker.soft.clone();
        crossed.iter().for_each(|&body| soft.remove(body));
        soft.union_with(&self.checker.solid);
        let solid = std::mem::replace(&mut self.checker.solid, soft);
        let result = plan(self);
        self.checker.solid = solid;
        result
    }

    pub(crate) fn touched(&self, path: &[Config]) -> Vec<usize> {
        let (robot, checker) = (self.checker.robot(), &self.checker);
        tampr_collision::Sweep::new(robot, checker.load.clone(), &steered(robot.kinematics(), path)).touched(
            robot,
            checker.obstacles(),
            checker.soft.clone(),
            &checker.clearance,
        )
    }
}
