//! Secondary structure of chains that have only alpha carbons or backbone beads, from the distances among those.

use std::ops::RangeInclusive;

use super::is_unbroken;
use crate::analysis::polymers::{Monomer, chains};
use crate::analysis::{CellList, IndexedPoint};
use crate::model::{Secondary, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The distances, in angstroms, from a residue to the second, third and fourth after it in a helix.
const HELIX: [RangeInclusive<f32>; 3] = [4.2..=6.1, 4.2..=6.1, 5.0..=7.0];
/// The distance between the two neighbours of a residue in a strand.
const STRAND: RangeInclusive<f32> = 5.7..=7.6;
/// The greatest distance between partners across a sheet, and between their neighbours.
const BRIDGE: f32 = 5.6;
const BESIDE_BRIDGE: f32 = 6.2;
/// More residues than this in a row of cells can only be coincident atoms, and are passed over.
const MAX_CANDIDATES: usize = 256;

/// Fills in the chains that lack most of their carbonyls.
pub fn assign(structure: &Structure, monomers: &[Monomer], kinds: &mut [Secondary]) -> Result<(), Stopped> {
    let mut points = Vec::new();
    let mut indices = 0..;
    for chain in chains(monomers) {
        let lacks_carbonyls = 2 * chain.iter().filter(|monomer| monomer.oxygen.is_some()).count() < chain.len();
        for (monomer, index) in
            chain.iter().zip(&mut indices).filter(|(monomer, _)| lacks_carbonyls && !monomer.is_nucleotide)
        {
            points.try_push(IndexedPoint { position: structure.positions[monomer.trace as usize], index })?;
        }
    }
    let distance = |a: usize, b: usize| {
        structure.positions[monomers[a].trace as usize].distance(structure.positions[monomers[b].trace as usize])
    };

    let is_extended = |&IndexedPoint { index, .. }: &IndexedPoint| {
        let i = index as usize;
        i > 0 && is_unbroken(monomers, i - 1, i + 1) && STRAND.contains(&distance(i - 1, i + 1))
    };
    let extended: Vec<IndexedPoint> = points.iter().copied().filter(is_extended).try_collect_vec()?;
    let cell_list = CellList::new(&extended, BRIDGE)?;
    let mut is_paired = memory::zeroed::<bool>(monomers.len() + 1)?;
    for point in &extended {
        let i = point.index as usize;
        let faces = |before: usize, after: usize| distance(i - 1, before).max(distance(i + 1, after)) < BESIDE_BRIDGE;
        let pairs =
            |j: usize| i.abs_diff(j) > 2 && distance(i, j) < BRIDGE && (faces(j - 1, j + 1) || faces(j + 1, j - 1));
        cell_list.candidates(point.position, BRIDGE, |others| {
            is_paired[i] |= others.iter().take(MAX_CANDIDATES).any(|other| pairs(other.index as usize));
        });
    }
    for i in extended.iter().map(|point| point.index as usize).filter(|&i| is_paired[i] && is_paired[i + 1]) {
        kinds[i..=i + 1].fill(Secondary::Strand);
    }

    let is_turn = |i: usize| {
        let fits = |(range, step): (&RangeInclusive<f32>, usize)| {
            (i..=i + 4 - step).all(|k| range.contains(&distance(k, k + step)))
        };
        is_unbroken(monomers, i, i + 4) && HELIX.iter().zip(2..).all(fits)
    };
    for i in points.iter().map(|point| point.index as usize).filter(|&i| is_turn(i)) {
        kinds[i + 1..=i + 3].fill(Secondary::Helix);
    }
    Ok(())
}
