//! Checks the values and the rates that a robot's description gives to its joints.

use tampr_motion::{Limits, RateLimits};
use tampr_robot::{BASE_JOINTS, Joint, JointKind, Kinematics, Rates};

use super::{Robot, Stance};
use crate::fault::{Fault, check_numbers, check_sizes, unknown};

/// How far a joint may pass its limit.
pub const LIMIT_GRACE: f64 = 1e-6;
const SLOWEST: f64 = 0.001;
/// Cautious rates for what the robot's files do not say.
const TURNING: RateLimits = RateLimits { velocity: 0.5, acceleration: 1.0 };
const SLIDING: RateLimits = RateLimits { velocity: 0.1, acceleration: 0.25 };
const DRIVING: RateLimits = RateLimits { velocity: 0.5, acceleration: 0.25 };

impl Robot {
    /// The model's joints that are planned, in order, and the first value of every joint of the model.
    pub(super) fn joint_values(&self) -> Result<(Vec<usize>, Vec<f64>), Fault> {
        let joints = self.model.joints();
        let mut values: Vec<f64> = joints.iter().map(Joint::rest).collect();
        let mut planned = Vec::new();
        let is_mobile = matches!(self.stance, Stance::Mobile { .. });
        for (key, entries) in [("start", &self.start), ("locked", &self.locked)] {
            let is_base = |name: &str| key == "start" && is_mobile && BASE_JOINTS.contains(&name);
            for (name, &value) in entries.iter().filter(|(name, _)| !is_base(name)) {
                let joint = self.settable_joint(name, value).map_err(|fault| fault.under(key))?;
                values[joint] = value;
                planned.extend((key == "start").then_some(joint));
            }
        }
        let mut unlocked = joints.iter().filter(|joint| !self.locked.contains_key(&joint.name));
        if let Some(fault) = unlocked.find_map(unsupported) {
            return Err(fault.under("urdf"));
        }
        planned.sort_unstable();
        Ok((planned, values))
    }

    /// The index of a revolute or prismatic joint.
    pub(super) fn moving_joint(&self, name: &str) -> Result<usize, Fault> {
        let message = match self.model.joint_named(name).map(|index| (index, &self.model.joints()[index])) {
            Some((index, joint)) if joint.kind != JointKind::Fixed => return Ok(index),
            Some((_, joint)) => unsupported(joint).map_or(format!("`{name}` is a fixed joint"), |fault| fault.message),
            None if BASE_JOINTS.contains(&name) => {
                format!("`{name}` belongs in `start`, and only on a robot with a mobile `base`")
            }
            None => unknown("joint", name, self.joints().iter().map(|(name, _)| name.as_str())),
        };
        Err(Fault::new(message).under(name))
    }

    fn settable_joint(&self, name: &str, value: f64) -> Result<usize, Fault> {
        let (joints, is_planned) = (self.model.joints(), self.start.contains_key(name));
        let is_welded = |&index: &usize| joints[index].unsupported_type.is_some() && !is_planned && value == 0.0;
        let index = self.model.joint_named(name).filter(is_welded).map_or_else(|| self.moving_joint(name), Ok)?;
        let joint = &joints[index];
        match joint.mimic.map(|mimic| &joints[mimic.joint].name) {
            // Locking both fingers is harmless: the leader decides where the follower is.
            Some(leader) if is_planned || !self.locked.contains_key(leader) => {
                Err(Fault::new(format!("`{name}` mimics `{leader}`; set that instead")).under(name))
            }
            _ => within_limits(name, value, if is_planned { joint.limits } else { joint.hard_limits }).map(|_| index),
        }
    }

    /// For each planned joint, a mobile base's among them: its limits on speed and acceleration, and on jerk.
    pub(super) fn rates(&self, kinematics: &Kinematics, planned: &[usize]) -> Result<Limits, Fault> {
        let base = [DRIVING, DRIVING, TURNING].into_iter().take(kinematics.base_joints()).map(|rates| (rates, None));
        let mut rates: Vec<_> = base.chain(planned.iter().map(|&joint| self.stated_rates(joint))).collect();
        let names = || kinematics.variables().iter().map(|variable| variable.name.as_str());
        for (key, entries) in
            [("velocity", &self.velocities), ("acceleration", &self.accelerations), ("jerk", &self.jerks)]
        {
            for (name, &limit) in entries {
                let fault = |message: String| Fault::new(message).under(name).under(key);
                let joint = names().position(|planned| planned == name);
                let (rates, jerk) = &mut rates[joint.ok_or_else(|| fault(unknown("planned joint", name, names())))?];
                check_sizes(name, &[limit])
                    .map_err(|_| fault(format!("the {key} of `{name}` must be a positive number")))?;
                match key {
                    "velocity" => rates.velocity = limit,
                    "acceleration" => rates.acceleration = limit,
                    _ => *jerk = Some(limit),
                }
            }
        }
        const SPEED: &str = "metres a second";
        for (key, limit, unit) in [
            ("tool_speed", self.tool_speed, SPEED),
            ("approach_speed", self.approach_speed, SPEED),
            ("payload", self.payload, "kilograms"),
        ] {
            if limit.is_some_and(|limit| check_sizes(key, &[limit]).is_err()) {
                return Err(Fault::new(format!("`{key}` must be a positive number of {unit}")).under(key));
            }
        }
        if !(SLOWEST..=1.0).contains(&self.speed) {
            return Err(Fault::new(format!("`speed` is a share of full speed, from {SLOWEST} to 1")).under("speed"));
        }
        let (rates, jerks) = rates.into_iter().unzip();
        let mut limits = Limits::new(rates, jerks);
        (limits.speed, limits.keeps_beat) = (self.speed, self.team_origin.is_some());
        Ok(limits)
    }

    /// What the robot's files say of a joint, with cautious defaults for the rest.
    fn stated_rates(&self, joint: usize) -> (RateLimits, Option<f64>) {
        let RateLimits { velocity, acceleration } =
            if self.model.joints()[joint].kind == JointKind::Prismatic { SLIDING } else { TURNING };
        let default = Rates { velocity: Some(velocity), acceleration: Some(acceleration), jerk: None };
        let stated = self.model.rates(joint, default);
        let rates = RateLimits {
            velocity: stated.velocity.unwrap_or(velocity),
            acceleration: stated.acceleration.unwrap_or(acceleration),
        };
        (rates, stated.jerk)
    }
}

/// What to say of a floating or planar joint that is not locked at zero.
fn unsupported(joint: &Joint) -> Option<Fault> {
    let (name, kind) = (&joint.name, joint.unsupported_type?);
    Some(Fault::new(format!(
        "`{name}` is a {kind} joint, which cannot be planned; write `locked = {{ {name:?} = 0 }}` to fix it at its \
         origin, and add a mobile `base` if the robot drives"
    )))
}

pub(crate) fn within_limits(name: &str, value: f64, [lower, upper]: [f64; 2]) -> Result<f64, Fault> {
    check_numbers(name, &[value])?;
    if value < lower - LIMIT_GRACE || value > upper + LIMIT_GRACE {
        return Err(Fault::new(format!("`{name}` is {value}, outside its limits of {lower} to {upper}")).under(name));
    }
    Ok(value)
}
