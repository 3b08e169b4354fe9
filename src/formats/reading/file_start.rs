//! The start of a file, by which formats are recognised.

use super::fields::starts_with_word;

/// It is expanded, and has no byte-order mark.
pub(in crate::formats) struct FileStart<'a> {
    pub bytes: &'a [u8],
    /// Without the blanks at their ends. The last may be cut short.
    pub lines: Vec<&'a [u8]>,
}

impl<'a> FileStart<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let line_end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
        Self { bytes, lines: bytes.split(|&byte| byte == line_end).map(<[u8]>::trim_ascii_end).collect() }
    }

    /// A line, counted from 0, which is empty if there is none.
    pub fn line(&self, index: usize) -> &'a [u8] {
        self.lines.get(index).copied().unwrap_or_default()
    }

    /// The first line that is neither blank nor a comment, which is empty if there is none.
    pub fn first_content(&self) -> &'a [u8] {
        self.lines.iter().copied().find(|line| !line.is_empty() && !starts_with_word(line, "#")).unwrap_or_default()
    }

    /// Whether it has these bytes at an offset.
    pub fn has_at(&self, offset: usize, bytes: &[u8]) -> bool {
        self.bytes.get(offset..).is_some_and(|rest| rest.starts_with(bytes))
    }

    /// Whether any line begins so, after blanks and in any letter case.
    pub fn has_line(&self, prefix: &str) -> bool {
        self.lines.iter().any(|line| starts_with_word(line, prefix))
    }
}
