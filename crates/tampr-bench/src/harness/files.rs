//! The scenes of a sweep, and how to tell that one has changed.

use std::collections::HashMap;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

use rustc_hash::FxHasher;
use tampr::InputError;
use tampr_robot::{read_bytes, read_text};

/// A scene on disk.
#[derive(Clone, Debug)]
pub struct SceneFile {
    /// Where it is.
    pub path: PathBuf,
    pub(super) name: String,
    pub(super) fingerprint: String,
    named: Vec<PathBuf>,
}

impl SceneFile {
    /// The `.toml` files in a folder and those below it, or the one file that `root` is.
    pub fn find(root: &Path) -> Result<Vec<Self>, InputError> {
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let (mut scenes, mut hashes) = (Vec::new(), HashMap::new());
        for entry in
            walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible)
        {
            let entry = entry.map_err(|error| {
                let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                InputError::new(format!("cannot be read: {cause}")).in_file(error.path().unwrap_or(root))
            })?;
            if entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"))
            {
                let parts: Vec<_> = entry.path().iter().map(|part| part.to_string_lossy()).collect();
                let name = parts[parts.len() - entry.depth().max(1)..].join("/");
                let (fingerprint, named) = fingerprint(entry.path(), &mut hashes)?;
                scenes.push(Self { name, fingerprint, named, path: entry.into_path() });
            }
        }
        if scenes.is_empty() {
            Err(InputError::new("there is no `.toml` scene here").in_file(root))
        } else {
            Ok(scenes)
        }
    }

    /// Itself, and the files that it names.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        [&self.path].into_iter().chain(&self.named)
    }
}

/// A hash of a scene and the files that it names, and those files. They are found without loading the scene, which takes
/// far longer. The letter keeps a spreadsheet from taking the hash for a number.
fn fingerprint(scene: &Path, hashes: &mut HashMap<PathBuf, Option<u64>>) -> Result<(String, Vec<PathBuf>), InputError> {
    let mut named = Vec::new();
    let (text, mut hasher) = (read_text(scene)?, FxHasher::default());
    text.lines().for_each(|line| hasher.write(line.as_bytes()));
    let mut values = Vec::from_iter(text.parse().ok().map(toml::Value::Table));
    while let Some(value) = values.pop() {
        match value {
            toml::Value::Table(table) => values.extend(table.into_iter().map(|(_, value)| value)),
            toml::Value::Array(array) => values.extend(array),
            toml::Value::String(word) if word.contains('.') => {
                let file = scene.with_file_name(word.replace('\\', "/"));
                if let Some(hash) = *hashes.entry(file.clone()).or_insert_with_key(|file| hash_of(file)) {
                    hasher.write_u64(hash);
                    named.push(file);
                }
            }
            _ => {}
        }
    }
    Ok((format!("h{:016x}", hasher.finish()), named))
}

/// It is the same whichever line endings a checkout has.
pub(super) fn hash_of(file: &Path) -> Option<u64> {
    let (mut bytes, mut hasher) = (read_bytes(file).ok()?, FxHasher::default());
    bytes.retain(|&byte| byte != b'\r');
    hasher.write(&bytes);
    Some(hasher.finish())
}
