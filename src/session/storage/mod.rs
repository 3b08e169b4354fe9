//! The files of sessions: a document as JSON, with its data named by relative paths.

mod archive;
mod fingerprint;
mod packed;
mod search;
mod supplied;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) use fingerprint::Fingerprint;
use search::{DataSearch, FoundFile};
use serde::{Deserialize, Serialize};

use super::output::{extension, folder_of, real_path};
use super::script::read_text;
use super::{Error, fetch, write_atomically};
use crate::progress::Progress;
use crate::scene::{Document, DocumentV1};

pub(super) const EXTENSION: &str = "lozenge";
/// The extension of a session that carries its data.
pub const PACKED_EXTENSION: &str = "lozengez";
/// The version of the format that is written. All earlier ones are read too.
const VERSION: u64 = 2;
/// Stands for the folder of downloads, which does not move with a session.
const DOWNLOADS: &str = "$downloads";

/// What each data file was like, by its path as it is stored.
type Fingerprints = BTreeMap<PathBuf, Fingerprint>;

#[derive(Serialize, Deserialize)]
struct SessionFile {
    /// The version of the format.
    lozenge: u64,
    data: Fingerprints,
    document: Document,
}

/// What all versions have in common.
#[derive(Deserialize)]
struct SessionHeader {
    lozenge: Option<u64>,
    #[serde(default)]
    data: Fingerprints,
}

/// Whether a file's name is that of a session.
pub fn is_session(path: &Path) -> bool {
    [EXTENSION, PACKED_EXTENSION].contains(&&*extension(path))
}

/// The folder that a session's paths start from: that of its file, and not of a link to it.
fn real_folder(path: &Path) -> Result<PathBuf, Error> {
    real_path(path).and_then(|real| folder_of(&real)).map_err(|cause| Error::file(path, cause))
}

fn downloads() -> Option<PathBuf> {
    fetch::Archives::from_environment().cache?.canonicalize().ok()
}

/// Gives a warning if the session will rest on data that was only unpacked.
pub(super) fn save(path: &Path, document: &Document, progress: &Progress) -> Result<Option<String>, Error> {
    progress.begin("Saving")?;
    if extension(path) == PACKED_EXTENSION {
        return packed::save(path, document, progress).map(|()| None);
    }
    let document = &supplied::with_files_in(&real_folder(path)?, document, progress)?;
    // Data that has gone since it was read must not keep the work from being saved.
    write(path, document, |data| Ok(progress.check().map(|()| Fingerprint::of(data).ok())?))?;
    let mut data = document.all_sources().flat_map(|source| source.paths());
    let is_unpacked = packed::cache().is_some_and(|cache| data.any(|data| data.starts_with(&cache)));
    Ok(is_unpacked.then(|| format!("{}: its data is in the cache; save it as .lozengez to keep that", path.display())))
}

/// Saves without reading the data files, so that a change to them will go unnoticed.
pub fn save_quickly(path: &Path, document: &Document) -> Result<(), Error> {
    write(path, document, |_| Ok(None))
}

fn write(
    path: &Path,
    document: &Document,
    fingerprint: impl Fn(&Path) -> Result<Option<Fingerprint>, Error>,
) -> Result<(), Error> {
    let mut session = SessionFile { lozenge: VERSION, data: BTreeMap::new(), document: document.clone() };
    let folder = real_folder(path)?;
    let downloads = downloads();
    for source in session.document.sources_mut() {
        let mut paths = Vec::new();
        for data in source.paths() {
            let home = folder_of(data).or_else(|_| std::path::absolute(data.with_file_name(""))).unwrap_or_default();
            let home = match Some(&home) == downloads.as_ref() {
                true => DOWNLOADS.into(),
                false => pathdiff::diff_paths(&home, &folder).unwrap_or(home),
            };
            let stored = portable(home.join(data.file_name().unwrap_or_default()));
            session.data.extend(fingerprint(data)?.map(|fingerprint| (stored.clone(), fingerprint)));
            paths.push(stored);
        }
        *source = source.with_paths(paths);
    }
    write_atomically(path, |file| {
        serde_json::to_writer_pretty(&mut *file, &session)?;
        writeln!(file)
    })
}

/// A relative path with forward slashes, which every system reads.
fn portable(path: PathBuf) -> PathBuf {
    let parts: Vec<_> = path.iter().collect();
    if path.is_relative() { parts.join("/".as_ref()).into() } else { path }
}

/// What a session holds.
pub(super) struct StoredDocument {
    pub document: Document,
    /// Whether it was migrated from format 1, so that its lengths are still in the units of its data files.
    pub is_version_1: bool,
}

/// The document of a session's text, of any version, and what its data files were like.
fn parse(text: &str) -> Result<(StoredDocument, Fingerprints), String> {
    let unreadable = |cause: serde_json::Error| format!("it is no session that can be read: {cause}");
    let no_version = || "it is no session: it states no format version".to_owned();
    let is_object = text.trim_start().starts_with('{');
    let SessionHeader { lozenge, data } =
        serde_json::from_str(text).map_err(|cause| if is_object { unreadable(cause) } else { no_version() })?;
    let document = match lozenge.ok_or_else(no_version)? {
        1 => serde_json::from_str::<DocumentV1>(text)
            .map_err(unreadable)?
            .migrate()
            .map_err(|cause| cause.to_string())?,
        VERSION => serde_json::from_str::<SessionFile>(text).map_err(unreadable)?.document,
        other => return Err(format!("it has format version {other}, and this Lozenge reads versions 1 to {VERSION}")),
    };
    document.check().map_err(|cause| cause.to_string())?;
    Ok((StoredDocument { document, is_version_1: lozenge == Some(1) }, data))
}

/// A session's document, and a warning for each data file that may have changed. It reads nothing but local files.
///
/// Data that has moved is looked for beside the session, and in the files and folders that are `pointed` to.
pub(super) fn read(
    path: &Path,
    pointed: &[PathBuf],
    progress: &Progress,
) -> Result<(StoredDocument, Vec<String>), Error> {
    if extension(path) == PACKED_EXTENSION {
        return Ok((packed::read(path, progress)?, Vec::new()));
    }
    let (mut session, fingerprints) = parse(&read_text(path)?).map_err(|cause| Error::file(path, cause))?;
    let folders = vec![real_folder(path)?, folder_of(path).map_err(|cause| Error::file(path, cause))?];
    let absolute = |place: &PathBuf| std::path::absolute(place).map_err(|cause| Error::file(place, cause));
    let pointed = pointed.iter().map(absolute).collect::<Result<Vec<_>, _>>()?;
    let mut search = DataSearch::new(&fingerprints, folders, &pointed);
    let mut found_files = BTreeMap::new();
    let mut warnings = Vec::new();
    for source in session.document.sources_mut() {
        for stored in source.paths() {
            if found_files.contains_key(stored) {
                continue;
            }
            let missing = || Error::MissingData {
                session: path.into(),
                data: stored.clone(),
                is_download: stored.starts_with(DOWNLOADS),
            };
            let FoundFile { path: found, doubt } = search.find(stored).ok_or_else(missing)?;
            warnings
                .extend(doubt.map(|doubt| format!("{}: its data file {} {doubt}", path.display(), stored.display())));
            found_files.insert(stored.clone(), found);
            progress.check()?;
        }
        *source = source.with_paths(source.paths().iter().map(|stored| found_files[stored].clone()).collect());
    }
    Ok((session, warnings))
}

/// What the files of a session are called.
pub fn title_of(path: &Path) -> String {
    let parsed = read_text(path).ok().and_then(|text| parse(&text).ok());
    parsed.map_or("a session".into(), |(session, _)| session.document.title())
}
