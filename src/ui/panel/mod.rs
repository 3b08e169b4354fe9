//! The side panel: a column of tabs, and the page of the chosen one.

mod arrows;
mod compare;
mod crystal;
mod culling;
mod files;
mod frames;
mod interactions;
mod layers;
mod maps;
mod mates;
mod measure;
mod model;
mod movie;
mod performance;
mod placement;
mod poses;
mod row_menus;
mod rules;
mod scenes;
mod selections;
mod thumbnails;
mod tree;
mod view;

use std::sync::Arc;

pub(super) use compare::alignable;
use egui::accesskit::Role;
use egui::{Align2, FontId, Frame, Margin, Panel, ScrollArea, Sense, Ui, vec2};

use super::UiContext;
use super::dialogs::{Dialog, OpenDialog};
use super::hierarchy::Hierarchy;
use super::widgets::{Icon, describe_custom, paint_frameless, paint_icon, primary_button, separator, small};
use crate::scene::{DataSource, Edit, LayerChange, MeasurementKind, Scene};

/// In points.
const TAB_BAR_WIDTH: f32 = 58.0;
const TAB_HEIGHT: f32 = 50.0;
const PAGE_WIDTH: f32 = 292.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Tab {
    Layers,
    Tree,
    Model,
    Poses,
    Measure,
    View,
    Scenes,
    Speed,
}

struct TabButton {
    tab: Tab,
    icon: Icon,
    name: &'static str,
    tip: &'static str,
}

const TABS: [TabButton; 8] = [
    TabButton {
        tab: Tab::Layers,
        icon: Icon::Layers,
        name: "Layers",
        tip: "What is drawn, in which style and colours",
    },
    TabButton { tab: Tab::Tree, icon: Icon::ListTree, name: "Tree", tip: "Files, chains, ligands, groups and chunks" },
    TabButton {
        tab: Tab::Model,
        icon: Icon::Boxes,
        name: "Model",
        tip: "Aligning, frames, assemblies, the periodic cell, and numeric types",
    },
    TabButton { tab: Tab::Poses, icon: Icon::ListOrdered, name: "Poses", tip: "Docked poses and their scores" },
    TabButton { tab: Tab::Measure, icon: Icon::Ruler, name: "Measure", tip: "Distances, angles, labels and plots" },
    TabButton { tab: Tab::View, icon: Icon::Aperture, name: "View", tip: "Light, background and clipping" },
    TabButton {
        tab: Tab::Scenes,
        icon: Icon::Clapperboard,
        name: "Scenes",
        tip: "Stored scenes, the frame of exports, and the movie",
    },
    TabButton {
        tab: Tab::Speed,
        icon: Icon::Gauge,
        name: "Speed",
        tip: "What culling leaves out, and what frames cost",
    },
];

pub(super) struct SidePanel {
    /// None while the page is folded away.
    tab: Option<Tab>,
    /// Whether the user has yet to choose a tab.
    has_default_tab: bool,
    /// How many lists of interactions there were, so that a new one can be shown.
    interaction_lists: usize,
    layers: layers::LayersPage,
    tree: tree::TreePage,
    model: model::ModelPage,
    poses: poses::PosesPage,
    thumbnails: thumbnails::Thumbnails,
}

impl Default for SidePanel {
    fn default() -> Self {
        Self {
            tab: Some(Tab::Speed),
            has_default_tab: true,
            interaction_lists: 0,
            layers: Default::default(),
            tree: Default::default(),
            model: Default::default(),
            poses: Default::default(),
            thumbnails: Default::default(),
        }
    }
}

impl SidePanel {
    pub fn switch_to_layers(&mut self) {
        if self.has_default_tab {
            self.tab = Some(Tab::Layers);
        }
    }

    /// Opens the page with the figures of alignments, unless the panel is folded away.
    pub fn switch_to_comparison(&mut self) {
        self.tab = self.tab.and(Some(Tab::Model));
    }

    /// Takes the keys that the open page has a use for, before the timeline can.
    pub fn take_keys(&self, ui: &Ui, cx: &mut UiContext) {
        if let Some(scene) = cx.app.scene().filter(|_| self.tab == Some(Tab::Poses)) {
            self.poses.take_keys(ui, cx, scene);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, hierarchy: Option<&Arc<Hierarchy>>) {
        let has_poses = cx.app.scene().is_some_and(|scene| !poses::files_of_poses(cx, scene).is_empty());
        if self.tab == Some(Tab::Poses) && !has_poses {
            self.tab = Some(Tab::Layers);
        }
        let measurements = cx.app.document().measurements.iter();
        let lists = measurements.filter(|item| matches!(item.kind, MeasurementKind::Interactions(_))).count();
        if lists > std::mem::replace(&mut self.interaction_lists, lists) {
            self.tab = self.tab.map(|tab| if tab == Tab::Poses { tab } else { Tab::Measure });
        }
        let frame = Frame::NONE.inner_margin(4);
        Panel::left("tabs")
            .exact_size(TAB_BAR_WIDTH)
            .resizable(false)
            .frame(frame)
            .show(ui, |ui| self.tab_bar(ui, has_poses));
        let Some(tab) = self.tab else { return };
        Panel::left("page").exact_size(PAGE_WIDTH).resizable(false).frame(Frame::NONE).show(ui, |ui| {
            let Some(scene) = cx.app.scene() else { return };
            let page = ScrollArea::vertical().id_salt(tab).auto_shrink(false).content_margin(Margin::symmetric(14, 10));
            match tab {
                Tab::Tree => hierarchy.into_iter().for_each(|hierarchy| self.tree.show(ui, cx, scene, hierarchy)),
                Tab::Layers => drop(page.show(ui, |ui| self.layers.show(ui, cx, scene))),
                Tab::Model => drop(page.show(ui, |ui| self.model.show(ui, cx, scene))),
                Tab::Poses => drop(page.show(ui, |ui| self.poses.show(ui, cx, scene))),
                Tab::Measure => drop(page.show(ui, |ui| measure::show(ui, cx, scene))),
                Tab::View => drop(page.show(ui, |ui| view::show(ui, cx, scene))),
                Tab::Scenes => drop(page.show(ui, |ui| scenes::show(ui, cx, &mut self.thumbnails))),
                Tab::Speed => drop(page.show(ui, |ui| speed(ui, cx, scene))),
            }
        });
    }

    fn tab_bar(&mut self, ui: &mut Ui, has_poses: bool) {
        let tabs: Vec<_> = TABS.into_iter().filter(|button| has_poses || button.tab != Tab::Poses).collect();
        ui.spacing_mut().item_spacing.y = 2.0;
        let height = TAB_HEIGHT.min(ui.available_height() / tabs.len() as f32 - ui.spacing().item_spacing.y).max(0.0);
        for TabButton { tab, icon, name, tip } in tabs {
            let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
            let on = self.tab == Some(tab);
            let foreground = paint_frameless(ui, &response, on);
            paint_icon(ui, rect.center() - vec2(0.0, 7.0), icon, 18.0, foreground);
            let font = FontId::proportional(11.0);
            ui.painter().text(rect.center() + vec2(0.0, 13.0), Align2::CENTER_CENTER, name, font, foreground);
            let tip = if on { "Fold the panel away" } else { tip };
            if describe_custom(ui, response, Role::Tab, on, name, tip).clicked() {
                self.tab = (!on).then_some(tab);
                self.has_default_tab = false;
            }
        }
    }
}

/// The first page of the built-in scene. While there is one layer, its style and colours are here too.
fn speed(ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
    if scene.document.sources().all(|source| *source == DataSource::BuiltIn) {
        invitation(ui, cx);
    }
    if let Some((file, loaded)) = files::all(cx.app, scene).next() {
        files::heading(ui, cx, file, loaded);
    }
    if let [layer] = &cx.app.document().layers[..] {
        cx.send_if(layers::style(ui, scene, layer).map(|change| Edit::Layer(0, change)));
        cx.send_if(
            layers::colouring(ui, scene, cx.app.document(), layer)
                .map(|property| Edit::Layer(0, LayerChange::Property { property, selection: None })),
        );
    }
    culling::show(ui, cx);
    performance::show(ui, cx);
}

/// Tells a newcomer how to get past the built-in scene.
fn invitation(ui: &mut Ui, cx: &mut UiContext) {
    if primary_button(ui, "Choose your own file…", "Open files, or an entry of the PDB or of AlphaFold").clicked() {
        cx.state.dialog = Some(Dialog::Open(OpenDialog::new(&cx.state.settings)));
    }
    ui.label(small("A structure, a simulation, a map or a PyMOL script; or an ID, such as pdb:4hhb."));
    separator(ui);
}
