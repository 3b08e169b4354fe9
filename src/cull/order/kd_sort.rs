//! Sorts the points of one cell as a k-d tree, sixteen at a time. The order is the same at every SIMD level.

use fearless_simd::{Simd, dispatch, i32x16, mask32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3;

use super::{coordinate_of, sort_key};
use crate::cull::bvh::LANES;
use crate::progress::{Stopped, memory};

/// Keys to a vector.
const WIDTH: usize = 16;

/// A run of points has a column of keys for each axis, and then this one of sources.
const SOURCES: usize = 3;
const COLUMNS: usize = 4;

/// The key of the lanes past the end of a column. It is greater than any point's.
const PADDING: i32 = i32::MAX;

/// A run and all that are split from it on the way to any leaf take at most so many times its own room …
const ROOM_PER_RUN: usize = 4;
/// … and so many values more, for their padding.
const ROOM_FOR_PADDING: usize = 1 << 13;

/// After so many guesses at a median by interpolation, every second one halves the range of keys.
const INTERPOLATIONS: usize = 8;

/// Scratch space, which serves one cell after another.
#[derive(Default)]
pub struct KdSorter(Vec<i32>);

impl KdSorter {
    /// Writes `sources` to `sorted`, so that every aligned run of 8, 64, 512, … is a node of the tree.
    pub fn sort(&mut self, sources: &[u32], position: impl Fn(u32) -> Vec3, sorted: &mut [u32]) -> Result<(), Stopped> {
        let count = sources.len();
        let room = ROOM_PER_RUN * COLUMNS * column_length(count) + ROOM_FOR_PADDING;
        if self.0.len() < room {
            self.0 = memory::zeroed(room)?;
        }
        // Vectors that straddle cache lines are slower.
        let aligned = self.0.as_ptr().align_offset(size_of::<[i32; WIDTH]>()) % WIDTH;
        let mut scratch = &mut self.0[aligned..];
        let [x, y, z, numbers] = take_columns(&mut scratch, count);
        numbers[..count].copy_from_slice(bytemuck::cast_slice(sources));
        gather(sources, position, x, y, z);
        dispatch!(crate::simd::level(), simd => {
            for column in [&mut *x, &mut *y, &mut *z] {
                column.iter_mut().for_each(|key| *key = sort_key(bytemuck::cast(*key)).min(PADDING - 1));
            }
            sort_run(simd, [x, y, z, numbers], scratch, bytemuck::cast_slice_mut(sorted));
        });
        Ok(())
    }
}

/// A short loop of its own lets many cache misses overlap.
#[inline(never)]
fn gather(sources: &[u32], position: impl Fn(u32) -> Vec3, x: &mut [i32], y: &mut [i32], z: &mut [i32]) {
    for (((x, y), z), &source) in x.iter_mut().zip(y).zip(z).zip(sources) {
        [*x, *y, *z] = bytemuck::cast(position(source));
    }
}

/// Room for so many values, and for a whole vector that is stored after the last.
#[inline(always)]
fn column_length(count: usize) -> usize {
    count.next_multiple_of(WIDTH) + WIDTH
}

#[inline(always)]
fn take_columns<'a>(scratch: &mut &'a mut [i32], count: usize) -> [&'a mut [i32]; COLUMNS] {
    let length = column_length(count);
    let (x, rest) = std::mem::take(scratch).split_at_mut(length);
    let (y, rest) = rest.split_at_mut(length);
    let (z, rest) = rest.split_at_mut(length);
    let (sources, rest) = rest.split_at_mut(length);
    *scratch = rest;
    [x, y, z, sources]
}

/// Splits a run at a median of its longest side, and then each part. `sorted` has the run's length.
#[simd]
fn sort_run<S: Simd>(simd: S, run: [&mut [i32]; COLUMNS], mut scratch: &mut [i32], sorted: &mut [i32]) {
    let count = sorted.len();
    if count <= LANES {
        return sorted.copy_from_slice(&run[SOURCES][..count]);
    }
    let padded = count.next_multiple_of(WIDTH);
    // Columns that are known to be of one length share their bounds checks.
    let [x, y, z, sources] = run;
    let run = &mut [&mut x[..padded], &mut y[..padded], &mut z[..padded], &mut sources[..padded]];
    if padded > count {
        run[..SOURCES].iter_mut().for_each(|column| column[count..].fill(PADDING));
    }
    let ranges = [key_range(simd, run[0]), key_range(simd, run[1]), key_range(simd, run[2])];
    let axis = Vec3::new(ranges[0].size(), ranges[1].size(), ranges[2].size()).max_position();
    let keys = [&*run[0], run[1], run[2]][axis];

    if count == WIDTH {
        let is_left = lowest_half::<S, 1>(simd, keys)[0];
        let sources = i32x16::from_slice(simd, &run[SOURCES][..WIDTH]);
        let (left, _) = sources.compress(is_left).split();
        let (right, _) = sources.compress(!is_left).split();
        return left.combine(right).store_slice(sorted);
    }
    let node = LANES.pow((count - 1).ilog(LANES));
    let middle = count.div_ceil(node) / 2 * node;
    let mut halves = Halves {
        left: take_columns(&mut scratch, middle),
        right: take_columns(&mut scratch, padded - middle),
        left_count: 0,
    };
    if count == 2 * WIDTH {
        halves.add_all(simd, run, lowest_half::<S, 2>(simd, keys));
    } else if count == 4 * WIDTH {
        halves.add_all(simd, run, lowest_half::<S, 4>(simd, keys));
    } else {
        let mut cut = Cut::find(simd, keys, ranges[axis], count, middle);
        for (index, vector) in keys.as_chunks().0.iter().enumerate() {
            halves.add(simd, run, index, cut.left_lanes(simd, i32x16::load_array_ref(simd, vector)));
        }
    }
    let (left, right) = sorted.split_at_mut(middle);
    sort_run(simd, halves.left, scratch, left);
    sort_run(simd, halves.right, scratch, right);
}

/// The two parts of a run, as they are filled.
struct Halves<'a> {
    left: [&'a mut [i32]; COLUMNS],
    right: [&'a mut [i32]; COLUMNS],
    left_count: usize,
}

impl Halves<'_> {
    /// Adds the points of a run's next vector, which has this index.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, run: &[&mut [i32]; COLUMNS], index: usize, is_left: mask32x16<S>) {
        // Compressing is quick only at the processor's own width.
        let width = S::i32s::LEN;
        let is_left = is_left.to_bitmask();
        if !crate::simd::can_shuffle(simd.level()) {
            return self.add_singly(run, index, is_left);
        }
        for first in (0..WIDTH).step_by(width) {
            let lanes = is_left >> first & ((1 << width) - 1);
            let is_left = S::mask32s::from_bitmask(simd, lanes);
            let start = index * WIDTH + first;
            let right_count = start - self.left_count;
            for (column, values) in run.iter().enumerate() {
                let values = S::i32s::from_slice(simd, &values[start..start + width]);
                values.compress(is_left).store_slice(&mut self.left[column][self.left_count..self.left_count + width]);
                values.compress(!is_left).store_slice(&mut self.right[column][right_count..right_count + width]);
            }
            self.left_count += lanes.count_ones() as usize;
        }
    }

    /// The same a point at a time, given a bit for each. Each value is stored on both sides, so that nothing branches.
    #[inline(always)]
    fn add_singly(&mut self, run: &[&mut [i32]; COLUMNS], index: usize, is_left: u64) {
        let start = index * WIDTH;
        let mut lefts_before = [0; WIDTH];
        let mut lefts = 0;
        for (lane, before) in lefts_before.iter_mut().enumerate() {
            *before = lefts;
            lefts += (is_left >> lane & 1) as usize;
        }
        for (column, values) in run.iter().enumerate() {
            let left = &mut self.left[column][self.left_count..][..WIDTH];
            let right = &mut self.right[column][start - self.left_count..][..WIDTH];
            for (lane, &value) in values[start..][..WIDTH].iter().enumerate() {
                left[lefts_before[lane] % WIDTH] = value;
                right[(lane - lefts_before[lane]) % WIDTH] = value;
            }
        }
        self.left_count += lefts;
    }

    #[inline(always)]
    fn add_all<S: Simd, const N: usize>(&mut self, simd: S, run: &[&mut [i32]; COLUMNS], masks: [mask32x16<S>; N]) {
        for (index, is_left) in masks.into_iter().enumerate() {
            self.add(simd, run, index, is_left);
        }
    }
}

/// The least and the greatest of some keys.
#[derive(Clone, Copy)]
struct KeyRange {
    low: i32,
    high: i32,
}

impl KeyRange {
    #[inline(always)]
    fn size(self) -> f32 {
        coordinate_of(self.high) - coordinate_of(self.low)
    }
}

#[inline(always)]
fn key_range<S: Simd>(simd: S, keys: &[i32]) -> KeyRange {
    let mut low = i32x16::splat(simd, i32::MAX);
    let mut past_high = i32x16::splat(simd, i32::MIN);
    for vector in keys.as_chunks().0 {
        let keys = i32x16::load_array_ref(simd, vector);
        low = low.min(keys);
        // The padding wraps round, and so does not count.
        past_high = past_high.max(keys + 1);
    }
    KeyRange { low: low.reduce_min(), high: past_high.reduce_max() - 1 }
}

/// Which of the keys of `N` vectors are in the lower half. For so few, comparing all with all is quicker than a search.
#[inline(always)]
fn lowest_half<S: Simd, const N: usize>(simd: S, keys: &[i32]) -> [mask32x16<S>; N] {
    let count = (N * WIDTH) as i32;
    let mut distinct = [i32x16::splat(simd, 0); N];
    for (index, vector) in distinct.iter_mut().enumerate() {
        // The lowest bits make the keys distinct.
        let places = i32x16::from_fn(simd, |lane| (index * WIDTH + lane) as i32);
        *vector = i32x16::from_slice(simd, &keys[index * WIDTH..][..WIDTH]) & -count | places;
    }
    let mut ranks = [i32x16::splat(simd, 0); N];
    for others in distinct {
        for other in others.to_array() {
            for (rank, keys) in ranks.iter_mut().zip(distinct) {
                *rank -= keys.simd_gt(other).to_vector();
            }
        }
    }
    let mut masks = [mask32x16::splat(simd, false); N];
    for (mask, rank) in masks.iter_mut().zip(ranks) {
        *mask = rank.simd_lt(count / 2);
    }
    masks
}

/// The keys below `key` go to the left, and so do the first few that equal it.
struct Cut {
    key: i32,
    ties: usize,
}

impl Cut {
    /// The cut that leaves `wanted` of `count` keys to the left. It is found by counting, and moves nothing.
    #[inline(always)]
    fn find<S: Simd>(simd: S, keys: &[i32], mut range: KeyRange, count: usize, wanted: usize) -> Self {
        // The ranks of the keys in `range`.
        let mut ranks = 0..count;
        let mut guesses = 0;
        while range.low < range.high {
            let share = (wanted - ranks.start) as f32 / ranks.len() as f32;
            let guess = match guesses > INTERPOLATIONS && guesses % 2 == 1 {
                true => range.low.midpoint(range.high),
                false => sort_key(coordinate_of(range.low) + share * range.size()),
            };
            let key = guess.max(range.low + 1).min(range.high);
            guesses += 1;

            let mut below = i32x16::splat(simd, 0);
            let mut last_below = i32x16::splat(simd, i32::MIN);
            let mut first_above = i32x16::splat(simd, i32::MAX);
            for vector in keys.as_chunks().0 {
                let keys = i32x16::load_array_ref(simd, vector);
                let is_below = keys.simd_lt(key);
                below -= is_below.to_vector();
                last_below = last_below.max(is_below.select(keys, i32x16::splat(simd, i32::MIN)));
                first_above = first_above.min(is_below.select(i32x16::splat(simd, i32::MAX), keys));
            }
            let rank = below.reduce_sum() as usize;
            if rank == wanted {
                return Self { key, ties: 0 };
            }
            let is_too_low = rank < wanted;
            range.low = std::hint::select_unpredictable(is_too_low, first_above.reduce_min(), range.low);
            range.high = std::hint::select_unpredictable(is_too_low, range.high, last_below.reduce_max());
            ranks = std::hint::select_unpredictable(is_too_low, rank..ranks.end, ranks.start..rank);
        }
        Self { key: range.low, ties: wanted - ranks.start }
    }

    /// Which of the next keys go to the left.
    #[inline(always)]
    fn left_lanes<S: Simd>(&mut self, simd: S, keys: i32x16<S>) -> mask32x16<S> {
        let is_below = keys.simd_lt(self.key);
        if self.ties == 0 {
            return is_below;
        }
        let equal = keys.simd_eq(self.key).to_bitmask();
        let mut later = equal;
        while later != 0 && self.ties > 0 {
            later &= later - 1;
            self.ties -= 1;
        }
        is_below | mask32x16::from_bitmask(simd, equal & !later)
    }
}
