//! Turns the steps of a plan, which name things, into segments, which number them.

use rustc_hash::FxHashMap;
use tampr_motion::TimedPoint;
use tampr_robot::Config;
use tampr_scene::{LIMIT_GRACE, Scene};

use crate::{Event, Segment, Step, WorldState};

/// How far a waypoint may be from its path's first, in any joint. It bounds the time that a check can take.
const MAX_EXCURSION: f64 = 1e4;

/// Reads the steps of one plan in the terms of one scene.
#[derive(Clone)]
pub struct StepReader<'a> {
    scene: &'a Scene,
    /// For each of the scene's joints, its place in a waypoint.
    columns: Vec<usize>,
    bodies: FxHashMap<&'a str, usize>,
    /// Whether the plan leaves it unsaid that fingers close at each grasp, and open at each release.
    pub(crate) implies_fingers: bool,
    /// Whether released bodies drop onto their supports.
    settles: bool,
}

impl Step {
    /// The index of the scene's arm that its `gripper` names, if it names one.
    #[doc(hidden)]
    pub fn arm(&self, scene: &Scene) -> Option<usize> {
        scene.arms.iter().position(|arm| self.gripper.as_ref() == Some(&arm.name))
    }
}

impl<'a> StepReader<'a> {
    /// A reader for `steps`, whose waypoints have these `joints`. The error says that they are not the scene's.
    pub fn new(scene: &'a Scene, joints: &[String], steps: &[Step]) -> Result<Self, String> {
        let own = scene.joints();
        let columns: Option<Vec<usize>> =
            own.iter().map(|joint| joints.iter().position(|name| name == joint)).collect();
        let Some(columns) = columns.filter(|_| own.len() == joints.len()) else {
            return Err(format!("the plan's joints are not the scene's, which are `{}`", own.join("`, `")));
        };
        let bodies = scene.bodies[..scene.posed_count()].iter().map(|body| body.name.as_str()).zip(0..).collect();
        let implies_fingers = steps.iter().all(|step| step.fingers.is_none());
        Ok(Self { scene, columns, bodies, implies_fingers, settles: true })
    }

    /// A reader for steps that have the scene's own joints, and say where the fingers go.
    pub(crate) fn explicit(scene: &'a Scene) -> Self {
        Self { implies_fingers: false, ..Self::new(scene, &scene.joints(), &[]).expect("the joints are the scene's") }
    }

    /// The index of the gripper that takes a step.
    pub fn gripper(&self, step: &Step) -> Result<usize, String> {
        let (arms, acts) = (
            &self.scene.arms,
            step.fingers.is_some() || [&step.attach, &step.release, &step.push].iter().any(|it| it.is_some()),
        );
        match &step.gripper {
            Some(name) if !arms.is_empty() => {
                let missing = || tampr_scene::unknown("gripper", name, arms.iter().map(|arm| arm.name.as_str()));
                step.arm(self.scene).ok_or_else(missing)
            }
            None if acts && arms.len() > 1 => Err("the scene has several grippers, so it needs a `gripper`".to_owned()),
            _ => Ok(0),
        }
    }

    /// The other way to read a plan that says nothing of fingers. Such a plan may count on each body staying at the very
    /// height where it was let go.
    pub fn without_settling(self) -> Option<Self> {
        self.implies_fingers.then_some(Self { settles: false, ..self })
    }

    /// What a step does when it is taken in `state`. The error says why its names or numbers make no sense there.
    pub fn segment(&self, step: &Step, state: &WorldState) -> Result<Segment, String> {
        let waypoint = |(index, values): (usize, &Vec<f64>)| {
            self.config(values, &step.path[0]).map_err(|cause| format!("waypoint {} {cause}", index + 1))
        };
        let path: Vec<Config> = step.path.iter().enumerate().map(waypoint).collect::<Result<_, _>>()?;
        let [attached, released] = [&step.attach, &step.release].map(|name| name.as_deref().map(|it| self.body(it)));
        let (attached, released) = (attached.transpose()?, released.transpose()?);
        let gripper = self.gripper(step)?;
        let held = state.grippers[gripper].attached.map(|attachment| attachment.body).or(attached);
        if let Some(body) = released.filter(|_| released != held) {
            return Err(format!("`{}` is not held", self.scene.bodies[body].name));
        }

        let pushed = step.push.as_deref().map(|name| self.body(name)).transpose()?;
        if pushed.is_some_and(|body| body >= self.scene.movable_count || path.is_empty()) {
            return Err("a `push` needs a movable body and a `path`".to_owned());
        }
        let mut segment = Segment { path, pushed, gripper, ..Segment::default() };
        let value = step.fingers.or_else(|| self.implied_fingers(step, &segment, attached, state));
        segment.events.extend(value.map(|value| Event::Fingers { gripper, value }));
        segment.events.extend(attached.map(|body| Event::Attach { gripper, body }));
        segment.events.extend(released.map(|_| Event::Release { gripper, settles: self.settles }));
        segment.events.extend(self.scene.rule_named(&step.action)?.map(Event::Rule));
        Ok(segment)
    }

    /// The points of a step's trajectory, in the scene's order of joints and relative to its origin.
    pub fn trajectory(&self, step: &Step) -> Result<Vec<TimedPoint>, String> {
        let points = &step.trajectory.points;
        if !step.trajectory.is_well_formed(self.columns.len()) {
            let cause = "its `trajectory` needs times that rise from 0, and at each a finite value for each joint";
            return Err(cause.to_owned());
        }
        let point = |(index, point): (usize, &TimedPoint)| {
            let positions = self.config(&point.positions, &points[0].positions);
            let positions = positions.map_err(|cause| format!("point {} of its `trajectory` {cause}", index + 1))?;
            let mut own = TimedPoint::new(point.time, positions.to_vec(), self.reordered(&point.velocities));
            own.accelerations =
                if point.accelerations.is_empty() { Vec::new() } else { self.reordered(&point.accelerations) };
            Ok(own)
        };
        points.iter().enumerate().map(point).collect()
    }

    /// A row of a plan as a configuration of the scene's. `first` is where its motion began.
    pub fn config(&self, values: &[f64], first: &[f64]) -> Result<Config, String> {
        if values.len() != self.columns.len() || first.len() != values.len() {
            return Err(format!("has {} numbers for {} joints", values.len(), self.columns.len()));
        }
        let variables = self.scene.kinematics().variables().iter().zip(&self.columns).enumerate();
        let values = variables.map(|(joint, (variable, &column))| {
            match values[column].is_finite() && (values[column] - first[column]).abs() < MAX_EXCURSION {
                true => Ok(values[column] - self.scene.robot().offset(joint)),
                false => Err(format!("has `{}` at {}, absurdly far away", variable.name, values[column])),
            }
        });
        values.collect()
    }

    /// The same numbers in the scene's order of joints. There must be one for each.
    pub fn reordered(&self, values: &[f64]) -> Vec<f64> {
        self.columns.iter().map(|&column| values[column]).collect()
    }

    /// Says which joint of a configuration is outside its limits, if one is.
    pub(crate) fn limit_fault(&self, config: &[f64]) -> Option<String> {
        let mut variables = self.scene.kinematics().variables().iter().zip(config).enumerate();
        let (joint, (variable, value)) =
            variables.find(|(_, (it, value))| (*value - it.clamp(**value)).abs() > LIMIT_GRACE)?;
        Some(format!("has `{}` at {}, outside its limits", variable.name, value + self.scene.robot().offset(joint)))
    }

    /// Where the fingers go in a plan that never says: onto the body at a grasp, and back to their start at a release.
    fn implied_fingers(
        &self,
        step: &Step,
        segment: &Segment,
        attached: Option<usize>,
        state: &WorldState,
    ) -> Option<f64> {
        let rig = &self.scene.rigs[segment.gripper];
        let fingers = rig.fingers.as_ref().filter(|_| self.implies_fingers)?;
        if step.release.is_some() {
            return Some(fingers.start);
        }
        let (body, end) = (attached?, segment.path.last().unwrap_or(&state.config));
        let grasp = rig.tool_pose(end).inv_mul(&state.poses[body]);
        rig.closed_on(&self.scene.bodies[body], &grasp, state.grippers[segment.gripper].fingers)
            .or(step.width.map(|width| fingers.value_at(width)))
    }

    fn body(&self, name: &str) -> Result<usize, String> {
        let missing = || format!("`{}` is not a movable body, nor a jointed one", name.escape_debug());
        self.bodies.get(name).copied().ok_or_else(missing)
    }
}
