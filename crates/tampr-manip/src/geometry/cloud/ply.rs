use tampr_robot::InputError;

use super::table::{Column, Header, Kind, Layout};

/// The vertices of a PLY file. Whatever follows them, such as faces, is not read.
pub(super) fn points(bytes: &[u8]) -> Result<Vec<[f64; 3]>, InputError> {
    let header = Header::split(bytes, "end_header")?;
    let (mut layout, mut rows, mut columns) = (None, None, Vec::new());
    for (line, words) in header.lines() {
        match words[..] {
            ["format", "ascii", ..] => layout = Some(Layout::Text),
            ["format", "binary_little_endian", ..] => layout = Some(Layout::LittleEndian),
            ["format", "binary_big_endian", ..] => layout = Some(Layout::BigEndian),
            ["element", ..] if rows.is_some() => break,
            ["element", "vertex", count] => {
                rows = Some(count.parse().map_err(|_| header.error(line, "expected a count"))?)
            }
            ["element", _, "0"] => {}
            ["element", ..] => return Err(header.error(line, "the vertices must be the first element")),
            ["property", ..] if rows.is_none() => {}
            ["property", kind, name] => {
                let (kind, bytes) =
                    scalar(kind).ok_or_else(|| header.error(line, format!("`{kind}` is not a type")))?;
                columns.push(Column { name, bytes, kind, count: 1 });
            }
            ["property", ..] => return Err(header.error(line, "a vertex's property must be one number")),
            _ => {}
        }
    }
    let (layout, rows) =
        layout.zip(rows).ok_or_else(|| InputError::new("the header needs a known `format` and an `element vertex`"))?;
    header.points(header.body, &columns, rows, layout)
}

fn scalar(name: &str) -> Option<(Kind, usize)> {
    Some(match name {
        "char" | "int8" => (Kind::Signed, 1),
        "uchar" | "uint8" => (Kind::Unsigned, 1),
        "short" | "int16" => (Kind::Signed, 2),
        "ushort" | "uint16" => (Kind::Unsigned, 2),
        "int" | "int32" => (Kind::Signed, 4),
        "uint" | "uint32" => (Kind::Unsigned, 4),
        "float" | "float32" => (Kind::Float, 4),
        "double" | "float64" => (Kind::Float, 8),
        _ => return None,
    })
}
