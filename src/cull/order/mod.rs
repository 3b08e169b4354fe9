//! Orders points so that every aligned run of 8, 64, 512, … of them is compact.
//!
//! A large set is first cut into *cells* of equal counts by sort-tile-recursive (STR) partitioning, which moves only
//! indices and shares each pass among the cores. Each cell then fits a core's cache, and is sorted as a k-d tree.

mod kd_sort;
mod slabs;

use glam::Vec3;
use rayon::prelude::*;

use self::kd_sort::KdSorter;
use super::bvh::LANES;
use crate::progress::memory::{self, ParTryCollect, TryCollect};
use crate::progress::{Progress, Stopped};

/// Points to a cell.
const CELL: usize = LANES.pow(5);

/// About how many points stand for a run, so that a few outliers have no effect.
const SAMPLES: usize = 128;

/// Reorders `sources` by their positions. Runs are equally full however uneven the density is.
pub fn spatial_sort(
    sources: &mut [u32],
    position: impl Fn(u32) -> Vec3 + Sync + Copy,
    progress: &Progress,
) -> Result<(), Stopped> {
    if sources.len() <= CELL {
        return KdSorter::default().sort(&memory::cloned(sources)?, position, sources);
    }
    let mut tiled = memory::zeroed(sources.len())?;
    slabs::tile(sources, &mut tiled, &mut memory::zeroed(sources.len())?, position, progress)?;

    let centre = |cell: &[u32]| sample(cell).map(position).sum::<Vec3>() / sample(cell).len() as f32;
    let order = order_of(&tiled.par_chunks_exact(CELL).map(centre).try_collect_vec()?)?;
    // A last cell that is not full stays last.
    let cells = order.iter().map(|&cell| &tiled[cell as usize * CELL..][..CELL]).chain([&tiled[order.len() * CELL..]]);
    // A bridge makes one sorter for each thread.
    cells.zip(sources.chunks_mut(CELL)).par_bridge().try_for_each_init(KdSorter::default, |sorter, (cell, sorted)| {
        progress.check()?;
        sorter.sort(cell, position, sorted)
    })
}

fn order_of(centres: &[Vec3]) -> Result<Vec<u32>, Stopped> {
    let cells = (0..centres.len() as u32).try_collect_vec()?;
    let mut order = memory::zeroed(cells.len())?;
    KdSorter::default().sort(&cells, |cell| centres[cell as usize], &mut order)?;
    Ok(order)
}

fn sample(run: &[u32]) -> impl ExactSizeIterator<Item = u32> {
    run.iter().copied().step_by((run.len() / SAMPLES) | 1)
}

/// An integer that sorts as [`f32::total_cmp`] does, and compares faster.
#[inline(always)]
fn sort_key(coordinate: f32) -> i32 {
    flip_negative(coordinate.to_bits().cast_signed())
}

#[inline(always)]
fn coordinate_of(key: i32) -> f32 {
    f32::from_bits(flip_negative(key).cast_unsigned())
}

#[inline(always)]
fn flip_negative(bits: i32) -> i32 {
    bits ^ (bits >> 31 & i32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(positions: &[Vec3]) -> Vec<Vec3> {
        let mut sources: Vec<u32> = (0..positions.len() as u32).collect();
        spatial_sort(&mut sources, |source| positions[source as usize], &Progress::default()).unwrap();
        let points = sources.iter().map(|&source| positions[source as usize]).collect();
        sources.sort_unstable();
        assert!(sources.into_iter().eq(0..positions.len() as u32));
        points
    }

    #[test]
    fn halves_are_apart_whatever_the_coordinates() {
        let mut random = fastrand::Rng::with_seed(1);
        // Few distinct values make many ties. They lie along x, so that is the axis of the first split.
        let values = [-7.5, -1.0, -0.0, 0.0, 1e-40, 2.0, 9.0, f32::INFINITY];
        for count in [16, 32, 64, 512, 4096, CELL, 2 * CELL] {
            let positions: Vec<Vec3> =
                (0..count).map(|_| Vec3::new(values[random.usize(..values.len())], 0.0, 0.0)).collect();
            let points = sorted(&positions);
            let (left, right) = points.split_at(count / 2);
            let last = left.iter().map(|point| point.x).max_by(f32::total_cmp).unwrap();
            assert!(right.iter().all(|point| last.total_cmp(&point.x).is_le()), "{count}");
        }
    }

    #[test]
    fn any_number_of_any_floats_is_permuted() {
        let mut random = fastrand::Rng::with_seed(2);
        for count in (0..200).chain([513, 1025, 4097, 2 * 4096 + 1, 5 * 4096, CELL + 1, 3 * CELL - 1]) {
            let mut any = || f32::from_bits([random.u32(..), i32::MAX as u32, 0][random.usize(..3)]);
            sorted(&(0..count).map(|_| Vec3::new(any(), any(), any())).collect::<Vec<_>>());
        }
    }

    #[test]
    fn chunks_do_not_overlap_in_clusters_that_are_far_apart() {
        let mut random = fastrand::Rng::with_seed(3);
        let point = |index: usize| Vec3::new(random.f32(), random.f32(), random.f32()) + 1e3 * (index % 2) as f32;
        let points = sorted(&(0..10 * CELL + 77).map(point).collect::<Vec<_>>());
        let volume = |chunk: &[Vec3]| {
            let corner = |pick: fn(Vec3, Vec3) -> Vec3| chunk.iter().copied().reduce(pick).unwrap();
            (corner(Vec3::max) - corner(Vec3::min)).element_product()
        };
        let (within, across): (Vec<f32>, Vec<f32>) = points.chunks(64).map(volume).partition(|&volume| volume < 1.0);
        assert!(within.iter().sum::<f32>() < 2.0 && across.len() < 4, "{}", across.len());
    }
}
