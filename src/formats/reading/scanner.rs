//! What a reader is given: a cursor over the lines or bytes of a record, and what is wanted of that record.

use memchr::memchr;

use super::native_units::NativeUnits;
use super::stream::{BLOCK_BYTES, DeferredBytes};
use super::{ByteSource, ByteStream, LineRun, Location, ReadError, Result, StreamPosition, fail};
use crate::model::{Cell, file_name};
use crate::progress::Progress;
use crate::progress::memory::TryGrow;

/// The most atoms in a frame.
pub const MAX_ATOMS: usize = 1_000_000_000;
/// The longest line, in bytes.
const MAX_LINE_BYTES: usize = 16 << 20;
/// The largest compressed file that is expanded merely to see its tail.
const MAX_COMPRESSED_FOR_TAIL: u64 = 8 << 20;

/// What a file of bare coordinates needs to know of the file that describes its atoms.
#[derive(Clone, Copy)]
pub struct TopologyFacts {
    pub atoms: usize,
    pub cell: Option<Cell>,
}

pub struct Scanner<'a> {
    pub(super) stream: &'a mut ByteStream,
    pub progress: &'a Progress,
    /// The number of the frame that the record holds.
    pub frame: usize,
    /// Only the end of the record is sought: [`Self::rows`] and [`Self::values`] pass over their data unparsed.
    pub skimming: bool,
    /// The model that is wanted from a record that has several, unless it is the first.
    pub wanted_model: Option<i32>,
    /// All models are wanted together, as one frame.
    pub joins_models: bool,
    /// It is given to the formats that need it, if the file has been opened after a topology.
    pub topology: Option<TopologyFacts>,
    /// The models that the reader found in the record, if it may have several.
    pub models: Vec<i32>,
    /// Set by a reader that leaves lengths and times in the simulation's own units.
    pub(in crate::formats) native_units: Option<NativeUnits>,
    /// What the user should know, though reading went on.
    pub warnings: Vec<String>,
}

impl<'a> Scanner<'a> {
    pub fn new(stream: &'a mut ByteStream, progress: &'a Progress) -> Self {
        Self {
            stream,
            progress,
            frame: 0,
            skimming: false,
            wanted_model: None,
            joins_models: false,
            topology: None,
            models: vec![],
            native_units: None,
            warnings: vec![],
        }
    }

    pub fn position(&self) -> StreamPosition {
        self.stream.position
    }

    /// The name of the file without its folders, or nothing for bytes in memory.
    pub fn file_name(&self) -> String {
        if let ByteSource::File(path) = &self.stream.source { file_name(path) } else { String::new() }
    }

    /// Runs a reader only to pass over its data.
    pub fn skim<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let was_skimming = std::mem::replace(&mut self.skimming, true);
        let outcome = read(self);
        self.skimming = was_skimming;
        outcome
    }

    /// Passes over all lines that are left, which has the checksum of a compressed file tested.
    pub fn skip_to_end(&mut self) -> Result<()> {
        self.skip_lines(LineRun::While(&mut |_| true))
    }

    pub fn seek(&mut self, position: StreamPosition) -> Result<()> {
        self.jump(position.offset).map_err(|error| match error.is_stopped() {
            true => error,
            false => {
                ReadError::new("the file has become shorter since it was opened; open it again").at(Location::File)
            }
        })?;
        self.stream.position = position;
        Ok(())
    }

    /// Goes to an offset that the file states, forwards or back.
    pub fn jump(&mut self, offset: u64) -> Result<()> {
        self.stream.seek_towards(offset)?;
        self.skip(offset - self.position().offset)
    }

    /// Passes over the rest of a compressed file, since its checksum comes last.
    pub fn verify_checksum(&mut self) -> Result<()> {
        while self.is_compressed() && !self.is_at_end()? {
            self.stream.consume(self.stream.buffered().len(), 0);
        }
        Ok(())
    }

    pub fn is_compressed(&self) -> bool {
        self.stream.is_compressed()
    }

    /// At least `bytes` bytes, or all that are left.
    #[inline]
    pub fn peek(&mut self, bytes: usize) -> Result<&[u8]> {
        if self.stream.buffered().len() < bytes {
            self.stream.fill(bytes, self.progress)?;
        }
        Ok(self.stream.buffered())
    }

    pub fn is_at_end(&mut self) -> Result<bool> {
        Ok(self.peek(1)?.is_empty())
    }

    /// Whether the last byte that was taken is known to end a line.
    pub fn is_after_line_end(&self) -> bool {
        self.stream.last_consumed() == Some(b'\n')
    }

    /// The size of the file before any expansion.
    pub fn file_size(&self) -> u64 {
        self.stream.file_size()
    }

    /// Whether the compressed data was found to be truncated.
    pub fn is_truncated(&self) -> bool {
        self.stream.is_truncated()
    }

    /// Exactly so many bytes.
    pub fn take(&mut self, bytes: usize) -> Result<&[u8]> {
        let left = self.peek(bytes)?.len();
        if left < bytes {
            fail!("the file ends {} bytes too soon", bytes - left);
        }
        Ok(self.stream.consume(bytes, 0))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.take(N)?;
        Ok(std::array::from_fn(|index| bytes[index]))
    }

    pub fn skip(&mut self, bytes: u64) -> Result<()> {
        let end = self.position().offset.saturating_add(bytes);
        self.stream.seek_towards(end)?;
        while self.position().offset < end {
            let left = end - self.position().offset;
            match self.peek(1)?.len() as u64 {
                0 => fail!("the file ends {left} bytes too soon"),
                buffered => self.stream.consume(buffered.min(left) as usize, 0),
            };
        }
        Ok(())
    }

    /// Passes over bytes that are to be read later, in any order.
    pub fn defer(&mut self, bytes: usize) -> Result<DeferredBytes> {
        if self.stream.is_compressed() && !self.skimming {
            return Ok(DeferredBytes { source: ByteSource::copy_of(self.take(bytes)?)?, start: 0 });
        }
        let deferred = DeferredBytes { source: self.stream.source.clone(), start: self.position().offset };
        self.skip(bytes as u64).map(|()| deferred)
    }

    /// Converts `count` values of `N` bytes. The count may be wrong, so memory is taken only as the data arrives.
    pub fn values<const N: usize, T>(&mut self, count: usize, convert: impl Fn([u8; N]) -> T) -> Result<Vec<T>> {
        let mut values = Vec::new();
        if self.skimming {
            return self.skip(count as u64 * N as u64).map(|()| values);
        }
        for first in (0..count).step_by(BLOCK_BYTES / N) {
            let in_block = (count - first).min(BLOCK_BYTES / N);
            if first + in_block > values.capacity() {
                let more = first.max(self.file_size() as usize / N).clamp(in_block, count - first);
                values.make_exact_room(more)?;
            }
            values.extend(self.take(N * in_block)?.as_chunks().0.iter().map(|&bytes| convert(bytes)));
        }
        Ok(values)
    }

    /// The next line without its end, which stays unread.
    pub fn peek_line(&mut self) -> Result<Option<&[u8]>> {
        let length = self.line_length()?;
        Ok((length > 0).then(|| without_line_end(&self.stream.buffered()[..length])))
    }

    /// The next line without its end.
    #[inline]
    pub fn line(&mut self) -> Result<Option<&[u8]>> {
        let length = self.line_length()?;
        Ok((length > 0).then(|| without_line_end(self.stream.consume(length, 1))))
    }

    /// The next line, which must be there.
    pub fn expect_line(&mut self, what: &str) -> Result<&[u8]> {
        self.line()?.ok_or_else(|| ReadError::new(format_args!("the file ends before {what}")))
    }

    /// Passes over blank lines, and says whether any other follows.
    pub fn skip_blank_lines(&mut self) -> Result<bool> {
        while let Some(line) = self.peek_line()? {
            if !is_blank(line) {
                return Ok(true);
            }
            self.line()?;
        }
        Ok(false)
    }

    /// Whether only blanks are left. Unlike [`Self::skip_blank_lines`], it keeps a blank title.
    pub fn only_blanks_left(&mut self) -> Result<bool> {
        Ok(is_blank(self.peek(1)?) && is_blank(self.peek(BLOCK_BYTES)?))
    }

    /// The last blocks of the file, or nothing if they would take long to reach. The input does not move.
    pub fn tail(&mut self) -> Result<Vec<u8>> {
        const LENGTH: usize = 4 * BLOCK_BYTES;
        if self.peek(LENGTH)?.len() < LENGTH {
            return Ok(self.stream.buffered().to_vec());
        }
        let mut stream = ByteStream::open(&self.stream.source)?;
        if stream.is_compressed() && stream.file_size() > MAX_COMPRESSED_FOR_TAIL {
            return Ok(Vec::new());
        }
        stream.seek_towards(stream.file_size().saturating_sub(LENGTH as u64))?;
        let mut input = Scanner::new(&mut stream, self.progress);
        while input.peek(2 * LENGTH)?.len() >= 2 * LENGTH {
            input.stream.consume(LENGTH, 0);
        }
        Ok(stream.buffered().to_vec())
    }

    /// The length of the next line with its end, which is 0 at the end of the file. The line is then buffered.
    #[inline]
    pub(super) fn line_length(&mut self) -> Result<usize> {
        let mut searched = 0;
        loop {
            let bytes = self.peek(searched + 1)?;
            match memchr(b'\n', &bytes[searched..]) {
                Some(end) => return Ok(searched + end + 1),
                None if bytes.len() == searched => return Ok(searched),
                None if bytes.len() > MAX_LINE_BYTES => {
                    let cause = format_args!("the line is longer than {} MB", MAX_LINE_BYTES >> 20);
                    return Err(ReadError::new(cause).at(Location::Line(self.position().line + 1)));
                }
                None => searched = bytes.len(),
            }
        }
    }
}

/// Control characters count as blanks, since DOS ends a file with one and a crash may pad it with others.
fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte <= b' ')
}

#[inline]
pub(super) fn without_line_end(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\n' | b'\r'] = line {
        line = rest;
    }
    line
}
