//! Limits, SRDFs, packages and loose XML, read as ROS reads them.

mod mjcf;
mod xacro;

use std::path::Path;

use tampr_robot::math::Vector;
use tampr_robot::{InputError, Model, Rates};

const LIMIT: &str = r#"<limit lower="-2" upper="2" velocity="3"/>"#;

/// A chain of revolute joints `j0`, `j1`, … between links `l0`, `l1`, …, each joint with these tags.
fn chain(version: &str, joints: &[&str]) -> Result<Model, InputError> {
    let joints = joints.iter().enumerate().map(|(n, tags)| {
        let ends = format!(r#"<parent link="l{n}"/><child link="l{}"/>"#, n + 1);
        format!(r#"<link name="l{}"/><joint name="j{n}" type="revolute">{ends}{tags}</joint>"#, n + 1)
    });
    let urdf = format!(r#"<robot version="{version}"><link name="l0"/>{}</robot>"#, joints.collect::<String>());
    Model::parse_urdf(&urdf, Path::new(""))
}

#[track_caller]
fn assert_refused(result: Result<Model, InputError>, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.message().contains(cause), "{error}");
}

#[test]
fn an_origin_may_be_a_quaternion_from_version_1_1() {
    let turned = format!(r#"{LIMIT}<origin xyz="1 2 3" quat_xyzw="2 0 0 2"/>"#);
    let origin = chain("1.1", &[&turned]).unwrap().joints()[0].origin;
    assert!((origin * Vector::y() - Vector::z()).norm() < 1e-12 && origin.translation.z == 3.0);
    assert_refused(chain("1.0", &[&turned]), "version=\"1.1\"");
    assert_refused(chain("1.1", &[&turned.replace("xyz=", "rpy=")]), "not both");
    assert_refused(chain("1.1", &[&turned.replace("2 0 0 2", "0 0 0 0")]), "must not be zero");
    assert_refused(chain("1.3", &[LIMIT]), "URDF 1.0 to 1.2");
}

#[test]
fn rates_are_magnitudes_and_the_lesser_acceleration_counts() {
    let rates = |attributes: &str| {
        chain("1.2", &[&format!(r#"<limit lower="0" upper="1" {attributes}/>"#)]).map(|it| it.joints()[0].rates)
    };
    assert_eq!(
        rates(r#"velocity="-0.2" acceleration="5" deceleration="4" jerk="60""#).unwrap(),
        Rates { velocity: Some(0.2), acceleration: Some(4.0), jerk: Some(60.0) }
    );
    assert_eq!(rates(r#"velocity="0" acceleration="inf""#).unwrap(), Rates::default());
    assert!(rates(r#"velocity="0,2""#).unwrap_err().message().contains("must be a number"));
    assert_refused(chain("1.2", &[r#"<limit upper="1"/>"#]), "has no `lower`");
}

#[test]
fn soft_limits_narrow_the_range_but_never_widen_it() {
    let soft = |attributes: &str| chain("1.0", &[&format!("{LIMIT}<safety_controller {attributes}/>")]);
    for (attributes, limits) in [
        (r#"soft_lower_limit="-1.5" soft_upper_limit="9""#, [-1.5, 2.0]),
        (r#"soft_upper_limit="1""#, [-2.0, 1.0]),
        (r#"soft_lower_limit="0" soft_upper_limit="0""#, [-2.0, 2.0]),
    ] {
        let model = soft(attributes).unwrap();
        assert_eq!((model.joints()[0].limits, model.joints()[0].hard_limits), (limits, [-2.0, 2.0]));
    }
    assert_refused(soft(r#"soft_lower_limit="3" soft_upper_limit="4""#), "no value");
}

#[test]
fn a_follower_holds_its_leader_to_its_own_limits() {
    let with_follower = |leader, limit: &str| {
        chain("1.2", &[leader, &format!(r#"<mimic joint="j0" multiplier="-2" offset="1"/><limit {limit}/>"#)])
    };
    let model = with_follower(LIMIT, r#"lower="0" upper="2" velocity="1" acceleration="8""#).unwrap();
    assert_eq!(model.joints()[0].limits, [-0.5, 0.5]);
    assert_eq!(model.rates(0, Rates::default()), Rates { velocity: Some(0.5), acceleration: Some(4.0), jerk: None });
    assert_refused(with_follower(LIMIT, r#"lower="7" upper="8""#), "to keep `j1` within its limits");
    // These limits have the wrong sign, so they would leave the leader a single value.
    let model = with_follower(r#"<limit lower="0" upper="1"/>"#, r#"lower="1" upper="3""#).unwrap();
    assert_eq!(model.joints()[0].limits, [0.0, 1.0]);
}

#[test]
fn reads_moveits_joint_limits() {
    let yaml = "
/**:
  ros__parameters:
    joint_limits:
      j0: &fast {has_velocity_limits: true, max_velocity: 4, max_acceleration: 9, max_deceleration: -7, max_jerk: 1e2}
      j1:
        <<: *fast
        has_velocity_limits: False
        has_jerk_limits: no
        min_position: !degrees -90
        max_position: 5
      other_arm: {max_velocity: 1}
";
    let read = |yaml: &str| chain("1.0", &[LIMIT, LIMIT]).unwrap().parse_joint_limits(yaml);
    let model = read(yaml).unwrap();
    let [first, second] = model.joints() else { panic!() };
    assert_eq!(first.rates, Rates { velocity: Some(4.0), acceleration: Some(7.0), jerk: Some(100.0) });
    assert_eq!(second.rates, Rates { velocity: Some(3.0), acceleration: Some(7.0), jerk: None });
    assert_eq!(second.limits, [-std::f64::consts::FRAC_PI_2, 2.0]);
    assert_refused(read(&yaml.replace("max_position: 5", "max_position: far")), "in `j1`, `max_position` must be");
    assert_refused(read(&yaml.replace("!degrees -90", "3")), "its limits are -2 to 2");
    assert_refused(read(&yaml.replace("      j", "      left_j")), "names no joint");
    assert_refused(read("joint_limits: [1"), "not valid YAML");
    assert_refused(read(""), "no `joint_limits` table");
}

#[test]
fn an_srdf_exempts_by_default_then_enables_then_disables() {
    let srdf = r#"<robot><!-- -- --><disable_collisions link1="l3" link2="l1"/><enable_collisions link1="l1" link2="l3"/>
        <enable_collisions link1="l2" link2="l1"/><disable_default_collisions link="l1"/>
        <disable_default_collisions link="absent"/></robot>"#;
    let model = chain("1.0", &[LIMIT; 3]).unwrap().parse_srdf(srdf).unwrap();
    assert_eq!(model.unchecked_pairs().unwrap(), [[0, 1], [1, 3]]);
}

#[test]
fn reads_xml_that_is_not_well_formed_and_keeps_its_lines() {
    let urdf = r#"
<?xml version="1.0"?>
<!-- ---- made by A & B ---- -->
<robot name="nuts & bolts"><link name="a&amp;b"
  note="x < y"/><gazebo><plugin:imu rate=50>1 && 2 &nbsp;</plugin:imu></gazebo>
<old:link name="not a link"/>
</robot>
left over"#;
    let declared = r#"<robot xmlns:old="x"><link name="a"/><old:link name="not a link"/></robot>"#;
    assert_eq!(Model::parse_urdf(declared, Path::new("")).unwrap().links().len(), 1);
    let model = Model::parse_urdf(urdf, Path::new("")).unwrap();
    assert_eq!((model.name(), model.links().len(), &model.links()[0].name[..]), ("nuts & bolts", 1, "a&b"));
    for (to, cause) in
        [("<link name=\"stray\"/>", "no chain"), ("<xacro:arm/>", "only be read from a file"), ("</link>", "not valid")]
    {
        let error = Model::parse_urdf(&urdf.replace("<old:link name=\"not a link\"/>", to), Path::new("")).unwrap_err();
        assert!(error.line() == Some(6) && error.message().contains(cause), "{error}");
    }
}
