//! Scenes as perception gives them: other ways to write a pose, and small errors.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use tampr::{Body, Plan, Pose, Region, Robot, Scene, StepKind, pose, pose_matrix, pose_wxyz, pose_xyzw};
use tampr_robot::math::{Vector, rpy};
use toml::{Table, Value};

use crate::{cases, checked, edited, generated, oracle, scene, text};

pub const CAN: &str = r#"
    goal = "(in can tray)"
    robot = { builtin = "arm" }
    region = [{ name = "tray", size = [0.15, 0.15], position = [0.5, 0.3, 0] }]
    movable = [{ name = "can", cylinder = { radius = 0.03, length = 0.12 }, position = [0.5, -0.2, 0.06] }]
    fixed = [{ name = "table", box = [0.7, 1.2, 0.04], position = [0.55, 0, -0.02] }]"#;
/// Two tubes in holes that leave a millimetre on each side.
pub const RACK: &str = r#"
    goal = "(and (in left tray) (in right tray))"
    robot = { builtin = "arm" }
    region = [{ name = "tray", size = [0.15, 0.15], position = [0.5, 0.3, 0] }]
    movable = [
      { name = "left", cylinder = { radius = 0.01, length = 0.12 }, position = [0.5, 0.025, 0.06] },
      { name = "right", cylinder = { radius = 0.01, length = 0.12 }, position = [0.5, -0.025, 0.06] },
    ]
    fixed = [
      { name = "table", box = [0.7, 1.2, 0.04], position = [0.55, 0, -0.02] },
      { name = "rack", position = [0.5, 0, 0.02], parts = [
        { box = [0.02, 0.128, 0.04], position = [0.021, 0, 0] }, { box = [0.02, 0.128, 0.04], position = [-0.021, 0, 0] },
        { box = [0.022, 0.028, 0.04], position = [0, 0.05, 0] }, { box = [0.022, 0.028, 0.04], position = [0, -0.05, 0] },
        { box = [0.022, 0.028, 0.04] },
      ] },
    ]"#;
const CAN_POSE: &str = "position = [0.5, -0.2, 0.06]";

#[track_caller]
pub fn assert_near(found: Pose, expected: Pose, within: f64) {
    assert!((found.to_matrix() - expected.to_matrix()).amax() <= within, "{found} is not {expected}");
}

pub fn refusal(text: &str) -> String {
    Scene::parse(text, ".").map(drop).unwrap_err().to_string()
}

#[test]
fn every_way_to_write_a_pose_gives_the_same() {
    let expected = pose([0.5, -0.2, 0.06], [0.0, 0.0, std::f64::consts::FRAC_PI_2]);
    let matrix = [[0.0, -1.0, 0.0, 0.5], [1.0, 0.0, 0.0, -0.2], [0.0, 0.0, 1.0, 0.06], [0.0, 0.0, 0.0, 1.0]];
    for keys in [
        format!("{CAN_POSE}, xyzw = [0, 0, 0.707, 0.707]"),
        format!("{CAN_POSE}, wxyz = [0.707, 0, 0, 0.707]"),
        format!("matrix = {matrix:?}"),
        "position = [-0.05, -0.2, 0.08], xyzw = [0, 0, 0.707, 0.707], relative_to = 'table'".to_owned(),
        "position = [0, -0.5, 0.06], wxyz = [0.707, 0, 0, 0.707], relative_to = 'tray'".to_owned(),
    ] {
        assert_near(scene(&edited(CAN, CAN_POSE, &keys)).pose("can").unwrap(), expected, 1e-9);
    }
    let position = [0.5, -0.2, 0.06];
    for built in [
        pose_xyzw(position, [0.0, 0.0, 0.707, 0.707]),
        pose_wxyz(position, [0.707, 0.0, 0.0, 0.707]),
        pose_matrix(matrix),
    ] {
        assert_near(built.unwrap(), expected, 1e-9);
    }
}

#[test]
fn a_robot_may_be_mounted_by_a_quaternion() {
    let turned = scene(&edited(CAN, "\"arm\"", "'arm', wxyz = [0, 0, 0, 1]"));
    assert_near(
        turned.robot().link_pose("pedestal", &turned.robot().start()).unwrap(),
        pose([0.0; 3], [0.0, 0.0, std::f64::consts::PI]),
        1e-9,
    );
}

#[test]
fn a_pose_may_be_relative_to_a_link_through_other_bodies() {
    let (offset, further) = (pose([0.0, 0.3, 0.1], [0.2, 0.0, 0.0]), pose([0.0, 0.2, 0.0], [0.0, 0.4, 0.0]));
    let builder =
        Scene::builder(Robot::arm()).goal("(and)").relative_to("lamp", "camera").relative_to("camera", "left_finger");
    let built =
        builder.fixed(Body::sphere("lamp", 0.01).posed(further)).fixed(Body::sphere("camera", 0.01).posed(offset));
    let built = built.build().unwrap();
    let finger = built.robot().link_pose("left_finger", &built.robot().start()).unwrap();
    assert_near(built.pose("lamp").unwrap(), finger * offset * further, 1e-9);
}

#[test]
fn refuses_poses_that_make_no_sense() {
    for (keys, cause) in [
        ("xyzw = [0, 0, 0, 0]", "must have the length 1"),
        ("xyzw = [0, 0, nan, 1]", "must have the length 1"),
        ("xyzw = [0, 0, 1]", "expected 4 numbers"),
        ("rpy = [0, 0, 0], wxyz = [1, 0, 0, 0]", "`rpy` or `wxyz`, but not both"),
        ("matrix = [[1, 0, 0, 0]]", "four rows of four numbers"),
        ("matrix = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0.5, 0, 0, 1]]", "last row of 0, 0, 0, 1"),
        ("matrix = [[-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]", "rotation and translation"),
        ("relative_to = 'tabel'", "did you mean `table`?"),
        ("relative_to = 'can'", "in a circle"),
    ] {
        let error = refusal(&edited(CAN, CAN_POSE, keys));
        assert!(error.contains(cause) && error.contains("5:"), "{error}");
    }
}

#[test]
fn a_body_is_levelled_and_set_down_and_the_plan_says_so() {
    for height in [0.052, 0.059, 0.062, 0.068] {
        let measured = scene(&edited(CAN, CAN_POSE, &format!("position = [0.5, -0.2, {height}], rpy = [0.03, 0, 0]")));
        assert_near(measured.pose("can").unwrap(), pose([0.5, -0.2, 0.06], [0.0; 3]), 1e-9);
        let plan = Plan::from_json(&checked(&measured, 0).to_json()).unwrap();
        assert_eq!(plan.adjustments, measured.adjustments());
        let moved = 1e3 * f64::abs(height - 0.06);
        assert_eq!(plan.adjustments[0].message, format!("`can` was levelled and set down, by {moved:.1} mm and 1.7°"));
    }
}

#[test]
fn exact_scenes_and_meant_slopes_are_left_alone() {
    for name in ["fridge", "mug", "namo", "pallet", "regrasp", "shelf", "tending", "tower"] {
        let exact = Scene::load(crate::repository(&format!("scenes/{name}.toml"))).unwrap();
        assert_eq!(exact.adjustments(), [], "{name}");
    }
    let ramp = "fixed = [{ name = 'ramp', box = [0.2, 0.2, 0.02], position = [0.7, 0, 0.015], rpy = [0.05, 0, 0] }, ";
    assert_eq!(scene(&edited(CAN, "fixed = [", ramp)).adjustments(), []);
}

#[test]
fn a_large_overlap_is_refused_with_its_depth_and_direction() {
    let sunk = refusal(&edited(CAN, "0.06]", "0.045]"));
    assert!(
        sunk.contains("`table` and `can` collide at the start: `can` would have to move 15.0 mm along +z"),
        "{sunk}"
    );
    let strict = edited(&edited(CAN, "0.06]", "0.058]"), "robot =", "tolerance = { distance = 0, angle = 0 }\nrobot =");
    assert!(refusal(&strict).contains("2.0 mm along +z"));
    assert!(refusal(&edited(CAN, "robot =", "tolerance = { angle = 5 }\nrobot =")).contains("metres and radians"));
}

#[test]
fn a_tilted_table_is_levelled_with_all_that_was_measured_on_it() {
    let tilted = pose([0.55, 0.0, -0.02], [0.04, 0.0, 0.0]);
    let builder =
        Scene::builder(Robot::arm()).goal("(in can tray)").fixed(Body::cuboid("table", [0.7, 1.2, 0.04]).posed(tilted));
    let builder = builder.region(Region::new("tray", [0.15; 2]).at([0.0, 0.3, 0.02])).relative_to("tray", "table");
    let built = builder.movable(Body::cylinder("can", 0.03, 0.12).at([0.0, -0.3, 0.08])).relative_to("can", "table");
    let built = built.build().unwrap();
    let [table, tray, can] = ["table", "tray", "can"].map(|name| built.pose(name).unwrap());
    assert!([table, tray, can].iter().all(|it| it.rotation.angle() < 1e-9));
    assert!((table.translation.z + 0.02 - tray.translation.z).abs() < 1e-9);
    assert!((can.translation.z - 0.06 - tray.translation.z).abs() < 1e-9);
    checked(&built, 0);
}

#[test]
fn a_joint_just_past_its_limit_is_brought_back() {
    let starting = |value: f64| {
        edited(CAN, "\"arm\"", &format!("'arm', start = {{ joint2 = -0.5, joint4 = {value}, joint6 = 0.6 }}"))
    };
    let plan = checked(&scene(&starting(2.445)), 0);
    assert_eq!((plan.steps[0].path[0][3], plan.adjustments[0].value), (2.44, Some(2.44)));
    assert!(refusal(&starting(2.5)).contains("outside its limits"));
}

#[test]
fn a_robot_in_slight_contact_backs_out_first() {
    let arm = edited(CAN, "\"arm\"", "'arm', start = { joint2 = 0.6, joint4 = 1.5, joint6 = 1.04 }");
    let robot = scene(&arm).robot().clone();
    let block = |top: f64| Body::cuboid("block", [0.1, 0.14, 0.04]).at([0.57, 0.0, top - 0.02]);
    let is_clear = |top: f64, config: &[f64]| robot.among(&[block(top)]).unwrap().contact(config).unwrap().is_none();
    let touching = (1000..4000).map(|top| f64::from(top) * 1e-4).find(|&top| !is_clear(top, &robot.start())).unwrap();
    let with_block = |top: f64| {
        let entry =
            format!("fixed = [{{ name = 'block', box = [0.1, 0.14, 0.04], position = [0.57, 0, {}] }}, ", top - 0.02);
        edited(&arm, "fixed = [", &entry)
    };
    let measured = scene(&with_block(touching + 0.004));
    let mut plan = checked(&measured, 0);
    let first = &plan.steps[0];
    assert_eq!((first.kind, &first.path[0], &*plan.adjustments[0].name), (StepKind::Withdraw, &robot.start(), "block"));
    assert!(is_clear(touching + 0.004 + 0.002, &first.path[1]) && !is_clear(touching + 0.004 + 0.006, &first.path[1]));
    // No other way out is excused.
    plan.steps[0].path.insert(1, robot.start());
    assert!(measured.check(&plan).unwrap_err().to_string().contains("hits `block`"));
    assert!(refusal(&with_block(touching + 0.02)).contains("collide at the start"));
}

/// A scene's text with each body of some tables at the pose that `change` gives it.
fn reposed(text: &str, tables: &[&str], mut change: impl FnMut(&str, Pose) -> Pose) -> String {
    let mut file: Table = toml::from_str(text).unwrap();
    let entries = file.iter_mut().filter(|(key, _)| tables.contains(&key.as_str()));
    for body in entries.flat_map(|(_, it)| it.as_array_mut().unwrap()).map(|it| it.as_table_mut().unwrap()) {
        let numbers = |key: &str| body.get(key).map_or([0.0; 3], |it| it.clone().try_into().unwrap());
        let pose = change(body["name"].as_str().unwrap(), pose(numbers("position"), numbers("rpy")));
        body.insert("position".into(), Value::from(pose.translation.vector.as_slice().to_vec()));
        body.insert("rpy".into(), Value::from(rpy(&pose).to_vec()));
    }
    file.iter().map(|(key, value)| format!("{key} = {}\n", inline(value))).collect()
}

fn inline(value: &Value) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match value {
        Value::Table(table) => {
            format!("{{ {} }}", list(table.iter().map(|(key, it)| format!("{key:?} = {}", inline(it))).collect()))
        }
        Value::Array(items) => format!("[{}]", list(items.iter().map(inline).collect())),
        other => serde_json::to_string(other).unwrap(),
    }
}

#[test]
fn noisy_scenes_are_solved_and_the_oracle_accepts_the_plans_in_them_as_adjusted() {
    let generated = ["packing", "stacking", "shelf", "namo", "turning", "piles"].map(|it| generated(it, 4, 0));
    for (text, seed) in
        generated.iter().chain(&[RACK.to_owned()]).flat_map(|it| (0..cases(2)).map(move |seed| (it, seed)))
    {
        let mut rng = Rng::seed_from_u64(seed);
        // The sum of twelve uniform numbers is nearly normal.
        let mut normal = |deviation: f64| {
            Vector::from_fn(|_, _| deviation * (0..12).map(|_| rng.random_range(-0.5..0.5)).sum::<f64>())
        };
        let noisy = reposed(text, &["movable"], |_, pose| {
            Pose::from(normal(0.0015)) * pose * Pose::rotation(normal(1f64.to_radians()))
        });
        let measured = scene(&noisy);
        let adjusted = reposed(&noisy, &["movable"], |name, given| {
            let pose = measured.pose(name).unwrap();
            assert!((pose.translation.vector - given.translation.vector).norm() < 0.012, "{name} went far");
            pose
        });
        oracle::replay(&adjusted, &checked(&measured, seed), 5e-4);
    }
}

#[test]
fn doors_and_drawers_that_were_measured_askew_still_open() {
    for seed in 0..cases(3) {
        let mut rng = Rng::seed_from_u64(seed);
        let mut error = |most: f64| Vector::from_fn(|_, _| rng.random_range(-most..most));
        let noisy = reposed(&text("scenes/fridge.toml"), &["jointed", "movable"], |_, pose| {
            Pose::from(error(0.002)) * pose * Pose::rotation(error(0.02))
        });
        checked(&scene(&noisy), seed);
    }
}

#[test]
fn a_tube_in_a_tilted_rack_does_not_sink_through_its_floor() {
    let text = r#"
        goal = "(and)"
        robot = { builtin = "arm" }
        fixed = [
          { name = "bench", box = [2, 2, 0.04], position = [0.2, 0, -0.02] },
          { name = "rack", box = [0.2, 0.1, 0.004], position = [0.5, 0, 0.004], rpy = [0, 0.02, 0] },
        ]
        movable = [{ name = "tube", cylinder = { radius = 0.008, length = 0.1 }, position = [0.5, 0, 0.055], rpy = [0.01, 0, 0] }]"#;
    let height = scene(text).pose("tube").unwrap().translation.z;
    assert!((height - 0.056).abs() < 5e-4, "{height}");
}

#[test]
fn an_adjustment_leaves_out_an_amount_that_rounds_to_zero() {
    let text = r#"
        goal = "(and)"
        robot = { builtin = "arm" }
        fixed = [{ name = "bench", box = [2, 2, 0.04], position = [0.2, 0, -0.02] }]
        movable = [{ name = "can", cylinder = { radius = 0.03, length = 0.1 }, position = [0.5, 0, 0.05], rpy = [0.02, 0, 0] }]"#;
    assert_eq!(scene(text).adjustments()[0].message, "`can` was levelled and set down, by 1.1°");
}
