//! What every CSV file shares: text that a spreadsheet must not run, and rows and numbers as spreadsheets save them.

use std::borrow::Cow;

use csv::StringRecord;

/// The separators that are tried, in order. The comma is last, since it may be a decimal mark.
pub const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];

/// Puts `'` before text that a spreadsheet would take for a formula. Text that starts with `'` gets another, so that
/// [`unescape`] can always restore it.
pub fn escape(text: &str) -> Cow<'_, str> {
    let needs_quote = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '\'']);
    if needs_quote { format!("'{text}").into() } else { text.into() }
}

/// The text that [`escape`] was given.
pub fn unescape(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}

/// The rows that are not blank.
pub fn rows(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Nothing can go wrong in reading rows of any length from a string.
    reader.into_records().flatten().filter(|row| width(row) > 0)
}

/// How many cells there are up to the last that is filled.
pub fn width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

/// The offset in `text` of a cell of one of its [`rows`], or of the end of a row that is too short to have that cell.
pub fn cell_offset(text: &str, separator: u8, row: &StringRecord, column: usize) -> usize {
    // A row's position is the end of the one before it.
    let rest = text.get(row.position().map_or(0, |it| it.byte() as usize)..).unwrap_or_default();
    let rest = rest.trim_start_matches(['\r', '\n']);
    let (mut is_quoted, mut passed) = (false, 0);
    let within = rest.bytes().position(|byte| {
        let has_arrived = passed == column || !is_quoted && matches!(byte, b'\r' | b'\n');
        is_quoted ^= byte == b'"';
        passed += usize::from(byte == separator && !is_quoted);
        has_arrived
    });
    text.len() - rest.len() + within.unwrap_or(rest.len())
}

/// Reads the numbers of one file, which must agree on their decimal mark.
#[derive(Clone, Copy, Debug)]
pub struct Decimals {
    separator: u8,
    mark: Option<char>,
}

impl Decimals {
    /// For a file whose cells have this separator.
    pub fn new(separator: u8) -> Self {
        Self { separator, mark: None }
    }

    /// Whether the numbers so far had decimal commas.
    pub fn has_commas(&self) -> bool {
        self.mark == Some(',')
    }

    /// The number as Rust parses it, with a point and a plain minus sign. An error completes a sentence about the cell.
    pub fn normalise<'a>(&mut self, number: &'a str) -> Result<Cow<'a, str>, &'static str> {
        let could_be_thousands = number.split_once(',').is_some_and(|(whole, rest)| {
            let whole = whole.trim_start_matches(['-', '−', '+']);
            rest.len() == 3 && whole.len() <= 3 && whole.parse().is_ok_and(|whole: u16| whole > 0)
        });
        // Spreadsheets separate cells by semicolons just where the comma is the decimal mark.
        if could_be_thousands && self.separator != b';' && !self.has_commas() {
            return Err("could have a decimal comma or a thousands separator; write it with a point or with neither");
        }
        let plain: Cow<str> = if number.contains([',', '−']) {
            number.replace(',', ".").replace('−', "-").into()
        } else {
            number.into()
        };
        // Text that is no number says nothing about the file's mark.
        if let Some(mark) = number.chars().find(|&it| it == '.' || it == ',')
            && self.mark != Some(mark)
            && plain.parse::<f64>().is_ok()
            && *self.mark.get_or_insert(mark) != mark
        {
            return Err(
                "has another decimal mark than the numbers before it; use one mark, and no thousands separators",
            );
        }
        Ok(plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_a_spreadsheet_would_run_is_quoted_and_restored() {
        for text in ["=1+1", "+a", "-a", "@a", "  =a", "\ta", "\ra", "\n=a", "'a"] {
            assert_eq!(escape(text), format!("'{text}"));
            assert_eq!(unescape(&escape(text)), text);
        }
        for text in ["", "a=b", " a", "a\t", "(pick can)"] {
            assert_eq!(escape(text), text);
        }
    }

    #[test]
    fn a_comma_before_three_digits_needs_other_evidence() {
        let mut decimals = Decimals::new(b'\t');
        assert!(decimals.normalise("1,234").unwrap_err().contains("thousands"));
        assert_eq!(decimals.normalise("−0,5").unwrap(), "-0.5");
        assert_eq!(decimals.normalise("1,234").unwrap(), "1.234");
        assert!(decimals.normalise("1.234").unwrap_err().contains("another decimal mark"));
        assert_eq!(Decimals::new(b';').normalise("1,234").unwrap(), "1.234");
    }
}
