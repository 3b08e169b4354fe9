//! Values that have been given to some atoms of a file, by runs of their places in it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::progress::Stopped;
use crate::progress::memory::{self, TryGrow};

/// The first place of a run, the place after its last, and its value.
type Run<T> = (u32, u32, T);

/// A value for each of some runs, which are in order and apart. It is copied, compared and hashed in constant time.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Vec<Run<T>>", into = "Vec<Run<T>>")]
#[serde(bound(serialize = "T: Clone + Serialize", deserialize = "T: Hash + Deserialize<'de>"))]
pub struct RunValues<T> {
    runs: Arc<[Run<T>]>,
    hash: u64,
}

impl<T: Clone + Hash + PartialEq> RunValues<T> {
    /// The same value at every place.
    pub fn uniform(value: T) -> Self {
        vec![(0, u32::MAX, value)].into()
    }

    /// The value at a place, if it has one.
    pub fn get(&self, place: u32) -> Option<&T> {
        let (start, _, value) = self.runs.get(self.runs.partition_point(|&(_, end, _)| end <= place))?;
        (*start <= place).then_some(value)
    }

    /// Each run, and its value.
    pub fn iter(&self) -> impl Iterator<Item = (Range<u32>, &T)> {
        self.runs.iter().map(|(start, end, value)| (*start..*end, value))
    }

    /// The same for the first so many places, with newer values over it. The last of those that overlap counts.
    pub fn overlaid(&self, places: u32, newer: &[(Range<u32>, T)]) -> Result<Self, Stopped> {
        let mut values = memory::filled(None, places as usize)?;
        for (run, value) in self.iter().chain(newer.iter().map(|(run, value)| (run.clone(), value))) {
            let end = run.end.min(places) as usize;
            values[(run.start as usize).min(end)..end].fill(Some(value));
        }
        let mut runs = Vec::new();
        let mut start = 0;
        for alike in values.chunk_by(|a, b| a == b) {
            let end = start + alike.len() as u32;
            runs.try_extend(alike[0].map(|value| (start, end, value.clone())))?;
            start = end;
        }
        Ok(runs.into())
    }
}

impl<T: Hash> Default for RunValues<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Hash> From<Vec<Run<T>>> for RunValues<T> {
    fn from(runs: Vec<Run<T>>) -> Self {
        let mut hasher = DefaultHasher::new();
        runs.hash(&mut hasher);
        Self { runs: runs.into(), hash: hasher.finish() }
    }
}

impl<T: Clone> From<RunValues<T>> for Vec<Run<T>> {
    fn from(values: RunValues<T>) -> Self {
        values.runs.to_vec()
    }
}

impl<T> PartialEq for RunValues<T> {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl<T> Eq for RunValues<T> {}

impl<T> Hash for RunValues<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hash.hash(hasher);
    }
}
