//! Point clouds and depth images that show what the scene knows already.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use tampr::{Body, Changes, DepthCamera, Mesh, Part, PointCloud, Scene, pose_xyzw};
use tampr_collision::Form;
use tampr_robot::Shape;
use tampr_robot::math::Vector;
use tampr_scene::geometry::Geometry;

use crate::measured::{CAN, refusal};
use crate::{checked, edited, scene};

fn scan(points: impl IntoIterator<Item = [f64; 3]>) -> Changes {
    Changes::new().fixed(Body::cloud("scan", PointCloud::new(points, 0.005).unwrap()))
}

fn kept(scene: &Scene) -> Vec<[f64; 3]> {
    let Geometry::Cloud(cloud) = &scene.bodies.last().unwrap().parts[0].geometry else { panic!("no cloud") };
    cloud.points().collect()
}

#[test]
fn only_the_points_on_the_robot_a_body_or_a_region_are_left_out() {
    let shelf = "region = [{ name = 'shelf', size = [0.2, 0.2], position = [-0.5, 0.5, 0.3] }, ";
    let known = scene(&edited(CAN, "region = [", shelf));
    let finger = known.robot().link_pose("left_finger", &known.robot().start()).unwrap().translation.into();
    let on_something = [finger, [0.0, 0.0, 0.05], [0.7, 0.5, 0.009], [0.538, -0.2, 0.1], [-0.45, 0.55, 0.292]];
    let others = [[0.7, 0.5, 0.011], [0.541, -0.2, 0.1], [-0.45, 0.55, 0.311], [-0.45, 0.611, 0.3], [90.0, 0.0, 0.0]];
    let scanned = known.changed(&scan(on_something.into_iter().chain(others))).unwrap();
    assert_eq!(kept(&scanned), others);

    let nothing_new = known.changed(&scan(on_something)).unwrap();
    assert_eq!((kept(&nothing_new).len(), checked(&nothing_new, 0).steps.len()), (0, 2));
}

#[test]
fn a_cable_on_the_robot_is_left_out_and_a_surface_beside_it_is_kept() {
    let known = scene(CAN);
    let is_clear = |x: f64| {
        let ball = [Body::sphere("ball", 1e-4).at([x, 0.0, 0.05])];
        known.robot().among(&ball).unwrap().contact(&known.robot().start()).unwrap().is_none()
    };
    let skin = (0..300).map(|x| f64::from(x) * 1e-3).find(|&x| is_clear(x)).unwrap();
    let cable = [0.0, 0.008, 0.016, 0.024, 0.032, 0.04].map(|away| [-skin - away, 0.0, 0.05]);
    let board = [-0.008, 0.0, 0.008].map(|y| [skin + 0.015, y, 0.05]);
    assert_eq!(kept(&known.changed(&scan(cable.into_iter().chain(board))).unwrap()), board);
}

#[test]
fn points_on_a_mesh_are_left_out_and_those_twice_as_far_are_kept() {
    let square =
        [[[0.0, 0.0, 0.0], [0.2, 0.0, 0.0], [0.2, 0.2, 0.0]], [[0.0, 0.0, 0.0], [0.2, 0.2, 0.0], [0.0, 0.2, 0.0]]];
    let sheet = Body::new("sheet", [Part::mesh(Mesh::new(square).unwrap())]).at([-1.0, 0.0, 1.0]);
    let mut rng = Rng::seed_from_u64(0);
    let points =
        Vec::from_iter((0..3000).map(|_| [-1.0..-0.8, 0.0..0.2, 0.96..1.04].map(|range| rng.random_range(range))));
    let scanned = scene(CAN).changed(&Changes::new().fixed(sheet)).unwrap().changed(&scan(points.clone())).unwrap();
    let (kept, away) = (kept(&scanned), |point: &[f64; 3]| (point[2] - 1.0).abs());
    assert!(kept.iter().all(|point| away(point) > 0.01));
    assert!(points.iter().filter(|point| away(point) > 0.02).all(|point| kept.contains(point)));
}

#[test]
fn the_tree_of_a_cloud_agrees_with_brute_force_even_with_a_stray_point() {
    let mut rng = Rng::seed_from_u64(1);
    let mut point = || Vector::from_fn(|_, _| rng.random_range(0.0..0.3));
    for stray in [0.0, 1500.0] {
        let points = Vec::from_iter((0..2000).map(|_| point()).chain([Vector::repeat(stray); 40]));
        let cloud = Form::cloud(&Vec::from_iter(points.iter().map(|&it| it.into())), &Vec::from_iter(0..2040), 0.005)
            .at(&Default::default());
        for centre in (0..300).map(|_| point()) {
            let is_hit = Form::new(&Shape::Sphere(0.008), 0.0).at(&centre.into()).is_within(&cloud, 0.0);
            assert_eq!(is_hit, points.iter().any(|it| (it - centre).norm() <= 0.013));
        }
    }
}

#[test]
fn a_depth_image_shows_the_obstacle_that_the_scene_lacks() {
    // Seen from a metre above the table, a post 0.3 m high stands between the can and the tray.
    let is_post = |pixel: usize| (28..36).contains(&(pixel % 64)) && (20..28).contains(&(pixel / 64));
    let depths =
        Vec::from_iter((0..64 * 48).map(|pixel| if is_post(pixel) { 700u16 } else { 1000 * u16::from(pixel > 0) }));
    let folder = tempfile::tempdir().unwrap();
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path().join("depth.png")).unwrap(), 64, 48);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&Vec::from_iter(depths.iter().flat_map(|it| it.to_be_bytes())))
        .unwrap();
    let keys = "depth = { file = 'depth.png', fx = 100, fy = 80, cx = 31.5, cy = 23.5 }, position = [0.55, 0, 1], xyzw = [1, 0, 0, 0]";
    let text = edited(CAN, "-0.02] }]", &format!("-0.02] }}, {{ name = 'scan', {keys} }}]"));
    let scanned = Scene::parse(&text, folder.path()).unwrap();

    let points = kept(&scanned);
    assert_eq!(points.len(), 64);
    assert!((Vector::from(points[0]) - Vector::new(-0.035 * 0.7, -3.5 / 80.0 * 0.7, 0.7)).norm() < 1e-12);
    checked(&scanned, 0);
    let camera = DepthCamera::new(100.0, 80.0, 31.5, 23.5).scale(0.001);
    let body = Body::cloud("scan", camera.cloud(&depths, 64, 0.005).unwrap());
    let changes = Changes::new().fixed(body.posed(pose_xyzw([0.55, 0.0, 1.0], [1.0, 0.0, 0.0, 0.0]).unwrap()));
    assert_eq!(kept(&scene(CAN).changed(&changes).unwrap()), points);
    assert_eq!(camera.range(0.8, 2.0).cloud(&depths, 64, 0.005).unwrap().points().len(), 64 * 47 - 1);

    assert!(refusal(&edited(&text, "fx = 100", "fx = 0")).contains("`fx` must be a positive number"));
    let whole = std::fs::read(folder.path().join("depth.png")).unwrap();
    std::fs::write(folder.path().join("depth.png"), &whole[..whole.len() / 2]).unwrap();
    assert!(Scene::parse(&text, folder.path()).unwrap_err().to_string().contains("not a whole PNG file"));
}

#[test]
fn a_ply_cloud_may_have_other_elements_and_lists() {
    let header = |format: &str| {
        format!(
            "ply\nformat {format} 1.0\nelement camera 1\nproperty list uchar float view\nelement vertex 2\nproperty float x\n\
             property list uchar uchar seen_by\nproperty float y\nproperty float z\nelement face 1\n\
             property list uchar int vertex_indices\nend_header\n"
        )
    };
    let [one, two, three] = [1f32, 2.0, 3.0].map(f32::to_le_bytes);
    let binary = [&[1][..], &two, &one, &[2, 7, 7], &two, &three, &three, &[0], &two, &one, &[0]].concat();
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in [
        (header("ascii") + "1 2\n1 2 7 7 2 3\n3 0 2 1\n0\n").into_bytes(),
        [header("binary_little_endian").into_bytes(), binary].concat(),
    ] {
        std::fs::write(&file, bytes).unwrap();
        assert_eq!(
            Vec::from_iter(PointCloud::load(&file, 0.005).unwrap().points()),
            [[1.0, 2.0, 3.0], [3.0, 2.0, 1.0]]
        );
    }
}
