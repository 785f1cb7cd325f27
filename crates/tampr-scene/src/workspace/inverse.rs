//! Inverse kinematics from many starts, sixteen at a time.

use ordered_float::OrderedFloat;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tampr_motion::distance;
use tampr_robot::math::{Frame, Lanes, Pose, Vector, lanes_of};
use tampr_robot::{Config, Freedom, InputError, InverseKinematics, config_lanes};

use super::Workspace;
use crate::fault::check_numbers;
use crate::{Axis, PreparedRobot};

const BATCHES: usize = 64;
const ITERATIONS: usize = 40;

/// Where a link is to be. A [`Pose`] converts into one that leaves nothing free.
#[derive(Clone, Copy, Debug)]
pub struct ToolGoal {
    pub(super) pose: Pose,
    pub(super) freedom: Freedom,
}

impl ToolGoal {
    /// At this position, turned any way.
    pub fn position(position: [f64; 3]) -> Self {
        Self { pose: Vector::from(position).into(), freedom: Freedom::Orientation }
    }

    /// At this pose, but for any turn about one of the link's own axes, as suits a drill or a suction cup.
    pub fn free_about(pose: Pose, axis: Axis) -> Self {
        Self { pose, freedom: Freedom::About(axis.direction()) }
    }

    /// The same goal in the robot's own coordinates.
    pub(super) fn inward(self, robot: &PreparedRobot) -> Result<Self, InputError> {
        check_numbers("pose", self.pose.to_matrix().as_slice())?;
        Ok(Self { pose: Pose::from(-robot.origin) * self.pose, ..self })
    }
}

impl From<Pose> for ToolGoal {
    fn from(pose: Pose) -> Self {
        Self { pose, freedom: Freedom::None }
    }
}

impl From<&Pose> for ToolGoal {
    fn from(pose: &Pose) -> Self {
        Self::from(*pose)
    }
}

impl PreparedRobot {
    /// A configuration within the limits that puts `link` at a goal, to 0.02 mm and 0.1 mrad. The search starts from
    /// `near`, and then from further away. It pays no heed to collisions; [`Workspace::reach`] does.
    pub fn inverse_kinematics(
        &self,
        link: &str,
        goal: impl Into<ToolGoal>,
        near: &[f64],
    ) -> Result<Option<Vec<f64>>, InputError> {
        self.solve(link, goal.into(), near, 1, |_| true)
    }

    /// A batch runs until `wanted` of its starts have converged.
    fn solve(
        &self,
        link: &str,
        goal: ToolGoal,
        near: &[f64],
        wanted: usize,
        mut accept: impl FnMut(&Config) -> bool,
    ) -> Result<Option<Vec<f64>>, InputError> {
        let (kinematics, ToolGoal { pose, freedom }, near) =
            (self.kinematics(), goal.inward(self)?, self.inward(near)?);
        let mut ik = InverseKinematics::new(kinematics, &self.link(link)?);
        ik.freedom = freedom;
        let targets = Frame::from(&pose).map(Lanes::splat);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut batches = (0..BATCHES).map(|batch| {
            let mut configs = config_lanes(|lane| {
                let wildness = if batch == 0 { (lane as f64 / 8.0).min(1.0) } else { 1.0 };
                kinematics.scatter((&near, wildness), (pose.translation.vector, self.shapes.reach()), || rng.random())
            });
            let mut solutions: Vec<Config> = lanes_of(ik.solve(&targets, &mut configs, wanted, ITERATIONS))
                .map(|lane| kinematics.config_in(&configs, lane))
                .collect();
            solutions.iter_mut().for_each(|config| kinematics.nearest_turn(config, &near));
            solutions.sort_by_cached_key(|it| OrderedFloat(distance(it, &near)));
            solutions
        });
        Ok(batches.find_map(|solutions| solutions.into_iter().find(&mut accept)).map(|config| self.outward(&config)))
    }
}

impl Workspace<'_> {
    /// Like [`PreparedRobot::inverse_kinematics`], but the configuration touches nothing.
    pub fn reach(&self, link: &str, goal: impl Into<ToolGoal>, near: &[f64]) -> Result<Option<Vec<f64>>, InputError> {
        let mut checker = self.checker();
        self.robot.solve(link, goal.into(), near, 4, |config| {
            checker.is_clear(config) && self.find_contact(&mut checker, [config; 2]).is_none()
        })
    }
}
