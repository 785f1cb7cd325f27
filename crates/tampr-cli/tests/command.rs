//! The command's exit statuses, streams and files.

use std::path::Path;
use std::process::Command;

const SHELF: &str = include_str!("../../../scenes/shelf.toml");

/// The exit status, standard output and standard error.
fn tampr(folder: &Path, arguments: &str) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_tampr")).current_dir(folder).args(arguments.split(' ')).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn folder_with(scene: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
    folder
}

#[test]
fn plans_and_checks() {
    let folder = folder_with(SHELF);
    let (status, out, err) = tampr(folder.path(), "plan scene.toml --output plan.json --seed 3 --time-limit 60");
    assert!(status == 0 && out.contains("(place red tray)") && out.ends_with(" ms\n") && err.is_empty(), "{out}{err}");
    assert_eq!(tampr(folder.path(), "check scene.toml plan.json"), (0, "valid\n".into(), String::new()));

    std::fs::write(folder.path().join("scene.toml"), SHELF.replace("(in red tray)", "(holding red)")).unwrap();
    let (status, out, _) = tampr(folder.path(), "check scene.toml plan.json");
    assert_eq!((status, &*out), (1, "invalid: the goal needs (holding red), which is false at the end\n"));
}

#[test]
fn writes_the_reason_when_there_is_no_plan() {
    let folder = folder_with(&SHELF.replace("size = [0.16, 0.16]", "size = [0.01, 0.01]"));
    let (status, out, err) = tampr(folder.path(), "plan scene.toml --output plan.json");
    let plan = tampr::Plan::load(folder.path().join("plan.json")).unwrap();
    assert_eq!((status, &*out, plan.status), (1, "", tampr::Status::Impossible));
    assert_eq!(err.trim(), plan.reason.unwrap());
}

#[test]
fn bad_input_exits_2_and_leaves_files_alone() {
    let folder = folder_with(&SHELF.replace("builtin", "biultin"));
    std::fs::write(folder.path().join("plan.json"), "old").unwrap();
    let (status, _, err) = tampr(folder.path(), "plan scene.toml --output plan.json");
    assert!(status == 2 && err.starts_with("error: scene.toml:7:1: there is no key `biultin`; did you mean"), "{err}");
    assert_eq!(std::fs::read_to_string(folder.path().join("plan.json")).unwrap(), "old");

    let folder = folder_with(SHELF);
    for arguments in [
        "plan absent.toml",
        "plan scene.toml --time-limit nan",
        "plan scene.toml --output absent/plan.json",
        "plan scene.toml --output ./scene.toml",
        "check scene.toml scene.toml",
    ] {
        assert_eq!(tampr(folder.path(), arguments).0, 2, "{arguments}");
    }
    assert_eq!(std::fs::read_to_string(folder.path().join("scene.toml")).unwrap(), SHELF);
}

const ARM: &str = include_str!("../../tampr-scene/robots/arm.urdf");

#[test]
fn a_robots_table_and_srdf_make_a_scene() {
    let folder = folder_with("");
    std::fs::write(folder.path().join("arm.urdf"), ARM).unwrap();
    let (status, out, _) = tampr(folder.path(), "robot arm.urdf --write-srdf arm.srdf");
    assert!(status == 0 && out.contains("joint7") && out.contains("srdf = \"arm.srdf\""), "{out}");
    let scene = format!("goal = \"(and)\"\n{}", &out[out.find("[robot]").unwrap()..]);
    assert_eq!(tampr::Scene::parse(&scene, folder.path()).unwrap().joints().len(), 7);
}

#[test]
fn times_motions_with_the_joints_in_any_order() {
    let folder = folder_with("");
    std::fs::write(folder.path().join("arm.urdf"), ARM).unwrap();
    let problems = r#"{"joints": ["joint2", "joint1"], "problems": [
        {"name": "swing", "start": [1.2, -1], "goals": [[1.2, 1]], "spheres": [{"radius": 0.1, "position": [0.6, 0, 0.5]}]}]}"#;
    std::fs::write(folder.path().join("problems.json"), problems).unwrap();
    let (status, out, err) = tampr(folder.path(), "bench motion problems.json --urdf arm.urdf --output paths.json");
    assert!(status == 0 && out.starts_with("1 of 1 solved"), "{out}{err}");
    let paths = std::fs::read_to_string(folder.path().join("paths.json")).unwrap();
    assert!(
        paths.contains("[[1.2,-1.0],") && paths.contains(",[1.2,1.0]]") && paths.matches("],[").count() > 1,
        "{paths}"
    );
}

#[test]
fn exports_a_plan() {
    let folder = folder_with(SHELF);
    assert_eq!(tampr(folder.path(), "plan scene.toml --output plan.json --time-limit 60").0, 0);
    assert!(tampr(folder.path(), "export plan.json").1.starts_with("time,step,action"));
    assert!(tampr(folder.path(), "export plan.json --format ros").1.contains("time_from_start"));
}

#[test]
fn a_long_export_starts_at_once_and_ends_when_its_reader_leaves() {
    use std::io::{BufRead, BufReader};

    let folder = folder_with("");
    let point = |time: u32| format!(r#"{{"time": {time}, "positions": [0], "velocities": [0]}}"#);
    let step = format!(r#"{{"action": "\tgo", "path": [[0], [0]], "trajectory": [{}, {}]}}"#, point(0), point(10));
    let plan = format!(r#"{{"status": "solved", "joints": ["\rj"], "steps": [{step}]}}"#);
    std::fs::write(folder.path().join("plan.json"), plan).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tampr"));
    command.current_dir(&folder).args(["export", "plan.json", "--period", "1e-6"]);
    let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let lines: Vec<_> = BufReader::new(child.stdout.take().unwrap()).lines().take(3).map(Result::unwrap).collect();
    assert_eq!(lines[0], "time,step,action,attach,release,width,\"'\rj\",\"'\rj_velocity\"");
    assert_eq!(lines[2], "0.000001000,1,'\tgo,,,,0,0");
    assert!(child.wait().unwrap().success());

    let (status, _, err) = tampr(folder.path(), "export plan.json --period 1e-9 --output rows.csv");
    assert!(status == 2 && err.contains("at most 20000000 rows") && !folder.path().join("rows.csv").exists(), "{err}");
}

#[test]
fn a_failure_keeps_each_solved_plan_beside_it() {
    let folder = folder_with(SHELF);
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    std::fs::write(folder.path().join("small.toml"), SHELF.replace("[0.16, 0.16]", "[0.01, 0.01]")).unwrap();
    std::fs::write(folder.path().join("plan.solved.json"), "my notes").unwrap();
    let mut solved = Vec::new();
    for (seed, name) in [(0, "plan.solved-2.json"), (1, "plan.solved-3.json")] {
        assert_eq!(tampr(folder.path(), &format!("plan scene.toml -o plan.json --time-limit 60 --seed {seed}")).0, 0);
        solved.push((name, read("plan.json")));
        let (status, _, err) = tampr(folder.path(), "plan small.toml -o plan.json");
        assert!(status == 1 && err.contains(&format!("is kept in {name}")), "{err}");
        assert!(read("plan.json").contains("impossible"));
        assert!(!tampr(folder.path(), "plan small.toml -o plan.json").2.contains("is kept"));
    }
    assert!(solved.iter().all(|(name, text)| read(name) == *text));
    assert_eq!((&*read("plan.solved.json"), folder.path().read_dir().unwrap().count()), ("my notes", 6));
}
