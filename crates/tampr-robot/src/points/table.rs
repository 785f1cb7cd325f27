//! What PLY and PCD share: a header of lines, and then tables of numbers in text or binary.

use super::MAX_POINTS;
use crate::InputError;
use crate::number::{ByteOrder, Scalar, parse_number};

const MAX_HEADER_BYTES: usize = 1 << 16;

pub(super) struct Header<'a> {
    text: String,
    file: &'a [u8],
    /// The byte that ends a line.
    newline: u8,
    pub(super) body: &'a [u8],
}

impl<'a> Header<'a> {
    /// Splits a file after the first line that starts with `last`.
    pub(super) fn split(file: &'a [u8], last: &str) -> Result<Self, InputError> {
        let file = without_byte_order_mark(file);
        // PLY was first specified with carriage returns alone, and a few programs still write it so.
        let newline =
            if file.starts_with(b"ply\r") && file.get(4).is_some_and(u8::is_ascii_alphabetic) { b'\r' } else { b'\n' };
        let mut end = 0;
        for line in file[..file.len().min(MAX_HEADER_BYTES)].split_inclusive(|&byte| byte == newline) {
            end += line.len();
            let start = line.trim_ascii_start().get(..last.len());
            if start.is_some_and(|start| start.eq_ignore_ascii_case(last.as_bytes())) {
                return Ok(Self { text: as_text(&file[..end], newline), file, newline, body: &file[end..] });
            }
        }
        Err(InputError::new(format!("this is not a PLY or PCD file: its header has no `{last}` line")))
    }

    /// Each line's number and words.
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, Vec<&str>)> {
        (1..).zip(self.text.lines().map(|line| line.split_whitespace().collect()))
    }

    pub(super) fn error(&self, line: usize, message: impl Into<String>) -> InputError {
        InputError::new(message).at_line(&self.text, line, 1)
    }

    pub(super) fn text_rows(&self) -> Rows<'a> {
        Rows::Text { file: self.file, newline: self.newline, line: self.text.lines().count(), rest: self.body }
    }
}

fn as_text(bytes: &[u8], newline: u8) -> String {
    String::from_utf8_lossy(bytes).replace(char::from(newline), "\n")
}

pub(super) fn without_byte_order_mark(file: &[u8]) -> &[u8] {
    file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file)
}

pub(super) struct Column<'a> {
    pub(super) name: &'a str,
    pub(super) scalar: Scalar,
    pub(super) count: Count,
}

/// How many numbers a row has in one column.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Fixed(usize),
    /// Each row gives the count first, as a number of this type.
    Listed(Scalar),
}

/// Which columns are `x`, `y` and `z`, in a table that claims to have `rows` points.
pub(super) fn axes(columns: &[Column], rows: usize) -> Result<[usize; 3], InputError> {
    if rows > MAX_POINTS {
        return Err(InputError::new(format!("it claims {rows} points, which is beyond the limit of {MAX_POINTS}")));
    }
    match ["x", "y", "z"].map(|axis| columns.iter().position(|column| column.name.eq_ignore_ascii_case(axis))) {
        [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
        _ => Err(InputError::new("its points have no `x`, `y` and `z`")),
    }
}

/// The rows that are still to be read.
pub(super) enum Rows<'a> {
    /// One row to a line. `line` is the number of the last line that was read.
    Text {
        file: &'a [u8],
        newline: u8,
        line: usize,
        rest: &'a [u8],
    },
    Binary {
        rest: &'a [u8],
        order: ByteOrder,
    },
}

const CUT_SHORT: &str = "it is cut short: it ends before all the rows that its header promises";

impl Rows<'_> {
    /// The `x`, `y` and `z` of the next `rows` rows.
    pub(super) fn points(&mut self, columns: &[Column], rows: usize) -> Result<Vec<[f64; 3]>, InputError> {
        let axes = axes(columns, rows)?;
        let point = |_| {
            let mut point = [f64::NAN; 3];
            self.read(columns, &axes, |axis, value| point[axis] = value).map(|()| point)
        };
        (0..rows).map(point).collect()
    }

    /// Reads one row. `take` gets each number in the `wanted` columns, after that column's place in `wanted`.
    pub(super) fn read(
        &mut self,
        columns: &[Column],
        wanted: &[usize],
        take: impl FnMut(usize, f64),
    ) -> Result<(), InputError> {
        let outcome = match self {
            Self::Text { newline, line, rest, .. } => {
                let mut lines = rest.split_inclusive(|byte| byte == newline).inspect(|text| {
                    *line += 1;
                    *rest = &rest[text.len()..];
                });
                let text =
                    lines.find(|text| !text.trim_ascii().is_empty()).ok_or_else(|| InputError::new(CUT_SHORT))?;
                read_text(&String::from_utf8_lossy(text), columns, wanted, take)
            }
            Self::Binary { rest, order } => read_binary(rest, *order, columns, wanted, take),
        };
        outcome.map_err(|cause| self.error(cause))
    }

    /// An error in the last row that was read.
    pub(super) fn error(&self, message: impl Into<String>) -> InputError {
        match self {
            Self::Text { file, newline, line, .. } => {
                InputError::new(message).at_line(&as_text(file, *newline), *line, 1)
            }
            Self::Binary { .. } => InputError::new(message),
        }
    }
}

fn read_text(line: &str, columns: &[Column], wanted: &[usize], mut take: impl FnMut(usize, f64)) -> Result<(), String> {
    let mut words = line.split_ascii_whitespace();
    let needed = wanted.iter().max().map_or(0, |last| last + 1);
    for (index, column) in columns[..needed].iter().enumerate() {
        let mut word = || words.next().ok_or_else(|| format!("the line ends before its `{}` does", column.name));
        let count = match column.count {
            Count::Fixed(count) => count,
            Count::Listed(_) => list_length(parse_number(word()?)?)?,
        };
        let place = wanted.iter().position(|&it| it == index);
        for _ in 0..count {
            let word = word()?;
            if let Some(place) = place {
                take(place, parse_number(word)?);
            }
        }
    }
    Ok(())
}

fn read_binary(
    rest: &mut &[u8],
    order: ByteOrder,
    columns: &[Column],
    wanted: &[usize],
    mut take: impl FnMut(usize, f64),
) -> Result<(), String> {
    for (index, column) in columns.iter().enumerate() {
        let count = match column.count {
            Count::Fixed(count) => count,
            Count::Listed(scalar) => {
                list_length(scalar.read(rest.split_off(..scalar.size()).ok_or(CUT_SHORT)?, order))?
            }
        };
        let size = column.scalar.size();
        let numbers = rest.split_off(..count.saturating_mul(size)).ok_or(CUT_SHORT)?;
        if let Some(place) = wanted.iter().position(|&it| it == index) {
            numbers.chunks_exact(size).for_each(|number| take(place, column.scalar.read(number, order)));
        }
    }
    Ok(())
}

fn list_length(number: f64) -> Result<usize, String> {
    let length = number as usize;
    if length as f64 == number { Ok(length) } else { Err(format!("a list cannot have {number} items")) }
}
