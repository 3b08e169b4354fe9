//! Ways to move the rows of a structure's columns.

use bytemuck::Zeroable;
use rayon::prelude::*;

use crate::progress::Stopped;
use crate::progress::memory::{self, Histogram, ParTryCollect, TryGrow};

/// The rows of a bin fit a core's cache, and a `u16` tells them apart.
const BIN_ROWS: usize = 1 << u16::BITS;

/// A column is moved in so many steps, after each of which a part of the old one is freed.
const STEPS: usize = 4;

/// What a column holds.
pub trait RowValue: Copy + PartialEq + Zeroable + Send + Sync {}
impl<T: Copy + PartialEq + Zeroable + Send + Sync> RowValue for T {}

/// A new order of rows.
pub trait RowOrder {
    /// How many rows there will be.
    fn rows(&self) -> usize;

    /// Moves the values of a column.
    fn move_values<T: RowValue>(&self, values: &mut Vec<T>) -> Result<(), Stopped>;

    /// The same, but a column that is empty or constant is not worth moving.
    fn apply<T: RowValue>(&self, values: &mut Vec<T>) -> Result<(), Stopped> {
        let Some(&first) = values.first() else { return Ok(()) };
        // Without an early exit, a run is checked with vector instructions.
        let is_constant = |run: &[T]| run.iter().fold(true, |all, &value| all & (value == first));
        if values.par_chunks(BIN_ROWS).all(is_constant) {
            return values.try_resize(self.rows(), first);
        }
        self.move_values(values)
    }
}

/// The old row of each new one. Rows may be repeated.
impl RowOrder for Vec<u32> {
    fn rows(&self) -> usize {
        self.len()
    }

    fn move_values<T: RowValue>(&self, values: &mut Vec<T>) -> Result<(), Stopped> {
        *values = self.par_iter().map(|&row| values[row as usize]).try_collect_vec()?;
        Ok(())
    }
}

/// The order of ids that are 1 to n. Values go first to the bin of their id and then to their place in it, since going
/// there at once would miss the cache every time, and would need the old and the new column in full.
pub struct IdPermutation<'a> {
    ids: &'a [i32],
    histogram: Histogram,
    /// The place within its bin of each value, once they have been sorted by bin.
    places: Vec<u16>,
}

impl<'a> IdPermutation<'a> {
    /// None unless each number from 1 to their count is among the ids.
    pub fn new(ids: &'a [i32]) -> Result<Option<Self>, Stopped> {
        let bins = ids.len().div_ceil(BIN_ROWS);
        // One more bin takes the ids that are out of range.
        let bin = |id| if row_of(id) < ids.len() { row_of(id) / BIN_ROWS } else { bins };
        let histogram = Histogram::new(ids, bins + 1, bin)?;
        if !ids.chunks(BIN_ROWS).zip(histogram.totals()).all(|(rows, count)| rows.len() == count) {
            return Ok(None);
        }
        let mut places = memory::zeroed(ids.len())?;
        histogram.targets(&mut places)?.into_par_iter().for_each(|target| {
            let rows = ids[target.items.clone()].iter().map(|&id| row_of(id));
            target.fill(rows.map(|row| (row / BIN_ROWS, row as u16)));
        });
        let are_distinct = |places: &[u16]| {
            let mut is_taken = [false; BIN_ROWS];
            places.iter().for_each(|&place| is_taken[usize::from(place)] = true);
            is_taken[..places.len()].iter().fold(true, |all, &is_taken| all & is_taken)
        };
        Ok(places.par_chunks(BIN_ROWS).all(are_distinct).then_some(Self { ids, histogram, places }))
    }
}

impl RowOrder for IdPermutation<'_> {
    fn rows(&self) -> usize {
        self.ids.len()
    }

    fn move_values<T: RowValue>(&self, values: &mut Vec<T>) -> Result<(), Stopped> {
        let mut moved = memory::zeroed(values.len())?;
        let mut targets = self.histogram.targets(&mut moved)?;
        let step = targets.len().div_ceil(STEPS);
        while !targets.is_empty() {
            let last = targets.split_off(targets.len().saturating_sub(step));
            let kept = last[0].items.start;
            last.into_par_iter().for_each(|target| {
                let bins = self.ids[target.items.clone()].iter().map(|&id| row_of(id) / BIN_ROWS);
                let items = bins.zip(values[target.items.clone()].iter().copied());
                target.fill(items);
            });
            values.truncate(kept);
            values.shrink_to_fit();
        }
        drop(targets);
        // A bridge makes one buffer for each thread.
        let bins = moved.chunks_mut(BIN_ROWS).zip(self.places.chunks(BIN_ROWS)).par_bridge();
        bins.try_for_each_init(Vec::new, |unsorted, (bin, places)| {
            unsorted.clear();
            unsorted.try_extend_from_slice(bin)?;
            places.iter().zip(&*unsorted).for_each(|(&place, &value)| bin[usize::from(place)] = value);
            Ok(())
        })?;
        *values = moved;
        Ok(())
    }
}

#[inline]
fn row_of(id: i32) -> usize {
    id.cast_unsigned().wrapping_sub(1) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_follow_their_ids_if_those_are_a_permutation() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [2, 1000, BIN_ROWS as i32, 3 * BIN_ROWS as i32 + 7] {
            let mut ids: Vec<i32> = (1..=count).collect();
            random.shuffle(&mut ids);
            let mut values: Vec<i32> = ids.iter().map(|id| 3 * id).collect();
            IdPermutation::new(&ids).unwrap().unwrap().apply(&mut values).unwrap();
            assert!(values.into_iter().eq((1..=count).map(|id| 3 * id)));

            let first = ids.iter().position(|&id| id == 1).unwrap();
            for wrong in [0, -1, 2, count, count + 1, i32::MIN] {
                ids[first] = wrong;
                assert!(IdPermutation::new(&ids).unwrap().is_none(), "{wrong} of {count}");
            }
        }
    }
}
