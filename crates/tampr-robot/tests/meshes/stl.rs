use crate::{CORNERS, FACES, check_refused, check_tetrahedron, edited, utf16};

pub fn text() -> String {
    let facet = |face: [usize; 3]| {
        let vertices = face.map(|corner| CORNERS[corner]).map(|[x, y, z]| format!("vertex {x} {y} {z}\n")).concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    format!("solid part\n{}endsolid part\n", FACES.map(facet).concat())
}

pub fn binary(header: &str, count: u32) -> Vec<u8> {
    let record = |face: [usize; 3]| {
        let corners = face.map(|corner| CORNERS[corner].map(f32::to_le_bytes));
        [&[0; 12], corners.as_flattened().as_flattened(), &[0; 2]].concat()
    };
    [format!("{header:80}").as_bytes(), &count.to_le_bytes(), &FACES.map(record).concat()].concat()
}

#[test]
fn text_as_exporters_write_it() {
    for (from, to) in [
        (" part", ""),
        (" part", " vertex facet 2"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " "),
        (" ", " \t"),
        ("endfacet\n", "endfacet\nendsolid one\nsolid another\n"),
        ("endsolid part\n", ""),
        ("endsolid part\n", "endsolid part\n\0\0\0\u{1a}"),
        ("normal 0 0 0", "normal -1.#IND nan"),
        (" normal 0 0 0", ""),
        (" 2 ", " +0.2E+001 "),
        (" 2 ", " 2,000 "),
    ] {
        check_tetrahedron("a.stl", edited(&text(), from, to));
    }
    check_tetrahedron("A.STL", text().to_uppercase());
    check_tetrahedron("a.stl", format!("\u{feff}\n  {}", text()));
    check_tetrahedron("a.stl", utf16(&text()));
}

#[test]
fn binary_with_any_header_a_low_count_or_bytes_after_it() {
    for header in ["", "solid part", "plywood"] {
        for (count, tail) in
            [(4, &b""[..]), (4, b"\r\n"), (4, &[0; 100]), (4, &b"notes".repeat(10)), (0, b""), (3, b"")]
        {
            check_tetrahedron("a.stl", [&binary(header, count), tail].concat());
        }
    }
}

#[test]
fn errors_give_the_line() {
    let text = text();
    check_refused("a.stl", edited(&text, "0 2 0", "0 two 0"), "line 5: `two` is not a number");
    check_refused("a.stl", edited(&text, "vertex 0 2 0\n", ""), "line 2: a facet needs 3 vertices, but this has 2");
    check_refused("a.stl", edited(&text, "0 0 3", "0 0 inf"), "line 9: a vertex is huge or not a number");
    check_refused("a.stl", &text[..text.rfind("vertex").unwrap()], "line 23: it is cut short");
    check_refused("a.stl", &text[..text.rfind("outer").unwrap()], "line 23: it is cut short");
    check_refused("a.stl", binary("solid", 5), "its header promises 5 triangles");
}
