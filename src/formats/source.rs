//! Open files as one run of frames: a structure file alone, a series, or a topology and its trajectories.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::format::FileRole;
use super::indexed_file::{IndexedFile, no_atoms};
use super::reading::{ByteSource, ReadError};
use super::series::{expand, is_pattern, is_series, successors};
use super::{Error, Format};
use crate::model::Structure;
use crate::progress::Progress;
use crate::progress::memory::bytes_of;

/// Frames that are read on demand, by any number of threads at once.
pub struct Source {
    /// The file that describes the atoms, if others move them.
    topology: Option<IndexedFile>,
    /// Its first frame without positions, once a trajectory has needed it.
    atoms: OnceLock<Structure>,
    /// The file that holds frame 0.
    first: Arc<IndexedFile>,
    /// The files with the later frames, each opened when it is first needed.
    later: Mutex<Vec<LaterFile>>,
    /// The format of all files, if they are a series.
    series: Option<Format>,
    /// Whether more files of a series may appear.
    series_may_grow: bool,
    /// The last file so far. It is locked while new files are looked for.
    last_path: Mutex<PathBuf>,
}

struct LaterFile {
    path: PathBuf,
    opened: Option<Arc<IndexedFile>>,
}

/// Opens a structure file and the trajectories after it, or a series of files with no topology before it.
///
/// A `*` in a name stands for any number. `format` overrides the format of the first file. Only the starts of the
/// first two are read.
pub fn open(paths: &[PathBuf], format: Option<Format>, progress: &Progress) -> Result<Source, Error> {
    let mut files = expand(paths);
    let grows =
        paths.last().is_some_and(|last| is_pattern(last)) || matches!(&files[..], [.., a, b] if is_series(a, b));
    // A running simulation may only just have made its newest file.
    if grows && files.len() > 1 {
        files.pop_if(|last| last.metadata().is_ok_and(|metadata| metadata.len() == 0));
    }
    let [first_path, rest @ ..] = &files[..] else {
        return Err(Error { file: "no file".into(), cause: ReadError::new("give a structure file") });
    };
    let mut file = IndexedFile::of_file(first_path, format, progress)?;
    let is_trajectory = file.format().is_trajectory();
    let series = is_pattern(&paths[0]) || is_trajectory && rest.iter().all(|next| is_series(first_path, next));
    let series = series.then_some(file.format());
    let second = rest.first().filter(|_| series.is_none()).map(|path| IndexedFile::of_file(path, None, progress));
    // A dump is a topology only to coordinates, and coordinates are one to nothing.
    let moves_first = |second: &IndexedFile| {
        !is_trajectory || !file.format().is_coordinates_only() && second.format().is_coordinates_only()
    };
    let mut topology = None;
    let mut later = rest;
    if let Some(second) = second.transpose()?.filter(moves_first) {
        topology = Some(std::mem::replace(&mut file, second));
        later = &rest[1..];
    }
    Ok(Source {
        topology,
        atoms: OnceLock::new(),
        first: Arc::new(file),
        later: Mutex::new(later.iter().map(|path| LaterFile { path: path.clone(), opened: None }).collect()),
        series,
        series_may_grow: grows,
        last_path: Mutex::new(rest.last().unwrap_or(first_path).clone()),
    })
}

/// The first frame of a file in memory. Its name may tell its format.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Structure, Error> {
    let progress = Progress::default();
    let file = IndexedFile::open(name, ByteSource::Memory(bytes.into()), None, &progress)?;
    file.read(0, &progress)?.ok_or_else(|| file.error(no_atoms()))
}

impl Source {
    /// Reads a frame, counted from 0. The files are scanned no further than that frame.
    pub fn read(&self, frame: usize, progress: &Progress) -> Result<Structure, Error> {
        progress.begin("Reading").map_err(|cancelled| self.first.error(cancelled.into()))?;
        let mut before = 0;
        let mut index = 0;
        while let Some(file) = self.file(index, progress)? {
            if let Some(mut structure) = file.read(frame - before, progress)? {
                structure.bead_radius = self.first.bead_radius().or(structure.bead_radius);
                return self.with_topology(structure, frame, &file, progress);
            }
            before += file.frames_so_far();
            index += 1;
        }
        Err(self.first.error(ReadError::new(format_args!("there is no frame {frame}; the last is {}", before - 1))))
    }

    /// The number of whole frames. The first call scans the rest of the files.
    pub fn frames(&self, progress: &Progress) -> Result<usize, Error> {
        progress.begin("Counting frames").map_err(|cancelled| self.first.error(cancelled.into()))?;
        let mut frames = 0;
        let mut index = 0;
        while let Some(file) = self.file(index, progress)? {
            frames += file.frames(progress)?;
            index += 1;
        }
        Ok(frames)
    }

    /// The number of frames that have been found so far. It never waits for a file.
    pub fn frames_so_far(&self) -> usize {
        self.open_files().iter().map(|file| file.frames_so_far()).sum()
    }

    /// Whether all frames have been found.
    pub fn is_indexed(&self) -> bool {
        let is_done = |later: &LaterFile| later.opened.as_ref().is_some_and(|file| file.is_indexed());
        self.first.is_indexed() && self.later.lock().last().is_none_or(is_done)
    }

    /// Whether it may have more than one frame. It reads nothing.
    ///
    /// Once frame 0 has been read, it is false for a file with no other, unless much more text follows that frame. That
    /// takes [`Self::frames`] to settle.
    pub fn may_have_frames(&self) -> bool {
        let has_one_frame = self.first.is_indexed() && self.first.frames_so_far() <= 1;
        !has_one_frame || !self.later.lock().is_empty() || self.series_may_grow
    }

    /// The bytes that it holds now: the topology, the index of frames, and what readers keep from frame to frame.
    pub fn bytes(&self) -> usize {
        let later = self.later.lock();
        let paths: usize = later.iter().map(|file| file.path.capacity()).sum();
        let files = later.iter().filter_map(|file| file.opened.as_deref()).chain(&self.topology).chain([&*self.first]);
        let atoms = self.atoms.get().map_or(0, Structure::bytes);
        size_of::<Self>() + bytes_of(&later) + paths + files.map(IndexedFile::bytes).sum::<usize>() + atoms
    }

    /// Finds the frames that have been written since, also in new files of a series, and gives the number of all.
    pub fn refresh(&self, progress: &Progress) -> Result<usize, Error> {
        let mut last_path = self.last_path.lock();
        // The newest file may have been too short to have a frame, and the one before it not yet closed.
        for file in self.open_files().iter().rev().take(2) {
            file.refresh(progress)?;
        }
        let new_paths = if self.series_may_grow { successors(&last_path) } else { Vec::new() };
        for path in new_paths {
            let Ok(file) = IndexedFile::of_file(&path, self.series, progress) else { break };
            last_path.clone_from(&path);
            self.later.lock().push(LaterFile { path, opened: Some(Arc::new(file.continuing())) });
        }
        self.frames(progress)
    }

    /// How many frames are best read side by side. One of most formats keeps all cores busy, and gzip must go in order.
    pub fn lanes(&self) -> usize {
        const MAX_LANES: usize = 8;
        let leaves_cores_idle =
            |file: &Arc<IndexedFile>| file.format().descriptor().reads_on_one_core && !file.is_gzip();
        if self.open_files().iter().all(leaves_cores_idle) { rayon::current_num_threads().min(MAX_LANES) } else { 1 }
    }

    /// Whether all frames are sure to have the same atoms, names and stated bonds.
    pub fn has_fixed_topology(&self) -> bool {
        self.topology.is_some() && self.first.format().role() != FileRole::Dump
    }

    /// What has been noticed so far, each with the name of its file.
    pub fn warnings(&self) -> Vec<String> {
        const MAX_LATER_FILES: usize = 4;
        let files = self.open_files();
        let mut warnings: Vec<String> =
            self.topology.iter().chain([&*self.first]).flat_map(IndexedFile::warnings).collect();
        let later = files[1..].iter().rev().map(|file| file.warnings()).filter(|warnings| !warnings.is_empty());
        warnings.extend(later.take(MAX_LATER_FILES).flatten());
        warnings
    }

    fn open_files(&self) -> Vec<Arc<IndexedFile>> {
        let later = self.later.lock();
        [&self.first].into_iter().chain(later.iter().map_while(|file| file.opened.as_ref())).cloned().collect()
    }

    /// One of the files with frames, unless there are no more.
    fn file(&self, index: usize, progress: &Progress) -> Result<Option<Arc<IndexedFile>>, Error> {
        let Some(place) = index.checked_sub(1) else { return Ok(Some(Arc::clone(&self.first))) };
        let path = match self.later.lock().get(place) {
            Some(LaterFile { path, opened: None }) => path.clone(),
            found => return Ok(found.and_then(|file| file.opened.clone())),
        };
        let file = Arc::new(IndexedFile::of_file(&path, self.series, progress)?.continuing());
        Ok(Some(Arc::clone(self.later.lock()[place].opened.get_or_insert(file))))
    }

    fn with_topology(
        &self,
        coordinates: Structure,
        frame: usize,
        file: &IndexedFile,
        progress: &Progress,
    ) -> Result<Structure, Error> {
        let Some(topology) = &self.topology else { return Ok(coordinates) };
        let atoms = match self.atoms.get() {
            Some(atoms) => atoms,
            None => {
                let read = topology.read(0, progress)?.unwrap_or_default();
                self.atoms.get_or_init(|| read.into_topology())
            }
        };
        let found = coordinates.len();
        let expected = atoms.elements.len();
        let other = &topology.name;
        if coordinates.lacks_positions {
            Err(file.error(ReadError::new("it has no positions, so it must come before the trajectory")))
        } else if found == expected {
            Ok(combine(atoms.try_clone().map_err(|stopped| file.error(stopped.into()))?, coordinates))
        } else if frame > 0 && !self.has_fixed_topology() {
            // Atoms have been lost or added, so the topology no longer applies.
            Ok(coordinates)
        } else {
            Err(file.error(ReadError::new(format_args!("frame {frame} has {found} atoms, but {other} has {expected}"))))
        }
    }
}

fn combine(mut topology: Structure, frame: Structure) -> Structure {
    // The structure file's velocities are those of another moment.
    let is_stale = |name: &str| frame.column(name).is_some() || ["vx", "vy", "vz"].contains(&name);
    topology.columns.retain(|column| !is_stale(&column.name));
    topology.columns.extend(frame.columns);
    // So are its helices and strands.
    topology.secondary.clear();
    let cell = frame.cell.or(topology.cell);
    Structure { positions: frame.positions, lacks_positions: false, cell, time: frame.time, ..topology }
}
