//! Replaces a file all at once.

use crate::error::bad_file;
use einkorn::Result;
use std::fs::{self, OpenOptions};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Takes a file's bytes in order.
pub type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Writes a temporary file beside `path`, which takes that name once it is whole and on the disk.
pub fn replace(path: &Path, write: impl FnOnce(Sink) -> Result<()>) -> Result<()> {
    // A rename would also replace a device, or a file that must not be written.
    let old_permissions = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return Err(bad_file("it is not a regular file")),
        Ok(old) if old.permissions().readonly() => return Err(bad_file("it is read-only")),
        Ok(old) => Some(OpenOptions::new().write(true).open(path).map(|_| old.permissions()).map_err(bad_file)?),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(bad_file(error)),
    };
    let target = behind_links(path);
    // tempfile's own way to create it would keep other users out.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    let temporary = tempfile::Builder::new().prefix(".einkorn-").make_in(folder, create).map_err(bad_file)?;
    old_permissions.map_or(Ok(()), |old| temporary.as_file().set_permissions(old)).map_err(bad_file)?;

    let mut file = BufWriter::new(temporary.as_file());
    write(&mut |bytes| file.write_all(bytes).map_err(bad_file))?;
    file.into_inner().map_err(|error| error.into_error()).and_then(fs::File::sync_all).map_err(bad_file)?;
    temporary.persist(target).map(drop).map_err(|error| bad_file(error.error))
}

/// The file that a chain of links ends at, which need not exist yet.
fn behind_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 64;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}
