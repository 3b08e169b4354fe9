//! What a command cannot go on with until the user has decided. Scripts are asked nothing.

use std::path::PathBuf;

use crate::session::{Command, Error, Open};

/// Something for the user to decide. The command that raised it has ended, and the answer is a new one.
#[derive(Debug, Clone, PartialEq)]
pub enum Confirmation {
    /// `quit` has been typed. May the window close?
    Quit,
    /// May this file be replaced, which holds other work? [`Command::SaveOver`] says yes.
    Replace(PathBuf),
    /// Where is a session's data file? The same request with more in [`Open::data`] says where.
    Locate {
        /// What has failed.
        request: Open,
        /// The session's file.
        session: PathBuf,
        /// The path that it holds.
        data: PathBuf,
    },
}

impl Confirmation {
    /// The question that the failure of a command raises, if any. That of a script's line is of another kind.
    pub(super) fn after(error: Error, command: Command) -> Option<Self> {
        match (error, command) {
            (Error::Conflict(path), _) => Some(Self::Replace(path)),
            (Error::MissingData { session, data, .. }, Command::Open(request)) => {
                Some(Self::Locate { request: Open { is_followed: false, ..request }, session, data })
            }
            _ => None,
        }
    }
}
