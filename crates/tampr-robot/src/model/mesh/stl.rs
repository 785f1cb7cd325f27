//! STL files, in text or binary.

use super::file::{decode, error_at};
use super::patch::check_triangle_count;
use super::polygon::triangulate;
use super::{Patch, Triangle};
use crate::InputError;
use crate::math::Vector;
use crate::number::parse_number;

/// A binary file has 80 free bytes and a count, and then a record for each triangle.
const HEADER_BYTES: usize = 84;
const RECORD_BYTES: usize = 50;

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Patch>, InputError> {
    let triangles = match binary_parts(bytes) {
        Some((count, records)) if is_binary(bytes) => read_binary(count, records)?,
        _ => read_text(&decode(bytes))?,
    };
    Ok(vec![Patch { triangles, color: None }])
}

/// Whether the file is exactly as long as a binary one with its count of triangles.
pub(super) fn has_binary_length(bytes: &[u8]) -> bool {
    binary_parts(bytes).is_some_and(|(count, records)| count.saturating_mul(RECORD_BYTES) == records.len())
}

fn binary_parts(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (header, records) = bytes.split_at_checked(HEADER_BYTES)?;
    Some((u32::from_le_bytes(*header.last_chunk()?) as usize, records))
}

/// The word `solid` proves nothing, because CAD programs also put it at the start of binary files.
fn is_binary(bytes: &[u8]) -> bool {
    let start = decode(&bytes[..bytes.len().min(4096)]).to_ascii_lowercase();
    has_binary_length(bytes) || start.contains('\0') && !start.contains("endfacet")
}

fn read_binary(count: usize, bytes: &[u8]) -> Result<Vec<Triangle>, InputError> {
    let (records, remainder) = bytes.as_chunks::<RECORD_BYTES>();
    let Some((counted, surplus)) = records.split_at_checked(count) else {
        return Err(InputError::new(format!("it is cut short: its header promises {count} triangles")));
    };
    // Some programs write too low a count, and others add padding or a note. Triangles must not be taken for either.
    let surplus = surplus.as_flattened();
    let is_padding = surplus.iter().all(|&byte| byte == surplus[0]) || surplus.is_ascii() && !surplus.contains(&0);
    let records = if is_padding || count > 0 && !remainder.is_empty() { counted } else { records };

    let triangle = |(number, record): (usize, &[u8; RECORD_BYTES])| {
        // The first three numbers are the normal.
        let numbers = &record.as_chunks::<4>().0[3..];
        let corners = [0, 3, 6].map(|at| Vector::from_fn(|axis, _| f32::from_le_bytes(numbers[at + axis]).into()));
        if corners.iter().flatten().all(|coordinate| coordinate.is_finite()) {
            Ok(corners)
        } else {
            Err(InputError::new(format!("triangle {number}: a vertex is huge or not a number")))
        }
    };
    (1..).zip(records).map(triangle).collect()
}

/// Only the vertices and the ends of facets matter, so names, normals and the number of solids are free.
fn read_text(text: &str) -> Result<Vec<Triangle>, InputError> {
    // A solid's name may be any words. It fills the rest of its line, unless the whole file is on one line.
    let is_name = |line: &str| {
        let first = line.split_ascii_whitespace().next().unwrap_or_default();
        is_one_of(first, &["solid", "endsolid"]) && !line.to_ascii_lowercase().contains("endfacet")
    };
    let mut words = text.split(['\n', '\r']).filter(|line| !is_name(line)).flat_map(str::split_ascii_whitespace);
    let (mut triangles, mut corners, mut open_facet) = (Vec::new(), Vec::new(), None);
    while let Some(word) = words.next() {
        let error = |cause: String| error_at(text, word, cause);
        if word.eq_ignore_ascii_case("vertex") {
            let mut number = || parse_number(words.next().ok_or("it is cut short inside a vertex")?);
            corners.push(Vector::new(number().map_err(error)?, number().map_err(error)?, number().map_err(error)?));
            open_facet.get_or_insert(word);
        } else if is_one_of(word, &["facet", "endloop", "endfacet"]) {
            let error = |cause: String| error_at(text, open_facet.unwrap_or(word), cause);
            if let 1 | 2 = corners.len() {
                return Err(error(format!("a facet needs 3 vertices, but this has {}", corners.len())));
            }
            triangulate(&corners, &[], &mut triangles).map_err(error)?;
            check_triangle_count(triangles.len()).map_err(error)?;
            corners.clear();
            open_facet = word.eq_ignore_ascii_case("facet").then_some(word);
        }
    }
    match open_facet {
        Some(word) if !corners.is_empty() || !text.to_ascii_lowercase().contains("endsolid") => {
            Err(error_at(text, word, "it is cut short inside this facet"))
        }
        _ => Ok(triangles),
    }
}

fn is_one_of(word: &str, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
}
