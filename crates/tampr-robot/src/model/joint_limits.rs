//! MoveIt's `joint_limits.yaml`.

use std::path::Path;

use serde_norway::Value;

use super::limits::{least, magnitude};
use super::{JointKind, Model, Rates};
use crate::{InputError, read_text};

impl Model {
    /// Applies MoveIt's `joint_limits.yaml`. Its rates replace the URDF's, and its positions narrow the URDF's. As in
    /// MoveIt, an entry for a joint that the robot lacks is passed over.
    pub fn load_joint_limits(mut self, file: &Path) -> Result<Self, InputError> {
        self.files.push(file.to_owned());
        self.parse_joint_limits(&read_text(file)?).map_err(|error| error.in_file(file))
    }

    /// Like [`load_joint_limits`](Self::load_joint_limits), from the file's text.
    pub fn parse_joint_limits(mut self, text: &str) -> Result<Self, InputError> {
        let document = crate::parse_yaml(text)?;
        let table = table_in(&document).ok_or_else(|| InputError::new("there is no `joint_limits` table"))?;
        let entries = table.iter().filter_map(|(name, entry)| {
            let name = name.as_str().map(String::from).or(name.as_u64().map(|number| number.to_string()))?;
            Some((self.joint_named(&name)?, name, Entry(entry)))
        });
        let entries: Vec<_> = entries.collect();
        if entries.is_empty() {
            let first = table.keys().find_map(Value::as_str).map(|name| format!("; its first is `{name}`"));
            let (robot, first) = (&self.name, first.unwrap_or_default());
            return Err(InputError::new(format!("`joint_limits` names no joint of the robot `{robot}`{first}")));
        }
        for (joint, name, entry) in entries {
            self.apply(joint, &entry).map_err(|cause| {
                let error = InputError::new(format!("in `{name}`, {cause}"));
                text.find(&format!("{name}:")).into_iter().fold(error, |error, offset| error.at(text, offset))
            })?;
        }
        Ok(self)
    }

    fn apply(&mut self, joint: usize, entry: &Entry) -> Result<(), String> {
        if !(entry.0.is_mapping() || entry.0.is_null()) {
            return Err("expected keys such as `max_velocity`".to_owned());
        }
        let rate = |kind: &str| Ok::<_, String>(entry.number(kind, &format!("max_{kind}"))?.and_then(magnitude));
        let acceleration = least(rate("acceleration")?, rate("deceleration")?);
        let rates = Rates { velocity: rate("velocity")?, acceleration, jerk: rate("jerk")? };
        self.joints[joint].rates = rates.or(self.joints[joint].rates);
        for (kind, lower, upper) in
            [("position", "min_position", "max_position"), ("soft", "soft_lower_limit", "soft_upper_limit")]
        {
            let lower = entry.number(kind, lower)?.unwrap_or(f64::NEG_INFINITY);
            let upper = entry.number(kind, upper)?.unwrap_or(f64::INFINITY);
            if lower > upper {
                return Err("the least position is above the greatest".to_owned());
            }
            if self.joints[joint].kind != JointKind::Fixed {
                self.narrow(joint, [lower, upper])?;
            }
        }
        Ok(())
    }
}

/// A ROS 2 parameter file nests the table under a node's name and `ros__parameters`.
fn table_in(document: &Value) -> Option<&serde_norway::Mapping> {
    let keys = document.as_mapping()?;
    keys.get("joint_limits").and_then(Value::as_mapping).or_else(|| keys.values().find_map(table_in))
}

/// The keys of one joint.
struct Entry<'a>(&'a Value);

impl Entry<'_> {
    /// The value of `key`, unless it is absent or `has_KIND_limits` turns it off. The error is the cause.
    fn number(&self, kind: &str, key: &str) -> Result<Option<f64>, String> {
        // ROS reads YAML 1.1, in which `no` and `off` are false too.
        let is_off = self.0.get(format!("has_{kind}_limits")).is_some_and(|switch| {
            let word = switch.as_str().unwrap_or_default().to_lowercase();
            switch.as_bool() == Some(false) || ["false", "no", "off"].contains(&word.as_str())
        });
        let Some(value) = self.0.get(key).filter(|_| !is_off) else { return Ok(None) };
        let (value, unit) = match value {
            Value::Tagged(tagged) if tagged.tag == "degrees" => (&tagged.value, 1f64.to_radians()),
            Value::Tagged(tagged) if tagged.tag != "radians" => {
                return Err(format!("`{key}` has the unit `{}`; expected `!degrees` or `!radians`", tagged.tag));
            }
            _ => (value, 1.0),
        };
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|it: &f64| !it.is_nan());
        number.map(|number| Some(number * unit)).ok_or_else(|| format!("`{key}` must be a number"))
    }
}
