//! Where the robots say that they are.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::time::{Duration, Instant, SystemTime};

use ros2_client::qos::History;
use ros2_client::{QosProfile, Subscription};
use tampr::Scene;
use tampr_plan::WorldState;
use tampr_plan::export::messages::{JointState, Time};
use tampr_plan::export::{Drive, Driver, qualified, robot_of, robots};

use crate::network::failure;
use crate::{Network, Stop};

/// A gripper's driver often publishes by itself, and less often than the arm's. It is given this much longer.
const STRAGGLING: Duration = Duration::from_secs(1);
/// Best effort suits every publisher.
const QOS: QosProfile = QosProfile::subscription_default().history(History::KeepLast { depth: 32 });

/// The latest value of each joint, under its name in the scene. Each robot of several has a topic in its own namespace.
pub struct JointStates {
    topics: Vec<Topic>,
    robots: Vec<String>,
    readings: HashMap<String, Reading>,
    /// The joints with no limits, which some drivers wrap.
    periodic: Vec<String>,
}

struct Topic {
    robot: Option<String>,
    name: String,
    subscription: Subscription<JointState>,
    /// The last stamp, and when that came.
    clock: Option<(Time, Instant)>,
}

#[derive(Clone, Copy)]
struct Reading {
    value: f64,
    received: Instant,
}

impl JointStates {
    /// Waits for every planned joint of a scene.
    pub fn listen(network: &mut Network, scene: &Scene) -> Result<Self, Stop> {
        let (robots, joints) = (robots(scene), scene.joints());
        let owners = if robots.is_empty() { vec![None] } else { robots.iter().cloned().map(Some).collect() };
        let topics = owners.into_iter().map(|robot| {
            let (name, parsed) = network.resolve(&qualified(robot.as_deref(), "joint_states"))?;
            let subscription = network.subscribe(&parsed, ["sensor_msgs", "JointState"], QOS)?;
            Ok(Topic { robot, name, subscription, clock: None })
        });
        let periodic = scene.kinematics().variables().iter().filter(|it| it.is_periodic).map(|it| it.name.clone());
        let (topics, periodic) = (topics.collect::<Result<_, Stop>>()?, periodic.collect());
        let mut states = Self { topics, robots, readings: HashMap::new(), periodic };

        let mut has_all = |time: Duration, names: &[String]| {
            network.wait(time, || Ok(states.update()?.first_missing(names).is_none().then_some(())))
        };
        if has_all(network.patience, &joints)?.is_some() {
            has_all(STRAGGLING, &finger_joints(scene))?;
        }
        let Some(missing) = states.first_missing(&joints) else { return Ok(states) };
        let (topic, own) = (states.topic_of(missing), robot_of(missing, &states.robots).1);
        let mut heard = Vec::from_iter(states.readings.keys().map(String::as_str));
        heard.sort_unstable();
        Err(Stop(match topic.clock {
            None => format!("nothing came on `{}` {}", topic.name, network.in_vain()),
            Some(_) => format!("`{}` gives no position for `{own}`; it has `{}`", topic.name, heard.join("`, `")),
        }))
    }

    /// The value of a joint, if its robot has given one.
    pub fn get(&self, joint: &str) -> Option<f64> {
        self.readings.get(joint).map(|reading| reading.value)
    }

    /// Fails if a joint that the scene keeps still is further than `tolerance` from there, since the robot would then
    /// have another shape than the planner takes it to. Joints with no limits are passed over, as wheels must be.
    pub fn check_locked(&self, scene: &Scene, tolerance: f64) -> Result<(), Stop> {
        for (index, joint) in scene.robot().model.joints().iter().enumerate() {
            let drive = Drive::of(scene, index);
            if let (Driver::Locked(locked), Some(value)) = (drive.driver, self.get(&joint.name))
                && drive.leader == index
                && joint.limits[0].is_finite()
                && (value - locked).abs() > tolerance
            {
                let name = &joint.name;
                return Err(Stop(format!(
                    "`{name}` is at {value:.4}, but the scene keeps it at {locked}; move it there, or give its value in `locked`"
                )));
            }
        }
        Ok(())
    }

    /// Takes in what has come.
    pub(crate) fn update(&mut self) -> Result<&Self, Stop> {
        for Topic { robot, name, subscription, clock } in &mut self.topics {
            while let Some((message, _)) = subscription.take().map_err(failure(format_args!("cannot read `{name}`")))? {
                let received = Instant::now();
                *clock = Some((message.header.stamp, received));
                for (joint, &value) in message.name.iter().zip(&message.position).filter(|(_, it)| it.is_finite()) {
                    self.readings.insert(qualified(robot.as_deref(), joint), Reading { value, received });
                }
            }
        }
        Ok(self)
    }

    /// The first of some joints that is not known to be within `tolerance` of its wanted value `since` a time, in words.
    pub(crate) fn deviation(&self, wanted: &[(String, f64)], tolerance: f64, since: Instant) -> Option<String> {
        wanted.iter().find_map(|(joint, wanted)| {
            let Some(reading) = self.readings.get(joint).filter(|reading| reading.received >= since) else {
                return Some(format!("`{}` no longer gives `{joint}`", self.topic_of(joint).name));
            };
            let error = reading.value - wanted;
            let error = if self.periodic.contains(joint) { (error + PI).rem_euclid(TAU) - PI } else { error };
            (error.abs() > tolerance).then(|| format!("`{joint}` is at {:.4}, and not at {wanted:.4}", reading.value))
        })
    }

    /// A topic on which nothing has come for this long.
    pub(crate) fn silent_topic(&self, time: Duration) -> Option<&str> {
        let is_silent = |topic: &&Topic| topic.clock.is_none_or(|(_, received)| received.elapsed() > time);
        self.topics.iter().find(is_silent).map(|topic| &*topic.name)
    }

    /// The time by a robot's own clock, which may be a simulator's, in seconds.
    pub(crate) fn now(&self, robot: Option<&str>) -> f64 {
        let clock = self.topics.iter().find(|topic| topic.robot.as_deref() == robot).and_then(|topic| topic.clock);
        match clock.filter(|(stamp, _)| *stamp != Time::default()) {
            Some((stamp, received)) => stamp.seconds() + received.elapsed().as_secs_f64(),
            None => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64(),
        }
    }

    fn first_missing<'a>(&self, joints: &'a [String]) -> Option<&'a String> {
        joints.iter().find(|joint| !self.readings.contains_key(*joint))
    }

    fn topic_of(&self, joint: &str) -> &Topic {
        let robot = robot_of(joint, &self.robots).0;
        self.topics.iter().find(|topic| topic.robot.as_deref() == robot).unwrap_or(&self.topics[0])
    }
}

/// The joints of the fingers whose values are to be measured. Those that start on a body are where that body has them.
pub fn finger_joints(scene: &Scene) -> Vec<String> {
    let empty = scene.rigs.iter().zip(WorldState::start(scene).grippers).filter(|(_, it)| it.attached.is_none());
    empty.filter_map(|(rig, _)| Some(rig.fingers.as_ref()?.joint.clone())).collect()
}
