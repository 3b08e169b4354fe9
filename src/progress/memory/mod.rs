//! Fallible allocation, within one memory budget for the whole process.
//!
//! An ordinary allocation that fails aborts the process, and Linux kills one that touches more than it has. So every
//! array whose length follows from the input is allocated here, and a lack of memory is [`Stopped::Memory`]. No caller
//! states a size in bytes: it follows from the type and the length.
//!
//! | In place of | Write |
//! |---|---|
//! | `Vec::with_capacity(n)` | [`with_capacity`] |
//! | `vec![0; n]`, `vec![value; n]` | [`zeroed`], [`filled`] |
//! | `clone()`, `to_vec()`, `concat()` | [`cloned`], [`concat()`] |
//! | `reserve`, `push`, `extend`, `resize` | [`TryGrow`] |
//! | `collect()`, on one core or all | [`TryCollect`], [`ParTryCollect`] |
//! | A counting sort | [`Offsets`], [`Buckets`]; on all cores, [`Histogram`] |
//! | A long array of few distinct values | [`PaletteArray`] |
//! | Memory that a driver or a library allocates | [`claim`] |
//!
//! Small arrays may come here too, and should where there can be many. They cost one addition for each allocation, and
//! are checked against the budget in batches.

mod allocator;
mod buckets;
mod budget;
mod histogram;
mod palette;
mod system;

use std::collections::{HashMap, LinkedList};
use std::hash::{BuildHasher, Hash};
use std::mem::MaybeUninit;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::Stopped;
pub use allocator::{FreedBlockReuse, return_free_pages, tune_allocator};
pub use buckets::{Buckets, Offsets};
use budget::BUDGET;
pub use budget::MemoryClaim;
pub use histogram::{BlockTarget, Histogram};
pub use palette::{PaletteArray, padded};

/// The least capacity of a vector that has grown.
const MIN_CAPACITY: usize = 4;

/// An empty vector with room for exactly so many items.
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>, Stopped> {
    let mut vector = Vec::new();
    vector.make_exact_room(capacity)?;
    Ok(vector)
}

/// So many zeros. As with `vec![0; length]`, the pages of a large array are not touched until they are used.
pub fn zeroed<T: Zeroable>(length: usize) -> Result<Vec<T>, Stopped> {
    BUDGET.zeroed(length)
}

/// So many clones of a value.
pub fn filled<T: Clone>(value: T, length: usize) -> Result<Vec<T>, Stopped> {
    let mut vector = with_capacity(length)?;
    vector.resize(length, value);
    Ok(vector)
}

/// A clone of some items. What the items themselves own is cloned in the ordinary way.
pub fn cloned<T: Clone>(items: &[T]) -> Result<Vec<T>, Stopped> {
    let mut vector = with_capacity(items.len())?;
    vector.extend_from_slice(items);
    Ok(vector)
}

/// The items of several vectors, in order. Each vector is freed as soon as it has been moved.
pub fn concat<T>(mut vectors: Vec<Vec<T>>) -> Result<Vec<T>, Stopped> {
    if vectors.len() == 1 {
        return Ok(vectors.swap_remove(0));
    }
    let mut joined = with_capacity(vectors.iter().map(Vec::len).sum())?;
    vectors.into_iter().for_each(|mut vector| joined.append(&mut vector));
    Ok(joined)
}

/// Touches each page of a vector's spare room, on all cores, so that one thread can then fill it without page faults.
pub fn prefault<T: Send>(vector: &mut Vec<T>) {
    const PAGE: usize = 4 << 10;
    const PAGES_PER_TASK: usize = 256;
    let pages = vector.spare_capacity_mut().par_chunks_mut((PAGE / size_of::<T>()).max(1));
    pages.with_min_len(PAGES_PER_TASK).for_each(|page| page[0] = MaybeUninit::zeroed());
}

/// The bytes that a vector has allocated, without what its items own.
pub fn bytes_of<T>(vector: &Vec<T>) -> usize {
    vector.capacity() * size_of::<T>()
}

/// Sets memory aside that something else is about to allocate, such as a GL buffer or a library's scratch space.
///
/// Hold the claim until that memory has been allocated and written. From then on the system's own figures show it.
pub fn claim(bytes: usize) -> Result<MemoryClaim<'static>, Stopped> {
    BUDGET.claim(bytes)
}

/// Fails unless a library can map so many more bytes, of which it will touch few.
pub fn require_addresses(bytes: usize) -> Result<(), Stopped> {
    let is_within_limits = bytes <= system::free_addresses();
    if is_within_limits && system::can_allocate(bytes) { Ok(()) } else { Err(Stopped::Memory(bytes)) }
}

/// Makes room in a hash map for so many more entries.
pub fn make_room_in_map<K: Eq + Hash, V, S: BuildHasher>(
    map: &mut HashMap<K, V, S>,
    additional: usize,
) -> Result<(), Stopped> {
    let entries = map.len().saturating_add(additional);
    if entries <= map.capacity() {
        return Ok(());
    }
    let bytes = hash_table_bytes::<(K, V)>(entries);
    let _claim = claim(bytes)?;
    map.try_reserve(additional).or(Err(Stopped::Memory(bytes)))
}

/// The bytes that a hash map has allocated, to within a few, without what its entries own.
pub fn bytes_of_map<K, V, S>(map: &HashMap<K, V, S>) -> usize {
    if map.capacity() == 0 { 0 } else { hash_table_bytes::<(K, V)>(map.capacity()) }
}

/// The standard table has a power of two of slots, at least an eighth of them empty, and a control byte for each.
fn hash_table_bytes<Entry>(entries: usize) -> usize {
    let slots = entries.saturating_add(entries.div_ceil(7)).checked_next_power_of_two().unwrap_or(usize::MAX);
    slots.saturating_mul(size_of::<Entry>() + 1)
}

/// The ways in which a vector grows, made fallible. While there is room, they cost what the ordinary ones do.
pub trait TryGrow<T> {
    /// As `reserve`: the capacity at least doubles, or where memory is short, grows by an eighth.
    fn make_room(&mut self, additional: usize) -> Result<(), Stopped>;
    /// As `reserve_exact`.
    fn make_exact_room(&mut self, additional: usize) -> Result<(), Stopped>;
    /// As `push`.
    fn try_push(&mut self, item: T) -> Result<(), Stopped>;
    /// As `extend`. After a failure, some of the items may have been added.
    fn try_extend(&mut self, items: impl IntoIterator<Item = T>) -> Result<(), Stopped>;
    /// As `extend_from_slice`.
    fn try_extend_from_slice(&mut self, items: &[T]) -> Result<(), Stopped>
    where
        T: Clone;
    /// As `resize`.
    fn try_resize(&mut self, length: usize, value: T) -> Result<(), Stopped>
    where
        T: Clone;
}

impl<T> TryGrow<T> for Vec<T> {
    #[inline]
    fn make_room(&mut self, additional: usize) -> Result<(), Stopped> {
        if additional <= self.capacity() - self.len() { Ok(()) } else { grow_amortised(self, additional) }
    }

    fn make_exact_room(&mut self, additional: usize) -> Result<(), Stopped> {
        BUDGET.grow(self, self.len().saturating_add(additional))
    }

    #[inline]
    fn try_push(&mut self, item: T) -> Result<(), Stopped> {
        if self.len() == self.capacity() {
            // The item is not handed to the rare path, which would keep it out of registers in the common one.
            grow_amortised(self, 1)?;
        }
        self.push(item);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, items: impl IntoIterator<Item = T>) -> Result<(), Stopped> {
        let mut items = items.into_iter();
        let (least, most) = items.size_hint();
        self.make_room(least)?;
        if most.is_some_and(|most| most <= self.capacity() - self.len()) {
            self.extend(items);
            return Ok(());
        }
        items.try_for_each(|item| self.try_push(item))
    }

    #[inline]
    fn try_extend_from_slice(&mut self, items: &[T]) -> Result<(), Stopped>
    where
        T: Clone,
    {
        self.make_room(items.len()).map(|()| self.extend_from_slice(items))
    }

    #[inline]
    fn try_resize(&mut self, length: usize, value: T) -> Result<(), Stopped>
    where
        T: Clone,
    {
        self.make_room(length.saturating_sub(self.len())).map(|()| self.resize(length, value))
    }
}

#[cold]
fn grow_amortised<T>(vector: &mut Vec<T>, additional: usize) -> Result<(), Stopped> {
    let needed = vector.len().saturating_add(additional).max(MIN_CAPACITY);
    let capacity = vector.capacity();
    BUDGET.grow(vector, needed.max(2 * capacity)).or_else(|_| BUDGET.grow(vector, needed.max(capacity + capacity / 8)))
}

/// `collect`, made fallible.
pub trait TryCollect: Iterator + Sized {
    /// The items as a vector, which has no spare room if the iterator knows its length.
    #[inline]
    fn try_collect_vec(self) -> Result<Vec<Self::Item>, Stopped> {
        let mut vector = with_capacity(self.size_hint().0)?;
        vector.try_extend(self)?;
        Ok(vector)
    }
}

impl<I: Iterator> TryCollect for I {}

/// rayon's `collect`, made fallible.
pub trait ParTryCollect: ParallelIterator {
    /// The items as a vector, in order. As in rayon, they are written in place if their number is known, and else
    /// gathered by each thread and then joined.
    fn try_collect_vec(self) -> Result<Vec<Self::Item>, Stopped> {
        if let Some(length) = self.opt_len() {
            let mut vector = with_capacity(length)?;
            vector.par_extend(self);
            return Ok(vector);
        }
        let runs = self.try_fold(Vec::new, |mut run, item| run.try_push(item).map(|()| run));
        concat(runs.collect::<Result<LinkedList<_>, Stopped>>()?.into_iter().collect())
    }
}

impl<I: ParallelIterator> ParTryCollect for I {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_equal_the_ordinary_ones_and_have_no_spare_room() {
        let numbers: Vec<u32> = (0..300_000).collect();
        let exact = [
            (zeroed(5), vec![0; 5]),
            (filled(7, 3), vec![7; 3]),
            (cloned(&numbers), numbers.clone()),
            (concat(vec![vec![1], vec![], vec![2, 3]]), vec![1, 2, 3]),
            (numbers.iter().copied().try_collect_vec(), numbers.clone()),
            (numbers.par_iter().copied().try_collect_vec(), numbers.clone()),
        ];
        for (made, expected) in exact {
            let made = made.unwrap();
            assert!(made == expected && bytes_of(&made) == 4 * expected.len());
        }
        let odd: Vec<u32> = (1..300_000).step_by(2).collect();
        assert!(numbers.iter().copied().filter(|number| number % 2 == 1).try_collect_vec().unwrap() == odd);
        assert!(numbers.par_iter().copied().filter(|number| number % 2 == 1).try_collect_vec().unwrap() == odd);
    }

    #[test]
    fn growth_is_amortised() {
        let mut vector = Vec::new();
        let mut capacities = Vec::new();
        for number in 0..1000 {
            vector.try_push(number).unwrap();
            capacities.push(vector.capacity());
        }
        capacities.dedup();
        assert_eq!(capacities, [4, 8, 16, 32, 64, 128, 256, 512, 1024]);
        assert!(vector.into_iter().eq(0..1000));
    }

    #[test]
    fn impossible_sizes_are_errors_that_leave_the_vector_whole() {
        for length in [1 << 50, usize::MAX / 4, usize::MAX] {
            let mut vector = vec![1u64];
            let outcomes = [
                zeroed::<u64>(length).map(drop),
                filled(1u64, length).map(drop),
                (0..length).try_collect_vec().map(drop),
                (0..length).into_par_iter().try_collect_vec().map(drop),
                vector.make_room(length),
                vector.try_resize(length, 0),
                make_room_in_map(&mut HashMap::<u32, u32>::new(), length),
                claim(length).map(drop),
            ];
            assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Stopped::Memory(bytes)) if *bytes >= length)));
            assert_eq!(vector, [1]);
        }
    }
}
