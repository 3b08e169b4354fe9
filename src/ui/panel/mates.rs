//! The control that shows a crystal's symmetry mates.

use egui::Ui;

use crate::scene::{CURRENT, Document, Edit, File, LoadedFile};
use crate::ui::widgets::{dropdown, menu, menu_item, row};

/// How near a mate must come, in angstroms.
const CUTOFFS: [f32; 3] = [4.0, 8.0, 20.0];

/// The row for a file's mates, if it is a crystal's.
pub(super) fn show(ui: &mut Ui, document: &Document, file: &File, loaded: &LoadedFile) -> Option<Edit> {
    let structure = &loaded.structure;
    if file.is_mates() || structure.cell.is_none() || structure.is_periodic() {
        return None;
    }
    let shown = document.files.iter().find(|other| other.model == Some(file.id));
    let name = shown.map_or_else(|| format!("{:.48}_mates", file.name), |mates| mates.name.clone());
    let (selection, subject) = if loaded.selected.is_empty() { (&*file.name, "model") } else { (CURRENT, "selection") };
    let current = shown.map_or("None".into(), |mates| format!("{} shown", mates.mates.len()));
    row(ui, "Mates", |ui| {
        let tip = format!("The neighbours in the crystal, by space group {}", structure.crystal.space_group);
        menu(&dropdown(ui, ui.available_width(), &current, "Crystal mates", &tip), |ui| {
            let is_removed = menu_item(ui, shown.is_none(), "None", "Show no mates") && shown.is_some();
            let mut edit = is_removed.then(|| Edit::Delete(name.clone()));
            for cutoff in CUTOFFS {
                let label = format!("Within {cutoff} Å of the {subject}");
                if menu_item(ui, false, &label, "Show each mate that has an atom that near") {
                    let file = file.name.clone();
                    edit = Some(Edit::Mates { name: name.clone(), file, selection: selection.into(), cutoff });
                }
            }
            edit
        })
    })
}
