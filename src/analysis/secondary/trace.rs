//! Secondary structure of chains that have only alpha carbons or backbone beads, from the distances among those.

use std::ops::RangeInclusive;

use super::{WholeChains, is_unbroken};
use crate::analysis::IndexedPoint;
use crate::analysis::residues::polymers::chains;
use crate::model::Secondary;
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The distances, in angstroms, from a residue to the second, third and fourth after it in a helix.
const HELIX: [RangeInclusive<f32>; 3] = [4.2..=6.1, 4.2..=6.1, 5.0..=7.0];
/// The distance between the two neighbours of a residue in a strand.
const STRAND: RangeInclusive<f32> = 5.7..=7.6;
/// The greatest distance between partners across a sheet, and between their neighbours.
const BRIDGE: f32 = 5.6;
const BESIDE_BRIDGE: f32 = 6.2;

/// Fills in the chains that lack most of their carbonyls.
pub fn assign(whole: &WholeChains, kinds: &mut [Secondary]) -> Result<(), Stopped> {
    let monomers = whole.monomers;
    let mut points = Vec::new();
    let mut indices = 0..;
    for chain in chains(monomers) {
        let lacks_carbonyls = 2 * chain.iter().filter(|monomer| monomer.oxygen.is_some()).count() < chain.len();
        for (_, index) in
            chain.iter().zip(&mut indices).filter(|(monomer, _)| lacks_carbonyls && !monomer.is_nucleotide)
        {
            points.try_push(IndexedPoint { position: whole.trace(index as usize), index })?;
        }
    }
    let distance = |a: usize, b: usize| whole.trace(a).distance(whole.trace(b));

    let is_extended = |&IndexedPoint { index, .. }: &IndexedPoint| {
        let i = index as usize;
        i > 0 && is_unbroken(monomers, i - 1, i + 1) && STRAND.contains(&distance(i - 1, i + 1))
    };
    let extended: Vec<IndexedPoint> = points.iter().copied().filter(is_extended).try_collect_vec()?;
    let search = whole.search(memory::cloned(&extended)?, BRIDGE)?;
    let mut is_paired = memory::zeroed::<bool>(monomers.len() + 1)?;
    for point in &extended {
        let i = point.index as usize;
        search.around(i, point.position, |j, shift| {
            let across = |own: usize, other: usize| whole.trace(own).distance(whole.trace(other) + shift);
            let faces = |before: usize, after: usize| across(i - 1, before).max(across(i + 1, after)) < BESIDE_BRIDGE;
            is_paired[i] |= i.abs_diff(j) > 2 && (faces(j - 1, j + 1) || faces(j + 1, j - 1));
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
