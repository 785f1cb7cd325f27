//! Fingers that close and open, against the oracle.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tampr::{Body, Mesh, Plan, Robot, Scene, ViolationKind};

use crate::{cases, edited, oracle, scene, solve, text};

const OPEN: f64 = 0.045;
const CUBE: &str = r#"
    goal = "(in cube tray)"
    robot = { builtin = "arm" }
    fixed = [{ name = "bench", box = [2.0, 2.0, 0.04], position = [0.2, 0, -0.02] }]
    region = [{ name = "tray", size = [0.2, 0.2], position = [0.4, 0.4, 0] }]
    movable = [{ name = "cube", box = [0.03, 0.03, 0.03], position = [0.5, 0, 0.015] }]"#;

fn checked(text: &str, seed: u64) -> Plan {
    let (scene, plan) = (scene(text), solve(&scene(text), seed));
    assert_eq!(scene.check(&plan), Ok(()));
    oracle::replay_every(0.002, text, &plan, 0.0);
    plan
}

fn fingers(plan: &Plan) -> Vec<f64> {
    plan.steps.iter().filter_map(|step| step.fingers).collect()
}

/// The cube's scene with four thin walls around the cube, each this far from its middle.
fn walled(distance: f64) -> String {
    let wall = |(name, [x, y]): (&str, [f64; 2])| {
        let [long, wide] = if y == 0.0 { [0.002, 0.03] } else { [0.03, 0.002] };
        let [x, y] = [0.5 + x * distance, y * distance];
        format!(r#"{{ name = "{name}", box = [{long}, {wide}, 0.03], position = [{x}, {y}, 0.015] }}, "#)
    };
    let walls = [("a", [1.0, 0.0]), ("b", [-1.0, 0.0]), ("c", [0.0, 1.0]), ("d", [0.0, -1.0])].map(wall);
    edited(CUBE, "fixed = [", &format!("fixed = [{}", walls.concat()))
}

#[test]
fn they_close_onto_the_body_and_open_fully_where_there_is_room() {
    let [closed, opened] = fingers(&checked(CUBE, 0))[..] else { panic!() };
    assert!((closed - 0.015).abs() < 1e-4 && opened == OPEN, "{closed} {opened}");
}

#[test]
fn they_open_only_partly_where_nothing_else_fits() {
    let plan = checked(&walled(0.04), 0);
    let [narrowed, closed, opened] = fingers(&plan)[..] else { panic!("{:?}", fingers(&plan)) };
    assert!(closed < narrowed && narrowed < 0.029 && opened == OPEN, "{narrowed} {closed} {opened}");
    let csv = plan.to_csv(0.1).unwrap();
    assert!(csv.lines().next().unwrap().ends_with(",fingers") && csv.contains(&narrowed.to_string()[..6]));
}

#[test]
fn binary_ones_never_open_partly() {
    let gripper =
        r#"{ kind = "parallel", link = "tool", approach = "+z", closing = "+y", opening = 0.09, binary = true }"#;
    let binary = |text: &str| edited(text, r#""arm" }"#, &format!(r#""arm", gripper = {gripper} }}"#));
    assert_eq!(fingers(&checked(&binary(CUBE), 0))[1], OPEN);
    let cramped = scene(&binary(&walled(0.04)));
    assert!(tampr::Planner::new().plan(&cramped).is_err());
    let violation = cramped.check(&checked(&walled(0.04), 0)).unwrap_err();
    assert!(violation.message.contains("`binary`"), "{violation}");
}

#[test]
fn a_plan_that_closes_them_through_a_wall_is_invalid_whether_or_not_it_says_so() {
    // With the fingers open they straddle the walls, which stand between them and the cube.
    let top_down = edited(
        CUBE,
        "position = [0.5, 0, 0.015]",
        "position = [0.5, 0, 0.015], grasps = [{ rpy = [3.14159265, 0, 0] }]",
    );
    let mut plan = checked(&top_down, 0);
    let scene = scene(&walled(0.03));
    for _ in 0..2 {
        let violation = scene.check(&plan).unwrap_err();
        assert_eq!((violation.kind, violation.step), (ViolationKind::Collision, Some(0)), "{violation}");
        assert!(violation.message.contains("finger") && violation.message.contains("travel"), "{violation}");
        plan.steps.iter_mut().for_each(|step| step.fingers = None);
    }
}

#[test]
fn fingers_that_stop_short_or_never_let_go_are_invalid() {
    let (scene, plan) = (scene(CUBE), checked(CUBE, 0));
    for (step, value, kind) in [
        (0, 0.02, ViolationKind::Grasp),
        (0, 0.01, ViolationKind::Collision),
        (1, 0.0151, ViolationKind::Grasp),
        (1, 0.05, ViolationKind::JointLimit),
    ] {
        let mut plan = plan.clone();
        plan.steps[step].fingers = Some(value);
        assert_eq!(scene.check(&plan).map_err(|it| (it.kind, it.step)), Err((kind, Some(step))), "{value}");
    }
}

#[test]
fn in_random_clutter_they_pass_through_nothing() {
    for seed in 0..cases(12) {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut slat = |(index, [x, y]): (usize, [f64; 2])| {
            let (distance, height) = (rng.random_range(0.021..0.05), rng.random_range(0.01..0.06));
            let [long, wide] = if y == 0.0 { [0.01, 0.028] } else { [0.028, 0.01] };
            let position = [0.5 + x * distance, y * distance, height / 2.0];
            format!(r#"{{ name = "slat{index}", box = [{long}, {wide}, {height}], position = {position:?} }}, "#)
        };
        let slats: String = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0]].into_iter().enumerate().map(&mut slat).collect();
        let text = edited(CUBE, "movable = [", &format!("movable = [{slats}"));
        checked(&edited(&text, "size = [0.2, 0.2]", "size = [0.3, 0.3]"), seed);
    }
}

#[test]
fn one_jaw_may_swing_against_a_fixed_one() {
    let text = text("tests/scenes/pincer.toml");
    let [closed, opened] = fingers(&checked(&text, 0))[..] else { panic!() };
    assert!(closed < 0.2 && opened == 0.6, "{closed} {opened}");
}

#[test]
fn tubes_go_from_one_close_rack_to_another() {
    let at = |index: usize, side: f64| [0.45 + 0.04 * (index % 3) as f64, side * (0.15 + 0.04 * (index / 3) as f64)];
    let list = |item: &dyn Fn(usize) -> String| (0..9).map(item).collect::<String>();
    let text = format!(
        r#"goal = "(and {})"
        robot = {{ builtin = "arm" }}
        fixed = [{{ name = "bench", box = [2.0, 2.0, 0.04], position = [0.2, 0, -0.02] }}]
        region = [{}]
        movable = [{}]"#,
        list(&|it| format!("(in tube{it} hole{})", it * 4 % 9)),
        list(&|it| format!(
            r#"{{ name = "hole{it}", size = [0.018, 0.018], position = [{}, {}, 0] }},"#,
            at(it, -1.0)[0],
            at(it, -1.0)[1]
        )),
        list(&|it| {
            let [x, y] = at(it, 1.0);
            format!(
                r#"{{ name = "tube{it}", cylinder = {{ radius = 0.008, length = 0.08 }}, position = [{x}, {y}, 0.04] }},"#
            )
        }),
    );
    let plan = checked(&text, 0);
    assert_eq!(plan.steps.iter().filter(|step| step.attach.is_some()).count(), 9);
}

#[test]
fn a_five_sided_bar_is_taken_by_a_face_and_the_ridge_opposite() {
    let corner = |it: usize| {
        let (sine, cosine) = (std::f64::consts::TAU * (it % 5) as f64 / 5.0).sin_cos();
        [0.015 * cosine, 0.015 * sine, 0.1 * (it / 5) as f64]
    };
    let sides = (0..5).flat_map(|it| [[it, (it + 1) % 5, it + 5], [(it + 1) % 5, (it + 1) % 5 + 5, it + 5]]);
    let caps = (1..4).flat_map(|it| [[0, it + 1, it], [5, it + 5, it + 6]]);
    let mesh = Mesh::new(sides.chain(caps).map(|triangle| triangle.map(corner))).unwrap();
    let bar = Body::mesh("bar", mesh).at([0.5, 0.0, 0.0]);
    let scene = Scene::builder(Robot::arm()).movable(bar).goal("(holding bar)").build().unwrap();
    let plan = solve(&scene, 0);
    assert_eq!(scene.check(&plan), Ok(()));
    // From a face to the ridge, a pentagon is 1.809 times its radius across.
    assert!((2.0 * fingers(&plan)[0] - 0.015 * 1.809).abs() < 0.0015, "{:?}", fingers(&plan));
}
