//! The decoder of Zstandard (RFC 8878).

use std::io::{self, BufRead, ErrorKind, Read};

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::{
    CompressedInput, Compression, Decoder, MAX_WINDOW_BYTES, damaged, has_next_stream, next_bytes, window_too_large,
    wrong_checksum,
};
use crate::progress::memory;

/// What the decoder takes beside its window, in round figures.
const STATE_BYTES: usize = 1 << 20;
/// The bit of a frame's descriptor which says that its window is its whole content.
const SINGLE_SEGMENT: u8 = 1 << 5;
/// An empty block that is a frame's last, and room for a checksum.
const FRAME_ENDING: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

#[derive(Default)]
pub struct ZstdDecoder {
    /// It is finished between frames.
    frame: FrameDecoder,
    window_bytes: usize,
    /// The file ends within that frame.
    is_truncated: bool,
}

/// Whether a frame that starts so holds no data.
pub fn is_skippable_frame(start: &[u8]) -> bool {
    matches!(start, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

impl ZstdDecoder {
    fn begin_frame(&mut self, input: &mut CompressedInput) -> io::Result<()> {
        self.frame = FrameDecoder::new();
        let magic: [u8; 4] = next_bytes(input)?;
        if is_skippable_frame(&magic) {
            let length = u32::from_le_bytes(next_bytes(input)?);
            return input.seek_relative(length.into());
        }
        let [descriptor, window] = next_bytes(input)?;
        self.frame.set_max_window_size(u64::MAX);
        if let Err(error) = self.frame.init(magic.chain(&[descriptor, window][..]).chain(&mut *input)) {
            return Err(if input.fill_buf()?.is_empty() { ErrorKind::UnexpectedEof.into() } else { damaged(error) });
        }
        let eighths = 8 + u64::from(window & 7);
        let window =
            if descriptor & SINGLE_SEGMENT == 0 { eighths << (7 + (window >> 3)) } else { self.frame.content_size() };
        if window > MAX_WINDOW_BYTES as u64 {
            return Err(window_too_large(Compression::Zstd));
        }
        self.window_bytes = window as usize;
        // The window is copied as it grows.
        memory::claim(2 * self.bytes()).map(drop).map_err(io::Error::other)
    }

    fn decode_block(&mut self, input: &mut CompressedInput) -> io::Result<()> {
        let Err(error) = self.frame.decode_blocks(&mut *input, BlockDecodingStrategy::UptoBlocks(1)) else {
            return Ok(());
        };
        if !input.fill_buf()?.is_empty() {
            return Err(damaged(error));
        }
        // The decoder holds back a whole window of good data until its frame ends.
        self.is_truncated = true;
        self.frame.decode_blocks(&FRAME_ENDING[..], BlockDecodingStrategy::All).map(drop).map_err(damaged)
    }
}

impl Decoder for ZstdDecoder {
    fn read(&mut self, input: &mut CompressedInput, output: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            let stated = self.frame.get_checksum_from_data();
            if self.is_truncated {
                return Err(ErrorKind::UnexpectedEof.into());
            } else if !self.frame.is_finished() {
                self.decode_block(input)?;
            } else if stated.is_some() && stated != self.frame.get_calculated_checksum() {
                return Err(wrong_checksum());
            } else if has_next_stream(input)? {
                self.begin_frame(input)?;
            } else {
                return Ok(0);
            }
        }
        self.frame.read(output)
    }

    fn bytes(&self) -> usize {
        self.window_bytes.next_power_of_two() + STATE_BYTES
    }
}
