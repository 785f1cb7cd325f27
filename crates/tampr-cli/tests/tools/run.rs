use crate::Folder;

const HIDDEN: &str = include_str!("../../../../scenes/hidden.toml");

#[test]
fn plays_an_episode_to_a_page_and_counts_many() {
    let folder = Folder::new();
    folder.write("scene.toml", HIDDEN);
    let listing = folder.run("run scene.toml --seed 1 --time-limit 120 --html page.html", 0);
    assert!(listing.contains("found can") && listing.contains("(place can tray)"), "{listing}");
    assert!(folder.read("page.html").contains(r#""verdict":"reached""#));

    assert!(folder.run("run scene.toml --step-limit 1 --html page.html", 1).contains("the limit of 1 steps"));
    assert!(folder.read("page.html").contains(r#""verdict":"failed""#));
    assert!(folder.run("run scene.toml --step-limit 1 --episodes 3 --seed 7", 1).contains("seed 9: the goal was not"));
    assert!(folder.run("run scene.toml --episodes 2 --time-limit 120", 0).contains("2 of 2 episodes"));
    assert!(folder.run("run scene.toml --html scene.toml", 2).contains("this is an input"));

    folder.write("scene.toml", &HIDDEN.replace("size = [0.12, 0.1]", "size = [0.02, 0.02]"));
    assert!(folder.run("run scene.toml", 2).contains("scene.toml"));
}
