//! What the cameras see. A body is in sight if its middle is in a camera's view, and a ray gets there.

use tampr_collision::Placed;
use tampr_robot::Mounting;
use tampr_robot::math::{Pose, Vector};

use crate::setting::{Layout, Setting, Situation};

/// A camera, ready for use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Eye {
    pub(crate) mounting: Mounting,
    pub(crate) range: [f64; 2],
    /// The tangents of half its width and half its height.
    slopes: [f64; 2],
}

/// The cameras, and the robot that may be in their way, in one configuration.
pub(crate) struct View {
    eyes: Vec<(Eye, Pose)>,
    pub(crate) robot: Vec<Placed>,
}

impl Eye {
    pub(crate) fn all(setting: &Setting) -> Vec<Self> {
        let cameras = setting.scene().uncertainty.cameras.iter();
        let slopes = |angles: [f64; 2]| angles.map(|angle| (angle / 2.0).tan());
        cameras
            .map(|it| Self { mounting: setting.mounting(it), range: it.range, slopes: slopes(it.field_of_view) })
            .collect()
    }

    /// Whether no joint moves it.
    pub(crate) fn is_fixed(&self) -> bool {
        self.mounting.frame == 0
    }

    fn frames(&self, pose: &Pose, point: Vector) -> bool {
        let local = pose.inverse_transform_point(&point.into()).coords;
        (self.range[0]..=self.range[1]).contains(&local.norm())
            && local.y.abs() <= self.slopes[0] * local.x
            && local.z.abs() <= self.slopes[1] * local.x
    }
}

impl View {
    pub(crate) fn new(setting: &Setting, eyes: &[Eye], config: &[f64], held: Option<(usize, Pose)>) -> Self {
        Self::past(setting.robot_shapes(config, held), setting, eyes, config)
    }

    /// The view in a situation, with any number of arms.
    pub(crate) fn of(setting: &Setting, eyes: &[Eye], situation: &Situation) -> Self {
        Self::past(setting.robot_in(situation), setting, eyes, &situation.exit[0])
    }

    fn past(robot: Vec<Placed>, setting: &Setting, eyes: &[Eye], config: &[f64]) -> Self {
        Self { eyes: eyes.iter().map(|eye| (*eye, setting.kinematics().pose(config, &eye.mounting))).collect(), robot }
    }

    /// What a fixed camera has in view once the robot is out of its way.
    pub(crate) fn without_robot(eye: &Eye) -> Self {
        Self { eyes: vec![(*eye, eye.mounting.offset)], robot: Vec::new() }
    }

    /// The lines to a point from each camera that has it in view, and that the robot does not block.
    pub(crate) fn lines(&self, point: Vector) -> impl Iterator<Item = [Vector; 2]> {
        self.eyes.iter().filter(move |(eye, pose)| eye.frames(pose, point)).filter_map(move |(eye, pose)| {
            // A camera is usually inside the shape of its own link.
            let from = pose.translation.vector;
            let near = from + (point - from).try_normalize(0.0)? * eye.range[0];
            (!self.robot.iter().any(|shape| shape.meets_segment([near, point], 0.0))).then_some([from, point])
        })
    }

    /// Those of them that no body but `body` blocks either.
    pub(crate) fn clear_lines(&self, layout: &Layout, body: usize, point: Vector) -> impl Iterator<Item = [Vector; 2]> {
        self.lines(point).filter(move |&line| layout.crossed_by(line).all(|other| other == body))
    }

    /// Whether `body` would be in sight with its middle at `point`.
    pub(crate) fn sees(&self, layout: &Layout, body: usize, point: Vector) -> bool {
        self.clear_lines(layout, body, point).next().is_some()
    }
}
