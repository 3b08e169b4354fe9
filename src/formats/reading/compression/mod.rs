//! The kinds of compression, and what their decoders have in common.
//!
//! Each decoder reads any number of concatenated streams, as parallel compressors and `cat` make them.

mod bzip2;
mod checkpoints;
mod gzip;
mod xz;
mod zstd;

use std::fmt;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek};
use std::sync::Arc;

pub use checkpoints::Checkpoints;

use super::ReadError;
use crate::progress::Stopped;

/// The most earlier bytes to which xz or zstd data may refer. Their highest levels use 64 and 128 MB.
const MAX_WINDOW_BYTES: usize = 128 << 20;

/// How a file is compressed. Its first bytes tell that, and never its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    /// So many of a file's first bytes tell its compression.
    pub const MAGIC_BYTES: u64 = 6;
    /// The extensions of compressed files, in lower case and without a dot.
    pub const EXTENSIONS: &[&str] = &["gz", "bz2", "xz", "zst", "zstd"];

    /// That of a file which starts so.
    pub fn of_start(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            // The level is followed by the mark of a block, or by that of the end.
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..] | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => {
                Some(Self::Bzip2)
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            _ => zstd::is_skippable_frame(start).then_some(Self::Zstd),
        }
    }

    /// A decoder at the start of a file. It adds to the file's checkpoints, if it can use any.
    pub(super) fn decoder(self, checkpoints: Option<Arc<Checkpoints>>) -> Box<dyn Decoder> {
        match self {
            Self::Gzip => Box::new(gzip::GzipDecoder::new(checkpoints)),
            Self::Bzip2 => Box::new(bzip2::Bzip2Decoder::default()),
            Self::Xz => Box::new(xz::XzDecoder::new()),
            Self::Zstd => Box::new(zstd::ZstdDecoder::default()),
        }
    }

    /// A decoder's error, in the user's words.
    pub(super) fn explain(self, error: io::Error) -> ReadError {
        match error.downcast::<Stopped>() {
            Ok(stopped) => stopped.into(),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                ReadError::new(format_args!("the {self} data is damaged: {error}"))
            }
            Err(error) => error.into(),
        }
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
            Self::Zstd => "zstd",
        })
    }
}

pub(super) trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

/// The bytes of a compressed file.
pub(super) type CompressedInput = BufReader<Box<dyn ReadSeek>>;

/// The state of decompression. It does not own its file, which can therefore be closed between frames.
pub(super) trait Decoder: Send {
    /// As [`Read::read`]. Data that breaks off is [`ErrorKind::UnexpectedEof`], once all before it has been given.
    fn read(&mut self, input: &mut CompressedInput, output: &mut [u8]) -> io::Result<usize>;

    /// The bytes that it has allocated, in round figures.
    fn bytes(&self) -> usize;

    /// Moves to the last checkpoint that is not past an expanded offset, and gives that checkpoint's offset. It stays
    /// where it is if there is none, or if it has itself come nearer.
    fn seek_towards(&mut self, _input: &mut CompressedInput, _offset: u64) -> io::Result<Option<u64>> {
        Ok(None)
    }
}

/// Passes over the zeros with which a stream may be padded, and says whether another follows.
fn has_next_stream(input: &mut CompressedInput) -> io::Result<bool> {
    loop {
        let zeros = input.fill_buf()?.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(!input.buffer().is_empty());
        }
        input.consume(zeros);
    }
}

fn next_bytes<const N: usize>(input: &mut CompressedInput) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn damaged(cause: impl fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}

fn wrong_checksum() -> io::Error {
    damaged("its checksum is wrong")
}

fn window_too_large(compression: Compression) -> io::Error {
    let megabytes = MAX_WINDOW_BYTES >> 20;
    io::Error::other(format!("the {compression} data needs a window of more than {megabytes} MB; unpack it first"))
}
