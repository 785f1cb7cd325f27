//! Generated scenes load, have the size asked for, and pose the problem that their family promises.

use std::path::Path;
use std::time::Duration;

use tampr::{Plan, Planner, Scene};
use tampr_bench::generate::{FAMILIES, Family, Recipe};

fn recipe(family: &str, size: usize, seed: u64) -> Recipe {
    Recipe::new(Family::named(family).unwrap(), size, seed)
}

fn text(recipe: &Recipe) -> String {
    recipe.write(Path::new(".")).unwrap_or_else(|error| panic!("{recipe:?}: {error}")).scene
}

fn solve(scene: &Scene) -> Plan {
    let plan = Planner::new().time_limit(Duration::from_secs(120)).plan(scene).unwrap();
    scene.check(&plan).unwrap();
    plan
}

fn picks(recipe: &Recipe) -> usize {
    solve(&Scene::parse(&text(recipe), ".").unwrap())
        .steps
        .iter()
        .filter(|step| step.attach.is_some() || step.push.is_some())
        .count()
}

#[test]
fn every_size_loads_with_that_many_bodies() {
    for family in &FAMILIES {
        let sizes =
            (1..=if family.name == "rooms" { 8 } else { 40 }).chain([200]).filter(|size| family.sizes.contains(size));
        for size in sizes {
            let bodies = text(&Recipe::new(family, size, size as u64)).matches("[[movable]]").count();
            let expected = match family.name {
                "box-moving" => (size + 4).max(8)..=(size + 4).max(8),
                "stocking" => 2 * size + 4..=2 * size + 4,
                "buttons" => 1..=1,
                "relay" => 2..=2,
                "rooms" => size * size + 2..=3 * size * size,
                _ => size..=size,
            };
            assert!(expected.contains(&bodies), "{}: {bodies}", family.name);
        }
    }
}

#[test]
fn the_seed_decides_the_scene() {
    for family in &FAMILIES {
        let [first, again, other] = [1, 1, 2].map(|seed| text(&Recipe::new(family, family.suite[0], seed)));
        assert_eq!(first, again);
        assert!(first.lines().skip(2).ne(other.lines().skip(2)), "{}", family.name);
    }
}

#[test]
fn small_scenes_have_a_plan_when_turned() {
    for family in &FAMILIES {
        let mut recipe = Recipe::new(family, family.suite[0], 3);
        recipe.turn = 2.2;
        assert!(picks(&recipe) > 0, "{}", family.name);
    }
}

#[test]
fn obstacles_are_really_in_the_way() {
    for seed in 0..3 {
        assert!(picks(&recipe("namo", 8, seed)) >= 2);
        assert!(picks(&recipe("namo-swap", 2, seed)) >= 3);
        assert!(picks(&recipe("box-moving", 1, seed)) >= 3);
        assert!(picks(&recipe("cupboard", 11, seed)) >= 2);
    }
}

#[test]
fn a_written_robot_can_be_the_users_own() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = recipe("packing", 2, 0);
    first.writes_robot = true;
    let generated = first.write(folder.path()).unwrap();
    assert!(!generated.scene.contains("builtin"));
    for (name, text) in generated.companions.into_iter().chain([("scene.toml".to_owned(), generated.scene)]) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    // The two descriptions are of one robot.
    let plan = solve(&Scene::load(folder.path().join("scene.toml")).unwrap());
    Scene::parse(&text(&recipe("packing", 2, 0)), ".").unwrap().check(&plan).unwrap();

    let elsewhere = folder.path().join("elsewhere");
    std::fs::create_dir(&elsewhere).unwrap();
    let mut second = recipe("stacking", 2, 0);
    second.robot = Some(folder.path().join("scene.toml"));
    let scene = second.write(&elsewhere).unwrap().scene;
    assert!(scene.contains("urdf = \"../arm.urdf\""), "{scene}");
    solve(&Scene::parse(&scene, &elsewhere).unwrap());

    second.family = Family::named("namo").unwrap();
    let error = second.write(&elsewhere).unwrap_err();
    assert!(error.message().ends_with("this robot is an arm on a fixed base") && error.file().is_some(), "{error}");
}
