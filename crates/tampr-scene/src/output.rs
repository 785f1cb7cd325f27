//! Writing a file so that a reader sees the old one or the whole new one, never a part.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Writes a file so that a reader sees the old one or the whole new one, never a part.
pub fn write_atomically(file: impl AsRef<Path>, contents: &str) -> io::Result<()> {
    stream_atomically(file, |writer| writer.write_all(contents.as_bytes()))
}

/// Like [`write_atomically`], for contents that are too large to hold in memory. If `write` fails, the old file stays.
pub fn stream_atomically(
    file: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let file = file.as_ref();
    let existing = file.metadata().ok();
    let fill = |draft: &File| {
        let mut writer = BufWriter::new(draft);
        write(&mut writer)?;
        writer.flush()
    };
    // Renaming over a device or a pipe would replace it.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fill(&File::create(file)?);
    }
    let file = if existing.is_some() { file.canonicalize()? } else { std::path::absolute(file)? };
    let folder = file.parent().unwrap_or(&file).canonicalize()?;
    let draft = draft_in(&folder, |draft| {
        if let Some(metadata) = existing {
            draft.set_permissions(metadata.permissions())?;
        }
        fill(draft)
    })?;
    draft.persist(file)?;
    Ok(())
}

/// A new file in `folder` that `fill` has written. It gets a name only when it is whole, so a process that is killed
/// meanwhile leaves nothing behind.
#[cfg(target_os = "linux")]
fn draft_in(folder: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<NamedTempFile> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    let opened = rustix::fs::open(folder, OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC, Mode::from(0o666));
    // Some file systems, such as NFS, have no unnamed files.
    let Ok(mut unnamed) = opened.map(File::from) else { return named_draft_in(folder, fill) };
    fill(&unnamed)?;
    let descriptor = format!("/proc/self/fd/{}", unnamed.as_raw_fd());
    let linked = draft_names().make_in(folder, |name| {
        rustix::fs::linkat(CWD, &descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?;
        unnamed.try_clone()
    });
    // Linking needs `/proc`, which a container may lack.
    linked.or_else(|_| {
        named_draft_in(folder, |mut draft| {
            draft.set_permissions(unnamed.metadata()?.permissions())?;
            io::Seek::rewind(&mut unnamed)?;
            io::copy(&mut unnamed, &mut draft).map(drop)
        })
    })
}

#[cfg(not(target_os = "linux"))]
use named_draft_in as draft_in;

fn named_draft_in(folder: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<NamedTempFile> {
    let draft = draft_names().make_in(folder, |name| File::create_new(name))?;
    fill(draft.as_file())?;
    Ok(draft)
}

/// A draft that a killed process leaves behind is not hidden, and its name says what it is.
fn draft_names() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("tampr-").suffix(".partial");
    builder
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(folder: &Path) -> Vec<String> {
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("out.csv");
        write_atomically(&file, "old").unwrap();
        let failure = stream_atomically(&file, |writer| {
            writer.write_all(&[b'x'; 100_000])?;
            Err(io::Error::other("stopped"))
        });
        assert_eq!(failure.unwrap_err().to_string(), "stopped");
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "old");
        assert_eq!(names_in(folder.path()), ["out.csv"]);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_draft_has_no_name_while_it_is_written_and_keeps_the_permissions() {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("out.csv");
        write_atomically(&file, "old").unwrap();
        std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
        let write = |writer: &mut dyn Write| {
            writer.write_all(&[b'x'; 100_000])?;
            assert_eq!(names_in(folder.path()), ["out.csv"]);
            Ok(())
        };
        stream_atomically(&file, write).unwrap();
        let metadata = file.metadata().unwrap();
        assert_eq!((metadata.len(), metadata.permissions().mode() & 0o777), (100_000, 0o640));
    }
}
