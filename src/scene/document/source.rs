//! Where the atoms of a file, or the values of a map, come from.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use super::Pseudoatom;
use crate::formats::{Trajectory, is_atoms_file};
use crate::model::file_name;
use crate::scene::Error;

/// Where data comes from. Only the queries that read it tell the variants apart.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DataSource {
    /// The scene that the program makes itself.
    BuiltIn,
    /// Files on disk.
    Files(Arc<FileList>),
    /// Points that commands have given.
    Pseudoatoms(Arc<[Pseudoatom]>),
    /// Another program's memory. A session that is saved has a file in its place.
    #[serde(skip)]
    Supplied(Arc<Supplied>),
}

/// Atoms, or one column for them, that another program holds.
pub struct Supplied {
    /// Tells it from all others.
    opening: u64,
    /// A word that messages and saved files call it by.
    pub title: String,
    /// Its frames.
    pub trajectory: Arc<dyn Trajectory>,
}

impl fmt::Debug for Supplied {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.title, self.opening)
    }
}

impl PartialEq for Supplied {
    fn eq(&self, other: &Self) -> bool {
        self.opening == other.opening
    }
}

impl Eq for Supplied {}

impl Hash for Supplied {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.opening.hash(hasher);
    }
}

/// A structure and then its trajectories, or a map.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileList {
    /// Tells one opening of these paths from another, so that opening them again reads them again.
    #[serde(skip, default = "next_opening")]
    opening: u64,
    /// The same, but it stays when trajectories are added.
    #[serde(skip, default = "next_opening")]
    first_opening: u64,
    /// The files.
    pub paths: Vec<PathBuf>,
    /// The name of the first file's format, where its name and content are not to decide.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
}

/// A series may have thousands of paths, and no two lists share an opening.
impl Hash for FileList {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.opening.hash(hasher);
    }
}

fn next_opening() -> u64 {
    static OPENINGS: AtomicU64 = AtomicU64::new(0);
    OPENINGS.fetch_add(1, Ordering::Relaxed)
}

impl DataSource {
    /// Files that are to be read afresh.
    pub fn files(paths: Vec<PathBuf>, format: Option<String>) -> Self {
        let opening = next_opening();
        Self::Files(Arc::new(FileList { opening, first_opening: opening, paths, format }))
    }

    /// What a program supplies. The title must be a word, as it becomes a part of a file's name.
    pub fn supplied(title: &str, trajectory: Arc<dyn Trajectory>) -> Self {
        Self::Supplied(Arc::new(Supplied { opening: next_opening(), title: title.into(), trajectory }))
    }

    /// Its file, if that is one in which a session keeps what was supplied.
    pub fn atoms_file(&self) -> Option<&Path> {
        self.paths().first().map(PathBuf::as_path).filter(|path| is_atoms_file(path))
    }

    /// What its files have in common with those that [`Self::with_paths`] has made of them, and with no others.
    pub fn first_opening(&self) -> Option<u64> {
        match self {
            Self::Files(list) => Some(list.first_opening),
            Self::Supplied(supplied) => Some(supplied.opening),
            Self::BuiltIn | Self::Pseudoatoms(_) => None,
        }
    }

    /// The files that it reads, if any.
    pub fn paths(&self) -> &[PathBuf] {
        if let Self::Files(list) = self { &list.paths } else { &[] }
    }

    /// The same with other files in place of those that it reads, if it reads any.
    pub fn with_paths(&self, paths: Vec<PathBuf>) -> Self {
        let Self::Files(list) = self else { return self.clone() };
        Self::Files(Arc::new(FileList { opening: next_opening(), paths, format: list.format.clone(), ..**list }))
    }

    /// A short name for titles and messages.
    pub fn title(&self) -> String {
        match self.paths() {
            [] if let Self::Supplied(supplied) = self => supplied.title.clone(),
            [only] if is_atoms_file(only) => file_name(only.file_prefix().unwrap_or_default().as_ref()),
            [] if *self == Self::BuiltIn => "Built-in scene".into(),
            [] => "Pseudoatoms".into(),
            [only] => file_name(only),
            [first, second] => format!("{} + {}", file_name(first), file_name(second)),
            [first, rest @ ..] => format!("{} + {} files", file_name(first), rest.len()),
        }
    }

    /// An error that names it.
    pub(in crate::scene) fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        format!("{}: {cause}", self.title()).into()
    }
}
