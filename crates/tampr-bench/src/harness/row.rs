//! What is known of one run.

use serde::{Deserialize, Serialize};

use super::BUILD;
use super::files::has_sources;

/// One planner on one scene with one seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The planner's name.
    pub planner: String,
    /// The scene's path within the sweep's folder.
    pub scene: String,
    /// The planner's seed.
    pub seed: u64,
    /// The seconds that it was allowed.
    pub time_limit: f64,
    /// A hash of the scene's files, and after a `+` one of any experience, to tell when they have changed. It is
    /// empty if the file has none.
    pub fingerprint: String,
    /// What came of it.
    pub measured: Measurement,
}

/// What came of a run. Only a solved one has `steps`, `length` and `duration`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// How it ended.
    pub outcome: Outcome,
    /// The scene's movable bodies.
    pub bodies: Option<usize>,
    /// The time from the loaded scene to the proved plan, or to giving up.
    pub seconds: Option<f64>,
    /// The plan's steps.
    pub steps: Option<usize>,
    /// The length of its paths in joint space.
    pub length: Option<f64>,
    /// The seconds that the robot takes to follow them.
    pub duration: Option<f64>,
    /// Why it was not solved.
    pub detail: String,
    /// The [`BUILD`] that made the run. Earlier releases did not record it.
    pub build: Option<String>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// With a plan in time, which passed the check.
    Solved,
    /// At the time limit, or some while after it.
    Timeout,
    /// With no plan, before the time limit.
    Unsolved,
    /// With a plan that failed the check.
    Invalid,
    /// With no answer.
    #[default]
    Crashed,
    /// The planner is not meant for such a scene.
    Unsupported,
    /// The scene, or the experience for it, could not be loaded.
    BadScene,
}

impl Row {
    /// The scene's folder, which groups it with its like.
    pub fn family(&self) -> &str {
        self.scene.rsplit_once('/').map_or("scenes", |(folder, _)| folder)
    }

    /// The planning time, if it was solved.
    pub fn solved_in(&self) -> Option<f64> {
        self.measured.seconds.filter(|_| self.measured.outcome == Outcome::Solved)
    }

    /// The time that its plan takes to carry out, if there is one and it moves.
    pub fn cost(&self) -> Option<f64> {
        self.solved_in().and(self.measured.duration).filter(|&duration| duration > 0.0)
    }

    /// Whether the planner had a problem to solve.
    pub fn is_attempt(&self) -> bool {
        !matches!(self.measured.outcome, Outcome::Unsupported | Outcome::BadScene)
    }

    /// Whether it shows a defect in the planner.
    pub fn is_defect(&self) -> bool {
        matches!(self.measured.outcome, Outcome::Invalid | Outcome::Crashed)
    }

    /// Whether it was made by this very build of the planner.
    pub fn is_of_this_build(&self) -> bool {
        self.measured.build.as_deref() == Some(BUILD)
    }

    /// Whether both are of the same version of a scene, if their fingerprints can tell.
    pub(crate) fn has_scene_of(&self, other: &Self) -> Option<bool> {
        let is_incomparable = |old: &Self, new: &Self| {
            let is_from_earlier_release = old.measured.build.is_none() && !has_sources(&old.fingerprint);
            old.fingerprint.is_empty() || is_from_earlier_release && has_sources(&new.fingerprint)
        };
        (!is_incomparable(self, other) && !is_incomparable(other, self))
            .then(|| self.scene_version() == other.scene_version())
    }

    pub(crate) fn scene_version(&self) -> &str {
        self.fingerprint.split_once('+').map_or(&self.fingerprint, |(scene, _)| scene)
    }

    pub(crate) fn key(&self) -> (&str, &str, u64) {
        (&self.planner, &self.scene, self.seed)
    }
}

impl Measurement {
    pub(super) fn failed(outcome: Outcome, detail: impl Into<String>) -> Self {
        Self { outcome, detail: detail.into(), ..Self::default() }
    }

    /// One line for the process that asked for the run.
    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
