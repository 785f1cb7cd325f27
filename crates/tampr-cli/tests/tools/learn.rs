use crate::Folder;

#[test]
fn a_library_is_learned_measured_and_used() {
    let folder = Folder::new();
    folder.run("generate shelf --size 6 --count 4 --seed 1 --output cell", 0);
    let report = folder.run("learn library cell --budget 4 --improve 0 --time-limit 60 --output cell.json", 0);
    assert!(report.contains("4 grasps and 4 placements, from 4 solved"), "{report}");
    let more =
        folder.run("learn library cell/shelf/size6-seed1.toml --improve 0 --experience cell.json -o cell.json", 0);
    let grasps = more.split(" grasps").next().and_then(|it| it.rsplit(' ').next()?.parse::<usize>().ok());
    assert!(grasps > Some(4), "{more}");
    folder.run("plan cell/shelf/size6-seed4.toml --experience cell.json --time-limit 60 --output plan.json", 0);
    folder.run("check cell/shelf/size6-seed4.toml plan.json", 0);
    assert!(
        folder.run("plan cell/shelf/size6-seed4.toml --experience cell.json -o cell.json", 2).contains("is an input")
    );

    folder.run("generate namo --size 8 --output namo.toml", 0);
    assert!(
        folder
            .run("plan namo.toml --experience cell.json", 2)
            .contains("cell.json: this experience belongs to another")
    );
    assert!(folder.run("learn library cell namo.toml --output both.json", 2).contains("namo.toml: its robot is not"));
    assert!(folder.run("plan namo.toml --experience plan.json", 2).contains("not an experience file"));
}

#[test]
fn a_team_practises_and_its_cycle_time_is_drawn() {
    let folder = Folder::new();
    folder.run("generate crew --size 2 --count 5 --output cell", 0);
    let report = folder.run("learn library cell --improve 0.01 --time-limit 60 --curve curve.svg -o cell.json", 0);
    assert!(report.contains("from 4 solved") && report.contains("with it: 3 of 3"), "{report}");
    assert!(report.contains("held out\n  library: "), "{report}");
    assert!(folder.read("curve.svg").contains("jobs done"));
    assert!(folder.run("learn library cell --improve=-1 -o cell.json", 2).contains("0 or more seconds"));
    assert!(folder.run("learn library cell --curve cell.json -o cell.json", 2).contains("two outputs"));
}

#[test]
fn a_guide_and_contexts_are_learned_and_used_together() {
    let folder = Folder::new();
    folder.run("generate rooms --size 2 --count 5 --output cell", 0);
    folder.run("generate shelf --size 6 --count 5 --output cell", 0);
    let report = folder.run("learn guide cell --steps 40 --time-limit 60 --curve curve.svg --output guide.json", 0);
    assert!(report.contains("from 8 solved scenes of 8") && report.contains("with it: 6 of 6"), "{report}");
    assert!(report.contains("tried on the 2 scenes that were held out\n  Q-function: "), "{report}");
    assert!(folder.read("curve.svg").contains("Q-function"));
    folder.run("learn contexts cell --steps 40 --time-limit 60 --output contexts.json", 0);
    let scene = "cell/shelf/size6-seed4.toml";
    folder.run(&format!("plan {scene} --experience guide.json --experience contexts.json -o plan.json"), 0);
    folder.run(&format!("check {scene} plan.json"), 0);

    folder.run(
        "learn library cell/shelf/size6-seed0.toml --experience guide.json --time-limit 60 --output guide.json",
        0,
    );
    assert!(folder.read("guide.json").contains("\"guide\":{") && folder.read("guide.json").contains("\"robot\":{"));
    let mixed = folder.run("learn guide cell/shelf cell/rooms --experience guide.json --output mixed.json", 2);
    assert!(mixed.contains("size2-seed0.toml: this experience belongs to another robot"), "{mixed}");
    assert!(folder.run("learn guide cell --output absent/guide.json", 2).contains("its folder does not exist"));
}

#[test]
fn a_q_function_takes_a_users_own_actions_in_a_problem_four_times_as_large() {
    let folder = Folder::new();
    folder.run("generate tending --size 2 --count 2 --output small", 0);
    folder.run("generate tending --size 8 --output large.toml", 0);
    folder.run("learn guide small --steps 400 --time-limit 60 --output guide.json", 0);
    let trace = folder.run("plan large.toml --experience guide.json --paths-only --time-limit 60 -v", 0);
    assert!(trace.contains("the advisor has a skeleton as short steps=40"), "{trace}");
}
