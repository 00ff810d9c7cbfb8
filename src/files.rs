//! Reading users' text files, and writing files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use crate::{Error, Result};

/// The largest text file that is read, in bytes.
const LARGEST_TEXT: u64 = 256 << 20;

/// What the name of a file that is not yet whole begins with.
const DRAFT: &str = ".draft-";

/// Reads a file that is within the limit of size.
fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let refuse = |cause: &dyn std::fmt::Display| Error::Input(format!("{}: {cause}", path.display()));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_TEXT + 1).read_to_end(&mut bytes))
        .map_err(|cause| refuse(&cause))?;
    if bytes.len() as u64 > LARGEST_TEXT {
        return Err(refuse(&format!("the file is over the limit of {} MB", LARGEST_TEXT >> 20)));
    }
    Ok(bytes)
}

/// Reads a UTF-8 file, less its byte order mark.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut text = String::from_utf8(read_bytes(path)?)
        .map_err(|_| Error::Input(format!("{}: the file is not valid UTF-8", path.display())))?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

/// [`read_text`], for a game's record or a graph, whose names and comments may be in another encoding.
pub(crate) fn read_text_lossily(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&read_bytes(path)?).trim_start_matches('\u{feff}').to_owned())
}

/// Writes to a hidden neighbour of `path`, then renames it, making the folder if need be.
pub(crate) fn write_with(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let draft = draft_beside(path)?;
        let mut writer = BufWriter::new(draft.as_file());
        fill(&mut writer)?;
        writer.flush()?;
        drop(writer);
        draft.as_file().sync_data()?;
        draft.persist(path).map(drop).map_err(|refused| refused.error)
    };
    attempt().map_err(Error::io(path))
}

/// [`write_with`], for bytes that are already in memory.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |writer| writer.write_all(bytes.as_ref()))
}

/// Creates the temporary file from which `path` will be made. It is removed when dropped.
pub(crate) fn draft_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Opened here so that it gets a new file's usual permissions, not a temporary file's.
    tempfile::Builder::new().prefix(DRAFT).make_in(folder, |path| File::create_new(path))
}

/// Removes a file, if it is there.
#[cfg(feature = "lab")]
pub(crate) fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path)
        .or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(Error::io(path)(cause)) })
}

#[cfg(feature = "lab")]
pub(crate) fn is_draft(entry: &fs::DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(DRAFT.as_bytes())
}

/// Removes the drafts that killed processes left in `folder`, and down to `depth` folders below it.
#[cfg(feature = "lab")]
pub(crate) fn remove_old_drafts(folder: &Path, depth: u32) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_draft(&entry) {
            // One that stays does no harm.
            let _ = fs::remove_file(entry.path());
        } else if depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_old_drafts(&entry.path(), depth - 1);
        }
    }
}
