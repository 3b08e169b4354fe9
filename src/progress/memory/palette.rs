//! A palette-compressed array: about a byte for each value, where few of them are distinct.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::{TryGrow, bytes_of, concat, zeroed};
use crate::progress::Stopped;

/// Each block of so many values has a palette of its own, which a byte can therefore always index.
const BLOCK: usize = 1 << u8::BITS;
const BLOCKS_PER_TASK: usize = 32;

/// The slots of the hash table in which a block's values are looked up. A collision only repeats an entry.
const SLOT_BITS: u32 = 6;

/// Values of 32 bits.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PaletteArray<T> {
    indices: Vec<u8>,
    /// Where the palette of each block starts among the entries.
    starts: Vec<u32>,
    entries: Vec<T>,
}

impl<T: Pod + Send + Sync> PaletteArray<T> {
    /// So many values, which are worked out on all cores.
    pub fn new(len: usize, value: impl Fn(usize) -> T + Sync) -> Result<Self, Stopped> {
        const TASK: usize = BLOCK * BLOCKS_PER_TASK;
        let mut indices = zeroed::<u8>(len)?;
        let mut starts = zeroed::<u32>(len.div_ceil(BLOCK))?;
        let tasks = indices.par_chunks_mut(TASK).zip(starts.par_chunks_mut(BLOCKS_PER_TASK)).enumerate();
        let palettes = tasks.map(|(task, (indices, starts))| {
            let mut entries = Vec::new();
            let mut values = [T::zeroed(); BLOCK];
            for ((indices, start), first) in indices.chunks_mut(BLOCK).zip(starts).zip((task * TASK..).step_by(BLOCK)) {
                for (offset, slot) in values[..indices.len()].iter_mut().enumerate() {
                    *slot = value(first + offset);
                }
                *start = entries.len() as u32;
                add_palette(&values, indices, &mut entries)?;
            }
            Ok(entries)
        });
        let palettes: Vec<Vec<T>> = palettes.collect::<Result<_, Stopped>>()?;
        let mut entries_before = 0;
        for (starts, entries) in starts.chunks_mut(BLOCKS_PER_TASK).zip(&palettes) {
            starts.iter_mut().for_each(|start| *start += entries_before);
            entries_before += entries.len() as u32;
        }
        Ok(Self { indices, starts, entries: concat(palettes)? })
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// One of the values.
    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        self.entries[self.starts[index / BLOCK] as usize + usize::from(self.indices[index])]
    }

    /// `N` values from a multiple of `N` on, which must be a power of two. Past the end, the first is repeated.
    #[inline(always)]
    pub fn aligned<const N: usize>(&self, first: usize) -> [T; N] {
        let palette = &self.entries[self.starts[first / BLOCK] as usize..];
        let mut values = [T::zeroed(); N];
        for (value, index) in values.iter_mut().zip(padded::<u8, N>(&self.indices[first..])) {
            *value = palette[usize::from(index)];
        }
        values
    }

    /// What it stores for each of a run of values, for whoever prefetches them.
    #[inline(always)]
    pub fn indices(&self, run: Range<usize>) -> &[u8] {
        &self.indices[run]
    }

    /// Each distinct value at least once.
    pub fn entries(&self) -> &[T] {
        &self.entries
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        bytes_of(&self.indices) + bytes_of(&self.starts) + bytes_of(&self.entries)
    }
}

/// The first `N` of some items, of which there must be one. The first stands in for any that are missing.
#[inline(always)]
pub fn padded<T: Copy, const N: usize>(items: &[T]) -> [T; N] {
    match items.first_chunk() {
        Some(&chunk) => chunk,
        None => std::array::from_fn(|index| *items.get(index).unwrap_or(&items[0])),
    }
}

/// Adds the palette of a block's values to `entries`, and gives each value's index in it.
#[inline]
fn add_palette<T: Pod>(values: &[T], indices: &mut [u8], entries: &mut Vec<T>) -> Result<(), Stopped> {
    let start = entries.len();
    entries.try_push(values[0])?;
    let mut slots = [0u8; 1 << SLOT_BITS];
    for (index, value) in indices.iter_mut().zip(values) {
        let word: u32 = bytemuck::cast(*value);
        let slot = &mut slots[(word.wrapping_mul(0x9e37_79b9) >> (u32::BITS - SLOT_BITS)) as usize];
        if bytemuck::cast::<T, u32>(entries[start + usize::from(*slot)]) != word {
            *slot = (entries.len() - start) as u8;
            entries.try_push(*value)?;
        }
        *index = *slot;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_however_many_are_distinct() {
        let mut random = fastrand::Rng::with_seed(1);
        for (length, distinct) in [(0, 1), (1, 9), (20_003, 1), (20_003, 3), (20_003, 100), (20_003, u32::MAX)] {
            let values: Vec<u32> = (0..length).map(|_| random.u32(..distinct)).collect();
            let array = PaletteArray::new(length, |index| values[index]).unwrap();
            assert!((0..length).map(|index| array.get(index)).eq(values.iter().copied()));
            assert!(values.chunks(8).enumerate().all(|(at, run)| array.aligned::<8>(8 * at).starts_with(run)));
            assert!(distinct > 3 || array.bytes() <= length + length / 8);
        }
    }
}
