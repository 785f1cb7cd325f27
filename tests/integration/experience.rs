//! Experience changes what is tried first, and nothing else.

use std::time::Duration;

use serde_json::{Value, json};
use tampr::{Body, Experience, Lesson, Plan, Planner, Practice, Robot, Scene, Step};

use crate::{edited, oracle, repository, scene, solve, text};

/// The shelf, with the can in front moved to the side by this much.
fn shelf(shift: f64) -> String {
    edited(&text("scenes/shelf.toml"), "[0.56, 0.0, 0.4]", &format!("[0.56, {shift:.4}, 0.4]"))
}

fn learned(budget: usize) -> Experience {
    let scenes: Vec<Scene> = (0..12).map(|number| scene(&shelf(0.003 * f64::from(number) - 0.015))).collect();
    let plans: Vec<Plan> = (0..).zip(&scenes).map(|(seed, scene)| solve(scene, seed)).collect();
    let lessons: Vec<Lesson> = scenes.iter().zip(&plans).map(|(scene, plan)| Lesson::Plan(scene, plan)).collect();
    Experience::learn(&lessons, budget, &|| false).unwrap()
}

fn solve_with(experience: &Experience, scene: &Scene, seed: u64) -> Plan {
    Planner::new().seed(seed).time_limit(Duration::from_secs(60)).experience(experience).plan(scene).unwrap()
}

fn sheet(x: f64) -> [Body; 1] {
    [Body::cuboid("sheet", [0.7, 0.0016, 0.6]).at([x, 0.0, 0.3])]
}

#[test]
fn plans_with_experience_differ_and_are_valid() {
    let (experience, text) = (learned(20), shelf(0.007));
    assert!((1..=20).contains(&experience.paths()) && experience.grasps() == 20 && experience.placements() == 20);
    for seed in 0..4 {
        let plan = solve_with(&experience, &scene(&text), seed);
        scene(&text).check(&plan).unwrap();
        oracle::replay(&text, &plan, 5e-4);
        assert_ne!(plan.steps, solve(&scene(&text), seed).steps);
        assert_eq!(plan.steps, solve_with(&experience, &scene(&text), seed).steps);
    }
}

#[test]
fn learning_gives_one_result_that_survives_its_file() {
    let (json, robot) = (learned(20).to_json(), Robot::arm().prepare().unwrap());
    assert_eq!(json, learned(20).to_json());
    let [before, after]: [Value; 2] = [&json, &Experience::from_json(&json, &robot).unwrap().to_json()]
        .map(|it| serde_json::from_str::<Value>(it).unwrap()["arms"][0].clone());
    assert_eq!(
        [&before["trajectories"], &before["trajectory_ranker"]],
        [&after["trajectories"], &after["trajectory_ranker"]]
    );
    assert_eq!(before["moves"][19]["configs"], after["moves"][19]["configs"]);
    assert_eq!(before["picks"][19]["config"], after["picks"][19]["config"]);
}

#[test]
fn scrambled_experience_spoils_no_plan() {
    fn scramble(value: &mut Value, count: &mut f64) {
        *count += 1.0;
        match value {
            Value::Number(number) => *value = json!(number.as_f64().unwrap() + 0.4 * count.sin()),
            Value::Array(items) => items.iter_mut().for_each(|item| scramble(item, count)),
            _ => {}
        }
    }
    let (mut file, count): (Value, _) = (serde_json::from_str(&learned(64).to_json()).unwrap(), &mut 0.0);
    let arm = &mut file["arms"][0];
    scramble(&mut arm["trajectories"], count);
    for (kind, configs) in [("picks", "config"), ("releases", "config"), ("moves", "configs")] {
        for stance in arm[kind].as_array_mut().unwrap() {
            ["grasp", configs].into_iter().for_each(|key| scramble(&mut stance[key], count));
        }
    }
    for name in ["shelf", "tower", "kitchen"] {
        let scene = Scene::load(repository(&format!("scenes/{name}.toml"))).unwrap();
        let experience = Experience::from_json(&file.to_string(), scene.robot()).unwrap();
        scene.check(&solve_with(&experience, &scene, 0)).unwrap();
    }
}

fn generated(family: &str, size: usize, seed: u64) -> Scene {
    scene(&crate::generated(family, size, seed))
}

#[test]
fn the_quickest_of_many_plans_make_first_plans_quicker() {
    for (family, size) in [("drawers", 1), ("tending", 1), ("crew", 2)] {
        let scenes = Vec::from_iter((0..12).map(|seed| generated(family, size, seed)));
        let (past, unseen) = scenes.split_at(8);
        let mut experience = Experience::default();
        for scene in past {
            let best = (0..6).map(|seed| solve(scene, seed)).min_by(|a, b| a.duration().total_cmp(&b.duration()));
            experience.add(Lesson::Plan(scene, &best.unwrap())).unwrap();
        }
        let experience = Experience::from_json(&experience.to_json(), scenes[0].robot()).unwrap();
        let mut seconds = [0.0; 2];
        for (scene, seed) in unseen.iter().flat_map(|scene| (0..3).map(move |seed| (scene, seed))) {
            let plan = solve_with(&experience, scene, seed);
            scene.check(&plan).unwrap();
            seconds = [seconds[0] + solve(scene, seed).duration(), seconds[1] + plan.duration()];
        }
        assert!(seconds[1] < seconds[0], "{family}: {seconds:?}");
    }
}

#[test]
fn practice_keeps_to_its_budget_and_to_its_robot() {
    let mut practice = Practice::new(Experience::default(), 5).unwrap();
    for seed in 0..12 {
        let scene = generated("tending", 1, seed);
        practice.record(&scene, &solve_with(practice.experience(), &scene, 0)).unwrap();
        practice.improve(Planner::new().seed(1)).unwrap();
        let experience = practice.experience();
        assert!((1..=5).contains(&experience.moves()) && experience.paths().max(experience.grasps()) <= 5);
    }
    assert!(practice.jobs() < 12);
    let other = generated("namo", 8, 0);
    assert!(practice.record(&other, &solve(&other, 0)).unwrap_err().to_string().contains("another robot"));
}

#[test]
fn a_mobile_manipulator_learns_base_poses_one_plan_at_a_time() {
    let scene = Scene::load(repository("scenes/pantry.toml")).unwrap();
    let mut experience = Experience::new(scene.robot());
    for seed in 0..4 {
        let (plan, known) = (solve_with(&experience, &scene, seed), experience.grasps());
        scene.check(&plan).unwrap();
        experience.add(Lesson::Plan(&scene, &plan)).unwrap();
        assert_eq!(experience.grasps() - known, plan.steps.iter().filter(|step| step.attach.is_some()).count());
    }
}

#[test]
fn a_path_is_recalled_in_a_scene_that_has_shifted() {
    let robot = Robot::arm().start("joint1", 0.8).prepare().unwrap();
    let (start, down, [before, after]) = (robot.start(), [std::f64::consts::PI, 0.0, 0.0], [0.62, 0.6].map(sheet));
    let (before, after) = (robot.among(&before).unwrap(), robot.among(&after).unwrap());
    let goal = after.reach("tool", tampr::pose([0.5, -0.12, 0.1], down), &start).unwrap().unwrap();
    let mut experience = Experience::new(&robot);
    let path = Planner::new().path(&before, &start, &[&goal]).unwrap();
    (0..2).for_each(|_| experience.add(Lesson::Path(&before, &path)).unwrap());
    assert_eq!(experience.paths(), 1);

    // With no time for sampling, only recall can answer.
    let hasty = Planner::new().time_limit(Duration::ZERO);
    assert!(hasty.path(&after, &start, &[&goal]).is_err());
    let path = hasty.experience(&experience).path(&after, &start, &[&goal]).unwrap();
    assert_eq!([path.first(), path.last()], [Some(&start), Some(&goal)]);
    assert!(path.windows(2).all(|line| after.contact_between(&line[0], &line[1]) == Ok(None)));
}

#[test]
fn the_optimiser_bends_a_line_round_a_ball_but_not_through_a_wall() {
    let robot = Robot::arm().start("joint1", 0.8).prepare().unwrap();
    let (start, mut goal) = (robot.start(), robot.start());
    goal[0] = 0.0;
    let middle = robot.link_pose("tool", &goal).unwrap().translation;
    goal[0] = -0.8;
    let ball = format!("sphere = {{ radius = 0.06 }}, position = [{}, 0.0, {}]", middle.x, middle.z - 0.03);
    let ball = edited(&text("tests/scenes/sheet.toml"), "box = [0.7, 0.0016, 0.6], position = [0.6, 0.0, 0.3]", &ball);
    let bodies = [Body::sphere("ball", 0.06).at([middle.x, 0.0, middle.z - 0.03])];
    let workspace = robot.among(&bodies).unwrap();
    assert!(workspace.contact_between(&start, &goal).unwrap().is_some());
    let mut step = Step::default();
    step.path = workspace.bend(&[&start, &goal], 20).unwrap().unwrap();
    oracle::replay(&ball, &Plan::new(robot.joints(), vec![step]), 0.0);

    let mut winding = start.clone();
    winding[6] += 3.0;
    assert_eq!(workspace.bend(&[&[&start, &winding].repeat(100)[..], &[&goal]].concat(), 20), Ok(None));

    let wall = [Body::cuboid("wall", [2.0, 0.01, 4.0]).at([1.15, 0.0, 0.0])];
    assert_eq!(robot.among(&wall).unwrap().bend(&[&start, &goal], 3), Ok(None));
}

#[test]
fn files_that_cannot_be_used_say_why() {
    let (stored, arm) = (text("tests/stored/experience-1.json"), Robot::arm().prepare().unwrap());
    let experience = Experience::from_json(&stored, &arm).unwrap();
    assert!(experience.paths() > 0 && experience.grasps() == 12 && experience.placements() == 12);
    Experience::from_json(&stored, &Robot::arm().mounted([4e6, 2.0, 1.0], [0.3, 0.0, 2.0]).prepare().unwrap()).unwrap();

    let complaint = |text: &str, robot| Experience::from_json(text, robot).unwrap_err().to_string();
    let other = Robot::from_urdf(repository("tests/scenes/gantry.urdf")).unwrap().prepare().unwrap();
    assert!(complaint(&stored, &other).contains("belongs to another robot"));
    for (from, to, cause) in [
        (r#""format":1,"#, r#""format":3,"more":0,"#, "has format 3"),
        (r#""paths":[["#, r#""paths":[[0.5,"#, "`paths[0]`"),
        (r#""config":["#, r#""config":[0,"#, "`picks[0]`"),
        (r#""landmarks":[[0"#, r#""landmarks":[[1"#, "not in the same places"),
        (r#""releases":"#, r#""releasez":"#, "unknown field"),
    ] {
        let message = complaint(&edited(&stored, from, to), &arm);
        assert!(message.contains(cause), "{message}");
    }
    assert!(complaint(&stored[..stored.len() / 2], &arm).contains("not an experience file"));
}
