//! The space that a motion sweeps, for asking which poses of a body would be in its way.
//!
//! The motion is sampled, so the answers serve to weigh risks. They prove nothing.

use ordered_float::OrderedFloat;
use tampr_collision::{AttachedBody, BodySet, Checker, Obstacles, Robot};
use tampr_robot::math::{LANES, Pose, first_lanes, lanes_of};
use tampr_robot::{Config, config_lanes, interpolate};

use crate::setting::{Fog, Layout, Setting};

/// No point of the robot travels further than this between two samples, in metres.
const SPACING: f64 = 0.03;
/// A very long line is sampled more coarsely.
const MAX_SAMPLES_PER_LINE: f64 = 1024.0;

/// Samples of a motion of the robot, with what it holds.
pub(super) struct Sweep<'a> {
    setting: &'a Setting,
    robot: &'a Robot,
    load: Option<AttachedBody>,
    samples: Vec<Config>,
}

impl<'a> Sweep<'a> {
    /// Samples a path, with each of its waypoints.
    pub(super) fn new(setting: &'a Setting, layout: &'a Layout, path: &[Config]) -> Self {
        let checker = layout.checker(0.0);
        let (robot, load) = (checker.robot(), checker.load);
        let rates: Vec<f64> = robot.metres_per_unit().collect();
        let mut samples = Vec::from_iter(path.first().cloned());
        for line in path.windows(2) {
            let changes = line[0].iter().zip(&line[1]).map(|(from, to)| (to - from).abs());
            let travel: f64 = changes.zip(&rates).map(|(change, rate)| change * rate).sum();
            let count = (travel / SPACING).ceil().clamp(1.0, MAX_SAMPLES_PER_LINE);
            samples.extend((1..=count as usize).map(|index| interpolate(&line[0], &line[1], index as f64 / count)));
        }
        Self { setting, robot, load, samples }
    }

    /// The same motion with an empty gripper.
    pub(super) fn without_load(self) -> Self {
        Self { load: None, ..self }
    }

    /// For each body at a pose, the part of the sweep that comes within its distance. It may hold more than that.
    pub(super) fn parts_near(&self, bodies: &[(usize, Pose, f64)]) -> Vec<Self> {
        let part = |_| Self { samples: Vec::new(), load: self.load.clone(), ..*self };
        let mut parts: Vec<Self> = bodies.iter().map(part).collect();
        let mut order: Vec<usize> = (0..bodies.len()).filter(|&index| bodies[index].2 > 0.0).collect();
        order.sort_by_cached_key(|&it| OrderedFloat(-bodies[it].2));
        // A scan has one distance, so bodies with like distances share one.
        let mut rest = &order[..];
        while let Some(distance) = rest.first().map(|&index| bodies[index].2) {
            let group;
            (group, rest) = rest.split_at(rest.partition_point(|&index| bodies[index].2 >= distance / 2.0));
            let fog: Vec<(usize, Pose)> = group.iter().map(|&index| (bodies[index].0, bodies[index].1)).collect();
            self.scan(&fog, distance, |index, sample| {
                parts[group[index]].samples.push(sample.clone());
                true
            });
        }
        parts
    }

    /// The indices of the bodies of a fog that the robot or its load comes within `distance` of.
    pub(super) fn touched(&self, fog: &Fog, distance: f64) -> BodySet {
        let mut touched = BodySet::with_capacity(fog.len());
        self.scan(fog, distance, |index, _| {
            touched.insert(index);
            false
        });
        touched
    }

    /// Whether it has no samples.
    pub(super) fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// The tool's poses at the ends, and at enough samples between them to follow a load of this `diameter`.
    pub(super) fn tool_poses(&self, diameter: f64) -> Vec<Pose> {
        let mut poses: Vec<Pose> = self.samples.iter().map(|config| self.setting.tool_pose(config)).collect();
        let last = poses.pop();
        // The spacing of the samples rests on a loose bound, so the tool moves far less between most of them.
        poses.dedup_by(|pose, kept| {
            let shift = (pose.translation.vector - kept.translation.vector).norm();
            shift + diameter * pose.rotation.angle_to(&kept.rotation) < SPACING
        });
        poses.extend(last);
        poses
    }

    /// Reports each sample that is near a body of the fog, for as long as `report` asks for more of that body's.
    fn scan(&self, fog: &Fog, distance: f64, mut report: impl FnMut(usize, &Config) -> bool) {
        if fog.is_empty() || self.is_empty() {
            return;
        }
        let obstacles = Obstacles::new(fog.iter().map(|(body, pose)| self.setting.placed(*body, pose)).collect());
        let mut checker = Checker::new(self.robot, &obstacles, obstacles.set_of([]));
        checker.soft = obstacles.set_of(0..fog.len());
        checker.load.clone_from(&self.load);
        checker.clearance.distance = distance;
        for batch in self.samples.chunks(LANES) {
            let configs = config_lanes(|lane| batch[lane % batch.len()].clone());
            for (index, lanes) in checker.contacts(&configs, first_lanes(batch.len())).touched {
                let wants_more = lanes_of(lanes).all(|lane| report(index, &batch[lane]));
                checker.soft.set(index, wants_more);
            }
        }
    }
}
