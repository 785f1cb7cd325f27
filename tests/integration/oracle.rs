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
    end_poses(spacing, scene, plan, skin).into_iter().map(|(name, pose)| (name, pose.translation)).collect()
}

pub fn end_poses(spacing: f64, scene: &str, plan: &Plan, skin: f64) -> HashMap<String, Pose> {
    let scene: Table = toml::from_str(scene).unwrap();
    let mut world = World::new(&scene, skin);
    for step in &plan.steps {
        // A pushed body goes with the tool, as though it were held for the step.
        step.push.iter().for_each(|name| world.attach(name));
        for config in step.path.windows(2).flat_map(|line| samples(&line[0], &line[1], spacing)) {
            world.values.extend(plan.joints.iter().cloned().zip(config));
            world.test(&step.action, None);
        }
        if step.push.is_some() {
            world.release(false);
        }
        if let Some(value) = step.fingers {
            let joint = world.finger_joint();
            for value in samples(&[world.values[&joint]], &[value], spacing) {
                world.values.insert(joint.clone(), value[0]);
                world.test(&step.action, step.attach.as_deref());
            }
        }
        if let Some(name) = &step.attach {
            world.attach(name);
        }
        if step.release.is_some() {
            // A base with no arm cannot take a body again once that has sunk.
            world.release(plan.joints.iter().any(|joint| !joint.starts_with("base_")));
        }
    }
    world.bodies.into_iter().map(|body| (body.name.to_owned(), body.pose)).collect()
}

struct World<'a> {
    robot: Robot,
    values: HashMap<String, f64>,
    bodies: Vec<Body<'a>>,
    /// The held body, and its pose in the tool's frame.
    held: Option<(usize, Pose)>,
    /// What stands on a held drawer or tote, each with its pose in that frame.
    riders: Vec<(usize, Pose)>,
    /// The bodies that regions move with, and those that a load may touch since they are fixtures.
    frames: Vec<&'a str>,
    holders: Vec<&'a str>,
    /// The greatest `drop` of any region.
    longest_fall: f64,
}

struct Body<'a> {
    name: &'a str,
    table: &'a Value,
    is_movable: bool,
    pose: Pose,
    at_rest: Shapes,
    moving: Shapes,
    /// The value of its joint, if it has one.
    value: f64,
}

impl Body<'_> {
    fn pose_at(&self, value: f64) -> Pose {
        let joint = &self.table["joint"];
        let motion = triple(joint, "axis").normalize() * value;
        let is_hinge = joint["kind"].as_str() == Some("hinge");
        pose(self.table) * if is_hinge { Pose::new(Vector::ZERO, motion) } else { Pose::new(motion, Vector::ZERO) }
    }

    /// Its shapes at their full size, lowered by `drop`, touch the other's.
    fn would_touch(&self, drop: f64, other: &Self) -> bool {
        let lowered = Pose::new(-Vector::Z * drop, Vector::ZERO) * self.pose;
        touch((lowered, &shapes(self.table, 0.0)), (other.pose, &shapes(other.table, 0.0)))
    }
}

impl<'a> World<'a> {
    fn new(scene: &'a Table, skin: f64) -> Self {
        let mut bodies = Vec::new();
        for key in ["fixed", "movable", "jointed"] {
            for table in scene.get(key).and_then(Value::as_array).into_iter().flatten() {
                let value = table.get("joint").and_then(|joint| joint.get("start")).map_or(0.0, number);
                let (name, is_movable) = (table["name"].as_str().unwrap(), key == "movable");
                let (at_rest, moving) = (shapes(table, skin), shapes(table, skin.max(LOAD_SKIN)));
                let body = Body { name, table, is_movable, pose: pose(table), at_rest, moving, value };
                bodies.push(if key == "jointed" { Body { pose: body.pose_at(value), ..body } } else { body });
            }
        }
        let robot = Robot::new(&scene["robot"]);
        let fingers = robot.model.joints().iter().filter(|joint| joint.name.ends_with("finger_joint"));
        let mut values: HashMap<String, f64> = fingers.map(|joint| (joint.name.clone(), 0.045)).collect();
        let locked = scene["robot"].get("locked").and_then(Value::as_table).into_iter().flatten();
        values.extend(locked.map(|(joint, value)| (joint.clone(), number(value))));
        let keys = |table: &str, key: &'a str| {
            scene.get(table).and_then(Value::as_array).into_iter().flatten().filter_map(move |it| it.get(key))
        };
        let frames = keys("region", "frame").filter_map(Value::as_str).collect();
        let holders = keys("pose", "held_by").filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect();
        let longest_fall = keys("region", "drop").map(number).fold(0.0, f64::max);
        Self { robot, values, bodies, held: None, riders: Vec::new(), frames, holders, longest_fall }
    }

    fn finger_joint(&self) -> String {
        let mut leaders = self.robot.model.joints().iter().filter(|joint| joint.mimic.is_none());
        leaders.find(|it| it.kind != JointKind::Fixed && it.name.contains("finger")).unwrap().name.clone()
    }

    fn links(&self) -> Vec<Pose> {
        self.robot.links(self.values.iter().map(|(joint, value)| (joint.as_str(), *value)).collect())
    }

    /// Moves what is held to where the tool has taken it, and panics if anything that moves touches anything else.
    /// The fingers end by touching the body that they close on, so that is shrunk as a held one is.
    fn test(&mut self, action: &str, closes_on: Option<&str>) {
        let links = self.links();
        if let Some((held, grasp)) = self.held {
            self.carry(held, links[self.robot.tool], grasp);
        }
        let carried = Vec::from_iter(self.held.iter().chain(&self.riders).map(|(body, _)| *body));
        let mut movers: Vec<(Pose, &Shapes)> = links.iter().copied().zip(&self.robot.shapes).collect();
        movers.extend(carried.iter().map(|&body| (self.bodies[body].pose, &self.bodies[body].moving)));
        let resting = self.bodies.iter().enumerate().filter(|(index, _)| !carried.contains(index));
        let resting = Vec::from_iter(resting.map(|(_, body)| (body, bounds((body.pose, &body.at_rest)))));
        for (index, mover) in movers.iter().enumerate() {
            let (own, values) = (bounds(*mover), &self.values);
            let is_tested = |body: &Body| index < links.len() || !self.holders.contains(&body.name);
            for (body, _) in resting.iter().filter(|(body, other)| own.intersects(other) && is_tested(body)) {
                let shapes = if closes_on == Some(body.name) { &body.moving } else { &body.at_rest };
                assert!(
                    !touch(*mover, (body.pose, shapes)),
                    "{action}: mover {index} hits {} at {values:?}",
                    body.name
                );
            }
            let parent = self.robot.model.joints().get(index.wrapping_sub(1)).map(|joint| joint.parent);
            for other in (0..index.min(links.len())).filter(|&other| Some(other) != parent) {
                assert!(!touch(*mover, movers[other]), "{action}: mover {index} hits link {other} at {values:?}");
            }
        }
    }

    /// A jointed body goes to the value of its joint that keeps the grasped point nearest to the tool.
    fn carry(&mut self, held: usize, tool: Pose, grasp: Pose) {
        let body = &mut self.bodies[held];
        if body.is_movable {
            body.pose = tool * grasp;
            self.riders.iter().for_each(|&(rider, offset)| self.bodies[rider].pose = tool * grasp * offset);
            return;
        }
        let slip = |value: f64| ((body.pose_at(value) * grasp.inverse()).translation - tool.translation).length();
        let [mut low, mut high] = [body.value - 0.05, body.value + 0.05];
        for _ in 0..40 {
            let third = (high - low) / 3.0;
            if slip(low + third) < slip(high - third) { high -= third } else { low += third }
        }
        let range = &body.table["joint"]["range"];
        assert!(slip(low) < 0.001, "the grasp of {} slips by {}", body.name, slip(low));
        assert!(low > number(&range[0]) - 0.002 && low < number(&range[1]) + 0.002, "{} is at {low}", body.name);
        (body.value, body.pose) = (low, body.pose_at(low));
        let frame = body.pose;
        self.riders.iter().for_each(|&(rider, offset)| self.bodies[rider].pose = frame * offset);
    }

    fn attach(&mut self, name: &str) {
        let held = self.bodies.iter().position(|body| body.name == name).unwrap();
        let body = &self.bodies[held];
        self.held = Some((held, self.links()[self.robot.tool].inverse() * body.pose));
        let others = self.bodies.iter().enumerate().filter(|(index, other)| {
            (!body.is_movable || self.frames.contains(&name)) && other.is_movable && *index != held
        });
        let riders = others.filter(|(_, other)| other.would_touch(0.003, body));
        self.riders = riders.map(|(rider, other)| (rider, body.pose.inverse() * other.pose)).collect();
    }

    fn release(&mut self, settles: bool) {
        let (held, _) = self.held.take().unwrap();
        let moved = Vec::from_iter(self.riders.drain(..).map(|(rider, _)| rider).chain([held]));
        let body = &self.bodies[held];
        let lands = |drop: f64| {
            self.bodies
                .iter()
                .enumerate()
                .any(|(index, other)| !moved.contains(&index) && body.would_touch(drop, other))
        };
        let mut depths = (1..=((self.longest_fall / 0.005) as u32).max(1)).map(|step| 0.005 * f64::from(step));
        if let Some(depth) = depths.find(|&depth| settles && body.is_movable && lands(depth)) {
            let halve = |[free, touching]: [f64; 2], _| {
                let middle = (free + touching) / 2.0;
                if lands(middle) { [free, middle] } else { [middle, touching] }
            };
            let [drop, _] = (0..20).fold([depth - 0.005, depth], halve);
            moved.into_iter().for_each(|body| self.bodies[body].pose.translation.z -= drop);
        }
    }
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
                format!("crates/tampr-scene/robots/{name}.urdf"),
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
