use crate::{ELL, check_flat, check_refused, check_solid, check_tetrahedron, colors, edited, load, utf16};

const POSITIONS: &str = "0 0 0 1 0 0 0 2 0 0 0 3";
const FACES: &str = r##"<triangles material="skin">INPUT<p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles>"##;
const INSTANCE: &str = r##"<instance_geometry url="#part"/>"##;

fn document(positions: &str, faces: &str, nodes: &str) -> String {
    let faces = faces.replace("INPUT", r##"<input semantic="VERTEX" source="#corners" offset="0"/>"##);
    let nodes = nodes.replace("HERE", INSTANCE);
    format!(
        r##"<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="1"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="part"><mesh>
<source id="positions"><float_array id="numbers">{positions}</float_array>
<technique_common><accessor source="#numbers" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
</technique_common></source><vertices id="corners"><input semantic="POSITION" source="#positions"/></vertices>
{faces}
</mesh></geometry></library_geometries><library_nodes/>
<library_visual_scenes><visual_scene id="unused"/><visual_scene id="world">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#world"/></scene></COLLADA>"##
    )
}

/// The tetrahedron, wherever `nodes` says `HERE`.
pub fn placed(nodes: &str) -> String {
    document(POSITIONS, FACES, nodes)
}

fn with_library(nodes: &str, library: &str) -> String {
    edited(&placed(nodes), "<library_nodes/>", &library.replace("HERE", INSTANCE))
}

#[test]
fn each_kind_of_transform() {
    for (transform, volume, low, high) in [
        ("<translate>5 0 -1</translate>", 1.0, [5.0, 0.0, -1.0], [6.0, 2.0, 2.0]),
        ("<translate>1e-6 0 0</translate>", 1.0, [1e-6, 0.0, 0.0], [1.000001, 2.0, 3.0]),
        ("<rotate>0 0 2 90</rotate>", 1.0, [-2.0, 0.0, 0.0], [0.0, 1.0, 3.0]),
        ("<rotate>0 0 0 0</rotate>", 1.0, [0.0; 3], [1.0, 2.0, 3.0]),
        ("<scale>1.001 1 1</scale>", 1.001, [0.0; 3], [1.001, 2.0, 3.0]),
        ("<scale>-2 1 1</scale>", 2.0, [-2.0, 0.0, 0.0], [0.0, 2.0, 3.0]),
        ("<matrix>0 -1 0 5 1 0 0 6 0 0 1 7 0 0 0 1</matrix>", 1.0, [3.0, 6.0, 7.0], [5.0, 7.0, 10.0]),
        ("<lookat>5 0 0 0 0 0 0 0 1</lookat>", 1.0, [5.0, 0.0, 0.0], [8.0, 1.0, 2.0]),
        ("<skew>45 0 1 0 1 0 0</skew>", 1.0, [0.0; 3], [2.0, 2.0, 3.0]),
        ("<rotate>0 0 1 90</rotate><translate>5 0 0</translate>", 1.0, [-2.0, 5.0, 0.0], [0.0, 6.0, 3.0]),
    ] {
        check_solid(&load("a.dae", placed(&format!("<node>{transform}HERE</node>"))).unwrap(), volume, low, high);
    }
}

#[test]
fn the_unit_scales_translations_too() {
    let text = edited(&placed("<node><translate>500 0 0</translate>HERE</node>"), r#"meter="1""#, r#"meter="0.001""#);
    check_solid(&load("a.dae", text).unwrap(), 1e-9, [0.5, 0.0, 0.0], [0.501, 0.002, 0.003]);
}

#[test]
fn a_parent_moves_its_children_and_not_its_siblings() {
    let nodes = "<node><rotate>0 0 1 90</rotate><node><translate>5 0 0</translate>HERE</node></node><node>HERE</node>";
    check_solid(&load("a.dae", placed(nodes)).unwrap(), 2.0, [-2.0, 0.0, 0.0], [1.0, 6.0, 3.0]);
}

#[test]
fn a_library_node_stands_at_each_of_its_instances() {
    let library = r#"<library_nodes><node id="left leg"><translate>0 0 1</translate>HERE</node></library_nodes>"#;
    let nodes = r##"<node><translate>5 0 0</translate><instance_node url="#left leg"/></node>
        <node><scale>1 1 -1</scale><instance_node url="#left%20leg"/></node>"##;
    check_solid(&load("a.dae", with_library(nodes, library)).unwrap(), 2.0, [0.0, 0.0, -4.0], [6.0, 2.0, 4.0]);
}

#[test]
fn text_as_exporters_write_it() {
    let text = placed("<node>HERE</node>");
    for (from, to) in [
        ("Z_UP", "Y_UP"),
        ("Z_UP", "X_UP"),
        (r#"meter="1""#, r#"meter="1,0""#),
        (r#"<unit meter="1"/>"#, ""),
        ("<node>", r#"<node id="part">"#),
        ("0 1 3 0", "0 1 3 <!-- half --> 0"),
        (INSTANCE, ""),
        ("<node>", "<node><lookat>0 0 0 0 0 0 0 0 0</lookat><instance_camera/></node><node>"),
        ("</mesh>", "<lines><p>0 1</p></lines><triangles count='0'/></mesh>"),
    ] {
        check_tetrahedron("a.dae", edited(&text, from, to));
    }
    check_tetrahedron("a.dae", utf16(&text));
    let skin =
        r##"<library_controllers><controller id="rig"><skin source="#part"/></controller></library_controllers>"##;
    let rigged = with_library(r##"<node><translate>1 0 0</translate><instance_controller url="#rig"/></node>"##, skin);
    check_solid(&load("a.dae", rigged).unwrap(), 1.0, [1.0, 0.0, 0.0], [2.0, 2.0, 3.0]);
}

#[test]
fn indices_and_positions_may_be_interleaved_with_others() {
    let faces = r##"<triangles><input semantic="NORMAL" offset="0"/><input semantic="TEXCOORD" offset="0"/>
        <input semantic="VERTEX" source="#corners" offset="1"/><p>9 0 9 2 9 1 9 0 9 1 9 3 9 0 9 3 9 2 9 1 9 2 -1 3</p></triangles>"##;
    let text = document("8 8 7 0 0 0 7 1 0 0 7 0 2 0 7 0 0 3", faces, "<node>HERE</node>");
    check_tetrahedron("a.dae", edited(&text, r#"stride="3">"#, r#"stride="4" offset="2"><param/>"#));
}

#[test]
fn each_kind_of_primitive() {
    let positions = format!("{ELL} 0.25 0.25 0 0.75 0.25 0 0.75 0.75 0 0.25 0.75 0");
    for (faces, area) in [
        ("<polylist>INPUT<vcount>6</vcount><p>0 1 2 3 4 5</p></polylist>", 3.0),
        ("<polylist>INPUT<vcount>4 3 3</vcount><p>0 1 4 5 1 2 3 1 3 4</p></polylist>", 3.0),
        ("<polygons>INPUT<p>0 1 4 5</p><p>1 2 3 4</p></polygons>", 3.0),
        ("<polygons>INPUT<ph><p>0 1 2 3 4 5</p><h>6 7 8 9</h></ph></polygons>", 2.75),
        ("<polygons>INPUT<ph><p>0 1 2 3 4 5</p><h>9 8 7 6</h></ph></polygons>", 2.75),
        ("<tristrips>INPUT<p>5 0 4 1</p><p>2 3 1 4</p></tristrips>", 3.0),
        ("<tristrips>INPUT<p>5 0 4 1 1 2 2 3 1 4</p></tristrips>", 3.0),
        ("<trifans>INPUT<p>4 5 0 1</p><p>4 1 2 3</p></trifans>", 3.0),
    ] {
        check_flat(&load("a.dae", document(&positions, faces, "<node>HERE</node>")).unwrap(), area);
    }
}

#[test]
fn a_flat_mesh_may_leave_out_z() {
    let text = document("0 0 2 0 0 3", "<triangles>INPUT<p>0 1 2</p></triangles>", "<node>HERE</node>");
    check_flat(&load("a.dae", edited(&text, r#"stride="3""#, r#"stride="2""#)).unwrap(), 3.0);
}

#[test]
fn each_instance_binds_its_own_material() {
    let library = r##"<library_materials><material id="red"><instance_effect url="#paint"/></material></library_materials>
        <library_effects><effect id="paint"><profile_COMMON><technique><phong><ambient><color>0 0 0 1</color></ambient>
        <diffuse><color>0.5 0 0 1</color></diffuse></phong></technique></profile_COMMON></effect></library_effects>"##;
    let nodes = r##"<node>HERE<instance_geometry url="#part"><bind_material><technique_common>
        <instance_material symbol="skin" target="#red"/></technique_common></bind_material></instance_geometry></node>"##;
    assert_eq!(colors(&[("a.dae", with_library(nodes, library).as_bytes())]), [(None, 4), (Some([0.5, 0.0, 0.0]), 4)]);
}

#[test]
fn instances_that_multiply_are_refused() {
    // Each node instantiates the one before it twice.
    let doubling = |levels: u32| {
        let node = |at| format!("<node id='{at}'>{}</node>", format!("<instance_node url='#{}'/>", at - 1).repeat(2));
        let library = format!(
            "<library_nodes><node id='0'>HERE</node>{}</library_nodes>",
            String::from_iter((1..=levels).map(node))
        );
        with_library(&format!("<node><instance_node url='#{levels}'/></node>"), &library)
    };
    check_refused("a.dae", doubling(60), "more instances of nodes and parts than the limit of 1000000");
    let heavy = edited(&doubling(14), "<p>", &format!("<p>{}", "0 1 2 ".repeat(1000)));
    check_refused("a.dae", heavy, "more triangles than the limit of 10000000");
    check_refused("a.dae", placed("<node id='loop'><instance_node url='#loop'/></node>"), "a node contains itself");
}

#[test]
fn errors_give_the_line() {
    for (from, to, cause) in [
        ("1 2 3</p>", "1 2 4</p>", "line 8: a face names vertex 4"),
        ("1 2 3</p>", "1 2</p>", "line 8: its last triangle lacks a corner"),
        ("0 2 0 0", "0 two 0 0", "line 5: `two` is not a number"),
        (r#"meter="1""#, r#"meter="0""#, "line 3: `meter` must be a positive number"),
        ("#part", "#absent", "line 10: there is no `<geometry>` with the id `absent`"),
        ("#part", "other.dae#part", "line 10: `other.dae#part` is in another file"),
        ("<node>", "<node><translate>1 2</translate>", "line 10: `<translate>` needs 3 numbers, but has 2"),
        ("<node>", "<node><lookat>0 0 0 0 5 0 0 1 0</lookat>", "line 10: this `<lookat>` is degenerate"),
        ("<node>", "<node><skew>45 1 1 0 1 0 0</skew>", "line 10: this `<skew>` is degenerate"),
        ("</mesh>", "</mush>", "line 9: this is not valid XML"),
    ] {
        check_refused("a.dae", edited(&placed("<node>HERE</node>"), from, to), cause);
    }
}
