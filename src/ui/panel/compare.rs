//! The part of the Model page that lays files on each other, and tells how well they fit.

use std::collections::BTreeSet;

use egui::Ui;

use crate::parameter::Colour;
use crate::scene::{Aim, AlignBy, Colouring, Edit, Field, Scene};
use crate::ui::UiContext;
use crate::ui::widgets::{
    SelectOption, button, combo_box, option, row, section, segmented_control, selection_field, small, truncated_label,
};

const METHODS: [SelectOption<AlignBy>; 2] = [
    option(AlignBy::Sequence, "By sequence", "Pair residues by sequence, and fit them without the outliers"),
    option(AlignBy::Shape, "By shape", "Pair residues by the shape of the chain, for remote relatives"),
];
/// What a target becomes beside the colours of deviations.
const TARGET_GREY: Colour = Colour::hex(0xd4d8de);
/// The most alignments whose figures are listed.
const MAX_LISTED: usize = 20;

#[derive(Default)]
pub(super) struct CompareSection {
    /// The names of the files that have been chosen. With no mobile one, all others move.
    mobile: Option<String>,
    target: String,
    /// The atoms of each that are compared, unless all are.
    mobile_atoms: String,
    target_atoms: String,
}

/// The names of the files that have a polymer to be aligned.
pub(in crate::ui) fn alignable<'a>(cx: &UiContext<'a>) -> impl Iterator<Item = &'a String> + use<'a> {
    let polymer_files = cx.polymer_files;
    let files = cx.app.document().files.iter().filter(|file| !file.is_mates());
    files.map(|file| &file.name).filter(move |name| polymer_files.contains(*name))
}

fn within(file: &str, atoms: &str) -> String {
    if atoms.is_empty() { file.into() } else { format!("{file} and ({atoms})") }
}

impl CompareSection {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
        let names: Vec<_> = alignable(cx).collect();
        let [first, second, ..] = names[..] else { return };
        let target = names.iter().copied().find(|&name| *name == self.target).unwrap_or(first);
        let others = || names.iter().copied().filter(|&name| name != target);
        let only_other = (names.len() == 2).then_some(if target == first { second } else { first });
        let mobile = others().find(|&name| Some(name) == self.mobile.as_ref()).or(only_other);

        section(ui, "Compare", |_| ());
        let all = only_other.is_none().then_some(option(None, "All other files", "Move each of them"));
        let options: Vec<_> = all.into_iter().chain(others().map(|name| option(Some(name), name, "Move it"))).collect();
        if let Some(chosen) =
            row(ui, "Move", |ui| combo_box(ui, &mobile, &options, "File to move", "The file that moves"))
        {
            self.mobile = chosen.cloned();
        }
        atoms_field(ui, &mut self.mobile_atoms, "Residues to move");
        let options: Vec<_> = names.iter().map(|&name| option(name, name, "Lay the other on it")).collect();
        if let Some(chosen) = row(ui, "Onto", |ui| combo_box(ui, &target, &options, "Target", "The file that stays")) {
            self.target.clone_from(chosen);
        }
        atoms_field(ui, &mut self.target_atoms, "Residues of the target");
        if let Some(method) = row(ui, "Align", |ui| segmented_control(ui, ui.available_width(), &METHODS, |_| false)) {
            let mobile = within(mobile.map_or("all", String::as_str), &self.mobile_atoms);
            cx.send(Edit::Align { mobile, target: Some(within(target, &self.target_atoms)), method });
            cx.send(Edit::Aim(Aim::Reset));
        }
        results(ui, cx, scene);
    }
}

fn atoms_field(ui: &mut Ui, atoms: &mut String, name: &str) {
    let tip = "The residues that are compared, such as chain A. The file moves as a whole";
    if let Some(typed) = row(ui, "", |ui| selection_field(ui, atoms, "All residues", name, tip)) {
        *atoms = typed;
    }
}

fn results(ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
    let document = &scene.document;
    let name = |file: usize| &*document.files[file].name;
    for ([mobile, target], alignment) in document.alignments().take(MAX_LISTED) {
        ui.add_space(4.0);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            truncated_label(ui, format!("{} on {}", name(mobile), name(target)));
            ui.label(small(alignment.quality.map_or("Moved since".into(), |quality| quality.to_string())));
        });
    }
    let tip = "Colour the files that were moved by each residue's distance from its counterpart, and the target grey";
    if document.alignments().next().is_some() && button(ui, "Colour by deviation", tip).clicked() {
        let polymers = |side: usize| {
            let names: BTreeSet<_> = document.alignments().map(|(files, _)| name(files[side])).collect();
            format!("polymer and ({})", Vec::from_iter(names).join(" or "))
        };
        cx.send(Edit::colour(Colouring::Uniform(TARGET_GREY), polymers(1)));
        cx.send(Edit::colour(Colouring::Field(Field::Deviation.into()), polymers(0)));
    }
}
