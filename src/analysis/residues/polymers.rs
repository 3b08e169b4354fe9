//! The residues of proteins and nucleic acids, told by the names of their atoms, and where their chains break.

use std::ops::Range;

use rayon::prelude::*;

use super::classes::{ChainLinks, chromophore_links};
pub(crate) use crate::analysis::periodic::metric::Metric;
use crate::analysis::{ResidueClass, residue_classes};
use crate::model::{Element, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{ParTryCollect, TryGrow};

/// No atom that is looked up lies farther from its residue's trace atom, unless a periodic box has split the residue.
const MAX_RESIDUE_REACH: f32 = 9.0;
/// The longest bond between residues, as in DSSP.
const MAX_LINK: f32 = 2.5;
/// The longest step between the trace atoms of neighbours. One that skips a residue is longer.
const MAX_PEPTIDE_STEP: f32 = 4.8;
const MAX_NUCLEOTIDE_STEP: f32 = 8.2;
/// The ends of a shorter chain are not joined into a ring.
const MIN_RING: usize = 3;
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
        let position = |atom: u32| self.structure.positions[atom as usize];
        let is_near = |&atom: &u32| position(atom).distance(position(monomer.trace)) < MAX_RESIDUE_REACH;
        self.find(monomer.residue).map(|atom| atom.filter(is_near))
    }
}

/// An amino acid or a nucleotide.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Monomer {
    pub residue: u32,
    /// The atom that stands for it: CA, or C4′, or else P, a backbone bead or the middle of a chromophore.
    pub trace: u32,
    pub is_nucleotide: bool,
    /// The atom that is bonded to the monomer before: N or P.
    pub head: Option<u32>,
    /// The atom that is bonded to the monomer after: C or O3′.
    pub tail: Option<u32>,
    /// The carbonyl oxygen.
    pub oxygen: Option<u32>,
    /// Whether it is bonded to the monomer before, or to an image of that.
    pub follows: bool,
}

/// The monomers of a structure, in order.
pub(crate) fn monomers(structure: &Structure) -> Result<Vec<Monomer>, Stopped> {
    let names = ["CA BB", "N", "C", "O OT1 OC1 O1", "C4' C4* BB2", "P BB1", "O3' O3*", "C3' C3* C1' C1*"];
    let finder = AtomFinder::new(structure, names);
    let metric = Metric::of(structure);
    let classes = residue_classes(structure).into_par_iter().enumerate().with_min_len(MIN_TASK);
    let mut monomers: Vec<Monomer> =
        classes.filter_map(|(residue, class)| monomer(&finder, &metric, residue as u32, class)).try_collect_vec()?;
    // Alternate locations may be residues of different kinds under one number.
    let number = |monomer: &Monomer| {
        let residue = monomer.residue as usize;
        (structure.residues.numbers[residue], structure.residues.insertions[residue])
    };
    monomers.dedup_by(|next, first| number(next) == number(first) && !structure.coexist(next.trace, first.trace));
    for index in 1..monomers.len() {
        monomers[index].follows = are_bonded(&metric, &monomers[index - 1], &monomers[index]);
    }
    Ok(monomers)
}

/// The unbroken runs of monomers.
pub(crate) fn chains(monomers: &[Monomer]) -> impl Iterator<Item = &[Monomer]> {
    monomers.chunk_by(|_, next| next.follows)
}

/// How many residues are missing between two monomers that are next to each other in a file: as many as their numbers
/// skip, if they are of one chain, are not bonded, and lie near enough for so many to join them.
pub(crate) fn missing_between(metric: &Metric, before: &Monomer, after: &Monomer) -> u32 {
    let structure = metric.structure;
    let number = |monomer: &Monomer| structure.residues.numbers[monomer.residue as usize];
    let steps = number(after).saturating_sub(number(before));
    let max_step = if after.is_nucleotide { MAX_NUCLEOTIDE_STEP } else { MAX_PEPTIDE_STEP };
    let is_gap = !after.follows
        && steps > 1
        && before.is_nucleotide == after.is_nucleotide
        && structure.chain_names(before.trace) == structure.chain_names(after.trace)
        && metric.distance(before.trace, after.trace) < steps as f32 * max_step;
    if is_gap { steps as u32 - 1 } else { 0 }
}

/// Whether the last monomer of a chain is bonded to its first, or to an image of that.
pub(crate) fn is_ring(metric: &Metric, chain: &[Monomer]) -> bool {
    chain.len() >= MIN_RING
        && link_length(metric, &chain[chain.len() - 1], &chain[0]).is_some_and(|link| link < MAX_LINK)
}

/// A run of monomers that are bonded where they are shown, so that a line along them crosses no periodic box.
pub(crate) struct Stretch {
    pub monomers: Range<usize>,
    /// In a ring, the monomers whose last is bonded to its first, and those whose first is bonded to its last.
    pub before: Range<usize>,
    pub after: Range<usize>,
}

/// The chains, cut where a periodic box splits them.
pub(crate) fn stretches(metric: &Metric, monomers: &[Monomer]) -> Result<Vec<Stretch>, Stopped> {
    let are_together = |before: &Monomer, after: &Monomer| metric.is_nearest_shown(before.trace, after.trace);
    let mut stretches: Vec<Stretch> = Vec::new();
    let mut start = 0;
    for chain in chains(monomers) {
        let first = stretches.len();
        for run in chain.chunk_by(are_together) {
            stretches.try_push(Stretch { monomers: start..start + run.len(), before: 0..0, after: 0..0 })?;
            start += run.len();
        }
        if is_ring(metric, chain) && are_together(&chain[chain.len() - 1], &chain[0]) {
            let last = stretches.len() - 1;
            stretches[first].before = stretches[last].monomers.clone();
            stretches[last].after = stretches[first].monomers.clone();
        }
    }
    Ok(stretches)
}

fn monomer(finder: &AtomFinder<8>, metric: &Metric, residue: u32, class: ResidueClass) -> Option<Monomer> {
    let atoms = ResidueClass::POLYMERS.contains(&class).then(|| finder.find(residue))?;
    let [alpha, nitrogen, carbon, oxygen, sugar, phosphorus, ester, sugar_bead] = atoms;
    let is_nucleotide = class == ResidueClass::Nucleic;
    let new = |trace, head, tail, oxygen| Monomer { residue, trace, is_nucleotide, head, tail, oxygen, follows: false };
    Some(match class {
        ResidueClass::Nucleic => new(sugar.or(phosphorus).or(sugar_bead)?, phosphorus, ester, None),
        ResidueClass::Chromophore => {
            let ChainLinks { head, tail } = chromophore_links(metric, residue as usize)?;
            let structure = metric.structure;
            let reach = |atom: u32| metric.distance(atom, head).max(metric.distance(atom, tail));
            let carbons = structure
                .residue_atoms(residue as usize)
                .filter(|&atom| structure.elements[atom as usize] == Element::C);
            new(carbons.min_by(|&a, &b| reach(a).total_cmp(&reach(b))).unwrap_or(head), Some(head), Some(tail), None)
        }
        _ => new(alpha?, nitrogen, carbon, oxygen),
    })
}

fn link_length(metric: &Metric, before: &Monomer, after: &Monomer) -> Option<f32> {
    Some(metric.distance(before.tail?, after.head?))
}

fn are_bonded(metric: &Metric, before: &Monomer, after: &Monomer) -> bool {
    let structure = metric.structure;
    let chain = |monomer: &Monomer| {
        let row = structure.chains.starts.partition_point(|&start| start <= monomer.trace);
        structure.chains.names.get(row.wrapping_sub(1))
    };
    let step = metric.distance(before.trace, after.trace);
    let max_step = if after.is_nucleotide { MAX_NUCLEOTIDE_STEP } else { MAX_PEPTIDE_STEP };
    let are_neighbours = || step < max_step && chain(before) == chain(after);
    let numbers = [before, after].map(|monomer| structure.residues.numbers[monomer.residue as usize]);
    // The first nucleotide of a chain has no P, but then no bead of a sugar has.
    let starts_chain = after.is_nucleotide && after.head.is_none() && before.head.or(before.tail).is_some();
    before.is_nucleotide == after.is_nucleotide
        && match link_length(metric, before, after) {
            Some(link) if link < MAX_LINK => step < 2.0 * MAX_RESIDUE_REACH,
            // A predicted or coarse model may have a stretched bond, but then its numbers run on.
            Some(_) => numbers[0].checked_add(1) == Some(numbers[1]) && are_neighbours(),
            None => !starts_chain && are_neighbours(),
        }
}
