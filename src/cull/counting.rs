//! Counts what a frame's culling has kept.

use std::ops::Add;

use rayon::prelude::*;

use super::id_set::IdWord;
use super::volumes::{BoundingShape, VolumeRun};
use super::{Counts, FrustumCull, IdSet, Tally, World};

/// Words of ids that one thread counts at a time.
const WORDS_PER_TASK: usize = 4096;

impl Counts {
    /// The counts of frustum culling.
    pub fn new(world: &World, in_frustum: &FrustumCull) -> Self {
        let tally = |total, kept| Tally { total, outside: total - kept, occluded: 0, drawn: kept };
        world.totals().zip_with(in_frustum.kept, tally)
    }

    /// The same, and of what was found `visible` after it.
    pub fn with_occlusion(world: &World, frustum_cull: impl FnOnce() -> FrustumCull + Send, visible: &IdSet) -> Self {
        let (in_frustum, drawn) = rayon::join(frustum_cull, || count_visible(world, visible));
        Self::new(world, &in_frustum).zip_with(drawn, |tally, drawn| {
            let drawn = drawn.min(tally.drawn);
            Tally { occluded: tally.drawn - drawn, drawn, ..tally }
        })
    }
}

/// The atoms and triangles of a set, and the chunks and lozenges that it draws anything from.
fn count_visible(world: &World, visible: &IdSet) -> Counts<u64> {
    let count = |words: &[IdWord]| {
        let mut volumes = Vec::with_capacity(2 * words.len());
        let mut counts = Counts::<u64>::default();
        for &IdWord { first, mut bits } in words {
            while bits != 0 {
                let lowest = bits.trailing_zeros();
                let run = VolumeRun::from(first + lowest, world);
                let later = bits & u64::MAX.unbounded_shl(lowest + run.len);
                let in_run = u64::from((bits ^ later).count_ones());
                counts.atoms += if run.are_atoms { in_run } else { 0 };
                counts.triangles += if run.are_triangles { in_run } else { 0 };
                if volumes.last() != Some(&run.volume) {
                    volumes.push(run.volume);
                }
                bits = later;
            }
        }
        (volumes, counts)
    };
    let (volumes, counts): (Vec<_>, Vec<_>) = visible.words().par_chunks(WORDS_PER_TASK).map(count).unzip();
    let mut volumes = volumes.concat();
    volumes.par_sort();
    volumes.dedup();
    let chunks = volumes.iter().filter(|volume| matches!(volume.shape, BoundingShape::Chunk(_))).count();
    let of_volumes =
        Counts { chunks: chunks as u64, lozenges: (volumes.len() - chunks) as u64, atoms: 0, triangles: 0 };
    counts.into_iter().fold(of_volumes, Counts::add)
}
