//! Errors on their way to Python.

use pyo3::PyErr;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use tree_core::{Error, ErrorKind};

pub type Result<T> = std::result::Result<T, Exception>;

/// Lets `?` take the errors of both sides.
pub struct Exception(PyErr);

impl From<Error> for Exception {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error.kind() {
            ErrorKind::Usage | ErrorKind::Data | ErrorKind::Model => PyValueError::new_err(message),
            ErrorKind::Io => PyOSError::new_err(message),
            ErrorKind::Cancelled => PyKeyboardInterrupt::new_err(message),
        })
    }
}

impl From<serde_json::Error> for Exception {
    fn from(error: serde_json::Error) -> Self {
        Error::usage(error.to_string()).into()
    }
}

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        exception.0
    }
}
