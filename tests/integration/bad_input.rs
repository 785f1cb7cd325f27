use tampr::{Plan, Scene};

use crate::{edited, repository, scene, solve, text};

/// Breaks the shelf scene. The error must point at the line with `culprit` and give `cause`.
#[track_caller]
fn refuses(from: &str, to: &str, culprit: &str, cause: &str) {
    let broken = edited(&text("scenes/shelf.toml"), from, to);
    let error = Scene::parse(&broken, repository("tests/scenes")).unwrap_err();
    assert!(error.message().contains(cause), "{error}");
    assert!(broken.lines().nth(error.line().unwrap() - 1).unwrap().contains(culprit), "{error}");
}

const ROBOT: &str = "builtin = \"arm\"";

#[test]
fn suggests_the_name_that_was_meant() {
    refuses("position = [0.78", "positon = [0.78", "positon", "did you mean `position`?");
    refuses("[[region]]", "[[regions]]", "regions", "did you mean `region`?");
    refuses("radius = 0.028", "raduis = 0.028", "raduis", "did you mean `radius`?");
    refuses("(in red tray)", "(in red try)", "goal", "did you mean `tray`?");
    refuses("(in red tray)", "(in Red tray)", "goal", "did you mean `red`?");
    refuses("(in red tray)", "(holdin red)", "goal", "did you mean `holding`?");
    refuses(ROBOT, "builtin = \"amr\"", "amr", "did you mean `arm`?");
    refuses(ROBOT, "builtin = \"arm\"\nstart = { joint_1 = 0 }", "joint_1", "did you mean `joint1`?");
    refuses(
        ROBOT,
        "builtin = \"arm\"\ngripper = { kind = \"contact\", link = \"tol\", approach = \"+z\" }",
        "tol",
        "`tool`?",
    );
}

#[test]
fn refuses_bad_numbers() {
    refuses("[0.78, 0.0, 0.37]", "[0.78, nan, 0.37]", "nan", "in `red`, `position` must be finite");
    refuses("[0.78, 0.0, 0.37]", "[0.78, 1e300, 0.37]", "1e300", "beyond the limit");
    refuses("[0.78, 0.0, 0.37]", "[0.78, 0.0, 0.37, 1.0]", "0.78", "expected 3 numbers, but found 4");
    refuses("box = [2.0, 2.0, 0.04]", "box = [1e7, 2.0, 0.04]", "[[fixed]]", "the limit is 2000 m");
    refuses("radius = 0.028", "radius = -0.028", "-0.028", "positive sizes");
    refuses("box = [2.0, 2.0, 0.04]", "box = [2.0, 0, 0.04]", "box", "positive sizes");
    refuses(
        "box = [2.0, 2.0, 0.04]",
        "parts = [\n{ box = [1, 1, 0.01] },\n{ sphere = { radius = inf } },\n]",
        "inf",
        "finite",
    );
    refuses("size = [0.16, 0.16]", "size = [0.16, 0.16]\nrpy = [0.1, 0, 0]", "rpy", "horizontal");
    refuses(ROBOT, "builtin = \"arm\"\nstart = { joint2 = 3 }", "joint2", "outside its limits");
}

#[test]
fn refuses_contradictions() {
    refuses("format = 1", "format = 2\nnovelty = 1", "format", "format 2");
    refuses("name = \"corn\"", "name = 'beans'", "'beans'", "`beans` is used twice");
    refuses("name = \"corn\"", "name = 'bench'", "'bench'", "`bench` is used twice");
    refuses("name = \"corn\"", "name = \"corn\"\nbox = [1, 1, 1]", "[[movable]]", "exactly one of");
    refuses("(in red tray)", "(in bench tray)", "goal", "`bench` is a fixed body");
    refuses("(in red tray)", "(in red)", "goal", "takes 2 arguments");
    refuses("(in red tray)", "(and (in red tray)", "goal", "never closed");
    refuses("(in red tray)", "(robot-in tray)", "goal", "mobile");
    refuses("\"(in red tray)\"", "\"\"\"(and\n(in red tray)\n(in rd shelf))\"\"\"", "(in rd", "did you mean `red`?");
    refuses("(in red tray)", &"(not ".repeat(100_000), "goal", "deeper than the limit");
    refuses(ROBOT, "builtin = \"arm\"\nsrdf = \"absent.srdf\"", "srdf", "there is no file");
    refuses(ROBOT, "builtin = \"arm\"\nstart = { right_finger_joint = 0 }", "start", "mimics `left_finger_joint`");
}

#[test]
fn names_both_sides_of_a_collision_at_the_start() {
    refuses("[0.78, 0.0, 0.37]", "[0.7, 0.0, 0.37]", "[0.7, 0.0", "`corn` and `red` collide at the start");
    refuses("[0.78, 0.0, 0.37]", "[0.78, 0.0, 0.358]", "0.358", "`red` would have to move 12.0 mm along +z");
    refuses("[0.78, 0.0, 0.37]", "[0.0, 0.0, 0.1]", "[0.0, 0.0, 0.1]", "link `pedestal` and `red` collide");
    refuses(ROBOT, "builtin = \"arm\"\nstart = { joint2 = 1.0, joint4 = 2.44 }", "start", "and the robot's link");
}

#[test]
fn points_into_the_urdf_for_a_missing_mesh() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["gantry.toml", "gantry.urdf"] {
        std::fs::copy(repository("tests/scenes").join(name), folder.path().join(name)).unwrap();
    }
    let error = Scene::load(folder.path().join("gantry.toml")).unwrap_err();
    assert_eq!((error.file(), error.line()), (Some(&*folder.path().join("gantry.urdf")), Some(9)));
    assert_eq!(error.message(), "the mesh `package://scenes/bridge.obj` was not found");
}

#[test]
fn reads_files_as_windows_saves_them() {
    let original = text("scenes/table.toml");
    let windows = format!("\u{feff}{}", original.replace('\n', "\r\n").replace("(and", "(AND"));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("scene.toml");
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()] {
        std::fs::write(&file, bytes).unwrap();
        assert_eq!(solve(&Scene::load(&file).unwrap(), 0).steps, solve(&scene(&original), 0).steps);
    }
}

#[test]
fn locates_faults_in_a_plan_file() {
    let error = Plan::from_json("{\"status\": \"solved\",\n\"steps\": [{\"path\": [[\"x\"]]}]}").unwrap_err();
    assert!(error.line() == Some(2) && error.message().contains("expected f64"), "{error}");
    assert!(Plan::from_json(r#"{"format": 2, "status": "solved"}"#).unwrap_err().message().contains("format 2"));
}
