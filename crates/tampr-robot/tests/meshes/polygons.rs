//! Polygons are cut into triangles that cover just them, whatever corner they start at and whichever way they face.

use tampr_robot::math::{Pose, Vector, pose};

use crate::{check_refused, is_closed, load, triangles};

/// An OBJ file of a prism that is 1 high, with each end as one polygon.
fn prism(outline: &[[f64; 2]], place: Pose) -> String {
    let count = outline.len();
    let vertices = [0.0, 1.0].into_iter().flat_map(|z| outline.iter().map(move |&[x, y]| Vector::new(x, y, z)));
    let vertices =
        vertices.map(|it| place.transform_point(&it.into())).map(|it| format!("v {} {} {}\n", it.x, it.y, it.z));
    let sides = (1..=count).map(|at| vec![at, at % count + 1, at % count + 1 + count, at + count]);
    let faces = sides.chain([(1..=count).rev().collect(), (count + 1..=2 * count).collect()]);
    let faces = faces.map(|face| format!("f {}\n", Vec::from_iter(face.iter().map(usize::to_string)).join(" ")));
    vertices.chain(faces).collect()
}

/// The outline with a corner at every whole number along each of its sides, which run along x or y.
fn subdivided(outline: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let sides = outline.iter().zip(outline.iter().cycle().skip(1));
    let steps = sides.flat_map(|(&[x, y], &[next_x, next_y])| {
        let length = (next_x - x).abs() + (next_y - y).abs();
        (0..length as u32)
            .map(f64::from)
            .map(move |at| [x + (next_x - x) / length * at, y + (next_y - y) / length * at])
    });
    steps.collect()
}

#[test]
fn a_concave_prism_keeps_its_notches_and_stays_closed() {
    let u = vec![[0, 0], [6, 0], [6, 5], [4, 5], [4, 2], [2, 2], [2, 5], [0, 5]];
    let spiral = vec![[0, 0], [5, 0], [5, 5], [0, 5], [0, 2], [3, 2], [3, 3], [1, 3], [1, 4], [4, 4], [4, 1], [0, 1]];
    // A frame whose hole is joined to its outside by a slit, as formats with no holes write it.
    let frame = vec![[0, 0], [4, 0], [4, 4], [0, 4], [0, 1], [1, 1], [1, 3], [3, 3], [3, 1], [0, 1]];
    for (outline, area) in [(u, 24.0), (spiral, 17.0), (frame, 12.0)] {
        let plain = Vec::from_iter(outline.iter().map(|corner| corner.map(f64::from)));
        let perimeter = subdivided(&plain).len() as f64;
        for mut outline in [subdivided(&plain), plain] {
            for _ in 0..outline.len() {
                outline.rotate_left(1);
                for angles in [[0.0; 3], [std::f64::consts::FRAC_PI_2, 0.0, 0.0], [2.5, -1.0, 0.4]] {
                    let mesh = load("a.obj", prism(&outline, pose([30.0, 0.0, -7.0], angles))).unwrap();
                    let found: f64 = triangles(&mesh).map(|[a, b, c]| (b - a).cross(&(c - a)).norm() / 2.0).sum();
                    assert!((found - 2.0 * area - perimeter).abs() < 1e-9, "{found} for {outline:?} at {angles:?}");
                    assert!(is_closed(&mesh), "{outline:?} at {angles:?}");
                }
            }
        }
    }
}

#[test]
fn a_polygon_that_crosses_itself_leaves_no_opening() {
    for count in 4..40 {
        let tangle = Vec::from_iter((1..=count).map(f64::from).map(|at| [(at * at).sin(), (at * at * at).cos()]));
        assert!(is_closed(&load("a.obj", prism(&tangle, Pose::identity())).unwrap()), "{count}");
    }
}

#[test]
fn a_concave_polygon_has_a_limit_on_its_corners() {
    let saw = (0..10_000).map(|at| [f64::from(-at), f64::from(1 + at % 2)]).chain([[0.0, -1e4]]);
    check_refused("a.obj", prism(&Vec::from_iter(saw), Pose::identity()), "more corners than the limit of 10000");
}
