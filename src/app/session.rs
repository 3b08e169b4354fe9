//! Sessions: a document as JSON, with its data named by relative paths.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::runner::read_text;
use super::{App, Error, fetch, write_atomically};
use crate::progress::Progress;
use crate::scene::{CURRENT, DataSource, Document};

pub(super) const EXTENSION: &str = "lozenge";
const VERSION: u64 = 1;
/// Stands for the folder of downloads, which does not move with a session.
const DOWNLOADS: &str = "$downloads";
/// A file's checksum covers so many blocks of 1 MB: all of a small file, and even steps through a large one.
const BLOCKS: u64 = 64;

#[derive(Serialize)]
struct Session {
    /// The version of the format.
    lozenge: u64,
    /// What each data file was like, by its path.
    data: BTreeMap<PathBuf, Fingerprint>,
    #[serde(flatten)]
    document: Document,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Fingerprint {
    bytes: u64,
    crc32: u32,
}

impl Fingerprint {
    fn of(path: &Path) -> io::Result<Self> {
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is no regular file"));
        }
        let mut file = File::open(path)?;
        let (bytes, mut sum, mut block) = (file.metadata()?.len(), flate2::Crc::new(), Vec::new());
        for start in (0..bytes).step_by(bytes.div_ceil(BLOCKS).max(1 << 20) as usize) {
            file.seek(SeekFrom::Start(start))?;
            block.clear();
            (&file).take(1 << 20).read_to_end(&mut block)?;
            sum.update(&block);
        }
        Ok(Self { bytes, crc32: sum.sum() })
    }
}

/// Whether a file's name is that of a session.
pub fn is_session(path: &Path) -> bool {
    super::tasks::extension(path) == EXTENSION
}

fn inputs(document: &mut Document) -> impl Iterator<Item = &mut DataSource> {
    document.files.iter_mut().map(|file| &mut file.input).chain(document.maps.iter_mut().map(|map| &mut map.input))
}

/// The true place of the folder that a file is in. A link to the file itself stays a link.
fn folder_of(path: &Path) -> io::Result<PathBuf> {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")).canonicalize()
}

/// A path from a folder's true place. It does not lead through the folder, which may be removed while its data is open.
fn beside(folder: &Path, path: &Path) -> PathBuf {
    match path.strip_prefix("..").ok().zip(folder.parent()) {
        Some((rest, above)) => beside(above, rest),
        None => folder.join(path),
    }
}

fn downloads() -> Option<PathBuf> {
    fetch::Archives::from_environment().cache?.canonicalize().ok()
}

pub(super) fn save(path: &Path, document: &Document, progress: &Progress) -> Result<(), Error> {
    progress.begin("Saving")?;
    // Data that has gone since it was read must not keep the work from being saved.
    write(path, document, |data| Ok(progress.check().map(|()| Fingerprint::of(data).ok())?))
}

/// Saves without reading the data files, so that a change to them will go unnoticed.
pub(super) fn save_quickly(path: &Path, document: &Document) -> Result<(), Error> {
    write(path, document, |_| Ok(None))
}

fn write(
    path: &Path,
    document: &Document,
    fingerprint: impl Fn(&Path) -> Result<Option<Fingerprint>, Error>,
) -> Result<(), Error> {
    let mut session = Session { lozenge: VERSION, data: BTreeMap::new(), document: document.clone() };
    let folder = folder_of(path).map_err(|cause| Error::file(path, cause))?;
    for data in inputs(&mut session.document).flat_map(|input| &mut input.paths) {
        let fingerprint = fingerprint(data)?;
        let home = folder_of(data).or_else(|_| std::path::absolute(data.with_file_name(""))).unwrap_or_default();
        let home = if Some(&home) == downloads().as_ref() {
            DOWNLOADS.into()
        } else {
            pathdiff::diff_paths(&home, &folder).unwrap_or(home)
        };
        *data = home.join(data.file_name().unwrap_or_default());
        session.data.extend(fingerprint.map(|fingerprint| (data.clone(), fingerprint)));
    }
    write_atomically(path, |file| {
        serde_json::to_writer_pretty(&mut *file, &session)?;
        writeln!(file)
    })
}

/// A session's document, and a warning for each data file that has changed. It reads nothing but local files.
pub(super) fn read(path: &Path, progress: &Progress) -> Result<(Document, Vec<String>), Error> {
    let (text, unreadable) =
        (read_text(path)?, |cause| Error::file(path, format!("it is no session that can be read: {cause}")));
    match serde_json::from_str::<serde_json::Value>(&text).map_err(unreadable)?["lozenge"].as_u64() {
        Some(VERSION) => {}
        Some(other) => {
            return Err(Error::file(
                path,
                format!("it has format version {other}, and this Lozenge reads version {VERSION}"),
            ));
        }
        None => return Err(Error::file(path, "it is no session: it states no format version")),
    }
    // A flattened field is read from a buffer, which cannot give the numeric keys of the types.
    #[derive(Deserialize)]
    struct Header {
        data: BTreeMap<PathBuf, Fingerprint>,
    }
    let Header { data } = serde_json::from_str(&text).map_err(unreadable)?;
    let mut document: Document = serde_json::from_str(&text).map_err(unreadable)?;
    document.check_text().map_err(|cause| Error::file(path, cause.to_string()))?;
    let (folder, mut warnings) = (folder_of(path).map_err(|cause| Error::file(path, cause))?, Vec::new());
    for input in inputs(&mut document).filter(|input| !input.paths.is_empty()) {
        *input = DataSource::new(std::mem::take(&mut input.paths), input.format.take());
        for stored in &mut input.paths {
            let (found, hint) = match stored.strip_prefix(DOWNLOADS) {
                Ok(name) => {
                    (downloads().unwrap_or_default().join(name), "; it was downloaded, so fetch it again first")
                }
                Err(_) => (beside(&folder, stored), ""),
            };
            match (data.get(stored).map(|then| Fingerprint::of(&found).map(|now| now == *then)), stored.display()) {
                (Some(Err(cause)), name) => {
                    return Err(Error::file(path, format!("its data file {name} is missing ({cause}){hint}")));
                }
                (Some(Ok(false)), name) => {
                    warnings.push(format!("{}: its data file {name} has changed since it was saved", path.display()))
                }
                _ => {}
            }
            *stored = found;
            progress.check()?;
        }
    }
    Ok((document, warnings))
}

/// What a session's files are called.
pub(super) fn title(path: &Path) -> String {
    read(path, &Progress::default()).map_or("a session".into(), |(document, _)| super::title(&document))
}

/// The document as it was last saved or opened.
#[derive(Default)]
pub(super) struct Saved {
    document: Document,
    session: Option<PathBuf>,
}

impl Saved {
    pub fn note(&mut self, document: &Document, session: Option<PathBuf>) {
        *self = Self { document: document.clone(), session };
    }
}

impl App {
    /// The session that was last saved or opened, for as long as any of its files is open.
    pub fn session(&self) -> Option<&Path> {
        let is_open = |input| self.document.inputs().any(|open| open == input);
        self.saved.session.as_deref().filter(|_| self.saved.document.inputs().any(is_open))
    }

    /// Whether closing would lose work. Selecting is none; nor are looking and playing, unless there is a session.
    pub fn is_unsaved(&self) -> bool {
        let work = |document: &Document| {
            let mut work = Document { highlight: false, ..document.clone() };
            work.selections.remove(CURRENT);
            if self.session().is_none() {
                (work.frame, work.stage.camera) = (0, self.document.stage.camera);
            }
            work
        };
        self.document.inputs().next().is_some() && work(&self.document) != work(&self.saved.document)
    }
}
