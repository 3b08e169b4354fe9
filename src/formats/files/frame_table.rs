//! The index of a file's frames, with the warnings that came up as it was made.

use crate::formats::reading::{Result, StreamPosition};
use crate::progress::memory::{TryGrow, bytes_of};

/// The most warnings that are kept, since every frame may have one of its own.
const MAX_WARNINGS: usize = 12;

/// Where a frame is: the start of its record, and its model unless that is the record's first.
#[derive(Clone, Copy)]
pub(in crate::formats) struct FrameLocation {
    pub position: StreamPosition,
    pub model: Option<i32>,
}

#[derive(Default)]
pub(in crate::formats) struct FrameTable {
    pub frames: Vec<FrameLocation>,
    /// The start of the first record that is not listed.
    pub next: StreamPosition,
    /// The size of the file when no whole record was found there.
    pub ended_at: Option<u64>,
    /// What is wrong with the ending, until the file grows.
    pub truncation: Option<String>,
    pub warnings: Vec<String>,
}

impl FrameTable {
    /// Adds the record at `next`: one frame, or one for each of its models. The following record starts at `end`.
    pub fn add_record(&mut self, models: &[i32], end: StreamPosition) -> Result<()> {
        self.frames.make_room(models.len().max(1))?;
        let position = std::mem::replace(&mut self.next, end);
        self.frames.push(FrameLocation { position, model: None });
        self.frames.extend(models.iter().skip(1).map(|&model| FrameLocation { position, model: Some(model) }));
        Ok(())
    }

    pub fn add_warnings(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        let texts: usize = self.warnings.iter().chain(&self.truncation).map(String::capacity).sum();
        bytes_of(&self.frames) + bytes_of(&self.warnings) + texts
    }
}
