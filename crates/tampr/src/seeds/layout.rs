//! Where the table is in a CSV file: its separator, its header and its column of row names.

use csv::StringRecord;
use tampr_scene::spreadsheet::{SEPARATORS, rows, width};

use super::cell::is_score;

/// The layout is judged from this many rows at the top.
pub(super) const SAMPLE_ROWS: usize = 40;

/// A first column whose heading has only these words holds names, even if they are numbers.
const NAME_WORDS: [&str; 19] = [
    "case",
    "env",
    "environment",
    "id",
    "idx",
    "index",
    "instance",
    "label",
    "name",
    "no",
    "nr",
    "number",
    "problem",
    "row",
    "run",
    "scenario",
    "scene",
    "task",
    "trial",
];

/// The first separator that gives a row with a score in it, below another row that it splits.
pub(super) fn separator(text: &str) -> u8 {
    let fits = |&separator: &u8| {
        let sample: Vec<StringRecord> = rows(text, separator).take(SAMPLE_ROWS).collect();
        sample.windows(2).any(|pair| pair.iter().all(|row| width(row) > 1) && pair[1].iter().any(is_score))
    };
    SEPARATORS.into_iter().find(fits).unwrap_or(b',')
}

/// The header is the first row that is more than half as wide as the table. Those above it are titles.
pub(super) fn header(sample: &[StringRecord]) -> Option<usize> {
    let widths: Vec<usize> = sample.iter().map(width).collect();
    let is_data = |&at: &usize| sample[at].iter().any(is_score);
    let data: Vec<usize> = (0..sample.len()).filter(is_data).map(|at| widths[at]).collect();
    let usual = data.iter().max_by_key(|&width| data.iter().filter(|&other| other == width).count());
    widths.iter().position(|width| usual.is_none_or(|usual| 2 * width > *usual))
}

/// Whether the first column holds the rows' names, or `None` if it could as well hold scores.
pub(super) fn has_row_names(heading: &str, below: &[StringRecord]) -> Option<bool> {
    let heading = heading.to_lowercase();
    let mut words = heading.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let texts = below.iter().filter(|row| !row[0].trim().is_empty() && !is_score(&row[0])).count();
    if words.all(|word| NAME_WORDS.contains(&word)) || 2 * texts > below.len() {
        return Some(true);
    }
    let counts_from = |first: usize| (first..).zip(below).all(|(number, row)| row[0].trim().parse() == Ok(number));
    (below.len() < 4 || !(counts_from(0) || counts_from(1))).then_some(false)
}

/// Whether a column after the first is text or a mere gap. One stray word is more likely a mistake in a score.
pub(super) fn holds_notes(header: &StringRecord, below: &[StringRecord], column: usize) -> bool {
    let mut filled = below.iter().filter_map(|row| row.get(column)).filter(|cell| !cell.trim().is_empty());
    column > 0 && (header[column].trim().is_empty() || filled.clone().count() > 1) && !filled.any(is_score)
}
