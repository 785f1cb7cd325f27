//! PLY files, for both point clouds and meshes.

use super::table::{Column, Count, Header, Rows, without_byte_order_mark};
use crate::InputError;
use crate::number::{ByteOrder, Scalar};

/// The vertices of a PLY file, and the indices of those that make up each face.
#[derive(Default)]
pub(crate) struct Ply {
    pub(crate) vertices: Vec<[f64; 3]>,
    pub(crate) polygons: IndexLists,
    pub(crate) strips: IndexLists,
}

/// Lists of indices that are stored end to end, to save an allocation for each.
#[derive(Default)]
pub(crate) struct IndexLists {
    indices: Vec<u32>,
    ends: Vec<usize>,
}

impl IndexLists {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.ends.iter().scan(0, |start, &end| Some(&self.indices[std::mem::replace(start, end)..end]))
    }

    fn end_list(&mut self) {
        self.ends.push(self.indices.len());
    }
}

/// One of the file's tables.
struct Element<'a> {
    name: &'a str,
    rows: usize,
    columns: Vec<Column<'a>>,
}

pub(crate) fn is_ply(bytes: &[u8]) -> bool {
    without_byte_order_mark(bytes).trim_ascii_start().get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"ply"))
}

/// The vertices alone. Whatever follows them is not read.
pub(super) fn points(bytes: &[u8]) -> Result<Vec<[f64; 3]>, InputError> {
    let header = Header::split(bytes, "end_header")?;
    let (mut rows, elements, vertices) = declarations(&header)?;
    elements[..vertices].iter().try_for_each(|element| element.skip(&mut rows))?;
    rows.points(&elements[vertices].columns, elements[vertices].rows)
}

/// The vertices and the faces. Every index in a face is that of a vertex.
pub(crate) fn mesh(bytes: &[u8]) -> Result<Ply, InputError> {
    let header = Header::split(bytes, "end_header")?;
    let (mut rows, elements, vertices) = declarations(&header)?;
    let last_face = elements.iter().rposition(|element| ["face", "tristrips"].contains(&element.name));
    let (vertex_count, mut ply) = (elements[vertices].rows, Ply::default());
    for (index, element) in elements[..=last_face.unwrap_or(0).max(vertices)].iter().enumerate() {
        match element.name {
            _ if index == vertices => ply.vertices = rows.points(&element.columns, element.rows)?,
            "face" if element.rows > 0 => element.read_faces(&mut rows, vertex_count, &mut ply.polygons)?,
            "tristrips" if element.rows > 0 => element.read_faces(&mut rows, vertex_count, &mut ply.strips)?,
            _ => element.skip(&mut rows)?,
        }
    }
    Ok(ply)
}

impl Element<'_> {
    fn skip(&self, rows: &mut Rows) -> Result<(), InputError> {
        let count = if self.columns.is_empty() { 0 } else { self.rows };
        (0..count).try_for_each(|_| rows.read(&self.columns, &[], |_, _| {}))
    }

    fn read_faces(&self, rows: &mut Rows, vertex_count: usize, lists: &mut IndexLists) -> Result<(), InputError> {
        let is_corners = |column: &Column| ["vertex_indices", "vertex_index"].contains(&column.name);
        let corners = self.columns.iter().position(is_corners);
        let corners = corners.ok_or_else(|| InputError::new("its faces have no `vertex_indices`"))?;
        for face in 1..=self.rows {
            let mut stray = None;
            rows.read(&self.columns, &[corners], |_, index| {
                if f64::from(index as u32) == index && (index as usize) < vertex_count {
                    lists.indices.push(index as u32);
                } else if index == -1.0 && self.name == "tristrips" {
                    lists.end_list();
                } else {
                    stray = Some(index);
                }
            })?;
            if let Some(index) = stray {
                let cause = format!("face {face} names vertex {index}, but there are {vertex_count}, counted from 0");
                return Err(rows.error(cause));
            }
            lists.end_list();
        }
        Ok(())
    }
}

/// What the header declares: how the rows are stored, the elements, and which of those holds the vertices.
fn declarations<'a>(header: &'a Header) -> Result<(Rows<'a>, Vec<Element<'a>>, usize), InputError> {
    let (mut rows, mut elements) = (None, Vec::<Element>::new());
    let binary = |order| Some(Rows::Binary { rest: header.body, order });
    for (line, words) in header.lines() {
        let scalar = |name| scalar(name).ok_or_else(|| header.error(line, format!("`{name}` is not a type")));
        match words[..] {
            ["format", "ascii", ..] => rows = Some(header.text_rows()),
            ["format", "binary_little_endian", ..] => rows = binary(ByteOrder::Little),
            ["format", "binary_big_endian", ..] => rows = binary(ByteOrder::Big),
            ["element", name, count] => {
                let rows = count.parse().map_err(|_| header.error(line, "expected a count"))?;
                elements.push(Element { name, rows, columns: Vec::new() });
            }
            ["element", ..] => return Err(header.error(line, "expected `element NAME COUNT`")),
            ["property", ..] => {
                let column = match words[1..] {
                    ["list", count, item, name] => {
                        Column { name, scalar: scalar(item)?, count: Count::Listed(scalar(count)?) }
                    }
                    [kind, name] => Column { name, scalar: scalar(kind)?, count: Count::Fixed(1) },
                    _ => {
                        return Err(
                            header.error(line, "expected `property TYPE NAME` or `property list TYPE TYPE NAME`")
                        );
                    }
                };
                if let Some(element) = elements.last_mut() {
                    element.columns.push(column);
                }
            }
            _ => {}
        }
    }
    match (rows, elements.iter().position(|element| element.name == "vertex")) {
        (Some(rows), Some(vertices)) => Ok((rows, elements, vertices)),
        _ => Err(InputError::new("the header needs a known `format` and an `element vertex`")),
    }
}

fn scalar(name: &str) -> Option<Scalar> {
    Some(match name {
        "char" | "int8" => Scalar::Signed(1),
        "uchar" | "uint8" => Scalar::Unsigned(1),
        "short" | "int16" => Scalar::Signed(2),
        "ushort" | "uint16" => Scalar::Unsigned(2),
        "int" | "int32" => Scalar::Signed(4),
        "uint" | "uint32" => Scalar::Unsigned(4),
        "int64" => Scalar::Signed(8),
        "uint64" => Scalar::Unsigned(8),
        "float" | "float32" => Scalar::Float(4),
        "double" | "float64" => Scalar::Float(8),
        _ => return None,
    })
}
