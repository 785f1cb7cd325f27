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

#[test]
fn no_output_replaces_a_file_that_a_scene_names() {
    let folder = Folder::new();
    folder.run("generate shelf --size 2 --write-robot --output scene.toml", 0);
    let mesh = "v 0 0 0\nv 0.01 0 0\nv 0 0.01 0\nf 1 2 3\n";
    ["hub.obj", "speck.obj"].iter().for_each(|name| folder.write(name, mesh));
    let hub = r#"<collision><geometry><mesh filename="hub.obj"/></geometry></collision><collision>"#;
    folder.write("arm.urdf", &folder.read("arm.urdf").replacen("<collision>", hub, 1));
    let speck = "[[fixed]]\nname = 'speck'\nmesh = { file = 'speck.obj' }\nposition = [9, 9, 9]";
    folder.write("scene.toml", &format!("{}\n{speck}", folder.read("scene.toml")));

    let commands = ["plan scene.toml -o", "view scene.toml -o", "run scene.toml --html", "learn library scene.toml -o"];
    for file in ["scene.toml", "arm.urdf", "arm.srdf", "hub.obj", "speck.obj"] {
        for command in commands {
            assert!(folder.run(&format!("{command} {file}"), 2).contains("this is an input"));
        }
    }
    for file in ["scene.toml", "arm.urdf"] {
        assert!(folder.run(&format!("bench scenes . --html {file}"), 2).contains("this is an input"));
    }
    assert!(folder.run("plan scene.toml -o same --html same", 2).contains("two outputs"));
    std::fs::create_dir(folder.path("below")).unwrap();
    assert!(folder.run("plan scene.toml -o same --html below/../same", 2).contains("two outputs"));
    assert!(!folder.path("same").exists());
}
