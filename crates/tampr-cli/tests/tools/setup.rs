use crate::Folder;

#[test]
fn the_starter_scene_has_a_plan_and_replaces_nothing() {
    let folder = Folder::new();
    folder.run("init", 0);
    assert!(folder.run("plan scene.toml --time-limit 60", 0).starts_with("  1. (pick lid)"));
    folder.write("scene.toml", "mine");
    assert!(folder.run("init", 2).contains("exists already") && folder.read("scene.toml") == "mine");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Folder::new().run(&format!("completions {shell}"), 0).contains("time-limit"), "{shell}");
    }
}
