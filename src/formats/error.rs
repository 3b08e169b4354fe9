//! What is wrong with a file, and where.

use std::fmt;

use crate::model::printable;
use crate::progress::Stopped;

/// How much of what was found is quoted in a message.
const MAX_QUOTED_BYTES: usize = 60;

/// Why a file could not be read. It shows as the file, the line or offset, and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct Error {
    pub(super) file: String,
    pub(super) cause: ReadError,
}

/// An error that does not yet know its file. It is boxed so that results stay small in the readers' inner loops.
#[derive(Debug)]
pub(super) struct ReadError(Box<ErrorDetails>);

#[derive(Debug)]
struct ErrorDetails {
    location: Option<Location>,
    cause: Cause,
}

#[derive(Debug)]
enum Cause {
    /// What is wrong with the file.
    Message(String),
    Stopped(Stopped),
}

pub(super) type Result<T, E = ReadError> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy)]
pub(super) enum Location {
    /// Counted from 1.
    Line(u64),
    /// In the expanded bytes.
    Offset(u64),
    /// The file as a whole.
    File,
}

impl ReadError {
    #[cold]
    pub fn new(cause: impl fmt::Display) -> Self {
        Self::of(Cause::Message(printable(cause.to_string().as_bytes())))
    }

    fn of(cause: Cause) -> Self {
        Self(Box::new(ErrorDetails { location: None, cause }))
    }

    /// Says what was expected, and quotes what was found.
    #[cold]
    pub fn expected(what: &str, found: &[u8]) -> Self {
        match found.trim_ascii() {
            [] => Self::new(format_args!("expected {what}, but found nothing")),
            found => Self::new(format_args!(
                "expected {what}, but found \"{}\"",
                printable(&found[..found.len().min(MAX_QUOTED_BYTES)])
            )),
        }
    }

    /// Gives the error a location, unless it has one.
    pub fn at(mut self, location: Location) -> Self {
        self.0.location.get_or_insert(location);
        self
    }

    /// Adds words to the cause.
    pub fn and(mut self, more: impl fmt::Display) -> Self {
        if let Cause::Message(message) = &mut self.0.cause {
            *message = format!("{message}; {more}");
        }
        self
    }

    pub fn is_stopped(&self) -> bool {
        matches!(self.0.cause, Cause::Stopped(_))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.location, &self.0.cause) {
            (_, Cause::Stopped(stopped)) => stopped.fmt(formatter),
            (Some(Location::Line(line)), Cause::Message(cause)) => write!(formatter, "line {line}: {cause}"),
            (Some(Location::Offset(offset)), Cause::Message(cause)) => write!(formatter, "byte {offset}: {cause}"),
            (_, Cause::Message(cause)) => formatter.write_str(cause),
        }
    }
}

impl From<Stopped> for ReadError {
    #[cold]
    fn from(stopped: Stopped) -> Self {
        Self::of(Cause::Stopped(stopped))
    }
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

/// Returns an error with a formatted cause.
macro_rules! fail {
    ($($cause:tt)*) => { return Err($crate::formats::error::ReadError::new(format_args!($($cause)*))) };
}
pub(super) use fail;
