//! The residues of all polymers on one line, linked to the selection both ways.

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Align2, FontId, Panel, Rect, ScrollArea, Sense, Ui, pos2, vec2};

use crate::model::AtomSet;
use crate::scene::{Aim, Edit, Scene};
use crate::ui::UiContext;
use crate::ui::index::{Chain, Index};
use crate::ui::theme::{CODE, palette};
use crate::ui::widgets::{announce, dropdown, entry, menu, select};

/// The width of a letter, in points.
const LETTER: f32 = 9.0;
/// How many blank places follow each chain.
const GAP: usize = 3;
/// Each letter, and the residues that it stands for.
const CODES: &str = "A:ALA:ADE C:CYS:CYX:CYM:CYSH:CYS2:CYT D:ASP:ASH:ASPH E:GLU:GLH:GLUH F:PHE G:GLY:GUA \
                     H:HIS:HID:HIE:HIP:HSD:HSE:HSP:HISA:HISB:HISD:HISE:HISH I:ILE K:LYS:LYN:LYSH L:LEU M:MET:MSE N:ASN \
                     O:PYL P:PRO:HYP Q:GLN R:ARG S:SER T:THR:THY U:SEC:URA V:VAL W:TRP Y:TYR";

#[derive(Default)]
pub struct Sequence {
    index: Arc<Index>,
    /// The place of each chain's first letter, and then the end.
    starts: Vec<usize>,
    /// The selection that has been scrolled to.
    seen: Vec<Arc<AtomSet>>,
    /// The first place in view.
    first: usize,
    /// Where a drag began.
    anchor: Option<usize>,
}

impl Sequence {
    pub fn show(&mut self, ui: &mut Ui, link: &mut UiContext, index: Option<&Arc<Index>>) {
        Panel::top("sequence").exact_size(42.0).frame(super::frame()).show(ui, |ui| {
            let Some((index, scene)) = index.zip(link.app.scene()) else { return };
            if !Arc::ptr_eq(&self.index, index) {
                let ends = index.chains.iter().scan(0, |end, chain| {
                    *end += chain.residues.len() + GAP;
                    Some(*end)
                });
                (self.index, self.starts) = (index.clone(), [0].into_iter().chain(ends).collect());
            }
            ui.horizontal_centered(|ui| {
                let chosen = self.chains(ui, scene);
                let wanted = chosen.or(self.follow(scene, (ui.available_width() / LETTER) as usize));
                let mut strip = ScrollArea::horizontal().id_salt("letters").auto_shrink(false);
                if let Some(place) = wanted {
                    strip = strip.horizontal_scroll_offset(place as f32 * LETTER);
                }
                ui.spacing_mut().scroll.bar_width = 4.0;
                strip.show_viewport(ui, |ui, view| self.letters(ui, link, scene, view));
            });
        });
    }

    fn chain_at(&self, place: usize) -> usize {
        self.starts.partition_point(|&start| start <= place).clamp(1, self.index.chains.len()) - 1
    }

    fn residue_at(&self, place: usize) -> Option<(&Chain, u32)> {
        let row = self.chain_at(place);
        let chain = &self.index.chains[row];
        Some((chain, *chain.residues.get(place - self.starts[row])?))
    }

    /// A menu of the chains. Gives the place of the one that is chosen.
    fn chains(&self, ui: &mut Ui, scene: &Scene) -> Option<usize> {
        let (chains, current) = (&self.index.chains, self.chain_at(self.first + GAP));
        menu(&dropdown(ui, 104.0, &chains[current].name, "Chain", "The chain in view; choose another"), |ui| {
            let clicked = chains.iter().enumerate().filter(|&(row, chain)| {
                let file = &scene.document.files[chain.file].name;
                let label =
                    if scene.files.len() > 1 { format!("{} of {file}", chain.name) } else { chain.name.clone() };
                entry(ui, row == current, &label, &format!("{} residues", chain.residues.len()))
            });
            clicked.fold(None, |_, (row, _)| Some(self.starts[row]))
        })
    }

    fn is_selected(&self, scene: &Scene, place: usize) -> bool {
        self.residue_at(place).is_some_and(|(chain, residue)| {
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
        if older == self.seen || (self.first..self.first + width).any(|place| self.is_selected(scene, place)) {
            return None;
        }
        let first = (0..*self.starts.last()?).find(|&place| self.is_selected(scene, place))?;
        Some(first.saturating_sub(width / 3).max(self.starts[self.chain_at(first)]))
    }

    fn letters(&mut self, ui: &mut Ui, link: &mut UiContext, scene: &Scene, view: Rect) {
        let (count, palette) = (self.starts[self.index.chains.len()], palette(ui));
        let (rect, response) = ui.allocate_exact_size(vec2(count as f32 * LETTER, 29.0), Sense::CLICK | Sense::DRAG);
        let place_at = |position: egui::Pos2| (((position.x - rect.left()) / LETTER) as usize).min(count - 1);
        let pointed = response.interact_pointer_pos().or(response.hover_pos()).map(place_at);
        if response.is_pointer_button_down_on() && self.anchor.is_none() {
            self.anchor = ui.input(|input| input.pointer.press_origin()).map(place_at);
        }
        let swept = pointed.map(|end| (end, self.anchor.unwrap_or(end))).map(|(a, b)| a.min(b)..=a.max(b));

        self.first = (view.left() / LETTER) as usize;
        for place in self.first..count.min((view.right() / LETTER) as usize + 1) {
            let Some((chain, residue)) = self.residue_at(place) else { continue };
            let (structure, left) = (&scene.files[chain.file].structure, rect.left() + place as f32 * LETTER);
            let cell = Rect::from_x_y_ranges(left..=left + LETTER, rect.top() + 12.0..=rect.bottom());
            let (selected, touched) =
                (self.is_selected(scene, place), swept.as_ref().is_some_and(|swept| swept.contains(&place)));
            if selected || touched {
                ui.painter().rect_filled(cell, 0, if selected { palette.accent } else { palette.hover });
            }
            let (code, ink) = (
                letter(structure.residues.names.get(residue as usize)),
                if selected { palette.panel } else { palette.text },
            );
            ui.painter().text(cell.center(), Align2::CENTER_CENTER, code, CODE, ink);
            let (number, along) =
                (structure.residues.numbers[residue as usize], place - self.starts[self.chain_at(place)]);
            let mark = match along {
                0 => (chain.name.clone(), palette.accent),
                7.. if number % 10 == 0 => (number.to_string(), palette.faint),
                _ => continue,
            };
            ui.painter().text(
                pos2(left + 1.0, rect.top()),
                Align2::LEFT_TOP,
                mark.0,
                FontId::proportional(10.0),
                mark.1,
            );
        }

        if let Some((chain, residue)) = pointed.and_then(|place| self.residue_at(place)) {
            link.state.hovered = Some(format!(
                "{}  ·  {}",
                chain.name,
                scene.files[chain.file].structure.residue_title(residue as usize)
            ));
        }
        let tip = "Click or drag to select, with Shift to add; double click to zoom";
        let response = announce(ui, response, Role::ListBox, false, "Residues", tip);
        if let Some(atoms) =
            swept.filter(|_| response.clicked() || response.drag_stopped()).and_then(|swept| self.atoms(scene, swept))
        {
            let zooms = response.double_clicked();
            link.send(if zooms {
                Edit::Aim(Aim::Zoom(atoms, 4.0))
            } else {
                select(ui.input(|input| input.modifiers), atoms)
            });
        }
        self.anchor.take_if(|_| !response.is_pointer_button_down_on());
    }

    /// The selection of the residues at some places, within the file of the first.
    fn atoms(&self, scene: &Scene, places: impl Iterator<Item = usize>) -> Option<String> {
        let mut residues = places.filter_map(|place| self.residue_at(place)).peekable();
        let file = residues.peek()?.0.file;
        let structure = &scene.files[file].structure;
        let runs = residues.filter(|row| row.0.file == file).map(|row| structure.residue_atoms(row.1 as usize));
        Some(scene.expression(file, AtomSet::from_runs(structure.len(), runs).runs()))
    }
}

/// The one-letter code of an amino acid or a nucleotide, or X.
fn letter(name: &str) -> char {
    let base = match name.trim_end_matches(['3', '5']).as_bytes() {
        [base] | [b'D' | b'R', base] => Some(char::from(*base)),
        _ => None,
    };
    let code = || CODES.split(' ').find(|row| row.split(':').any(|known| known == name))?.chars().next();
    base.or_else(code).unwrap_or('X')
}

#[cfg(test)]
mod tests {
    #[test]
    fn residues_have_their_letters() {
        let names = ["TRP", "HSD", "MSE", "GLN", "DA", "RU5", "G", "THY", "PTR", ""];
        assert_eq!(String::from_iter(names.map(super::letter)), "WHMQAUGTXX");
    }
}
