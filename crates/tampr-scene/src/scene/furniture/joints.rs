//! Decides, for each joint of a URDF, whether it moves a body and between which values.

use std::f64::consts::PI;

use tampr_robot::{Joint, JointKind, Model};

use super::Furniture;
use crate::fault::{Fault, check_numbers, unknown};

/// No piece of furniture has more joints that move. This bounds the pairs of its bodies that are compared.
const MAX_JOINTS: usize = 256;
/// A value may be this far outside a joint's limits, which lets a user write 1.571 for a quarter turn.
const ROUNDING: f64 = 1e-3;

/// What becomes of one joint. Its values are in radians, or in metres after scaling.
pub(super) struct Setting {
    /// The value at which the joint is closed, or at which it stays if it does not move.
    pub(super) zero: f64,
    pub(super) start: f64,
    pub(super) range: [f64; 2],
    pub(super) moves: bool,
}

impl Furniture {
    /// The setting of each of the model's joints.
    pub(super) fn settings(&self, model: &Model) -> Result<Vec<Setting>, Fault> {
        self.check_joint_names(model)?;
        let joints = model.joints();
        let mut settings: Vec<Setting> = joints.iter().map(|joint| self.setting(joint)).collect::<Result<_, _>>()?;

        // A joint that carries no shape of its own, such as the first of two that make up a knob, gives the robot nothing to
        // hold. Children come after their parents, so going backwards settles each link before its joint.
        let mut has_shapes: Vec<bool> = model.links().iter().map(|link| !link.parts.is_empty()).collect();
        for (index, joint) in joints.iter().enumerate().rev() {
            let setting = &mut settings[index];
            if !has_shapes[index + 1] {
                (setting.moves, setting.zero) = (false, setting.start);
            }
            has_shapes[joint.parent] |= has_shapes[index + 1] && !setting.moves;
        }
        if settings.iter().filter(|setting| setting.moves).count() > MAX_JOINTS {
            return Err(Fault::new(format!("more joints move than the limit of {MAX_JOINTS}")).under("urdf"));
        }

        for (index, follower) in joints.iter().enumerate().filter(|(_, joint)| !self.locked.contains_key(&joint.name)) {
            let Some(mimic) = follower.mimic else { continue };
            let leader = &joints[mimic.joint];
            if settings[mimic.joint].moves {
                let message = format!(
                    "`{}` mimics `{}`, but a jointed body has only one joint; put either of them in `locked`",
                    follower.name, leader.name
                );
                return Err(Fault::new(message).under("urdf"));
            }
            let unscaled = mimic.multiplier * settings[mimic.joint].zero / self.unit(leader) + mimic.offset;
            (settings[index].moves, settings[index].zero) = (false, unscaled * self.unit(follower));
        }
        Ok(settings)
    }

    fn check_joint_names(&self, model: &Model) -> Result<(), Fault> {
        let known = || model.joints().iter().filter(|it| it.kind != JointKind::Fixed).map(|it| it.name.as_str());
        let keys: [(&str, Vec<&String>); 5] = [
            ("start", self.start.keys().collect()),
            ("closed", self.closed.keys().collect()),
            ("locked", self.locked.keys().collect()),
            ("limits", self.limits.keys().collect()),
            ("grasps", self.grasps.keys().collect()),
        ];
        for (key, name) in keys.into_iter().flat_map(|(key, names)| names.into_iter().map(move |name| (key, name))) {
            let message = if known().all(|joint| joint != name) {
                unknown("movable joint", name, known())
            } else if key != "locked" && self.locked.contains_key(name) {
                format!("`{name}` is in both `{key}` and `locked`")
            } else {
                continue;
            };
            return Err(Fault::new(message).under(name).under(key));
        }
        Ok(())
    }

    /// A joint's setting, as far as it does not depend on other joints.
    fn setting(&self, joint: &Joint) -> Result<Setting, Fault> {
        let name = &joint.name;
        let range @ [low, high] = self.range(joint).map_err(|fault| fault.under(name).under("limits"))?;
        let within = |key: &str, value: Option<&f64>| match value {
            Some(value) if !(low - ROUNDING..=high + ROUNDING).contains(value) => {
                let message = format!("`{name}` is given {value}, which is outside its range of {low} to {high}");
                Err(Fault::new(message).under(name).under(key))
            }
            _ => Ok(value.map(|value| value.clamp(low, high))),
        };
        let (locked, closed) = (within("locked", self.locked.get(name))?, within("closed", self.closed.get(name))?);
        // The `limits` may keep a door from closing, but they do not change where it is closed.
        let zero = locked.or(closed).unwrap_or(joint.rest() * self.unit(joint));
        let start = within("start", self.start.get(name))?.unwrap_or(zero.clamp(low, high));
        let moves = locked.is_none() && low < high;
        Ok(Setting { zero: if moves { zero } else { start }, start, range, moves })
    }

    fn range(&self, joint: &Joint) -> Result<[f64; 2], Fault> {
        let [low, high] = joint.limits.map(|limit| limit * self.unit(joint));
        let Some(&[least, most]) = self.limits.get(&joint.name) else {
            // One whole turn has every position of a hinge without limits. Some files write huge limits for none.
            let is_endless = joint.kind == JointKind::Revolute && high - low > 4.0 * PI;
            return Ok(if is_endless {
                [low.max(joint.rest() - PI), high.min(joint.rest() + PI)]
            } else {
                [low, high]
            });
        };
        check_numbers("limits", &[least, most])?;
        if least.max(low) > most.min(high) {
            return Err(Fault::new(format!(
                "the `limits` leave `{}` none of its range of {low} to {high}",
                joint.name
            )));
        }
        Ok([least.max(low), most.min(high)])
    }

    /// What turns a joint's value in the URDF into its value after scaling.
    fn unit(&self, joint: &Joint) -> f64 {
        if joint.kind == JointKind::Prismatic { self.factor() } else { 1.0 }
    }
}
