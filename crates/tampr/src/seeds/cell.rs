//! Scores as spreadsheets spell them.

use tampr_learning::seeds::Table;
use tampr_scene::spreadsheet::Decimals;

/// Reads the cells of one file, which must agree on their decimal mark.
pub(super) struct Scores(Decimals);

impl Scores {
    pub(super) fn new(separator: u8) -> Self {
        Self(Decimals::new(separator))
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
        let is_any = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
        if is_any(["true", "yes"]) || is_any(["false", "no"]) {
            return Ok(is_any(["true", "yes"]).into());
        }
        if cell.is_empty() {
            return Err("is empty; write 0 for a failure");
        }
        let score = match cell.strip_suffix('%') {
            Some(number) => format!("{}e-2", self.0.normalise(number.trim_end())?).parse::<f32>(),
            None => self.0.normalise(cell)?.parse(),
        };
        let score = score.map_err(|_| "is not a score; write a plain number, a percentage, true or false")?;
        if score.abs() <= Table::MAX_SCORE { Ok(score) } else { Err("is not a number within ±1e15") }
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
