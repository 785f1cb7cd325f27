//! Kinematics, collisions and paths without the task planner.

use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tampr::{Body, NoPath, Plan, Planner, Robot, Step};

use crate::{oracle, repository, text};

#[test]
fn inverse_kinematics_finds_reachable_poses_and_no_others() {
    let robot = Robot::arm().prepare().unwrap();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    for _ in 0..300 {
        let config: Vec<f64> = robot.limits().iter().map(|&[low, high]| rng.random_range(low..high)).collect();
        let target = robot.link_pose("tool", &config).unwrap();
        let found = robot.inverse_kinematics("tool", target, &robot.start()).unwrap().unwrap();
        let error = robot.link_pose("tool", &found).unwrap().inv_mul(&target);
        assert!(error.translation.vector.norm() < 3e-5 && error.rotation.angle() < 1e-4);
    }
    assert_eq!(robot.inverse_kinematics("tool", tampr::pose([3.0, 0.0, 0.0], [0.0; 3]), &robot.start()), Ok(None));
    assert!(robot.link_pose("tol", &robot.start()).unwrap_err().message().contains("did you mean `tool`?"));
}

#[test]
fn a_path_leads_round_a_sheet_to_a_pose() {
    let robot = Robot::arm().start("joint1", 0.8).prepare().unwrap();
    let bodies = [
        Body::cuboid("bench", [2.0, 2.0, 0.04]).at([0.2, 0.0, -0.02]),
        Body::cuboid("sheet", [0.7, 0.0016, 0.6]).at([0.6, 0.0, 0.3]),
        Body::cuboid("block", [0.04; 3]).at([0.5, 0.16, 0.02]),
    ];
    let workspace = robot.among(&bodies).unwrap();
    let (start, down) = (robot.start(), [std::f64::consts::PI, 0.0, 0.0]);
    let goal = workspace.reach("tool", tampr::pose([0.5, -0.12, 0.1], down), &start).unwrap().unwrap();
    assert_eq!(workspace.contact_between(&start, &goal).unwrap().unwrap().other, "sheet");
    let planner = |seed| Planner::new().seed(seed).time_limit(Duration::from_secs(60));
    for seed in 0..5 {
        let mut step = Step::default();
        step.path = planner(seed).path(&workspace, &start, &[&goal]).unwrap();
        assert_eq!([step.path.first(), step.path.last()], [Some(&start), Some(&goal)]);
        oracle::replay(&text("tests/scenes/sheet.toml"), &Plan::new(robot.joints(), vec![step]), 0.0);
    }

    let inside = tampr::pose([0.5, 0.0, 0.1], down);
    assert_eq!(workspace.reach("tool", inside, &start), Ok(None));
    let blocked = robot.inverse_kinematics("tool", inside, &start).unwrap().unwrap();
    assert!(
        matches!(planner(0).path(&workspace, &start, &[blocked]), Err(NoPath::GoalsBlocked(contact)) if contact.other == "sheet")
    );
    assert!(matches!(planner(0).path(&workspace, &start, &[[0.0]]), Err(NoPath::Input(_))));
}

#[test]
fn a_continuous_joint_takes_the_short_way_round() {
    let robot = Robot::from_urdf(repository("tests/scenes/gantry.urdf")).unwrap().prepare().unwrap();
    let path =
        Planner::new().path(&robot.among(&[]).unwrap(), &[0.0, 0.0, 0.0, 3.0], &[[0.0, 0.0, 0.0, -3.0]]).unwrap();
    assert!(path.len() == 2 && (path[1][3] - (std::f64::consts::TAU - 3.0)).abs() < 1e-9, "{path:?}");
}

#[test]
fn a_clearance_widens_what_counts_as_contact() {
    let robot = Robot::mobile_base().prepare().unwrap();
    let bodies = [
        Body::cuboid("wall", [0.2, 2.0, 1.0]).at([-0.35, 0.0, 0.5]),
        Body::cuboid("floor", [9.0, 9.0, 0.2]).at([0.0, 0.0, -0.1]),
    ];
    let touched = |distance| {
        robot.among(&bodies).unwrap().with_clearance(distance).unwrap().contact(&[0.0; 3]).unwrap().map(|it| it.other)
    };
    assert_eq!([touched(0.019), touched(0.021)], [None, Some("wall".to_owned())]);
}
