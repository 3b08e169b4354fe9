//! Files that hold a density map, in whichever format.

use std::path::Path;

use super::detect::Detection;
use super::reading::{ByteSource, ByteStream, Location, MapRecord, Result, Scanner, fail};
use super::{Contents, Error, Format};
use crate::model::{Map, printable};
use crate::progress::Progress;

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
