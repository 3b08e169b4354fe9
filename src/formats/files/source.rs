//! Open files as one run of frames: a structure file alone, a series, or a topology and its trajectories.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::frame_files::{FrameFiles, SearchStart};
use super::indexed_file::{IndexedFile, no_atoms};
use super::series::{expand, is_pattern, is_series, successors};
use crate::analysis::name_chains;
use crate::formats::format::FileRole;
use crate::formats::poses::{DataItem, PoseScan, PoseTable};
use crate::formats::reading::{ByteSource, NativeUnits, ReadError, StructureBuilder, sort_by_id};
use crate::formats::units::Conversion;
use crate::formats::{Error, Format};
use crate::model::{Element, Structure};
use crate::progress::Progress;

/// The files of a [`Source`](crate::formats::Source), which says what each method does.
pub struct FileSource {
    /// The file that describes the atoms, if others move them.
    topology: Option<IndexedFile>,
    /// Its first frame without positions, once a trajectory has needed it.
    atoms: OnceLock<Structure>,
    /// That frame as it was read, if that had to be before the trajectory, which its conversion waits for.
    unconverted_atoms: Mutex<Option<Box<Structure>>>,
    /// The file that holds frame 0.
    first: Arc<IndexedFile>,
    /// That and the files with the later frames, each opened when it is first needed.
    files: Mutex<FrameFiles>,
    /// The same for all frames, once one has been read.
    conversion: OnceLock<Conversion>,
    /// The format of all files, if they are a series.
    series: Option<Format>,
    /// Whether more files of a series may appear.
    series_may_grow: bool,
    /// The last file so far. It is locked while new files are looked for.
    last_path: Mutex<PathBuf>,
    /// The names and scores of its frames, once they have been asked for.
    poses: Mutex<Option<Arc<PoseTable>>>,
}

pub(in crate::formats) fn open(
    paths: &[PathBuf],
    format: Option<Format>,
    progress: &Progress,
) -> Result<FileSource, Error> {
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
    let mut moving_paths = &files[..];
    if let Some(second) = second.transpose()?.filter(moves_first) {
        topology = Some(std::mem::replace(&mut file, second));
        moving_paths = rest;
    }
    Ok(FileSource { topology, series, series_may_grow: grows, ..FileSource::of_files(file, moving_paths.to_vec()) })
}

/// The first frame of a file in memory. Its name may tell its format.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Structure, Error> {
    let progress = Progress::default();
    let file = IndexedFile::open(name, ByteSource::Memory(bytes.into()), None, &progress)?;
    FileSource::of_files(file, vec![name.into()]).read(0, &progress)
}

impl FileSource {
    /// `first` is the file at the first path.
    fn of_files(first: IndexedFile, paths: Vec<PathBuf>) -> Self {
        let first = Arc::new(first);
        Self {
            topology: None,
            atoms: OnceLock::new(),
            unconverted_atoms: Mutex::new(None),
            conversion: OnceLock::new(),
            series: None,
            series_may_grow: false,
            poses: Mutex::new(None),
            last_path: Mutex::new(paths.last().cloned().unwrap_or_default()),
            files: Mutex::new(FrameFiles::new(Arc::clone(&first), paths)),
            first,
        }
    }

    pub(in crate::formats) fn read(&self, frame: usize, progress: &Progress) -> Result<Structure, Error> {
        progress.begin("Reading").map_err(|cancelled| self.first.error(cancelled.into()))?;
        let SearchStart { mut index, mut frames_before } = self.files.lock().find(frame);
        while let Some(file) = self.file(index, progress)? {
            if let Some(structure) = file.read(frame - frames_before, progress)? {
                return self.complete(structure, frame, &file, progress);
            }
            frames_before += file.frames_so_far();
            index += 1;
        }
        let cause = match frames_before.checked_sub(1) {
            Some(last) => ReadError::new(format_args!("there is no frame {frame}; the last is {last}")),
            None => no_atoms(),
        };
        Err(self.first.error(cause))
    }

    pub(in crate::formats) fn frames(&self, progress: &Progress) -> Result<usize, Error> {
        progress.begin("Counting frames").map_err(|cancelled| self.first.error(cancelled.into()))?;
        let SearchStart { mut index, frames_before: mut frames } = self.files.lock().find(usize::MAX);
        while let Some(file) = self.file(index, progress)? {
            frames += file.frames(progress)?;
            index += 1;
        }
        Ok(frames)
    }

    pub(in crate::formats) fn holds_poses(&self) -> bool {
        self.first.format().descriptor().poses.is_some()
    }

    pub(in crate::formats) fn poses(&self, progress: &Progress) -> Result<Option<Arc<PoseTable>>, Error> {
        if !self.holds_poses() {
            return Ok(None);
        }
        let mut poses = self.poses.lock();
        let frames = self.frames(progress)?;
        if poses.as_ref().is_none_or(|known| known.titles.len() != frames) {
            let scan = self.scan_poses(PoseScan::default(), progress)?;
            *poses = Some(Arc::new(scan.finish().map_err(|cause| self.first.error(cause))?));
        }
        Ok(poses.clone())
    }

    pub(in crate::formats) fn data_items(&self, frame: usize, progress: &Progress) -> Result<Vec<DataItem>, Error> {
        if !self.holds_poses() {
            return Ok(Vec::new());
        }
        Ok(self.scan_poses(PoseScan::keeping(frame), progress)?.into_kept_items())
    }

    fn scan_poses(&self, mut scan: PoseScan, progress: &Progress) -> Result<PoseScan, Error> {
        let files = self.files.lock().opened().to_vec();
        files.iter().try_for_each(|file| file.scan_poses(&mut scan, progress))?;
        Ok(scan)
    }

    pub(in crate::formats) fn frames_so_far(&self) -> usize {
        self.files.lock().frames_so_far()
    }

    pub(in crate::formats) fn is_indexed(&self) -> bool {
        self.files.lock().is_indexed()
    }

    pub(in crate::formats) fn may_have_frames(&self) -> bool {
        let has_one_frame = self.first.is_indexed() && self.first.frames_so_far() <= 1;
        !has_one_frame || self.files.lock().paths().len() > 1 || self.series_may_grow
    }

    pub(in crate::formats) fn bytes(&self) -> usize {
        let topology = self.topology.as_ref().map_or(0, IndexedFile::bytes);
        size_of::<Self>() + self.files.lock().bytes() + topology + self.atoms.get().map_or(0, Structure::bytes)
    }

    pub(in crate::formats) fn refresh(&self, progress: &Progress) -> Result<usize, Error> {
        let mut last_path = self.last_path.lock();
        self.check_same_run()?;
        let first_growing = self.files.lock().first_growing();
        let growing = self.files.lock().opened()[first_growing..].to_vec();
        let refreshed = growing.iter().try_for_each(|file| file.refresh(progress));
        self.files.lock().recount_from(first_growing);
        refreshed?;
        let new_paths = if self.series_may_grow { successors(&last_path) } else { Vec::new() };
        for path in new_paths {
            let Ok(file) = IndexedFile::of_file(&path, self.series, progress) else { break };
            last_path.clone_from(&path);
            let mut files = self.files.lock();
            let index = files.paths().len();
            files.add_path(path);
            files.add_opened(index, file.continuing());
        }
        self.frames(progress)
    }

    /// A frame of most formats keeps all cores busy, and a compressed file must go in order.
    pub(in crate::formats) fn lanes(&self) -> usize {
        const MAX_LANES: usize = 8;
        if self.files.lock().leaves_cores_idle() { rayon::current_num_threads().min(MAX_LANES) } else { 1 }
    }

    pub(in crate::formats) fn has_fixed_topology(&self) -> bool {
        self.topology.is_some() && self.first.format().role() != FileRole::Dump
    }

    pub(in crate::formats) fn warnings(&self) -> Vec<String> {
        const MAX_LATER_FILES: usize = 4;
        let files = self.files.lock();
        let mut warnings: Vec<String> =
            self.topology.iter().chain([&*self.first]).flat_map(IndexedFile::warnings).collect();
        let later =
            files.opened()[1..].iter().rev().map(|file| file.warnings()).filter(|warnings| !warnings.is_empty());
        warnings.extend(later.take(MAX_LATER_FILES).flatten());
        warnings
    }

    /// Fails if the first file has been rewritten, as the later ones of a simulation that is run again then are too.
    fn check_same_run(&self) -> Result<(), Error> {
        let first_path = self.files.lock().paths()[0].clone();
        // The old files of a long run may be deleted.
        self.first.check_unchanged().or_else(|error| if first_path.exists() { Err(error) } else { Ok(()) })
    }

    /// One of the files with frames, unless there are no more. Those before it must be open.
    fn file(&self, index: usize, progress: &Progress) -> Result<Option<Arc<IndexedFile>>, Error> {
        let unopened = Some(self.files.lock()).filter(|files| index == files.opened().len());
        if let Some(path) = unopened.and_then(|files| files.paths().get(index).cloned()) {
            let file = IndexedFile::of_file(&path, self.series, progress)?.continuing();
            self.check_same_run()?;
            self.files.lock().add_opened(index, file);
        }
        let file = self.files.lock().opened().get(index).cloned();
        if let (Some(file), Some(topology)) = (file.as_ref().filter(|file| file.awaits_topology()), &self.topology) {
            if let Some(atoms) = self.atoms.get() {
                file.set_topology(atoms);
            } else {
                let atoms = self.take_unconverted_atoms(topology, progress)?;
                file.set_topology(&atoms);
                *self.unconverted_atoms.lock() = Some(Box::new(atoms));
            }
        }
        Ok(file)
    }

    fn take_unconverted_atoms(&self, topology: &IndexedFile, progress: &Progress) -> Result<Structure, Error> {
        let kept = self.unconverted_atoms.lock().take();
        kept.map_or_else(|| Ok(topology.read(0, progress)?.unwrap_or_default()), |atoms| Ok(*atoms))
    }

    /// The topology's first frame without positions, in the scene's lengths.
    fn atoms(&self, topology: &IndexedFile, progress: &Progress) -> Result<&Structure, Error> {
        if let Some(atoms) = self.atoms.get() {
            return Ok(atoms);
        }
        let mut atoms = self.take_unconverted_atoms(topology, progress)?;
        name_chains(&mut atoms).map_err(|stopped| topology.error(stopped.into()))?;
        drop(atoms.positions.take());
        self.conversion().topology(&mut atoms, topology.native_units()).map_err(|error| topology.error(error))?;
        Ok(self.atoms.get_or_init(|| atoms.into_topology()))
    }

    /// The topology and the first file must have been read.
    fn conversion(&self) -> &Conversion {
        let topology = || self.topology.as_ref().map(IndexedFile::first_frame);
        let moving = || self.first.first_frame().in_units(self.native_units(&self.first));
        self.conversion.get_or_init(|| Conversion::new(topology(), moving()))
    }

    /// The topology, if a file is a structure of its own that serves as its trajectory.
    fn moved_topology(&self, file: &IndexedFile) -> Option<&IndexedFile> {
        self.topology.as_ref().filter(|topology| topology.format().descriptor().moved_by.contains(&file.format()))
    }

    /// Those of a file with frames. An XYZ file states none, and so has those of its data file.
    fn native_units(&self, file: &IndexedFile) -> Option<NativeUnits> {
        file.native_units().or_else(|| self.moved_topology(file)?.native_units())
    }

    /// Converts a frame's units, and gives it the atoms of the topology.
    fn complete(
        &self,
        mut coordinates: Structure,
        frame: usize,
        file: &IndexedFile,
        progress: &Progress,
    ) -> Result<Structure, Error> {
        let atoms = self.topology.as_ref().map(|topology| self.atoms(topology, progress)).transpose()?;
        let conversion = self.conversion();
        conversion.frame(&mut coordinates, self.native_units(file)).map_err(|error| file.error(error))?;
        if file.format().is_coordinates_only() || file.format().descriptor().lacks_box_origin {
            coordinates.cell = coordinates.cell.map(|cell| conversion.place(cell));
        }
        let (Some(topology), Some(atoms)) = (&self.topology, atoms) else {
            name_chains(&mut coordinates).map_err(|stopped| file.error(stopped.into()))?;
            return Ok(coordinates);
        };
        let found = coordinates.len();
        let expected = atoms.elements.len();
        let other = &topology.name;
        if self.moved_topology(file).is_some() {
            let mut builder = StructureBuilder::default();
            builder.structure = coordinates;
            sort_by_id(&mut builder).map_err(|error| file.error(error))?;
            coordinates = builder.structure;
            if frame == 0 && have_other_elements(atoms, &coordinates) {
                file.warn(format!("it is taken to move the atoms of {other}, but has other elements in their places"));
            }
        }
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

fn have_other_elements(topology: &Structure, frame: &Structure) -> bool {
    topology.elements.iter().zip(&frame.elements).any(|(&a, &b)| a != b && a != Element::X && b != Element::X)
}

/// The atoms of a topology at the positions of a frame.
pub(in crate::formats) fn combine(mut topology: Structure, frame: Structure) -> Structure {
    // The structure file's velocities are those of another moment.
    let is_stale = |name: &str| frame.column(name).is_some() || ["vx", "vy", "vz"].contains(&name);
    topology.columns.retain(|column| !is_stale(&column.name));
    topology.columns.extend(frame.columns);
    // So are its helices and strands.
    topology.secondary.clear();
    topology.helix_starts.clear();
    let cell = frame.cell.or(topology.cell);
    let Structure { positions, time, frame_values, .. } = frame;
    Structure { positions, lacks_positions: false, cell, time, frame_values, ..topology }
}
