//! What a format declares about itself: its names, how it is recognised, its traits and its readers.
//!
//! Each format has one [`Descriptor`], in its own file. Nothing else in the program asks which format a file has.

use std::fmt;
use std::str::FromStr;

use super::FORMATS;
use super::poses::PoseGrammar;
use super::reading::{Compression, FileStart, MapRecord, Result, Scanner};
use crate::model::Structure;

/// A file format, of atoms or of a density map or of both.
#[derive(Clone, Copy)]
pub struct Format(pub(super) &'static Descriptor);

/// All that is known of a format. Start from [`Self::DEFAULT`].
pub(super) struct Descriptor {
    /// Its name for `--format`.
    pub name: &'static str,
    /// A few words for people.
    pub description: &'static str,
    /// In lower case and without a dot.
    pub extensions: &'static [&'static str],
    /// Extensions of other formats that its files often have. With these, the content decides.
    pub borrowed_extensions: &'static [&'static str],
    /// Words that its files are named by, as in `POSCAR` or `POSCAR_relaxed`. They count for less than an extension.
    pub file_names: &'static [&'static str],
    /// Whether it is made of lines, so that errors give a line's number and any line end will do.
    pub is_text: bool,
    /// Whether the start of a file looks like it.
    pub detect: fn(&FileStart) -> bool,
    /// Reads its atoms, if it has any.
    pub atoms: Option<AtomReader>,
    /// Reads its maps, if it has any.
    pub map: Option<MapReader>,
    /// Tells what a file holds, if the format has both atoms and maps.
    pub contents: Option<fn(&mut Scanner) -> Result<Contents>>,
    /// Reads the names and scores of its records, if those may be docked poses.
    pub poses: Option<PoseGrammar>,
    /// How its files combine with others.
    pub role: FileRole,
    /// The formats of structures whose files are trajectories of the file before them, if it has as many atoms.
    pub moved_by: &'static [Format],
    /// The number of atoms that the start of a file states. It is asked only of formats that `moved_by` relates.
    pub atom_count: fn(&FileStart) -> Option<usize>,
    /// Whether a file can have more than one record.
    pub has_frames: bool,
    /// Whether the models of a file that has some name are the parts of one structure, and not frames.
    pub joins_models: fn(&str) -> bool,
    /// Whether later records depend on the first, which must then be read in full and never skimmed.
    pub needs_first_record: bool,
    /// Whether its records cannot be read without [`Scanner::topology`].
    pub needs_topology: bool,
    /// Whether its programs differ in where they put the box, and its files do not say. The atoms then decide.
    pub lacks_box_origin: bool,
    /// Whether reading a frame keeps only one core busy, so that several are best read side by side.
    pub reads_on_one_core: bool,
    /// The bytes at the start of a file that its writer may update when it appends a frame.
    pub updated_bytes: u64,
}

impl Descriptor {
    /// A text format whose frames stand alone, with no name and no reader.
    pub const DEFAULT: Self = Self {
        name: "",
        description: "",
        extensions: &[],
        borrowed_extensions: &[],
        file_names: &[],
        is_text: true,
        detect: |_| false,
        atoms: None,
        map: None,
        contents: None,
        poses: None,
        role: FileRole::Structure,
        moved_by: &[],
        atom_count: |_| None,
        has_frames: true,
        joins_models: |_| false,
        needs_first_record: false,
        needs_topology: false,
        lacks_box_origin: false,
        reads_on_one_core: false,
        updated_bytes: 0,
    };
}

/// What a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    /// Atoms, or their positions.
    Atoms,
    /// One or more maps.
    Maps,
    /// Atoms, and the maps that have been computed for them.
    AtomsAndMaps,
}

/// What a file of atoms is to the files that are opened with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileRole {
    /// Atoms and their positions. It begins a group of files.
    Structure,
    /// Atoms without positions, which it takes from the next file.
    Topology,
    /// Positions alone, for the atoms of the file before it.
    Coordinates,
    /// A trajectory that describes its own atoms, and may lose or gain some. It can follow a structure, stand alone, or
    /// be one of a numbered series.
    Dump,
}

/// How the records of a file are read. A record is a frame, or a block of several models.
#[derive(Clone, Copy)]
pub(super) enum AtomReader {
    /// A function that reads the next record, unless none is left.
    Stateless(fn(&mut Scanner) -> Result<Option<Structure>>),
    /// Makes a reader for one file, which remembers what it learns, such as a header.
    Stateful(fn() -> Box<dyn RecordReader>),
}

/// Reads the map that has an index, from the start of the file. Most formats hold one, and ignore the index.
pub(super) type MapReader = fn(&mut Scanner, usize) -> Result<MapRecord>;

/// Reads the records of one file, in any order and on any thread.
pub(super) trait RecordReader: Send + Sync {
    /// Reads the next record, unless none is left.
    fn read(&self, input: &mut Scanner) -> Result<Option<Structure>>;
    /// The bytes that it has allocated.
    fn bytes(&self) -> usize;
}

impl RecordReader for fn(&mut Scanner) -> Result<Option<Structure>> {
    fn read(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        self(input)
    }

    fn bytes(&self) -> usize {
        0
    }
}

impl Format {
    /// All formats, those of maps too.
    pub fn all() -> impl Iterator<Item = Self> {
        FORMATS.iter().copied()
    }

    /// Its name for `--format`.
    pub fn name(self) -> &'static str {
        self.descriptor().name
    }

    /// A few words for people, such as "GROMACS coordinates".
    pub fn description(self) -> &'static str {
        self.descriptor().description
    }

    /// Its extensions, in lower case and without a dot. That of a compression, such as `.gz`, may follow any.
    pub fn extensions(self) -> &'static [&'static str] {
        self.descriptor().extensions
    }

    /// Whether it is made of lines of text.
    pub fn is_text(self) -> bool {
        self.descriptor().is_text
    }

    /// Whether [`open`](super::open) reads it.
    pub fn has_atoms(self) -> bool {
        self.descriptor().atoms.is_some()
    }

    /// Whether [`read_map`](super::read_map) reads it.
    pub fn has_map(self) -> bool {
        self.descriptor().map.is_some()
    }

    /// Whether it holds positions alone, and says nothing of the atoms.
    pub fn is_coordinates_only(self) -> bool {
        self.role() == FileRole::Coordinates
    }

    /// Whether it has atoms with no positions.
    pub fn is_topology(self) -> bool {
        self.0.role == FileRole::Topology
    }

    /// Whether it moves the atoms of a structure file that comes before it.
    pub fn is_trajectory(self) -> bool {
        matches!(self.role(), FileRole::Coordinates | FileRole::Dump)
    }

    /// The format that a file's name stands for: by its extension, or else by a word such as `POSCAR`.
    pub fn of_name(name: &str) -> Option<Self> {
        Self::of_extension(name).or_else(|| Self::of_word(name))
    }

    pub(super) fn of_extension(name: &str) -> Option<Self> {
        Self::all().find(|format| stem(name, format.extensions()).is_some())
    }

    /// The folders of a path do not count.
    pub(super) fn of_word(name: &str) -> Option<Self> {
        let name = name.rsplit(std::path::is_separator).next()?;
        Self::all().find(|format| format.descriptor().file_names.iter().any(|word| has_word(name, word)))
    }

    /// The format in which a file of some name holds one structure as several models, if there is one.
    pub fn of_unit_name(name: &str) -> Option<Self> {
        Self::all().find(|format| (format.descriptor().joins_models)(name))
    }

    pub(super) fn descriptor(self) -> &'static Descriptor {
        self.0
    }

    pub(super) fn role(self) -> FileRole {
        self.descriptor().role
    }

    /// A reader for one file, if the format has atoms.
    pub(super) fn reader(self) -> Option<Box<dyn RecordReader>> {
        Some(match self.descriptor().atoms? {
            AtomReader::Stateless(read) => Box::new(read),
            AtomReader::Stateful(new) => new(),
        })
    }
}

/// A name without its extension, if that is one of these, in any letter case and with or without that of a compression.
pub(super) fn stem<'a>(name: &'a str, extensions: &[&str]) -> Option<&'a str> {
    without_extension(unpacked_name(name), extensions)
}

/// A name without the extension of a compression, such as `.gz`.
pub(super) fn unpacked_name(name: &str) -> &str {
    without_extension(name, Compression::EXTENSIONS).unwrap_or(name)
}

fn without_extension<'a>(name: &'a str, extensions: &[&str]) -> Option<&'a str> {
    let (stem, extension) = name.rsplit_once('.')?;
    extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)).then_some(stem)
}

/// Whether a run of letters in a text is this word, in any letter case.
pub(super) fn has_word(text: &str, word: &str) -> bool {
    text.split(|character: char| !character.is_ascii_alphabetic()).any(|run| run.eq_ignore_ascii_case(word))
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = String;

    /// Takes a format's name or any of its extensions.
    fn from_str(text: &str) -> Result<Self, String> {
        let named = Self::all().find(|format| format.name().eq_ignore_ascii_case(text));
        named.or(Self::of_name(&format!(".{text}"))).ok_or_else(|| {
            let mut names: Vec<&str> = Self::all().map(Self::name).collect();
            names.sort_unstable();
            format!("the formats are {}", names.join(", "))
        })
    }
}
