//! Furniture from small URDFs, through scene files and the builder.

use std::f64::consts::{FRAC_PI_2, PI};
use std::fs;

use tampr_robot::InputError;
use tampr_robot::math::{Vector, pose};
use tampr_scene::geometry::{BodyJoint, RigidBody, is_near};
use tampr_scene::{Atom, Formula, Furniture, Robot, Scene};
use tempfile::TempDir;

const TETRAHEDRON: &str = "v 0 0 0\nv 0.02 0 0\nv 0 0.02 0\nv 0 0 0.02\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n";

/// A case under a dummy root. Its door has a handle and a knob on two joints, and hides a drawer.
const CABINET: &str = r#"<robot name="cabinet">
<link name="base"/> <link name="anchor"/> <link name="helper"/>
<link name="case"><collision><origin xyz="0.2 0 0"/><geometry><box size="0.02 0.4 0.4"/></geometry></collision></link>
<link name="door"><collision><origin xyz="0 -0.2 0"/><geometry><box size="0.02 0.4 0.4"/></geometry></collision></link>
<link name="handle"><collision><geometry><mesh filename="handle.obj"/></geometry></collision></link>
<link name="knob"><visual><geometry><sphere radius="0.02"/></geometry></visual></link>
<link name="drawer"><collision><geometry><box size="0.3 0.3 0.02"/></geometry></collision></link>
<joint name="mount" type="fixed"><parent link="base"/><child link="case"/><origin xyz="0 0 0.2"/></joint>
<joint name="post" type="fixed"><parent link="case"/><child link="anchor"/><origin xyz="-0.2 0.2 0"/></joint>
<joint name="hinge" type="revolute"><parent link="anchor"/><child link="door"/><axis xyz="0 0 -1"/><limit lower="0" upper="2"/></joint>
<joint name="screw" type="fixed"><parent link="door"/><child link="handle"/><origin xyz="-0.03 -0.3 0"/></joint>
<joint name="press" type="prismatic"><parent link="door"/><child link="helper"/><origin xyz="-0.02 -0.2 0"/><limit lower="0" upper="0.01"/></joint>
<joint name="twist" type="continuous"><parent link="helper"/><child link="knob"/></joint>
<joint name="rail" type="prismatic"><parent link="case"/><child link="drawer"/><origin xyz="0.03 0 0"/><axis xyz="-1 0 0"/><limit lower="0" upper="0.3"/></joint>
</robot>"#;

fn folder(urdf: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("cabinet.urdf"), urdf).unwrap();
    fs::write(folder.path().join("handle.obj"), TETRAHEDRON).unwrap();
    folder
}

/// A scene whose `[[furniture]]` starts on line 4, and has `more` from line 8.
fn parse(folder: &TempDir, more: &str) -> Result<Scene, InputError> {
    let head = "goal = '(and)'\n[robot]\nbuiltin = 'arm'\n[[furniture]]\nname = 'cab'\nurdf = 'cabinet.urdf'";
    Scene::parse(&format!("{head}\nposition = [3, 0, 0]\n{more}"), folder.path())
}

fn load(urdf: &str, more: &str) -> Scene {
    parse(&folder(urdf), more).unwrap()
}

#[track_caller]
fn check_refusal(urdf: &str, more: &str, line: usize, cause: &str) {
    let error = parse(&folder(urdf), more).unwrap_err();
    assert!(error.message().contains(cause) && error.line() == Some(line), "{error}");
}

fn index(scene: &Scene, name: &str) -> usize {
    scene.bodies.iter().position(|body| body.name == name).unwrap()
}

fn body<'a>(scene: &'a Scene, name: &str) -> &'a RigidBody {
    &scene.bodies[index(scene, name)]
}

fn joint<'a>(scene: &'a Scene, name: &str) -> &'a BodyJoint {
    &scene.joints[scene.joint_of(index(scene, name)).unwrap()]
}

#[track_caller]
fn check_middle(scene: &Scene, name: &str, expected: [f64; 3]) {
    let middle = body(scene, name).middle(&body(scene, name).pose);
    assert!((middle - Vector::from(expected)).norm() < 1e-9, "{middle}");
}

#[test]
fn groups_links_into_bodies() {
    let scene = load(CABINET, "");
    let mut bodies: Vec<_> = scene.bodies.iter().map(|body| (body.name.as_str(), body.parts.len())).collect();
    bodies.sort_unstable();
    assert_eq!(bodies, [("cab", 1), ("cab/hinge", 2), ("cab/rail", 1), ("cab/twist", 1)]);
    assert_eq!(joint(&scene, "cab/twist").parent, scene.joint_of(index(&scene, "cab/hinge")));
    assert_eq!(joint(&scene, "cab/twist").range, [-PI, PI]);
    check_middle(&scene, "cab", [3.2, 0.0, 0.2]);
    check_middle(&scene, "cab/twist", [2.78, 0.0, 0.2]);
}

#[test]
fn scales_turns_and_opens() {
    let scene = load(CABINET, &format!("scale = 2\nrpy = [0, 0, {PI}]\nstart = {{ hinge = {FRAC_PI_2}, rail = 0.5 }}"));
    check_middle(&scene, "cab/rail", [3.44, 0.0, 0.4]);
    check_middle(&scene, "cab/twist", [3.8, -0.44, 0.4]);
    assert_eq!(joint(&scene, "cab/rail").range, [0.0, 0.6]);
    assert!((body(&scene, "cab/hinge").size().x - 0.08).abs() < 1e-9);
}

#[test]
fn keeps_a_pitch_of_a_quarter_turn_exact() {
    for pitch in [FRAC_PI_2, -FRAC_PI_2, FRAC_PI_2 - 1e-8] {
        let scene = load(CABINET, &format!("rpy = [0.3, {pitch}, 1.1]"));
        let expected = pose([3.0, 0.0, 0.0], [0.3, pitch, 1.1]) * pose([-0.2, 0.2, 0.2], [0.0; 3]);
        assert!(is_near(&body(&scene, "cab/hinge").pose, &expected, 1e-9, 1e-5));
    }
}

#[test]
fn locks_narrows_and_measures_from_closed() {
    let more =
        "locked = { hinge = 1.6, press = 0, twist = 0 }\nclosed = { rail = 0.125 }\nlimits = { rail = [-1, 0.25] }";
    let scene = load(CABINET, more);
    assert_eq!((scene.joints.len(), body(&scene, "cab").parts.len()), (1, 4));
    assert_eq!((joint(&scene, "cab/rail").range, joint(&scene, "cab/rail").start), ([-0.125, 0.125], 0.0));
    check_middle(&scene, "cab/rail", [2.905, 0.0, 0.2]);
}

#[test]
fn exempts_the_case_and_neighbours_only() {
    let exempts = |scene: &Scene, other| joint(scene, "cab/rail").exempt.contains(&index(scene, other));
    let scene = load(CABINET, "");
    assert!(exempts(&scene, "cab") && !exempts(&scene, "cab/hinge"));
    assert!(exempts(&load(&CABINET.replace("0.03 0 0", "-0.038 0 0"), ""), "cab/hinge"));
    check_refusal(CABINET, "start = { rail = 0.2 }", 7, "collide at the start");
    load(CABINET, "start = { rail = 0.2 }\nmay_touch = ['cab/rail']");
}

#[test]
fn regions_and_bodies_use_its_frames() {
    let region = |frame| format!("[[region]]\nname = 'in {frame}'\nframe = '{frame}'\nsize = [0.1, 0.1]\n");
    let hook = "[[jointed]]\nname = 'hook'\nparent = 'cab/hinge'\nsphere = { radius = 0.01 }\nposition = [0, 0, 0.5]\n\
                joint = { kind = 'hinge', axis = [1, 0, 0], range = [0, 1] }";
    let scene = load(CABINET, &format!("{}{}{hook}", region("cab"), region("cab/rail")));
    assert_eq!((scene.regions[0].frame, scene.regions[0].local.translation.x), (None, 3.0));
    assert_eq!(scene.regions[1].frame, Some(index(&scene, "cab/rail")));
    check_middle(&scene, "hook", [2.8, 0.2, 0.7]);
    check_refusal(CABINET, &hook.replace("[0, 1]", "[1, 0]"), 13, "the joint's `range`");

    let y_up = CABINET.replace(r#"xyz="0 0 0.2""#, &format!(r#"rpy="{FRAC_PI_2} 0 0""#));
    check_refusal(&y_up, &region("cab/rail"), 8, "write `rpy = [-1.570796, 0.0, 0.0]`");
    load(&y_up, &(region("cab/rail") + "rpy = [-1.570796, 0.0, 0.0]"));
}

#[test]
fn mimic_joints_follow_only_locked_ones() {
    let urdf = CABINET
        .replace(r#"<child link="drawer"/>"#, r#"<child link="drawer"/><mimic joint="hinge" multiplier="0.1"/>"#);
    check_refusal(&urdf, "", 6, "`rail` mimics `hinge`");
    let scene = load(&urdf, "locked = { hinge = 1.0 }");
    assert!((body(&scene, "cab").size().z - 0.4).abs() < 1e-9);
    assert!(body(&scene, "cab").parts.iter().any(|part| (part.pose.translation.x + 0.07).abs() < 1e-9));
}

#[test]
fn finds_packages_and_lists_its_files() {
    let urdf = CABINET.replace("handle.obj", "package://hardware/grip.obj");
    check_refusal(&urdf, "", 6, "cabinet.urdf:5:");
    let folder = folder(&urdf);
    fs::create_dir(folder.path().join("elsewhere")).unwrap();
    fs::write(folder.path().join("elsewhere/grip.obj"), TETRAHEDRON).unwrap();
    let scene = parse(&folder, "packages = { hardware = 'elsewhere' }").unwrap();
    assert_eq!(scene.sources, ["cabinet.urdf", "elsewhere/grip.obj"].map(|file| folder.path().join(file)));
}

#[test]
fn a_scale_says_that_large_meshes_are_meant() {
    let folder = folder(CABINET);
    fs::write(folder.path().join("handle.obj"), TETRAHEDRON.replace("0.02", "20")).unwrap();
    assert!(parse(&folder, "").unwrap_err().message().contains("millimetres"));
    parse(&folder, "scale = 0.001\nlocked = { rail = 0, twist = 0 }").unwrap();
}

#[test]
fn refusals_point_at_their_key() {
    for (more, cause) in [
        ("start = { hnge = 1 }", "did you mean `hinge`?"),
        ("start = { hinge = 90 }", "outside its range of 0 to 2"),
        ("closed = { hinge = nan }", "outside its range"),
        ("start = { hinge = 1 }\nlocked = { hinge = 1 }", "in both `start` and `locked`"),
        ("limits = { hinge = [3, 4] }", "none of its range"),
        ("scale = -1", "`scale` must have positive"),
        ("packages = { a = 'absent' }", "there is no folder"),
        ("ignore_visuals = ['nob']", "did you mean `knob`?"),
        ("may_touch = ['floor']", "no fixed or jointed body `floor`"),
        ("grasps = { hinge = [] }", "must not be empty"),
    ] {
        check_refusal(CABINET, more, 8, cause);
    }
    check_refusal("<robot><link name='a'/></robot>", "", 6, "no link of the URDF has");
    check_refusal(CABINET, "[[furniture]]\nname = 'cab'\nurdf = 'cabinet.urdf'", 9, "`cab` is used twice");
    let faceless = CABINET.replace(r#"<sphere radius="0.02"/>"#, r#"<mesh filename="absent.stl"/>"#);
    check_refusal(&faceless, "", 6, "`ignore_visuals = [\"knob\"]`");
}

#[test]
fn goals_name_its_bodies_in_code() {
    let folder = folder(CABINET);
    let cabinet = Furniture::new("cab", folder.path().join("cabinet.urdf")).at([3.0, 0.0, 0.0]).tag("leaf");
    let goal = "(and (open cab/rail) (forall (?b - leaf) (closed ?b)))";
    let scene = Scene::builder(Robot::arm()).furniture(cabinet).goal(goal).build().unwrap();
    let rail = scene.joint_of(index(&scene, "cab/rail")).unwrap();
    assert_eq!(scene.goal.conjuncts()[0], &Formula::Atom(Atom::Open { joint: rail }));
    assert_eq!((scene.goal.conjuncts().len(), scene.sources.len()), (4, 2));
}
