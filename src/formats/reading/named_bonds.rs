//! Atoms that a PDB or mmCIF file refers to by name: the ends of links, and the chains of assemblies.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DAffine3, DMat4, DVec4};

use super::{Location, ReadError, Result};
use crate::model::{Bond, BondKind, Labels, Structure};
use crate::progress::memory::{self, Buckets, TryCollect, TryGrow};

/// The most runs of chains that all assemblies may list together.
const MAX_RUNS: usize = 1 << 24;

/// An atom by its chain, residue and name. Without an altloc it means all locations.
#[derive(Clone)]
pub struct AtomAddress {
    pub chain: String,
    pub number: i32,
    pub insertion: u8,
    pub name: String,
    pub altloc: u8,
}

impl AtomAddress {
    /// `chain` is the code of its chain's name.
    pub(super) fn residue_key(&self, chain: u32) -> ResidueKey {
        ResidueKey { chain, number: self.number, insertion: self.insertion }
    }
}

/// What tells a residue from the others of a structure.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ResidueKey {
    /// The code of its chain's name.
    pub chain: u32,
    pub number: i32,
    pub insertion: u8,
}

/// A stated bond between residues.
#[derive(Clone)]
pub struct NamedBond {
    pub ends: [AtomAddress; 2],
    pub kind: BondKind,
}

/// The bonds of those links whose atoms are there.
pub fn resolve_named_bonds(structure: &Structure, links: &[NamedBond]) -> Result<Vec<Bond>> {
    let residue_key = |end: &AtomAddress| Some(end.residue_key(structure.chains.names.code(&end.chain)?));
    let mut residues: Vec<_> = links.iter().flat_map(|link| &link.ends).filter_map(residue_key).try_collect_vec()?;
    residues.sort_unstable();

    let mut atoms: HashMap<_, Vec<u32>> = HashMap::new();
    let mut chain = 0;
    for (residue, start) in structure.residues.starts.iter().enumerate().take_while(|_| !links.is_empty()) {
        chain += usize::from(structure.chains.starts.get(chain + 1) == Some(start));
        let number = structure.residues.numbers[residue];
        let insertion = structure.residues.insertions[residue];
        let key = ResidueKey { chain: structure.chains.names.codes()[chain], number, insertion };
        if residues.binary_search(&key).is_ok() {
            for atom in structure.residue_atoms(residue) {
                memory::make_room_in_map(&mut atoms, 1)?;
                atoms.entry((key, structure.names.codes()[atom as usize])).or_default().try_push(atom)?;
            }
        }
    }

    let locations = |end: &AtomAddress| -> Vec<u32> {
        let found = residue_key(end).zip(structure.names.code(&end.name)).and_then(|key| atoms.get(&key));
        let found = found.filter(|found| structure.are_locations(found.iter().copied()));
        let wanted = |&atom: &u32| end.altloc == 0 || [0, end.altloc].contains(&structure.altloc(atom as usize));
        found.into_iter().flatten().copied().filter(wanted).collect()
    };
    let mut bonds = Vec::new();
    for link in links {
        let [from, to] = link.ends.each_ref().map(locations);
        let pairs = from.iter().flat_map(|&a| to.iter().map(move |&b| (a, b)));
        bonds.try_extend(
            pairs.filter(|&(a, b)| structure.coexist(a, b)).map(|(a, b)| structure.bond(a, b, link.kind)),
        )?;
    }
    Ok(bonds)
}

/// The runs of atoms that have each chain name, or each segment name.
pub struct ChainLookup<'a> {
    labels: &'a Labels,
    structure: &'a Structure,
    /// The rows of the chains, by the code of their name.
    rows: Buckets<u32>,
    /// How many runs have been looked up.
    used: usize,
}

impl<'a> ChainLookup<'a> {
    pub fn new(structure: &'a Structure, labels: &'a Labels) -> Result<Self> {
        let rows = labels.codes().iter().enumerate().map(|(row, &code)| (code as usize, row as u32));
        Ok(Self { labels, structure, rows: Buckets::sort(labels.table().len(), rows)?, used: 0 })
    }

    /// The sorted, disjoint runs of atoms of a list of names between commas.
    pub fn atoms(&mut self, list: &str) -> Result<Vec<Range<u32>>> {
        // The PDB format calls the chain without a name NULL.
        let names =
            list.split([',', ' ']).filter(|name| !name.is_empty()).map(|name| if name == "NULL" { "" } else { name });
        let mut codes: Vec<u32> = names.filter_map(|name| self.labels.code(name)).collect();
        codes.sort_unstable();
        codes.dedup();
        let mut runs: Vec<Range<u32>> = codes
            .iter()
            .flat_map(|&code| self.rows.get(code as usize))
            .map(|&row| self.structure.chain_atoms(row as usize))
            .try_collect_vec()?;
        self.used += runs.len();
        if self.used > MAX_RUNS {
            return Err(
                ReadError::new(format_args!("the assemblies list more than {MAX_RUNS} chains")).at(Location::File)
            );
        }
        runs.sort_unstable_by_key(|run| run.start);
        runs.dedup_by(|next, run| (run.end == next.start).then(|| run.end = next.end).is_some());
        Ok(runs)
    }
}

/// An operator from the rows of its matrix, each with its shift last.
pub fn operator_of_rows([x, y, z]: [DVec4; 3]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols(x, y, z, DVec4::W).transpose())
}
