//! The ways to open something: a typed path or ID, the recent files, a folder's list, and the desktop's dialog.

use std::env;
use std::path::{Path, PathBuf};

use egui::{Align, Layout, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::folder::FolderList;
use super::native::NativeFileDialog;
use crate::formats::{self, Format};
use crate::model::file_name;
use crate::session;
use crate::ui::theme::{ROW_HEIGHT, palette};
use crate::ui::widgets::{
    Icon, button, is_submitted, list_item, pluralise, primary_button, small, text_field, truncated_label,
};
use crate::ui::{UiContext, UserSettings};

/// How many files of a recent opening are named.
const MAX_NAMED: usize = 4;

/// Files that were opened together.
struct RecentFiles {
    files: Vec<PathBuf>,
    exist: bool,
}

pub struct OpenDialog {
    typed: String,
    /// Whether what was typed has turned out not to be there.
    missing: bool,
    recent: Vec<RecentFiles>,
    folder: FolderList,
    native: NativeFileDialog,
    wants_focus: bool,
}

impl OpenDialog {
    /// Begins in the folder of the newest file that is still there.
    pub fn new(settings: &UserSettings) -> Self {
        let recent: Vec<_> = settings
            .recent
            .iter()
            .map(|files| RecentFiles { files: files.clone(), exist: files.iter().all(|file| may_open(file)) })
            .collect();
        let newest = recent
            .iter()
            .filter(|opening| opening.exist)
            .flat_map(|opening| &opening.files)
            .find(|file| file.is_absolute());
        let folder = newest.and_then(|file| file.parent()).map(Path::to_owned).or_else(|| env::current_dir().ok());
        let folder = FolderList::new(folder.unwrap_or_default());
        Self {
            typed: String::new(),
            missing: false,
            recent,
            folder,
            native: NativeFileDialog::default(),
            wants_focus: true,
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        let edit = TextEdit::singleline(&mut self.typed).hint_text("A path, or an ID such as pdb:4hhb or af:P69905");
        let typed = text_field(ui, edit, "Path or ID", &path_tip());
        if std::mem::take(&mut self.wants_focus) {
            typed.request_focus();
        }
        self.missing &= !typed.changed();
        let mut confirmed = is_submitted(&typed);
        let mut adds = false;
        let mut chosen = Vec::new();
        ui.add_space(4.0);
        let height = (ui.content_rect().height() - 240.0).clamp(3.0 * ROW_HEIGHT, 13.0 * ROW_HEIGHT);
        ui.horizontal_top(|ui| {
            let size = vec2(0.32 * ui.available_width(), height);
            ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| {
                ui.set_width(size.x);
                chosen = recent(ui, &self.recent, height).unwrap_or_default();
            });
            ui.vertical(|ui| confirmed |= self.folder.show(ui, height));
        });
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let start = self.folder.path.clone();
            let ask = || rfd::FileDialog::new().set_title("Open in Lozenge").set_directory(start).pick_files();
            chosen.extend(self.native.show(ui, ask));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let ticked = self.folder.chosen.len() as u64;
                ui.add_enabled_ui(ticked > 0 || !self.typed.trim().is_empty(), |ui| {
                    confirmed |= primary_button(ui, "Open files", "Open these in place of what is open").clicked();
                    if cx.app.document().sources().any(|source| !source.paths().is_empty()) {
                        adds = button(ui, "Add to the scene", "Open these beside what is open, or as its trajectory")
                            .clicked();
                    }
                });
                let (hint, colour) = match ticked {
                    _ if self.missing => ("There is no such file".into(), palette(ui).red),
                    _ if cx.app.session().is_unsaved() => {
                        ("Unsaved work will be replaced; Undo restores it".into(), palette(ui).amber)
                    }
                    0 => ("Tick several to open them together".into(), palette(ui).faint),
                    _ => (pluralise(ticked, "file") + " ticked", palette(ui).faint),
                };
                truncated_label(ui, RichText::new(hint).small().color(colour));
            });
        });
        if confirmed || adds {
            chosen = self.confirm();
        }
        if !chosen.is_empty() {
            files(chosen, !adds, cx);
            ui.close();
        }
    }

    /// What is ticked and what is typed. A typed folder is listed instead.
    fn confirm(&mut self) -> Vec<PathBuf> {
        let typed = self.typed.trim();
        let path = self.folder.path.join(session::expand_home(typed));
        if typed.is_empty() {
            self.folder.chosen.clone()
        } else if path.is_dir() {
            self.typed = String::new();
            self.folder = FolderList::new(path);
            self.wants_focus = true;
            Vec::new()
        } else {
            let path = if path.exists() { path } else { typed.into() };
            self.missing = !may_open(&path);
            self.wants_focus = true;
            self.folder.chosen.iter().cloned().chain([path]).filter(|_| !self.missing).collect()
        }
    }
}

fn path_tip() -> String {
    let mut formats: Vec<_> = Format::all().map(Format::name).collect();
    formats.sort_unstable();
    format!("A file, a folder to list, or a PDB or AlphaFold entry to download\nFormats: {}", formats.join(", "))
}

/// Whether it is a file that exists, or else may be an ID or a pattern.
fn may_open(path: &Path) -> bool {
    path.exists() || path.to_string_lossy().contains([':', '*'])
}

fn recent(ui: &mut Ui, openings: &[RecentFiles], height: f32) -> Option<Vec<PathBuf>> {
    ui.horizontal(|ui| ui.label(small(if openings.is_empty() { "No recent files yet" } else { "Recent" })));
    ui.spacing_mut().item_spacing.y = 0.0;
    let list = ScrollArea::vertical().id_salt("recent").max_height(height).show(ui, |ui| {
        let clicked = openings.iter().filter(|RecentFiles { files, exist }| {
            let few = || files.iter().take(MAX_NAMED);
            let label = few().map(|file| file_name(file)).collect::<Vec<_>>().join(" + ");
            let tip = few().map(|file| file.to_string_lossy()).collect::<Vec<_>>().join("\n");
            list_item(ui, Icon::History, &label, false, *exist, &tip).clicked()
        });
        clicked.fold(None, |_, opening| Some(opening.files.clone()))
    });
    list.inner
}

/// Opens files that may come in any order.
pub(super) fn files(mut files: Vec<PathBuf>, replace: bool, cx: &mut UiContext) {
    formats::sort_for_grouping(&mut files);
    cx.send(session::Open { files, replace, ..Default::default() });
}
