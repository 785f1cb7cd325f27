use crate::{check_refused, check_solid, check_tetrahedron, colors, edited, load, utf16};

pub const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

#[test]
fn text_as_exporters_write_it() {
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " # a note\n\n  "),
        (" ", "\t "),
        (" ", " \\\r\n"),
        ("v 1 0 0", "# from C:\\parts\\\nv 1. 0,0 +0e0"),
        ("v 0 2 0", "v 0 2 0 0.5 0.5 0.5"),
        ("v 0 2 0", "v 0 4 0 2"),
        ("v 0 0 3", "v 0 0 3\nv nan nan nan"),
        ("f 2 3 4\n", "f -3 -2 -1\nv 9 9 9"),
        ("f 2 3 4", "vt 0 0\nf 2/1 3//7 4/1/1"),
        ("f 2 3 4", "o other\ng\ns off\nl 1 2\np 1\nf 1 2\nf 2 3 4"),
        ("f 1 3 2", "mtllib absent.mtl\nusemtl absent\nf 1 3 2"),
    ] {
        check_tetrahedron("a.obj", edited(TETRAHEDRON, from, to));
    }
    let (vertices, faces) = TETRAHEDRON.split_at(TETRAHEDRON.find('f').unwrap());
    check_tetrahedron("a.obj", format!("\u{feff}{faces}{vertices}"));
    check_tetrahedron("a.obj", utf16(TETRAHEDRON));
}

#[test]
fn coordinates_far_from_the_origin_keep_their_digits() {
    let far = edited(&edited(TETRAHEDRON, "v 0 ", "v 4000000.01 "), "v 1 ", "v 4000000.02 ");
    check_solid(&load("a.obj", far).unwrap(), 0.01, [4000000.01, 0.0, 0.0], [4000000.02, 2.0, 3.0]);
}

#[test]
fn materials_give_colors() {
    let obj = edited(TETRAHEDRON, "f 1 2 4", "mtllib my paints.mtl\nusemtl dark red\nf 1 2 4\nusemtl grey");
    let library = b"newmtl dark red\nKa 1 1 1\nKd 0.5 0 0\n\nnewmtl grey\n\tKd 0.25\n";
    assert_eq!(
        colors(&[("a.obj", obj.as_bytes()), ("my paints.mtl", library)]),
        [(None, 1), (Some([0.5, 0.0, 0.0]), 1), (Some([0.25; 3]), 2)]
    );
}

#[test]
fn errors_give_the_line() {
    for (from, to, cause) in [
        ("f 2 3 4", "f 2 3 5", "line 8: a face names vertex 5, but there are 4"),
        ("f 2 3 4", "f 2 3 0", "line 8: `0` does not name a vertex"),
        ("f 2 3 4", "f 2 3 -5", "line 8: `-5` does not name a vertex"),
        ("v 0 2 0", "v 0 2", "line 3: a vertex needs 3 numbers"),
        ("v 0 2 0", "v 0 2mm 0", "line 3: `2mm` is not a number"),
        ("f 2 3 4", "surf 0 1 0 1 1 2 3 4", "line 8: free-form surfaces are not read"),
    ] {
        check_refused("a.obj", edited(TETRAHEDRON, from, to), cause);
    }
}
