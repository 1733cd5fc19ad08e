//! Replaces a file all at once or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

pub fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."))
}

/// Writes beside `path` and then renames. A link stays a link, and a file keeps its permissions.
pub fn file(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    match &old {
        // A pipe or a device has nothing to replace.
        Some(old) if !old.is_file() => return contents(&mut File::options().write(true).open(path)?),
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        _ => {}
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    // `File::create_new` follows the umask, where a temporary file would be private.
    let mut new = tempfile::Builder::new()
        .prefix(".onchip-")
        .make_in(directory_of(&path), |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    contents(new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
