//! The file of results: CSV that is only ever added to.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use tampr::InputError;
use tampr_robot::read_text;

use super::{Measurement, Outcome, Row};

const COLUMNS: [&str; 12] = [
    "planner",
    "scene",
    "seed",
    "outcome",
    "seconds",
    "steps",
    "length",
    "duration",
    "bodies",
    "time_limit",
    "detail",
    "fingerprint",
];
/// A spreadsheet would run a cell that starts with one of these. A quote in front keeps it text.
const FORMULA_STARTS: [char; 5] = ['=', '+', '-', '@', '\''];

/// A file of results that is open for more. No other sweep can open it meanwhile.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
    rows: Vec<Row>,
}

impl Journal {
    /// Opens or creates the file. A last row that an interruption cut short is dropped, to be run again.
    pub fn open(path: &Path) -> Result<Self, InputError> {
        let fault = |message: String| InputError::new(message).in_file(path);
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(fault("results need an ordinary file, to resume from".to_owned()));
        }
        let mut file = File::options().read(true).append(true).create(true).open(path).map_err(unwritable(path))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(fault("another sweep is writing to it".to_owned()));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(unwritable(path))?;
        if bytes.is_empty() {
            bytes = line(COLUMNS.map(String::from));
            file.write_all(&bytes).map_err(unwritable(path))?;
        }
        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let text = String::from_utf8_lossy(&bytes[..whole]);
        if text.trim_start_matches('\u{feff}').lines().next() != Some(&COLUMNS.join(",")) {
            return Err(fault("this is not a file of results as a sweep leaves it, so none can be added".to_owned()));
        }
        let rows = parse(&text).map_err(|error| error.in_file(path))?;
        file.set_len(whole as u64).map_err(unwritable(path))?;
        Ok(Self { path: path.to_owned(), file, rows })
    }

    /// All that it holds.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub(super) fn file(&self) -> &Path {
        &self.path
    }

    /// A scene that could not be loaded is not written down, so that it is tried again once it is mended.
    pub(super) fn append(&mut self, row: Row) -> Result<&Row, InputError> {
        if row.measured.outcome != Outcome::BadScene {
            self.file.write_all(&line(cells(&row))).map_err(unwritable(&self.path))?;
        }
        self.rows.push(row);
        Ok(&self.rows[self.rows.len() - 1])
    }
}

fn unwritable(path: &Path) -> impl Fn(std::io::Error) -> InputError {
    move |error| InputError::new(format!("cannot be written: {error}")).in_file(path)
}

/// Reads a file of results, which may have been through a spreadsheet.
pub fn read_results(file: &Path) -> Result<Vec<Row>, InputError> {
    let rows = parse(&read_text(file)?).map_err(|error| error.in_file(file))?;
    if rows.is_empty() { Err(InputError::new("it holds no results").in_file(file)) } else { Ok(rows) }
}

/// One line, so that whole rows can be told from a torn one.
fn line(cells: [String; COLUMNS.len()]) -> Vec<u8> {
    let inert = |cell: String| {
        let quote = if cell.trim_start().starts_with(FORMULA_STARTS) { "'" } else { "" };
        format!("{quote}{}", cell.replace(char::is_control, " "))
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory cannot fail.
    _ = writer.write_record(cells.map(inert));
    writer.into_inner().unwrap_or_default()
}

fn cells(Row { planner, scene, seed, time_limit, fingerprint, measured }: &Row) -> [String; COLUMNS.len()] {
    let count = |count: Option<usize>| count.map(|count| count.to_string()).unwrap_or_default();
    let real = |value: Option<f64>| value.map(|value| format!("{:.6}", value + 0.0)).unwrap_or_default();
    [
        planner.clone(),
        scene.clone(),
        seed.to_string(),
        measured.outcome.to_string(),
        real(measured.seconds),
        count(measured.steps),
        real(measured.length),
        real(measured.duration),
        count(measured.bodies),
        time_limit.to_string(),
        measured.detail.clone(),
        fingerprint.clone(),
    ]
}

fn parse(text: &str) -> Result<Vec<Row>, InputError> {
    let header = text.lines().find(|line| line.contains(char::is_alphabetic)).unwrap_or_default();
    let delimiter = [b';', b'\t'].into_iter().find(|&it| header.as_bytes().contains(&it)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Text in memory with rows of any length cannot fail to be read.
    let mut records =
        reader.from_reader(text.as_bytes()).into_records().flatten().filter(|it| !it.as_slice().is_empty());
    let place = |record: &csv::StringRecord, message: String| {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let blank = text.get(start..).and_then(|rest| rest.find(|it| !matches!(it, '\r' | '\n')));
        InputError::new(message).at(text, start + blank.unwrap_or(0))
    };
    let header = records.next().unwrap_or_default();
    let mut columns = [0; COLUMNS.len()];
    for (column, name) in columns.iter_mut().zip(COLUMNS) {
        let found = header.iter().position(|title| title.eq_ignore_ascii_case(name));
        *column =
            found.ok_or_else(|| place(&header, format!("the first row must name the columns, but has no `{name}`")))?;
    }
    let (mut rows, mut keys) = (Vec::new(), HashSet::new());
    for record in records {
        let cells = std::array::from_fn(|index| Cell(COLUMNS[index], record.get(columns[index]).unwrap_or_default()));
        let row = row(cells).map_err(|message| place(&record, message))?;
        if !keys.insert((row.planner.clone(), row.scene.clone(), row.seed)) {
            return Err(place(&record, "an earlier row has the same planner, scene and seed".to_owned()));
        }
        rows.push(row);
    }
    Ok(rows)
}

fn row(cells: [Cell; COLUMNS.len()]) -> Result<Row, String> {
    let [planner, scene, seed, outcome, seconds, steps, length, duration, bodies, time_limit, detail, fingerprint] =
        cells;
    let outcome = Outcome::deserialize(outcome.1.to_lowercase().into_deserializer())
        .map_err(|error: serde::de::value::Error| format!("`outcome`: {error}"))?;
    for needed in [planner, scene, fingerprint].into_iter().chain((outcome == Outcome::Solved).then_some(seconds)) {
        needed.given(Some(needed.1).filter(|text| !text.is_empty()))?;
    }
    Ok(Row {
        planner: planner.text(),
        scene: scene.text(),
        seed: seed.given(seed.number()?)?,
        time_limit: time_limit.given(time_limit.number()?)?,
        fingerprint: fingerprint.text(),
        measured: Measurement {
            outcome,
            bodies: bodies.number()?,
            seconds: seconds.number()?,
            steps: steps.number()?,
            length: length.number()?,
            duration: duration.number()?,
            detail: detail.text(),
        },
    })
}

/// A column's name, and what one row has in it.
#[derive(Clone, Copy)]
struct Cell<'a>(&'a str, &'a str);

impl Cell<'_> {
    fn text(self) -> String {
        self.1.strip_prefix('\'').unwrap_or(self.1).to_owned()
    }

    fn number<T: FromStr>(self) -> Result<Option<T>, String> {
        let Self(column, text) = self;
        let is_sane = text.parse().is_ok_and(|value: f64| (0.0..=f64::MAX).contains(&value));
        // A data frame writes whole numbers with a point if their column has gaps.
        match text.strip_suffix(".0").unwrap_or(text).parse() {
            Ok(number) if is_sane => Ok(Some(number)),
            _ if text.is_empty() => Ok(None),
            _ if text.contains(',') => {
                Err(format!("`{column}` is `{text}`; write numbers with a decimal point and no comma"))
            }
            _ => Err(format!("`{column}` cannot be `{text}`")),
        }
    }

    fn given<T>(self, value: Option<T>) -> Result<T, String> {
        value.ok_or_else(|| format!("the row has no `{}`", self.0))
    }
}
