//! MoveIt's `moveit_controllers.yaml`, in which a robot's package lists its controllers.

use std::path::Path;

use serde::Deserialize;
use serde_norway::Value;
use tampr_robot::{InputError, read_text};

use super::{Controller, Interface};

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    interface: String,
    action_ns: Option<String>,
    #[serde(default)]
    joints: Vec<String>,
    #[serde(default)]
    default: bool,
    #[serde(default)]
    max_effort: f64,
}

impl Controller {
    /// The controllers of a `moveit_controllers.yaml`, with its default ones first. Other types than those of
    /// [`Interface`] are passed over.
    pub fn load(file: impl AsRef<Path>) -> Result<Vec<Self>, InputError> {
        Self::parse(&read_text(file.as_ref())?).map_err(|error| error.in_file(file.as_ref()))
    }

    /// Like [`load`](Self::load), from the file's text.
    pub fn parse(text: &str) -> Result<Vec<Self>, InputError> {
        let document = tampr_robot::parse_yaml(text)?;
        let (names, table) = listing(&document).ok_or_else(|| {
            InputError::new("there is no list of `controller_names`, as MoveIt's `moveit_controllers.yaml` has")
        })?;
        let mut controllers = Vec::new();
        for name in names {
            let name = name.as_str().ok_or_else(|| InputError::new("`controller_names` must be a list of names"))?;
            let fault = |cause: String| {
                let error = InputError::new(format!("the controller `{name}` {cause}"));
                error.at(text, text.find(&format!("{name}:")).or(text.find(name)).unwrap_or(0))
            };
            let entry = table.get(name).ok_or_else(|| fault("is listed, but not described".to_owned()))?;
            let entry = Entry::deserialize(entry).map_err(|error| fault(format!("cannot be read: {error}")))?;
            let interface = match &*entry.interface {
                "FollowJointTrajectory" => Interface::FollowJointTrajectory,
                "GripperCommand" => Interface::GripperCommand,
                _ => continue,
            };
            if !(0.0..f64::INFINITY).contains(&entry.max_effort) {
                return Err(fault("has a `max_effort` that is negative or not finite".to_owned()));
            }
            let mut controller = Self { max_effort: entry.max_effort, ..Self::new(name, interface, entry.joints) };
            if let Some(namespace) = entry.action_ns {
                controller.action = format!("{name}/{namespace}").trim_end_matches('/').to_owned();
            }
            controllers.push((!entry.default, controller));
        }
        controllers.sort_by_key(|(is_spare, _)| *is_spare);
        controllers.first().ok_or_else(|| {
            InputError::new("no controller has the `type` `FollowJointTrajectory` or `GripperCommand`")
        })?;
        Ok(controllers.into_iter().map(|(_, controller)| controller).collect())
    }
}

/// The list of names and the table that it is in, however deep the file's parameters are nested.
fn listing(value: &Value) -> Option<(&Vec<Value>, &Value)> {
    let here = value.get("controller_names").and_then(Value::as_sequence).map(|names| (names, value));
    here.or_else(|| value.as_mapping()?.values().find_map(listing))
}
