//! Atoms that another program supplies from its memory, a frame at a time, and the file that keeps them for a session.

mod file;
mod source;
mod structure;

use std::any::Any;
use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use file::{ATOMS_EXTENSION, AtomsFile, is_atoms_file, write_atoms};
pub use source::SuppliedSource;

use crate::model::{Cell, Column};
use crate::progress::memory;

/// One frame of atoms in memory. All but the positions may be left out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Atoms {
    /// In angstroms.
    pub positions: Vec<Vec3>,
    /// A value for each atom. These names say what the atoms are, and any other is a column to colour and select by:
    ///
    /// | Name | Values |
    /// |---|---|
    /// | `elem` | Symbols or atomic numbers. One that is empty or left out follows from `mass` or `name` |
    /// | `name`, `alt` | Atom names, and letters of alternate locations |
    /// | `resn`, `resi`, `insertion` | Residue names, numbers and insertion codes |
    /// | `chain`, `segi` | Chain and segment names |
    /// | `residue` | Whole numbers that tell apart neighbouring residues which agree in all of those |
    /// | `type` | Numeric types, from 0 to 65,535 |
    /// | `vdw` | Spacefill radii |
    /// | `hetatm` | 1 for what a PDB file would list as `HETATM`, and else 0 |
    pub columns: Vec<Column>,
    /// Pairs of atoms, from 0.
    pub bonds: Vec<[u32; 2]>,
    /// For each bond, 1 to 3, or 4 for aromatic. Without them, orders are perceived.
    pub bond_orders: Vec<u8>,
    /// Whether those are all the bonds, so that none is to be found from distances.
    pub bonds_complete: bool,
    /// The periodic box or the unit cell.
    pub cell: Option<Cell>,
    /// What that cell is.
    pub cell_kind: CellKind,
    /// In picoseconds.
    pub time: Option<f64>,
    /// Other numbers of the frame, such as its energy.
    pub frame_values: BTreeMap<String, f64>,
}

/// What the cell of some [`Atoms`] is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CellKind {
    /// A simulation's box.
    #[default]
    Box,
    /// A box of which only the edges are known. Unless it holds the first frame's atoms, it is centred on them.
    BoxEdges,
    /// The unit cell of a crystal, which is drawn with the atoms on all its faces.
    UnitCell,
}

/// Why a [`Trajectory`] could not give a frame.
pub type TrajectoryError = Box<dyn std::error::Error + Send + Sync>;

/// Frames that are asked for as they are needed, in any order and from any thread.
pub trait Trajectory: Any + Send + Sync {
    /// How many there are. It must not change.
    fn frames(&self) -> usize;

    /// One of them, counted from 0.
    fn read(&self, frame: usize) -> Result<Atoms, TrajectoryError>;

    /// Whether frame 0 has the names and bonds of all frames, so that later ones give only what changes.
    fn has_fixed_topology(&self) -> bool {
        true
    }
}

impl Trajectory for Atoms {
    fn frames(&self) -> usize {
        1
    }

    fn read(&self, _: usize) -> Result<Atoms, TrajectoryError> {
        let positions = memory::cloned(&self.positions)?;
        let columns = self.columns.iter().map(Column::try_clone).collect::<Result<_, _>>()?;
        let bonds = memory::cloned(&self.bonds)?;
        let bond_orders = memory::cloned(&self.bond_orders)?;
        Ok(Self { positions, columns, bonds, bond_orders, frame_values: self.frame_values.clone(), ..*self })
    }
}
