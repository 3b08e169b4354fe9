//! Builds a [`Body`]: sorts its sticks into chunks, and fits the BVH round them.

use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use super::leaves::LeafBounds;
use super::sticks::{SortedSticks, first_chunk, last_chunk};
use super::{Chunk, LozengeBundle};
use crate::cull::bvh::{LANES, add_upper_levels};
use crate::cull::{Body, Leaves, Spheres, StickList, StickShape};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryGrow};

/// How many chunks are fitted by one task. It is a whole number of packets.
const CHUNKS_PER_TASK: usize = 32 * LANES;

/// The bundles of some consecutive chunks.
#[derive(Default)]
struct FittedRun {
    bundles: Vec<LozengeBundle>,
    /// The greatest distance across one of their sticks.
    max_stick_size: f32,
}

impl FittedRun {
    /// Adds a chunk's bundles, and widens the `bound` of its spheres until it holds its sticks too.
    ///
    /// Those start at `next_stick`, which is moved past them.
    fn add_chunk(
        &mut self,
        index: usize,
        bound: &mut Vec4,
        sticks: &SortedSticks,
        next_stick: &mut usize,
    ) -> Result<Chunk, Stopped> {
        let first_indexed = *next_stick as u32;
        let mut chunk =
            Chunk { radius: bound.w, first_indexed, inner_indexed: 0, first_bundle: self.bundles.len() as u32 };
        let joins = &sticks.joins[*next_stick..];
        let joins = &joins[..joins.iter().take_while(|&&joins| first_chunk(joins) == index).count()];
        let mut rest = &sticks.ends[*next_stick..][..joins.len()];
        let distance = |from: Vec4, to: Vec4| Vec3A::from_vec4(from - to).length();
        let sizes = rest.iter().map(|&[start, end]| distance(start, end) + 2.0 * start.w);
        self.max_stick_size = sizes.fold(self.max_stick_size, f32::max);

        for bundle in joins.chunk_by(|&a, &b| last_chunk(a) == last_chunk(b)) {
            let ends = rest.split_off(..bundle.len()).unwrap_or_default().as_flattened();
            bound.w = ends.iter().map(|&end| distance(end, *bound) + end.w).fold(bound.w, f32::max);
            let sticks = *next_stick as u32..(*next_stick + bundle.len()) as u32;
            *next_stick += bundle.len();
            if last_chunk(bundle[0]) == index {
                chunk.radius = bound.w;
                chunk.inner_indexed = bundle.len() as u32;
            } else {
                self.bundles.try_push(LozengeBundle::around(ends, sticks))?;
            }
        }
        Ok(chunk)
    }
}

impl Body {
    /// Builds the BVH of some spheres.
    pub fn of_spheres(leaves: Leaves) -> Result<Self, Stopped> {
        Self::with_sticks(leaves, SortedSticks::default())
    }

    /// Builds the BVH of some spheres and the sticks that join them.
    pub fn new(spheres: Spheres, sticks: StickList<impl Fn(usize) -> StickShape + Sync>) -> Result<Self, Stopped> {
        let sticks = SortedSticks::new(sticks, &spheres)?;
        Self::with_sticks(Leaves::Stored(spheres), sticks)
    }

    /// The same for lines, whose ends are not atoms.
    pub fn of_lines(ends: Spheres, sticks: StickList<impl Fn(usize) -> StickShape + Sync>) -> Result<Self, Stopped> {
        Ok(Self { is_lines: true, ..Self::new(ends, sticks)? })
    }

    fn with_sticks(mut leaves: Leaves, sticks: SortedSticks) -> Result<Self, Stopped> {
        let LeafBounds { groups, chunks: mut bounds, max_radius } = leaves.fit()?;
        let mut chunks: Vec<Chunk> = memory::zeroed(bounds.len + 1)?;
        let tasks = chunks[..bounds.len].par_chunks_mut(CHUNKS_PER_TASK);
        let tasks = tasks.zip(bounds.packets.par_chunks_mut(CHUNKS_PER_TASK / LANES)).enumerate();
        let runs = tasks.map(|(task, (chunks, packets))| {
            let mut run = FittedRun::default();
            let first = task * CHUNKS_PER_TASK;
            let mut next_stick = sticks.joins.partition_point(|&joins| first_chunk(joins) < first);
            for (offset, chunk) in chunks.iter_mut().enumerate() {
                let packet = &mut packets[offset / LANES];
                let mut bound = packet.get(offset % LANES);
                *chunk = run.add_chunk(first + offset, &mut bound, &sticks, &mut next_stick)?;
                packet.radius[offset % LANES] = bound.w;
            }
            Ok(run)
        });
        let runs: Vec<FittedRun> = runs.collect::<Result<_, Stopped>>()?;

        let mut first_bundle = 0;
        for (chunks, run) in chunks.chunks_mut(CHUNKS_PER_TASK).zip(&runs) {
            chunks.iter_mut().for_each(|chunk| chunk.first_bundle += first_bundle);
            first_bundle += run.bundles.len() as u32;
        }
        chunks[bounds.len] = Chunk { first_indexed: sticks.joins.len() as u32, first_bundle, ..Chunk::default() };
        let max_primitive_size = runs.iter().map(|run| run.max_stick_size).fold(2.0 * max_radius, f32::max);
        let bundles = memory::concat(runs.into_iter().map(|run| run.bundles).collect())?;
        let (spheres, indexed_spheres) = leaves.into_level();
        let mut levels = vec![spheres, groups, bounds];
        add_upper_levels(&mut levels)?;
        Ok(Self { levels, indexed_spheres, chunks, bundles, sticks, max_radius, max_primitive_size, ..Self::default() })
    }
}
