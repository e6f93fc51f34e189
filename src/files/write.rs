//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::cannot;
use crate::diagnostic::Diagnostic;

/// Replaces or creates a file. Whatever goes wrong, even a kill, the old file stays whole.
///
/// A link is followed and the file keeps its permissions, as with an ordinary write.
pub fn write_atomically(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
    replace(path, bytes.as_ref()).map_err(|error| failure(path, &error))
}

/// Creates a file, and refuses if there is one already.
pub fn write_new(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
    let create = || draft(path, bytes.as_ref())?.persist_noclobber(path).map_err(|e| e.error);
    create().map(drop).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => {
            Diagnostic::error(format!("`{}` already exists", path.display()))
        }
        _ => failure(path, &error),
    })
}

/// Whether [`write_atomically`] is likely to work. It changes nothing.
pub fn check_writable(path: &Path) -> Result<(), Diagnostic> {
    let tried = match fs::metadata(path) {
        Ok(old) if old.is_file() || old.is_dir() => {
            File::options().append(true).open(path).map(drop)
        }
        // Opening a pipe and closing it would tell its reader that all is said.
        Ok(_) => Ok(()),
        Err(_) => draft(path, b"").map(drop),
    };
    tried.map_err(|error| failure(path, &error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let Ok(old) = fs::metadata(path) else {
        return draft(path, bytes)?.persist(path).map(drop).map_err(|failed| failed.error);
    };
    // A rename would get round a file's being read-only, and would remove a device or a pipe.
    let mut opened = File::options().append(true).open(path)?;
    if !old.is_file() {
        return opened.write_all(bytes);
    }
    drop(opened);
    let target = fs::canonicalize(path)?;
    let draft = draft(&target, bytes)?;
    draft.as_file().set_permissions(old.permissions())?;
    draft.persist(target).map(drop).map_err(|failed| failed.error)
}

/// A finished copy beside `path`, since a rename is atomic only within one file system.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Opened in the ordinary way, it gets the ordinary permissions rather than private ones.
    let mut draft = tempfile::Builder::new()
        .prefix(".houserules-")
        .make_in(folder.unwrap_or(Path::new(".")), |name| File::create_new(name))?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

fn failure(path: &Path, error: &io::Error) -> Diagnostic {
    cannot("write", &format!("`{}`", path.display()), error)
}
