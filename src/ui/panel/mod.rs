//! The side panel: a rail of tabs, and the page of the chosen one.

mod culling;
mod files;
mod layers;
mod maps;
mod measure;
mod model;
mod performance;
mod rules;
mod tree;
mod view;

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Align2, FontId, Frame, Margin, Panel, ScrollArea, Sense, Ui, vec2};

use super::UiContext;
use super::index::Index;
use super::widgets::{Icon, announce, flat, paint_icon};
use crate::scene::{Edit, LayerChange, Scene};

/// The widths of the rail and of a page, in points.
const WIDTHS: [f32; 2] = [58.0, 292.0];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Tab {
    Layers,
    Tree,
    Model,
    Measure,
    View,
    Speed,
}

const TABS: [(Tab, Icon, &str, &str); 6] = [
    (Tab::Layers, Icon::Layers, "Layers", "What is drawn, in which style and colours"),
    (Tab::Tree, Icon::ListTree, "Tree", "Files, chains, ligands, groups and chunks"),
    (Tab::Model, Icon::Boxes, "Model", "Assemblies, the periodic cell, and numeric types"),
    (Tab::Measure, Icon::Ruler, "Measure", "Distances, angles, labels and plots"),
    (Tab::View, Icon::Aperture, "View", "Light, background and clipping"),
    (Tab::Speed, Icon::Gauge, "Speed", "What culling leaves out, and what frames cost"),
];

pub(super) struct SidePanel {
    /// None while the page is folded away.
    tab: Option<Tab>,
    /// Whether the user has yet to choose a tab.
    untouched: bool,
    layers: layers::Layers,
    tree: tree::Tree,
    model: model::Model,
}

impl Default for SidePanel {
    fn default() -> Self {
        let (layers, tree, model) = Default::default();
        Self { tab: Some(Tab::Speed), untouched: true, layers, tree, model }
    }
}

impl SidePanel {
    pub fn turn_to_layers(&mut self) {
        if self.untouched {
            self.tab = Some(Tab::Layers);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, link: &mut UiContext, index: Option<&Arc<Index>>) {
        let frame = Frame::NONE.inner_margin(4);
        Panel::left("rail").exact_size(WIDTHS[0]).resizable(false).frame(frame).show(ui, |ui| self.rail(ui));
        let Some(tab) = self.tab else { return };
        Panel::left("page").exact_size(WIDTHS[1]).resizable(false).frame(Frame::NONE).show(ui, |ui| {
            let Some(scene) = link.app.scene() else { return };
            let page = ScrollArea::vertical().id_salt(tab).auto_shrink(false).content_margin(Margin::symmetric(14, 10));
            match tab {
                Tab::Tree => index.into_iter().for_each(|index| self.tree.show(ui, link, scene, index)),
                Tab::Layers => drop(page.show(ui, |ui| self.layers.show(ui, link, scene))),
                Tab::Model => drop(page.show(ui, |ui| self.model.show(ui, link, scene))),
                Tab::Measure => drop(page.show(ui, |ui| measure::show(ui, link, scene))),
                Tab::View => drop(page.show(ui, |ui| view::show(ui, link, scene))),
                Tab::Speed => drop(page.show(ui, |ui| speed(ui, link, scene))),
            }
        });
    }

    fn rail(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (tab, icon, name, tip) in TABS {
            let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 50.0), Sense::click());
            let on = self.tab == Some(tab);
            let ink = flat(ui, &response, on);
            paint_icon(ui, rect.center() - vec2(0.0, 7.0), icon, 18.0, ink);
            let font = FontId::proportional(11.0);
            ui.painter().text(rect.center() + vec2(0.0, 13.0), Align2::CENTER_CENTER, name, font, ink);
            let tip = if on { "Fold the panel away" } else { tip };
            if announce(ui, response, Role::Tab, on, name, tip).clicked() {
                (self.tab, self.untouched) = ((!on).then_some(tab), false);
            }
        }
    }
}

/// The first page of the built-in scene. While there is one layer, its style and colours are here too.
fn speed(ui: &mut Ui, link: &mut UiContext, scene: &Scene) {
    if let Some((file, loaded)) = files::all(link.app, scene).next() {
        files::heading(ui, link, file, loaded);
    }
    if let [layer] = &link.app.document().layers[..] {
        link.send_if(layers::style(ui, layer).map(|change| Edit::Layer(0, change)));
        link.send_if(
            layers::colouring(ui, scene, link.app.document(), layer)
                .map(|property| Edit::Layer(0, LayerChange::Property { property, selection: None })),
        );
    }
    culling::show(ui, link);
    performance::show(ui, link);
}
