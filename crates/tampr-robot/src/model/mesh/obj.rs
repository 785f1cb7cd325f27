//! Wavefront OBJ files, and the colours in their material libraries.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::file::{Sources, decode, error_at};
use super::patch::{Color, Patch, Patches, check_triangle_count};
use super::polygon::triangulate;
use crate::InputError;
use crate::math::Vector;
use crate::number::parse_number;

pub(super) fn read(text: &str, sources: &mut Sources) -> Result<Vec<Patch>, InputError> {
    let obj = Obj::parse(text)?;
    let colors = colors(&obj.libraries, sources);
    let (mut patches, mut corners) = (Patches::default(), Vec::new());
    for faces in obj.faces.chunk_by(|a, b| a.material == b.material) {
        let triangles = patches.of_color(colors.get(faces[0].material).copied());
        for face in faces {
            corners.clear();
            for &index in &obj.indices[face.indices.clone()] {
                let vertex = obj.vertices.get(index).ok_or_else(|| {
                    let cause = format!("a face names vertex {}, but there are {}", index + 1, obj.vertices.len());
                    error_at(text, face.line, cause)
                })?;
                corners.push(vertex.as_ref().copied().map_err(|fault| error_at(text, fault.0, &fault.1))?);
            }
            triangulate(&corners, &[], triangles).map_err(|cause| error_at(text, face.line, cause))?;
        }
    }
    Ok(patches.list)
}

/// The statements of a file. Faces are resolved afterwards, because they may come before their vertices.
#[derive(Default)]
struct Obj<'a> {
    /// A vertex that cannot be read keeps its line and the cause. It is an error only if a face uses it.
    vertices: Vec<Result<Vector, Box<(&'a str, String)>>>,
    /// The corners of all faces, as indices from 0.
    indices: Vec<usize>,
    faces: Vec<Face<'a>>,
    libraries: BTreeSet<&'a str>,
}

struct Face<'a> {
    indices: Range<usize>,
    material: &'a str,
    line: &'a str,
}

impl<'a> Obj<'a> {
    fn parse(text: &'a str) -> Result<Self, InputError> {
        let (mut obj, mut material, mut triangles) = (Self::default(), "", 0);
        let (mut lines, mut words) = (lines(text), Vec::new());
        while let Some(line) = lines.next() {
            let (keyword, rest) = split_keyword(line);
            let error = |cause: String| error_at(text, line, cause);
            match keyword {
                "v" | "V" => {
                    continued_words(rest, &mut lines, &mut words);
                    obj.vertices.push(vertex(&words).map_err(|cause| Box::new((line, cause))));
                }
                "f" | "F" | "fo" => {
                    continued_words(rest, &mut lines, &mut words);
                    triangles += words.len().saturating_sub(2);
                    check_triangle_count(triangles).map_err(error)?;
                    let start = obj.indices.len();
                    for word in &words {
                        obj.indices.push(vertex_index(word, obj.vertices.len()).map_err(error)?);
                    }
                    if words.len() >= 3 {
                        obj.faces.push(Face { indices: start..obj.indices.len(), material, line });
                    }
                }
                "usemtl" => material = rest,
                "mtllib" => _ = obj.libraries.insert(rest),
                "surf" => return Err(error("free-form surfaces are not read; export them as polygons".to_owned())),
                _ => {}
            }
        }
        Ok(obj)
    }
}

/// The lines that are not blank, trimmed.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r', '\0']).map(str::trim_ascii).filter(|line| !line.is_empty())
}

fn split_keyword(line: &str) -> (&str, &str) {
    let (keyword, rest) = line.split_at(line.find([' ', '\t', '\\']).unwrap_or(line.len()));
    (keyword, rest.trim_ascii_start())
}

/// Fills `words` with those of `line`, up to any comment, and with those of the lines that a backslash joins to it.
fn continued_words<'a>(line: &'a str, lines: &mut impl Iterator<Item = &'a str>, words: &mut Vec<&'a str>) {
    words.clear();
    for line in [line].into_iter().chain(lines) {
        let line = line.split_once('#').map_or(line, |(before, _)| before).trim_ascii_end();
        words.extend(line.trim_end_matches('\\').split_ascii_whitespace());
        if !line.ends_with('\\') {
            break;
        }
    }
}

fn vertex(words: &[&str]) -> Result<Vector, String> {
    let [x, y, z, rest @ ..] = words else {
        return Err(format!("a vertex needs 3 numbers, but this has {}", words.len()));
    };
    // One more number is a homogeneous coordinate. Three more are a colour.
    let weight = if let [weight] = rest { parse_number(weight)? } else { 1.0 };
    let vertex = Vector::new(parse_number(x)?, parse_number(y)?, parse_number(z)?) / weight;
    if vertex.iter().all(|it| it.is_finite()) { Ok(vertex) } else { Err("a vertex is huge or not a number".to_owned()) }
}

/// A corner is `vertex/texture/normal`. Vertices count from 1, or back from the last of the `defined` ones.
fn vertex_index(corner: &str, defined: usize) -> Result<usize, String> {
    let index = match corner.split_once('/').map_or(corner, |(vertex, _)| vertex).parse::<isize>() {
        Ok(number @ 1..) => Some(number.unsigned_abs() - 1),
        Ok(number @ ..=-1) => defined.checked_add_signed(number),
        _ => None,
    };
    index.ok_or_else(|| format!("`{corner:.40}` does not name a vertex"))
}

/// The diffuse colour of each material. Colours are only for display, so a missing or damaged library is passed over.
fn colors(libraries: &BTreeSet<&str>, sources: &mut Sources) -> HashMap<String, Color> {
    let mut colors = HashMap::new();
    for names in libraries {
        // The statement gives either one name that may have spaces in it, or several names.
        let files = match sources.read(names) {
            Ok(bytes) => vec![bytes],
            Err(_) => names.split_ascii_whitespace().filter_map(|name| sources.read(name).ok()).collect(),
        };
        for bytes in files {
            let (text, mut material) = (decode(&bytes), "");
            for (keyword, rest) in lines(&text).map(split_keyword) {
                let levels = || Vec::from_iter(rest.split_ascii_whitespace().map_while(|it| parse_number(it).ok()));
                match keyword {
                    "newmtl" => material = rest,
                    "Kd" => match levels()[..] {
                        [grey] => _ = colors.insert(material.to_owned(), [grey; 3]),
                        [red, green, blue, ..] => _ = colors.insert(material.to_owned(), [red, green, blue]),
                        _ => {}
                    },
                    _ => {}
                }
            }
        }
    }
    colors
}
