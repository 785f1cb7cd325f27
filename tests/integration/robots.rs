//! What is checked of a robot whose files leave something out, and the scene's keys for its joints.

use std::f64::consts::FRAC_PI_2;

use tampr::{Axis, Body, Gripper, InputError, PreparedRobot, Robot, Scene};

use crate::{edited, solve, text};

const TURNS: &str = r#"type="revolute"><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/><limit lower="-3" upper="3"/>"#;

/// A scratch folder with a robot of two links, `base` and `arm`, and the joint `j` between them.
struct Files(tempfile::TempDir);

impl Files {
    fn new(base: &str, joint: &str, arm: &str) -> Self {
        let files = Self(tempfile::tempdir().unwrap());
        let joint = format!(r#"<joint name="j" {joint}<parent link="base"/><child link="arm"/></joint>"#);
        files.write(
            "r.urdf",
            &format!(r#"<robot><link name="base">{base}</link>{joint}<link name="arm">{arm}</link></robot>"#),
        );
        files
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    /// Adds links and joints to the robot.
    fn extend(&self, tags: &str) {
        let urdf = std::fs::read_to_string(self.0.path().join("r.urdf")).unwrap();
        self.write("r.urdf", &edited(&urdf, "</robot>", &format!("{tags}</robot>")));
    }

    fn robot(&self) -> Robot {
        Robot::from_urdf(self.0.path().join("r.urdf")).unwrap()
    }

    /// A scene that plans `j`, with more keys for the robot, and then perhaps more tables.
    fn scene(&self, more: &str) -> Result<Scene, InputError> {
        let robot = "urdf = 'r.urdf'\ngripper = { kind = 'contact', link = 'arm', approach = '+x' }\nstart = { j = 0 }";
        Scene::parse(&format!("goal = '(and)'\n[robot]\n{robot}\n{more}"), self.0.path())
    }
}

fn cuboid(size: [f64; 3], [x, y, z]: [f64; 3]) -> String {
    let size = size.map(|side| side.to_string()).join(" ");
    format!(r#"<collision><origin xyz="{x} {y} {z}"/><geometry><box size="{size}"/></geometry></collision>"#)
}

fn beam() -> String {
    cuboid([0.6, 0.05, 0.05], [0.27, 0.0, 0.0])
}

/// An OBJ file of boxes, each given by its size and its centre.
fn obj(boxes: &[([f64; 3], [f64; 3])]) -> String {
    let one = |(size, centre): &([f64; 3], [f64; 3])| {
        let corner = |bits: usize| [0, 1, 2].map(|axis| centre[axis] + size[axis] * ((bits >> axis & 1) as f64 - 0.5));
        let corners: String = (0..8).map(corner).map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
        corners + "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n"
    };
    boxes.iter().map(one).collect()
}

fn mesh(tag: &str, file: &str) -> String {
    format!(r#"<{tag}><geometry><mesh filename="{file}"/></geometry></{tag}>"#)
}

fn hits(robot: &PreparedRobot, bodies: &[Body], from: f64, to: f64) -> bool {
    robot.among(bodies).unwrap().contact_between(&[from], &[to]).unwrap().is_some()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, InputError>, causes: &[&str]) {
    let error = result.unwrap_err();
    assert!(causes.iter().all(|cause| error.message().contains(cause)), "{error}");
}

#[test]
fn an_arm_may_overlap_its_hub_but_not_a_post_on_the_same_link() {
    let (hub, post) = (([0.12, 0.12, 0.3], [0.0, 0.0, 0.15]), ([0.03, 0.03, 0.4], [0.2, 0.0, 0.2]));
    for base in [cuboid(hub.0, hub.1) + &cuboid(post.0, post.1), mesh("collision", "base.obj")] {
        for arm in [beam(), mesh("collision", "arm.obj")] {
            let files = Files::new(&base, TURNS, &arm);
            files.write("base.obj", &obj(&[hub, post]));
            files.write("arm.obj", &obj(&[([0.6, 0.05, 0.05], [0.27, 0.0, 0.0])]));
            let robot = files.robot().prepare().unwrap();
            assert!(hits(&robot, &[], -1.0, 1.0) && !hits(&robot, &[], 0.4, 3.0), "{base} {arm}");
        }
    }
}

#[test]
fn an_arm_does_not_pitch_through_the_plate_that_it_is_hinged_on() {
    let hinge = r#"type="revolute"><origin xyz="0 0 0.03"/><axis xyz="0 1 0"/><limit lower="-2" upper="1"/>"#;
    let robot = Files::new(&cuboid([1.0, 1.0, 0.06], [0.0, 0.0, -0.01]), hinge, &beam()).robot().prepare().unwrap();
    assert!(hits(&robot, &[], -1.0, 0.5) && !hits(&robot, &[], -2.0, -0.3));
}

#[test]
fn a_carriage_slides_along_its_rail_but_not_through_a_stop() {
    let slide = r#"type="prismatic"><axis xyz="1 0 0"/><limit lower="0" upper="1"/>"#;
    let rail = cuboid([1.2, 0.04, 0.04], [0.5, 0.0, -0.04]) + &cuboid([0.01, 0.1, 0.1], [0.7, 0.0, 0.0]);
    let robot = Files::new(&rail, slide, &cuboid([0.1; 3], [0.0; 3])).robot().prepare().unwrap();
    assert!(hits(&robot, &[], 0.0, 1.0) && !hits(&robot, &[], 0.0, 0.6));
}

#[test]
fn a_link_with_no_collision_is_checked_by_its_visual() {
    let files = Files::new(&cuboid([0.1, 0.1, 0.4], [0.0, 0.0, 0.2]), TURNS, &mesh("visual", "arm.obj"));
    assert_refused(files.scene(""), &["link `arm`", "`arm.obj` was not found", "ignore_visuals = [\"arm\"]"]);
    files.scene("ignore_visuals = ['arm']").unwrap();
    assert_refused(files.scene("ignore_visuals = ['arn']"), &["did you mean `arm`"]);

    // The SRDF knows nothing of the arm's shape, which overlaps the base at their joint.
    files.write("arm.obj", &obj(&[([0.6, 0.05, 0.05], [0.27, 0.0, 0.0])]));
    files.write("r.srdf", "<robot/>");
    let robot = files.robot().with_srdf(files.0.path().join("r.srdf")).unwrap();
    let post = [Body::cuboid("post", [0.02, 0.02, 1.0]).at([0.0, 0.4, 0.0])];
    assert!(hits(&robot.prepare().unwrap(), &post, 0.0, 2.0) && !hits(&robot.prepare().unwrap(), &post, -2.0, 1.0));
    assert!(!hits(&robot.ignore_visuals("arm").unwrap().prepare().unwrap(), &post, 0.0, 2.0));
}

#[test]
fn a_link_may_sink_into_a_drawn_cover_but_not_pass_through_a_drawn_post() {
    let with_visual = |size, position| {
        let files = Files::new(&cuboid([0.1, 0.1, 0.4], [0.0, 0.0, 0.2]), TURNS, &beam());
        let visual = cuboid(size, position).replace("collision", "visual");
        let joint = r#"<joint name="c" type="fixed"><parent link="base"/><child link="extra"/></joint>"#;
        files.extend(&format!(r#"<link name="extra">{visual}</link>{joint}"#));
        files.robot().prepare().unwrap()
    };
    assert!(!hits(&with_visual([0.1, 0.4, 0.1], [0.1, 0.0, 0.2]), &[], -1.0, 1.0));
    assert!(hits(&with_visual([0.03, 0.03, 0.4], [0.3, 0.0, 0.2]), &[], -1.0, 1.0));
}

#[test]
fn a_coarse_envelope_is_checked_against_the_robot_but_not_against_bodies() {
    let with_extra = |position| {
        let files = Files::new(&cuboid([0.02, 0.02, 1.0], [0.0, -0.5, 0.0]), TURNS, &beam());
        let joint = r#"<joint name="e" type="fixed"><parent link="arm"/><child link="extra"/></joint>"#;
        files.extend(&format!(r#"<link name="extra">{}</link>{joint}"#, cuboid([0.7, 0.2, 0.1], position)));
        let tags = r#"<disable_default_collisions link="extra"/><enable_collisions link1="base" link2="extra"/>"#;
        files.write("r.srdf", &format!("<robot>{tags}</robot>"));
        files.robot().with_srdf(files.0.path().join("r.srdf")).unwrap().prepare().unwrap()
    };
    let post = [Body::cuboid("post", [0.02, 0.02, 1.0]).at([0.4, 0.08, 0.0])];
    let (envelope, bracket) = (with_extra([0.27, 0.0, 0.0]), with_extra([0.27, 0.0, 0.1]));
    assert!(!hits(&envelope, &post, -1.0, 0.0) && hits(&envelope, &post, 0.0, 0.3) && hits(&envelope, &[], 0.0, -1.4));
    assert!(hits(&bracket, &post, -1.0, 0.0));
}

#[test]
fn a_copy_with_no_visual_meshes_may_lack_a_cover_of_its_trunk_but_not_of_its_arm() {
    let with_cover = |base_visual: &str, parent: &str| {
        let files = Files::new(&(cuboid([0.1; 3], [0.0; 3]) + base_visual), TURNS, &beam());
        let joint = format!(r#"<joint name="c" type="fixed"><parent link="{parent}"/><child link="cover"/></joint>"#);
        files.extend(&format!(r#"<link name="cover">{}</link>{joint}"#, mesh("visual", "cover.dae")));
        files.scene("")
    };
    with_cover(&mesh("visual", "base.dae"), "base").unwrap();
    assert_refused(with_cover(&mesh("visual", "base.dae"), "arm"), &["link `cover`"]);
    assert_refused(with_cover("", "base"), &["link `cover`"]);
}

#[test]
fn a_tool_point_that_stands_off_is_joined_to_its_link() {
    let files = Files::new("", TURNS, &beam());
    files.extend(r#"<link name="tcp"/><joint name="t" type="fixed"><parent link="arm"/><child link="tcp"/><origin xyz="0.8 0 0"/></joint>"#);
    let sheet = |distance: f64| [Body::cuboid("sheet", [0.5, 0.001, 0.5]).at([0.0, distance, 0.2])];
    for gripper in [
        Gripper::contact("tcp", Axis::X),
        Gripper::contact("arm", Axis::X).offset([0.8, 0.0, 0.0], [0.0; 3]),
        Gripper::contact("tcp", Axis::X).offset([0.0, 0.0, 0.1], [0.0; 3]),
        Gripper::parallel("tcp", Axis::X, Axis::Y, 0.08),
    ] {
        let robot = files.robot().gripper(gripper.clone()).prepare().unwrap();
        let touches = |distance| hits(&robot, &sheet(distance), FRAC_PI_2, FRAC_PI_2);
        assert!(touches(0.6) && touches(0.79) && !touches(0.797), "{gripper:?}");
    }
}

#[test]
fn a_tool_with_a_stem_still_grasps() {
    let scene = text("tests/stored/scene-1.toml");
    for gripper in ["kind = 'contact'", "kind = 'parallel', closing = '+y', opening = 0.09"] {
        let keys = format!(
            "builtin = \"arm\"\ngripper = {{ {gripper}, link = 'tool', approach = '+z', position = [0, 0, 0.12] }}"
        );
        assert!(!solve(&crate::scene(&edited(&scene, "builtin = \"arm\"", &keys)), 0).steps.is_empty());
    }
}

#[test]
fn a_scene_narrows_joints_and_states_their_rates() {
    let files = Files::new("", TURNS, &beam());
    files.write("limits.yaml", "joint_limits:\n  j: {max_velocity: 0.7, max_acceleration: 3, max_position: 2}");
    let scene = files
        .scene("joint_limits = 'limits.yaml'\nlimits = { j = [-1, 2.5] }\nacceleration = { j = 2 }\njerk = { j = 40 }")
        .unwrap();
    let (robot, rates) = (scene.robot(), scene.robot().rate_limits()[0]);
    assert_eq!((robot.limits()[0], rates.velocity, rates.acceleration), ([-1.0, 2.0], 0.7, 2.0));
    assert_eq!(robot.jerk_limits(), [Some(40.0)]);
    for (keys, cause) in [
        ("limits = { j = [1, 2] }", "outside its limits of 1 to 2"),
        ("limits = { j = [1, -1] }", "[least, greatest]"),
        ("limits = { j = [4, 5] }", "its limits are -3 to 3"),
        ("limits = { k = [0, 1] }", "no joint `k`"),
        ("jerk = { j = 0 }", "positive number"),
    ] {
        assert_refused(files.scene(keys), &[cause]);
    }
}

#[test]
fn a_joint_that_is_left_out_rests_within_its_limits_and_a_free_one_must_be_locked() {
    let with_joint = |kind: &str| {
        let files = Files::new("", TURNS, &beam());
        let tags = r#"<parent link="arm"/><child link="end"/><limit lower="0.3" upper="0.5"/>"#;
        files.extend(&format!(r#"<link name="end"/><joint name="k" type="{kind}">{tags}</joint>"#));
        files
    };
    let scene = with_joint("prismatic").scene("").unwrap();
    assert!((scene.robot().link_pose("end", &[0.0]).unwrap().translation.x - 0.3).abs() < 1e-12);
    for kind in ["floating", "planar"] {
        assert_refused(with_joint(kind).scene(""), &[kind, "`k`", "locked"]);
        assert_refused(with_joint(kind).scene("locked = { k = 1 }"), &[kind]);
        with_joint(kind).scene("locked = { k = 0 }").unwrap();
    }
}

#[test]
fn a_mesh_in_millimetres_is_refused_and_a_site_in_metres_is_not() {
    let files = Files::new("", TURNS, &beam());
    let with_mesh = |table: &str, scale: &str, boxes: &[_]| {
        files.write("it.obj", &obj(boxes));
        files.scene(&format!("[[{table}]]\nname = 'it'\nmesh = {{ file = 'it.obj'{scale} }}"))
    };
    let (block, tabletop) = (([40.0; 3], [600.0, 0.0, 20.0]), ([2400.0, 800.0, 12.0], [1300.0, 0.0, -6.0]));
    let (floor, wall) = (([500.0, 500.0, 0.1], [0.0, 0.0, -0.05]), ([0.2, 30.0, 4.0], [12.0, 0.0, 2.0]));
    for (table, boxes) in [("fixed", block), ("fixed", tabletop), ("movable", wall)] {
        assert_refused(with_mesh(table, "", &[boxes]), &["in `it`", "`scale = 0.001`", "`scale = 1`"]);
    }
    with_mesh("fixed", ", scale = 1", &[block]).unwrap();
    with_mesh("fixed", "", &[floor]).unwrap();
    with_mesh("fixed", "", &[([40.0, 30.0, 0.1], floor.1), wall]).unwrap();

    let files = Files::new("", TURNS, &mesh("collision", "arm.obj"));
    files.write("arm.obj", &obj(&[([600.0, 50.0, 50.0], [270.0, 0.0, 0.0])]));
    assert_refused(files.scene(""), &["`arm.obj`", "0.001 0.001 0.001", "1 1 1"]);
}

#[test]
fn a_posture_past_a_soft_limit_is_unreachable() {
    let files = Files::new("", &format!(r#"{TURNS}<safety_controller soft_upper_limit="1"/>"#), &beam());
    let scene = |value: f64| {
        let robot = files.robot().gripper(Gripper::contact("arm", Axis::X)).start("j", 0.0);
        Scene::builder(robot).posture("far", [("j", value)]).goal("(robot-at far)").build()
    };
    let failure = tampr::Planner::new().plan(&scene(2.0).unwrap()).unwrap_err().to_string();
    assert!(failure.contains("`j` is 2, outside its limits of -3 to 1"), "{failure}");
    assert_refused(scene(3.5), &["outside its limits"]);
    assert_eq!(files.robot().ignore_soft_limits().prepare().unwrap().limits(), [[-3.0, 3.0]]);
}

#[test]
fn the_stages_of_a_telescope_may_be_drawn_into_each_other() {
    let slide = r#"type="prismatic"><axis xyz="1 0 0"/><limit lower="0" upper="0.18"/>"#;
    let stage = |width: f64| cuboid([0.2, width, width], [0.1, 0.0, 0.0]);
    let files = Files::new(&stage(0.06), slide, &stage(0.05));
    let tip = format!(r#"<link name="tip">{}</link>"#, stage(0.04));
    files.extend(&format!(r#"{tip}<joint name="k" {slide}<parent link="arm"/><child link="tip"/></joint>"#));
    let robot = files.robot().start("j", 0.0).start("k", 0.0).prepare().unwrap();
    assert!(robot.among(&[]).unwrap().contact(&robot.start()).unwrap().is_none());
}
