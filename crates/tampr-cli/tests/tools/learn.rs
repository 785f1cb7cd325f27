use crate::Folder;

#[test]
fn a_library_is_learned_measured_and_used() {
    let folder = Folder::new();
    folder.run("generate shelf --size 6 --count 10 --output cell", 0);
    let report = folder.run("learn library cell --budget 8 --time-limit 60 --output cell.json", 0);
    assert!(
        report.contains("8 grasps and 8 placements, from 8 solved") && report.contains("with it: 6 of 6"),
        "{report}"
    );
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
