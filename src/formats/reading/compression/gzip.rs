//! The decoder of gzip (RFC 1952), which leaves checkpoints as it goes and can start again from them.
//!
//! A new inflater can take over at the start of any deflate block, given the window before it. But blocks start at any
//! bit, and zlib-rs neither tells which nor starts within a byte. About one block in eight starts with a whole byte. To
//! find such a block, a second inflater is started at each, and the checkpoint is kept if the two stay in step.

use std::io::{self, BufRead, ErrorKind, Seek, SeekFrom};
use std::sync::Arc;

use zlib_rs::{Inflate, InflateFlush, Status};

use super::checkpoints::{Checkpoint, Checkpoints, MemberSums};
use super::{CompressedInput, Decoder, damaged, has_next_stream, next_bytes, wrong_checksum};
use crate::progress::memory::{self, TryGrow, bytes_of};

const WINDOW_BITS: u8 = 15;
const WINDOW_BYTES: usize = 1 << WINDOW_BITS;
/// What an inflater holds, in round figures: its window and its tables.
const INFLATER_BYTES: usize = 48 << 10;
/// For so many bytes two inflaters must agree. That is past the end of any stored block, whose header is the only one
/// that can be read from the wrong bit and still give the right bytes.
const TRIAL_BYTES: u64 = 1 << 16;

/// A member's magic number and its one method of compression.
const MEMBER_START: [u8; 3] = [0x1f, 0x8b, 8];
// The flags of its optional fields.
const HAS_HEADER_CHECKSUM: u8 = 1 << 1;
const HAS_EXTRA_FIELD: u8 = 1 << 2;
const HAS_NAME: u8 = 1 << 3;
const HAS_COMMENT: u8 = 1 << 4;

pub struct GzipDecoder {
    inflater: Inflate,
    place: Place,
    sums: MemberSums,
    /// The expanded bytes so far, of all members.
    offset: u64,
    checkpoints: Option<Arc<Checkpoints>>,
    /// The last window of bytes, gathered only while a checkpoint is due.
    recent: Vec<u8>,
    trial: Option<Trial>,
}

/// What comes next in a member.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Header,
    Blocks,
    Trailer,
}

/// A checkpoint that has yet to prove right, with the inflater that was started from it.
struct Trial {
    checkpoint: Checkpoint,
    inflater: Inflate,
}

/// What one call of an inflater did.
#[derive(Clone, Copy, PartialEq)]
struct Step {
    consumed: usize,
    produced: usize,
    is_last: bool,
}

impl GzipDecoder {
    pub fn new(checkpoints: Option<Arc<Checkpoints>>) -> Self {
        Self {
            inflater: Inflate::new(false, WINDOW_BITS),
            place: Place::Header,
            sums: MemberSums::default(),
            offset: 0,
            checkpoints,
            recent: Vec::new(),
            trial: None,
        }
    }

    fn begin_member(&mut self, input: &mut CompressedInput) -> io::Result<()> {
        if next_bytes(input)? != MEMBER_START {
            return Err(damaged("a header is not that of gzip"));
        }
        let [flags, _time_and_system @ ..] = next_bytes::<7>(input)?;
        if flags & HAS_EXTRA_FIELD != 0 {
            let length = u16::from_le_bytes(next_bytes(input)?);
            input.seek_relative(length.into())?;
        }
        for text in [HAS_NAME, HAS_COMMENT] {
            if flags & text != 0 {
                input.skip_until(0)?;
            }
        }
        if flags & HAS_HEADER_CHECKSUM != 0 {
            next_bytes::<2>(input)?;
        }
        self.inflater.reset(false);
        self.sums = MemberSums::default();
        self.place = Place::Blocks;
        // A member starts with a whole byte and an empty window, so it needs no trial.
        if let Some(checkpoints) = self.due_checkpoints() {
            checkpoints.add(self.checkpoint(input, Vec::new())?);
        }
        Ok(())
    }

    fn end_member(&mut self, input: &mut CompressedInput) -> io::Result<()> {
        let checksum = u32::from_le_bytes(next_bytes(input)?);
        let length = u32::from_le_bytes(next_bytes(input)?);
        self.place = Place::Header;
        if self.sums == (MemberSums { length, checksum }) { Ok(()) } else { Err(wrong_checksum()) }
    }

    /// Expands some of the member's blocks, and gives the number of bytes, which may be 0.
    fn read_blocks(&mut self, input: &mut CompressedInput, output: &mut [u8]) -> io::Result<usize> {
        let is_due = self.due_checkpoints().is_some();
        let flush = if is_due { InflateFlush::Block } else { InflateFlush::NoFlush };
        let is_at_end = input.fill_buf()?.is_empty();
        let step = inflate(&mut self.inflater, input.buffer(), output, flush)?;
        if is_at_end && step.produced == 0 && !step.is_last {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let produced = &output[..step.produced];
        self.offset += produced.len() as u64;
        self.sums.length = self.sums.length.wrapping_add(produced.len() as u32);
        self.sums.checksum = zlib_rs::crc32::crc32(self.sums.checksum, produced);
        if step.is_last {
            self.place = Place::Trailer;
        }

        self.continue_trial(input.buffer(), output, flush, step);
        input.consume(step.consumed);
        if !is_due
            || self.recent.try_extend_from_slice(&produced[produced.len().saturating_sub(WINDOW_BYTES)..]).is_err()
        {
            self.recent = Vec::new();
        }
        self.recent.drain(..self.recent.len().saturating_sub(WINDOW_BYTES));
        // Only the end of a block stops the inflater while it has both input and room.
        let is_between_blocks = !step.is_last && !input.buffer().is_empty() && step.produced < output.len();
        if is_between_blocks && self.trial.is_none() && self.recent.len() == WINDOW_BYTES {
            self.begin_trial(input)?;
        }
        Ok(step.produced)
    }

    /// Where memory is short, the file does without the checkpoint.
    fn begin_trial(&mut self, input: &mut CompressedInput) -> io::Result<()> {
        if let Ok(window) = memory::cloned(&self.recent) {
            let checkpoint = self.checkpoint(input, window)?;
            self.trial = Some(Trial { inflater: inflater_at(&checkpoint)?, checkpoint });
        }
        Ok(())
    }

    /// Has the trial's inflater repeat a step of the main one, which gave `expected`.
    fn continue_trial(&mut self, input: &[u8], expected: &[u8], flush: InflateFlush, step: Step) {
        let Some(mut trial) = self.trial.take() else { return };
        let Ok(mut output) = memory::zeroed(expected.len()) else { return };
        let is_in_step = inflate(&mut trial.inflater, input, &mut output, flush).is_ok_and(|own| own == step);
        if !is_in_step || step.is_last || output[..step.produced] != expected[..step.produced] {
            return;
        }
        if trial.inflater.total_out() <= TRIAL_BYTES {
            self.trial = Some(trial);
        } else if let Some(checkpoints) = &self.checkpoints {
            checkpoints.add(trial.checkpoint);
            self.recent = Vec::new();
        }
    }

    /// The file's checkpoints, if another is wanted here.
    fn due_checkpoints(&self) -> Option<&Checkpoints> {
        self.checkpoints.as_deref().filter(|checkpoints| checkpoints.is_due(self.offset))
    }

    fn checkpoint(&self, input: &mut CompressedInput, window: Vec<u8>) -> io::Result<Checkpoint> {
        Ok(Checkpoint { offset: self.offset, file_offset: input.stream_position()?, window, sums: self.sums })
    }
}

impl Decoder for GzipDecoder {
    fn read(&mut self, input: &mut CompressedInput, output: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.place {
                Place::Header if !has_next_stream(input)? => return Ok(0),
                Place::Header => self.begin_member(input)?,
                Place::Trailer => self.end_member(input)?,
                Place::Blocks => match self.read_blocks(input, output)? {
                    0 => {}
                    produced => return Ok(produced),
                },
            }
        }
    }

    fn bytes(&self) -> usize {
        let trial = self.trial.as_ref().map_or(0, |_| INFLATER_BYTES + WINDOW_BYTES);
        INFLATER_BYTES + bytes_of(&self.recent) + trial
    }

    fn seek_towards(&mut self, input: &mut CompressedInput, offset: u64) -> io::Result<Option<u64>> {
        let nearest = self.checkpoints.as_ref().and_then(|checkpoints| checkpoints.before(offset));
        let Some(checkpoint) = nearest.filter(|point| !(point.offset..=offset).contains(&self.offset)) else {
            return Ok(None);
        };
        input.seek(SeekFrom::Start(checkpoint.file_offset))?;
        self.inflater = inflater_at(&checkpoint)?;
        self.place = Place::Blocks;
        self.sums = checkpoint.sums;
        self.offset = checkpoint.offset;
        self.recent.clear();
        self.trial = None;
        Ok(Some(self.offset))
    }
}

fn inflater_at(checkpoint: &Checkpoint) -> io::Result<Inflate> {
    let mut inflater = Inflate::new(false, WINDOW_BITS);
    inflater.set_dictionary(&checkpoint.window).map_err(|error| damaged(error.as_str()))?;
    Ok(inflater)
}

fn inflate(inflater: &mut Inflate, input: &[u8], output: &mut [u8], flush: InflateFlush) -> io::Result<Step> {
    let consumed_before = inflater.total_in();
    let produced_before = inflater.total_out();
    let status = inflater.decompress(input, output, flush);
    let status = status.map_err(|error| damaged(inflater.error_message().unwrap_or(error.as_str())))?;
    Ok(Step {
        consumed: (inflater.total_in() - consumed_before) as usize,
        produced: (inflater.total_out() - produced_before) as usize,
        is_last: status == Status::StreamEnd,
    })
}
