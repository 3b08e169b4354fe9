//! The places in a gzipped file from which it can be expanded, without what comes before them.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::progress::memory::bytes_of;

/// The expanded bytes between checkpoints, at first. They take about 10 ms to expand, and 128 times a window's memory.
const MIN_SPACING: u64 = 4 << 20;
/// The most that a file keeps, which is 32 MB of windows. Then every other one is dropped, and the spacing doubles.
const MAX_CHECKPOINTS: usize = 1024;

/// The length and the CRC-32 of what a member of a gzip file has given so far. Both wrap around.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct MemberSums {
    pub length: u32,
    pub checksum: u32,
}

/// The start of a deflate block.
pub(super) struct Checkpoint {
    /// The expanded bytes before it.
    pub offset: u64,
    pub file_offset: u64,
    /// The last of those bytes, to which later ones may refer.
    pub window: Vec<u8>,
    pub sums: MemberSums,
}

/// Those of one file, which all its decoders share.
#[derive(Default)]
pub struct Checkpoints(Mutex<CheckpointList>);

#[derive(Default)]
struct CheckpointList {
    /// In the order of the file.
    points: Vec<Arc<Checkpoint>>,
    /// How often the spacing has doubled.
    doublings: u32,
}

impl CheckpointList {
    fn next_due(&self) -> u64 {
        self.points.last().map_or(0, |last| last.offset) + (MIN_SPACING << self.doublings)
    }
}

impl Checkpoints {
    /// Whether one is wanted at an expanded offset.
    pub(super) fn is_due(&self, offset: u64) -> bool {
        offset >= self.0.lock().next_due()
    }

    /// Keeps one, unless another thread has been quicker.
    pub(super) fn add(&self, point: Checkpoint) {
        let mut list = self.0.lock();
        if point.offset >= list.next_due() {
            list.points.push(Arc::new(point));
        }
        if list.points.len() == MAX_CHECKPOINTS {
            list.points = list.points.iter().skip(1).step_by(2).cloned().collect();
            list.doublings += 1;
        }
    }

    /// The last that is not past an expanded offset.
    pub(super) fn before(&self, offset: u64) -> Option<Arc<Checkpoint>> {
        let points = &self.0.lock().points;
        points[..points.partition_point(|point| point.offset <= offset)].last().cloned()
    }

    pub fn clear(&self) {
        *self.0.lock() = CheckpointList::default();
    }

    /// The bytes that they have allocated.
    pub fn bytes(&self) -> usize {
        let points = &self.0.lock().points;
        bytes_of(points) + points.iter().map(|point| size_of::<Checkpoint>() + bytes_of(&point.window)).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_file_keeps_a_bounded_number_that_are_evenly_spread() {
        let checkpoints = Checkpoints::default();
        let offsets = (1..=5000).map(|step| step * MIN_SPACING);
        for offset in offsets.clone() {
            checkpoints.add(Checkpoint { offset, file_offset: 0, window: Vec::new(), sums: MemberSums::default() });
        }
        assert_eq!(checkpoints.0.lock().points.len(), 5000 / 8);
        for offset in offsets {
            assert!(offset - checkpoints.before(offset).map_or(0, |point| point.offset) < 8 * MIN_SPACING);
        }
    }
}
