//! Atoms and columns from another program's memory have no file, so a session that is saved writes one for each.
//!
//! The files are named after their content. Saving again then never replaces one that another session uses.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::formats::{ATOMS_EXTENSION, AtomsFile, Trajectory, write_atoms};
use crate::progress::Progress;
use crate::scene::{self, DataSource, Document};
use crate::session::Error;
use crate::session::output::folder_of;

/// Whether a document has data that [`with_files_in`] writes.
pub(super) fn is_needed(document: &Document) -> bool {
    document.all_sources().any(|source| matches!(source, DataSource::Supplied(_)))
}

/// The document with all such data in files of a folder.
///
/// The files of another session are copied too, since those that `show` makes for a window are temporary.
pub(super) fn with_files_in(folder: &Path, document: &Document, progress: &Progress) -> Result<Document, Error> {
    let mut document = document.clone();
    let mut written = HashMap::new();
    for source in document.sources_mut() {
        let opening = source.first_opening();
        if let Some(known) = written.get(&opening) {
            source.clone_from(known);
            continue;
        }
        let path = match (&*source, source.atoms_file()) {
            (DataSource::Supplied(supplied), _) => write(folder, &supplied.title, &*supplied.trajectory, progress)?,
            (_, Some(path)) if path.is_file() && folder_of(path).is_ok_and(|own| own != folder) => {
                write(folder, &source.title(), &AtomsFile::open(path).map_err(scene::Error::from)?, progress)?
            }
            _ => continue,
        };
        *source = DataSource::files(vec![path], None);
        written.insert(opening, source.clone());
    }
    Ok(document)
}

/// A title is a word, or the start of a file's name.
fn write(folder: &Path, title: &str, trajectory: &dyn Trajectory, progress: &Progress) -> Result<PathBuf, Error> {
    let write = || -> io::Result<PathBuf> {
        #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has permissions to set"))]
        let mut temporary = tempfile::Builder::new();
        // The umask narrows this, as for any other file.
        #[cfg(unix)]
        temporary.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut output =
            BufWriter::new(Hashed { output: temporary.tempfile_in(folder)?, hasher: DefaultHasher::new() });
        write_atoms(trajectory, &mut output, progress)?;
        let Hashed { output, hasher } = output.into_inner().map_err(io::IntoInnerError::into_error)?;
        let path = folder.join(format!("{title}.{:016x}.{ATOMS_EXTENSION}", hasher.finish()));
        output.as_file().sync_all()?;
        output.persist(&path)?;
        Ok(path)
    };
    write().or_else(|cause| {
        progress.check()?;
        Err(Error::file(folder, format!("cannot save {title} there: {cause}")))
    })
}

/// Hashes what it passes on.
struct Hashed<W> {
    output: W,
    hasher: DefaultHasher,
}

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.output.write(bytes)?;
        self.hasher.write(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
