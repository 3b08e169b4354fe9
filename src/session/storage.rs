//! The files of sessions: a document as JSON, with its data named by relative paths.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::output::extension;
use super::script::read_text;
use super::{Error, fetch, write_atomically};
use crate::progress::Progress;
use crate::scene::{Document, DocumentV1};

pub(super) const EXTENSION: &str = "lozenge";
/// The version of the format that is written. All earlier ones are read too.
const VERSION: u64 = 2;
/// Stands for the folder of downloads, which does not move with a session.
const DOWNLOADS: &str = "$downloads";
/// A file's checksum covers so many blocks of 1 MB: all of a small file, and even steps through a large one.
const BLOCKS: u64 = 64;
const BLOCK_BYTES: u64 = 1 << 20;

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
        let bytes = file.metadata()?.len();
        let mut sum = flate2::Crc::new();
        let mut block = Vec::new();
        for start in (0..bytes).step_by(bytes.div_ceil(BLOCKS).max(BLOCK_BYTES) as usize) {
            file.seek(SeekFrom::Start(start))?;
            block.clear();
            (&file).take(BLOCK_BYTES).read_to_end(&mut block)?;
            sum.update(&block);
        }
        Ok(Self { bytes, crc32: sum.sum() })
    }
}

/// Whether a file's name is that of a session.
pub fn is_session(path: &Path) -> bool {
    extension(path) == EXTENSION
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
pub fn save_quickly(path: &Path, document: &Document) -> Result<(), Error> {
    write(path, document, |_| Ok(None))
}

fn write(
    path: &Path,
    document: &Document,
    fingerprint: impl Fn(&Path) -> Result<Option<Fingerprint>, Error>,
) -> Result<(), Error> {
    let mut session = SessionFile { lozenge: VERSION, data: BTreeMap::new(), document: document.clone() };
    let folder = folder_of(path).map_err(|cause| Error::file(path, cause))?;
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

/// The document of a session's text, of any version, and what its data files were like.
fn parse(text: &str) -> Result<(Document, Fingerprints), String> {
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
    Ok((document, data))
}

/// A session's document, and a warning for each data file that has changed. It reads nothing but local files.
pub(super) fn read(path: &Path, progress: &Progress) -> Result<(Document, Vec<String>), Error> {
    let (mut document, fingerprints) = parse(&read_text(path)?).map_err(|cause| Error::file(path, cause))?;
    let folder = folder_of(path).map_err(|cause| Error::file(path, cause))?;
    let mut warnings = Vec::new();
    for source in document.sources_mut() {
        let mut paths = Vec::new();
        for stored in source.paths() {
            let (found, hint) = match stored.strip_prefix(DOWNLOADS) {
                Ok(name) => {
                    (downloads().unwrap_or_default().join(name), "; it was downloaded, so fetch it again first")
                }
                Err(_) => (beside(&folder, stored), ""),
            };
            let name = stored.display();
            match fingerprints.get(stored).map(|then| Fingerprint::of(&found).map(|now| now == *then)) {
                Some(Err(cause)) => {
                    return Err(Error::file(path, format!("its data file {name} is missing ({cause}){hint}")));
                }
                Some(Ok(false)) => {
                    warnings.push(format!("{}: its data file {name} has changed since it was saved", path.display()));
                }
                Some(Ok(true)) | None => {}
            }
            paths.push(found);
            progress.check()?;
        }
        *source = source.with_paths(paths);
    }
    Ok((document, warnings))
}

/// What the files of a session are called.
pub fn title_of(path: &Path) -> String {
    read(path, &Progress::default()).map_or("a session".into(), |(document, _)| document.title())
}
