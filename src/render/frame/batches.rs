//! Cuts draw lists into batches that each take GL a few milliseconds.
//!
//! A frame can then be dropped between two batches, and no one call can trip a GPU's watchdog.

use std::collections::VecDeque;
use std::ops::Range;

use crate::cull::{DrawList, PixelRect};
use crate::render::opengl::draw_calls::{IdRun, MAX_RUN};

/// What one batch should take.
const TARGET_MS: f64 = 8.0;

/// How much longer than another a batch may take by chance.
const JITTER_MS: f64 = 0.4;

/// Primitives in the first batch, when nothing is known of the machine or the view. No batch is smaller.
pub const FIRST_SIZE: u64 = 32;
const MAX_SIZE: u64 = 1 << 24;

/// How many times as large as the one before a batch may be.
const MAX_GROWTH: f64 = 4.0;

/// The size of batch to follow one of `size` primitives that took `ms`.
pub fn next_size(size: u64, ms: f64) -> u64 {
    ((size as f64 * (TARGET_MS / ms).min(MAX_GROWTH)) as u64).clamp(FIRST_SIZE, MAX_SIZE)
}

/// What `left` more primitives will take at least, after `drawn` took `ms` and the quickest batch of all `overhead`.
pub fn forecast(left: u64, drawn: u64, ms: f64, overhead: f64) -> f64 {
    (ms - overhead - JITTER_MS).max(0.0) * left as f64 / drawn as f64
}

/// Consecutive ids that are to be drawn within a rectangle.
struct QueuedRun {
    scissor: PixelRect,
    ids: Range<u32>,
}

/// What one draw call draws.
pub struct DrawBatch {
    pub scissor: PixelRect,
    pub runs: Vec<IdRun>,
}

/// What is still to be drawn.
#[derive(Default)]
pub struct DrawQueue {
    runs: VecDeque<QueuedRun>,
    /// The number of primitives in them.
    pub left: u64,
}

impl DrawQueue {
    pub fn push(&mut self, scissor: PixelRect, list: &DrawList) {
        self.runs.extend(list.runs().iter().map(|ids| QueuedRun { scissor, ids: ids.clone() }));
        self.left += list.runs().iter().map(|ids| ids.len() as u64).sum::<u64>();
    }

    /// Takes up to `size` primitives that share a rectangle, from the first or the last.
    pub fn take(&mut self, size: u64, backwards: bool) -> Option<DrawBatch> {
        let next = |runs: &VecDeque<_>| if backwards { runs.len().wrapping_sub(1) } else { 0 };
        let scissor = self.runs.get(next(&self.runs))?.scissor;
        let left_after = self.left.saturating_sub(size);
        let mut runs = Vec::new();
        while self.left > left_after {
            let index = next(&self.runs);
            let Some(QueuedRun { ids, .. }) = self.runs.get_mut(index).filter(|run| run.scissor == scissor) else {
                break;
            };
            let length = (ids.len() as u64).min(MAX_RUN.into()).min(self.left - left_after) as u32;
            runs.push(IdRun { first: if backwards { ids.end - length } else { ids.start }, length });
            *ids = if backwards { ids.start..ids.end - length } else { ids.start + length..ids.end };
            self.left -= u64::from(length);
            if ids.start == ids.end {
                self.runs.remove(index);
            }
        }
        Some(DrawBatch { scissor, runs })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The primitives that are drawn of a million before they are forecast to take over 20 ms, if they ever are.
    fn drawn_in_vain(overhead: f64, each: f64) -> Option<u64> {
        let mut left = 1_000_000;
        let mut size = FIRST_SIZE;
        let mut quickest = f64::INFINITY;
        while size < left {
            let ms = overhead + each * size as f64;
            left -= size;
            quickest = quickest.min(ms);
            if forecast(left, size, ms, quickest) > 20.0 {
                return Some(1_000_000 - left);
            }
            size = next_size(size, ms);
        }
        None
    }

    #[test]
    fn a_slow_driver_is_soon_found_out_and_a_slow_round_trip_is_not_held_against_a_fast_one() {
        assert!(drawn_in_vain(0.1, 4e-4).is_some_and(|drawn| drawn < 3000));
        assert_eq!([0.05, 1.5].map(|overhead| drawn_in_vain(overhead, 1e-6)), [None; 2]);
    }
}
