//! The bytes of a file, expanded if it is gzipped, through a buffer.
//!
//! Nothing is mapped into memory: a mapped file that shrinks kills the process.

use std::fs::File;
use std::io::{Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;

use super::{Location, ReadError, Result, fail};
use crate::progress::Progress;
use crate::progress::memory::{self, TryGrow, bytes_of};

/// How much is read at once, and parsed by one thread. It fits a core's cache.
pub const BLOCK_BYTES: usize = 1 << 18;

/// The least that is asked for, even where the file seemed to end, as it may have grown.
const MIN_READ: u64 = 4 << 10;

/// Gzip may expand by this factor, or to `BASE_EXPANSION_LIMIT` bytes. Real files reach about 20.
const MAX_EXPANSION: u64 = 250;
const BASE_EXPANSION_LIMIT: u64 = 64 << 20;

/// What a gzip decoder holds, in round figures: its input buffer, its window and its tables.
const GZIP_DECODER_BYTES: usize = 80 << 10;

/// Where the bytes are.
#[derive(Clone)]
pub enum ByteSource {
    File(PathBuf),
    Memory(Arc<[u8]>),
}

impl ByteSource {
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

    fn open(&self) -> Result<Box<dyn ReadSeek>> {
        Ok(match self {
            // Opening a pipe could wait for ever, and frames could not be found in it again.
            Self::File(path) if !path.metadata()?.is_file() => fail!("this is not a regular file"),
            Self::File(path) => Box::new(File::open(path)?),
            Self::Memory(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
        })
    }
}

/// Bytes that have been passed over, for several threads to read at once.
pub struct DeferredBytes {
    pub(super) source: ByteSource,
    pub(super) start: u64,
}

impl DeferredBytes {
    pub fn reader_from(&self, offset: usize) -> Result<impl Read> {
        let mut file = self.source.open()?;
        file.seek(SeekFrom::Start(self.start + offset as u64))?;
        Ok(file)
    }
}

/// A position in the stream, to come back to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct StreamPosition {
    /// The expanded bytes before it.
    pub offset: u64,
    /// The lines before it.
    pub line: u64,
}

trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

enum Decompressor {
    Plain(Box<dyn ReadSeek>),
    Gzip(Box<MultiGzDecoder<Box<dyn ReadSeek>>>),
}

pub struct ByteStream {
    pub source: ByteSource,
    pub position: StreamPosition,
    decoder: Decompressor,
    file_size: u64,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// Lines end in a lone carriage return, which is given out as a line feed.
    pub has_cr_line_ends: bool,
    /// The gzip data is truncated. What came before is still given out.
    is_truncated: bool,
}

impl ByteStream {
    pub fn open(source: &ByteSource) -> Result<Self> {
        let mut file = source.open()?;
        let mut magic = Vec::new();
        file.by_ref().take(2).read_to_end(&mut magic)?;
        let file_size = file.seek(SeekFrom::End(0))?;
        file.rewind()?;
        let decoder = match magic[..] {
            [0x1f, 0x8b] => Decompressor::Gzip(Box::new(MultiGzDecoder::new(file))),
            _ => Decompressor::Plain(file),
        };
        Ok(Self {
            source: source.clone(),
            position: StreamPosition::default(),
            decoder,
            file_size,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            has_cr_line_ends: false,
            is_truncated: false,
        })
    }

    /// Closes the file, but keeps the state of decompression. A stream that is not gzipped has none worth keeping.
    pub fn suspend(mut self) -> Result<Option<SuspendedStream>> {
        let file_offset = self.file_offset()?;
        let Decompressor::Gzip(decoder) = &mut self.decoder else { return Ok(None) };
        *decoder.get_mut() = Box::new(std::io::empty());
        Ok(Some(SuspendedStream { stream: self, file_offset }))
    }

    pub fn is_gzip(&self) -> bool {
        matches!(self.decoder, Decompressor::Gzip(_))
    }

    /// The size of the file when it was opened, before any expansion.
    pub fn file_size(&self) -> u64 {
        self.file_size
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
        self.position =
            StreamPosition { offset: self.position.offset + bytes as u64, line: self.position.line + lines };
        &self.buffer[self.start - bytes..self.start]
    }

    /// Reads until `wanted` bytes are buffered or the file ends, and reports the share of the file that has been read.
    /// The buffer grows only as bytes arrive, so `wanted` may come from an unchecked header.
    pub fn fill(&mut self, wanted: usize, progress: &Progress) -> Result<()> {
        let dropped = self.start.saturating_sub(1);
        self.buffer.copy_within(dropped..self.end, 0);
        self.start -= dropped;
        self.end -= dropped;
        let mut file_offset = self.file_offset()?;
        while self.end - self.start < wanted && !self.is_truncated {
            let room = self.end..self.end + self.read_size(wanted);
            self.buffer.try_resize(room.end.max(self.buffer.len()), 0)?;
            let room = &mut self.buffer[room];
            let read = match &mut self.decoder {
                Decompressor::Plain(file) => file.read(room),
                Decompressor::Gzip(decoder) => decoder.read(room),
            };
            match read {
                Ok(0) => break,
                Ok(count) => {
                    // Readers keep small pieces of the text, such as names. This is where those meet the budget.
                    drop(memory::claim(count)?);
                    self.end += count;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.is_truncated = true,
                Err(error) => return Err(ReadError::from(error).at(Location::Offset(self.read_offset()))),
            }
            file_offset = self.file_offset()?;
            if self.read_offset() > BASE_EXPANSION_LIMIT.max(MAX_EXPANSION * file_offset) {
                let cause = format_args!("the gzip data expands more than {MAX_EXPANSION} times; unpack it first");
                return Err(ReadError::new(cause).at(Location::File));
            }
        }
        if self.has_cr_line_ends {
            self.buffer[..self.end].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        Ok(progress.report(file_offset as f32 / self.file_size.max(file_offset).max(1) as f32)?)
    }

    /// Moves towards an offset as far as is possible without reading, and never past the end of the file.
    pub fn seek_towards(&mut self, offset: u64) -> Result<()> {
        let read_offset = self.read_offset();
        match &mut self.decoder {
            _ if (self.position.offset..=read_offset).contains(&offset) => {}
            Decompressor::Plain(file) => {
                let offset = offset.min(file.seek(SeekFrom::End(0))?);
                self.position.offset = file.seek(SeekFrom::Start(offset))?;
                self.start = 0;
                self.end = 0;
            }
            Decompressor::Gzip(_) if offset < self.position.offset => {
                *self = Self { has_cr_line_ends: self.has_cr_line_ends, ..Self::open(&self.source)? };
            }
            Decompressor::Gzip(_) => {}
        }
        Ok(())
    }

    /// Whether the gzip data was found to be truncated.
    pub fn is_truncated(&self) -> bool {
        self.is_truncated
    }

    /// How much to read at once. A small file gets a small buffer.
    fn read_size(&self, wanted: usize) -> usize {
        let left = match self.decoder {
            Decompressor::Plain(_) => self.file_size.saturating_sub(self.read_offset()).max(MIN_READ),
            Decompressor::Gzip(_) => u64::MAX,
        };
        left.min(wanted.clamp(BLOCK_BYTES / 4, BLOCK_BYTES) as u64) as usize
    }

    fn read_offset(&self) -> u64 {
        self.position.offset + (self.end - self.start) as u64
    }

    fn file_offset(&mut self) -> Result<u64> {
        Ok(match &mut self.decoder {
            Decompressor::Plain(_) => self.read_offset(),
            Decompressor::Gzip(decoder) => decoder.get_mut().stream_position()?,
        })
    }
}

/// A gzip stream that holds no file open.
pub struct SuspendedStream {
    stream: ByteStream,
    file_offset: u64,
}

impl SuspendedStream {
    pub fn resume(self) -> Result<ByteStream> {
        let Self { mut stream, file_offset } = self;
        if let Decompressor::Gzip(decoder) = &mut stream.decoder {
            *decoder.get_mut() = stream.source.open()?;
            decoder.get_mut().seek(SeekFrom::Start(file_offset))?;
        }
        Ok(stream)
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        bytes_of(&self.stream.buffer) + GZIP_DECODER_BYTES
    }
}
