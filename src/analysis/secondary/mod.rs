//! Helices and strands: as the file states them, else from hydrogen bonds, else from the alpha-carbon trace.

mod dssp;
mod trace;
mod whole;

use self::whole::WholeChains;
use super::residues::polymers::{Metric, Monomer, monomers};
use crate::model::{Secondary, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect};

/// What each residue is part of. It is computed only if the file states no helix or strand.
pub fn secondary_structure(structure: &Structure) -> Result<Vec<Secondary>, Stopped> {
    let monomers = monomers(structure)?;
    by_residue(structure, &monomers, secondary_of(structure, &monomers)?)
}

/// The same, but where the file states the helices and strands, turns and bridges are computed among its loops.
pub fn secondary_structure_with_turns(structure: &Structure) -> Result<Vec<Secondary>, Stopped> {
    let monomers = monomers(structure)?;
    let mut kinds = secondary_of(structure, &monomers)?;
    if !structure.secondary.is_empty() && !structure.lacks_positions {
        for (kind, computed) in kinds.iter_mut().zip(computed(structure, &monomers)?) {
            if *kind == Secondary::Loop && computed.three_state() == Secondary::Loop {
                *kind = computed;
            }
        }
    }
    by_residue(structure, &monomers, kinds)
}

/// What each monomer is part of.
pub(crate) fn secondary_of(structure: &Structure, monomers: &[Monomer]) -> Result<Vec<Secondary>, Stopped> {
    if !structure.secondary.is_empty() || structure.lacks_positions {
        let stated =
            |monomer: &Monomer| structure.secondary.get(monomer.residue as usize).filter(|_| !monomer.is_nucleotide);
        return monomers.iter().map(|monomer| stated(monomer).copied().unwrap_or_default()).try_collect_vec();
    }
    computed(structure, monomers)
}

fn computed(structure: &Structure, monomers: &[Monomer]) -> Result<Vec<Secondary>, Stopped> {
    let metric = Metric::of(structure);
    let chains = WholeChains::new(&metric, monomers)?;
    let mut kinds = dssp::assign(&chains)?;
    trace::assign(&chains, &mut kinds)?;
    Ok(kinds)
}

fn by_residue(structure: &Structure, monomers: &[Monomer], kinds: Vec<Secondary>) -> Result<Vec<Secondary>, Stopped> {
    let mut of_residues = memory::filled(Secondary::Loop, structure.residue_count())?;
    for (monomer, kind) in monomers.iter().zip(kinds) {
        of_residues[monomer.residue as usize] = kind;
    }
    Ok(of_residues)
}

/// Whether the monomers from `first` to `last` are all there, in one chain.
fn is_unbroken(monomers: &[Monomer], first: usize, last: usize) -> bool {
    monomers.get(first..=last).is_some_and(|run| run.iter().skip(1).all(|monomer| monomer.follows))
}
