//! Items grouped by a small whole number, in one array with offsets: the compressed sparse row (CSR) layout.
//!
//! Offsets are 32 bits wide, so there must be fewer than 2³² items.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{Histogram, TryCollect, bytes_of, cloned, filled, zeroed};
use crate::progress::Stopped;

/// A sort on all cores first parts its items into about so many bins of consecutive buckets.
const BINS: usize = 128;

/// Where each bucket starts in an array that is sorted by bucket.
#[derive(Debug, Clone, Default)]
pub struct Offsets {
    /// One for each bucket, and then the end of the last.
    starts: Vec<u32>,
}

impl Offsets {
    /// The offsets of items that are in these buckets, which may come in any order and are all below `buckets`.
    #[inline]
    pub fn count(buckets: usize, bucket_of_each: impl Iterator<Item = usize>) -> Result<Self, Stopped> {
        Ok(Self { starts: running_counts(buckets, bucket_of_each.map(|bucket| bucket + 1))? })
    }

    /// The places of a bucket's items.
    #[inline]
    pub fn range(&self, bucket: usize) -> Range<usize> {
        self.span(bucket..bucket + 1)
    }

    /// The places of the items of consecutive buckets.
    #[inline]
    pub fn span(&self, buckets: Range<usize>) -> Range<usize> {
        self.starts[buckets.start] as usize..self.starts[buckets.end] as usize
    }

    /// The start of each bucket, and then the end of the last.
    pub fn into_starts(self) -> Vec<u32> {
        self.starts
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        bytes_of(&self.starts)
    }
}

/// Items in the order of their buckets.
#[derive(Debug, Clone, Default)]
pub struct Buckets<T> {
    /// Where each bucket's items are.
    pub offsets: Offsets,
    /// All items.
    pub items: Vec<T>,
}

impl<T: Copy> Buckets<T> {
    /// A stable counting sort of `(bucket, item)` pairs, whose buckets are all below `buckets`. They are gone through
    /// twice, and need not be stored.
    #[inline]
    pub fn sort(buckets: usize, pairs: impl DoubleEndedIterator<Item = (usize, T)> + Clone) -> Result<Self, Stopped> {
        // Each offset begins as its bucket's end, and moves to the start as the bucket is filled from the back.
        let mut starts = running_counts(buckets, pairs.clone().map(|(bucket, _)| bucket))?;
        let mut items = match pairs.clone().next() {
            Some((_, any)) => filled(any, starts[buckets] as usize)?,
            None => Vec::new(),
        };
        pairs.rev().for_each(|(bucket, item)| {
            let start = &mut starts[bucket];
            *start -= 1;
            items[*start as usize] = item;
        });
        Ok(Self { offsets: Offsets { starts }, items })
    }

    /// The items of a bucket.
    #[inline]
    pub fn get(&self, bucket: usize) -> &[T] {
        &self.items[self.offsets.range(bucket)]
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        self.offsets.bytes() + bytes_of(&self.items)
    }
}

impl<T: Copy + Zeroable + Send + Sync> Buckets<T> {
    /// The same as [`Buckets::sort`] on all cores, for items that are stored. Each bin is then sorted in a core's cache.
    ///
    /// A vector that is given, and is nearly in order, is sorted in place.
    pub fn par_sort<'a>(
        buckets: usize,
        unsorted: impl Into<Cow<'a, [T]>>,
        bucket_of: impl Fn(T) -> usize + Sync,
    ) -> Result<Self, Stopped>
    where
        T: 'a,
    {
        let unsorted = unsorted.into();
        let count = unsorted.len();
        let shift = (buckets / BINS).next_power_of_two().ilog2();
        let bin_of = |item: T| bucket_of(item) >> shift;
        let histogram = Histogram::new(&unsorted, (buckets >> shift) + 1, bin_of)?;
        let mut items = match unsorted {
            Cow::Owned(items) if items.par_windows(2).all(|pair| bin_of(pair[0]) <= bin_of(pair[1])) => items,
            unsorted => {
                let mut items = zeroed(count)?;
                histogram.targets(&mut items)?.into_par_iter().for_each(|target| {
                    let block = &unsorted[target.items.clone()];
                    target.fill(block.iter().map(|&item| (bin_of(item), item)));
                });
                items
            }
        };
        items.shrink_to_fit();

        let mut starts = zeroed::<u32>(buckets + 1)?;
        let mut rest = &mut items[..];
        let bin = |length: usize| (count - rest.len(), rest.split_off_mut(..length).unwrap_or_default());
        let bins = histogram.totals().into_iter().map(bin).try_collect_vec()?;
        bins.into_par_iter().zip(starts.par_chunks_mut(1 << shift)).try_for_each(|((first, items), starts)| {
            let place_in_bin = |item: T| bucket_of(item) & ((1 << shift) - 1);
            let unsorted = cloned(items)?;
            // Writing first spares each new page a second fault.
            starts.fill(0);
            unsorted.iter().for_each(|&item| starts[place_in_bin(item)] += 1);
            accumulate(starts, first as u32);
            for &item in unsorted.iter().rev() {
                let start = &mut starts[place_in_bin(item)];
                *start -= 1;
                items[*start as usize - first] = item;
            }
            Ok(())
        })?;
        Ok(Self { offsets: Offsets { starts }, items })
    }
}

/// For each number from 0 to `last`, how many of the keys are no greater.
#[inline]
fn running_counts(last: usize, keys: impl Iterator<Item = usize>) -> Result<Vec<u32>, Stopped> {
    let mut counts = zeroed::<u32>(last + 1)?;
    keys.for_each(|key| counts[key] += 1);
    accumulate(&mut counts, 0);
    Ok(counts)
}

/// Adds a total, and all earlier counts, to each count.
#[inline]
fn accumulate(counts: &mut [u32], mut total: u32) {
    for count in counts {
        total += *count;
        *count = total;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_hold_their_items_in_the_order_given() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..100 {
            let count = random.usize(1..20);
            let pairs: Vec<(usize, u32)> = (0..length).map(|item| (random.usize(..count), item)).collect();
            let buckets = Buckets::sort(count, pairs.iter().copied()).unwrap();
            let offsets = Offsets::count(count, pairs.iter().map(|&(bucket, _)| bucket)).unwrap();
            for bucket in 0..count {
                let expected: Vec<u32> =
                    pairs.iter().filter_map(|&(own, item)| (own == bucket).then_some(item)).collect();
                assert_eq!(buckets.get(bucket), expected);
                assert_eq!(buckets.items[offsets.range(bucket)], expected);
            }
            assert_eq!(offsets.span(0..count), 0..pairs.len());
        }
    }

    #[test]
    fn all_cores_sort_as_one_does() {
        let mut random = fastrand::Rng::with_seed(2);
        for (count, length) in [(0, 0), (1, 5), (127, 1000), (256, 0), (4096, 50_000), (70_001, 40_000)] {
            let pairs: Vec<[usize; 2]> = (0..length).map(|item| [random.usize(..count), item]).collect();
            let expected = Buckets::sort(count, pairs.iter().map(|&pair| (pair[0], pair))).unwrap();
            for given in [pairs, expected.items.clone()] {
                let sorted = Buckets::par_sort(count, given, |pair| pair[0]).unwrap();
                assert!(sorted.items == expected.items && sorted.offsets.starts == expected.offsets.starts);
            }
        }
    }
}
