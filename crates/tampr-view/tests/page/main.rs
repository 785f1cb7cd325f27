//! What a page says, without a browser. `browser.js` tests what it draws.

mod cell;

use serde_json::{Value, json};
use tampr::acting::{Executive, Simulation};
use tampr::{Plan, Scene};
use tampr_view::Page;

const PILLAR: &str = r#"
    goal = "(robot-in dock)"
    robot = { builtin = "mobile-base", start = { base_x = 1000 } }
    fixed = [{ name = "</script><!--", box = [0.5, 0.5, 2], position = [1002, 0, 1] }]
    region = [{ name = "dock", size = [0.4, 0.4], position = [1004, 0, 0], color = [1, 0, 1] }]
"#;

fn data(page: &Page) -> Value {
    let (_, rest) = page.html.split_once(r#"id="replay">"#).unwrap();
    serde_json::from_str(rest.split_once("</script").unwrap().0).unwrap()
}

fn drive(path: Value) -> Value {
    let plan = json!({ "status": "solved", "joints": ["base_y", "base_x", "base_yaw"], "steps": [{ "path": path }] });
    let plan = Plan::from_json(&plan.to_string()).unwrap();
    data(&Page::new("</title>", &Scene::parse(PILLAR, ".").unwrap(), Some(&plan)))
}

#[test]
fn names_and_colours_reach_the_page_as_they_are() {
    let replay = drive(json!([[0, 1000, 0], [1, 1000, 0], [1, 1004, 0], [0, 1004, 0]]));
    assert_eq!(replay["verdict"], "valid");
    assert_eq!((&replay["title"], &replay["bodies"][0]["name"]), (&json!("</title>"), &json!("</script><!--")));
    assert_eq!(replay["regions"][0]["color"], json!([1.0, 0.0, 1.0]));
    assert_eq!(replay["goal"][0]["changes"], json!([replay["steps"][0]["span"][1]]));
}

#[test]
fn a_contact_names_its_link_its_body_and_its_time() {
    let replay = drive(json!([[0, 1000, 0], [0, 1004, 0]]));
    let finding = &replay["findings"][0];
    assert_eq!((&replay["verdict"], &finding["bodies"]), (&json!("invalid"), &json!([0])));
    assert_eq!(replay["links"][finding["links"][0].as_u64().unwrap() as usize]["name"], "chassis");
    // After 2 s and 0.5 m the base cruises at 0.5 m/s. It overlaps the pillar from 1.46 m to 2.48 m.
    assert!((3.92..5.96).contains(&finding["time"].as_f64().unwrap()), "{finding}");
}

#[test]
fn an_unsolved_plan_shows_its_causes_after_its_partial_steps() {
    let plan = json!({
        "status": "timeout",
        "joints": ["base_x", "base_y", "base_yaw"],
        "partial": [{ "path": [[1000, 0, 0], [1001, 0, 0]] }],
        "causes": [{ "message": "shut", "bodies": ["</script><!--"], "region": "dock", "position": [1004, 0, 0] }],
    });
    let plan = Plan::from_json(&plan.to_string()).unwrap();
    let replay = data(&Page::new("", &Scene::parse(PILLAR, ".").unwrap(), Some(&plan)));
    let finding = &replay["findings"][0];
    assert_eq!(json!([finding["message"], finding["bodies"], finding["regions"]]), json!(["shut", [0], [0]]));
    assert_eq!(finding["time"], replay["steps"][0]["span"][1]);
    assert_eq!(finding["position"][0].as_f64().unwrap() + replay["origin"][0].as_f64().unwrap(), 1004.0);
}

#[test]
fn a_plan_that_makes_no_sense_is_still_explained() {
    for (path, cause, steps) in [
        (json!([[0, 1000]]), "has 2 numbers for 3 joints", 0),
        (json!([[0, 1000, 0], [0, 1e300, 0]]), "absurdly far away", 0),
        (json!([[3, 1000, 0], [3, 1001, 0]]), "does not start where the robot is", 1),
        (json!([]), "the goal needs (robot-in dock)", 1),
    ] {
        let replay = drive(path);
        assert!(replay["findings"][0]["message"].as_str().unwrap().contains(cause), "{}", replay["findings"]);
        assert_eq!(replay["steps"].as_array().unwrap().len(), steps);
    }
}

#[test]
fn a_door_vanishes_when_it_is_opened() {
    let scene = Scene::load("../../scenes/button.toml").unwrap();
    let plan = tampr::Planner::new().time_limit(std::time::Duration::from_secs(120)).plan(&scene).unwrap();
    let replay = data(&Page::new("", &scene, Some(&plan)));
    let press = plan.steps.iter().position(|step| step.path.is_empty()).unwrap();
    let absences = replay["bodies"].as_array().unwrap().iter().flat_map(|body| body["absences"].as_array().unwrap());
    assert_eq!(Vec::from_iter(absences), [&replay["steps"][press]["span"][1]]);
}

#[test]
fn a_failed_episode_opens_at_the_contact_of_its_last_step() {
    let scene = Scene::parse(PILLAR, ".").unwrap();
    let mut world = Simulation::new(&scene, 0).unwrap();
    let episode = Executive::new(&scene).unwrap().run(&mut world);
    let mut chronicle = world.chronicle(&episode);
    assert_eq!(data(&Page::of_episode("", &chronicle))["verdict"], "reached");

    // The robot now drives straight through the pillar.
    let [step] = &mut chronicle.steps[..] else { panic!("one drive reaches the dock") };
    (step.path, step.trajectory) = (vec![vec![1000.0, 0.0, 0.0], vec![1004.0, 0.0, 0.0]], Default::default());
    chronicle.failure = Some("bump".into());
    let replay = data(&Page::of_episode("", &chronicle));
    let finding = &replay["findings"][0];
    assert_eq!(json!([replay["verdict"], finding["message"], finding["bodies"]]), json!(["failed", "bump", [0]]));
    assert!((3.92..5.96).contains(&finding["time"].as_f64().unwrap()), "{finding}");
}

#[test]
fn a_link_shows_its_visuals_or_else_its_collision_shapes() {
    let folder = tempfile::tempdir().unwrap();
    let urdf = r#"<robot name="puck">
        <material name="teal"><color rgba="0 0.5 0.5 1"/></material>
        <link name="puck">
          <visual><geometry><mesh filename="puck.obj" scale="2 1 1"/></geometry><material name="teal"/></visual>
          <collision><geometry><sphere radius="0.1"/></geometry></collision>
        </link>
    </robot>"#;
    let scene = r#"
        goal = "(and)"
        [robot]
        urdf = "puck.urdf"
        base = {}
        gripper = { kind = "contact", link = "puck", approach = "+x" }
        start = { base_x = 0, base_y = 0, base_yaw = 0 }
    "#;
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let look = || {
        let page = Page::new("", &Scene::parse(scene, folder.path()).unwrap(), None);
        (data(&page)["links"][3]["pieces"][0].clone(), page.warnings)
    };
    write("puck.urdf", urdf);
    let (piece, warnings) = look();
    assert!(piece["solid"] == "sphere" && warnings.is_empty());

    write("puck.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n");
    let (piece, _) = look();
    assert_eq!(json!([piece["solid"], piece["size"], piece["color"]]), json!([0, [2.0, 1.0, 1.0], [0.0, 0.5, 0.5]]));

    write("puck.obj", "v 0 0\n");
    let (piece, warnings) = look();
    assert!(piece["solid"] == "sphere" && warnings[0].contains("puck.obj"), "{warnings:?}");
}
