//! The files that hold a source's frames, in order. No question about a frame visits them all.

use std::path::PathBuf;
use std::sync::Arc;

use super::indexed_file::IndexedFile;
use crate::progress::memory::bytes_of;

/// So many of the newest files may still grow: the last may be too short to have a frame, and the one before not closed.
const GROWING_FILES: usize = 2;

pub(in crate::formats) struct FrameFiles {
    /// Of all the files. The first few are open.
    paths: Vec<PathBuf>,
    /// Never empty.
    opened: Vec<Arc<IndexedFile>>,
    /// For each of the first files, whose frames are all known, the number of frames up to its end.
    ends: Vec<usize>,
    /// Whether reading a frame of any open file keeps only one core busy.
    leaves_cores_idle: bool,
}

/// Where to start to look for a frame.
pub(in crate::formats) struct SearchStart {
    pub index: usize,
    /// The frames of the files before it.
    pub frames_before: usize,
}

impl FrameFiles {
    /// `first` is the file at the first path.
    pub fn new(first: Arc<IndexedFile>, paths: Vec<PathBuf>) -> Self {
        Self { paths, leaves_cores_idle: first.leaves_cores_idle(), opened: vec![first], ends: Vec::new() }
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    pub fn opened(&self) -> &[Arc<IndexedFile>] {
        &self.opened
    }

    pub fn add_path(&mut self, path: PathBuf) {
        self.paths.push(path);
    }

    /// Keeps a file that has been opened, if it is the next one. Another thread may have been quicker.
    pub fn add_opened(&mut self, index: usize, file: IndexedFile) {
        if index == self.opened.len() {
            self.leaves_cores_idle &= file.leaves_cores_idle();
            self.opened.push(Arc::new(file));
        }
    }

    /// The file that holds a frame, or else the first whose frames are not all known.
    pub fn find(&mut self, frame: usize) -> SearchStart {
        let closed = self.first_growing();
        while let Some(file) = self.opened[..closed].get(self.ends.len()).filter(|file| file.is_indexed()) {
            self.ends.push(self.ends.last().unwrap_or(&0) + file.frames_so_far());
        }
        let index = self.ends.partition_point(|&end| end <= frame);
        SearchStart { index, frames_before: self.ends[..index].last().copied().unwrap_or(0) }
    }

    pub fn frames_so_far(&mut self) -> usize {
        let SearchStart { index, frames_before } = self.find(usize::MAX);
        frames_before + self.opened[index..].iter().map(|file| file.frames_so_far()).sum::<usize>()
    }

    pub fn is_indexed(&self) -> bool {
        self.opened.get(self.paths.len() - 1).is_some_and(|last| last.is_indexed()) && self.opened[0].is_indexed()
    }

    /// The index of the first open file that may still grow.
    pub fn first_growing(&self) -> usize {
        self.opened.len().saturating_sub(GROWING_FILES)
    }

    /// Forgets the counts of the files from an index on, as they may have grown.
    pub fn recount_from(&mut self, index: usize) {
        self.ends.truncate(index);
    }

    pub fn leaves_cores_idle(&self) -> bool {
        self.leaves_cores_idle
    }

    /// The bytes that it has allocated, with those of its files.
    pub fn bytes(&self) -> usize {
        let paths: usize = self.paths.iter().map(PathBuf::capacity).sum();
        let files: usize = self.opened.iter().map(|file| file.bytes()).sum();
        bytes_of(&self.paths) + bytes_of(&self.opened) + bytes_of(&self.ends) + paths + files
    }
}
