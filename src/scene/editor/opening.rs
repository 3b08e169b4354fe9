//! Edits that open and close things.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::Editor;
use crate::analysis::{self, CellShape};
use crate::model::Structure;
use crate::scene::{
    Aim, DataSource, Document, Error, File, FileId, Layer, Modifiers, NameTable, Quantity, RADII, Scope, Selection,
    ViewState, bead_sizes, defaults, index_list,
};
use crate::shapes::Style;

/// A periodic file with more atoms is taken for a simulation, which opens as it is written.
const MAX_CRYSTAL_ATOMS: usize = 20_000;

impl Editor<'_> {
    /// Opens a structure, in one style or else in those that suit it. [`Self::frame_opened`] aims the camera.
    pub fn open(&mut self, source: DataSource, name: Option<&str>, style: Option<Style>) -> Result<(), Error> {
        let mut file = File::new(self.document.next_file, self.claim_name(&source, name)?, source);
        let structure = self.evaluator().at(0).structure(&file)?;
        // A simulation's box has walls where it is not periodic.
        file.cell = structure.is_periodic() || structure.cell.is_some() && !structure.types.is_empty();
        self.open_as_crystal(&mut file, &structure)?;
        if !file.is_crystal() && self.is_split_crystal(&file, &structure)? {
            file.modifiers.whole = true;
            file.modifiers.wrap = Some(CellShape::Triclinic);
        }
        let layers = match style {
            Some(style) => vec![defaults::in_one_style(&file, &structure, style)],
            None => {
                file.modifiers.whole |= structure.is_periodic() && analysis::is_polymer_split(&structure);
                file.switches = defaults::switches(&file, &structure);
                defaults::layers(self.evaluator(), &file)?
            }
        };
        self.document.rules.extend(bead_sizes::rules(&file, &structure, &layers));
        self.document.add_layers(layers);
        self.document.next_file = file.id.next();
        self.document.files.push(file.into());
        self.is_unframed = true;
        self.document.check_edit()
    }

    /// Opens a file once more, with no second reading. If it has several frames, the copy stays at the one that is shown.
    /// Gives the copy's name.
    pub(super) fn copy_file(&mut self, original: &str, name: Option<&str>) -> Result<String, Error> {
        let original = self.document.files[self.file_named(original)?].clone();
        let frame = self.evaluator().file(&original)?;
        let shown = frame.frame();
        let has_frames = self.evaluator().source(&original)?.is_some_and(|source| source.may_have_frames());
        let mut names = NameTable::of(&self.document);
        let name = match name {
            Some(name) => names.claim(name)?,
            None if has_frames => names.claim_like(&format!("{}_{shown}", original.name)),
            None => names.claim_like(&original.name),
        };
        let id = self.document.next_file;
        // The original's selections have no atoms in a file that is newer.
        let same_atoms = |selection: &Selection| {
            let atoms = frame.placed.modified.unchanged().select_unmodified(self.context, selection)?;
            Ok::<_, Error>(Selection::in_file(&index_list(atoms.runs()), id))
        };
        let file = File {
            id,
            name,
            frame: has_frames.then_some(shown),
            all_frames: false,
            alignment: None,
            modifiers: Modifiers {
                centre: original.modifiers.centre.as_ref().map(same_atoms).transpose()?,
                fit: original.modifiers.fit.as_ref().map(same_atoms).transpose()?,
                ..original.modifiers
            },
            switches: Vec::new(),
            ..File::clone(&original)
        };
        let layers = defaults::layers(self.evaluator(), &file)?;
        let structure = self.evaluator().at(0).structure(&file)?;
        self.document.rules.extend(bead_sizes::rules(&file, &structure, &layers));
        self.document.add_layers(layers);
        self.document.next_file = id.next();
        let name = file.name.clone();
        self.document.files.push(file.into());
        Ok(name)
    }

    /// Whether it is a small cell whose faces split molecules, without the frames, residues or types of a simulation.
    fn is_split_crystal(&self, file: &File, structure: &Structure) -> Result<bool, Error> {
        let is_crystal = structure.is_periodic()
            && structure.len() <= MAX_CRYSTAL_ATOMS
            && structure.residue_count() == 0
            && structure.types.is_empty();
        let evaluator = self.evaluator().at(0);
        let atoms = evaluator.file(file)?.placed.modified;
        // Counting the frames could take a pass over a long file.
        let has_one_frame = || atoms.typed.at(1).get(self.context).is_err();
        Ok(is_crystal && has_one_frame() && atoms.molecules(self.context, true)?.are_split(structure))
    }

    /// Adds trajectories to the structure of a name, or to the last one.
    pub fn append(&mut self, paths: Vec<PathBuf>, name: Option<&str>) -> Result<(), Error> {
        let has_paths = |index: &usize| !self.document.files[*index].source.paths().is_empty();
        let index = match name {
            Some(name) => Some(self.file_named(name)?).filter(has_paths),
            None => (0..self.document.files.len()).rfind(has_paths),
        };
        let source = &mut self.file_mut(index.ok_or("open a structure before its trajectory")?).source;
        let had_none = source.paths().len() == 1;
        *source = source.with_paths([source.paths(), &paths].concat());
        if had_none {
            self.document.frame = 0;
        }
        self.is_unframed = true;
        Ok(())
    }

    /// Replaces the document with one from a session's file, once its data has been read.
    pub fn replace(&mut self, document: Document) -> Result<(), Error> {
        self.document = document;
        self.names = None;
        self.is_unframed = false;
        self.document.files.iter().try_for_each(|file| self.evaluator().file(file)?.parts(self.context).map(drop))
    }

    /// Takes the lengths of a session of format 1, which are in the units of its data files, to those of the scene.
    pub fn convert_written_lengths(&mut self) -> Result<(), Error> {
        for index in 0..self.document.files.len() {
            let factor = self.unmodified(index)?.unit.scene_per_released();
            if factor != 1.0 {
                let radii = self.file_mut(index).types.values_mut().flat_map(|particle| &mut particle.radius);
                radii.for_each(|radius| *radius = (*radius * factor as f32).clamp(*RADII.start(), *RADII.end()));
            }
            if index == 0 {
                self.document.view.scale(factor);
            }
        }
        Ok(())
    }

    /// Frames all that is drawn, if something has been opened since that was last done.
    pub fn frame_opened(&mut self) -> Result<(), Error> {
        if std::mem::take(&mut self.is_unframed) {
            self.aim(Aim::Reset)?;
        }
        self.document.check_edit()
    }

    /// Takes the name that is wanted, or else one after the file.
    pub(super) fn claim_name(&mut self, source: &DataSource, wanted: Option<&str>) -> Result<String, Error> {
        let names = self.names.get_or_insert_with(|| NameTable::of(&self.document));
        let stem = source.paths().first().and_then(|path| path.file_prefix());
        match wanted {
            Some(name) => names.claim(name),
            None => Ok(names.claim_like(&stem.map_or("built_in".into(), |stem| stem.to_string_lossy()))),
        }
    }

    pub(super) fn delete(&mut self, name: &str) -> Result<(), Error> {
        let document = &mut self.document;
        if name == "all" {
            let view = ViewState { slab: None, cut: None, ..document.view };
            *document = Document { view, picture: document.picture, ..Document::default() };
            return Ok(());
        }
        if !document.names().any(|known| known == name) {
            let known = document.names().collect::<Vec<_>>().join(", ");
            return Err(format!("nothing is called {name:?}; there are {known:.400}").into());
        }
        document.maps.retain(|map| map.name != name);
        document.maps.iter_mut().for_each(|map| drop(map.colouring.take_if(|by| by.is_by_map(name))));
        document.rules.retain(|rule| !rule.property.is_by_map(name));
        document.selections.remove(name);
        document.measurements.retain(|measurement| measurement.name != name);
        if let Ok(index) = self.file_named(name) {
            let closed = self.document.files.remove(index).id;
            self.document.remove_layers(|layer| layer.file == closed);
            self.drop_orphans(closed)?;
        }
        let Document { plots, measurements, .. } = &mut self.document;
        let names: HashSet<_> = measurements.iter().map(|item| &item.name).collect();
        plots.retain(|plot| !matches!(plot, Quantity::Measurement(name) if !names.contains(name)));
        let mut scenes = std::mem::take(&mut self.document.scenes);
        scenes.iter_mut().for_each(|scene| Arc::make_mut(scene).forget_deleted(&self.document));
        self.document.scenes = scenes;
        Ok(())
    }

    /// Removes what had its atoms in a file that has been closed.
    fn drop_orphans(&mut self, closed: FileId) -> Result<(), Error> {
        self.clamp_frame()?;
        let mut document = self.document.clone();
        let has_atoms = |selection: &Selection| {
            !selection.files().contains(&closed) || self.count(selection).is_ok_and(|count| count > 0)
        };
        document.selections.retain(|_, selection| has_atoms(selection));
        document.measurements.retain(|measurement| measurement.kind.selections().iter().all(has_atoms));
        document.labels.retain(|label| has_atoms(&label.selection));
        document.plots.retain(
            |plot| !matches!(plot, Quantity::Rmsd(selection) | Quantity::Value(_, selection) if !has_atoms(selection)),
        );
        document.maps.iter_mut().for_each(|map| drop(map.zone.take_if(|zone| !has_atoms(&zone.selection))));
        document.scenes.iter_mut().for_each(|scene| Arc::make_mut(scene).drop_empty_zones(has_atoms));
        // A rule may have atoms in another frame, for as long as any of its files is open.
        let has_files = |selection: &Selection| {
            *selection == Selection::everything() || !self.document.file_indices(selection.files()).is_empty()
        };
        document.rules.retain(|rule| has_files(&rule.selection));
        document.label_rules.retain(|rule| has_files(&rule.selection));
        self.document = document;
        Ok(())
    }
}

impl Document {
    /// Adds layers, and gives them their ids.
    pub(in crate::scene) fn add_layers(&mut self, layers: impl IntoIterator<Item = Layer>) {
        for mut layer in layers {
            layer.id = self.next_layer;
            self.next_layer = layer.id.next();
            self.layers.push(Arc::new(layer));
        }
    }

    /// Removes some layers, with the rules that are theirs alone.
    pub(super) fn remove_layers(&mut self, is_removed: impl Fn(&Layer) -> bool) {
        let removed: HashSet<_> = self.layers.extract_if(.., |layer| is_removed(layer)).map(|layer| layer.id).collect();
        self.rules.retain(|rule| !matches!(rule.scope, Scope::Layer(id) if removed.contains(&id)));
    }
}
