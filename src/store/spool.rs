//! A job's log while it runs: rows that are added to a file in sealed blocks, and so take no memory.

use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{TableName, sealed};
use crate::random::Digest;
use crate::saving::{put, take};
use crate::{Error, Result};

/// A block is written once it has this many bytes.
const BLOCK: usize = 1 << 18;

/// How far a spool has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Extent {
    length: u64,
    /// Of the CRCs of its blocks.
    digest: u64,
    /// The searches that were made, whether or not they were kept.
    pub searches: u64,
}

impl Extent {
    fn add(&mut self, block: &[u8], check: u32) {
        self.length += sealed::OVERHEAD + block.len() as u64;
        self.digest = Digest(self.digest).number(check.into()).0;
    }
}

pub(super) struct Spool {
    path: PathBuf,
    file: File,
    pub extent: Extent,
    /// For the first three tables, which are those that grow: its number, then its rows that are not yet written.
    blocks: [Vec<u8>; 3],
}

impl Spool {
    /// Whether the file at `path` still begins with what it held at `extent`.
    pub fn reaches(path: &Path, extent: Extent) -> bool {
        let (mut blocks, mut found) = (blocks(path), Extent { searches: extent.searches, ..Extent::default() });
        while found.length < extent.length
            && let Some((block, check)) = blocks.next()
        {
            found.add(&block, check);
        }
        found == extent
    }

    /// Opens the file, and drops all that came after `extent`.
    pub fn open(path: PathBuf, extent: Extent) -> Result<Self> {
        let open = || {
            let mut file = File::options().create(true).write(true).truncate(false).open(&path)?;
            file.set_len(extent.length)?;
            file.seek(SeekFrom::End(0)).map(|_| file)
        };
        Ok(Self { file: open().map_err(Error::io(&path))?, path, extent, blocks: [0, 1, 2].map(|table| vec![table]) })
    }

    pub fn push(&mut self, table: TableName, row: &impl Serialize) {
        put(row, &mut self.blocks[table as usize]);
    }

    pub fn write_full_blocks(&mut self) -> Result<()> {
        self.write_from(BLOCK)
    }

    pub fn write_all(&mut self) -> Result<()> {
        self.write_from(2)
    }

    fn write_from(&mut self, size: usize) -> Result<()> {
        for block in self.blocks.iter_mut().filter(|block| block.len() >= size) {
            let check = sealed::write(&mut self.file, block).map_err(Error::io(&self.path))?;
            self.extent.add(block, check);
            block.truncate(1);
        }
        Ok(())
    }

    /// Makes all the rows safe from a loss of power.
    pub fn secure(&mut self) -> Result<()> {
        self.write_all()?;
        self.file.sync_data().map_err(Error::io(&self.path))
    }

    /// Writes all the rows, and gives the file from which [`rows`] reads every one of them.
    pub fn finish(&mut self) -> Result<&Path> {
        self.write_all()?;
        let damage = || Error::io(&self.path)(io::Error::other("the log was damaged while it was in use"));
        Self::reaches(&self.path, self.extent).then_some(self.path.as_path()).ok_or_else(damage)
    }
}

fn blocks(path: &Path) -> impl Iterator<Item = (Vec<u8>, u32)> + use<> {
    let mut reader = File::open(path).ok().map(BufReader::new);
    std::iter::from_fn(move || sealed::read(reader.as_mut()?)).fuse()
}

/// The rows of one table, as far as the file is whole.
pub(super) fn rows<Row: DeserializeOwned>(path: &Path, table: TableName) -> impl Iterator<Item = Row> + use<Row> {
    blocks(path).filter(move |(block, _)| block[0] == table as u8).flat_map(|(block, _)| {
        let mut tape = &block[1..];
        std::iter::from_fn(|| take(&mut tape).ok()).collect::<Vec<Row>>()
    })
}
