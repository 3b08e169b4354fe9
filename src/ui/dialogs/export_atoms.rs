//! The part of the export dialog that saves a selection's atoms, or lists its residues.

use egui::Ui;

use super::replace::ReplaceDialog;
use super::save::{Destination, SavePathField};
use crate::app::App;
use crate::scene::CURRENT;
use crate::session::Command;
use crate::ui::UiContext;
use crate::ui::widgets::{SelectOption, option, row, segmented_control, selection_field};

const FORMATS: [SelectOption<&str>; 6] = [
    option("cif", "mmCIF", "Residues, chains and bonds, with no limit on names or numbers"),
    option("pdb", "PDB", "The same in fixed columns, for older programs"),
    option("gro", "GRO", "For GROMACS: residues and the box, with no chains or bonds"),
    option("xyz", "XYZ", "Elements and positions; in a periodic box, the cell and all columns too"),
    option("sdf", "SDF", "Elements, charges and bonds with their orders, as for a ligand"),
    option("csv", "Residues", "A table with a row for each residue, for a spreadsheet"),
];

pub(super) struct AtomExport {
    selection: String,
    pub extension: &'static str,
}

impl Default for AtomExport {
    fn default() -> Self {
        Self { selection: String::new(), extension: FORMATS[0].value }
    }
}

impl AtomExport {
    /// Offers the current selection, or all atoms if there is none.
    pub fn follow_selection(&mut self, app: &App) {
        let has_selection = app.scene().is_some_and(|scene| scene.files.iter().any(|file| !file.selected.is_empty()));
        self.selection = if has_selection { CURRENT } else { "all" }.into();
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, destination: &mut SavePathField) {
        let tip = "The atoms to write, in all copies that are shown; sele is the current selection";
        if let Some(typed) = row(ui, "Atoms", |ui| selection_field(ui, &self.selection, "", "Atoms to write", tip)) {
            self.selection = typed;
        }
        let is_current = |extension| extension == self.extension;
        if let Some(chosen) = row(ui, "Format", |ui| segmented_control(ui, ui.available_width(), &FORMATS, is_current))
        {
            self.extension = chosen;
            destination.set_extension(chosen);
        }
        if let Some(Destination { path, may_replace }) = destination.show(ui, "Export file", self.extension) {
            let existing = (!may_replace && path.exists()).then(|| path.clone()).into_iter().collect();
            ReplaceDialog::send_or_ask(
                Command::SaveSelection { path, selection: self.selection.clone() },
                existing,
                cx,
            );
            ui.close();
        }
    }
}
