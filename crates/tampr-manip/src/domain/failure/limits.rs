//! Proofs that a task can never be done. Each errs only towards "perhaps".

use std::f64::consts::{PI, TAU};

use tampr_robot::math::Vector;

use super::words::{about, place};
use crate::domain::abstraction::achiever;
use crate::geometry::{Geometry, Grasps, Primitive};
use crate::robot::Grip;
use crate::rules::{GRASP_GRACE, REGION_GRACE, UPRIGHT_DEGREES, way_up};
use crate::witness::{Destination, Moment, Task, World};
use crate::{Body, Cause, Region, Scene};

/// How many headings a body is tried at in a region.
const HEADINGS: usize = 360;

/// The tasks that could help the goal but cannot be done.
pub(super) fn impossible_tasks(world: &World, start: &Moment) -> Vec<(Task, Cause)> {
    let scene = world.scene;
    let holds =
        world.literals.iter().filter_map(|(atom, _)| atom.subject()).filter(|&body| start.held_body() != Some(body));
    let mut tasks: Vec<Task> =
        holds.map(Task::Hold).chain(world.literals.iter().filter_map(|&literal| achiever(scene, literal))).collect();
    tasks.sort_unstable();
    tasks.dedup();
    let range = ToolRange::of(scene);
    tasks.into_iter().filter_map(|task| Some((task, about(scene, task, obstacle_to(world, &range, task)?)))).collect()
}

fn obstacle_to(world: &World, range: &ToolRange, task: Task) -> Option<String> {
    let scene = world.scene;
    let beyond = |what: String, excess: f64| {
        (excess > 0.0)
            .then(|| format!("{what} is out of the robot's reach, by {:.0} mm or more", (1e3 * excess).floor()))
    };
    let place_for = |body: usize| format!("every place for `{}` {}", scene.bodies[body].name, place(scene, task));
    // A listed grasp may be anywhere.
    let extent =
        |body: usize| if let Grasps::Listed(_) = scene.bodies[body].grasps { f64::INFINITY } else { GRASP_GRACE };
    match task {
        Task::Hold(body) => too_wide(scene, &scene.bodies[body]).or_else(|| {
            let excess =
                world.obstacles.body(body).distance_to_box(range.low, range.high) - range.radius - extent(body);
            beyond(format!("`{}`", scene.bodies[body].name), excess)
        }),
        Task::Put(body, Destination::Region(region)) => {
            let (shape, region) = (&scene.bodies[body], &scene.regions[region]);
            let half = (region.pose().rotation.to_rotation_matrix().matrix().abs()
                * Vector::new(region.size[0], region.size[1], 0.0))
                / 2.0;
            let excess = range.excess(region.position.into(), half) - shape.diameter() - extent(body) - 0.005;
            too_small(shape, region).or_else(|| beyond(place_for(body), excess))
        }
        Task::Put(body, Destination::Pose(pose)) => {
            let (shape, pose) = (&scene.bodies[body], &scene.poses[pose].1);
            if way_up(pose).angle(&way_up(&shape.pose())) > 2.0 * UPRIGHT_DEGREES.to_radians() {
                return Some(format!(
                    "`{}` would have to be turned onto another face to be {}",
                    shape.name,
                    place(scene, task)
                ));
            }
            let excess = world.placed(body, pose).distance_to_box(range.low, range.high) - range.radius - extent(body);
            beyond(place_for(body), excess - 0.005 - 0.02 * shape.diameter())
        }
        Task::Reach(pose) => beyond(
            format!("`{}`", scene.poses[pose].0),
            range.excess(scene.poses[pose].1.translation.vector, Vector::zeros()) - 0.005,
        ),
        Task::Assume(posture) => {
            let (name, config) = &scene.postures[posture];
            scene.rig.robot.posture_fault(config).map(|cause| format!("in `{name}`, {cause}"))
        }
        _ => None,
    }
}

/// The tool point is never further than `radius` from the box between two corners.
struct ToolRange {
    low: Vector,
    high: Vector,
    radius: f64,
}

impl ToolRange {
    fn of(scene: &Scene) -> Self {
        let (kinematics, tool) = (scene.rig.kinematics(), &scene.rig.tool);
        let (centre, radius) =
            kinematics.levers(tool.frame, tool.offset.translation.vector, 0.0, kinematics.base_joints()).range();
        if !kinematics.is_mobile() {
            return Self { low: centre, high: centre, radius };
        }
        let corner = |end: usize, margin: f64| {
            Vector::new(
                kinematics.variables()[0].limits[end] + margin,
                kinematics.variables()[1].limits[end] + margin,
                centre.z,
            )
        };
        Self { low: corner(0, -centre.xy().norm()), high: corner(1, centre.xy().norm()), radius }
    }

    /// How far a box is beyond the range.
    fn excess(&self, centre: Vector, half: Vector) -> f64 {
        (centre - half - self.high).sup(&(self.low - centre - half)).sup(&Vector::zeros()).norm() - self.radius
    }
}

fn too_wide(scene: &Scene, body: &Body) -> Option<String> {
    let (Grip::Parallel { opening, .. }, Grasps::FromShape | Grasps::Sampled(_)) =
        (scene.rig.gripper.grip, &body.grasps)
    else {
        return None;
    };
    let widths = body.parts.iter().map(|part| match part.geometry {
        Geometry::Primitive(Primitive::Box { half }) => 2.0 * half.min(),
        Geometry::Primitive(Primitive::Cylinder { radius, half_length }) => 2.0 * radius.min(half_length),
        Geometry::Primitive(Primitive::Capsule { radius, .. }) => 2.0 * radius,
        _ => 0.0,
    });
    let width = widths.fold(f64::INFINITY, f64::min);
    (width > opening).then(|| {
        format!(
            "`{}` is too wide to grasp: {:.1} mm at its narrowest, and the gripper opens {:.1} mm",
            body.name,
            1e3 * width,
            1e3 * opening
        )
    })
}

fn too_small(body: &Body, region: &Region) -> Option<String> {
    // Between two headings, or with the tilt that a release allows, a width can be this much less.
    let slack = body.diameter() * (PI / HEADINGS as f64 / 2.0 + UPRIGHT_DEGREES.to_radians()) + 2.0 * REGION_GRACE;
    let widths = |heading: usize| {
        let (sine, cosine) = (heading as f64 * TAU / HEADINGS as f64 / 2.0).sin_cos();
        [Vector::new(cosine, sine, 0.0), Vector::new(-sine, cosine, 0.0)]
            .map(|axis| body.span(&body.pose(), axis))
            .map(|[low, high]| high - low)
    };
    let fits = |[x, y]: [f64; 2]| x - slack <= region.size[0] && y - slack <= region.size[1];
    (!(0..HEADINGS).map(widths).any(fits)).then(|| {
        let [x, y] = region.size.map(|side| 1e3 * side);
        format!("`{}` is too small for `{}`, however that is turned: it is {x:.0} by {y:.0} mm", region.name, body.name)
    })
}
