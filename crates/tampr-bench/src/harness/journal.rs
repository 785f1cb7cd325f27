//! The file of results, which a sweep only ever adds to.

use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use tampr::InputError;

use super::results::Layout;
use super::{Outcome, Row};

/// A file of results that is open for more. No other sweep can open it meanwhile.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
    layout: Layout,
    rows: Vec<Row>,
}

impl Journal {
    /// Opens or creates the file. A last row that an interruption cut short is dropped, to be run again.
    pub fn open(path: &Path) -> Result<Self, InputError> {
        let fault = |message: &str| InputError::new(message).in_file(path);
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(fault("results need an ordinary file, to resume from"));
        }
        let mut file = File::options().read(true).append(true).create(true).open(path).map_err(unwritable(path))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(fault("another sweep is writing to it"));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(unwritable(path))?;
        if Layout::is_bare_header(&bytes) {
            bytes = Layout::header();
            file.set_len(0).and_then(|()| file.write_all(&bytes)).map_err(unwritable(path))?;
        }
        let mut layout = Layout::find(&String::from_utf8_lossy(&bytes))
            .map_err(|_| fault("this is not a file of results in UTF-8, so none can be added"))?;
        let mut read = |bytes| layout.read(&String::from_utf8_lossy(bytes)).map_err(|error| error.in_file(path));

        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let (rows, kept, ending) = match read(&bytes) {
            rows if whole == bytes.len() => (rows?, whole, ""),
            // An editor may save a last row without its line break. The build is written last, so that row is whole.
            Ok(rows) if rows.last().is_none_or(Row::is_of_this_build) => (rows, bytes.len(), "\n"),
            _ => (read(&bytes[..whole])?, whole, ""),
        };
        // A file of another build is never added to, so it is left as it is.
        if rows.iter().all(Row::is_of_this_build) {
            file.set_len(kept as u64).and_then(|()| file.write_all(ending.as_bytes())).map_err(unwritable(path))?;
        }
        Ok(Self { path: path.to_owned(), file, layout, rows })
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
            self.file.write_all(&self.layout.line(&row)).map_err(unwritable(&self.path))?;
        }
        self.rows.push(row);
        Ok(&self.rows[self.rows.len() - 1])
    }
}

fn unwritable(path: &Path) -> impl Fn(std::io::Error) -> InputError {
    move |error| InputError::new(format!("cannot be written: {error}")).in_file(path)
}
