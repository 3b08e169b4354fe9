//! Files that hold a density map, in whichever format.

use std::path::Path;

use super::detect::Detection;
use super::reading::{ByteSource, ByteStream, Location, Result, Scanner, fail};
use super::{Error, Format};
use crate::model::{Map, printable};
use crate::progress::Progress;

/// Whether a file holds a density map: by its extension, or else by its content.
pub fn is_map(path: &Path) -> bool {
    let by_content = || Some(Detection::of_file(path, None, &Progress::default()).ok()?.format);
    Format::of_name(&path.to_string_lossy()).or_else(by_content).is_some_and(Format::has_map)
}

/// Reads a density map, and gives any warnings, each with the name of the file.
pub fn read_map(path: &Path, progress: &Progress) -> Result<(Map, Vec<String>), Error> {
    read_map_as(path, None, progress)
}

/// The same, where `format` overrides the name and the content.
pub fn read_map_as(path: &Path, format: Option<Format>, progress: &Progress) -> Result<(Map, Vec<String>), Error> {
    let file = printable(path.to_string_lossy().as_bytes());
    match read(path, format, progress) {
        Ok((map, warnings)) => Ok((map, warnings.iter().map(|warning| format!("{file}: {warning}")).collect())),
        Err(error) => Err(Error { file, cause: error.at(Location::File) }),
    }
}

fn read(path: &Path, format: Option<Format>, progress: &Progress) -> Result<(Map, Vec<String>)> {
    progress.begin("Reading")?;
    let detection = Detection::of_file(path, format, progress)?;
    let Some(read) = detection.format.descriptor().map else {
        fail!("a file in the format {} holds no density map", detection.format)
    };
    let mut stream = ByteStream::open(&ByteSource::File(path.to_owned()))?;
    stream.has_cr_line_ends = detection.has_cr_line_ends;
    let mut input = Scanner::new(&mut stream, progress);
    input.seek(detection.first_record)?;
    Ok((read(&mut input)?, input.warnings))
}
