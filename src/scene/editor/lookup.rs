//! The atoms of selections and layers as sets, for callers that work on them one by one.

use std::sync::Arc;

use super::Editor;
use crate::model::{AtomSet, Bond, Structure};
use crate::parameter::Colour;
use crate::progress::memory;
use crate::scene::query::Bonds;
use crate::scene::visibility::Visibility;
use crate::scene::{Error, Layer, atom_colours, index_list};
use crate::shapes::{ColourSource, Style};

/// The atoms that a selection has in one file.
#[derive(Clone)]
pub struct SelectedFile {
    /// The file's index in the document.
    pub index: usize,
    /// All its atoms, as they are placed.
    pub structure: Arc<Structure>,
    /// Those that are selected.
    pub atoms: Arc<AtomSet>,
    /// Whether it follows the document's frame, and has other atoms in other frames.
    pub varies: bool,
}

impl Editor<'_> {
    /// The files in which a selection has atoms, in order.
    pub fn selected_files(&self, typed: &str) -> Result<Vec<SelectedFile>, Error> {
        let evaluator = self.evaluator();
        let mut files = Vec::new();
        for (id, atoms) in evaluator.select(&self.resolve(typed)?)?.iter() {
            let Some(index) = self.document.file_index(id) else { continue };
            let file = &self.document.files[index];
            let frame = evaluator.file(file)?;
            let may_vary = file.frame.is_none() && !frame.typed().written.has_fixed_topology;
            let varies = may_vary && evaluator.frames_of(file)? > 1;
            files.push(SelectedFile {
                index,
                structure: frame.placed.get(self.context)?,
                atoms: atoms.clone(),
                varies,
            });
        }
        Ok(files)
    }

    /// The selection of just some atoms of the file at an index.
    pub fn expression(&self, index: usize, atoms: &AtomSet) -> Result<String, Error> {
        let name = &self.document.files[index].name;
        let structure = self.unmodified(index)?;
        Ok(match atoms.count() {
            count if count == structure.len() => name.clone(),
            _ => format!("{name} and {}", index_list(atoms.runs().map(|run| structure.places_of(run)))),
        })
    }

    /// The atoms of the file at an index that its visible layers hold in a style, whether switched on or not.
    pub fn styled_atoms(&self, index: usize, style: Style) -> Result<AtomSet, Error> {
        let all = AtomSet::all(self.unmodified(index)?.len());
        let mut visibility = Visibility::without_rules(self.evaluator());
        let is_wanted =
            |layer: &&Arc<Layer>| layer.file == self.document.files[index].id && layer.visible && layer.style == style;
        let mut layers = self.document.layers.iter().filter(is_wanted);
        layers.try_fold(!all.clone(), |atoms, layer| Ok(atoms | &visibility.members(layer, all.clone())?))
    }

    /// The colour of each atom of the file at an index: by the rules for all layers, or else by its first layer. Those
    /// that go by copy or by place are white.
    pub fn atom_colours(&self, index: usize) -> Result<Vec<Colour>, Error> {
        let file = &self.document.files[index];
        let structure = self.evaluator().file(file)?.placed.get(self.context)?;
        let mut colours = memory::filled(Colour::WHITE, structure.len())?;
        let visibility = Visibility::new(self.evaluator())?;
        let first = self.document.layers.iter().find(|layer| layer.file == file.id);
        let default = first.map_or(crate::scene::Colouring::Uniform(Colour::WHITE), |layer| layer.colouring.clone());
        for (colouring, atoms) in visibility.common_colourings(file.id, AtomSet::all(structure.len()), &default) {
            let colour = atom_colours::of(colouring, &structure, &file.type_colours)?;
            for atom in atoms.iter() {
                colours[atom] = if let ColourSource::Rgb(rgb) = colour(atom) { Colour(rgb) } else { Colour::WHITE };
            }
        }
        Ok(colours)
    }

    /// The bonds of the file at an index.
    pub(super) fn bonds_of(&self, index: usize) -> Result<Arc<Vec<Bond>>, Error> {
        self.context.get(&Bonds::of(self.evaluator().file(&self.document.files[index])?.typed()))
    }
}
