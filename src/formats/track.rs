//! The frames of one file: an index of where they start, which grows only as far as it is asked to.

use std::path::Path;
use std::sync::OnceLock;

use parking_lot::{Mutex, MutexGuard};
use rayon::prelude::*;

use super::Error;
use super::detect::Opening;
use super::format::{Format, RecordReader};
use super::reading::{Fault, Input, MAX_ATOMS, Mark, Origin, Place, Result, Stream, SuspendedStream, fail};
use crate::model::{MAX_COORDINATE, Structure, printable};
use crate::progress::Progress;
use crate::progress::memory::{TryGrow, bytes_of};

/// A file whose every frame has a warning of its own must not bury the user in them.
const MAX_WARNINGS: usize = 12;
/// So many bytes take no time worth saving to read or to expand.
const QUICK_BYTES: usize = 64 << 10;

/// Where a frame is: the start of its record, and its model unless that is the record's first.
#[derive(Clone, Copy)]
struct Entry {
    mark: Mark,
    model: Option<i32>,
}

#[derive(Default)]
struct Index {
    frames: Vec<Entry>,
    /// The start of the first record that is not listed.
    next: Mark,
    /// The size of the file when no whole record was found there.
    ended_at: Option<u64>,
    /// What is wrong with the ending, until the file grows.
    cut: Option<String>,
    warnings: Vec<String>,
}

pub(super) struct Track {
    pub name: String,
    origin: Origin,
    opening: Opening,
    /// It carries on another file, so that its first frame is like any other.
    continues: bool,
    reader: Box<dyn RecordReader>,
    /// It is locked for moments only, so that frames can be read while another thread extends it.
    index: Mutex<Index>,
    /// A gzip stream where the last frame ended, since it can reach a later one without starting again.
    idle: Mutex<Option<SuspendedStream>>,
    /// The first frame's radius for beads, which all frames share.
    bead_radius: OnceLock<Option<f32>>,
}

impl Track {
    pub fn open(name: &str, origin: Origin, format: Option<Format>, progress: &Progress) -> Result<Self, Error> {
        let name = printable(name.as_bytes());
        let error = |fault| Error { file: name.clone(), fault };
        let opening = Opening::of(&name, &origin, format, progress).map_err(error)?;
        let reader =
            opening.format.reader().ok_or_else(|| error(Fault::new("it is a density map, and has no atoms")))?;
        Ok(Self {
            name,
            origin,
            continues: false,
            reader,
            index: Mutex::new(Index { next: opening.first_record, ..Index::default() }),
            opening,
            idle: Mutex::new(None),
            bead_radius: OnceLock::new(),
        })
    }

    pub fn of_file(path: &Path, format: Option<Format>, progress: &Progress) -> Result<Self, Error> {
        Self::open(&path.to_string_lossy(), Origin::File(path.to_owned()), format, progress)
    }

    pub fn continuing(self) -> Self {
        Self { continues: true, ..self }
    }

    pub fn format(&self) -> Format {
        self.opening.format
    }

    /// A frame, unless the file has fewer.
    pub fn read(&self, frame: usize, progress: &Progress) -> Result<Option<Structure>, Error> {
        if self.is_indexed() && frame >= self.frames_so_far() {
            return Ok(None);
        }
        let structure = self.with_input(progress, |input| {
            let structure = match self.index_through(frame, input)? {
                None => self.read_listed(frame, input)?,
                read => read,
            };
            if frame == 0 && !self.continues && structure.as_ref().is_some_and(Structure::is_empty) {
                self.index_through(1, input)?;
                if self.frames_so_far() == 1 {
                    return Err(no_atoms());
                }
            }
            Ok(structure)
        })?;
        if frame == 0 && !self.continues {
            self.look_for_second_frame(progress)?;
        }
        Ok(structure)
    }

    /// Settles whether the first frame is the only one, if that is quick.
    fn look_for_second_frame(&self, progress: &Progress) -> Result<(), Error> {
        let next = match &*self.index() {
            Index { frames, next, ended_at: None, .. } if frames.len() == 1 => *next,
            _ => return Ok(()),
        };
        let outcome = self.with_input(progress, |input| {
            input.seek(next)?;
            if !self.format().0.has_frames || input.peek(QUICK_BYTES)?.len() < QUICK_BYTES {
                self.index_through(1, input)?;
            }
            Ok(())
        });
        // Damage after the first frame is told to whoever asks for more.
        outcome.or_else(|error| if error.fault.is_stopped() { Err(error) } else { Ok(()) })
    }

    pub fn frames(&self, progress: &Progress) -> Result<usize, Error> {
        if !self.is_indexed() {
            self.with_input(progress, |input| self.index_through(usize::MAX, input))?;
        }
        Ok(self.frames_so_far())
    }

    pub fn frames_so_far(&self) -> usize {
        self.index().frames.len()
    }

    pub fn is_gzip(&self) -> bool {
        self.opening.is_gzip
    }

    pub fn is_indexed(&self) -> bool {
        self.index().ended_at.is_some()
    }

    /// Lets the index grow again, if the file has.
    pub fn refresh(&self, progress: &Progress) -> Result<(), Error> {
        self.idle.lock().take();
        self.with_input(progress, |input| {
            let last = match &*self.index() {
                Index { ended_at: Some(size), .. } if *size > input.stored_length() => {
                    fail!("the file has become shorter since it was opened")
                }
                Index { ended_at: Some(size), frames, .. } if *size < input.stored_length() => {
                    frames.last().map(|&entry| (entry, frames.len() - 1))
                }
                _ => return Ok(()),
            };
            // The last line of the last record may have grown, or be half written.
            let end = match last.map(|(entry, frame)| self.record(entry, frame, true, input)) {
                Some(Err(fault)) => return if fault.is_stopped() { Err(fault) } else { Ok(()) },
                record => record.map(|_| input.mark()),
            };
            let mut index = self.index();
            (index.next, index.ended_at, index.cut) = (end.unwrap_or(index.next), None, None);
            Ok(())
        })
    }

    pub fn bead_radius(&self) -> Option<f32> {
        self.bead_radius.get().copied().flatten()
    }

    pub fn warnings(&self) -> Vec<String> {
        let index = self.index();
        index.warnings.iter().chain(&index.cut).map(|warning| format!("{}: {warning}", self.name)).collect()
    }

    /// The bytes that it has allocated, itself included.
    pub fn bytes(&self) -> usize {
        let index = self.index();
        let texts: usize = index.warnings.iter().chain(&index.cut).chain([&self.name]).map(String::capacity).sum();
        let listed = bytes_of(&index.frames) + bytes_of(&index.warnings) + texts;
        drop(index);
        let idle = self.idle.lock().as_ref().map_or(0, SuspendedStream::bytes);
        size_of::<Self>() + self.origin.bytes() + size_of_val(&*self.reader) + self.reader.bytes() + listed + idle
    }

    pub fn error(&self, fault: Fault) -> Error {
        Error { file: self.name.clone(), fault }
    }

    fn with_input<T>(&self, progress: &Progress, job: impl FnOnce(&mut Input) -> Result<T>) -> Result<T, Error> {
        let run = || {
            let idle = self.idle.lock().take();
            let mut stream = idle.map_or_else(|| Stream::open(&self.origin), SuspendedStream::resume)?;
            stream.returns_end_lines = self.opening.returns_end_lines;
            let outcome = job(&mut Input::new(&mut stream, progress))?;
            // Many small files, or a long series, must not each keep a decoder.
            let has_frames_ahead = match &*self.index() {
                Index { ended_at: None, .. } => true,
                Index { frames, .. } => frames.last().is_some_and(|last| stream.mark.offset <= last.mark.offset),
            };
            let is_of_use = has_frames_ahead && stream.mark.offset > QUICK_BYTES as u64;
            *self.idle.lock() = if is_of_use { stream.suspend()? } else { None };
            Ok(outcome)
        };
        run().map_err(|fault| self.error(fault))
    }

    fn read_listed(&self, frame: usize, input: &mut Input) -> Result<Option<Structure>> {
        let Some(entry) = self.index().frames.get(frame).copied() else { return Ok(None) };
        let structure = self.record(entry, frame, false, input)?;
        structure.ok_or_else(|| Fault::new("the file has changed since it was opened")).map(Some)
    }

    /// Lists frames up to `wanted`, or all there are. Gives that frame if it was read on the way.
    fn index_through(&self, wanted: usize, input: &mut Input) -> Result<Option<Structure>> {
        loop {
            let (frame, mark) = match &*self.index() {
                Index { frames, next, ended_at: None, .. } if frames.len() <= wanted => (frames.len(), *next),
                _ => return Ok(None),
            };
            // The first record is read in full where later ones depend on it.
            let is_first = frame == 0 && !self.continues;
            let (entry, skim) = (
                Entry { mark, model: None },
                frame != wanted && !is_first && !(frame == 0 && self.format().0.needs_first_record),
            );
            let mut record = self.record(entry, frame, skim, input);
            if skim
                && self.format().is_text()
                && matches!(record, Ok(Some(_)))
                && !input.is_after_line_end()
                && input.is_at_end()?
            {
                // Only a full reading shows whether the last line is whole.
                record = self.record(entry, frame, false, input);
            }
            let record = match record {
                Ok(None) if is_first => Err(no_atoms()),
                record => record,
            };
            let (record, cut) = match (record, self.opening.looks_like) {
                (Err(fault), Some(other)) if is_first => {
                    let format = self.format();
                    return Err(fault
                        .and(format_args!("it was read as {format}, but looks like {other}: try --format {other}")));
                }
                (Err(fault), _) if is_first || fault.is_stopped() => return Err(fault),
                (Err(fault), _) => (None, Some(format!("{fault}; frame {frame} and any after it are left out"))),
                (Ok(record), _) => (record, input.warnings.pop()),
            };

            let mut index = self.index();
            if index.next == mark && index.ended_at.is_none() {
                if record.is_some() {
                    index.frames.make_room(input.models.len().max(1))?;
                    index.next = input.mark();
                    index.frames.push(entry);
                    index.frames.extend(input.models.iter().skip(1).map(|&model| Entry { mark, model: Some(model) }));
                } else {
                    (index.ended_at, index.cut) = (Some(input.stored_length()), cut);
                }
            }
            if frame == wanted {
                return Ok(record);
            }
        }
    }

    /// Reads or skims a record, and checks what no frame of any format may have.
    fn record(&self, entry: Entry, frame: usize, skimming: bool, input: &mut Input) -> Result<Option<Structure>> {
        input.warnings.clear();
        if frame > 0 && !self.format().0.has_frames {
            return Ok(None);
        }
        input.seek(entry.mark)?;
        (input.frame, input.skimming, input.wanted_model, input.models) = (frame, skimming, entry.model, Vec::new());
        let record = self.reader.read(input);
        if input.is_broken() && (record.is_err() || input.is_at_end()?) {
            return Err(Fault::new("the gzip data breaks off").at(Place::Offset(input.mark().offset)));
        }
        let Mark { offset, line } = input.mark();
        let place = if self.format().is_text() { Place::Line(line.max(1)) } else { Place::Offset(offset) };
        let mut record = record.map_err(|fault| fault.at(place))?;
        if let Some(structure) = &mut record {
            structure.shrink_to_fit();
            structure.time = structure.time.filter(|time| time.is_finite());
            check(structure).map_err(|fault| fault.and(format_args!("see frame {frame}")))?;
            self.bead_radius.get_or_init(|| structure.bead_radius);
            self.warn(input.warnings.drain(..));
        }
        Ok(record)
    }

    fn warn(&self, warnings: impl IntoIterator<Item = String>) {
        let known = &mut self.index().warnings;
        for warning in warnings {
            if known.len() < MAX_WARNINGS && !known.contains(&warning) {
                known.push(warning);
            }
        }
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock()
    }
}

fn check(structure: &Structure) -> Result<()> {
    if structure.len() > MAX_ATOMS {
        fail!("there are more than {MAX_ATOMS} atoms");
    }
    let in_range = |value: &f32| value.abs() <= MAX_COORDINATE;
    let coordinates: &[f32] = bytemuck::cast_slice(&structure.positions);
    // Without an early exit, a run is checked with vector instructions.
    if !coordinates.par_chunks(1 << 16).all(|run| run.iter().fold(true, |all, value| all & in_range(value))) {
        let atom = coordinates.iter().take_while(|value| in_range(value)).count() / 3;
        let position = structure.positions[atom];
        fail!("atom {} is at {position}, which is not within {MAX_COORDINATE:e} Å of the origin", atom + 1);
    }
    Ok(())
}

pub(super) fn no_atoms() -> Fault {
    Fault::new("the file holds no atoms")
}
