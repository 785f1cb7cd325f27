//! Mesh files give the shapes that they describe, or an error that says why not.

mod collada;
mod gltf;
mod obj;
mod ply;
mod polygons;
mod stl;

use std::collections::HashMap;

use tampr_robot::math::Vector;
use tampr_robot::{Mesh, read_patches};
use tempfile::TempDir;

/// A tetrahedron whose sides along x, y and z are 1, 2 and 3 long, so that its volume is 1.
const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
const FACES: [[usize; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
/// An L of area 3. A fan about its first corner would reach outside it.
const ELL: &str = "2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0\n2 0 0\n";

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, String> {
    Mesh::load(&folder_with(&[(name, bytes.as_ref())]).path().join(name), Vector::repeat(1.0))
}

/// Each patch's colour and number of triangles, for the first of these files.
fn colors(files: &[(&str, &[u8])]) -> Vec<(Option<[f64; 3]>, usize)> {
    let patches = read_patches(&folder_with(files).path().join(files[0].0)).unwrap();
    patches.iter().map(|patch| (patch.color, patch.triangles.len())).collect()
}

#[track_caller]
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "there is no `{from}`");
    text.replace(from, to)
}

#[track_caller]
fn check_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let error = load(name, bytes).unwrap_err();
    assert!(error.contains(cause), "expected `{cause}`, but got `{error}`");
}

fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vector; 3]> {
    mesh.triangles().iter().map(|triangle| triangle.map(|corner| mesh.vertices()[corner as usize]))
}

/// Whether every edge is run along as often one way as the other.
fn is_closed(mesh: &Mesh) -> bool {
    let mut balance = HashMap::<_, i32>::new();
    for (from, to) in mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
    }
    balance.values().all(|&sum| sum == 0)
}

/// The mesh is closed, faces outwards, and has this volume and this bounding box.
#[track_caller]
fn check_solid(mesh: &Mesh, volume: f64, low: [f64; 3], high: [f64; 3]) {
    let first = mesh.vertices()[0];
    let found: f64 = triangles(mesh).map(|[a, b, c]| (a - first).dot(&(b - a).cross(&(c - a))) / 6.0).sum();
    assert!(is_closed(mesh) && (found - volume).abs() < 1e-6 * volume, "the volume is {found}: {mesh:?}");
    let (least, most) = mesh.vertices().iter().fold((first, first), |(low, high), it| (low.inf(it), high.sup(it)));
    assert!((least - Vector::from(low)).norm() + (most - Vector::from(high)).norm() < 1e-9, "{least:?} to {most:?}");
}

#[track_caller]
fn check_tetrahedron(name: &str, bytes: impl AsRef<[u8]>) {
    let mesh = load(name, bytes).unwrap();
    check_solid(&mesh, 1.0, [0.0; 3], [1.0, 2.0, 3.0]);
    assert_eq!((mesh.vertices().len(), mesh.triangles().len()), (4, 4));
}

/// The triangles all face up, and have this area between them.
#[track_caller]
fn check_flat(mesh: &Mesh, area: f64) {
    let areas = Vec::from_iter(triangles(mesh).map(|[a, b, c]| (b - a).cross(&(c - a)).z / 2.0));
    assert!(areas.iter().all(|&it| it >= 0.0) && (areas.iter().sum::<f64>() - area).abs() < 1e-9, "{areas:?}");
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn minus_zero_is_the_same_corner_as_zero() {
    let mut faces = FACES.map(|face| face.map(|corner| Vector::from(CORNERS[corner].map(f64::from))));
    faces[0][0].y = -0.0;
    assert_eq!(Mesh::new(faces).unwrap().vertices().len(), 4);
}

#[test]
fn rounding_in_a_file_opens_no_crack() {
    let text = stl::text();
    check_tetrahedron("a.stl", text.replacen("vertex 0 2 0", "vertex -1.2e-16 1.9999999999999998 -0.0", 1));
    let apart = load("a.stl", text.replacen("vertex 0 2 0", "vertex 1e-8 2 0", 1)).unwrap();
    assert_eq!(apart.vertices().len(), 5);
}

#[test]
fn a_mirroring_scale_keeps_the_outside_out() {
    let folder = folder_with(&[("a.stl", stl::text().as_bytes())]);
    let scaled = |scale: [f64; 3]| Mesh::load(&folder.path().join("a.stl"), scale.into()).unwrap();
    check_solid(&scaled([-2.0, 1.0, 1.0]), 2.0, [-2.0, 0.0, 0.0], [0.0, 2.0, 3.0]);
    check_solid(&scaled([-1.0, -1.0, 1.0]), 1.0, [-1.0, -2.0, 0.0], [0.0, 0.0, 3.0]);
}

#[test]
fn a_file_with_no_known_extension_is_read_by_its_contents() {
    let texts = [stl::text(), obj::TETRAHEDRON.to_owned(), collada::placed("<node>HERE</node>")];
    let binaries = [stl::binary("part", 4), gltf::glb(&gltf::document()), ply::binary("little")];
    texts.map(String::into_bytes).iter().chain(&binaries).for_each(|bytes| check_tetrahedron("part.mesh", bytes));
    check_refused("part.step", "ISO-10303-21;\n", "not an STL, OBJ, COLLADA, glTF, GLB or PLY file");
    check_refused("part.stl", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull");
}

#[test]
fn damaged_binary_files_cause_no_panic() {
    let files =
        [("a.stl", stl::binary("solid", 4)), ("a.glb", gltf::glb(&gltf::document())), ("a.ply", ply::binary("big"))];
    for (name, bytes) in files {
        for at in 0..bytes.len() {
            assert!(load(name, &bytes[..at]).is_err(), "{name} was cut to {at} bytes");
            for byte in [0, b'9', 0xff] {
                drop(load(name, [&bytes[..at], &[byte], &bytes[at + 1..]].concat()));
            }
        }
    }
}
