//! A base with a differential drive cannot follow most lines. To it, a line means: turn, roll, and turn again.

use std::f64::consts::PI;

use tampr_robot::math::wrap_angle;
use tampr_robot::{Config, Kinematics};

use crate::Path;

/// The same path in lines that the base can follow.
pub(crate) fn steered(kinematics: &Kinematics, path: &[Config]) -> Path {
    if !kinematics.rolls() {
        return path.to_vec();
    }
    let mut steered: Path = path.iter().take(1).cloned().collect();
    for line in path.windows(2) {
        let corners = kinematics.slips(&line[0], &line[1]).then(|| corners(&line[0], &line[1]));
        for next in corners.into_iter().flatten().chain([line[1].clone()]) {
            // Two turns on one spot sweep everything that one would.
            let differs_by_a_turn = |config: &Config| config[..2] == next[..2] && config[3..] == next[3..];
            if steered.len() > 1 && steered[steered.len() - 2..].iter().all(differs_by_a_turn) {
                steered.pop();
            }
            steered.push(next);
        }
    }
    steered.dedup();
    steered
}

/// The ends of the straight run, forwards or backwards, whichever takes less turning.
fn corners(from: &Config, to: &Config) -> [Config; 2] {
    let bearing = (to[1] - from[1]).atan2(to[0] - from[0]);
    let [forwards, backwards] = [bearing, bearing + PI].map(|heading| from[2] + wrap_angle(heading - from[2]));
    let turning = |heading: f64| (heading - from[2]).abs() + (to[2] - heading).abs();
    let heading = if turning(forwards) <= turning(backwards) { forwards } else { backwards };
    [from, to].map(|end| {
        let mut corner = end.clone();
        corner[2] = heading;
        corner
    })
}
