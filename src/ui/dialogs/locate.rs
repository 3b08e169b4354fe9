//! The dialog that asks where a session's data file has gone.

use std::path::{Path, PathBuf};

use egui::{RichText, TextEdit, Ui};

use super::folder::FolderList;
use super::native::NativeFileDialog;
use crate::model::{file_name, printable};
use crate::session::{Open, expand_home};
use crate::ui::UiContext;
use crate::ui::theme::{ROW_HEIGHT, palette};
use crate::ui::widgets::{is_submitted, primary_button, right_to_left, small, text_field, truncated_label};

/// The height of all but the folder's list, in points.
const FIXED_HEIGHT: f32 = 280.0;

pub struct LocateDialog {
    /// What is tried again.
    request: Open,
    question: String,
    /// Whether the file is still missing after the user has pointed to it.
    is_repeated: bool,
    typed: String,
    folder: FolderList,
    native: NativeFileDialog,
    wants_focus: bool,
}

impl LocateDialog {
    /// `asked_before` is the data file of the last such dialog.
    pub fn new(request: Open, session: &Path, data: &Path, asked_before: Option<&Path>) -> Self {
        let owner = if request.is_recovery { "The unsaved work".into() } else { file_name(session) };
        let start = request.data.last().map(PathBuf::as_path).or((!request.is_recovery).then_some(session));
        let start = start.and_then(|place| std::path::absolute(place).ok());
        let folder = start.and_then(|place| place.ancestors().find(|folder| folder.is_dir()).map(Path::to_owned));
        Self {
            question: format!("{owner} needs {}, which is missing.", printable(data.as_os_str().as_encoded_bytes())),
            is_repeated: !request.data.is_empty() && asked_before == Some(data),
            request,
            typed: String::new(),
            folder: FolderList::new(folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default()),
            native: NativeFileDialog::default(),
            wants_focus: true,
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        ui.label(&self.question);
        ui.add_space(4.0);
        let edit = TextEdit::singleline(&mut self.typed).hint_text("The file, or the folder that holds it");
        let typed = text_field(ui, edit, "Place of the data", "The file, under any name, or a folder to look in");
        if std::mem::take(&mut self.wants_focus) {
            typed.request_focus();
        }
        ui.add_space(4.0);
        let height = (ui.content_rect().height() - FIXED_HEIGHT).clamp(3.0 * ROW_HEIGHT, 9.0 * ROW_HEIGHT);
        let mut confirmed = self.folder.show(ui, height) | is_submitted(&typed);
        let mut places = Vec::new();
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let start = self.folder.path.clone();
            let ask = || rfd::FileDialog::new().set_title("Find the data").set_directory(start).pick_files();
            places = self.native.show(ui, ask);
            right_to_left(ui, |ui| {
                let tip = "Open the session with what is typed or ticked, or else from the folder that is listed";
                confirmed |= primary_button(ui, "Look here", tip).clicked();
                if self.is_repeated {
                    truncated_label(ui, RichText::new("It was not found there").small().color(palette(ui).red));
                } else {
                    truncated_label(ui, small("Other missing files are looked for there too"));
                }
            });
        });
        if confirmed {
            places.clone_from(&self.folder.chosen);
            if places.is_empty() || !self.typed.trim().is_empty() {
                places.push(self.folder.path.join(expand_home(self.typed.trim())));
            }
        }
        if !places.is_empty() {
            cx.send(Open { data: [&self.request.data[..], &places].concat(), ..self.request.clone() });
            ui.close();
        }
    }
}
