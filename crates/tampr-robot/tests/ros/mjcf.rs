//! MJCF files. Python's tests compare their kinematics and shapes with MuJoCo's own.

use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Base, InputError, Kinematics, Model, Shape};

/// A model with these sections, which start on line 2. It may include `arm.xml`.
fn load(sections: &str) -> Result<Model, InputError> {
    let folder = tempfile::tempdir().unwrap();
    let arm = r#"<mujocoinclude><body name="arm" pos="0 0 1"><joint name="j" pos="1 0 0" ref="90" range="0 180"/>
        <geom class="rod" euler="0 90 0" size="0.02"/><site name="tip" pos="2 0 0"/></body></mujocoinclude>"#;
    std::fs::write(folder.path().join("arm.xml"), arm).unwrap();
    std::fs::write(folder.path().join("m.xml"), format!("\u{feff}<mujoco>\r\n{sections}</mujoco>")).unwrap();
    Model::load_urdf(&folder.path().join("m.xml"))
}

#[test]
fn includes_defaults_pivots_and_references_are_heeded() {
    let model = load(
        r#"<worldbody><geom type="plane" size="1 1 1"/><body name="base" pos="0 3 0"><include file="arm.xml"/></body></worldbody>
        <default><default class="rod"><geom type="capsule" pos="0.5 0 0" size="0.01 0.3"/></default></default>
        <actuator><motor joint="j" gear="2" forcerange="-5 5"/></actuator><keyframe><key name="up" qpos="1"/></keyframe>"#,
    );
    let model = model.unwrap();
    let (joint, arm) = (model.joint_named("j").unwrap(), &model.links()[model.link_named("arm").unwrap()]);
    let kinematics = Kinematics::new(&model, Base::Fixed(Pose::identity()), &[joint], &vec![0.0; model.joints().len()]);
    let tip =
        |degrees: f64| kinematics.pose(&[degrees.to_radians()], &kinematics.link(model.link_named("tip").unwrap()));
    assert!((tip(90.0).translation.vector - Vector::new(2.0, 3.0, 1.0)).norm() < 1e-9);
    assert!((tip(180.0).translation.vector - Vector::new(1.0, 4.0, 1.0)).norm() < 1e-9);
    assert!(matches!(arm.parts[0].shape, Shape::Capsule { radius: 0.02, length: 0.6 }));
    assert!(arm.parts[0].pose.translation.x == 0.5 && (arm.parts[0].pose * Vector::z()).x > 0.999);
    assert_eq!(model.links().iter().flat_map(|link| &link.parts).count(), 1, "the floor is no part of the robot");
    assert_eq!(
        (model.joints()[joint].effort, &model.semantics().states[0].values[..]),
        (Some(10.0), &[(joint, 1.0)][..])
    );
}

#[test]
fn a_parallelogram_follows_its_driven_joint() {
    let model = load(
        r#"<worldbody><body name="palm"><body name="crank"><joint name="crank"/>
          <body name="pad" pos="1 0 0"><joint name="pad"/></body></body>
          <body name="rocker" pos="0 0.2 0"><joint name="rocker"/></body>
          <body name="twin"><joint name="twin"/></body></body></worldbody>
        <equality><connect body1="pad" body2="rocker" anchor="0 0.2 0"/><joint joint1="crank" joint2="twin" polycoef="0 -2 0 0 0"/></equality>
        <actuator><position joint="crank"/></actuator>"#,
    );
    let model = model.unwrap();
    for (name, multiplier) in [("pad", -1.0), ("rocker", 1.0), ("twin", -0.5)] {
        let mimic = model.joints()[model.joint_named(name).unwrap()].mimic.unwrap();
        assert!(
            Some(mimic.joint) == model.joint_named("crank") && (mimic.multiplier - multiplier).abs() < 1e-6,
            "{name}"
        );
    }
}

#[test]
fn what_cannot_be_read_faithfully_is_refused_at_its_line() {
    let robot = |inner: &str| format!("<worldbody><body><joint/>{inner}</body></worldbody>");
    for (sections, cause) in [
        (robot("<replicate count=\"2\"/>"), "not supported"),
        (robot("<geom type=\"box\"/>"), "positive `size`"),
        (robot("<geom size=\"nan\"/>"), "must be numbers"),
        (robot("<geom class=\"none\"/>"), "none"),
        (robot("<geom type=\"mesh\" mesh=\"gone\"/>"), "no such asset"),
        (robot("<joint name=\"j\" range=\"2 1\"/>"), "least to greatest"),
        (robot("<include file=\"m.xml\"/>"), "included twice"),
        (robot(&("<body>".repeat(200) + &"</body>".repeat(200))), "nested beyond"),
        ("<default><default/></default>".to_owned(), "needs a `class`"),
    ] {
        let error = load(&sections).unwrap_err();
        assert!(error.message().contains(cause) && error.line() == Some(2), "{error}");
    }
}
