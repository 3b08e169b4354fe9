//! The frames of one file: an index of where they start, which grows only as far as it is asked to.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};

use super::frame_table::{FrameLocation, FrameTable};
use crate::formats::Error;
use crate::formats::detect::Detection;
use crate::formats::format::{Format, RecordReader};
use crate::formats::poses::PoseScan;
use crate::formats::reading::{
    ByteSource, ByteStream, Checkpoints, Location, NativeUnits, ReadError, Result, Scanner, StreamPosition,
    SuspendedStream, TopologyFacts,
};
use crate::formats::rewrites::{ContentSamples, rewritten};
use crate::formats::units::FirstFrame;
use crate::formats::validate::validate;
use crate::model::{Structure, printable};
use crate::progress::Progress;

/// So many bytes take no time worth saving to read or to expand.
const QUICK_BYTES: usize = 64 << 10;

pub(in crate::formats) struct IndexedFile {
    pub name: String,
    source: ByteSource,
    detection: Detection,
    /// It continues another file, so that its first frame is like any other.
    continues: bool,
    reader: Box<dyn RecordReader>,
    /// It is locked for moments only, so that frames can be read while another thread extends it.
    index: Mutex<FrameTable>,
    /// A compressed stream where the last frame ended, since it can reach a later one without starting again.
    suspended: Mutex<Option<SuspendedStream>>,
    /// Where else such a stream can start. None unless the file is compressed.
    checkpoints: Option<Arc<Checkpoints>>,
    /// Those of its first record, unless the reader gives angstroms.
    native_units: OnceLock<Option<NativeUnits>>,
    /// It is boxed since the many files that continue another have none.
    first_frame: OnceLock<Box<FirstFrame>>,
    /// Of the file that describes its atoms, if its format needs that.
    topology: OnceLock<Box<TopologyFacts>>,
    /// None for bytes in memory.
    fingerprint: Option<Mutex<ContentSamples>>,
}

impl IndexedFile {
    pub fn open(name: &str, source: ByteSource, format: Option<Format>, progress: &Progress) -> Result<Self, Error> {
        let name = printable(name.as_bytes());
        let in_file = |cause| Error { file: name.clone(), cause };
        let detection = Detection::of(&name, &source, format, progress).map_err(in_file)?;
        let reader = detection
            .format
            .reader()
            .ok_or_else(|| in_file(ReadError::new("it is a density map, and has no atoms")))?;
        let fingerprint = match &source {
            ByteSource::File(path) => Some(Mutex::new(
                ContentSamples::of(path, detection.format.descriptor().updated_bytes).map_err(in_file)?,
            )),
            ByteSource::Memory(_) => None,
        };
        Ok(Self {
            name,
            source,
            continues: false,
            reader,
            index: Mutex::new(FrameTable { next: detection.first_record, ..FrameTable::default() }),
            checkpoints: detection.compression.map(|_| Arc::default()),
            detection,
            suspended: Mutex::new(None),
            native_units: OnceLock::new(),
            first_frame: OnceLock::new(),
            topology: OnceLock::new(),
            fingerprint,
        })
    }

    pub fn of_file(path: &Path, format: Option<Format>, progress: &Progress) -> Result<Self, Error> {
        Self::open(&path.to_string_lossy(), ByteSource::File(path.to_owned()), format, progress)
    }

    pub fn continuing(self) -> Self {
        Self { continues: true, ..self }
    }

    pub fn format(&self) -> Format {
        self.detection.format
    }

    /// Whether it must be given its topology before it is read.
    pub fn awaits_topology(&self) -> bool {
        self.format().descriptor().needs_topology && self.topology.get().is_none()
    }

    pub fn set_topology(&self, topology: &Structure) {
        self.topology.get_or_init(|| Box::new(TopologyFacts { atoms: topology.elements.len(), cell: topology.cell }));
    }

    /// A frame, unless the file has fewer.
    pub fn read(&self, frame: usize, progress: &Progress) -> Result<Option<Structure>, Error> {
        if self.is_indexed() && frame >= self.frames_so_far() {
            return Ok(None);
        }
        let structure = self.with_scanner(progress, |input| {
            let structure = match self.index_up_to(frame, input)? {
                None => self.read_indexed(frame, input)?,
                read => read,
            };
            if frame == 0 && !self.continues && structure.as_ref().is_some_and(Structure::is_empty) {
                self.index_up_to(1, input)?;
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
            FrameTable { frames, next, ended_at: None, .. } if frames.len() == 1 => *next,
            _ => return Ok(()),
        };
        let outcome = self.with_scanner(progress, |input| {
            input.seek(next)?;
            if !self.format().descriptor().has_frames || input.peek(QUICK_BYTES)?.len() < QUICK_BYTES {
                self.index_up_to(1, input)?;
            }
            Ok(())
        });
        // Damage after the first frame is reported to whoever asks for more.
        outcome.or_else(|error| if error.cause.is_stopped() { Err(error) } else { Ok(()) })
    }

    pub fn frames(&self, progress: &Progress) -> Result<usize, Error> {
        if !self.is_indexed() {
            self.with_scanner(progress, |input| self.index_up_to(usize::MAX, input))?;
        }
        Ok(self.frames_so_far())
    }

    /// Passes the lines of each frame to a scan, if its format has poses.
    pub fn scan_poses(&self, scan: &mut PoseScan, progress: &Progress) -> Result<(), Error> {
        let frames = self.frames(progress)?;
        let start_of = |frame: usize| {
            let index = self.index();
            index.frames.get(frame).map_or(index.next, |location| location.position)
        };
        self.with_scanner(progress, |input| {
            input.seek(start_of(0))?;
            for end in (1..=frames).map(start_of) {
                scan.begin_record()?;
                while let Some(grammar) =
                    self.format().descriptor().poses.filter(|_| input.position().offset < end.offset)
                {
                    grammar(scan, input.expect_line("the end of a pose")?)?;
                }
            }
            Ok(())
        })
    }

    pub fn frames_so_far(&self) -> usize {
        self.index().frames.len()
    }

    /// Whether its frames are best read side by side. A compressed file must go in order.
    pub fn leaves_cores_idle(&self) -> bool {
        self.format().descriptor().reads_on_one_core && self.detection.compression.is_none()
    }

    pub fn is_indexed(&self) -> bool {
        self.index().ended_at.is_some()
    }

    /// Lets the index grow again, if the file has.
    pub fn refresh(&self, progress: &Progress) -> Result<(), Error> {
        self.suspended.lock().take();
        self.with_scanner(progress, |input| {
            let last = match &*self.index() {
                FrameTable { ended_at: Some(size), frames, .. } if *size < input.file_size() => {
                    frames.last().map(|&location| (location, frames.len() - 1))
                }
                _ => return Ok(()),
            };
            // The last line of the last record may have grown, or be half written.
            let end = match last.map(|(location, frame)| self.record(location, frame, true, input)) {
                Some(Err(error)) => return if error.is_stopped() { Err(error) } else { Ok(()) },
                record => record.map(|_| input.position()),
            };
            let mut index = self.index();
            index.next = end.unwrap_or(index.next);
            index.ended_at = None;
            index.truncation = None;
            Ok(())
        })
    }

    /// It is known once any frame has been read.
    pub fn native_units(&self) -> Option<NativeUnits> {
        self.native_units.get().copied().flatten()
    }

    /// It is known once any frame has been read, unless the file continues another.
    pub fn first_frame(&self) -> FirstFrame {
        self.first_frame.get().map(|first| **first).unwrap_or_default()
    }

    /// Fails if the file is no longer the one that was opened, with or without more at its end.
    pub fn check_unchanged(&self) -> Result<(), Error> {
        let (ByteSource::File(path), Some(fingerprint)) = (&self.source, &self.fingerprint) else { return Ok(()) };
        fingerprint.lock().update(path).map_err(|error| self.error(error))
    }

    pub fn warn(&self, warning: String) {
        self.index().add_warnings([warning]);
    }

    pub fn warnings(&self) -> Vec<String> {
        let index = self.index();
        index.warnings.iter().chain(&index.truncation).map(|warning| format!("{}: {warning}", self.name)).collect()
    }

    /// The bytes that it has allocated, itself included.
    pub fn bytes(&self) -> usize {
        let listed = self.name.capacity() + self.index().bytes();
        let suspended = self.suspended.lock().as_ref().map_or(0, SuspendedStream::bytes);
        let checkpoints = self.checkpoints.as_deref().map_or(0, Checkpoints::bytes);
        let own = size_of::<Self>() + self.first_frame.get().map_or(0, |_| size_of::<FirstFrame>());
        own + self.source.bytes() + size_of_val(&*self.reader) + self.reader.bytes() + listed + suspended + checkpoints
    }

    pub fn error(&self, cause: ReadError) -> Error {
        Error { file: self.name.clone(), cause }
    }

    fn with_scanner<T>(&self, progress: &Progress, job: impl FnOnce(&mut Scanner) -> Result<T>) -> Result<T, Error> {
        let run = || {
            let suspended = self.suspended.lock().take();
            let open = || ByteStream::with_checkpoints(&self.source, self.checkpoints.clone());
            let mut stream = suspended.map_or_else(open, SuspendedStream::resume)?;
            stream.has_cr_line_ends = self.detection.has_cr_line_ends;
            let outcome = job(&mut Scanner::new(&mut stream, progress))?;
            // Many small files, or a long series, must not each keep a decoder.
            let has_frames_ahead = match &*self.index() {
                FrameTable { ended_at: None, .. } => true,
                FrameTable { frames, .. } => {
                    frames.last().is_some_and(|last| stream.position.offset <= last.position.offset)
                }
            };
            let is_of_use = has_frames_ahead && stream.position.offset > QUICK_BYTES as u64;
            *self.suspended.lock() = if is_of_use { stream.suspend()? } else { None };
            if let Some(checkpoints) =
                self.checkpoints.as_ref().filter(|_| self.is_indexed() && self.frames_so_far() < 2)
            {
                checkpoints.clear();
            }
            Ok(outcome)
        };
        self.check_unchanged()?;
        let outcome = run();
        // It may have been rewritten meanwhile, which would also explain any error.
        self.check_unchanged()?;
        outcome.map_err(|error| self.error(error))
    }

    fn read_indexed(&self, frame: usize, input: &mut Scanner) -> Result<Option<Structure>> {
        let Some(location) = self.index().frames.get(frame).copied() else { return Ok(None) };
        let structure = self.record(location, frame, false, input)?;
        structure.ok_or_else(rewritten).map(Some)
    }

    /// Lists frames up to `wanted`, or all there are. Gives that frame if it was read on the way.
    fn index_up_to(&self, wanted: usize, input: &mut Scanner) -> Result<Option<Structure>> {
        loop {
            let (frame, position) = match &*self.index() {
                FrameTable { frames, next, ended_at: None, .. } if frames.len() <= wanted => (frames.len(), *next),
                _ => return Ok(None),
            };
            // The first record is read in full where later ones depend on it.
            let is_first = frame == 0 && !self.continues;
            let location = FrameLocation { position, model: None };
            let skim = frame != wanted && !is_first && !(frame == 0 && self.format().descriptor().needs_first_record);
            let mut record = self.record(location, frame, skim, input);
            if skim
                && self.format().is_text()
                && matches!(record, Ok(Some(_)))
                && !input.is_after_line_end()
                && input.is_at_end()?
            {
                // Only a full reading shows whether the last line is whole.
                record = self.record(location, frame, false, input);
            }
            let record = match record {
                Ok(None) if is_first => Err(no_atoms()),
                record => record,
            };
            let (record, truncation) = match (record, self.detection.looks_like) {
                (Err(error), Some(other)) if is_first => {
                    let format = self.format();
                    return Err(error
                        .and(format_args!("it was read as {format}, but looks like {other}: try --format {other}")));
                }
                (Err(error), _) if is_first || error.is_stopped() => return Err(error),
                (Err(error), _) => (None, Some(format!("{error}; frame {frame} and any after it are left out"))),
                (Ok(record), _) => (record, input.warnings.pop()),
            };

            let mut index = self.index();
            if index.next == position && index.ended_at.is_none() {
                if record.is_some() {
                    index.add_record(&input.models, input.position())?;
                } else {
                    index.ended_at = Some(input.file_size());
                    index.truncation = truncation;
                }
            }
            if frame == wanted {
                return Ok(record);
            }
        }
    }

    /// Reads or skims a record, and checks what no frame of any format may have.
    fn record(
        &self,
        location: FrameLocation,
        frame: usize,
        skimming: bool,
        input: &mut Scanner,
    ) -> Result<Option<Structure>> {
        input.warnings.clear();
        if frame > 0 && !self.format().descriptor().has_frames {
            return Ok(None);
        }
        input.seek(location.position)?;
        input.frame = frame;
        input.skimming = skimming;
        input.wanted_model = location.model;
        input.joins_models = self.detection.joins_models;
        input.topology = self.topology.get().map(|facts| **facts);
        input.models = Vec::new();
        let record = self.reader.read(input);
        if let Some(compression) = self.detection.compression
            && input.is_truncated()
            && (record.is_err() || input.is_at_end()?)
        {
            let cause = format_args!("the {compression} data breaks off");
            return Err(ReadError::new(cause).at(Location::Offset(input.position().offset)));
        }
        let StreamPosition { offset, line } = input.position();
        let place = if self.format().is_text() { Location::Line(line.max(1)) } else { Location::Offset(offset) };
        let mut record = record.map_err(|error| error.at(place))?;
        if let Some(structure) = &mut record {
            structure.shrink_to_fit();
            structure.time = structure.time.filter(|time| time.is_finite());
            validate(structure).map_err(|error| error.and(format_args!("see frame {frame}")))?;
            let units = *self.native_units.get_or_init(|| input.native_units);
            if !self.continues {
                self.first_frame.get_or_init(|| Box::new(FirstFrame::of(structure, units, self.format())));
            }
            self.index().add_warnings(input.warnings.drain(..));
        }
        Ok(record)
    }

    fn index(&self) -> MutexGuard<'_, FrameTable> {
        self.index.lock()
    }
}

pub(in crate::formats) fn no_atoms() -> ReadError {
    ReadError::new("the file holds no atoms")
}
