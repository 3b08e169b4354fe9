//! The page that lists each file's layers, and edits one of them.

use std::collections::HashMap;
use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Align2, Frame, Id, Margin, Rangef, Sense, Stroke, Ui, UiBuilder, vec2};

use super::{arrows, files, maps, row_menus, rules};
use crate::scene::{
    CURRENT, Colouring, Document, Edit, File, FileId, LATTICE, Layer, LayerChange, LoadedFile, Property, Rule, Scene,
};
use crate::shapes::Style;
use crate::ui::UiContext;
use crate::ui::theme::{BODY, CORNER_RADIUS, ROW_HEIGHT, SMALL, palette};
use crate::ui::widgets::{
    self, Icon, SelectOption, combo_box, deferred_text_field, describe_custom, icon_button, menu, option, pluralise,
    row, segmented_control, selection_field, small, visibility_toggle, with_styles,
};

/// What a file is taken to need until it has been laid out, in points.
const FILE_HEIGHT: f32 = 146.0;
/// The most selections that are listed as hidden from a layer.
const MAX_HIDDEN_ROWS: usize = 5;
/// Whether the controls are for the current selection alone.
const TARGETS: [SelectOption<bool>; 2] = [
    option(false, "Whole layer", "The controls below are for all atoms of the layer"),
    option(true, "Selection", "The controls below are for the selected atoms of the layer"),
];

#[derive(Default)]
pub(super) struct LayersPage {
    /// The index of the layer that is being edited.
    open: Option<usize>,
    /// Whether its controls are for the current selection alone.
    edits_selection: bool,
    /// How many layers there were, so that a new one can be opened.
    count: usize,
    /// What each file took when it was last in view. The others are not laid out.
    heights: HashMap<FileId, f32>,
    maps: maps::MapsSection,
}

impl LayersPage {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
        let layers = &cx.app.document().layers;
        match (std::mem::replace(&mut self.count, layers.len()), layers.len()) {
            (before, now) if now == before => {}
            (before, now) if now == before + 1 => self.open = Some(before),
            _ => self.open = Some(0),
        }
        for (file, loaded) in files::all(cx.app, scene) {
            let top = ui.cursor().top();
            let height = self.heights.get(&file.id).copied().unwrap_or(FILE_HEIGHT);
            if ui.clip_rect().y_range().intersects(Rangef::new(top, top + height)) {
                widgets::separator(ui);
                ui.scope_builder(UiBuilder::new().scope_id(Id::unique(("file", file.id))), |ui| {
                    self.file(ui, cx, scene, file, loaded)
                });
                ui.add_space(1.0);
                self.heights.insert(file.id, ui.cursor().top() - top);
            } else {
                ui.add_space(height);
            }
        }
        rules::show(ui, cx);
        self.maps.show(ui, cx, scene);
    }

    fn file(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene, file: &File, loaded: &LoadedFile) {
        files::heading(ui, cx, file, loaded);
        ui.spacing_mut().item_spacing.y = 3.0;
        for (index, layer) in cx.app.document().layers.iter().enumerate().filter(|(_, layer)| layer.file == file.id) {
            ui.push_id(index, |ui| self.layer(ui, cx, scene, index, layer));
        }
        let vectors = loaded.vector_names();
        let (atoms, vector) = ui
            .horizontal(|ui| {
                let add =
                    widgets::labelled_button(ui, Icon::Plus, "Add a layer", "Draw some atoms in a style of their own");
                (menu(&add, |ui| widgets::common_selections(ui, "")), arrows::add(ui, &vectors))
            })
            .inner;
        let within =
            |atoms: &str| if scene.files.len() > 1 { format!("{} and {atoms}", file.name) } else { atoms.into() };
        cx.send_if(atoms.map(|atoms| Edit::Show { style: Style::Sticks, selection: within(atoms) }));
        let all = if scene.files.len() > 1 { &file.name } else { "all" };
        cx.send_if(vector.map(|vector| Edit::Arrows {
            vector: Some(vector.into()),
            selection: all.into(),
            scale: None,
        }));
        let is_by_lattice = |rule: &Arc<Rule>| {
            let is_own = rule.selection.files().contains(&file.id);
            is_own && matches!(&rule.property, Property::Colouring(Some(by)) if by.column() == Some(LATTICE))
        };
        if loaded.is_metallic() && !cx.app.document().rules.iter().any(is_by_lattice) {
            let tip = "Colour atoms by their lattice, and hide the commonest";
            let is_clicked = widgets::labelled_button(ui, Icon::ScanSearch, "Show defects", tip).clicked();
            cx.send_if(is_clicked.then(|| Edit::Defects { selection: all.into() }));
        }
    }

    fn layer(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene, index: usize, layer: &Layer) {
        let open = self.open == Some(index);
        let palette = palette(ui);
        let edge = Stroke::new(1.0, if open { palette.hover } else { palette.separator });
        let change = |change| Edit::Layer(index, change);
        Frame::NONE.stroke(edge).corner_radius(CORNER_RADIUS + 1).inner_margin(3).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                cx.send_if(visibility_toggle(ui, layer.visible, &layer.title).map(LayerChange::Visible).map(change));
                let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
                let style = widgets::title(layer.style);
                let faint = widgets::paint_frameless(ui, &response, false);
                let style =
                    ui.painter().text(rect.right_center() - vec2(24.0, 0.0), Align2::RIGHT_CENTER, style, SMALL, faint);
                let arrow = if open { Icon::ChevronUp } else { Icon::ChevronDown };
                widgets::paint_icon(ui, rect.right_center() - vec2(11.0, 0.0), arrow, 13.0, faint);
                let foreground = if layer.visible { palette.strong } else { palette.faint };
                widgets::paint_line(
                    ui,
                    rect.shrink2(vec2(4.0, 0.0)).with_max_x(style.left() - 6.0),
                    &layer.title,
                    BODY,
                    foreground,
                );
                let tip = "Click to edit this layer, right click for more";
                let response = describe_custom(ui, response, Role::DisclosureTriangle, open, &layer.title, tip);
                let is_clipped = cx.app.document().view.is_clipped();
                cx.send_if(row_menus::layer(&response, scene, layer, is_clipped).map(change));
                if response.clicked() {
                    self.open = (!open).then_some(index);
                }
            });
            if open {
                Frame::NONE
                    .inner_margin(Margin::symmetric(5, 3))
                    .show(ui, |ui| self.editor(ui, cx, scene, index, layer));
            }
        });
    }

    fn editor(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene, index: usize, layer: &Layer) {
        ui.spacing_mut().item_spacing.y = 5.0;
        let document = cx.app.document();
        let mut send = |change: Option<LayerChange>| cx.send_if(change.map(|change| Edit::Layer(index, change)));
        let title = row(ui, "Name", |ui| {
            deferred_text_field(ui, &layer.title, "", "Name of the layer", "What this list calls the layer")
        });
        send(title.filter(|title| !title.is_empty()).map(LayerChange::Title));
        let tip = "A selection, such as: chain A and resi 10-20, or: b > 50";
        let atoms = row(ui, "Atoms", |ui| {
            selection_field(ui, &layer.selection.text_in(document), "", "Atoms of the layer", tip)
        });
        send(atoms.map(LayerChange::Selection));
        send(hidden(ui, layer));
        send(style(ui, scene, layer));
        send(scene.file(layer.file).and_then(|file| arrows::show(ui, document, layer, file)));

        let has_selected_atoms = scene.file(layer.file).is_some_and(|file| !file.selected.is_empty());
        let current = document.selections.get(CURRENT).filter(|_| has_selected_atoms);
        self.edits_selection &= current.is_some();
        if current.is_some() {
            let chosen = row(ui, "Apply to", |ui| {
                segmented_control(ui, ui.available_width(), &TARGETS, |on| on == self.edits_selection)
            });
            self.edits_selection = chosen.unwrap_or(self.edits_selection);
        }
        let part =
            current.filter(|_| self.edits_selection).map(|atoms| Layer { selection: atoms.clone(), ..layer.clone() });
        let edited = part.as_ref().unwrap_or(layer);
        let coloured = colouring(ui, scene, document, edited);
        send(part.is_none().then(|| threshold(ui, document.layer_colouring(layer))).flatten());
        let opacity = widgets::opacity(ui, document.layer_opacity(edited)).map(Property::Opacity);
        let size = widgets::parameters(ui, layer.style.parameters(), |size| document.layer_parameter(edited, size));
        let size =
            size.map(|(parameter, value)| Property::Parameter { name: parameter.name().into(), value: Some(value) });
        let selection = part.is_some().then(|| CURRENT.to_owned());
        send(coloured.or(opacity).or(size).map(|property| LayerChange::Property { property, selection }));
        if document.view.is_clipped() {
            let tip = "Off keeps this layer whole, as for a ligand in a surface that is cut open";
            send(widgets::toggle_switch(ui, !layer.is_spared, "Clipped", tip).map(LayerChange::Clipped));
        }

        widgets::right_to_left(ui, |ui| {
            let remove = icon_button(ui, Icon::Trash2, false, "Remove the layer", "Remove this layer");
            send(remove.clicked().then_some(LayerChange::Remove));
            let select =
                icon_button(ui, Icon::SquareDashedMousePointer, false, "Select the layer", "Select this layer's atoms");
            send(select.clicked().then_some(LayerChange::Select));
            if let Some(&atoms) = scene.layer_atoms.get(index).filter(|_| layer.visible) {
                widgets::left_to_right(ui, |ui| ui.label(small(pluralise(atoms as u64, "atom"))));
            }
        });
    }
}

/// A row for each of the newest selections that have been hidden from a layer, with a button that takes it back.
fn hidden(ui: &mut Ui, layer: &Layer) -> Option<LayerChange> {
    let older = layer.except.len().saturating_sub(MAX_HIDDEN_ROWS);
    let listed =
        layer.except.iter().enumerate().skip(older).map(|(number, atoms)| (Some(number), format!("{atoms:.80}")));
    let all = (older > 0).then(|| (None, format!("All, with {}", pluralise(older as u64, "older one"))));
    let mut change = None;
    for (place, (number, words)) in listed.chain(all).enumerate() {
        row(ui, if place == 0 { "Without" } else { "" }, |ui| {
            widgets::right_to_left(ui, |ui| {
                let name = format!("Unhide {words}");
                if icon_button(ui, Icon::Undo2, false, &name, "Show these atoms in this layer again").clicked() {
                    change = Some(LayerChange::Unhide(number));
                }
                widgets::left_to_right(ui, |ui| widgets::truncated_label(ui, words));
            });
        });
    }
    change
}

/// The row for a layer's style.
pub(super) fn style(ui: &mut Ui, scene: &Scene, layer: &Layer) -> Option<LayerChange> {
    let style = row(ui, "Style", |ui| {
        with_styles(scene, |styles| combo_box(ui, &layer.style, styles, "Style", "How atoms are drawn"))
    });
    style.map(LayerChange::Style)
}

/// The rows for a layer's colours.
pub(super) fn colouring(ui: &mut Ui, scene: &Scene, document: &Document, layer: &Layer) -> Option<Property> {
    widgets::colouring(ui, scene, document.layer_colouring(layer)).map(|colouring| Property::Colouring(Some(colouring)))
}

/// The row that hides the atoms beyond an end of a colour map's range.
fn threshold(ui: &mut Ui, colouring: &Colouring) -> Option<LayerChange> {
    let Colouring::Column { name, range: Some([low, high]), .. } = colouring else { return None };
    // Each is open at its other end, where a later frame may have values beyond the range.
    let sides = [
        option((">=", low), "Below the range", "Hide the atoms of lower values, in every frame"),
        option(("<=", high), "Above it", "Hide the atoms of higher values, in every frame"),
    ];
    let kept = row(ui, "Hide", |ui| segmented_control(ui, ui.available_width(), &sides, |_| false));
    kept.map(|(comparison, end)| LayerChange::Narrow(format!("{name} {comparison} {end}")))
}
