//! The `[robot]` table of a generated scene.

use std::fmt;
use std::path::Path;

use tampr::InputError;
use tampr_robot::read_text;
use tampr_scene::PortableRobot;
use toml::{Table, Value};

/// How far above the bench an arm is mounted, so that it does not touch it.
const MOUNT_HEIGHT: f64 = 0.002;

#[derive(Clone, Debug)]
pub(super) struct RobotTable(Table);

impl RobotTable {
    /// The table in a scene, or in a file that holds nothing else, with its paths made relative to `folder`.
    pub(super) fn load(file: &Path, folder: &Path) -> Result<Self, InputError> {
        let mut robot = Self::parse(&read_text(file)?).map_err(|error| error.in_file(file))?;
        let resolve = |path: &Path| {
            let missing = |error| InputError::new(format!("`{}` cannot be opened: {error}", path.display()));
            Path::new(".").join(path).canonicalize().map_err(missing)
        };
        for key in ["urdf", "srdf", "joint_limits"] {
            if let Some(Value::String(path)) = robot.0.get_mut(key) {
                let target = file.with_file_name(path.replace('\\', "/"));
                let target = resolve(&target).map_err(|error| error.in_file(file))?;
                let relative = pathdiff::diff_paths(&target, resolve(folder)?).unwrap_or(target);
                *path = relative.to_string_lossy().replace('\\', "/");
            }
        }
        Ok(robot)
    }

    pub(super) fn parse(text: &str) -> Result<Self, InputError> {
        let locate = |error: toml::de::Error| {
            InputError::new(error.message()).at(text, error.span().map_or(0, |span| span.start))
        };
        match text.parse::<Table>().map_err(locate)?.remove("robot") {
            Some(Value::Table(table)) => Ok(Self(table)),
            _ => Err(InputError::new("there is no `[robot]` table")),
        }
    }

    /// The same robot with no `builtin`, and the files that it then names.
    pub(super) fn portable(self) -> Result<(Self, Vec<(String, String)>), InputError> {
        let Some((name, built_in)) = self.built_in() else { return Ok((self, Vec::new())) };
        let mut table = Self::parse(&format!("[robot]\n{}", built_in.entries))?.0;
        for (key, value) in self.0.into_iter().filter(|(key, _)| key != "builtin") {
            match (table.get_mut(&key), value) {
                (Some(Value::Table(joints)), Value::Table(changes)) if key != "gripper" => joints.extend(changes),
                (_, value) => _ = table.insert(key, value),
            }
        }
        let mut files = Vec::new();
        for (key, text) in [("urdf", built_in.urdf.to_owned()), ("srdf", built_in.robot.to_srdf()?)] {
            if !table.contains_key(key) {
                table.insert(key.to_owned(), format!("{name}.{key}").into());
                files.push((format!("{name}.{key}"), text));
            }
        }
        Ok((Self(table), files))
    }

    /// An entry of the `gripper`.
    pub(super) fn gripper(&self, key: &str) -> Option<Value> {
        match self.0.get("gripper") {
            Some(gripper) => gripper.get(key).cloned(),
            None => self.built_in()?.1.entries.parse::<Table>().ok()?.get("gripper")?.get(key).cloned(),
        }
    }

    pub(super) fn is_mobile(&self) -> bool {
        self.0.contains_key("base") || self.built_in().is_some_and(|(_, it)| it.entries.contains("base_x"))
    }

    /// The robot fixed just above the origin, and turned about the vertical.
    pub(super) fn mounted(mut self, turn: f64) -> Self {
        let mut rpy: [f64; 3] = self.0.get("rpy").and_then(|rpy| rpy.clone().try_into().ok()).unwrap_or_default();
        rpy[2] += turn;
        let [.., height]: [f64; 3] =
            self.0.get("position").and_then(|it| it.clone().try_into().ok()).unwrap_or_default();
        // A base that reaches a little below its origin needs to stay raised. A robot on a stand does not.
        let height = if height < 10.0 * MOUNT_HEIGHT { height.max(MOUNT_HEIGHT) } else { MOUNT_HEIGHT };
        self.0.insert("position".to_owned(), vec![0.0, 0.0, height].into());
        if rpy != [0.0; 3] {
            self.0.insert("rpy".to_owned(), rpy.to_vec().into());
        }
        self
    }

    /// The text of a mounted robot that is one of several, and stands at a place.
    pub(super) fn member(mut self, name: String, place: [f64; 2]) -> String {
        self.0.insert("name".to_owned(), name.into());
        if let Some(Value::Array(position)) = self.0.get_mut("position") {
            position.splice(..2, place.map(Value::from));
        }
        self.to_string().replacen("[robot]", "[[robot]]", 1)
    }

    /// The robot at `start`, which is x, y and yaw, on a floor with these bounds in x and y.
    pub(super) fn driving(mut self, start: [f64; 3], bounds: [[f64; 2]; 2]) -> Self {
        let base = ["x", "y"].into_iter().zip(bounds).map(|(key, bounds)| (key.to_owned(), bounds.to_vec().into()));
        if let Value::Table(own) = self.0.entry("base").or_insert_with(|| Table::new().into()) {
            own.extend(base);
        }
        if let Value::Table(joints) = self.0.entry("start").or_insert_with(|| Table::new().into()) {
            joints.extend(tampr_robot::BASE_JOINTS.map(String::from).into_iter().zip(start.map(Value::from)));
        }
        self
    }

    fn built_in(&self) -> Option<(String, PortableRobot)> {
        let name = self.0.get("builtin")?.as_str()?;
        Some((name.to_owned(), PortableRobot::named(name)?))
    }
}

impl fmt::Display for RobotTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "[robot]")?;
        let mut entries: Vec<_> = self.0.iter().collect();
        entries.sort_by_key(|(key, value)| (!value.is_str(), *key != "urdf"));
        entries.iter().try_for_each(|(key, value)| writeln!(f, "{key} = {value}"))
    }
}
