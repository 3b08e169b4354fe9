//! How much culling has left out.

use std::ops::{Add, Range};

use rayon::prelude::*;

use super::draw_list::{BoundingShape, split_by_volume};
use super::{DrawList, FrustumCull, World};

/// Runs of ids that one thread counts at a time.
const RUNS_PER_TASK: usize = 4096;

/// What became of one kind of thing: `total = outside + occluded + drawn`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// In all copies.
    pub total: u64,
    /// Culled by the frustum.
    pub outside: u64,
    /// In the frustum, but visible at no pixel.
    pub occluded: u64,
    /// Handed to GL.
    pub drawn: u64,
}

/// A figure for each kind of thing that is counted: by default, what became of it in a frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts<T = Tally> {
    /// Runs of 64 atoms with the bonds inside them, or of 64 vertices with their triangles.
    pub chunks: T,
    /// Bundles of bonds between two chunks.
    pub lozenges: T,
    /// The spheres.
    pub atoms: T,
    /// The triangles of cartoons, surfaces and maps.
    pub triangles: T,
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            outside: self.outside + other.outside,
            occluded: self.occluded + other.occluded,
            drawn: self.drawn + other.drawn,
        }
    }
}

impl<T: Add<Output = T>> Add for Counts<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip_with(other, T::add)
    }
}

impl<T> Counts<T> {
    pub(super) fn zip_with<U, V>(self, other: Counts<U>, combine: impl Fn(T, U) -> V) -> Counts<V> {
        Counts {
            chunks: combine(self.chunks, other.chunks),
            lozenges: combine(self.lozenges, other.lozenges),
            atoms: combine(self.atoms, other.atoms),
            triangles: combine(self.triangles, other.triangles),
        }
    }
}

impl Counts {
    /// The counts of frustum culling, and of what was found `visible` after it if occlusion was tested.
    pub fn new(world: &World, in_frustum: &FrustumCull, visible: Option<&DrawList>) -> Self {
        let drawn = visible.map_or(in_frustum.kept, |visible| count_listed(world, visible));
        let without_occlusion = |total, kept| Tally { total, outside: total - kept, occluded: 0, drawn: kept };
        world.totals().zip_with(in_frustum.kept, without_occlusion).zip_with(drawn, |tally, drawn| {
            let drawn = drawn.min(tally.drawn);
            Tally { occluded: tally.drawn - drawn, drawn, ..tally }
        })
    }
}

/// The atoms and triangles of a list, and the chunks and lozenges that it draws anything from.
fn count_listed(world: &World, list: &DrawList) -> Counts<u64> {
    let count = |runs: &[Range<u32>]| {
        let mut volumes = Vec::new();
        let mut counts = Counts::<u64>::default();
        for run in split_by_volume(runs, world) {
            counts.atoms += u64::from(run.atoms);
            counts.triangles += u64::from(run.triangles);
            if volumes.last() != Some(&run.volume) {
                volumes.push(run.volume);
            }
        }
        (volumes, counts)
    };
    let (volumes, counts): (Vec<_>, Vec<_>) = list.runs().par_chunks(RUNS_PER_TASK).map(count).unzip();
    let mut volumes = volumes.concat();
    volumes.par_sort();
    volumes.dedup();
    let chunks = volumes.iter().filter(|volume| matches!(volume.shape, BoundingShape::Chunk(_))).count();
    let of_volumes =
        Counts { chunks: chunks as u64, lozenges: (volumes.len() - chunks) as u64, atoms: 0, triangles: 0 };
    counts.into_iter().fold(of_volumes, Counts::add)
}
