use crate::Folder;

#[test]
fn the_starter_scene_has_a_plan_and_replaces_nothing() {
    let folder = Folder::new();
    folder.run("init", 0);
    assert!(folder.run("plan scene.toml --time-limit 60", 0).starts_with("  1. (pick lid)"));
    folder.write("scene.toml", "mine");
    assert!(folder.run("init", 2).contains("exists already") && folder.read("scene.toml") == "mine");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Folder::new().run(&format!("completions {shell}"), 0).contains("time-limit"), "{shell}");
    }
}

/// The end of what `tampr robot` prints, which goes into a scene.
fn table(folder: &Folder, arguments: &str) -> String {
    let report = folder.run(&format!("robot {arguments}"), 0);
    report[report.find("[robot]").unwrap()..].to_owned()
}

#[test]
fn an_mjcf_file_gives_a_whole_scene() {
    let folder = Folder::new();
    folder.write("cell.xml", include_str!("../../../../tests/scenes/cell.xml"));
    let table = table(&folder, "cell.xml");
    assert!(table.contains(r#"approach = "-z", closing = "+y", opening = 0.06, joint = "left""#), "{table}");
    assert!(table.contains(r#"start = { "x" = 0.2, "y" = 0.1, "z" = -0.2, "turn" = 0.0 }"#), "{table}");
    let goal = "(and (in cube tray) (closed gate/hinge) (robot-at home))";
    folder.write("scene.toml", &format!("goal = '{goal}'\nmjcf = 'cell.xml'\n{table}"));
    assert!(folder.run("plan scene.toml --time-limit 120", 0).contains("(place cube tray)"));
}

/// A gantry whose hand hangs below its last joint, in a frame that is turned by `rpy`, with these links on it.
fn gantry(rpy: &str, fingers: &str) -> String {
    let slides = [("x", "1 0 0", "base"), ("y", "0 1 0", "x"), ("z", "0 0 1", "y")].map(|(name, axis, parent)| {
        format!(r#"<xacro:part name="{name}" on="{parent}" type="prismatic" axis="{axis}" range="${{[-0.5, 0.5]}}"/>"#)
    });
    format!(
        r#"<robot name="gantry"><xacro:macro name="part" params="name on type:=fixed axis:='0 0 1' range:=${{[0,0]}} at:='0 0 0' rpy:='0 0 0' box:='' centre:='0 0 0' follows:=''">
          <link name="${{name}}"><xacro:if value="${{box != ''}}"><collision><origin xyz="${{centre}}"/><geometry><box size="${{box}}"/></geometry></collision></xacro:if></link>
          <joint name="${{name}}" type="${{type}}"><parent link="${{on}}"/><child link="${{name}}"/><origin xyz="${{at}}" rpy="${{rpy}}"/>
            <axis xyz="${{axis}}"/><limit lower="${{range[0]}}" upper="${{range[1]}}"/>
            <xacro:if value="${{follows != ''}}"><mimic joint="${{follows[0]}}" multiplier="${{follows[1]}}"/></xacro:if></joint>
        </xacro:macro><link name="base"/>{}<xacro:part name="mast" on="z" box="0.03 0.03 0.2" centre="0 0 0.15"/>
        <xacro:part name="palm" on="z" type="revolute" range="${{[-3.2, 3.2]}}" rpy="{rpy}" box="0.03 0.08 0.03" centre="0 0 -0.015"/>{fingers}</robot>"#,
        slides.concat()
    )
}

#[test]
fn the_printed_table_picks_up_a_cube_with_any_kind_of_gripper() {
    let finger = |name: &str, side: f64, rest: &str| {
        let (y, centre) = (0.005 * side, format!("0 {} 0.04", 0.005 * side));
        format!(r#"<xacro:part name="{name}" at="0 {y} 0" box="0.02 0.01 0.08" centre="{centre}" {rest}/>"#)
    };
    let slide =
        |side: f64| format!(r#"on="palm" type="prismatic" axis="0 1 0" range="${{sorted([0, {}])}}""#, 0.03 * side);
    let hinge = r#"on="palm" type="revolute" axis="1 0 0" range="${[-1.5, 0]}""#;
    let linkage = |name: &str, side: f64| {
        format!(
            r#"<xacro:part name="{name}" on="palm" type="revolute" axis="{} 0 0" range="${{[0, 0.6]}}" at="0 {} 0" box="0.01 0.004 0.05" centre="0 0 0.025" follows="{}"/>
            <xacro:part name="{name}_pad" on="{name}" type="revolute" axis="{side} 0 0" range="${{[0, 0.6]}}" at="0 0 0.05" box="0.02 0.01 0.04" centre="0 0 0.02" follows="${{['a', 1]}}"/>"#,
            -side,
            0.005 * side,
            if name == "a" { "" } else { "${['a', 1]}" }
        )
    };
    let prong =
        |name: &str, y: f64| format!(r#"<xacro:part name="{name}" on="palm" at="0 {y} 0.03" box="0.02 0.01 0.06"/>"#);
    for (fingers, expected) in [
        (finger("a", 1.0, &slide(1.0)) + &finger("b", -1.0, &slide(-1.0)), r#"closing = "+y", opening = 0.07, joint"#),
        (finger("a", 1.0, hinge) + &finger("b", -1.0, "on=\"palm\""), r#"joint = "a""#),
        // Each pad swings out by 0.05 sin 0.6.
        (linkage("a", 1.0) + &linkage("b", -1.0), r#"closing = "+y", opening = 0.056, joint = "a""#),
        (prong("a", 0.03) + &prong("b", -0.03), r#"closing = "+y", opening = 0.05 }"#),
        // The flange lies behind its own origin.
        (String::new(), r#"kind = "contact", link = "palm", approach = "+z" }"#),
    ] {
        let folder = Folder::new();
        folder.write("gantry.xacro", &gantry("${pi} 0 0.3", &fingers));
        let table = table(&folder, "gantry.xacro");
        assert!(table.contains(expected) && table.contains(r#"approach = "+z""#), "{table}");
        let bodies = "fixed = [{ name = 'bench', box = [1, 1, 0.1], position = [0, 0, -0.35] }]
            movable = [{ name = 'cube', box = [0.03, 0.03, 0.03], position = [0.2, 0.1, -0.285] }]";
        folder.write("scene.toml", &format!("goal = '(holding cube)'\n{bodies}\n{table}"));
        folder.run("plan scene.toml --time-limit 120", 0);
    }
}

#[test]
fn an_srdf_chooses_the_joints_and_the_start() {
    let folder = Folder::new();
    folder.write("gantry.xacro", &gantry("${pi} 0 0", ""));
    let srdf = r#"<robot name="gantry"><group name="lift"><chain base_link="y" tip_link="z"/></group>
        <group name="arm"><group name="lift"/><joint name="palm"/><group name="arm"/></group><group name="wrist"><link name="palm"/></group>
        <group_state name="ready" group="arm"><joint name="x" value="0.25"/><joint name="z" value="$(arg height)"/></group_state>
        <end_effector name="cup" parent_link="palm" group="none" parent_group="arm"/></robot>"#;
    folder.write("gantry.srdf.xacro", srdf);
    let command = "gantry.xacro height:=0.125 --srdf gantry.srdf.xacro";
    let whole = table(&folder, command);
    assert!(whole.contains("start = { \"z\" = 0.125, \"palm\" = 0.0 }\nlocked = { \"x\" = 0.25 }"), "{whole}");
    folder.write("scene.toml", &format!("goal = '(robot-at ready)'\n{whole}"));
    folder.run("plan scene.toml", 0);
    assert!(table(&folder, &format!("{command} --arm wrist")).contains("start = { \"palm\" = 0.0 }"));
    assert!(folder.run(&format!("robot {command} --arm wirst"), 2).contains("`wrist`"));
}

#[test]
fn an_exported_scene_gives_its_own_gripper_back() {
    let folder = Folder::new();
    folder.write("bin.obj", include_str!("../../../../scenes/bin.obj"));
    let bin = "[[fixed]]\nname = 'bin'\nmesh = { file = 'bin.obj' }\nposition = [0.5, 0.3, 0]";
    folder.write("scene.toml", &format!("goal = '(and)'\nrobot = {{ builtin = 'arm' }}\n{bin}"));
    folder.run("export scene.toml --format mjcf --output cell.xml", 0);
    let table = table(&folder, "cell.xml");
    assert!(table.contains(r#"closing = "+y", opening = 0.09, joint = "left_finger_joint""#), "{table}");
    // The bin's pieces are given by their vertices alone.
    folder.write("back.toml", &format!("goal = '(and)'\nmjcf = 'cell.xml'\n{table}"));
    folder.run("plan back.toml", 0);
}

#[test]
fn a_robot_with_wheels_is_told_how_to_drive() {
    let folder = Folder::new();
    let wheel = |name: &str| {
        format!(
            r#"<link name="{name}"/><joint name="{name}" type="continuous"><parent link="ground"/><child link="{name}"/></joint>"#
        )
    };
    let urdf = r#"<robot name="cart"><link name="ground"/><link name="arm"/>
        <joint name="lift" type="prismatic"><parent link="ground"/><child link="arm"/><limit upper="1"/></joint>
        <link name="hand"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
        <joint name="reach" type="prismatic"><parent link="arm"/><child link="hand"/><limit upper="1"/></joint></robot>"#;
    folder.write("still.urdf", urdf);
    folder.write("wheeled.urdf", &urdf.replace("</robot>", &format!("{}{}</robot>", wheel("left"), wheel("right"))));
    assert!(folder.run("robot wheeled.urdf", 0).contains("add `base = "));
    assert!(!folder.run("robot still.urdf", 0).contains("add `base = "));
}
