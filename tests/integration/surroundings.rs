//! Meshes and point clouds, as obstacles and as things to move.

use std::f64::consts::TAU;

use tampr::{Axis, Body, Gripper, Mesh, Part, PointCloud, Region, Robot, Scene, SceneBuilder};

use crate::solve;

type Triangle = [[f64; 3]; 3];

/// The closed surface that a profile of radii and heights makes, turned about z in `sides` steps.
fn lathe(profile: &[[f64; 2]], sides: usize) -> Vec<Triangle> {
    let at = |[radius, z]: [f64; 2], side: usize| {
        let angle = TAU * ((side % sides) as f64 + 0.5) / sides as f64;
        [radius * angle.cos() + 0.0, radius * angle.sin() + 0.0, z]
    };
    let quads = profile.windows(2).flat_map(|edge| {
        (0..sides).map(move |side| [at(edge[0], side), at(edge[0], side + 1), at(edge[1], side + 1), at(edge[1], side)])
    });
    quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).filter(|[a, b, c]| a != b && b != c).collect()
}

/// A vessel that stands on z = 0, with walls and a bottom 4 mm thick.
fn vessel(radius: f64, height: f64, sides: usize) -> Mesh {
    let inner = radius - 0.004;
    Mesh::new(lathe(
        &[[0.0, 0.0], [radius, 0.0], [radius, height], [inner, height], [inner, 0.004], [0.0, 0.004]],
        sides,
    ))
    .unwrap()
}

fn bench(robot: Robot) -> SceneBuilder {
    Scene::builder(robot)
        .fixed(Body::cuboid("bench", [2.0, 2.0, 0.04]).at([0.2, 0.0, -0.02]))
        .region(Region::new("tray", [0.25, 0.25]).at([0.2, -0.5, 0.0]))
        .goal("(in thing tray)")
}

/// The width of the last grasp, in plans with several seeds.
fn widths(scene: SceneBuilder) -> Vec<Option<f64>> {
    let scene = scene.build().unwrap();
    let plans = (0..3).map(|seed| solve(&scene, seed)).inspect(|plan| scene.check(plan).unwrap());
    plans.map(|plan| plan.steps[plan.steps.len() - 2].width).collect()
}

#[test]
fn reaches_into_a_bin() {
    let scene = bench(Robot::arm())
        .fixed(Body::mesh("bin", vessel(0.25, 0.2, 4)).at([0.5, 0.1, 0.0]))
        .movable(Body::cuboid("thing", [0.04; 3]).at([0.5, 0.1, 0.024]));
    assert!(widths(scene).iter().all(|width| (width.unwrap() - 0.04).abs() < 1e-4));
}

#[test]
fn holds_a_bowl_that_is_wider_than_the_hand_by_its_wall() {
    let scene = bench(Robot::arm()).movable(Body::mesh("thing", vessel(0.09, 0.07, 48)).at([0.5, 0.1, 0.0]));
    assert!(widths(scene).iter().all(|width| (width.unwrap() - 0.004).abs() < 3e-4));
}

#[test]
fn lifts_a_mesh_by_suction_and_a_capsule_by_its_middle() {
    let puck = Mesh::new(lathe(&[[0.0, 0.0], [0.04, 0.0], [0.04, 0.03], [0.0, 0.03]], 12)).unwrap();
    let cup = Robot::arm().gripper(Gripper::contact("tool", Axis::Z).offset([0.0, 0.0, 0.04], [0.0; 3]));
    assert_eq!(widths(bench(cup).movable(Body::mesh("thing", puck).at([0.5, 0.1, 0.0]))), [None; 3]);
    let pill = Body::capsule("thing", 0.02, 0.1).at([0.5, 0.1, 0.02]).rotated([0.0, TAU / 4.0, 0.3]);
    assert!(widths(bench(Robot::arm()).movable(pill)).iter().all(|width| (width.unwrap() - 0.04).abs() < 1e-4));
}

#[test]
fn a_body_inside_a_closed_mesh_collides_but_not_inside_a_cavity() {
    let ball = Body::sphere("thing", 0.02).at([0.6, 0.3, 0.1]);
    let with =
        |mesh| bench(Robot::arm()).fixed(Body::mesh("shell", mesh).at([0.6, 0.3, 0.0])).movable(ball.clone()).build();
    let waisted = lathe(&[[0.0, 0.0], [0.2, 0.0], [0.1, 0.1], [0.2, 0.2], [0.0, 0.2]], 8);
    assert!(with(Mesh::new(waisted).unwrap()).unwrap_err().message().contains("`shell` and `thing` collide"));
    assert!(with(vessel(0.2, 0.2, 8)).is_ok());
}

#[test]
fn flat_and_degenerate_meshes_are_obstacles_like_any_other() {
    let robot = Robot::arm().prepare().unwrap();
    let (from, mut to) = (robot.start(), robot.start());
    to[0] += 2.0;
    let mut halfway = from.clone();
    halfway[0] += 1.0;
    let [x, y, z] = robot.link_pose("hand", &halfway).unwrap().translation.vector.into();
    for triangle in [
        [[x, y, z - 0.1], [x, y, z + 0.1], [1.5 * x, 1.5 * y, z]],
        [[x, y, z - 0.1], [x, y, z + 0.1], [x, y, z]],
        [[x, y, z]; 3],
    ] {
        let bodies = [Body::mesh("flat", Mesh::new([triangle]).unwrap())];
        let workspace = robot.among(&bodies).unwrap();
        assert_eq!(workspace.contact(&from).unwrap(), None);
        assert_eq!(workspace.contact_between(&from, &to).unwrap().unwrap().other, "flat");
    }
}

#[test]
fn goes_round_a_wall_of_points() {
    let points = (0..70).flat_map(|x| (0..50).map(move |z| [0.3 + 0.01 * f64::from(x), -0.2, 0.01 * f64::from(z)]));
    let scene = |wall| {
        bench(Robot::arm().start("joint1", 0.5))
            .fixed(wall)
            .movable(Body::cuboid("thing", [0.04; 3]).at([0.5, 0.1, 0.02]))
            .build()
            .unwrap()
    };
    let scanned = scene(Body::cloud("wall", PointCloud::new(points, 0.01).unwrap()));
    // Those balls cover this box.
    let solid = scene(Body::cuboid("wall", [0.69, 0.012, 0.49]).at([0.645, -0.2, 0.245]));
    (0..3).for_each(|seed| solid.check(&solve(&scanned, seed)).unwrap());
}

#[test]
fn every_encoding_of_a_cloud_gives_the_same_points() {
    let robot = Robot::arm().prepare().unwrap();
    let wrist: [f64; 3] = robot.link_pose("hand", &robot.start()).unwrap().translation.vector.into();
    let folder = tempfile::tempdir().unwrap();
    for (point, touches) in [(wrist, true), ([wrist[2], wrist[1] + 0.5, wrist[0]], false)] {
        let rows =
            [[7.0, 3.0, 4.0, 5.0], [7.0, f32::NAN, 0.0, 0.0], [7.0, point[0] as f32, point[1] as f32, point[2] as f32]];
        let text: String = rows.iter().map(|[a, x, y, z]| format!("{a} {x}  {y} {z}\r\n")).collect();
        let bytes = |convert: fn(f32) -> [u8; 4]| {
            rows.as_flattened().iter().flat_map(|&value| convert(value)).collect::<Vec<_>>()
        };
        let columns = (0..4).flat_map(|column| rows.map(|row| row[column].to_le_bytes())).flatten().collect::<Vec<_>>();
        // Runs of literal bytes are valid LZF.
        let packed: Vec<u8> = columns.chunks(16).flat_map(|run| [&[15], run].concat()).collect();
        let ply = |format| {
            format!(
                "ply\nformat {format} 1.0\nelement vertex 3\nproperty float a\nproperty float x\nproperty float y\nproperty float z\nend_header\n"
            )
        };
        let pcd =
            |data| format!("# .PCD\nFIELDS a x y z\nSIZE 4 4 4 4\nTYPE F F F F\nWIDTH 3\nHEIGHT 1\nDATA {data}\n");
        for (header, body) in [
            (ply("ascii"), text.clone().into_bytes()),
            (ply("binary_little_endian"), bytes(f32::to_le_bytes)),
            (ply("binary_big_endian"), bytes(f32::to_be_bytes)),
            (pcd("ascii"), text.into_bytes()),
            (pcd("binary"), bytes(f32::to_le_bytes)),
            (pcd("binary_compressed"), [&51u32.to_le_bytes()[..], &48u32.to_le_bytes(), &packed].concat()),
        ] {
            let file = folder.path().join("scan");
            std::fs::write(&file, [header.as_bytes(), &body].concat()).unwrap();
            let bodies = [Body::cloud("scan", PointCloud::load(&file, 0.005).unwrap())];
            assert_eq!(robot.among(&bodies).unwrap().contact(&robot.start()).unwrap().is_some(), touches, "{header}");
            std::fs::write(&file, [header.as_bytes(), &body[..body.len() / 2]].concat()).unwrap();
            assert!(PointCloud::load(&file, 0.005).is_err(), "{header}");
        }
    }
}

#[test]
fn a_body_that_leans_on_another_is_moved_first() {
    let plank = Body::cuboid("plank", [0.16, 0.04, 0.02]).at([0.5, 0.0, 0.0488]).rotated([0.0, -0.5, 0.0]);
    let spare = Region::new("spare", [0.3, 0.3]).at([0.3, 0.4, 0.0]);
    // The plank's underside is 1 mm above the near edge of the block's top.
    let block = Body::cuboid("thing", [0.04; 3]).at([
        0.5 + 0.02 + (0.041 - 0.0488 + 0.01 / 0.5f64.cos()) / 0.5f64.tan(),
        0.0,
        0.02,
    ]);
    let plan = solve(&bench(Robot::arm()).movable(plank).movable(block).region(spare).build().unwrap(), 0);
    assert_eq!(plan.steps[0].action, "(pick plank)");
}

#[test]
fn a_part_of_the_gripper_and_a_load_collide_as_links_do() {
    let pole = Part::cylinder(0.01, 1.0).at([0.0, 0.0, 0.5]);
    let table = [Body::cuboid("table", [1.0, 0.6, 0.04]).at([0.65, 0.0, -0.02])];
    let (bare, fitted) = (Robot::arm().prepare().unwrap(), Robot::arm().with_parts("tool", [pole.clone()]).unwrap());
    let touched = |workspace: tampr::Workspace| workspace.contact(&bare.start()).unwrap().map(|it| [it.link, it.other]);
    assert_eq!(touched(bare.among(&table).unwrap()), None);
    assert_eq!(touched(fitted.prepare().unwrap().among(&table).unwrap()).unwrap(), ["tool", "table"]);
    let loaded = bare.among(&table).unwrap().carrying("tool", &Body::new("pole", [pole])).unwrap();
    assert_eq!(touched(loaded).unwrap(), ["pole", "table"]);

    let cup = "builtin = \"arm\"\ngripper = { kind = 'contact', link = 'tool', approach = '+z', parts = [{ box = [0.1, 0.1, 2] }] }";
    let scene = crate::edited(&crate::text("tests/stored/scene-1.toml"), "builtin = \"arm\"", cup);
    assert!(Scene::parse(&scene, "").unwrap_err().message().contains("`tool`"));
}

#[test]
fn meshes_that_are_cut_short_or_nest_without_end_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let short = [&[0; 80][..], &4_000_000_000u32.to_le_bytes(), &[0; 500]].concat();
    for (name, bytes, cause) in [("short.stl", short, "cut short"), ("deep.dae", b"<a>".repeat(100_000), "nest deeper")]
    {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        assert!(Mesh::load(folder.path().join(name), [1.0; 3]).unwrap_err().message().contains(cause));
    }
}

#[test]
fn the_files_that_a_mesh_names_are_among_the_scenes_sources() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sign.obj"), "mtllib paints.mtl\nv 5 0 0\nv 5 1 0\nv 5 0 1\nf 1 2 3\n").unwrap();
    std::fs::write(folder.path().join("paints.mtl"), "newmtl red\nKd 1 0 0\n").unwrap();
    let text = crate::text("tests/stored/scene-1.toml") + "\n[[fixed]]\nname = 'sign'\nmesh = { file = 'sign.obj' }\n";
    assert!(Scene::parse(&text, folder.path()).unwrap().sources().contains(&folder.path().join("paints.mtl")));
}
