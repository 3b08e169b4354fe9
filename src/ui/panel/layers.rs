//! The page that lists each file's layers, and edits one of them.

use egui::accesskit::Role;
use egui::{Align2, Frame, Margin, Sense, Stroke, Ui, vec2};

use super::{files, maps};
use crate::scene::{Colouring, Edit, Layer, LayerChange, Scene};
use crate::shapes::Style;
use crate::ui::UiContext;
use crate::ui::theme::{BODY, ROUND, ROW, SMALL, palette};
use crate::ui::widgets::{
    self, Icon, announce, choose, counted, eye, listed, menu, retype, row, segments, selection, small, tool,
};

#[derive(Default)]
pub(super) struct Layers {
    /// The place of the layer that is being edited.
    open: Option<usize>,
    /// How many layers there were, so that a new one can be opened.
    count: usize,
    maps: maps::Maps,
}

impl Layers {
    pub fn show(&mut self, ui: &mut Ui, link: &mut UiContext, scene: &Scene) {
        let layers = &link.app.document().layers;
        match (std::mem::replace(&mut self.count, layers.len()), layers.len()) {
            (before, now) if now == before => {}
            (before, now) if now == before + 1 => self.open = Some(before),
            _ => self.open = Some(0),
        }
        for (file, loaded) in files::all(link.app, scene) {
            ui.push_id(&file.name, |ui| {
                files::heading(ui, link, file, loaded);
                ui.spacing_mut().item_spacing.y = 3.0;
                for (place, layer) in layers.iter().enumerate().filter(|(_, layer)| layer.file == file.name) {
                    ui.push_id(place, |ui| self.layer(ui, link, scene, place, layer));
                }
                let add = widgets::action(ui, Icon::Plus, "Add a layer", "Draw some atoms in a style of their own");
                let atoms = menu(&add, |ui| widgets::common_selections(ui, ""));
                let several = scene.files.len() > 1;
                let within = |atoms: &str| if several { format!("{} and {atoms}", file.name) } else { atoms.into() };
                link.send_if(atoms.map(|atoms| Edit::Show { style: Style::Sticks, selection: within(atoms) }));
            });
            ui.add_space(1.0);
        }
        self.maps.show(ui, link, scene);
    }

    fn layer(&mut self, ui: &mut Ui, link: &mut UiContext, scene: &Scene, place: usize, layer: &Layer) {
        let (open, palette) = (self.open == Some(place), palette(ui));
        let edge = Stroke::new(1.0, if open { palette.hover } else { palette.rule });
        let change = |change| Edit::Layer(place, change);
        Frame::NONE.stroke(edge).corner_radius(ROUND + 1).inner_margin(3).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                link.send_if(eye(ui, layer.visible, &layer.title).map(LayerChange::Visible).map(change));
                let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click());
                let (style, faint) = (widgets::title(layer.style), widgets::flat(ui, &response, false));
                let style =
                    ui.painter().text(rect.right_center() - vec2(24.0, 0.0), Align2::RIGHT_CENTER, style, SMALL, faint);
                let arrow = if open { Icon::ChevronUp } else { Icon::ChevronDown };
                widgets::paint_icon(ui, rect.right_center() - vec2(11.0, 0.0), arrow, 13.0, faint);
                let ink = if layer.visible { palette.strong } else { palette.faint };
                widgets::paint_line(
                    ui,
                    rect.shrink2(vec2(4.0, 0.0)).with_max_x(style.left() - 6.0),
                    &layer.title,
                    BODY,
                    ink,
                );
                if announce(ui, response, Role::DisclosureTriangle, open, &layer.title, "Edit this layer").clicked() {
                    self.open = (!open).then_some(place);
                }
            });
            if open {
                Frame::NONE.inner_margin(Margin::symmetric(5, 3)).show(ui, |ui| editor(ui, link, scene, place, layer));
            }
        });
    }
}

fn editor(ui: &mut Ui, link: &mut UiContext, scene: &Scene, place: usize, layer: &Layer) {
    ui.spacing_mut().item_spacing.y = 5.0;
    let change = |change| Edit::Layer(place, change);
    let title =
        row(ui, "Name", |ui| retype(ui, &layer.title, "", "Name of the layer", "What this list calls the layer"));
    link.send_if(title.filter(|title| !title.is_empty()).map(LayerChange::Title).map(change));
    let tip = "A selection, such as: chain A and resi 10-20, or: b > 50";
    let atoms = row(ui, "Atoms", |ui| selection(ui, &layer.selection, "", "Atoms of the layer", tip));
    link.send_if(atoms.map(LayerChange::Selection).map(change));
    appearance(ui, link, scene, place, layer);
    if let Colouring::Column { name, range: Some([low, high]), .. } = &layer.colouring {
        // Each is open at its other end, where a later frame may have values beyond the range.
        let sides = [
            ((">=", low), "Below the range", "Hide the atoms of lower values, in every frame"),
            (("<=", high), "Above it", "Hide the atoms of higher values, in every frame"),
        ];
        let kept = row(ui, "Hide", |ui| segments(ui, ui.available_width(), &sides, |_| false));
        let within = if layer.selection == "all" { String::new() } else { format!("({}) and ", layer.selection) };
        link.send_if(
            kept.map(|(side, end)| LayerChange::Selection(format!("{within}{name} {side} {end}"))).map(change),
        );
    }
    link.send_if(widgets::opacity(ui, layer.opacity).map(LayerChange::Opacity).map(change));
    widgets::from_right(ui, |ui| {
        let remove = tool(ui, Icon::Trash2, false, "Remove the layer", "Remove this layer");
        link.send_if(remove.clicked().then(|| change(LayerChange::Remove)));
        let select = tool(ui, Icon::SquareDashedMousePointer, false, "Select the layer", "Select this layer's atoms");
        let atoms = || format!("{} and ({})", layer.file, layer.selection);
        link.send_if(select.clicked().then(|| Edit::Select { name: None, selection: atoms() }));
        if let Some(&atoms) = scene.layer_atoms.get(place).filter(|_| layer.visible) {
            widgets::from_left(ui, |ui| ui.label(small(counted(atoms as u64, "atom"))));
        }
    });
}

/// The rows for a layer's style and colours.
pub(super) fn appearance(ui: &mut Ui, link: &mut UiContext, scene: &Scene, place: usize, layer: &Layer) {
    let style =
        row(ui, "Style", |ui| listed(|styles| choose(ui, &layer.style, styles, "Style", "How atoms are drawn")));
    let colouring = widgets::colouring(ui, scene, &layer.colouring);
    let change = style.map(LayerChange::Style).or(colouring.map(LayerChange::Colouring));
    link.send_if(change.map(|change| Edit::Layer(place, change)));
}
