//! A document's data at one frame, read or worked out when it is first asked for.

use std::sync::Arc;

use super::memo::{Cache, Key};
use super::{DataSource, Document, Error, File, built_in, treatment};
use crate::analysis;
use crate::formats::{self, Source};
use crate::model::{AssemblyPart, Bond, BondKind, Map, Structure};
use crate::progress::Progress;

/// The farthest that a ligand can be from its metal, in angstroms.
const MAX_COORDINATION: f32 = 3.3;

/// A density map, and what was amiss in its file.
type OpenMap = (Arc<Map>, Vec<String>);

/// A document at one frame.
#[derive(Clone, Copy)]
pub struct FrameEvaluator<'a> {
    /// What is open.
    pub document: &'a Document,
    /// The frame, from 0.
    pub frame: usize,
    /// Where results are kept.
    pub memo: &'a Cache,
    /// Where long work reports, and learns that it is to stop.
    pub progress: &'a Progress,
}

impl<'a> FrameEvaluator<'a> {
    /// A document at its own frame.
    pub fn new(document: &'a Document, memo: &'a Cache, progress: &'a Progress) -> Self {
        Self { document, frame: document.frame, memo, progress }
    }

    /// The same document at another frame.
    pub fn at(self, frame: usize) -> Self {
        Self { frame, ..self }
    }

    /// The open files of a structure. The built-in scene has none.
    pub(super) fn source(self, file: &File) -> Result<Option<Arc<Source>>, Error> {
        let DataSource { paths, format, .. } = &file.input;
        let open = || {
            let format = format.as_deref().map(str::parse).transpose().map_err(|error| file.refuse(error))?;
            Ok((formats::open(paths, format, self.progress)?, 16 << 20))
        };
        (!paths.is_empty()).then(|| self.memo.get(Key::of(("source", &file.input)), None, open)).transpose()
    }

    pub(super) fn map(self, input: &DataSource) -> Result<Arc<OpenMap>, Error> {
        self.memo.get(Key::of(("map", input)), None, || {
            let (map, warnings) = formats::read_map(input.paths.first().ok_or("a map has no path")?, self.progress)?;
            let bytes = size_of_val(map.values());
            Ok(((Arc::new(map), warnings), bytes))
        })
    }

    /// The number of frames of the longest file. It may take a pass over the files.
    pub fn frames(self) -> Result<usize, Error> {
        self.document.files.iter().try_fold(1, |most, file| Ok(most.max(self.frames_of(file)?)))
    }

    /// How many frames are best read side by side.
    pub fn lanes(self) -> Result<usize, Error> {
        let sources = self.document.files.iter().map(|file| self.source(file)).collect::<Result<Vec<_>, _>>()?;
        let moving = sources.iter().flatten().filter(|source| source.frames_so_far() > 1);
        Ok(moving.map(|source| source.lanes()).min().unwrap_or(1))
    }

    fn frames_of(self, file: &File) -> Result<usize, Error> {
        self.source(file)?.map_or(Ok(1), |source| Ok(source.frames(self.progress)?))
    }

    /// Which of its frames a file shows.
    pub(super) fn frame_of(self, file: &File) -> Result<usize, Error> {
        let known = self.source(file)?.map_or(1, |source| source.frames_so_far());
        let is_there = self.frame < known.max(1) || self.document.files.len() == 1 && !file.input.paths.is_empty();
        Ok(if is_there { self.frame } else { self.frame.min(self.frames_of(file)? - 1) })
    }

    /// The frame that decides a file's bonds and its selections by name: 0, unless each frame has its own atoms.
    pub(super) fn topology(self, file: &File) -> Result<Self, Error> {
        Ok(if self.source(file)?.is_none_or(|source| source.has_fixed_topology()) { self.at(0) } else { self })
    }

    pub(super) fn remember<T: Send + Sync + 'static>(
        self,
        key: Key,
        make: impl FnOnce() -> Result<(T, usize), Error>,
    ) -> Result<Arc<T>, Error> {
        // Frame 0 is the reference for all the others.
        self.memo.get(key, (self.frame > 0).then_some(self.frame), make)
    }

    pub(super) fn untreated_key(self, file: &File) -> Result<Key, Error> {
        let types = file.types.iter().map(|(number, kind)| (number, &kind.element, kind.radius));
        Ok(Key::of(("untreated", &file.input, self.frame_of(file)?, types.collect::<Vec<_>>())))
    }

    /// Stands for what [`Self::structure`] gives.
    pub(super) fn key(self, file: &File) -> Result<Key, Error> {
        Ok(Key::of((self.untreated_key(file)?, &file.treatment)))
    }

    /// A file's atoms as written, with the elements and radii of its table of types.
    pub(super) fn untreated(self, file: &File) -> Result<Arc<Structure>, Error> {
        let frame = self.frame_of(file)?;
        let written = || {
            self.remember(Key::of(("written", &file.input, frame)), || {
                let read = self.source(file)?.map(|source| source.read(frame, self.progress));
                let structure = read.unwrap_or_else(built_in::structure)?;
                if structure.lacks_positions {
                    return Err(file.refuse("it has no positions; open it together with a trajectory"));
                }
                Ok(weighed(structure))
            })
        };
        if file.types.is_empty() {
            return written();
        }
        self.remember(self.untreated_key(file)?, || {
            let written = written()?;
            self.progress.require(written.bytes())?;
            Ok(weighed(treatment::typed(&written, &file.types)))
        })
    }

    /// A file's atoms as they are shown.
    pub fn structure(self, file: &File) -> Result<Arc<Structure>, Error> {
        if file.treatment == Default::default() {
            return self.untreated(file);
        }
        self.remember(self.key(file)?, || {
            self.progress.require(2 * self.untreated(file)?.bytes())?;
            Ok(weighed(self.treated(file)?))
        })
    }

    /// A file's copies.
    pub(super) fn parts(self, file: &File) -> Result<Vec<AssemblyPart>, Error> {
        self.structure(file)?.copies(file.assembly.as_deref(), file.replicate).map_err(|error| file.refuse(error))
    }

    /// Something that follows from a file's topology, and so is made once for a trajectory.
    pub(super) fn of_topology<T: Send + Sync + 'static>(
        self,
        file: &File,
        what: &str,
        make: impl FnOnce(&Structure) -> Result<(T, usize), Error>,
    ) -> Result<Arc<T>, Error> {
        let moment = self.topology(file)?;
        moment.remember(Key::of((what, moment.untreated_key(file)?)), || make(&*moment.untreated(file)?))
    }

    /// A file's bonds.
    pub(super) fn bonds(self, file: &File) -> Result<Arc<Vec<Bond>>, Error> {
        self.of_topology(file, "bonds", |structure| {
            let bonds = analysis::bonds(structure, self.progress)?;
            let bytes = size_of_val(&bonds[..]);
            Ok((bonds, bytes))
        })
    }

    /// A file's bonds, without the metals' coordination in frame 0 that has come apart since.
    pub(super) fn drawn_bonds(self, file: &File) -> Result<Arc<Vec<Bond>>, Error> {
        let (bonds, structure) = (self.bonds(file)?, self.structure(file)?);
        let has_parted = |bond: &Bond| {
            let position = |end: usize| structure.positions[bond.atoms[end] as usize];
            bond.kind == BondKind::Coordination && position(0).distance(position(1)) > MAX_COORDINATION
        };
        if self.frame_of(file)? == 0 || !bonds.iter().any(has_parted) {
            return Ok(bonds);
        }
        Ok(Arc::new(bonds.iter().filter(|bond| !has_parted(bond)).copied().collect()))
    }
}

fn weighed(structure: Structure) -> (Structure, usize) {
    let bytes = structure.bytes();
    (structure, bytes)
}
