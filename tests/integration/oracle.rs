//! A slow, obvious replay: its own reading of the scene, textbook kinematics, parry3d's stock shapes, and dense samples.

use std::collections::HashMap;

use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::query::intersection_test;
use parry3d_f64::shape::SharedShape;
use tampr::Plan;
use tampr_robot::{JointKind, Mimic, Model, Part, Shape};
use toml::{Table, Value};

/// The largest change of any joint between two samples.
const STEP: f64 = 0.001;
/// A little more than the planner takes off a load.
const LOAD_SKIN: f64 = 1.1e-4;

pub type Shapes = Vec<(Pose, SharedShape)>;

/// Panics if anything collides during the plan. Returns where each body ends.
pub fn replay(scene: &str, plan: &Plan, skin: f64) -> HashMap<String, Vector> {
    replay_every(STEP, scene, plan, skin)
}

pub fn replay_every(spacing: f64, scene: &str, plan: &Plan, skin: f64) -> HashMap<String, Vector> {
    let scene: Table = toml::from_str(scene).unwrap();
    let robot = Robot::new(&scene["robot"]);
    let tables = ["fixed", "movable"].iter().filter_map(|key| scene.get(*key)?.as_array()).flatten();
    let mut bodies: HashMap<&str, (Pose, &Value)> =
        tables.map(|body| (body["name"].as_str().unwrap(), (pose(body), body))).collect();
    let locked = scene["robot"].get("locked").and_then(Value::as_table).into_iter().flatten();
    let locked: Vec<(&str, f64)> = locked.map(|(joint, value)| (joint.as_str(), number(value))).collect();
    let mut held: Option<(&str, Pose)> = None;
    for step in plan.steps.iter().filter(|step| !step.path.is_empty()) {
        let links_at = |config: &[f64]| {
            robot.links(
                plan.joints
                    .iter()
                    .map(String::as_str)
                    .zip(config.iter().copied())
                    .chain(locked.iter().copied())
                    .collect(),
            )
        };
        let resting = bodies.iter().filter(|(name, _)| held.is_none_or(|(held, _)| held != **name));
        let resting: Vec<_> = resting.map(|(name, (pose, body))| (name, *pose, shapes(body, skin))).collect();
        let boxes: Vec<Aabb> = resting.iter().map(|(_, pose, shapes)| bounds((*pose, shapes))).collect();
        let load = held.map(|(name, grasp)| (grasp, shapes(bodies[name].1, skin.max(LOAD_SKIN))));
        for config in step.path.windows(2).flat_map(|line| samples(&line[0], &line[1], spacing)) {
            let links = links_at(&config);
            let mut movers: Vec<(Pose, &Shapes)> = links.iter().copied().zip(&robot.shapes).collect();
            movers.extend(load.iter().map(|(grasp, shapes)| (links[robot.tool] * *grasp, shapes)));
            for (index, mover) in movers.iter().enumerate() {
                let own = bounds(*mover);
                for ((name, pose, shapes), _) in resting.iter().zip(&boxes).filter(|(_, other)| own.intersects(other)) {
                    assert!(
                        !touch(*mover, (*pose, shapes)),
                        "{}: mover {index} hits {name} at {config:?}",
                        step.action
                    );
                }
                let parent = robot.model.joints().get(index.wrapping_sub(1)).map(|joint| joint.parent);
                for other in (0..index).filter(|&other| Some(other) != parent) {
                    assert!(
                        !touch(*mover, movers[other]),
                        "{}: mover {index} hits link {other} at {config:?}",
                        step.action
                    );
                }
            }
        }
        let tool = links_at(step.path.last().unwrap())[robot.tool];
        if let Some(name) = &step.attach {
            held = Some((name, tool.inverse() * bodies[name.as_str()].0));
        }
        if let Some((name, grasp)) = held.take_if(|_| step.release.is_some()) {
            bodies.get_mut(name).unwrap().0 = tool * grasp;
        }
    }
    bodies.into_iter().map(|(name, (pose, _))| (name.to_owned(), pose.translation)).collect()
}

fn samples(from: &[f64], to: &[f64], spacing: f64) -> Vec<Vec<f64>> {
    let count = from.iter().zip(to).map(|(a, b)| ((b - a).abs() / spacing).ceil()).fold(1.0, f64::max);
    (0..=count as usize)
        .map(|step| from.iter().zip(to).map(|(a, b)| a + (b - a) * step as f64 / count).collect())
        .collect()
}

fn bounds((pose, shapes): (Pose, &Shapes)) -> Aabb {
    shapes.iter().fold(Aabb::new_invalid(), |all, (offset, shape)| all.merged(&shape.compute_aabb(&(pose * *offset))))
}

pub fn touch((pose, shapes): (Pose, &Shapes), (other_pose, others): (Pose, &Shapes)) -> bool {
    shapes.iter().any(|(offset, shape)| {
        others.iter().any(|(other_offset, other)| {
            let (a, b) = (pose * *offset, other_pose * *other_offset);
            shape.compute_aabb(&a).intersects(&other.compute_aabb(&b))
                && intersection_test(&a, &**shape, &b, &**other).unwrap().intersecting
        })
    })
}

pub struct Robot {
    pub model: Model,
    pub shapes: Vec<Shapes>,
    mount: Pose,
    tool: usize,
}

impl Robot {
    fn new(table: &Value) -> Self {
        let (urdf, tool) = match table.get("builtin").and_then(Value::as_str) {
            Some(name) => (
                format!("crates/tampr-manip/robots/{name}.urdf"),
                if name == "mobile-base" { "coupling" } else { "tool" },
            ),
            None => (
                format!("tests/scenes/{}", table["urdf"].as_str().unwrap()),
                table["gripper"]["link"].as_str().unwrap(),
            ),
        };
        let model = Model::load_urdf(&crate::repository(&urdf)).unwrap();
        Self { mount: pose(table), tool: model.link_named(tool).unwrap(), ..Self::of(model) }
    }

    pub fn of(model: Model) -> Self {
        Self {
            shapes: model.links().iter().map(|link| stock_parts(&link.parts)).collect(),
            mount: Pose::IDENTITY,
            tool: 0,
            model,
        }
    }

    pub fn links(&self, values: HashMap<&str, f64>) -> Vec<Pose> {
        let value =
            |name: &str| values.get(name).copied().unwrap_or(if name.ends_with("finger_joint") { 0.045 } else { 0.0 });
        let base = Pose::new(Vector::new(value("base_x"), value("base_y"), 0.0), Vector::Z * value("base_yaw"));
        let follow = |mimic: Mimic| mimic.multiplier * value(&self.model.joints()[mimic.joint].name) + mimic.offset;
        let mut links = vec![self.mount * base];
        for joint in self.model.joints() {
            let motion = Vector::from_slice(joint.axis.as_slice()) * joint.mimic.map_or(value(&joint.name), follow);
            let moved = match joint.kind {
                JointKind::Fixed => Pose::IDENTITY,
                JointKind::Revolute => Pose::new(Vector::ZERO, motion),
                JointKind::Prismatic => Pose::new(motion, Vector::ZERO),
            };
            links.push(links[joint.parent] * convert(&joint.origin) * moved);
        }
        links
    }
}

pub fn convert(pose: &tampr_robot::math::Pose) -> Pose {
    Pose::from_parts(
        Vector::from_slice(pose.translation.vector.as_slice()),
        Rotation::from_slice(pose.rotation.coords.as_slice()),
    )
}

fn number(value: &Value) -> f64 {
    value.as_float().unwrap_or_else(|| value.as_integer().unwrap() as f64)
}

fn triple(table: &Value, key: &str) -> Vector {
    table.get(key).map_or(Vector::ZERO, |list| Vector::new(number(&list[0]), number(&list[1]), number(&list[2])))
}

fn pose(table: &Value) -> Pose {
    let rpy = triple(table, "rpy");
    let rotation =
        Rotation::from_rotation_z(rpy.z) * Rotation::from_rotation_y(rpy.y) * Rotation::from_rotation_x(rpy.x);
    Pose::from_parts(triple(table, "position"), rotation)
}

fn shapes(body: &Value, skin: f64) -> Shapes {
    if let Some(parts) = body.get("parts").and_then(Value::as_array) {
        let placed = |part| shapes(part, skin).into_iter().map(move |(offset, shape)| (pose(part) * offset, shape));
        return parts.iter().flat_map(placed).collect();
    }
    let shape = match (body.get("cylinder"), body.get("sphere")) {
        (Some(size), _) => Shape::Cylinder { radius: number(&size["radius"]), length: number(&size["length"]) },
        (_, Some(size)) => Shape::Sphere(number(&size["radius"])),
        _ => Shape::Box(triple(body, "box").into()),
    };
    vec![stock(&shape, skin)]
}

pub fn stock_parts(parts: &[Part]) -> Shapes {
    let stock = parts.iter().map(|part| (part, stock(&part.shape, 0.0)));
    stock.map(|(part, (offset, shape))| (convert(&part.pose) * offset, shape)).collect()
}

fn stock(shape: &Shape, skin: f64) -> (Pose, SharedShape) {
    match shape {
        Shape::Box([x, y, z]) => (Pose::IDENTITY, SharedShape::cuboid(x / 2.0 - skin, y / 2.0 - skin, z / 2.0 - skin)),
        Shape::Sphere(radius) => (Pose::IDENTITY, SharedShape::ball(radius - skin)),
        // parry3d's cylinders lie along y.
        Shape::Cylinder { radius, length } => {
            let upright = Pose::new(Vector::ZERO, Vector::X * std::f64::consts::FRAC_PI_2);
            (upright, SharedShape::cylinder(length / 2.0 - skin, radius - skin))
        }
        Shape::Capsule { radius, length } => (Pose::IDENTITY, SharedShape::capsule_z(length / 2.0, radius - skin)),
        Shape::Mesh(mesh) => {
            let vertices = mesh.vertices().iter().map(|vertex| Vector::from_slice(vertex.as_slice())).collect();
            (Pose::IDENTITY, SharedShape::trimesh(vertices, mesh.triangles().to_vec()).unwrap())
        }
    }
}
