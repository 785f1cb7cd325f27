//! Rays against a brute-force walk along them.

use rand::{RngExt, SeedableRng};
use tampr_collision::Form;
use tampr_robot::Shape;
use tampr_robot::math::{Vector, pose};
use tampr_search::Rng;

type Distance = fn(Vector) -> f64;

#[test]
fn a_segment_meets_a_shape_if_and_only_if_a_point_of_it_does() {
    let shapes: [(Shape, Distance); 3] = [
        (Shape::Box([0.4, 0.6, 0.2]), |at| (at.abs() - Vector::new(0.2, 0.3, 0.1)).map(|it| it.max(0.0)).norm()),
        (Shape::Sphere(0.3), |at| (at.norm() - 0.3).max(0.0)),
        (Shape::Cylinder { radius: 0.2, length: 0.6 }, |at| {
            (at.xy().norm() - 0.2).max(0.0).hypot((at.z.abs() - 0.3).max(0.0))
        }),
    ];
    let (mut rng, mut hits) = (Rng::seed_from_u64(0), 0);
    let mut triple = move |size: f64| [(); 3].map(|()| rng.random_range(-size..size));
    for (shape, distance_from) in shapes.iter().cycle().take(1500) {
        let (pose, ends) = (pose(triple(0.2), triple(3.0)), [(); 2].map(|()| Vector::from(triple(0.8))));
        let points = (0..=2000).map(|step| ends[0].lerp(&ends[1], f64::from(step) / 2000.0));
        let nearest =
            points.map(|at| distance_from(pose.inverse_transform_point(&at.into()).coords)).fold(9.0, f64::min);
        for margin in [0.0, 0.05].into_iter().filter(|&margin| nearest <= margin || nearest > margin + 1e-3) {
            assert_eq!(Form::new(shape, 0.0).at(&pose).meets_segment(ends, margin), nearest <= margin, "{shape:?}");
            hits += usize::from(nearest <= margin);
        }
    }
    assert!((400..2600).contains(&hits), "{hits}");
}
