//! Orders points so that every aligned run of 8, 64, 512, … of them is a cell of a k-d tree.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::bvh::LANES;
use crate::progress::{Progress, Stopped};

/// Runs longer than this are worth another thread, and a check for a cancel.
const LONG_RUN: usize = 8192;

/// How many points of a run choose its axis. A few outliers then have no effect.
const SAMPLES: usize = 32;

/// A position, and what it belongs to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SourcePoint {
    /// The coordinates as integers that sort as [`f32::total_cmp`] does, and compare faster.
    keys: [i32; 3],
    pub source: u32,
}

impl SourcePoint {
    pub fn new(position: Vec3, source: u32) -> Self {
        Self { keys: bytemuck::cast::<_, [i32; 3]>(position).map(flip_negative), source }
    }

    pub fn position(self) -> Vec3 {
        bytemuck::cast(self.keys.map(flip_negative))
    }

    /// The position as a SIMD vector, whose `w` means nothing.
    fn padded_position(self) -> Vec4 {
        bytemuck::cast(bytemuck::cast::<_, [i32; 4]>(self).map(flip_negative))
    }
}

/// Converts between the bits of an `f32` and its key, in either direction.
fn flip_negative(bits: i32) -> i32 {
    bits ^ (bits >> 31 & i32::MAX)
}

/// Splits at medians, so that runs are equally full however uneven the density is.
pub fn kd_sort(points: &mut [SourcePoint], progress: &Progress) -> Result<(), Stopped> {
    let count = points.len();
    if count <= LANES {
        return Ok(());
    }
    let run = LANES.pow((count - 1).ilog(LANES));
    let middle = count.div_ceil(run) / 2 * run;
    let sample = points.iter().step_by(count.div_ceil(SAMPLES) | 1).map(|point| point.padded_position());
    let (low, high) = sample.fold((Vec4::MAX, Vec4::MIN), |(low, high), p| (low.min(p), high.max(p)));
    match (high.truncate() - low.truncate()).max_position() {
        0 => split::<0>(points, middle),
        1 => split::<1>(points, middle),
        _ => split::<2>(points, middle),
    }
    let (left, right) = points.split_at_mut(middle);
    if count < LONG_RUN {
        return kd_sort(left, progress).and(kd_sort(right, progress));
    }
    progress.check()?;
    let (left, right) = rayon::join(|| kd_sort(left, progress), || kd_sort(right, progress));
    left.and(right)
}

fn split<const AXIS: usize>(points: &mut [SourcePoint], middle: usize) {
    if let Ok(run) = points.try_into() {
        rank_sort::<AXIS, 16>(run);
    } else if let Ok(run) = points.try_into() {
        rank_sort::<AXIS, 32>(run);
    } else {
        points.select_nth_unstable_by_key(middle, |point| point.keys[AXIS]);
    }
}

/// Compares all with all, which for so few takes less time than the branches of a quickselect do.
fn rank_sort<const AXIS: usize, const N: usize>(points: &mut [SourcePoint; N]) {
    // The lowest bits make the keys distinct.
    let keys: [i32; N] = std::array::from_fn(|index| points[index].keys[AXIS] & -(N as i32) | index as i32);
    let mut ranks = [0u32; N];
    for other in keys {
        ranks.iter_mut().zip(keys).for_each(|(rank, key)| *rank += u32::from(other < key));
    }
    (*points).into_iter().zip(ranks).for_each(|(point, rank)| points[rank as usize % N] = point);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_are_apart_whatever_the_coordinates() {
        let mut random = fastrand::Rng::with_seed(1);
        // Few distinct values make many ties. They lie along x, so that is the axis of the first split.
        let values = [-7.5, -1.0, -0.0, 0.0, 1e-40, 2.0, 9.0, f32::INFINITY];
        for count in [16, 32, 64, 512, 4096] {
            let positions: Vec<Vec3> =
                (0..count).map(|_| Vec3::new(values[random.usize(..values.len())], 0.0, 0.0)).collect();
            let mut points: Vec<_> =
                positions.iter().zip(0..).map(|(&at, source)| SourcePoint::new(at, source)).collect();
            kd_sort(&mut points, &Progress::default()).unwrap();
            for point in &points {
                assert_eq!(point.position().x.to_bits(), positions[point.source as usize].x.to_bits());
            }
            let (left, right) = points.split_at(count / 2);
            let x = |point: &SourcePoint| point.position().x;
            let last = left.iter().map(x).max_by(f32::total_cmp).unwrap();
            assert!(right.iter().all(|point| last.total_cmp(&x(point)).is_le()), "{count}");
        }
    }
}
