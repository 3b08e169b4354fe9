//! The plain part of the ustar format: regular files with short names, one after the other.

use std::io::{self, Read, Write};
use std::ops::Range;

use crate::progress::Progress;

const BLOCK: usize = 512;
// The fields of a header.
const NAME: Range<usize> = 0..100;
const MODE_AND_OWNERS: Range<usize> = 100..124;
const SIZE: Range<usize> = 124..136;
const TIME: Range<usize> = 136..148;
const CHECKSUM: Range<usize> = 148..156;
const KIND: usize = 156;
const MAGIC: Range<usize> = 257..265;
const REGULAR_FILE: u8 = b'0';
/// Cancelling is heeded after so many bytes.
const STEP: u64 = 1 << 20;

/// What a header says of the file that follows it.
pub(super) struct Entry {
    /// Of under 100 bytes.
    pub name: String,
    /// Under 8 GB.
    pub bytes: u64,
}

impl Entry {
    /// Writes the header and the content.
    pub fn write(&self, content: impl Read, output: &mut impl Write, progress: &Progress) -> io::Result<()> {
        let seconds = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let mut header = [0; BLOCK];
        let mut fill = |field: Range<usize>, text: &str| (&mut header[field]).write_all(text.as_bytes());
        fill(NAME, &self.name)?;
        fill(MODE_AND_OWNERS, &["0000644", "0000000", "0000000"].join("\0"))?;
        fill(SIZE, &format!("{:011o}", self.bytes))?;
        fill(TIME, &format!("{seconds:011o}"))?;
        fill(CHECKSUM, "        ")?;
        fill(MAGIC, &["ustar", "00"].join("\0"))?;
        header[KIND] = REGULAR_FILE;
        let sum: u32 = header.iter().copied().map(u32::from).sum();
        write!(&mut header[CHECKSUM], "{sum:06o}\0")?;
        output.write_all(&header)?;
        self.copy(content, output, progress)?;
        output.write_all(&[0; BLOCK][..self.padding()])
    }

    /// Reads the next header, unless the archive ends. Links and all else that is no regular file are refused.
    pub fn next(input: &mut impl Read) -> io::Result<Option<Self>> {
        let mut header = [0; BLOCK];
        input.read_exact(&mut header)?;
        if header == [0; BLOCK] {
            return Ok(None);
        }
        let text = |field: Range<usize>| str::from_utf8(header[field].split(|&byte| byte == 0).next()?).ok();
        let bytes = text(SIZE).and_then(|size| u64::from_str_radix(size.trim(), 8).ok());
        let (name, bytes) = text(NAME).zip(bytes).ok_or_else(|| io::Error::other("a header in it is damaged"))?;
        if header[KIND] != REGULAR_FILE {
            return Err(io::Error::other(format!("{name:?} in it is no regular file")));
        }
        Ok(Some(Self { name: name.into(), bytes }))
    }

    /// Reads the content that follows the header.
    pub fn read(&self, input: &mut impl Read, content: &mut impl Write, progress: &Progress) -> io::Result<()> {
        self.copy(&mut *input, content, progress)?;
        input.read_exact(&mut [0; BLOCK][..self.padding()])
    }

    fn padding(&self) -> usize {
        (self.bytes.next_multiple_of(BLOCK as u64) - self.bytes) as usize
    }

    fn copy(&self, mut from: impl Read, to: &mut impl Write, progress: &Progress) -> io::Result<()> {
        for done in (0..self.bytes).step_by(STEP as usize) {
            progress.report(done as f32 / self.bytes as f32).map_err(io::Error::other)?;
            let wanted = STEP.min(self.bytes - done);
            if io::copy(&mut (&mut from).take(wanted), to)? < wanted {
                return Err(io::Error::other(format!("{:?} is cut short", self.name)));
            }
        }
        Ok(())
    }
}

/// Ends an archive.
pub(super) fn finish(output: &mut impl Write) -> io::Result<()> {
    output.write_all(&[0; 2 * BLOCK])
}
