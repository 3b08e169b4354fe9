//! Some of a structure's atoms as a structure of their own. They remember their places in the file.

use std::ops::Range;

use super::{Assembly, AssemblyPart, AtomSet, Bond, Chains, Labels, MmpChunk, Residues, Structure, Values};
use crate::progress::Stopped;
use crate::progress::memory::{TryCollect, TryGrow};

impl Structure {
    /// The place of an atom in its file, from 0.
    #[inline]
    pub fn place(&self, atom: u32) -> u32 {
        self.places.get(atom as usize).copied().unwrap_or(atom)
    }

    /// The atoms that are left of some places in the file.
    pub fn atoms_at(&self, places: Range<u32>) -> Range<u32> {
        let first_from = |place: u32| match self.places.is_empty() {
            true => place.min(self.len() as u32),
            false => self.places.partition_point(|&kept| kept < place) as u32,
        };
        first_from(places.start)..first_from(places.end.max(places.start))
    }

    /// The places in the file from the first of some atoms to the last.
    pub fn places_of(&self, atoms: Range<u32>) -> Range<u32> {
        if atoms.is_empty() { 0..0 } else { self.place(atoms.start)..self.place(atoms.end - 1) + 1 }
    }

    /// Those bonds between places in the file whose atoms are both left.
    pub fn bonds_left(&self, bonds: impl IntoIterator<Item = Bond>) -> Result<Vec<Bond>, Stopped> {
        let atom = |place: u32| self.atoms_at(place..place.saturating_add(1)).next();
        let left = |Bond { atoms: [first, second], kind }| Some(Bond { atoms: [atom(first)?, atom(second)?], kind });
        bonds.into_iter().filter_map(left).try_collect_vec()
    }

    /// Only some of the atoms of a structure that has all of its file's. There must be at least one.
    pub fn subset(mut self, atoms: &AtomSet) -> Result<Self, Stopped> {
        let kept = atoms.iter().map(|atom| atom as u32).try_collect_vec()?;
        let residues = rows_left(&self.residues.starts, &kept)?;
        let chains = rows_left(&self.chains.starts, &kept)?;
        self.positions = gather(&self.positions, &kept)?.into();
        self.elements = gather(&self.elements, &kept)?;
        self.names = self.names.gather(&kept)?;
        self.altlocs = gather(&self.altlocs, &kept)?;
        self.hetero = gather(&self.hetero, &kept)?;
        self.types = gather(&self.types, &kept)?;
        self.radii = gather(&self.radii, &kept)?;
        for column in &mut self.columns {
            column.values = column.values.gather(&kept)?;
        }
        self.secondary = gather(&self.secondary, &residues.rows)?;
        let left = |&row: &u32| residues.rows.partition_point(|&kept| kept < row) as u32;
        self.helix_starts = self.helix_starts.iter().map(left).collect();
        self.residues = Residues {
            starts: residues.starts.into(),
            names: self.residues.names.gather(&residues.rows)?,
            numbers: gather(&self.residues.numbers, &residues.rows)?.into(),
            insertions: gather(&self.residues.insertions, &residues.rows)?,
        };
        self.chains = Chains {
            starts: chains.starts,
            names: self.chains.names.gather(&chains.rows)?,
            segments: self.chains.segments.gather(&chains.rows)?,
            entities: self.chains.entities,
        };
        self.places = kept;

        let chunk = |chunk: &MmpChunk| MmpChunk { atoms: self.atoms_at(chunk.atoms.clone()), ..chunk.clone() };
        let part = |part: &AssemblyPart| {
            let runs = part.atoms.iter().map(|run| self.atoms_at(run.clone())).filter(|run| !run.is_empty());
            AssemblyPart { atoms: runs.collect(), operators: part.operators.clone() }
        };
        let assembly =
            |whole: &Assembly| Assembly { id: whole.id.clone(), parts: whole.parts.iter().map(part).collect() };
        Ok(Self {
            chunks: self.chunks.iter().map(chunk).filter(|chunk| !chunk.atoms.is_empty()).collect(),
            assemblies: self.assemblies.iter().map(assembly).collect(),
            bonds: self.bonds_left(self.bonds.iter().copied())?.into(),
            ..self
        })
    }
}

/// The residues or chains that have any of some atoms.
struct RowsLeft {
    rows: Vec<u32>,
    /// The first of those atoms in each, counted among them.
    starts: Vec<u32>,
}

fn rows_left(starts: &[u32], kept: &[u32]) -> Result<RowsLeft, Stopped> {
    let mut left = RowsLeft { rows: Vec::new(), starts: Vec::new() };
    let mut next_start = starts.first().copied().unwrap_or(u32::MAX);
    for (&place, atom) in kept.iter().zip(0..) {
        if place >= next_start {
            let row = starts.partition_point(|&start| start <= place) - 1;
            next_start = starts.get(row + 1).copied().unwrap_or(u32::MAX);
            left.rows.try_push(row as u32)?;
            left.starts.try_push(atom)?;
        }
    }
    Ok(left)
}

/// Some rows of a column, or none if the file lacks it.
fn gather<T: Copy>(column: &[T], rows: &[u32]) -> Result<Vec<T>, Stopped> {
    rows.iter().filter_map(|&row| column.get(row as usize).copied()).try_collect_vec()
}

impl Labels {
    /// Some rows, and only the names that those have.
    fn gather(&self, rows: &[u32]) -> Result<Self, Stopped> {
        let mut gathered = Self::default();
        let mut present = rows.iter().map(|&row| row as usize).filter(|&row| row < self.len());
        present.try_for_each(|row| gathered.push(self.get(row).as_bytes()))?;
        Ok(gathered)
    }
}

impl Values {
    /// Some rows.
    pub(crate) fn gather(&self, rows: &[u32]) -> Result<Self, Stopped> {
        Ok(match self {
            Values::Real(values) => Values::Real(gather(values, rows)?.into()),
            Values::Integer(values) => Values::Integer(gather(values, rows)?.into()),
            Values::Text(labels) => Values::Text(labels.gather(rows)?),
        })
    }
}
