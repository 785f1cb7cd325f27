use crate::Folder;

#[test]
fn writes_a_page_with_a_plan_or_without() {
    let folder = Folder::new();
    folder.run("generate namo-swap --size 2 --output scene.toml", 0);
    folder.run("plan scene.toml --time-limit 120 --output plan.json --html planned.html", 0);
    folder.run("view scene.toml plan.json --output viewed.html", 0);
    assert!(folder.read("planned.html").contains(r#""verdict":"valid""#));
    assert_eq!(folder.read("planned.html"), folder.read("viewed.html"));

    folder.run("view scene.toml --output scene.html", 0);
    assert!(folder.read("scene.html").contains(r#""verdict":"scene""#));
    folder.run("plan scene.toml --time-limit 1e-9 --html failed.html", 1);
    assert!(folder.read("failed.html").contains(r#""verdict":"unsolved""#));

    assert!(folder.run("view scene.toml plan.json --output plan.json", 2).contains("this is an input"));
    folder.run("view scene.toml scene.toml --output other.html", 2);
    assert!(!folder.path("other.html").exists());
}
