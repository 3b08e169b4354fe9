//! A density map: values on a grid that may be turned, shifted and skewed.

use glam::{DAffine3, DVec3, UVec3};
use rayon::prelude::*;

use crate::progress::memory::bytes_of;

/// Values are summed in runs of this length, so that sums do not depend on the number of threads.
const VALUES_PER_TASK: usize = 1 << 16;
/// About how many voxels of a large map are sampled for their positions.
const SAMPLED_POINTS: usize = 1 << 20;

/// The summary statistics of a map's values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Statistics {
    /// The least value.
    pub min: f32,
    /// The greatest value.
    pub max: f32,
    /// The mean.
    pub mean: f32,
    /// The standard deviation.
    pub sigma: f32,
    /// Where the first voxel with the greatest value lies.
    pub max_position: DVec3,
}

/// Values on a grid, whose axes are the file's columns, rows and sections.
#[derive(Debug, Clone, PartialEq)]
pub struct Map {
    size: UVec3,
    values: Vec<f32>,
    to_space: DAffine3,
    period: Option<UVec3>,
    statistics: Statistics,
}

impl Map {
    /// A map of finite values, with the column changing fastest. A crystal's map repeats after `period` voxels.
    ///
    /// # Panics
    /// If there are no values, or not as many as `size` says.
    pub fn new(size: UVec3, values: Vec<f32>, to_space: DAffine3, period: Option<UVec3>) -> Self {
        assert!(!values.is_empty() && size.as_usizevec3().element_product() == values.len());
        let statistics = statistics(size, &values, to_space);
        Self { size, values, to_space, period, statistics }
    }

    /// The numbers of columns, rows and sections.
    pub fn size(&self) -> UVec3 {
        self.size
    }

    /// The values, with the column changing fastest.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        bytes_of(&self.values)
    }

    /// From column, row and section to angstroms.
    pub fn to_space(&self) -> DAffine3 {
        self.to_space
    }

    /// After how many columns, rows and sections the map of a crystal repeats.
    pub fn period(&self) -> Option<UVec3> {
        self.period
    }

    /// The summary statistics of its values.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// The positions of its eight outermost voxels. Bit 0 of the index picks the last column, 1 the row, 2 the section.
    pub fn corners(&self) -> [DVec3; 8] {
        let corner = |index: u32| UVec3::new(index & 1, index >> 1 & 1, index >> 2) * (self.size - 1);
        std::array::from_fn(|index| self.to_space.transform_point3(corner(index as u32).as_dvec3()))
    }

    /// The positions of the voxels above a level, or in a large map, of an even sample of them.
    pub fn points_above(&self, level: f32) -> Vec<DVec3> {
        let sample = self.values.iter().enumerate().step_by((self.values.len() / SAMPLED_POINTS) | 1);
        sample
            .filter(|&(_, &value)| value > level)
            .map(|(index, _)| position(self.size, self.to_space, index))
            .collect()
    }

    /// The numbers of voxels in equal bins from the least value to the greatest.
    pub fn histogram(&self, bins: usize) -> Vec<u64> {
        let Statistics { min, max, .. } = self.statistics;
        let Some(last) = bins.checked_sub(1) else { return Vec::new() };
        let scale = bins as f32 / (max - min);
        let count = |mut counts: Vec<u64>, values: &[f32]| {
            values.iter().for_each(|value| counts[(((value - min) * scale) as usize).min(last)] += 1);
            counts
        };
        let add = |a: Vec<u64>, b: Vec<u64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        self.values.par_chunks(VALUES_PER_TASK).fold(|| vec![0; bins], count).reduce(|| vec![0; bins], add)
    }

    /// A level to begin with: 1.5 σ above the mean in a crystal, and else the one that a hundredth of the voxels exceed.
    pub fn suggested_level(&self) -> f32 {
        let Statistics { min, max, mean, sigma, .. } = self.statistics;
        let level = if self.period.is_some() {
            mean + 1.5 * sigma
        } else {
            let mut sample: Vec<f32> =
                self.values.iter().copied().step_by((self.values.len() / VALUES_PER_TASK) | 1).collect();
            let rank = sample.len() * 99 / 100;
            let (_, percentile, _) = sample.select_nth_unstable_by(rank, f32::total_cmp);
            percentile.max(mean + sigma)
        };
        // A mask has only two values.
        if level < max { level } else { min.midpoint(max) }
    }
}

fn position(size: UVec3, to_space: DAffine3, index: usize) -> DVec3 {
    let size = size.as_usizevec3();
    let voxel = [index % size.x, index / size.x % size.y, index / (size.x * size.y)];
    to_space.transform_point3(voxel.map(|step| step as f64).into())
}

/// The range and the moments of some values. The sums are of offsets from the map's first value, for precision.
#[derive(Clone, Copy)]
struct Moments {
    min: f32,
    max: f32,
    sum: f64,
    squares: f64,
}

impl Moments {
    const EMPTY: Self = Self { min: f32::INFINITY, max: f32::NEG_INFINITY, sum: 0.0, squares: 0.0 };

    fn merge(self, other: Self) -> Self {
        Self {
            min: if other.min < self.min { other.min } else { self.min },
            max: if other.max > self.max { other.max } else { self.max },
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        }
    }
}

fn statistics(size: UVec3, values: &[f32], to_space: DAffine3) -> Statistics {
    let first = f64::from(values[0]);
    let of_value = |&value: &f32| {
        let offset = f64::from(value) - first;
        Moments { min: value, max: value, sum: offset, squares: offset * offset }
    };
    let of_run = |run: &[f32]| run.iter().map(of_value).fold(Moments::EMPTY, Moments::merge);
    let runs: Vec<Moments> = values.par_chunks(VALUES_PER_TASK).map(of_run).collect();
    let Moments { min, max, sum, squares } = runs.iter().copied().fold(Moments::EMPTY, Moments::merge);
    let start = VALUES_PER_TASK * runs.iter().position(|run| run.max == max).unwrap_or(0);
    let peak = start + values[start..].iter().position(|&value| value == max).unwrap_or(0);
    let offset = sum / values.len() as f64;
    let square = squares / values.len() as f64;
    Statistics {
        min,
        max,
        mean: (first + offset) as f32,
        sigma: (square - offset * offset).max(0.0).sqrt() as f32,
        max_position: position(size, to_space, peak),
    }
}
