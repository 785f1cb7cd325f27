use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tampr_robot::Model;

use crate::{CORNERS, FACES, check_refused, check_solid, check_tetrahedron, colors, folder_with, load};

/// The tetrahedron's corners as floats, then its faces, its corners again with a spare byte each, and a strip.
fn buffer() -> Vec<u8> {
    let floats = CORNERS.as_flattened().iter().flat_map(|it| it.to_le_bytes());
    let faces = FACES.as_flattened().iter().map(|&it| it as u8);
    let bytes = CORNERS.into_iter().flat_map(|[x, y, z]| [x as u8, y as u8, z as u8, 99]);
    floats.chain(faces).chain(bytes).chain([0, 2, 1, 3, 0, 2, 0, 0]).collect()
}

pub fn document() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5121, "count": 12, "type": "SCALAR" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 84 },
            { "buffer": 0, "byteOffset": 60, "byteLength": 16, "byteStride": 4 },
        ],
        "buffers": [{ "byteLength": 84 }],
    })
}

/// The document with each value put at its path, such as `/nodes/0/scale`.
fn edited(edits: &[(&str, Value)]) -> Value {
    let mut document = document();
    for (path, value) in edits {
        let (parent, key) = path.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    document
}

pub fn glb(document: &Value) -> Vec<u8> {
    let chunk = |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let text = document.to_string();
    let text = format!("{text:0$}", text.len().next_multiple_of(4));
    let chunks = [chunk(b"JSON", text.as_bytes()), chunk(b"BIN\0", &buffer())].concat();
    [b"glTF\x02\0\0\0", &(chunks.len() as u32 + 12).to_le_bytes()[..], &chunks].concat()
}

#[track_caller]
fn check_edited(edits: &[(&str, Value)], volume: f64, low: [f64; 3], high: [f64; 3]) {
    check_solid(&load("a.glb", glb(&edited(edits))).unwrap(), volume, low, high);
}

#[test]
fn a_buffer_may_be_a_chunk_or_be_embedded() {
    check_tetrahedron("a.glb", glb(&document()));
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(buffer()));
    check_tetrahedron("a.gltf", format!("\u{feff}{:#}", edited(&[("/buffers/0/uri", uri.into())])));
}

#[test]
fn a_buffer_in_another_file_is_among_the_robots_sources() {
    let text = edited(&[("/buffers/0/uri", "my%20data.bin".into())]).to_string();
    let folder = folder_with(&[("a.gltf", text.as_bytes()), ("my data.bin", &buffer())]);
    let urdf =
        "<robot><link name='l'><collision><geometry><mesh filename='a.gltf'/></geometry></collision></link></robot>";
    let model = Model::parse_urdf(urdf, folder.path()).unwrap();
    assert!(model.sources().any(|file| file.ends_with("my data.bin")));
    check_refused("a.gltf", text, "my data.bin`");
}

#[test]
fn nodes_place_their_meshes() {
    let turn = [0.0, 0.0, 0.5f64.sqrt(), 0.5f64.sqrt()];
    let nodes = |nodes: Value| [("/nodes", nodes)];
    let all = json!([{ "mesh": 0, "translation": [5, 0, 0], "rotation": turn, "scale": [-2, 1, 1] }]);
    check_edited(&nodes(all), 2.0, [3.0, -2.0, 0.0], [5.0, 0.0, 3.0]);
    let matrix = json!([{ "mesh": 0, "matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1] }]);
    check_edited(&nodes(matrix), 1.0, [3.0, 6.0, 7.0], [5.0, 7.0, 10.0]);
    let tree =
        json!([{ "rotation": turn, "children": [1, 2] }, { "mesh": 0, "translation": [5, 0, 0] }, { "mesh": 0 }]);
    check_edited(&nodes(tree.clone()), 2.0, [-2.0, 0.0, 0.0], [0.0, 6.0, 3.0]);
    check_edited(&[("/nodes", tree.clone()), ("/scenes", json!([]))], 2.0, [-2.0, 0.0, 0.0], [0.0, 6.0, 3.0]);
    let scenes = json!([{ "nodes": [0] }, { "nodes": [2] }]);
    check_edited(&[("/nodes", tree), ("/scenes", scenes), ("/scene", 1.into())], 1.0, [0.0; 3], [1.0, 2.0, 3.0]);
    // There is a copy at each of the tetrahedron's own corners.
    let copies = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    check_edited(&[("/nodes/0/extensions", copies)], 4.0, [0.0; 3], [2.0, 4.0, 6.0]);
}

#[test]
fn accessors_may_be_quantised_interleaved_or_sparse() {
    let mut edits = vec![("/accessors/0/bufferView", 1.into()), ("/accessors/0/componentType", 5121.into())];
    check_edited(&edits, 1.0, [0.0; 3], [1.0, 2.0, 3.0]);
    edits.extend([("/accessors/0/normalized", true.into()), ("/nodes/0/scale", json!([255, 255, 255]))]);
    check_edited(&edits, 1.0, [0.0; 3], [1.0, 2.0, 3.0]);
    // The last face's indices are 1, 2 and 3, and the corner that is left out is zero.
    let indices = json!({ "bufferView": 0, "byteOffset": 57, "componentType": 5121 });
    let sparse = json!({ "count": 3, "indices": indices, "values": { "bufferView": 0, "byteOffset": 12 } });
    check_edited(
        &[("/accessors/0/bufferView", Value::Null), ("/accessors/0/sparse", sparse)],
        1.0,
        [0.0; 3],
        [1.0, 2.0, 3.0],
    );
}

#[test]
fn strips_and_fans_are_surfaces_and_lines_are_not() {
    let mode = |mode: u32| ("/meshes/0/primitives/0/mode", Value::from(mode));
    let strip = [mode(5), ("/accessors/1/byteOffset", 76.into()), ("/accessors/1/count", 6.into())];
    check_tetrahedron("a.glb", glb(&edited(&strip)));
    let fan = load("a.glb", glb(&edited(&[mode(6), ("/meshes/0/primitives/0/indices", Value::Null)]))).unwrap();
    assert_eq!(fan.triangles(), [[0, 1, 2], [0, 2, 3]]);
    check_refused("a.glb", glb(&edited(&[mode(1)])), "no triangles");
}

#[test]
fn a_material_gives_its_base_color() {
    let materials = json!([{ "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0, 0.25, 1] } }]);
    let document = edited(&[("/materials", materials), ("/meshes/0/primitives/0/material", 0.into())]);
    assert_eq!(colors(&[("a.glb", &glb(&document))]), [(Some([0.5, 0.0, 0.25]), 4)]);
}

#[test]
fn errors_give_the_cause() {
    for (path, value, cause) in [
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "export it without compression"),
        ("/extensionsRequired", json!(["EXT_meshopt_compression"]), "export it without compression"),
        ("/extensionsRequired", json!(["ACME_voxels"]), "requires the extension `ACME_voxels`"),
        ("/asset/version", json!("1.0"), "it is glTF 1.0"),
        ("/nodes/0/mesh", json!(3), "there is no mesh 3"),
        ("/nodes/0/children", json!([0]), "a node contains itself"),
        ("/nodes/0/scale", json!([1, 1]), "not valid glTF"),
        ("/accessors/0/count", json!(3), "mesh 0: it names item 3 of an accessor that has 3"),
        ("/accessors/0/count", json!(u64::MAX), "do not fit in buffer view 0"),
        ("/accessors/0/bufferView", Value::Null, "accessor 0: it has no data"),
        ("/bufferViews/0/byteLength", json!(999), "buffer 0 is cut short"),
    ] {
        check_refused("a.glb", glb(&edited(&[(path, value)])), cause);
    }
}
