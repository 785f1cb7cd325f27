//! The scene as it is part of the way through a plan.

use tampr_motion::{Curve, TimedPoint, Trajectory, distance};
use tampr_robot::InputError;
use tampr_scene::Scene;

use crate::push::SHORTEST;
use crate::{Attachment, FreeMotion, GripperState, Plan, Segment, Step, StepKind, StepReader, WorldState};

/// A moment this near to a point of a trajectory, in seconds, is taken to be that point.
const INSTANT: f64 = 1e-4;
/// A joint that is slower than this is at rest.
const STILL: f64 = 1e-6;
/// How far the robot strays from the path that stands in for a trajectory, in metres.
const FLATNESS: f64 = 2e-5;

impl WorldState {
    /// Works out what rests on what, and takes on what the grippers are doing if the scene resumes a job.
    pub(crate) fn resume(&mut self, scene: &Scene) {
        for (own, &(fingers, held)) in self.grippers.iter_mut().zip(&scene.measured.grippers) {
            *own = GripperState { fingers, attached: held.map(|(body, grasp)| Attachment { body, grasp }) };
        }
        self.attachments()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(_, it)| self.poses[it.body] = scene.start_pose(it.body));
        self.find_supports(scene);
        self.supports.retain(|pair| !scene.measured.passengers.contains(pair));
        self.supports.extend(&scene.measured.passengers);
    }

    /// The scene that starts in this state, with the robot at rest. Nothing is checked.
    pub fn to_scene(&self, original: &Scene) -> Scene {
        let mut scene = original.clone();
        (scene.start, scene.initial_facts) = (self.config.clone(), self.facts.clone());
        scene.share_start();
        scene.joints.iter_mut().zip(&self.joints).for_each(|(joint, &value)| joint.start_at(value));
        for (index, (body, &pose)) in scene.bodies.iter_mut().zip(&self.poses).enumerate() {
            // The rotation of a body in a gripper says which way up it is to be.
            let is_carried = index < original.movable_count && self.is_held(index);
            body.set_pose(if is_carried { pose.translation * body.pose.rotation } else { pose });
        }
        let measured = &mut scene.measured;
        measured.grippers =
            self.grippers.iter().map(|it| (it.fingers, it.attached.map(|it| (it.body, it.grasp)))).collect();
        let carried = Vec::from_iter(self.attachments().flat_map(|(_, it)| self.passengers(original, it.body)));
        measured.passengers = self.supports.iter().copied().filter(|[above, _]| carried.contains(above)).collect();
        (measured.way_out, measured.rates, measured.dropped) = (None, None, self.dropped.clone());
        measured.adjustments.clear();
        scene.held = measured.grippers[0].1.filter(|(body, _)| *body < original.movable_count);
        scene
    }
}

/// The scene after the first `count` steps of a plan.
pub fn scene_after(scene: &Scene, plan: &Plan, count: usize) -> Result<Scene, InputError> {
    if count == 0 {
        return reader(scene, plan).map(|_| scene.clone());
    }
    let mut after = state_after(scene, plan, count)?.to_scene(scene).with_skins();
    // With several arms, the others move on through the end of a step.
    if let Some(step) = plan.steps[..count].iter().rfind(|step| !step.trajectory.points.is_empty()) {
        let end = reader(scene, plan)?.trajectory(step).map_err(InputError::new)?.pop();
        let end = end.filter(|end| end.velocities.iter().any(|velocity| velocity.abs() > STILL));
        after.measured.rates = end.map(|end| [end.velocities, end.accelerations]);
    }
    Ok(after)
}

/// The scene so many seconds into a plan, and the steps that remain, of which the first may have been begun.
pub fn scene_at(scene: &Scene, plan: &Plan, mut time: f64) -> Result<(Scene, Vec<Step>), InputError> {
    if time.is_nan() || time < 0.0 {
        return Err(InputError::new(format!("a time in a plan must be 0 or more, but is {time}")));
    } else if plan.steps.iter().any(|step| step.path.len() > 1 && step.trajectory.points.is_empty()) {
        return Err(InputError::new("the plan has no trajectories, so it has no times"));
    }
    let mut count = 0;
    while let Some(step) = plan.steps.get(count).filter(|it| time > 0.0 && it.trajectory.duration() <= time + INSTANT) {
        (time, count) = (time - step.trajectory.duration(), count + 1);
    }
    let mut rest = plan.steps[count..].to_vec();
    let Some(step) = rest.first_mut().filter(|_| time > INSTANT) else {
        return Ok((scene_after(scene, plan, count)?, rest));
    };
    let (reader, mut state) = (reader(scene, plan)?, state_after(scene, plan, count)?);
    let own = Trajectory { points: reader.trajectory(step).map_err(|cause| in_step(count, &cause))? };
    let Segment { pushed, gripper, .. } = reader.segment(step, &state).map_err(|cause| in_step(count, &cause))?;
    let time = own.points.iter().map(|point| point.time).find(|it| (it - time).abs() <= INSTANT).unwrap_or(time);
    let now = own.at(time).ok_or_else(|| in_step(count, "it has no trajectory"))?;
    let passed = own.points.iter().take_while(|point| point.time < time).chain([&now]);
    let path = passed.map(|point| point.positions[..].into()).collect();
    state.travel(scene, &Segment { path, pushed, ..Segment::default() });
    *step = rest_of(scene, step, time);
    // In its last moment a push has too little way left to have a direction, and the robot only comes to rest.
    let way = own.points.last().map(|end| state.push_to(&scene.rigs[gripper], &end.positions).norm());
    if pushed.is_some() && way.is_some_and(|way| way < SHORTEST) {
        (step.action, step.kind, step.push) = ("(stop)".to_owned(), StepKind::Other, None);
    }
    let mut scene = state.to_scene(scene).with_skins();
    scene.measured.rates = Some([now.velocities, now.accelerations]);
    Ok((scene, rest))
}

/// The state after the first `count` steps of a plan.
fn state_after(scene: &Scene, plan: &Plan, count: usize) -> Result<WorldState, InputError> {
    let too_few = || InputError::new(format!("the plan has {} steps, so there is no step {count}", plan.steps.len()));
    let (reader, mut state) = (reader(scene, plan)?, WorldState::start(scene));
    for (index, step) in plan.steps.get(..count).ok_or_else(too_few)?.iter().enumerate() {
        let segment = reader.segment(step, &state).map_err(|cause| in_step(index, &cause))?;
        state.apply(scene, &segment);
    }
    Ok(state)
}

fn reader<'a>(scene: &'a Scene, plan: &Plan) -> Result<StepReader<'a>, InputError> {
    StepReader::new(scene, &plan.joints, &plan.steps).map_err(InputError::new)
}

fn in_step(index: usize, cause: &str) -> InputError {
    InputError::new(format!("step {}: {cause}", index + 1))
}

/// What is left of a step from a time on. The robot has left the old path, so the new one follows the trajectory.
fn rest_of(scene: &Scene, step: &Step, time: f64) -> Step {
    let later = step.trajectory.points.iter().filter(|point| point.time > time).cloned();
    let mut points: Vec<TimedPoint> = step.trajectory.at(time).into_iter().chain(later).collect();
    points.iter_mut().for_each(|point| point.time -= time);
    let trajectory = Trajectory { points };
    let (times, path) = waypoints(scene, &trajectory);
    let moment = |waypoint: usize| {
        let away = |point: &&TimedPoint| step.path.get(waypoint).map_or(0.0, |it| distance(it, &point.positions));
        let points = step.trajectory.points.iter().enumerate();
        points.min_by(|a, b| away(&a.1).total_cmp(&away(&b.1))).map_or(0, |(index, _)| index)
    };
    // The nearest points may lie just outside the stretch, so the next ones inward are taken.
    let waypoint = |point: usize| {
        let at = step.trajectory.points.get(point).map_or(f64::MAX, |it| it.time - time);
        times.partition_point(|&it| it < at).min(times.len() - 1)
    };
    let free_motion = step.free_motion.map(|FreeMotion { waypoints: [first, last], clearance }| {
        let (first, last) = (waypoint(moment(first) + 1), waypoint(moment(last).saturating_sub(1)));
        FreeMotion { waypoints: [first.min(last), last], clearance }
    });
    Step { path, free_motion, trajectory, ..step.clone() }
}

/// The times and the waypoints of a path that follows a trajectory closely.
pub fn waypoints(scene: &Scene, trajectory: &Trajectory) -> (Vec<f64>, Vec<Vec<f64>>) {
    let weights = Vec::from_iter(scene.robot().shapes.metres_per_unit());
    let mut corners = Vec::from_iter(trajectory.points.first().map(|first| (0.0, first.positions.clone())));
    for ends in trajectory.points.windows(2) {
        let time = |share: f64| ends[0].time + share * (ends[1].time - ends[0].time);
        Curve::between(&ends[0], &ends[1])
            .flatten(&weights, FLATNESS, &mut |share, at| corners.push((time(share), at.to_vec())));
    }
    corners.into_iter().unzip()
}
