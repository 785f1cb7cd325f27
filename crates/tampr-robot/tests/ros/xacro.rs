//! Xacro files. The expected values of expressions are Python's.

use std::path::Path;

use tampr_robot::{InputError, Model, UrdfOptions};

fn write(folder: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), text).unwrap();
    }
}

/// A robot with these contents, which start on line 2.
fn load(contents: &str) -> Result<Model, InputError> {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), &[("r.xacro", &format!("<robot name=\"r\">\n{contents}</robot>"))]);
    Model::load_urdf(&folder.path().join("r.xacro"))
}

#[test]
fn expressions_have_the_values_that_python_gives() {
    for (expression, value) in [
        ("-2**2 + 2**3**2", "508"),
        ("7 / 2, 7 // 2, -7 // 2, -7 % 3, 2**-1, 4 / 2", "[3.5, 3, -4, 2, 0.5, 2.0]"),
        (".5 + 1. + 1e-1", "1.6"),
        ("1 &lt; 2 &lt;= 2 != 3, not 1 == 2, 0 or 'a', 1 and 0", "[True, True, 'a', 0]"),
        ("'a' if 'x' in 'xyz' else nothing", "a"),
        ("2 not in [1, 3] and None is None", "True"),
        ("'1 2 3'.split(' ')[-1] + 'abcdef'[1:5:2] + 'abc'[::-1]", "3bdcba"),
        ("[float(x) * 2 for x in xacro.tokenize('1, 2;3') if x != '2']", "[2.0, 6.0]"),
        ("dict(a=1, b=dict(c=2))['b'].c + dict().get('z', 5)", "7"),
        ("'j%02d_%s_%.1f' % (3, 'x', 0.26)", "j03_x_0.3"),
        ("round(degrees(math.atan2(1, 1))), round(2.5), round(pi, 2), max(1, 3, 2), int(-1.7)", "[45, 2, 3.14, 3, -1]"),
    ] {
        let model = load(&format!("<link name=\"${{{expression}}}\"/>")).unwrap();
        assert_eq!(model.links()[0].name, value, "{expression}");
    }
}

#[test]
fn macros_have_scopes_defaults_blocks_and_recursion() {
    let model = load(
        r#"<xacro:property name="step" value="${unit * 2}"/><xacro:property name="unit" value="0.1"/>
        <xacro:property name="unit" default="9"/><xacro:property name="names" value="${['a', 'b']}"/>
        <xacro:macro name="chain" params="parent step:=^|5 axis:='0 0 1' *limit">
          <xacro:if value="${names}">
            <xacro:property name="name" value="${names.pop(0)}"/>
            <xacro:element xacro:name="link"><xacro:attribute name="name" value="${name}"/></xacro:element>
            <joint name="$${${name}}" type="revolute"><parent link="${parent}"/><child link="${name}"/>
              <origin xyz="0 0 ${step}"/><axis xyz="${axis}"/><xacro:insert_block name="limit"/></joint>
            <xacro:call macro="chain" parent="${name}" step="${step + 1}"><xacro:insert_block name="limit"/></xacro:call>
            <xacro:property name="root" value="${parent}" scope="parent"/>
          </xacro:if>
        </xacro:macro>
        <xacro:chain parent="base"><limit lower="${-unit}" upper="1"/></xacro:chain>
        <xacro:unless value="false"><link name="${root}"/></xacro:unless>"#,
    );
    let model = model.unwrap();
    let joints = model.joints().iter().map(|it| (it.name.as_str(), it.origin.translation.z, it.axis.z, it.limits[0]));
    assert_eq!(Vec::from_iter(joints), [("${a}", 0.2, 1.0, -0.1), ("${b}", 1.2, 1.0, -0.1)]);
    assert_eq!(model.links()[0].name, "base");
}

#[test]
fn a_workspace_loads_with_its_packages_arguments_and_yaml() {
    let folder = tempfile::tempdir().unwrap();
    let cell = "\u{feff}<robot name=\"$(arg name)\">\r\n<xacro:arg name=\"name\" default=\"cell\"/>
        <xacro:include filename=\"$(find arm)/arm.xacro\" ns=\"arm\"/><xacro:arm.make kind=\"$(arg kind)\"/>
        <gazebo file=\"$(find absent)/controllers.yaml\"/></robot>";
    let arm = r#"<robot><xacro:property name="kinds" value="${xacro.load_yaml('kinds.yaml')}" lazy_eval="false"/>
        <xacro:macro name="make" params="kind"><link name="a"/>
        <link name="b"><collision><geometry><mesh filename="file://$(find arm)/b.obj"/></geometry></collision></link>
        <joint name="j" type="revolute"><parent link="a"/><child link="b"/><limit lower="0" upper="${kinds[kind].turn}"/></joint>
        </xacro:macro></robot>"#;
    write(
        &folder.path().join("src"),
        &[
            ("ours/cell/package.xml", "<package><name>cell</name></package>"),
            ("ours/cell/cell.xacro", cell),
            ("vendor/description/package.xml", "<package><name>arm</name></package>"),
            ("vendor/description/arm.xacro", arm),
            ("vendor/description/kinds.yaml", "small: {turn: 0, turn: !degrees 90}\nbroken: {turn: much}"),
            ("vendor/description/b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"),
        ],
    );
    let load = |kind: Option<&str>| {
        let arguments = kind.iter().map(|kind| ("kind".to_owned(), kind.to_string())).collect();
        let options = UrdfOptions { arguments, ..UrdfOptions::default() };
        Model::load_urdf_with(&folder.path().join("src/ours/cell/cell.xacro"), &options)
    };
    let model = load(Some("small")).unwrap();
    assert_eq!((model.name(), model.joints()[0].limits[1]), ("cell", std::f64::consts::FRAC_PI_2));
    assert_eq!(model.sources().count(), 4);
    assert!(load(None).unwrap_err().message().contains("kind:=VALUE"));
    let error = load(Some("broken")).unwrap_err();
    assert!(error.file().unwrap().ends_with("arm.xacro") && error.line() == Some(4), "{error}");
}

#[test]
fn faults_and_endless_expansions_are_refused_at_their_line() {
    let doubling = r#"<xacro:macro name="m" params="n"><xacro:if value="${n}"><xacro:m n="${n-1}"/><xacro:m n="${n-1}"/></xacro:if></xacro:macro><xacro:m n="40"/>"#;
    for (contents, cause) in [
        ("<link name=\"${nothing}\"/>", "no property `nothing`"),
        ("<link name=\"${1 / 0}\"/>", "divides by zero"),
        ("<link name=\"${(lambda x: x)(1)}\"/>", "`lambda` is not supported"),
        ("<link name=\"${'a' * 10**12}\"/>", "beyond the limits"),
        ("<link name=\"${a\"/>", "never closed"),
        ("<xacro:property name=\"a\" value=\"${a}\"/><link name=\"${a}\"/>", "in terms of itself"),
        ("<xacro:if value=\"maybe\"/>", "neither true nor false"),
        ("<xacro:arm/>", "no macro `arm`"),
        ("<xacro:macro name=\"m\" params=\"a\"/><xacro:m/>", "needs `a`"),
        ("<xacro:macro name=\"m\"><xacro:m/></xacro:macro><xacro:m/>", "nested beyond"),
        ("<xacro:include filename=\"r.xacro\"/>", "nested beyond"),
        ("<xacro:include filename=\"other.xacro\"/>", "was not found"),
        ("<xacro:if value=\"1\">${xacro.fatal('no such arm')}</xacro:if>", "no such arm"),
        (doubling, "too large"),
    ] {
        let error = load(contents).unwrap_err();
        assert!(error.message().contains(cause) && error.line() == Some(2), "{error}");
    }
}
