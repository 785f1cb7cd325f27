//! Plan files. Keys that this release does not know are passed over, so that other tools may add their own.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tampr_motion::{TimedPoint, Trajectory};
use tampr_robot::{InputError, read_text};
use tampr_scene::{parse_json, write_atomically};

use crate::{Cause, CauseKind, FreeMotion, Plan, ScheduledStep, Stats, Status, Step, StepKind, Wait};

const FORMAT: u64 = 1;
const STATUSES: [(Status, &str); 5] = [
    (Status::Solved, "solved"),
    (Status::Impossible, "impossible"),
    (Status::Stuck, "stuck"),
    (Status::TimedOut, "timeout"),
    (Status::Cancelled, "cancelled"),
];

#[derive(Deserialize)]
#[serde(expecting = "a plan object")]
struct PlanFile {
    format: Option<u64>,
    status: String,
    reason: Option<String>,
    #[serde(default)]
    joints: Vec<String>,
    #[serde(default)]
    steps: Vec<StepObject>,
    #[serde(default)]
    schedule: Vec<StepObject>,
    #[serde(default)]
    causes: Vec<CauseObject>,
    #[serde(default)]
    partial: Vec<StepObject>,
    #[serde(default)]
    adjustments: Vec<tampr_scene::Adjustment>,
    stats: Option<StatsObject>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, expecting = "a cause object")]
struct CauseObject {
    kind: CauseKind,
    message: String,
    bodies: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<[f64; 3]>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a step object")]
struct StepObject {
    action: Option<String>,
    kind: Option<StepKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gripper: Option<String>,
    /// Only the steps of a schedule have this and the next two.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    waits: Vec<Wait>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    joints: Vec<String>,
    path: Option<Vec<Vec<f64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fingers: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attach: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    release: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    push: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    free_motion: Option<FreeMotionObject>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    trajectory: Vec<PointObject>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with `waypoints` and `clearance`")]
struct FreeMotionObject {
    waypoints: [usize; 2],
    clearance: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with `time`, `positions` and `velocities`")]
struct PointObject {
    time: f64,
    positions: Vec<f64>,
    velocities: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    accelerations: Vec<f64>,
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
        let file: PlanFile = parse_json(text, "a plan")?;
        if let Some(version) = file.format.filter(|&version| version != FORMAT) {
            return Err(InputError::new(format!(
                "this release reads format {FORMAT}, but the plan is in format {version}"
            )));
        }
        let named = |name: Option<String>| name.filter(|name| !name.is_empty());
        let point = |PointObject { time, positions, velocities, accelerations }| {
            let mut point = TimedPoint::new(time, positions, velocities);
            point.accelerations = accelerations;
            point
        };
        let step = |step: StepObject| Step {
            kind: step.kind.unwrap_or_else(|| step.implied_kind()),
            fingers: step.fingers,
            reason: step.reason,
            gripper: named(step.gripper),
            action: step.action.unwrap_or_default(),
            path: step.path.unwrap_or_default(),
            attach: named(step.attach),
            release: named(step.release),
            push: named(step.push),
            width: step.width,
            trajectory: Trajectory { points: step.trajectory.into_iter().map(point).collect() },
            free_motion: step
                .free_motion
                .map(|FreeMotionObject { waypoints, clearance }| FreeMotion { waypoints, clearance }),
        };
        let scheduled = |mut object: StepObject| ScheduledStep {
            start: object.start.unwrap_or(0.0),
            waits: std::mem::take(&mut object.waits),
            joints: std::mem::take(&mut object.joints),
            step: step(object),
        };
        let StatsObject { seconds, refinements, restarts } = file.stats.unwrap_or_default();
        Ok(Self {
            adjustments: file.adjustments,
            status: STATUSES
                .iter()
                .find(|(_, name)| *name == file.status)
                .map_or(Status::Unknown, |(status, _)| *status),
            reason: file.reason,
            causes: file
                .causes
                .into_iter()
                .map(|CauseObject { kind, message, bodies, region, position }| Cause {
                    kind,
                    message,
                    bodies,
                    region,
                    position,
                })
                .collect(),
            partial: file.partial.into_iter().map(step).collect(),
            joints: file.joints,
            steps: file.steps.into_iter().map(step).collect(),
            schedule: file.schedule.into_iter().map(scheduled).collect(),
            stats: Stats { seconds, refinements, restarts },
        })
    }

    /// The text of the plan's file, with one step to a line.
    pub fn to_json(&self) -> String {
        let point = |TimedPoint { time, positions, velocities, accelerations, .. }| PointObject {
            time,
            positions,
            velocities,
            accelerations,
        };
        let step = |Step {
                        action,
                        kind,
                        reason,
                        gripper,
                        path,
                        fingers,
                        attach,
                        release,
                        push,
                        width,
                        trajectory,
                        free_motion,
                    }| StepObject {
            action: Some(action),
            kind: Some(kind),
            reason,
            gripper,
            start: None,
            waits: Vec::new(),
            joints: Vec::new(),
            path: Some(path),
            fingers,
            attach,
            release,
            push,
            width,
            free_motion: free_motion
                .map(|FreeMotion { waypoints, clearance }| FreeMotionObject { waypoints, clearance }),
            trajectory: trajectory.points.into_iter().map(point).collect(),
        };
        let scheduled = |ScheduledStep { step: own, joints, start, waits }| StepObject {
            start: Some(start),
            waits,
            joints,
            ..step(own)
        };
        let cause =
            |Cause { kind, message, bodies, region, position }| CauseObject { kind, message, bodies, region, position };
        let is_failure = self.status != Status::Solved;
        let Stats { seconds, refinements, restarts } = self.stats;
        let entries = [
            ("format", Some(FORMAT.to_string())),
            ("status", Some(compact(&self.status.to_string()))),
            ("reason", self.reason.as_ref().map(compact)),
            ("adjustments", self.adjustments.first().map(|_| one_to_a_line(self.adjustments.iter()))),
            ("joints", Some(compact(&self.joints))),
            ("steps", Some(one_to_a_line(self.steps.iter().cloned().map(step)))),
            ("schedule", self.schedule.first().map(|_| one_to_a_line(self.schedule.iter().cloned().map(scheduled)))),
            ("causes", is_failure.then(|| one_to_a_line(self.causes.iter().cloned().map(cause)))),
            ("partial", is_failure.then(|| one_to_a_line(self.partial.iter().cloned().map(step)))),
            ("stats", Some(compact(&StatsObject { seconds, refinements, restarts }))),
        ];
        let lines: Vec<String> =
            entries.into_iter().filter_map(|(key, value)| Some(format!("  \"{key}\": {}", value?))).collect();
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    }

    /// Writes the plan's file. A reader sees the old file or the whole new one, never a part.
    pub fn save(&self, file: impl AsRef<Path>) -> std::io::Result<()> {
        write_atomically(file, &self.to_json())
    }
}

impl StepObject {
    /// The kind of a step whose file gives none, as far as its other keys tell.
    fn implied_kind(&self) -> StepKind {
        let is_named = |name: &Option<String>| name.as_ref().is_some_and(|name| !name.is_empty());
        match () {
            () if is_named(&self.attach) => StepKind::Pick,
            () if is_named(&self.release) => StepKind::Place,
            () if is_named(&self.push) => StepKind::Push,
            () => StepKind::Other,
        }
    }
}

fn one_to_a_line(items: impl Iterator<Item = impl Serialize>) -> String {
    let lines: Vec<String> = items.map(|item| format!("\n    {}", compact(&item))).collect();
    if lines.is_empty() { "[]".to_owned() } else { format!("[{}\n  ]", lines.join(",")) }
}

fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a plan has only string keys")
}

impl std::fmt::Display for Status {
    /// The word that plan files use.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(STATUSES.iter().find(|(status, _)| status == self).map_or("unknown", |(_, name)| name))
    }
}
