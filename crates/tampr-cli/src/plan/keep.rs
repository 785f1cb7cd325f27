//! Keeps a solved plan that the report of a failure is about to replace.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tampr::{Plan, Status};

/// If `file` holds a solved plan, gives that a second name beside it and returns the name. For `plan.json` it is
/// `plan.solved.json`, or else `plan.solved-2.json` and so on: no file is replaced, and `reserved` is passed over.
pub(super) fn keep_solved_plan(file: &Path, reserved: impl Fn(&Path) -> bool) -> io::Result<Option<PathBuf>> {
    // Reading a device or a pipe could wait for ever.
    if !(file.is_file() && Plan::load(file).is_ok_and(|plan| plan.status == Status::Solved)) {
        return Ok(None);
    }
    let bytes = fs::read(file)?;
    for name in (1..).map(|number| numbered(file, number)).filter(|name| !reserved(name)) {
        match name.symlink_metadata() {
            Ok(other) if other.is_file() && other.len() == bytes.len() as u64 && fs::read(&name)? == bytes => {}
            Ok(_) => continue,
            // A link appears whole or not at all, and keeps the file's date. Some file systems have none.
            Err(_) => fs::hard_link(file.canonicalize()?, &name)
                .or_else(|_| tampr::stream_atomically(&name, |writer| writer.write_all(&bytes)))?,
        }
        return Ok(Some(name));
    }
    Ok(None)
}

fn numbered(file: &Path, number: u64) -> PathBuf {
    let mut name = file.file_stem().unwrap_or_default().to_owned();
    name.push(if number == 1 { ".solved".to_owned() } else { format!(".solved-{number}") });
    if let Some(extension) = file.extension() {
        name.push(".");
        name.push(extension);
    }
    file.with_file_name(name)
}
