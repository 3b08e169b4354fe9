//! Sets of ids as sparse bit sets. What is visible lies scattered, but in clusters, since ids follow the chunks.

use std::ops::Range;

use super::DrawList;
use crate::simd::each_bit;

/// Ids to a word.
pub const WORD: u32 = u64::BITS;

/// How many words a builder has at hand. A tile seldom shows more.
const CACHED_WORDS: usize = 1024;

/// 2³² over the golden ratio, which scatters neighbouring words over the cache.
const FIBONACCI_HASH: u32 = 0x9e37_79b9;

/// Some of the [`WORD`] ids from a multiple of that on.
#[derive(Debug, Clone, Copy, Default)]
pub struct IdWord {
    pub first: u32,
    pub bits: u64,
}

/// Words in rising order. None is empty.
#[derive(Debug, Clone, Default)]
pub struct IdSet(Vec<IdWord>);

impl IdSet {
    /// The union of some sets.
    pub(super) fn union(sets: impl Iterator<Item = Self>) -> Self {
        let mut words: Vec<_> = sets.flat_map(|set| set.0).collect();
        // This sort merges what is in order already.
        words.sort_by_key(|word| word.first);
        Self::from_sorted(words)
    }

    fn from_sorted(mut words: Vec<IdWord>) -> Self {
        words.dedup_by(|later, earlier| {
            let is_same = later.first == earlier.first;
            earlier.bits |= if is_same { later.bits } else { 0 };
            is_same
        });
        Self(words)
    }

    pub(super) fn words(&self) -> &[IdWord] {
        &self.0
    }

    /// Ranges of [`WORD`] ids that together hold all of the set's.
    pub fn covering_ranges(&self) -> impl Iterator<Item = Range<u32>> + Clone {
        self.0.iter().map(|word| word.first..word.first.saturating_add(WORD))
    }

    /// The same ids, as runs.
    pub fn to_list(&self) -> DrawList {
        let mut list = DrawList::default();
        for &IdWord { first, bits } in &self.0 {
            each_bit(bits).map(|bit| first + bit as u32).for_each(|id| list.push(id..id + 1));
        }
        list
    }
}

/// Gathers ids that come in any order, and often again.
pub(super) struct IdSetBuilder {
    /// A direct-mapped cache.
    cached: Box<[IdWord; CACHED_WORDS]>,
    evicted: Vec<IdWord>,
}

impl Default for IdSetBuilder {
    fn default() -> Self {
        Self { cached: Box::new([IdWord::default(); CACHED_WORDS]), evicted: Vec::new() }
    }
}

impl IdSetBuilder {
    /// Adds ids, with no branch that depends on them.
    #[inline(always)]
    pub fn extend(&mut self, ids: &[u32]) {
        let mut len = self.evicted.len();
        self.evicted.resize(len + ids.len(), IdWord::default());
        for &id in ids {
            let first = id - id % WORD;
            let hash = (id / WORD).wrapping_mul(FIBONACCI_HASH) >> (u32::BITS - CACHED_WORDS.ilog2());
            let word = &mut self.cached[hash as usize];
            let is_cached = word.first == first;
            self.evicted[len] = *word;
            len += usize::from(!is_cached & (word.bits != 0));
            *word = IdWord { first, bits: std::hint::select_unpredictable(is_cached, word.bits, 0) | 1 << (id % WORD) };
        }
        self.evicted.truncate(len);
    }

    pub fn finish(self) -> IdSet {
        let mut words = self.evicted;
        words.extend(self.cached.iter().filter(|word| word.bits != 0));
        words.sort_unstable_by_key(|word| word.first);
        IdSet::from_sorted(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_just_the_ids_that_were_added() {
        let mut random = fastrand::Rng::with_seed(1);
        for limit in [1, 300, 200_000, u32::MAX] {
            let mut ids: Vec<u32> = (0..20_000).map(|_| random.u32(..limit)).chain([0, limit - 1]).collect();
            let set = IdSet::union(ids.chunks(9000).map(|ids| {
                let mut builder = IdSetBuilder::default();
                ids.chunks(700).for_each(|ids| builder.extend(ids));
                builder.finish()
            }));
            ids.sort_unstable();
            assert_eq!(set.to_list(), DrawList::from_sorted(&ids));
        }
    }
}
