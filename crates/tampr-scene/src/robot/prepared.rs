//! A robot made ready for queries: names resolved, joints chosen and shapes fitted.

use std::sync::Arc;

use tampr_motion::{Limits, RateLimits};
use tampr_robot::math::{Pose, Vector, pose};
use tampr_robot::{BASE_JOINTS, Base, Config, Dynamics, InputError, Kinematics, Model, Mounting, Variable};

use super::joints::within_limits;
use super::{Identity, Robot, Stance, stem};
use crate::fault::{Fault, check_numbers, check_visuals, unknown};

const MAX_PLANNED_JOINTS: usize = 256;
/// Positions within half of this from the origin are not shifted.
const ORIGIN_GRID: f64 = 64.0;
/// How far a configuration in a query may be past a limit. Published data is often rounded by this much.
const QUERY_GRACE: f64 = 1e-5;

/// A robot that is ready for kinematics, collision and motion queries. A configuration has one value for each of its
/// [`joints`](Self::joints).
#[derive(Clone, Debug)]
pub struct PreparedRobot {
    /// Its shapes, with the fingers where they start.
    #[doc(hidden)]
    pub shapes: Arc<tampr_collision::Robot>,
    /// The model that `shapes` were fitted to. It has a link for the stem of the tool, if that needs one.
    #[doc(hidden)]
    pub model: Arc<Model>,
    #[doc(hidden)]
    pub identity: Identity,
    #[doc(hidden)]
    pub link_names: Vec<String>,
    #[doc(hidden)]
    pub start: Config,
    pub(crate) has_srdf: bool,
    /// Subtracted from every position, so that `f32` stays precise in map coordinates.
    #[doc(hidden)]
    pub origin: Vector,
    /// The value of each of the model's joints at the start.
    #[doc(hidden)]
    pub joint_values: Vec<f64>,
    pub(super) planned: Vec<usize>,
    pub(super) base: Base,
    #[doc(hidden)]
    pub timing: Limits,
    pub(super) dynamics: Option<Dynamics>,
    /// The gripper's tool point, and its greatest speed.
    pub(super) tool: Option<(Mounting, f64)>,
    pub(super) approach_speed: f64,
    #[doc(hidden)]
    pub payload: f64,
}

impl Robot {
    /// Checks the description and fits the shapes. If no joint has a [`start`](Self::start), all are planned but the
    /// locked ones.
    pub fn prepare(&self) -> Result<PreparedRobot, InputError> {
        Ok(if self.start.is_empty() {
            self.clone().with_every_joint().resolve_usable()
        } else {
            self.resolve_usable()
        }?)
    }

    pub(crate) fn resolve_usable(&self) -> Result<PreparedRobot, Fault> {
        self.resolve().and_then(usable)
    }

    pub(crate) fn with_every_joint(mut self) -> Self {
        let base = if let Stance::Mobile { x, y } = self.stance { vec![x, y, [0.0; 2]] } else { Vec::new() };
        let joints = BASE_JOINTS.into_iter().map(String::from).zip(base).chain(self.joints());
        let free: Vec<_> = joints.filter(|(name, _)| !self.locked.contains_key(name)).collect();
        for (name, [lower, upper]) in free {
            self.start.entry(name).or_insert(lower.max(upper.min(0.0)));
        }
        self
    }

    pub(crate) fn resolve(&self) -> Result<PreparedRobot, Fault> {
        self.check_visuals()?;
        let (base, mut start, origin) = self.base()?;
        let (planned, mut values) = self.joint_values()?;
        start.extend(planned.iter().map(|&joint| values[joint]));
        let fit = |model: &Model, values: &[f64]| {
            tampr_collision::Robot::refitted(model, Kinematics::new(model, base, &planned, values), &self.known_forms)
        };
        let mut model = self.model.clone();
        let mut shapes = fit(&model, &values);
        if let Some(gripper) = &self.gripper
            && let Some(link) = model.link_named(&gripper.link).filter(|link| !self.links_with_parts.contains(link))
            && let Some(parts) = stem::parts(&model, &shapes, &start, gripper, link)
        {
            model.add_inferred_link(link, gripper.link.clone() + stem::SUFFIX, parts);
            values.push(0.0);
            shapes = fit(&model, &values);
        }
        let tool = self.gripper.as_ref().and_then(|gripper| {
            let link = shapes.kinematics().link(model.link_named(&gripper.link)?);
            let tool = Mounting { offset: link.offset * pose(gripper.position, gripper.rpy), ..link };
            Some((tool, self.tool_speed.unwrap_or(f64::INFINITY)))
        });
        if self.gripper.is_none() && self.tool_speed.is_some() {
            return Err(Fault::new("`tool_speed` needs a gripper, which says where the tool is").under("tool_speed"));
        }
        Ok(PreparedRobot {
            timing: self.rates(shapes.kinematics(), &planned)?,
            dynamics: self.heeds_efforts.then(|| Dynamics::new(&model, shapes.kinematics())).flatten(),
            tool,
            approach_speed: self.approach_speed.unwrap_or(f64::INFINITY),
            payload: self.payload.unwrap_or(f64::INFINITY),
            identity: Identity::new(model.name(), shapes.kinematics()),
            shapes: Arc::new(shapes),
            joint_values: values,
            planned,
            base,
            link_names: model.links().iter().map(|link| link.name.clone()).collect(),
            start,
            has_srdf: model.unchecked_pairs().is_some(),
            origin,
            model: Arc::new(model),
        })
    }

    /// Refuses a link that cannot be checked, unless the user has given it shapes.
    fn check_visuals(&self) -> Result<(), Fault> {
        let links = self.model.links().iter().enumerate().filter(|(index, _)| !self.links_with_parts.contains(index));
        check_visuals(links.map(|(_, link)| link))
    }

    /// The base and its start, both relative to the origin, and that origin.
    pub(super) fn base(&self) -> Result<(Base, Config, Vector), Fault> {
        let snap =
            |position: Vector| self.team_origin.unwrap_or((position / ORIGIN_GRID).map(f64::round) * ORIGIN_GRID);
        let bounds = match self.stance {
            Stance::Mobile { x, y } => [x, y, [f64::NEG_INFINITY, f64::INFINITY]],
            Stance::Mounted { .. } if self.rolls => {
                return Err(Fault::new("only a mobile base has a differential drive"));
            }
            Stance::Mounted { position, rpy } => {
                check_numbers("position", &position)?;
                check_numbers("rpy", &rpy)?;
                let origin = snap(position.into());
                return Ok((Base::Fixed(pose((Vector::from(position) - origin).into(), rpy)), Config::new(), origin));
            }
        };
        for (key, bounds) in ["x", "y"].into_iter().zip(bounds) {
            check_numbers(key, &bounds).map_err(|fault| fault.under("base"))?;
            if bounds[0] > bounds[1] {
                return Err(Fault::new(format!("the base's `{key}` must be [least, greatest]"))
                    .under(key)
                    .under("base"));
            }
        }
        let mut start = Config::new();
        for (name, bounds) in BASE_JOINTS.into_iter().zip(bounds) {
            let missing = || Fault::new(format!("a mobile base needs `{name}` in `start`"));
            let value = self.start.get(name).ok_or_else(missing).and_then(|&value| within_limits(name, value, bounds));
            start.push(value.map_err(|fault| fault.under("start"))?);
        }
        let origin = snap(Vector::new(start[0], start[1], 0.0));
        let [x, y] = [0, 1].map(|axis| {
            start[axis] -= origin[axis];
            bounds[axis].map(|bound| bound - origin[axis])
        });
        Ok((Base::Mobile { x, y, rolls: self.rolls }, start, origin))
    }
}

/// Refuses a robot that there is no sense in planning for.
fn usable(robot: PreparedRobot) -> Result<PreparedRobot, Fault> {
    if !(1..=MAX_PLANNED_JOINTS).contains(&robot.start.len()) {
        return Err(Fault::new(format!("`start` must list 1 to {MAX_PLANNED_JOINTS} joints to plan")).under("start"));
    }
    if (0..robot.link_names.len()).all(|link| robot.shapes.balls(link).is_empty()) {
        return Err(
            Fault::new("the robot has no `<collision>` shapes, so no motion of it could be proved clear").under("urdf")
        );
    }
    Ok(robot)
}

impl PreparedRobot {
    /// The planned joints: a mobile base's, and then the URDF's from the root outward.
    pub fn joints(&self) -> Vec<String> {
        self.kinematics().variables().iter().map(|variable| variable.name.clone()).collect()
    }

    /// The least and greatest value of each joint.
    pub fn limits(&self) -> Vec<[f64; 2]> {
        let variables = self.kinematics().variables().iter().enumerate();
        variables.map(|(joint, variable)| variable.limits.map(|limit| limit + self.offset(joint))).collect()
    }

    /// The greatest speed and acceleration of each joint.
    pub fn rate_limits(&self) -> &[RateLimits] {
        self.timing.rates()
    }

    /// The greatest jerk of each joint, where one is stated.
    pub fn jerk_limits(&self) -> &[Option<f64>] {
        self.timing.jerks()
    }

    /// Its own configuration, given that of a team in which its joints have these `columns`.
    #[doc(hidden)]
    pub fn config_in_team(&self, whole: &[f64], columns: &[usize]) -> Config {
        columns.iter().enumerate().map(|(joint, &column)| whole[column] - self.offset(joint)).collect()
    }

    /// The same robot with another start.
    pub(crate) fn starting_at(&self, start: Config) -> Self {
        Self { start, ..self.clone() }
    }

    /// The configuration that the robot starts in.
    pub fn start(&self) -> Vec<f64> {
        self.outward(&self.start)
    }

    /// Forward kinematics: where a link is in the world.
    pub fn link_pose(&self, link: &str, config: &[f64]) -> Result<Pose, InputError> {
        Ok(Pose::from(self.origin) * self.kinematics().pose(&self.inward(config)?, &self.link(link)?))
    }

    /// Advice for a link that collides at the start, if its shapes are not the URDF's `<collision>` ones.
    pub(crate) fn inferred_shape_hint(&self, link: usize) -> Option<String> {
        let link = Some(&self.model.links()[link]).filter(|link| link.inferred_parts > 0)?;
        Some(match link.name.ends_with(stem::SUFFIX) {
            true => {
                "; the stem joins the tool point to its link, and the gripper's `parts` would replace it".to_owned()
            }
            false => format!("; `{}` is checked by its `<visual>`, unless `ignore_visuals` lists it", link.name),
        })
    }

    #[doc(hidden)]
    pub fn kinematics(&self) -> &Kinematics {
        self.shapes.kinematics()
    }

    /// The kinematics of `model`, which has this robot's joints, with one more of them planned after the others.
    pub(super) fn kinematics_with(&self, model: &Model, joint: usize) -> Kinematics {
        Kinematics::new(model, self.base, &[&self.planned[..], &[joint]].concat(), &self.joint_values)
    }

    pub(crate) fn link(&self, name: &str) -> Result<Mounting, Fault> {
        let index = self.link_names.iter().position(|link| link == name);
        let index =
            index.ok_or_else(|| Fault::new(unknown("link", name, self.link_names.iter().map(String::as_str))))?;
        Ok(self.kinematics().link(index))
    }

    /// What to add to a joint's value to get the user's coordinates.
    #[doc(hidden)]
    pub fn offset(&self, joint: usize) -> f64 {
        if self.kinematics().is_mobile() && joint < 2 { self.origin[joint] } else { 0.0 }
    }

    #[doc(hidden)]
    pub fn outward(&self, config: &[f64]) -> Vec<f64> {
        config.iter().enumerate().map(|(joint, value)| value + self.offset(joint)).collect()
    }

    #[doc(hidden)]
    pub fn inward(&self, config: &[f64]) -> Result<Config, InputError> {
        self.inward_within(config, |variable| variable.limits)
    }

    /// Like `inward`, for a posture. That may be anywhere in the URDF's own `<limit>`s, so that narrowing a joint leaves
    /// the scene readable and only makes the posture unreachable.
    pub(crate) fn posture(&self, config: &[f64]) -> Result<Config, InputError> {
        let mut config = self.inward_within(config, |variable| {
            self.model.joint_named(&variable.name).map_or(variable.limits, |it| self.model.joints()[it].urdf_limits)
        })?;
        for (value, variable) in config.iter_mut().zip(self.kinematics().variables()) {
            if (variable.clamp(*value) - *value).abs() <= QUERY_GRACE {
                *value = variable.clamp(*value);
            }
        }
        Ok(config)
    }

    /// Why the robot may not assume a [`posture`](Self::posture), if a joint would be outside its limits.
    #[doc(hidden)]
    pub fn posture_fault(&self, posture: &[f64]) -> Option<String> {
        let mut joints = self.kinematics().variables().iter().zip(posture);
        joints.find_map(|(variable, &value)| Some(within_limits(&variable.name, value, variable.limits).err()?.message))
    }

    fn inward_within(&self, config: &[f64], limits: impl Fn(&Variable) -> [f64; 2]) -> Result<Config, InputError> {
        let variables = self.kinematics().variables();
        if config.len() != variables.len() {
            return Err(InputError::new(format!(
                "a configuration has {} values for {} joints",
                config.len(),
                variables.len()
            )));
        }
        let values = variables.iter().zip(config).enumerate().map(|(joint, (variable, &given))| {
            let value = given - self.offset(joint);
            check_numbers(&variable.name, &[given])?;
            let [lower, upper] = limits(variable);
            (lower - QUERY_GRACE..=upper + QUERY_GRACE)
                .contains(&value)
                .then_some(value)
                .ok_or_else(|| InputError::new(format!("`{}` is {given}, outside its limits", variable.name)))
        });
        values.collect()
    }
}
