//! The right-click menu of an atom in the picture, and of a row that stands for atoms.

use egui::{Popup, Response, Ui};

use super::viewport::captions;
use super::widgets::{self, context_menu, menu_item, menu_items, menu_title, submenu, with_styles};
use super::{UiContext, ZOOM_MARGIN};
use crate::scene::{Aim, Edit, Scene};

/// The atoms that a menu is for.
#[derive(Clone)]
pub(super) struct MenuSubject {
    pub title: String,
    /// Their selection.
    pub atoms: String,
    /// The selection of the ligand whose site can be shown, if they are or lie in one.
    pub ligand: Option<String>,
    /// Whether `atoms` is a name that can be deleted.
    pub is_named: bool,
}

impl MenuSubject {
    pub fn new(title: &str, atoms: String) -> Self {
        Self { title: title.into(), ligand: Some(atoms.clone()), atoms, is_named: false }
    }
}

/// Shows the menu of a row, once that has been right-clicked.
pub(super) fn on_row(row: &Response, cx: &mut UiContext, scene: &Scene, subject: impl FnOnce() -> MenuSubject) {
    show(Popup::context_menu(row), cx, scene, subject);
}

/// Shows the menu in a popup, while that is open.
pub(super) fn show(popup: Popup, cx: &mut UiContext, scene: &Scene, subject: impl FnOnce() -> MenuSubject) {
    cx.send_if(context_menu(popup, |ui| entries(ui, scene, &subject())));
}

fn entries(ui: &mut Ui, scene: &Scene, MenuSubject { title, atoms, ligand, is_named }: &MenuSubject) -> Option<Edit> {
    menu_title(ui, title);
    let atoms = || atoms.clone();
    let item = |ui: &mut Ui, label, tip, edit: Edit| menu_item(ui, false, label, tip).then_some(edit);
    let mut chosen = vec![
        item(ui, "Select", "Make it the selection", Edit::Select { name: None, selection: atoms() }),
        item(ui, "Zoom to it", "Fill the frame with it", Edit::Aim(Aim::Zoom(atoms(), ZOOM_MARGIN))),
        item(ui, "Centre on it", "Make it the middle of the view and the pivot", Edit::Aim(Aim::Centre(atoms()))),
    ];
    if let Some(ligand) = ligand {
        let tip = "Show the residues around it, and list its interactions with them";
        chosen.push(item(ui, "Show its site", tip, Edit::site(ligand)));
        let tip = "Show the surface around it by hydrophobicity, cut open";
        chosen.push(item(ui, "Show its pocket", tip, Edit::Pocket(ligand.clone())));
    }
    ui.separator();
    let style = submenu(ui, "Show as", |ui| with_styles(scene, |styles| menu_items(ui, None, styles)));
    let colouring = submenu(ui, "Colour it", |ui| widgets::quick_colouring(ui, scene));
    let caption = submenu(ui, "Label it", |ui| captions(ui, scene));
    ui.separator();
    chosen.extend([
        style.map(|style| Edit::Show { style, selection: atoms() }),
        colouring.map(|colouring| Edit::colour(colouring, atoms())),
        caption.map(|caption| Edit::Label { selection: atoms(), caption }),
        item(ui, "Hide it", "Switch it off in every layer", Edit::Enable { selection: atoms(), on: false }),
        item(ui, "Hide all else", "Isolate it", Edit::Isolate(atoms())),
    ]);
    if scene.document.files.iter().any(|file| !file.switches.is_empty()) {
        let all = Edit::Enable { selection: "all".into(), on: true };
        chosen.push(item(ui, "Show all again", "Switch on all that has been switched off", all));
    }
    if *is_named {
        chosen.push(item(ui, "Forget the name", "Its atoms stay as they are", Edit::Delete(atoms())));
    }
    chosen.into_iter().flatten().next()
}
