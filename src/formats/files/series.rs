//! Which files belong together: a structure with its trajectories, and the numbered files of a series.

use std::path::{Path, PathBuf};

use crate::formats::Format;
use crate::formats::detect::Detection;
use crate::formats::format::{FileRole, stem, unpacked_name};
use crate::progress::Progress;

/// Sorts files into what [`open`](crate::formats::open) takes: each structure, with the trajectories that follow it.
///
/// `format` overrides the format of the structures. A file that cannot be read stands alone.
pub fn group(paths: &[PathBuf], format: Option<Format>) -> Vec<Vec<PathBuf>> {
    let mut groups: Vec<FileGroup> = Vec::new();
    for path in paths {
        let first = expand(std::slice::from_ref(path)).swap_remove(0);
        let detected = Detection::of_file(&first, None, &Progress::default()).ok();
        let own = detected.as_ref().map(|detection| detection.format);
        let atom_count = detected.and_then(|detection| detection.atom_count);
        let file = GroupedFile { format: own.or(format), atom_count };
        match groups.last_mut().filter(|group| group.takes(path, file)) {
            Some(group) => {
                group.files.push(path.clone());
                group.last = file;
            }
            None => {
                let file = GroupedFile { format: format.or(own), atom_count };
                groups.push(FileGroup { first: file, last: file, files: vec![path.clone()] });
            }
        }
    }
    groups.into_iter().map(|group| group.files).collect()
}

/// Puts files that were chosen in no order so that each trajectory follows the structures, as far as their names tell.
pub fn sort_for_grouping(paths: &mut [PathBuf]) {
    let format = |path: &PathBuf| Format::of_name(&path.to_string_lossy());
    let mut moving: Vec<Format> =
        paths.iter().filter_map(format).flat_map(|format| format.descriptor().moved_by).copied().collect();
    moving.dedup();
    let may_hold_coordinates = |path: &PathBuf| {
        let mut formats = Format::all().filter(|format| format.is_coordinates_only());
        formats.any(|format| stem(&path.to_string_lossy(), format.descriptor().borrowed_extensions).is_some())
    };
    paths.sort_by_cached_key(|path| {
        let may_move = |format| moving.contains(&format) || may_hold_coordinates(path);
        format(path).map_or((false, false), |format| (format.is_trajectory(), may_move(format)))
    });
}

struct FileGroup {
    first: GroupedFile,
    last: GroupedFile,
    files: Vec<PathBuf>,
}

/// What is known of a file.
#[derive(Clone, Copy)]
struct GroupedFile {
    format: Option<Format>,
    atom_count: Option<usize>,
}

impl FileGroup {
    /// Whether the next file belongs to it.
    fn takes(&self, path: &Path, next: GroupedFile) -> bool {
        let role = |file: GroupedFile| file.format.filter(|format| format.has_atoms()).map(Format::role);
        match (role(self.first), role(next)) {
            (None, _) | (_, None | Some(FileRole::Topology)) => false,
            (Some(FileRole::Dump), Some(FileRole::Dump)) => is_series(&self.files[0], path),
            (_, Some(FileRole::Coordinates | FileRole::Dump)) => true,
            (Some(FileRole::Topology), Some(FileRole::Structure)) => self.files.len() == 1,
            (_, Some(FileRole::Structure)) => self.is_moved_by(next),
        }
    }

    /// Whether a structure file has the frames of its atoms. One that follows a trajectory is there to be compared.
    fn is_moved_by(&self, next: GroupedFile) -> bool {
        self.first.format.zip(next.format).is_some_and(|(first, next)| first.descriptor().moved_by.contains(&next))
            && self.first.atom_count.is_some_and(|atoms| next.atom_count == Some(atoms))
            && (self.files.len() == 1 || self.last.format == next.format)
    }
}

/// The files, with a `*` in a name replaced by any number, and each series in the order of its numbers.
pub fn expand(paths: &[PathBuf]) -> Vec<PathBuf> {
    let files = |path: &PathBuf| {
        let matches = if is_pattern(path) { numbered_siblings(path) } else { Vec::new() };
        if matches.is_empty() { vec![path.clone()] } else { matches }
    };
    let mut paths: Vec<PathBuf> = paths.iter().flat_map(files).collect();
    // A shell lists dump.1000 before dump.200.
    paths.chunk_by_mut(|a, b| is_series(a, b)).for_each(|series| series.sort_by_cached_key(|path| number(path)));
    paths
}

/// The files that continue a series after this one, in order.
pub(in crate::formats) fn successors(last: &Path) -> Vec<PathBuf> {
    expand(&numbered_siblings(last).into_iter().filter(|path| number(path) > number(last)).collect::<Vec<_>>())
}

pub(in crate::formats) fn is_pattern(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains('*')) && !path.exists()
}

/// Whether two paths differ in their last number alone.
pub(in crate::formats) fn is_series(a: &Path, b: &Path) -> bool {
    let pattern = |path| split_at_number(path).map(|name| (name.before, name.after));
    a.parent() == b.parent() && pattern(a).is_some() && pattern(a) == pattern(b)
}

fn numbered_siblings(path: &Path) -> Vec<PathBuf> {
    let entries = path.with_file_name(".").read_dir().into_iter().flatten().flatten();
    let Some(NumberedName { before, after, .. }) = split_at_number(path) else { return Vec::new() };
    let is_numbered = |name: &str| {
        let digits = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        digits.is_some_and(|digits| digits.parse::<u64>().is_ok())
    };
    let names = entries.map(|entry| entry.file_name()).filter(|name| name.to_str().is_some_and(is_numbered));
    names.map(|name| path.with_file_name(name)).collect()
}

fn number(path: &Path) -> Option<u64> {
    split_at_number(path)?.digits.parse().ok()
}

struct NumberedName<'a> {
    before: &'a str,
    digits: &'a str,
    after: &'a str,
}

/// A file's name, cut before and after its `*`, or else its last number outside the extensions of format and compression.
fn split_at_number(path: &Path) -> Option<NumberedName<'_>> {
    let name = path.file_name()?.to_str()?;
    if let Some((before, after)) = name.split_once('*') {
        return Some(NumberedName { before, digits: "", after });
    }
    let is_digit = |character: char| character.is_ascii_digit();
    let stem = Format::all().find_map(|format| stem(name, format.extensions())).unwrap_or(unpacked_name(name));
    let end = stem.rfind(is_digit)? + 1;
    let start = name[..end].trim_end_matches(is_digit).len();
    Some(NumberedName { before: &name[..start], digits: &name[start..end], after: &name[end..] })
}
