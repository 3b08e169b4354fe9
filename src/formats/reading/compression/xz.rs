//! The decoder of xz.

use std::io::{self, BufRead, ErrorKind};

use lzma_rust2::{Action, Status, XzStream, lzma2_get_memory_usage};

use super::{CompressedInput, Compression, Decoder, MAX_WINDOW_BYTES, damaged, window_too_large};
use crate::progress::Stopped;

/// What the decoder takes beside its window, at most.
const STATE_BYTES: usize = 256 << 10;
/// What it may count beside its window, in kilobytes. The next larger window is far beyond that.
const SPARE_KILOBYTES: u32 = 8 << 10;

pub struct XzDecoder(XzStream);

impl XzDecoder {
    pub fn new() -> Self {
        Self(XzStream::new_mem_limit(true, lzma2_get_memory_usage(MAX_WINDOW_BYTES as u32) + SPARE_KILOBYTES))
    }

    fn explain(&self, error: io::Error) -> io::Error {
        match error.kind() {
            ErrorKind::OutOfMemory if self.0.memory_usage() > Some(self.0.mem_limit()) => {
                window_too_large(Compression::Xz)
            }
            ErrorKind::OutOfMemory => io::Error::other(Stopped::Memory(self.bytes())),
            _ => damaged(error),
        }
    }
}

impl Decoder for XzDecoder {
    fn read(&mut self, input: &mut CompressedInput, output: &mut [u8]) -> io::Result<usize> {
        loop {
            let is_at_end = input.fill_buf()?.is_empty();
            let action = if is_at_end { Action::Finish } else { Action::Run };
            let step = match self.0.process(input.buffer(), output, action) {
                Err(error) if is_at_end && error.kind() != ErrorKind::OutOfMemory => {
                    return Err(ErrorKind::UnexpectedEof.into());
                }
                step => step.map_err(|error| self.explain(error))?,
            };
            input.consume(step.bytes_consumed);
            if step.bytes_produced > 0 || step.status == Status::StreamEnd {
                return Ok(step.bytes_produced);
            }
            if is_at_end {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
    }

    /// Its window grows as it is filled.
    fn bytes(&self) -> usize {
        let most = u64::from(self.0.memory_usage().unwrap_or(0)) << 10;
        most.min(self.0.total_out().next_power_of_two()) as usize + STATE_BYTES
    }
}
