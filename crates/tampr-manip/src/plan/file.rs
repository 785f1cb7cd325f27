//! Plan files. Keys that this release does not know are passed over, so that other tools may add their own.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tampr_robot::{InputError, read_text};

use super::{Plan, Stats, Status, Step};

const FORMAT: u64 = 1;
const STATUSES: [(Status, &str); 4] = [
    (Status::Solved, "solved"),
    (Status::Impossible, "impossible"),
    (Status::TimedOut, "timeout"),
    (Status::Cancelled, "cancelled"),
];

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a plan object")]
struct PlanFile {
    format: Option<u64>,
    status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(default)]
    joints: Vec<String>,
    #[serde(default)]
    steps: Vec<StepObject>,
    stats: Option<StatsObject>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a step object")]
struct StepObject {
    action: Option<String>,
    path: Option<Vec<Vec<f64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attach: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    release: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object of statistics")]
struct StatsObject {
    seconds: f64,
    refinements: usize,
    restarts: usize,
}

impl Plan {
    /// Reads a plan file.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, InputError> {
        Self::from_json(&read_text(file.as_ref())?).map_err(|error| error.in_file(file.as_ref()))
    }

    /// Reads the text of a plan file.
    pub fn from_json(text: &str) -> Result<Self, InputError> {
        let file: PlanFile = serde_json::from_str(text).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&message[..], |(cause, _)| cause);
            InputError::new(format!("this is not a plan: {cause}")).at_line(text, error.line(), error.column())
        })?;
        if let Some(version) = file.format.filter(|&version| version != FORMAT) {
            return Err(InputError::new(format!(
                "this release reads format {FORMAT}, but the plan is in format {version}"
            )));
        }
        let named = |name: Option<String>| name.filter(|name| !name.is_empty());
        let step = |step: StepObject| Step {
            action: step.action.unwrap_or_default(),
            path: step.path.unwrap_or_default(),
            attach: named(step.attach),
            release: named(step.release),
        };
        let StatsObject { seconds, refinements, restarts } = file.stats.unwrap_or_default();
        Ok(Self {
            status: STATUSES
                .iter()
                .find(|(_, name)| *name == file.status)
                .map_or(Status::Unknown, |(status, _)| *status),
            reason: file.reason,
            joints: file.joints,
            steps: file.steps.into_iter().map(step).collect(),
            stats: Stats { seconds, refinements, restarts },
        })
    }

    /// The text of the plan's file.
    pub fn to_json(&self) -> String {
        let step = |Step { action, path, attach, release }| StepObject {
            action: Some(action),
            path: Some(path),
            attach,
            release,
        };
        let Stats { seconds, refinements, restarts } = self.stats;
        let file = PlanFile {
            format: Some(FORMAT),
            status: self.status.to_string(),
            reason: self.reason.clone(),
            joints: self.joints.clone(),
            steps: self.steps.iter().cloned().map(step).collect(),
            stats: Some(StatsObject { seconds, refinements, restarts }),
        };
        serde_json::to_string_pretty(&file).expect("a plan has only string keys") + "\n"
    }

    /// Writes the plan's file. A reader sees the old file or the whole new one, never a part.
    pub fn save(&self, file: impl AsRef<Path>) -> io::Result<()> {
        let file = file.as_ref();
        let existing = file.metadata().ok();
        // Renaming over a device or a pipe would replace it.
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return std::fs::write(file, self.to_json());
        }
        let file = if existing.is_some() { file.canonicalize()? } else { std::path::absolute(file)? };
        let folder = file.parent().unwrap_or(&file);
        let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Some(metadata) = existing {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.write_all(self.to_json().as_bytes())?;
        draft.persist(file)?;
        Ok(())
    }
}

impl std::fmt::Display for Status {
    /// The word that plan files use.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(STATUSES.iter().find(|(status, _)| status == self).map_or("unknown", |(_, name)| name))
    }
}
