//! Edits of what is drawn.

use std::sync::Arc;

use super::{Editor, no_atoms};
use crate::model::{AtomSet, printable};
use crate::parameter::Colour;
use crate::scene::visibility::Visibility;
use crate::scene::{
    Answer, Binding, CURRENT, Colouring, Error, File, Layer, LayerChange, Scope, Selection, Switch, defaults,
};
use crate::shapes::Style;

/// The most characters of a layer's title.
const MAX_TITLE: usize = 80;

/// How much of a layer a selection holds, in all frames.
enum Overlap {
    Nothing,
    Part,
    Whole,
}

impl Editor<'_> {
    /// Whether a selection may have other atoms of a file in another frame.
    fn varies(&self, selection: &Selection, file: &File) -> Result<bool, Error> {
        let source = self.evaluator().source(file)?;
        Ok(selection.follows_frame()
            || source.is_some_and(|source| source.may_have_frames() && !source.has_fixed_topology()))
    }

    /// A selection for layers, which draw every copy alike, and the indices of the files in which it has atoms in any
    /// frame, as far as that is known. Says so if it has none now.
    pub(super) fn resolve_with_files(&mut self, typed: &str) -> Result<(Selection, Vec<usize>), Error> {
        let selection = self.resolve(typed)?.in_all_copies();
        let selected = self.evaluator().select(&selection)?;
        let is_empty = selected.iter().next().is_none();
        let mut indices = Vec::new();
        for index in self.document.file_indices(selection.files()) {
            let file = &self.document.files[index];
            let may_have_frames = self.evaluator().source(file)?.is_some_and(|source| source.may_have_frames());
            let may_have_atoms = (is_empty || may_have_frames) && self.varies(&selection, file)?;
            indices.extend((may_have_atoms || selected.in_file(file.id).is_some()).then_some(index));
        }
        let note = Answer::Note(no_atoms(typed).to_string());
        self.answers.extend((is_empty && !self.answers.contains(&note)).then_some(note));
        Ok((selection, indices))
    }

    pub(super) fn show(&mut self, style: Style, typed: &str) -> Result<(), Error> {
        if style == Style::Arrows {
            return self.show_arrows(None, typed, None);
        }
        let (selection, indices) = self.resolve_with_files(typed)?;
        for index in indices {
            let file = &self.document.files[index];
            let structure = self.evaluator().structure(file)?;
            // A file that has opened in a colour of its own keeps it in further styles.
            let is_worn = |&own: &Colour| {
                let mut layers = self.document.layers.iter().filter(|layer| layer.file == file.id);
                layers.any(|layer| [Colouring::Uniform(own), Colouring::Carbons(own)].contains(&layer.colouring))
            };
            let own = defaults::own_colour(&self.document, file).filter(is_worn);
            let layer = Layer::new(&title(typed), file, &structure, selection.for_file(file.id), style);
            self.put_on_top(layer.tinted(own));
        }
        Ok(())
    }

    /// Adds a layer, or shows all of one that draws the same and makes it the last.
    pub(super) fn put_on_top(&mut self, new: Layer) {
        let is_same = |old: &Arc<Layer>| {
            let [old_vector, new_vector] = [old, &new].map(|layer| layer.drawn_arrows().map(|arrows| &arrows.vector));
            old.file == new.file && old.style == new.style && old.selection == new.selection && old_vector == new_vector
        };
        match self.document.layers.iter().position(is_same) {
            Some(old) => {
                let old = Arc::unwrap_or_clone(self.document.layers.remove(old));
                self.document
                    .layers
                    .push(Layer { except: Vec::new(), visible: true, arrows: new.arrows, ..old }.into());
            }
            None => self.document.add_layers([new]),
        }
    }

    pub(super) fn hide(&mut self, style: Option<Style>, typed: &str) -> Result<(), Error> {
        let (selection, indices) = self.resolve_with_files(typed)?;
        let mut visibility = Visibility::without_rules(self.evaluator());
        let mut layers = self.document.layers.clone();
        for layer in layers.iter_mut().filter(|layer| layer.visible && style.is_none_or(|style| style == layer.style)) {
            let index = self.document.file_index(layer.file).filter(|index| indices.binary_search(index).is_ok());
            let Some(index) = index else { continue };
            match self.overlap(&mut visibility, &selection, layer, &self.document.files[index])? {
                Overlap::Whole => Arc::make_mut(layer).visible = false,
                Overlap::Part if !layer.except.contains(&selection) => {
                    Arc::make_mut(layer).except.push(selection.clone())
                }
                Overlap::Part | Overlap::Nothing => {}
            }
        }
        self.document.layers = layers;
        Ok(())
    }

    fn overlap(
        &self,
        visibility: &mut Visibility,
        selection: &Selection,
        layer: &Layer,
        file: &File,
    ) -> Result<Overlap, Error> {
        if selection.covers_in(file.id, &layer.selection) {
            return Ok(Overlap::Whole);
        }
        for selection in [selection, &layer.selection].into_iter().chain(&layer.except) {
            if self.varies(selection, file)? {
                return Ok(Overlap::Part);
            }
        }
        let members = visibility.members(layer, AtomSet::all(self.evaluator().structure(file)?.len()))?;
        Ok(match (members.clone() & &*visibility.atoms(selection, file.id)?).count() {
            0 => Overlap::Nothing,
            held if held == members.count() => Overlap::Whole,
            _ => Overlap::Part,
        })
    }

    pub(super) fn change_layer(&mut self, index: usize, change: LayerChange) -> Result<(), Error> {
        let layer = self.document.layers.get(index).ok_or_else(|| format!("there is no layer {index}"))?;
        let mut layer = Layer::clone(layer);
        let own_atoms =
            || Selection::join(Binding::File(layer.file), "and", Binding::Selection(layer.selection.clone()));
        match change {
            LayerChange::Selection(typed) => {
                layer.selection = self.resolve(&typed)?.for_file(layer.file);
                layer.title = title(&typed);
                layer.except.clear();
            }
            LayerChange::Narrow(typed) => {
                let kept = self.resolve(&typed)?.for_file(layer.file);
                layer.selection = if layer.selection.is_all_of(layer.file) {
                    kept
                } else {
                    Selection::join(Binding::Selection(layer.selection), "and", Binding::Selection(kept))
                };
                layer.title = title(&layer.selection.to_string());
            }
            LayerChange::Unhide(None) => layer.except.clear(),
            LayerChange::Unhide(Some(number)) if number < layer.except.len() => drop(layer.except.remove(number)),
            LayerChange::Unhide(Some(number)) => {
                return Err(format!("layer {index} has no hidden selection {number}; `list` gives the numbers").into());
            }
            LayerChange::Title(words) => layer.title = format!("{:.MAX_TITLE$}", printable(words.as_bytes())),
            LayerChange::Style(Style::Arrows) if layer.arrows.is_none() => self.give_arrows(&mut layer, None, None)?,
            LayerChange::Style(style) => layer.style = style,
            LayerChange::Vector(vector) => self.give_arrows(&mut layer, Some(&vector), None)?,
            LayerChange::Property { property, selection } => {
                let part =
                    selection.map(|typed| self.resolve_some(&typed)).transpose()?.map(|part| part.in_all_copies());
                let property = self.complete(property, &part.clone().unwrap_or_else(own_atoms))?;
                self.add_rule(Scope::Layer(layer.id), part.unwrap_or(Selection::in_file("all", layer.file)), property)?;
            }
            LayerChange::Select => self.set_current(own_atoms()),
            LayerChange::Zoom(margin) => {
                let kept = layer.except.iter().fold(own_atoms(), |left, hidden| {
                    Selection::join(Binding::Selection(left), "and not", Binding::Selection(hidden.clone()))
                });
                self.zoom_to(&kept, &layer.title, margin)?
            }
            LayerChange::Visible(visible) => layer.visible = visible,
            LayerChange::Clipped(clipped) => layer.is_spared = !clipped,
            LayerChange::Remove => {
                self.document.remove_layers(|other| other.id == layer.id);
                return Ok(());
            }
        }
        self.document.layers[index] = layer.into();
        Ok(())
    }

    pub(super) fn enable(&mut self, typed: &str, on: bool) -> Result<(), Error> {
        if let Some(style) = self.measurement_style(typed) {
            style.is_hidden = !on;
            return Ok(());
        }
        let maps = self.document.maps.iter_mut().filter(|map| typed == "all" || map.name == typed);
        maps.for_each(|map| map.visible = on);
        if self.is_map(typed) || typed == "all" && self.document.files.is_empty() {
            return Ok(());
        }
        self.switch(typed, on)
    }

    pub(super) fn isolate(&mut self, typed: &str) -> Result<(), Error> {
        self.resolve_some(typed)?;
        self.switch("all", false)?;
        self.switch(typed, true)
    }

    fn switch(&mut self, typed: &str, on: bool) -> Result<(), Error> {
        let (selection, indices) = self.resolve_with_files(typed)?;
        for index in indices {
            let file = self.file_mut(index);
            file.switches.retain(|switch| !selection.covers_in(file.id, &switch.selection));
            if !on || !file.switches.is_empty() {
                file.switches.push(Switch { selection: selection.clone(), on });
            }
        }
        Ok(())
    }
}

pub(super) fn title(typed: &str) -> String {
    if typed.trim() == CURRENT { "Selection".into() } else { format!("{:.MAX_TITLE$}", typed.trim()) }
}
