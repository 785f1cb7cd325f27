use tampr_robot::read_points;

use crate::{CORNERS, ELL, FACES, check_flat, check_refused, check_tetrahedron, edited, folder_with, load};

/// It has an element before the vertices, and lists besides those of the corners.
const HEADER: &str = "ply
format ascii 1.0
element camera 1
property list uchar uchar pixels
element vertex 4
property list uchar uchar views
property float x
property float y
property float z
element face 4
property uchar flags
property list uchar ushort vertex_indices
end_header
";

fn text() -> String {
    format!("{HEADER}2 7 7\n0 0 0 0\n1 7 1 0 0\n0 0 2 0\n0 0 0 3\n7 3 0 2 1\n7 3 0 1 3\n7 3 0 3 2\n7 3 1 2 3\n")
}

pub fn binary(order: &str) -> Vec<u8> {
    let ordered = |bytes: &[u8]| if order == "big" { bytes.to_vec() } else { bytes.iter().rev().copied().collect() };
    let vertices = CORNERS.map(|corner| [vec![1, 7], corner.map(|it| ordered(&it.to_be_bytes())).concat()].concat());
    let faces = FACES.map(|face| [vec![7, 3], face.map(|it| ordered(&[0, it as u8])).concat()].concat());
    let header = edited(HEADER, "ascii", &format!("binary_{order}_endian"));
    [header.as_bytes(), &[2, 7, 7], &vertices.concat(), &faces.concat()].concat()
}

#[test]
fn one_file_is_both_a_mesh_and_a_cloud() {
    let windows = format!("\u{feff}{}", edited(&text(), "\n", " \r\n"));
    let latin = [b"ply\ncomment caf\xe9", &text().as_bytes()[3..]].concat();
    for bytes in [
        text().into_bytes(),
        windows.into_bytes(),
        edited(&text(), "\n", "\r").into_bytes(),
        latin,
        binary("little"),
        binary("big"),
    ] {
        check_tetrahedron("a.ply", &bytes);
        let points = read_points(&folder_with(&[("a.ply", &bytes)]).path().join("a.ply")).unwrap();
        assert_eq!(points, CORNERS.map(|corner| corner.map(f64::from)));
    }
}

#[test]
fn concave_faces_and_strips() {
    let file = |element: &str, face: &str| {
        let vertices = "element vertex 6\nproperty double x\nproperty double y\nproperty double z";
        let faces = format!("element {element} 1\nproperty list int int vertex_index");
        format!("ply\nformat ascii 1.0\n{faces}\n{vertices}\nend_header\n{face}\n{ELL}")
    };
    check_flat(&load("a.ply", file("face", "6 0 1 2 3 4 5")).unwrap(), 3.0);
    check_flat(&load("a.ply", file("tristrips", "9 5 0 4 1 -1 2 3 1 4")).unwrap(), 3.0);
}

#[test]
fn errors_give_the_line() {
    for (from, to, cause) in [
        ("7 3 1 2 3", "7 3 1 2 4", "line 22: face 4 names vertex 4, but there are 4"),
        ("7 3 1 2 3", "7 3 1 2", "line 22: the line ends before its `vertex_indices` does"),
        ("0 0 2 0", "0 0 two 0", "line 17: `two` is not a number"),
        ("float y", "real y", "line 8: `real` is not a type"),
        ("face 4", "face 4000000000", "cut short"),
        ("face 4", "face 0", "`cloud`"),
    ] {
        check_refused("a.ply", edited(&text(), from, to), cause);
    }
}
