//! The ids of the primitives that are to be drawn.

use std::ops::Range;

/// Ids in rising order, as runs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DrawList(Vec<Range<u32>>);

impl DrawList {
    /// From ids that are sorted.
    pub fn from_sorted(ids: &[u32]) -> Self {
        Self(ids.chunk_by(|&a, &b| b - a <= 1).map(|run| run[0]..run[run.len() - 1] + 1).collect())
    }

    /// The runs. None is empty, and no two touch.
    pub fn runs(&self) -> &[Range<u32>] {
        &self.0
    }

    /// Whether any of `ids` is listed.
    pub fn intersects(&self, ids: &Range<u32>) -> bool {
        let first = self.0.get(self.0.partition_point(|run| run.end <= ids.start));
        !ids.is_empty() && first.is_some_and(|run| run.start < ids.end)
    }

    pub(super) fn push(&mut self, ids: Range<u32>) {
        match self.0.last_mut() {
            _ if ids.is_empty() => {}
            Some(last) if last.end == ids.start => last.end = ids.end,
            _ => self.0.push(ids),
        }
    }

    pub(super) fn append(&mut self, later: &mut Self) {
        self.0.append(&mut later.0);
    }
}
