//! A supplied trajectory as a run of frames.

use std::sync::Arc;

use glam::DVec3;
use parking_lot::Mutex;

use super::structure::{fit_radius, structure};
use super::{CellKind, Trajectory};
use crate::analysis::name_chains;
use crate::formats::Error;
use crate::formats::box_origin::moved_onto_atoms;
use crate::formats::files::source::combine;
use crate::formats::reading::{ReadError, Result, fail};
use crate::model::{Cell, Structure};
use crate::progress::Progress;

/// Frames that are asked of another program.
pub struct SuppliedSource {
    title: String,
    trajectory: Arc<dyn Trajectory>,
    /// Frame 0, whose clones are cheap.
    first: Structure,
    /// What was doubtful in any frame so far, each once.
    warnings: Mutex<Vec<String>>,
}

impl SuppliedSource {
    /// Asks for the first frame. The title stands in messages.
    pub fn open(title: &str, trajectory: Arc<dyn Trajectory>, progress: &Progress) -> Result<Self, Error> {
        let mut source =
            Self { title: title.into(), trajectory, first: Structure::default(), warnings: Mutex::default() };
        let mut first = source.described_frame(0, progress).map_err(|cause| source.error(cause))?;
        let positions = std::mem::take(&mut first.positions);
        source.first = Structure { positions, ..first.into_topology() }.with_shared_positions();
        Ok(source)
    }

    /// A frame, counted from 0.
    pub fn read(&self, frame: usize, progress: &Progress) -> Result<Structure, Error> {
        let structure = match frame {
            0 => self.first.try_clone().map_err(ReadError::from),
            _ if self.has_fixed_topology() => self.moved_frame(frame, progress),
            _ => self.described_frame(frame, progress),
        };
        structure.map_err(|cause| self.error(cause))
    }

    /// The number of frames.
    pub fn frames(&self) -> usize {
        self.trajectory.frames()
    }

    /// Whether all frames have the atoms of the first.
    pub fn has_fixed_topology(&self) -> bool {
        self.trajectory.has_fixed_topology()
    }

    /// The bytes that it holds.
    pub fn bytes(&self) -> usize {
        self.first.bytes()
    }

    /// What has been noticed so far, each with its title.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().iter().map(|warning| format!("{}: {warning}", self.title)).collect()
    }

    fn error(&self, cause: ReadError) -> Error {
        Error { file: self.title.clone(), cause }
    }

    /// A frame that says what its own atoms are.
    fn described_frame(&self, frame: usize, progress: &Progress) -> Result<Structure> {
        let mut structure = self.supplied_frame(frame, progress)?;
        if structure.is_empty() {
            fail!("frame {frame} has no atoms");
        }
        structure.bead_radius = self.first.bead_radius.or(structure.bead_radius);
        fit_radius(&mut structure);
        name_chains(&mut structure)?;
        Ok(structure)
    }

    /// A frame with the atoms of the first.
    fn moved_frame(&self, frame: usize, progress: &Progress) -> Result<Structure> {
        let moved = self.supplied_frame(frame, progress)?;
        if moved.len() != self.first.len() {
            fail!("frame {frame} has {} atoms, but frame 0 has {}", moved.len(), self.first.len());
        }
        Ok(combine(self.first.try_clone()?, moved))
    }

    /// Where the cell of a frame lies, if only its edges are known. One that has been moved keeps its centre.
    fn placed_cell(&self, structure: &Structure) -> Option<Cell> {
        let cell = structure.cell?;
        let moved = match self.first.is_empty() {
            true => moved_onto_atoms(cell, &structure.positions),
            false => self.first.cell.filter(|first| first.origin != DVec3::ZERO),
        };
        Some(moved.map_or(cell, |moved| Cell { origin: cell.origin + moved.centre() - cell.centre(), ..cell }))
    }

    fn supplied_frame(&self, frame: usize, progress: &Progress) -> Result<Structure> {
        const MAX_WARNINGS: usize = 8;
        progress.begin("Reading")?;
        match self.frames().checked_sub(1) {
            None => fail!("there are no frames"),
            Some(last) if frame > last => fail!("there is no frame {frame}; the last is {last}"),
            Some(_) => {}
        }
        let atoms = self.trajectory.read(frame);
        let atoms = atoms.map_err(|cause| ReadError::new(format_args!("frame {frame} cannot be read: {cause}")))?;
        progress.check()?;
        let is_placed = atoms.cell_kind != CellKind::BoxEdges;
        let mut found = Vec::new();
        let structure = structure(atoms, &mut found).map(|structure| match is_placed {
            true => structure,
            false => Structure { cell: self.placed_cell(&structure), ..structure },
        });
        let mut warnings = self.warnings.lock();
        found.retain(|warning| !warnings.contains(warning) && warnings.len() < MAX_WARNINGS);
        warnings.append(&mut found);
        structure.map_err(|cause| if frame > 0 { cause.and(format_args!("see frame {frame}")) } else { cause })
    }
}
