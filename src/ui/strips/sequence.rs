//! The residues of all polymers on one line, linked to the selection both ways.

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Align2, FontId, Panel, Rect, ScrollArea, Sense, Ui, pos2, vec2};

use crate::model::AtomSet;
use crate::scene::{Aim, Edit, Scene, one_letter_code};
use crate::ui::UiContext;
use crate::ui::hierarchy::{Hierarchy, SequenceChain};
use crate::ui::theme::{CODE, palette};
use crate::ui::widgets::{describe_custom, dropdown, menu, menu_item, selection_edit};

/// The width of a letter, in points.
const LETTER_WIDTH: f32 = 9.0;
/// In points.
const HEIGHT: f32 = 42.0;
const LETTERS_HEIGHT: f32 = 29.0;
const NUMBERS_HEIGHT: f32 = 12.0;
const CHAIN_MENU_WIDTH: f32 = 104.0;
const NUMBER_FONT: FontId = FontId::proportional(10.0);
/// How many columns the chain's name covers.
const NAME_COLUMNS: usize = 7;
/// The margin around residues that are zoomed to, in angstroms.
const ZOOM_MARGIN: f64 = 4.0;
/// How many blank columns follow each chain.
const GAP: usize = 3;

#[derive(Default)]
pub struct SequenceStrip {
    hierarchy: Arc<Hierarchy>,
    /// The column of each chain's first letter, and then the end.
    starts: Vec<usize>,
    /// The selection that has been scrolled to.
    seen: Vec<Arc<AtomSet>>,
    /// The first column in view.
    first: usize,
    /// Where a drag began.
    anchor: Option<usize>,
}

impl SequenceStrip {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, hierarchy: Option<&Arc<Hierarchy>>) {
        Panel::top("sequence").exact_size(HEIGHT).frame(super::frame()).show(ui, |ui| {
            let Some((hierarchy, scene)) = hierarchy.zip(cx.app.scene()) else { return };
            if !Arc::ptr_eq(&self.hierarchy, hierarchy) {
                let ends = hierarchy.chains.iter().scan(0, |end, chain| {
                    *end += chain.residues.len() + GAP;
                    Some(*end)
                });
                self.hierarchy = hierarchy.clone();
                self.starts = [0].into_iter().chain(ends).collect();
            }
            ui.horizontal_centered(|ui| {
                let chosen = self.chains(ui, scene);
                let wanted = chosen.or(self.follow(scene, (ui.available_width() / LETTER_WIDTH) as usize));
                let mut strip = ScrollArea::horizontal().id_salt("letters").auto_shrink(false);
                if let Some(column) = wanted {
                    strip = strip.horizontal_scroll_offset(column as f32 * LETTER_WIDTH);
                }
                ui.spacing_mut().scroll.bar_width = 4.0;
                strip.show_viewport(ui, |ui, view| self.letters(ui, cx, scene, view));
            });
        });
    }

    fn chain_at(&self, column: usize) -> usize {
        self.starts.partition_point(|&start| start <= column).clamp(1, self.hierarchy.chains.len()) - 1
    }

    fn residue_at(&self, column: usize) -> Option<(&SequenceChain, u32)> {
        let row = self.chain_at(column);
        let chain = &self.hierarchy.chains[row];
        Some((chain, *chain.residues.get(column - self.starts[row])?))
    }

    /// A menu of the chains. Gives the column of the one that is chosen.
    fn chains(&self, ui: &mut Ui, scene: &Scene) -> Option<usize> {
        let chains = &self.hierarchy.chains;
        let current = self.chain_at(self.first + GAP);
        menu(
            &dropdown(ui, CHAIN_MENU_WIDTH, &chains[current].name, "Chain", "The chain in view; choose another"),
            |ui| {
                let clicked = chains.iter().enumerate().filter(|&(row, chain)| {
                    let file = &scene.document.files[chain.file].name;
                    let label =
                        if scene.files.len() > 1 { format!("{} of {file}", chain.name) } else { chain.name.clone() };
                    menu_item(ui, row == current, &label, &format!("{} residues", chain.residues.len()))
                });
                clicked.fold(None, |_, (row, _)| Some(self.starts[row]))
            },
        )
    }

    fn is_selected(&self, scene: &Scene, column: usize) -> bool {
        self.residue_at(column).is_some_and(|(chain, residue)| {
            let file = &scene.files[chain.file];
            file.selected.meets(file.structure.residue_atoms(residue as usize))
        })
    }

    /// Where to scroll to, if there is a new selection and none of it is in view.
    fn follow(&mut self, scene: &Scene, width: usize) -> Option<usize> {
        let selected = scene.files.iter().map(|file| &file.selected);
        if selected.clone().map(Arc::as_ptr).eq(self.seen.iter().map(Arc::as_ptr)) {
            return None;
        }
        let older = std::mem::replace(&mut self.seen, selected.cloned().collect());
        if older == self.seen || (self.first..self.first + width).any(|column| self.is_selected(scene, column)) {
            return None;
        }
        let first = (0..*self.starts.last()?).find(|&column| self.is_selected(scene, column))?;
        Some(first.saturating_sub(width / 3).max(self.starts[self.chain_at(first)]))
    }

    fn letters(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene, view: Rect) {
        let count = self.starts[self.hierarchy.chains.len()];
        let palette = palette(ui);
        let (rect, response) =
            ui.allocate_exact_size(vec2(count as f32 * LETTER_WIDTH, LETTERS_HEIGHT), Sense::CLICK | Sense::DRAG);
        let column_at = |position: egui::Pos2| (((position.x - rect.left()) / LETTER_WIDTH) as usize).min(count - 1);
        let pointed = response.interact_pointer_pos().or(response.hover_pos()).map(column_at);
        if response.is_pointer_button_down_on() && self.anchor.is_none() {
            self.anchor = ui.input(|input| input.pointer.press_origin()).map(column_at);
        }
        let dragged = pointed.map(|end| (end, self.anchor.unwrap_or(end))).map(|(a, b)| a.min(b)..=a.max(b));

        self.first = (view.left() / LETTER_WIDTH) as usize;
        for column in self.first..count.min((view.right() / LETTER_WIDTH) as usize + 1) {
            let Some((chain, residue)) = self.residue_at(column) else { continue };
            let structure = &scene.files[chain.file].structure;
            let left = rect.left() + column as f32 * LETTER_WIDTH;
            let cell = Rect::from_x_y_ranges(left..=left + LETTER_WIDTH, rect.top() + NUMBERS_HEIGHT..=rect.bottom());
            let selected = self.is_selected(scene, column);
            let hovered = dragged.as_ref().is_some_and(|dragged| dragged.contains(&column));
            if selected || hovered {
                ui.painter().rect_filled(cell, 0, if selected { palette.accent } else { palette.hover });
            }
            let code = letter(structure.residues.names.get(residue as usize));
            let foreground = if selected { palette.panel } else { palette.text };
            ui.painter().text(cell.center(), Align2::CENTER_CENTER, code, CODE, foreground);
            let number = structure.residues.numbers[residue as usize];
            let along = column - self.starts[self.chain_at(column)];
            let (mark, mark_colour) = match along {
                0 => (chain.name.clone(), palette.accent),
                NAME_COLUMNS.. if number % 10 == 0 => (number.to_string(), palette.faint),
                _ => continue,
            };
            ui.painter().text(pos2(left + 1.0, rect.top()), Align2::LEFT_TOP, mark, NUMBER_FONT, mark_colour);
        }

        if let Some((chain, residue)) = pointed.and_then(|column| self.residue_at(column)) {
            cx.state.hovered = Some(format!(
                "{}  ·  {}",
                chain.name,
                scene.files[chain.file].structure.residue_title(residue as usize)
            ));
        }
        let tip = "Click or drag to select, with Shift to add; double click to zoom";
        let response = describe_custom(ui, response, Role::ListBox, false, "Residues", tip);
        if let Some(atoms) = dragged
            .filter(|_| response.clicked() || response.drag_stopped())
            .and_then(|dragged| self.atoms(scene, dragged))
        {
            let zooms = response.double_clicked();
            cx.send(if zooms {
                Edit::Aim(Aim::Zoom(atoms, ZOOM_MARGIN))
            } else {
                selection_edit(ui.input(|input| input.modifiers), atoms)
            });
        }
        self.anchor.take_if(|_| !response.is_pointer_button_down_on());
    }

    /// The selection of the residues at some columns, within the file of the first.
    fn atoms(&self, scene: &Scene, columns: impl Iterator<Item = usize>) -> Option<String> {
        let mut residues = columns.filter_map(|column| self.residue_at(column)).peekable();
        let file = residues.peek().map(|(chain, _)| chain.file)?;
        let structure = &scene.files[file].structure;
        let runs = residues
            .filter(|(chain, _)| chain.file == file)
            .map(|(_, residue)| structure.residue_atoms(residue as usize));
        Some(scene.expression(file, AtomSet::from_runs(structure.len(), runs).runs()))
    }
}

/// The one-letter code of an amino acid or a nucleotide, or X.
fn letter(name: &str) -> char {
    one_letter_code(name).unwrap_or('X')
}

#[cfg(test)]
mod tests {
    #[test]
    fn residues_have_their_letters() {
        let names = ["TRP", "HSD", "MSE", "GLN", "DA", "RU5", "G", "THY", "PTR", ""];
        assert_eq!(String::from_iter(names.map(super::letter)), "WHMQAUGTXX");
    }
}
