//! What the app has to say.

use super::App;
use crate::model::printable;

/// What kind of message it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MessageKind {
    /// What was typed.
    Echo,
    /// An answer.
    Output,
    /// Something is amiss, but the work went on.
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

impl App {
    pub(super) fn say(&mut self, kind: MessageKind, text: impl ToString) {
        let line =
            |line: &str| if line.contains(char::is_control) { printable(line.as_bytes()) } else { line.to_owned() };
        self.messages
            .push_back(Message { kind, text: text.to_string().lines().map(line).collect::<Vec<_>>().join("\n") });
    }

    pub(super) fn warn(&mut self, warnings: Vec<String>) {
        for warning in warnings {
            if !self.warned.contains(&warning) {
                self.say(MessageKind::Warning, &warning);
                self.warned.push(warning);
            }
        }
    }

    /// The entries of the log since the last call.
    pub fn take_messages(&mut self) -> Vec<Message> {
        self.messages.drain(..).collect()
    }
}
