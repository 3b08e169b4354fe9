//! The residues of all polymers, linked to the selection both ways. Aligned chains stand one below the other.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Align2, Color32, FontId, Panel, Pos2, Rect, ScrollArea, Sense, Ui, pos2, vec2};

use super::sequence_layout::{BLOCK_GAP, Cell, Row, SequenceLayout};
use crate::model::AtomSet;
use crate::scene::{Aim, Alignment, Edit, Scene, one_letter_code};
use crate::ui::hierarchy::Hierarchy;
use crate::ui::theme::{CODE, SMALL, palette};
use crate::ui::widgets::{describe_custom, dropdown, menu, menu_item, paint_line, selection_edit};
use crate::ui::{UiContext, keys};

/// The width of a letter, in points.
const LETTER_WIDTH: f32 = 9.0;
/// In points.
const LETTER_HEIGHT: f32 = 17.0;
const NUMBERS_HEIGHT: f32 = 12.0;
const MARGINS_HEIGHT: f32 = 13.0;
const CHAIN_MENU_WIDTH: f32 = 104.0;
const FILE_NAMES_WIDTH: f32 = 124.0;
/// So many columns are shown before the first pair of a new alignment.
const LEAD_COLUMNS: usize = 5;
/// The most characters of a line in the menu of chains.
const MAX_MENU_LENGTH: usize = 72;
const NUMBER_FONT: FontId = FontId::proportional(10.0);
/// The most characters of a chain's name that stand over its letters, and about how wide each is, in points.
const MAX_NAME_LENGTH: usize = 48;
const NAME_LETTER_WIDTH: f32 = 6.0;
/// The margin around residues that are zoomed to, in angstroms.
const ZOOM_MARGIN: f64 = 4.0;

#[derive(Default)]
pub struct SequenceStrip {
    /// What the layout has been made of.
    hierarchy: Arc<Hierarchy>,
    alignments: Vec<Option<Arc<Alignment>>>,
    layout: SequenceLayout,
    /// The selection that has been scrolled to.
    seen: Vec<Arc<AtomSet>>,
    /// The first column in view.
    first: usize,
    /// Where a drag began.
    anchor: Option<Place>,
}

#[derive(Clone, Copy)]
struct Place {
    row: usize,
    column: usize,
}

impl SequenceStrip {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, hierarchy: Option<&Arc<Hierarchy>>) {
        let ready = hierarchy.zip(cx.app.scene());
        let mut aligned_column = None;
        if let Some((hierarchy, scene)) = ready {
            let alignments = || scene.document.files.iter().map(|file| &file.alignment);
            if !Arc::ptr_eq(&self.hierarchy, hierarchy) || !alignments().eq(&self.alignments) {
                let older = self.layout.first_aligned_column();
                self.hierarchy = hierarchy.clone();
                self.alignments = alignments().cloned().collect();
                self.layout = SequenceLayout::new(&hierarchy.chains, scene);
                aligned_column = self.layout.first_aligned_column().filter(|&column| Some(column) != older);
            }
        }
        Panel::top("sequence").exact_size(self.height() + MARGINS_HEIGHT).frame(super::frame()).show(ui, |ui| {
            let Some((_, scene)) = ready.filter(|_| !self.layout.blocks.is_empty()) else { return };
            self.walk(ui, cx, scene);
            ui.horizontal_centered(|ui| {
                let chosen = self.chains(ui, scene);
                let names = (self.layout.rows > 1).then(|| ui.allocate_space(vec2(FILE_NAMES_WIDTH, 0.0)).1);
                let selected = self.follow(scene, (ui.available_width() / LETTER_WIDTH) as usize);
                let wanted = chosen.or(aligned_column.map(|column| column.saturating_sub(LEAD_COLUMNS))).or(selected);
                let mut strip = ScrollArea::horizontal().id_salt("letters").auto_shrink(false);
                if let Some(column) = wanted {
                    strip = strip.horizontal_scroll_offset(column as f32 * LETTER_WIDTH);
                }
                ui.spacing_mut().scroll.bar_width = 4.0;
                let top = strip.show_viewport(ui, |ui, view| self.letters(ui, cx, scene, view)).inner;
                names.into_iter().for_each(|names| self.file_names(ui, scene, pos2(names.left(), top)));
            });
        });
    }

    /// Of the numbers and the letters.
    fn height(&self) -> f32 {
        NUMBERS_HEIGHT + self.layout.rows.max(1) as f32 * LETTER_HEIGHT
    }

    fn block_in_view(&self) -> usize {
        self.layout.block_at(self.first + BLOCK_GAP)
    }

    fn file_names(&self, ui: &Ui, scene: &Scene, corner: Pos2) {
        for (index, row) in self.layout.blocks[self.block_in_view()].rows.iter().enumerate() {
            let corner = corner + vec2(0.0, NUMBERS_HEIGHT + index as f32 * LETTER_HEIGHT);
            let rect = Rect::from_min_size(corner, vec2(FILE_NAMES_WIDTH, LETTER_HEIGHT));
            let chain = row.short_name().strip_prefix("Chain ").unwrap_or_default();
            let name = format!("{chain}  {}", scene.document.files[row.file].name);
            paint_line(ui, rect, name.trim_start(), SMALL, palette(ui).faint);
        }
    }

    /// A menu of the chains. Gives the column of the one that is chosen.
    fn chains(&self, ui: &mut Ui, scene: &Scene) -> Option<usize> {
        let blocks = &self.layout.blocks;
        let current = self.block_in_view();
        let name = blocks[current].rows[0].short_name();
        menu(&dropdown(ui, CHAIN_MENU_WIDTH, name, "Chain", "The chain in view; choose another"), |ui| {
            let clicked = blocks.iter().enumerate().filter(|&(index, block)| {
                let Row { file, name, cells } = &block.rows[0];
                let file = &scene.document.files[*file].name;
                let label = if scene.files.len() > 1 { format!("{file} · {name}") } else { name.clone() };
                let label = shortened(&label, MAX_MENU_LENGTH);
                let residues = cells.iter().filter_map(|cell| cell.residue()).count();
                menu_item(ui, index == current, &label, &format!("{residues} residues"))
            });
            clicked.fold(None, |_, (_, block)| Some(block.start))
        })
    }

    fn is_selected(&self, scene: &Scene, Place { row, column }: Place) -> bool {
        self.layout.residue(row, column).is_some_and(|(row, residue)| {
            let file = &scene.files[row.file];
            file.selected.meets(file.structure.residue_atoms(residue))
        })
    }

    /// Selects the residue after or before the selection, and centres on it, if a key asks for that.
    fn walk(&self, ui: &Ui, cx: &mut UiContext, scene: &Scene) {
        // The key with Shift would also count as the one without.
        let is_back = keys::PREVIOUS_RESIDUE.pressed(ui);
        if !is_back && !keys::NEXT_RESIDUE.pressed(ui) {
            return;
        }
        let SequenceLayout { columns, rows, .. } = self.layout;
        let places = (0..columns).flat_map(|column| (0..rows).map(move |row| Place { row, column }));
        let mut selected = places.filter(|&place| self.is_selected(scene, place));
        let atoms = |row, column| self.atoms(scene, row, column..=column);
        let next = match if is_back { selected.next() } else { selected.next_back() } {
            Some(Place { row, column }) if is_back => (0..column).rev().find_map(|column| atoms(row, column)),
            Some(Place { row, column }) => (column + 1..columns).find_map(|column| atoms(row, column)),
            None => (0..columns).find_map(|column| atoms(0, column)),
        };
        if let Some(selection) = next {
            cx.send(Edit::Select { name: None, selection: selection.clone() });
            cx.send(Edit::Aim(Aim::Centre(selection)));
        }
    }

    /// Where to scroll to, if there is a new selection and none of it is in view.
    fn follow(&mut self, scene: &Scene, width: usize) -> Option<usize> {
        let selected = scene.files.iter().map(|file| &file.selected);
        if selected.clone().map(Arc::as_ptr).eq(self.seen.iter().map(Arc::as_ptr)) {
            return None;
        }
        let older = std::mem::replace(&mut self.seen, selected.cloned().collect());
        let has_selected = |column| (0..self.layout.rows).any(|row| self.is_selected(scene, Place { row, column }));
        if older == self.seen || (self.first..self.first + width).any(has_selected) {
            return None;
        }
        let first = (0..self.layout.columns).find(|&column| has_selected(column))?;
        Some(first.saturating_sub(width / 3).max(self.layout.blocks[self.layout.block_at(first)].start))
    }

    /// Gives the top of the numbers.
    fn letters(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene, view: Rect) -> f32 {
        let SequenceLayout { columns, rows, .. } = self.layout;
        let size = vec2(columns as f32 * LETTER_WIDTH, self.height());
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        let place_at = |position: Pos2| Place {
            row: (((position.y - rect.top() - NUMBERS_HEIGHT) / LETTER_HEIGHT) as usize).min(rows - 1),
            column: (((position.x - rect.left()) / LETTER_WIDTH) as usize).min(columns - 1),
        };
        let pointed = response.interact_pointer_pos().or(response.hover_pos()).map(place_at);
        if response.is_pointer_button_down_on() && self.anchor.is_none() {
            self.anchor = ui.input(|input| input.pointer.press_origin()).map(place_at);
        }
        // A drag stays in the row where it began.
        let dragged = pointed.map(|end| {
            let start = self.anchor.unwrap_or(end);
            (start.row, start.column.min(end.column)..=start.column.max(end.column))
        });

        self.first = (view.left() / LETTER_WIDTH) as usize;
        for column in self.first..columns.min((view.right() / LETTER_WIDTH) as usize + 1) {
            let corner = rect.left_top() + vec2(column as f32 * LETTER_WIDTH, 0.0);
            if let Some((mark, colour)) = self.mark(ui, scene, column) {
                ui.painter().text(corner + vec2(1.0, 0.0), Align2::LEFT_TOP, mark, NUMBER_FONT, colour);
            }
            for row in 0..rows {
                let corner = corner + vec2(0.0, NUMBERS_HEIGHT + row as f32 * LETTER_HEIGHT);
                let is_hovered =
                    dragged.as_ref().is_some_and(|(own, dragged)| *own == row && dragged.contains(&column));
                let cell = Rect::from_min_size(corner, vec2(LETTER_WIDTH, LETTER_HEIGHT));
                self.paint_letter(ui, scene, Place { row, column }, cell, is_hovered);
            }
        }

        if let Some((row, residue)) = pointed.and_then(|place| self.layout.residue(place.row, place.column)) {
            let title = scene.files[row.file].structure.residue_title(residue);
            let file = if scene.files.len() > 1 {
                format!("  ·  {}", scene.document.files[row.file].name)
            } else {
                String::new()
            };
            cx.state.hovered = Some(format!("{}  ·  {title}{file}", row.name));
        }
        let tip = "Click or drag to select, with Shift to add; double click to zoom";
        let response = describe_custom(ui, response, Role::ListBox, false, "Residues", tip);
        if let Some(atoms) = dragged
            .filter(|_| response.clicked() || response.drag_stopped())
            .and_then(|(row, columns)| self.atoms(scene, row, columns))
        {
            let zooms = response.double_clicked();
            cx.send(if zooms {
                Edit::Aim(Aim::Zoom(atoms, ZOOM_MARGIN))
            } else {
                selection_edit(ui.input(|input| input.modifiers), atoms)
            });
        }
        self.anchor.take_if(|_| !response.is_pointer_button_down_on());
        rect.top()
    }

    /// The chain's name or the residue's number, if one stands over a column.
    fn mark(&self, ui: &Ui, scene: &Scene, column: usize) -> Option<(String, Color32)> {
        let block = &self.layout.blocks[self.layout.block_at(column)];
        let Row { name, cells, .. } = &block.rows[0];
        let room =
            (((cells.len() + BLOCK_GAP) as f32 * LETTER_WIDTH / NAME_LETTER_WIDTH) as usize).min(MAX_NAME_LENGTH);
        let length = name.chars().count();
        if column == block.start {
            return Some((shortened(name, room), palette(ui).accent));
        }
        let is_free = (column - block.start) as f32 * LETTER_WIDTH > length.min(room) as f32 * NAME_LETTER_WIDTH;
        let (row, residue) = self.layout.residue(0, column).filter(|_| is_free)?;
        let number = scene.files[row.file].structure.residues.numbers[residue];
        (number % 10 == 0).then(|| (number.to_string(), palette(ui).faint))
    }

    /// A residue that differs from its counterpart stands out, and one that has none is faint.
    fn paint_letter(&self, ui: &Ui, scene: &Scene, place: Place, rect: Rect, is_hovered: bool) {
        let Some((_, cell)) = self.layout.cell(place.row, place.column) else { return };
        let code_in = |row: usize| {
            let (row, residue) = self.layout.residue(row, place.column)?;
            Some(letter(scene.files[row.file].structure.residues.names.get(residue)))
        };
        let palette = palette(ui);
        let is_selected = self.is_selected(scene, place);
        if is_selected || is_hovered {
            ui.painter().rect_filled(rect, 0, if is_selected { palette.accent } else { palette.hover });
        }
        let code = code_in(place.row);
        let colour = match cell {
            _ if is_selected => palette.panel,
            Cell::Gap | Cell::Inserted(_) => palette.outside,
            Cell::Residue(_) if place.row > 0 && code != code_in(0) => palette.amber,
            Cell::Residue(_) => palette.text,
        };
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, code.unwrap_or('-'), CODE, colour);
    }

    /// The selection of the residues at some columns of a row, within the file of the first.
    fn atoms(&self, scene: &Scene, row: usize, columns: RangeInclusive<usize>) -> Option<String> {
        let mut residues = columns.filter_map(|column| self.layout.residue(row, column)).peekable();
        let file = residues.peek().map(|(row, _)| row.file)?;
        let structure = &scene.files[file].structure;
        let runs = residues.filter(|(row, _)| row.file == file).map(|(_, residue)| structure.residue_atoms(residue));
        Some(scene.expression(file, AtomSet::from_runs(structure.len(), runs).runs()))
    }
}

/// A name in at most so many characters.
fn shortened(name: &str, room: usize) -> String {
    if name.chars().count() > room { format!("{name:.*}…", room - 1) } else { name.into() }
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
