//! One frame of a file.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::{
    Assembly, Bond, BondKind, Cell, Chains, Column, Crystal, Element, FrameValue, Group, Labels, LengthUnit, MmpChunk,
    Residues, Secondary, Shared, TemplateBond,
};

/// The atoms of one frame. A column has a value for each atom, or is empty where the file lacks it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Structure {
    /// What the file calls it.
    pub title: String,
    /// Positions, all finite.
    pub positions: Shared<Vec<Vec3>>,
    /// How the lengths of positions, radii and the cell are told to the user.
    pub unit: LengthUnit,
    /// Whether the file holds a topology alone, so that all positions are zero.
    pub lacks_positions: bool,
    /// Whether the file says that atoms were not wrapped into the periodic box.
    pub is_unwrapped: bool,
    /// How a fit has turned the positions. Columns stay as they are written.
    pub fit_rotation: Quat,
    /// The place of each atom in its file, if others have been removed.
    pub places: Vec<u32>,
    /// Elements, which are [`Element::X`] where none is known.
    pub elements: Vec<Element>,
    /// Atom names.
    pub names: Labels,
    /// Letters of alternate locations, or 0.
    pub altlocs: Vec<u8>,
    /// Whether the file lists each atom as `HETATM`.
    pub hetero: Vec<bool>,
    /// Numeric LAMMPS types, or kinds of bead.
    pub types: Vec<u16>,
    /// Radii of particles whose size the file gives.
    pub radii: Vec<f32>,
    /// The radius that fits the beads or numeric types.
    pub bead_radius: Option<f32>,
    /// The file's extra columns.
    pub columns: Vec<Column>,
    /// The residues.
    pub residues: Residues,
    /// What each residue is part of, if the file states any helix or strand.
    pub secondary: Vec<Secondary>,
    /// The first residues of the helices that it states, in order. They tell apart helices that touch.
    pub helix_starts: Vec<u32>,
    /// The chains.
    pub chains: Chains,
    /// The chunks of a NanoEngineer-1 part, in the order of their atoms.
    pub chunks: Vec<MmpChunk>,
    /// The groups of a NanoEngineer-1 part.
    pub groups: Vec<Group>,
    /// The bonds that the file states, each pair once.
    pub bonds: Shared<Vec<Bond>>,
    /// Whether those are all the bonds, so that none is to be perceived.
    pub bonds_complete: bool,
    /// The bonds that the file states for each kind of residue.
    pub templates: Vec<TemplateBond>,
    /// The cell, unless there is none or only a dummy.
    pub cell: Option<Cell>,
    /// Whether it is a crystal, and its symmetry.
    pub crystal: Crystal,
    /// The biological assemblies, and that of non-crystallographic symmetry.
    pub assemblies: Vec<Assembly>,
    /// Whether it is a predicted model, whose B-factors are confidences (pLDDT).
    pub is_predicted: bool,
    /// The simulation time in picoseconds.
    pub time: Option<f64>,
    /// The other numbers that the file gives for the frame, such as its step and its energy.
    pub frame_values: Vec<FrameValue>,
}

impl Structure {
    /// A structure made in code, with all its bonds.
    pub fn from_atoms(
        title: impl Into<String>,
        positions: Vec<Vec3>,
        elements: Vec<Element>,
        bonds: Vec<Bond>,
    ) -> Self {
        Self {
            title: title.into(),
            positions: positions.into(),
            elements,
            bonds: bonds.into(),
            bonds_complete: true,
            ..Self::default()
        }
    }

    /// Atoms of which nothing else is known, made in code.
    pub fn from_positions(positions: Vec<Vec3>) -> Self {
        Self { elements: vec![Element::X; positions.len()], positions: positions.into(), ..Self::default() }
    }

    /// The structure without its positions, in a form whose clones copy only a few bytes for each atom.
    pub fn into_topology(mut self) -> Self {
        self.names.share();
        self.residues.starts.share();
        self.residues.names.share();
        self.residues.numbers.share();
        self.bonds.share();
        self.columns.iter_mut().for_each(|column| column.values.share());
        Self { positions: Shared::default(), ..self }
    }

    /// The same, with positions that shapes can refer to in place of copying them.
    pub fn with_shared_positions(mut self) -> Self {
        self.positions.share();
        self
    }

    /// The number of atoms.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether there are no atoms.
    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    /// Whether it has a cell whose faces bonds may cross.
    pub fn is_periodic(&self) -> bool {
        self.cell.is_some_and(|cell| cell.periodic.any())
    }

    /// The spacefill radius of an atom: van der Waals, or what fits a bead or a numeric type.
    #[inline]
    pub fn radius(&self, atom: usize) -> f32 {
        let element = self.elements[atom];
        let fitted = self.bead_radius.filter(|_| element == Element::X);
        self.radii.get(atom).copied().or(fitted).unwrap_or(element.vdw_radius())
    }

    /// The numeric LAMMPS type or kind of bead, from 1, by which to tell atoms of no element apart.
    #[inline]
    pub fn numeric_type(&self, atom: usize) -> Option<u32> {
        self.types.get(atom).map(|&kind| kind.into())
    }

    /// The letter of an atom's alternate location, or 0.
    #[inline]
    pub fn altloc(&self, atom: usize) -> u8 {
        self.altlocs.get(atom).copied().unwrap_or(0)
    }

    /// Whether two atoms are there at the same time, and not in different alternate locations.
    #[inline]
    pub fn coexist(&self, a: u32, b: u32) -> bool {
        let a = self.altloc(a as usize);
        let b = self.altloc(b as usize);
        a == b || a == 0 || b == 0
    }

    /// Whether atoms that share a name are one atom in its alternate locations, so that the name is not ambiguous.
    pub fn are_locations(&self, mut atoms: impl ExactSizeIterator<Item = u32>) -> bool {
        atoms.len() == 1 || atoms.len() <= 32 && atoms.any(|atom| self.altloc(atom as usize) != 0)
    }

    /// A bond of this order, unless one of its atoms is a metal: then it is coordination.
    #[inline]
    pub fn bond(&self, a: u32, b: u32, order: BondKind) -> Bond {
        let metal = self.elements[a as usize].is_metal() || self.elements[b as usize].is_metal();
        Bond::new(a, b, if metal { BondKind::Coordination } else { order })
    }

    /// The extra column of this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The column that a name stands for here. The occupancy's short name, `q`, is the charge in a LAMMPS file.
    pub fn own_column_name<'a>(&self, name: &'a str) -> &'a str {
        let is_charge = name == "occupancy" && !self.types.is_empty() && self.column(name).is_none();
        if is_charge && self.column("charge").is_some() { "charge" } else { name }
    }

    /// The number of residues.
    pub fn residue_count(&self) -> usize {
        self.residues.starts.len()
    }

    /// The atoms of a residue.
    pub fn residue_atoms(&self, residue: usize) -> Range<u32> {
        self.run(&self.residues.starts, residue)
    }

    /// The residue of an atom.
    pub fn residue_of(&self, atom: u32) -> Option<usize> {
        self.residues.starts.partition_point(|&start| start <= atom).checked_sub(1)
    }

    /// A residue's name, number and insertion code, such as "HIS 57A".
    pub fn residue_title(&self, residue: usize) -> String {
        let Residues { names, numbers, insertions, .. } = &self.residues;
        let insertion = Some(char::from(insertions[residue])).filter(char::is_ascii_graphic);
        format!("{} {}{}", names.get(residue), numbers[residue], String::from_iter(insertion))
    }

    /// The names of an atom's chain and segment. Either may be empty.
    pub fn chain_names(&self, atom: u32) -> [&str; 2] {
        let row = self.chains.starts.partition_point(|&start| start <= atom).wrapping_sub(1);
        [self.chains.names.get(row), self.chains.segments.get(row)]
    }

    /// The atoms of a row of [`Self::chains`].
    pub fn chain_atoms(&self, chain: usize) -> Range<u32> {
        self.run(&self.chains.starts, chain)
    }

    /// All atoms, in runs, each with the index of its chain's name. Segments or chunks stand in for unnamed chains.
    pub fn chain_runs(&self) -> impl Iterator<Item = (Range<u32>, u32)> {
        let chunks = self.chunks.iter().map(|chunk| chunk.atoms.clone()).zip(0..);
        let chains = self.chain_labels().codes().iter().enumerate().map(|(row, &code)| (self.chain_atoms(row), code));
        let undivided = self.chunks.is_empty() && self.chains.starts.is_empty();
        chunks.chain(chains).chain(undivided.then_some((0..self.len() as u32, 0)))
    }

    /// The number of indices that [`Self::chain_runs`] gives.
    pub fn chain_count(&self) -> usize {
        self.chunks.len().max(self.chain_labels().table().len()).max(1)
    }

    fn chain_labels(&self) -> &Labels {
        let named = self.chains.names.table().iter().any(|name| !name.is_empty());
        if named { &self.chains.names } else { &self.chains.segments }
    }

    fn run(&self, starts: &[u32], index: usize) -> Range<u32> {
        starts[index]..starts.get(index + 1).copied().unwrap_or(self.len() as u32)
    }
}
