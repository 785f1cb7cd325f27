//! Awkward meshes, as obstacles, loads and links, against the planner's proofs and the checker of plans.

mod brute;
mod figures;
mod insides;
mod property;
mod skins;

use tampr::{Axis, Body, Gripper, InputError, Mesh, Part, Plan, Robot, Scene, Step, pose};

use brute::Triangle;

const JOINTS: [&str; 5] = ["x", "y", "z", "yaw", "pitch"];

type Config = [f64; 5];

fn mesh(triangles: &[Triangle]) -> Mesh {
    Mesh::new(triangles.iter().map(|triangle| triangle.map(|corner| corner.0))).unwrap()
}

/// A robot that can take these shapes anywhere.
fn gimbal(parts: impl IntoIterator<Item = Part>, start: Config) -> Robot {
    let robot = Robot::from_urdf(crate::repository("tests/scenes/gimbal.urdf")).unwrap();
    let robot = robot.with_parts("tip", parts).unwrap().gripper(Gripper::contact("tip", Axis::Z));
    JOINTS.iter().zip(start).fold(robot, |robot, (joint, value)| robot.start(joint, value))
}

/// Whether the checker of plans finds a collision on a path that begins at the robot's start.
fn is_refused(robot: Robot, load: Option<&Body>, obstacle: &Body, path: &[Config]) -> bool {
    let end = JOINTS.into_iter().zip(path[path.len() - 1]);
    let builder = Scene::builder(robot).fixed(obstacle.clone()).posture("end", end).goal("(robot-at end)");
    let held = load.map(|load| load.clone().held().grasps([pose([0.0; 3], [0.0; 3])]));
    let scene = held.into_iter().fold(builder, |builder, load| builder.movable(load)).build();
    let mut step = Step::default();
    step.path = path.iter().map(|config| config.to_vec()).collect();
    let plan = Plan::new(JOINTS.map(String::from).to_vec(), vec![step]);
    let verdict = scene.map_err(|error: InputError| error.to_string());
    let fault = verdict.and_then(|scene| scene.check(&plan).map_err(|violation| violation.message)).err();
    fault.inspect(|fault| assert!(fault.contains(" hits ") || fault.contains(" collide "), "{fault}")).is_some()
}
