//! Orders points so that every aligned run of 8, 64, 512, … of them is a cell of a k-d tree.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::tree::LANES;
use crate::progress::{Progress, Stopped};

/// Runs longer than this are worth another thread, and a look at whether the job is still wanted.
const LONG_RUN: usize = 8192;

/// How many points of a run choose its axis. A few stray points then have no say.
const SAMPLES: usize = 32;

/// A position, and what it belongs to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    pub position: Vec3,
    pub source: u32,
}

/// Splits at medians, so that runs are equally full however uneven the density is.
pub fn arrange(points: &mut [Point], progress: &Progress) -> Result<(), Stopped> {
    let count = points.len();
    if count <= LANES {
        return Ok(());
    }
    let run = LANES.pow((count - 1).ilog(LANES));
    let middle = count.div_ceil(run) / 2 * run;
    let sample = points.iter().step_by(count.div_ceil(SAMPLES) | 1).map(|&point| bytemuck::cast(point));
    let (low, high) = sample.fold((Vec4::MAX, Vec4::MIN), |(low, high), p| (low.min(p), high.max(p)));
    match (high.truncate() - low.truncate()).max_position() {
        0 => split::<0>(points, middle),
        1 => split::<1>(points, middle),
        _ => split::<2>(points, middle),
    }
    let (left, right) = points.split_at_mut(middle);
    if count < LONG_RUN {
        return arrange(left, progress).and(arrange(right, progress));
    }
    progress.check()?;
    let (left, right) = rayon::join(|| arrange(left, progress), || arrange(right, progress));
    left.and(right)
}

fn split<const AXIS: usize>(points: &mut [Point], middle: usize) {
    if let Ok(run) = points.try_into() {
        sort_by_rank::<AXIS, 16>(run);
    } else if let Ok(run) = points.try_into() {
        sort_by_rank::<AXIS, 32>(run);
    } else {
        points.select_nth_unstable_by(middle, |a, b| {
            if a.position[AXIS] < b.position[AXIS] { std::cmp::Ordering::Less } else { std::cmp::Ordering::Greater }
        });
    }
}

/// Compares all with all, which for so few takes less time than the branches of a quickselect do.
fn sort_by_rank<const AXIS: usize, const N: usize>(points: &mut [Point; N]) {
    // Whole numbers in the order of the coordinates, made distinct by their lowest bits.
    let keys: [i32; N] = std::array::from_fn(|index| {
        let bits = points[index].position[AXIS].to_bits() as i32;
        (bits ^ (bits >> 31 & i32::MAX)) & -(N as i32) | index as i32
    });
    let mut ranks = [0u32; N];
    for other in keys {
        ranks.iter_mut().zip(keys).for_each(|(rank, key)| *rank += u32::from(other < key));
    }
    (*points).into_iter().zip(ranks).for_each(|(point, rank)| points[rank as usize % N] = point);
}

/// Sorts items by their home, which is under `homes`. Also gives where each home's items start, and the last one's end.
pub fn file<T: Copy>(items: Vec<T>, homes: usize, home: impl Fn(&T) -> usize) -> (Vec<T>, Vec<u32>) {
    let mut starts = vec![0; homes + 1];
    items.iter().for_each(|item| starts[home(item)] += 1);
    (1..=homes).for_each(|home| starts[home] += starts[home - 1]);
    let mut filed = items.clone();
    for item in &items {
        starts[home(item)] -= 1;
        filed[starts[home(item)] as usize] = *item;
    }
    (filed, starts)
}
