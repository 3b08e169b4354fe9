//! A run of frames, from files or from another program's memory.

use std::path::PathBuf;
use std::sync::Arc;

use super::files::source::{self as file_source, FileSource};
use super::poses::{DataItem, PoseTable};
use super::reading::ReadError;
use super::supplied::{AtomsFile, SuppliedSource, is_atoms_file};
use super::{Error, Format};
use crate::model::{Structure, file_name};
use crate::progress::Progress;

/// Frames that are read on demand, by any number of threads at once.
pub enum Source {
    /// Those of files in the formats of other programs.
    Files(Box<FileSource>),
    /// Those that a program supplies, or has supplied to a session.
    Supplied(Box<SuppliedSource>),
}

/// Opens a structure file and the trajectories after it, or a series of files with no topology before it.
///
/// A `*` in a name stands for any number. `format` overrides the format of the first file. Only the starts of the
/// first two are read.
pub fn open(paths: &[PathBuf], format: Option<Format>, progress: &Progress) -> Result<Source, Error> {
    match paths {
        [path] if is_atoms_file(path) => {
            let file = Arc::new(AtomsFile::open(path)?);
            Ok(Source::Supplied(SuppliedSource::open(&file_name(path), file, progress)?.into()))
        }
        [path, ..] if is_atoms_file(path) => {
            Err(Error { file: file_name(path), cause: ReadError::new("atoms from memory take no further trajectory") })
        }
        _ => Ok(Source::Files(file_source::open(paths, format, progress)?.into())),
    }
}

impl Source {
    /// Reads a frame, counted from 0. Files are scanned no further than that frame.
    ///
    /// It fails if the frame's file has been rewritten since it was opened, and not just appended to.
    pub fn read(&self, frame: usize, progress: &Progress) -> Result<Structure, Error> {
        match self {
            Self::Files(files) => files.read(frame, progress),
            Self::Supplied(supplied) => supplied.read(frame, progress),
        }
    }

    /// The number of whole frames. The first call scans the rest of the files.
    pub fn frames(&self, progress: &Progress) -> Result<usize, Error> {
        self.files().map_or(Ok(self.frames_so_far()), |files| files.frames(progress))
    }

    /// The number of frames that have been found so far. It never waits for a file.
    pub fn frames_so_far(&self) -> usize {
        match self {
            Self::Files(files) => files.frames_so_far(),
            Self::Supplied(supplied) => supplied.frames(),
        }
    }

    /// Whether all frames have been found.
    pub fn is_indexed(&self) -> bool {
        self.files().is_none_or(FileSource::is_indexed)
    }

    /// Whether it may have more than one frame. It reads nothing.
    ///
    /// Once frame 0 has been read, it is false for a file with no other, unless much more text follows that frame. That
    /// takes [`Self::frames`] to settle.
    pub fn may_have_frames(&self) -> bool {
        self.files().map_or(self.frames_so_far() > 1, FileSource::may_have_frames)
    }

    /// Finds the frames that have been written since, also in new files of a series, and gives the number of all.
    pub fn refresh(&self, progress: &Progress) -> Result<usize, Error> {
        self.files().map_or(Ok(self.frames_so_far()), |files| files.refresh(progress))
    }

    /// Whether its frames are molecules of a format that docking programs write.
    pub fn holds_poses(&self) -> bool {
        self.files().is_some_and(FileSource::holds_poses)
    }

    /// The names and scores of those. The first call takes a pass over the files.
    pub fn poses(&self, progress: &Progress) -> Result<Option<Arc<PoseTable>>, Error> {
        self.files().map_or(Ok(None), |files| files.poses(progress))
    }

    /// All fields that the file gives the molecule of a frame. It takes a pass over the files, if they hold poses.
    pub fn data_items(&self, frame: usize, progress: &Progress) -> Result<Vec<DataItem>, Error> {
        self.files().map_or(Ok(Vec::new()), |files| files.data_items(frame, progress))
    }

    /// How many frames are best read side by side.
    pub fn lanes(&self) -> usize {
        self.files().map_or(1, FileSource::lanes)
    }

    /// Whether all frames are sure to have the same atoms, names and stated bonds.
    pub fn has_fixed_topology(&self) -> bool {
        match self {
            Self::Files(files) => files.has_fixed_topology(),
            Self::Supplied(supplied) => supplied.has_fixed_topology(),
        }
    }

    /// The bytes that it holds now: the topology, the index of frames, and what readers keep from frame to frame.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Files(files) => files.bytes(),
            Self::Supplied(supplied) => supplied.bytes(),
        }
    }

    /// What has been noticed so far, each with the name of its file.
    pub fn warnings(&self) -> Vec<String> {
        match self {
            Self::Files(files) => files.warnings(),
            Self::Supplied(supplied) => supplied.warnings(),
        }
    }

    fn files(&self) -> Option<&FileSource> {
        if let Self::Files(files) = self { Some(files) } else { None }
    }
}
