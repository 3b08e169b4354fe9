//! Builds a [`Body`]: sorts its sticks into chunks, and fits the BVH round them.

use glam::{Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::body::{CHUNK_LEVEL, Chunk, LozengeBundle, StickColumns};
use super::bvh::{BvhLevel, LANES, add_upper_levels};
use super::duplicates::shrink_duplicates;
use super::{Body, CHUNK, Spheres, Stick};
use crate::geometry::{Lozenge, Sphere};
use crate::progress::Stopped;
use crate::progress::memory::{self, Buckets, ParTryCollect, TryCollect, TryGrow};

impl Stick {
    /// The chunk that it belongs to.
    fn first_chunk(&self) -> usize {
        self.joins[0].min(self.joins[1]) as usize / CHUNK
    }

    /// The chunk that it leads to. With a single sphere it may lead anywhere, so that is past all chunks.
    fn last_chunk(&self) -> usize {
        let [first, second] = self.joins;
        (if first == second { u32::MAX } else { first.max(second) }) as usize / CHUNK
    }

    fn end_spheres(&self) -> [Sphere; 2] {
        self.ends.map(|end| Sphere { centre: end.as_dvec3(), radius: self.radius.into() })
    }
}

/// A chunk with its indexed primitives, before it has its place in a body.
pub(super) struct FittedChunk {
    pub chunk: Chunk,
    /// The radius that holds its bundles too.
    pub outer_radius: f32,
    pub bundles: Vec<LozengeBundle>,
}

impl FittedChunk {
    /// Sorts a chunk's sticks, the first of which has the index `first`, into bundles. `bound` holds its spheres.
    fn of_sticks(index: usize, bound: Vec4, sticks: &mut [Stick], first: u32) -> Result<Self, Stopped> {
        sticks.sort_unstable_by_key(|stick| (stick.last_chunk() as u64) << 32 | u64::from(stick.joins[0]));
        let mut chunk = Chunk { radius: bound.w, first_indexed: first, ..Chunk::default() };
        let mut outer_radius = bound.w;
        let mut bundles = Vec::new();
        let mut next = first;
        for bundle in sticks.chunk_by(|a, b| a.last_chunk() == b.last_chunk()) {
            let ends = bundle.iter().flat_map(|stick| stick.ends.map(|end| end.distance(bound.xyz()) + stick.radius));
            outer_radius = ends.fold(outer_radius, f32::max);
            let sticks = next..next + bundle.len() as u32;
            next = sticks.end;
            if bundle[0].last_chunk() == index {
                chunk.radius = outer_radius;
                chunk.inner_indexed = bundle.len() as u32;
            } else {
                let lozenge = Lozenge::around(bundle.iter().flat_map(Stick::end_spheres));
                bundles.try_push(LozengeBundle::new(lozenge, sticks))?;
            }
        }
        Ok(Self { chunk, outer_radius, bundles })
    }
}

impl StickColumns {
    fn new(sticks: &[Stick]) -> Result<Self, Stopped> {
        fn column(sticks: &[Stick], value: impl Fn(&Stick) -> f32 + Sync + Send) -> Result<Vec<f32>, Stopped> {
            sticks.par_iter().map(value).chain([0.0; LANES]).try_collect_vec()
        }
        let axis = |end: usize, axis: usize| column(sticks, |stick| stick.ends[end][axis]);
        Ok(Self {
            ends: [[axis(0, 0)?, axis(0, 1)?, axis(0, 2)?], [axis(1, 0)?, axis(1, 1)?, axis(1, 2)?]],
            radii: column(sticks, |stick| stick.radius)?,
            joins: sticks.iter().map(|stick| stick.joins).try_collect_vec()?,
        })
    }
}

impl Body {
    /// Builds the BVH. There must be at least one sphere.
    pub fn new(Spheres(mut spheres): Spheres, sticks: Vec<Stick>) -> Result<Self, Stopped> {
        let groups = spheres.ancestors(1)?;
        let bounds = spheres.ancestors(CHUNK_LEVEL)?;
        // The bounds frame the view, so they are those of the spheres as they were given.
        shrink_duplicates(&mut spheres)?;
        let Buckets { offsets, items: mut sticks } = into_buckets(sticks, bounds.len, Stick::first_chunk)?;
        let mut rest = &mut sticks[..];
        let mut runs = memory::with_capacity(bounds.len)?;
        runs.extend((0..bounds.len).filter_map(|index| rest.split_off_mut(..offsets.range(index).len())));
        let fit = |(index, sticks)| FittedChunk::of_sticks(index, bounds.get(index), sticks, offsets.starts()[index]);
        let fitted = runs.into_par_iter().enumerate().map(fit).try_collect_vec()?;

        let radii = spheres.packets.par_iter().map(|packet| packet.radius.into_iter().fold(0.0, f32::max));
        let max_radius = radii.reduce(|| 0.0, f32::max);
        let half_sizes = sticks.par_iter().map(|stick| stick.ends[0].distance(stick.ends[1]) / 2.0 + stick.radius);
        let max_primitive_size = 2.0 * half_sizes.reduce(|| max_radius, f32::max);
        let columns = StickColumns::new(&sticks)?;
        let body = Self::from_chunks(vec![spheres, groups, bounds], fitted, sticks.len())?;
        Ok(Self { sticks: columns, max_radius, max_primitive_size, ..body })
    }

    /// The same for lines, whose ends are not atoms.
    pub fn of_lines(ends: Spheres, sticks: Vec<Stick>) -> Result<Self, Stopped> {
        Ok(Self { is_lines: true, ..Self::new(ends, sticks)? })
    }

    /// Completes the BVH, given its levels up to the chunks'.
    pub(super) fn from_chunks(
        levels: Vec<BvhLevel>,
        fitted: Vec<Result<FittedChunk, Stopped>>,
        indexed_count: usize,
    ) -> Result<Self, Stopped> {
        let mut body = Self {
            levels,
            chunks: memory::with_capacity(fitted.len() + 1)?,
            bundles: memory::with_capacity(fitted.iter().flatten().map(|fitted| fitted.bundles.len()).sum())?,
            ..Self::default()
        };
        for (index, fitted) in fitted.into_iter().enumerate() {
            let FittedChunk { chunk, outer_radius, bundles } = fitted?;
            body.levels[CHUNK_LEVEL].packets[index / LANES].radius[index % LANES] = outer_radius;
            body.chunks.push(Chunk { first_bundle: body.bundles.len() as u32, ..chunk });
            body.bundles.extend(bundles);
        }
        let first_bundle = body.bundles.len() as u32;
        body.chunks.push(Chunk { first_indexed: indexed_count as u32, first_bundle, ..Chunk::default() });
        add_upper_levels(&mut body.levels)?;
        Ok(body)
    }
}

/// Each bucket gets its items last first. That order gives them their ids, and so decides pixels of equal depth.
pub(super) fn into_buckets<T: Copy>(
    items: Vec<T>,
    buckets: usize,
    bucket: impl Fn(&T) -> usize,
) -> Result<Buckets<T>, Stopped> {
    Buckets::sort(buckets, items.iter().rev().map(|item| (bucket(item), *item)))
}
