//! What a record leaves to those after it, such as a cell that is stated only when it changes.

use parking_lot::Mutex;

use super::Result;
use crate::progress::memory::{TryGrow, bytes_of};

/// Values that each hold from an offset in a file on. Records are first met in their order, and then read in any.
pub struct Inherited<T>(Mutex<Vec<(u64, T)>>);

impl<T> Default for Inherited<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone + PartialEq> Inherited<T> {
    /// What holds for the record that starts at an offset.
    pub fn at(&self, offset: u64) -> Option<T> {
        let values = self.0.lock();
        values[..values.partition_point(|(start, _)| *start < offset)].last().map(|(_, value)| value.clone())
    }

    /// Notes what holds after the record that starts at an offset.
    pub fn leave(&self, offset: u64, value: T) -> Result<()> {
        let mut values = self.0.lock();
        if values.last().is_none_or(|(start, last)| *start < offset && *last != value) {
            values.try_push((offset, value))?;
        }
        Ok(())
    }

    /// The bytes that it has allocated, given those that a value owns.
    pub fn bytes(&self, owned: impl Fn(&T) -> usize) -> usize {
        let values = self.0.lock();
        bytes_of(&values) + values.iter().map(|(_, value)| owned(value)).sum::<usize>()
    }
}
