//! Points that are given as runs of their indices, in blocks that the cores share.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect};

/// Points to a block. It is fixed, so that sums do not depend on the number of threads.
const BLOCK: usize = 1 << 16;

pub struct PointRuns<'a> {
    runs: &'a [Range<u32>],
    /// How many points each run and those before it have.
    ends: Vec<usize>,
}

impl<'a> PointRuns<'a> {
    pub fn new(runs: &'a [Range<u32>]) -> Result<Self, Stopped> {
        let mut count = 0;
        let end = |run: &Range<u32>| {
            count += run.len();
            count
        };
        Ok(Self { runs, ends: runs.iter().map(end).try_collect_vec()? })
    }

    /// Their mean position, if there are any.
    pub fn centroid(&self, positions: &[Vec3]) -> Option<Vec3> {
        let sum = |block| {
            let points = self.block(block).flat_map(|run| &positions[run.start as usize..run.end as usize]);
            points.map(|point| point.as_dvec3()).sum()
        };
        let sums: Vec<DVec3> = (0..self.count().div_ceil(BLOCK)).into_par_iter().map(sum).collect();
        (self.count() > 0).then(|| (sums.iter().sum::<DVec3>() / self.count() as f64).as_vec3())
    }

    /// The index of each.
    pub fn listed(&self) -> Result<Vec<u32>, Stopped> {
        let mut indices = memory::zeroed(self.count())?;
        indices.par_chunks_mut(BLOCK).enumerate().for_each(|(block, mut rest)| {
            for run in self.block(block) {
                let places = rest.split_off_mut(..run.len()).unwrap_or_default();
                places.iter_mut().zip(run).for_each(|(place, index)| *place = index);
            }
        });
        Ok(indices)
    }

    fn count(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The parts of runs that make up a block.
    fn block(&self, block: usize) -> impl Iterator<Item = Range<u32>> {
        let first = block * BLOCK;
        let skipped = self.ends.partition_point(|&end| end <= first);
        self.runs[skipped..].iter().zip(&self.ends[skipped..]).map_while(move |(run, &end)| {
            let start = end - run.len();
            let before = first.saturating_sub(start) as u32;
            let after = end.saturating_sub(first + BLOCK) as u32;
            (start < first + BLOCK).then(|| run.start + before..run.end - after)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_that_cross_blocks_are_listed_once() {
        let runs = [3..3, 5..70_000, 70_001..70_002, 80_000..80_000, 90_000..300_000];
        let points = PointRuns::new(&runs).unwrap();
        let expected: Vec<u32> = runs.iter().cloned().flatten().collect();
        assert!(points.listed().unwrap() == expected);
        let positions: Vec<Vec3> = (0..300_000).map(|x| Vec3::X * x as f32).collect();
        let mean = expected.iter().map(|&x| f64::from(x)).sum::<f64>() / expected.len() as f64;
        assert_eq!(points.centroid(&positions), Some(Vec3::X * mean as f32));
    }
}
