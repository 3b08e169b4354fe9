//! A body's sticks, in the order of their chunks.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::cull::{CHUNK, Spheres};
use crate::progress::Stopped;
use crate::progress::memory::{self, Buckets, ParTryCollect, TryCollect, TryGrow};

/// The fewest sticks that are worth handing to another thread.
const MIN_PARALLEL_STICKS: usize = 1024;

/// What a stick is besides the spheres that it joins.
#[derive(Debug, Clone, Copy)]
pub struct StickShape {
    /// From the centre of each of those spheres to that of its end. The ends must differ.
    pub offsets: [Vec3; 2],
    /// Its radius.
    pub radius: f32,
}

/// Sticks in any order.
pub struct StickList<F> {
    /// The spheres that each joins, by their index in the body. One that has a single sphere names it twice.
    pub joins: Vec<[u32; 2]>,
    /// The shape of each, by its index here. It is not asked for those that are left out.
    pub shape: F,
}

/// In a [`StickList`], the joins of a stick that is left out.
pub const NO_STICK: [u32; 2] = [u32::MAX; 2];

/// Sticks by the chunk that they belong to, then by the chunk that they lead to, then by their first sphere.
#[derive(Debug, Default)]
pub(crate) struct SortedSticks {
    pub joins: Vec<[u32; 2]>,
    /// The centres of their ends, each with its stick's radius in `w`.
    pub ends: Vec<[Vec4; 2]>,
}

impl SortedSticks {
    pub fn new(sticks: StickList<impl Fn(usize) -> StickShape + Sync>, spheres: &Spheres) -> Result<Self, Stopped> {
        let StickList { joins, shape } = sticks;
        let order = order_of(&joins, spheres.0.len.div_ceil(CHUNK))?;
        let sorted = order.par_iter().with_min_len(MIN_PARALLEL_STICKS);
        let joins = sorted.clone().map(move |&stick| joins[stick as usize]).try_collect_vec()?;
        let ends = |(&stick, &[first, second]): (&u32, &[u32; 2])| {
            let StickShape { offsets: [start, end], radius } = shape(stick as usize);
            [(spheres.centre(first) + start).extend(radius), (spheres.centre(second) + end).extend(radius)]
        };
        Ok(Self { ends: sorted.zip(&joins).map(ends).try_collect_vec()?, joins })
    }

    pub fn bytes(&self) -> usize {
        memory::bytes_of(&self.joins) + memory::bytes_of(&self.ends)
    }
}

/// The indices of the sticks that are not left out, sorted.
fn order_of(joins: &[[u32; 2]], chunks: usize) -> Result<Vec<u32>, Stopped> {
    let all = (0..joins.len() as u32).into_par_iter().with_min_len(MIN_PARALLEL_STICKS).try_collect_vec()?;
    // One more bucket takes the sticks that are left out.
    let Buckets { offsets, mut items } =
        Buckets::par_sort(chunks + 1, &all, |stick| first_chunk(joins[stick as usize]).min(chunks))?;
    drop(all);
    items.truncate(offsets.range(chunks).start);
    let mut rest = &mut items[..];
    let of_chunks =
        (0..chunks).filter_map(|chunk| rest.split_off_mut(..offsets.range(chunk).len())).try_collect_vec()?;
    of_chunks.into_par_iter().try_for_each_init(Vec::new, |keys, sticks| {
        let key = |&stick: &u32| {
            let joins = joins[stick as usize];
            let place = last_chunk(joins) * CHUNK + joins[0].min(joins[1]) as usize % CHUNK;
            (place as u64) << u32::BITS | u64::from(stick)
        };
        keys.clear();
        keys.try_extend(sticks.iter().map(key))?;
        keys.sort_unstable();
        sticks.iter_mut().zip(&*keys).for_each(|(stick, &key)| *stick = key as u32);
        Ok(())
    })?;
    Ok(items)
}

/// The chunk that a stick belongs to.
#[inline]
pub(crate) fn first_chunk([first, second]: [u32; 2]) -> usize {
    first.min(second) as usize / CHUNK
}

/// The chunk that a stick leads to. With a single sphere it may lead anywhere, so that is past all chunks.
#[inline]
pub(crate) fn last_chunk([first, second]: [u32; 2]) -> usize {
    (if first == second { u32::MAX } else { first.max(second) }) as usize / CHUNK
}
