//! PCD files, as the Point Cloud Library writes them.

use super::table::{Column, Count, Header, Rows, axes};
use crate::InputError;
use crate::number::{ByteOrder, Scalar};

const MAX_UNPACKED_BYTES: usize = 512 << 20;

/// The points of a PCD file. Its `VIEWPOINT` says where the sensor was, and does not move them.
pub(super) fn points(bytes: &[u8]) -> Result<Vec<[f64; 3]>, InputError> {
    let header = Header::split(bytes, "DATA")?;
    let entry = |key: &str| {
        let found =
            header.lines().find(|(_, words)| words.first().is_some_and(|first| first.eq_ignore_ascii_case(key)));
        found
            .map(|(line, words)| (line, words[1..].to_vec()))
            .ok_or_else(|| InputError::new(format!("the header has no `{key}`")))
    };
    let number = |key: &str, index: usize| {
        let (line, words) = entry(key)?;
        let number = words.get(index).and_then(|word| word.parse::<u32>().ok());
        number.map(|number| number as usize).ok_or_else(|| header.error(line, format!("`{key}` lacks a whole number")))
    };

    let (line, types) = entry("TYPE")?;
    let (mut columns, mut widths) = (Vec::new(), Vec::new());
    for (index, name) in entry("FIELDS")?.1.into_iter().enumerate() {
        let (bytes, count) = (number("SIZE", index)?, if entry("COUNT").is_ok() { number("COUNT", index)? } else { 1 });
        let scalar = match (types.get(index).copied(), bytes, count) {
            (Some("F"), 4 | 8, 1..) => Scalar::Float(bytes),
            (Some("I"), 1 | 2 | 4 | 8, 1..) => Scalar::Signed(bytes),
            (Some("U"), 1 | 2 | 4 | 8, 1..) => Scalar::Unsigned(bytes),
            _ => return Err(header.error(line, format!("the field `{name}` has no valid type, size and count"))),
        };
        columns.push(Column { name, scalar, count: Count::Fixed(count) });
        widths.push(bytes * count);
    }
    let rows = if entry("POINTS").is_ok() {
        number("POINTS", 0)?
    } else {
        number("WIDTH", 0)?.saturating_mul(number("HEIGHT", 0)?)
    };
    let (line, encoding) = entry("DATA")?;
    match encoding[..] {
        ["ascii"] => header.text_rows().points(&columns, rows),
        ["binary"] => Rows::Binary { rest: header.body, order: ByteOrder::Little }.points(&columns, rows),
        ["binary_compressed"] => {
            let body =
                unpack(header.body).ok_or_else(|| InputError::new("its compressed data is damaged or too large"))?;
            points_by_column(&body, &columns, &widths, rows)
        }
        _ => Err(header.error(line, "`DATA` must be `ascii`, `binary` or `binary_compressed`")),
    }
}

/// Compressed data holds one whole column after another. `widths` gives the bytes that each has for one point.
fn points_by_column(
    body: &[u8],
    columns: &[Column],
    widths: &[usize],
    rows: usize,
) -> Result<Vec<[f64; 3]>, InputError> {
    let axes = axes(columns, rows)?;
    if body.len() < widths.iter().sum::<usize>().saturating_mul(rows) {
        return Err(InputError::new(format!("it ends before its {rows} points do")));
    }
    let starts = axes.map(|axis| (axis, widths[..axis].iter().sum::<usize>() * rows));
    let point = |row: usize| {
        starts.map(|(axis, start)| columns[axis].scalar.read(&body[start + row * widths[axis]..], ByteOrder::Little))
    };
    Ok((0..rows).map(point).collect())
}

fn unpack(body: &[u8]) -> Option<Vec<u8>> {
    let size = |at: usize| Some(u32::from_le_bytes(*body.get(at..)?.first_chunk()?) as usize);
    lzf::decompress(body.get(8..)?.get(..size(0)?)?, size(4).filter(|&size| size <= MAX_UNPACKED_BYTES)?).ok()
}
