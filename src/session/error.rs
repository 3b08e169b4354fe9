//! What can go wrong with a command.

use std::io;
use std::path::{Path, PathBuf};

use super::fetch;
use crate::progress::Stopped;
use crate::{render, scene};

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An edit was refused, or the scene could not be built.
    #[error(transparent)]
    Scene(#[from] scene::Error),
    /// An entry could not be downloaded.
    #[error(transparent)]
    Fetch(#[from] fetch::Error),
    /// A picture could not be drawn.
    #[error(transparent)]
    Render(#[from] render::Error),
    /// A file could not be written, or a script or session not be read.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What stood in the way.
        cause: io::Error,
    },
    /// A session's data file was found nowhere.
    #[error(
        "{session}: its data file {data} is missing; {}point to it with `load {session}, data=PATH`",
        if *is_download { "it was downloaded, so fetch it again first, or " } else { "" }
    )]
    MissingData {
        /// The session's file.
        session: PathBuf,
        /// The path that it holds.
        data: PathBuf,
        /// Whether that lies in the cache of downloads.
        is_download: bool,
    },
    /// A session was not saved, as it would have replaced one that has been written elsewhere.
    #[error("{}: not saved, as it holds other work than was last opened or saved here", .0.display())]
    Conflict(PathBuf),
    /// A line of a script has failed.
    #[error("{script}: line {line}: {error}")]
    InScript {
        /// The script's path, or `-c`.
        script: String,
        /// From 1.
        line: usize,
        /// Why.
        error: Box<Self>,
    },
    /// The command is wrong.
    #[error("{0}")]
    Refused(String),
    /// The work was cancelled, or memory is short.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// The system gives no more threads.
    #[error("cannot start a thread, so memory or the number of processes is at its limit: {0}")]
    Thread(io::Error),
    /// A background job panicked.
    #[error("an internal error stopped the work; standard error has the details")]
    Crashed,
}

impl From<String> for Error {
    fn from(cause: String) -> Self {
        Self::Refused(cause)
    }
}

impl From<&str> for Error {
    fn from(cause: &str) -> Self {
        Self::Refused(cause.into())
    }
}

impl Error {
    /// A failure that has to do with a file.
    pub fn file(path: &Path, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::File { path: path.into(), cause: io::Error::other(cause) }
    }
}
