use crate::Folder;

#[test]
fn writes_a_scene_with_its_robot() {
    let folder = Folder::new();
    folder.run("generate shelf --size 3 --seed 5 --write-robot --output scene.toml", 0);
    assert!(folder.read("arm.srdf").contains("disable_collisions"));
    assert!(folder.run("plan scene.toml --time-limit 120", 0).contains("(place shelf1-target tray)"));

    folder.write("arm.urdf", "mine");
    assert!(folder.run("generate shelf --write-robot --output other.toml", 2).contains("another robot's file"));
    assert_eq!(folder.read("arm.urdf"), "mine");
}

#[test]
fn a_batch_holds_the_same_scenes_as_single_commands() {
    let folder = Folder::new();
    assert_eq!(folder.run("generate suite --seed 4 --count 2 --output all", 0), "150 scenes in all\n");
    assert_eq!(folder.read("all/namo/size8-seed5.toml"), folder.run("generate namo --size 8 --seed 5", 0));
}

#[test]
fn refuses_what_it_cannot_make() {
    let folder = Folder::new();
    folder.write("empty.toml", "goal = '(and)'");
    folder.write("broken.toml", "[robot]\nbuiltin = arm");
    for (arguments, cause) in [
        ("shelf --size 99999999999", "1 to 40 items"),
        ("stacking --size 0", "2 to 24 blocks"),
        ("shelve", "shelf"),
        ("suite", "--output"),
        ("namo --count 2", "--output"),
        ("namo --turn nan", "radians"),
        ("namo --robot empty.toml", "empty.toml: there is no `[robot]` table"),
        ("namo --robot broken.toml", "broken.toml:2:11"),
    ] {
        let message = folder.run(&format!("generate {arguments}"), 2);
        assert!(message.contains(cause), "{message}");
    }
}
