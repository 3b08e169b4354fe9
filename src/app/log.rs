//! What the app has to say.

use crate::session::printable_lines;

/// How many typed lines are remembered.
const MAX_TYPED: usize = 1000;

/// What kind of message it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MessageKind {
    /// What was typed.
    Echo,
    /// An answer.
    Output,
    /// Something is wrong, but the work went on.
    Warning,
    /// Something failed.
    Error,
}

/// An entry of the log.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    /// What kind it is.
    pub kind: MessageKind,
    /// One or more lines, with no other control characters. They line up in a font of fixed width.
    pub text: String,
}

/// What has been said, and what has been typed.
#[derive(Default)]
pub(super) struct Log {
    messages: Vec<Message>,
    /// Oldest first.
    typed: Vec<String>,
}

impl Log {
    pub fn say(&mut self, kind: MessageKind, text: impl ToString) {
        self.messages.push(Message { kind, text: printable_lines(&text.to_string()) });
    }

    pub fn warn(&mut self, warnings: Vec<String>) {
        warnings.into_iter().for_each(|warning| self.say(MessageKind::Warning, warning));
    }

    /// Repeats a typed line, and remembers it.
    pub fn echo(&mut self, line: &str) {
        self.say(MessageKind::Echo, line);
        self.typed.retain(|old| old != line);
        self.typed.extend((!line.trim().is_empty()).then(|| line.into()));
        self.typed.drain(..self.typed.len().saturating_sub(MAX_TYPED));
    }

    pub fn take(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages)
    }

    pub fn typed(&self) -> &[String] {
        &self.typed
    }
}
