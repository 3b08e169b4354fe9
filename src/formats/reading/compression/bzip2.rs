//! The decoder of bzip2.

use std::io::{self, BufRead, ErrorKind};

use bzip2::{Decompress, Status};

use super::{CompressedInput, Decoder, damaged, has_next_stream};
use crate::progress::Stopped;

/// What a stream with the largest blocks takes, by the manual of bzip2.
const STREAM_BYTES: usize = 3700 << 10;

#[derive(Default)]
pub struct Bzip2Decoder {
    /// None between streams.
    stream: Option<Decompress>,
}

impl Decoder for Bzip2Decoder {
    fn read(&mut self, input: &mut CompressedInput, output: &mut [u8]) -> io::Result<usize> {
        while self.stream.is_some() || has_next_stream(input)? {
            let stream = self.stream.get_or_insert_with(|| Decompress::new(false));
            let consumed_before = stream.total_in();
            let produced_before = stream.total_out();
            let is_at_end = input.fill_buf()?.is_empty();
            let status = stream.decompress(input.buffer(), output).map_err(damaged)?;
            input.consume((stream.total_in() - consumed_before) as usize);
            let produced = (stream.total_out() - produced_before) as usize;
            match status {
                Status::StreamEnd => self.stream = None,
                Status::MemNeeded => return Err(io::Error::other(Stopped::Memory(STREAM_BYTES))),
                _ if is_at_end && produced == 0 => return Err(ErrorKind::UnexpectedEof.into()),
                _ => {}
            }
            if produced > 0 {
                return Ok(produced);
            }
        }
        Ok(0)
    }

    fn bytes(&self) -> usize {
        self.stream.as_ref().map_or(0, |_| STREAM_BYTES)
    }
}
