//! Commands that wait their turn, and the scripts and typed lines that give more of them.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::{Command, Error, Open, is_pymol_script, language};

/// How deep scripts may run each other.
pub(super) const MAX_DEPTH: usize = 16;
/// The most commands that may wait.
const MAX_COMMANDS: usize = 1 << 20;
/// The longest script or session, in bytes.
pub(super) const MAX_TEXT: u64 = 64 << 20;

/// Where a command came from.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    /// Commands that are given up together when one of them fails.
    pub batch: u64,
    /// The drag that it is part of.
    pub gesture: Option<u64>,
    /// Whether it is from the command line. What that makes is no unsaved work.
    pub startup: bool,
    /// The script that it stands in, if any.
    pub script: Option<Arc<str>>,
    /// Its line there, from 1.
    pub line: usize,
    /// How many scripts or typed lines it is within.
    pub depth: usize,
}

impl Origin {
    /// That of the command line.
    pub fn startup() -> Self {
        Self { startup: true, ..Self::default() }
    }

    /// Whether the user has just clicked or typed it, and so can be asked about it.
    pub fn is_interactive(&self) -> bool {
        !self.startup && self.script.is_none()
    }

    /// An error that names the script and the line.
    pub(super) fn locate(&self, error: Error) -> Error {
        match &self.script {
            Some(script) => Error::InScript { script: script.to_string(), line: self.line, error: Box::new(error) },
            None => error,
        }
    }
}

/// A command that waits its turn.
#[derive(Debug, Clone)]
pub struct Pending {
    /// The command.
    pub command: Command,
    /// Where it came from.
    pub origin: Origin,
}

impl Pending {
    /// If it is a script or a typed line, puts the commands of that at the head of a queue, and says so. None of them
    /// runs unless all can be parsed.
    pub fn expand(&self, waiting: &mut VecDeque<Self>) -> Result<bool, Error> {
        let origin = &self.origin;
        let (text, script) = match &self.command {
            Command::Line(text) => (text.clone(), origin.startup.then(|| "-c".into())),
            Command::Script(path) if is_pymol_script(path) => {
                let command = Open { files: vec![path.clone()], ..Open::default() }.into();
                waiting.push_front(Self { command, origin: origin.clone() });
                return Ok(true);
            }
            Command::Script(path) => {
                (read_text(path).map_err(|error| origin.locate(error))?, Some(path.to_string_lossy().into()))
            }
            _ => return Ok(false),
        };
        if origin.depth >= MAX_DEPTH || waiting.len() > MAX_COMMANDS {
            return Err(origin.locate(Error::Refused("scripts run each other without end".into())));
        }
        let at_line = |line| Origin { script: script.clone(), line, depth: origin.depth + 1, ..origin.clone() };
        let commands = language::parse(&text).map_err(|(line, cause)| at_line(line).locate(Error::Refused(cause)))?;
        let mut is_before_open = false;
        for (line, mut command) in commands.into_iter().rev() {
            if let Command::Open(open) = &mut command {
                open.is_followed = is_before_open;
            }
            is_before_open = matches!(command, Command::Open(_));
            waiting.push_front(Self { command, origin: at_line(line) });
        }
        Ok(true)
    }
}

/// The text of a script or a session, without a byte order mark.
pub(super) fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_TEXT + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::file(path, cause))?;
    if bytes.len() as u64 > MAX_TEXT {
        return Err(Error::file(path, format!("it is larger than {} MB", MAX_TEXT >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}
