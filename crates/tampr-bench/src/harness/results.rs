//! Results as CSV, the way a sweep writes them and the ways a spreadsheet saves them.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::str::FromStr;

use csv::StringRecord;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use tampr::InputError;
use tampr_robot::read_text;
use tampr_scene::spreadsheet::{self, Decimals, SEPARATORS, cell_offset, escape, unescape};

use super::{Measurement, Outcome, PLANNERS, Row};

const COLUMNS: [&str; 13] = [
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
    "build",
];
/// A report can do without the last three.
const REQUIRED: &[&str] = COLUMNS.split_at(COLUMNS.len() - 3).0;
/// The columns whose numbers may have a fraction.
const REALS: [&str; 4] = ["seconds", "length", "duration", "time_limit"];
/// The header is sought among this many rows at the top.
const MOST_TITLES: usize = 40;

/// Reads a file of results, which may have been through a spreadsheet.
pub fn read_results(file: &Path) -> Result<Vec<Row>, InputError> {
    let text = read_text(file)?;
    let rows = Layout::find(&text).and_then(|mut layout| layout.read(&text)).map_err(|error| error.in_file(file))?;
    if rows.is_empty() { Err(InputError::new("it holds no results").in_file(file)) } else { Ok(rows) }
}

/// How one file holds its results.
#[derive(Debug)]
pub(super) struct Layout {
    separator: u8,
    /// How many rows that are not blank come before the header, such as a title or `sep=;`.
    titles: usize,
    /// Where each of [`COLUMNS`] is.
    places: [Option<usize>; COLUMNS.len()],
    width: usize,
    decimals: Decimals,
}

impl Layout {
    /// The first line of a new file.
    pub(super) fn header() -> Vec<u8> {
        format!("{}\n", COLUMNS.join(",")).into_bytes()
    }

    /// Whether a file is empty, or holds only the header that earlier releases wrote, which has no `build`.
    pub(super) fn is_bare_header(bytes: &[u8]) -> bool {
        bytes.is_empty() || bytes.trim_ascii_end() == COLUMNS[..COLUMNS.len() - 1].join(",").as_bytes()
    }

    /// The header is the row near the top that names the most columns, with the separator that makes it so.
    pub(super) fn find(text: &str) -> Result<Self, InputError> {
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            let rows = spreadsheet::rows(text, separator).take(MOST_TITLES).enumerate();
            rows.map(move |(titles, header)| (Self::new(separator, titles, &header), header))
        });
        let best = candidates.min_by_key(|(layout, _)| layout.places.iter().filter(|place| place.is_none()).count());
        let (layout, header) = best.ok_or_else(|| InputError::new("it holds no results"))?;
        match REQUIRED.iter().zip(layout.places).find(|(_, place)| place.is_none()) {
            Some((name, _)) => Err(InputError::new(format!("the header must name the columns, but has no `{name}`"))
                .at(text, cell_offset(text, layout.separator, &header, 0))),
            None => Ok(layout),
        }
    }

    fn new(separator: u8, titles: usize, header: &StringRecord) -> Self {
        let names = Vec::from_iter(header.iter().map(|title| title.trim().replace(' ', "_").to_lowercase()));
        let places = COLUMNS.map(|column| names.iter().position(|name| name == column));
        Self { separator, titles, places, width: header.len(), decimals: Decimals::new(separator) }
    }

    /// The rows below the header. Their decimal mark becomes part of the layout.
    pub(super) fn read(&mut self, text: &str) -> Result<Vec<Row>, InputError> {
        let (separator, titles) = (self.separator, self.titles);
        let records = || spreadsheet::rows(text, separator).skip(titles + 1);
        // A number such as `1,234` is ambiguous until another, perhaps a later one, shows the decimal mark.
        for record in records() {
            for cell in self.cells(&record).into_iter().filter(|cell| REALS.contains(&cell.column)) {
                _ = self.decimals.normalise(cell.text);
            }
        }
        // Names that differ only in letter case are one planner, spelled as it is known or else as it first occurs.
        let mut spellings: HashMap<_, _> = PLANNERS.iter().map(|it| (it.name.to_owned(), it.name.to_owned())).collect();
        let (mut rows, mut keys) = (Vec::new(), HashSet::new());
        for record in records() {
            let locate = |Fault { place, message }| {
                InputError::new(message).at(text, cell_offset(text, separator, &record, place))
            };
            let mut row = read_row(self.cells(&record)).map_err(locate)?;
            row.planner = spellings.entry(row.planner.to_lowercase()).or_insert(row.planner).clone();
            if !keys.insert((row.planner.clone(), row.scene.clone(), row.seed)) {
                let message = "an earlier row has the same planner, scene and seed".to_owned();
                return Err(locate(Fault { place: 0, message }));
            }
            rows.push(row);
        }
        Ok(rows)
    }

    fn cells<'a>(&self, record: &'a StringRecord) -> [Cell<'a>; COLUMNS.len()] {
        std::array::from_fn(|index| {
            let place = self.places[index].unwrap_or(usize::MAX);
            let text = record.get(place).unwrap_or_default().trim();
            Cell { column: COLUMNS[index], place, text, decimals: self.decimals }
        })
    }

    /// A row in this layout. It is always one line, so that whole rows can be told from a torn one.
    pub(super) fn line(&self, row: &Row) -> Vec<u8> {
        let mut cells = vec![String::new(); self.width];
        for ((text, place), column) in texts(row).into_iter().zip(self.places).zip(COLUMNS) {
            let Some(place) = place else { continue };
            cells[place] = match REALS.contains(&column) && self.decimals.has_commas() {
                true => text.replace('.', ","),
                false => escape(&text.replace(char::is_control, " ")).into_owned(),
            };
        }
        let mut writer = csv::WriterBuilder::new().delimiter(self.separator).from_writer(Vec::new());
        // Writing to memory cannot fail.
        _ = writer.write_record(cells);
        writer.into_inner().unwrap_or_default()
    }
}

/// What a row has under each of [`COLUMNS`].
fn texts(Row { planner, scene, seed, time_limit, fingerprint, measured }: &Row) -> [String; COLUMNS.len()] {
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
        measured.build.clone().unwrap_or_default(),
    ]
}

fn read_row(cells: [Cell; COLUMNS.len()]) -> Result<Row, Fault> {
    let [planner, scene, seed, outcome, seconds, steps, length, duration, bodies, limit, detail, fingerprint, build] =
        cells;
    let outcome = Outcome::deserialize(outcome.text.to_lowercase().into_deserializer())
        .map_err(|error: serde::de::value::Error| outcome.fault(format!("`outcome`: {error}")))?;
    if outcome == Outcome::Solved {
        seconds.given(seconds.words())?;
    }
    Ok(Row {
        planner: planner.given(planner.words())?,
        scene: scene.given(scene.words())?,
        seed: seed.given(seed.number()?)?,
        time_limit: limit.given(limit.number()?)?,
        fingerprint: fingerprint.words().unwrap_or_default(),
        measured: Measurement {
            outcome,
            bodies: bodies.number()?,
            seconds: seconds.number()?,
            steps: steps.number()?,
            length: length.number()?,
            duration: duration.number()?,
            detail: detail.words().unwrap_or_default(),
            build: build.words(),
        },
    })
}

/// What one row has in one column.
#[derive(Clone, Copy)]
struct Cell<'a> {
    column: &'static str,
    place: usize,
    text: &'a str,
    decimals: Decimals,
}

/// What is wrong with the cell at a place in its row.
struct Fault {
    place: usize,
    message: String,
}

impl Cell<'_> {
    fn words(self) -> Option<String> {
        (!self.text.is_empty()).then(|| unescape(self.text).to_owned())
    }

    fn number<T: FromStr>(self) -> Result<Option<T>, Fault> {
        let Self { column, text, mut decimals, .. } = self;
        if text.is_empty() {
            return Ok(None);
        }
        let plain =
            decimals.normalise(text).map_err(|cause| self.fault(format!("`{text}` under `{column}` {cause}")))?;
        let is_sane = plain.parse().is_ok_and(|value: f64| (0.0..=f64::MAX).contains(&value));
        // A data frame writes whole numbers with a point if their column has gaps, and a spreadsheet shows two decimals.
        let short = plain.strip_suffix(".0").or(plain.strip_suffix(".00")).unwrap_or(&plain);
        let number = short.parse().ok().filter(|_| is_sane);
        number.map(Some).ok_or_else(|| self.fault(format!("`{column}` cannot be `{text}`")))
    }

    fn given<T>(self, value: Option<T>) -> Result<T, Fault> {
        value.ok_or_else(|| self.fault(format!("the row has no `{}`", self.column)))
    }

    fn fault(self, message: String) -> Fault {
        Fault { place: self.place, message }
    }
}
