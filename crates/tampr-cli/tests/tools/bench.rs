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
