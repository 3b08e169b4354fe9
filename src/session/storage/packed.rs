//! Sessions that carry their data: a gzipped tar archive of the session's text, and then of `data/NUMBER/NAME`.
//!
//! Such a file comes from someone else. It is unpacked into a folder of the cache that is named after its content, under
//! no names but those of that form, and its session can name no file that it does not hold.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use super::archive::{self, PackedFile};
use super::{SessionFile, StoredDocument, VERSION, parse, supplied};
use crate::formats;
use crate::progress::Progress;
use crate::scene::Document;
use crate::session::script::MAX_TEXT;
use crate::session::{Error, fetch, write_atomically};

const SESSION_NAME: &str = "session.lozenge";
const DATA_FOLDER: &str = "data";
/// The most that the data may take once it is unpacked.
const MAX_BYTES: u64 = 4 << 30;
const MAX_FILES: usize = 10_000;
/// With its folders, a name of so many bytes fits an archive's header.
const MAX_NAME: usize = 80;

/// Where the data of all such sessions is unpacked.
pub(super) fn cache() -> Option<PathBuf> {
    std::path::absolute(fetch::Archives::from_environment().cache?.join("unpacked")).ok()
}

pub(super) fn save(path: &Path, document: &Document, progress: &Progress) -> Result<(), Error> {
    let mut session = SessionFile { lozenge: VERSION, data: BTreeMap::new(), document: document.clone() };
    let scratch = supplied::is_needed(document).then(tempfile::tempdir).transpose();
    let scratch = scratch.map_err(|cause| Error::file(&std::env::temp_dir(), cause))?;
    if let Some(scratch) = &scratch {
        session.document = supplied::with_files_in(scratch.path(), document, progress)?;
    }
    let mut names = PackedNames::default();
    for source in session.document.sources_mut() {
        *source = source.with_paths(formats::expand(source.paths()).iter().map(|data| names.of(data).into()).collect());
    }
    let mut entries = Vec::new();
    for (name, data) in names.files {
        let missing = |cause| Error::file(path, format!("its data file {} cannot be read: {cause}", data.display()));
        entries.push((name, data.metadata().map_err(missing)?.len(), data));
    }
    check_limits(entries.len(), entries.iter().map(|(_, bytes, _)| bytes).sum())
        .map_err(|cause| Error::file(path, format!("{cause}; save it as .lozenge, and send its data beside it")))?;
    let written = write_atomically(path, |file| {
        let mut output = tar::Builder::new(GzEncoder::new(file, Compression::fast()));
        let text = serde_json::to_vec_pretty(&session)?;
        archive::append(&mut output, SESSION_NAME, text.len() as u64, &text[..], progress)?;
        for (name, bytes, data) in &entries {
            archive::append(&mut output, name, *bytes, File::open(data)?, progress)?;
        }
        output.into_inner()?.finish().map(drop)
    });
    written.or_else(|error| progress.check().map_err(Error::from).and(Err(error)))
}

/// The names that data files get. Those of one folder stay in one, so that a numbered series is still one.
#[derive(Default)]
struct PackedNames {
    folders: HashMap<PathBuf, usize>,
    files: BTreeMap<String, PathBuf>,
}

impl PackedNames {
    fn of(&mut self, data: &Path) -> String {
        let own = data.file_name().unwrap_or_default().to_string_lossy();
        let mut name = own.replace(|letter| !is_portable(letter), "_");
        // The end has the extension.
        name.drain(..name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME - 1)));
        if !is_plain_name(&name) {
            name = format!("_{}", name.trim_end_matches(['.', ' ']));
        }
        // A name that was changed could be another file's, and so could one that differs only in case.
        let is_alone = name != own || self.files.keys().any(|known| differs_in_case(known, &name));
        let folder = if is_alone { data } else { data.parent().unwrap_or(data) };
        let next = self.folders.len();
        let name = format!("{DATA_FOLDER}/{}/{name}", self.folders.entry(folder.into()).or_insert(next));
        self.files.insert(name.clone(), data.into());
        name
    }
}

/// Whether the last part of a packed name is another spelling of a name.
fn differs_in_case(packed: &str, name: &str) -> bool {
    packed.rsplit('/').next().is_some_and(|known| known != name && known.eq_ignore_ascii_case(name))
}

fn is_portable(letter: char) -> bool {
    !letter.is_control() && !r#"/\:*?"<>|"#.contains(letter)
}

/// Whether it names a file within a folder on every system: no other folder, no pattern and none of Windows' devices.
fn is_plain_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port = stem.chars().count() == 4 && (stem.starts_with("COM") || stem.starts_with("LPT"));
    let is_device = is_port && stem.ends_with(char::is_numeric)
        || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem);
    (1..=MAX_NAME).contains(&name.len()) && name.chars().all(is_portable) && !name.ends_with(['.', ' ']) && !is_device
}

fn is_packed_name(name: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    matches!(name.split('/').collect::<Vec<_>>()[..], [DATA_FOLDER, folder, file] if is_number(folder) && is_plain_name(file))
}

fn check_limits(files: usize, bytes: u64) -> io::Result<()> {
    if files > MAX_FILES || bytes > MAX_BYTES {
        let limits = format!("a session can carry {MAX_FILES} files and {} GB, and this has more", MAX_BYTES >> 30);
        return Err(io::Error::other(limits));
    }
    Ok(())
}

/// The document of such a session, whose data is then in the cache.
pub(super) fn read(path: &Path, progress: &Progress) -> Result<StoredDocument, Error> {
    progress.begin("Unpacking")?;
    read_checked(path, progress).or_else(|cause| {
        progress.check()?;
        Err(Error::file(path, format!("it cannot be unpacked: {cause}")))
    })
}

fn read_checked(path: &Path, progress: &Progress) -> io::Result<StoredDocument> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is no regular file"));
    }
    let mut input = tar::Archive::new(GzDecoder::new(File::open(path)?));
    let mut files = archive::files(&mut input)?;
    let first = files.next().transpose()?.filter(|file| file.name == SESSION_NAME && file.bytes <= MAX_TEXT);
    let first =
        first.ok_or_else(|| io::Error::other(format!("it begins with no session of up to {} MB", MAX_TEXT >> 20)))?;
    let mut text = Vec::new();
    first.copy_to(&mut text, progress)?;
    let (mut session, _) = parse(&String::from_utf8_lossy(&text)).map_err(io::Error::other)?;

    let paths = session.document.all_sources().flat_map(|source| source.paths());
    let names: BTreeSet<String> = paths.map(|name| name.to_string_lossy().into_owned()).collect();
    if let Some(name) = names.iter().find(|name| !is_packed_name(name)) {
        return Err(io::Error::other(format!("it names a file outside itself, {name:.200?}")));
    }
    let cache = cache().ok_or_else(|| io::Error::other("there is no cache for its data; set LOZENGE_CACHE"))?;
    let folder = cache.join(content_name(path, progress)?);
    let is_whole = || names.iter().all(|name| folder.join(name).is_file());
    if !is_whole() {
        let unpacked = private_folder(&cache)?;
        unpack(files, unpacked.path(), names.clone(), progress)?;
        // Only at its end does gzip compare its checksum.
        if io::copy(&mut input.into_inner().take(MAX_TEXT), &mut io::sink())? == MAX_TEXT {
            return Err(io::Error::other("it goes on after its end"));
        }
        // Another window may have been quicker.
        if !is_whole() {
            drop(fs::remove_dir_all(&folder));
            fs::rename(unpacked.path(), &folder)?;
        }
    }
    for source in session.document.sources_mut() {
        *source = source.with_paths(source.paths().iter().map(|name| folder.join(name)).collect());
    }
    Ok(session)
}

/// A hash of all of a file.
fn content_name(path: &Path, progress: &Progress) -> io::Result<String> {
    let mut hasher = DefaultHasher::new();
    let mut input = BufReader::with_capacity(1 << 20, File::open(path)?);
    while let block @ [_, ..] = input.fill_buf()? {
        progress.check().map_err(io::Error::other)?;
        hasher.write(block);
        let length = block.len();
        input.consume(length);
    }
    Ok(format!("{:016x}", hasher.finish()))
}

/// A new folder that only its owner can read, and that is removed unless it is renamed.
fn private_folder(cache: &Path) -> io::Result<tempfile::TempDir> {
    fs::create_dir_all(cache)?;
    let folder = tempfile::tempdir_in(cache)?;
    #[cfg(unix)]
    fs::set_permissions(folder.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(folder)
}

/// Writes the rest of an archive into a folder. It must hold just the files that are `wanted`, whose names are checked.
fn unpack<'a, R: Read + 'a>(
    files: impl Iterator<Item = io::Result<PackedFile<'a, R>>>,
    folder: &Path,
    mut wanted: BTreeSet<String>,
    progress: &Progress,
) -> io::Result<()> {
    let count = wanted.len();
    let mut bytes: u64 = 0;
    for file in files {
        let file = file?;
        if !wanted.remove(&file.name) {
            return Err(io::Error::other(format!("it holds {:?}, which its session does not use", file.name)));
        }
        bytes = bytes.saturating_add(file.bytes);
        check_limits(count, bytes)?;
        let path = folder.join(&file.name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        file.copy_to(&mut File::create_new(path)?, progress)?;
    }
    wanted.first().map_or(Ok(()), |name| Err(io::Error::other(format!("it lacks its data file {name:?}"))))
}
