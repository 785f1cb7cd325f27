//! The inner loops, on the built-in arm among twenty boxes. Each iteration takes the next of many random inputs.

use std::path::Path;

use criterion::Criterion;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tampr_collision::{Checker, Form, Obstacles, Robot, audit};
use tampr_robot::math::{ALL_LANES, Frame, LANES, Lanes, Pose, pose};
use tampr_robot::{Base, Config, InverseKinematics, Kinematics, Model, Shape, interpolate};

fn time<T, R>(criterion: &mut Criterion, name: &str, inputs: &[T], mut kernel: impl FnMut(&T) -> R) {
    let mut inputs = inputs.iter().cycle();
    criterion.bench_function(name, |bencher| bencher.iter(|| inputs.next().map(&mut kernel)));
}

fn main() {
    let model = Model::parse_urdf(include_str!("../crates/tampr-scene/robots/arm.urdf"), Path::new("")).unwrap();
    let joints: Vec<usize> = (1..=7).filter_map(|number| model.joint_named(&format!("joint{number}"))).collect();
    let robot = Robot::new(
        &model,
        Kinematics::new(&model, Base::Fixed(Pose::identity()), &joints, &vec![0.045; model.joints().len()]),
    );
    let kinematics = robot.kinematics();
    let cube = Form::new(&Shape::Box([0.15; 3]), 0.0);
    let place = |index: f64| cube.at(&pose([0.65 * index.cos(), 0.65 * index.sin(), 0.05 * index], [index; 3]));
    let obstacles = Obstacles::new((0..20).map(f64::from).map(place).collect());
    let all = obstacles.set_of(0..20);
    let mut checker = Checker::new(&robot, &obstacles, all.clone());

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut draw =
        || kinematics.variables().iter().map(|joint| rng.random_range(joint.limits[0]..joint.limits[1])).collect();
    let configs: Vec<Config> = (0..4096).map(|_| draw()).collect();
    let batch =
        |chunk: &[Config]| (0..7).map(|joint| Lanes(std::array::from_fn(|lane| chunk[lane][joint] as f32))).collect();
    let batches: Vec<Vec<Lanes>> = configs.chunks(LANES).map(batch).collect();
    let radian = |ends: &[Config]| {
        let length = ends[0].iter().zip(&ends[1]).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
        [ends[0].clone(), interpolate(&ends[0], &ends[1], 1.0 / length)]
    };
    let clear: Vec<[Config; 2]> = configs.chunks(2).map(radian).filter(|[from, to]| checker.prove(from, to)).collect();

    let tool = kinematics.link(model.link_named("tool").unwrap());
    let mut targets = Frame::default();
    (0..LANES).for_each(|lane| targets.set_lane(lane, &kinematics.pose(&configs[lane], &tool)));
    let mut ik = InverseKinematics::new(kinematics, &tool);

    let criterion = &mut Criterion::default().configure_from_args();
    time(criterion, "exact kinematics", &configs, |config| kinematics.frames(config));
    time(criterion, "inverse kinematics, 16 starts, 24 iterations", &batches, |seeds| {
        ik.solve(&targets, &mut seeds.clone(), LANES, 24)
    });
    time(criterion, "collision, 16 scattered configurations", &batches, |batch| checker.contacts(batch, ALL_LANES));
    time(criterion, "clear line of 1 rad, sampled", &clear, |[from, to]| checker.looks_clear(from, to));
    time(criterion, "clear line of 1 rad, proved", &clear, |[from, to]| checker.prove(from, to));
    time(criterion, "clear line of 1 rad, exact layer alone", &clear, |[from, to]| {
        audit::motion(&robot, None, (&obstacles, &all), &checker.clearance, [from, to])
    });
    criterion.final_summary();
}
