//! What the user calls a scene: the view and all that is shown, kept under a name.
//!
//! It holds no data and no measurements of its own, only how those of its document are drawn.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Alignment, Cutoff, Document, ElementPair, FieldColouring, File, FileId, Label, LabelRule, Layer, MapParameters,
    MapStyle, MapView, MapZone, MeasurementStyle, Modifiers, ParticleType, PictureSettings, Rule, Scope, Selection,
    Switch, Transform, ViewSettings, ViewState,
};
use crate::analysis::Boundary;
use crate::parameter::Colour;
use crate::scene::Error;

/// What the panels of a figure may have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SharedPart {
    /// The camera, the projection and the clipping.
    View,
    /// The light, the background and the other settings.
    Look,
}

/// A view, and all that was shown in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredScene {
    /// What commands know it by, and what its panel's file is called after.
    pub name: String,
    view: ViewState,
    picture: PictureSettings,
    frame: usize,
    files: BTreeMap<FileId, StoredFile>,
    maps: BTreeMap<String, StoredMap>,
    measurements: BTreeMap<String, MeasurementStyle>,
    layers: Vec<Arc<Layer>>,
    rules: Vec<Arc<Rule>>,
    labels: Vec<Label>,
    label_rules: Vec<LabelRule>,
}

/// Declares a struct that holds some fields of another, and takes them from it and gives them back. It does not compile
/// unless each of the other's fields is either held or named as left out.
macro_rules! stored_fields {
    ($stored:ident of $whole:ident without $($left_out:ident),* { $($(#[$attribute:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        struct $stored { $($(#[$attribute])* $field: $type,)* }

        impl $stored {
            fn of(whole: &$whole) -> Self {
                let $whole { $($left_out: _,)* $($field,)* } = whole.clone();
                Self { $($field,)* }
            }

            fn restore(&self, whole: &$whole) -> $whole {
                let Self { $($field,)* } = self.clone();
                $whole { $($field,)* ..whole.clone() }
            }
        }
    };
}

stored_fields! {
    StoredFile of File without id, name, source, changes, columns, mates, model, pose_order {
        frame: Option<usize>,
        all_frames: bool,
        transform: Transform,
        alignment: Option<Arc<Alignment>>,
        assembly: Option<String>,
        replicate: [u32; 3],
        cell: bool,
        #[serde(default = "Boundary::off")]
        boundary: Boundary,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        cutoffs: BTreeMap<ElementPair, Cutoff>,
        modifiers: Modifiers,
        types: BTreeMap<u16, ParticleType>,
        type_colours: BTreeMap<u16, Colour>,
        switches: Vec<Switch>,
    }
}

stored_fields! {
    StoredMap of MapView without name, source, index {
        transform: Transform,
        level: f32,
        style: MapStyle,
        parameters: MapParameters,
        colour: Colour,
        colouring: Option<FieldColouring>,
        negative: Option<Colour>,
        opacity: f32,
        visible: bool,
        zone: Option<MapZone>,
        radius: Option<f32>,
    }
}

impl StoredScene {
    /// What a document shows now.
    pub(in crate::scene) fn of(document: &Document, name: String) -> Self {
        Self {
            name,
            view: document.view,
            picture: document.picture,
            frame: document.frame,
            files: document.files.iter().map(|file| (file.id, StoredFile::of(file))).collect(),
            maps: document.maps.iter().map(|map| (map.name.clone(), StoredMap::of(map))).collect(),
            measurements: document.measurements.iter().map(|item| (item.name.clone(), item.style.clone())).collect(),
            layers: document.layers.clone(),
            rules: document.rules.clone(),
            labels: document.labels.clone(),
            label_rules: document.label_rules.clone(),
        }
    }

    /// Takes a part of how a document is looked at.
    pub(in crate::scene) fn take(&mut self, part: SharedPart, document: &Document) {
        let view = if part == SharedPart::View { document.view } else { self.view };
        let look = if part == SharedPart::Look { document.view.settings } else { self.view.settings };
        self.view = ViewState { settings: ViewSettings { orthoscopic: view.settings.orthoscopic, ..look }, ..view };
        if part == SharedPart::Look {
            self.picture = document.picture;
        }
    }

    /// Forgets what a document no longer has, so that nothing that takes its name later is mistaken for it.
    pub(in crate::scene) fn forget_deleted(&mut self, document: &Document) {
        let is_open = |file: FileId| document.file_index(file).is_some();
        self.files.retain(|&file, _| is_open(file));
        let closed_maps = self.maps.extract_if(.., |name, _| document.maps.iter().all(|map| map.name != *name));
        for (closed, _) in Vec::from_iter(closed_maps) {
            self.rules.retain(|rule| !rule.property.is_by_map(&closed));
            self.maps.values_mut().for_each(|map| drop(map.colouring.take_if(|by| by.is_by_map(&closed))));
        }
        self.measurements.retain(|name, _| document.measurement(name).is_ok());
        let closed: HashSet<_> =
            self.layers.extract_if(.., |layer| !is_open(layer.file)).map(|layer| layer.id).collect();
        self.rules.retain(|rule| !matches!(rule.scope, Scope::Layer(id) if closed.contains(&id)));
    }

    /// Shows all of each map whose zone is around a selection that has lost its atoms.
    pub(in crate::scene) fn drop_empty_zones(&mut self, has_atoms: impl Fn(&Selection) -> bool) {
        self.maps.values_mut().for_each(|map| drop(map.zone.take_if(|zone| !has_atoms(&zone.selection))));
    }

    /// The names of a document's files and maps that have been opened since it was stored.
    pub(in crate::scene) fn newer_data<'a>(&self, document: &'a Document) -> Vec<&'a str> {
        let files = document.files.iter().filter(|file| !self.files.contains_key(&file.id)).map(|file| &*file.name);
        files.chain(document.maps.iter().map(|map| &*map.name).filter(|&name| !self.maps.contains_key(name))).collect()
    }
}

impl Document {
    /// The index of the stored scene that has a name, in any case, as the names of files may not tell cases apart.
    pub fn stored_scene_index(&self, name: &str) -> Result<usize, Error> {
        let index = self.scenes.iter().position(|scene| scene.name.to_lowercase() == name.to_lowercase());
        index.ok_or_else(|| match &self.scenes[..] {
            [] => "no scene has been stored; `scene NAME, store` stores one".into(),
            scenes => {
                let known = scenes.iter().map(|scene| &*scene.name).collect::<Vec<_>>().join(", ");
                format!("no scene is called {name:.80?}; there are {known:.400}").into()
            }
        })
    }

    /// The document as a stored scene shows it. Files, maps and measurements that are newer are switched off.
    ///
    /// The shape and the transparency of exports stay as they are.
    pub fn in_scene(&self, stored: &StoredScene) -> Self {
        let is_newer = |file: FileId| !stored.files.contains_key(&file);
        let file = |file: &Arc<File>| match stored.files.get(&file.id) {
            Some(own) => own.restore(file),
            None => {
                let switches = vec![Switch { selection: Selection::in_file("all", file.id), on: false }];
                File { switches, cell: false, ..File::clone(file) }
            }
        };
        let map = |map: &MapView| match stored.maps.get(&map.name) {
            Some(own) => own.restore(map),
            None => MapView { visible: false, ..map.clone() },
        };
        let newer_layers: Vec<_> = self.layers.iter().filter(|layer| is_newer(layer.file)).cloned().collect();
        let is_of_newer = |selection: &Selection| {
            self.files[self.file_indices(selection.files())].iter().all(|file| is_newer(file.id))
        };
        let newer_labels =
            self.labels.iter().filter(|label| is_of_newer(&label.selection) && !stored.labels.contains(label));
        let newer_label_rules =
            self.label_rules.iter().filter(|rule| is_of_newer(&rule.selection) && !stored.label_rules.contains(rule));
        let newer_rules = self.rules.iter().filter(|rule| match rule.scope {
            Scope::Layer(id) => newer_layers.iter().any(|layer| layer.id == id),
            _ if stored.rules.contains(rule) => false,
            _ => is_of_newer(&rule.selection),
        });
        let mut document = Self {
            files: self.files.iter().map(file).map(Arc::new).collect(),
            maps: self.maps.iter().map(map).collect(),
            frame: stored.frame,
            rules: stored.rules.iter().chain(newer_rules).cloned().collect(),
            layers: [stored.layers.clone(), newer_layers].concat(),
            labels: stored.labels.iter().chain(newer_labels).cloned().collect(),
            label_rules: stored.label_rules.iter().chain(newer_label_rules).cloned().collect(),
            view: stored.view,
            picture: PictureSettings { picture_shape: self.picture.picture_shape, ..stored.picture },
            ..self.clone()
        };
        document.update_mates();
        document.view.settings.opaque_background = self.view.settings.opaque_background;
        for measurement in &mut document.measurements {
            match stored.measurements.get(&measurement.name) {
                Some(style) => measurement.style = style.clone(),
                None => measurement.style.is_hidden = true,
            }
        }
        document
    }

    /// The same document without what no exported picture of it depends on.
    pub fn pictured(&self) -> Self {
        let selections = BTreeMap::new();
        let next_layer = Default::default();
        Self { view: self.view, picture: self.picture, selections, highlight: false, next_layer, ..self.scene_inputs() }
    }
}
