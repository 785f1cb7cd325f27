//! Names this build of the planner, so that a sweep can tell its own results from those of another build.
//!
//! The name is a hash of the sources and the optimisation, and not of the executable, because the command and the Python
//! package share files of results.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use rustc_hash::FxHasher;
use walkdir::WalkDir;

/// These crates only pass a planner's arguments and results on.
const FRONT_ENDS: [&str; 3] = ["tampr-cli", "tampr-py", "tampr-view"];
/// A crate's other folders, such as its tests, do not go into the planner.
const PARTS: [&str; 3] = ["Cargo.toml", "src", "robots"];

fn main() -> io::Result<()> {
    let mut hasher = FxHasher::default();
    ["PROFILE", "OPT_LEVEL", "CARGO_ENCODED_RUSTFLAGS"].map(|name| env::var(name).ok()).hash(&mut hasher);
    for source in sources()? {
        println!("cargo::rerun-if-changed={}", source.display());
        for entry in WalkDir::new(source).sort_by_file_name().into_iter().filter_entry(|it| !is_hidden(it.path())) {
            let entry = entry?;
            if entry.file_type().is_file() {
                // A checkout's line endings make no difference.
                let mut bytes = fs::read(entry.path())?;
                bytes.retain(|&byte| byte != b'\r');
                bytes.hash(&mut hasher);
            }
        }
    }
    println!("cargo::rustc-env=TAMPR_BUILD=v{}-{:016x}", env!("CARGO_PKG_VERSION"), hasher.finish());
    Ok(())
}

/// The workspace's lock file, and the parts of each crate that plans or measures.
fn sources() -> io::Result<Vec<PathBuf>> {
    let mut sources = vec![PathBuf::from("../../Cargo.lock")];
    for entry in fs::read_dir("..")? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(|name| name.starts_with("tampr") && !FRONT_ENDS.contains(&name)) {
            sources.extend(PARTS.map(|part| entry.path().join(part)));
        }
    }
    sources.retain(|source| source.exists());
    sources.sort();
    Ok(sources)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
