//! Tells a file that has been rewritten or replaced from one that has only been appended to.
//!
//! While its size and time of modification stay the same, that costs one `stat`. When they change, samples of the bytes
//! that it had must still be there.

use std::fs::{File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::reading::{ReadError, Result};

/// The samples are evenly spread from the first byte to the last, so they cover all of a small file.
const SAMPLES: u64 = 16;
const SAMPLE_BYTES: u64 = 2 << 10;
/// A file may be written again this soon with no change to its time of modification.
const CLOCK_TICK: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq)]
struct FileState {
    size: u64,
    modified: SystemTime,
}

impl FileState {
    fn of(metadata: &Metadata) -> Result<Self> {
        Ok(Self { size: metadata.len(), modified: metadata.modified()? })
    }
}

/// What a file held when it was last seen.
#[derive(Clone, Copy)]
pub(super) struct ContentSamples {
    state: FileState,
    checksum: u32,
    /// The bytes at the start that its writer updates with each frame, and that are not compared.
    updated_bytes: u64,
    /// Any later write is sure to change the state.
    is_settled: bool,
    has_grown: bool,
}

impl ContentSamples {
    pub fn of(path: &Path, updated_bytes: u64) -> Result<Self> {
        let mut file = File::open(path)?;
        let state = FileState::of(&file.metadata()?)?;
        let is_settled = !state.modified.elapsed().is_ok_and(|age| age < CLOCK_TICK);
        let checksum = checksum(&mut file, updated_bytes, state.size)?;
        Ok(Self { state, checksum, updated_bytes, is_settled, has_grown: false })
    }

    /// Fails unless the file still begins with what it held, and then takes in what has been appended.
    pub fn update(&mut self, path: &Path) -> Result<()> {
        let state = FileState::of(&path.metadata()?)?;
        if state == self.state && self.is_settled {
            return Ok(());
        }
        if state.size < self.state.size {
            return Err(changed("has become shorter"));
        }
        // Taken first, so that a rewrite between the two cannot pass as what was there before.
        let new = Self::of(path, self.updated_bytes)?;
        let has_grown = self.has_grown || new.state.size > self.state.size;
        // A write that adds nothing may lie between the samples. Only a file that is being written is forgiven one.
        let may_hide_edit = state.modified != self.state.modified && state.size > SAMPLES * SAMPLE_BYTES;
        if may_hide_edit && !has_grown && self.updated_bytes == 0
            || checksum(&mut File::open(path)?, self.updated_bytes, self.state.size)? != self.checksum
        {
            return Err(rewritten());
        }
        *self = Self { has_grown, ..new };
        Ok(())
    }
}

/// That of the samples between two offsets.
fn checksum(file: &mut File, start: u64, end: u64) -> Result<u32> {
    let start = start.min(end);
    let length = end - start;
    let is_small = length <= SAMPLES * SAMPLE_BYTES;
    let sample_bytes = if is_small { length } else { SAMPLE_BYTES };
    let mut bytes = Vec::with_capacity(length.min(SAMPLES * SAMPLE_BYTES) as usize);
    for sample in 0..if is_small { 1 } else { SAMPLES } {
        file.seek(SeekFrom::Start(start + (length - sample_bytes) * sample / (SAMPLES - 1)))?;
        file.by_ref().take(sample_bytes).read_to_end(&mut bytes)?;
    }
    let mut crc = flate2::Crc::new();
    crc.update(&bytes);
    Ok(crc.sum())
}

pub(super) fn rewritten() -> ReadError {
    changed("has been rewritten")
}

fn changed(how: &str) -> ReadError {
    ReadError::new(format_args!("the file {how} since it was opened; open it again"))
}
