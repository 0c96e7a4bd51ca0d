//! Where bytes come from.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tree_core::{Error, ErrorKind, Result};

pub(crate) type Reader<'a> = Box<dyn Read + Send + 'a>;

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

    pub(crate) fn reader(&self) -> io::Result<Reader<'_>> {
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

pub(crate) fn unreadable(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read: {cause}"))
}
