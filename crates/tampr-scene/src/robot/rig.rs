//! One gripper of a prepared robot: where its tool is, what its fingers do, and how far it reaches.

use std::sync::Arc;

use nalgebra::UnitQuaternion;
use rand::{RngExt, SeedableRng};
use tampr_collision::{AttachedBody, Form, Placed};
use tampr_robot::math::{Frame, Lanes, Pose, Vector, pose};
use tampr_robot::{Config, Inertia, InverseKinematics, Kinematics, Mounting, config_lanes};

use super::{Fingers, GRASP_GRACE, Grip, Gripper, Opening, Pinch, PreparedRobot};
use crate::fault::Fault;
use crate::geometry::{Grasps, RigidBody, Skin, way_up};

/// After a release, neither jaw is within this of the body.
const RELEASED_GAP: f64 = 5e-4;
/// At a grasp the planner brings both jaws within this of the body. The rules allow a little more.
const CLOSED_GAP: f64 = 0.0014;
/// How far an `upright` body may lean while it is carried.
pub const CARRYING_DEGREES: f64 = 10.0;
const RANGE_SAMPLES: usize = 256;

/// One gripper of a prepared robot.
#[derive(Clone, Debug)]
pub struct Rig {
    /// The robot.
    pub robot: Arc<PreparedRobot>,
    /// The gripper as it was described.
    pub gripper: Gripper,
    /// Where the tool's frame is mounted.
    pub tool: Mounting,
    /// What the tool can do.
    pub range: ToolRange,
    /// Its fingers, if a joint moves them.
    pub fingers: Option<Arc<Fingers>>,
    /// The one opening of a gripper that has no such fingers.
    rigid: Opening,
}

/// What the tool can do, found from random configurations with a mobile base at the origin.
#[derive(Clone, Copy, Debug)]
pub struct ToolRange {
    /// Where the robot stands.
    pub root: Vector,
    /// The furthest that the tool was seen from the root, horizontally.
    pub radius: f64,
    /// The tool's one orientation up to yaw, if it cannot tilt.
    pub level: Option<UnitQuaternion<f64>>,
    /// Whether it has too few joints to give the tool every heading as well.
    pub is_stiff: bool,
    /// The tool's one height, if it cannot rise.
    pub height: Option<f64>,
}

impl Rig {
    pub(crate) fn new(robot: Arc<PreparedRobot>, gripper: Gripper) -> Result<Self, Fault> {
        let link = robot.link(&gripper.link).map_err(|fault| fault.under("link").under("gripper"))?;
        let tool = Mounting { frame: link.frame, offset: link.offset * pose(gripper.position, gripper.rpy) };
        if tool.frame == 0 {
            let cause = format!("no joint in `start` moves the gripper's link `{}`", gripper.link);
            return Err(Fault::new(cause).under("start"));
        }
        let fingers = Fingers::find(&robot, &robot.model, &gripper, tool).map_err(|fault| fault.under("gripper"))?;
        let (range, rigid) =
            (ToolRange::measure(robot.kinematics(), &tool), Opening { value: 0.0, shapes: robot.shapes.clone() });
        Ok(Self { robot, gripper, tool, range, fingers: fingers.map(Arc::new), rigid })
    }

    /// The robot's kinematics.
    pub fn kinematics(&self) -> &Kinematics {
        self.robot.kinematics()
    }

    /// Whether the gripper has two fingers, moving or not.
    pub fn is_parallel(&self) -> bool {
        matches!(self.gripper.grip, Grip::Parallel { .. })
    }

    /// Where the tool is in a configuration.
    pub fn tool_pose(&self, config: &[f64]) -> Pose {
        self.kinematics().pose(config, &self.tool)
    }

    /// A body with this form as part of a robot with these `shapes`, held with its pose at `grasp` in the tool's frame.
    pub fn load(&self, shapes: &tampr_collision::Robot, body: &RigidBody, form: &Form, grasp: &Pose) -> AttachedBody {
        self.laden_load(shapes, body, (form, None), grasp)
    }

    /// The same for a body that may have something in it. The `laden` form of the whole then counts, and must stay upright.
    pub fn laden_load(
        &self,
        shapes: &tampr_collision::Robot,
        body: &RigidBody,
        (form, laden): (&Form, Option<&Form>),
        grasp: &Pose,
    ) -> AttachedBody {
        let mounting = Mounting { frame: self.tool.frame, offset: self.tool.offset * grasp };
        let load = shapes.load(laden.unwrap_or(form), &mounting);
        if body.is_upright || laden.is_some() {
            load.upright(mounting.offset * way_up(&body.pose), CARRYING_DEGREES.to_radians())
        } else {
            load
        }
    }

    /// The mass that the robot carries when it holds a body so, and where that is mounted, if it is stated. The
    /// body has `contents` of so many kilograms.
    pub fn weight(&self, (body, contents): (&RigidBody, f64), grasp: &Pose) -> Option<(Inertia, Mounting)> {
        Some((body.inertia(contents)?, Mounting { frame: self.tool.frame, offset: self.tool.offset * grasp }))
    }

    /// The value that the fingers' joint starts at, or zero if there is none.
    pub fn finger_start(&self) -> f64 {
        self.fingers.as_ref().map_or(0.0, |fingers| fingers.start)
    }

    /// Whether the gripper has fingers that move, and that open to over twice the body's thickness.
    pub fn is_far_wider_than(&self, body: &RigidBody) -> bool {
        self.fingers.as_ref().is_some_and(|fingers| fingers.width_at(fingers.open()) > 2.0 * body.size().min())
    }

    /// The fingers fully open.
    pub fn full_opening(&self) -> &Opening {
        self.opening(f64::MAX)
    }

    /// The narrowest of the planner's openings that is at least this wide.
    pub fn opening(&self, width: f64) -> &Opening {
        self.fingers.as_ref().map_or(&self.rigid, |fingers| fingers.opening(width))
    }

    /// The narrowest of the planner's openings that is at least as wide as the fingers are at a value.
    pub fn opening_around(&self, value: f64) -> &Opening {
        self.opening(self.fingers.as_ref().map_or(0.0, |fingers| fingers.width_at(value)))
    }

    /// A robot's shapes, with this gripper's fingers moved from their start to a value.
    pub fn with_fingers_at(&self, shapes: Arc<tampr_collision::Robot>, value: f64) -> Arc<tampr_collision::Robot> {
        match &self.fingers {
            Some(fingers) if value != fingers.start => {
                let known = Some(self.opening_around(value))
                    .filter(|it| it.value == value && Arc::ptr_eq(&shapes, &self.robot.shapes));
                known.map_or_else(|| Arc::new(fingers.reshaped(&shapes, value)), |opening| opening.shapes.clone())
            }
            _ => shapes,
        }
    }

    /// The value at which the fingers, closing from `from`, first touch a body whose pose is `grasp` in the tool's frame.
    pub fn closed_on(&self, body: &RigidBody, grasp: &Pose, from: f64) -> Option<f64> {
        let (fingers, width) = (self.fingers.as_ref()?, self.grip(body, &grasp.inverse()).ok().flatten());
        fingers.first_contact((&body.form(Skin::None).at(grasp), body.is_primitive()), from, width)
    }

    /// The value that the fingers close to, unless one jaw would stop them while the other is still far from the body. A
    /// listed grasp is taken on trust, even if the fingers never touch the body.
    pub fn gripping_value(&self, body: &RigidBody, grasp: &Pose, from: f64) -> Option<f64> {
        let closed = self.closed_on(body, grasp, from);
        match body.grasps {
            Grasps::Listed(_) => closed.or(Some(from)),
            _ => closed.filter(|&value| self.jaws_within(body, grasp, value, CLOSED_GAP) == 2),
        }
    }

    /// How many of the two jaws, at a value of their joint, are within `gap` of a body whose pose is `grasp` in the tool's frame.
    pub fn jaws_within(&self, body: &RigidBody, grasp: &Pose, value: f64, gap: f64) -> usize {
        self.fingers.as_ref().map_or(0, |fingers| fingers.jaws_within(&body.form(Skin::None).at(grasp), value, gap))
    }

    /// Whether the fingers are clear of a body at a value of their joint. Fully open ones count as clear, since a body may
    /// be nearly as wide as they open.
    pub fn has_let_go(&self, body: &RigidBody, grasp: &Pose, value: f64) -> bool {
        self.fingers.is_none()
            || value == self.full_opening().value
            || self.jaws_within(body, grasp, value, RELEASED_GAP) == 0
    }

    /// An upper bound on how far from a body the tool point can be while it holds that.
    pub fn grasp_extent(&self, body: &RigidBody) -> f64 {
        match (&body.grasps, self.gripper.grip) {
            (Grasps::Listed(_), _) => f64::INFINITY,
            (_, Grip::Parallel { opening, .. }) => {
                let furthest =
                    |pinch: Pinch| self.pinch_point(0.0, pinch).norm() + self.pinch_point(opening, pinch).norm();
                GRASP_GRACE + furthest(Pinch::Advanced) + if body.is_slim() { furthest(Pinch::Tips) } else { 0.0 }
            }
            (_, Grip::Contact) => GRASP_GRACE,
        }
    }

    /// A lower bound on how far the tool point stays from a shape. It is not positive if it may get there.
    pub fn distance_beyond_reach(&self, shape: &Placed) -> f64 {
        let (kinematics, point) = (self.kinematics(), self.tool.offset.translation.vector);
        let (centre, radius) = kinematics.levers(self.tool.frame, point, 0.0, kinematics.base_joints()).range();
        // On a mobile base, the centre of that ball goes wherever the base does.
        let corner = |end: usize, margin: f64| match kinematics.variables() {
            [x, y, ..] if kinematics.is_mobile() => {
                Vector::new(x.limits[end] + margin, y.limits[end] + margin, centre.z)
            }
            _ => centre,
        };
        shape.distance_to_box(corner(0, -centre.xy().norm()), corner(1, centre.xy().norm())) - radius
    }
}

impl ToolRange {
    fn measure(kinematics: &Kinematics, tool: &Mounting) -> Self {
        let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0);
        let mut sample = || {
            let values = kinematics.variables().iter().enumerate().map(|(joint, variable)| {
                let [low, high] = variable.span_around(variable.clamp(0.0));
                if joint < kinematics.base_joints() { 0.0 } else { rng.random_range(low..=high) }
            });
            kinematics.pose(&values.collect::<Config>(), tool)
        };
        let poses: Vec<Pose> = (0..RANGE_SAMPLES).map(|_| sample()).collect();
        let root = kinematics.link(0).offset.translation.vector;
        let first = poses[0];
        Self {
            root,
            is_stiff: lacks_yaw(kinematics, tool),
            radius: poses.iter().map(|pose| (pose.translation.vector - root).xy().norm()).fold(0.0, f64::max),
            level: poses.iter().all(|pose| (way_up(pose) - way_up(&first)).norm() < 1e-4).then_some(first.rotation),
            height: Some(first.translation.z)
                .filter(|z| poses.iter().all(|pose| (pose.translation.z - z).abs() < 1e-6)),
        }
    }
}

/// Whether the tool cannot be turned about the vertical with the rest of its pose kept, in a configuration off any axis.
fn lacks_yaw(kinematics: &Kinematics, tool: &Mounting) -> bool {
    let spans = kinematics.variables().iter().map(|variable| variable.span_around(variable.clamp(0.0)));
    let config: Config = spans
        .zip(2..)
        .map(|([low, high], joint)| low + (high - low) * (0.3 + 0.4 * f64::from(joint).sqrt().fract()))
        .collect();
    let pose = kinematics.pose(&config, tool);
    let turned = Pose::from_parts(pose.translation, UnitQuaternion::from_euler_angles(0.0, 0.0, 0.05) * pose.rotation);
    let targets = Frame::from(&turned).map(Lanes::splat);
    kinematics.variables().len() < 6
        && !kinematics.is_mobile()
        && InverseKinematics::new(kinematics, tool).solve(&targets, &mut config_lanes(|_| config.clone()), 1, 50) == 0
}
