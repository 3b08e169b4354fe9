//! Helices and strands: as the file states them, else from hydrogen bonds, else from the alpha-carbon trace.

mod dssp;
mod trace;

use super::polymers::{Monomer, monomers};
use crate::model::{Secondary, Structure};

/// What each residue is part of. It is computed only if the file states no helix or strand.
pub fn secondary_structure(structure: &Structure) -> Vec<Secondary> {
    let monomers = monomers(structure);
    let mut kinds = vec![Secondary::Loop; structure.residue_count()];
    for (monomer, kind) in monomers.iter().zip(secondary_of(structure, &monomers)) {
        kinds[monomer.residue as usize] = kind;
    }
    kinds
}

/// What each monomer is part of.
pub(crate) fn secondary_of(structure: &Structure, monomers: &[Monomer]) -> Vec<Secondary> {
    if !structure.secondary.is_empty() || structure.lacks_positions {
        let stated =
            |monomer: &Monomer| structure.secondary.get(monomer.residue as usize).filter(|_| !monomer.is_nucleotide);
        return monomers.iter().map(|monomer| stated(monomer).copied().unwrap_or_default()).collect();
    }
    let mut kinds = dssp::assign(structure, monomers);
    trace::assign(structure, monomers, &mut kinds);
    kinds
}

/// Whether the monomers from `first` to `last` are all there, in one chain.
fn is_unbroken(monomers: &[Monomer], first: usize, last: usize) -> bool {
    monomers.get(first..=last).is_some_and(|run| run.iter().skip(1).all(|monomer| monomer.follows))
}
