//! Torques, against the textbook equations of an arm with two links.

use std::path::Path;

use tampr_robot::math::{Lanes, Pose};
use tampr_robot::{Base, Dynamics, Kinematics, Model};

/// Both joints turn about -y, so the links swing in a vertical plane, and point along x at zero.
fn two_links(effort: f64) -> (Option<Dynamics>, Kinematics) {
    let link = |name, mass, centre, inertia| {
        format!(
            "<link name='{name}'><inertial><origin xyz='{centre} 0 0'/><mass value='{mass}'/><inertia iyy='{inertia}'/></inertial></link>"
        )
    };
    let joint = |parent, child, x| {
        format!(
            "<joint name='{child}' type='revolute'><parent link='{parent}'/><child link='{child}'/><origin xyz='{x} 0 0'/>
            <axis xyz='0 -1 0'/><limit lower='-3' upper='3' effort='{effort}'/></joint>"
        )
    };
    let parts = [
        link("upper", 3.0, 0.2, 0.05),
        link("lower", 2.0, 0.15, 0.02),
        joint("base", "upper", 0.0),
        joint("upper", "lower", 0.5),
    ];
    let model =
        Model::parse_urdf(&format!("<robot><link name='base'/>{}</robot>", parts.concat()), Path::new("")).unwrap();
    let kinematics = Kinematics::new(&model, Base::Fixed(Pose::identity()), &[0, 1], &[0.0; 2]);
    (Dynamics::new(&model, &kinematics), kinematics)
}

#[test]
fn torques_match_the_closed_form() {
    let (Some(dynamics), kinematics) = two_links(100.0) else { panic!("it has masses and efforts") };
    let (q, v, a) = ([0.4f64, -1.1], [1.5, -0.7], [2.0, 3.0]);
    let [holding, moving] = dynamics.torques(&kinematics, &[q, v, a].map(|values| values.map(Lanes::splat).to_vec()));

    let (outer, coupling) = (0.02 + 2.0 * 0.15 * 0.15, 2.0 * 0.5 * 0.15);
    let (shared, swerve) = (outer + coupling * q[1].cos(), coupling * q[1].sin());
    let whole = 0.05 + 3.0 * 0.2 * 0.2 + 2.0 * 0.5 * 0.5 + outer + 2.0 * coupling * q[1].cos();
    let by_motion = [
        whole * a[0] + shared * a[1] - swerve * (2.0 * v[0] * v[1] + v[1] * v[1]),
        shared * a[0] + outer * a[1] + swerve * v[0] * v[0],
    ];
    let forearm = 9.81 * 2.0 * 0.15 * (q[0] + q[1]).cos();
    let by_weight = [9.81 * (3.0 * 0.2 + 2.0 * 0.5) * q[0].cos() + forearm, forearm];
    for joint in 0..2 {
        assert!((f64::from(moving[joint].0[0]) - by_motion[joint]).abs() < 1e-4);
        assert!((f64::from(holding[joint].0[0]) - by_weight[joint]).abs() < 1e-4);
    }
}

#[test]
fn efforts_that_could_not_hold_the_bare_arm_are_passed_over() {
    assert!(two_links(1.0).0.is_none());
}
