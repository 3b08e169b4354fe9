//! The controls for crystals: the cell's angles and symmetry, its boundary, views by indices, polyhedra and cutoffs.

use std::sync::{Arc, Weak};

use egui::{DragValue, TextEdit, Ui};

use crate::analysis::{Boundary, MAX_CUTOFF, PairCutoff};
use crate::model::{Cell, Element, Structure};
use crate::scene::{Aim, Document, Edit, ElementPair, File, LatticeDirection, LayerChange, Periodic};
use crate::shapes::Style;
use crate::ui::UiContext;
use crate::ui::widgets::{
    Icon, combo_box, dropdown, format_significant, icon_button, in_unit, is_submitted, left_to_right, menu, menu_item,
    number_field, option, right_to_left, row, section, segmented_control, small, split_width, text_field,
    truncated_label, with_options,
};

/// The directions that have a button.
const EDGES: [&str; 3] = ["a", "b", "c"];
/// The width of the field of a cutoff, in points.
const CUTOFF_WIDTH: f32 = 64.0;

#[derive(Default)]
pub(super) struct CrystalControls {
    /// The indices that have been typed.
    direction: String,
    /// The elements of a structure, with the cations first.
    elements: Vec<Element>,
    elements_of: Weak<Structure>,
    /// The pair whose cutoff has been chosen for editing.
    pair: Option<ElementPair>,
}

/// The rows for the angles of a cell, and for its space group if that is known.
pub(super) fn symmetry(ui: &mut Ui, cell: &Cell, structure: &Structure) {
    let angles = cell.angles().to_array().map(|angle| format!("{}°", format_significant(angle)));
    let is_square = angles.iter().all(|angle| angle == "90°");
    let group =
        [&structure.crystal.cell_group, &structure.crystal.space_group].into_iter().find(|name| !name.is_empty());
    if !is_square || group.is_some() || structure.crystal.is_unit_cell {
        row(ui, "Angles", |ui| ui.label(angles.join(", ")));
    }
    if let Some(group) = group {
        row(ui, "Group", |ui| truncated_label(ui, group));
    }
}

impl CrystalControls {
    /// The sections that suit a file: none for a polymer, a solvated system or a machine part.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, file: &File, structure: &Arc<Structure>) {
        if !self.elements_of.ptr_eq(&Arc::downgrade(structure)) {
            self.elements = Element::distinct(structure.elements.iter().copied());
            self.elements.retain(|&element| element != Element::X);
            self.elements.sort_by_key(|element| element.anion_rank());
            self.elements_of = Arc::downgrade(structure);
        }
        let is_material = structure.residue_count() <= 1 && structure.is_periodic() && !file.is_mates();
        if !is_material && file.boundary == Boundary::Off && file.cutoffs.is_empty() {
            return;
        }
        if structure.is_periodic() {
            section(ui, "Crystal", |_| ());
            let boundary = row(ui, "Faces", |ui| {
                with_options(|kinds| segmented_control(ui, ui.available_width(), kinds, |kind| kind == file.boundary))
            });
            let change = boundary.map(Periodic::Boundary);
            cx.send_if(change.map(|change| Edit::Periodic { file: Some(file.name.clone()), change }));
            let direction = row(ui, "View", |ui| self.direction(ui));
            cx.send_if(direction.map(|direction| Edit::Aim(Aim::Along { direction, file: Some(file.name.clone()) })));
        }
        cx.send_if(self.polyhedra(ui, cx.app.document(), file));
        cx.send_if(self.cutoffs(ui, file, structure));
    }

    fn direction(&mut self, ui: &mut Ui) -> Option<LatticeDirection> {
        let edges = EDGES.map(|edge| option(edge, edge, "Look along this edge of the cell"));
        let clicked = segmented_control(ui, split_width(ui, 2), &edges, |_| false);
        let parse = |text: &str| text.parse().or_else(|_| format!("[{text}]").parse()).ok();
        let typed = parse(self.direction.trim());
        let colour = typed.is_none().then(|| ui.visuals().error_fg_color);
        let edit = TextEdit::singleline(&mut self.direction).hint_text("[110], (111)").text_color_opt(colour);
        let field = text_field(ui, edit, "View direction", "Look along [uvw], or normal to the planes (hkl)");
        clicked.and_then(parse).or(typed.filter(|_| is_submitted(&field)))
    }

    /// A menu that shows and removes a layer of polyhedra about each element.
    fn polyhedra(&self, ui: &mut Ui, document: &Document, file: &File) -> Option<Edit> {
        let centres: Vec<_> = self.elements.iter().filter(|&&element| element != Element::H).collect();
        centres.first()?;
        let selection = |element: &Element| match document.files.len() {
            1 => format!("elem {}", element.symbol()),
            _ => format!("{} and elem {}", file.name, element.symbol()),
        };
        let layer_of = |element: &Element| {
            let own = format!("elem {}", element.symbol());
            document.layers.iter().position(|layer| {
                let is_shown = layer.file == file.id && layer.style == Style::Polyhedra && layer.visible;
                is_shown && [&own, &selection(element)].contains(&&layer.selection.to_string())
            })
        };
        let shown: Vec<_> =
            centres.iter().filter(|element| layer_of(element).is_some()).map(|own| own.symbol()).collect();
        let summary = if shown.is_empty() { "None".into() } else { format!("About {}", shown.join(", ")) };
        let tip = "The elements whose coordination polyhedra are drawn";
        row(ui, "Polyhedra", |ui| {
            menu(&dropdown(ui, ui.available_width(), &summary, "Polyhedra", tip), |ui| {
                let clicked = centres.iter().filter(|element| {
                    menu_item(ui, layer_of(element).is_some(), element.symbol(), "Draw its polyhedra, or remove them")
                });
                clicked.fold(None, |_, element| {
                    let show = Edit::Show { style: Style::Polyhedra, selection: selection(element) };
                    Some(layer_of(element).map_or(show, |index| Edit::Layer(index, LayerChange::Remove)))
                })
            })
        })
    }

    /// The row for the cutoff of any one pair of elements, and a line that lists those that have been set.
    fn cutoffs(&mut self, ui: &mut Ui, file: &File, structure: &Structure) -> Option<Edit> {
        let elements = &self.elements;
        let from = |place: usize| elements[place..].iter().rev().map(move |&other| [elements[place], other]);
        let pairs: Vec<_> = (0..elements.len()).flat_map(from).map(ElementPair::new).collect();
        let pair = self.pair.filter(|pair| pairs.contains(pair)).or(pairs.first().copied())?;
        let own = file.cutoffs.get(&pair).map(|cutoff| cutoff.0);
        let mut length = own.unwrap_or(PairCutoff::by_radii(pair.elements()).length.into());
        let change = row(ui, "Bonds", |ui| {
            right_to_left(ui, |ui| {
                let tip = "Go by the covalent radii again";
                let is_reset =
                    own.is_some() && icon_button(ui, Icon::RotateCcw, false, "Reset the cutoff", tip).clicked();
                let field = in_unit(DragValue::new(&mut length).range(0.0..=MAX_CUTOFF).speed(0.01), structure.unit, 2);
                let is_set =
                    number_field(ui, CUTOFF_WIDTH, field, "Bond cutoff", "The longest bond between these elements");
                let labels: Vec<_> = pairs.iter().map(ElementPair::to_string).collect();
                let options =
                    pairs.iter().zip(&labels).map(|(&pair, label)| option(pair, label, "Edit this pair's cutoff"));
                let options: Vec<_> = options.collect();
                let chosen =
                    left_to_right(ui, |ui| combo_box(ui, &pair, &options, "Pair of elements", "Whose cutoff is shown"));
                self.pair = chosen.or(self.pair);
                (is_set || is_reset).then(|| is_set.then(|| structure.unit.shown(length)))
            })
        });
        let others = file.cutoffs.iter().filter(|(other, _)| **other != pair);
        let others: Vec<_> =
            others.map(|(other, cutoff)| format!("{other} {}", structure.unit.text(cutoff.0))).collect();
        if !others.is_empty() {
            ui.label(small(format!("Also set: {}", others.join(", "))));
        }
        change.map(|length| Edit::BondCutoff { file: Some(file.name.clone()), pair, length })
    }
}
