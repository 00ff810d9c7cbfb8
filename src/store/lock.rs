//! Locks between processes. The system holds them, and lets go when a process ends in any way.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::{Error, Result};

/// Opens a file to lock, making it and its folder if need be.
pub(super) fn open(path: &Path) -> Result<File> {
    let open = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::options().read(true).write(true).create(true).truncate(false).open(path)
    };
    open().map_err(Error::io(path))
}

/// Some clusters' file systems have no locks. Shards need none, since no two have a job in common.
fn where_supported(outcome: io::Result<()>, path: &Path) -> Result<()> {
    let has_no_locks = |cause: &io::Error| {
        #[cfg(unix)]
        if rustix::io::Errno::from_io_error(cause) == Some(rustix::io::Errno::NOLCK) {
            return true;
        }
        cause.kind() == ErrorKind::Unsupported
    };
    outcome.or_else(|cause| if has_no_locks(&cause) { Ok(()) } else { Err(Error::io(path)(cause)) })
}

/// Locks `file`, unless another has any lock on it.
pub(super) fn try_alone(file: &File, path: &Path) -> Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => where_supported(Err(cause), path).map(|()| true),
    }
}

/// Waits to have the file at `path` alone.
pub(super) fn wait_alone(path: &Path) -> Result<File> {
    let file = open(path)?;
    where_supported(file.lock(), path).map(|()| file)
}

/// Locks the file at `path` beside any others who share it.
pub(super) fn share(path: &Path) -> Result<File> {
    let file = open(path)?;
    where_supported(file.lock_shared(), path).map(|()| file)
}
