//! What is open and how it is shown.
//!
//! A [`Document`] says it in plain values, an [`Edit`] changes it, and a [`Scene`] is what it gives at one frame.

mod build;
mod built_in;
mod check;
mod colour;
mod defaults;
mod describe;
mod document;
mod edit;
mod editor;
mod history;
mod inks;
mod labels;
mod measure;
mod memo;
mod moment;
mod painting;
pub mod palette;
mod places;
mod selecting;
mod stage;
mod treatment;
mod visibility;
mod words;

use std::sync::Arc;

pub use crate::parameter::{Choice, Colour};
pub use check::MIN_DISTANCE;
pub use colour::{ColourMap, Colouring, Key, Legend, Scheme};
pub use describe::{Description, PickLevel};
pub use document::{
    Caption, DataSource, Document, File, Label, Layer, MapStyle, MapView, Measurement, MeasurementKind, Modifiers,
    ParticleType, Quantity, Switch, Tint,
};
pub use edit::{Aim, ClipChange, Edit, FrameIndex, LayerChange, MapChange, Periodic, Setting};
pub use editor::Editor;
pub use history::History;
pub use labels::Text;
pub use measure::Reading;
pub use memo::Cache;
pub use moment::FrameEvaluator;
pub use places::{Atom, Framing};
pub use stage::Stage;
pub use words::CURRENT;

use crate::formats::{self, Source};
use crate::model::{AssemblyPart, Map, Structure, file_name};
use crate::progress::Stopped;
use crate::select::{self, AtomSet};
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
    pub files: Vec<Loaded>,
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
    /// The keys to the colourings that are seen.
    pub legends: Vec<Legend>,
    /// What the readers had found amiss when it was built.
    pub warnings: Vec<String>,
    /// Whether its shapes may have been refitted from another frame's.
    pub refitted: bool,
    /// The file of each layer of the figure.
    owners: Vec<Option<usize>>,
    reusable: Vec<build::Reusable>,
}

/// One frame of an open file.
pub struct Loaded {
    /// Its atoms, as they are shown.
    pub structure: Arc<Structure>,
    /// Their copies.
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

impl Scene {
    /// How many atoms there are in all files and copies together, drawn or not.
    pub fn atoms(&self) -> u64 {
        self.files.iter().map(|file| file.atoms).sum()
    }
}

impl Document {
    /// Where its structures and maps are read from.
    pub fn inputs(&self) -> impl Iterator<Item = &DataSource> {
        self.files.iter().map(|file| &file.input).chain(self.maps.iter().map(|map| &map.input))
    }

    /// Whether both give the same scene, however it is looked at.
    pub fn has_same_scene(&self, other: &Self) -> bool {
        let Self { files, maps, frame, layers, selections, highlight, measurements, labels, plots: _, stage } = self;
        (files, maps, frame, layers) == (&other.files, &other.maps, &other.frame, &other.layers)
            && (selections, highlight, measurements) == (&other.selections, &other.highlight, &other.measurements)
            && (labels, stage.studio) == (&other.labels, other.stage.studio)
            && (stage.is_clipped() == other.stage.is_clipped() || !files.iter().any(|file| file.cell))
    }

    /// Whether both show the same files and copies, so that a camera for one suits the other.
    pub fn has_same_subject(&self, other: &Self) -> bool {
        let same_copies = |(a, b): (&File, &File)| (&a.assembly, a.replicate) == (&b.assembly, b.replicate);
        self.inputs().eq(other.inputs()) && self.files.iter().zip(&other.files).all(same_copies)
    }

    /// The measurement of a name.
    pub fn measurement(&self, name: &str) -> Result<&Measurement, Error> {
        self.measurements
            .iter()
            .find(|item| item.name == name)
            .ok_or_else(|| format!("there is no measurement {name:?}").into())
    }
}

impl DataSource {
    /// A short name for titles and messages.
    pub fn title(&self) -> String {
        match &self.paths[..] {
            [] => "Built-in scene".into(),
            [only] => file_name(only),
            [first, second] => format!("{} + {}", file_name(first), file_name(second)),
            [first, rest @ ..] => format!("{} + {} files", file_name(first), rest.len()),
        }
    }
}

impl File {
    fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        format!("{}: {cause}", self.input.title()).into()
    }
}
