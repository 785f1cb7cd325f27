use std::io::{self, Write};
use std::path::Path;

/// Writes a file so that a reader sees the old one or the whole new one, never a part.
pub fn write_atomically(file: impl AsRef<Path>, contents: &str) -> io::Result<()> {
    let file = file.as_ref();
    let existing = file.metadata().ok();
    // Renaming over a device or a pipe would replace it.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return std::fs::write(file, contents);
    }
    let file = if existing.is_some() { file.canonicalize()? } else { std::path::absolute(file)? };
    let folder = file.parent().unwrap_or(&file).canonicalize()?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.write_all(contents.as_bytes())?;
    draft.persist(file)?;
    Ok(())
}
