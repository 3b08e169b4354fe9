//! Items grouped by a small whole number, in one array with offsets: the compressed sparse row (CSR) layout.
//!
//! Offsets are 32 bits wide, so there must be fewer than 2³² items.

use std::ops::Range;

use super::{bytes_of, filled, zeroed};
use crate::progress::Stopped;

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
    #[inline]
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    /// The same, as a vector.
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

/// For each number from 0 to `last`, how many of the keys are no greater.
#[inline]
fn running_counts(last: usize, keys: impl Iterator<Item = usize>) -> Result<Vec<u32>, Stopped> {
    let mut counts = zeroed::<u32>(last + 1)?;
    keys.for_each(|key| counts[key] += 1);
    let mut total = 0;
    for count in &mut counts {
        total += *count;
        *count = total;
    }
    Ok(counts)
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
}
