//! Regular files into and out of a tar archive, with progress. Nothing here makes a path of an entry's name.

use std::io::{self, Read, Write};

use tar::{Archive, Builder, Entry, EntryType, Header};

use crate::model::printable;
use crate::progress::Progress;

/// Readable by all, and writable by the owner.
const MODE: u32 = 0o644;

/// Gives just so many bytes or an error, reports how far they have been read, and heeds cancelling.
struct ExactReader<'a, R> {
    input: io::Take<R>,
    name: &'a str,
    bytes: u64,
    progress: &'a Progress,
}

impl<'a, R: Read> ExactReader<'a, R> {
    fn new(input: R, name: &'a str, bytes: u64, progress: &'a Progress) -> Self {
        Self { input: input.take(bytes), name, bytes, progress }
    }
}

impl<R: Read> Read for ExactReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.input.limit();
        self.progress.report(1.0 - left as f32 / self.bytes.max(1) as f32).map_err(io::Error::other)?;
        match self.input.read(buffer)? {
            0 if left > 0 && !buffer.is_empty() => Err(io::Error::other(format!("{:?} is cut short", self.name))),
            length => Ok(length),
        }
    }
}

/// Adds a file of so many bytes.
pub(super) fn append(
    archive: &mut Builder<impl Write>,
    name: &str,
    bytes: u64,
    content: impl Read,
    progress: &Progress,
) -> io::Result<()> {
    let mut header = Header::new_ustar();
    header.set_entry_type(EntryType::Regular);
    header.set_mode(MODE);
    header.set_uid(0);
    header.set_gid(0);
    header.set_size(bytes);
    header.set_mtime(std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
    archive.append_data(&mut header, name, ExactReader::new(content, name, bytes, progress))
}

/// A regular file in an archive that is being read.
pub(super) struct PackedFile<'a, R: Read> {
    pub name: String,
    pub bytes: u64,
    entry: Entry<'a, R>,
}

impl<R: Read> PackedFile<'_, R> {
    pub fn copy_to(self, output: &mut impl Write, progress: &Progress) -> io::Result<()> {
        io::copy(&mut ExactReader::new(self.entry, &self.name, self.bytes, progress), output).map(drop)
    }
}

/// The files of an archive. Links and all else are refused, and so are extended headers, which may be of any size.
pub(super) fn files<R: Read>(
    archive: &mut Archive<R>,
) -> io::Result<impl Iterator<Item = io::Result<PackedFile<'_, R>>>> {
    Ok(archive.entries()?.raw(true).map(|entry| {
        // The crate's message may quote the damaged bytes.
        let entry = entry.map_err(|error| io::Error::other(printable(error.to_string().as_bytes())))?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if entry.header().entry_type() != EntryType::Regular {
            return Err(io::Error::other(format!("{name:?} in it is no regular file")));
        }
        Ok(PackedFile { name, bytes: entry.size(), entry })
    }))
}
