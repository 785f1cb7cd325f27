use std::collections::{HashMap, HashSet};
use std::path::Path;

use csv::StringRecord;
use tampr_learning::seeds::Table;
use tampr_scene::spreadsheet::{self, cell_offset, width};

use super::cell::{Scores, is_score, tidy};
use super::layout::{self, SAMPLE_ROWS};
use crate::InputError;

const MAX_CANDIDATES: usize = 100_000;
/// A row or a column with such a name was worked out from the others, and would pass for the best of them.
const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
/// A cell is cut to this many characters in a message.
const MAX_QUOTE: usize = 40;

/// A table from CSV: a header of candidates' names, and a row of scores for each scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sheet {
    /// The name of each candidate.
    pub names: Vec<String>,
    /// The scores, of at least one candidate in at least one scene.
    pub table: Table,
    /// The headings of columns of text, such as notes, other than the row names.
    pub left_out: Vec<String>,
}

impl Sheet {
    /// Reads a file, as [`parse`](Self::parse) does its text.
    pub fn load(file: impl AsRef<Path>, has_row_names: Option<bool>) -> Result<Self, InputError> {
        let file = file.as_ref();
        Self::parse(&tampr_robot::read_text(file)?, has_row_names).map_err(|error| error.in_file(file))
    }

    /// Reads CSV as spreadsheets save it. Whether the first column holds names is judged from it, unless that is given.
    pub fn parse(text: &str, has_row_names: Option<bool>) -> Result<Self, InputError> {
        if text.contains('\0') {
            return Err(InputError::new("this is not text in UTF-8; save the table as CSV"));
        }
        let separator = layout::separator(text);
        let (source, mut rows) = (Source { text, separator }, spreadsheet::rows(text, separator));
        let sample: Vec<StringRecord> = rows.by_ref().take(SAMPLE_ROWS).collect();
        let (header, below) = layout::header(&sample)
            .and_then(|at| sample[at..].split_first())
            .filter(|(_, below)| !below.is_empty())
            .ok_or_else(|| {
                InputError::new("expected a header of candidates' names, and a row of scores for each scene")
            })?;

        // R leaves out the heading of the row names.
        let is_headless = below.iter().all(|row| width(row) == width(header) + 1 && !is_score(&row[0]));
        let header = &if is_headless { with_empty_heading(header) } else { header.clone() };
        let first = usize::from(has_row_names.or_else(|| layout::has_row_names(&header[0], below)).ok_or_else(|| {
            let cause = "counts up, so it could number the rows or score a candidate; leave its heading empty if it \
                         numbers them, or give `--row-names yes` or `no`";
            source.error(header, 0, format!("the column {} {cause}", quoted(&header[0])))
        })?);
        let (notes, columns): (Vec<usize>, Vec<usize>) =
            (first..width(header)).partition(|&column| layout::holds_notes(header, below, column));
        let names = source.names(header, &columns)?;

        let (mut table, mut reader, mut scores) = (Table::new(names.len()), Scores::new(separator), Vec::new());
        for row in below.iter().cloned().chain(rows) {
            if first == 1 {
                source.refuse_summary(&row, 0)?;
            }
            let (count, expected) = (width(&row), width(header));
            if count > expected || row.len() <= columns[columns.len() - 1] {
                let cause = format!("this row has {count} cells, but the header has {expected}");
                return Err(source.error(&row, count.min(expected), cause));
            }
            let fault = |column: usize, cause: &str| {
                let (cell, name) = (quoted(&row[column]), quoted(&header[column]));
                source.error(&row, column, format!("the cell {cell} under {name} {cause}"))
            };
            if let Some(&column) = notes.iter().find(|&&column| row.get(column).is_some_and(is_score)) {
                return Err(fault(column, "is a score, but the cells at the top of its column are not"));
            }
            scores.clear();
            for &column in &columns {
                scores.push(reader.read(&row[column]).map_err(|cause| fault(column, cause))?);
            }
            table.push(&scores).map_err(|error| source.error(&row, 0, error.to_string()))?;
        }
        let left_out = notes.iter().map(|&column| tidy(&header[column])).filter(|name| !name.is_empty()).collect();
        Ok(Self { names, table, left_out })
    }

    /// Takes this sheet as the costs of trials, and gives the mean cost of each of `names`.
    pub fn mean_costs(&self, names: &[String]) -> Result<Vec<f64>, InputError> {
        let columns: HashMap<&String, usize> = self.names.iter().zip(0..).collect();
        let mean = |name: &String| {
            let missing = || InputError::new(format!("there is no cost for {}", quoted(name)));
            let (column, scenes) = (*columns.get(name).ok_or_else(missing)?, self.table.scenes());
            let costs = (0..scenes).filter_map(|scene| self.table.get(scene, column));
            match costs.map(f64::from).sum::<f64>() / scenes as f64 {
                cost if cost > 0.0 => Ok(cost),
                _ => Err(InputError::new(format!("the cost of {} must be above 0", quoted(name)))),
            }
        };
        names.iter().map(mean).collect()
    }
}

struct Source<'a> {
    text: &'a str,
    separator: u8,
}

impl Source<'_> {
    fn names(&self, header: &StringRecord, columns: &[usize]) -> Result<Vec<String>, InputError> {
        let count = columns.len();
        if !(1..=MAX_CANDIDATES).contains(&count) {
            let cause = format!("the header has {count} candidates, but must have from 1 to {MAX_CANDIDATES}");
            return Err(self.error(header, 0, format!("{cause}, separated by commas, semicolons or tabs")));
        }
        let names: Vec<String> = columns.iter().map(|&column| tidy(&header[column])).collect();
        // Candidates may well be numbered, but each with a whole number of its own.
        let (are_scores, mut seen) = (names.iter().all(|name| is_score(name)), HashSet::new());
        for (&column, name) in columns.iter().zip(&names) {
            self.refuse_summary(header, column)?;
            let is_new = seen.insert(name);
            let cause = match name.as_str() {
                "" => "this column has no name".into(),
                _ if are_scores && (!is_new || name.parse::<u64>().is_err()) => {
                    "these look like scores, but the table must start with a header of candidates' names".into()
                }
                _ if !is_new => format!("two candidates are named {}", quoted(name)),
                _ => continue,
            };
            return Err(self.error(header, column, cause));
        }
        Ok(names)
    }

    fn refuse_summary(&self, row: &StringRecord, column: usize) -> Result<(), InputError> {
        let name = row[column].trim().trim_end_matches(':');
        if SUMMARIES.iter().any(|summary| summary.eq_ignore_ascii_case(name)) {
            return Err(self.error(
                row,
                column,
                format!("`{name}` looks like a summary of the table; delete or rename it"),
            ));
        }
        Ok(())
    }

    /// An error that points at a cell, or at the end of a row that is too short to have it.
    fn error(&self, row: &StringRecord, column: usize, cause: String) -> InputError {
        InputError::new(cause).at(self.text, cell_offset(self.text, self.separator, row, column))
    }
}

fn with_empty_heading(header: &StringRecord) -> StringRecord {
    let mut whole: StringRecord = [""].into_iter().chain(header).collect();
    whole.set_position(header.position().cloned());
    whole
}

fn quoted(text: &str) -> String {
    format!("`{}`", String::from_iter(tidy(text).chars().take(MAX_QUOTE)))
}
