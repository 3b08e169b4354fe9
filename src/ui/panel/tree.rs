//! The page with the tree of files, chains, ligands, groups and chunks. Only the rows in view cost anything.

use std::ops::Range;
use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Align, Frame, Layout, Margin, Rect, ScrollArea, Sense, Ui, UiBuilder, vec2};

use crate::model::AtomSet;
use crate::scene::{Aim, Edit, Scene};
use crate::ui::atom_menu::{self, MenuSubject};
use crate::ui::hierarchy::{Hierarchy, NodeContent, chain_name};
use crate::ui::theme::{BODY, ROW_HEIGHT, palette};
use crate::ui::widgets::{
    self, Icon, describe_custom, icon_button, paint_frameless, paint_icon, paint_line, popup, section,
    visibility_toggle,
};
use crate::ui::{UiContext, ZOOM_MARGIN};

/// How far each level is indented, in points.
const INDENT: f32 = 12.0;
const MAX_INDENTS: u32 = 10;

#[derive(Default)]
pub(super) struct TreePage {
    hierarchy: Arc<Hierarchy>,
    /// For each node, whether those under it are shown.
    open: Vec<bool>,
    /// The nodes that are shown.
    rows: Vec<u32>,
    /// The node whose tools are shown.
    active: Option<u32>,
}

impl TreePage {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene, hierarchy: &Arc<Hierarchy>) {
        if !Arc::ptr_eq(&self.hierarchy, hierarchy) {
            // Another frame of the same molecules leaves the branches as they were.
            if hierarchy.nodes.len() != self.open.len() {
                self.open = hierarchy
                    .nodes
                    .iter()
                    .map(|node| matches!(&node.content, NodeContent::Branch(b) if b.open))
                    .collect();
            }
            self.hierarchy = hierarchy.clone();
            self.list();
        }
        super::selections::show(ui, cx, scene);
        Frame::NONE.inner_margin(Margin { left: 14, right: 14, top: 10, bottom: 0 }).show(ui, |ui| {
            let hides = cx.app.document().files.iter().any(|file| !file.switches.is_empty());
            let all = section(ui, "Tree", |ui| {
                hides && widgets::button(ui, "Show all", "Show all that has been hidden here").clicked()
            });
            cx.send_if(all.then(|| Edit::Enable { selection: "all".into(), on: true }));
        });
        ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
        let list = ScrollArea::vertical().id_salt("tree").auto_shrink(false).content_margin(Margin::symmetric(8, 0));
        let toggled = list.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, rows| {
            rows.fold(None, |toggled, row| {
                self.row(ui, cx, scene, self.rows[row]).then_some(self.rows[row]).or(toggled)
            })
        });
        if let Some(node) = toggled.inner {
            self.open[node as usize] ^= true;
            self.list();
            ui.request_repaint();
        }
    }

    fn list(&mut self) {
        let nodes = &self.hierarchy.nodes;
        let next = |&node: &u32| Some(if *self.open.get(node as usize)? { node + 1 } else { nodes[node as usize].end });
        self.rows = std::iter::successors(Some(0), next).take_while(|&node| (node as usize) < nodes.len()).collect();
    }

    /// Says whether it is to be opened or closed.
    fn row(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene, node_index: u32) -> bool {
        let node = &self.hierarchy.nodes[node_index as usize];
        let file = &scene.files[node.file];
        let palette = palette(ui);
        let residue_atoms;
        let (name, icon, runs): (String, _, &[Range<u32>]) = match &node.content {
            NodeContent::Branch(branch) => (branch.name.clone(), Some(branch.icon), &branch.atoms),
            NodeContent::Residue(residue) => {
                residue_atoms = [file.structure.residue_atoms(*residue as usize)];
                let name = format!(
                    "{} {}",
                    chain_name(&file.structure, *residue),
                    file.structure.residue_title(*residue as usize)
                );
                (name.trim().into(), None, &residue_atoms)
            }
        };
        let meets = |set: &AtomSet| runs.iter().any(|run| set.meets(run.clone()));
        let atoms = || if node.depth == 0 { name.clone() } else { scene.expression(node.file, runs.iter().cloned()) };
        let rect = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)).1;
        let id = ui.make_persistent_id(node_index);
        let response = ui.interact(rect, id, Sense::click());
        let enabled = meets(&file.enabled);
        let selected = meets(&file.selected);
        let is_branch = node.end > node_index + 1;
        let faint = paint_frameless(ui, &response, selected && !(is_branch && self.open[node_index as usize]));
        let response = describe_custom(
            ui,
            response,
            Role::TreeItem,
            selected,
            &name,
            "Click to select, Shift+click to add, double click to zoom, right click for more",
        );
        if response.double_clicked() {
            cx.send(Edit::Aim(Aim::Zoom(atoms(), ZOOM_MARGIN)));
        } else if response.clicked() {
            cx.send(widgets::selection_edit(ui.input(|input| input.modifiers), atoms()));
        }
        atom_menu::on_row(&response, cx, scene, || {
            let subject = MenuSubject::new(&name, atoms());
            let has_site = node.depth > 0 || file.structure.residue_count() <= 1 && scene.files.len() > 1;
            MenuSubject { ligand: subject.ligand.filter(|_| has_site), ..subject }
        });
        if !egui::Popup::is_any_open(ui) {
            self.active = if response.contains_pointer() {
                Some(node_index)
            } else {
                self.active.filter(|&other| other != node_index)
            };
        }

        let tools =
            &mut ui.new_child(UiBuilder::new().id_salt(id).max_rect(rect).layout(Layout::right_to_left(Align::Center)));
        cx.send_if(visibility_toggle(tools, enabled, &name).map(|on| Edit::Enable { selection: atoms(), on }));
        if self.active == Some(node_index) {
            let isolate = icon_button(tools, Icon::Focus, false, "Isolate", "Hide all else");
            cx.send_if(isolate.clicked().then(|| Edit::Isolate(atoms())));
            let zoom = icon_button(tools, Icon::ZoomIn, false, "Zoom", "Fill the frame with it");
            cx.send_if(zoom.clicked().then(|| Edit::Aim(Aim::Zoom(atoms(), ZOOM_MARGIN))));
            let colouring = popup(&icon_button(tools, Icon::Palette, false, "Recolour", "Colour it"), |ui| {
                widgets::quick_colouring(ui, scene)
            });
            cx.send_if(colouring.map(|colouring| Edit::colour(colouring, atoms())));
        }

        let arrow = Rect::from_min_size(
            rect.min + vec2(INDENT * node.depth.min(MAX_INDENTS) as f32, 0.0),
            vec2(18.0, ROW_HEIGHT),
        );
        if let Some(icon) = icon {
            paint_icon(ui, arrow.right_center() + vec2(7.0, 0.0), icon, 13.0, faint);
        }
        let text = rect.with_min_x(arrow.right() + icon.map_or(6.0, |_| 19.0)).with_max_x(tools.min_rect().left());
        paint_line(ui, text, &name, BODY, if enabled { palette.text } else { palette.outside });
        is_branch && {
            let response = ui.interact(arrow, id.with("arrow"), Sense::click());
            let open = self.open[node_index as usize];
            let foreground = if response.hovered() { palette.strong } else { palette.faint };
            paint_icon(ui, arrow.center(), if open { Icon::ChevronDown } else { Icon::ChevronRight }, 13.0, foreground);
            describe_custom(ui, response, Role::DisclosureTriangle, open, &format!("Unfold {name}"), "Fold or unfold")
                .clicked()
        }
    }
}
