//! What the readers of maps give, and the checks that they share.

use glam::{BVec3, DAffine3, DMat3, DVec3, UVec3};
use rayon::prelude::*;

use super::{ReadError, Result, fail};
use crate::model::{Cell, MAX_COORDINATE, Map};
use crate::progress::memory;

/// The most voxels in a map: 1,290 along each edge of a cube, which take 8 GB.
const MAX_VOXELS: u64 = 1 << 31;
const MAX_EDGE: u32 = 1 << 15;
/// The most maps in a file.
pub(in crate::formats) const MAX_MAPS: usize = 256;
/// A greater value is no density, and sums of it would not stay finite.
const MAX_VALUE: f32 = 1e30;

/// One of the maps of a file.
pub struct MapRecord {
    /// The map.
    pub map: Map,
    /// For each map of the file, what its name has after that of the file.
    pub name_suffixes: Vec<String>,
    /// The maps after the first, in a format that gives them all in one pass.
    pub later: Vec<Map>,
}

impl MapRecord {
    /// All maps of a file, each after the suffix of its name.
    pub(in crate::formats) fn of_all(maps: impl IntoIterator<Item = (String, Map)>) -> Result<Self> {
        let (name_suffixes, maps): (Vec<_>, Vec<_>) = maps.into_iter().unzip();
        let mut maps = maps.into_iter();
        let map = maps.next().ok_or_else(|| ReadError::new("the file holds no grid"))?;
        Ok(Self { map, name_suffixes, later: maps.collect() })
    }
}

impl From<Map> for MapRecord {
    fn from(map: Map) -> Self {
        Self { map, name_suffixes: vec![String::new()], later: Vec::new() }
    }
}

/// The number of voxels of a grid, unless it has none or too many.
pub(in crate::formats) fn voxel_count(size: UVec3) -> Result<usize> {
    let count = size.as_u64vec3().to_array().into_iter().fold(1, u64::saturating_mul);
    if !(1..=MAX_VOXELS).contains(&count) || size.max_element() > MAX_EDGE {
        let UVec3 { x, y, z } = size;
        fail!("the map has {x} × {y} × {z} voxels; at most {MAX_VOXELS} can be read, and {MAX_EDGE} in a row");
    }
    Ok(count as usize)
}

/// From the indices of a grid's points to angstroms, given the steps along its axes as columns.
pub(in crate::formats) fn grid_placement(size: UVec3, origin: DVec3, steps: DMat3) -> Result<DAffine3> {
    if Cell::of_any_size(origin, steps, BVec3::FALSE).is_none() {
        fail!("the map has no cell: it needs an origin, and three steps that span a volume");
    }
    if (origin.abs() + steps.abs() * size.as_dvec3()).max_element() > MAX_COORDINATE.into() {
        fail!("the map's origin or the size of its voxels is out of range");
    }
    Ok(DAffine3::from_mat3_translation(steps, origin))
}

/// Reorders the values of a grid whose last axis changes fastest. Only every `stride`th of them is its own.
pub(in crate::formats) fn with_first_axis_fastest(written: &[f32], stride: usize, size: UVec3) -> Result<Vec<f32>> {
    /// So many sections are filled together, which uses each line of the cache whole.
    const SECTIONS: usize = 8;
    let size = size.as_usizevec3();
    let section = size.x * size.y;
    let mut values = memory::zeroed(section * size.z)?;
    values.par_chunks_mut(SECTIONS * section).enumerate().for_each(|(slab, values)| {
        for (y, x) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (y, x))) {
            let from = written[((x * size.y + y) * size.z + slab * SECTIONS) * stride..].iter().step_by(stride);
            values[y * size.x + x..].iter_mut().step_by(section).zip(from).for_each(|(to, from)| *to = *from);
        }
    });
    Ok(values)
}

/// Replaces the values that are not finite, with a warning.
pub(in crate::formats) fn zero_invalid(values: &mut [f32], warnings: &mut Vec<String>) {
    let invalid =
        values.iter_mut().filter(|value| value.is_nan() || value.abs() > MAX_VALUE).map(|value| *value = 0.0).count();
    if invalid > 0 {
        warnings.push(format!("{invalid} voxels have no finite value, and are taken as 0"));
    }
}
