//! What PLY and PCD share: a header of lines, and then a table of numbers in text or binary.

use tampr_robot::InputError;

use super::MAX_POINTS;

const MAX_HEADER_BYTES: usize = 1 << 16;

pub(super) struct Header<'a> {
    text: &'a str,
    pub(super) body: &'a [u8],
}

pub(super) struct Column<'a> {
    pub(super) name: &'a str,
    pub(super) bytes: usize,
    pub(super) kind: Kind,
    /// How many numbers each row has in it.
    pub(super) count: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Float,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Text,
    LittleEndian,
    BigEndian,
    /// Little-endian, one whole column after another.
    ByColumn,
}

impl<'a> Header<'a> {
    /// Splits a file after the first line that starts with `last`.
    pub(super) fn split(bytes: &'a [u8], last: &str) -> Result<Self, InputError> {
        let mut end = 0;
        for line in bytes[..bytes.len().min(MAX_HEADER_BYTES)].split_inclusive(|&byte| byte == b'\n') {
            end += line.len();
            if line
                .trim_ascii_start()
                .get(..last.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(last.as_bytes()))
            {
                let text =
                    std::str::from_utf8(&bytes[..end]).map_err(|_| InputError::new("the header is not UTF-8"))?;
                return Ok(Self { text, body: &bytes[end..] });
            }
        }
        Err(InputError::new(format!("this is not a PLY or PCD file: its header has no `{last}` line")))
    }

    /// Each line's number and words.
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, Vec<&'a str>)> + use<'a> {
        (1..).zip(self.text.lines().map(|line| line.split_whitespace().collect()))
    }

    pub(super) fn error(&self, line: usize, message: impl Into<String>) -> InputError {
        InputError::new(message).at_line(self.text, line, 1)
    }

    /// The `x`, `y` and `z` of the first `rows` rows of `body`.
    pub(super) fn points(
        &self,
        body: &[u8],
        columns: &[Column],
        rows: usize,
        layout: Layout,
    ) -> Result<Vec<[f64; 3]>, InputError> {
        if rows > MAX_POINTS {
            return Err(InputError::new(format!("it claims {rows} points, which is beyond the limit of {MAX_POINTS}")));
        }
        let axes = ["x", "y", "z"].map(|axis| columns.iter().position(|column| column.name.eq_ignore_ascii_case(axis)));
        let [Some(x), Some(y), Some(z)] = axes else {
            return Err(InputError::new("its points have no `x`, `y` and `z`"));
        };
        let points = match layout {
            Layout::Text => {
                self.text_points(body, [x, y, z].map(|axis| columns[..axis].iter().map(|it| it.count).sum()), rows)?
            }
            _ => binary_points(body, columns, [x, y, z], rows, layout),
        };
        if points.len() < rows {
            return Err(InputError::new(format!("it ends before its {rows} points do")));
        }
        Ok(points)
    }

    fn text_points(&self, body: &[u8], positions: [usize; 3], rows: usize) -> Result<Vec<[f64; 3]>, InputError> {
        let body = String::from_utf8_lossy(body);
        let lines = body.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
        let point = |(index, line): (usize, &str)| match positions
            .map(|position| line.split_whitespace().nth(position)?.parse().ok())
        {
            [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
            _ => {
                let (whole, line) = (format!("{}{body}", self.text), self.text.lines().count() + index + 1);
                Err(InputError::new("expected numbers for `x`, `y` and `z`").at_line(&whole, line, 1))
            }
        };
        lines.take(rows).map(point).collect()
    }
}

fn binary_points(body: &[u8], columns: &[Column], axes: [usize; 3], rows: usize, layout: Layout) -> Vec<[f64; 3]> {
    let width = |columns: &[Column]| columns.iter().map(|column| column.bytes * column.count).sum::<usize>();
    if body.len() < width(columns).saturating_mul(rows) {
        return Vec::new();
    }
    let places = axes.map(|axis| match layout {
        Layout::ByColumn => (&columns[axis], width(&columns[..axis]) * rows, width(&columns[axis..=axis])),
        _ => (&columns[axis], width(&columns[..axis]), width(columns)),
    });
    (0..rows)
        .map(|row| places.map(|(column, start, stride)| column.read(&body[start + row * stride..], layout)))
        .collect()
}

impl Column<'_> {
    fn read(&self, bytes: &[u8], layout: Layout) -> f64 {
        let (bytes, push) = (bytes[..self.bytes].iter(), |bits: u64, &byte: &u8| bits << 8 | u64::from(byte));
        let bits = if layout == Layout::BigEndian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) };
        let spare = 64 - 8 * self.bytes;
        match self.kind {
            Kind::Float if self.bytes == 8 => f64::from_bits(bits),
            Kind::Float => f32::from_bits(bits as u32).into(),
            Kind::Signed => ((bits << spare).cast_signed() >> spare) as f64,
            Kind::Unsigned => bits as f64,
        }
    }
}
