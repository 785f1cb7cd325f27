//! Gathers all that limits how fast a robot follows a path.

use std::borrow::Cow;

use tampr_motion::{Timer, ToolSpeeds, Trajectory};
use tampr_robot::{Config, Inertia, InputError, Mounting, config_lanes};

use super::PreparedRobot;
use crate::Stroke;

/// What one motion adds to the robot's own limits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Passage {
    /// How many of the path's first lines are a straight retreat, and how many of its last a straight approach.
    pub straight: [usize; 2],
    /// What the scene asks of each of those.
    pub strokes: [Stroke; 2],
    /// The mass that is carried, and where it is mounted.
    pub weight: Option<(Inertia, Mounting)>,
}

impl PreparedRobot {
    /// The quickest motion along a path, within the robot's limits, that keeps to its lines and so stops at each waypoint.
    /// [`Workspace::time`](crate::Workspace::time) knows the obstacles, and need not stop.
    pub fn time(&self, path: &[Vec<f64>]) -> Result<Trajectory, InputError> {
        let path = path.iter().map(|waypoint| self.inward(waypoint)).collect::<Result<Vec<Config>, _>>()?;
        self.timed(&Passage::default(), |timer| timer.stopping(&path)).ok_or_else(too_heavy)
    }

    /// Whether the joints can hold a mass still at each of up to sixteen configurations.
    #[doc(hidden)]
    pub fn can_hold(&self, (inertia, mounting): &(Inertia, Mounting), configs: &[Config]) -> bool {
        inertia.mass <= self.payload
            && self.dynamics.clone().is_none_or(|mut dynamics| {
                dynamics.add(inertia, mounting);
                let still = vec![Default::default(); configs[0].len()];
                let states = [config_lanes(|lane| configs[lane % configs.len()].clone()), still.clone(), still];
                dynamics.excess(self.kinematics(), &states).is_some()
            })
    }

    /// The lower of the limits on the tool's speed, in metres a second.
    #[doc(hidden)]
    pub fn least_tool_speed(&self) -> f64 {
        self.tool.map_or(f64::INFINITY, |(_, speed)| speed).min(self.approach_speed)
    }

    /// Has `time` work with a timer for one motion, and gives the result in the user's coordinates.
    #[doc(hidden)]
    pub fn timed(&self, passage: &Passage, time: impl FnOnce(&Timer) -> Option<Trajectory>) -> Option<Trajectory> {
        let (kinematics, [retreat, approach]) = (self.kinematics(), passage.straight);
        let mut dynamics = self.dynamics.as_ref().map(Cow::Borrowed);
        if let Some((dynamics, (inertia, mounting))) = dynamics.as_mut().zip(passage.weight) {
            dynamics.to_mut().add(&inertia, &mounting);
        }
        let overall = self.tool.map_or(f64::INFINITY, |(_, speed)| speed);
        let [first, last] = passage.strokes.map(|stroke| stroke.speed);
        let ends = [first.unwrap_or(f64::INFINITY), last.unwrap_or(self.approach_speed)];
        let is_strict = |end: usize| passage.strokes[end].is_shaped() || ends[end].is_finite();
        let on_line = &|before: usize, after: usize| match () {
            () if after < approach => overall.min(ends[1]),
            () if before < retreat => overall.min(ends[0]),
            () => overall,
        };
        let tool = self.tool.as_ref().filter(|_| overall.min(ends[0]).min(ends[1]).is_finite());
        let mut trajectory = time(&Timer {
            limits: &self.timing,
            tool: tool.map(|(mounting, _)| ToolSpeeds { kinematics, mounting, on_line }),
            dynamics: dynamics.as_deref().map(|dynamics| (kinematics, dynamics)),
            rolls: kinematics.rolls(),
            has_straight_ends: passage.straight.map(|lines| lines > 0),
            strokes: [0, 1].map(|end| if is_strict(end) { passage.straight[end] } else { 0 }),
        })?;
        trajectory.shift(&[0, 1].map(|joint| self.offset(joint)));
        Some(trajectory)
    }
}

pub(crate) fn too_heavy() -> InputError {
    InputError::new(
        "somewhere on the path, the joints' efforts cannot hold the weight; `ignore_efforts` turns this limit off",
    )
}
