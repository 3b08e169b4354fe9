//! What is wrong with a file, and where.

use std::fmt;

use crate::model::printable;
use crate::progress::Stopped;

/// Why a file could not be read. It shows as the file, the line or offset, and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {error}")]
pub struct Error {
    pub(super) file: String,
    pub(super) error: ReadError,
}

/// An error that does not yet know its file. It is boxed so that results stay small in the readers' inner loops.
#[derive(Debug)]
pub(super) struct ReadError(Box<(Option<Location>, std::result::Result<String, Stopped>)>);

pub(super) type Result<T, E = ReadError> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy)]
pub(super) enum Location {
    /// Counted from 1.
    Line(u64),
    /// In the expanded bytes.
    Offset(u64),
    /// No one spot is to blame.
    File,
}

impl ReadError {
    #[cold]
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(Box::new((None, Ok(printable(cause.to_string().as_bytes())))))
    }

    /// Says what was expected, and quotes what was found.
    #[cold]
    pub fn expected(what: &str, found: &[u8]) -> Self {
        match found.trim_ascii() {
            [] => Self::new(format_args!("expected {what}, but found nothing")),
            found => {
                Self::new(format_args!("expected {what}, but found \"{}\"", printable(&found[..found.len().min(60)])))
            }
        }
    }

    /// Gives the fault a place, unless it has one.
    pub fn at(mut self, place: Location) -> Self {
        self.0.0.get_or_insert(place);
        self
    }

    /// Adds words to the cause.
    pub fn and(mut self, more: impl fmt::Display) -> Self {
        self.0.1 = self.0.1.map(|cause| format!("{cause}; {more}"));
        self
    }

    pub fn is_stopped(&self) -> bool {
        self.0.1.is_err()
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            (_, Err(stopped)) => stopped.fmt(formatter),
            (Some(Location::Line(line)), Ok(cause)) => write!(formatter, "line {line}: {cause}"),
            (Some(Location::Offset(offset)), Ok(cause)) => write!(formatter, "byte {offset}: {cause}"),
            (_, Ok(cause)) => formatter.write_str(cause),
        }
    }
}

impl From<Stopped> for ReadError {
    #[cold]
    fn from(stopped: Stopped) -> Self {
        Self(Box::new((None, Err(stopped))))
    }
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

/// Returns a fault with a formatted cause.
macro_rules! fail {
    ($($cause:tt)*) => { return Err($crate::formats::error::ReadError::new(format_args!($($cause)*))) };
}
pub(super) use fail;
