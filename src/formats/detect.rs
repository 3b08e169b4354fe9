//! What the name and the start of a file tell about how to read it.

use std::path::Path;

use super::Format;
use super::format::stem;
use super::reading::{ByteSource, ByteStream, Compression, FileStart, Result, Scanner, StreamPosition, fail};
use super::unread::UnreadFormat;
use crate::progress::Progress;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// How much of a file is looked at.
const START_BYTES: usize = 1 << 16;

/// How a file is to be read.
pub(super) struct Detection {
    pub format: Format,
    /// Another format, if the content looks like one.
    pub looks_like: Option<Format>,
    pub compression: Option<Compression>,
    /// Its name says that its models are one structure, and no format was given.
    pub joins_models: bool,
    /// Lines end in a lone carriage return.
    pub has_cr_line_ends: bool,
    /// The number of its atoms, where that decides whether it belongs with another file.
    pub atom_count: Option<usize>,
    /// Where the first record starts.
    pub first_record: StreamPosition,
}

impl Detection {
    /// `format` overrides the name, and the name the content.
    pub fn of(name: &str, source: &ByteSource, format: Option<Format>, progress: &Progress) -> Result<Self> {
        let mut stream = ByteStream::open(source)?;
        let compression = stream.compression();
        let mut input = Scanner::new(&mut stream, progress);
        let with_mark = input.peek(START_BYTES)?;
        // A binary file may start with a count that looks like a byte-order mark.
        let is_text = format.or(Format::of_name(name)).is_none_or(Format::is_text);
        let bytes = with_mark.strip_prefix(BYTE_ORDER_MARK).filter(|_| is_text).unwrap_or(with_mark);
        match bytes {
            [] => fail!("the file is empty"),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] if is_text => fail!("the file is UTF-16 text; save it as UTF-8"),
            _ => {}
        }
        let start = FileStart::new(bytes);
        let by_content = Format::all().find(|format| (format.descriptor().detect)(&start));
        let by_borrowed_name =
            by_content.filter(|format| stem(name, format.descriptor().borrowed_extensions).is_some());
        let by_name = Format::of_extension(name);
        // A word may be in a name by chance, so it only chooses among the formats that are known by words.
        let by_word = by_content.is_none_or(|content| !content.descriptor().file_names.is_empty());
        let by_word = Format::of_word(name).filter(|_| by_word);
        let is_given = format.is_some();
        let may_be_readable = by_content.or(by_name).is_some();
        if let Some(unread) = UnreadFormat::of(name, &start, may_be_readable).filter(|_| !is_given) {
            return Err(unread.error());
        }
        let Some(format) = format.or(by_borrowed_name).or(by_name).or(by_word).or(by_content) else {
            fail!(
                "neither its name nor its content tells the format; choose one with --format, or if MDAnalysis, \
                 MDTraj or ASE reads it, give their object to `lozenge.View` in Python"
            );
        };
        Ok(Self {
            format,
            looks_like: by_content.filter(|&other| other != format),
            compression,
            joins_models: !is_given && (format.descriptor().joins_models)(name),
            has_cr_line_ends: format.is_text() && !bytes.contains(&b'\n') && bytes.contains(&b'\r'),
            atom_count: (format.descriptor().atom_count)(&start),
            first_record: StreamPosition { offset: (with_mark.len() - bytes.len()) as u64, line: 0 },
        })
    }

    pub fn of_file(path: &Path, format: Option<Format>, progress: &Progress) -> Result<Self> {
        Self::of(&path.to_string_lossy(), &ByteSource::File(path.to_owned()), format, progress)
    }
}

impl Format {
    /// The format that a file's name and content tell, if it can be read.
    pub fn of_file(path: &Path) -> Option<Self> {
        Detection::of_file(path, None, &Progress::default()).ok().map(|detection| detection.format)
    }
}
