//! Finds the data files of a session: where it says that they are, beside it, or where the user has pointed.

use std::path::{Component, Path, PathBuf};

use super::{DOWNLOADS, Fingerprints, downloads};
use crate::formats;

/// Where a data file has been found.
pub(super) struct FoundFile {
    pub path: PathBuf,
    /// Why it may not be the file that the session was saved with.
    pub doubt: Option<String>,
}

pub(super) struct DataSearch<'a> {
    fingerprints: &'a Fingerprints,
    /// The session's folder, and that of the link through which it was opened.
    session_folders: Vec<PathBuf>,
    /// The files that the user has pointed to, until each is taken for one that has changed.
    pointed_files: Vec<PathBuf>,
    /// The folders that the user has pointed to, and those of these files.
    pointed_folders: Vec<PathBuf>,
}

impl<'a> DataSearch<'a> {
    /// `pointed` holds absolute paths.
    pub fn new(fingerprints: &'a Fingerprints, mut session_folders: Vec<PathBuf>, pointed: &[PathBuf]) -> Self {
        session_folders.dedup();
        let folder = |path: &PathBuf| if path.is_dir() { Some(path.clone()) } else { Some(path.parent()?.into()) };
        let pointed_files = pointed.iter().filter(|path| is_there(path)).cloned().collect();
        Self {
            fingerprints,
            session_folders,
            pointed_files,
            pointed_folders: pointed.iter().filter_map(folder).collect(),
        }
    }

    /// The file that a stored path stands for. Other places count only if there is none in the place that it names.
    pub fn find(&mut self, stored: &Path) -> Option<FoundFile> {
        let fingerprint = self.fingerprints.get(stored);
        let unchanged = |paths: &[PathBuf]| {
            let path = paths.iter().find(|path| fingerprint.is_some_and(|fingerprint| fingerprint.matches(path)))?;
            Some(FoundFile { path: path.clone(), doubt: None })
        };
        let mut named: Vec<_> = match stored.strip_prefix(DOWNLOADS) {
            Ok(name) => downloads().iter().map(|folder| folder.join(name)).collect(),
            Err(_) => self.session_folders.iter().map(|folder| resolve(folder, stored)).collect(),
        };
        named.retain(|path| is_there(path));
        if let Some(path) = named.first() {
            let doubt = fingerprint.map(|_| "has changed since it was saved".into());
            return unchanged(&named).or(Some(FoundFile { path: path.clone(), doubt }));
        }

        let namesakes = self.namesakes(stored);
        unchanged(&self.pointed_files).or_else(|| unchanged(&namesakes)).or_else(|| {
            // `a/run.xtc` must not stand in for `b/run.xtc`.
            let is_free = |path: &PathBuf| !self.fingerprints.values().any(|other| other.matches(path));
            let has_extension = |path: &PathBuf| path.extension() == stored.extension();
            let path = match self.pointed_files.iter().position(|path| has_extension(path) && is_free(path)) {
                Some(index) => self.pointed_files.remove(index),
                None => namesakes.into_iter().find(is_free)?,
            };
            let differs = if fingerprint.is_some() { "differs from it" } else { "may differ from it" };
            let doubt = format!("is missing, and {}, which is opened in its place, {differs}", path.display());
            Some(FoundFile { path, doubt: Some(doubt) })
        })
    }

    /// The files in the searched folders whose paths end as a stored one does: for `../runs/a.xtc`, first `runs/a.xtc`
    /// and then `a.xtc`.
    fn namesakes(&self, stored: &Path) -> Vec<PathBuf> {
        let mut names: Vec<_> =
            stored.components().rev().take_while(|part| matches!(part, Component::Normal(_))).collect();
        names.reverse();
        let endings: Vec<PathBuf> = (0..names.len()).map(|first| names[first..].iter().collect()).collect();
        let folders = self.pointed_folders.iter().chain(&self.session_folders);
        let paths = folders.flat_map(|folder| endings.iter().map(|ending| folder.join(ending)));
        paths.filter(|path| is_there(path)).collect()
    }
}

/// Whether it is a file, or a pattern that matches some.
fn is_there(path: &Path) -> bool {
    path.is_file() || formats::expand(&[path.into()]).iter().any(|file| file.is_file())
}

/// A path from a folder's true place. It does not lead through the folder, which may be removed while its data is open.
fn resolve(folder: &Path, path: &Path) -> PathBuf {
    match path.strip_prefix("..").ok().zip(folder.parent()) {
        Some((rest, above)) => resolve(above, rest),
        None => folder.join(path),
    }
}
