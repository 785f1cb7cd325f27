//! A robot made ready for queries: names resolved, joints chosen and shapes fitted.

use tampr_motion::{RateLimits, Trajectory};
use tampr_robot::math::{Pose, Vector, pose};
use tampr_robot::{BASE_JOINTS, Base, Config, InputError, JointKind, Kinematics, Model, Mounting};

use super::{Identity, Robot, Stance};
use crate::fault::{Fault, check_numbers, check_sizes, unknown};
use crate::rules::LIMIT_GRACE;

const MAX_PLANNED_JOINTS: usize = 256;
/// Positions within half of this from the origin are not shifted.
const ORIGIN_GRID: f64 = 64.0;
/// How far a configuration in a query may be past a limit. Published data is often rounded by this much.
const QUERY_GRACE: f64 = 1e-5;
/// Cautious rates for what the URDF does not say.
const TURNING: RateLimits = RateLimits { velocity: 0.5, acceleration: 1.0 };
const SLIDING: RateLimits = RateLimits { velocity: 0.1, acceleration: 0.25 };
const DRIVING: RateLimits = RateLimits { velocity: 0.5, acceleration: 0.25 };

/// A robot that is ready for kinematics, collision and motion queries. A configuration has one value for each of its
/// [`joints`](Self::joints).
#[derive(Clone, Debug)]
pub struct PreparedRobot {
    pub(crate) shapes: tampr_collision::Robot,
    pub(crate) identity: Identity,
    pub(crate) link_names: Vec<String>,
    pub(crate) start: Config,
    pub(crate) has_srdf: bool,
    /// Subtracted from every position, so that `f32` stays precise in map coordinates.
    pub(crate) origin: Vector,
    rates: Vec<RateLimits>,
}

impl Robot {
    /// Checks the description and fits the shapes. If no joint has a [`start`](Self::start), all are planned but the
    /// locked ones.
    pub fn prepare(&self) -> Result<PreparedRobot, InputError> {
        Ok(if self.start.is_empty() { self.clone().with_every_joint().resolve() } else { self.resolve() }
            .and_then(usable)?)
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
        let model = &self.model;
        let (base, mut start, origin) = self.base()?;
        let mut values = vec![0.0; model.joints().len()];
        let mut planned = Vec::new();
        for (key, entries) in [("start", &self.start), ("locked", &self.locked)] {
            let is_base = |name: &str| key == "start" && !start.is_empty() && BASE_JOINTS.contains(&name);
            for (name, &value) in entries.iter().filter(|(name, _)| !is_base(name)) {
                let joint = self.settable_joint(name, value).map_err(|fault| fault.under(key))?;
                values[joint] = value;
                planned.extend((key == "start").then_some(joint));
            }
        }
        planned.sort_unstable();
        start.extend(planned.iter().map(|&joint| values[joint]));
        let kinematics = Kinematics::new(model, base, &planned, &values);
        Ok(PreparedRobot {
            rates: self.rates(&kinematics, &planned)?,
            identity: Identity::new(model.name(), &kinematics),
            shapes: tampr_collision::Robot::new(model, kinematics),
            link_names: model.links().iter().map(|link| link.name.clone()).collect(),
            start,
            has_srdf: model.unchecked_pairs().is_some(),
            origin,
        })
    }

    /// The base and its start, both relative to the origin, and that origin.
    fn base(&self) -> Result<(Base, Config, Vector), Fault> {
        let snap = |position: Vector| (position / ORIGIN_GRID).map(f64::round) * ORIGIN_GRID;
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

    fn settable_joint(&self, name: &str, value: f64) -> Result<usize, Fault> {
        let fault = |message: String| Err(Fault::new(message).under(name));
        let Some(index) = self.model.joint_named(name) else {
            if BASE_JOINTS.contains(&name) {
                return fault(format!("`{name}` belongs in `start`, and only on a robot with a mobile `base`"));
            }
            return fault(unknown("joint", name, self.joints().iter().map(|(name, _)| name.as_str())));
        };
        let joint = &self.model.joints()[index];
        match joint.mimic.map(|mimic| &self.model.joints()[mimic.joint].name) {
            _ if joint.kind == JointKind::Fixed => fault(format!("`{name}` is a fixed joint")),
            // Locking both fingers is harmless: the leader decides where the follower is.
            Some(leader) if self.start.contains_key(name) || !self.locked.contains_key(leader) => {
                fault(format!("`{name}` mimics `{leader}`; set that instead"))
            }
            _ => within_limits(name, value, joint.limits).map(|_| index),
        }
    }

    fn rates(&self, kinematics: &Kinematics, planned: &[usize]) -> Result<Vec<RateLimits>, Fault> {
        let base = [DRIVING, DRIVING, TURNING].into_iter().take(kinematics.base_joints());
        let mut rates: Vec<RateLimits> =
            base.chain(planned.iter().map(|&joint| stated_rates(&self.model, joint))).collect();
        let names = || kinematics.variables().iter().map(|variable| variable.name.as_str());
        for (key, entries) in [("velocity", &self.velocities), ("acceleration", &self.accelerations)] {
            for (name, &limit) in entries {
                let joint = names()
                    .position(|planned| planned == name)
                    .ok_or_else(|| Fault::new(unknown("planned joint", name, names())).under(name));
                let joint = joint
                    .and_then(|joint| {
                        check_sizes(name, &[limit])
                            .map_err(|fault| Fault {
                                message: format!("the {key} of `{name}` must be a positive number"),
                                ..fault
                            })
                            .map(|()| joint)
                    })
                    .map_err(|fault| fault.under(key))?;
                *(if key == "velocity" { &mut rates[joint].velocity } else { &mut rates[joint].acceleration }) = limit;
            }
        }
        Ok(rates)
    }
}

/// Refuses a robot that there is no sense in planning for.
pub(crate) fn usable(robot: PreparedRobot) -> Result<PreparedRobot, Fault> {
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

/// A joint's speed is also limited by the joints that mimic it.
fn stated_rates(model: &Model, joint: usize) -> RateLimits {
    let default = if model.joints()[joint].kind == JointKind::Prismatic { SLIDING } else { TURNING };
    let followers = model
        .joints()
        .iter()
        .filter_map(|it| Some(it.speed? / it.mimic.filter(|mimic| mimic.joint == joint)?.multiplier.abs()));
    RateLimits {
        velocity: followers.fold(model.joints()[joint].speed.unwrap_or(default.velocity), f64::min),
        ..default
    }
}

fn within_limits(name: &str, value: f64, [lower, upper]: [f64; 2]) -> Result<f64, Fault> {
    check_numbers(name, &[value])?;
    if value < lower - LIMIT_GRACE || value > upper + LIMIT_GRACE {
        return Err(Fault::new(format!("`{name}` is {value}, outside its limits of {lower} to {upper}")).under(name));
    }
    Ok(value)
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
        &self.rates
    }

    /// The configuration that the robot starts in.
    pub fn start(&self) -> Vec<f64> {
        self.outward(&self.start)
    }

    /// Forward kinematics: where a link is in the world.
    pub fn link_pose(&self, link: &str, config: &[f64]) -> Result<Pose, InputError> {
        Ok(Pose::from(self.origin) * self.kinematics().pose(&self.inward(config)?, &self.link(link)?))
    }

    /// The quickest motion along a path, within the rate limits, that stops at each waypoint.
    pub fn time(&self, path: &[Vec<f64>]) -> Result<Trajectory, InputError> {
        path.iter().try_for_each(|waypoint| self.inward(waypoint).map(drop))?;
        Ok(Trajectory::along(path, &self.rates))
    }

    pub(crate) fn kinematics(&self) -> &Kinematics {
        self.shapes.kinematics()
    }

    pub(crate) fn link(&self, name: &str) -> Result<Mounting, Fault> {
        let index = self.link_names.iter().position(|link| link == name);
        let index =
            index.ok_or_else(|| Fault::new(unknown("link", name, self.link_names.iter().map(String::as_str))))?;
        Ok(self.kinematics().link(index))
    }

    /// What to add to a joint's value to get the user's coordinates.
    pub(crate) fn offset(&self, joint: usize) -> f64 {
        if self.kinematics().is_mobile() && joint < 2 { self.origin[joint] } else { 0.0 }
    }

    pub(crate) fn outward(&self, config: &[f64]) -> Vec<f64> {
        config.iter().enumerate().map(|(joint, value)| value + self.offset(joint)).collect()
    }

    pub(crate) fn inward(&self, config: &[f64]) -> Result<Config, InputError> {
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
            let is_within = (variable.clamp(value) - value).abs() <= QUERY_GRACE;
            is_within
                .then_some(value)
                .ok_or_else(|| InputError::new(format!("`{}` is {given}, outside its limits", variable.name)))
        });
        values.collect()
    }
}
