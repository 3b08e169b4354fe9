//! A density map: values on a grid that may be turned, shifted and skewed.

use std::sync::OnceLock;

use glam::{DAffine3, DVec3, I64Vec3, IVec3, UVec3};
use rayon::prelude::*;

use super::{MapKind, is_in_range, quantile};
use crate::progress::memory::bytes_of;

/// Values are summed in runs of this length, so that sums do not depend on the number of threads.
const VALUES_PER_TASK: usize = 1 << 16;
/// About how many voxels of a large map are sampled for their positions.
const SAMPLED_POINTS: usize = 1 << 20;
/// A position that is nearer than this share of a voxel to a plane of the grid lies in it.
const ON_GRID_PLANE: f64 = 1e-4;
/// How far from whole voxels a symmetry operator may shift the grid. Files round thirds and origins.
const MAX_SHIFT_ERROR: f64 = 0.05;
/// The customary levels: of a crystal's maps in standard deviations, and of a potential in kT/e.
const DENSITY_SIGMAS: f32 = 1.5;
const DIFFERENCE_SIGMAS: f32 = 3.0;
const POTENTIAL_LEVEL: f32 = 1.0;
/// A charged molecule's is raised at most this far, so that its contour lies within the grid.
const MAX_POTENTIAL_LEVEL: f32 = 5.0;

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

/// A symmetry operator that acts on columns, rows and sections.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct GridOperator {
    pub rows: [I64Vec3; 3],
    pub shift: I64Vec3,
}

impl GridOperator {
    const IDENTITY: Self = Self { rows: I64Vec3::AXES, shift: I64Vec3::ZERO };

    /// The same operator in integers, if it takes voxels to voxels.
    pub fn new(operator: DAffine3) -> Option<Self> {
        let rows = [0, 1, 2].map(|axis| operator.matrix3.row(axis));
        let shift = operator.translation;
        let is_whole = rows.iter().all(|row| row.abs_diff_eq(row.round(), ON_GRID_PLANE))
            && shift.abs_diff_eq(shift.round(), MAX_SHIFT_ERROR);
        (is_whole && is_in_range(&operator))
            .then(|| Self { rows: rows.map(|row| row.round().as_i64vec3()), shift: shift.round().as_i64vec3() })
    }
}

/// Values on a grid, whose axes are the file's columns, rows and sections.
#[derive(Debug, Clone, PartialEq)]
pub struct Map {
    size: UVec3,
    values: Vec<f32>,
    to_space: DAffine3,
    period: Option<UVec3>,
    /// Those that may reach voxels which the file lacks. The identity is not among them.
    operators: Vec<GridOperator>,
    statistics: Statistics,
    /// What its file says it is, or else what its values suggest, once that is asked for.
    kind: OnceLock<MapKind>,
    /// Whether its file gives no cell, so that the size of its voxels is made up.
    pub lacks_cell: bool,
}

impl Map {
    /// A map of finite values, with the column changing fastest. A crystal's map repeats after `period` voxels.
    ///
    /// # Panics
    /// If there are no values, or not as many as `size` says.
    pub fn new(size: UVec3, values: Vec<f32>, to_space: DAffine3, period: Option<UVec3>) -> Self {
        assert!(!values.is_empty() && size.as_usizevec3().element_product() == values.len());
        let statistics = statistics(size, &values, to_space);
        Self {
            size,
            values,
            to_space,
            period,
            operators: Vec::new(),
            statistics,
            kind: OnceLock::new(),
            lacks_cell: false,
        }
    }

    /// The same, with what its file says it is.
    pub fn with_kind(self, kind: MapKind) -> Self {
        Self { kind: kind.into(), ..self }
    }

    /// What its values mean.
    pub fn kind(&self) -> MapKind {
        *self.kind.get_or_init(|| MapKind::inferred(self))
    }

    /// Whether it is a crystal's map from diffraction, which is looked at around a point and not as a whole cell.
    pub fn is_crystallographic(&self) -> bool {
        self.period.is_some() && !self.kind().is_computed()
    }

    /// Whether it is a crystal's, and lacks some of its cell.
    pub fn is_part_of_cell(&self) -> bool {
        self.period.is_some_and(|period| self.size.cmplt(period).any())
    }

    /// Gives a part of a cell its crystal's symmetry operators, which act on angstroms. It tells whether all of them
    /// take voxels to voxels; any others are left out.
    pub fn set_symmetry(&mut self, operators: &[DAffine3]) -> bool {
        let to_voxels = self.to_space.inverse();
        let on_grid = |&operator: &DAffine3| GridOperator::new(to_voxels * operator * self.to_space);
        self.operators = operators.iter().filter_map(on_grid).collect();
        let all_fit = self.operators.len() == operators.len();
        self.operators.retain(|&operator| operator != GridOperator::IDENTITY);
        all_fit
    }

    /// Whether symmetry operators may give it values beyond its own voxels and their repeats.
    pub fn has_symmetry(&self) -> bool {
        !self.operators.is_empty()
    }

    /// The value at a column, row and section. In a crystal, one that the file lacks comes from a symmetry mate.
    pub fn voxel(&self, voxel: IVec3) -> Option<f32> {
        let voxel = voxel.as_i64vec3();
        let size = self.size.as_i64vec3();
        let stored = |operator: &GridOperator| {
            let along = |axis: usize| {
                let index = operator.rows[axis].dot(voxel) + operator.shift[axis];
                let index = self.period.map_or(index, |period| index.rem_euclid(period[axis].into()));
                (0..size[axis]).contains(&index).then_some(index)
            };
            Some(self.values[(along(0)? + size.x * (along(1)? + size.y * along(2)?)) as usize])
        };
        stored(&GridOperator::IDENTITY).or_else(|| self.operators.iter().find_map(stored))
    }

    /// The value at a position in angstroms, by trilinear interpolation, unless the map does not reach it.
    pub fn value_at(&self, position: DVec3) -> Option<f64> {
        let place = self.to_space.inverse().transform_point3(position);
        let place =
            place.map(|index| if (index - index.round()).abs() < ON_GRID_PLANE { index.round() } else { index });
        let place = self.period.map_or(place, |period| place.rem_euclid(period.as_dvec3()));
        let weighted = |corner: i32| {
            let voxel = place.floor() + IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2).as_dvec3();
            let weight = (1.0 - (place - voxel).abs()).element_product();
            if weight == 0.0 { Some(0.0) } else { Some(weight * f64::from(self.voxel(voxel.as_ivec3())?)) }
        };
        (0..8).map(weighted).sum::<Option<f64>>().filter(|value| value.is_finite())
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

    /// The summary statistics of the values that the file holds, with no symmetry mates.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// The positions of its eight outermost voxels. Bit 0 of the index picks the last column, 1 the row, 2 the section.
    pub fn corners(&self) -> [DVec3; 8] {
        let corner = |index: u32| UVec3::new(index & 1, index >> 1 & 1, index >> 2) * (self.size - 1);
        std::array::from_fn(|index| self.to_space.transform_point3(corner(index as u32).as_dvec3()))
    }

    /// The positions of the voxels whose values pass a test, or in a large map, of an even sample of them.
    pub fn points_where(&self, test: impl Fn(f32) -> bool) -> Vec<DVec3> {
        let sample = self.values.iter().enumerate().step_by((self.values.len() / SAMPLED_POINTS) | 1);
        sample.filter(|&(_, &value)| test(value)).map(|(index, _)| position(self.size, self.to_space, index)).collect()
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

    /// The greatest magnitude on the six faces of the grid.
    fn greatest_on_faces(&self) -> f32 {
        let size = self.size.as_usizevec3();
        let rows = self.values.chunks(size.x).enumerate().flat_map(|(row, values)| {
            let is_on_face = [0, size.y - 1].contains(&(row % size.y)) || [0, size.z - 1].contains(&(row / size.y));
            values.iter().step_by(if is_on_face { 1 } else { (size.x - 1).max(1) })
        });
        rows.fold(0.0, |greatest, value| value.abs().max(greatest))
    }

    /// A level to begin with, for a map of some kind. For [`MapKind::Other`], a hundredth of the voxels exceed it.
    pub fn suggested_level(&self, kind: MapKind) -> f32 {
        let Statistics { min, max, mean, sigma, .. } = self.statistics;
        let level = match kind {
            MapKind::Density => mean + DENSITY_SIGMAS * sigma,
            MapKind::Difference => return mean + DIFFERENCE_SIGMAS * sigma,
            MapKind::Potential => self.greatest_on_faces().ceil().clamp(POTENTIAL_LEVEL, MAX_POTENTIAL_LEVEL),
            MapKind::Orbital | MapKind::Charge => return kind.computed_level(self),
            MapKind::Other => {
                let stride = (self.values.len() / VALUES_PER_TASK) | 1;
                quantile(&mut Vec::from_iter(self.values.iter().copied().step_by(stride)), 0.99).max(mean + sigma)
            }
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
