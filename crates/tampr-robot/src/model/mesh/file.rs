//! Choosing the reader for a mesh file, and finding the files that it refers to.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{Patch, collada, gltf, obj, ply, stl};
use crate::InputError;
use crate::input::{MAX_FILE_BYTES, read_bytes};
use crate::points::ply::is_ply;

/// Reads an STL, OBJ, COLLADA, glTF, GLB or PLY file. The error is the cause, after its line if the file is text.
pub fn read_patches(file: &Path) -> Result<Vec<Patch>, String> {
    read(file).map(|(patches, _)| patches)
}

/// The patches of a file, and every file that was read for them.
pub(super) fn read(file: &Path) -> Result<(Vec<Patch>, Vec<PathBuf>), String> {
    let bytes = read_bytes(file).map_err(|error| error.to_string())?;
    let mut sources = Sources { files: vec![file.to_owned()], bytes: 0 };
    let patches = match Format::named(file).or_else(|| Format::recognised(&bytes)) {
        _ if bytes.starts_with(b"version https://git-lfs") => {
            return Err("it is a Git LFS pointer; `git lfs pull` fetches the mesh itself".to_owned());
        }
        Some(Format::Stl) => stl::read(&bytes),
        Some(Format::Obj) => obj::read(&decode(&bytes), &mut sources),
        Some(Format::Collada) => collada::read(&decode(&bytes)),
        Some(Format::Gltf) => gltf::read(&bytes, &mut sources),
        Some(Format::Ply) => ply::read(&bytes),
        None => return Err("it is not an STL, OBJ, COLLADA, glTF, GLB or PLY file; convert it to one".to_owned()),
    };
    let describe = |error: InputError| match error.line() {
        Some(line) => format!("line {line}: {}", error.message()),
        None => error.message().to_owned(),
    };
    Ok((patches.map_err(describe)?, sources.files))
}

enum Format {
    Stl,
    Obj,
    Collada,
    Gltf,
    Ply,
}

impl Format {
    fn named(file: &Path) -> Option<Self> {
        Some(match file.extension()?.to_ascii_lowercase().to_str()? {
            "stl" => Self::Stl,
            "obj" => Self::Obj,
            "dae" => Self::Collada,
            "gltf" | "glb" => Self::Gltf,
            "ply" => Self::Ply,
            _ => return None,
        })
    }

    fn recognised(bytes: &[u8]) -> Option<Self> {
        let start = decode(&bytes[..bytes.len().min(4096)]).trim_start().to_ascii_lowercase();
        Some(if stl::has_binary_length(bytes) || start.starts_with("solid") {
            Self::Stl
        } else if start.starts_with("gltf") || start.starts_with('{') {
            Self::Gltf
        } else if is_ply(bytes) {
            Self::Ply
        } else if start.contains("<collada") {
            Self::Collada
        } else if start.lines().any(|line| line.starts_with("v ")) {
            Self::Obj
        } else {
            return None;
        })
    }
}

/// Text in UTF-8, or in the encoding that its byte order mark names.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// An error that points at `part`, which is a slice of `text`.
pub(super) fn error_at(text: &str, part: &str, message: impl Into<String>) -> InputError {
    InputError::new(message).at(text, part.as_ptr().addr() - text.as_ptr().addr())
}

/// The files that have been read for one mesh. The first is the mesh file itself.
pub(super) struct Sources {
    files: Vec<PathBuf>,
    bytes: u64,
}

impl Sources {
    /// Reads a file that the mesh file names, relative to its own folder. The error is the cause.
    pub(super) fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        let file = self.files[0].parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"));
        let Some(metadata) = file.metadata().ok().filter(|metadata| metadata.is_file()) else {
            return Err(format!("there is no file `{}`", file.display()));
        };
        self.bytes = self.bytes.saturating_add(metadata.len());
        if self.bytes > MAX_FILE_BYTES {
            return Err(format!("the files that it names are larger than the limit of {} MiB", MAX_FILE_BYTES >> 20));
        }
        let bytes = read_bytes(&file).map_err(|error| format!("`{}` cannot be read: {error}", file.display()))?;
        self.files.push(file);
        Ok(bytes)
    }
}
