//! The pairs of atoms from two groups that lie within a distance of each other.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::Vec3;
use rayon::prelude::*;

use super::periodic::images::wrapped;
use super::{CellList, IndexedPoint, PeriodicFrame};
use crate::model::{AtomSet, Bond, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The side of the smallest cell in the cell list, in angstroms.
const MIN_CELL_SIZE: f32 = 2.0;

/// Some atoms of a structure.
#[derive(Clone, Copy)]
pub struct AtomGroup<'a> {
    /// The frame.
    pub structure: &'a Structure,
    /// Its bonds, which only polar contacts look at.
    pub bonds: &'a [Bond],
    /// The atoms.
    pub atoms: &'a AtomSet,
}

/// A search for pairs. Where both groups have the very same structure, each pair comes once.
#[derive(Clone, Copy)]
pub struct PairSearch<'a> {
    /// A pair has an atom of each.
    pub groups: [AtomGroup<'a>; 2],
    /// The box that both are in, unless they are taken as they lie.
    pub frame: Option<&'a PeriodicFrame<'a>>,
    /// The greatest distance within a pair.
    pub cutoff: f32,
    /// The search ends soon after it has found more pairs than this.
    pub limit: usize,
}

/// An atom of each group.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AtomPair {
    /// Their indices.
    pub atoms: [u32; 2],
    /// From the first to the second.
    pub step: Vec3,
}

impl PairSearch<'_> {
    /// All pairs, sorted.
    pub fn all(&self) -> Result<Vec<AtomPair>, Stopped> {
        self.among(self.groups.map(|group| group.atoms), |_| true)
    }

    pub(super) fn is_within_one_structure(&self) -> bool {
        std::ptr::eq(self.groups[0].structure, self.groups[1].structure)
    }

    /// The pairs of some of each group's atoms that pass a test, sorted.
    pub(super) fn among(
        &self,
        [firsts, seconds]: [&AtomSet; 2],
        test: impl Fn(AtomPair) -> bool + Sync,
    ) -> Result<Vec<AtomPair>, Stopped> {
        let [from, to] = self.groups.map(|group| &group.structure.positions);
        let lattice = self.frame.map(|frame| &frame.lattice);
        let point = |atom: usize| IndexedPoint { position: wrapped(lattice, to[atom]), index: atom as u32 };
        let mut points = seconds.iter().map(point).try_collect_vec()?;
        if let Some(lattice) = lattice {
            lattice.add_images(&mut points, self.cutoff)?;
        }
        let cell_list = CellList::new(&points, self.cutoff.max(MIN_CELL_SIZE))?;
        let pair = |a: u32, b: u32| {
            let is_mirrored = a >= b && firsts.contains(b as usize) && seconds.contains(a as usize);
            let step = self.frame.map_or(to[b as usize] - from[a as usize], |frame| frame.step(a, b));
            let pair = AtomPair { atoms: [a, b], step };
            let is_pair = !(self.is_within_one_structure() && is_mirrored) && step.length() <= self.cutoff;
            (is_pair && test(pair)).then_some(pair)
        };
        let count = AtomicUsize::new(0);
        let add_pairs_of = |mut pairs: Vec<AtomPair>, atom: u32| {
            if count.load(Relaxed) > self.limit {
                return Ok(pairs);
            }
            let centre = wrapped(lattice, from[atom as usize]);
            let mut found = Vec::new();
            cell_list.candidates(centre, self.cutoff, |row| {
                let near = row.iter().filter(|point| point.position.distance(centre) <= self.cutoff);
                found.extend(near.filter_map(|point| pair(atom, point.index)));
            });
            // A partner is found once at each of its images that is near.
            found.sort_unstable_by_key(|pair| pair.atoms);
            found.dedup();
            count.fetch_add(found.len(), Relaxed);
            pairs.try_extend(found).map(|()| pairs)
        };
        let atoms: Vec<u32> = firsts.runs().flatten().try_collect_vec()?;
        memory::concat(atoms.into_par_iter().try_fold(Vec::new, add_pairs_of).collect::<Result<_, _>>()?)
    }
}
