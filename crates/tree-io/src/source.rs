//! Where bytes come from, and which format they are in.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use tree_core::{Error, ErrorKind, Result};

use crate::table::Table;
use crate::text::Chunks;
use crate::{ReadOptions, arff, delimited};

pub(crate) type Reader<'a> = Box<dyn Read + Send + 'a>;

/// The first bytes of files that are given by mistake.
const FOREIGN: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "a zip archive or an Excel workbook; unpack it, or save it as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"),
    (b"BZh9", "compressed with bzip2; unpack it"),
    (b"\xfd7zXZ", "compressed with xz; unpack it"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it"),
    (b"TREEBNCH", "a model, where data is needed; check the order of the arguments"),
    (b"[{\"", "JSON; convert it to CSV"),
];

/// A table's bytes. Format and compression are told from the content.
#[derive(Clone, Debug)]
pub enum Source {
    /// A file.
    File(PathBuf),
    /// Standard input.
    Stdin,
    /// Bytes in memory.
    Bytes {
        /// What messages call them, as if it were a file name.
        name: String,
        /// The content.
        bytes: Cow<'static, [u8]>,
    },
}

impl Source {
    /// Bytes in memory, which messages call `name`.
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self::Bytes { name: name.into(), bytes: bytes.into() }
    }

    /// The name of the data set: the file's stem, once any `.gz` is gone.
    pub fn name(&self) -> String {
        let full = self.to_string();
        let path = Path::new(full.strip_suffix(".gz").unwrap_or(&full));
        path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// A source that can be read twice: this one, or all that a pipe holds.
    pub(crate) fn rewindable(&self) -> Result<Cow<'_, Self>> {
        if matches!(self, Self::Bytes { .. }) || matches!(self, Self::File(path) if path.is_file()) {
            return Ok(Cow::Borrowed(self));
        }
        let mut bytes = Vec::new();
        self.reader().and_then(|mut reader| reader.read_to_end(&mut bytes)).map_err(unreadable)?;
        Ok(Cow::Owned(Self::bytes(self.to_string(), bytes)))
    }

    /// Opens the table. A first row that holds any of the `expected` names is its header.
    pub(crate) fn table(&self, options: &ReadOptions, expected: &[&str]) -> Result<Table<'_>> {
        let (mut start, mut reader) = self.reader().and_then(peek).map_err(unreadable)?;
        let is_packed = start.starts_with(b"\x1f\x8b");
        if is_packed {
            (start, reader) = peek(Box::new(MultiGzDecoder::new(reader))).map_err(unreadable)?;
        }
        if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(Error::data(format!("this is {what}")));
        }
        if start.starts_with(b"PAR1\x15") {
            #[cfg(feature = "parquet")]
            return crate::parquet::table(self, reader, is_packed);
            #[cfg(not(feature = "parquet"))]
            return Err(Error::data("this is Parquet; build with the `parquet` feature to read it"));
        }
        let mut chunks = Chunks::new(reader, options.encoding.as_deref())?;
        let head = chunks.head(options.skip_lines.unwrap_or(0))?;
        if arff::begins(&head.text) || self.to_string().to_lowercase().ends_with(".arff") {
            arff::table(head, chunks)
        } else {
            delimited::table(head, chunks, options, expected)
        }
    }

    fn reader(&self) -> io::Result<Reader<'_>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Stdin => Box::new(io::stdin()),
            Self::Bytes { bytes, .. } => Box::new(&**bytes),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("stdin"),
            Self::Bytes { name, .. } => f.write_str(name),
        }
    }
}

/// The first bytes, and a reader that still begins with them.
fn peek(mut reader: Reader<'_>) -> io::Result<(Vec<u8>, Reader<'_>)> {
    let mut start = Vec::new();
    reader.by_ref().take(8).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

pub(crate) fn unreadable(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read: {cause}"))
}
