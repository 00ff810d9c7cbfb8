//! The files from which one job goes on after it was stopped, and the claim of the process that runs it.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::spool::{Extent, Spool};
use super::{lock, sealed};
use crate::document::check_version;
use crate::learn::{Budget, Note, Notebook, Pages, Save};
use crate::saving::{put, take};
use crate::{Error, Result, files};

/// The version of a save that this release writes.
const SAVE_FORMAT: u32 = 1;

const LATEST: &str = "save";
const PREVIOUS: &str = "previous";
const FOR_GROWTH: &str = "growth";
const LOG: &str = "log";
/// Whoever has this file locked is running the job.
const NOTES: &str = "notes";

/// Where one job's saves are.
#[derive(Clone, Debug)]
pub struct SavePlace {
    /// The path of its files, less their extensions.
    pub stem: PathBuf,
    /// A digest of its method, its settings and its seed.
    pub job: u64,
}

/// What comes first in a save, after the format's version and the release.
#[derive(Serialize, Deserialize)]
struct Heading {
    job: u64,
    log: Extent,
    save: Save,
}

impl SavePlace {
    fn file(&self, extension: &str) -> PathBuf {
        self.stem.with_added_extension(extension)
    }

    pub(super) fn log(&self) -> PathBuf {
        self.file(LOG)
    }

    /// Whether a process is running the job now.
    pub fn is_claimed(&self) -> bool {
        File::open(self.file(NOTES))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
    }

    /// Whether a process began the job, and has not tidied up after it.
    pub fn is_begun(&self) -> bool {
        self.file(NOTES).exists()
    }

    /// The last save that serves `budget`, without its state.
    pub fn glance(&self, budget: Budget) -> Option<Save> {
        let headings = [LATEST, PREVIOUS, FOR_GROWTH].into_iter().filter_map(|kind| self.read_heading(kind).ok()?.ok());
        headings.map(|(heading, _)| heading.save).find(|save| save.serves(budget))
    }

    /// A save's heading and the rest of its file, or else why it is of no use.
    fn read_heading(&self, kind: &str) -> Result<Result<(Heading, BufReader<File>), String>> {
        let path = self.file(kind);
        let mut reader = BufReader::new(File::open(&path).map_err(Error::io(&path))?);
        let block = sealed::read(&mut reader).unwrap_or_default().0;
        let tape = &mut &block[..];
        let Ok((version, release)) = take::<(u32, String)>(tape) else { return Ok(Err("is damaged".into())) };
        check_version(version.into(), SAVE_FORMAT)
            .map_err(|error| Error::Input(format!("{}: {}", path.display(), error.without_key())))?;
        // Another release's methods may take other steps.
        Ok(match take::<Heading>(tape) {
            _ if release != crate::VERSION => Err(format!("is from heurlab {release}")),
            Ok(heading) if heading.job == self.job => Ok((heading, reader)),
            _ => Err("is another job's".into()),
        })
    }

    fn read(&self, kind: &str) -> Result<Result<Heading, String>> {
        Ok(self.read_heading(kind)?.and_then(|(mut heading, mut rest)| {
            heading.save.state = sealed::read(&mut rest).ok_or("is damaged")?.0;
            Spool::reaches(&self.log(), heading.log).then_some(heading).ok_or("has a damaged log".into())
        }))
    }

    fn remove(&self, kinds: &[&str]) -> Result<()> {
        kinds.iter().try_for_each(|kind| files::remove(&self.file(kind)))
    }

    /// Takes on the job, unless another process has it.
    pub fn claim(&self) -> Result<Option<Claim>> {
        let notes = lock::open(&self.file(NOTES))?;
        Ok(lock::try_alone(&notes, &self.file(NOTES))?.then(|| Claim { place: self.clone(), notes }))
    }
}

/// The sole right to run a job. It ends with the process, however that ends.
pub struct Claim {
    place: SavePlace,
    notes: File,
}

/// Where a job goes on from.
pub struct Resumption {
    /// Its last good save, if it has one.
    pub from: Option<Save>,
    /// Whether it had a save that serves only a smaller budget.
    pub is_outgrown: bool,
    /// What was wrong with any later saves.
    pub faults: Vec<String>,
    /// Its notes.
    pub notebook: Notebook,
    /// Where its saves go.
    pub saves: Saves,
}

impl Claim {
    /// Finds the last save that serves `budget`, and drops all that came after it.
    pub fn resume(&self, budget: Budget, interval: Duration) -> Result<Resumption> {
        let (place, mut from, mut faults, mut is_outgrown) = (&self.place, None, Vec::new(), false);
        for kind in [LATEST, PREVIOUS, FOR_GROWTH].into_iter().filter(|kind| place.file(kind).exists()) {
            match place.read(kind)? {
                Ok(heading) if heading.save.serves(budget) => {
                    from = Some(heading);
                    break;
                }
                Ok(_) => is_outgrown = true,
                Err(why) => faults.push(format!("{} {why}", place.file(kind).display())),
            }
            place.remove(&[kind])?;
        }
        let spool = Spool::open(place.log(), from.as_ref().map(|heading| heading.log).unwrap_or_default())?;
        let notebook = self.notebook(interval).map_err(Error::io(&place.file(NOTES)))?;
        Ok(Resumption {
            from: from.map(|heading| heading.save),
            is_outgrown,
            faults,
            notebook,
            saves: Saves { place: place.clone(), spool },
        })
    }

    fn notebook(&self, interval: Duration) -> io::Result<Notebook> {
        let (mut reader, mut notes, mut length) = (BufReader::new(&self.notes), Vec::new(), 0);
        while let Some((block, _)) = sealed::read(&mut reader)
            && let Ok((job, crate::VERSION, note)) = postcard::from_bytes::<(u64, &str, Note)>(&block)
            && job == self.place.job
        {
            notes.push(note);
            length += sealed::OVERHEAD + block.len() as u64;
        }
        let pages = NoteFile { file: self.notes.try_clone()?.into(), place: self.place.clone() };
        pages.cut(length)?;
        Ok(Notebook::new(Box::new(pages), notes, interval))
    }

    /// Removes the job's files. With `may_grow`, any from which a larger budget can go on are left.
    pub fn end(self, may_grow: bool) -> Result<()> {
        if !may_grow || !self.place.file(FOR_GROWTH).exists() {
            self.place.remove(&[FOR_GROWTH, LOG])?;
        }
        self.place.remove(&[LATEST, PREVIOUS, NOTES])
    }
}

struct NoteFile {
    file: Mutex<File>,
    place: SavePlace,
}

impl NoteFile {
    fn cut(&self, length: u64) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.set_len(length)?;
        io::Seek::seek(&mut *file, io::SeekFrom::Start(length)).map(drop)
    }
}

impl Pages for NoteFile {
    fn add(&self, note: &Note) -> Result<()> {
        let (mut bytes, mut block) = (Vec::new(), Vec::new());
        put(&(self.place.job, crate::VERSION, note), &mut bytes);
        let written = sealed::write(&mut block, &bytes)
            .and_then(|_| self.file.lock().unwrap_or_else(PoisonError::into_inner).write_all(&block));
        written.map_err(|cause| Error::io(&self.place.file(NOTES))(cause))
    }

    fn clear(&self) -> Result<()> {
        self.cut(0).map_err(Error::io(&self.place.file(NOTES)))
    }
}

/// Takes one job's saves.
pub struct Saves {
    place: SavePlace,
    pub(super) spool: Spool,
}

impl Saves {
    /// Stores `save`, and keeps the one before it.
    pub fn keep(&mut self, save: &Save, is_for_growth: bool) -> Result<()> {
        self.spool.secure()?;
        let (path, mut heading) = (self.place.file(if is_for_growth { FOR_GROWTH } else { LATEST }), Vec::new());
        put(&(SAVE_FORMAT, crate::VERSION, self.place.job, self.spool.extent, save), &mut heading);
        if !is_for_growth && Path::exists(&path) {
            fs::rename(&path, self.place.file(PREVIOUS)).map_err(Error::io(&path))?;
        }
        files::write_with(&path, |writer| {
            sealed::write(writer, &heading).and_then(|_| sealed::write(writer, &save.state)).map(drop)
        })
    }
}
