//! What is wrong with a selection, and where.

use std::fmt;
use std::ops::Range;

use crate::model::printable;
use crate::progress::Stopped;

/// How many characters are shown on each side of the spot.
const CONTEXT: usize = 40;

/// A fault in a selection. It shows as the cause, then the text with the spot marked on a line below it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// What is wrong, in one line.
    pub cause: String,
    /// The bytes of the trimmed text that are to blame.
    pub span: Range<usize>,
    /// Why the work was given up, if the selection is not to blame.
    pub stopped: Option<Stopped>,
    text: String,
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Self {
        Self { stopped: Some(stopped), ..Self::other(stopped) }
    }
}

impl Error {
    /// A fault that no part of the text is to blame for.
    pub fn other(cause: impl fmt::Display) -> Self {
        Self::new(&(0..0), cause)
    }

    pub(super) fn new(span: &Range<usize>, cause: impl fmt::Display) -> Self {
        Self { cause: printable(cause.to_string().as_bytes()), span: span.clone(), stopped: None, text: String::new() }
    }

    /// Suggests the known word that is nearest to a wrong one, if any is near.
    pub(super) fn suggesting<S: AsRef<str>>(mut self, wrong: &str, known: impl IntoIterator<Item = S>) -> Self {
        let wrong: String = wrong.to_lowercase().chars().take(2 * CONTEXT).collect();
        let distance = |word: S| (strsim::osa_distance(&wrong, &word.as_ref().to_lowercase()), word);
        let nearest = known.into_iter().map(distance).min_by_key(|&(distance, _)| distance);
        if let Some((_, word)) = nearest.filter(|&(distance, _)| distance <= (wrong.len() + 1) / 3) {
            self.cause += &format!("; did you mean \"{}\"?", printable(word.as_ref().as_bytes()));
        }
        self
    }

    pub(super) fn within(self, text: &str) -> Self {
        Self { text: text.to_owned(), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.stopped.is_some() {
            return formatter.write_str(&self.cause);
        }
        let [start, end] = [self.span.start, self.span.end].map(|byte| self.text[..byte].chars().count());
        let indent = start.min(CONTEXT);
        let width = (end - start).clamp(1, CONTEXT);
        let shown = self.text.chars().skip(start - indent).take(indent + width + CONTEXT);
        let shown: String = shown.map(|character| if character.is_control() { ' ' } else { character }).collect();
        write!(formatter, "{}\n  {shown}\n  {}{}", self.cause, " ".repeat(indent), "^".repeat(width))
    }
}
