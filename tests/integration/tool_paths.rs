//! Straight moves of a link, and goals that leave its orientation free.

use std::f64::consts::PI;

use tampr::{Axis, Body, NoPath, Robot, ToolGoal, pose};
use tampr_robot::math::Vector;
use tampr_robot::{interpolate, nearest_on_line};

const DOWN: [f64; 3] = [PI, 0.0, PI];

#[test]
fn the_tool_keeps_to_the_lines_between_its_goals() {
    let robot = Robot::arm().prepare().unwrap();
    let workspace = robot.among(&[]).unwrap();
    let corners = [[0.4, -0.2, 0.3], [0.6, -0.2, 0.3], [0.6, 0.3, 0.1], [0.35, 0.3, 0.5]];
    let start = workspace.reach("tool", pose(corners[0], DOWN), &robot.start()).unwrap().unwrap();
    let goals = [0.0, 0.5, -0.6].into_iter().zip(&corners[1..]).map(|(yaw, &corner)| pose(corner, [PI, 0.0, PI + yaw]));
    let path = workspace.through("tool", &start, goals.clone()).unwrap();

    let stray = |config: &[f64]| {
        let point: [f64; 3] = robot.link_pose("tool", config).unwrap().translation.into();
        let strays =
            corners.windows(2).map(|line| tampr_robot::distance(&nearest_on_line(&line[0], &line[1], &point), &point));
        strays.fold(f64::MAX, f64::min)
    };
    assert!(path.windows(2).all(|line| (0..4).all(|part| stray(&interpolate(
        &line[0],
        &line[1],
        f64::from(part) / 4.0
    )) < 1.2e-4)));
    let (end, goal) = (robot.link_pose("tool", path.last().unwrap()).unwrap(), goals.clone().next_back().unwrap());
    assert!(
        (end.translation.vector - goal.translation.vector).norm() < 1e-4
            && end.rotation.angle_to(&goal.rotation) < 1e-3
    );
    let trajectory = workspace.time(&path).unwrap();
    assert!(trajectory.points.iter().all(|point| stray(&point.positions) < 2e-3));
    assert!(trajectory.duration() < robot.time(&path).unwrap().duration() / 3.0);
}

#[test]
fn a_plunge_reaches_its_full_depth_before_it_turns_back() {
    let robot = Robot::arm().prepare().unwrap();
    let (workspace, at) = (robot.among(&[]).unwrap(), |z| pose([0.5, 0.0, z], DOWN));
    let start = workspace.reach("tool", at(0.3), &robot.start()).unwrap().unwrap();
    let trajectory = workspace.time(&workspace.through("tool", &start, [at(0.2), at(0.3)]).unwrap()).unwrap();
    let heights = trajectory.points.iter().map(|it| robot.link_pose("tool", &it.positions).unwrap().translation.z);
    assert!((heights.fold(1.0, f64::min) - 0.2).abs() < 1e-4);

    let ball = [Body::sphere("ball", 0.1).at([0.5, 0.0, 0.35])];
    assert!(robot.among(&ball).unwrap().time(&[start]).is_err());
}

#[test]
fn a_line_that_fails_says_where_and_why() {
    let robot = Robot::arm().prepare().unwrap();
    let wall = [Body::cuboid("wall", [0.3, 0.02, 0.6]).at([0.55, 0.1, 0.3])];
    let workspace = robot.among(&wall).unwrap();
    let start = workspace.reach("tool", pose([0.5, -0.3, 0.2], DOWN), &robot.start()).unwrap().unwrap();
    match workspace.straight("tool", &start, pose([0.5, 0.3, 0.2], DOWN)) {
        Err(NoPath::LineBlocked { goal: 0, contact }) => {
            assert!(contact.other == "wall" && (0.3..0.67).contains(&contact.fraction))
        }
        other => panic!("{other:?}"),
    }
    match workspace.through("tool", &start, [pose([0.5, -0.3, 0.3], DOWN), pose([0.5, -2.3, 0.3], DOWN)]) {
        Err(NoPath::LineOutOfReach { goal: 1, fraction }) => assert!((0.05..0.3).contains(&fraction), "{fraction}"),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_robot_with_few_joints_reaches_what_is_left_free() {
    let five = Robot::arm().lock("joint3", 0.0).lock("joint7", 0.0).prepare().unwrap();
    let goal = pose([0.5, 0.2, 0.3], [2.6, 0.3, 1.0]);
    assert_eq!(five.inverse_kinematics("tool", goal, &five.start()).unwrap(), None);
    let config = five.inverse_kinematics("tool", ToolGoal::free_about(goal, Axis::Z), &five.start()).unwrap().unwrap();
    let reached = five.link_pose("tool", &config).unwrap();
    assert!((reached.translation.vector - goal.translation.vector).norm() < 1e-4);
    assert!((reached * Vector::z()).angle(&(goal * Vector::z())) < 1e-3);

    let three = ["joint3", "joint5", "joint6", "joint7"]
        .iter()
        .fold(Robot::arm(), |it, joint| it.lock(joint, 0.0))
        .prepare()
        .unwrap();
    let path = three.among(&[]).unwrap().straight("tool", &three.start(), ToolGoal::position([0.6, 0.3, 0.5])).unwrap();
    let end = three.link_pose("tool", path.last().unwrap()).unwrap();
    assert!((end.translation.vector - Vector::new(0.6, 0.3, 0.5)).norm() < 1e-4);
}
