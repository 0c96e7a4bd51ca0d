//! The outside of a model file: magic, version, a header, a body and a CRC-32 of all before it.

use crate::{Error, Result};

/// The first bytes of a model file.
pub const MAGIC: &[u8; 8] = b"TREEBNCH";
const VERSION: u32 = 2;

pub(super) fn seal(header: &[u8], body: &[u8]) -> Vec<u8> {
    let mut bytes =
        [MAGIC, &VERSION.to_le_bytes()[..], &(header.len() as u64).to_le_bytes(), header, body].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Checks magic, checksum and version, and returns the version, the header and the body.
pub(super) fn open(bytes: &[u8]) -> Result<(u32, &[u8], &[u8])> {
    if !bytes.starts_with(MAGIC) {
        return Err(Error::model("this is not a treebench model; make one with `treebench fit`"));
    }
    let cut_short = || damaged("it is cut short");
    let (content, checksum) = bytes.split_last_chunk().ok_or_else(cut_short)?;
    if crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
        return Err(damaged("its checksum is wrong"));
    }
    let (version, rest) =
        content.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk).ok_or_else(cut_short)?;
    let version = u32::from_le_bytes(*version);
    match version {
        1..=VERSION => {}
        0 => return Err(damaged("its format version is 0")),
        newer => {
            return Err(Error::model(format!(
                "the model is in format {newer}, from a newer release; this one reads up to {VERSION}, so upgrade"
            )));
        }
    }
    let (length, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
    let length = usize::try_from(u64::from_le_bytes(*length)).map_err(damaged)?;
    let (header, body) = rest.split_at_checked(length).ok_or_else(cut_short)?;
    Ok((version, header, body))
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::model(format!("the model file is damaged ({cause}); restore it from a copy, or fit it again"))
}
