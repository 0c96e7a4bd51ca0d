//! Where bytes come from.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tree_core::{Error, ErrorKind, Result};

use crate::limits;

pub(crate) type Reader<'a> = Box<dyn Read + Send + 'a>;

/// A table's bytes. Format and compression are told from the content.
#[derive(Clone, Debug)]
pub enum Source {
    /// A file, or a folder of Parquet files.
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
    /// Arrow's record batches, which are read as Parquet is.
    #[cfg(feature = "arrow")]
    Arrow {
        /// What messages call the table.
        name: String,
        /// The columns of every batch.
        schema: arrow_schema::SchemaRef,
        /// The rows.
        batches: Vec<arrow_array::RecordBatch>,
    },
}

impl Source {
    /// Bytes in memory, which messages call `name`.
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self::Bytes { name: name.into(), bytes: bytes.into() }
    }

    /// The name of the data set: the file's stem, once any `.gz` or `.zip` is gone.
    pub fn name(&self) -> String {
        let full = self.to_string();
        let path =
            Path::new([".gz", ".zip"].iter().find_map(|ending| full.strip_suffix(ending)).unwrap_or(&full));
        path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// A source that can be read twice: this one, or all that a pipe holds.
    pub(crate) fn rewindable(&self) -> Result<Cow<'_, Self>> {
        let is_pipe = match self {
            Self::File(path) => !path.is_file() && !path.is_dir(),
            other => matches!(other, Self::Stdin),
        };
        if !is_pipe {
            return Ok(Cow::Borrowed(self));
        }
        let mut bytes = Vec::new();
        self.reader().and_then(|mut reader| reader.read_to_end(&mut bytes)).map_err(unreadable)?;
        Ok(Cow::Owned(Self::bytes(self.to_string(), bytes)))
    }

    /// Whether the table was never a file, so that options for the command line are no remedy.
    pub(crate) fn is_frame(&self) -> bool {
        !matches!(self, Self::File(_) | Self::Stdin | Self::Bytes { .. })
    }

    pub(crate) fn reader(&self) -> io::Result<Reader<'_>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Stdin => Box::new(io::stdin()),
            Self::Bytes { bytes, .. } => Box::new(&**bytes),
            #[cfg(feature = "arrow")]
            Self::Arrow { .. } => return Err(io::ErrorKind::Unsupported.into()),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("stdin"),
            Self::Bytes { name, .. } => f.write_str(name),
            #[cfg(feature = "arrow")]
            Self::Arrow { name, .. } => f.write_str(name),
        }
    }
}

/// All that `reader` holds, up to the limit.
pub(crate) fn read_all(reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limits::UNPACKED.most as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    limits::UNPACKED.check(bytes.len()).map(|()| bytes)
}

pub(crate) fn unreadable(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read: {cause}"))
}
