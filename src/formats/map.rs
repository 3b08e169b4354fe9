//! Files that hold a density map, in whichever format.

use std::path::Path;

use glam::UVec3;

use super::detect::Detection;
use super::reading::{ByteSource, ByteStream, Location, Result, Scanner, fail};
use super::{Error, Format};
use crate::model::{Map, printable};
use crate::progress::Progress;

/// The most voxels in a map: 1,290 along each edge of a cube, which take 8 GB.
const MAX_VOXELS: u64 = 1 << 31;
const MAX_EDGE: u32 = 1 << 15;
/// A greater value is no density, and sums of it would not stay finite.
const MAX_VALUE: f32 = 1e30;

/// One of the maps of a file.
pub struct MapRecord {
    /// The map.
    pub map: Map,
    /// For each map of the file, what its name has after that of the file.
    pub name_suffixes: Vec<&'static str>,
}

impl From<Map> for MapRecord {
    fn from(map: Map) -> Self {
        Self { map, name_suffixes: vec![""] }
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

/// Replaces the values that are not finite, with a warning.
pub(super) fn zero_invalid(values: &mut [f32], warnings: &mut Vec<String>) {
    let invalid =
        values.iter_mut().filter(|value| value.is_nan() || value.abs() > MAX_VALUE).map(|value| *value = 0.0).count();
    if invalid > 0 {
        warnings.push(format!("{invalid} voxels have no finite value, and are taken as 0"));
    }
}

/// Whether a file holds a density map: by its extension, or else by its content.
pub fn is_map(path: &Path) -> bool {
    let by_content = || Some(Detection::of_file(path, None, &Progress::default()).ok()?.format);
    Format::of_name(&path.to_string_lossy()).or_else(by_content).is_some_and(Format::has_map)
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
    let detection = Detection::of_file(path, format, progress)?;
    let Some(read) = detection.format.descriptor().map else {
        fail!("a file in the format {} holds no density map", detection.format)
    };
    let mut stream = ByteStream::open(&ByteSource::File(path.to_owned()))?;
    stream.has_cr_line_ends = detection.has_cr_line_ends;
    let mut input = Scanner::new(&mut stream, progress);
    input.seek(detection.first_record)?;
    Ok((read(&mut input, index)?, input.warnings))
}
