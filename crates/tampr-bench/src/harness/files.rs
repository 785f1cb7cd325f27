//! The scenes of a sweep, and how to tell that one has changed.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHasher;
use tampr::{InputError, Scene};
use tampr_robot::{read_bytes, read_text};

/// The first letter of the fingerprint of a scene that names other files.
const WITH_SOURCES: char = 's';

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
        let mut found = Vec::new();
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
                found.push((name, entry.into_path()));
            }
        }
        if found.is_empty() {
            return Err(InputError::new("there is no `.toml` scene here").in_file(root));
        }
        // The global pool's threads would outlive this call, and a Python caller may go on to fork.
        let pool = rayon::ThreadPoolBuilder::new().build().map_err(|error| InputError::new(error.to_string()))?;
        let named: Vec<_> = pool.install(|| found.par_iter().map(|(_, path)| files_named_by(path)).collect());
        let mut hashes = HashMap::new();
        let scenes = found.into_iter().zip(named).map(|((name, path), named)| {
            Ok(Self { fingerprint: fingerprint(&path, &named, &mut hashes)?, name, named, path })
        });
        scenes.collect()
    }

    /// Itself, and the files that it names, directly or not.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        [&self.path].into_iter().chain(&self.named)
    }
}

/// A scene that cannot be loaded names none. Its runs will say what is wrong with it.
fn files_named_by(scene: &Path) -> Vec<PathBuf> {
    let others = |loaded: Scene| loaded.sources().iter().filter(|file| *file != scene).cloned().collect();
    Scene::load(scene).map(others).unwrap_or_default()
}

/// A hash of a scene and the files that it names. The letter in front keeps a spreadsheet from taking it for a number.
fn fingerprint(
    scene: &Path,
    named: &[PathBuf],
    hashes: &mut HashMap<PathBuf, Option<u64>>,
) -> Result<String, InputError> {
    let mut hasher = FxHasher::default();
    read_text(scene)?.lines().for_each(|line| hasher.write(line.as_bytes()));
    let mut hash = |file: &PathBuf| *hashes.entry(file.clone()).or_insert_with_key(|file| hash_of(file));
    // Neither the folders nor the order that they give count, so that a suite can be moved.
    let mut contents = Vec::from_iter(named.iter().map(|file| (file.file_name(), hash(file))));
    contents.sort_unstable();
    contents.iter().for_each(|content| content.hash(&mut hasher));
    Ok(format!("{}{:016x}", if named.is_empty() { 'h' } else { WITH_SOURCES }, hasher.finish()))
}

/// Whether a fingerprint covers other files than the scene's own. Earlier releases hashed those files in another way, and
/// never wrote this letter.
pub(super) fn has_sources(fingerprint: &str) -> bool {
    fingerprint.starts_with(WITH_SOURCES)
}

/// It is the same whichever line endings a checkout has.
pub(super) fn hash_of(file: &Path) -> Option<u64> {
    let (mut bytes, mut hasher) = (read_bytes(file).ok()?, FxHasher::default());
    bytes.retain(|&byte| byte != b'\r');
    hasher.write(&bytes);
    Some(hasher.finish())
}
