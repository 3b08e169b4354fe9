//! A stable counting sort on all cores: each block of the input counts its keys, and then fills runs of its own.

use std::ops::Range;

use rayon::prelude::*;

use super::{TryCollect, with_capacity, zeroed};
use crate::progress::Stopped;

/// The input is cut into about so many blocks, within these bounds on their length.
const BLOCKS: usize = 64;
const MIN_BLOCK: usize = 1 << 14;
const MAX_BLOCK: usize = 1 << 18;

/// How many items of each block of an array fall into each bin.
pub struct Histogram {
    len: usize,
    bins: usize,
    blocks: Vec<Vec<u32>>,
}

/// Where the items of one block go.
pub struct BlockTarget<'a, T> {
    /// The places of those items in the input.
    pub items: Range<usize>,
    /// For each bin, the room that is left for them.
    runs: Vec<std::slice::IterMut<'a, T>>,
}

impl Histogram {
    /// Counts some keys by their bins, which must all be below `bins`.
    pub fn new<K: Copy + Sync>(keys: &[K], bins: usize, bin: impl Fn(K) -> usize + Sync) -> Result<Self, Stopped> {
        let count = |block: &[K]| {
            let mut counts = zeroed::<u32>(bins)?;
            block.iter().for_each(|&key| counts[bin(key)] += 1);
            Ok(counts)
        };
        let blocks = keys.par_chunks(block_length(keys.len())).map(count).collect::<Result<_, Stopped>>()?;
        Ok(Self { len: keys.len(), bins, blocks })
    }

    /// The number of items in each bin.
    pub fn totals(&self) -> Vec<usize> {
        let mut totals = vec![0; self.bins];
        for counts in &self.blocks {
            totals.iter_mut().zip(counts).for_each(|(total, &count)| *total += count as usize);
        }
        totals
    }

    /// The same with wider bins, given the new bin of each old one in ascending order.
    pub fn merged(self, new_bins: &[u16]) -> Self {
        let bins = new_bins.last().map_or(0, |&last| usize::from(last) + 1);
        let merge = |old: Vec<u32>| {
            let mut counts = vec![0; bins];
            new_bins.iter().zip(old).for_each(|(&bin, count)| counts[usize::from(bin)] += count);
            counts
        };
        Self { bins, blocks: self.blocks.into_par_iter().map(merge).collect(), ..self }
    }

    /// Shares out an array of the input's length among the blocks, so that filling them sorts the items by bin.
    pub fn targets<'a, T>(&self, mut sorted: &'a mut [T]) -> Result<Vec<BlockTarget<'a, T>>, Stopped> {
        let length = block_length(self.len);
        let target = |start: usize| {
            Ok(BlockTarget { items: start..self.len.min(start + length), runs: with_capacity(self.bins)? })
        };
        let targets = (0..self.len).step_by(length).map(target).try_collect_vec()?;
        let mut targets = targets.into_iter().collect::<Result<Vec<_>, Stopped>>()?;
        for bin in 0..self.bins {
            for (target, counts) in targets.iter_mut().zip(&self.blocks) {
                target.runs.push(sorted.split_off_mut(..counts[bin] as usize).unwrap_or_default().iter_mut());
            }
        }
        Ok(targets)
    }
}

impl<T> BlockTarget<'_, T> {
    /// Stores the block's items, each given with its bin.
    #[inline]
    pub fn fill(mut self, items: impl Iterator<Item = (usize, T)>) {
        for (bin, item) in items {
            if let Some(place) = self.runs[bin].next() {
                *place = item;
            }
        }
    }
}

fn block_length(len: usize) -> usize {
    len.div_ceil(BLOCKS).clamp(MIN_BLOCK, MAX_BLOCK)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filled_targets_are_a_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in [0, 1, 100, 3 * MIN_BLOCK + 5] {
            let keys: Vec<usize> = (0..length).map(|_| random.usize(..6)).collect();
            let histogram = Histogram::new(&keys, 6, |key| key).unwrap().merged(&[0, 0, 1, 1, 2, 2]);
            let mut sorted = vec![0; length];
            for target in histogram.targets(&mut sorted).unwrap() {
                let items = target.items.clone();
                target.fill(items.map(|item| (keys[item] / 2, item)));
            }
            let mut expected: Vec<usize> = (0..length).collect();
            expected.sort_by_key(|&item| keys[item] / 2);
            assert!(sorted == expected);
            assert_eq!(histogram.totals()[1], keys.iter().filter(|&key| key / 2 == 1).count());
        }
    }
}
