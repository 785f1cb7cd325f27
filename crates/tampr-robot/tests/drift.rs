//! The bound on the rounding of kinematics in `f32`.

use std::fmt::Write;

use fearless_simd::{Level, dispatch, prelude::*};
use tampr_robot::math::{Frame, LANES, Lanes, Pose, Vec3, Vector, Wide};
use tampr_robot::{Base, Config, Kinematics, Model, config_lanes};

/// A rail, and then a chain of joints that are a metre apart. Every third one is geared to the one before.
fn chain(joints: usize, gearing: f64) -> Kinematics {
    let mut urdf = String::from(r#"<robot name="chain"><link name="0"/>"#);
    for link in 1..=joints {
        let (kind, parent) = (if link == 1 { "prismatic" } else { "revolute" }, link - 1);
        let mimic = format!(r#"<mimic joint="{parent}" multiplier="{gearing}" offset="0.3"/>"#);
        let mimic = if link % 3 == 0 { &mimic } else { "" };
        write!(
            urdf,
            r#"<link name="{link}"/><joint name="{link}" type="{kind}"><parent link="{parent}"/><child link="{link}"/>
            <origin xyz="0.6 0.1 0.8" rpy="0.01 0.02 0"/><axis xyz="0.1 1 0.2"/><limit lower="-1e4" upper="1e4"/>{mimic}</joint>"#
        )
        .unwrap();
    }
    let model = Model::parse_urdf(&(urdf + "</robot>"), ".".as_ref()).unwrap();
    let planned: Vec<usize> = (0..joints).filter(|&joint| model.joints()[joint].mimic.is_none()).collect();
    Kinematics::new(&model, Base::Fixed(Pose::identity()), &planned, &vec![0.0; joints])
}

#[test]
fn drift_bounds_the_error_of_long_geared_and_distant_chains() {
    for (joints, gearing, size) in
        [(7, 1.0, 3.0), (150, 1.0, 0.05), (4, 317.3, 3.0), (1, 1.0, 900.0), (30, -2.0, 200.0)]
    {
        let (kinematics, point) = (chain(joints, gearing), Vec3 { x: 0.3, y: 0.0, z: 0.4 });
        let config = |lane: usize| -> Config {
            (0..kinematics.variables().len()).map(|joint| size * ((1 + lane + 17 * joint) as f64).sin()).collect()
        };
        let mut frames = vec![Frame::from(&Pose::identity()).map(Lanes::splat); joints + 1];
        dispatch!(Level::new(), simd => kinematics.forward(Wide::splat(simd, 0.0), &config_lanes(config), &mut frames));
        let drift = kinematics.drift([(joints, 0.5)].into_iter());
        let shares = (0..LANES).map(|lane| {
            let error = frames[joints].lane(lane).apply(point) - kinematics.frames(&config(lane))[joints].apply(point);
            let varying = drift.per_unit.iter().zip(config(lane)).map(|(&rate, value)| f64::from(rate) * value.abs());
            Vector::from(error).norm() / (f64::from(drift.fixed) + varying.sum::<f64>())
        });
        // The bound must hold, and yet not be so loose that it leaves everything to the exact layer.
        let worst = shares.fold(0.0, f64::max);
        assert!((1e-3..1.0).contains(&worst), "{joints} joints: the error is {worst} of the bound");
    }
}
