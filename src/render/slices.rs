//! Cuts draw lists into slices that each take GL a few milliseconds.
//!
//! A frame can then be dropped between two slices, and no one call can trip a GPU's watchdog.

use std::collections::VecDeque;
use std::ops::Range;

use super::passes::RUN;
use crate::cull::{DrawList, Rect};

/// What one slice should take, in ms.
const AIM: f64 = 8.0;

/// How much longer than another a slice may take by chance, in ms.
const JITTER: f64 = 0.4;

/// Primitives in a slice: at the start, when nothing is known of the machine or the view, and at most.
pub const FIRST: u64 = 32;
const LARGEST: u64 = 1 << 24;

/// The size of slice to follow one of `size` primitives that took `ms`.
pub fn next_size(size: u64, ms: f64) -> u64 {
    ((size as f64 * (AIM / ms).min(4.0)) as u64).clamp(FIRST, LARGEST)
}

/// What `left` more primitives will take at least, after `drawn` took `ms` and the quickest slice of all `overhead`.
pub fn forecast(left: u64, drawn: u64, ms: f64, overhead: f64) -> f64 {
    (ms - overhead - JITTER).max(0.0) * left as f64 / drawn as f64
}

/// What is still to be drawn: runs of ids, each within a rectangle.
#[derive(Default)]
pub struct Queue {
    runs: VecDeque<(Rect, Range<u32>)>,
    /// The number of primitives in them.
    pub left: u64,
}

impl Queue {
    pub fn push(&mut self, rect: Rect, list: &DrawList) {
        self.runs.extend(list.runs().iter().map(|run| (rect, run.clone())));
        self.left += list.runs().iter().map(|run| run.len() as u64).sum::<u64>();
    }

    /// Takes up to `size` primitives that share a rectangle, from the first or the last, as the jobs of one draw call.
    pub fn take(&mut self, size: u64, backwards: bool) -> Option<(Rect, Vec<[u32; 2]>)> {
        let next = |runs: &VecDeque<_>| if backwards { runs.len().wrapping_sub(1) } else { 0 };
        let (rect, end) = (self.runs.get(next(&self.runs))?.0, self.left.saturating_sub(size));
        let mut jobs = Vec::new();
        while self.left > end {
            let place = next(&self.runs);
            let Some((_, run)) = self.runs.get_mut(place).filter(|(within, _)| *within == rect) else { break };
            let length = (run.len() as u64).min(RUN.into()).min(self.left - end) as u32;
            jobs.push([if backwards { run.end - length } else { run.start }, length]);
            *run = if backwards { run.start..run.end - length } else { run.start + length..run.end };
            self.left -= u64::from(length);
            if run.start == run.end {
                self.runs.remove(place);
            }
        }
        Some((rect, jobs))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The primitives that are drawn of a million before they are forecast to take over 20 ms, if they ever are.
    fn drawn_in_vain(overhead: f64, each: f64) -> Option<u64> {
        let (mut left, mut size, mut quickest) = (1_000_000, FIRST, f64::INFINITY);
        while size < left {
            let ms = overhead + each * size as f64;
            (left, quickest) = (left - size, quickest.min(ms));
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
