//! What the pages say of an open file.

use egui::Ui;

use crate::app::App;
use crate::model::{Assembly, atoms_in};
use crate::scene::{Edit, File, LoadedFile, Scene};
use crate::ui::UiContext;
use crate::ui::widgets::{Icon, brief, choose, counted, grouped, line, row, section, small, tool};

/// Each file as it is now wanted, with its data. One whose data is still on its way is left out.
pub(super) fn all<'a>(app: &'a App, scene: &'a Scene) -> impl Iterator<Item = (&'a File, &'a LoadedFile)> {
    app.document().files.iter().filter_map(|file| {
        let shown =
            scene.document.file_index(file.id).filter(|&index| scene.document.files[index].name == file.name)?;
        Some((&**file, &scene.files[shown]))
    })
}

/// Its name, what it holds, and its assemblies.
pub(super) fn heading(ui: &mut Ui, link: &mut UiContext, file: &File, loaded: &LoadedFile) {
    let (structure, title) = (&loaded.structure, file.source.title());
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let tip = format!("Close this file, which commands call {}", file.name);
        let close = section(ui, &title, |ui| tool(ui, Icon::X, false, &format!("Close {title}"), &tip));
        link.send_if(close.clicked().then(|| Edit::Delete(file.name.clone())));
        if !structure.title.is_empty() {
            line(ui, small(&structure.title));
        }
        let mut facts = counted(loaded.atoms, "atom");
        if loaded.atoms == structure.len() as u64 {
            let chain = if structure.chunks.is_empty() { "chain" } else { "chunk" };
            for (count, thing) in [(structure.residue_count(), "residue"), (structure.chain_count(), chain)] {
                if count > 1 {
                    facts += &format!("  ·  {}", counted(count as u64, thing));
                }
            }
        } else {
            facts += &format!(", from {} in the file", grouped(structure.len() as u64));
        }
        line(ui, egui::RichText::new(facts).small());
    });
    ui.add_space(2.0);
    if structure.assemblies.is_empty() {
        return;
    }
    let label = |Assembly { id, parts }: &Assembly| {
        (Some(id.clone()), format!("Assembly {id}  ·  {} atoms", brief(atoms_in(parts))))
    };
    let labels: Vec<_> = structure.assemblies.iter().map(label).collect();
    let mut offers = vec![(None, "As written", "The atoms as the file has them")];
    offers.extend(labels.iter().map(|(id, label)| (id.clone(), &**label, "A biological assembly")));
    let tip = "The atoms as the file has them, or one of its biological assemblies";
    let chosen = row(ui, "Assembly", |ui| choose(ui, &file.assembly, &offers, "Assembly", tip));
    link.send_if(chosen.map(|id| Edit::Assembly { file: Some(file.name.clone()), id }));
}
