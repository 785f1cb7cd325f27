//! Cuts the corners of a path, and proves what is left.

use tampr_robot::{Config, interpolate};

use crate::{MotionPlanner, Path, Rigour, distance};

/// Lines are divided about this finely in joint space, so that a shortcut can leave or join one part-way.
const DIVISION: f64 = 0.3;
const MAX_DIVISIONS: f64 = 8.0;
const REPAIR_ITERATIONS: usize = 400;

impl MotionPlanner<'_> {
    /// A shorter path with the same ends, every line of which is proved clear of the solid bodies.
    pub fn finish(&mut self, path: &[Config]) -> Option<Path> {
        let _span = tracing::trace_span!("finish").entered();
        let divided = divide(path);
        let mut proved = vec![divided.first()?.clone()];
        let mut at = 0;
        while at + 1 < divided.len() {
            if let Some(next) = self.leap(&divided[at..], Rigour::Proved) {
                at += next;
                proved.push(divided[at].clone());
                continue;
            }
            let next = (at + 1..divided.len()).find(|&next| self.checker.is_clear(&divided[next]))?;
            let iterations = REPAIR_ITERATIONS * self.effort;
            let (detour, _) = self.connect(&divided[at], &divided[next..=next], iterations, Rigour::Proved)?;
            proved.extend(self.skip_waypoints(&detour, Rigour::Proved).into_iter().skip(1));
            at = next;
        }
        Some(proved)
    }

    /// Drops the waypoints that a clear line can pass by. The path's own lines are taken on trust.
    pub(crate) fn skip_waypoints(&mut self, path: &[Config], rigour: Rigour) -> Path {
        let mut kept = vec![path[0].clone()];
        let mut at = 0;
        while at + 1 < path.len() {
            at += self.leap(&path[at..], rigour).unwrap_or(1);
            kept.push(path[at].clone());
        }
        kept
    }

    /// The index of a far waypoint with a clear line from the first. Far ones come first because they fail quickly.
    fn leap(&mut self, path: &[Config], rigour: Rigour) -> Option<usize> {
        let mut indices = std::iter::successors(Some(path.len() - 1), |&index| (index > 1).then_some(index * 3 / 4));
        indices.find(|&index| self.is_line_clear(&path[0], &path[index], rigour))
    }
}

fn divide(path: &[Config]) -> Path {
    let mut divided: Path = path.iter().take(1).cloned().collect();
    for line in path.windows(2).filter(|line| line[0] != line[1]) {
        let parts = (distance(&line[0], &line[1]) / DIVISION).ceil().min(MAX_DIVISIONS);
        divided.extend((1..parts as usize).map(|part| interpolate(&line[0], &line[1], part as f64 / parts)));
        divided.push(line[1].clone());
    }
    divided
}
