//! What writers ask of an excerpt: the fields of each atom, and what a header says.

use std::io;
use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3};

use super::Losses;
use super::excerpt::{Excerpt, ExcerptResidue, PlacedFile};
use crate::model::{Cell, Element, Secondary, Structure};
use crate::progress::memory::TryCollect;

impl<'a> Excerpt<'a> {
    /// The places of its atoms. It reports how far they have been taken, and gives an error once the work is cancelled.
    pub(super) fn places(&self) -> impl Iterator<Item = io::Result<usize>> {
        let report = |atom| self.progress.report(atom as f32 / self.atoms.len() as f32).map(|()| atom);
        (0..self.atoms.len()).map(move |atom| report(atom).map_err(io::Error::other))
    }

    pub(super) fn residue(&self, atom: usize) -> &ExcerptResidue<'a> {
        &self.residues[self.atoms[atom].residue as usize]
    }

    /// The structure that an atom is from, and its index there.
    pub(super) fn source(&self, atom: usize) -> (&'a Structure, usize) {
        (&self.files[self.residue(atom).file].structure, self.atoms[atom].index as usize)
    }

    pub(super) fn element(&self, atom: usize) -> Element {
        let (structure, index) = self.source(atom);
        structure.elements[index]
    }

    /// The name that an atom has in its file, if any.
    pub(super) fn own_name(&self, atom: usize) -> &'a str {
        let (structure, index) = self.source(atom);
        structure.names.get(index)
    }

    /// That, or one that is made of its element.
    pub(super) fn name(&self, atom: usize) -> String {
        let symbol = || self.element(atom).symbol().to_ascii_uppercase();
        match (self.atoms[atom].ordinal, self.own_name(atom)) {
            (0, "") => symbol(),
            (0, name) => name.to_owned(),
            (ordinal, _) => format!("{}{ordinal}", symbol()),
        }
    }

    pub(super) fn altloc(&self, atom: usize) -> u8 {
        let (structure, index) = self.source(atom);
        structure.altloc(index)
    }

    /// An atom's value in a column of numbers, if it has one.
    pub(super) fn number(&self, atom: usize, column: &str) -> Option<f64> {
        let (structure, index) = self.source(atom);
        structure.column(column)?.number(index).filter(|value| !value.is_nan())
    }

    pub(super) fn formal_charge(&self, atom: usize) -> i32 {
        self.number(atom, "formal_charge").unwrap_or(0.0) as i32
    }

    /// The atoms' IDs if those ascend, and else their places from 1.
    pub(super) fn serials(&self) -> io::Result<Vec<i32>> {
        let id = |atom| self.number(atom, "id").unwrap_or(0.0) as i32;
        let mut serials = (0..self.atoms.len()).map(id).try_collect_vec().map_err(io::Error::other)?;
        if serials.first() < Some(&1) || !serials.is_sorted_by(|a, b| a < b) {
            serials.iter_mut().zip(1..).for_each(|(serial, place)| *serial = place);
        }
        Ok(serials)
    }

    /// The title of its only file, or else the names of all.
    pub(super) fn title(&self) -> String {
        match self.files {
            [only] if !only.structure.title.is_empty() => only.structure.title.clone(),
            files => files.iter().map(|file| &*file.name).collect::<Vec<_>>().join(", "),
        }
    }

    /// The cell of its only file.
    pub(super) fn cell(&self) -> Option<Cell> {
        if let [only] = self.files { only.cell } else { None }
    }

    /// The same if a lies along x and b in the xy plane, as it must where a format gives edges and angles alone.
    pub(super) fn upright_cell(&self) -> Option<UprightCell> {
        const TOLERANCE: f64 = 1e-3;
        let cell = self.cell()?;
        let DMat3 { x_axis: a, y_axis: b, z_axis: c } = cell.vectors;
        let lengths = DVec3::new(a.length(), b.length(), c.length());
        let angles = cell.angles();
        let is_upright = Cell::vectors_of(lengths, angles).abs_diff_eq(cell.vectors, TOLERANCE);
        is_upright.then_some(UprightCell { cell, lengths, angles })
    }

    /// The Hermann–Mauguin symbol of its crystal, if that is known and still fits the atoms as they are placed.
    pub(super) fn space_group(&self, losses: &mut Losses) -> &'a str {
        let is_as_written = |file: &PlacedFile| {
            let is_unmoved = file.parts.iter().all(|part| part.operators == [DAffine3::IDENTITY]);
            is_unmoved && file.structure.cell.is_some_and(|cell| file.structure.crystal.own_scale(cell).is_none())
        };
        match self.files {
            [only] if is_as_written(only) => &only.structure.crystal.space_group,
            _ => {
                losses.omit("the space group");
                ""
            }
        }
    }

    /// The runs of residues that are one helix or one strand.
    pub(super) fn secondary_runs(&self) -> impl Iterator<Item = Range<usize>> {
        let continues = |a: &ExcerptResidue, b: &ExcerptResidue| {
            a.chain == b.chain && a.secondary == b.secondary && b.continues_secondary
        };
        let runs = self.residues.chunk_by(continues).scan(0, |end, run| {
            *end += run.len();
            Some(*end - run.len()..*end)
        });
        runs.filter(|run| self.residues[run.start].secondary.three_state() != Secondary::Loop)
    }
}

/// A cell, with its edges and its angles in degrees.
pub(super) struct UprightCell {
    pub cell: Cell,
    pub lengths: DVec3,
    pub angles: DVec3,
}

/// The PDB's class of a helix, or none for a strand.
pub(super) fn helix_class(kind: Secondary) -> Option<u8> {
    match kind {
        Secondary::Strand => None,
        Secondary::HelixPi => Some(3),
        Secondary::Helix310 => Some(5),
        _ => Some(1),
    }
}
