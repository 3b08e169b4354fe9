//! Which residue stands in which row and column of the sequence strip. Chains that are aligned share their columns.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::model::Structure;
use crate::scene::Scene;
use crate::ui::hierarchy::SequenceChain;

/// How many blank columns follow each block.
pub const BLOCK_GAP: usize = 3;
/// The most rows of a block. Further chains get blocks of their own.
const MAX_ROWS: usize = 6;
/// The most columns that stand for missing residues.
const MAX_MISSING: i32 = 20;
/// Residues whose numbers jump are neighbours all the same if two of their atoms are this near, in angstroms.
const MAX_BOND: f32 = 2.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    /// A residue of the first row, or one that corresponds to that.
    Residue(u32),
    /// One that corresponds to none.
    Inserted(u32),
    /// The alignment has none here, or the file lacks one that its numbers count.
    Gap,
}

impl Cell {
    pub fn residue(self) -> Option<u32> {
        match self {
            Self::Residue(residue) | Self::Inserted(residue) => Some(residue),
            Self::Gap => None,
        }
    }
}

pub struct Row {
    pub file: usize,
    /// The name of its chain.
    pub name: String,
    pub cells: Vec<Cell>,
}

impl Row {
    /// The same without the name of its entity.
    pub fn short_name(&self) -> &str {
        self.name.split_once(" · ").map_or(&self.name, |(chain, _)| chain)
    }
}

/// A chain, and below it those that are aligned on it.
pub struct Block {
    /// Its first column.
    pub start: usize,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub struct SequenceLayout {
    /// Those that have several rows come first.
    pub blocks: Vec<Block>,
    pub columns: usize,
    /// The most rows of any block.
    pub rows: usize,
}

/// A chain, and the places of its pairs along it and along its target chain, in order.
struct AlignedChain {
    chain: usize,
    pairs: Vec<[usize; 2]>,
}

impl SequenceLayout {
    pub fn new(chains: &[SequenceChain], scene: &Scene) -> Self {
        let aligned = aligned_chains(chains, scene);
        let is_below: HashSet<_> = aligned.values().flatten().map(|aligned| aligned.chain).collect();
        let mut layout = Self::default();
        let mut in_order: Vec<_> = chains.iter().enumerate().collect();
        in_order.sort_by_key(|(index, _)| !aligned.contains_key(index));
        for (index, chain) in in_order {
            let rows = match aligned.get(&index) {
                Some(others) => aligned_rows(chains, chain, others),
                None if is_below.contains(&index) => continue,
                None => vec![row_of(chain, with_missing(&chain.residues, &scene.files[chain.file].structure))],
            };
            let start = layout.columns;
            layout.columns += rows[0].cells.len() + BLOCK_GAP;
            layout.rows = layout.rows.max(rows.len());
            layout.blocks.push(Block { start, rows });
        }
        layout
    }

    /// The index of the block that a column is in, or follows.
    pub fn block_at(&self, column: usize) -> usize {
        self.blocks.partition_point(|block| block.start <= column).saturating_sub(1)
    }

    /// The first column by which every row has had a residue with a counterpart.
    pub fn first_aligned_column(&self) -> Option<usize> {
        let rows = self.blocks.first()?.rows.iter().skip(1);
        rows.filter_map(|row| row.cells.iter().position(|cell| matches!(cell, Cell::Residue(_)))).max()
    }

    pub fn cell(&self, row: usize, column: usize) -> Option<(&Row, Cell)> {
        let block = self.blocks.get(self.block_at(column))?;
        let row = block.rows.get(row)?;
        Some((row, *row.cells.get(column - block.start)?))
    }

    pub fn residue(&self, row: usize, column: usize) -> Option<(&Row, usize)> {
        let (row, cell) = self.cell(row, column)?;
        Some((row, cell.residue()? as usize))
    }
}

fn row_of(chain: &SequenceChain, cells: Vec<Cell>) -> Row {
    Row { file: chain.file, name: chain.name.clone(), cells }
}

/// Some residues, with gaps for those that are missing between them.
fn with_missing(residues: &[u32], structure: &Structure) -> Vec<Cell> {
    let positions =
        |residue: u32| structure.residue_atoms(residue as usize).map(|atom| structure.positions[atom as usize]);
    let missing = |before: u32, after: u32| {
        let numbers = &structure.residues.numbers;
        let skipped = numbers[after as usize].saturating_sub(numbers[before as usize]).saturating_sub(1);
        let are_bonded = || positions(before).any(|a| positions(after).any(|b| a.distance(b) < MAX_BOND));
        if skipped > 0 && !are_bonded() { skipped.min(MAX_MISSING) as usize } else { 0 }
    };
    let mut cells = Vec::with_capacity(residues.len());
    for (place, &residue) in residues.iter().enumerate() {
        cells.extend(std::iter::repeat_n(Cell::Gap, missing(residues[place.saturating_sub(1)], residue)));
        cells.push(Cell::Residue(residue));
    }
    cells
}

/// For each chain that is a target, those that have most of their pairs in it.
fn aligned_chains(chains: &[SequenceChain], scene: &Scene) -> HashMap<usize, Vec<AlignedChain>> {
    // The chain of each residue of a file, and its place along that.
    let places_in = |file: usize| {
        let mut places = vec![None; scene.files[file].structure.residue_count()];
        for (index, chain) in chains.iter().enumerate().filter(|(_, chain)| chain.file == file) {
            (0..).zip(&chain.residues).for_each(|(place, &residue)| places[residue as usize] = Some((index, place)));
        }
        places
    };
    let mut aligned: HashMap<usize, Vec<AlignedChain>> = HashMap::new();
    for (files, alignment) in scene.document.alignments() {
        let [mobile, target] = files.map(places_in);
        let mut by_chains: BTreeMap<usize, BTreeMap<usize, Vec<[usize; 2]>>> = BTreeMap::new();
        for [own, other] in alignment.pairing.pairs([mobile.len(), target.len()]) {
            let Some(((chain, place), (target_chain, target_place))) = mobile[own].zip(target[other]) else { continue };
            let pairs = by_chains.entry(chain).or_default().entry(target_chain).or_default();
            if pairs.last().is_none_or(|&[last, target_last]| last < place && target_last < target_place) {
                pairs.push([place, target_place]);
            }
        }
        for (chain, targets) in by_chains {
            let Some((target, pairs)) = targets.into_iter().max_by_key(|(_, pairs)| pairs.len()) else { continue };
            let rows = aligned.entry(target).or_default();
            rows.extend((rows.len() + 1 < MAX_ROWS).then_some(AlignedChain { chain, pairs }));
        }
    }
    aligned
}

/// The target's row and the others', with room before each of its residues for the longest insertion there.
fn aligned_rows(chains: &[SequenceChain], target: &SequenceChain, others: &[AlignedChain]) -> Vec<Row> {
    let length = target.residues.len();
    // The ends of two chains are like one more pair.
    let with_end = |other: &AlignedChain| [&other.pairs[..], &[[chains[other.chain].residues.len(), length]]].concat();
    let mut room = vec![0; length + 1];
    for other in others {
        let mut next = 0;
        for [place, target_place] in with_end(other) {
            room[target_place] = room[target_place].max(place - next);
            next = place + 1;
        }
    }
    let column_of = |next: &mut usize, room: &usize| {
        *next += room + 1;
        Some(*next - 1)
    };
    let columns: Vec<usize> = room.iter().scan(0, column_of).collect();
    let row = |chain: &SequenceChain, pairs: Vec<[usize; 2]>| {
        let mut cells = vec![Cell::Gap; columns[length]];
        let mut next = 0;
        for [place, target_place] in pairs {
            let column = columns[target_place];
            let inserted = &chain.residues[next..place];
            let first = if target_place < length { column - inserted.len() } else { column - room[length] };
            (first..).zip(inserted).for_each(|(column, &residue)| cells[column] = Cell::Inserted(residue));
            if let Some(&residue) = chain.residues.get(place) {
                cells[column] = Cell::Residue(residue);
            }
            next = place + 1;
        }
        row_of(chain, cells)
    };
    let own = row(target, (0..length).map(|place| [place; 2]).collect());
    [own].into_iter().chain(others.iter().map(|other| row(&chains[other.chain], with_end(other)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(cells: &[Cell]) -> String {
        let letter = |cell: &Cell| match *cell {
            Cell::Residue(residue) => char::from(b'A' + residue as u8),
            Cell::Inserted(residue) => char::from(b'a' + residue as u8),
            Cell::Gap => '-',
        };
        cells.iter().map(letter).collect()
    }

    #[test]
    fn pairs_share_a_column_and_insertions_make_room() {
        let chains =
            [4, 6, 4].map(|length| SequenceChain { file: 0, name: String::new(), residues: (0..length).collect() });
        let others = [
            AlignedChain { chain: 1, pairs: vec![[1, 0], [4, 1], [5, 3]] },
            AlignedChain { chain: 2, pairs: vec![[0, 0], [2, 1]] },
        ];
        let rows = aligned_rows(&chains, &chains[0], &others);
        assert_eq!(Vec::from_iter(rows.iter().map(|row| text(&row.cells))), ["-A--BCD-", "aBcdE-F-", "-A-bC--d"]);
        let layout = SequenceLayout { blocks: vec![Block { start: 0, rows }], ..SequenceLayout::default() };
        assert_eq!(layout.first_aligned_column(), Some(1));
    }

    #[test]
    fn a_jump_in_the_numbers_is_a_gap_unless_the_residues_are_bonded() {
        let line = |(number, x): (i32, f32)| format!("ATOM      1  CA  ALA A{number:4}    {x:8.3}   0.000   0.000\n");
        let pdb = [(1, 0.0), (4, 9.0), (9, 10.4)].map(line).concat();
        assert_eq!(text(&with_missing(&[0, 1, 2], &crate::formats::parse("a.pdb", pdb.as_bytes()).unwrap())), "A--BC");
    }
}
