//! Chains for a file that names none, from its bonds.

use std::collections::HashSet;
use std::ops::Range;

use super::polymers::{AtomFinder, Monomer, missing_between, monomers};
use crate::analysis::periodic::metric::Metric;
use crate::analysis::{ResidueClass, fragments, residue_classes};
use crate::model::{Chains, Element, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The names of the first chains. Later ones have a number after the letter.
const LETTERS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/// More chains than this get no names, which every frame would have to copy.
const MAX_CHAINS: usize = 10_000;
/// Where residues have no names, a molecule with fewer particles other than hydrogen is no chain.
const MIN_PARTICLES: u32 = 10;
/// `pdb2gmx` puts this and the author's letter at the end of a molecule's name.
const LETTER_PREFIX: &str = "_chain_";

/// Atoms that follow one another in a chain.
struct ChainRun {
    atoms: Range<u32>,
    /// Chains are numbered from 0 in the order of their first atoms.
    chain: usize,
}

/// Gives each polymer a chain name, unless the structure has such names, or segments that tell its polymers apart.
pub fn name_chains(structure: &mut Structure) -> Result<(), Stopped> {
    let has_any = |names: &[String]| names.iter().any(|name| !name.is_empty());
    if has_any(structure.chains.names.table()) || structure.lacks_positions && !structure.bonds_complete {
        return Ok(());
    }
    let runs =
        if has_any(structure.residues.names.table()) { polymers(structure)? } else { long_molecules(structure)? };
    // The segment in which each chain starts.
    let mut segments = Vec::new();
    for run in &runs {
        if run.chain == segments.len() {
            segments.try_push(structure.chain_names(run.atoms.start)[1])?;
        }
    }
    if segments.is_empty() || segments.len() > MAX_CHAINS {
        return Ok(());
    }
    let are_distinct = |names: &[&str]| names.iter().collect::<HashSet<_>>().len() == names.len();
    let letters: Option<Vec<_>> = segments.iter().map(|name| Some(name.rsplit_once(LETTER_PREFIX)?.1)).collect();
    let names: Vec<String> = match letters.filter(|letters| are_distinct(letters)) {
        Some(letters) => letters.into_iter().map(String::from).collect(),
        None if are_distinct(&segments) => return Ok(()),
        None => (0..segments.len()).map(name_of).collect(),
    };
    structure.chains = named(structure, &runs, &names)?;
    Ok(())
}

fn name_of(chain: usize) -> String {
    let letter = char::from(LETTERS[chain % LETTERS.len()]);
    match chain / LETTERS.len() {
        0 => letter.into(),
        round => format!("{letter}{}", round + 1),
    }
}

/// The structure's segments, cut where a run starts or ends.
fn named(structure: &Structure, runs: &[ChainRun], names: &[String]) -> Result<Chains, Stopped> {
    let ends = runs.iter().flat_map(|run| [run.atoms.start, run.atoms.end]);
    let mut starts = ends.chain([0]).chain(structure.chains.starts.iter().copied()).try_collect_vec()?;
    starts.retain(|&start| (start as usize) < structure.len());
    starts.sort_unstable();
    starts.dedup();
    let mut chains = Chains::default();
    for &start in &starts {
        let run = runs.get(runs.partition_point(|run| run.atoms.end <= start)).filter(|run| run.atoms.start <= start);
        chains.names.push(run.map_or("", |run| &names[run.chain]).as_bytes())?;
        chains.segments.push(structure.chain_names(start)[1].as_bytes())?;
    }
    Ok(Chains { starts, ..chains })
}

/// Proteins and nucleic acids.
fn polymers(structure: &Structure) -> Result<Vec<ChainRun>, Stopped> {
    let classes = residue_classes(structure);
    let is_polymer = |residue: usize| classes.get(residue).is_some_and(|class| ResidueClass::POLYMERS.contains(class));
    if !(0..classes.len()).any(is_polymer) {
        return Ok(Vec::new());
    }
    let mut residues = if structure.bonds_complete {
        by_stated_bonds(structure, is_polymer)?
    } else {
        by_links(structure, is_polymer)?
    };
    residues.retain(|residues| residues.len() > 1);
    let run = |(chain, residues): (usize, &Range<usize>)| ChainRun {
        atoms: structure.residue_atoms(residues.start).start..structure.residue_atoms(residues.end - 1).end,
        chain,
    };
    residues.iter().enumerate().map(run).try_collect_vec()
}

/// The runs of residues that are each bonded to the one before, and that begin with a polymer's.
fn by_stated_bonds(structure: &Structure, is_polymer: impl Fn(usize) -> bool) -> Result<Vec<Range<usize>>, Stopped> {
    let follows = |residue: usize| {
        let before = structure.residue_atoms(residue - 1);
        let own = structure.residue_atoms(residue);
        let later = &structure.bonds[structure.bonds.partition_point(|bond| bond.atoms[0] < before.start)..];
        later.iter().take_while(|bond| bond.atoms[0] < before.end).any(|bond| own.contains(&bond.atoms[1]))
    };
    let mut runs: Vec<Range<usize>> = Vec::new();
    for residue in 0..structure.residue_count() {
        match runs.last_mut() {
            Some(run) if run.end == residue && follows(residue) => run.end += 1,
            _ if is_polymer(residue) => runs.try_push(residue..residue + 1)?,
            _ => {}
        }
    }
    Ok(runs)
}

/// The same by the distances along the backbone. A chain goes on over a gap of missing residues, and takes in its caps.
fn by_links(structure: &Structure, is_polymer: impl Fn(usize) -> bool) -> Result<Vec<Range<usize>>, Stopped> {
    let metric = Metric::of(structure);
    let monomers = monomers(structure)?;
    let is_cap = |residue: usize, is_leading: bool| {
        is_polymer(residue)
            && monomers.binary_search_by_key(&residue, |monomer| monomer.residue as usize).is_err()
            && (structure.residues.names.get(residue) == "ACE") == is_leading
    };
    let end_oxygen = AtomFinder::new(structure, ["OXT OT2 OC2"]);
    let is_gap = |before: &Monomer, after: &Monomer| {
        missing_between(&metric, before, after) > 0 && end_oxygen.find(before.residue) == [None]
    };
    let chains = monomers.chunk_by(|before, after| after.follows || is_gap(before, after));
    let runs = chains.map(|chain| {
        let start = chain[0].residue as usize;
        let end = chain[chain.len() - 1].residue as usize + 1;
        start - usize::from(start > 0 && is_cap(start - 1, true))..end + usize::from(is_cap(end, false))
    });
    runs.try_collect_vec()
}

/// Those of a simulation that has numeric types and stated bonds.
fn long_molecules(structure: &Structure) -> Result<Vec<ChainRun>, Stopped> {
    let mut runs = Vec::new();
    if structure.bonds.is_empty() || structure.types.is_empty() {
        return Ok(runs);
    }
    let fragments = fragments(structure, &structure.bonds)?;
    let mut sizes = memory::zeroed::<u32>(fragments.iter().max().map_or(0, |&last| last as usize + 1))?;
    for (&fragment, &element) in fragments.iter().zip(&structure.elements) {
        sizes[fragment as usize] += u32::from(element != Element::H);
    }
    let chains = (0..).zip(sizes).filter(|&(_, size)| size >= MIN_PARTICLES).map(|(fragment, _)| fragment);
    let chains: Vec<u32> = chains.try_collect_vec()?;
    if chains.len() > MAX_CHAINS {
        return Ok(runs);
    }
    let mut start = 0;
    for run in fragments.chunk_by(u32::eq) {
        let atoms = start..start + run.len() as u32;
        start = atoms.end;
        if let Ok(chain) = chains.binary_search(&run[0]) {
            runs.try_push(ChainRun { atoms, chain })?;
        }
    }
    Ok(runs)
}
