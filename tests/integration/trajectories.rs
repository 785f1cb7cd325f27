//! Smooth trajectories: their limits, their curves, and how sanely the robot moves along them.

use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use tampr::{Body, CauseKind, Plan, Planner, Pose, Robot, Scene, Step, StepKind, TimedPoint, Trajectory};
use tampr_robot::math::Vector;

use crate::arrangements::{ARM, table_with, thing};
use crate::{cases, checked, generated, scene, solve, text};

/// The states at every millisecond.
fn samples(trajectory: &Trajectory) -> Vec<TimedPoint> {
    let count = (trajectory.duration() * 1e3).ceil() as usize;
    (0..=count).filter_map(|tick| trajectory.at(tick as f64 / 1e3)).collect()
}

fn tool_poses(scene: &Scene, step: &Step) -> Vec<Pose> {
    samples(&step.trajectory).iter().map(|point| scene.robot().link_pose("tool", &point.positions).unwrap()).collect()
}

fn gap(from: &Pose, to: &Pose) -> Vector {
    to.translation.vector - from.translation.vector
}

fn stops(plan: &Plan) -> usize {
    let inner = plan.steps.iter().flat_map(|step| step.trajectory.points.windows(3).map(|points| &points[1]));
    inner.filter(|point| point.velocities.iter().all(|velocity| velocity.abs() < 1e-6)).count()
}

fn can_to_tray(robot: &str, can: &str, tray: &str) -> Scene {
    let can =
        thing("movable", "can", &format!("cylinder = {{ radius = 0.025, length = 0.1 }}\n{can}"), [0.5, -0.3, 0.05]);
    let tray = thing("region", "tray", &format!("size = [0.15, 0.15]\n{tray}"), [0.55, 0.3, 0.0]);
    scene(&table_with(robot, "(in can tray)", [can, tray]))
}

#[test]
fn motions_among_random_boxes_are_clear_and_within_every_limit() {
    for seed in 0..cases(12) {
        let rng = &mut Rng::seed_from_u64(seed);
        let limits =
            Vec::from_iter((0..7).map(|_| [0.5..3.0, 1.0..20.0, 20.0..800.0].map(|range| rng.random_range(range))));
        let robot = (1..).zip(&limits).fold(Robot::arm(), |robot, (number, &[velocity, acceleration, jerk])| {
            let joint = &format!("joint{number}");
            robot.velocity(joint, velocity).acceleration(joint, acceleration).jerk(joint, jerk)
        });
        let robot = robot.prepare().unwrap();
        let bodies = Vec::from_iter((0..12).map(|index| {
            let (bearing, radius) = (rng.random_range(-3.0..3.0f64), rng.random_range(0.4..0.8));
            let position = [radius * bearing.cos(), radius * bearing.sin(), rng.random_range(0.1..1.0)];
            Body::cuboid(format!("box{index}"), [0; 3].map(|_| rng.random_range(0.01..0.25))).at(position)
        }));
        let workspace = robot.among(&bodies).unwrap().with_clearance(0.004).unwrap();
        let draws = std::iter::repeat_with(|| {
            Vec::from_iter(robot.limits().iter().map(|it| 0.8 * rng.random_range(it[0]..it[1])))
        });
        let ends = Vec::from_iter(draws.filter(|config| workspace.contact(config).unwrap().is_none()).take(2));

        let motion = Planner::new().seed(seed).motion(&workspace, &ends[0], &ends[1..]).unwrap();
        let stopping = robot.time(&motion.path).unwrap();
        assert!(motion.trajectory.duration() <= 1.05 * stopping.duration(), "seed {seed}");
        for trajectory in [&motion.trajectory, &workspace.time(&motion.path).unwrap(), &stopping] {
            let points = samples(trajectory);
            assert_eq!(
                [&trajectory.points[0].positions, &trajectory.points.last().unwrap().positions],
                [&ends[0], &ends[1]]
            );
            assert!(
                points.iter().step_by(3).all(|it| workspace.contact(&it.positions).unwrap().is_none()),
                "seed {seed}"
            );
            for (joint, limits) in limits.iter().enumerate() {
                // Differences of the positions alone give each rate, whatever the points say of them.
                let mut rates = Vec::from_iter(points.iter().map(|point| point.positions[joint]));
                for limit in limits {
                    rates = rates.windows(2).map(|pair| (pair[1] - pair[0]) * 1e3).collect();
                    assert!(rates.iter().all(|rate| rate.abs() < 1.001 * limit), "seed {seed}, joint {joint}");
                }
            }
        }
    }
}

#[test]
fn cubics_through_the_points_give_the_same_curve_as_quintics() {
    for step in checked(&scene(&text("scenes/shelf.toml")), 0).steps {
        let mut plain = step.trajectory.clone();
        plain.points.iter_mut().for_each(|point| point.accelerations.clear());
        assert_ne!(plain, step.trajectory);
        for (cubic, quintic) in samples(&plain).iter().zip(samples(&step.trajectory)) {
            assert!(tampr_robot::distance(&cubic.positions, &quintic.positions) < 1e-8);
        }
    }
}

#[test]
fn arms_doors_and_bases_flow_without_stopping() {
    for name in ["shelf", "fridge", "namo", "tower"] {
        let scene = scene(&text(&format!("scenes/{name}.toml")));
        let plan = checked(&scene, 1);
        let stopping: f64 = plan.steps.iter().map(|step| scene.robot().time(&step.path).unwrap().duration()).sum();
        assert!(stops(&plan) <= 1 && plan.duration() < 0.85 * stopping, "{name}: {} stops", stops(&plan));
    }
}

#[test]
fn a_differential_drive_rounds_a_corner_in_an_arc_and_never_slides() {
    let scene = scene(
        "goal = '(robot-in dock)'
        robot = { builtin = 'mobile-base', base = { drive = 'differential' } }
        fixed = [{ name = 'block', box = [3, 3, 1], position = [1, 2.3, 0.5] }]
        region = [{ name = 'dock', size = [0.3, 0.3], position = [3.5, 3, 0] }]",
    );
    let points = samples(&checked(&scene, 0).steps[0].trajectory);
    let across = |it: &TimedPoint| it.velocities[1] * it.positions[2].cos() - it.velocities[0] * it.positions[2].sin();
    let is_arc = |it: &&TimedPoint| it.velocities[2].abs() > 0.2 && it.velocities[0].hypot(it.velocities[1]) > 0.1;
    assert!(points.iter().all(|point| across(point).abs() < 1e-3));
    assert!(points.iter().filter(is_arc).count() > 500);
}

#[test]
fn the_tool_keeps_to_its_speed_and_comes_in_slowly() {
    let scene = can_to_tray("robot = { builtin = 'arm', tool_speed = 0.2, approach_speed = 0.03 }", "", "");
    for step in checked(&scene, 0).steps {
        let poses = tool_poses(&scene, &step);
        let speeds = Vec::from_iter(poses.windows(2).map(|pair| 1e3 * gap(&pair[0], &pair[1]).norm()));
        let fastest = speeds.iter().copied().fold(0.0, f64::max);
        assert!((0.19..0.202).contains(&fastest), "{fastest}");
        let is_last = |(pose, _): &(&Pose, &f64)| gap(pose, poses.last().unwrap()).norm() < 0.02;
        assert!(poses.iter().zip(&speeds).filter(is_last).all(|(_, speed)| *speed < 0.0303));
    }
}

#[test]
fn a_share_of_full_speed_only_stretches_time() {
    let [full, slow] =
        [ARM, "robot = { builtin = 'arm', speed = 0.25 }"].map(|robot| checked(&can_to_tray(robot, "", ""), 3));
    assert!((slow.duration() / full.duration() - 4.0).abs() < 1e-9);
    let (full, slow) = (&full.steps[1].trajectory, &slow.steps[1].trajectory);
    assert!(tampr_robot::distance(&full.at(0.7).unwrap().positions, &slow.at(2.8).unwrap().positions) < 1e-9);
}

#[test]
fn a_load_stays_level_and_goes_straight_up_and_down() {
    for seed in 0..4 {
        let scene = scene(&generated("shelf", 4, 40 + seed));
        for step in checked(&scene, seed).steps.iter().filter(|step| step.kind == StepKind::Place) {
            let poses = tool_poses(&scene, step);
            let up = poses[0].inverse_transform_vector(&Vector::z());
            assert!(poses.iter().all(|pose| (pose * up).z > 41f64.to_radians().cos()), "seed {seed}");
            for end in [&poses[0], poses.last().unwrap()] {
                let near = poses.iter().map(|pose| gap(end, pose)).filter(|gap| gap.norm() < 0.004);
                assert!(near.into_iter().all(|gap| gap.xy().norm() < 5e-4), "seed {seed}: {}", step.action);
            }
        }
    }
}

#[test]
fn strokes_give_the_direction_the_length_and_the_speed() {
    // The second robot's jerk is so low that a curve through the stroke's end would stray far into it.
    for (seed, robot) in (0..6).zip([ARM, "robot = { builtin = 'arm', jerk = { joint2 = 1 } }"].into_iter().cycle()) {
        let scene = can_to_tray(
            robot,
            "retreat = { direction = [0, 0, 1], length = 0.12 }",
            "approach = { direction = [0, 1, 0], length = 0.15, speed = 0.05 }",
        );
        let mut poses = tool_poses(&scene, checked(&scene, seed).steps.last().unwrap());
        for (direction, length, speed) in [(Vector::z(), 0.12, f64::INFINITY), (-Vector::y(), 0.15, 0.0505)] {
            let stroke = Vec::from_iter(poses.iter().take_while(|pose| gap(&poses[0], pose).norm() < length));
            assert!(stroke.iter().all(|pose| gap(&poses[0], pose).cross(&direction).norm() < 1.5e-3), "seed {seed}");
            assert!(gap(&poses[0], stroke.last().unwrap()).dot(&direction) > 0.98 * length);
            assert!(stroke.windows(2).all(|pair| 1e3 * gap(pair[0], pair[1]).norm() < speed));
            poses.reverse();
        }
    }
}

#[test]
fn a_stroke_that_is_blocked_is_named_and_never_dropped() {
    let scene = can_to_tray(ARM, "", "approach = { direction = [0, 0, 1] }");
    let failure = Planner::new().plan(&scene).unwrap_err();
    assert!(failure.to_string().contains("`approach`"), "{failure}");
}

#[test]
fn strokes_are_merged_key_by_key() {
    let tray = thing(
        "region",
        "start",
        "size = [0.1, 0.1]\napproach = { direction = [0, 1, 0], length = 0.1 }",
        [0.5, -0.3, 0.0],
    );
    let can = thing(
        "movable",
        "can",
        "cylinder = { radius = 0.025, length = 0.1 }\nretreat = { speed = 0.05 }",
        [0.5, -0.3, 0.05],
    );
    let goal = thing("region", "tray", "size = [0.15, 0.15]", [0.55, 0.3, 0.0]);
    let scene = scene(&table_with(ARM, "(in can tray)", [tray, can, goal]));
    let poses = tool_poses(&scene, checked(&scene, 0).steps.last().unwrap());
    let early = Vec::from_iter(poses.iter().map(|pose| gap(&poses[0], pose)).take_while(|gap| gap.norm() < 0.1));
    assert!(early.len() > 1980 && early.iter().all(|gap| gap.xz().norm() < 1.5e-3));
}

#[test]
fn bad_strokes_and_speeds_are_refused_at_their_place() {
    let region = |entries| thing("region", "tray", &format!("size = [0.1, 0.1]\n{entries}"), [0.5, 0.0, 0.0]);
    for (robot, thing, cause) in [
        (ARM, region("approach = { direction = [0, 0, 0] }"), "`direction` must not be zero"),
        (ARM, region("retreat = { length = -1 }"), "`length`"),
        (ARM, thing("fixed", "post", "box = [0.1, 0.1, 0.1]\napproach = {}", [2.0; 3]), "only a movable body"),
        ("robot = { builtin = 'arm', speed = 2 }", String::new(), "`speed` is a share"),
        ("robot = { builtin = 'arm', tool_speed = 0 }", String::new(), "`tool_speed` must be a positive"),
    ] {
        let error = Scene::parse(&table_with(robot, "(and)", [thing]), ".").unwrap_err();
        assert!(error.to_string().contains(cause) && error.line().is_some(), "{error}");
    }
}

/// The built-in arm, with 300 g in each link and 40 N m in each joint.
fn weak_arm(folder: &tempfile::TempDir, more: &str) -> String {
    let inertial = "<inertial><mass value='0.3'/><inertia ixx='0.01' iyy='0.01' izz='0.01'/></inertial></link>";
    let urdf = text("crates/tampr-scene/robots/arm.urdf").replace("</link>", inertial);
    let urdf = String::from_iter(urdf.split("effort=\"").enumerate().map(|(index, part)| match index {
        0 => part.to_owned(),
        _ => format!("effort=\"40{}", &part[part.find('"').unwrap()..]),
    }));
    let file = folder.path().join("weak.urdf");
    std::fs::write(&file, urdf).unwrap();
    let each = |values: [f64; 7]| {
        Vec::from_iter((1..).zip(values).map(|(number, it)| format!("joint{number} = {it:?}"))).join(", ")
    };
    format!(
        "[robot]\nurdf = {file:?}\nstart = {{ {} }}\nacceleration = {{ {} }}\nlocked = {{ left_finger_joint = 0.045 }}
        gripper = {{ kind = 'parallel', link = 'tool', approach = '+z', closing = '+y', opening = 0.09 }}\n{more}",
        each([0.0, -0.3, 0.0, 1.7, 0.0, 1.4, 0.0]),
        each([30.0; 7]),
    )
}

#[test]
fn a_heavy_load_is_carried_more_slowly_and_one_too_heavy_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let carry = |more: &str, mass: &str| {
        checked(&can_to_tray(&weak_arm(&folder, more), mass, ""), 0).steps[1].trajectory.duration()
    };
    let [ignored, light, heavy] = [("ignore_efforts = true", "mass = 4"), ("", "mass = 0.1"), ("", "mass = 4")]
        .map(|(more, mass)| carry(more, mass));
    assert!(ignored <= light && 1.2 * light < heavy, "{ignored}, {light}, {heavy}");

    let failure = Planner::new().plan(&can_to_tray(&weak_arm(&folder, ""), "mass = 50", "")).unwrap_err();
    assert_eq!((failure.causes()[0].kind, &*failure.causes()[0].bodies[0]), (CauseKind::TooHeavy, "can"));
}

#[test]
fn paths_alone_are_a_valid_plan() {
    let scene = scene(&text("scenes/fridge.toml"));
    for improvement in [Duration::ZERO, Duration::from_millis(20)] {
        let plan = Planner::new().paths_only(true).improve(improvement).plan(&scene).unwrap();
        assert!(plan.steps.iter().all(|step| step.trajectory.points.is_empty()));
        scene.check(&Plan::from_json(&plan.to_json()).unwrap()).unwrap();
    }
}

/// The work is counted in calls of the cost, and ends long before one pass of the tree could.
#[test]
fn a_long_plan_is_improved_from_its_first_move_on() {
    let scene = scene(&generated("stocking", 30, 5));
    let (first, switch, calls) = (solve(&scene, 0), tampr::Cancellation::new(), std::sync::atomic::AtomicUsize::new(0));
    let cost = |step: &Step| {
        if calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) > 12 * first.steps.len() {
            switch.cancel();
        }
        step.trajectory.duration()
    };
    let better = Planner::new().improve(Duration::MAX).cost(cost).cancellation(&switch).plan(&scene).unwrap();
    scene.check(&better).unwrap();
    assert!(better.duration() < 0.98 * first.duration(), "{} to {}", first.duration(), better.duration());
}
