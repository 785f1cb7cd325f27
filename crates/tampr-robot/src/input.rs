//! Reading users' files, and saying where they are at fault.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

/// No input file may be larger than this.
pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;
/// A quoted line is cut to this many characters on either side of the fault.
const QUOTE_MARGIN: usize = 60;

/// Input that cannot be used: the cause and, where it came from text, the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    message: String,
    file: Option<PathBuf>,
    place: Option<Box<Place>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place {
    line: usize,
    column: usize,
    before: String,
    after: String,
}

impl InputError {
    /// An error with no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), file: None, place: None }
    }

    /// Points at a byte of `text`.
    pub fn at(mut self, text: &str, offset: usize) -> Self {
        let (before, after) = text.split_at_checked(offset).unwrap_or((text, ""));
        let line = before.matches('\n').count() + 1;
        let before = before.rsplit('\n').next().unwrap_or_default();
        let column = before.chars().count();
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        let before = before.chars().skip(column.saturating_sub(QUOTE_MARGIN)).map(printable).collect();
        let after = after.lines().next().unwrap_or_default().chars().take(QUOTE_MARGIN).map(printable).collect();
        self.place = Some(Box::new(Place { line, column: column + 1, before, after }));
        self
    }

    /// Points at a line and a column of `text`, both counted from 1.
    pub fn at_line(self, text: &str, line: usize, column: usize) -> Self {
        let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let within: usize = text[start..].chars().take(column.saturating_sub(1)).map(char::len_utf8).sum();
        self.at(text, start + within)
    }

    /// Names the file, unless the error names one already.
    pub fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.line)
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.as_ref().map(|file| format!("{}:", file.display()));
        match (file, self.place.as_deref()) {
            (None, None) => f.write_str(&self.message),
            (Some(file), None) => write!(f, "{file} {}", self.message),
            (file, Some(Place { line, column, before, after })) => {
                let (file, indent) = (file.as_deref().unwrap_or("line "), " ".repeat(before.chars().count()));
                write!(f, "{file}{line}:{column}: {}\n  | {before}{after}\n  | {indent}^", self.message)
            }
        }
    }
}

impl std::error::Error for InputError {}

/// The text of a file in UTF-8, or in the encoding that its byte order mark names.
pub fn read_text(file: &Path) -> Result<String, InputError> {
    let bytes = read_bytes(file).map_err(|error| InputError::new(format!("cannot be read: {error}")).in_file(file))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The bytes of a file, unless it is beyond the limit on size.
pub fn read_bytes(file: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(file)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(std::io::Error::other(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(bytes)
}
