//! The helices and strands that a PDB or mmCIF file states.

use super::{AtomAddress, Result};
use crate::model::{Secondary, Structure};
use crate::progress::memory::{self, TryCollect};

/// The class of a polyproline helix, which is drawn as a loop.
pub const POLYPROLINE_CLASS: &str = "10";
/// A span applies to at most so many chains that share a name and a numbering.
const MAX_DUPLICATE_CHAINS: usize = 1024;

/// The residues from one to another.
#[derive(Clone)]
pub struct SecondaryRange {
    pub ends: [AtomAddress; 2],
    pub kind: Secondary,
}

/// A value for each residue, or none if no span is there. A span whose ends were trimmed away keeps what is left.
pub fn stated_secondary(structure: &Structure, spans: &[SecondaryRange]) -> Result<Vec<Secondary>> {
    if spans.is_empty() {
        return Ok(Vec::new());
    }
    let (residues, chains) = (&structure.residues, &structure.chains);
    let key = |residue: usize| {
        let chain = chains.starts.partition_point(|&start| start <= residues.starts[residue]) - 1;
        (chains.names.codes()[chain], residues.numbers[residue], residues.insertions[residue])
    };
    let mut sorted: Vec<_> = (0..structure.residue_count()).map(|residue| (key(residue), residue)).try_collect_vec()?;
    sorted.sort_unstable();
    let before = |key| sorted.partition_point(|entry| entry.0 < key);
    let through = |key| sorted.partition_point(|entry| entry.0 <= key);
    let duplicates = |key| sorted[before(key)..through(key)].iter().map(|entry| entry.1).take(MAX_DUPLICATE_CHAINS);
    let ends = |SecondaryRange { ends: [from, to], .. }: &SecondaryRange| {
        let chain = chains.names.code(&from.chain)?;
        let first = sorted.get(before((chain, from.number, from.insertion)))?.0;
        let last = sorted[..through((chain, to.number, to.insertion))].last()?.0;
        (first.0 == chain && last.0 == chain).then(|| duplicates(first).zip(duplicates(last)))
    };

    // How far the spans of each kind reach that begin at each residue.
    let mut reaches = memory::zeroed::<[usize; 3]>(sorted.len())?;
    for span in spans {
        for (first, last) in ends(span).into_iter().flatten() {
            let reach = &mut reaches[first][span.kind as usize];
            *reach = (last + 1).max(*reach);
        }
    }
    let mut open = [0; 3];
    let kind = |(residue, reaches): (usize, &[usize; 3])| {
        open = [0, 1, 2].map(|kind| open[kind].max(reaches[kind]));
        [Secondary::Strand, Secondary::Helix]
            .into_iter()
            .find(|&kind| open[kind as usize] > residue)
            .unwrap_or_default()
    };
    let kinds: Vec<Secondary> = reaches.iter().enumerate().map(kind).try_collect_vec()?;
    Ok(if kinds.iter().all(|&kind| kind == Secondary::Loop) { Vec::new() } else { kinds })
}
