//! What the pages say of an open file.

use egui::Ui;

use crate::app::App;
use crate::model::{Assembly, NCS, atoms_in};
use crate::scene::{Edit, File, LoadedFile, Scene};
use crate::ui::UiContext;
use crate::ui::widgets::{
    Icon, combo_box, format_compact, format_count, icon_button, option, pluralise, row, section, small, truncated_label,
};

/// Each file as it is now wanted, with its data. One whose data is still on its way is left out.
pub(super) fn all<'a>(app: &'a App, scene: &'a Scene) -> impl Iterator<Item = (&'a File, &'a LoadedFile)> {
    app.document().files.iter().filter_map(|file| {
        let shown =
            scene.document.file_index(file.id).filter(|&index| scene.document.files[index].name == file.name)?;
        Some((&**file, &scene.files[shown]))
    })
}

/// Its name, what it holds, and its assemblies.
pub(super) fn heading(ui: &mut Ui, cx: &mut UiContext, file: &File, loaded: &LoadedFile) {
    let structure = &loaded.structure;
    let title = if file.is_mates() { format!("Mates of {}", file.source.title()) } else { file.source.title() };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let tip = format!("Close this file, which commands call {}", file.name);
        let close = section(ui, &title, |ui| icon_button(ui, Icon::X, false, &format!("Close {title}"), &tip));
        cx.send_if(close.clicked().then(|| Edit::Delete(file.name.clone())));
        if !structure.title.is_empty() {
            truncated_label(ui, small(&structure.title));
        }
        let mut facts = pluralise(loaded.atoms, "atom");
        if loaded.atoms == structure.len() as u64 {
            let chain = if structure.chunks.is_empty() { "chain" } else { "chunk" };
            for (count, thing) in [(structure.residue_count(), "residue"), (structure.chain_count(), chain)] {
                if count > 1 {
                    facts += &format!("  ·  {}", pluralise(count as u64, thing));
                }
            }
        } else {
            facts += &format!(", from {} in the file", format_count(structure.len() as u64));
        }
        truncated_label(ui, egui::RichText::new(facts).small());
    });
    ui.add_space(2.0);
    if structure.assemblies.is_empty() || file.is_mates() {
        return;
    }
    let label = |Assembly { id, parts }: &Assembly| {
        let name = if id == NCS { "With NCS copies".into() } else { format!("Assembly {id}") };
        (Some(id.clone()), format!("{name}  ·  {} atoms", format_compact(atoms_in(parts))))
    };
    let labels: Vec<_> = structure.assemblies.iter().map(label).collect();
    let mut options = vec![option(None, "As written", "The atoms as the file has them")];
    options.extend(labels.iter().map(|(id, label)| option(id.clone(), label, "A biological assembly")));
    let tip = "The atoms as the file has them, or one of its biological assemblies";
    let chosen = row(ui, "Assembly", |ui| combo_box(ui, &file.assembly, &options, "Assembly", tip));
    cx.send_if(chosen.map(|id| Edit::Assembly { file: Some(file.name.clone()), id }));
}
