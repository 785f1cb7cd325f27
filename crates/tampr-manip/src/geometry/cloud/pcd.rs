use tampr_robot::InputError;

use super::table::{Column, Header, Kind, Layout};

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
    let mut columns = Vec::new();
    for (index, name) in entry("FIELDS")?.1.into_iter().enumerate() {
        let (bytes, count) = (number("SIZE", index)?, if entry("COUNT").is_ok() { number("COUNT", index)? } else { 1 });
        let kind = match (types.get(index).copied(), bytes, count) {
            (Some("F"), 4 | 8, 1..) => Kind::Float,
            (Some("I"), 1 | 2 | 4 | 8, 1..) => Kind::Signed,
            (Some("U"), 1 | 2 | 4 | 8, 1..) => Kind::Unsigned,
            _ => return Err(header.error(line, format!("the field `{name}` has no valid type, size and count"))),
        };
        columns.push(Column { name, bytes, kind, count });
    }
    let rows = if entry("POINTS").is_ok() {
        number("POINTS", 0)?
    } else {
        number("WIDTH", 0)?.saturating_mul(number("HEIGHT", 0)?)
    };
    let (line, encoding) = entry("DATA")?;
    match encoding[..] {
        ["ascii"] => header.points(header.body, &columns, rows, Layout::Text),
        ["binary"] => header.points(header.body, &columns, rows, Layout::LittleEndian),
        ["binary_compressed"] => {
            let body =
                unpack(header.body).ok_or_else(|| InputError::new("its compressed data is damaged or too large"))?;
            header.points(&body, &columns, rows, Layout::ByColumn)
        }
        _ => Err(header.error(line, "`DATA` must be `ascii`, `binary` or `binary_compressed`")),
    }
}

fn unpack(body: &[u8]) -> Option<Vec<u8>> {
    let size = |at: usize| Some(u32::from_le_bytes(*body.get(at..)?.first_chunk()?) as usize);
    lzf::decompress(body.get(8..)?.get(..size(0)?)?, size(4).filter(|&size| size <= MAX_UNPACKED_BYTES)?).ok()
}
