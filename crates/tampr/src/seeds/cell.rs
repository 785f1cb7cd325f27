//! Scores as spreadsheets spell them.

use tampr_seeds::Table;

/// Reads the cells of one file, which must agree on their decimal mark.
pub(super) struct Scores {
    separator: u8,
    decimal_mark: Option<char>,
}

impl Scores {
    pub(super) fn new(separator: u8) -> Self {
        Self { separator, decimal_mark: None }
    }

    /// The score in a cell, or what is wrong with it.
    #[inline]
    pub(super) fn read(&mut self, cell: &str) -> Result<f32, &'static str> {
        match cell.as_bytes() {
            &[digit @ b'0'..=b'9'] => Ok((digit - b'0').into()),
            _ => self.read_long(cell.trim()),
        }
    }

    fn read_long(&mut self, cell: &str) -> Result<f32, &'static str> {
        let score = match cell.parse() {
            Ok(score) => score,
            Err(_) => self.read_formatted(cell)?,
        };
        if let Some(mark) = cell.chars().find(|&it| it == '.' || it == ',')
            && *self.decimal_mark.get_or_insert(mark) != mark
        {
            return Err(
                "has another decimal mark than the scores before it; use one mark, and no thousands separators",
            );
        }
        if score.abs() <= Table::MAX_SCORE { Ok(score) } else { Err("is not a number within ±1e15") }
    }

    fn read_formatted(&self, cell: &str) -> Result<f32, &'static str> {
        let is_any = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
        if is_any(["true", "yes"]) || is_any(["false", "no"]) {
            return Ok(is_any(["true", "yes"]).into());
        }
        if cell.is_empty() {
            return Err("is empty; write 0 for a failure");
        }
        let (number, exponent) = cell.strip_suffix('%').map_or((cell, ""), |number| (number.trim_end(), "e-2"));
        let could_be_thousands = number.split_once(',').is_some_and(|(whole, rest)| {
            let whole = whole.trim_start_matches(['-', '−', '+']);
            rest.len() == 3 && whole.len() <= 3 && whole.parse().is_ok_and(|whole: u16| whole > 0)
        });
        // Spreadsheets separate cells by semicolons just where the comma is the decimal mark.
        if could_be_thousands && self.separator != b';' {
            return Err("could have a decimal comma or a thousands separator; write it with a point or with neither");
        }
        (number.replace(',', ".").replace('−', "-") + exponent)
            .parse()
            .map_err(|_| "is not a score; write a plain number, a percentage, true or false")
    }
}

pub(super) fn is_score(cell: &str) -> bool {
    Scores::new(b';').read(cell).is_ok()
}

/// A name on one line, with no control characters and single spaces.
pub(super) fn tidy(name: &str) -> String {
    let words = name.split(|it: char| it.is_whitespace() || it.is_control()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ")
}
