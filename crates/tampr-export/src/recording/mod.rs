//! A plan as an MCAP file of ROS 2 messages, as though a robot had been recorded while it followed the plan.

mod markers;
mod schemas;

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use tampr_plan::export::messages::{Header, JointState, Time, TransformStamped};
use tampr_plan::{Plan, Segment, StepReader, WorldState};
use tampr_robot::math::Pose;
use tampr_robot::{InputError, JointKind};
use tampr_scene::Scene;

use crate::linkage::{Linkage, in_world};

const WORLD: &str = "world";
/// A mistyped period must not fill the disk. A sample with a scene takes a few kilobytes.
const MAX_SAMPLES: f64 = 2e6;
/// Each topic and its type. The last two need the scene.
const TOPICS: [(&str, &str); 4] = [
    ("/joint_states", schemas::JOINT_STATE),
    ("/step", schemas::TEXT),
    ("/tf", schemas::TRANSFORMS),
    ("/scene", schemas::MARKERS),
];
/// The header that says that a message is little-endian CDR.
const CDR: [u8; 4] = [0, 1, 0, 0];

/// A plan that is ready to be written as MCAP.
pub struct Recording<'a> {
    plan: Plan,
    period: f64,
    staging: Option<Staging<'a>>,
}

/// What the scene adds.
struct Staging<'a> {
    scene: &'a Scene,
    linkage: Linkage<'a>,
    reader: StepReader<'a>,
    segments: Vec<Segment>,
}

#[derive(Clone, Copy)]
enum Topic {
    Joints,
    Step,
    Transforms,
    Markers,
}

impl<'a> Recording<'a> {
    /// A recording with a sample every `period` seconds and at the end of each step. With the `scene`, it has the shapes
    /// and the poses of the robot and of every body.
    pub fn new(plan: &Plan, scene: Option<&'a Scene>, period: f64) -> Result<Self, InputError> {
        let plan = scene.map_or_else(|| Ok(plan.clone()), |scene| plan.timed(scene))?;
        plan.check_timed()?;
        if !(period >= 1e-6 && plan.duration() / period <= MAX_SAMPLES) {
            return Err(InputError::new(format!(
                "the period must be positive, and give at most {MAX_SAMPLES} samples"
            )));
        }
        let staging = scene.map(|scene| Staging::new(scene, &plan)).transpose()?;
        Ok(Self { plan, period, staging })
    }

    /// Writes the file.
    pub fn write_to(&self, writer: &mut dyn Write) -> io::Result<()> {
        self.record(writer).map_err(|error| match error {
            mcap::McapError::Io(error) => error,
            other => io::Error::other(other),
        })
    }

    fn record(&self, writer: &mut dyn Write) -> mcap::McapResult<()> {
        let options = mcap::WriteOptions::new().profile("ros2").library("tampr").disable_seeking(true);
        let mut file = File { writer: options.create(mcap::write::NoSeek::new(writer))?, channels: Vec::new() };
        for (topic, kind) in &TOPICS[..if self.staging.is_some() { 4 } else { 2 }] {
            let (name, definition) = (kind.replace('/', "/msg/"), schemas::definition(kind));
            let schema = file.writer.add_schema(&name, "ros2msg", definition.as_bytes())?;
            file.channels.push(file.writer.add_channel(schema, topic, "cdr", &BTreeMap::new())?);
        }
        let mut staged = self.staging.as_ref().map(|staging| (staging, WorldState::start(staging.scene)));
        if let Some((staging, state)) = &staged {
            staging.show(&mut file, state, Time::default())?;
            staging.place(&mut file, state, Time::default(), 0..staging.scene.bodies.len())?;
        }

        let (mut clock, mut recorded) = (0.0, staged.as_ref().map_or(Vec::new(), |(_, state)| state.poses.clone()));
        for (index, step) in self.plan.steps.iter().enumerate() {
            file.add(Topic::Step, Time::from_seconds(clock), &format!("{}. {}", index + 1, step.action))?;
            let (duration, mut moving) = (step.trajectory.duration(), staged.clone());
            // A step's first instant is the last of the one before it.
            let ticks = (u32::from(index > 0)..).map(|tick| f64::from(tick) * self.period);
            for time in ticks.take_while(|time| *time < duration - 1e-9).chain([duration]) {
                let (stamp, point) = (Time::from_seconds(clock + time), step.trajectory.at(time));
                let mut joints = JointState { header: Header { stamp, ..Header::default() }, ..JointState::default() };
                if let Some(point) = point {
                    (joints.name, joints.position, joints.velocity) =
                        (self.plan.joints.clone(), point.positions, point.velocities);
                }
                if let Some(((staging, state), (_, shown))) = staged.as_mut().zip(moving.as_mut()) {
                    let segment = &staging.segments[index];
                    if time < duration {
                        let path = Vec::from_iter(staging.reader.config(&joints.position, &joints.position));
                        shown.travel(staging.scene, &Segment { path, ..segment.clone() });
                    } else {
                        state.apply(staging.scene, segment);
                        if state.facts != shown.facts {
                            staging.show(&mut file, state, stamp)?;
                        }
                        shown.clone_from(state);
                    }
                    staging.add_unplanned(&mut joints, shown);
                    // To repeat the bodies that stand still would make a long job's file grow with its square.
                    let moved = (0..recorded.len()).filter(|&body| recorded[body] != shown.poses[body]);
                    staging.place(&mut file, shown, stamp, moved)?;
                    recorded.clone_from(&shown.poses);
                }
                if !joints.name.is_empty() {
                    file.add(Topic::Joints, stamp, &joints)?;
                }
            }
            clock += duration;
        }
        file.writer.finish().map(drop)
    }
}

impl<'a> Staging<'a> {
    fn new(scene: &'a Scene, plan: &Plan) -> Result<Self, InputError> {
        let reader = StepReader::new(scene, &plan.joints, &plan.steps).map_err(InputError::new)?;
        let mut state = WorldState::start(scene);
        let segments = (1..).zip(&plan.steps).map(|(number, step)| {
            let segment = reader.segment(step, &state).inspect(|segment| state.apply(scene, segment));
            segment.map_err(|cause| InputError::new(format!("step {number}: {cause}")))
        });
        Ok(Self { scene, linkage: Linkage::new(scene), segments: segments.collect::<Result<_, _>>()?, reader })
    }

    fn show(&self, file: &mut File<impl Write>, state: &WorldState, stamp: Time) -> mcap::McapResult<()> {
        file.add(Topic::Markers, stamp, &markers::of_scene(self.scene, &self.linkage, state, stamp))
    }

    /// Records where the links are, and some bodies.
    fn place(
        &self,
        file: &mut File<impl Write>,
        state: &WorldState,
        stamp: Time,
        bodies: impl Iterator<Item = usize>,
    ) -> mcap::McapResult<()> {
        let (links, joints) = (self.linkage.model.links(), self.linkage.model.joints());
        let transform = |frame_id: String, child_frame_id: String, pose: Pose| TransformStamped {
            header: Header { stamp, frame_id },
            child_frame_id,
            transform: pose.into(),
        };
        let robot = links.iter().enumerate().map(|(index, link)| {
            let parent = index.checked_sub(1).map_or(WORLD.to_owned(), |it| link_frame(&links[joints[it].parent].name));
            transform(parent, link_frame(&link.name), self.linkage.pose(index, state))
        });
        let bodies = bodies.map(|body| {
            let pose = in_world(self.scene, &state.pose_of(self.scene, body));
            transform(WORLD.to_owned(), body_frame(self.scene, body), pose)
        });
        file.add(Topic::Transforms, stamp, &Vec::from_iter(robot.chain(bodies)))
    }

    fn add_unplanned(&self, message: &mut JointState, state: &WorldState) {
        for (joint, drive) in self.linkage.model.joints().iter().zip(&self.linkage.drives) {
            if joint.kind != JointKind::Fixed && !message.name.contains(&joint.name) {
                message.name.push(joint.name.clone());
                message.position.push(drive.value(state));
                message.velocity.push(0.0);
            }
        }
    }
}

struct File<W: Write> {
    writer: mcap::Writer<mcap::write::NoSeek<W>>,
    /// One for each [`Topic`] so far.
    channels: Vec<u16>,
}

impl<W: Write> File<W> {
    fn add(&mut self, topic: Topic, stamp: Time, message: &impl Serialize) -> mcap::McapResult<()> {
        let mut bytes = CDR.to_vec();
        cdr_encoding::to_writer::<_, byteorder::LittleEndian, _>(&mut bytes, message).map_err(io::Error::other)?;
        let time = stamp.sec as u64 * 1_000_000_000 + u64::from(stamp.nanosec);
        let channel_id = self.channels[topic as usize];
        let header = mcap::records::MessageHeader { channel_id, sequence: 0, log_time: time, publish_time: time };
        self.writer.write_to_known_channel(&header, &bytes)
    }
}

/// Many URDFs have a root link called `world`, which the scene may put anywhere. A team's root has no name.
fn link_frame(name: &str) -> String {
    if name == WORLD || name.is_empty() { format!("root_{name}") } else { name.to_owned() }
}

fn body_frame(scene: &Scene, body: usize) -> String {
    format!("body/{}", scene.bodies[body].name)
}
