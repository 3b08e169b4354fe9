//! What tells one content of a file from another.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};

/// A file's checksum covers so many blocks of 1 MB: all of a small file, and even steps through a large one.
const BLOCKS: u64 = 64;
const BLOCK_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(in crate::session) struct Fingerprint {
    bytes: u64,
    crc32: u32,
}

impl Fingerprint {
    pub fn of(path: &Path) -> io::Result<Self> {
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is no regular file"));
        }
        let mut file = File::open(path)?;
        let bytes = file.metadata()?.len();
        let mut sum = flate2::Crc::new();
        let mut block = Vec::new();
        for start in (0..bytes).step_by(bytes.div_ceil(BLOCKS).max(BLOCK_BYTES) as usize) {
            file.seek(SeekFrom::Start(start))?;
            block.clear();
            (&file).take(BLOCK_BYTES).read_to_end(&mut block)?;
            sum.update(&block);
        }
        Ok(Self { bytes, crc32: sum.sum() })
    }

    /// Whether it is that of a file. One of another size is not read.
    pub fn matches(self, path: &Path) -> bool {
        path.metadata().is_ok_and(|file| file.len() == self.bytes) && Self::of(path).is_ok_and(|other| other == self)
    }
}
