//! Sealed blocks of bytes, in which a torn write or any other damage shows.

use std::io::{self, Read, Write};

/// Writes the length and the CRC-32 of `bytes`, both little-endian, and then the bytes. Gives the CRC.
pub(super) fn write(writer: &mut impl Write, bytes: &[u8]) -> io::Result<u32> {
    let check = crc32fast::hash(bytes);
    writer.write_all(&[&(bytes.len() as u64).to_le_bytes()[..], &check.to_le_bytes()].concat())?;
    writer.write_all(bytes).map(|()| check)
}

/// What a block takes beside its bytes.
pub(super) const OVERHEAD: u64 = 12;

/// The next block and its CRC, if it is there and whole.
pub(super) fn read(reader: &mut impl Read) -> Option<(Vec<u8>, u32)> {
    let (mut length, mut check, mut bytes) = ([0; 8], [0; 4], Vec::new());
    reader.read_exact(&mut length).and_then(|()| reader.read_exact(&mut check)).ok()?;
    let (length, check) = (u64::from_le_bytes(length), u32::from_le_bytes(check));
    reader.take(length).read_to_end(&mut bytes).ok()?;
    // A lost write often leaves zeros, which would pass for empty blocks.
    (length > 0 && bytes.len() as u64 == length && crc32fast::hash(&bytes) == check).then_some((bytes, check))
}
