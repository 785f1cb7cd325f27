//! What a real robot needs of a plan: clearance, times and exports.

use tampr::{Plan, Scene};

use crate::{edited, oracle, scene, solve, text};

fn sheet(keys: &str) -> String {
    edited(&text("tests/scenes/sheet.toml"), "robot =", &format!("{keys}\nrobot ="))
}

#[test]
fn free_motions_keep_their_clearance() {
    for (keys, distance) in [("", 0.003), ("clearance = 0.02", 0.02)] {
        let text = edited(&sheet(keys), "joint1 = 0.8 }", "joint1 = 0.8 }, position = [0, 0, 0.03]");
        for seed in 0..3 {
            let plan = solve(&scene(&text), seed);
            scene(&text).check(&plan).unwrap();
            assert!(plan.steps.iter().all(|step| step.free_motion.unwrap().clearance == distance));
            // A box that is grown by this much stays within the distance of the true one, even at its corners.
            let mut reach = plan.clone();
            reach.steps.truncate(1);
            reach.steps[0].path.truncate(plan.steps[0].free_motion.unwrap().waypoints[1] + 1);
            oracle::replay(&text, &reach, -distance / 3f64.sqrt());
        }
    }
}

#[test]
fn the_checker_holds_a_plan_to_the_clearance() {
    let mut plan = solve(&scene(&sheet("clearance = 0")), 0);
    let strict = scene(&sheet("clearance = 0.02"));
    assert!(strict.check(&plan).unwrap_err().message.contains("the scene's `clearance` is 0.02"));
    for step in &mut plan.steps {
        let free = step.free_motion.as_mut().unwrap();
        (free.waypoints, free.clearance) = ([0, step.path.len() - 1], 0.02);
    }
    assert!(strict.check(&plan).unwrap_err().message.contains("is within the clearance of"));
    assert!(Scene::parse(&sheet("clearance = 0.5"), "").unwrap_err().message().contains("starts closer to"));
}

#[test]
fn trajectories_have_the_ends_of_the_path_and_use_the_limits() {
    let limited = "joint1 = 0.8 }, velocity = { joint1 = 0.3 }, acceleration = { joint2 = 0.2 }";
    for text in [edited(&sheet(""), "joint1 = 0.8 }", limited), text("scenes/pantry.toml")] {
        let scene = scene(&text);
        let limits = scene.robot().rate_limits();
        assert!(limits.len() > 7 || (limits[0].velocity, limits[1].acceleration) == (0.3, 0.2));
        let mut busiest = 0.0f64;
        for step in solve(&scene, 0).steps {
            const TICK: f64 = 0.002;
            let ticks = 0..=(step.trajectory.duration() / TICK) as u32 + 1;
            let samples: Vec<_> =
                ticks.map(|tick| step.trajectory.at(f64::from(tick) * TICK).unwrap().positions).collect();
            assert_eq!([samples.first(), samples.last()], [step.path.first(), step.path.last()]);
            for (three, (joint, limit)) in
                samples.windows(3).flat_map(|three| limits.iter().enumerate().map(move |it| (three, it)))
            {
                let [a, b, c] = [0, 1, 2].map(|at| three[at][joint]);
                busiest = busiest
                    .max((b - a).abs() / TICK / limit.velocity)
                    .max((a - 2.0 * b + c).abs() / TICK / TICK / limit.acceleration);
            }
            let length = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
            let is_on = |at: &[f64], line: &[Vec<f64>]| {
                length(&line[0], at) + length(at, &line[1]) < length(&line[0], &line[1]) + 1e-9
            };
            let stopping = scene.robot().time(&step.path).unwrap().points;
            assert!(stopping.iter().all(|at| step.path.windows(2).any(|line| is_on(&at.positions, line))));
        }
        assert!((busiest - 1.0).abs() < 1e-4, "{busiest}");
    }
}

#[test]
fn exports_hold_the_same_motion() {
    let plan = solve(&scene(&sheet("").replace("block", "=block")), 0);
    let csv = plan.to_csv(0.1).unwrap();
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0][..7], ["time", "step", "action", "attach", "release", "width", "joint1"]);
    let (grasp, end) = (rows.iter().find(|row| row[3] == "'=block").unwrap(), rows.last().unwrap());
    assert!((grasp[5].parse::<f64>().unwrap() - 0.04).abs() < 1e-4);
    assert_eq!(grasp[6].parse(), Ok(plan.steps[0].path.last().unwrap()[0]));
    assert!((end[0].parse::<f64>().unwrap() - plan.duration()).abs() < 1e-8);

    let ros: serde_json::Value = serde_json::from_str(&plan.to_ros().unwrap()).unwrap();
    let trajectory = &ros["commands"][2]["goals"][0]["goal"]["trajectory"];
    let last = trajectory["points"].as_array().unwrap().last().unwrap();
    assert_eq!(last["positions"], serde_json::json!(plan.steps[1].path.last()));
    assert_eq!(last["time_from_start"]["sec"], plan.steps[1].trajectory.duration() as u64);

    let untimed = Plan::from_json(r#"{"status": "solved", "joints": ["a"], "steps": [{"path": [[0], [1]]}]}"#).unwrap();
    assert!(untimed.to_csv(0.1).unwrap_err().message().contains("step 1 has no `trajectory`"));
}
