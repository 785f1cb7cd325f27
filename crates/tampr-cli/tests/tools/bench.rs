use tampr_bench::harness::BUILD;

use crate::Folder;

const SWEEP: &str = "bench scenes scenes --time-limit 120 --output runs.csv";

fn with_scenes() -> Folder {
    let folder = Folder::new();
    folder.run("generate namo --size 2 --count 2 --output scenes", 0);
    folder
}

#[test]
fn a_sweep_resumes_after_a_torn_row() {
    let folder = with_scenes();
    assert!(folder.run(&format!("{SWEEP} --seeds 1"), 0).contains("2/2"));
    let first = folder.read("runs.csv");
    folder.write("runs.csv", &format!("{first}default,namo/size2-seed0.toml,1,sol"));

    let output = folder.run(&format!("{SWEEP} --seeds 2 --markdown report.md"), 0);
    assert!(output.contains("4/4") && output.contains("keeping its 2 runs, and adding 2"), "{output}");
    assert!(folder.read("runs.csv").starts_with(&first));
    assert_eq!(folder.read("runs.csv").lines().count(), 5);
    assert_eq!(folder.read("runs.html").matches("<svg").count(), 3);
    assert!(folder.read("report.md").contains("report/time-against-bodies.svg"));
    assert!(folder.read("report/time-against-bodies.svg").contains("<circle"));
    assert!(folder.run(&format!("{SWEEP} --seeds 2"), 0).contains("adding 0"));

    folder.run("bench compare runs.csv runs.csv", 0);
    folder.write("worse.csv", &folder.read("runs.csv").replacen("solved", "invalid", 1));
    assert!(folder.run("bench compare runs.csv worse.csv", 1).contains("REGRESSION"));
}

#[test]
fn unlike_results_are_never_mixed() {
    let folder = with_scenes();
    folder.run(SWEEP, 0);
    let results = folder.read("runs.csv");
    assert!(folder.run("bench scenes scenes --output runs.csv", 2).contains("a time limit of 120 s"));
    assert!(folder.run(&SWEEP.replace("scenes scenes", "scenes scenes/namo"), 2).contains("under the name"));
    folder.run("generate namo --size 3 --output scenes/namo/size2-seed0.toml", 0);
    assert!(folder.run(SWEEP, 2).contains("another version of `namo/size2-seed0.toml`"));
    assert_eq!(folder.read("runs.csv"), results);

    folder.write("notes.txt", "not results");
    assert!(folder.run("bench scenes scenes --output notes.txt", 2).contains("not a file of results"));
    assert_eq!(folder.read("notes.txt"), "not results");
    assert!(folder.run("bench scenes absent", 2).contains("absent: cannot be read"));
    assert!(folder.run(&format!("{SWEEP} --seeds 99999999999"), 2).contains("no more than"));
}

#[test]
fn a_changed_robot_is_another_scene() {
    let folder = with_scenes();
    folder.run("generate shelf --size 2 --write-robot --output scenes/shelf.toml", 0);
    assert!(folder.run(&format!("{SWEEP} --planners stilman"), 0).contains("3 runs are left out as unsupported"));
    folder.write("scenes/arm.urdf", &folder.read("scenes/arm.urdf").replace("velocity=\"", "velocity=\"1"));
    assert!(folder.run(SWEEP, 2).contains("another version of `shelf.toml`"));
}

#[test]
fn an_experience_is_measured_beside_the_default() {
    let folder = with_scenes();
    folder.run("generate stocking --size 2 --count 2 --output lessons", 0);
    for (seed, status, words) in [(0, 0, "experienced"), (1, 2, "another experience")] {
        folder.run(&format!("learn guide lessons --steps 5 --seed {seed} --time-limit 60 --output guide.json"), 0);
        assert!(folder.run(&format!("{SWEEP} --experience guide.json"), status).contains(words));
    }
    assert_eq!(folder.read("runs.csv").matches("\nexperienced,").count(), 6);
    assert!(folder.run(&format!("{SWEEP} --planners experienced"), 2).contains("needs an experience"));
}

#[test]
fn bad_outputs_are_refused_before_any_run() {
    let folder = with_scenes();
    for (option, cause) in [
        ("--html no/page", "does not exist"),
        ("--html runs.csv", "two outputs"),
        ("--html scenes", "a folder"),
        ("--markdown page", "`.md`"),
    ] {
        assert!(folder.run(&format!("{SWEEP} {option}"), 2).contains(cause));
    }
    assert!(!folder.path("runs.csv").exists());
}

#[test]
fn a_bad_scene_runs_once_it_is_mended_and_its_name_stays_text() {
    let folder = with_scenes();
    folder.write("scenes/=1+1&amp.toml", "goal = 3");
    let output = folder.run(&format!("{SWEEP} --seeds 1"), 2);
    assert!(output.contains("2/2") && output.contains("=1+1&amp.toml:1"), "{output}");
    assert!(folder.read("runs.html").contains("=1+1&amp;amp.toml"));
    folder.run("generate namo --size 3 --output scenes/=1+1&amp.toml", 0);
    assert!(folder.run(&format!("{SWEEP} --seeds 1"), 0).contains("adding 1"));
    assert!(folder.read("runs.csv").contains(",'=1+1&amp.toml,0,solved,"));
}

#[test]
fn a_robots_own_mesh_is_part_of_the_scene() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("scenes")).unwrap();
    folder.run("generate shelf --size 2 --write-robot --output scenes/shelf.toml", 0);
    let link = r#"<link name="stud"><collision><geometry><mesh filename="stud.obj"/></geometry></collision></link>
        <joint name="stud" type="fixed"><parent link="pedestal"/><child link="stud"/><origin xyz="0 0 3"/></joint></robot>"#;
    folder.write("scenes/arm.urdf", &folder.read("scenes/arm.urdf").replace("</robot>", link));
    let mesh = "v 0 0 0\nv 0.01 0 0\nv 0 0.01 0\nv 0 0 0.01\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
    folder.write("scenes/stud.obj", mesh);
    let sweep = format!("{SWEEP} --seeds 1 --planners stilman");
    folder.run(&sweep, 0);
    std::fs::rename(folder.path("scenes"), folder.path("moved")).unwrap();
    let sweep = sweep.replace("scenes scenes", "scenes moved");
    assert!(folder.run(&sweep, 0).contains("adding 0"));
    folder.write("moved/stud.obj", &mesh.replace("0.01", "0.02"));
    assert!(folder.run(&sweep, 2).contains("another version of `shelf.toml`"));

    // Earlier releases gave such a scene another fingerprint, and recorded no build.
    let old = without_builds(&folder.read("runs.csv"));
    folder.write("old.csv", &format!("{},h0123\n", old.rsplit_once(',').unwrap().0));
    assert!(folder.run("bench compare old.csv runs.csv", 0).contains("cannot be shown to be unchanged"));
}

fn without_builds(results: &str) -> String {
    results.replace(",build", "").replace(&format!(",{BUILD}"), "")
}

#[test]
fn results_of_another_build_are_read_but_never_added_to() {
    let folder = with_scenes();
    folder.run(&format!("{SWEEP} --seeds 1"), 0);
    let results = folder.read("runs.csv");
    for (other, status) in [(results.replace(BUILD, "v0-other"), 2), (without_builds(&results), 0)] {
        folder.write("runs.csv", &other);
        assert!(folder.run(&format!("{SWEEP} --seeds 2"), 2).contains("another build of the planner"));
        folder.run(&format!("{SWEEP} --seeds 1"), status);
        assert!(folder.run("bench report runs.csv", 0).contains("2/2"));
        assert_eq!(folder.read("runs.csv"), other);
    }
    folder.write("runs.csv", &results.replacen(BUILD, "v0-other", 1));
    assert!(folder.run("bench report runs.csv", 0).contains("mix different builds"));
}

#[test]
fn a_sweep_adds_to_a_spreadsheets_copy_in_its_layout() {
    let folder = with_scenes();
    folder.run(&format!("{SWEEP} --seeds 1"), 0);
    let localised = |cell: &str| if cell.parse::<f64>().is_ok() { cell.replace('.', ",") } else { cell.to_owned() };
    let line = |line: &str| format!("\r\n;{}", Vec::from_iter(line.split(',').map(localised)).join(";"));
    let saved = format!("sep=;{}", String::from_iter(folder.read("runs.csv").lines().map(line)));
    folder.write("runs.csv", &saved.replacen("default", "DEFAULT", 1));
    assert!(folder.run(&format!("{SWEEP} --seeds 2"), 0).contains("keeping its 2 runs, and adding 2"));
    assert!(folder.run("bench report runs.csv", 0).contains("4/4"));
}

#[test]
fn an_output_that_was_not_named_replaces_no_unrelated_file() {
    let folder = with_scenes();
    let refuses = |file: &str, command: &str| {
        folder.write(file, "my notes");
        assert!(folder.run(command, 2).contains("unrelated file"), "{command}");
        assert_eq!(folder.read(file), "my notes");
    };
    refuses("runs.html", SWEEP);
    assert!(!folder.path("runs.csv").exists());
    let named = format!("{SWEEP} --html page.html --markdown report.md");
    folder.run(&named, 0);
    folder.run(&named, 0);
    refuses("runs.html", "bench report runs.csv");
    refuses("report/time-against-bodies.svg", &named);

    folder.run("generate namo --size 2 --count 2 --output scenes", 0);
    refuses("scenes/namo/size2-seed1.toml", "generate namo --size 2 --count 2 --output scenes");
}

#[test]
fn a_run_stops_when_its_sweep_is_gone() {
    use std::process::{Command, Stdio};

    // This planner would go on improving its plan for half of the time limit.
    let folder = with_scenes();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tampr"));
    command
        .args(["bench", "trial", "--supervised", "voot", "0", "120"])
        .arg(folder.path("scenes/namo/size2-seed0.toml"));
    let output = command.stdin(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]));
}
