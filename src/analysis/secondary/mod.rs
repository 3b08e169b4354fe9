//! Helices and strands: as the file states them, else from hydrogen bonds, else from the alpha-carbon trace.

mod dssp;
mod trace;

use super::polymers::{Monomer, monomers};
use crate::model::{Secondary, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect};

/// What each residue is part of. It is computed only if the file states no helix or strand.
pub fn secondary_structure(structure: &Structure) -> Result<Vec<Secondary>, Stopped> {
    let monomers = monomers(structure)?;
    let mut kinds = memory::filled(Secondary::Loop, structure.residue_count())?;
    for (monomer, kind) in monomers.iter().zip(secondary_of(structure, &monomers)?) {
        kinds[monomer.residue as usize] = kind;
    }
    Ok(kinds)
}

/// What each monomer is part of.
pub(crate) fn secondary_of(structure: &Structure, monomers: &[Monomer]) -> Result<Vec<Secondary>, Stopped> {
    if !structure.secondary.is_empty() || structure.lacks_positions {
        let stated =
            |monomer: &Monomer| structure.secondary.get(monomer.residue as usize).filter(|_| !monomer.is_nucleotide);
        return monomers.iter().map(|monomer| stated(monomer).copied().unwrap_or_default()).try_collect_vec();
    }
    let mut kinds = dssp::assign(structure, monomers)?;
    trace::assign(structure, monomers, &mut kinds)?;
    Ok(kinds)
}

/// Whether the monomers from `first` to `last` are all there, in one chain.
fn is_unbroken(monomers: &[Monomer], first: usize, last: usize) -> bool {
    monomers.get(first..=last).is_some_and(|run| run.iter().skip(1).all(|monomer| monomer.follows))
}
