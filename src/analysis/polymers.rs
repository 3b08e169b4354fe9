//! The residues of proteins and nucleic acids, told by the names of their atoms, and where their chains break.

use rayon::prelude::*;

use super::{ResidueClass, residue_classes};
use crate::model::Structure;
use crate::progress::Stopped;
use crate::progress::memory::ParTryCollect;

/// No atom that is looked up lies farther from its residue's trace atom, unless a periodic box has split the residue.
const MAX_RESIDUE_REACH: f32 = 9.0;
/// The same for the atoms of a peptide.
const MAX_PEPTIDE_REACH: f32 = 3.5;
/// The longest bond between residues, as in DSSP.
const MAX_LINK: f32 = 2.5;
/// The longest step between the trace atoms of neighbours. One that skips a residue is longer.
const MAX_PEPTIDE_STEP: f32 = 4.8;
const MAX_NUCLEOTIDE_STEP: f32 = 8.2;
/// Fewer residues are not worth sharing between cores.
const MIN_TASK: usize = 1024;

/// Finds `N` atoms in any residue, each by any of its spellings.
pub(crate) struct AtomFinder<'a, const N: usize> {
    structure: &'a Structure,
    /// Which atom each name stands for.
    roles: Vec<Option<u8>>,
}

impl<'a, const N: usize> AtomFinder<'a, N> {
    /// The spellings of each atom are separated by blanks.
    pub fn new(structure: &'a Structure, spellings: [&str; N]) -> Self {
        let mut roles = vec![None; structure.names.table().len()];
        for (role, spellings) in (0..).zip(spellings) {
            let codes = spellings.split(' ').filter_map(|name| structure.names.code(name));
            codes.for_each(|code| roles[code as usize] = Some(role));
        }
        Self { structure, roles }
    }

    /// The first location of each atom.
    pub fn find(&self, residue: u32) -> [Option<u32>; N] {
        let mut found = [None; N];
        for atom in self.structure.residue_atoms(residue as usize) {
            if let Some(role) =
                self.structure.names.codes().get(atom as usize).and_then(|&code| self.roles[code as usize])
            {
                found[role as usize].get_or_insert(atom);
            }
        }
        found
    }

    /// Those of a monomer that lie beside it.
    pub fn find_whole(&self, monomer: &Monomer) -> [Option<u32>; N] {
        let is_near = |&atom: &u32| distance(self.structure, atom, monomer.trace) < MAX_RESIDUE_REACH;
        self.find(monomer.residue).map(|atom| atom.filter(is_near))
    }
}

/// An amino acid or a nucleotide.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Monomer {
    pub residue: u32,
    /// The atom that stands for it: CA, or C4′, or else P or a backbone bead.
    pub trace: u32,
    pub is_nucleotide: bool,
    /// The atom that is bonded to the monomer before: N or P.
    pub head: Option<u32>,
    /// The atom that is bonded to the monomer after: C or O3′.
    pub tail: Option<u32>,
    /// The carbonyl oxygen.
    pub oxygen: Option<u32>,
    /// Whether it is bonded to the monomer before.
    pub follows: bool,
}

/// The monomers of a structure, in order.
pub(crate) fn monomers(structure: &Structure) -> Result<Vec<Monomer>, Stopped> {
    let finder = AtomFinder::new(structure, ["CA BB", "N", "C", "O OT1 OC1 O1", "C4' C4* BB2", "P BB1", "O3' O3*"]);
    let classes = residue_classes(structure).into_par_iter().enumerate().with_min_len(MIN_TASK);
    let mut monomers: Vec<Monomer> =
        classes.filter_map(|(residue, class)| monomer(&finder, residue as u32, class)).try_collect_vec()?;
    // Alternate locations may be residues of different kinds under one number.
    let number = |monomer: &Monomer| {
        let residue = monomer.residue as usize;
        (structure.residues.numbers[residue], structure.residues.insertions[residue])
    };
    monomers.dedup_by(|next, first| number(next) == number(first) && !structure.coexist(next.trace, first.trace));
    for index in 1..monomers.len() {
        monomers[index].follows = are_bonded(structure, &monomers[index - 1], &monomers[index]);
    }
    Ok(monomers)
}

/// The unbroken runs of monomers.
pub(crate) fn chains(monomers: &[Monomer]) -> impl Iterator<Item = &[Monomer]> {
    monomers.chunk_by(|_, next| next.follows)
}

fn monomer(finder: &AtomFinder<7>, residue: u32, class: ResidueClass) -> Option<Monomer> {
    let is_nucleotide = class == ResidueClass::Nucleic;
    let atoms = (is_nucleotide || class == ResidueClass::Protein).then(|| finder.find(residue))?;
    let [alpha, nitrogen, carbon, oxygen, sugar, phosphorus, ester] = atoms;
    let trace = if is_nucleotide { sugar.or(phosphorus) } else { alpha }?;
    let is_near = |&atom: &u32| distance(finder.structure, atom, trace) < MAX_PEPTIDE_REACH;
    let peptide = [nitrogen, carbon, oxygen].map(|atom| atom.filter(is_near));
    let [head, tail, oxygen] = if is_nucleotide { [phosphorus, ester, None] } else { peptide };
    Some(Monomer { residue, trace, is_nucleotide, head, tail, oxygen, follows: false })
}

fn are_bonded(structure: &Structure, before: &Monomer, after: &Monomer) -> bool {
    let chain = |monomer: &Monomer| {
        let row = structure.chains.starts.partition_point(|&start| start <= monomer.trace);
        structure.chains.names.get(row.wrapping_sub(1))
    };
    let step = if after.is_nucleotide { MAX_NUCLEOTIDE_STEP } else { MAX_PEPTIDE_STEP };
    let numbers = [before, after].map(|monomer| structure.residues.numbers[monomer.residue as usize]);
    before.is_nucleotide == after.is_nucleotide
        && distance(structure, before.trace, after.trace) < step
        && match before.tail.zip(after.head) {
            Some((tail, head)) if distance(structure, tail, head) < MAX_LINK => true,
            // A predicted or coarse model may have a stretched bond, but then its numbers run on.
            Some(_) => numbers[0].checked_add(1) == Some(numbers[1]) && chain(before) == chain(after),
            // The first nucleotide of a chain has no P.
            None => chain(before) == chain(after) && !(after.is_nucleotide && after.head.is_none()),
        }
}

fn distance(structure: &Structure, a: u32, b: u32) -> f32 {
    structure.positions[a as usize].distance(structure.positions[b as usize])
}
