//! What is open and how it is shown, as plain values. Undo, redo and sessions copy it whole.
//!
//! The items of its long lists are shared between the copies, so that one costs little.

mod alignment;
mod changes;
mod check;
mod colouring;
mod crystal;
mod field;
mod file;
mod layer;
mod map;
mod marks;
mod movie;
mod names;
mod picture;
mod pose_order;
mod run_values;
mod selection;
mod source;
mod stored_scene;
mod version_1;
mod view;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

pub use alignment::{Alignment, AlignmentQuality, PairRun, Pairing};
pub use changes::{AtomChanges, BondChange, Datum, Pseudoatom};
pub use check::MIN_DISTANCE;
pub use colouring::{ColourMap, Colouring, Legend, LegendKey, ListedColours, Scheme, Tint};
pub use crystal::{ElementPair, LatticeDirection};
pub use field::{Field, FieldColouring};
pub use file::{File, FileId, FitPlane, Modifiers, ParticleType, RADII, Switch, Transform};
use glam::DVec3;
pub use layer::{Arrows, Layer, LayerId, Property, Rule, Scope, style_parameters};
pub use map::{MapParameters, MapStyle, MapView, MapZone};
pub use marks::{
    Caption, Cutoff, DashParameters, Label, LabelOffset, LabelProperty, LabelRule, Measurement, MeasurementKind,
    MeasurementStyle, Quantity,
};
pub use movie::{CameraMotion, MAX_STEP_DEGREES, MAX_STEP_SECONDS, MovieStep};
pub use names::{CURRENT, NameTable};
pub use picture::{HiddenLabels, PictureSettings, PictureShape};
pub use pose_order::PoseOrder;
pub use run_values::RunValues;
pub use selection::{Binding, Selection};
pub(super) use selection::{copy_name, index_list, with_copy};
use serde::{Deserialize, Serialize};
pub use source::{DataSource, FileList, Supplied};
pub use stored_scene::{SharedPart, StoredScene};
pub use version_1::DocumentV1;
pub use view::{CameraPose, ViewSettings, ViewState};

use super::Error;
use crate::parameter::{Colour, Parameters, Value};

/// Everything that decides the picture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    /// The open structures, in the order of their ids.
    pub files: Vec<Arc<File>>,
    /// The open density maps.
    pub maps: Vec<MapView>,
    /// The frame, from 0, of the files that have none of their own. A file that has fewer shows its last.
    pub frame: usize,
    /// What is drawn. Where layers of one style overlap, the later one counts.
    pub layers: Vec<Arc<Layer>>,
    /// What overrides the layers' colours, opacity and sizes, oldest first.
    pub rules: Vec<Arc<Rule>>,
    /// The named selections. The current one is `sele`.
    pub selections: BTreeMap<Arc<str>, Selection>,
    /// Whether the window highlights the current selection.
    pub highlight: bool,
    /// Distances, angles, dihedrals and polar contacts.
    pub measurements: Vec<Measurement>,
    /// The dashes that a new measurement gets.
    #[serde(skip_serializing_if = "is_default")]
    pub dashes: DashParameters,
    /// Texts at atoms and residues.
    pub labels: Vec<Label>,
    /// Their colours and places, oldest first.
    pub label_rules: Vec<LabelRule>,
    /// What is plotted over the frames.
    pub plots: Vec<Quantity>,
    /// How it is all looked at.
    pub view: ViewState,
    /// The shape of exports, and what is added to the picture.
    #[serde(skip_serializing_if = "is_default")]
    pub picture: PictureSettings,
    /// The scenes that have been stored.
    pub scenes: Vec<Arc<StoredScene>>,
    /// The name of the one that was last stored or recalled.
    pub last_scene: Option<String>,
    /// The steps of its movie.
    pub movie: Vec<MovieStep>,
    /// The id of the next file. No id is used twice.
    pub next_file: FileId,
    /// The id of the next layer.
    pub next_layer: LayerId,
}

/// Whether a session can leave a value out.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Document {
    /// Where its structures and maps are read from.
    pub fn sources(&self) -> impl Iterator<Item = &DataSource> {
        self.files.iter().map(|file| &file.source).chain(self.maps.iter().map(|map| &map.source))
    }

    /// The same, and where the columns that its structures have been given are read from.
    pub fn all_sources(&self) -> impl Iterator<Item = &DataSource> {
        self.sources().chain(self.files.iter().flat_map(|file| file.columns.values()))
    }

    /// All of those, to be changed.
    pub fn sources_mut(&mut self) -> impl Iterator<Item = &mut DataSource> {
        let files = self.files.iter_mut().map(Arc::make_mut);
        let files = files.flat_map(|file| std::iter::once(&mut file.source).chain(file.columns.values_mut()));
        files.chain(self.maps.iter_mut().map(|map| &mut map.source))
    }

    /// The index of the file that has an id, unless it has been closed.
    pub fn file_index(&self, id: FileId) -> Option<usize> {
        self.files.binary_search_by_key(&id, |file| file.id).ok()
    }

    /// The indices of the open files whose ids lie in a range.
    pub(super) fn file_indices(&self, ids: &Range<FileId>) -> Range<usize> {
        let first_from = |id: FileId| self.files.partition_point(|file| file.id < id);
        first_from(ids.start)..first_from(ids.end.max(ids.start))
    }

    /// The measurement of a name.
    pub fn measurement(&self, name: &str) -> Result<&Measurement, Error> {
        let found = self.measurements.iter().find(|item| item.name == name);
        found.ok_or_else(|| format!("there is no measurement {name:?}").into())
    }

    /// The colour that has been set for all labels and values, if any.
    pub fn label_colour(&self) -> Option<Colour> {
        let everything = Selection::everything();
        let colour = |rule: &LabelRule| match rule.property {
            LabelProperty::Colour(colour) if rule.selection == everything => colour,
            _ => None,
        };
        self.label_rules.iter().find_map(colour)
    }

    /// The field of [`ViewSettings`] or [`PictureSettings`] that has a name.
    pub fn setting(&self, name: &str) -> Option<Value> {
        self.view.settings.get(name).or_else(|| self.picture.get(name))
    }

    /// Changes that field.
    pub(super) fn set(&mut self, name: &str, value: &Value) -> Result<(), String> {
        if self.picture.get(name).is_some() {
            self.picture.set(name, value)
        } else {
            self.view.settings.set(name, value)
        }
    }

    /// The document without all that only decides how its scene is looked at. Scenes are built from this, so whatever
    /// is left out here cannot make one stale.
    pub(super) fn scene_inputs(&self) -> Self {
        let is_any_spared = self.files.iter().any(|file| file.cell) || self.layers.iter().any(|layer| layer.is_spared);
        // Whole angstroms, so that a slow drag builds few contours.
        let centre = self.maps.iter().any(MapView::follows_view).then(|| self.view.pose.target.round());
        let at = |target| CameraPose { eye: target + DVec3::Z, target, up: DVec3::Y };
        let view = ViewState {
            pose: centre.map_or(ViewState::default().pose, at),
            settings: ViewSettings { look: self.view.settings.look, ..ViewSettings::default() },
            slab: (is_any_spared && self.view.is_clipped()).then_some([0.0, 1.0]),
            ..ViewState::default()
        };
        Self {
            view,
            picture: PictureSettings { time_stamp: self.picture.time_stamp, ..PictureSettings::default() },
            plots: Vec::new(),
            scenes: Vec::new(),
            last_scene: None,
            movie: Vec::new(),
            ..self.clone()
        }
    }

    /// Whether both give the same scene, however it is looked at.
    pub fn has_same_scene(&self, other: &Self) -> bool {
        self.scene_inputs() == other.scene_inputs()
    }

    /// Whether both show the same files and copies, so that a camera for one suits the other.
    pub fn has_same_subject(&self, other: &Self) -> bool {
        let same_copies = |(a, b): (&Arc<File>, &Arc<File>)| a.assembly == b.assembly && a.replicate == b.replicate;
        self.sources().eq(other.sources()) && self.files.iter().zip(&other.files).all(same_copies)
    }

    /// What its files are called, for titles.
    pub fn title(&self) -> String {
        // Several maps, or a structure and its crystal mates, may come from one file.
        let mut seen = HashSet::new();
        let mut sources = self.sources().filter(|source| seen.insert((source.paths(), source.title())));
        match (sources.next(), sources.count()) {
            (None, _) => "Nothing open".into(),
            (Some(only), 0) => only.title(),
            (Some(first), more) => format!("{} and {more} more", first.title()),
        }
    }
}
