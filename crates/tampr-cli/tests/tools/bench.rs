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
fn a_bad_scene_is_a_row_and_its_name_stays_text() {
    let folder = with_scenes();
    folder.write("scenes/=1+1&amp.toml", "goal = 3");
    let output = folder.run(&format!("{SWEEP} --seeds 1"), 2);
    assert!(output.contains("2/2") && output.contains("error: =1+1&amp.toml: "), "{output}");
    assert!(folder.read("runs.csv").contains(",'=1+1&amp.toml,0,bad-scene,"));
    assert!(folder.read("runs.html").contains("=1+1&amp;amp.toml"));
    assert!(folder.run(&format!("{SWEEP} --seeds 1"), 2).contains("adding 0"));
}
