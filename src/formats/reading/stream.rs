//! The bytes of a file, expanded if it is gzipped, through a buffer.
//!
//! Nothing is mapped into memory: a mapped file that shrinks kills the process.

use std::fs::File;
use std::io::{Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;

use super::{Fault, Place, Result, fail};
use crate::progress::Progress;
use crate::progress::memory::{self, TryGrow, bytes_of};

/// How much is read at once, and parsed by one thread. It fits a core's cache.
pub const BLOCK: usize = 1 << 18;

/// The least that is asked for, even where the file seemed to end, as it may have grown.
const MIN_READ: u64 = 4 << 10;

/// Gzip may expand by this factor, or to `FREE_EXPANSION` bytes. Real files reach about 20.
const MAX_EXPANSION: u64 = 250;
const FREE_EXPANSION: u64 = 64 << 20;

/// What a gzip decoder holds, in round figures: its input buffer, its window and its tables.
const GZIP_DECODER_BYTES: usize = 80 << 10;

/// Where the bytes are.
#[derive(Clone)]
pub enum Origin {
    File(PathBuf),
    Memory(Arc<[u8]>),
}

impl Origin {
    pub fn copy_of(bytes: &[u8]) -> Result<Self> {
        let _claim = memory::claim(bytes.len())?;
        Ok(Self::Memory(bytes.into()))
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        match self {
            Self::File(path) => path.capacity(),
            Self::Memory(bytes) => bytes.len(),
        }
    }

    fn open(&self) -> Result<Box<dyn Stored>> {
        Ok(match self {
            // Opening a pipe could wait for ever, and frames could not be found in it again.
            Self::File(path) if !path.metadata()?.is_file() => fail!("this is not a regular file"),
            Self::File(path) => Box::new(File::open(path)?),
            Self::Memory(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
        })
    }
}

/// Bytes that have been passed over, for several threads to read at once.
pub struct Deferred {
    pub(super) origin: Origin,
    pub(super) start: u64,
}

impl Deferred {
    pub fn reader_from(&self, offset: usize) -> Result<impl Read> {
        let mut stored = self.origin.open()?;
        stored.seek(SeekFrom::Start(self.start + offset as u64))?;
        Ok(stored)
    }
}

/// A spot to come back to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark {
    /// The expanded bytes before it.
    pub offset: u64,
    /// The lines before it.
    pub line: u64,
}

trait Stored: Read + Seek + Send {}
impl<T: Read + Seek + Send> Stored for T {}

enum Decoder {
    Plain(Box<dyn Stored>),
    Gzip(Box<MultiGzDecoder<Box<dyn Stored>>>),
}

pub struct Stream {
    pub origin: Origin,
    pub mark: Mark,
    decoder: Decoder,
    stored_length: u64,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// Lines end in a lone carriage return, which is given out as a line feed.
    pub returns_end_lines: bool,
    /// The gzip data breaks off. What came before is still given out.
    broken: bool,
}

impl Stream {
    pub fn open(origin: &Origin) -> Result<Self> {
        let mut stored = origin.open()?;
        let mut magic = Vec::new();
        stored.by_ref().take(2).read_to_end(&mut magic)?;
        let stored_length = stored.seek(SeekFrom::End(0))?;
        stored.rewind()?;
        let decoder = match magic[..] {
            [0x1f, 0x8b] => Decoder::Gzip(Box::new(MultiGzDecoder::new(stored))),
            _ => Decoder::Plain(stored),
        };
        Ok(Self {
            origin: origin.clone(),
            mark: Mark::default(),
            decoder,
            stored_length,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            returns_end_lines: false,
            broken: false,
        })
    }

    /// Closes the file, but keeps the state of decompression. A stream that is not gzipped has none worth keeping.
    pub fn suspend(mut self) -> Result<Option<SuspendedStream>> {
        let stored_offset = self.stored_offset()?;
        let Decoder::Gzip(decoder) = &mut self.decoder else { return Ok(None) };
        *decoder.get_mut() = Box::new(std::io::empty());
        Ok(Some(SuspendedStream { stream: self, stored_offset }))
    }

    pub fn is_gzip(&self) -> bool {
        matches!(self.decoder, Decoder::Gzip(_))
    }

    /// The size of the file when it was opened, before any expansion.
    pub fn stored_length(&self) -> u64 {
        self.stored_length
    }

    /// The bytes that have been read but not consumed.
    #[inline]
    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// The byte before those, if it is still in the buffer.
    pub fn last_consumed(&self) -> Option<u8> {
        self.buffer[..self.start].last().copied()
    }

    /// Passes over buffered bytes, and gives them.
    #[inline]
    pub fn consume(&mut self, bytes: usize, lines: u64) -> &[u8] {
        self.start += bytes;
        self.mark = Mark { offset: self.mark.offset + bytes as u64, line: self.mark.line + lines };
        &self.buffer[self.start - bytes..self.start]
    }

    /// Reads until `wanted` bytes are buffered or the file ends, and reports the share of the file that has been read.
    /// The buffer grows only as bytes arrive, so `wanted` may come from an unchecked header.
    pub fn fill(&mut self, wanted: usize, progress: &Progress) -> Result<()> {
        let dropped = self.start.saturating_sub(1);
        self.buffer.copy_within(dropped..self.end, 0);
        (self.start, self.end) = (self.start - dropped, self.end - dropped);
        let mut stored_offset = self.stored_offset()?;
        while self.end - self.start < wanted && !self.broken {
            let room = self.end..self.end + self.read_size(wanted);
            self.buffer.try_resize(room.end.max(self.buffer.len()), 0)?;
            let room = &mut self.buffer[room];
            let read = match &mut self.decoder {
                Decoder::Plain(stored) => stored.read(room),
                Decoder::Gzip(decoder) => decoder.read(room),
            };
            match read {
                Ok(0) => break,
                Ok(count) => {
                    // Readers keep small pieces of the text, such as names. This is where those meet the budget.
                    drop(memory::claim(count)?);
                    self.end += count;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.broken = true,
                Err(error) => return Err(Fault::from(error).at(Place::Offset(self.read_offset()))),
            }
            stored_offset = self.stored_offset()?;
            if self.read_offset() > FREE_EXPANSION.max(MAX_EXPANSION * stored_offset) {
                let cause = format_args!("the gzip data expands more than {MAX_EXPANSION} times; unpack it first");
                return Err(Fault::new(cause).at(Place::File));
            }
        }
        if self.returns_end_lines {
            self.buffer[..self.end].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        Ok(progress.report(stored_offset as f32 / self.stored_length.max(stored_offset).max(1) as f32)?)
    }

    /// Moves towards an offset as far as is possible without reading, and never past the end of the file.
    pub fn approach(&mut self, offset: u64) -> Result<()> {
        let read_offset = self.read_offset();
        match &mut self.decoder {
            _ if (self.mark.offset..=read_offset).contains(&offset) => {}
            Decoder::Plain(stored) => {
                let offset = offset.min(stored.seek(SeekFrom::End(0))?);
                (self.mark.offset, self.start, self.end) = (stored.seek(SeekFrom::Start(offset))?, 0, 0);
            }
            Decoder::Gzip(_) if offset < self.mark.offset => {
                *self = Self { returns_end_lines: self.returns_end_lines, ..Self::open(&self.origin)? };
            }
            Decoder::Gzip(_) => {}
        }
        Ok(())
    }

    /// Whether the gzip data was found to break off.
    pub fn is_broken(&self) -> bool {
        self.broken
    }

    /// How much to read at once. A small file gets a small buffer.
    fn read_size(&self, wanted: usize) -> usize {
        let left = match self.decoder {
            Decoder::Plain(_) => self.stored_length.saturating_sub(self.read_offset()).max(MIN_READ),
            Decoder::Gzip(_) => u64::MAX,
        };
        left.min(wanted.clamp(BLOCK / 4, BLOCK) as u64) as usize
    }

    fn read_offset(&self) -> u64 {
        self.mark.offset + (self.end - self.start) as u64
    }

    fn stored_offset(&mut self) -> Result<u64> {
        Ok(match &mut self.decoder {
            Decoder::Plain(_) => self.read_offset(),
            Decoder::Gzip(decoder) => decoder.get_mut().stream_position()?,
        })
    }
}

/// A gzip stream that holds no file open.
pub struct SuspendedStream {
    stream: Stream,
    stored_offset: u64,
}

impl SuspendedStream {
    pub fn resume(self) -> Result<Stream> {
        let Self { mut stream, stored_offset } = self;
        if let Decoder::Gzip(decoder) = &mut stream.decoder {
            *decoder.get_mut() = stream.origin.open()?;
            decoder.get_mut().seek(SeekFrom::Start(stored_offset))?;
        }
        Ok(stream)
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        bytes_of(&self.stream.buffer) + GZIP_DECODER_BYTES
    }
}
