//! What is open and how it is shown.
//!
//! A [`Document`] says it in plain values, an [`Edit`] changes it, and a [`Scene`] is what it gives at one frame.

mod answer;
mod atom_colours;
mod atom_fields;
mod axes;
mod bead_sizes;
mod build;
mod built_in;
mod defaults;
mod describe;
mod deviation;
mod document;
mod edit;
mod editor;
mod evaluator;
mod fields;
mod formula;
mod framing;
mod history;
mod labels;
mod layer_context;
mod measure;
mod naming;
mod painting;
pub mod palette;
mod places;
mod query;
mod template;
mod time_stamp;
mod timeline;
mod visibility;

use std::sync::Arc;

pub use answer::{Answer, ListedResidue};
pub use atom_fields::{AtomFields, column_name};
pub use axes::Axis;
pub use describe::{Description, PickLevel};
pub use document::*;
pub use edit::*;
pub use editor::{Editor, Question, SelectedFile};
pub use evaluator::FrameEvaluator;
pub use formula::Formula;
pub use framing::Framing;
pub use history::History;
pub use labels::Text;
pub use measure::{InteractionEnd, ListedInteraction, Reading};
pub use places::Atom;
pub use query::{Cache, DISPLACEMENT, LATTICE, QueryContext, displacement_frame};
pub use template::Template;
pub use timeline::{MovieFrame, Timeline};

pub use crate::analysis::one_letter_code;
use crate::formats::{self, Source};
use crate::model::{AssemblyPart, AtomSet, Element, LengthUnit, Map, Structure};
use crate::progress::Stopped;
use crate::select;
use crate::shapes::{self, Figure};

/// Why an edit could not be made, or a scene not be built.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read.
    #[error(transparent)]
    Read(#[from] formats::Error),
    /// A selection is wrong.
    #[error(transparent)]
    Select(#[from] select::Error),
    /// There is too much to draw.
    #[error(transparent)]
    Shapes(#[from] shapes::Error),
    /// What was asked for makes no sense for what is open.
    #[error("{0}")]
    Refused(String),
    /// The work was cancelled, or memory is short.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl From<String> for Error {
    fn from(cause: String) -> Self {
        Self::Refused(cause)
    }
}

impl From<&str> for Error {
    fn from(cause: &str) -> Self {
        Self::Refused(cause.into())
    }
}

/// A document at one frame, ready to draw.
pub struct Scene {
    /// What was asked for.
    pub document: Document,
    /// The data of each of its files.
    pub files: Vec<LoadedFile>,
    /// The data of each of its maps.
    pub maps: Vec<Arc<Map>>,
    /// What exported pictures show.
    pub figure: Arc<Figure>,
    /// The same with the current selection tinted, for the window.
    pub highlighted: Arc<Figure>,
    /// How many atoms of one copy each of its layers draws.
    pub layer_atoms: Vec<usize>,
    /// What each of its measurements gives.
    pub readings: Vec<Arc<Reading>>,
    /// Labels, and the values of measurements.
    pub texts: Vec<Text>,
    /// The edges of crystals that are drawn with their names.
    pub axes: Vec<Axis>,
    /// The keys to the colourings that are seen.
    pub legends: Vec<Legend>,
    /// The words for its time, if they are to be written.
    pub time_stamp: Option<String>,
    /// What the readers had found wrong when it was built, and what it cannot show as asked.
    pub warnings: Vec<String>,
    /// Whether its shapes may have been refitted from another frame's.
    pub refitted: bool,
    /// Those layers of the figure that can hide a text, in their places. It is empty unless there are texts.
    occluders: Figure,
    /// The file of each layer of the figure.
    layer_files: Vec<Option<FileId>>,
    reusable: build::ReusableShapes,
}

/// One frame of an open file.
pub struct LoadedFile {
    /// Its atoms, in its own coordinates.
    pub structure: Arc<Structure>,
    /// Their copies, whose operators lead to the scene's coordinates.
    pub parts: Vec<AssemblyPart>,
    /// How many atoms there are in all copies together.
    pub atoms: u64,
    /// Which of its frames this is.
    pub frame: usize,
    /// The atoms that are not switched off.
    pub enabled: Arc<AtomSet>,
    /// The atoms of the current selection.
    pub selected: Arc<AtomSet>,
    /// Where its frames come from. The built-in scene has no files.
    pub source: Option<Arc<Source>>,
}

impl LoadedFile {
    /// The vectors that its atoms have, with their displacement if it is known to have other frames.
    pub fn vector_names(&self) -> Vec<&str> {
        let has_frames = self.source.as_ref().is_some_and(|source| source.frames_so_far() > 1);
        self.structure.vector_names().into_iter().chain(has_frames.then_some(DISPLACEMENT)).collect()
    }

    /// Whether most of its atoms are those of a metal or bare particles, whose [`LATTICE`] is worth offering.
    pub fn is_metallic(&self) -> bool {
        const SAMPLES: usize = 101;
        let Structure { elements, .. } = &*self.structure;
        let has_residues = self.structure.residue_count() > 0;
        let sample = elements.iter().step_by(elements.len().div_ceil(SAMPLES).max(1));
        let metals = sample.clone().filter(|&&element| element.is_metal() || element == Element::X && !has_residues);
        let are_grains = self.structure.column("radius").is_some();
        2 * metals.count() > sample.len() && !are_grains
    }
}

impl Scene {
    /// The data of the file that has an id.
    pub fn file(&self, id: FileId) -> Option<&LoadedFile> {
        self.document.file_index(id).map(|index| &self.files[index])
    }

    /// The unit for lengths that belong to no one file: that of the first.
    pub fn unit(&self) -> LengthUnit {
        self.files.first().map(|file| file.structure.unit).unwrap_or_default()
    }

    /// How many atoms there are in all files and copies together, drawn or not.
    pub fn atoms(&self) -> u64 {
        self.files.iter().map(|file| file.atoms).sum()
    }
}
