//! URDFs as people write them, and as they get them wrong.

use std::path::Path;

use tampr_robot::{Model, Shape};

const ROBOT: &str = r#"<?xml version="1.0"?>
<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">
<joint name="c" type="continuous"><parent link="two"/><child link="three"/><mimic joint="b" multiplier="2" offset="1"/></joint>
<link name="one"><visual><geometry><mesh filename="absent.dae"/></geometry></visual></link>
<link name="two"><collision><geometry><box size=" 1  2e0	3 "/></geometry><origin xyz="0 0 1"/></collision></link>
<link name="three"/><link name="zero"/><gazebo><anything/></gazebo>
<joint name="a" type="revolute"><parent link="zero"/><child link="one"/><axis xyz="0 0 2"/><limit upper="1"/></joint>
<joint name="b" type="prismatic"><parent link="one"/><child link="two"/><limit/><mimic joint="a" multiplier="3" offset="5"/></joint>
</robot>"#;

#[test]
fn reads_what_ros_accepts() {
    let model = Model::parse_urdf(ROBOT, Path::new("")).unwrap();
    assert_eq!(model.links().iter().map(|link| &link.name[..]).collect::<Vec<_>>(), ["zero", "one", "two", "three"]);
    let (part, [a, _, c]) = (&model.links()[2].parts[0], model.joints()) else { panic!() };
    assert!(matches!(part.shape, Shape::Box([1.0, 2.0, 3.0])) && part.pose.translation.z == 1.0);
    assert_eq!((a.axis.z, a.limits), (1.0, [0.0, 1.0]));
    assert_eq!(c.mimic.map(|mimic| (mimic.joint, mimic.multiplier, mimic.offset)), Some((0, 6.0, 11.0)));
}

#[test]
fn errors_give_the_line_and_the_cause() {
    for (from, to, line, cause) in [
        (" 1  2e0", "1 nan", 5, "3 finite numbers"),
        (" 1  2e0", "1 -2", 5, "must not be negative"),
        ("<box", "<cone", 5, "`<cone>` is not a box"),
        ("0 0 2", "0 0 0", 7, "axis must not be zero"),
        ("upper=\"1\"", "upper=\"-1\"", 7, "`lower` is above `upper`"),
        ("<limit/>", "", 8, "has no `<limit>`"),
        ("<link name=\"three\"/>", "<link name=\"two\"/>", 6, "two links are named `two`"),
        ("<parent link=\"zero\"/>", "<parent link=\"nought\"/>", 7, "no link named `nought`"),
        ("<parent link=\"zero\"/>", "<parent link=\"three\"/>", 4, "no chain of joints"),
        ("<child link=\"three\"/>", "<child link=\"one\"/>", 7, "two parents"),
        ("mimic joint=\"a\"", "mimic joint=\"c\"", 8, "cycle"),
        ("<anything/>", "<xacro:include/>", 6, "only be read from a file"),
        ("</gazebo>", "", 9, "not valid XML"),
    ] {
        let error = Model::parse_urdf(&ROBOT.replace(from, to), Path::new("")).unwrap_err();
        assert!(error.line() == Some(line) && error.message().contains(cause), "{error}");
    }
}

#[test]
fn refuses_damaged_meshes() {
    let folder = tempfile::tempdir().unwrap();
    let urdf =
        r#"<robot><link name="l"><collision><geometry><mesh filename="NAME"/></geometry></collision></link></robot>"#;
    let boastful = [&[0; 80][..], &u32::MAX.to_le_bytes(), &[0; 50]].concat();
    for (name, bytes) in [
        ("empty.stl", &b""[..]),
        ("boastful.stl", &boastful[..100]),
        ("stray.obj", b"v 0 0 0\nf 1 2 3\n"),
        ("nan.obj", b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        let error = Model::parse_urdf(&urdf.replace("NAME", name), folder.path()).unwrap_err();
        assert!(error.message().contains(&format!("`{name}` is unusable")), "{error}");
    }
}

#[test]
fn a_binary_stl_may_say_that_it_is_text() {
    let corners = [0.0f32, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 3.0, 0.0].map(f32::to_le_bytes);
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("solid.stl");
    std::fs::write(
        &file,
        [format!("{:80}", "solid foot").as_bytes(), &[1, 0, 0, 0], corners.as_flattened(), &[0; 2]].concat(),
    )
    .unwrap();
    assert_eq!(tampr_robot::Mesh::load(&file, [1.0; 3].into()).unwrap().vertices()[2].y, 3.0);
}
