//! Makes seeds: paths that are short, have few waypoints and have room to spare. That takes longer than a query could afford.

use rand::RngExt;
use tampr_collision::Pressure;
use tampr_robot::math::{Frame, LANES, Lanes, lanes_of};
use tampr_robot::{Config, InverseKinematics, config_lanes, interpolate};

use crate::optimise::relax;
use crate::{MotionPlanner, Path, Rigour, Target, distance, length};

const IK_ITERATIONS: usize = 40;
/// Each seed is the best of this many paths, each of which has had this many changes tried.
const SOLUTIONS: usize = 3;
const CHANGES: usize = 16;
const STEPS_PER_CHANGE: usize = 12;
/// The share of changes that drop a waypoint. The others pull one this share of the way towards its neighbours.
const DROPPING_SHARE: f64 = 0.6;
const PULL: f64 = 0.4;
/// The length, in joint space, that is worth one waypoint fewer.
const PER_WAYPOINT: f64 = 0.1;
/// The room that a seed should have, as a share of the robot's reach, and how much longer a line with none seems.
const ROOM: f64 = 0.08;
const CRAMPED: f64 = 1.5;
const EASING_ROUNDS: i32 = 6;

impl MotionPlanner<'_> {
    /// Seeds to up to `wanted` postures that put the tip where `to` does, starting with that. Straight lines need none.
    pub(super) fn seeds_between(&mut self, [from, to]: &[Config; 2], wanted: usize) -> Vec<Path> {
        let mut goals = vec![to.clone()];
        for _ in 0..wanted {
            if goals.len() < wanted {
                goals.extend(self.postures_like(to));
            }
        }
        let seed = |mut goal: Config| {
            self.checker.kinematics().unwind(&mut goal, from);
            let is_needed = !(self.is_halted)() && !self.is_line_clear(from, &goal, Rigour::Proved);
            is_needed.then(|| self.polished(from, goal))?
        };
        goals.into_iter().take(wanted).filter_map(seed).collect()
    }

    /// Clear configurations with the tip where it is in `config`.
    fn postures_like(&mut self, config: &Config) -> Vec<Config> {
        let (kinematics, Some(tip)) = (self.checker.kinematics(), self.checker.robot().tip()) else {
            return Vec::new();
        };
        let mut configs = config_lanes(|_| {
            let spans = kinematics.variables().iter().zip(config).map(|(joint, &value)| joint.span_around(value));
            spans.map(|[low, high]| self.rng.random_range(low..=high)).collect()
        });
        let target = Frame::from(&kinematics.pose(config, tip)).map(Lanes::splat);
        let solved = InverseKinematics::new(kinematics, tip).solve(&target, &mut configs, LANES, IK_ITERATIONS);
        lanes_of(self.checker.contacts(&configs, solved).free)
            .map(|lane| kinematics.config_in(&configs, lane))
            .collect()
    }

    fn polished(&mut self, from: &Config, to: Config) -> Option<Path> {
        let target = [Target { config: to, penalty: 0.0 }];
        let solve = |_| {
            let route = self.route(from, &target, &|_| 0.0, from)?;
            self.finish(&route.path).map(|path| self.simplified(path))
        };
        let best = (0..SOLUTIONS).map_while(solve).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        best.filter(|path| (2..=super::Library::MAX_WAYPOINTS).contains(&path.len())).map(|path| self.eased(path))
    }

    /// Drops waypoints and pulls them tighter, and lets the optimiser repair the damage.
    fn simplified(&mut self, mut path: Path) -> Path {
        for _ in 0..CHANGES {
            if path.len() > 2 {
                let (mut other, at) = (path.clone(), self.rng.random_range(1..path.len() - 1));
                match self.rng.random_bool(DROPPING_SHARE) {
                    true => _ = other.remove(at),
                    false => relax(&mut other[at - 1..=at + 1], PULL),
                }
                path = self.bend(other, STEPS_PER_CHANGE).filter(|other| cost(other) < cost(&path)).unwrap_or(path);
            }
        }
        path
    }

    /// The path, further from the obstacles where that costs little length. A seed with room to spare suits more scenes.
    fn eased(&mut self, mut path: Path) -> Path {
        let (room, mut pressure) = (ROOM * self.scale(), Pressure::default());
        for round in 0..EASING_ROUNDS {
            for at in 0..path.len() - 1 {
                let span = at.saturating_sub(1)..path.len().min(at + 3);
                let (old, mut new) = (&path[span.clone()], path[span.clone()].to_vec());
                self.checker.press(&path[at], &path[at + 1], Lanes::splat(room), &mut pressure);
                self.yield_to(&pressure, &mut new, at - span.start, Lanes::splat(0.3 * room));
                new.iter_mut().zip(old).for_each(|(new, old)| *new = interpolate(old, new, 0.5f64.powi(round % 3)));
                if self.strain(&new, room, &mut pressure) < self.strain(old, room, &mut pressure)
                    && new.windows(2).all(|line| self.is_line_clear(&line[0], &line[1], Rigour::Proved))
                {
                    path.splice(span, new);
                }
            }
        }
        path
    }

    /// How long a stretch seems, given how little room it has.
    fn strain(&mut self, stretch: &[Config], room: f64, pressure: &mut Pressure) -> f64 {
        let strain = |line: &[Config]| {
            self.checker.press(&line[0], &line[1], Lanes::splat(room), pressure);
            let lacks = pressure.deepest.0.iter().map(|&depth| (f64::from(depth) / room).powi(2));
            distance(&line[0], &line[1]) * (1.0 + CRAMPED * lacks.sum::<f64>() / LANES as f64)
        };
        stretch.windows(2).map(strain).sum()
    }
}

fn cost(path: &Path) -> f64 {
    length(path) + PER_WAYPOINT * path.len() as f64
}
