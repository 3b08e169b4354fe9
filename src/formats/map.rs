//! Files that hold a density map, in whichever format.

use std::path::Path;

use glam::{BVec3, DAffine3, DMat3, DVec3, UVec3};
use rayon::prelude::*;

use super::detect::Detection;
use super::reading::{ByteSource, ByteStream, Location, ReadError, Result, Scanner, fail};
use super::{Contents, Error, Format};
use crate::model::{Cell, MAX_COORDINATE, Map, printable};
use crate::progress::{Progress, memory};

/// The most voxels in a map: 1,290 along each edge of a cube, which take 8 GB.
const MAX_VOXELS: u64 = 1 << 31;
const MAX_EDGE: u32 = 1 << 15;
/// The most maps in a file.
pub(super) const MAX_MAPS: usize = 256;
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
    pub(super) fn of_all(maps: impl IntoIterator<Item = (String, Map)>) -> Result<Self> {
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
pub(super) fn voxel_count(size: UVec3) -> Result<usize> {
    let count = size.as_u64vec3().to_array().into_iter().fold(1, u64::saturating_mul);
    if !(1..=MAX_VOXELS).contains(&count) || size.max_element() > MAX_EDGE {
        let UVec3 { x, y, z } = size;
        fail!("the map has {x} × {y} × {z} voxels; at most {MAX_VOXELS} can be read, and {MAX_EDGE} in a row");
    }
    Ok(count as usize)
}

/// From the indices of a grid's points to angstroms, given the steps along its axes as columns.
pub(super) fn grid_placement(size: UVec3, origin: DVec3, steps: DMat3) -> Result<DAffine3> {
    if Cell::of_any_size(origin, steps, BVec3::FALSE).is_none() {
        fail!("the map has no cell: it needs an origin, and three steps that span a volume");
    }
    if (origin.abs() + steps.abs() * size.as_dvec3()).max_element() > MAX_COORDINATE.into() {
        fail!("the map's origin or the size of its voxels is out of range");
    }
    Ok(DAffine3::from_mat3_translation(steps, origin))
}

/// Reorders the values of a grid whose last axis changes fastest. Only every `stride`th of them is its own.
pub(super) fn with_first_axis_fastest(written: &[f32], stride: usize, size: UVec3) -> Result<Vec<f32>> {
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
pub(super) fn zero_invalid(values: &mut [f32], warnings: &mut Vec<String>) {
    let invalid =
        values.iter_mut().filter(|value| value.is_nan() || value.abs() > MAX_VALUE).map(|value| *value = 0.0).count();
    if invalid > 0 {
        warnings.push(format!("{invalid} voxels have no finite value, and are taken as 0"));
    }
}

/// What a file holds, where `format` overrides its name and its content. One that cannot be read is taken for atoms.
pub fn contents(path: &Path, format: Option<Format>, progress: &Progress) -> Contents {
    let by_content = || Some(Detection::of_file(path, None, progress).ok()?.format);
    let Some(known) = format.or(Format::of_extension(&path.to_string_lossy())).or_else(by_content) else {
        return Contents::Atoms;
    };
    if known.descriptor().contents.is_none() {
        return if known.has_map() { Contents::Maps } else { Contents::Atoms };
    }
    let tell = |format: Format, input: &mut Scanner| format.descriptor().contents.map(|tell| tell(input)).transpose();
    scan(path, format, progress, tell).ok().flatten().unwrap_or(Contents::Atoms)
}

/// Whether a file holds maps and no atoms: by its extension, or else by its content.
pub fn is_map(path: &Path) -> bool {
    contents(path, None, &Progress::default()) == Contents::Maps
}

/// Reads the first map of a file, and gives any warnings, each with the name of the file.
pub fn read_map(path: &Path, progress: &Progress) -> Result<(Map, Vec<String>), Error> {
    read_map_as(path, None, 0, progress).map(|(record, warnings)| (record.map, warnings))
}

/// The same for the map that has an index, where `format` overrides the name and the content.
pub fn read_map_as(
    path: &Path,
    format: Option<Format>,
    index: usize,
    progress: &Progress,
) -> Result<(MapRecord, Vec<String>), Error> {
    let file = printable(path.to_string_lossy().as_bytes());
    match read(path, format, index, progress) {
        Ok((map, warnings)) => Ok((map, warnings.iter().map(|warning| format!("{file}: {warning}")).collect())),
        Err(error) => Err(Error { file, cause: error.at(Location::File) }),
    }
}

fn read(path: &Path, format: Option<Format>, index: usize, progress: &Progress) -> Result<(MapRecord, Vec<String>)> {
    progress.begin("Reading")?;
    scan(path, format, progress, |format, input| {
        let Some(read) = format.descriptor().map else { fail!("a file in the format {format} holds no density map") };
        let line = |input: &Scanner| Location::Line(input.position().line.max(1));
        let mut record =
            read(input, index).map_err(|error| if format.is_text() { error.at(line(input)) } else { error })?;
        if let Some(later) = index.checked_sub(1).filter(|&later| later < record.later.len()) {
            record.map = std::mem::take(&mut record.later).swap_remove(later);
        }
        Ok((record, std::mem::take(&mut input.warnings)))
    })
}

/// Runs a job on a file from its start.
fn scan<T>(
    path: &Path,
    format: Option<Format>,
    progress: &Progress,
    job: impl FnOnce(Format, &mut Scanner) -> Result<T>,
) -> Result<T> {
    let detection = Detection::of_file(path, format, progress)?;
    let mut stream = ByteStream::open(&ByteSource::File(path.to_owned()))?;
    stream.has_cr_line_ends = detection.has_cr_line_ends;
    let mut input = Scanner::new(&mut stream, progress);
    input.seek(detection.first_record)?;
    job(detection.format, &mut input)
}
