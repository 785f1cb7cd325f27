//! A record of how the world changes through a sequence of steps, all on one clock.
//!
//! It only compares the world states that it is given. What a step does is decided by [`WorldState::apply`].

use tampr_motion::{TimedPoint, Trajectory};
use tampr_plan::{Step, WorldState};
use tampr_robot::Config;
use tampr_robot::math::Pose;
use tampr_scene::Scene;
use tampr_scene::geometry::is_near;

/// After a step's motion the robot stands still for this many seconds. The fingers move first, then the gripper takes
/// hold or lets go, and a released body settles in the time that is left.
const PAUSE: f64 = 0.5;
/// The part of that pause in which the fingers move.
pub(crate) const FINGER_TRAVEL: f64 = 0.4;
/// Arms that work at once never all stand still, so their fingers are shown moving in this last part of a step.
const SCHEDULED_FINGER_TRAVEL: f64 = 0.15;
/// A jointed body that the robot moves is sampled this often, in seconds.
const SAMPLE_PERIOD: f64 = 0.04;
/// So many samples between two points of a trajectory follow even a slow one to a thousandth of its length.
const MOST_SAMPLES: f64 = 16.0;
/// A body that has moved less than this on its parent, in metres and in degrees, has only been rounded differently.
const ROUNDING: f64 = 1e-7;

/// How everything moves. Times are in seconds from the start.
pub(crate) struct Trace {
    pub(crate) steps: Vec<TracedStep>,
    /// The planned joints. It has at least the start.
    pub(crate) motion: Trajectory,
    /// For each gripper's fingers and then each jointed body, pairs of a time and a value, joined by straight lines.
    pub(crate) tracks: Vec<Vec<[f64; 2]>>,
    /// Each change in what carries a movable body, or in where the body is on that, in order of time.
    pub(crate) placements: Vec<Placement>,
    /// For each body, the times at which it vanishes, then returns, and so on.
    pub(crate) absences: Vec<Vec<f64>>,
    /// For each conjunct of the goal, the times at which it turns true, then false, and so on.
    pub(crate) goal_changes: Vec<Vec<f64>>,
    /// Whether the clock is that of a plan's schedule, with no pauses added.
    pub(crate) is_scheduled: bool,
    /// The latest parent of each movable body, and its pose on that.
    latest: Vec<(Parent, Pose)>,
}

/// One step on the clock.
pub(crate) struct TracedStep {
    pub(crate) action: String,
    pub(crate) reason: Option<String>,
    /// The arms that take it, if the scene has several.
    pub(crate) arms: Vec<usize>,
    /// When its arm begins it. In a schedule, that may be while other arms' steps are under way.
    pub(crate) start: f64,
    /// When the step before it ends, and when it does.
    pub(crate) span: [f64; 2],
    /// When its motion ends.
    pub(crate) arrival: f64,
    /// The body that it holds or takes.
    pub(crate) body: Option<usize>,
    /// The bodies that move with the robot during its motion.
    pub(crate) load: Vec<usize>,
    pub(crate) path: Vec<Config>,
}

/// From `time` on, a movable body is at `pose` in the frame of `parent`.
pub(crate) struct Placement {
    pub(crate) time: f64,
    pub(crate) body: usize,
    pub(crate) parent: Parent,
    pub(crate) pose: Pose,
    /// For a body that settles: how far above that pose it is released, and when it comes to rest.
    pub(crate) fall: Option<[f64; 2]>,
}

/// What a movable body moves with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Parent {
    World,
    /// The tool of this gripper.
    Tool(usize),
    /// This jointed body.
    Body(usize),
}

/// What one step did.
pub(crate) struct Transition<'a> {
    pub(crate) step: &'a Step,
    pub(crate) path: Vec<Config>,
    pub(crate) pushed: Option<usize>,
    /// The motion to show, which need not keep to the path.
    pub(crate) trajectory: Trajectory,
    pub(crate) before: &'a WorldState,
    pub(crate) after: &'a WorldState,
    /// The movable bodies that have no known place after it.
    pub(crate) unknown: &'a [usize],
}

impl Trace {
    /// A trace of no steps. The `unknown` bodies are not shown.
    pub(crate) fn new(scene: &Scene, start: &WorldState, unknown: &[usize]) -> Self {
        let mut trace = Self {
            steps: Vec::new(),
            motion: Trajectory { points: vec![at_rest(0.0, &start.config)] },
            tracks: track_values(start).map(|value| vec![[0.0, value]]).collect(),
            placements: Vec::new(),
            is_scheduled: false,
            absences: vec![Vec::new(); scene.bodies.len()],
            goal_changes: vec![Vec::new(); scene.goal.conjuncts().len()],
            latest: scene.bodies[..scene.movable_count].iter().map(|body| (Parent::World, body.pose)).collect(),
        };
        trace.place_bodies(scene, [start, start], unknown, [0.0; 2]);
        trace.note_conditions(scene, start);
        trace
    }

    /// Forgets every step.
    pub(crate) fn rewind(&mut self, scene: &Scene, start: &WorldState) {
        *self = Self { is_scheduled: self.is_scheduled, ..Self::new(scene, start, &[]) };
    }

    pub(crate) fn duration(&self) -> f64 {
        self.motion.duration()
    }

    /// Adds a step at the end.
    pub(crate) fn push(&mut self, scene: &Scene, transition: Transition) {
        let Transition { step, path, pushed, trajectory, before, after, unknown } = transition;
        let arm = step.arm(scene);
        let gripper = arm.unwrap_or(0);
        let (begin, mut arrived) = (self.duration(), before.clone());
        arrived.follow(scene, &path);
        let pushed =
            Vec::from_iter(pushed.into_iter().flat_map(|body| before.contents(scene, body).into_iter().chain([body])));
        for &body in &pushed {
            let (parent, pose) =
                (Parent::Tool(gripper), scene.rigs[gripper].tool_pose(&before.config).inv_mul(&before.poses[body]));
            self.placements.push(Placement { time: begin, body, parent, pose, fall: None });
            self.latest[body] = (parent, pose);
        }
        let arrival = begin + trajectory.duration();
        self.follow_joints(scene, before, &trajectory);

        // A trajectory may run on into the next step's without stopping.
        let is_moving = trajectory.points.last().is_some_and(|last| last.velocities.iter().any(|it| it.abs() > 1e-3));
        let runs_on = self.is_scheduled || is_moving && arrived == *after;
        let [acted, end] = if runs_on { [arrival; 2] } else { [arrival + FINGER_TRAVEL, arrival + PAUSE] };
        for mut point in trajectory.points {
            point.time += begin;
            self.motion.points.push(point);
        }
        if end > arrival {
            self.motion.points.extend(is_moving.then(|| at_rest(arrival, &arrived.config)));
            self.motion.points.push(at_rest(end, &arrived.config));
        }
        self.move_tracks(after, [arrival - if self.is_scheduled { SCHEDULED_FINGER_TRAVEL } else { 0.0 }, acted]);
        self.place_bodies(scene, [&arrived, after], unknown, [acted, end]);
        self.note_conditions(scene, after);

        let held = |state: &WorldState| state.attachments().map(|(_, it)| it.body).collect::<Vec<_>>();
        let own =
            |state: &WorldState| state.attachments().find(|&(holder, _)| holder == gripper).map(|(_, it)| it.body);
        let (mut load, body) = (held(before), pushed.last().copied().or(own(after)).or(own(before)));
        load.extend(pushed.into_iter().chain(held(before).into_iter().flat_map(|body| before.contents(scene, body))));
        load.extend(held_joints(scene, before).flat_map(|joint| before.riders(scene, joint)));
        let (action, reason, arms) = (step.action.clone(), step.reason.clone(), Vec::from_iter(arm));
        self.steps.push(TracedStep {
            action,
            reason,
            arms,
            start: begin,
            span: [begin, end],
            arrival,
            body,
            load,
            path,
        });
    }

    /// Samples the jointed bodies that the robot holds, through a motion that starts now.
    fn follow_joints(&mut self, scene: &Scene, before: &WorldState, trajectory: &Trajectory) {
        if held_joints(scene, before).next().is_none() {
            return;
        }
        let (begin, mut state) = (self.duration(), before.clone());
        for ends in trajectory.points.windows(2) {
            let (start, span) = (ends[0].time, ends[1].time - ends[0].time);
            let count = (span / SAMPLE_PERIOD).ceil().min(MOST_SAMPLES);
            for sample in 1..=count as u32 {
                let times = [sample - 1, sample].map(|it| start + span * f64::from(it) / count);
                let Some(point) = trajectory.at(times[1]) else { continue };
                state.follow(scene, &[Config::from_slice(&point.positions)]);
                self.move_tracks(&state, times.map(|time| begin + time));
            }
        }
    }

    /// Takes each track to its value in `state`, between two times.
    fn move_tracks(&mut self, state: &WorldState, [from, to]: [f64; 2]) {
        for (track, value) in self.tracks.iter_mut().zip(track_values(state)) {
            let [since, old] = track[track.len() - 1];
            if (value - old).abs() > ROUNDING {
                track.extend((from > since + ROUNDING).then_some([from, old]));
                track.push([to.max(since), value]);
            }
        }
    }

    /// Notes where the movable bodies are in `after`, from `time` on. One that was released has settled by `end`.
    fn place_bodies(&mut self, scene: &Scene, [before, after]: [&WorldState; 2], unknown: &[usize], times: [f64; 2]) {
        let [time, end] = times;
        for (body, (parent, pose)) in parents(scene, after).into_iter().enumerate() {
            let (is_unknown, (old_parent, old_pose)) = (unknown.contains(&body), self.latest[body]);
            switch(&mut self.absences[body], is_unknown, time);
            if is_unknown || parent == old_parent && is_near(&pose, &old_pose, ROUNDING, ROUNDING) {
                continue;
            }
            let height = before.poses[body].translation.z - after.poses[body].translation.z;
            let fall = (before.is_held(body) && height.abs() > ROUNDING).then_some([height, end]);
            self.placements.push(Placement { time, body, parent, pose, fall });
            self.latest[body] = (parent, pose);
        }
    }

    /// Notes which conditional bodies exist now, and which parts of the goal hold.
    fn note_conditions(&mut self, scene: &Scene, state: &WorldState) {
        let now = self.duration();
        for (body, condition) in &scene.conditions {
            switch(&mut self.absences[*body], !state.satisfies(scene, condition), now);
        }
        for (changes, conjunct) in self.goal_changes.iter_mut().zip(scene.goal.conjuncts()) {
            switch(changes, state.satisfies(scene, conjunct), now);
        }
    }
}

/// Whether a switch that starts off, and flips at each of these times, ends on.
pub(crate) fn ends_on(flips: &[f64]) -> bool {
    flips.len() % 2 == 1
}

fn switch(flips: &mut Vec<f64>, is_on: bool, time: f64) {
    flips.extend((is_on != ends_on(flips)).then_some(time));
}

/// What each movable body moves with, and its pose on that.
fn parents(scene: &Scene, state: &WorldState) -> Vec<(Parent, Pose)> {
    let mut parents: Vec<_> = state.poses[..scene.movable_count].iter().map(|&pose| (Parent::World, pose)).collect();
    // A body that rests on two jointed ones goes with the one that is held, so that one comes last.
    for joint in (0..scene.joints.len()).chain(held_joints(scene, state)) {
        let carrier = scene.joints[joint].body;
        for rider in state.riders(scene, joint).into_iter().filter(|&rider| rider < scene.movable_count) {
            parents[rider] = (Parent::Body(carrier), state.poses[carrier].inv_mul(&state.poses[rider]));
        }
    }
    for (gripper, attachment) in state.attachments().filter(|(_, it)| it.body < scene.movable_count) {
        for body in state.contents(scene, attachment.body) {
            parents[body] =
                (Parent::Tool(gripper), attachment.grasp * state.poses[attachment.body].inv_mul(&state.poses[body]));
        }
        parents[attachment.body] = (Parent::Tool(gripper), attachment.grasp);
    }
    parents
}

fn held_joints(scene: &Scene, state: &WorldState) -> impl Iterator<Item = usize> {
    state.attachments().filter_map(|(_, attachment)| scene.joint_of(attachment.body))
}

fn track_values(state: &WorldState) -> impl Iterator<Item = f64> {
    state.grippers.iter().map(|gripper| gripper.fingers).chain(state.joints.iter().copied())
}

fn at_rest(time: f64, config: &[f64]) -> TimedPoint {
    TimedPoint::new(time, config.to_vec(), vec![0.0; config.len()])
}
