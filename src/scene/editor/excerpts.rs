//! The atoms and residues of a selection, as they are handed to other programs.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, UVec3};

use super::{Editor, no_atoms};
use crate::analysis::{ResidueClass, residue_classes};
use crate::formats::PlacedFile;
use crate::model::{AssemblyPart, AtomSet, Cell, cell_of_copy};
use crate::progress::memory::TryGrow;
use crate::scene::query::{Bonds, FileFrame};
use crate::scene::{Error, ListedResidue, one_letter_code};

impl Editor<'_> {
    /// The atoms of a selection as they are placed: in the copy that it names, or in all that are shown.
    pub fn placed_files(&self, typed: &str) -> Result<Vec<PlacedFile>, Error> {
        let selection = self.resolve_some(typed)?;
        let mut files = Vec::new();
        for (id, atoms) in self.evaluator().select(&selection)?.iter() {
            let file = &self.document.files[self.document.file_index(id).ok_or_else(|| no_atoms(typed))?];
            let frame = self.evaluator().file(file)?;
            let mut parts = atoms.cut(&frame.parts(self.context)?);
            if let Some(copy) = selection.copy {
                let shift = cell_of_copy(copy).zip(frame.structure(self.context)?.cell);
                parts = one_copy(&parts, if shift.is_some() { 0 } else { copy }, atoms.universe());
                if let Some((cells, cell)) = shift {
                    parts.iter_mut().for_each(|part| part.operators[0] *= cell.translation(cells));
                }
            }
            parts.retain(|part| !part.atoms.is_empty());
            if !parts.is_empty() {
                let source = self.evaluator().source(file)?;
                let data_items = source.map(|source| source.data_items(frame.frame(), self.context.progress));
                files.push(PlacedFile {
                    name: file.name.clone(),
                    structure: frame.structure(self.context)?,
                    bonds: self.context.get(&Bonds::of(frame.typed()))?,
                    cell: self.cell_around(frame, &parts)?,
                    data_items: data_items.transpose()?.unwrap_or_default(),
                    parts,
                });
            }
        }
        if files.is_empty() {
            Err(format!("{typed:.80} has no atoms in the copies that are shown").into())
        } else {
            Ok(files)
        }
    }

    /// A periodic box goes with its atoms and grows with their copies. A crystal's cell holds only for atoms as written.
    fn cell_around(&self, frame: FileFrame, parts: &[AssemblyPart]) -> Result<Option<Cell>, Error> {
        let Some(cell) = frame.placed.cell(self.context)? else { return Ok(None) };
        if !cell.periodic.any() {
            return Ok(parts.iter().all(|part| part.operators == [DAffine3::IDENTITY]).then_some(cell));
        }
        let has_copies = parts.iter().any(|part| part.operators.len() > 1);
        let cells = if has_copies { UVec3::from(frame.replicate) } else { UVec3::ONE };
        let vectors = cell.vectors * DMat3::from_diagonal(cells.as_dvec3());
        Ok(frame.assembly.is_none().then_some(Cell { vectors, ..cell }))
    }

    /// The residues that have atoms in a selection, in the order of their files.
    pub fn residues(&self, typed: &str) -> Result<Vec<ListedResidue>, Error> {
        let mut listed = Vec::new();
        for (id, atoms) in self.evaluator().select(&self.resolve_some(typed)?)?.iter() {
            let file = &self.document.files[self.document.file_index(id).ok_or_else(|| no_atoms(typed))?];
            let structure = self.evaluator().structure(file)?;
            for (residue, class) in residue_classes(&structure).iter().enumerate() {
                let own = structure.residue_atoms(residue);
                if !atoms.meets(own.clone()) {
                    continue;
                }
                let [chain, segment] = structure.chain_names(own.start);
                let name = structure.residues.names.get(residue);
                let is_polymer = ResidueClass::POLYMERS.contains(class);
                listed.try_push(ListedResidue {
                    file: file.name.clone(),
                    chain: if chain.is_empty() { segment } else { chain }.into(),
                    entity: if is_polymer { structure.chains.entity(chain) } else { "" }.into(),
                    name: name.into(),
                    code: one_letter_code(name).filter(|_| is_polymer),
                    number: structure.residues.numbers[residue],
                    insertion: Some(structure.residues.insertions[residue].into()).filter(char::is_ascii_graphic),
                    atoms: own.filter(|&atom| atoms.contains(atom as usize)).count(),
                })?;
            }
        }
        if listed.is_empty() { Err(format!("the atoms of {typed:.80} are in no residues").into()) } else { Ok(listed) }
    }
}

/// Each atom of some parts with the one operator that makes its copy of a number.
fn one_copy(parts: &[AssemblyPart], copy: usize, universe: usize) -> Vec<AssemblyPart> {
    // Atoms by the number of their copies in the parts so far.
    let mut by_count = BTreeMap::from([(0, AtomSet::all(universe))]);
    let mut found = Vec::new();
    for part in parts {
        let own = AtomSet::from_runs(universe, part.atoms.iter().cloned());
        for (before, atoms) in std::mem::take(&mut by_count) {
            let mut keep = |count: usize, atoms: AtomSet| {
                if !atoms.is_empty() {
                    let known = by_count.remove(&count).unwrap_or_default();
                    by_count.insert(count, atoms | &known);
                }
            };
            let within = atoms.clone() & &own;
            keep(before, atoms - &own);
            match part.operators.get(copy - before) {
                Some(&operator) => {
                    found.push(AssemblyPart { atoms: within.runs().collect(), operators: vec![operator] })
                }
                None => keep(before + part.operators.len(), within),
            }
        }
    }
    found
}
