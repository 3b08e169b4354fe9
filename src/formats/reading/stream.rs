//! The bytes of a file, expanded if it is compressed, through a buffer.
//!
//! Nothing is mapped into memory: a mapped file that shrinks kills the process.

use std::fs::File;
use std::io::{BufReader, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::compression::{Checkpoints, CompressedInput, Compression, Decoder, ReadSeek};
use super::{Location, ReadError, Result, fail};
use crate::progress::Progress;
use crate::progress::memory::{self, TryGrow, bytes_of};

/// How much is read at once, and parsed by one thread. It fits a core's cache.
pub const BLOCK_BYTES: usize = 1 << 18;

/// The least that is asked for, even where the file seemed to end, as it may have grown.
const MIN_READ: u64 = 4 << 10;

/// Compressed data may expand by this factor, or to `BASE_EXPANSION_LIMIT` bytes. Real files reach about 20.
const MAX_EXPANSION: u64 = 250;
const BASE_EXPANSION_LIMIT: u64 = 64 << 20;

/// How much of a compressed file is read at once.
const COMPRESSED_READ_BYTES: usize = 32 << 10;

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

    /// Converts `count` values of `N` bytes on all cores, in pieces that fit the cache.
    pub fn convert<const N: usize, T: Zeroable + Send>(
        &self,
        count: usize,
        convert: impl Fn([u8; N]) -> T + Sync,
    ) -> Result<Vec<T>> {
        const VALUES_PER_READ: usize = 1 << 12;
        const VALUES_PER_TASK: usize = 16 * VALUES_PER_READ;
        let mut values: Vec<T> = memory::zeroed(count)?;
        values.par_chunks_mut(VALUES_PER_TASK).enumerate().try_for_each(|(run, values)| -> Result<()> {
            let mut reader = self.reader_from(N * VALUES_PER_TASK * run)?;
            let mut buffer = memory::filled([0; N], values.len().min(VALUES_PER_READ))?;
            for values in values.chunks_mut(VALUES_PER_READ) {
                reader.read_exact(buffer[..values.len()].as_flattened_mut())?;
                values.iter_mut().zip(&buffer).for_each(|(value, &bytes)| *value = convert(bytes));
            }
            Ok(())
        })?;
        Ok(values)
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

enum StreamInput {
    Plain(Box<dyn ReadSeek>),
    Compressed { compression: Compression, file: CompressedInput, decoder: Box<dyn Decoder> },
}

pub struct ByteStream {
    pub source: ByteSource,
    pub position: StreamPosition,
    input: StreamInput,
    checkpoints: Option<Arc<Checkpoints>>,
    file_size: u64,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// Lines end in a lone carriage return, which is given out as a line feed.
    pub has_cr_line_ends: bool,
    /// The compressed data is truncated. What came before is still given out.
    is_truncated: bool,
}

impl ByteStream {
    pub fn open(source: &ByteSource) -> Result<Self> {
        Self::with_checkpoints(source, None)
    }

    /// A stream that seeks by the checkpoints of earlier ones over the same file, and adds to them.
    pub fn with_checkpoints(source: &ByteSource, checkpoints: Option<Arc<Checkpoints>>) -> Result<Self> {
        let mut file = source.open()?;
        let mut magic = Vec::new();
        file.by_ref().take(Compression::MAGIC_BYTES).read_to_end(&mut magic)?;
        let file_size = file.seek(SeekFrom::End(0))?;
        file.rewind()?;
        let input = match Compression::of_start(&magic) {
            Some(compression) => StreamInput::Compressed {
                compression,
                file: BufReader::with_capacity(COMPRESSED_READ_BYTES, file),
                decoder: compression.decoder(checkpoints.clone()),
            },
            None => StreamInput::Plain(file),
        };
        Ok(Self {
            source: source.clone(),
            position: StreamPosition::default(),
            input,
            checkpoints,
            file_size,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            has_cr_line_ends: false,
            is_truncated: false,
        })
    }

    /// Closes the file, but keeps the state of decompression. A stream that is not compressed has none worth keeping.
    pub fn suspend(mut self) -> Result<Option<SuspendedStream>> {
        let file_offset = self.file_offset()?;
        let StreamInput::Compressed { file, .. } = &mut self.input else { return Ok(None) };
        *file.get_mut() = Box::new(std::io::empty());
        Ok(Some(SuspendedStream { stream: self, file_offset }))
    }

    pub fn compression(&self) -> Option<Compression> {
        match self.input {
            StreamInput::Plain(_) => None,
            StreamInput::Compressed { compression, .. } => Some(compression),
        }
    }

    pub fn is_compressed(&self) -> bool {
        self.compression().is_some()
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
            let read = match &mut self.input {
                StreamInput::Plain(file) => file.read(room),
                StreamInput::Compressed { file, decoder, .. } => decoder.read(file, room),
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
                Err(error) => {
                    let error = match self.compression() {
                        Some(compression) => compression.explain(error),
                        None => error.into(),
                    };
                    return Err(error.at(Location::Offset(self.read_offset())));
                }
            }
            file_offset = self.file_offset()?;
            if let Some(compression) = self.compression()
                && self.read_offset() > BASE_EXPANSION_LIMIT.max(MAX_EXPANSION * file_offset)
            {
                let cause =
                    format_args!("the {compression} data expands more than {MAX_EXPANSION} times; unpack it first");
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
        match &mut self.input {
            _ if (self.position.offset..=read_offset).contains(&offset) => {}
            StreamInput::Plain(file) => {
                let offset = offset.min(file.seek(SeekFrom::End(0))?);
                self.position.offset = file.seek(SeekFrom::Start(offset))?;
                self.start = 0;
                self.end = 0;
            }
            StreamInput::Compressed { file, decoder, .. } => {
                if let Some(checkpoint) = decoder.seek_towards(file, offset)? {
                    self.position.offset = checkpoint;
                    self.start = 0;
                    self.end = 0;
                    self.is_truncated = false;
                } else if offset < self.position.offset {
                    let restarted = Self::with_checkpoints(&self.source, self.checkpoints.clone())?;
                    *self = Self { has_cr_line_ends: self.has_cr_line_ends, ..restarted };
                }
            }
        }
        Ok(())
    }

    /// Whether the compressed data was found to be truncated.
    pub fn is_truncated(&self) -> bool {
        self.is_truncated
    }

    /// How much to read at once. A small file gets a small buffer.
    fn read_size(&self, wanted: usize) -> usize {
        let left = match self.input {
            StreamInput::Plain(_) => self.file_size.saturating_sub(self.read_offset()).max(MIN_READ),
            StreamInput::Compressed { .. } => u64::MAX,
        };
        left.min(wanted.clamp(BLOCK_BYTES / 4, BLOCK_BYTES) as u64) as usize
    }

    fn read_offset(&self) -> u64 {
        self.position.offset + (self.end - self.start) as u64
    }

    fn file_offset(&mut self) -> Result<u64> {
        Ok(match &mut self.input {
            StreamInput::Plain(_) => self.read_offset(),
            StreamInput::Compressed { file, .. } => file.get_mut().stream_position()?,
        })
    }
}

/// A compressed stream that holds no file open.
pub struct SuspendedStream {
    stream: ByteStream,
    file_offset: u64,
}

impl SuspendedStream {
    pub fn resume(self) -> Result<ByteStream> {
        let Self { mut stream, file_offset } = self;
        if let StreamInput::Compressed { file, .. } = &mut stream.input {
            *file.get_mut() = stream.source.open()?;
            file.get_mut().seek(SeekFrom::Start(file_offset))?;
        }
        Ok(stream)
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        let StreamInput::Compressed { file, decoder, .. } = &self.stream.input else { return 0 };
        bytes_of(&self.stream.buffer) + file.capacity() + decoder.bytes()
    }
}
