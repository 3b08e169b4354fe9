//! The helices and strands that a PDB or mmCIF file states.

use super::named_bonds::ResidueKey;
use super::{AtomAddress, Result};
use crate::model::{Secondary, Structure};
use crate::progress::memory::{self, TryCollect};

/// Where ranges overlap, the first of these kinds holds.
const PRECEDENCE: [Secondary; 4] = [Secondary::Strand, Secondary::Helix, Secondary::HelixPi, Secondary::Helix310];
/// A range applies to at most so many chains that share a name and a numbering.
const MAX_DUPLICATE_CHAINS: usize = 1024;

/// A helix or a strand, from one residue to another.
#[derive(Clone)]
pub struct SecondaryRange {
    pub ends: [AtomAddress; 2],
    pub kind: Secondary,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct KeyedResidue {
    key: ResidueKey,
    residue: usize,
}

/// For each kind of [`PRECEDENCE`], the residue after the longest range that begins at a residue, or 0.
type RangeEnds = [u32; PRECEDENCE.len()];

/// The kind of a helix of one of the PDB's classes. A polyproline helix has none, and is drawn as a loop.
pub fn helix_of_class(class: &[u8]) -> Option<Secondary> {
    match class.trim_ascii() {
        b"3" => Some(Secondary::HelixPi),
        b"5" => Some(Secondary::Helix310),
        b"10" => None,
        _ => Some(Secondary::Helix),
    }
}

/// Gives each residue its kind, unless no range is there. A range whose ends were trimmed away keeps what is left.
pub fn assign_secondary(structure: &mut Structure, ranges: &[SecondaryRange]) -> Result<()> {
    if ranges.is_empty() {
        return Ok(());
    }
    let residues = &structure.residues;
    let chains = &structure.chains;
    let entry = |residue: usize| {
        let row = chains.starts.partition_point(|&start| start <= residues.starts[residue]) - 1;
        let chain = chains.names.codes()[row];
        KeyedResidue {
            key: ResidueKey { chain, number: residues.numbers[residue], insertion: residues.insertions[residue] },
            residue,
        }
    };
    let mut sorted = (0..structure.residue_count()).map(entry).try_collect_vec()?;
    sorted.sort_unstable();
    let before = |key| sorted.partition_point(|entry| entry.key < key);
    let through = |key| sorted.partition_point(|entry| entry.key <= key);
    let duplicates =
        |key| sorted[before(key)..through(key)].iter().map(|entry| entry.residue).take(MAX_DUPLICATE_CHAINS);
    let ends = |SecondaryRange { ends: [from, to], .. }: &SecondaryRange| {
        let chain = chains.names.code(&from.chain)?;
        let first = sorted.get(before(from.residue_key(chain)))?.key;
        let last = sorted[..through(to.residue_key(chain))].last()?.key;
        (first.chain == chain && last.chain == chain).then(|| duplicates(first).zip(duplicates(last)))
    };

    let mut ends_by_start = memory::zeroed::<RangeEnds>(sorted.len())?;
    for range in ranges {
        let Some(rank) = PRECEDENCE.iter().position(|&kind| kind == range.kind) else { continue };
        for (first, last) in ends(range).into_iter().flatten() {
            let end = &mut ends_by_start[first][rank];
            *end = (last as u32 + 1).max(*end);
        }
    }
    let mut open = RangeEnds::default();
    let kind = |(residue, ends): (usize, &RangeEnds)| {
        open = std::array::from_fn(|rank| open[rank].max(ends[rank]));
        open.iter().position(|&end| end as usize > residue).map_or(Secondary::Loop, |rank| PRECEDENCE[rank])
    };
    let kinds: Vec<Secondary> = ends_by_start.iter().enumerate().map(kind).try_collect_vec()?;
    let begins_helix = |&residue: &usize| {
        let rank = PRECEDENCE.iter().position(|&kind| kind == kinds[residue] && kind != Secondary::Strand);
        rank.is_some_and(|rank| ends_by_start[residue][rank] as usize > residue)
    };
    structure.helix_starts = (0..kinds.len()).filter(begins_helix).map(|residue| residue as u32).try_collect_vec()?;
    structure.secondary = if kinds.iter().all(|&kind| kind == Secondary::Loop) { Vec::new() } else { kinds };
    Ok(())
}
