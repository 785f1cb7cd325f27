//! What is inside a mesh, and what its bounds must hold.

use tampr::{Body, Part, PointCloud};
use tampr_collision::Surface;
use tampr_robot::math::Vector;

use super::brute::{Point, Triangle};
use super::figures::{cuboid, flipped, lathed};
use super::{gimbal, mesh};

fn touches(part: Part, at: [f64; 3], obstacle: Body) -> bool {
    let config = [at[0], at[1], at[2], 0.0, 0.0];
    let robot = gimbal([part], config).prepare().unwrap();
    robot.among(&[obstacle]).unwrap().contact(&config).unwrap().is_some()
}

fn is_solid_at(triangles: &[Triangle], point: [f64; 3]) -> bool {
    touches(Part::sphere(1e-3), point, Body::mesh("mesh", mesh(triangles)))
}

fn cube() -> Vec<Triangle> {
    cuboid([0.0; 3], [1.0; 3])
}

fn inside_out(triangles: Vec<Triangle>) -> Vec<Triangle> {
    triangles.into_iter().map(flipped).collect()
}

fn cup() -> Vec<Triangle> {
    lathed(&[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.6, 1.0], [0.6, 0.4], [0.0, 0.4]], 12)
}

#[test]
fn a_cup_keeps_its_inside_and_its_hollow_whatever_its_defects() {
    let each = |change: &dyn Fn(usize, Triangle) -> Vec<Triangle>| {
        cup().into_iter().enumerate().flat_map(|(index, triangle)| change(index, triangle)).collect::<Vec<_>>()
    };
    let halved = |[a, b, c]: Triangle| vec![[a, (a + b) * 0.5, c], [(a + b) * 0.5, b, c]];
    let defects = [
        ("one flipped", each(&|index, it| vec![if index == 5 { flipped(it) } else { it }])),
        ("half flipped", each(&|index, it| vec![if index % 2 == 0 { flipped(it) } else { it }])),
        ("repeats", each(&|index, it| vec![it; 1 + index % 3])),
        ("two-sided", each(&|_, it| vec![it, flipped(it)])),
        ("no area", each(&|_, it| vec![it, [it[0], it[1], it[1]]])),
        ("T-junctions", each(&|index, it| if index % 3 == 0 { halved(it) } else { vec![it] })),
        ("unwelded", each(&|index, it| vec![it.map(|at| at + Point([2e-7 * index as f64, 0.0, 0.0]))])),
        (
            "fins",
            each(&|index, it| vec![it, [it[0], it[1], it[1] + Point([0.01, 0.02, 0.03])]][..1 + index % 2].to_vec()),
        ),
    ];
    for (defect, triangles) in defects {
        let solid =
            [[0.0, 0.0, 0.2], [0.8, 0.0, 0.7], [0.0, 0.0, 0.7], [0.9, 0.9, 0.5]].map(|at| is_solid_at(&triangles, at));
        assert_eq!(solid, [true, true, false, false], "{defect}");
    }
}

#[test]
fn an_open_mesh_is_only_its_surface() {
    assert!(!is_solid_at(&cube()[1..], [0.5; 3]));
    assert!(is_solid_at(&cube()[1..], [0.5, 0.5, 1.0]));
}

#[test]
fn shells_that_meet_are_solid_throughout() {
    let beside = cuboid([1.0, 0.0, 0.0], [2.0, 1.0, 1.0]);
    let other_diagonals = cube().into_iter().map(|it| it.map(|Point([x, y, z])| Point([1.0 - y, x, z]))).collect();
    let meshes = [
        ("a face in common", [cube(), beside.clone()].concat()),
        ("a face in common, and flipped", [cube(), inside_out(beside.clone())].concat()),
        ("an inner wall", [&cube()[..], &beside[2..]].concat()),
        ("overlapping", [cube(), cuboid([0.2; 3], [2.0; 3])].concat()),
        ("overlapping, and flipped", [cube(), inside_out(cuboid([0.2; 3], [2.0; 3]))].concat()),
        ("overlapping from one face", [cube(), cuboid([0.0; 3], [2.0, 1.0, 1.0])].concat()),
        ("drawn twice", [cube(), other_diagonals, cuboid([1.2, 0.0, 0.0], [2.0, 1.0, 1.0])].concat()),
    ];
    for (name, triangles) in meshes {
        let solid = [[0.5; 3], [1.5, 0.5, 0.5], [0.5, 1.5, 0.1]].map(|at| is_solid_at(&triangles, at));
        assert_eq!(solid, [true, true, false], "{name}");
    }
}

#[test]
fn a_shell_within_another_is_a_cavity_only_if_it_faces_inwards() {
    let inner = cuboid([0.3; 3], [0.7; 3]);
    assert!(is_solid_at(&[cube(), inner.clone()].concat(), [0.5; 3]));
    let mut hollow = [cube(), inside_out(inner)].concat();
    hollow[14] = flipped(hollow[14]);
    for triangles in [hollow.clone(), inside_out(hollow)] {
        assert!(!is_solid_at(&triangles, [0.5; 3]) && is_solid_at(&triangles, [0.1; 3]));
    }
}

#[test]
fn any_part_of_a_mesh_or_a_cloud_may_be_the_one_inside() {
    let places = [[0.0, 0.0, 0.2], [0.0, 0.0, 0.7], [-3.0, 0.0, 0.0], [3.0, 0.0, 0.0]];
    let speck = |at: &[f64; 3]| cuboid(*at, at.map(|value| value + 0.01));
    for (places, is_inside) in [(&places[..], true), (&places[1..], false)] {
        let specks = mesh(&Vec::from_iter(places.iter().flat_map(speck)));
        let cloud = Body::cloud("cloud", PointCloud::new(places.iter().copied(), 0.005).unwrap());
        assert_eq!(touches(Part::mesh(specks.clone()), [0.0; 3], Body::mesh("cup", mesh(&cup()))), is_inside);
        assert_eq!(touches(Part::mesh(mesh(&cup())), [0.0; 3], Body::mesh("specks", specks)), is_inside);
        assert_eq!(touches(Part::mesh(mesh(&cup())), [0.0; 3], cloud), is_inside);
    }
}

#[test]
fn a_wire_and_a_stud_on_a_huge_floor_are_seen() {
    assert!(is_solid_at(&cuboid([0.0; 3], [6.0, 0.003, 0.003]), [2.5, 0.0015, 0.0015]));
    let floor =
        [cuboid([-80.0, -80.0, -0.01], [80.0, 80.0, 0.0]), cuboid([7.0, 3.0, 0.0], [7.02, 3.02, 0.02])].concat();
    assert!(is_solid_at(&floor, [7.01, 3.01, 0.015]) && !is_solid_at(&floor, [7.03, 3.01, 0.015]));
}

#[test]
fn a_surface_spans_all_of_its_vertices_and_no_ray_slips_between_its_triangles() {
    let ball = Vec::from_iter((0..=80).map(|ring| f64::from(ring) / 40.0 - 1.0).map(|z| [(1.0 - z * z).sqrt(), z]));
    for triangles in [cuboid([-3.0, -1e-4, -1e-4], [3.0, 1e-4, 1e-4]), lathed(&ball, 80)] {
        let placed = |point: Point| Vector::from((point.turned([0.3, 0.5, 0.7]) + Point([40.0, 0.0, 9.0])).0);
        let mesh = tampr_robot::Mesh::new(triangles.iter().map(|triangle| triangle.map(placed))).unwrap();
        let (surface, centre) = (Surface::new(&mesh), placed(Point::default()));
        for vertex in mesh.vertices().iter().step_by(mesh.vertices().len() / 8) {
            let direction = (vertex - centre).normalize();
            let furthest = mesh.vertices().iter().map(|vertex| vertex.dot(&direction)).fold(f64::MIN, f64::max);
            assert!((surface.span(direction)[1] - furthest).abs() < 1e-9);
        }
        for &[a, b, _] in triangles.iter().step_by(triangles.len() / 12) {
            let to_edge = placed((a + b) * 0.5) - centre;
            let (distance, _) = surface.cast(centre, to_edge.normalize(), 10.0).unwrap();
            assert!((distance - to_edge.norm()).abs() < 1e-6);
        }
    }
}

/// One sample is clear of the ball around both spheres, and the next is clear of the small sphere itself.
#[test]
fn a_graze_between_two_samples_is_seen() {
    let parts = [Part::sphere(0.01).at([0.2, 0.0, 0.0]), Part::sphere(0.01).at([-0.2, 0.0, 0.0])];
    let robot = gimbal(parts, [0.0; 5]).prepare().unwrap();
    let speck = [Body::mesh("speck", mesh(&cuboid([-1e-5; 3], [1e-5; 3])))];
    let workspace = robot.among(&speck).unwrap();
    for step in 0..2000 {
        // The speck is 0.5 mm inside the first sphere when x is zero.
        let (yaw, lead) = (0.3 + 0.1 * f64::from(step % 10), 0.5 + 1e-4 * f64::from(step));
        let at = |x: f64| [x - 0.2 * yaw.cos(), -0.2 * yaw.sin() - 0.0095, 0.0, yaw, 0.0];
        assert!(workspace.contact_between(&at(-lead), &at(0.5)).unwrap().is_some(), "{step}");
    }
}
